//! What a protocol in Python can do, and what it is told when it is wrong.

use super::Lab;
use crate::common::{lanesim, shows};

#[test]
fn values_and_the_context_work_as_in_python() {
    let events = r#"(at: Global(4000), on: [1], action: Reboot),
        (at: Global(5000), on: [1], action: Request("test", "tell me"))"#;
    let lab = Lab::with_events("test.py", include_str!("everything.py"), events);
    let ran = lab.trusted("run", &["--set=sim.settle=1", "--set=process.clock.variance=0"]);
    let expected = r#"Values { sent: [{3: c, 1: a, [1, -]: [2.5]}, {"$": 1, "$timer": 2}, [[1, -], [2, -]], [a, b], LEADER, [Entry { ballot: Ballot { number: 1, pid: 2 }, text: "two words" }], {1: [2]}
        seen 8 64 1000
        alarm rings 11
        Done { ballot: Ballot { number: 1, pid: 2 } }
        me 0 [1, 2, 3] [2, 3] [2, 3] 1
        2 3 Peer False 0
        5000 70 0.5 7 [1, 9, 0]
        10 True None (5000, 7)
        state 2 {8, 64, 1000} True 4
        VIOLATED `tells` of test: 2 [2, 1, 1] [(1, 2)] 1 None"#;
    assert!(ran.status == 1 && shows(&ran.out, expected), "{}{}", ran.out, ran.err);
    assert!(!ran.out.contains("cancelled"), "{}", ran.out);
}

/// The two have the same draws, and so the same run, though Python's calls mostly go in batches.
#[test]
fn the_relay_runs_as_it_does_in_lua() {
    let log =
        |name| lanesim(&["run", name, "--set=sim.process.num=60", "--set=sim.seconds=60"]).out;
    let python = log("relay-python");
    assert!(python.lines().count() > 5000);
    assert!(python.replace("relay-python", "relay-lua") == log("relay-lua"));
}

#[test]
fn a_mistake_is_told_with_its_file_and_line() {
    for (body, reason) in [
        ("1 / 0", "ZeroDivisionError: division by zero"),
        ("if x = 1: pass", "SyntaxError: "),
        ("state.cuont = 1", "the declared state has no field `cuont`; did you mean `count`?"),
        ("ctx.send(9, 'Ping', 1)", "a message to P9, which does not exist"),
        ("ctx.pids(); ctx.send('P2', 'Ping', 1)", "`send` expected a PID, not \"P2\""),
        (
            "ctx.broadcast('p1-1')",
            "`p1-1` is not among the messages that the protocol declares; name its kind",
        ),
        ("ctx.broadcast('Ping', text=1)", "`Ping` has no field `text`; it has `round`"),
        ("ctx.broadcast('Pong')", "`Pong` is not among the messages that the protocol declares"),
        ("ctx.broadcast('Ping', rund=1)", "`Ping` has no field `rund`; did you mean `round`?"),
        ("ctx.broadcast('Ping')", "`Ping` needs its field `round`"),
        ("ctx.output('Done', print)", "a value of the type `builtin_function_or_method` cannot"),
        ("time.sleep(9)", "`time.sleep` lets no simulated time pass"),
    ] {
        Lab::starting(body).fails_with(&[], &format!("test.py:10: {reason}"));
    }
}

#[test]
fn a_module_beside_it_is_imported_and_named_in_errors() {
    let lab = Lab::starting("import helper; helper.fail()");
    lab.write("helper.py", "def fail():\n    raise KeyError(7)\n");
    // It must not stand in for the standard library's.
    lab.write("json.py", "raise SystemExit");
    lab.fails_with(&[], "helper.py:2: KeyError: 7");
    assert!(!lab.path().join("__pycache__").exists());
}

#[test]
fn two_answers_to_one_input_are_reported_as_that() {
    for body in [
        "random.random()",
        "time.time()",
        "import datetime; print(datetime.datetime.now())",
        "state.count = random.Random().getrandbits(60)",
        "shared.append(1)",
        "start.calls = 1",
        // P1 only writes it, the others only read it, and Python cannot compare it.
        "shared[:] = [print]; ctx.broadcast('Ping', 1)",
    ] {
        let lab = Lab::starting(body);
        for command in ["run", "check", "explore"] {
            let ran = lab.trusted(command, &[]);
            assert!(
                ran.status == 2
                    && (ran.out.clone() + &ran.err).contains("two answers to one input"),
                "{ran:?}"
            );
        }
    }
}

#[test]
fn a_judge_keeps_its_powers_from_a_program() {
    for (body, reason) in [("ctx.crash()", "crash its own"), ("ctx.global_time()", "know the")] {
        let lab = Lab::starting(body);
        let scenario = std::fs::read_to_string(lab.path().join("x.ron")).unwrap();
        lab.write("x.ron", &scenario.replace("prefs:", r#"judge: "judge.lua", prefs:"#));
        lab.write("judge.lua", r#"judge { protocol = "test" }"#);
        lab.fails_with(
            &[],
            &format!("test.py:10: the judge does not allow the protocol to {reason}"),
        );
    }
}

#[test]
fn a_batch_that_goes_wrong_changes_nothing() {
    // A foreseen message has no envelope, so the first batch ends this program.
    let text = "import lanesim, os
test = lanesim.Protocol('test')
@test.on_start
def start(ctx, state): hop(ctx, state, 1, 0)
@test.on_message('Hop')
def hop(ctx, state, sender, count):
    if ctx.envelope() is None and count > 0: os._exit(1)
    ctx.send(ctx.successor(), 'Hop', count + 1)
";
    let log = Lab::of("test.py", text).log(&["--set=sim.seconds=200"]);
    assert!(log.contains("Hop { count: 100 }"), "{log}");
}
