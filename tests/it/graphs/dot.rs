//! `--format dot`.

use super::{assert_refused, lab, output};

const EXPORT: &str = "lanesim run lab/flood.ron --format dot";

#[test]
fn an_export_has_the_links_and_the_marks_of_its_moment() {
    let folder = lab("edges: [(1, 2), (2, 3, 0.5), (from: 1, to: 3, delay: 9000, loss: 1)],", &[]);
    let links = |more| output(&format!("{EXPORT} {more} | grep -e --"), &folder);
    let marked = ", marked=true, penwidth=3, color=black";
    let expected = format!(
        "  1 -- 2 [weight=1, label=1{marked}]\n  2 -- 3 [weight=0.5, label=0.5{marked}]\n  \
         3 -- 1 [weight=1, label=1, delay=\"9000\", loss=1]\n"
    );
    assert_eq!(links(""), expected);
    assert_eq!(links("--to 100"), expected.replace(marked, ""));
}

#[test]
fn an_export_reads_back_as_the_same_run() {
    for fields in [
        r#"prefs: { "sim.process.num": 12, "sim.topology": "random 3" },"#,
        r#"prefs: { "sim.process.num": 6, "sim.topology": "ring", "sim.topology.shuffle": true },"#,
        r#"pids: [1, 5, 9], names: { 5: "a \"b\" \\N" }, edges: [(5, 1, -2.5), (from: 5, to: 9, delay: (1, 9))],"#,
    ] {
        let first = lab(fields, &[]);
        let dot = output(EXPORT, &first);
        let second = lab(r#"prefs: { "sim.topology": "file a.dot" },"#, &[("lab/a.dot", &dot)]);
        let log = "lanesim run lab/flood.ron";
        assert_eq!(output(log, &second), output(log, &first), "{dot}");
    }
}

#[test]
fn an_export_does_not_replace_the_graph_that_it_was_made_from() {
    let folder = lab(r#"prefs: { "sim.topology": "file a.dot" },"#, &[("lab/a.dot", "1 2")]);
    assert_refused("lanesim run lab/flood.ron -o lab/a.dot", &folder, "graph of the scenario");
    assert_eq!(output("cat lab/a.dot", &folder), "1 2");
}

#[test]
fn a_status_is_inside_its_node_and_does_not_read_back_as_a_name() {
    let folder = lab("", &[]);
    let dot = output("lanesim run ghs --format dot | tee a.dot", &folder);
    assert!(dot.contains(r#"6 [label="P6\nhalted", status="halted""#), "{dot}");
    let again = output(&format!("{EXPORT} --set 'sim.topology=file a.dot'"), &folder);
    assert!(again.contains(r#"6 [label="P6", "#), "{again}");
}
