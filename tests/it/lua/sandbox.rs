//! Scripts are safe and repeatable.

use super::{Trial, assert_errors};

const BUDGET: &str = "instructions (`sim.limit.lua.instructions`)";
const MEMORY: &str = "the limit of 8 MiB (`sim.limit.lua.memory`)";

#[test]
fn the_outside_world_is_out_of_reach() {
    let names = "io os load loadfile dofile package debug coroutine collectgarbage _G";
    let cases: Vec<_> = names.split(' ').map(|name| format!("print({name})")).collect();
    let cases: Vec<_> = cases.iter().map(|code| (code.as_str(), "is not available")).collect();
    assert_errors(Trial::starting, 5, &cases);
    assert_errors(
        Trial::starting,
        5,
        &[
            ("string.dump(print)", "`string` has no `dump`"),
            ("local f = ('').dump", "`string` has no `dump`"),
            ("math.randomseed(1)", "is not available"),
            ("string.format('%-20p', {})", "`%p` is not available"),
            ("setmetatable({}, { __gc = print })", "are not available"),
            ("setmetatable({}, { __mode = 'k' })", "are not available"),
        ],
    );
    assert!(Trial::of("\x1bLua").error().starts_with("test.lua: attempt to load a binary chunk"));
}

#[test]
fn endless_work_ends_with_its_line() {
    let closer = "local t = {}; setmetatable(t, { __close = function()
        local a <close> = t; local b <close> = t; while true do end end });"
        .replace('\n', " ");
    assert_errors(
        Trial::starting,
        5,
        &[
            ("while true do end", BUDGET),
            ("while true do pcall(function() while true do end end) end", BUDGET),
            ("local function f() while true do end end; xpcall(f, f)", BUDGET),
            (
                &format!("{closer} pcall(function() local c <close> = t; while true do end end)"),
                BUDGET,
            ),
            ("local function f() return f() end; f()", BUDGET),
            ("while true do ctx:broadcast('Ping') end", BUDGET),
            ("while true do pcall(print, 'again') end", BUDGET),
            ("('a'):rep(40):find(('a*'):rep(20) .. 'b')", BUDGET),
            ("('a'):rep(1e5):find(('a'):rep(1e4) .. 'b', 1, true)", BUDGET),
            ("table.move({}, 1, 1 << 60, 2)", BUDGET),
            (
                "table.insert(setmetatable({}, { __len = function() return 1 << 60 end }), 1, 0)",
                BUDGET,
            ),
            ("table.sort({ 1, 2 }, function() while true do end end)", BUDGET),
            ("print(setmetatable({}, { __tostring = function() while true do end end }))", BUDGET),
        ],
    );
    assert_eq!(Trial::starting("print(#(''):rep(1 << 60))").log(), ["0"]);
}

#[test]
fn instructions_that_are_slow_by_themselves_end_too() {
    let body = "local a, b = ('x'):rep(1 << 20), ('x'):rep(1 << 20); while a == b do end";
    let error = Trial::starting(body).set("sim.limit.lua.instructions", 10_000_000).error();
    assert!(error.starts_with("test.lua:5: one call took more than the 2 s"), "{error}");
}

#[test]
fn endless_growth_ends_with_its_line() {
    let roomy = |body: &str| Trial::starting(body).roomy();
    assert_errors(
        roomy,
        5,
        &[
            ("local s = 'x'; while true do s = s .. s end", MEMORY),
            ("local t = {}; while true do t[#t + 1] = {} end", MEMORY),
            ("while true do pcall(string.rep, 'x', 1 << 30) end", MEMORY),
            ("local t = {}; t.t = t; ctx:broadcast('Ping', { round = t })", "contains itself"),
            ("local t = {}; for _ = 1, 99 do t = { t } end; copy(t)", "deeper than 64 levels"),
            (
                "local t = {}; for _ = 1, 50 do t = { t, t } end; ctx:send(2, 'Ping', { round = t })",
                "16 MiB",
            ),
            ("ctx:broadcast('Ping', { round = print })", "a function cannot be copied"),
        ],
    );
    let deep = |body: &str| {
        Trial::starting(body)
            .set("sim.limit.lua.instructions", 100_000_000)
            .set("sim.limit.lua.memory", 256)
    };
    assert_errors(
        deep,
        5,
        &[
            ("local function f() return 1 + f() end; f()", "is this an endless recursion?"),
            ("local function f() return (('a'):gsub('a', f)) end; f()", "stack overflow"),
            (
                "local t = setmetatable({}, { __index = function(t, k) return t[k] + 1 end }); print(t.x)",
                "stack overflow",
            ),
        ],
    );
}

#[test]
fn no_address_shows() {
    let log = Trial::starting(
        "local t = { 1, { b = 2, a = 'two words' }, print }; t[4] = t
         print(t, print, ctx.send, ('%s %s'):format({}, print), select(2, pcall(error, {})), 0 / 0)",
    )
    .log();
    let table = r#"[1, {a: "two words", b: 2}, <function>, <cycle>]"#;
    assert_eq!(log, [format!("{table} function function {{}} function {{}} nan")]);
}

#[test]
fn looking_at_a_list_with_holes_leaves_its_length() {
    let log = Trial::starting(
        "local t = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16 }
         t[16], t[15], t[12] = nil, nil, nil
         print(#t); tostring(t); print(#t)",
    )
    .log();
    assert_eq!(log[0], log[1]);
}

#[test]
fn the_largest_copy_can_be_all_strings() {
    let body = "local t = {}; for i = 1, 340000 do t[i] = 'x' end; print(#copy(t))";
    assert_eq!(Trial::starting(body).roomy().set("sim.limit.lua.memory", 64).log(), ["340000"]);
}

#[test]
fn a_close_cannot_make_a_limit_catchable() {
    let body = "pcall(function() local _ <close> = setmetatable({}, { __close = string.rep }); \
                while true do end end)";
    assert_errors(Trial::starting, 5, &[(body, "is this an endless loop?")]);
}

#[test]
fn states_count_towards_the_memory_of_lua_and_nothing_else() {
    let trial = Trial::of(
        "local shared = ('x'):rep(40)
         local test = protocol { name = 'test', state = { rows = {} } }
         function test.on_activate(_, state)
           for i = 1, 200 do state.rows[i] = shared end
         end",
    );
    assert_eq!(trial.set("sim.process.num", 300).set("sim.limit.states", 1).error(), "no error");
}

#[test]
fn keys_come_in_a_fixed_order() {
    let log = Trial::starting(
        "local t, by_pairs, by_next = { z = 1, [true] = 1, [10] = 1, a = 1, [2.5] = 1, [-1] = 1 }, {}, {}
         for key in pairs(t) do table.insert(by_pairs, key) end
         print((next(t, 10)))
         for key in next, t do table.insert(by_next, key); t[key] = nil end
         print(by_pairs, by_next, next(t))",
    )
    .log();
    assert_eq!(log, ["a", "[-1, 2.5, 10, a, z, true] [-1, 2.5, 10, a, z, true] nil"]);
    assert_errors(Trial::starting, 5, &[("pairs({ [{}] = 1 })", "have no fixed order")]);
}

#[test]
fn sorting_keeps_equal_items_in_order() {
    let log = Trial::starting(
        "local t = {}
         for i = 1, 1000 do t[i] = i end
         table.sort(t, function(a, b) return a % 3 < b % 3 end)
         for i = 2, 1000 do assert(t[i - 1] % 3 < t[i] % 3 or t[i - 1] < t[i]) end
         print(#t, t[1], t[334], t[1000])",
    );
    assert_eq!(log.log(), ["1000 3 1 998"]);
}

#[test]
fn the_seed_decides_random_numbers() {
    let draws = |seed| {
        let mut trial =
            Trial::starting("print(math.random(), math.random(9), math.random(-5, 1 << 40))");
        trial.scenario.seed = seed;
        trial.log()
    };
    assert_eq!(draws(1), draws(1));
    assert_ne!(draws(1), draws(2));
    let caught = Trial::starting("print(pcall(math.random, 0, -1))").log();
    assert_eq!(caught, ["false math.random: there is no whole number from 0 to -1"]);
}

#[test]
fn processes_share_nothing() {
    let trial = Trial::of(
        "local p = protocol { name = 'test', state = { list = {} }, variables = { list = { 7 } },
                              messages = { Share = { 'list' } } }
         local upvalue = {}
         global = {}
         function p.on_start(ctx, state)
           ctx:broadcast('Share', { list = state.list })
           table.insert(state.list, 'after sending')
         end
         function p.on_message.Share(ctx, state, _, share)
           for _, list in ipairs { upvalue, global, state.list, share.list, ctx.vars.list } do
             table.insert(list, 1)
           end
           print(#upvalue, #global, #state.list, #share.list, #ctx.vars.list)
         end",
    );
    assert_eq!(trial.log(), ["1 1 1 1 2", "1 1 1 1 2"]);
    assert_errors(
        Trial::starting,
        5,
        &[
            ("math.shared = 1", "`math` is read-only"),
            ("rawset(string, 'shared', 1)", "`string` is read-only"),
            ("getmetatable('').__index.shared = 1", "attempt to index a boolean"),
            ("setmetatable(table, {})", "protected metatable"),
            ("function test.on_recover() end", "must be defined at the top of the file"),
        ],
    );
}

/// Where Lua's `#` stops in a table with holes depends on the table's layout.
#[test]
fn the_length_of_a_table_with_holes_repeats() {
    let body = "local lengths = {}
        for round = 1, 200 do
          local t, keys = {}, {}
          for i = 1, 6 do keys[i] = round % 2 == 0 and {} or 'key' .. round + i end
          for _ = 1, 3 do
            for _, key in ipairs(keys) do t[key] = true end
            for i = 1, round % 6 do t[keys[i]] = nil end
            local garbage = {}
            for i = 1, ctx.vars.timeout do garbage[i] = {} end
          end
          for _, pid in ipairs { 1, 2, 4, 7, 8 } do t[pid] = true end
          lengths[round] = #t
        end
        print(table.concat(lengths))";
    // Each has an interpreter of its own, and collects its garbage at other moments.
    let logs =
        [0, 1, 10, 50, 300].map(|n| Trial::starting(body).set("test.timeout", n).roomy().log());
    assert!(logs.iter().all(|log| *log == logs[0]), "{logs:#?}");
}

#[test]
fn no_table_becomes_weak_later() {
    let body = "local meta = {}
        local t = setmetatable({ {} }, meta)
        meta.__mode = 'v'
        for _ = 1, 50000 do local _ = { 1, 2, 3 } end
        print(#t)";
    assert_eq!(Trial::starting(body).log(), ["1"]);
}

#[test]
fn a_set_is_emptied_or_used_as_a_work_list_in_linear_time() {
    for (step, take) in [(1, "next(s)"), (7, "next(s)"), (7, "pairs(s)()")] {
        let body = format!(
            "local s, last = {{}}, 0
             for i = 1, 10000 do s[i * {step}] = true end
             while next(s) do last = {take}; s[last] = nil end
             print(last)"
        );
        assert_eq!(Trial::starting(&body).log(), [(10000 * step).to_string()]);
    }
    let body = "local open, count, last = { [1] = true }, 0, 0
        while count < 10000 do
          local least = next(open)
          assert(least > last)
          open[least], last, count = nil, least, count + 1
          open[2 * least + 1], open[3 * least + 1] = true, true
        end
        print(last)";
    let mut open = std::collections::BTreeSet::from([1]);
    let take = |_| open.pop_first().inspect(|least| open.extend([2 * least + 1, 3 * least + 1]));
    let last = (0..10000).filter_map(take).last().unwrap();
    let trial = Trial::starting(body).set("sim.limit.lua.instructions", 5_000_000);
    assert_eq!(trial.log(), [last.to_string()]);
}

/// Against a list of the keys that is sorted by hand after each change.
#[test]
fn the_order_of_keys_survives_any_changes() {
    let body = "local t, all = {}, { -3, -0.5 }
        for i = 1, 90 do all[#all + 1] = i end
        for _, key in ipairs { 90.5, 1 << 60, '', 'a', 'a\\0', 'ab', ('z'):rep(50), false, true } do
          all[#all + 1] = key
        end
        for round = 1, 6000 do
          t[all[math.random(#all)]] = math.random(1000) > round % 1000 and round or nil
          local from, expected, seen = math.random(0, 3) == 0 and math.random(#all) or 0, {}, {}
          for i = from + 1, #all do
            if t[all[i]] then expected[#expected + 1] = all[i] end
          end
          assert(next(t, all[from]) == expected[1])
          if from == 0 and round % 7 == 0 then
            for key, value in (round % 2 == 0 and pairs(t) or next), t do
              seen[#seen + 1] = assert(t[key] == value) and key
            end
            assert(tostring(seen) == tostring(expected))
          end
        end
        print('done')";
    assert_eq!(Trial::starting(body).roomy().log(), ["done"]);
}

#[test]
fn a_walk_skips_the_keys_that_come_or_go_meanwhile() {
    for (walk, table) in [("pairs(t)", "{ 1, 2, 3 }"), ("next, t", "{ 1, 2, 3, [0] = 0 }")] {
        let body = format!(
            "local t, seen = {table}, {{}}
             for key in {walk} do seen[key] = true; t[2], t[key + 100] = nil, 1 end
             print(seen[1], seen[2], seen[3], seen[101])"
        );
        assert_eq!(Trial::starting(&body).log(), ["true nil true nil"]);
    }
}

#[test]
fn the_limit_counts_what_runs_and_not_what_is_skipped() {
    let long = "x = x + 1; ".repeat(500);
    let looping = |rounds: u32| {
        Trial::starting(&format!(
            "local x = 0; local function f() if x == 0 then return end {long} end \
             for _ = 1, {rounds} do if x > 0 then {long} end f() end"
        ))
    };
    assert_eq!(looping(50_000).error(), "no error");
    assert!(looping(200_000).error().contains(BUDGET));
}

#[test]
fn messages_that_are_kept_count_towards_the_memory() {
    let trial = Trial::of(
        "local p = protocol { name = 'test', state = { last = false }, timers = { T = { 'text', 'before' } } }
         local text = ('x'):rep(1 << 16)
         function p.on_start(ctx) ctx:set_timer(1, 'T', { text = text }) end
         function p.on_timer.T(ctx, state, t) ctx:set_timer(1, 'T', t); t.before, state.last = state.last, t end",
    );
    assert!(trial.error().contains(MEMORY), "{}", trial.error());
}

#[test]
fn an_interrupt_ends_any_call() {
    let asked = std::rc::Rc::new(std::cell::Cell::new(0));
    lanesim::script::interrupt_when(move || asked.replace(asked.get() + 1) % 2 == 1);
    assert_errors(
        |body| Trial::starting(body).set("sim.limit.lua.instructions", 1_i64 << 50),
        5,
        &[
            ("while true do pcall(function() while true do end end) end", "interrupted"),
            ("('a'):rep(40):find(('a*'):rep(20) .. 'b')", "interrupted"),
            ("table.move({}, 1, 1 << 60, 2)", "interrupted"),
            ("while true do ctx:pids() end", "interrupted"),
        ],
    );
    assert_eq!(Trial::starting("print('later')").log(), ["later"]);
}
