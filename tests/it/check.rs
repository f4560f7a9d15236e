//! The search for bugs.

use std::fs;
use std::process::Command;

use lanesim::check::{self, Error, Options, Progress, Report};
use lanesim::lanes::{Action, Scenario, Setup, Simulation};
use lanesim::scenario::Source;

use crate::common::{BINARY, lanesim, lanesim_in};

fn example(name: &str, set: &[&str]) -> Scenario {
    let set: Vec<_> = set.iter().map(ToString::to_string).collect();
    let registry = lanesim::protocols::registry();
    Source::find(name).unwrap().document_with(None, &set, &registry).unwrap().scenario
}

fn search(scenario: &Scenario, faults: &str, progress: &Progress) -> Result<Report, Error> {
    let options = Options { seeds: 0..2000, faults: Some(faults.parse().unwrap()) };
    check::search(scenario, &lanesim::protocols::registry(), &options, progress)
}

fn counterexample(scenario: &Scenario, faults: &str) -> Scenario {
    match search(scenario, faults, &Progress::default()).unwrap() {
        Report::Failed(found) => found.scenario,
        Report::Passed(coverage) => panic!("{coverage}"),
    }
}

fn fails(scenario: &Scenario) -> bool {
    let setup = Setup::new(scenario.clone(), &lanesim::protocols::registry()).unwrap();
    let mut simulation = Simulation::new(&setup).unwrap();
    simulation.run().unwrap();
    !simulation.violations().is_empty()
}

fn faults(scenario: &Scenario) -> Vec<usize> {
    let is_fault = |index: &usize| scenario.events[*index].action.protocol().is_none();
    (0..scenario.events.len()).filter(is_fault).collect()
}

#[test]
fn one_lost_acknowledgement_breaks_one_phase_commit() {
    let folder = tempfile::tempdir().unwrap();
    let ran = lanesim_in(
        folder.path(),
        &["check", "one-phase-commit", "--faults", "loss", "-o", "out.ron"],
    );
    assert_eq!(ran.status, 1, "{ran:?}");
    assert!(ran.out.contains("`termination` of one-phase-commit"), "{}", ran.out);
    assert!(ran.out.contains("lanesim out.ron --at 70.000s"), "{}", ran.out);
    assert_eq!(
        fs::read_to_string(folder.path().join("out.ron")).unwrap().matches("Drop(").count(),
        1
    );

    let replay = lanesim_in(folder.path(), &["run", "out.ron"]);
    assert_eq!(replay.status, 1);
    assert!(replay.out.contains("VIOLATED `termination`"));
}

#[test]
fn no_single_fault_of_a_counterexample_can_go() {
    for (name, allowed) in [
        ("one-phase-commit", "loss,delay,duplicate,drift"),
        ("bully", "partition"),
        ("ricart-agrawala", "loss"),
    ] {
        let found = counterexample(&example(name, &[]), allowed);
        assert!(fails(&found), "{name}");
        assert!((1..=4).contains(&faults(&found).len()), "{name}: {:?}", found.events);
        for index in faults(&found) {
            let mut smaller = found.clone();
            let removed = smaller.events.remove(index);
            assert!(!fails(&smaller), "{name} fails without {removed:?}");
        }
    }
}

#[test]
fn an_always_is_cut_short_at_its_violation() {
    let found = counterexample(&example("bully", &["sim.seconds=40"]), "partition");
    let setup = Setup::new(found, &lanesim::protocols::registry()).unwrap();
    let mut simulation = Simulation::new(&setup).unwrap();
    simulation.run().unwrap();
    assert!((1..=1000).contains(&(simulation.now() - simulation.violations()[0].time)));
}

#[test]
fn a_scenarios_own_chances_become_events() {
    let found = counterexample(&example("one-phase-commit", &["message.prob.outage=40"]), "none");
    assert!(!found.prefs.contains_key("message.prob.outage"));
    let [only] = faults(&found)[..] else { panic!("{:?}", found.events) };
    assert!(matches!(found.events[only].action, Action::Drop { .. }));
}

#[test]
fn a_recovered_coordinator_has_lost_its_timer() {
    let found = counterexample(&example("two-phase-commit", &[]), "pause");
    assert!(found.title.contains("termination"), "{}", found.title);
    assert!(found.events.iter().any(|event| event.action == Action::Recover));
}

#[test]
fn claimed_faults_pass_and_are_reported() {
    for name in ["basic-multicast", "reliable-multicast", "one-phase-commit", "two-phase-commit"] {
        let lossless = ["--set", "message.prob.outage=0"];
        let folder = tempfile::tempdir().unwrap();
        let mut scenario =
            fs::read_to_string(format!("{}/scenarios/{name}.ron", env!("CARGO_MANIFEST_DIR")))
                .unwrap();
        scenario = scenario
            .lines()
            .filter(|line| !line.contains("action: Crash"))
            .collect::<Vec<_>>()
            .join("\n");
        fs::write(folder.path().join("plain.ron"), scenario).unwrap();
        let ran = lanesim_in(
            folder.path(),
            &[&["check", "plain.ron", "--seeds", "1000"], &lossless[..]].concat(),
        );
        assert_eq!(ran.status, 0, "{ran:?}");
        for part in ["in 1000 runs", "  duplicate ", "  delay ", "Work done"] {
            assert!(ran.out.contains(part), "{}", ran.out);
        }
    }
}

#[test]
fn the_thread_count_changes_nothing() {
    let cases: [&[&str]; 2] =
        [&["two-phase-commit", "--seeds", "700"], &["three-phase-commit", "--faults", "partition"]];
    for args in cases {
        let [one, five] = ["1", "5"].map(|threads| {
            let folder = tempfile::tempdir().unwrap();
            let mut command = Command::new(BINARY);
            command.arg("check").args(args).args(["-o", "out.ron"]).current_dir(&folder);
            let output = command.env("RAYON_NUM_THREADS", threads).output().unwrap();
            (output.stdout, fs::read(folder.path().join("out.ron")).ok())
        });
        assert!(!one.0.is_empty());
        assert_eq!(one, five);
    }
}

#[test]
fn shards_add_up_to_the_whole() {
    let events = |shard| {
        let ran = lanesim(&["check", "reliable-multicast", "--seeds", "100", "--shard", shard]);
        let words: Vec<_> = ran.out.split_whitespace().collect();
        words[words.iter().position(|word| *word == "events").unwrap() - 1].parse::<u64>().unwrap()
    };
    assert_eq!(events("1/3") + events("2/3") + events("3/3"), events("1/1"));
}

#[test]
fn a_second_bug_never_replaces_the_first() {
    let folder = tempfile::tempdir().unwrap();
    for seed in ["1", "1", "900"] {
        let args = ["check", "one-phase-commit", "--faults", "loss", "--seed", seed];
        assert_eq!(lanesim_in(folder.path(), &args).status, 1);
    }
    let mut names: Vec<_> =
        fs::read_dir(&folder).unwrap().map(|file| file.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(names, ["one-phase-commit-bug-2.ron", "one-phase-commit-bug.ron"]);
}

#[test]
fn nothing_to_check_is_an_error() {
    for (args, cause) in [
        (&["check", "ping-pong"][..], "declares a property"),
        (&["check", "gossip-average"], "is an experiment"),
        (&["check", "raft", "--faults", "lost"], "did you mean `loss`"),
        (&["check", "raft", "--seeds", "1", "--shard", "1/2"], "none of the 1 seeds"),
    ] {
        let ran = lanesim(args);
        assert!(ran.status == 2 && ran.err.contains(cause), "{ran:?}");
    }
}

#[test]
fn a_search_can_be_cancelled() {
    let progress = Progress::default();
    progress.cancel();
    assert!(matches!(search(&example("raft", &[]), "all", &progress), Err(Error::Cancelled)));
}
