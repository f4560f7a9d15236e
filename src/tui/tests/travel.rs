//! Playing, time travel, the log and the inspector.

use super::*;
use crate::lanes::{Time, What};
use crate::tui::app::{Content, Tab};
use crate::tui::log::Lines;

#[test]
fn playing_follows_real_time_and_carries_the_fraction() {
    let mut user = User::with_commit();
    user.wait(500).sees("‖ 0.000s").keys("space");
    (0..1001).for_each(|_| _ = user.wait(1));
    user.sees("▶ 0.500s").keys("+ +").wait(1000).sees("▶ 2.500s / 10s  2x").misses("commit*");
    user.keys("space").wait(1000).sees("‖ 2.500s");
    assert_eq!(user.app.tick(Duration::ZERO, Instant::now()), Pace::Idle);
    user.keys("space").wait(9000).sees("‖ 10.000s").keys("space").sees("▶ 0.000s");
}

#[test]
fn a_periodic_run_repeats_with_the_next_seed_and_is_no_edit() {
    let mut user = User::with_commit();
    user.keys("?periodic space").wait(20_000).sees("▶ 0.000s").sees("seed 2").misses("commit*");
}

#[test]
fn stepping_visits_every_step_both_ways() {
    let mut user = User::with_commit();
    let history = &user.keys("G").scenario_tab().run.history;
    let steps =
        history.records(history.indices()).dedup_by(|one, other| one.1.step == other.1.step);
    let firsts = steps.map(|(index, _)| index).collect_vec();
    for first in firsts.iter().rev() {
        assert_eq!(user.keys("left").scenario_tab().log.selected, Some(*first));
    }
    assert_eq!(user.keys("left").scenario_tab().run.shown(), 0);
    for first in firsts {
        assert_eq!(user.keys("right").scenario_tab().log.selected, Some(first));
    }
    user.keys("right").sees("10.000s / 10s");
}

#[test]
fn the_inspector_and_the_lanes_show_one_moment() {
    let mut user = example("two-phase-commit", &[]);
    user.keys("i / 'send enter");
    let moves = ["right"; 12].into_iter().chain(["left", "n", "n", "N", "N", "up up enter", "L"]);
    for keys in moves {
        let tab = user.keys(keys).scenario_tab();
        let (history, records) = (&tab.run.history, tab.run.cursor().records);
        for lane in 0..3 {
            let inspected = tab.probe.replay(&tab.run).unwrap().snapshot(lane, records);
            let own =
                history.records(0..records).filter(|(at, _)| history.lane_of(*at) == Some(lane));
            let drawn =
                own.filter(|(_, one)| matches!(one.what, What::Send(_) | What::Receive { .. }));
            assert_eq!(inspected.sent + inspected.received, drawn.count() as u64, "after {keys}");
        }
    }
}

#[test]
fn each_match_within_a_step_is_visited() {
    let mut user = User::with_commit();
    user.keys("/ 'P2 enter n n");
    let start = user.scenario_tab().log.selected.unwrap();
    assert_eq!(user.keys("n").scenario_tab().log.selected, Some(start + 1));
    assert_eq!(user.keys("N").scenario_tab().log.selected, Some(start));
}

#[test]
fn the_filter_counts_as_it_is_typed_and_survives_a_broken_regex() {
    let mut user = User::with_commit();
    user.keys("G / 'recover").sees("/recover  1 of ").sees("4.000s P1 recover").misses("send");
    user.keys("'(").sees("unclosed group").sees("4.000s P1 recover");
    user.keys("')|crash enter").sees("/recover()|crash  2 of ");
    user.keys("r n").sees("‖ 2.500s").keys("n").sees("‖ 4.000s");
    user.keys("n").sees("No further match").sees("‖ 4.000s").keys("N").sees("‖ 2.500s");
    user.keys("/ esc").sees("send").misses("/recover");
}

#[test]
fn the_log_pauses_clears_and_scrolls() {
    let mut user = User::with_commit();
    user.keys("g '3s enter ?hold-log G").sees("paused").sees("P1 crash").misses("acknowledged");
    user.keys("?hold-log").sees("acknowledged").misses("P2 start");
    user.keys("pageup pageup pageup pageup pageup pageup pageup pageup pageup pageup")
        .sees("P2 start");
    user.keys("?clear-log")
        .misses("P2 start")
        .misses("acknowledged")
        .keys("g '3s enter")
        .sees("P1 crash");
}

#[test]
fn the_inspector_shows_the_state_at_the_cursor() {
    let mut user = User::with_commit();
    user.keys("g '1.5s enter tab tab i")
        .sees("P2 running")
        .sees("waiting_for: [P1, P3]")
        .sees("at 2500ms");
    user.keys("/ 'P2_recv enter n tab backtab").sees("waiting_for: [P3]");
    user.keys("g '1.5s enter m").sees("#1.1 Vote").sees("→ P2 due at 2.000s");
    user.keys("G / ctrl-u 'lost enter up").sees("lost 3.000s (receiver down)");
}

#[test]
fn a_hidden_kind_leaves_the_log_and_the_steps() {
    let mut user = User::with_commit();
    user.keys("g '1.5s enter")
        .sees("AskVote")
        .keys("b enter esc")
        .sees("hidden: AskVote")
        .misses("  AskVote ");
    user.keys("r right right right right right right").misses("  AskVote ");
    user.keys("g '1.5s enter b enter esc").sees("AskVote ");
}

#[test]
fn what_the_history_has_forgotten_is_reached_by_replay() {
    let mut user =
        example("relay", &["sim.limit.trace=1", "sim.process.num=50", "sim.seconds=200"]);
    let early = user.keys("g '3s enter").screen(80, 24);
    let first_kept = user.keys("G").scenario_tab().run.kept().start;
    assert!(first_kept > 0);
    assert_eq!(user.keys("g '3s enter").screen(80, 24), early);

    user.keys("G").scenario_tab().log.selected = Some(first_kept);
    assert_eq!(user.keys("enter left").scenario_tab().log.selected, Some(first_kept - 1));
}

#[test]
fn a_heavy_run_goes_in_slices_and_esc_stops_it() {
    let mut user = example("relay", &["sim.seconds=9999999"]);
    user.app.press("G".parse().unwrap());
    assert_eq!(user.app.tick(Duration::ZERO, Instant::now()), Pace::Busy);
    user.sees("catching up").keys("esc").misses("catching up");
    assert!(user.scenario_tab().run.cursor().time < Time(100_000));
}

#[test]
fn a_limit_pauses_the_run_with_its_history() {
    let mut user = example("ping-pong-storm", &["sim.seconds=600", "sim.limit.pending=1"]);
    user.keys("space").wait(2_000_000).sees("‖").sees("sim.limit.pending").sees("recv");
    user.keys("g '2s enter").misses("sim.limit.pending").sees("send");
}

#[test]
fn the_end_of_a_long_quiet_run_shows_its_last_events() {
    let mut user =
        User::with_file("long.ron", &COMMIT.replace("\"sim.seconds\": 10", "\"sim.seconds\": 900"));
    user.sees("╷2s ").keys("G").sees("╷6s ").keys("0").misses("╷6s ").sees("╷800s");
}

#[test]
fn at_opens_just_after_that_millisecond() {
    let options = Options { at: Some(Time(2500)), ..Options::default() };
    User::start(&home(&[("commit.ron", COMMIT)]), &["commit.ron"], options)
        .sees("2.501s")
        .sees("P1 crash");
}

#[test]
fn tabs_play_on_their_own() {
    let mut user = User::with_commit();
    user.keys("space")
        .wait(2000)
        .keys("?duplicate-tab S")
        .wait(2000)
        .sees("2 commit*")
        .sees("‖ 1.000s");
    user.keys("[").sees("▶ 2.000s").sees("seed 1");
    user.keys("] Q y").misses("2 commit").keys("Q").sees("New here");
}

#[test]
fn the_chart_names_each_clock() {
    let set = ["1:process.clock.variance=0.1", "3:process.clock.variance=-0.05"].map(String::from);
    let options = Options { set: set.into(), ..Options::default() };
    let mut user = User::start(&home(&[("commit.ron", COMMIT)]), &["commit.ron"], options);
    user.keys("g '9s enter ?clock-errors").sees("P1 +900ms").sees("P2 0ms").sees("P3 -450ms");
}

#[test]
fn going_to_a_time_includes_what_happens_just_then() {
    let mut user = User::with_commit();
    user.keys("g '2.5s enter").sees("‖ 2.501s").sees("P1 crash");
    user.keys("g '2499 enter").sees("‖ 2.499s").misses("P1 crash");
}

#[test]
fn tabs_share_the_limit_on_the_trace_and_come_back_as_they_were() {
    let set = ["sim.limit.trace=12", "sim.process.num=50", "sim.seconds=1000"].map(String::from);
    let mut user =
        User::start(&home(&[]), &["relay"; 2], Options { set: set.into(), ..Options::default() });
    let mib = |user: &User| {
        let of = |tab: &Tab| match &tab.content {
            Content::Scenario(tab) => tab.run.history.bytes().div_ceil(1 << 20),
            _ => 0,
        };
        user.app.tabs.iter().map(of).collect_vec()
    };
    let history = &user.keys("G").scenario_tab().run.history;
    let early = history.kept_since() + 5000;
    let before = user.keys(&format!("g '{early} enter")).screen(80, 24);
    assert_eq!(mib(user.keys("]")), [12, 0]);
    assert_eq!(mib(user.keys("G")), [8, 12]);
    let lanes = |screen: &str| screen.split("─ Log").next().map(str::to_owned);
    assert_eq!(lanes(&user.keys("]").screen(80, 24)), lanes(&before));
}
