//! The catalogue's table of what is proved is true, row by row.

use std::fs;

use itertools::Itertools;
use serde_json::Value;

use crate::common::lanesim_in;

/// The rows that take a moment even without optimisation.
const QUICK: [&str; 10] = [
    "basic-multicast",
    "three-phase-commit",
    "bully",
    "chang-roberts",
    "token-ring",
    "depth-first",
    "distance-vector",
    "raft",
    "chord",
    "byzantine-generals",
];

/// The cells of each row.
fn rows() -> impl Iterator<Item = [&'static str; 5]> {
    let page = include_str!("../../../docs/catalogue.md");
    let lines = page.split_once("## What is proved").unwrap().1.lines();
    let table =
        lines.skip_while(|it| !it.starts_with("|---")).skip(1).take_while(|it| !it.is_empty());
    table.map(|line| line.trim_matches('|').split('|').map(str::trim).collect_array().unwrap())
}

/// `asks` reads like "P1, P2 `transfer 5`".
fn scenario(name: &str, asks: &str) -> String {
    let registry = lanesim::protocols::registry();
    let protocol = registry.find(name).unwrap();
    let activations = protocol.roles.iter().map(|role| {
        let on =
            if protocol.roles.len() > 1 && *role == protocol.starter { "on: [1]," } else { "" };
        format!("(at: Global(0), {on} action: Activate({name:?}, {role:?}))")
    });
    let requests = asks.split(", ").map(|ask| {
        let action = match ask.split('`').nth(1) {
            Some(text) => format!("Request({name:?}, {text:?})"),
            None => format!("Start({name:?})"),
        };
        format!("(at: Global(0), on: [{}], action: {action})", &ask[1..2])
    });
    format!("Scenario(version: 1, events: [{}])", activations.chain(requests).join(", "))
}

fn holds([name, size, asks, flags, remark]: [&str; 5]) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("row.ron"), scenario(name, asks)).unwrap();
    let processes = size.parse().unwrap_or(2);
    let flags = flags.replace('`', "");
    let command = format!(
        "explore row.ron --format=json --memory=500 --set=sim.process.num={processes} {flags}"
    );
    let ran = lanesim_in(folder.path(), &command.split_whitespace().collect_vec());
    let report: Value = serde_json::from_str(&ran.out).unwrap_or_else(|_| panic!("{ran:?}"));
    if size == "none" {
        let why = report["error"].as_str().unwrap_or("a run fails");
        let reasons = [
            ("clock", "physical clock"),
            ("never stop", "no run ends"),
            ("random", "too many outcomes"),
            ("timeouts", "a run fails"),
        ];
        assert!(
            ran.status != 0
                && reasons.iter().any(|(said, is)| remark.contains(said) && why.contains(is)),
            "{name}: {ran:?}"
        );
    } else {
        assert_eq!(ran.status, 0, "{name}: {ran:?}");
        let is_all_judged = !ran.out.contains(r#""tested": false"#);
        assert_eq!(is_all_judged, !remark.contains("Only *always*"), "{name}: {ran:?}");
    }
}

#[test]
fn the_quick_rows_hold() {
    QUICK.iter().for_each(|name| holds(rows().find(|row| row[0] == *name).unwrap()));
}

#[test]
#[ignore = "takes a minute with --release"]
fn the_other_rows_hold() {
    rows().filter(|row| !QUICK.contains(&row[0])).for_each(holds);
}
