//! The rules of `docs/model.md`, one small run each.

use lanesim::lanes::Simulation;

use super::{lines, records, setup};

/// P1 is a client, and P2 and P3 are servers, of `protocol`. Every delay is one second.
fn run_of(protocol: &str, prefs: &str, events: &str) -> lanesim::lanes::Setup {
    setup(&format!(
        r#"prefs: {{ "message.sendingtime.min": 1000, "message.sendingtime.max": 1000, {prefs} }},
        events: [
            (at: Global(0), on: [1], action: Activate("{protocol}", Client)),
            (at: Global(0), on: [2, 3], action: Activate("{protocol}", Server)),
            {events}
        ]"#
    ))
}

#[track_caller]
fn check(prefs: &str, events: &str, filter: &str, expected: &[&str]) {
    let events = events.replace("START", r#"on: [1], action: Start("basic-multicast")"#);
    let found = lines(&run_of("basic-multicast", prefs, &events), filter);
    let found: Vec<_> = found.iter().map(|line| line.replace(" Multicast(P1/", " (")).collect();
    assert_eq!(found, expected);
}

#[test]
fn the_run_stops_short_of_its_end() {
    let events = "(at: Global(999), START), (at: Global(1000), START)";
    check(r#""sim.seconds": 2"#, events, "P2 recv", &["1.999s P2 recv #1.1 from P1 (1)"]);
}

#[test]
fn a_local_deadline_follows_the_clock_and_fires_once() {
    let drift = r#""process.clock.variance": 0.5"#;
    check(drift, "(at: Local(1000), START)", "start", &["0.667s P1 start basic-multicast"]);
    let jumps = r#"(at: Local(5000), START),
        (at: Global(100), on: [1], action: Set("process.localtime", 9000)),
        (at: Global(200), on: [1], action: Set("process.localtime", 0))"#;
    check("", jumps, "start", &["0.100s P1 start basic-multicast"]);
    let back = r#"(at: Local(5000), START), (at: Global(4000), on: [1], action: Set("process.localtime", 0))"#;
    check("", back, "start", &["9.000s P1 start basic-multicast"]);
}

#[test]
fn a_repeat_includes_its_until_and_skips_a_crash() {
    let events = "(at: Global(0), every: 1000, until: 3000, START),
        (at: Global(500), on: [1], action: Crash), (at: Global(2000), on: [1], action: Recover)";
    let starts =
        ["0.000s", "2.000s", "3.000s"].map(|time| format!("{time} P1 start basic-multicast"));
    check("", events, "start", &starts.each_ref().map(String::as_str));
}

#[test]
fn one_millisecond_runs_in_phases() {
    let events = r#"(at: Global(0), START), (at: Global(1), on: [2], action: Crash),
        (at: Global(1000), START), (at: Global(1000), action: Heal),
        (at: Global(1000), on: [3], action: Crash), (at: Global(1000), on: [2], action: Recover)"#;
    let expected = [
        "1.000s P2 recover",
        "1.000s P3 crash",
        "1.000s -- heal",
        "1.000s P1 start basic-multicast",
        "1.000s P2 recv #1.1 from P1 (1)",
        "1.000s P3 lost #1.1 from P1 (1) (receiver down)",
    ];
    check("", events, r"^1\.000s .. (rec|crash|heal|start|lost)", &expected);
}

#[test]
fn logical_events_fire_when_the_clock_gets_there() {
    let events = "(at: Global(0), every: 2000, START), (at: Lamport(3), on: [2], action: Crash),
        (at: Vector([3, 0, 1]), on: [3], action: Leave), (at: Lamport(0), action: Heal)";
    check(
        "",
        events,
        "crash|leave|heal",
        &["0.000s -- heal", "3.000s P2 crash", "5.000s P3 leave"],
    );
}

#[test]
fn an_irrelevant_message_leaves_no_mark_unless_asked() {
    let events = r#"(at: Global(0), START), (at: Global(5), on: [2], action: Deactivate("basic-multicast", Server))"#;
    check("", events, r"P2 (recv|lost|log)", &[]);
    let shown = ["1.000s P2 recv #1.1 from P1 (1) (not handled)"];
    check(r#""sim.messages.relevant": false"#, events, r"P2 (recv|lost|log)", &shown);
}

#[test]
fn a_start_without_its_role_warns() {
    let events = r#"(at: Global(7), on: [2], action: Start("basic-multicast"))"#;
    let warning = "0.007s P2 warning: cannot start basic-multicast: its Client role is not active";
    check("", events, "start", &[warning]);
}

#[test]
fn a_sender_gets_its_own_broadcast_at_once_and_surely() {
    let events = r#"(at: Global(0), on: [1], action: Activate("basic-multicast", Server)), (at: Global(5), START)"#;
    let prefs = r#""sim.message.own.recv": true, "message.prob.outage": 100"#;
    check(prefs, events, "recv", &["0.005s P1 recv #1.1 from P1 (1)"]);
}

#[test]
fn activations_wait_for_a_join_and_leaving_is_final() {
    let events = "(at: Global(0), every: 2000, until: 4000, START), (at: Global(2500), on: [2], action: Join),
        (at: Global(4000), on: [2], action: Leave), (at: Global(4500), on: [2], action: Reboot)";
    let expected = [
        "2.500s P2 join",
        "2.500s P2 activate basic-multicast Server",
        "3.000s P2 recv #1.2 from P1 (2)",
        "4.000s P2 leave",
        "5.000s P2 lost #1.3 from P1 (3) (receiver gone)",
    ];
    check("", events, "P2 (join|act|recv|leave|lost|reboot)", &expected);
}

#[test]
fn cuts_are_one_way_add_up_and_count_on_arrival() {
    let events =
        "(at: Global(0), every: 2000, until: 6000, START), (at: Global(0), action: Cut(2, 1)),
        (at: Global(2500), action: Cut(1, 3)), (at: Global(4500), action: Partition([[2]])),
        (at: Global(6500), action: Heal)";
    let expected = [
        "3.000s P3 lost #1.2 from P1 (2) (link cut)",
        "5.000s P2 lost #1.3 from P1 (3) (link cut)",
        "5.000s P3 lost #1.3 from P1 (3) (link cut)",
    ];
    check("", events, "lost", &expected);
}

#[test]
fn one_message_is_dropped_duplicated_or_delayed() {
    let arrivals = |at: u32, action: &str| {
        let events = format!(
            r#"(at: Global(100), on: [1], action: Start("basic-multicast")), (at: Global({at}), action: {action})"#
        );
        let found = lines(&run_of("basic-multicast", "", &events), "P2 recv|warning");
        found.iter().map(|line| line[..6].to_owned()).collect::<Vec<_>>()
    };
    for at in [0, 600, 1100] {
        assert!(arrivals(at, "Drop(from: 1, nth: 1, to: 2)").is_empty());
        assert_eq!(arrivals(at, "Drop(from: 1, nth: 1, to: 3)"), ["1.100s"]);
        assert_eq!(arrivals(at, "Delay(from: 1, nth: 1, to: 2, by: 8000)"), ["9.100s"]);
    }
    assert_eq!(arrivals(0, "Duplicate(from: 1, nth: 1, to: 2)"), ["1.100s", "1.100s"]);
    assert_eq!(arrivals(600, "Duplicate(from: 1, nth: 1, to: 2)"), ["1.100s", "1.600s"]);
}

#[test]
fn an_order_that_never_matches_warns() {
    let events = "(at: Global(0), START), (at: Global(0), action: Drop(from: 1, nth: 2, to: 2)),
        (at: Global(1001), action: Drop(from: 1, nth: 1, to: 2))";
    let expected = [
        "1.001s -- warning: `drop #1.1 to P2` found no such message in flight",
        "15.000s -- warning: `drop #1.2 to P2` never matched a message",
    ];
    check("", events, "warning", &expected);
}

#[test]
fn under_fifo_a_delay_holds_up_those_behind_it() {
    for at in [0, 150] {
        let events = format!(
            "(at: Global(0), every: 100, until: 200, START), (at: Global({at}), action: Delay(from: 1, nth: 1, to: 2, by: 5000))"
        );
        let held = [1, 2, 3].map(|nth| format!("6.000s P2 recv #1.{nth} from P1 ({nth})"));
        check(
            r#""sim.message.fifo": true"#,
            &events,
            "P2 recv",
            &held.each_ref().map(String::as_str),
        );
    }
}

#[test]
fn a_crash_while_sending_lets_only_some_copies_out() {
    let events = "(at: Global(0), every: 2000, START), (at: Global(0), on: [1], action: CrashSending(nth: 2, to: [3]))";
    check(
        "",
        events,
        r"crash|recv #1\.[2-9]",
        &["2.000s P1 crash", "3.000s P3 recv #1.2 from P1 (2)"],
    );
}

#[test]
fn a_set_for_all_wins_over_a_process_of_its_own() {
    let events = r#"(at: Global(0), on: [1], action: Set("message.prob.outage", 100)), (at: Global(0), every: 3000, until: 3000, START),
        (at: Global(0), action: Set("sim.message.prob.mean", false)), (at: Global(2000), action: Set("message.prob.outage", 0))"#;
    check("", events, "P2 recv", &["4.000s P2 recv #1.2 from P1 (2)"]);
}

#[test]
fn the_calm_heals_and_silences_the_scenario() {
    let events = r#"(at: Global(0), on: [1], action: Start("reliable-multicast")),
        (at: Global(0), action: Partition([[1], [2, 3]])), (at: Global(4500), on: [2], action: Crash)"#;
    let prefs = r#""sim.seconds": 4, "sim.settle": 10, "message.prob.outage": 100"#;
    let found = lines(&run_of("reliable-multicast", prefs, events), "crash|all have|VIOLATED");
    assert_eq!(found, ["7.000s P1 log all have acknowledged P1/1"]);
}

#[test]
fn a_timer_that_falls_due_in_a_crash_or_before_a_reboot_is_gone() {
    let repeats = |fault: &str| {
        let events =
            format!(r#"(at: Global(0), on: [1], action: Start("reliable-multicast")), {fault}"#);
        let prefs = r#""sim.seconds": 6, "message.prob.outage": 100"#;
        lines(&run_of("reliable-multicast", prefs, &events), "timer").len()
    };
    let pause = |until| {
        format!(
            "(at: Global(100), on: [1], action: Crash), (at: Global({until}), on: [1], action: Recover)"
        )
    };
    assert_eq!(repeats(&pause(2500)), 2);
    assert_eq!(repeats(&pause(2501)), 0);
    assert_eq!(repeats("(at: Global(100), on: [1], action: Reboot)"), 0);
}

#[test]
fn each_clock_can_tick_on_all_events() {
    let events = r#"(at: Global(0), on: [1], action: Start("basic-multicast")),
        (at: Global(1), on: [1], action: Crash), (at: Global(2), on: [1], action: Crash),
        (at: Global(3), on: [1], action: Recover), (at: Global(4), on: [1], action: Recover)"#;
    let last = |prefs| {
        let all = records(&run_of("basic-multicast", prefs, events));
        all.iter().map(ToString::to_string).rfind(|line| line.contains("s P1 ")).unwrap()
    };
    assert_eq!(
        last(r#""sim.update.lamporttime.all": true"#),
        " 0.003s P1 recover  [3ms L4 (1,0,0)]"
    );
    assert_eq!(
        last(r#""sim.update.vectortime.all": true"#),
        " 0.003s P1 recover  [3ms L1 (4,0,0)]"
    );
}

#[test]
fn a_late_reply_never_counts_for_a_new_round() {
    let events = r#"(at: Global(0), every: 1500, until: 1500, on: [1], action: Start("reliable-multicast"))"#;
    let found = lines(&run_of("reliable-multicast", "", events), "all have|timer");
    assert_eq!(found, ["3.500s P1 log all have acknowledged P1/2"]);
}

#[test]
fn limits_stop_a_run_and_name_themselves() {
    let halt = |prefs| {
        let events = r#"(at: Global(0), on: [1], action: Start("ping-pong"))"#;
        Simulation::new(&run_of("ping-pong", prefs, events)).unwrap().run().unwrap_err().to_string()
    };
    let storm = halt(r#""sim.seconds": 600, "sim.limit.pending": 1"#);
    assert!(storm.contains("1 MiB (`sim.limit.pending`)"), "{storm}");
    let endless = setup(
        r#"prefs: { "message.sendingtime.min": 0, "message.sendingtime.max": 0, "sim.limit.events": 500 },
        events: [(at: Global(0), action: Activate("relay", Peer)), (at: Global(9), action: Start("relay"))]"#,
    );
    assert_eq!(
        Simulation::new(&endless).unwrap().run().unwrap_err().to_string(),
        "stopped at 0.009s: more than the limit of 500 events in one millisecond (`sim.limit.events`)"
    );
}

#[test]
fn a_frozen_process_gets_all_that_fell_due_in_order() {
    let events = r#"(at: Global(0), every: 500, until: 2000, START), (at: Global(900), on: [2], action: Freeze(2100)),
        (at: Global(1200), on: [2], action: Deactivate("basic-multicast", Client)), (at: Global(2600), action: Cut(1, 2))"#;
    let expected = [
        "0.900s P2 freeze for 2100ms",
        "3.000s P2 thaw",
        "3.000s P2 recv #1.1 from P1 (1)",
        "3.000s P2 deactivate basic-multicast Client",
        "3.000s P2 recv #1.2 from P1 (2)",
        "3.000s P2 recv #1.3 from P1 (3)",
        "3.000s P2 recv #1.4 from P1 (4)",
        "3.000s P2 lost #1.5 from P1 (5) (link cut)",
    ];
    check("", events, "P2 (freeze|thaw|recv|lost|deact)", &expected);
}

#[test]
fn a_freeze_makes_a_timer_late() {
    let events = r#"(at: Global(0), on: [1], action: Start("reliable-multicast")), (at: Global(1), on: [1], action: Freeze(9000)),
        (at: Global(2), on: [1], action: Freeze(10)), (at: Global(0), action: Cut(2, 1))"#;
    let found = lines(&run_of("reliable-multicast", "", events), "P1 (thaw|timer)");
    assert_eq!(found[0], "9.001s P1 thaw");
    assert!(found[1].starts_with("9.001s P1 timer"), "{found:?}");
}

#[test]
fn a_crash_ends_a_freeze_and_loses_what_waited() {
    let events = "(at: Global(0), every: 2000, until: 2000, START), (at: Global(1), on: [2], action: Freeze(9000)),
        (at: Global(1500), on: [2], action: Crash), (at: Global(1600), on: [2], action: Recover)";
    let expected =
        ["1.500s P2 lost #1.1 from P1 (1) (receiver down)", "3.000s P2 recv #1.2 from P1 (2)"];
    check("", events, "P2 (recv|lost)", &expected);
}

#[test]
fn an_event_for_all_is_a_step_on_each_process_even_in_the_calm() {
    let events = r#"(at: Global(0), every: 1000, action: Mark("a"))"#;
    let steps = |events| {
        let setup = run_of("basic-multicast", r#""sim.seconds": 1, "sim.settle": 1"#, events);
        let mut simulation = Simulation::new(&setup).unwrap();
        simulation.run().unwrap();
        simulation.steps()
    };
    assert_eq!(steps(events) - steps(""), 2 * 3);
}
