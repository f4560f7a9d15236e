//! A student's slips, each named with its line.

use super::{Trial, assert_errors};

#[test]
fn slips_in_a_handler_get_the_nearest_name() {
    assert_errors(
        Trial::starting,
        5,
        &[
            ("state.ts = 1", "has no field `ts`; give it a first value other than `nil`"),
            ("local msg = 2 print(msg.round)", "handler takes (ctx, state, from, message)"),
            ("state.cuont = 1", "the declared state has no field `cuont`; did you mean `count`?"),
            ("print(state.sen)", "did you mean `seen`?"),
            ("print(ctx.vars.timout)", "did you mean `timeout`?"),
            ("ctx:brodcast('Ping')", "did you mean `broadcast`?"),
            ("print(ctx.pdi)", "did you mean `pid`?"),
            (
                "ctx:broadcast('Pign')",
                "not among the messages that the protocol declares; did you mean `Ping`?",
            ),
            (
                "ctx:broadcast('Ping', { ruond = 1 })",
                "`Ping` has no field `ruond`; did you mean `round`?",
            ),
            ("local total = 1; print(totl)", "unknown variable `totl`; did you mean `total`?"),
            ("local total = 1; totl = 2", "never declared with `local`; did you mean `total`?"),
            ("prnt(1)", "did you mean `print`?"),
            ("table.insret(state.seen, 1)", "`table` has no `insret`; did you mean `insert`?"),
            ("ctx:variable('sim.secnods')", "did you mean `sim.seconds`?"),
            ("ctx:has_role('peer')", "did you mean `Peer`?"),
            ("ctx.send(2, 'Ping')", "with a colon"),
            ("ctx.log('hello')", "with a colon"),
            ("ctx:send(9, 'Ping')", "a message to P9, which does not exist"),
            ("ctx:send(2.5, 'Ping')", "expected the receiver's PID, not 2.5"),
            ("ctx:send(2, { round = 1 })", "expected a message's name, not {round: 1}"),
            ("ctx:send(2, 'Ping', 1)", "expected a table of fields, not 1"),
            ("ctx:set_timer('Retry', 100)", "expected a whole number"),
            ("ctx:cancel_timer('Retry')", "expected what `set_timer` returned"),
            ("ctx:set_variance(-1)", "expected a variance above -1"),
            ("ctx:log('%d', nil)", "number expected, got nil"),
            ("table.insert(nil, 1)", "to 'insert' (table expected, got nil)"),
            ("for _ in pairs(nil) do end", "to 'pairs' (table expected, got nil)"),
            ("print(state.count + {})", "attempt to perform arithmetic on a table value"),
            ("error({ code = 1 })", "{code: 1}"),
            ("expect(false, 'P%d is wrong', ctx.pid)", "P1 is wrong"),
            ("ctx:set_timer(5 / 2, 'Retry')", "round with `math.floor`, or divide with `//`"),
            ("for pid in ctx:others() do end", "write `for _, item in ipairs(list)`"),
            ("if ctx.pid != 1 then end", "for `!=` Lua has `~=`"),
            ("state.count += 1", "for `+=` Lua has `x = x + 1`"),
            ("if then", "unexpected symbol near 'then'"),
        ],
    );
}

#[test]
fn slips_in_a_declaration_are_found_before_the_run() {
    let declaring = |parts: &str| Trial::of(&format!("\nprotocol {{ name = 'test', {parts} }}"));
    assert_errors(
        declaring,
        2,
        &[
            ("mesages = {}", "`protocol` has no `mesages`; did you mean `messages`?"),
            ("messages = { Ping = {} }", "`on_message.Ping` is not defined"),
            ("timers = { 'Retry' }", "`timers` must be a table of `name = ...` entries"),
            ("messages = { Ping = { round = 1 } }", "`Ping` must list names"),
            ("state = { 'count' }", "gives each field its first value"),
            ("state = { term = 0 }, stable = { 'trem' }", "did you mean `term`?"),
            ("variables = { n = { defualt = 1 } }", "did you mean `default`?"),
            (
                "variables = { n = { default = 0, min = 1 } }",
                "the default of `n` must be at least 1",
            ),
            ("started_by = 'client'", "did you mean `Client`?"),
            ("name = 'two words'", "needs a `name`"),
            ("name = 'sim'", "belongs to the simulator's variables"),
        ],
    );
    let defining = |code: &str| {
        Trial::of(&format!(
            "local p = protocol {{ name = 'test', timers = {{ Tick = {{}} }} }}\n{code}"
        ))
    };
    assert_errors(
        defining,
        2,
        &[
            ("function p.on_strat() end", "a protocol has no `on_strat`; did you mean `on_start`?"),
            ("function p.on_mesage.Ping() end", "did you mean `on_message`?"),
            ("function p.on_timer.Tock() end", "did you mean `Tick`?"),
            ("function p:on_start() end", "`on_start` is defined with a dot, not a colon"),
            ("function on_start() end", "a global `on_start` is never called"),
            ("function p.on_timer() end", "write `on_timer.Kind`"),
            ("function p.on_start() end function p.on_start() end", "`on_start` is defined twice"),
            ("p.always('safe', 'los', print)", "did you mean `loss`?"),
            ("p:always('safe', 'loss', print)", ".always(\"name\""),
            ("while true do end", "while a file is first read, the default holds"),
            ("math.random()", "work only in a handler"),
        ],
    );
    assert!(Trial::of("").error().starts_with("test.lua: the file never calls `protocol"));
}

#[test]
fn a_misspelt_field_of_a_message_is_an_error_but_a_missing_one_is_nil() {
    let receiving = |field: &str| {
        Trial::of(&format!(
            "local p = protocol {{ name = 'test', messages = {{ Ping = {{ 'round' }} }} }}
             function p.on_start(ctx) ctx:send(2, 'Ping') end
             function p.on_message.Ping(_, _, _, ping) print(ping.{field}) end"
        ))
    };
    assert_eq!(receiving("round").log(), ["nil"]);
    assert_errors(receiving, 3, &[("rnd", "`Ping` has no field `rnd`; did you mean `round`?")]);
}

#[test]
fn a_value_without_a_place_in_the_format_is_still_logged() {
    let trial = Trial::starting("ctx:log('got', 3, {}); ctx:log('%d%% of', 5, nil); ctx:log(1, 2)");
    assert_eq!(trial.log(), ["got 3 {}", "5% of nil", "1 2"]);
}
