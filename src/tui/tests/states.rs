//! The states and the network.

use super::*;
use crate::diagram::{ENGLISH, Network};

/// The words of the first line that has `text`.
fn line_with(user: &mut User, text: &str) -> String {
    let screen = user.screen(110, 30);
    let line =
        screen.lines().find(|line| line.contains(text)).unwrap_or_else(|| panic!("{screen}"));
    line.replace('│', " ").split_whitespace().join(" ")
}

#[test]
fn fields_are_hidden_and_moved_and_that_is_saved() {
    let mut user = example("raft", &[]);
    user.keys("?fields").sees("which 3 shows").keys("g '9s enter 3");
    assert!(line_with(&mut user, "status").starts_with("status term commit 1 2 voted_for"));
    user.keys("?fields down enter down < < esc");
    assert!(line_with(&mut user, "status").starts_with("commit status 1 2 voted_for"));
    user.misses("raft*").keys("W '~/mine enter");

    let mut again = User::open(&user.home, &["mine.ron"]);
    assert!(line_with(again.keys("g '9s enter 3"), "status").starts_with("commit status 1 2"));
    again.keys("?fields down down").sees("hidden").keys("enter esc");
    assert!(line_with(&mut again, "status").starts_with("commit status term 1 2"));
}

#[test]
fn what_has_no_room_is_named_and_can_be_reached() {
    let mut user = example("raft", &["sim.process.num=30"]);
    let screen = user.keys("g '12s enter 3").screen(80, 24);
    assert!(screen.contains("P1-P13 / 30") && screen.contains("} more"), "{screen}");
    user.keys("?to-process '30 enter").sees("-P30 / 30").misses("Election at");
    user.keys("} } } } } } } } } } } }").sees("Election at").sees("{ more");
}

#[test]
fn stepping_back_shows_what_stepping_on_did() {
    let mut user = example("relay", &["sim.process.num=8", "sim.seconds=2000"]);
    let table = |user: &mut User| user.screen(60, 16).lines().skip(2).take(9).join("\n");
    user.keys("3 A g '1000s enter");
    let there = (0..2500).map(|_| table(user.keys("right"))).collect_vec();
    user.keys("right");
    for seen in there.iter().rev() {
        // With no time for a replay from zero, the states must be at hand.
        user.app.press("left".parse().unwrap());
        while user.scenario_tab().run.goal.is_some() {
            user.app.tick(Duration::ZERO, Instant::now());
        }
        assert_eq!(table(&mut user), *seen);
        user.wait(0);
    }
    assert_eq!(there.iter().unique().count(), there.len());
}

#[test]
fn the_states_follow_steering_and_a_forgotten_trace() {
    let mut user = example("raft", &["sim.seconds=4000", "sim.limit.trace=1"]);
    user.keys("3 G").sees("leader t2").misses("catching up");
    user.keys("g '5s enter").sees("leader t1").keys("?to-process '3 enter c");
    assert!(line_with(&mut user, "▶P3").starts_with("▶P3 [crashed] 1"));
}

#[test]
fn the_network_shows_cuts_while_they_stand() {
    let faults = "(at: Global(500), action: Cut(2, 3)), (at: Global(5000), action: Heal),
                  (at: Global(6000), action: Partition([[1]])),";
    let mut user =
        User::with_file("cut.ron", &COMMIT.replace("events: [", &format!("events: [{faults}")));
    let mut cuts = |time: &str| {
        let run = &user.keys(&format!("4 g '{time} enter")).scenario_tab().run;
        let network = Network::new(&run.history, &run.view, ENGLISH);
        (network.links.iter().map(|link| link.is_cut).collect_vec(), network.faults.len())
    };
    let (whole, both) = ([false; 2], [true; 2]);
    assert_eq!(cuts("6.5s"), (vec![both, both, whole], 1));
    assert_eq!(cuts("5.5s"), (vec![whole; 3], 0));
    assert_eq!(cuts("0.7s"), (vec![whole, whole, [true, false]], 1));
    assert_eq!(cuts("0.2s"), (vec![whole; 3], 0));
    user.sees("P2 → P3 AskVote").keys("g '1001 enter").sees("▶P2 ✕ P3 AskVote");
    user.keys("b enter esc").misses("P3 AskVote");
}

#[test]
fn every_example_shows_each_name_and_status_whole() {
    let examples = crate::scenario::examples()
        .filter(|example| example.source.kind() != crate::scenario::Kind::Experiment);
    for name in examples.map(|example| example.name) {
        let mut user = example(name, &[]);
        let end = user.scenario_tab().run.end().0;
        for (time, view) in
            itertools::iproduct!((1..=6).map(|sixth| end * sixth / 6), ["3 3", "4 4"])
        {
            let run = &user.keys(&format!("{view} g '{time} enter")).scenario_tab().run;
            let nodes = Network::new(&run.history, &run.view, ENGLISH).nodes;
            let words = nodes
                .into_iter()
                .flat_map(|node| [Some(node.name), node.status])
                .flatten()
                .counts();
            for (width, height) in [(80, 24), (160, 45)] {
                let screen = user.screen(width, height);
                let pane = screen.split_once('└').unwrap().0;
                // Fields that are left out leave a mark, which stands apart.
                assert!(
                    !pane.replace(" …", "").contains('…') && !pane.contains(".."),
                    "{name}\n{screen}"
                );
                for (word, count) in &words {
                    assert!(pane.matches(word).count() >= *count, "{name}: {word}\n{screen}");
                }
            }
        }
    }
}

#[test]
fn long_names_leave_the_messages_listed_and_the_pids_known() {
    let names = "names: { 1: \"the-client-in-oslo\", 2: \"frankfurt-db\" }, events: [";
    let mut user = User::with_file("names.ron", &COMMIT.replace("events: [", names));
    let screen = user.keys("g '0.5s enter 4").screen(80, 24);
    assert!(screen.contains("frankfurt-db → P3 AskVote") && !screen.contains("more"), "{screen}");
    user.keys("3").sees("P2 frankfurt-db");
}
