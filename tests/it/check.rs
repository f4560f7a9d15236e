//! The search for bugs.

use std::fs;
use std::process::Command;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use lanesim::check::{self, Error, Options, Progress, Report};
use lanesim::lanes::*;
use lanesim::scenario::Source;

use crate::common::{BINARY, Ran, lanesim, lanesim_in};

fn example(name: &str, set: &[&str]) -> Scenario {
    let set: Vec<_> = set.iter().map(ToString::to_string).collect();
    let registry = lanesim::protocols::registry();
    Source::find(name).unwrap().document_with(None, &set, &registry).unwrap().scenario
}

fn search(scenario: &Scenario, faults: &str, progress: &Progress) -> Result<Report, Error> {
    let options = Options { seeds: 0..2000, faults: Some(faults.parse().unwrap()) };
    check::search(scenario, &lanesim::protocols::registry(), &options, progress)
}

fn counterexample(scenario: &Scenario, faults: &str) -> Scenario {
    match search(scenario, faults, &Progress::default()).unwrap() {
        Report::Failed(found) => found.scenario,
        Report::Passed(coverage) => panic!("{coverage}"),
    }
}

fn fails(scenario: &Scenario) -> bool {
    let setup = Setup::new(scenario.clone(), &lanesim::protocols::registry()).unwrap();
    let mut simulation = Simulation::new(&setup).unwrap();
    simulation.run().unwrap();
    !simulation.violations().is_empty()
}

fn faults(scenario: &Scenario) -> Vec<usize> {
    let is_fault = |index: &usize| scenario.events[*index].action.protocol().is_none();
    (0..scenario.events.len()).filter(is_fault).collect()
}

#[test]
fn one_lost_acknowledgement_breaks_one_phase_commit() {
    let folder = tempfile::tempdir().unwrap();
    let ran = lanesim_in(
        folder.path(),
        &["check", "one-phase-commit", "--faults", "loss", "-o", "out.ron"],
    );
    assert_eq!(ran.status, 1, "{ran:?}");
    assert!(ran.out.contains("`termination` of one-phase-commit"), "{}", ran.out);
    assert!(ran.out.contains("lanesim out.ron --at 70.000s"), "{}", ran.out);
    assert_eq!(
        fs::read_to_string(folder.path().join("out.ron")).unwrap().matches("Drop(").count(),
        1
    );

    let replay = lanesim_in(folder.path(), &["run", "out.ron"]);
    assert_eq!(replay.status, 1);
    assert!(replay.out.contains("VIOLATED `termination`"));
}

#[test]
fn no_single_fault_of_a_counterexample_can_go() {
    for (name, allowed) in [
        ("one-phase-commit", "loss,delay,duplicate,drift"),
        ("bully", "partition"),
        ("ricart-agrawala", "loss"),
    ] {
        let found = counterexample(&example(name, &[]), allowed);
        assert!(fails(&found), "{name}");
        assert!((1..=4).contains(&faults(&found).len()), "{name}: {:?}", found.events);
        for index in faults(&found) {
            let mut smaller = found.clone();
            let removed = smaller.events.remove(index);
            assert!(!fails(&smaller), "{name} fails without {removed:?}");
        }
    }
}

#[test]
fn an_always_is_cut_short_at_its_violation() {
    let found = counterexample(&example("bully", &["sim.seconds=40"]), "partition");
    let setup = Setup::new(found, &lanesim::protocols::registry()).unwrap();
    let mut simulation = Simulation::new(&setup).unwrap();
    simulation.run().unwrap();
    assert!((1..=1000).contains(&(simulation.now() - simulation.violations()[0].time)));
}

#[test]
fn a_scenarios_own_chances_become_events() {
    let found = counterexample(&example("one-phase-commit", &["message.prob.outage=40"]), "none");
    assert!(!found.prefs.contains_key("message.prob.outage"));
    let [only] = faults(&found)[..] else { panic!("{:?}", found.events) };
    assert!(matches!(found.events[only].action, Action::Drop { .. }));
}

#[test]
fn a_recovered_coordinator_has_lost_its_timer() {
    let found = counterexample(&example("two-phase-commit", &[]), "pause");
    assert!(found.title.contains("termination"), "{}", found.title);
    assert!(found.events.iter().any(|event| event.action == Action::Recover));
}

#[test]
fn claimed_faults_pass_and_are_reported() {
    for name in ["basic-multicast", "reliable-multicast", "one-phase-commit", "two-phase-commit"] {
        let lossless = ["--set", "message.prob.outage=0"];
        let folder = tempfile::tempdir().unwrap();
        let mut scenario =
            fs::read_to_string(format!("{}/scenarios/{name}.ron", env!("CARGO_MANIFEST_DIR")))
                .unwrap();
        scenario = scenario
            .lines()
            .filter(|line| !line.contains("action: Crash"))
            .collect::<Vec<_>>()
            .join("\n");
        fs::write(folder.path().join("plain.ron"), scenario).unwrap();
        let ran = lanesim_in(
            folder.path(),
            &[&["check", "plain.ron", "--seeds", "1000"], &lossless[..]].concat(),
        );
        assert_eq!(ran.status, 0, "{ran:?}");
        for part in ["in 1000 runs", "  duplicate ", "  delay ", "Work done"] {
            assert!(ran.out.contains(part), "{}", ran.out);
        }
    }
}

#[test]
fn the_thread_count_changes_nothing() {
    let cases: [&[&str]; 2] =
        [&["two-phase-commit", "--seeds", "700"], &["three-phase-commit", "--faults", "partition"]];
    for args in cases {
        let [one, five] = ["1", "5"].map(|threads| {
            let folder = tempfile::tempdir().unwrap();
            let mut command = Command::new(BINARY);
            command.arg("check").args(args).args(["-o", "out.ron"]).current_dir(&folder);
            let output = command.env("RAYON_NUM_THREADS", threads).output().unwrap();
            (output.stdout, fs::read(folder.path().join("out.ron")).ok())
        });
        assert!(!one.0.is_empty());
        assert_eq!(one, five);
    }
}

#[test]
fn shards_add_up_to_the_whole() {
    let events = |shard| {
        let ran = lanesim(&["check", "reliable-multicast", "--seeds", "100", "--shard", shard]);
        let words: Vec<_> = ran.out.split_whitespace().collect();
        words[words.iter().position(|word| *word == "events").unwrap() - 1].parse::<u64>().unwrap()
    };
    assert_eq!(events("1/3") + events("2/3") + events("3/3"), events("1/1"));
}

#[test]
fn a_second_bug_never_replaces_the_first() {
    let folder = tempfile::tempdir().unwrap();
    for seed in ["1", "1", "900"] {
        let args = ["check", "one-phase-commit", "--faults", "loss", "--seed", seed];
        assert_eq!(lanesim_in(folder.path(), &args).status, 1);
    }
    let mut names: Vec<_> =
        fs::read_dir(&folder).unwrap().map(|file| file.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(names, ["one-phase-commit-bug-2.ron", "one-phase-commit-bug.ron"]);
}

#[test]
fn nothing_to_check_is_an_error() {
    for (args, cause) in [
        (&["check", "ping-pong"][..], "declares a property"),
        (&["check", "gossip-average"], "is an experiment"),
        (&["check", "raft", "--faults", "lost"], "did you mean `loss`"),
        (&["check", "raft", "--seeds", "1", "--shard", "1/2"], "none of the 1 seeds"),
    ] {
        let ran = lanesim(args);
        assert!(ran.status == 2 && ran.err.contains(cause), "{ran:?}");
    }
}

const ACTIVATE: &str = r#"(at: Global(0), action: Activate("p", Peer))"#;

/// Checks the Lua protocol `p`, and returns the output and the scenario that was saved.
fn check_script(lua: &str, fields: &str, args: &[&str]) -> (Ran, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("p.lua"), lua).unwrap();
    let scenario = format!(r#"Scenario(version: 1, scripts: ["p.lua"], {fields})"#);
    fs::write(folder.path().join("p.ron"), scenario).unwrap();
    let args = [&["check", "p.ron", "--seeds", "200", "-o", "out.ron"], args].concat();
    let ran = lanesim_in(folder.path(), &args);
    (ran, fs::read_to_string(folder.path().join("out.ron")).unwrap_or_default())
}

#[test]
fn a_search_that_could_not_fail_is_an_error() {
    let ticking = r#"local p = protocol { name = "p", timers = { Tick = {} } }
        function p.on_activate(ctx) ctx:set_timer(10, "Tick") end
        function p.on_timer.Tick() end
        p.always("fine", "drift", function() end)
        "#;
    let startable = format!(r#"{ticking} function p.on_start(ctx) ctx:set_timer(5, "Tick") end"#);
    let idle = ticking.replace(r#"ctx:set_timer(10, "Tick")"#, "");
    let start = r#"(at: Global(9), action: Start("p"))"#;
    let two_claims = format!(r#"{ticking} p.always("too", "reboot", function() end)"#);
    let cases: [(&str, &str, &[&str], &str); 7] = [
        (ticking, &ACTIVATE.replace("(0)", "(99000)"), &[], "was never judged"),
        (&startable, start, &[], "was never judged"),
        (&idle, ACTIVATE, &[], "never got a message"),
        (&startable, ACTIVATE, &[], "p acted on no Start"),
        (
            &startable.replace("ctx:set_timer(5", "if ctx.pid > 1 then return end ctx:set_timer(5"),
            &format!("{ACTIVATE}, {}", start.replace("action", "on: [2], action")),
            &[],
            "p acted on no Start",
        ),
        (ticking, ACTIVATE, &["--faults", "loss,pause,partition"], "to deal `partition,loss`"),
        (&two_claims, ACTIVATE, &["--shard", "1/200"], "try more"),
    ];
    for (lua, events, args, cause) in cases {
        let (ran, _) = check_script(lua, &format!("events: [{events}]"), args);
        assert!(ran.status == 2 && ran.err.contains(cause), "{cause}: {ran:?}");
    }
    for (lua, events) in [(ticking, ACTIVATE), (&startable, &format!("{ACTIVATE}, {start}"))] {
        let (ran, _) = check_script(lua, &format!("events: [{events}]"), &["--faults", "all"]);
        assert_eq!(ran.status, 0, "{ran:?}");
    }
}

#[test]
fn half_a_scenario_is_no_pass() {
    for (name, missing, cause) in [
        ("chandy-lamport", "start", "`record`"),
        ("quorum-register", "read", "`read`"),
        ("reliable-multicast", "Server", "Server role"),
    ] {
        let mut scenario = example(name, &[]);
        scenario.events.retain(|event| !event.action.to_string().contains(missing));
        let result = search(&scenario, "none", &Progress::default());
        assert!(
            matches!(&result, Err(Error::NothingTested(why)) if why.contains(cause)),
            "{name}: {result:?}"
        );
    }
}

#[test]
fn split_votes_that_outlast_the_calm_are_no_violation() {
    let folder = tempfile::tempdir().unwrap();
    let events = r#"(at: Global(0), action: Activate("raft", Peer)), (at: Global(1000), on: [2], action: Start("raft"))"#;
    fs::write(folder.path().join("slow.ron"), format!("Scenario(version: 1, events: [{events}])"))
        .unwrap();
    let check = |more: &[&str]| {
        lanesim_in(folder.path(), &[&["check", "slow.ron", "--seeds", "3000"], more].concat())
    };
    assert_eq!(check(&[]).status, 0);
    assert!(check(&["--set", "sim.settle=60"]).out.contains("`progress` of raft"));
}

#[test]
fn a_protocol_that_starts_itself_needs_no_start() {
    let mut scenario = example("bully", &[]);
    scenario.events.truncate(1);
    assert!(matches!(search(&scenario, "duplicate", &Progress::default()), Ok(Report::Passed(_))));
}

#[test]
fn a_named_crash_is_dealt_though_none_is_survived() {
    let ran = lanesim(&["check", "chang-roberts", "--faults", "crash"]);
    assert!(ran.status == 1 && ran.out.contains("claims to survive 0"), "{ran:?}");
}

#[test]
fn a_late_activation_spares_no_earlier_fault() {
    for late in [r#"Activate("ping-pong", Server)"#, r#"Activate("p", Peer)"#] {
        let lua = r#"local p = protocol { name = "p" }
            p.always("early", "pause", function(one, view) expect(one.is_up or view:now() > 5000, "down") end)"#;
        let events = format!(
            r#"events: [(at: Global(0), on: [1, 2], action: Activate("p", Peer)), (at: Global(14000), on: [3], action: {late})]"#
        );
        assert_eq!(check_script(lua, &events, &[]).0.status, 1, "{late}");
    }
}

#[test]
fn an_always_is_judged_without_a_handler() {
    let lua = r#"local p = protocol { name = "p", variables = { x = 0 } }
        p.always("all there", "none", function(one, view) expect(#view:live() == 3 and one.vars.x == 0 or view:now() == 0, "no") end)"#;
    for action in ["Crash", "Leave", r#"Deactivate("p", Peer)"#, r#"Set("p.x", 1)"#] {
        let events = format!("events: [{ACTIVATE}, (at: Global(700), on: [2], action: {action})]");
        let (ran, _) = check_script(lua, &events, &[]);
        assert!(ran.out.contains("Violated at 0.700s"), "{action}: {ran:?}");
    }
}

#[test]
fn only_a_freeze_outlasts_a_lease() {
    let lua = r#"local p = protocol { name = "p", state = { holds = false }, timers = { Flip = {} } }
        function p.on_activate(ctx, state)
            state.holds = ctx.pid == 1
            if ctx.pid < 3 then ctx:set_timer(ctx.pid == 1 and 100 or 12000, "Flip") end
        end
        function p.on_timer.Flip(_, state) state.holds = not state.holds end
        p.always("one holder", "drift", function(one, view)
            expect(one.pid ~= 2 or not (one.state.holds and view:member(1).state.holds), "two hold it")
        end)"#;
    let events = format!("events: [{ACTIVATE}]");
    assert_eq!(check_script(lua, &events, &[]).0.status, 0);
    let (ran, saved) = check_script(lua, &events, &["--faults", "freeze"]);
    assert!(ran.status == 1 && saved.contains("on: [1], action: Freeze("), "{ran:?}");
}

#[test]
fn a_loop_of_zero_delays_is_cut_off_early() {
    let lua = r#"local p = protocol { name = "p", timers = { Again = {} } }
        function p.on_recover(ctx) ctx:set_timer(0, "Again") end
        p.on_timer.Again = p.on_recover
        p.always("fine", "pause", function() end)"#;
    let (ran, saved) = check_script(lua, &format!("events: [{ACTIVATE}]"), &[]);
    assert!(ran.status == 2 && ran.out.contains("limit of 21200 events"), "{ran:?}");
    assert!(saved.contains(r#""sim.limit.events": 21200"#), "{saved}");
}

#[test]
fn starts_and_processes_are_shrunk_and_an_overtaking_is_named() {
    let lua = r#"local p = protocol { name = "p", state = { sent = 0, last = {} }, messages = { Count = "n" } }
        function p.on_start(ctx, state)
            state.sent = state.sent + 1
            ctx:broadcast("Count", state.sent)
        end
        function p.on_message.Count(_, state, from, n)
            state.last[from], state.last.wrong = n, n < (state.last[from] or 0)
        end
        p.always("in order", "none", function(one) expect(not one.state.last.wrong, "no") end)"#;
    let starts = r#"(at: Global(100), every: 900, until: 4000, action: Start("p"))"#;
    let fields = format!(r#"prefs: {{ "sim.process.num": 7 }}, events: [{ACTIVATE}, {starts}]"#);
    let (ran, saved) = check_script(lua, &fields, &[]);
    assert!(ran.out.contains("Count(2) overtakes") && ran.out.contains("Count(1) on"), "{ran:?}");
    assert!(saved.contains(r#""sim.process.num": 2"#) && !saved.contains("every"), "{saved}");
    assert_eq!(saved.matches("Start(").count(), 2, "{saved}");
}

#[test]
fn an_overtaking_is_named_in_the_calm_too_and_also_if_it_takes_several() {
    let lua = |messages: u32, wrong: u32| {
        format!(
            r#"local p = protocol {{ name = "p", state = {{ last = 0, wrong = 0 }},
                messages = {{ Count = "n" }}, timers = {{ Go = {{}} }} }}
            function p.on_activate(ctx) if ctx.pid == 1 then ctx:set_timer(5000, "Go") end end
            function p.on_timer.Go(ctx) for n = 1, {messages} do ctx:send(2, "Count", n) end end
            function p.on_message.Count(_, state, _, n)
                state.last, state.wrong = n, state.wrong + (n < state.last and 1 or 0)
            end
            p.finally("in order", "none", function(view)
                for _, one in ipairs(view:live()) do expect(one.state.wrong < {wrong}, "no") end
            end)"#
        )
    };
    let fields = format!(r#"prefs: {{ "sim.seconds": 1 }}, events: [{ACTIVATE}]"#);
    let (ran, _) = check_script(&lua(2, 1), &fields, &[]);
    let cause = "Count(1) on the link from P1 to P2. If it waits its turn, the run passes.";
    assert!(ran.out.contains("Count(2) overtakes") && ran.out.contains(cause), "{ran:?}");
    let (ran, _) = check_script(&lua(30, 2), &fields, &[]);
    assert!(ran.out.contains("That is the first overtaking; with `sim.message.fifo`"), "{ran:?}");
}

#[test]
fn a_crash_while_sending_names_only_those_who_get_the_message() {
    let lua = r#"local p = protocol { name = "p", state = { heard = false }, messages = { News = {} } }
        function p.on_round(ctx, _, round)
            if round == 1 and ctx.pid == 1 then ctx:send(2, "News") end
        end
        function p.on_message.News(_, state) state.heard = true end
        p.finally("heard", "crash", function(view)
            local one = view:member(2)
            expect(#view:pids() < 9 or not one.is_up or one.state.heard, "no")
        end)"#;
    for topology in ["complete", "line"] {
        let prefs =
            format!(r#""sim.process.num": 9, "sim.rounds": true, "sim.topology": "{topology}""#);
        let fields = format!("prefs: {{ {prefs} }}, events: [{ACTIVATE}]");
        let (ran, _) = check_script(lua, &fields, &["--faults", "crash"]);
        assert!(
            ran.out.contains("P1 crash while sending message 1, which goes to nobody"),
            "{ran:?}"
        );
    }
}

#[test]
fn shrinking_keeps_the_processes_that_a_claim_needs() {
    let lua = r#"local p = protocol { name = "p", state = { heard = false }, messages = { News = {} } }
        function p.on_activate(ctx) if ctx.pid == 3 then ctx:broadcast("News") end end
        function p.on_message.News(_, state) state.heard = true end
        p.finally("heard", "loss", function(view) local one = view:member(1) expect(not one or one.state.heard, "no") end)"#;
    let (_, saved) = check_script(lua, &format!("events: [{ACTIVATE}]"), &[]);
    assert!(saved.contains("pids: [1, 3]") && saved.contains("Drop(from: 3"), "{saved}");
}

#[test]
fn a_failure_that_does_not_recur_is_an_error() {
    static RUNS: AtomicU32 = AtomicU32::new(0);
    struct Fickle(u32);
    impl Protocol for Fickle {
        type State = ();
        type Message = ();
        type Timer = ();
        fn on_message(&self, _: &mut (), _: &mut Context<Self>, _: Pid, _: ()) {}
        fn properties(&self) -> Vec<Property<Self>> {
            let verdict =
                if RUNS.fetch_add(1, Relaxed) == self.0 { Err("once".into()) } else { Ok(()) };
            vec![Property::always("luck", Faults::empty(), move |_, _| verdict.clone())]
        }
    }
    let registry = Registry::from_iter([Definition::new("p", "", |_| Fickle(1))]);
    let activate = Event::new(When::Global(0), [], Action::Activate("p".into(), Role::Peer));
    let scenario = Scenario { events: vec![activate].into(), ..Scenario::default() };
    let options = Options { seeds: 0..1, faults: None };
    let result = check::search(&scenario, &registry, &options, &Progress::default());
    assert!(matches!(result, Err(Error::NotRepeatable(1))), "{result:?}");
}

#[test]
fn a_search_can_be_cancelled() {
    let progress = Progress::default();
    progress.cancel();
    assert!(matches!(search(&example("raft", &[]), "all", &progress), Err(Error::Cancelled)));
}

#[test]
fn a_violation_counts_for_more_than_the_storm_that_follows_it() {
    struct Flood;
    impl Protocol for Flood {
        type State = u64;
        type Message = ();
        type Timer = ();
        fn on_start(&self, _: &mut u64, ctx: &mut Context<Self>) {
            ctx.broadcast(());
        }
        fn on_message(&self, seen: &mut u64, ctx: &mut Context<Self>, _: Pid, _: ()) {
            *seen += 1;
            ctx.broadcast(());
        }
        fn properties(&self) -> Vec<Property<Self>> {
            vec![Property::<Self>::always("once", Faults::empty(), |one, _| {
                require!(*one.state < 2, "twice");
                Ok(())
            })]
        }
    }
    let registry = Registry::from_iter([Definition::new("flood", "", |_| Flood)]);
    let mut scenario = Scenario::default();
    for value in ["sim.seconds=600", "sim.limit.pending=1"] {
        scenario.assign(value, &registry).unwrap();
    }
    let actions = [Action::Activate("flood".into(), Role::Peer), Action::Start("flood".into())];
    scenario.events.extend(actions.map(|action| Event::new(When::Global(0), [], action)));
    let options = Options { seeds: 0..5, faults: None };
    let report = check::search(&scenario, &registry, &options, &Progress::default()).unwrap();
    assert!(report.to_string().contains("`once` of flood"), "{report}");
}

#[test]
fn each_protocol_is_dealt_as_many_crashes_as_it_survives() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: String| fs::write(folder.path().join(name), text).unwrap();
    let check = |tolerated_by_a: u32| {
        for (name, survives, tolerated) in [("a", 2, tolerated_by_a), ("b", 1, 1)] {
            let script = format!(
                r#"local it = protocol {{ name = "{name}", state = {{ n = 0 }} }}
                function it.on_start(_, state) state.n = 1 end
                function it.survives() return {survives} end
                it.always("p", "crash", function(_, view) expect(#view:members() - #view:live() <= {tolerated}) end)"#
            );
            write(&format!("{name}.lua"), script);
        }
        lanesim_in(folder.path(), &["check", "ab.ron", "--seeds", "300"])
    };
    let events = ["a", "b"].map(|it| {
        format!(r#"(at: Global(0), action: Activate("{it}", Peer)), (at: Global(5), action: Start("{it}"))"#)
    });
    write(
        "ab.ron",
        format!(r#"(version: 1, scripts: ["a.lua", "b.lua"], events: [{}])"#, events.join(",")),
    );
    let [sound, broken] = [check(2), check(1)];
    assert_eq!(sound.status, 0, "{sound:?}");
    assert!(broken.status == 1 && broken.out.contains("`p` of a"), "{broken:?}");
}
