//! The command line, and the bundled examples through it.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use lanesim::protocols::registry;
use lanesim::scenario::{Document, Kind, examples};
use serde_json::{Value, json};

use crate::common::{lanesim, lanesim_in};

fn summary(args: &[&str]) -> Value {
    let ran = lanesim(&[&["run", "--format", "summary"], args].concat());
    assert_eq!(ran.status, 0, "{ran:?}");
    serde_json::from_str(&ran.out).unwrap()
}

fn column(summary: &Value, field: &str) -> Value {
    summary["processes"].as_array().unwrap().iter().map(|process| process[field].clone()).collect()
}

#[test]
fn berkeley_ends_with_the_vector_times_of_the_vs_sim_thesis() {
    assert_eq!(
        column(&summary(&["berkeley"]), "vector"),
        json!([[8, 10, 6], [6, 10, 6], [6, 10, 8]])
    );
}

#[test]
fn every_file_in_scenarios_is_listed_and_has_notes() {
    let listed = lanesim(&["list", "examples"]).out;
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios")).unwrap() {
        let path = file.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "ron" || extension == "cfg") {
            let name = path.file_stem().unwrap().to_str().unwrap();
            assert!(listed.contains(&format!("\n  {name} ")), "{name} is not listed");
        }
    }
    for example in examples().filter(|example| example.source.kind() == Kind::Scenario) {
        let scenario = Document::open(example.source.clone(), &registry()).unwrap().scenario;
        assert!(!scenario.title.is_empty() && !scenario.notes.is_empty(), "{}", example.name);
        assert_eq!(example.source.title(), scenario.title);
        let ran = lanesim(&["run", example.name]);
        // A skeleton does nothing yet.
        let sign = if example.name.starts_with("homework/") { " request " } else { " recv " };
        assert!(
            ran.status == 0 && ran.out.contains(sign) && !ran.out.contains("warning"),
            "{}: {}",
            example.name,
            ran.err
        );
    }
}

#[test]
fn list_shows_variables_and_can_be_searched() {
    let all = lanesim(&["list"]).out;
    for part in
        ["Examples: Commit", "two-phase-commit.yes_prob = 50 %", "sim.seconds = 15 s", "WireKOut"]
    {
        assert!(all.contains(part), "{part}");
    }
    assert!(all.find("\n  homework/mutex ") < all.find("\n  relay "));
    let found = lanesim(&["list", "ELECTION", "examples"]).out;
    assert!(found.contains("bully") && !found.contains("ping-pong"), "{found}");
    assert_eq!(lanesim(&["list", "xyzzy"]).status, 2);
}

#[test]
fn set_wins_over_own_values_or_names_one_process() {
    let local = |set: &[&str]| {
        column(
            &summary(&[&["berkeley", "--set", "message.prob.outage=100"], set].concat()),
            "local_ms",
        )
    };
    assert_eq!(local(&[]), json!([19300, 15000, 14700]));
    assert_eq!(local(&["--set", "process.clock.variance=1"]), json!([34000, 30000, 30000]));
    assert_eq!(local(&["--set", "2:process.clock.variance=1"]), json!([19300, 30000, 14700]));
}

#[test]
fn a_seed_decides_the_run() {
    let [one, again, other] =
        ["5", "5", "6"].map(|seed| lanesim(&["run", "ping-pong", "--seed", seed]).out);
    assert!(one == again && one != other);
}

#[test]
fn vector_time_is_off_above_128_processes() {
    let has_vector =
        |count: &str| summary(&["ping-pong", "--set", count])["processes"][0]["vector"].is_array();
    assert!(has_vector("sim.process.num=128") && !has_vector("sim.process.num=129"));
}

#[test]
fn events_that_go_with_their_processes_are_told() {
    let folder = tempfile::tempdir().unwrap();
    let events = "(at: Global(1), on: [1], action: Crash), (at: Global(2), on: [3], action: Crash)";
    let text = format!(r#"(version: 1, prefs: {{ "sim.process.num": 4 }}, events: [{events}])"#);
    std::fs::write(folder.path().join("a.ron"), text).unwrap();
    let told = "warning: sim.process.num=2 takes the other processes out of the events that name \
        them, which leaves 1 of the 2 events\n";
    for (args, expected) in [
        (["run", "a.ron", "--set", "sim.process.num=2"], told),
        (["sweep", "a.ron", "--vary", "sim.process.num=3,2,1"], told),
        (["run", "a.ron", "--set", "sim.process.num=3"], ""),
    ] {
        let ran = crate::common::lanesim_in(folder.path(), &args);
        assert_eq!((ran.status, &*ran.err), (0, expected));
    }
}

#[test]
fn bad_arguments_get_one_message_and_status_2() {
    for (args, cause) in [
        (&["run", "two-phase-comit"][..], "did you mean `two-phase-commit`?"),
        (&["run", "gone.ron"], "gone.ron: No such file"),
        (&["run", "relay", "--set", "sim.secnds=3"], "did you mean `sim.seconds`?"),
        (&["run", "relay", "--set", "message.prob.outage=120"], "must be 0 to 100, not 120"),
        (&["run", "relay", "--set", "9:message.prob.outage=1"], "unknown PID 9"),
        (&["run", "relay", "--set", "1:sim.seconds=1"], "belongs to the whole simulation"),
        (&["run", "relay", "--set", "sim.seconds"], "expected KEY=VALUE"),
        (
            &["run", "relay", "--set", "message.sendingtime.min=3000"],
            "is above `message.sendingtime.max`",
        ),
        (&["run", "relay", "--set", "sim.process.num=1000001"], "must be 1 to 1000000"),
        (
            &["run", "ping-pong", "--set", "sim.process.num=99999", "--set", "sim.vectortime=true"],
            "MiB",
        ),
        (
            &["run", "two-phase-commit", "--set", "timeout=3"],
            "did you mean `two-phase-commit.timeout`?",
        ),
        (&["run", "relay", "--set", "message.prob.outage=0,5"], "no decimal comma"),
        (&["run", "relay", "--set", "message.prob.outage=“5”"], "smart quotes"),
        (&["run", "relay", "--set", "‘sim.seconds=5’"], "smart quotes"),
        (&["run", "relay", "--set", "seed=3"], "use --seed"),
        (&["run", "relay", "--set", "col.background=red"], "config file"),
        (&["run", "relay", "--format", "csv"], "whose formats are log, summary"),
        (
            &["run", "relay", "-o", "no/such/folder"],
            "no/such/folder was not written: no such folder",
        ),
        (&["run", "relay", "--set", "\x1b[2J=1"], r"\u{1b}[2J"),
    ] {
        let ran = lanesim(args);
        assert_eq!((ran.status, ran.err.lines().count(), &*ran.out), (2, 1, ""), "{ran:?}");
        assert!(ran.err.contains(cause), "{ran:?}");
    }
}

#[test]
fn what_a_word_processor_did_to_a_command_is_named() {
    for (args, cause) in [
        (&["run", "raft", "—seed", "1"][..], "typographic dash"),
        (&["run", "raft", "--seed", "“1”"], "smart quotes"),
        (&["sweep", "dummy", "--seeds", "1,000"], "thousands separator"),
        (&["sweep", "dummy", "--vary", "message.prob.outage=0,1,0,2"], "decimals with a point"),
    ] {
        let ran = lanesim(args);
        assert!(ran.err.contains(cause), "{ran:?}");
    }
}

#[test]
fn a_wrong_guess_is_told_the_way() {
    let rows = "run rumour --plot x => belongs to `lanesim sweep`
        run rumour --stat x => belongs to `lanesim sweep`
        run rumour --seeds 3 => belongs to `lanesim check`, `grade`, `sweep`
        raft -o x.svg => -o belongs to `lanesim run`
        sweep rumour -j 1 => RAYON_NUM_THREADS
        run rumour SIZE=9 => write --set SIZE=9
        run rumour -o x.svg => sweep --plot
        chek raft => did you mean `check`?
        prove raft => lanesim explore
        --seed 3 run raft => the command comes first
        newscast => did you mean `newscast-churn`?
        run snapshot => did you mean `chandy-lamport`?
        run spanning-tree => did you mean `ghs`?
        run mutex => `exercises/mutex`, `homework/mutex`
        run homework/snapshot => `homework/kv-store`, `homework/mutex`
        run xyzzy => lanesim list
        new homework/mutex => --from homework/mutex
        run net.dot -o x.svg => --set 'sim.topology=file net.dot'
        convert Gossip.java -o Gossip.lua => is Java
        check lab/mutex.lua => such as lab/hw.ron";
    let folder = tempfile::tempdir().unwrap();
    let run = |line: &str| lanesim_in(folder.path(), &Vec::from_iter(line.split_whitespace()));
    let next = "Read lab/mutex.md, edit lab/mutex.lua, and run `lanesim check lab/hw.ron`";
    assert!(run("new lab/hw --from homework/mutex").out.contains(next));
    for name in ["net.dot", "Gossip.java"] {
        fs::write(folder.path().join(name), "{}").unwrap();
    }
    for (line, hint) in rows.lines().map(|row| row.split_once(" => ").unwrap()) {
        let ran = run(line);
        assert!(ran.status == 2 && ran.err.contains(hint), "{line}: {ran:?}");
    }
}

#[test]
fn an_example_is_told_from_the_students_own_file() {
    let folder = tempfile::tempdir().unwrap();
    let run = |args: &[&str]| lanesim_in(folder.path(), args);
    assert!(run(&["new", "mutex"]).err.contains("--from homework/mutex"));
    assert!(run(&["check", "homework/mutex"]).err.contains("with its own mutex.lua"));
}

/// Writes `p.ron` and `p.lua`, whose property never holds.
fn write_failing(folder: &Path) {
    let script = r#"local p = protocol { name = "p" }
        p.always("calm", "all", function() expect(false, "it is not") end)"#;
    let scenario = r#"Scenario(version: 1, scripts: ["p.lua"], prefs: { "sim.seconds": 1 }, events: [
        (at: Global(0), action: Activate("p", Peer)), (at: Global(1), action: Start("p"))])"#;
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join("p.lua"), script).unwrap();
    fs::write(folder.join("p.ron"), scenario).unwrap();
}

#[test]
fn every_command_has_the_same_exit_statuses() {
    let folder = tempfile::tempdir().unwrap();
    write_failing(folder.path());
    let run = |args: &[&str]| lanesim_in(folder.path(), args);
    for command in ["run", "check", "explore", "sweep"] {
        let ran = run(&[command, "p.ron"]);
        assert_eq!(ran.status, 1, "{command}: {ran:?}");
    }
    for command in ["", "run", "check", "explore", "sweep", "convert", "grade p.ron"] {
        let mut args = Vec::from_iter(command.split_whitespace());
        args.extend(["p.ron", "--set", "sim.secnds=3"]);
        let ran = run(&args);
        assert!(ran.status == 2 && ran.err.contains("`sim.seconds`?"), "{command}: {ran:?}");
    }
}

#[test]
fn a_copy_finds_its_graph() {
    let folder = tempfile::tempdir().unwrap();
    let at = |path: &str| folder.path().join(path);
    fs::create_dir(at("graphs")).unwrap();
    for name in ["net.txt", "net.md", "graphs/net.txt"] {
        fs::write(at(name), "1 2\n").unwrap();
    }
    let graphs = ["net.txt", "graphs/net.txt", &at("net.txt").display().to_string()];
    for (index, graph) in graphs.iter().enumerate() {
        let scenario = format!(r#"(version: 1, prefs: {{ "sim.topology": "file {graph}" }})"#);
        fs::write(at("lab.ron"), scenario).unwrap();
        for copy in [format!("beside{index}.ron"), format!("other{index}/mine.ron")] {
            let ran = lanesim_in(folder.path(), &["new", &copy, "--from", "lab.ron"]);
            assert!(ran.out.contains("Watch it"), "{ran:?}");
            assert_eq!(lanesim_in(folder.path(), &["run", &copy]).err, "");
        }
    }
}

#[test]
fn a_copied_program_can_still_be_started() {
    let folder = tempfile::tempdir().unwrap();
    let run = |args: &[&str]| lanesim_in(folder.path(), args);
    assert_eq!(run(&["new", "mine"]).status, 0);
    fs::set_permissions(folder.path().join("mine.lua"), Permissions::from_mode(0o700)).unwrap();
    assert_eq!(run(&["new", "other/mine", "--from", "mine.ron"]).status, 0);
    let mode = |name| folder.path().join(name).metadata().unwrap().permissions().mode() & 0o100;
    assert_eq!([mode("other/mine.lua"), mode("other/mine.ron")], [0o100, 0]);
}

#[test]
fn a_counterexample_replaces_only_itself() {
    let folder = tempfile::tempdir().unwrap();
    for home in [folder.path(), &folder.path().join("other")] {
        write_failing(home);
    }
    for (input, saved) in [("p.ron", "p-bug.ron"), ("other/p.ron", "p-bug-2.ron")].repeat(2) {
        let ran = lanesim_in(folder.path(), &["check", input]);
        assert!(ran.out.contains(&format!("lanesim {saved} ")), "{input}: {ran:?}");
    }
}

#[test]
fn verdicts_never_replace_the_homeworks_graph() {
    let folder = tempfile::tempdir().unwrap();
    let run = |line: &str| lanesim_in(folder.path(), &Vec::from_iter(line.split(',')));
    assert_eq!(run("new,hw,--from,homework/mutex").status, 0);
    let edges = "1 2\n1 3\n2 3\n1 4\n2 4\n3 4\n";
    fs::write(folder.path().join("net.csv"), edges).unwrap();
    let ran = run("grade,hw.ron,mutex.lua,--set,sim.topology=file net.csv,-o,net.csv");
    assert!(ran.err.contains("net.csv is a script or the graph"), "{ran:?}");
    assert_eq!(fs::read_to_string(folder.path().join("net.csv")).unwrap(), edges);
}

#[test]
fn output_goes_to_a_file_but_never_over_the_input() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(lanesim_in(folder.path(), &["run", "dummy", "-o", "log"]).out, "");
    assert_eq!(
        fs::read_to_string(folder.path().join("log")).unwrap(),
        lanesim(&["run", "dummy"]).out
    );

    fs::write(folder.path().join("mine.ron"), "Scenario(version: 1)").unwrap();
    assert_eq!(lanesim_in(folder.path(), &["run", "mine.ron", "-o", "./mine.ron"]).status, 2);
    assert_eq!(fs::read_to_string(folder.path().join("mine.ron")).unwrap(), "Scenario(version: 1)");
}

#[test]
fn slips_with_file_names_lose_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let run = |args: &[&str]| lanesim_in(folder.path(), args);
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(run(&["new", "mine"]).status, 0);
    let before = [read("mine.lua"), read("mine.ron")];
    fs::write(folder.path().join("mine.txt"), read("mine.ron")).unwrap();
    for (args, cause) in [
        (&["run", "mine.ron", "-o", "mine.lua"][..], "is a script"),
        (&["check", "mine.ron", "-o", "mine.lua"], "is a script"),
        (&["run", "dummy", "-o", "mine.ron"], "is a scenario"),
        (&["run", "mine.lua"], "such as mine.ron"),
        (&["check", "mine.lua"], "such as mine.ron"),
        (&["run", "mine.txt"], "end its name in .ron"),
    ] {
        let ran = run(args);
        assert!(ran.status == 2 && ran.err.contains(cause), "{ran:?}");
    }
    assert_eq!([read("mine.lua"), read("mine.ron")], before);

    run(&["run", "dummy", "-o", "slide.svg"]);
    assert!(read("slide.svg").contains("<svg"));
    assert_eq!(run(&["run", "dummy", "-o", "-"]).out, run(&["run", "dummy"]).out);
}

#[test]
fn the_manual_and_completions_cover_the_commands() {
    let man = lanesim(&["man"]).out;
    assert!(man.contains(".SH LANESIM CHECK") && man.contains(r"\-\-faults"), "{man}");
    for shell in ["bash", "zsh", "fish"] {
        assert!(lanesim(&["completions", shell]).out.contains("faults"), "{shell}");
    }
}

#[test]
fn the_variable_table_in_the_docs_is_the_codes() {
    let docs = include_str!("../../docs/model.md");
    let variables = lanesim::lanes::Scenario::default().variables(&Default::default());
    let row = |var: &lanesim::prefs::Var| {
        let default = format!("{} {}", var.default, var.unit);
        let note = if var.fixed { " †" } else { "" };
        format!("| `{}`{note} | {} | {} |", var.key, default.trim(), var.description)
    };
    let is_row = |line: &&str| {
        ["sim.", "process.", "message."]
            .iter()
            .any(|group| line.starts_with(&format!("| `{group}")))
    };
    let expected = variables.iter().map(row).collect::<Vec<_>>().join("\n");
    assert!(docs.lines().filter(is_row).eq(expected.lines()), "the table must read:\n{expected}");
}
