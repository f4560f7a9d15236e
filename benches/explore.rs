//! `explore` beside Stateright, and on some examples with and without FIFO.
//!
//! `STATERIGHT_PAXOS` names the program `paxos` from that crate's examples, and `EXPLORE_MODEL` a
//! scenario with the same states as its `check-dfs 3`. The peer is held to one core by `taskset`.

mod support;

use std::env::var_os;
use std::ffi::OsStr;
use std::process::Command;

use serde_json::Value;
use support::{Measured, best_of};

/// Each with the values of `sim.message.fifo` that it is tried with.
const EXAMPLES: [(&str, &[bool]); 7] = [
    ("echo", &[false, true]),
    ("ricart-agrawala", &[false, true]),
    ("causal-broadcast", &[false, true]),
    ("raft", &[false, true]),
    ("ghs", &[true]),
    ("total-order-multicast", &[true]),
    ("self-stabilising-ring", &[false]),
];

fn main() {
    if let Some((peer, model)) = var_os("STATERIGHT_PAXOS").zip(var_os("EXPLORE_MODEL")) {
        compare(&peer, &model);
    }
    println!("On one thread; states and transitions in millions a second");
    for (name, orders) in EXAMPLES {
        for fifo in orders {
            let mut command = explore(name.as_ref(), 1);
            let ours = best_of(1, command.arg(format!("--set=sim.message.fifo={fifo}")));
            let [states, transitions] = counts(&ours);
            println!(
                "  {name:<22} {:<4} {states:>9} states {:>6.2} s {:>5.1} {:>5.1} {:>5.0} B a state",
                if *fifo { "FIFO" } else { "" },
                ours.seconds,
                states / ours.seconds / 1e6,
                transitions / ours.seconds / 1e6,
                ours.megabytes * 1e6 / states,
            );
        }
    }
}

fn compare(peer: &OsStr, model: &OsStr) {
    let mut command = Command::new("taskset");
    let theirs = best_of(2, command.args(["-c", "0"]).arg(peer).args(["check-dfs", "3"]));
    let [one, two] = [1, 2].map(|threads| best_of(7, &mut explore(model, threads)));
    let [states, _] = counts(&one);
    assert!(String::from_utf8_lossy(&theirs.output).contains(&format!("unique={states},")));
    assert_eq!(one.output, two.output);

    println!("Paxos: {states} states");
    // Stateright ends only on a whole second, so its processor time counts.
    for (name, seconds, megabytes) in [
        ("Stateright", theirs.processor_seconds, theirs.megabytes),
        ("one thread", one.seconds, one.megabytes),
        ("two threads", two.seconds, two.megabytes),
    ] {
        let (ratio, bytes) = (theirs.processor_seconds / seconds, megabytes * 1e6 / states);
        println!("  {name:<12} {seconds:>6.3} s {ratio:>5.1}x {bytes:>5.1} B a state");
    }
}

fn explore(scenario: &OsStr, threads: u32) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_lanesim"));
    command.arg("explore").arg(scenario).arg("--format=json");
    command.env("RAYON_NUM_THREADS", threads.to_string());
    command
}

fn counts(measured: &Measured) -> [f64; 2] {
    let report: Value = serde_json::from_slice(&measured.output).unwrap();
    ["states", "transitions"].map(|name| report[name].as_f64().unwrap())
}
