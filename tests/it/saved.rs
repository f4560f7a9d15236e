//! Files that a release has saved must open for ever, and run as they did.
//!
//! Each `.log` is what that release printed for the file beside it. The interface's own tests read
//! the config and the recovery files in `interface/`.

use std::fs;
use std::path::Path;

use lanesim::protocols::registry;
use lanesim::scenario::{Document, Source};

use crate::common::lanesim_in;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/saved/0.1.0");

#[test]
fn each_file_runs_as_it_did() {
    let agreement = "`agreement` of commit: P3 decides abort, and P1 commit (at 6.694s)";
    let termination = "`termination` of two-phase-commit: P2 still waits for {P3} (at 72.000s)";
    for (name, violation) in [
        // From `new`.
        ("roll-call.ron", None),
        // From the interface.
        ("steered.ron", None),
        ("gossip.cfg", None),
        // From `check`.
        ("commit-bug.ron", Some(agreement)),
        ("two-phase-commit-bug.ron", Some(termination)),
        // From the library's writer.
        ("every-field.ron", None),
    ] {
        let ran = lanesim_in(FOLDER.as_ref(), &["run", name]);
        let log = fs::read_to_string(Path::new(FOLDER).join(name).with_extension("log")).unwrap();
        let err = violation.map(|text| format!("violated: {text}\n")).unwrap_or_default();
        assert_eq!(
            (ran.status, ran.err, ran.out),
            (violation.is_some().into(), err, log),
            "{name}"
        );
    }
}

#[test]
fn each_scenario_is_read_whole() {
    // Written afresh, a field that was dropped or misread would show.
    for name in ["every-field", "values", "steered", "commit-bug", "two-phase-commit-bug"] {
        let source = Source::read(&Path::new(FOLDER).join(name).with_extension("ron")).unwrap();
        let scenario = Document::open(source.clone(), &registry()).unwrap().scenario;
        assert_eq!(
            Document::new(scenario, &registry()).text(),
            str::from_utf8(&source.bytes).unwrap()
        );
    }
}
