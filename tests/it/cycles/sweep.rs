//! `lanesim sweep`.

use super::{AVERAGE, OBSERVER, folder_with};
use crate::common::{lanesim, lanesim_in, shell};

const EXPERIMENT: &str = "sweep a.cfg --vary init.net.k=1:3 --vary network.size=300,10 --seeds 3";
const SCENARIO: &str =
    "sweep reliable-multicast --vary 2:message.prob.outage=0,50 --seed 1 --seeds 400";

fn words(command: &str) -> Vec<&str> {
    command.split(' ').collect()
}

#[test]
fn each_run_is_what_run_prints() {
    let folder = folder_with(&format!("{AVERAGE}{OBSERVER}random.seed 40"));
    let csv = lanesim_in(folder.path(), &words(EXPERIMENT)).out;
    assert!(csv.starts_with("run,init.net.k,network.size,seed,experiment,cycle,observer,"));
    assert_eq!(csv.lines().count(), 1 + 18 * 3 * 7);
    let single = "run a.cfg --format csv --set init.net.k=2 --set network.size=10 --seed 41";
    let single = lanesim_in(folder.path(), &words(single)).out;
    let rows = csv.lines().filter_map(|row| row.strip_prefix("11,2,10,41,"));
    assert!(rows.eq(single.lines().skip(1)));
}

#[test]
fn a_scenarios_rows_add_up_its_summary() {
    let csv = lanesim(&words(SCENARIO)).out;
    let single = "run reliable-multicast --format summary --set 2:message.prob.outage=50 --seed 7";
    let summary: serde_json::Value = serde_json::from_str(&lanesim(&words(single)).out).unwrap();
    let processes = summary["processes"].as_array().unwrap();
    let sent: u64 = processes.iter().map(|process| process["sent"].as_u64().unwrap()).sum();
    assert!(csv.contains(&format!("\n407,50,7,sent,{sent}\n")));
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() {
    let folder = folder_with(&format!("{AVERAGE}{OBSERVER}"));
    for sweep in [EXPERIMENT, SCENARIO] {
        let on = |threads| {
            shell(&format!("RAYON_NUM_THREADS={threads} lanesim {sweep}"), folder.path()).out
        };
        assert!(on(1).lines().count() > 100);
        assert_eq!(on(1), on(5));
    }
}

#[test]
fn shards_under_gnu_parallel_add_up_to_the_whole() {
    let folder = folder_with(&format!("{AVERAGE}{OBSERVER}"));
    if !shell("parallel --version", folder.path()).out.starts_with("GNU") {
        assert!(std::env::var_os("CI").is_none(), "GNU parallel is not installed");
        return eprintln!("skipped: GNU parallel is not installed");
    }
    let manual = include_str!("../../../docs/sweep.md");
    let block = manual.split("```sh\n").find(|block| block.starts_with("parallel")).unwrap();
    let recipe = block.split("```").next().unwrap().replace("lab1,lab2,lab3", "1/:");
    let sweep = "sweep study.cfg --vary 'DEGREE=2:20|2' --seeds 100";
    assert!(recipe.contains(sweep));
    std::fs::copy(folder.path().join("a.cfg"), folder.path().join("study.cfg")).unwrap();
    let joined = folder.path().join("study.csv");
    let run = |own: &str| shell(&recipe.replace(sweep, own), folder.path()).status;

    let failing = "sweep a.cfg --set protocol.net=SimpleNewscast --set protocol.net.cache=5 --vary init.net.k=5,6";
    assert!(run(failing) != 0 && !joined.exists());
    // The experiment has fewer runs than shards, so some are empty.
    for own in ["sweep a.cfg --vary 'init.net.k=1:5|2' --seeds 3", SCENARIO] {
        assert_eq!(run(own), 0);
        let whole = shell(&format!("lanesim {own}"), folder.path()).out;
        assert!(whole.lines().count() > 100 && std::fs::read_to_string(&joined).unwrap() == whole);
    }
}

#[test]
fn runs_that_end_early_are_told() {
    let sweep = "sweep chang-roberts --vary sim.process.num=4,8,16,32";
    let short = lanesim(&words(sweep));
    assert!(short.status == 0 && short.err.contains(" of the 4 runs ended early"), "{short:?}");
    assert!(
        short.out.contains("\n1,4,1,in_flight,0\n") && !short.out.contains(",32,1,in_flight,0")
    );
    let whole = lanesim(&words(&format!("{sweep} --set sim.seconds=60")));
    assert!(whole.err.is_empty() && whole.out.contains("\n4,32,1,sent,560\n"), "{whole:?}");
}

#[test]
fn ranges_get_the_seeds_of_peersims_range_simulator() {
    let ranges = "random.seed 3\nsimulation.experiments 2\nsimulation.cycles 1\n\
        network.size N\nrange.b init.values.max;1:2\nrange.a N;10:20|*2";
    let folder = folder_with(&format!("{AVERAGE}{OBSERVER}{ranges}"));
    let csv = lanesim_in(folder.path(), &["sweep", "a.cfg"]).out;
    assert!(csv.starts_with("run,N,init.values.max,seed,experiment,"));
    let last = csv.lines().rfind(|row| row.contains(",mean,")).unwrap();
    assert!(
        last.starts_with("8,20,2,") && last.ends_with(",2,0,control.out,mean,-0.13606264917653535"),
        "{last}"
    );
    assert!(lanesim_in(folder.path(), &["run", "a.cfg"]).err.contains("`run` ignores range.*"));
}

#[test]
fn a_wrong_sweep_is_refused_before_any_run() {
    let folder = folder_with(&format!("{AVERAGE}{OBSERVER}"));
    let cases = [
        ("a.cfg --vary init.net.kk=1,2", "did you mean `init.net.k`?"),
        ("a.cfg --vary init.net.k=1,-2", "init.net.k (set to `-2`): must be at least 0"),
        ("a.cfg --vary A=1:2000 --vary B=1:2000", "more combinations than the limit"),
        ("a.cfg --vary A=1 --vary A=2", "twice"),
        ("a.cfg --with A=1", "no --vary is before it"),
        ("a.cfg --vary A=1,2 --with B=1:3", "as many values as `A`: 2, not 3"),
        ("a.cfg --stat mean:lats", "one of first, last"),
        ("a.cfg -o x.svg", "needs --plot"),
        ("a.cfg --plot mean:last", "needs a --vary"),
        ("a.cfg --vary init.net.k=1:2 --plot mean --against init.net.kk", "did you mean"),
        ("a.cfg --vary init.net.k=1:13 --plot mean --against cycle", "13 curves"),
        ("ping-pong --stat recieved", "did you mean `received`?"),
        ("ping-pong --stat sent:last", "only an experiment"),
        ("a.cfg --vary A", "expected KEY=VALUES"),
        ("a.cfg --vary A=1..5", "write FIRST:LAST"),
        ("a.cfg --vary A=0:50:10", "write FIRST:LAST"),
        ("ping-pong --vary message.prob.outage=0,200", "must be 0 to 100"),
    ];
    for (args, expected) in cases {
        let ran = lanesim_in(folder.path(), &words(&format!("sweep {args}")));
        assert!(ran.status == 2 && ran.out.is_empty() && ran.err.contains(expected), "{ran:?}");
    }
}

#[test]
fn a_failing_run_is_named_and_ends_the_sweep() {
    let full = "protocol.net SimpleNewscast\nprotocol.net.cache 5";
    let folder = folder_with(&format!("{AVERAGE}{OBSERVER}{full}"));
    let ran = lanesim_in(folder.path(), &words("sweep a.cfg --vary init.net.k=5,6,4"));
    assert_eq!((ran.status, ran.out.lines().count()), (2, 1 + 3 * 7));
    assert!(
        ran.err.starts_with("error: run 2 (--set init.net.k=6 --seed 1): a.cfg:6:"),
        "{}",
        ran.err
    );
}

#[test]
fn a_text_cell_is_no_formula() {
    let folder = folder_with(&format!("{AVERAGE}{OBSERVER}X 1\ninit.values.min X"));
    let csv = lanesim_in(folder.path(), &words("sweep a.cfg --vary X=-1,-1+2")).out;
    assert!(csv.contains("\n1,-1,1,") && csv.contains("\n2,'-1+2,1,"), "{csv}");
    let csv = lanesim(&["sweep", "dummy", "--vary", "dummy.greeting=a;=1,=\"b\""]).out;
    assert!(csv.contains("\n1,\"a;=1\",") && csv.contains("\n2,\"'=\"\"b\"\"\","), "{csv}");
}

#[test]
fn a_table_without_rows_says_why() {
    let folder = folder_with(AVERAGE);
    for command in ["sweep a.cfg", "run a.cfg --format csv"] {
        let ran = lanesim_in(folder.path(), &words(command));
        assert!(ran.status == 0 && ran.err.contains("`sim:record`"), "{ran:?}");
    }
}
