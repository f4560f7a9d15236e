//! From a sweep to a summary and a plot.

use std::fs;

use crate::common::{Ran, lanesim, shell};

const AVERAGING: &str = "sweep gossip-average --set SIZE=200 --set simulation.cycles=6";
const RING: &str = "sweep chang-roberts --set sim.seconds=60 --vary sim.process.num=4,8,16,32";

fn run(command: &str) -> Ran {
    lanesim(&command.split(' ').collect::<Vec<_>>())
}

/// The numbers in one column of what `command` prints.
fn column(command: &str, name: &str) -> Vec<f64> {
    let ran = run(command);
    assert_eq!(ran.status, 0, "{ran:?}");
    let mut table = csv::Reader::from_reader(ran.out.as_bytes());
    let place = table.headers().unwrap().iter().position(|it| it == name).unwrap();
    table.records().map(|row| row.unwrap()[place].parse().unwrap()).collect()
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found / expected - 1.0).abs() < 1e-6, "{found} is not {expected}");
}

#[test]
fn a_summary_is_the_textbooks_of_the_rows() {
    let command = format!("{AVERAGING} --vary DEGREE=2,20 --seeds 5 --stat values.variance:3");
    let summary = |name| column(&format!("{command} --summary"), name);
    assert_eq!(summary("count"), [5.0, 5.0]);
    for (row, values) in column(&command, "value").chunks(5).enumerate() {
        let mean = values.iter().sum::<f64>() / 5.0;
        let sd = (values.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / 4.0).sqrt();
        let margin = 2.776_445 * sd / 5_f64.sqrt();
        for (name, expected) in
            [("mean", mean), ("sd", sd), ("ci95_low", mean - margin), ("ci95_high", mean + margin)]
        {
            assert_near(summary(name)[row], expected);
        }
    }
    let single = run("sweep chang-roberts --summary --stat sent").out;
    assert_eq!(single, "statistic,mean,sd,ci95_low,ci95_high,count\nsent,20,,,,1\n");
}

#[test]
fn an_ending_makes_one_value_of_a_run() {
    let all = column(&format!("{AVERAGING} --stat variance"), "value");
    let endings =
        [("first", all[0]), ("max", all[0]), ("2", all[2]), ("last", all[5]), ("min", all[5])];
    for (ending, expected) in
        endings.into_iter().chain([("cycle", 5.0), ("factor", (all[5] / all[0]).powf(0.2))])
    {
        let found =
            column(&format!("{AVERAGING} --stat control.values.variance:{ending}"), "value");
        assert_eq!(found.len(), 1);
        assert_near(found[0], expected);
    }
    for (name, cause) in [
        ("varaince", "did you mean `variance`?"),
        ("variance:6", "no value in that cycle"),
        ("x", "there are max"),
    ] {
        let ran = run(&format!("{AVERAGING} --stat mean,{name}"));
        assert!(ran.status == 2 && ran.err.contains(cause), "{ran:?}");
    }
}

#[test]
fn a_plot_without_points_names_the_cause() {
    let flat = format!("{AVERAGING} --set init.values.min=100 --vary DEGREE=2,3 --plot variance");
    for (rest, cause) in [(":factor", "no factor where it starts at 0"), (" --log y", "--log none")]
    {
        let ran = run(&format!("{flat}{rest}"));
        assert!(ran.status == 2 && ran.err.contains(cause), "{ran:?}");
    }
}

#[test]
fn a_tally_that_a_run_lacks_counts_as_zero() {
    let command = "sweep two-phase-commit --vary two-phase-commit.yes_prob=0,70 --seeds 20 --stat tally.commit";
    let rows = column(command, "value");
    assert!((1..20).contains(&rows.len()));
    assert_eq!(
        column(&format!("{command} --summary"), "mean"),
        [0.0, rows.iter().sum::<f64>() / 20.0]
    );
    assert_eq!(column(&format!("{command} --summary"), "count"), [20.0, 20.0]);
}

#[test]
fn a_summary_pools_the_experiments_and_splits_into_shards() {
    let pooled = format!("{AVERAGING} --set simulation.experiments=3 --summary --stat mean:last");
    assert_eq!(column(&format!("{pooled} --seeds 2"), "count"), [6.0]);
    assert_eq!(column(&format!("{pooled} --set range.0=DEGREE;2,3"), "count"), [3.0, 3.0]);

    let command = format!("{AVERAGING} --vary DEGREE=2:4 --seeds 3 --summary");
    let [first, second] = [1, 2].map(|k| run(&format!("{command} --shard {k}/2")).out);
    assert_eq!(first + second.split_once('\n').unwrap().1, run(&command).out);
}

#[test]
fn keys_vary_together() {
    let keys =
        "--vary message.sendingtime.min,message.sendingtime.max=10,20 --with sim.seconds=1,2";
    let csv =
        run(&format!("sweep dummy {keys} --vary sim.process.num=3,4 --stat crashed --seed 1")).out;
    let rows = ["1,10,10,1,3", "2,10,10,1,4", "3,20,20,2,3", "4,20,20,2,4"];
    assert!(csv.lines().skip(1).eq(rows.map(|row| format!("{row},1,crashed,0"))), "{csv}");
}

#[test]
fn a_plot_is_drawn_in_the_terminal() {
    let rings = format!("{RING} --vary chang-roberts.descending=true,false --plot sent --ascii");
    let losses =
        "sweep reliable-multicast --vary message.prob.outage=0:80|20 --seeds 4 --plot sent";
    let folder = tempfile::tempdir().unwrap();
    let braille = shell(
        &format!("LC_ALL=C.UTF-8 TERM=xterm lanesim {}", losses.replace('|', "\\|")),
        folder.path(),
    );
    insta::assert_snapshot!(run(&rings).out + "\n" + &braille.out);
}

#[test]
fn a_file_takes_what_its_name_says() {
    let folder = tempfile::tempdir().unwrap();
    let run = |rest: &str| shell(&format!("lanesim {RING} --plot sent {rest}"), folder.path()).out;
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert!(run("--summary -o x.svg").ends_with("\n32,sent,560,,,,1\n"));
    assert!(
        read("x.svg").starts_with("<svg")
            && read("x.svg").contains(">sim.process.num (log scale)<")
    );
    assert!(run("-o x.csv").contains("32: 560") && read("x.csv").ends_with("\n4,32,1,sent,560\n"));

    let texts = "lanesim sweep dummy --vary 'dummy.greeting=<b>&,x' --plot sent -o y.svg";
    assert_eq!(shell(texts, folder.path()).status, 0);
    assert!(read("y.svg").contains(">&lt;b&gt;&amp;<"));
}

#[test]
fn the_manuals_command_gives_the_convergence_factors() {
    let manual = include_str!("../../docs/sweep.md");
    let command = manual.split("## Plots").nth(1).unwrap().split("```").nth(1).unwrap();
    // The factors hardly depend on the size.
    let smaller =
        [("sh\n", ""), ("100000", "3000"), ("|0.1", "|0.5"), ("--seeds 10", "--seeds 3 --summary")];
    let command = smaller.iter().fold(command.to_owned(), |it, (old, new)| it.replace(old, new));
    let folder = tempfile::tempdir().unwrap();
    let ran = shell(&command, folder.path());
    let means = ran.out.lines().skip(1).map(|row| row.split(',').nth(4).unwrap().parse().unwrap());
    let means: Vec<f64> = means.collect();
    assert!(means.len() == 3 && folder.path().join("factor.svg").exists(), "{ran:?}");
    for (mean, expected) in means.iter().zip([0.80, 0.35, 0.31]) {
        assert!((mean - expected).abs() < 0.02, "{means:?}");
    }
}

#[test]
fn a_figure_takes_its_own_words() {
    let folder = tempfile::tempdir().unwrap();
    let plot =
        "--vary DEGREE=2,3 --vary init.values.max=50,500,5000 --plot variance --against time";
    let labels = "--label title= --label 'y=Error, squared' --label DEGREE=k";
    let ran = shell(&format!("lanesim {AVERAGING} {plot} {labels} -o x.svg"), folder.path());
    assert_eq!(ran.status, 0, "{ran:?}");
    let svg = fs::read_to_string(folder.path().join("x.svg")).unwrap();
    assert!(svg.contains(">Error, squared<") && svg.contains(">k=3 init.values.max=50<"));
    assert!(!svg.contains("One run each") && !svg.contains("log scale"));
    assert!(run(&format!("{AVERAGING} {plot} --label z=1")).err.contains("title, x, y, DEGREE"));
}
