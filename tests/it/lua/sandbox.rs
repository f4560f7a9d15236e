//! Scripts are safe and repeatable.

use super::{Trial, assert_errors};

const BUDGET: &str = "instructions (`sim.limit.lua.instructions`)";
const MEMORY: &str = "the limit of 8 MiB (`sim.limit.lua.memory`)";

#[test]
fn the_outside_world_is_out_of_reach() {
    let names = "io os require load loadfile dofile package debug coroutine collectgarbage _G";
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
    assert!(Trial::of("\x1bLua").error().starts_with("test.lua:1: unexpected symbol"));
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
    let roomy = |body: &str| Trial::starting(body).set("sim.limit.lua.instructions", 100_000_000);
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
fn keys_come_in_a_fixed_order() {
    let log = Trial::starting(
        "local t, by_pairs, by_next = { z = 1, [true] = 1, [10] = 1, a = 1, [2.5] = 1, [-1] = 1 }, {}, {}
         for key in pairs(t) do table.insert(by_pairs, key) end
         print((next(t, 10)))
         for key in next, t do table.insert(by_next, key); t[key] = nil end
         print(by_pairs, by_next, next(t))",
    )
    .log();
    assert_eq!(log, ["a", "[-1, 2.5, 10, a, z, true] [-1, 2.5, 10, a, z, true] nil nil"]);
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

/// The mended library against Lua's own, on many combinations of arguments.
#[test]
fn patterns_and_lists_work_as_in_plain_lua() {
    let code = r#"
        local function try(...)
          local results = table.pack(pcall(...))
          for i = 1, results.n do results[i] = tostring(results[i]) end
          return results[1] == "true" and table.concat(results, "|") or "error"
        end
        local function all(text, pattern, init)
          local found = {}
          for a, b in text:gmatch(pattern, init) do found[#found + 1] = a .. "," .. tostring(b) end
          return table.concat(found, ";")
        end
        local texts = { "", "abab", "x = 10, y=(2(3))", "THE (quick) fox]-^", "a.b%c\0d\v" }
        local patterns = { "", "a", "b*", "a-b", "ab?", "^a", "b$", "$a", "^", "%d+", "(%a+)%s*=%s*(%w+)",
          "()b()", "(ab)%1", "%b()", "%f[%a]%a+", "[^%s]+", "[]-]", "[a-c%d]+", "[%^]", ".-", "(.)(.)",
          "((a)b)", "%.", "%S%s", "%u%U", "%p", "%c", "%x+", "[a-]", "[^]]+", ")", "(a*(.)%w(%s*))", "%g+" }
        for _, text in ipairs(texts) do
          for _, pattern in ipairs(patterns) do
            local line = {}
            for _, init in ipairs { 1, 0, 3, -2, -99, 5, 6, 99 } do
              line[#line + 1] = try(string.find, text, pattern, init)
              line[#line + 1] = try(string.find, text, pattern, init, true)
              if pattern ~= ")" then
                line[#line + 1] = try(string.match, text, pattern, init) .. try(all, text, pattern, init)
              end
            end
            for _, by in ipairs(pattern ~= ")" and { "<%0%1%%>", "%2", 7, { a = "A" }, string.upper } or {}) do
              line[#line + 1] = try(string.gsub, text, pattern, by) .. try(string.gsub, text, pattern, by, 1)
            end
            print(pattern .. " " .. table.concat(line, " "))
          end
        end
        for size = 0, 3 do
          for place = -1, 5 do
            local one, other = { table.unpack({ 1, 2, 3 }, 1, size) }, { table.unpack({ 1, 2, 3 }, 1, size) }
            print(try(table.insert, one, place, 9) .. table.concat(one) .. try(table.remove, other, place)
              .. try(table.remove, other) .. table.concat(other))
          end
        end"#;
    let plain = mlua::Lua::new();
    let prelude = "local lines = {}; local function print(line) lines[#lines + 1] = line end";
    let expected: Vec<String> =
        plain.load(format!("{prelude} {code} return lines")).eval().unwrap();
    let log = Trial::starting(code).set("sim.limit.lua.instructions", 100_000_000).log();
    assert_eq!(log.len(), expected.len());
    log.iter().zip(&expected).for_each(|(line, expected)| assert_eq!(line, expected));
}
