//! `edges` in a scenario's file.

use lanesim::graph::Link;
use lanesim::lanes::Pid;
use lanesim::scenario::{Document, Source};
use serde_json::json;

use super::{assert_refused, lab, summary};

#[test]
fn edges_give_the_processes_and_their_links() {
    let folder = lab("edges: [(1, 2), (3, 2, 0.5), (from: 3, to: 4, delay: 7)],", &[]);
    let quick = "lab/flood.ron --set message.sendingtime.min=100 --set message.sendingtime.max=100";
    let run = summary(quick, &folder);
    assert_eq!(run["marked"], json!([[1, 2], [2, 3], [3, 4]]));
    assert_eq!((&run["messages"], &run["last_event_ms"]), (&json!({ "Word": 6 }), &json!(300)));
    // A topology takes their place, on as many processes.
    let star = summary(&format!("{quick} --set sim.topology=star"), &folder);
    assert_eq!(star["marked"], json!([[1, 2], [1, 3], [1, 4]]));
}

#[test]
fn a_wrong_edge_is_named_with_its_line() {
    for (edge, why) in [
        ("(2, 9)", "unknown PID 9; the PIDs are 1, 2; unless they count from 1, list them in"),
        ("(0, 1)", "unknown PID 0"),
        ("(2, 2)", "the edge from P2 to itself is a loop"),
        ("(2, 1)", "P2 and P1 are linked twice"),
        ("(2)", "expected an edge such as"),
        ("[2, 3]", "expected an edge such as"),
        ("(2, 3, 0,5)", "expected an edge such as"),
        ("(2, 3, delay: 5)", "expected an edge such as"),
        ("(2, 3, \"far\")", "expected a number"),
        ("(2, 3, 1e99)", "a weight is a number from"),
        ("(from: 2, to: 3, wieght: 2)", "unknown field `wieght`; did you mean `weight`?"),
        ("(from: 2)", "`to` is missing"),
        ("(from: 2, to: 3, delay: 1..5)", "expected milliseconds, as in 100 or (100, 250)"),
        ("(from: 2, to: 3, delay: (9, 5))", "the least delay (9) is above the most (5)"),
        ("(from: 2, to: 3, loss: 200)", "a loss is a percentage"),
    ] {
        let folder = lab(&format!("edges: [(1, 2),\n{edge}],"), &[]);
        assert_refused("lanesim run lab/flood.ron", &folder, &format!("lab/flood.ron:3: {why}"));
    }
    let apart = lab("edges: [(1, 2), (3, 4)],", &[]);
    let why = "flood.ron:2: `flood` needs a connected graph, but no path leads from P1 to P3";
    assert_refused("lanesim run lab/flood.ron", &apart, why);
}

#[test]
fn edits_keep_the_spelling_and_comments_of_the_other_edges() {
    let edges = "edges: [\n(1,2, 1.0), // near\n(from: 2, to: 3),\n(3, 4, 1), // far\n(4, 1)],";
    let folder = lab(edges, &[]);
    let source = Source::read(&folder.path().join("lab/flood.ron")).unwrap();
    let mut document = Document::open(source, &lanesim::protocols::registry()).unwrap();
    let edges = &mut document.scenario.edges;
    edges[1].link.weight = 5.into();
    edges[2].link = Link { delay: Some((10, 20)), loss: Some(2.5), ..Link::PLAIN };
    edges[3].ends.1 = Pid(2);
    assert!(document.is_modified());
    let edited = "[\n(1,2, 1.0), // near\n(2, 3, 5),\n\
        (from: 3, to: 4, delay: (10, 20), loss: 2.5), // far\n(4, 2)],";
    assert!(document.text().contains(edited), "{}", document.text());
}

#[test]
fn edits_that_are_undone_after_a_save_leave_the_text_as_it_was() {
    let folder = lab("edges: [\n(1,2,1), // backbone\n(1,3,7), // slow\n(2,3)],", &[]);
    let path = folder.path().join("lab/flood.ron");
    let text = || std::fs::read_to_string(&path).unwrap();
    let (before, source) = (text(), Source::read(&path).unwrap());
    let mut document = Document::open(source, &lanesim::protocols::registry()).unwrap();
    let edges = document.scenario.edges.clone();
    document.scenario.edges[0].link.weight = 5.into();
    document.scenario.edges.remove(1);
    document.save_as(&path, false).unwrap();
    assert!(text().contains("5), // backbone") && !text().contains("(1,3,7)"), "{}", text());
    document.scenario.edges = edges;
    document.save_as(&path, false).unwrap();
    assert_eq!(text(), before);
}

#[test]
fn what_the_links_cannot_do_is_refused() {
    let run = "lanesim run lab/flood.ron --set sim.rounds=true";
    let why = "flood.ron:2: the link between P1 and P2 has a delay, but under `sim.rounds`";
    assert_refused(run, &lab("edges: [(from: 1, to: 2, delay: 3000)],", &[]), why);
    let naming = r#"prefs: { "sim.topology": "file a" },"#;
    assert_refused(run, &lab(naming, &[("lab/a", "1 2 {'delay': 9}")]), why);

    for action in ["Cut(1, 3)", "CrashSending(nth: 1, to: [2, 3])", "Drop(from: 1, nth: 1, to: 3)"]
    {
        let event = format!("(at: Global(0), on: [1], action: {action})");
        let text = format!("Scenario(version: 1, edges: [(1, 2), (2, 3)], events: [{event}])");
        let why = "` needs a link between P1 and P3";
        assert_refused("lanesim run a.ron", &lab("", &[("a.ron", &text)]), why);
    }
}
