//! `lanesim new`, and the bundled scripts.

use std::fs;

use crate::common::edit;
use crate::common::{lanesim, lanesim_in};

#[test]
fn new_writes_a_protocol_that_runs_and_passes() {
    let folder = tempfile::tempdir().unwrap();
    let run = |args: &[&str]| lanesim_in(folder.path(), args);
    fs::create_dir(folder.path().join("lab")).unwrap();
    assert_eq!(run(&["new", "lab/my-first.lua", "--editor"]).status, 0);
    assert!(folder.path().join("lab/lanesim.d.lua").exists());
    let ran = run(&["run", "lab/my-first.ron"]);
    assert!(ran.status == 0 && ran.out.contains("status 2 here"), "{ran:?}");
    assert_eq!(run(&["check", "lab/my-first.ron", "--seeds", "200"]).status, 0);
}

#[test]
fn new_writes_all_or_nothing_and_never_over_a_file() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("mine.lua"), "my work").unwrap();
    for (name, cause) in
        [("mine", "mine.lua"), ("a\"b", "letters"), ("sim", "belongs"), ("mine.lua/x", "mine.lua")]
    {
        let ran = lanesim_in(folder.path(), &["new", name]);
        assert!(ran.status == 2 && ran.err.contains(cause), "{ran:?}");
    }
    assert_eq!(fs::read_to_string(folder.path().join("mine.lua")).unwrap(), "my work");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn an_error_in_a_script_names_file_line_process_and_time() {
    let folder = tempfile::tempdir().unwrap();
    lanesim_in(folder.path(), &["new", "mine"]);
    edit(&folder.path().join("mine.lua"), "state.has_called = true", "state.has_caled = true");
    let ran = lanesim_in(folder.path(), &["run", "mine.ron"]);
    assert!(ran.status == 2 && ran.err.contains("at 0.500s in P1: mine.lua:29: "), "{ran:?}");
}

#[test]
fn the_lua_relay_does_what_the_built_in_one_does() {
    let summary =
        |name| lanesim(&["run", name, "--format", "summary", "--set", "sim.process.num=20"]).out;
    assert!(summary("relay-lua").contains("\"received\""));
    assert_eq!(summary("relay-lua"), summary("relay").replace("\"Hops\"", "\"Hop\""));
}

/// An exercise runs well as it is, `check` finds `broken`, and with `fixes` it finds nothing.
#[track_caller]
fn solve(name: &str, broken: &str, fixes: &[(&str, &str)]) {
    let folder = tempfile::tempdir().unwrap();
    let run = |args: &[&str]| lanesim_in(folder.path(), args);
    assert_eq!(run(&["new", "lab", "--from", &format!("exercises/{name}")]).status, 0);
    assert_eq!(run(&["run", "lab.ron"]).status, 0);
    let check = ["check", "lab.ron", "--seeds", "500"];
    let found = run(&check);
    assert!(found.status == 1 && found.out.contains(broken), "{found:?}");
    for (old, new) in fixes {
        edit(&folder.path().join(format!("{name}.lua")), old, new);
    }
    let fixed = run(&check);
    assert_eq!(fixed.status, 0, "{fixed:?}");
}

#[test]
fn stop_and_wait_must_ignore_a_stale_acknowledgement() {
    let fixed = "  if ack.number == state.current then\n    send_next(ctx, state)\n  end\n";
    solve("stop-and-wait", "`no gaps`", &[("  send_next(ctx, state)\n", fixed)]);
}

#[test]
fn all_or_none_must_pass_the_news_on() {
    let deliver = "deliver(ctx, state, message.author)";
    let fixed = format!("ctx:broadcast(\"News\", message)\n    {deliver}");
    solve("all-or-none", "`agreement`", &[(deliver, &fixed)]);
}

#[test]
fn election_must_remember_its_vote() {
    let fix = (r#"stable = { "term" }"#, r#"stable = { "term", "voted_for" }"#);
    solve("election", "`one leader per term`", &[fix]);
}

#[test]
fn mutex_must_break_a_tie() {
    let earlier = "state.ticket < request.ticket";
    let fixed = format!("({earlier} or state.ticket == request.ticket and ctx.pid < from)");
    solve("mutex", "`at most one inside`", &[(earlier, &fixed)]);
}

#[test]
fn commit_must_not_abort_alone_after_a_yes() {
    let fix = (
        "NoDecision(ctx, state)\n  decide(ctx, state, \"abort\")",
        "NoDecision(ctx, state)
           ctx:broadcast(\"Vote\", { yes = true })
           ctx:set_timer(ctx.vars.timeout, \"NoDecision\")",
    );
    solve("commit", "`agreement`", &[fix]);
}

#[test]
fn paxos_must_take_the_value_of_the_highest_ballot() {
    let fix = ("if promise.value then", "if promise.accepted > state.best then");
    let note = (
        "state.proposal = promise.value",
        "state.best, state.proposal = promise.accepted, promise.value",
    );
    let field = ("proposal = false,", "proposal = false, best = 0,");
    let reset = (
        "state.promised = state.ballot\n",
        "state.promised, state.best = state.ballot, state.accepted\n",
    );
    solve("paxos", "`agreement`", &[fix, note, field, reset]);
}

#[test]
fn raft_election_must_keep_its_vote_within_a_term() {
    let fix = (
        "  state.voted_for = false\n",
        "  state.voted_for = term == state.term and state.voted_for\n",
    );
    solve("raft-election", "`one leader per term`", &[fix]);
}

#[test]
fn new_says_what_to_do_about_a_file_in_its_way() {
    let folder = tempfile::tempdir().unwrap();
    let copy = |name| lanesim_in(folder.path(), &["new", name, "--from", "exercises/mutex"]);
    assert_eq!(copy("first").status, 0);
    assert!(copy("second").err.contains("mutex.lua exists; move it away"));
}
