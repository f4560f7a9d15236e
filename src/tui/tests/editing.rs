//! Prefs, events, steering, undo, scripts and checking.

use super::*;
use crate::lanes::Pid;
use crate::tui::app::Popup;

#[test]
fn an_invalid_value_is_refused_in_place() {
    let mut user = User::with_commit();
    user.keys("p / 'outage enter '120 enter").sees("must be 0 to 100, not 120").misses("commit*");
    user.keys("'100 enter").sees("100 %").sees("commit*");
    user.keys("esc esc G").sees("(outage)");
    user.keys("p / 'outage enter esc d").misses("100 %").misses("commit*");
    user.keys("/ 'time.min enter '1001 enter").sees("is above");
}

#[test]
fn a_process_has_its_own_values() {
    let mut user = User::with_commit();
    user.keys("p tab tab").sees("Prefs · P2").misses("sim.seconds");
    user.keys("/ 'localtime enter '777 enter backtab backtab").sees("Own value on P2");
    user.keys("esc esc").sees("777ms");
}

#[test]
fn undo_and_redo_cover_edits_but_not_the_view() {
    let mut user = User::with_commit();
    let opened = user.events();
    user.keys("S + e d esc").sees("seed 2");
    user.keys("u u").sees("1x  seed 1").misses("commit*");
    assert_eq!(user.events(), opened);
    user.keys("u").sees("Nothing to undo").keys("U U").sees("seed 2");
    assert_eq!(user.events(), opened[1..]);
}

#[test]
fn marked_events_are_changed_copied_and_deleted_together() {
    let mut user = User::with_commit();
    user.keys("e down down down space space c").keys("right right right right enter 'P3 enter");
    assert_eq!(user.events()[5..], ["Global(2500) [P3] crash", "Global(4000) [P3] recover"]);
    user.keys("esc left left left enter 'lamport enter '4 enter");
    assert_eq!(user.events()[5], "Lamport(4) [P3] crash");
    user.keys("down right enter '1s enter right enter '2s enter")
        .sees("`until` must be at least 4000");
    user.keys("esc home space space d");
    assert_eq!(user.events().len(), 5);
    assert_eq!(user.scenario_tab().scenario().events[4].every, Some(1000));
}

#[test]
fn pickers_offer_only_what_is_valid() {
    let mut user = User::with_commit();
    // Only P2 has the role that starts it, so there is nothing to ask but the time.
    user.keys("e a 'start enter '7s enter");
    assert_eq!(user.events()[5], "Global(7000) [P2] start two-phase-commit");
    user.keys("a 'set_change enter").sees("message.prob.outage").misses("sim.seconds");
    user.keys("esc esc g '3s enter s 'recover enter");
    assert_eq!(user.events()[6], "Global(3001) [P1] recover");
    user.keys("s 'recover enter").sees("No process can do that now");
}

#[test]
fn removing_a_process_takes_along_all_that_names_it() {
    let mut user = User::with_commit();
    user.keys("p enter '1,3 enter esc g '0.5s enter m d e + - 'P1 enter").sees("all 3 processes");
    assert_eq!(user.scenario_tab().setup.pids(), [2, 3, 4].map(Pid));
    assert_eq!(user.events().len(), 3);
    assert_eq!(user.scenario_tab().scenario().prefs["two-phase-commit.pids"].to_string(), "[3]");
    assert_eq!(user.keys("u u").events().len(), 6);
}

#[test]
fn each_kind_of_steering_becomes_an_event() {
    let mut user = User::with_commit();
    user.keys("g '500 enter m s 'delay enter '300 enter m s 'duplicate enter");
    user.keys("s 'partition enter enter s 'heal enter s 'cut enter enter enter");
    user.keys("s 'set_change enter 'outage enter '5 enter 'all enter tab c c s 'reboot enter");
    user.keys("s 'freeze enter '2s enter");
    let steered = [
        "Global(500) [] delay #2.1 to P1 by 300ms",
        "Global(501) [] duplicate #2.1 to P3",
        "Global(502) [] partition P1 | P2 P3",
        "Global(503) [] heal",
        "Global(504) [] cut   P1 to P2",
        "Global(505) [] set   message.prob.outage = 5",
        "Global(506) [P1] crash",
        "Global(507) [P1] recover",
        "Global(508) [P1] reboot",
        "Global(509) [P1] freeze for 2000ms",
    ];
    assert_eq!(user.events()[5..], steered);
    assert_eq!(user.keys("?clear-steering").events().len(), 5);
    user.misses("commit*").keys("G c").sees("Go back first");
}

#[test]
fn dropping_a_message_that_has_arrived_goes_back_to_its_flight() {
    let mut user = User::with_commit();
    user.keys("G / 'recv.*from_P3.*Vote enter up d").sees("‖ 1.501s");
    assert_eq!(user.events()[5], "Global(1500) [] drop  #3.1 to P2");
}

#[test]
fn a_script_error_pauses_the_run_and_a_reload_replays_with_the_fix() {
    let script = |body: &str| {
        format!("local mine = protocol {{ name = 'mine' }}\nfunction mine.on_start() {body} end")
    };
    let scenario = r#"Scenario(version: 1, scripts: ["mine.lua"], events: [
        (at: Global(0), action: Activate("mine", Peer)),
        (at: Global(1000), on: [1], action: Start("mine")),
    ])"#;
    let home = home(&[("mine.ron", scenario), ("mine.lua", &script("error('oops')"))]);
    let mut user = User::open(&home, &["mine.ron"]);
    user.keys("space")
        .wait(9000)
        .sees("‖ 1.000s")
        .sees("mine.lua:")
        .sees("oops")
        .sees("P3 activate");

    fs::write(user.path("mine.lua"), script("(")).unwrap();
    user.keys("ctrl-e").sees("mine.lua:").sees("P3 activate");
    fs::write(user.path("mine.lua"), script("print('mended')")).unwrap();
    user.keys("esc").sees("Reloaded").sees("log   mended").misses("oops");
}

/// A protocol whose property fails at 1 s, unless the module `rule` says otherwise.
fn user_with_rule(rule: &str) -> User {
    let script = "local rule = require 'rule'
        local mine = protocol { name = 'mine', state = { starts = 0 } }
        function mine.on_start(_, state) state.starts = rule() end
        mine.always('calm', 'delay', function(it) expect(it.state.starts == 0, 'started') end)";
    let scenario = r#"Scenario(version: 1, scripts: ["mine.lua"],
        prefs: { "sim.limit.lua.instructions": 1000000000000 }, events: [
        (at: Global(0), action: Activate("mine", Peer)), (at: Global(1000), action: Start("mine"))])"#;
    let rule = format!("return function() {rule} end");
    let home = home(&[("mine.ron", scenario), ("mine.lua", script), ("rule.lua", &rule)]);
    User::open(&home, &["mine.ron"])
}

#[test]
fn a_check_is_of_the_scripts_on_disk_and_a_fix_is_confirmed() {
    let mut user = user_with_rule("return 1");
    user.keys("G").sees("VIOLATED").sees("! check");
    fs::write(user.path("rule.lua"), "return (").unwrap();
    user.keys("esc").sees("rule.lua:1").keys("r G").sees("still has the old scripts");
    user.keys("!").sees("rule.lua:1").misses("as claimed");
    fs::write(user.path("rule.lua"), "return function() return 0 end").unwrap();
    user.keys("!").sees("as claimed").keys("esc").sees("`calm` holds up to here");
    user.misses("VIOLATED").keys("r").misses("holds").keys("G S").misses("holds");
}

#[test]
fn no_key_is_lost_to_a_reload_and_no_reload_to_a_key() {
    let mended = |before: &str, keys: &str| {
        let mut user = user_with_rule("return 1");
        fs::write(user.keys(before).path("rule.lua"), "return function() return 0 end").unwrap();
        user.keys(keys);
        user
    };
    mended("g '500 enter", "right").sees("‖ 1.000s").sees("Reloaded");
    let mut user = user_with_rule("error('oops')");
    fs::write(user.keys("G").sees("oops").path("rule.lua"), "return function() return 0 end")
        .unwrap();
    user.keys("space").wait(2000).sees("▶ 2.00");
    mended("G", "w").sees("Saved").sees("holds up to here");
    mended("G", "?duplicate-tab").sees("2 mine").misses("VIOLATED");
    mended("G", "W '~/other enter").sees("1 other").sees("holds up to here");
    let log = |user: User| user.read("mine.log").contains("calm");
    let mut stale = user_with_rule("return 1");
    stale.keys("G x 'the_log enter enter");
    assert!(log(stale) && !log(mended("G", "x 'the_log enter enter")));
}

#[test]
fn cancelling_a_search_ends_a_script_that_loops() {
    for command in ["!", "?explore"] {
        let mut user = user_with_rule("while true do end");
        user.keys(command).keys("enter");
        let Some(Popup::Check(check)) = user.app.popups.last() else { panic!("no search") };
        let progress = std::sync::Arc::downgrade(&check.progress);
        std::thread::sleep(Duration::from_millis(100));
        user.keys("esc");
        // Each of its threads holds on to the progress until it ends.
        let began = Instant::now();
        while progress.strong_count() > 0 {
            assert!(began.elapsed() < Duration::from_secs(30), "{command} goes on");
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

#[test]
fn a_steered_crash_while_sending_concerns_a_message_that_is_yet_to_come() {
    let mut user = User::with_commit();
    user.keys("g '1.5s enter tab tab s 'while_sending enter '1 enter enter").sees("is number 2");
    user.keys("esc s 'while_sending enter enter enter g '2.2s enter").sees("P2 crash");
}

#[test]
fn a_demo_drops_the_later_script_and_gets_its_own_words() {
    let repeated = r#"events: [(at: Global(0), every: 1000, on: [3], action: Mark("x")),"#;
    let mut user = User::with_file("demo.ron", &COMMIT.replace("events: [", repeated));
    user.keys("g '2.7s enter s 'script enter").sees("removed: 2").keys("s 'script");
    assert_eq!(user.sees("Nothing found").events().last().unwrap(), "Global(2500) [P1] crash");
    assert_eq!(user.scenario_tab().scenario().events[0].until, Some(2699));
    user.keys("esc esc ?edit-notes 'Mine enter 'Watch_P1 enter r").sees("─ Mine").sees("Watch P1");
}

impl User {
    fn finish_check(&mut self) -> &mut Self {
        while matches!(self.app.popups.last(), Some(Popup::Check(_))) {
            std::thread::sleep(Duration::from_millis(5));
            self.wait(0);
        }
        self
    }
}

#[test]
fn a_check_opens_its_failure_in_a_tab_that_cannot_replace_the_original() {
    let text =
        COMMIT.replace("two-phase", "one-phase").replace("\"one-phase-commit.yes_prob\": 100,", "");
    let mut user = User::with_file(
        "commit.ron",
        &text.lines().filter(|line| !line.contains("on: [1],")).join("\n"),
    );
    user.keys("! 'loss enter").finish_check().sees("2 commit-failure*").sees("Found a failure");
    user.keys("esc")
        .sees("only possible")
        .sees("The faults")
        .keys("C")
        .sees("VIOLATED at")
        .keys("r")
        .misses("VIOLATED at");
    let home = user.keys("w").sees("commit-failure.ron").home.clone();
    drop(user);
    User::open(&home, &[]).keys("y w").sees("commit-failure.ron");
}

#[test]
fn exploring_opens_the_shortest_failing_run_in_the_flow() {
    let mut user = User::with_commit();
    user.keys("?explore")
        .sees("every order")
        .keys("'crash enter")
        .finish_check()
        .sees("A shortest run");
    user.keys("esc").sees("commit-failure*").sees("Flow").sees("only possible");
}

#[test]
fn a_check_can_be_cancelled() {
    let mut user = User::with_commit();
    user.keys("!");
    user.app.press("enter".parse().unwrap());
    user.sees("of 10000 seeds tried").app.press("esc".parse().unwrap());
    user.wait(0).misses("seeds tried").misses("failure");
}

#[test]
fn a_crash_in_the_middle_of_a_broadcast_can_be_added() {
    let mut user = User::with_commit();
    user.keys("e a 'while_sending enter '2 enter '3 enter 'P2 enter enter");
    assert_eq!(
        user.events()[5],
        "Global(0) [P2] crash while sending message 2, which goes only to [P3]"
    );
}
