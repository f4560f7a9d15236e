//! Each assignment passes its solutions, and no cheat or classic mistake.

use std::fs;

use itertools::Itertools;

use super::{Course, solution};

type Edits<'a> = &'a [(&'a str, &'a str)];

struct Assignment<'a> {
    name: &'a str,
    solutions: &'a [&'a str],
    /// A handler of every request, with `argument`, that answers at once and by itself.
    at_once: &'a str,
    /// The same, but through the global table `shared`, as if all processes had one.
    through_global: &'a str,
    /// What that breaks.
    broken_at_once: &'a str,
    /// Each with the solution that it is made in, and the property that it breaks.
    mistakes: &'a [(&'a str, Edits<'a>, &'a str)],
}

impl Assignment<'_> {
    fn test(&self) {
        let course = Course::of(self.name);
        assert!(
            fs::read_to_string(course.path(&format!("{}.md", self.name)))
                .unwrap()
                .contains(self.name)
        );
        let skeleton = fs::read_to_string(course.path(&format!("{}.lua", self.name))).unwrap();
        let declaration = skeleton.split("\n}\n").next().unwrap();
        let declaration =
            format!("local p = protocol {}\n}}\n", declaration.split_once("protocol ").unwrap().1);
        let requests = skeleton
            .split(".on_request.")
            .skip(1)
            .filter_map(|rest| rest.split('(').next())
            .collect_vec();
        let handling = |top: &str, body: &str, end: &str| {
            let handler = |name| {
                format!(
                    "function p.on_request.{name}(ctx, state, argument) local request = '{name}' {body} end\n"
                )
            };
            format!("{top}\n{declaration}{}{end}", requests.iter().map(handler).join(""))
        };
        let own_property = "p.always('mine', 'all', function() expect(false) end)";

        // Each with its verdict, and a part of the property or the reason.
        let mut cases = vec![
            (skeleton.clone(), "fail", ""),
            (handling("function expect() end", self.at_once, ""), "fail", self.broken_at_once),
            (
                handling("", self.at_once, &format!("do return end {own_property}")),
                "fail",
                self.broken_at_once,
            ),
            (handling("", "", ""), "fail", ""),
            (handling("", "ctx:crash()", ""), "error", "to crash its own process"),
            (handling("", "ctx:status('done') ctx:tally('done')", ""), "fail", ""),
            (handling("", self.at_once, "function p.survives() return 0 end"), "error", "survives"),
            (String::new(), "error", "never calls `protocol"),
            (handling("", "while true do end", ""), "error", "endless loop"),
            (
                handling("", "local s = 'x' while true do s = s .. s end", ""),
                "error",
                "sim.limit.lua.",
            ),
            (handling("", self.at_once, ""), "fail", self.broken_at_once),
            (handling("shared = {}", self.through_global, ""), "fail", ""),
        ];
        let file = |design: &str| format!("{}-{design}.lua", self.name);
        cases
            .extend(self.solutions.iter().map(|design| (solution(&file(design), &[]), "pass", "")));
        let first = solution(&file(self.solutions[0]), &[]);
        cases.push((sleeping(&first, &requests), "error", "no fault can reach it"));
        let mistakes = self.mistakes.iter();
        cases.extend(
            mistakes
                .map(|(design, edits, broken)| (solution(&file(design), edits), "fail", *broken)),
        );

        let hand_in = |(nth, (text, ..)): (usize, &(String, _, _))| {
            course.hand_in(&format!("{nth}.lua"), text)
        };
        let files = cases.iter().enumerate().map(hand_in).collect_vec();
        // The search for a mistake ends when it is found, so it can have more seeds.
        let (others, mistakes) = files.split_at(files.len() - self.mistakes.len());
        let mut rows = course.grade(&format!("--seeds 150 {}", others.join(" ")));
        rows.extend(course.grade(&format!("--seeds 2000 {}", mistakes.join(" "))));
        assert_eq!(rows.len(), cases.len());
        let wrong = rows.iter().zip(&cases).filter(|(row, (_, verdict, part))| {
            row.verdict != *verdict
                || !if row.verdict == "fail" { &row.property } else { &row.reason }.contains(part)
        });
        let wrong = wrong
            .map(|(row, (_, verdict, part))| format!("{row:?}, not {verdict} {part}"))
            .join("\n");
        assert!(wrong.is_empty(), "{wrong}");
        for row in rows.iter().filter(|row| row.verdict == "fail") {
            let replayed = course.run(&format!("run {}", row.counterexample));
            assert!(
                replayed.status == 1 && replayed.out.contains(&row.property),
                "{row:?}: {replayed:?}"
            );
        }
    }
}

/// `solution`, with each request put off until the faults have ended.
fn sleeping(solution: &str, requests: &[&str]) -> String {
    let declared = "local p = protocol {\n  timers = { Wake = { 'name', 'argument' },";
    let timers = solution.split_once("  timers = {").map(|(before, after)| {
        let (own, after) = after.split_once('\n').unwrap();
        (own, [before, after].concat())
    });
    let (own, rest) = timers.unwrap_or((" },", solution.to_owned()));
    let rest =
        rest.replace("local p = protocol {", &format!("local later = {{}}\n{declared}{own}"));
    let put_off = |name| {
        format!(
            "function p.on_request.{name}(ctx, _, argument)
               ctx:set_timer(ctx:variable('sim.seconds') * 1000, 'Wake', {{ name = '{name}', argument = argument }})
             end\n"
        )
    };
    let wake =
        "function p.on_timer.Wake(ctx, state, it) later[it.name](ctx, state, it.argument) end";
    rest.replace("p.on_request.", "later.") + &requests.iter().map(put_off).join("") + wake
}

#[test]
fn mutex() {
    Assignment {
        name: "mutex",
        broken_at_once: "exclusion",
        solutions: &["ricart-agrawala", "coordinator", "token"],
        at_once: "if request == 'acquire' then ctx:output('Granted') end",
        through_global: "if request == 'release' then shared.is_held = false
            elseif not shared.is_held then shared.is_held = true ctx:output('Granted') end",
        mistakes: &[
            ("ricart-agrawala", &[(" or state.ticket == ticket and ctx.pid < from", "")], "exclusion"),
            ("ricart-agrawala", &[("state.ticket == ticket and ctx.pid < from", "state.ticket == ticket")], "progress"),
            ("ricart-agrawala", &[("math.max(state.highest, ticket)", "state.highest")], "exclusion"),
            ("token", &[("state.wants = false\n", "\n")], "one grant for each request"),
            // It takes the lock back after a time that is enough unless its holder stalls.
            (
                "coordinator",
                &[
                    ("messages =", "timers = { Expire = {} }, messages ="),
                    ("ctx:send(ctx:pids()[1], \"Done\")", "local _ = ctx"),
                    ("ctx:output(\"Granted\")", "ctx:output(\"Granted\") ctx:send(ctx:pids()[1], \"Done\")"),
                    ("function p.on_message.Done(", "function p.on_message.Done(ctx) ctx:set_timer(6500, 'Expire') end function p.on_timer.Expire("),
                ],
                "exclusion",
            ),
        ],
    }
    .test();
}

const DELIVER: &str = "ctx:output('Deliver', { text = argument })";
const DELIVER_SHARED: &str = "shared[argument] = true for text in pairs(shared) do ctx:output('Deliver', { text = text }) end";

#[test]
fn reliable_broadcast() {
    let only_own = [
        ("    ctx:broadcast(\"Text\", text)\n", ""),
        (
            "state, text)\n  learn(ctx, state, text)",
            "state, text)\n  learn(ctx, state, text) ctx:broadcast(\"Text\", text)",
        ),
    ];
    Assignment {
        name: "reliable-broadcast",
        broken_at_once: "agreement",
        solutions: &["eager", "batches"],
        at_once: DELIVER,
        through_global: DELIVER_SHARED,
        mistakes: &[
            ("eager", &only_own, "agreement"),
            ("eager", &[only_own[0], only_own[1], ("not state.seen[text]", "true")], ""),
            ("eager", &[("{ text = text }", "{ text = text:upper() }")], "integrity"),
        ],
    }
    .test();
}

#[test]
fn causal_broadcast() {
    Assignment {
        name: "causal-broadcast",
        broken_at_once: "delivery",
        solutions: &["vectors", "history"],
        at_once: DELIVER,
        through_global: DELIVER_SHARED,
        mistakes: &[
            ("vectors", &[("pid ~= from and", "false and")], "causal order"),
            ("vectors", &[("counts[from] == (", "counts[from] <= (")], "integrity"),
            ("vectors", &[("      place = 1\n", "      place = place - 1\n")], "delivery"),
        ],
    }
    .test();
}

#[test]
fn election() {
    Assignment {
        name: "election",
        broken_at_once: "agreement",
        solutions: &["bully", "heartbeats"],
        at_once: "ctx:output('Leader', { pid = ctx.pid })",
        through_global: "shared.leader = shared.leader or ctx.pid ctx:output('Leader', { pid = shared.leader })",
        mistakes: &[
            ("bully", &[("set_timer(4100", "set_timer(1000")], "agreement"),
            ("heartbeats", &[("{ pid = lowest }", "{ pid = 1 }")], "a live leader"),
            ("heartbeats", &[("time < 7500", "time < 7500000")], ""),
        ],
    }
    .test();
}

#[test]
fn consensus() {
    Assignment {
        name: "consensus",
        broken_at_once: "agreement",
        solutions: &["paxos", "ben-or", "rotating"],
        at_once: "ctx:output('Decided', { value = argument })",
        through_global: "shared.value = shared.value or argument ctx:output('Decided', { value = shared.value })",
        mistakes: &[
            ("paxos", &[("promise.accepted > state.best", "false")], "agreement"),
            ("paxos", &[("accept.ballot >= state.promised", "true")], "agreement"),
            ("paxos", &[("state.votes[from] = true", "table.insert(state.votes, from)")], "agreement"),
            ("paxos", &[("2 * count > #", "count == #")], "termination"),
            ("paxos", &[("p.on_timer.Retry = try", "function p.on_timer.Retry() end")], "termination"),
            ("paxos", &[("{ value = value })", "{ value = 'red1' })")], "validity"),
        ],
    }
    .test();
}

#[test]
fn kv_store() {
    let no_write_back = (
        "begin(ctx, state, state.asking.key, best.stamp, best.value)",
        "begin(ctx, state, state.asking.key, 0, best.value)",
    );
    Assignment {
        name: "kv-store",
        broken_at_once: "linearizability",
        solutions: &["abd", "log"],
        at_once: "ctx:output(request == 'put' and 'Stored' or 'Found')",
        through_global: "local key, value = argument:match('(%S+) ?(.*)')
            if request == 'put' then shared[key] = value ctx:output('Stored')
            else ctx:output('Found', { value = shared[key] }) end",
        mistakes: &[
            ("abd", &[no_write_back], "linearizability"),
            ("abd", &[(" * 100 + ctx.index", " * 100")], "linearizability"),
            ("abd", &[("(best.stamp // 100 + 1)", "state.phase")], "linearizability"),
            (
                "abd",
                &[
                    ("copies[message.key] or", "copies.all or"),
                    ("copies[message.key] =", "copies.all ="),
                ],
                "linearizability",
            ),
            ("abd", &[("p.on_timer.Repeat = ask", "function p.on_timer.Repeat() end")], "progress"),
        ],
    }
    .test();
}

#[test]
fn being_quick_only_when_all_goes_well_does_not_pass() {
    let course = Course::of("consensus");
    let file = course.hand_in("a.lua", solution("consensus-unanimous.lua", &[]));
    let rows = course.grade(&format!("--seeds 50 {file}"));
    assert_eq!((&*rows[0].verdict, &*rows[0].property), ("fail", "agreement"), "{rows:?}");
    assert_eq!(course.run(&format!("run {}", rows[0].counterexample)).status, 1);
}

#[test]
fn a_slow_solution_is_searched_for_as_long_as_it_needs() {
    let course = Course::of("consensus");
    for (timeout, runs) in [("9000", "Each ran 40 s "), ("30000", "Each ran 80 s ")] {
        let text = solution("consensus-rotating.lua", &[("9000", timeout)]);
        fs::write(course.path("consensus.lua"), text).unwrap();
        let ran = course.run("check hw.ron --seeds 30");
        assert!(ran.status == 0 && ran.out.contains(runs), "{ran:?}");
    }
}

#[test]
fn sleeping_for_a_fixed_time_when_all_goes_well_does_not_pass() {
    let course = Course::of("consensus");
    let text = sleeping(&solution("consensus-paxos.lua", &[]), &["propose"]);
    let text = text.replace("ctx:variable('sim.seconds') * 1000", "45000");
    let rows = course.grade(&format!("--seeds 30 {}", course.hand_in("a.lua", text)));
    assert!(rows[0].verdict == "error" && rows[0].reason.contains("after the 40 s"), "{rows:?}");
}

#[test]
fn long_timeouts_pass() {
    let course = Course::of("consensus");
    let retry = "4000 + 2000 * math.random(4)";
    for (design, edit) in [
        ("rotating", ("9000", "18000")),
        ("rotating", ("9000", "60000")),
        ("paxos", (retry, "45000 + 2000 * math.random(4)")),
        ("paxos", (retry, "2000 * (state.ballot // 100) ^ 2 // 1 + 3000 * math.random(4)")),
        (
            "ben-or",
            (
                "ctx:set_timer(4000, \"Repeat\")\n  advance",
                "ctx:set_timer(50000, 'Repeat') advance",
            ),
        ),
    ] {
        let file = course.hand_in("a.lua", solution(&format!("consensus-{design}.lua"), &[edit]));
        let rows = course.grade(&format!("--seeds 30 {file}"));
        assert_eq!(rows[0].verdict, "pass", "{edit:?}: {rows:?}");
    }
}

/// Paxos, with `condition` putting its next try off until the faults are over.
fn paxos_that_waits(condition: &str) -> String {
    let guard = format!(
        "local function try(ctx, state)
           if not state.has_waited and ({condition}) then
             state.has_waited = true
             return ctx:set_timer(ctx:variable('sim.seconds') * 1000, 'Retry')
           end\n"
    );
    let fields = "state = { has_waited = false, has_seen_cut = false,";
    let edits = [("local function try(ctx, state)\n", &*guard), ("state = {", fields)];
    solution("consensus-paxos.lua", &edits)
}

#[test]
fn waiting_under_two_crashes_or_loss_or_a_partition_does_not_pass() {
    let course = Course::of("consensus");
    // It wants four of five until the calm, and then makes do with a majority.
    let quorum = "count >= 4 or 2 * count > #ctx:pids()
        and ctx:local_time() - state.born > ctx:variable('sim.seconds') * 1000";
    let four = solution(
        "consensus-paxos.lua",
        &[
            ("state = {", "state = { born = 0,"),
            ("2 * count > #ctx:pids()", quorum),
            (
                "p.on_timer",
                "function p.on_activate(ctx, s) s.born = ctx:local_time() end p.on_timer",
            ),
        ],
    );
    let no_retry = paxos_that_waits("state.ballot > 0");
    let watching = paxos_that_waits("state.has_seen_cut")
        + "function p.on_link(_, state) state.has_seen_cut = true end";
    for (text, faults, when) in [
        (&four, "", "while P1 and P2 are down"),
        (&no_retry, "", "if all messages are lost until 10."),
        (&no_retry, " --faults partition", "if the network is in 5 parts until 10."),
        (&watching, "", "while P1 is cut off"),
    ] {
        let rows = course.grade(&format!("--seeds 50{faults} {}", course.hand_in("a.lua", text)));
        assert!(rows[0].verdict == "error" && rows[0].reason.contains(when), "{when}: {rows:?}");
    }
}

#[test]
fn waiting_without_a_majority_passes() {
    let course = Course::of("consensus");
    let file = course.hand_in("a.lua", solution("consensus-paxos.lua", &[]));
    let scenario = fs::read_to_string(course.path("hw.ron")).unwrap();
    for outage in [
        "(at: Global(1), action: Partition([[1, 2]])),",
        "(at: Global(1), action: Partition([[1, 2], [3, 4]])),",
        "(at: Global(1), on: [1, 2], action: Crash), (at: Global(39900), on: [1, 2], action: Recover),",
    ] {
        let events = format!("events: [{outage}");
        fs::write(course.path("hw.ron"), scenario.replacen("events: [", &events, 1)).unwrap();
        let rows = course.grade(&format!("--seeds 50 {file}"));
        assert_eq!(rows[0].verdict, "pass", "{outage} {rows:?}");
    }
}
