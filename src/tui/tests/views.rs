//! Choosing views, the flow, and a counterexample.

use super::*;

#[test]
fn numbers_choose_views_and_a_wide_terminal_shows_two() {
    let mut user = User::with_commit();
    let mut titles = |keys, width| {
        let screen = user.keys(keys).screen(width, 30);
        ["Lanes", "Flow", "Log"]
            .into_iter()
            .filter(|title| screen.contains(&format!("─ {title} ")))
            .join(" ")
    };
    assert_eq!(titles("G", 80), "Lanes Log");
    assert_eq!(titles("", 160), "Lanes Flow");
    assert_eq!(titles("A", 160), "Lanes");
    assert_eq!(titles("A 1", 160), "Lanes Log");
    assert_eq!(titles("2", 80), "Flow");
}

#[test]
fn seven_lanes_fit_at_80_by_24() {
    let mut user = example("raft", &["sim.process.num=7"]);
    for keys in ["", "G", "v"] {
        let screen = user.keys(keys).screen(80, 24);
        assert!((1..=7).all(|pid| screen.contains(&format!("│ P{pid} "))), "{screen}");
    }
}

#[test]
fn the_flow_lists_what_is_due_and_obeys_the_filter_and_hidden_kinds() {
    let mut user = User::with_commit();
    let screen = user.keys("2 g '1.5s enter").screen(80, 24);
    let (past, next) = screen.split_once("Next").unwrap();
    assert!(past.contains("P2→P1 AskVote") && past.contains("P1: voted yes"), "{screen}");
    assert!(
        ["2.000s", "P1→P2 Vote", "P2    timer", "P1    crash"].iter().all(|it| next.contains(it)),
        "{screen}"
    );
    user.keys("G / 'lost enter").sees("lost: receiver down").misses("Vote");
    user.keys("x 'flow enter enter");
    assert_eq!(user.read("commit.txt").lines().count(), 2);
    user.keys("esc b 'Ack enter esc esc").sees("AskVote").misses("P3→P2 Ack");
}

#[test]
fn in_the_flow_the_arrow_keys_select_whole_steps() {
    let mut user = User::with_commit();
    user.keys("2 G").sees("Flow");
    let mut steps = Vec::new();
    for keys in ["up", "up", "up", "up", "down", "down"] {
        let tab = user.keys(keys).scenario_tab();
        steps.push(tab.run.history.get(tab.log.selected.unwrap()).unwrap().step);
    }
    assert!(steps[..4].is_sorted_by(|one, next| one > next) && steps[4..] == [steps[2], steps[1]]);
}

#[test]
fn the_filter_finds_a_payload_as_it_is_shown_and_as_it_is_printed() {
    let mut user = example("raft", &[]);
    user.keys("g '4s enter / 'recv.*_Vote_term_1,_granted").sees("  4 of ");
    user.keys("ctrl-u 'recv.*granted:_true").sees("  4 of ");
    user.keys("ctrl-u 'P5→P3_Vote").sees("  1 of ");
}

#[test]
fn a_counterexample_opens_in_the_flow_with_only_its_causes() {
    let scenario = r#"Scenario(version: 1, prefs: { "sim.view.violation": true, "sim.process.num": 2, "sim.seconds": 60 }, events: [
        (at: Global(0), action: Activate("bully", Peer)), (at: Global(1), action: Partition([[1], [2]]))])"#;
    let mut user = User::with_file("bug.ron", scenario);
    user.sees("only possible causes").sees("0.001s!").sees("P1: leader").sees("P2: leader");
    let selected = user.scenario_tab().log.selected.unwrap();
    assert_eq!(user.scenario_tab().run.cursor().records, selected + 1);
    user.keys("C").misses("only possible").sees("Next");
}

#[test]
fn the_marked_row_of_the_flow_tells_what_its_step_changed() {
    let mut user = example("raft", &[]);
    user.keys("2 g '14.001s enter").sees("log[5] := P5.2/t2").sees("sends Append to P1 P2 P4");
    user.keys("up up").misses("log[5]");
}

#[test]
fn the_flow_says_that_more_is_due_or_why_nothing_is() {
    let mut user = example("raft", &[]);
    user.keys("2 g '14s enter").sees("more below").misses("nothing is next");
    user.keys("G").sees("nothing is next").misses("more below");
}

#[test]
fn the_network_explains_the_marks_in_sight() {
    let mut user = User::with_commit();
    user.keys("4 g '0.5s enter").sees("▷ in flight").sees("[P2] acted last").misses("✓ arrived");
    user.keys("g '1.5s enter").sees("✓ arrived").sees("bold: this step").misses("cut link");
}

#[test]
fn the_states_tell_an_empty_field_from_an_absent_one() {
    let mut user = example("paxos", &["sim.process.num=5"]);
    user.keys("3 g '2.5s enter").sees("P3  promised 2.3  2.3      │ -  ").sees("- empty");
}

#[test]
fn local_times_in_the_margin_have_a_heading() {
    let screen = example("berkeley", &[]).keys("G").screen(80, 24);
    let column = |row: &str, text| Some(row.split_once(text)?.0.chars().count());
    let heading = column(screen.lines().nth(2).unwrap(), "clock");
    assert!(heading.is_some(), "{screen}");
    assert_eq!(screen.lines().find_map(|row| column(row, "16575ms")), heading, "{screen}");
    User::with_commit().keys("G v").misses("clock");
}
