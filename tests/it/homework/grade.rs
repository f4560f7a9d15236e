//! `lanesim grade`: its table, its folders, and what a bad submission can cost.

use std::fs;

use itertools::Itertools;

use super::{Course, solution};
use crate::common::shell;

const RIGHT: &str = "mutex-ricart-agrawala.lua";

fn wrong() -> String {
    solution(RIGHT, &[(" or state.ticket == ticket and ctx.pid < from", "")])
}

#[test]
fn a_counterexample_is_a_folder_that_works_anywhere_and_replaces_nothing() {
    let course = Course::of("mutex");
    let files =
        [course.hand_in("ann.lua", solution(RIGHT, &[])), course.hand_in("bob.lua", wrong())];
    let arguments = format!("--seeds 20 {}", files.join(" "));
    let ran = course.run(&format!("grade hw.ron {arguments}"));
    let start = "file,verdict,property,counterexample,reason\nin/ann.lua,pass,,,\n\
        in/bob.lua,fail,exclusion,hw-bugs/bob/hw-bug.ron,Violated at ";
    assert!(ran.out.starts_with(start) && ran.err.contains("1 pass, 1 fail, 0 error"), "{ran:?}");

    assert_eq!(course.grade(&arguments)[1].counterexample, "hw-bugs/bob/hw-bug.ron");
    course.hand_in("bob.lua", wrong() + "-- again");
    assert_eq!(course.grade(&arguments)[1].counterexample, "hw-bugs/bob-2/hw-bug.ron");

    let home = tempfile::tempdir().unwrap();
    fs::rename(course.path("hw-bugs/bob"), home.path().join("bob")).unwrap();
    assert_eq!(shell("lanesim run bob/hw-bug.ron", home.path()).status, 1);
    fs::write(home.path().join("bob/mutex.lua"), solution(RIGHT, &[])).unwrap();
    assert_eq!(shell("lanesim run bob/hw-bug.ron", home.path()).status, 0);
}

#[test]
fn only_a_folder_brings_modules_and_none_replaces_the_judge() {
    let course = Course::of("mutex");
    course.hand_in("ann.lua", solution(RIGHT, &[]));
    course.hand_in("bob.lua", "require('ann')");
    course.hand_in("cem/mutex.lua", "require('lib.all')");
    course.hand_in("cem/lib/all.lua", solution(RIGHT, &[]));
    course.hand_in("dee/mutex.lua", wrong() + "local _ = false and require('mutex-judge')");
    course.hand_in("dee/mutex-judge.lua", "judge { protocol = 'mutex' }");
    course.hand_in("eve/notes.txt", "");
    let rows = course.grade("--seeds 20 in/bob.lua in/cem in/dee in/eve in/none.lua");
    assert_eq!(rows.iter().map(|row| &row.verdict).join(" "), "error pass fail error error");
    assert!(rows[0].reason.starts_with("mutex.lua:1: there is no module `ann`"), "{rows:?}");
    assert_eq!(
        rows[3].reason,
        "the folder has no mutex.lua or mutex.py; to grade each file in it, name in/eve/*"
    );
    assert!(rows[4].reason.contains("No such file"), "{rows:?}");
}

#[test]
fn odd_names_links_and_other_files_cost_only_their_own_row() {
    let course = Course::of("mutex");
    let long = course.hand_in(&format!("{0}/{0}.lua", "ä".repeat(100)), wrong());
    course.hand_in("right.lua", solution(RIGHT, &[]));
    course.hand_in("ann/notes.txt", "");
    std::os::unix::fs::symlink("../right.lua", course.path("in/ann/mutex.lua")).unwrap();
    std::os::unix::fs::symlink("right.lua", course.path("in/bob.lua")).unwrap();
    let pdf = course.hand_in("cem.pdf", "%PDF");
    let rows = course.grade(&format!("--seeds 20 {long} in/ann in/bob.lua {pdf}"));
    assert!(course.path(&rows[0].counterexample).is_file(), "{rows:?}");
    for (row, cause) in rows[1..].iter().zip(["has no mutex.lua", "symbolic link", "neither .lua"])
    {
        assert!(row.verdict == "error" && row.reason.contains(cause), "{row:?}");
    }
}

#[test]
fn a_slow_submission_is_stopped_and_a_known_failure_is_kept() {
    let course = Course::of("mutex");
    let slow = (
        "state.highest = state.highest + 1",
        "for _ = 1, 300000 do end state.highest = state.highest + 1",
    );
    let files = [
        course.hand_in("slow.lua", solution(RIGHT, &[slow])),
        course.hand_in("both.lua", wrong().replace(slow.0, slow.1)),
    ];
    let rows = course.grade(&format!("--seeds 100000000 --timeout 2 {}", files.join(" ")));
    assert!(rows[0].verdict == "error" && rows[0].reason.starts_with("too slow"), "{rows:?}");
    assert_eq!(rows[1].verdict, "fail");
    assert_eq!(course.run(&format!("run {}", rows[1].counterexample)).status, 1);
}

#[test]
fn a_storm_and_an_error_in_a_rare_run_are_errors_with_their_cause() {
    let course = Course::of("mutex");
    let storm = (
        "state.missing = state.missing - 1",
        "for _ = 1, 9 do ctx:broadcast('Permit') end state.missing = 1",
    );
    let rare = (
        "  state.missing = state.missing - 1",
        "assert(ctx:local_time() < 75000) state.missing = state.missing - 1",
    );
    let files = [storm, rare].into_iter().zip(["a.lua", "b.lua"]);
    let mut files = files.map(|(edit, name)| course.hand_in(name, solution(RIGHT, &[edit])));
    let rows = course.grade(&format!("--seeds 500 {}", files.join(" ")));
    assert!(rows[0].verdict == "error" && rows[0].reason.contains("sim.limit."), "{rows:?}");
    assert!(rows[1].verdict == "error" && rows[1].reason.contains(": mutex.lua:"), "{rows:?}");
    assert_eq!(course.run(&format!("run {}", rows[1].counterexample)).status, 2);
}

#[test]
fn the_shards_together_are_the_whole_and_names_stay_text() {
    let course = Course::of("mutex");
    fs::write(course.path("=1+1.lua"), wrong()).unwrap();
    let others = ["a/mutex.lua", "b/mutex.lua"].map(|name| course.hand_in(name, wrong()));
    let command = format!("grade hw.ron --seeds 20 {} =1+1.lua", others.join(" "));
    let rows = |more: &str| course.run(&format!("{command}{more}")).out.lines().skip(1).join("\n");
    let whole = rows("");
    assert_eq!(whole, [rows(" --shard 1/2"), rows(" --shard 2/2")].join("\n"));
    assert!(whole.contains("\n'=1+1.lua,fail"), "{whole}");
    assert_eq!(course.grade(&others.join(" "))[1].counterexample, "hw-bugs/b/hw-bug.ron");
}

#[test]
fn what_is_the_lecturers_mistake_stops_all_before_any_work() {
    let course = Course::of("mutex");
    course.hand_in("ann", "any text");
    for (command, cause) in [
        ("grade exercises/mutex in/ann", "has no `judge`"),
        ("grade mutex.lua in/ann", "the homework's .ron comes first"),
        ("grade hw.ron in/ann -o in/ann", "one of the submissions"),
        ("grade hw.ron in/ann -o mutex.lua", "would be lost"),
        ("grade hw.ron in/ann --wrap false", "cannot run `true`"),
        ("grade hw.ron in/ann --bugs hw.ron", "is a file"),
        ("grade hw.ron in/ann --bugs no/where", "no such folder"),
    ] {
        let ran = course.run(command);
        assert!(ran.status == 2 && ran.err.contains(cause) && ran.out.is_empty(), "{ran:?}");
    }
}

#[test]
fn no_copy_of_a_submission_stays_behind_even_after_a_signal() {
    let course = Course::of("mutex");
    course.hand_in("ann.lua", solution(RIGHT, &[]));
    let script =
        "mkdir tmp; export TMPDIR=tmp; lanesim grade hw.ron in/ann.lua --seeds 5 >/dev/null
        lanesim grade hw.ron in/ann.lua --seeds 100000000 >/dev/null &
        for _ in $(seq 200); do [ -e tmp/*/mutex-judge.lua ] && echo seen && break; sleep 0.05; done
        sleep 0.2; kill $!; wait; ls -A tmp";
    let ran = shell(script, course.0.path());
    assert!(ran.out == "seen\n" && ran.err.contains("1 pass"), "{ran:?}");
}

#[test]
fn the_judge_of_the_docs_tells_right_from_wrong() {
    let page = include_str!("../../../docs/homework.md");
    let block = |fence| page.split_once(fence).unwrap().1.split_once("```").unwrap().0;
    let course = Course::of("mutex");
    fs::write(course.path("lock.lua"), block("```lua\n")).unwrap();
    fs::write(course.path("hw.ron"), block("```ron\n")).unwrap();
    let files = [course.hand_in("a.lua", solution(RIGHT, &[])), course.hand_in("b.lua", wrong())];
    let rows = course.grade(&format!("--seeds 50 {} mutex.lua", files.join(" ")));
    assert_eq!(rows.iter().map(|row| &row.property).join(","), ",exclusion,progress");
}

#[test]
fn a_judge_with_the_name_of_the_script_is_not_replaced_by_a_submission() {
    let folder = tempfile::tempdir().unwrap();
    let (at, run) = (
        |name: &str| folder.path().join(name),
        |line: &str| crate::common::lanesim_in(folder.path(), &Vec::from_iter(line.split(' '))),
    );
    assert_eq!(run("new hw --from homework/mutex").status, 0);
    std::fs::create_dir(at("judge")).unwrap();
    std::fs::rename(at("mutex-judge.lua"), at("judge/mutex.lua")).unwrap();
    let scenario = std::fs::read_to_string(at("hw.ron")).unwrap();
    std::fs::write(at("hw.ron"), scenario.replace("mutex-judge.lua", "judge/mutex.lua")).unwrap();
    let ran = run("grade hw.ron mutex.lua --seeds 1");
    assert!(ran.status == 2 && ran.err.contains("two files called mutex.lua"), "{ran:?}");
}
