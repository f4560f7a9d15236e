//! VS-Sim's files, and `lanesim convert`.

use std::fs;

use lanesim::lanes::{self, Action, Pid};
use lanesim::prefs::Value;
use lanesim::scenario::Document;

use super::vs_sim::{Java, Job, Simulation, Stream, commit, sample, task};
use super::{open_as, refusal};
use crate::common::lanesim_in;

const SAMPLE: &str = r#"Scenario(
    version: 1,
    title: "lab",
    prefs: { "sim.message.own.recv": true, "sim.seconds": 20, "message.prob.outage": 10 },
    processes: {
        1: { "process.clock.variance": 0.1, "two-phase-commit.yes_prob": 80 },
        2: { "two-phase-commit.pids": [1, 3] },
        3: { "process.clock.variance": -0.3, "two-phase-commit.yes_prob": 80 },
    },
    events: [
        (at: Local(0), on: [1, 3], action: Activate("two-phase-commit", Client)),
        (at: Local(0), on: [2], action: Activate("two-phase-commit", Server)),
        (at: Local(0), on: [2], action: Start("two-phase-commit")),
        (at: Local(3000), on: [3], action: Crash),
        (at: Global(4000), on: [3], action: Recover),
        (at: Local(9000), on: [1], action: Deactivate("two-phase-commit", Client)),
    ],
)
"#;

fn import(simulation: &Simulation) -> Document {
    open_as("lab.dat", simulation.bytes()).unwrap()
}

/// How many messages P2 sends.
fn sent(document: &Document) -> u64 {
    let mut run = lanes::Simulation::new(&document.setup().unwrap()).unwrap();
    run.run().unwrap();
    run.process(Pid(2)).unwrap().sent
}

#[test]
fn only_what_the_user_set_is_imported() {
    let document = import(&sample());
    assert_eq!(document.text(), SAMPLE);
    assert!(document.warnings().is_empty() && !document.is_modified());
}

#[test]
fn the_gaps_that_removed_processes_left_stay() {
    let mut simulation = commit(&[1, 7]);
    simulation.processes[2].pid = 7;
    assert_eq!(import(&simulation).setup().unwrap().pids(), [Pid(1), Pid(2), Pid(7)]);
}

#[test]
fn odd_values_mean_what_they_meant() {
    let mut simulation = commit(&[1, 3]);
    simulation.processes[0].prefs = vec![
        ("message.sendingtime.min", Java::Long(900)),
        ("message.sendingtime.max", Java::Long(100)),
        ("process.clock.variance", Java::Float(-1.0)),
        ("message.prob.outage", Java::Int(150)),
    ];
    let document = import(&simulation);
    let own = document.setup().unwrap().process_settings(0).clone();
    assert_eq!((own.min_delay, own.max_delay), (900, 900));
    assert_eq!((own.variance, own.loss_percent), (0.0, 100.0));
    let warning = "P1: `message.prob.outage` must be 0 to 100, not 150; it is now 100";
    assert_eq!(document.warnings(), [warning]);
}

#[test]
fn a_round_that_waits_for_no_process_never_ends() {
    let document = import(&commit(&[1, 9]));
    assert_eq!(
        document.scenario.processes[&Pid(2)]["two-phase-commit.pids"],
        Value::List(vec![1, 2])
    );
    assert!(document.warnings()[0].contains("names 9, which is no process"));
    assert_eq!(sent(&document), 15_000 / 2500);
}

#[test]
fn a_start_with_nobody_to_ask_does_nothing() {
    let document = import(&commit(&[]));
    assert!(!document.scenario.events.iter().any(|event| matches!(event.action, Action::Start(_))));
    assert!(document.warnings()[0].contains("is empty"));
    assert_eq!(sent(&document), 0);
}

#[test]
fn what_has_no_counterpart_is_refused_by_name() {
    let refused = |change: fn(&mut Simulation)| {
        let mut simulation = sample();
        change(&mut simulation);
        refusal("lab.dat", simulation.bytes())
    };
    let own_protocol = refused(|it| it.tasks.push(task(0, 0, Job::Start("Mine", vec![]))));
    assert!(own_protocol.contains("`VSMineProtocol` is not one of VS-Sim's ten"));
    assert!(refused(|it| it.processes[0].pid = 2).contains("two of its processes are called P2"));
    assert!(refused(|it| it.tasks[0].process = 3).contains("a task of no process"));
    assert!(refused(|it| *it = Simulation::default()).contains("no process"));
}

#[test]
fn a_truncated_file_says_so() {
    let bytes = sample().bytes();
    for len in (4..bytes.len()).step_by(37).chain([bytes.len() - 1]) {
        let expected = format!("lab.dat: the file is cut short: it ends after {len} bytes");
        assert_eq!(refusal("lab.dat", &bytes[..len]), expected);
    }
}

#[test]
fn a_foreign_or_corrupt_stream_is_refused_cheaply() {
    assert_eq!(refusal("lab.dat", "1.0 2.5\n"), "lab.dat: not a file saved by VS-Sim");
    let refused = |write: fn(&mut Stream) -> &mut Stream| {
        refusal("lab.dat", &write(&mut Stream::new()).bytes)
    };
    let deep = refused(|out| (0..50_000).fold(out, |out, _| out.open_map()));
    assert!(deep.contains("limit of 64 levels"), "{deep}");
    let own_parent = refused(|out| out.put(b"\x73\x72\0\x01A12345678\x02\0\0\x78\x71\0\x7e\0\0"));
    assert!(own_parent.contains("limit of 64 levels"), "{own_parent}");
    let huge_array = refused(|out| out.object(0x75, "[J", 2, b"").put(&[0xff; 4]));
    assert!(huge_array.contains("cut short"), "{huge_array}");
    assert!(refused(|out| out.put(&[0x7c]).put(&[0x7f; 8])).contains("unknown kind of object"));
    assert!(refused(|out| out.put(b"\x71\0\x7e\0\0")).contains("a reference to nothing"));
    assert!(refused(|out| out.flags(&[false; 2])).contains("no map of values at byte"));
}

#[test]
fn convert_writes_the_scenario_with_its_overrides() {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) = (folder.path().join("lab.dat"), folder.path().join("lab.ron"));
    fs::write(&input, sample().bytes()).unwrap();
    let convert =
        |args: &[&str]| lanesim_in(folder.path(), &[&["convert", "lab.dat"], args].concat());

    assert_eq!(convert(&[]).out, SAMPLE);
    assert_eq!(convert(&["-o", "./lab.dat"]).status, 2);
    assert_eq!(convert(&["-o", "lab.ron", "--set", "9:process.localtime=1"]).status, 2);
    assert!(!output.exists() && fs::read(&input).unwrap() == sample().bytes());

    assert_eq!(convert(&["-o", "lab.ron", "--seed", "5", "--set", "sim.seconds=9"]).status, 0);
    let expected = SAMPLE.replace("    prefs", "    seed: 5,\n    prefs").replace(": 20", ": 9");
    assert_eq!(fs::read_to_string(&output).unwrap(), expected);
}
