//! Submissions in Python.

use std::fs;

use itertools::Itertools;

use super::{Course, solution};

const RIGHT: &str = "mutex-ricart-agrawala.py";

#[test]
fn each_assignment_has_a_skeleton_that_fits_its_judge() {
    for name in
        ["mutex", "reliable-broadcast", "causal-broadcast", "election", "consensus", "kv-store"]
    {
        let course = Course::of(&format!("{name} --python"));
        assert!(
            course.path(&format!("{name}.md")).exists()
                && !course.path(&format!("{name}.lua")).exists()
        );
        let checked = course.run("check hw.ron --seeds 5");
        assert_eq!(checked.status, 1, "{name}: {checked:?}");
    }
    let refused = Course::of("mutex").run("new other --from raft --python");
    assert!(refused.status == 2 && refused.err.contains("not in Python"), "{refused:?}");
}

#[test]
fn python_is_graded_beside_lua_and_no_cheat_passes() {
    let course = Course::of("mutex");
    let ask = "ctx.broadcast(\"Ask\", state.ticket)";
    let through_global = [
        ("class State:", "held = []\nclass State:"),
        (ask, "held or ctx.output('Granted'); held.append(1)"),
        ("state.ticket, state.deferred = None, []", "held.clear()"),
    ];
    let cases = [
        (&[][..], "pass", ""),
        (&[(", ctx.pid) < (ticket, sender)", ",) < (ticket,)")], "fail", "granted the lock while"),
        (&[(ask, "ctx.output('Granted')")], "fail", "granted the lock while"),
        (&[(ask, "pass")], "fail", "still waits"),
        (&[(ask, "ctx.crash()")], "error", "does not allow"),
        (&[(ask, "ctx.global_time()")], "error", "does not allow"),
        (&[(ask, "while True: pass")], "error", "sim.limit.program.time"),
        (&[(ask, "state.deferred = [0] * 10**9")], "error", "sim.limit.program.memory"),
        (&[(ask, "1 / 0")], "error", "mutex.py:20: ZeroDivisionError"),
        (&through_global, "error", "two answers"),
    ];
    let hand_in = |(nth, (edits, ..)): (usize, &(&[_], _, _))| {
        course.hand_in(&format!("{nth}.py"), solution(RIGHT, edits))
    };
    let files = cases.iter().enumerate().map(hand_in).join(" ");
    let lua = course.hand_in("lua.lua", solution("mutex-token.lua", &[]));
    let rows = course
        .grade(&format!("--trust --seeds 100 {files} {lua} {}", course.hand_in("empty.py", "")));
    for (row, (_, verdict, part)) in rows.iter().zip(cases) {
        assert!(row.verdict == verdict && row.reason.contains(part), "{row:?}, not {part}");
    }
    assert_eq!(rows[cases.len()..].iter().map(|row| &row.verdict).join(" "), "pass error");
    assert_eq!(course.run(&format!("run --trust {}", rows[1].counterexample)).status, 1);
}

#[test]
fn the_judge_understands_pythons_values() {
    let course = Course::of("kv-store --python");
    fs::write(course.path("kv-store.py"), solution("kv-store-abd.py", &[])).unwrap();
    assert_eq!(course.grade("--trust --seeds 30 kv-store.py")[0].verdict, "pass");
}

#[test]
fn a_folder_brings_its_packages() {
    let course = Course::of("mutex");
    let import = ("from typing", "import math, helper\nfrom pack import inner\nfrom typing");
    course.hand_in("ann/mutex.py", solution(RIGHT, &[import]));
    for module in ["helper.py", "pack/__init__.py", "pack/inner.py"] {
        course.hand_in(&format!("ann/{module}"), "");
    }
    assert_eq!(course.grade("--trust --seeds 5 in/ann")[0].verdict, "pass");
}

#[test]
fn no_submission_runs_without_consent_even_in_a_trusted_folder() {
    let course = Course::of("mutex --python");
    let mark = format!("open({:?}, 'w')\nclass State:", course.path("ran"));
    let file = course.hand_in("ann.py", solution(RIGHT, &[("class State:", &mark)]));
    let rows = course.grade(&format!("{file} mutex.py {}", course.hand_in("bob.lua", "")));
    assert!(
        rows[..2].iter().all(|row| row.verdict == "error" && row.reason.contains("--wrap")),
        "{rows:?}"
    );
    assert!(!course.path("ran").exists());
    assert_eq!(course.grade(&format!("--seeds 5 --wrap env {file}"))[0].verdict, "pass");
    assert!(course.path("ran").exists());
}
