//! Graphs from files, and the reports on any graph.

use std::collections::BTreeSet;

use itertools::Itertools;
use lanesim::cycles::*;
use proptest::prelude::*;

use super::warnings;

const PRINTER: &str = "control.o GraphPrinter\ncontrol.o.format edgelist";

fn run(size: usize, file: &str, added: &str) -> Result<Vec<Event>> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("links"), file).unwrap();
    let text = format!(
        "network.size {size}\nsimulation.cycles 1\nprotocol.p IdleProtocol\ninit.w WireFromFile\n\
         init.w.protocol p\ninit.w.file links\ncontrol.o.protocol p\n{added}"
    );
    let config = Config::parse("a.cfg", Some(folder.path()), text.as_bytes())?;
    Experiment::new(config, &Registry::stock())?.run().collect()
}

fn links(events: &[Event]) -> String {
    let lines =
        events.iter().filter_map(|it| if let Event::Line(line) = it { Some(line) } else { None });
    lines.skip(4).join(",")
}

#[test]
fn every_form_of_a_graph_gives_the_same_links() {
    for file in [
        "0 1 2\n2 2\n2 3",
        "source,target\r\n0,1\r\n0,2\r\n2,2\r\n2,3",
        "0 1 {}\n0 2 {}\n2 2 {}\n2 3 {}",
        "% KONECT\n0 1\n0 2\n2 2\n2 3",
        "a b\na c\nc c\nc d",
        "digraph { 2 -> 2 -> 3; 0 -> {1 2} }",
    ] {
        let events = run(4, file, PRINTER).unwrap();
        assert_eq!((&*links(&events), warnings(&events)), ("0 1,0 2,2 2,2 3", vec![]), "{file}");
    }
    assert_eq!(links(&run(2, "graph { 0 -- 1 }", PRINTER).unwrap()), "0 1,1 0");
}

#[test]
fn what_may_be_misread_gets_a_warning_or_an_error() {
    for (file, expected) in [
        ("0 1 2\n1 2 1", "every line has 3 numbers"),
        ("0 1 0.5\n1 2 7", "its weights, delays and losses are left out"),
        ("0 1", "1 of the 3 nodes are in no link, such as index 2; the file fits `network.size 2`"),
        ("1 2", "such as index 0; the file seems to count from 1"),
        ("# none", "3 of the 3 nodes are in no link"),
        ("0 1\n1 2\n2 3\n-1 0", "skipped 2 of 4 links, for an index outside 0 to 2"),
    ] {
        let events = run(3, file, PRINTER).unwrap();
        assert!(matches!(warnings(&events)[..], [it] if it.contains(expected)), "{events:?}");
    }
    let events = run(3, "0 1 2\n1 2 1", &format!("{PRINTER}\ninit.w.k 1")).unwrap();
    assert_eq!((&*links(&events), warnings(&events)), ("0 1,1 2", vec![]));
    for (file, expected) in [
        ("0 1 2\n1 2 0.5", "links:2: `0.5` is not a node index; if it is a weight"),
        ("source,target\n0,1\nn/a,2", "links:3: `n/a` is no index"),
        ("#Nodes\n0 1\n#N/A 2", "links:3: `#N/A` is not a node index"),
        ("#DIV/0! 1\n1 2", "links:1: `#DIV/0!` is not a name"),
        ("0 1\n1 x", "links:2: `x` is not a node index"),
        ("source,target\n0,1\n1,", "links:3: expected two nodes"),
    ] {
        let error = run(3, file, PRINTER).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_failed_cell_among_values_is_no_comment() {
    let values =
        "protocol.v SingleValueHolder\ninit.v InitVectFromFile\n{\nprotocol v\nfile links\n}";
    let error = run(2, "0\n#DIV/0!\n1", &format!("{values}\n{PRINTER}")).unwrap_err().to_string();
    assert!(error.contains("links:2: `#DIV/0!` is not a number"), "{error}");
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_file_is_read_or_refused(file in r"(digraph \{)?([0-3a ,\n{}#.-]|->|99999999999){0,20}") {
        if let Err(error) = run(3, &file, PRINTER) {
            prop_assert!(error.to_string().contains("links:"), "{error}");
        }
    }

    #[test]
    fn clustering_and_path_length_are_those_of_their_definitions(
        size in 2..80_usize,
        extra in prop::collection::vec((0..12_usize, 0..80_usize), 0..90),
        count in 1..80_usize,
    ) {
        let mut pairs = (1..size).map(|node| (node - 1, node)).collect_vec();
        pairs.extend(extra.iter().map(|(a, b)| (a * 7 % size, b % size)));
        let mut peers = vec![BTreeSet::new(); size];
        for &(a, b) in &pairs {
            peers[a].insert(b);
            peers[b].insert(a);
        }
        let (mut clustering, mut hops, count) = (0.0, 0, count.min(size));
        for (node, own) in peers.iter().enumerate().take(count) {
            let linked = own.iter().array_combinations().filter(|[a, b]| peers[**a].contains(*b));
            let (linked, degree) = (linked.count() as f64, own.len() as f64);
            clustering += if own.len() == 1 { 1.0 } else { 2.0 * linked / degree / (degree - 1.0) };
            let (mut reached, mut level) = (BTreeSet::from([node]), vec![node]);
            while reached.len() < size {
                hops += size - reached.len();
                let next = level.iter().flat_map(|&it| &peers[it]).copied();
                level = next.filter(|&it| reached.insert(it)).collect();
            }
        }
        let file = pairs.iter().map(|(a, b)| format!("{a} {b}")).join("\n");
        let report = format!("control.o GraphStats\n{{\nundir\nnc {count}\nnl {count}\n}}");
        let value = |event| if let Event::Record(record) = event { Some(record.value) } else { None };
        let found = run(size, &file, &report).unwrap().into_iter().filter_map(value).collect_vec();
        prop_assert_eq!(found, [clustering / count as f64, hops as f64 / (count * (size - 1)) as f64]);
    }
}
