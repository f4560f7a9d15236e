//! Files as people write them, and the messages for those that are wrong.

use lanesim::lanes::{Action, ActionKind, Event, When};
use lanesim::prefs::Value;
use lanesim::protocols::registry;
use strum::VariantArray;

use super::{open, open_as, refusal};

const CLEAN: &str = r#"Scenario(
    version: 1,
    notes: "two
lines",
    prefs: { "sim.seconds": 1000, "message.prob.outage": 1 },
    events: [(at: Local(16), every: 5, on: [1], action: Crash)]
)"#;

#[test]
fn every_spelling_reads_like_the_clean_file() {
    let clean = open(CLEAN).scenario;
    assert_eq!(clean.prefs["message.prob.outage"], Value::Float(1.0));
    let spellings = [
        ("\n", "\r\n"),
        ("Scenario", "\u{feff}Scenario"),
        ("Scenario", "#![enable(implicit_some)] // a\n/* b /* c */ */ Scenario "),
        ("Scenario", ""),
        ("    ", "\u{a0}\t"),
        ("]", ",]"),
        ("\"two\nlines\"", "r#\"two\nlines\"#"),
        ("two\n", "\\u{74}wo\\n"),
        ("1000", "1_000"),
        ("1000", "1e3"),
        ("1 }", "1_0.0e-1 }"),
        ("1 }", "1.0 }"),
        ("16", "0x10"),
        ("16", "16.0"),
        ("every: 5", "until: None, steered: false, every: Some(5)"),
        ("(at", "Event(at"),
    ];
    for (old, new) in spellings {
        assert_eq!(open(&CLEAN.replace(old, new)).scenario, clean, "{new:?}");
    }
    let utf16: Vec<_> =
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(open_as("lab.ron", utf16).unwrap().scenario, clean);
}

/// Each row is the third line of a file, then ` => ` and what the message must hold.
#[track_caller]
fn check(file: &str, rows: &str) {
    for row in rows.trim().lines() {
        let (line, expected) = row.split_once(" => ").unwrap();
        let message = refusal("lab.ron", file.replace("LINE", line));
        assert!(message.starts_with("lab.ron:3: "), "{row}\n{message}");
        assert!(message.contains(expected), "{row}\n{message}");
    }
}

#[test]
fn a_bad_field_is_named_with_its_line() {
    let rows = r#"
        sead: 1 => unknown field `sead`; did you mean `seed`?
        "seed": 1 => expected the field without quotes
        seed: 1, seed: 1 => `seed` is given twice
        seed: -1 => expected a whole number from 0 to 2^64 - 1, found `-1`
        seed = 1 => a value follows `:`
        seed: 1 title: "x" => expected `,` or `)`, found `title: "x"`
        seed: , => expected a value
        # remark => comments start with `//`
        /* remark => this comment has no closing `*/`
        title: “x” => texts go in plain double quotes
        title: x => expected a text in double quotes, found `x`
        title: "x => this text has no closing `"`
        title: "C:\lab" => write a backslash as `\\`
        pids: [] => `pids` is empty
        pids: [1, 1] => P1 is named twice
        names: { 9: "client" } => unknown PID 9
        names: { 1: " " } => the name of P1 must be 1 to 24 columns wide
        names: { 1: "a\nb" } => the name of P1 has a control character
        scripts: ["none.lua"] => cannot read the script none.lua
        prefs: { "sim.secnods": 1 } => did you mean `sim.seconds`?
        prefs: { "sim.seconds": 1, "sim.seconds": 2 } => `sim.seconds` is given twice
        prefs: { sim.seconds: 1 } => expected a text in double quotes
        prefs: { "message.prob.outage": 120 } => must be 0 to 100, not 120
        prefs: { "message.prob.outage": 0,5 } => found `5`; a number has no decimal comma
        prefs: { "process.clock.variance": −1 } => a typographic dash
        prefs: { "sim.seconds”: 1, "sim.settle": 1 } => it has smart quotes
        title: "x” => it has smart quotes
        title: „x“ => not smart quotes
        prefs: { "message.prob.outage": NaN } => found `NaN`
        prefs: { "\u{1b}[2J": 1 } => unknown variable `\u{1b}[2J`
        prefs: { "sim.seconds": [1, "a"] } => expected a whole number
        colour: 1 => unknown field `colour`; there are title, notes
        version: 1 => `version` is given twice
        prefs: [] => expected keys and values in `{ }`
        processes: { 9: {} } => unknown PID 9
        processes: { 1: {}, 0x1: {} } => `0x1` is given twice
        processes: { 1: {}, 1.0: {} } => `1.0` is given twice
        processes: { 2: { "sim.seconds": 1 } } => P2 cannot have its own"#;
    check("Scenario(\r\nversion: 1,\r\nLINE\r\n)", rows);
}

#[test]
fn a_bad_event_is_named_with_its_line() {
    let rows = r#"
        at: Local(0), action: Crsh => unknown action `Crsh`; did you mean `Crash`?
        at: Local(0), action: "Crash" => expected the action without quotes
        at: Local(0), action: Crash(1) => expected `Crash`, found `Crash(1)`
        at: Local(0), action: Start => expected `Start("protocol")`
        at: Local(0), action: Start("pingpong") => did you mean `ping-pong`?
        at: Local(0), action: Activate("dummy", server) => unknown role `server`; did you mean `Server`?
        at: Local(0), action: Drop(1, 2, 3) => expected `Drop(from: pid, nth: n, to: pid)`
        at: Local(0), action: Drop(from: 1, nht: 2, to: 3) => did you mean `nth`?
        at: Local(0), action: Delay(from: 1, nth: 2, to: 3) => `by` is missing
        at: Local(0), action: Cut(from: 1, to: 2) => expected `Cut(from, to)`
        at: Lokal(0), action: Crash => unknown clock `Lokal`; did you mean `Local`?
        at: 500, action: Crash => expected the clock, such as `Local(ms)`, found `500`
        at: Local(0.5), action: Crash => expected a whole number
        at: Local(1,5), action: Crash => no decimal comma
        at: Local(0), every: 1,000, action: Crash => or thousands separator
        at: Local(0), action: Set("message.prob.outage", 0,5) => no decimal comma
        at: Local(-1), action: Crash => the time must be at least 0
        at: Local(0), evry: 5, action: Crash => did you mean `every`?
        at: Local(0), on: [], action: Crash => `on` is empty; name a PID, or leave it out
        at: Local(0), on: 1, action: Crash => expected a list in `[ ]`
        at: Local(0), on: [P1], action: Crash => expected a PID, such as 2, found `P1`
        at: Local(0), on: [4], action: Crash => unknown PID 4
        at: Local(0) => `action` is missing"#;
    check("(version: 1, events: [\n(at: Local(0), action: Heal),\n(LINE),\n])", rows);
}

#[test]
fn a_bad_file_gets_its_cause() {
    let rows = r#"
        Scenario() => `version: 1` is missing
        Scenario(version: 1, events: [ => the file ends before this is closed with `]`
        Scenario(version: 1)) => expected the end of the file
        network.size 100 => expected `Scenario(version: 1, ...)`
        // nothing => found an empty file
        Scenario(version: 0) => there is no version 0
        Scenario(colours: 1, version: 2) => version 2 needs a newer lanesim
        Scenario(version: 3, events: <<>>) => version 3 needs a newer lanesim"#;
    check("\n\nLINE", rows);
    assert_eq!(refusal("lab.ron", b"\x7fELF\0"), "lab.ron: a binary file, not text");
    assert!(refusal("lab.ron", "(".repeat(100_000)).contains("limit of 64 levels"));
    assert!(refusal("lab.ron", format!("({}: 1)", "x".repeat(100_000))).len() < 200);
}

#[test]
fn a_value_from_elsewhere_is_not_blamed_on_the_file() {
    let file = "(version: 1,\nprefs: {\"message.sendingtime.min\": 9},\nevents: [\n\
                (at: Vector([0, 0, 0]), on: [3], action: Crash)])";
    let after = |assignment| {
        let mut document = open(file);
        document.scenario.events.insert(0, Event::new(When::Global(0), [], Action::Heal));
        document.scenario.assign(assignment, &registry()).unwrap();
        document.setup().err().unwrap().to_string()
    };
    let message = after("message.sendingtime.min=9000");
    assert!(message.starts_with("lab.ron: ") && message.contains("--set"), "{message}");
    assert!(after("sim.process.num=4").starts_with("lab.ron:4: the vector has 3 entries"));
}

#[test]
fn fewer_processes_take_along_all_that_names_the_others() {
    let lowered = |fields: &str| {
        let mut document = open(&format!("(version: 1, {fields})"));
        document.scenario.assign("sim.process.num=2", &registry()).unwrap();
        document
    };
    let three = r#"names: { 1: "a", 3: "c" }, processes: { 3: { "process.localtime": 5 } },
        prefs: { "berkeley.pids": [2, 3] }, events: [
            (at: Vector([1, 2, 3]), on: [1, 3], action: Crash), (at: Global(1), on: [3], action: Crash),
            (at: Global(2), action: Cut(1, 3)), (at: Global(3), action: Partition([[2, 3]]))]"#;
    let two = r#"names: { 1: "a" }, prefs: { "berkeley.pids": [2] }, events: [
            (at: Vector([1, 2]), on: [1], action: Crash), (at: Global(3), action: Partition([[2]]))]"#;
    assert_eq!(lowered(three).scenario, lowered(two).scenario);
    assert!(lowered(three).setup().is_ok());
    let slip = lowered("events: [(at: Global(1), on: [9], action: Crash)]").setup();
    assert!(slip.err().unwrap().to_string().contains("unknown PID 9"));
}

#[test]
fn the_manual_shows_what_the_reader_takes() {
    let manual = include_str!("../../../docs/scenarios.md");
    let example = manual.split("```ron\n").nth(1).unwrap().split("```").next().unwrap();
    open(example).setup().unwrap();

    let rows = manual.split("## Actions").nth(1).unwrap().split("\n## ").next().unwrap().lines();
    let actions = rows.filter_map(|row| row.strip_prefix("| `")?.split('`').next());
    let read = |action| open(&format!("(version: 1, events: [(at: Local(0), action: {action})])"));
    let documented: Vec<_> = actions.map(|action| read(action).scenario.events.remove(0)).collect();
    for kind in ActionKind::VARIANTS {
        assert!(documented.iter().any(|row| ActionKind::from(&row.action) == *kind), "{kind:?}");
    }
}

#[test]
fn a_time_in_seconds_is_told_the_unit() {
    let rows = "1.5 => times are in milliseconds\n3s => times are in milliseconds";
    check("(version: 1,\nevents: [\n(at: Global(LINE), action: Crash)])", rows);
}
