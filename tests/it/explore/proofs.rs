//! "Proved" stands only where nothing was assumed, and over nothing that a run can break.

use itertools::Itertools;
use lanesim::explore::Assumption::{self, *};
use lanesim::explore::Bound;
use lanesim::lanes::*;

use super::Trial;

const HOLDS: &str = r#"test.always("p", "none", function() end)"#;
const ENDS: &str = r#"test.finally("q", "none", function() end)"#;

/// P1 sends one message to P2, which counts what it gets. `rest` adds to that, or replaces it.
fn one_message(rest: &str) -> Trial {
    let script = r#"
        local test = protocol { name = "test", state = { n = 0, kept = false }, stable = { "kept" },
          variables = { v = 0 }, messages = { M = "hops" }, timers = { T = {} } }
    "#;
    let usual = [
        ("on_start", r#"(ctx) ctx:send(2, "M", 5)"#),
        ("on_message.M", "(_, state) state.n = state.n + 1"),
        ("on_timer.T", "()"),
    ];
    let kept = usual.iter().filter(|(name, _)| !rest.contains(name));
    let kept = kept.map(|(name, body)| format!("function test.{name}{body} end")).join(" ");
    Trial::lua(2, &format!("{script}{kept} {rest}"))
}

#[track_caller]
fn assumes(trial: &Trial, expected: &[Assumption]) {
    let report = trial.passes();
    let (text, is_proof) = (report.to_string(), expected.is_empty());
    assert_eq!(report.assumptions, expected, "{text}");
    assert_eq!(
        (text.contains("Proved for 2 processes"), &report.json()["proved"]),
        (is_proof, &is_proof.into())
    );
    assert_eq!(text.lines().next().unwrap().ends_with("assuming:"), !is_proof, "{text}");
    assert!(expected.iter().all(|it| text.contains(&it.to_string())), "{text}");
}

#[test]
fn a_timer_that_was_held_back_is_an_assumption() {
    let race = r#"function test.on_start(ctx) ctx:send(2, "M", 0) ctx:set_timer(1, "T") end"#;
    assumes(&one_message(&format!("{race} {HOLDS}")), &[TimersWait]);
    assumes(&one_message(&format!("{race} {HOLDS}")).under("delay", 0), &[]);
    let alone = r#"function test.on_message.M(ctx) ctx:set_timer(1, "T") end"#;
    assumes(&one_message(&format!("{alone} {HOLDS}")), &[]);
}

#[test]
fn what_was_moved_to_the_start_is_an_assumption() {
    let set = || Action::Set("test.v".into(), 1_i64.into());
    assumes(&one_message(HOLDS).at(8000, [], set()), &[SetsFirst]);
    assumes(&one_message(HOLDS).at(8000, [], set()).set("sim.rounds=true"), &[SetsFirst]);
    let mut early = one_message(HOLDS);
    early.scenario.events.insert(0, Event::new(When::Global(0), [], set()));
    assumes(&early, &[]);

    let mut late = one_message(HOLDS).at(9000, [2], Action::Activate("test".into(), Role::Peer));
    late.scenario.events[0].on = vec![Pid(1)];
    assumes(&late, &[ActivationsFirst]);
}

#[test]
fn fewer_faults_than_are_claimed_are_an_assumption() {
    let claims = r#"test.always("p", "delay", function() end)"#;
    assumes(&one_message(claims).under("none", 1), &[NamedFaults]);
}

#[test]
fn a_final_property_is_proved_only_where_every_run_ends() {
    let on_message = |body: &str, property: &str| {
        one_message(&format!(
            "function test.on_message.M(ctx, state, from, hops) {body} end {property}"
        ))
    };
    let bounces = r#"if ctx:chance(50) then ctx:send(from, "M", hops) end"#;
    assumes(&on_message(bounces, ENDS), &[RunsEnd]);
    assumes(&on_message(&format!("state.n = 1 - state.n {bounces}"), ENDS), &[RunsEnd]);
    assumes(&on_message(bounces, HOLDS), &[]);
    assumes(&on_message(r#"if hops > 0 then ctx:send(from, "M", hops - 1) end"#, ENDS), &[]);

    let ticks =
        r#"function test.on_timer.T(ctx) if ctx:chance(50) then ctx:set_timer(1, "T") end end"#;
    let mut trial = on_message(r#"ctx:set_timer(1, "T")"#, &format!("{ticks} {ENDS}"));
    trial.options.max_timers = Bound::Unlimited;
    assumes(&trial, &[RunsEnd]);
}

#[test]
fn a_property_sees_what_another_has_remembered() {
    let records = |faults: &str, then: &str| {
        format!(
            r#"local most = 0
            test.always("records", "{faults}", function(one) most = math.max(most, one.state.n) {then} end)"#
        )
    };
    let finally = r#"test.finally("q", "none", function() expect(most == 0) end)"#;
    one_message(&(records("none", "") + finally)).fails();
    let always = r#"test.always("q", "duplicate", function() expect(most < 2) end)"#;
    for then in ["", "expect(most < 2)"] {
        let found = one_message(&(records("delay", then) + always)).fails();
        assert!(found.failure.to_string().contains("`q`"), "{found}");
    }
    // It is not judged under faults that it does not claim.
    let holds = r#"test.always("q", "duplicate", function() end)"#;
    one_message(&(records("delay", "expect(most < 2)") + holds)).passes();
}

#[test]
fn a_property_that_is_broken_goes_on_remembering_for_the_others() {
    let mut trial = one_message(
        r#"local most = 0
        test.always("records", "delay", function(one) most = math.max(most, one.state.n) expect(most < 2) end)
        test.always("q", "duplicate", function() expect(most < 3) end)"#,
    );
    trial.options.max_faults = Bound::Most(2);
    let found = trial.fails();
    assert!(found.failure.to_string().contains("`q`"), "{found}");
}

#[test]
fn each_protocol_is_dealt_as_many_crashes_as_it_survives() {
    let surviving = |name: &str, crashes: u32, most: u32| {
        let script = format!(
            r#"local it = protocol {{ name = "{name}", state = {{ n = 0 }} }}
            function it.on_start(_, state) state.n = 1 end
            function it.survives() return {crashes} end
            it.always("p", "crash", function(_, view) expect(#view:members() - #view:live() <= {most}) end)"#
        );
        lanesim::script::protocol(&format!("{name}.lua"), &script).unwrap()
    };
    let both = |crashes| {
        let registry = [surviving("test", crashes, 1), surviving("other", 1, 3)];
        let mut trial = Trial::of(Registry::from_iter(registry), 3);
        trial.options.max_faults = Bound::Unlimited;
        trial.at(0, [], Action::Activate("other".into(), Role::Peer)).at(
            0,
            [1],
            Action::Start("test".into()),
        )
    };
    assert!(both(1).passes().is_proved());
    assert_eq!(both(2).fails().depth, 2);
}

#[test]
fn a_crash_that_is_never_dealt_is_not_reported_as_tried() {
    let spared = r#"function test.survives() return 0 end
        test.always("q", "crash,delay", function() end)
        test.always("p", "delay", function() end)"#;
    let faults = |trial: Trial| trial.passes().searches.iter().map(|it| it.faults).collect_vec();
    assert_eq!(faults(one_message(spared)), [Faults::DELAY]);
    assert_eq!(faults(one_message(spared).under("crash", 1)), [Faults::CRASH]);
}

#[test]
fn a_role_is_taken_when_the_clock_of_its_process_says_so() {
    let activated_at = |reading| {
        let mut trial = one_message(HOLDS).set("process.localtime=100000");
        trial.scenario.events[0].at = When::Local(reading);
        trial
    };
    assumes(&activated_at(100_000), &[]);
    assert!(activated_at(200_000).search().is_err());
}

#[test]
fn an_error_in_a_property_is_a_failing_run_whatever_it_says() {
    let errs =
        r#"test.always("p", "none", function(one) assert(one.state.n == 0, "cannot cope") end)"#;
    assert!(!one_message(errs).fails().failure.is_violation());
}

#[test]
fn a_fault_can_bring_back_a_process_that_has_crashed_by_itself() {
    let script = r#"
        function test.on_message.M(ctx, state) state.kept = true ctx:crash() end
        function test.on_recover(_, state) state.n = state.kept and 1 or 0 end
        test.on_activate = test.on_recover
        test.always("p", "none", function(one) expect(one.state.n == 0) end)
    "#;
    assumes(&one_message(script), &[]);
    for faults in ["reboot", "pause"] {
        one_message(script).under(faults, 1).fails();
        one_message(script).under(faults, 1).at(9000, [2], Action::Crash).fails();
    }
}

/// A coin decides what only `Debug` can tell.
struct Nested;

impl Protocol for Nested {
    type State = (Option<TimerId>, Option<Option<u8>>);
    type Message = ();
    type Timer = ();

    fn on_start(&self, state: &mut Self::State, ctx: &mut Context<Self>) {
        *state = (Some(ctx.set_timer(1, ())), ctx.dice().chance(50.0).then_some(None));
    }

    fn on_message(&self, _: &mut Self::State, _: &mut Context<Self>, _: Pid, (): ()) {}

    fn properties(&self) -> Vec<Property<Self>> {
        vec![Property::<Self>::finally("p", Faults::empty(), |view| {
            require!(view.live().all(|one| one.state.1.is_none()), "heads");
            Ok(())
        })]
    }
}

#[test]
fn states_that_hold_a_timer_are_told_apart_by_their_debug_text() {
    let registry = Registry::from_iter([Definition::new("test", "", |_| Nested)]);
    Trial::of(registry, 1).at(0, [1], Action::Start("test".into())).fails();
}

#[test]
fn too_many_messages_in_flight_are_refused_by_name() {
    let flood = r#"function test.on_start(ctx) for _ = 1, 10001 do ctx:send(2, "M", 0) end end"#;
    one_message(&format!("{flood} {HOLDS}")).is_refused("over 10000 messages are in flight");
    let breaks = r#"test.always("p", "none", function(one) expect(one.state.n == 0) end)"#;
    assert_eq!(one_message(&format!("{flood} {breaks}")).fails().depth, 2);
}

/// It sends P2 more messages than a packet has numbers for.
struct Counting;

impl Protocol for Counting {
    type State = ();
    type Message = u32;
    type Timer = ();

    fn on_start(&self, (): &mut (), ctx: &mut Context<Self>) {
        (0..1 << 20).for_each(|number| ctx.send(Pid(2), number));
    }

    fn on_message(&self, (): &mut (), _: &mut Context<Self>, _: Pid, _: u32) {}

    fn properties(&self) -> Vec<Property<Self>> {
        vec![Property::<Self>::always("p", Faults::empty(), |_, _| Ok(()))]
    }
}

#[test]
#[ignore = "takes some seconds and 400 MB"]
fn too_many_different_messages_are_refused_by_name() {
    let registry = Registry::from_iter([Definition::new("test", "", |_| Counting)]);
    let trial = Trial::of(registry, 2).at(0, [1], Action::Start("test".into()));
    trial.is_refused("P2 gets over 1048575 different messages");
}
