//! What a lane protocol can do.

use lanesim::Library;
use lanesim::lanes::{Action, Event, Faults, Halt, Pid, Registry, Role, Setup, Simulation, When};
use lanesim::prefs::Value;
use lanesim::scenario::{Document, Source};

use super::{Trial, assert_errors};

fn trace(setup: &Setup) -> Vec<String> {
    let mut lines = Vec::new();
    let sink = |entry| {
        if let lanesim::lanes::Entry::Record(record) = entry {
            lines.push(record.to_string());
        }
        Ok(())
    };
    Simulation::traced(setup).unwrap().run_traced::<Halt>(sink).unwrap();
    lines
}

#[test]
fn reliable_multicast_gives_the_same_trace_in_lua() {
    let in_rust = Library::default().protocols;
    let script = include_str!("reliable-multicast.lua");
    let in_lua = Registry::from_iter([lanesim::script::protocol("same.lua", script).unwrap()]);
    let document = Document::open(Source::find("reliable-multicast").unwrap(), &in_rust).unwrap();
    let mut scenario = document.scenario;
    scenario.prefs.insert("message.prob.duplicate".into(), Value::Float(20.0));
    scenario.prefs.insert("sim.settle".into(), Value::Int(10));
    let start = || Action::Start("reliable-multicast".into());
    let later = [
        (4000, 2, start()),
        (5000, 1, Action::Reboot),
        (9000, 2, start()),
        (9500, 2, Action::Reboot),
    ];
    scenario
        .events
        .extend(later.map(|(at, on, action)| Event::new(When::Global(at), [Pid(on)], action)));
    let mut violations = 0;
    for seed in 1..=40 {
        scenario.seed = seed;
        let setups =
            [&in_rust, &in_lua].map(|registry| Setup::new(scenario.clone(), registry).unwrap());
        let [rust, lua] = setups.each_ref().map(trace);
        assert_eq!(lua, rust);
        violations += rust.iter().filter(|line| line.contains("VIOLATED")).count();
        let [rust, lua] = setups.map(|setup| Simulation::new(&setup).unwrap().claims());
        assert_eq!(lua, rust);
    }
    assert!((1..40).contains(&violations), "both verdicts were compared");
}

#[test]
fn a_process_knows_who_and_when_it_is() {
    let log = Trial::starting(
        "print(ctx.pid, ctx.index, ctx:pids(), ctx:others(), ctx:listed_or_others { 3 }, ctx:role())
         print(ctx:has_role 'Peer', ctx:has_role 'Client', ctx:variable 'sim.seconds', ctx:envelope())
         ctx:set_local_time(70); ctx:set_variance(0.5)
         print(ctx:global_time(), ctx:local_time(), ctx:variance(), ctx:chance(0), ctx:chance(100))
         ctx:set_lamport(5); ctx:merge_lamport(3); ctx:tick_lamport()
         ctx:set_vector { 1, 2, 3 }; ctx:merge_vector { 0, 9 }; ctx:tick_vector()
         print(ctx:lamport(), ctx:vector(), ctx:ever_crashed())",
    );
    let expected = [
        "1 1 [1, 2, 3] [2, 3] [3] Peer",
        "true false 15 nil",
        "0 70 0.5 false true",
        "6 [2, 9, 3] false",
    ];
    assert_eq!(log.log(), expected);
}

#[test]
fn requests_timers_and_crashes_reach_their_handlers() {
    let trial = Trial::of(
        "local p = protocol { name = 'test', keeps_history = true, requests = { nap = 'Crashes' },
                              messages = { Ping = {} }, timers = { Ring = { 'text' } } }
         function p.on_start(ctx)
           ctx:cancel_timer(ctx:set_timer(10, 'Ring', { text = 'cancelled' }))
           ctx:set_timer(20, 'Ring', { text = 'kept' })
           ctx:send(1, 'Ping')
         end
         function p.on_message.Ping(ctx) print(ctx:envelope(), (ctx:clock_history())) end
         function p.on_timer.Ring(ctx, _, ring) ctx:log('%s at %d', ring.text, ctx:local_time()) end
         function p.on_request.nap(ctx, _, ms) ctx:crash_for(tonumber(ms)); print('unheard') end
         function p.on_recover(ctx) print('back', ctx:global_time(), ctx:ever_crashed()) end",
    );
    let log = trial.at(100, 2, Action::Request("test".into(), "nap 50".into())).log();
    let envelope = "{from: 1, lamport: 1, nth: 1, role: Peer, vector: [1, 0, 0]}";
    assert!(log[0].starts_with(envelope) && log[0].ends_with("{time: 0, value: 2}]"), "{log:?}");
    assert_eq!(log[1..], ["kept at 20", "back 150 true"]);
}

#[test]
fn variables_follow_the_scenario() {
    let start = || Action::Start("test".into());
    let trial = Trial::starting("print(ctx.vars.timeout)")
        .set("test.timeout", 6)
        .at(10, 2, Action::Set("test.timeout".into(), Value::Int(7)))
        .at(20, 2, start())
        .at(30, 1, start());
    assert_eq!(trial.log(), ["6", "7", "6"]);
}

#[test]
fn a_reboot_keeps_only_the_stable_fields() {
    let trial = Trial::of(
        "local p = protocol { name = 'test', state = { kept = {}, lost = 0 }, stable = { 'kept' } }
         local boots = 0
         function p.on_activate(ctx, state)
           boots, state.lost = boots + 1, state.lost + 1
           table.insert(state.kept, boots)
         end",
    );
    let (simulation, _) = trial.at(10, 1, Action::Reboot).run().unwrap();
    let state = |pid| {
        format!("{:?}", simulation.process(Pid(pid)).unwrap().protocols().next().unwrap().state)
    };
    assert_eq!(state(1), "State { kept: [1, 1], lost: 1 }");
    assert_eq!(state(2), "State { kept: [1], lost: 1 }");
}

fn judging(test: &str) -> Trial {
    Trial::of(&format!(
        "local p = protocol {{ name = 'test', state = {{ log = {{ {{ term = 1 }} }} }} }}
         function p.survives(processes) return (processes - 1) / 2 end
         p.always('safe', 'crash, loss', function(process, view) {test} end)"
    ))
}

#[test]
fn a_property_sees_all_and_says_what_is_wrong() {
    let test = "for key, entry in pairs(process.state.log) do
                  pcall(expect, #view:members() < 3, '%s of %s at %d', entry, copy(process.state.log), key)
                end";
    let (simulation, _) = judging(test).run().unwrap();
    let reasons: Vec<_> =
        simulation.violations().iter().map(|violation| &violation.reason).collect();
    assert_eq!(reasons, ["{term: 1} of [{term: 1}] at 1"]);

    let claim = Simulation::new(&judging("").setup().unwrap()).unwrap().claims().remove(0);
    assert_eq!((claim.faults, claim.survives), (Faults::CRASH | Faults::LOSS, 1));
}

#[test]
fn a_property_changes_nothing_and_its_error_is_no_violation() {
    const REFUSAL: &str = "a property cannot change a state";
    assert_errors(
        judging,
        3,
        &[
            ("process.state.log = {}", REFUSAL),
            ("process.state.log[1].term = 2", REFUSAL),
            ("table.insert(process.state.log, 1)", REFUSAL),
            ("table.sort(process.state.log)", REFUSAL),
            ("rawset(process.state.log, 1, 1)", REFUSAL),
            ("for _, entry in pairs(process.state.log) do entry.term = 2 end", REFUSAL),
            ("select(2, next(process.state.log)).term = 2", REFUSAL),
            ("expect(process.state.lgo)", "did you mean `log`?"),
            ("expect(process.isup)", "did you mean `is_up`?"),
            ("view:memebrs()", "did you mean `members`?"),
            ("expect(math.random() < 2)", "work only in a handler"),
            ("return process.is_up", "say what must hold with `expect"),
        ],
    );
}

#[test]
fn nothing_carries_over_from_run_to_run() {
    let trial = Trial::of(
        "local p = protocol { name = 'test', state = { count = 0 } }
         local starts, judged = 0, 0
         function p.on_start(ctx, state)
           starts, state.count = starts + 1, state.count + 1
           ctx:status('%d %d', starts, state.count)
         end
         p.always('fresh', 'none', function() judged = judged + 1; expect(judged < 4, judged) end)",
    );
    let setup = trial.at(5, 2, Action::Deactivate("test".into(), Role::Peer)).setup().unwrap();
    let first = trace(&setup);
    assert!(first.iter().any(|line| line.contains("VIOLATED")));
    let unfinished = Simulation::new(&setup).unwrap();
    assert_eq!([trace(&setup), trace(&setup)], [first.clone(), first]);
    drop(unfinished);
}

#[test]
fn heavy_timers_count_towards_the_limit_on_pending_events() {
    let trial = Trial::of(
        "local p = protocol { name = 'test', timers = { Load = 'text' } }
         function p.on_timer.Load() end
         function p.on_start(ctx) for _ = 1, 20 do ctx:set_timer(5, 'Load', ('x'):rep(1e5)) end end",
    );
    let error =
        trial.set("sim.limit.pending", 1).set("sim.limit.lua.instructions", 10_000_000).error();
    assert!(error.contains("`sim.limit.pending`"), "{error}");
}
