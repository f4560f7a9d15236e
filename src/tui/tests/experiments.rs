//! The tab of an experiment.

use super::*;
use crate::cycles::{Config, Event, Experiment};
use crate::tui::app::Content;
use crate::tui::log::Lines;

fn shown_lines(user: &mut User) -> Vec<String> {
    let Content::Experiment(tab) = &user.app.tab().content else { panic!("no experiment") };
    let lines = &tab.results.rows;
    let line = |index| {
        let mut line = String::new();
        lines.write(index, &mut line);
        line
    };
    lines.kept().map(line).collect()
}

#[test]
fn an_experiment_steps_plays_and_resets() {
    let mut user = User::with_file("average.cfg", AVERAGE);
    user.sees("cycle 0 / 10").sees("All values meet").keys("right right right left");
    user.sees("cycle 2 / 10");
    user.keys("space").wait(600).sees("▶ cycle 6 / 10").sees("variance");
    user.wait(9000).sees("‖ cycle 10 / 10").keys("/ '[89]_avg").sees("[89] avg  2 of ");
    user.keys("esc r").sees("cycle 0 / 10");
}

#[test]
fn an_edit_replays_and_saves_as_a_headless_run_reads_it() {
    let mut user = User::with_file("average.cfg", AVERAGE);
    user.keys("right right p enter '1/0 enter").sees("zero").misses("average*");
    user.keys("'2*50 enter esc").sees("cycle 2 / 10").sees("100 nodes").keys("G w");
    let saved = user.read("average.cfg");
    assert_eq!(saved, AVERAGE.replace("SIZE 200", "SIZE 2*50"));

    let config = Config::parse("average.cfg", None, saved.as_bytes()).unwrap();
    let events = Experiment::new(config, &user.app.library.components).unwrap().run();
    let figures = events.filter_map(|event| match event {
        Ok(Event::Record(record)) => Some(crate::export::plot::short(record.value)),
        _ => None,
    });
    let rows = shown_lines(&mut user);
    let shown = rows.iter().flat_map(|row| row.split_whitespace().skip(2));
    assert_eq!(shown.collect_vec(), figures.collect_vec());
    user.keys("u").sees("200 nodes").sees("average*");
}

#[test]
fn an_experiment_is_recovered_and_not_saved_over_a_newer_file() {
    let mut user = User::with_file("average.cfg", AVERAGE);
    let home = user.keys("S").home.clone();
    drop(user);
    fs::write(home.path().join("average.cfg"), format!("{AVERAGE}# newer")).unwrap();
    let mut user = User::open(&home, &[]);
    user.keys("y").sees("average*").sees("seed 2").keys("w").sees("has changed on disk");
    assert!(user.keys("y").read("average.cfg").contains("random.seed 2"));
}

#[test]
fn a_cycle_yields_part_way() {
    let mut user = User::with_file("average.cfg", &AVERAGE.replace("200", "50000"));
    user.app.press("right".parse().unwrap());
    assert_eq!(user.app.tick(Duration::ZERO, Instant::now()), Pace::Busy);
    user.sees("cycle 0 / 10").wait(0).sees("cycle 1 / 10");
}

#[test]
fn a_saved_example_takes_its_scripts_along() {
    let mut user = example("rumour", &[]);
    user.keys("W '~/mine enter").sees("Saved").misses("mine*");
    User::open(&user.home, &["mine.cfg"]).keys("right").sees("cycle 1 / ");
    fs::write(user.path("Rumour.lua"), "(").unwrap();
    user.keys("ctrl-e").sees("Rumour.lua:1");
}

#[test]
fn no_panel_is_empty_and_each_column_has_a_name() {
    let mut user = User::with_file("average.cfg", AVERAGE);
    user.sees("nodes by avg.value").misses("variance").keys("G").misses("network size");
    let screen = user.screen(80, 24).split_whitespace().join(" ");
    assert!(screen.contains("cycle avg min max n mean variance min_count max_count"), "{screen}");

    let shrinking = "control.less DynamicNetwork\ncontrol.less.add -10\n";
    let (silent, _) = AVERAGE.split_once("control.avg").unwrap();
    let mut user = User::with_file("silent.cfg", &format!("{silent}{shrinking}"));
    user.keys("G").sees("network size 100").misses("Log");
}

#[test]
fn only_a_line_of_bare_figures_gives_way_to_its_row() {
    let mut user = example("rumour", &[]);
    assert_eq!(
        shown_lines(user.keys("right")),
        ["control.spread: in cycle 0, known to 1 and spread by 1"]
    );

    let star = "network.size 5\nsimulation.cycles 1\nprotocol.net IdleProtocol\n\
                init.wire WireStar\ninit.wire.protocol net\n\
                control.links DegreeStats\ncontrol.links.protocol net\ncontrol.links.method freq\n";
    let rows = shown_lines(User::with_file("star.cfg", star).keys("G").sees("degree  nodes"));
    let rows = rows.iter().map(|row| row.split_whitespace().join(" ")).collect_vec();
    assert_eq!(rows[1..], ["0 links 0 1", "0 links 1 4"]);
}
