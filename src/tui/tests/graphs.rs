//! Editing links, and the pictures of a graph.

use super::*;
use crate::diagram::{ENGLISH, Grid, Scene};

const RING: &str = r#"prefs: { "sim.process.num": 4, "sim.topology": "ring""#;
const FLOOD: &str = r#"Scenario(
    version: 1,
    prefs: { "sim.process.num": 4, "sim.topology": "ring" },
    events: [
        (at: Global(0), action: Activate("broadcast", Client)),
        (at: Global(0), action: Activate("broadcast", Server)),
        (at: Global(0), on: [1], action: Start("broadcast")),
    ],
)
"#;

fn edges(user: &mut User) -> String {
    let edges = user.scenario_tab().edges().unwrap().into_iter();
    let mut texts = edges.map(|edge| format!("{}-{} {}", edge.ends.0.0, edge.ends.1.0, edge.link));
    texts.join(", ").replace(" weight=1", "")
}

#[test]
fn links_are_changed_added_and_removed_and_then_saved() {
    let mut user = User::with_file("flood.ron", FLOOD);
    user.keys("?links").sees("`ring`");
    user.keys("down enter w ctrl-u '7 enter enter d '10..20 enter").sees("weight=7 delay=10..20");
    user.keys("down enter r enter enter");
    assert_eq!(edges(&mut user), "1-2 weight=7 delay=10..20, 3-4, 4-1, 1-3");
    user.keys("enter l '200 enter").sees("a loss is a percentage");

    user.keys("esc esc esc ctrl-s");
    let saved = user.read("flood.ron");
    assert!(saved.contains("(from: 1, to: 2, weight: 7, delay: (10, 20))"), "{saved}");
    assert!(!saved.contains("sim.topology"), "{saved}");
    assert_eq!(edges(user.keys("u u u u")), "1-2, 2-3, 3-4, 4-1");
}

#[test]
fn a_link_that_an_event_needs_stays_and_the_event_is_named() {
    let text = FLOOD.replace("events: [", "events: [(at: Global(9), action: Cut(1, 2)),");
    let mut user = User::with_file("flood.ron", &text);
    user.keys("?links down enter r")
        .sees("the event `cut P1 to P2` needs a link between P1 and P2");
    assert_eq!(edges(&mut user), "1-2, 2-3, 3-4, 4-1");
}

#[test]
fn a_listed_ring_stays_a_ring_as_processes_come_and_go() {
    let listed = "edges: [(1, 3), (3, 2), (2, 1)], prefs: {";
    let text = FLOOD.replace(RING, listed);
    let mut user = User::with_file("flood.ron", &text);
    user.scenario_tab().add_process().unwrap();
    assert_eq!(edges(&mut user), "1-3, 3-4, 2-1, 4-2");
    user.scenario_tab().remove_process(crate::lanes::Pid(3)).unwrap();
    assert_eq!(edges(&mut user), "1-4, 2-1, 4-2");
}

/// The numbers of the PIDs in `text`, as they first come.
fn pids_in(text: &str) -> Vec<u32> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric());
    words.filter_map(|word| word.strip_prefix('P')?.parse().ok()).unique().collect()
}

#[test]
fn all_views_and_the_tab_key_go_round_a_ring() {
    let ring = "edges: [(1, 3), (3, 5), (5, 2), (2, 4), (4, 1)], prefs: {";
    let mut user = User::with_file("ring.ron", &FLOOD.replace(RING, ring));
    for view in ["1", "2", "3"] {
        let screen = user.keys(view).screen(80, 24);
        assert_eq!(pids_in(&screen), [1, 3, 5, 2, 4], "{screen}");
    }
    let tabbed = [(); 3].map(|()| user.keys("tab").scenario_tab().selected_process().unwrap().0);
    assert_eq!(tabbed, [1, 3, 5]);
}

#[test]
fn on_a_shuffled_line_each_arrow_joins_two_adjacent_lanes() {
    let line =
        r#"prefs: { "sim.process.num": 300, "sim.topology": "line", "sim.topology.shuffle": true"#;
    let mut user = User::with_file("line.ron", &FLOOD.replace(RING, line));
    let run = &mut user.keys("g '14s enter").scenario_tab().run;
    let (history, view) = (&run.history, &mut run.view);
    view.fit(history);
    let first = history.order().place(0).saturating_sub(2).min(295);
    let grid = Grid { columns: 200, lanes: first..first + 5, pitch: 8 };
    let arrows = Scene::new(history, view, &grid, ENGLISH).arrows;
    assert!(arrows.iter().all(|arrow| (arrow.aim.y - arrow.from.y).abs() == 1.0));
    // Both ways on the four links in sight, and on the two that lead out of it.
    assert_eq!(arrows.len(), 12);
}

#[test]
fn ghs_shows_its_weights_and_ends_with_its_tree_in_bold() {
    let mut user = User::start(&home(&[]), &["ghs"], Options { ascii: true, ..Options::default() });
    let top_row = |user: &mut User| {
        let screen = user.screen(80, 24);
        let row = screen.lines().find(|line| line.contains(" P1 ")).unwrap();
        row.replace(' ', "").chars().dedup().collect::<String>()
    };
    assert!(top_row(user.keys("4")).contains("P1-1-P2-13-P3-2-P4"));
    assert!(top_row(user.keys("g '15s enter")).contains("P1=1=P2=13=P3=2=P4"));
    assert!(top_row(user.keys("g '3s enter")).contains("P2-13"));
}

#[test]
fn a_message_that_has_arrived_is_unlike_those_in_flight() {
    let screen = User::with_commit().keys("4 g '1001 enter").screen(80, 24);
    let (_, picture) = screen.split_once("Messages").unwrap();
    let count = |signs: &str| picture.chars().filter(|sign| signs.contains(*sign)).count();
    assert_eq!([count("▶▼◀▲"), count("▷▽◁△")], [1, 2], "{screen}");
    assert!(screen.contains("✓AskVote"), "{screen}");
}

#[test]
fn a_process_shows_its_last_output_beside_its_status() {
    let script = r#"local shop = protocol { name = "shop", outputs = { Serve = "cups" } }
        function shop.on_start(ctx)
          ctx:status("open")
          ctx:output("Serve", ctx:global_time() // 1000)
        end"#;
    let scenario = r#"Scenario(version: 1, scripts: ["shop.lua"], events: [
        (at: Global(0), action: Activate("shop", Peer)),
        (at: Global(1000), every: 1000, action: Start("shop"))])"#;
    for topology in ["complete", "line"] {
        let prefs = format!(r#"prefs: {{ "sim.topology": "{topology}" }}, events:"#);
        let files = [("shop.lua", script), ("shop.ron", &scenario.replace("events:", &prefs))];
        let mut user = User::open(&home(&files), &["shop.ron"]);
        for (time, outputs) in [("3.5s", "□ Serve cups 3"), ("1.5s", "□ Serve cups 1")] {
            let screen = user.keys(&format!("4 g '{time} enter")).screen(80, 24);
            let pane = screen.split_once('└').unwrap().0;
            assert_eq!([outputs, "open"].map(|it| pane.matches(it).count()), [3, 3], "{screen}");
        }
        user.keys("g '0.5s enter").misses("□");
    }
}

#[test]
fn a_weighted_tree_and_long_names_are_all_there_in_a_small_terminal() {
    let tree = (2..=12).map(|child| format!("({}, {child}, {})", child / 2, 50 + child)).join(",");
    let mut user =
        User::with_file("a.ron", &FLOOD.replace(RING, &format!("edges: [{tree}], prefs: {{")));
    let screen = user.keys("4").screen(80, 24);
    assert!((52..=62).all(|weight| screen.contains(&weight.to_string())), "{screen}");

    let names = format!(r#"names: {{ 1: "frankfurt-am-main", 4: "the-client-in-oslo" }}, {RING}"#);
    let mut user = User::with_file("b.ron", &FLOOD.replace(RING, &names));
    user.keys("4").sees("frankfurt-am-main").sees("the-client-in-oslo");
}
