//! `lanesim explore`, as users run it.

use std::fs;

use serde_json::Value;

use crate::common::{lanesim, lanesim_in, shell};

const COUNTER: &str = r#"
    local test = protocol { name = "test", state = { rallies = 0, is_odd = false }, messages = { Ball = {} } }
    function test.on_start(ctx, state)
      state.rallies, state.is_odd = state.rallies + 1, not state.is_odd
      ctx:broadcast("Ball")
    end
    test.on_message.Ball = test.on_start
    test.always("p", "none", function() end)
"#;
const SCENARIO: &str = r#"Scenario(version: 1, scripts: ["test.lua"], prefs: { "sim.process.num": 2 }, events: [
    (at: Global(0), action: Activate("test", Peer)), (at: Global(0), on: [1], action: Start("test"))])"#;

#[test]
fn each_exercise_has_a_short_counterexample_that_plays_by_itself() {
    for (name, property, depth) in [
        ("all-or-none", "agreement", 2),
        ("commit", "agreement", 6),
        ("election", "one leader per term", 7),
        ("mutex", "at most one inside", 10),
        ("raft-election", "one leader per term", 7),
        ("stop-and-wait", "no gaps", 5),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let ran =
            lanesim_in(folder.path(), &["explore", &format!("exercises/{name}"), "--format=json"]);
        let report: Value = serde_json::from_str(&ran.out).unwrap();
        assert_eq!(
            (ran.status, &report["finished"], &report["depth"]),
            (1, &false.into(), &depth.into())
        );
        assert_eq!(report["failure"]["property"], property);

        let file = report["failure"]["file"].as_str().unwrap();
        let text = fs::read_to_string(folder.path().join(file)).unwrap();
        assert!(
            text.contains(r#""sim.manual": true"#)
                && text.contains(r#""sim.view.violation": true"#)
        );
        let replay = lanesim_in(folder.path(), &["run", file]);
        assert!(
            replay.status == 1 && replay.out.contains(&format!("VIOLATED `{property}`")),
            "{replay:?}"
        );
    }
}

#[test]
#[ignore = "takes a second with --release"]
fn the_paxos_exercise_has_one_too() {
    let ran = lanesim(&["explore", "exercises/paxos"]);
    assert!(ran.status == 1 && ran.out.contains("  13. P3: receive Accepted"), "{ran:?}");
}

#[test]
fn an_endless_space_is_cut_off_or_fills_the_memory_and_its_field_is_named() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("test.lua"), COUNTER).unwrap();
    fs::write(folder.path().join("test.ron"), SCENARIO).unwrap();
    let growing = "What keeps growing: `rallies` in the state of test.";

    let cut = lanesim_in(folder.path(), &["explore", "test.ron", "--max-depth=40"]);
    assert!(cut.status == 0 && cut.out.contains(growing), "{cut:?}");
    assert!(cut.out.contains("41 states, 40 transitions, depth 40"), "{}", cut.out);
    assert!(cut.out.contains("--max-depth 40.\nRuns were cut off by --max-depth."), "{}", cut.out);

    let full = lanesim_in(folder.path(), &["explore", "test.ron", "--memory=2"]);
    assert!(
        full.status == 2 && full.out.starts_with("Not finished") && full.out.contains(growing),
        "{full:?}"
    );
}

#[test]
fn the_output_does_not_depend_on_the_threads() {
    let folder = tempfile::tempdir().unwrap();
    for command in ["paxos --max-depth 6 --format json", "exercises/mutex -o -"] {
        let with = |threads| {
            shell(&format!("RAYON_NUM_THREADS={threads} lanesim explore {command}"), folder.path())
        };
        let (one, three) = (with(1), with(3));
        assert!(one.status < 2 && one.out.len() > 500, "{one:?}");
        assert_eq!((one.status, one.out, one.err), (three.status, three.out, three.err));
    }
}

#[test]
fn a_wrong_argument_is_named() {
    for (arguments, why) in [
        (&["gossip-average"][..], "only a scenario (.ron) can be explored"),
        (&["paxos", "--max-faults=many"], "expected a number from 0 to 250, or `unlimited`"),
        (&["paxos", "--memory=0"], "expected at least 1 MiB"),
        (&["paxos", "--set=sim.process.num=100"], "it has 100 processes, and the most is 64"),
        (&["paxos", "--set=sim.process.num=13"], "too many ways to part"),
    ] {
        let ran = lanesim(&[&["explore"], arguments].concat());
        assert!(ran.status == 2 && ran.err.contains(why), "{ran:?}");
    }
}

/// A folder with `test.ron`, whose P1 breaks its property if all its `coins` come up.
fn with_coins(coins: &str) -> tempfile::TempDir {
    let script = format!(
        r#"local test = protocol {{ name = "test", state = {{ won = false }} }}
        function test.on_start(ctx, state) state.won = {coins} end
        test.always("p", "none", function(one) expect(not one.state.won) end)"#
    );
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("test.lua"), script).unwrap();
    fs::write(folder.path().join("test.ron"), SCENARIO).unwrap();
    folder
}

#[test]
fn a_run_shows_its_draws_even_if_no_seed_gives_them() {
    let folder = with_coins("not ctx:chance(50) and math.random(6) == 4");
    let ran = lanesim_in(folder.path(), &["explore", "test.ron"]);
    assert!(ran.out.contains("1. P1: start test, and draw false at 50%, 4 of 6\n"), "{ran:?}");

    let folder = with_coins(&["ctx:chance(1)"; 5].join(" and "));
    let ran = lanesim_in(folder.path(), &["explore", "test.ron"]);
    assert!(ran.status == 1 && ran.out.starts_with("A run breaks `p` of test."), "{ran:?}");
    assert_eq!(ran.out.matches("true at 1%").count(), 5, "{ran:?}");
}

#[test]
fn a_violation_is_reported_even_if_its_run_cannot_be_saved() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("stop-and-wait.lua"), "-- Another file of that name.").unwrap();
    for command in ["explore", "check", "explore --format=json"] {
        let ran = shell(&format!("lanesim {command} exercises/stop-and-wait"), folder.path());
        assert!(ran.status == 1 && ran.err.contains("cannot save"), "{ran:?}");
        assert!(ran.out.contains("Violated") || ran.out.contains(r#""file": null"#), "{ran:?}");
    }
}

#[test]
fn a_refusal_has_json_too() {
    let folder = with_coins("ctx:local_time() < 0");
    let ran = lanesim_in(folder.path(), &["explore", "test.ron", "--format=json"]);
    let report: Value = serde_json::from_str(&ran.out).unwrap();
    assert_eq!((ran.status, &report["proved"]), (2, &false.into()));
    assert!(report["error"].as_str().unwrap().contains("physical clock"), "{report}");
}

#[test]
fn a_saved_run_has_the_direction_of_a_ring_from_a_file_and_none_of_its_losses() {
    let script = r#"
        local test = protocol { name = "test", state = { has = false }, messages = { Token = {} } }
        function test.on_start(ctx) ctx:send(ctx:successor(), "Token") end
        function test.on_message.Token(_, state) state.has = true end
        test.always("p", "none", function(one) expect(not one.state.has) end)
    "#;
    let folder = tempfile::tempdir().unwrap();
    let write = |name, text: &str| fs::write(folder.path().join(name), text).unwrap();
    write("test.lua", script);
    write(
        "test.ron",
        &SCENARIO.replace(r#""sim.process.num": 2"#, r#""sim.topology": "file ring.csv""#),
    );
    for (ring, next) in [([1, 2, 3, 4, 1], "P2"), ([1, 4, 3, 2, 1], "P4")] {
        let edges = ring.windows(2).map(|ends| format!("{},{},100\n", ends[0], ends[1]));
        write("ring.csv", &format!("source,target,loss\n{}", String::from_iter(edges)));
        let found = lanesim_in(folder.path(), &["explore", "test.ron", "-o", "out.ron", "--force"]);
        assert!(found.out.contains(&format!("2. {next}: receive Token from P1")), "{found:?}");
        let replay = lanesim_in(folder.path(), &["run", "out.ron"]);
        assert!(replay.status == 1 && replay.out.contains("VIOLATED `p`"), "{replay:?}");
    }
}
