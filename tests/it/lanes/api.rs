//! The parts of the protocol API that no built-in protocol needs.

use lanesim::lanes::{
    Context, Definition, LocalTime, Pid, Protocol, Registry, Setup, Simulation, Time,
};

use super::{lines, setup_in};

/// Does whatever it is told to by a request.
struct Puppet;

impl Protocol for Puppet {
    type State = Vec<String>;
    type Message = &'static str;
    type Timer = &'static str;

    fn on_request(&self, state: &mut Vec<String>, ctx: &mut Context<Self>, _: &str, trick: &str) {
        state.push(trick.to_owned());
        match trick {
            "timers" => {
                ctx.set_timer(1000, "before");
                ctx.send(Pid(1), "to itself");
                ctx.set_timer(0, "at once");
                let cancelled = ctx.set_timer(500, "cancelled");
                ctx.cancel_timer(cancelled);
                ctx.send(Pid(7), "between");
                ctx.set_timer(1000, "after");
            }
            "jump" => {
                ctx.set_timer(9000, "first");
                ctx.set_timer(5000, "second");
                ctx.set_timer(12_000, "fast");
                ctx.set_local_time(LocalTime(10_000));
                ctx.set_variance(1.0);
            }
            "nap" => {
                ctx.crash_for(300);
                ctx.broadcast("unsent");
            }
            "clocks" => {
                ctx.set_lamport(40);
                ctx.tick_lamport();
                ctx.merge_lamport(7);
                ctx.set_vector(&[3, 1]);
                ctx.merge_vector(&[2, 5]);
                ctx.tick_vector();
                ctx.send(Pid(7), "stamped");
                let history = format!("{:?}", ctx.clock_history().unwrap().lamport);
                ctx.log(history);
            }
            "escape" => ctx.log("a\x1b[2J\nb"),
            _ => ctx.send(Pid(2), "lost"),
        }
    }

    fn on_message(
        &self,
        _: &mut Vec<String>,
        ctx: &mut Context<Self>,
        _: Pid,
        message: &'static str,
    ) {
        if message == "stamped" {
            let seen = format!("{:?}", ctx.envelope().unwrap());
            ctx.log(seen);
        }
    }

    fn on_recover(&self, _: &mut Vec<String>, ctx: &mut Context<Self>) {
        let has_crashed = ctx.ever_crashed();
        ctx.log(format_args!("ever crashed: {has_crashed}"));
    }
}

fn puppet(trick: &str) -> Setup {
    let definition = Definition::new("puppet", "", |_| Puppet).request("do", "").keeps_history();
    let fields = format!(
        r#"pids: [7, 1], prefs: {{ "message.sendingtime.min": 1000, "message.sendingtime.max": 1000 }},
        events: [(at: Global(0), action: Activate("puppet", Peer)), (at: Global(0), on: [1], action: Request("puppet", "do {trick}"))]"#
    );
    setup_in(&Registry::from_iter([definition]), &fields)
}

#[test]
fn timers_and_messages_run_in_the_order_they_were_scheduled() {
    let expected = [
        r#"0.000s P1 recv #1.1 from P1 "to itself""#,
        r#"0.000s P1 timer "at once""#,
        r#"1.000s P1 timer "before""#,
        r#"1.000s P7 recv #1.2 from P1 "between""#,
        r#"1.000s P1 timer "after""#,
    ];
    assert_eq!(lines(&puppet("timers"), "P. (timer|recv)"), expected);
}

#[test]
fn setting_a_clock_moves_its_timers() {
    let expected =
        [r#"0.000s P1 timer "first""#, r#"0.000s P1 timer "second""#, r#"1.000s P1 timer "fast""#];
    assert_eq!(lines(&puppet("jump"), "timer"), expected);
}

#[test]
fn a_process_can_crash_itself_for_a_while() {
    let expected = ["0.000s P1 crash", "0.300s P1 recover", "0.300s P1 log ever crashed: true"];
    assert_eq!(lines(&puppet("nap"), "crash|recover|send"), expected);
}

#[test]
fn logical_clocks_can_be_changed_and_looked_back_on() {
    let expected = [
        "0.000s P1 log [(0.000s, 0), (0.000s, 40), (0.000s, 41), (0.000s, 42)]",
        "1.000s P7 log Envelope { id: #1.1, role: Peer, lamport: 42, vector: Some([5, 5]) }",
    ];
    assert_eq!(lines(&puppet("clocks"), " log "), expected);
}

#[test]
fn states_that_grow_stop_at_the_limit_however_the_run_is_sliced() {
    struct Hoarder(usize);
    impl Protocol for Hoarder {
        type State = Vec<u64>;
        type Message = ();
        type Timer = ();
        fn on_activate(&self, state: &mut Vec<u64>, ctx: &mut Context<Self>) {
            state.resize(if ctx.pid() < Pid(2000) { self.0 } else { 0 }, 0);
            ctx.set_timer(1, ());
        }
        fn on_timer(&self, state: &mut Vec<u64>, ctx: &mut Context<Self>, _: ()) {
            state.push(0);
            ctx.set_timer(1, ());
        }
        fn on_message(&self, _: &mut Vec<u64>, _: &mut Context<Self>, _: Pid, _: ()) {}
    }
    let hoarder =
        |vars: &mut lanesim::prefs::Vars| Hoarder(vars.int("first", 0).about("") as usize);
    let registry = Registry::from_iter([Definition::new("hoarder", "", hoarder)]);
    let stop = |prefs: &str, slice| {
        let events = r#"events: [(at: Global(0), action: Activate("hoarder", Peer))]"#;
        let prefs = format!(r#"prefs: {{ "sim.limit.states": 1, {prefs} }}, {events}"#);
        let mut simulation = Simulation::new(&setup_in(&registry, &prefs)).unwrap();
        let halt = simulation.drive(Time::NEVER, slice, |_| None::<()>).err()?;
        assert!(halt.reason.contains("1 MiB (`sim.limit.states`)"), "{halt}");
        Some(simulation.steps())
    };
    assert_eq!(stop(r#""sim.seconds": 40"#, u64::MAX), None);
    let slowly = [u64::MAX, 64, 1000].map(|slice| stop(r#""sim.seconds": 999"#, slice));
    assert_eq!(slowly, [Some(3 << 16); 3]);
    assert_eq!(stop(r#""sim.process.num": 100000, "hoarder.first": 300"#, u64::MAX), Some(257));
}

#[test]
fn counting_under_ever_new_names_stops_at_the_limit() {
    struct Counter;
    impl Protocol for Counter {
        type State = ();
        type Message = ();
        type Timer = ();
        fn on_activate(&self, _: &mut (), ctx: &mut Context<Self>) {
            (0..100_000).for_each(|nth| ctx.tally(&format!("commit {nth}")));
        }
        fn on_message(&self, _: &mut (), _: &mut Context<Self>, _: Pid, _: ()) {}
    }
    let registry = Registry::from_iter([Definition::new("counter", "", |_| Counter)]);
    let run = |prefs: &str| {
        let events = r#"events: [(at: Global(0), action: Activate("counter", Peer))]"#;
        let mut simulation =
            Simulation::new(&setup_in(&registry, &format!("prefs: {{ {prefs} }}, {events}")))
                .unwrap();
        simulation.run().map(|()| simulation.tallies().filter(|(_, count)| *count == 3).count())
    };
    assert_eq!(run(""), Ok(100_000));
    assert!(run(r#""sim.limit.pending": 1"#).unwrap_err().reason.contains("sim.limit.pending"));
}

#[test]
fn a_log_line_stays_text() {
    assert_eq!(lines(&puppet("escape"), " log "), [r"0.000s P1 log a\u{1b}[2J\nb"]);
}

#[test]
fn a_send_to_nobody_stops_the_run() {
    let halt = Simulation::new(&puppet("stray")).unwrap().run().unwrap_err();
    assert_eq!(
        halt.to_string(),
        "stopped at 0.000s in P1: sent a message to P2, which does not exist"
    );
}

#[test]
fn state_and_timers_can_be_inspected() {
    let mut simulation = Simulation::new(&puppet("timers")).unwrap();
    simulation.advance(Time(10), u64::MAX).unwrap();
    let process = simulation.process(Pid(1)).unwrap();
    let states: Vec<_> =
        process.protocols().map(|view| format!("{:?} {:?}", view.roles, view.state)).collect();
    assert_eq!(states, [r#"[Peer] ["timers"]"#]);
    let timers: Vec<_> =
        process.timers().map(|one| format!("{} {:?}", one.deadline, one.timer)).collect();
    assert_eq!(timers, [r#"1000ms "before""#, r#"1000ms "after""#]);
}
