//! What a script may keep where, and what is refused by name.

use lanesim::lanes::{Action, When};

use super::Trial;

/// P1 sends P2 the numbers 1 and 2, and `body` handles each. `top` stands before the handlers.
fn handling(top: &str, body: &str, property: &str) -> Trial {
    let script = format!(
        r#"local test = protocol {{ name = "test", state = {{ a = false, b = false }}, stable = {{ "b" }},
             variables = {{ list = {{ 1 }} }}, messages = {{ N = {{ "n" }} }} }}
           {top}
           function test.on_start(ctx) ctx:send(2, "N", {{ n = 1 }}) ctx:send(2, "N", {{ n = 2 }}) end
           function test.on_message.N(ctx, state, _, message) local n = message.n {body} end
           test.always("p", "none", function(one, view) {property} end)"#
    );
    Trial::lua(2, &script)
}

#[test]
fn memory_outside_the_state_is_refused_by_name() {
    for (top, body, name) in [
        ("local count = 0", "count = count + 1", "count"),
        ("local seen = { deep = {} }", "seen.deep[n] = true", "seen"),
        ("total = 0", "total = n", "total"),
        (
            "local function make() local last return function(n) last = n end end local note = make()",
            "note(n)",
            "last",
        ),
        ("local shared = {}", "state.a = shared state.a.x = 1", "shared"),
        ("", "ctx.vars.list[2] = n", "ctx"),
    ] {
        let why = format!(
            "in `on_message.N` of test, P2 changes `{name}`, which is memory outside `state`"
        );
        handling(top, body, "").is_refused(&why);
    }
    handling("", "state.a = function() return n end", "").is_refused("keeps a function in `state`");
    handling("", "state.a = { [{}] = 1 }", "").is_refused("as a key");
    handling("local word = ('a b'):gmatch('%a')", "word()", "").is_refused("an iterator in `word`");
    handling("local last", "", "last = one.state").is_refused("not a `copy` in `last`");
}

#[test]
fn time_and_wide_chances_are_refused_by_name() {
    for (body, why) in [
        ("ctx:local_time()", "reads a physical clock (`local_time`)"),
        ("ctx:global_time()", "reads a physical clock (`global_time`)"),
        ("ctx:variable('process.clock.variance')", "reads a physical clock (`variance`)"),
        ("ctx:set_local_time(5)", "sets its physical clock"),
        ("math.random(1000000)", "draws one of 1000000 random numbers"),
        ("math.random()", "draws a random fraction"),
        ("while math.random(2) == 1 do end", "draws random numbers without end"),
        ("math.random(100) math.random(100)", "draws several numbers in one step"),
    ] {
        handling("", body, "").is_refused(why);
    }
    handling("", "", "view:now()").is_refused("a property of test reads a physical clock (`now`)");
    let mut waiting = handling("", "", "").at(0, [2], Action::Crash);
    waiting.scenario.events[2].at = When::Lamport(2);
    waiting.is_refused("the event `crash` waits for a logical clock");
}

#[test]
fn constants_classes_and_shared_tables_in_a_state_survive() {
    let class =
        "local Sum = {} Sum.__index = Sum function Sum:add(n) self.total = self.total + n end";
    let body = "state.a = state.a or setmetatable({ total = 0 }, Sum) state.a:add(n)";
    assert_eq!(handling(class, body, "").passes().states(), 5);
    handling(class, body, "expect(not one.state.a or one.state.a.total < 3)").fails();

    // The two orders differ only in whether both fields are one table.
    let body =
        "if state.a then state.a.x = 1 else state.a = {} state.b = n == 2 and state.a or {} end";
    handling("", body, "expect(not (one.state.b and one.state.b.x))").fails();
    handling("", "if state.a then state.a.typo = 1 end state.a = message", "").fails();
    handling("", "state.a = {} state.a.own = state.a", "").passes();
}

#[test]
fn a_reboot_keeps_what_is_stable() {
    let body = "state.a, state.b = true, true";
    handling("", body, "expect(one.state.b or not one.state.a)").under("reboot", 2).passes();
    handling("", body, "expect(one.state.a or not one.state.b)").under("reboot", 1).fails();
}

#[test]
fn a_property_remembers_along_each_run() {
    let order =
        "if one.state.a and order[#order] ~= one.state.a then order[#order + 1] = one.state.a end";
    let trial = |test: &str| {
        handling("local order = {}", "state.a = n", &format!("{order} expect({test})"))
    };
    trial("#order < 3").passes();
    trial("table.concat(order) ~= '21'").fails();
}

#[test]
fn a_verdict_is_not_reused_for_a_state_that_a_property_can_tell_apart() {
    // Each way of reading sees the 7 only in the last state of one order.
    for reading in [
        "one.state.a == 7",
        "one.state.b and one.state.a == 7",
        "copy(one.state).a == 7",
        "tostring(one.state):find('7')",
        "tostring({ one.state }):find('7')",
        "select(2, next(one.state)) == 7",
        "one.pid == 2 and view:member(2).state.a == 7",
    ] {
        let body = "state.a, state.b = (state.a or 0) * 3 + n, true";
        handling("", body, &format!("expect(not ({reading}))")).fails();
    }
}

#[test]
fn a_failing_run_is_reported_even_if_another_property_is_refused() {
    let timed = r#"test.finally("q", "none", function(view) view:now() end)"#;
    handling(timed, "", "").is_refused("`now`");
    let early = r#"test.always("q", "drift", function(one, view) if one.pid == 2 and one.state.a then view:now() end end)"#;
    handling(early, "state.b = state.a state.a = n", "expect(not one.state.b)").fails();
}

#[test]
fn a_saved_run_is_not_stopped_by_a_property_that_does_not_claim_its_faults() {
    let script = r#"local d = protocol { name = "d", state = { n = 0 }, messages = { M = {} } }
        function d.on_start(ctx) ctx:send(2, "M") end
        function d.on_message.M(ctx, state) state.n = state.n + 1 if state.n == 2 then ctx:send(1, "M") end end
        d.always("named, too", "none", function(one) expect(#({ [0] = "none", "one" })[one.state.n] > 0) end)
        d.always("sound", "none", function(one) expect(one.state.n >= 0) end)
        d.always("quiet", "duplicate", function(one) expect(one.pid == 2 or one.state.n == 0) end)"#;
    let scenario = r#"(version: 1, scripts: ["d.lua"], events: [
        (at: Global(0), action: Activate("d", Peer)), (at: Global(5), on: [1], action: Start("d"))])"#;
    for search in ["explore", "check"] {
        let folder = tempfile::tempdir().unwrap();
        let run = |arguments: &[&str]| crate::common::lanesim_in(folder.path(), arguments);
        std::fs::write(folder.path().join("d.lua"), script).unwrap();
        std::fs::write(folder.path().join("d.ron"), scenario).unwrap();
        let found = run(&[search, "d.ron"]);
        assert!(found.status == 1 && found.out.contains("skips `named, too` of d"), "{found:?}");
        let saved = std::fs::read_to_string(folder.path().join("d-bug.ron")).unwrap();
        assert!(saved.contains(r#""sim.properties.skip": "d.named too","#), "{saved}");
        let played = run(&["run", "d-bug.ron"]);
        assert!(played.status == 1 && played.out.contains("quiet"), "{played:?}");

        let misspelt = run(&["run", "d-bug.ron", "--set", "sim.properties.skip=d.sound, d.quite"]);
        let error = "there is no property `d.quite`; did you mean `d.quiet`?";
        assert!(misspelt.status == 2 && misspelt.err.contains(error), "{misspelt:?}");

        // A search still tests it.
        let skip = "sim.properties.skip=d.quiet";
        assert_eq!(run(&[search, "d.ron", "--set", skip]).status, 1);

        std::fs::write(folder.path().join("d.lua"), script.replace("n == 2", "n == 3")).unwrap();
        let mended = run(&["run", "d-bug.ron"]);
        let warning =
            if search == "check" { "but for any in" } else { "no longer takes its steps" };
        assert!(mended.err.contains(warning), "{mended:?}");
    }
}

#[test]
fn a_search_that_could_not_fail_is_no_proof() {
    let idle = r#"local test = protocol { name = "test" }"#;
    Trial::lua(2, idle).is_refused("no protocol in this scenario declares a property");
    Trial::lua(2, &format!(r#"{idle} test.always("p", "all", function() end)"#))
        .is_refused("no process acted");
}

#[test]
fn one_wide_draw_does_not_end_the_default_search() {
    let folder = tempfile::tempdir().unwrap();
    let script = r#"local d = protocol { name = "d", state = { n = 0 }, messages = { M = { "v", "n" } } }
        function d.on_start(ctx) ctx:send(2, "M", { v = math.random(1, 2000), n = 1 }) end
        function d.on_message.M(ctx, state, from, m) state.n = m.n ctx:send(from, "M", { v = m.v, n = m.n + 1 }) end
        d.always("short", "none", function(one) expect(one.state.n < 3) end)"#;
    let scenario = r#"(version: 1, scripts: ["d.lua"], events: [
        (at: Global(0), action: Activate("d", Peer)), (at: Global(5), on: [1], action: Start("d"))])"#;
    std::fs::write(folder.path().join("d.lua"), script).unwrap();
    std::fs::write(folder.path().join("d.ron"), scenario).unwrap();
    let ran = crate::common::lanesim_in(folder.path(), &["explore", "d.ron"]);
    assert!(ran.status == 1 && ran.out.contains("`short` of d"), "{ran:?}");
}
