//! The readers of latency matrices.

use lanesim::cycles::*;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::warnings;

const SQUARE: &[u8] = b"a,b,c\n0,10,20\n10,0,30\n20,30,0";
const PAIRS: &[u8] = b"0 1 10\n0 2 20\n1 2 30\n2 3 5";
const KING: &[u8] = include_bytes!("cases/king.txt");
const TRIANGLE: &[u8] = include_bytes!("cases/triangle.bin");

/// The events of averaging over the matrix in `bytes`.
fn run(class: &str, bytes: &[u8], added: &str) -> Result<Vec<Event>> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("matrix"), bytes).unwrap();
    let mut config = Config::parse(
        "a.cfg",
        Some(folder.path()),
        &[include_bytes!("cases/routers.cfg"), added.as_bytes()].concat(),
    )?;
    for (key, text) in
        [("init.a", class), ("init.a.file", "matrix"), ("include.control", "out churn")]
    {
        config.set(key, text)?;
    }
    config.set("simulation.endtime", "400")?;
    Experiment::new(config, &Registry::stock())?.run().collect()
}

fn read(class: &str, bytes: &[u8]) -> Result<Vec<Event>> {
    run(class, bytes, "control.churn Shuffle\ncontrol.churn.at 0")
}

#[test]
fn a_king_file_reads_the_same_however_it_was_saved() {
    let (text, expected) = (str::from_utf8(KING).unwrap(), read("KingParser", KING).unwrap());
    let bare = text.split_once('\n').unwrap().1;
    for saved in
        [text.replace('\n', "\r\n\r\n"), text.replace(' ', "\t"), format!("\u{feff}{bare}")]
    {
        assert_eq!(read("KingParser", saved.as_bytes()).unwrap(), expected);
    }
    assert_ne!(read("KingParser", &[KING, b"2 1 90"].concat()).unwrap(), expected);
}

#[test]
fn a_wrong_file_is_refused_with_the_place_and_the_cause() {
    let king = |line: &str| ("KingParser", [KING, line.as_bytes()].concat());
    let text = |text: &str| ("KingParser", text.as_bytes().to_vec());
    let triangle = |bytes: &[u8]| ("TriangularMatrixParser", bytes.to_vec());
    let cases = [
        (king("1 2"), "matrix:12: expected two routers and a latency"),
        (king("1 2 0,5"), "matrix:12: `0,5` has a decimal comma"),
        (king("2 2 1"), "matrix:12: 2 and 2 are not two different routers from 1 to 4"),
        (king("0 5 1"), "matrix:12: 0 and 5 are not two different routers"),
        (king("1 2 NaN"), "matrix:12: `NaN` is not a latency"),
        (king("#N/A 2 5"), "matrix:12: `#N/A` is not a router's number"),
        (text("#REF!,#REF!,#REF!\n1,2,5"), "matrix:1: `#REF!` is not a router's number"),
        (text("node 1\nnode 2"), "matrix: there are no latencies"),
        (
            text("0 5 7 1\n5 0 9 1\n7 9 0"),
            "matrix:1: expected two routers and a latency, or a square",
        ),
        (text("0 5\nNaN 0"), "matrix:2: `NaN` is not a latency"),
        (text("0,5\n,,\n5"), "matrix:3: expected 2 numbers"),
        (text("1;2;0,5"), "matrix:1: `0,5` has a decimal comma"),
        (text("1 60000 5"), "matrix: 60000 routers exceed the limit"),
        (text("1 -2 5"), "matrix:1: `-2` is not a router's number"),
        (triangle(KING), "matrix: not a file from Java's ObjectOutputStream"),
        (triangle(&TRIANGLE[..20]), "matrix: the block at byte 4 is damaged or cut short"),
        (triangle(b"\xac\xed\0\x05\x77\x04\0\0\0\x03"), "it has 0 latencies, but 3 routers need 3"),
        (triangle(b"\xac\xed\0\x05\x7a\0\0\0\x04\x7f\0\0\0"), "exceed the limit of 20000"),
    ];
    for ((class, bytes), expected) in cases {
        let error = read(class, &bytes).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn every_form_of_a_matrix_reads_alike() {
    let expected = read("KingParser", b"node\nnode\nnode\n1 2 10\n1 3 20\n2 3 30").unwrap();
    assert!(warnings(&expected).is_empty());
    for text in [
        "1 2 10\n1 3 20\n2 3 30",
        "node1,node2,ms\n0,1,10\n0,2,20\n2,1,30\n1,2,30\n1,1,0",
        "0 10 20\n10 0 30\n20 30 0",
        "# ms\na;b;c\n0;10;20\n0;0;30\n0;0;0",
        "0\t-1\t20\n1e1\t0\t30\n-1\t\"30\"\t0",
    ] {
        assert_eq!(read("KingParser", text.as_bytes()).unwrap(), expected, "{text}");
    }
    let mean = read("KingParser", b"0 8 20\n12 0 30\n20 30 0").unwrap();
    assert!(mean.iter().filter(|it| !matches!(it, Event::Warning(_))).eq(&expected));
}

#[test]
fn what_may_be_misread_gets_a_warning() {
    for (text, expected) in [
        ("0 0.013\n0.013 0", "init.a: 1 of 1 latencies are 0"),
        ("1 4 9", "init.a: 5 of 6 latencies are 0"),
        ("1 2 1e10", "init.a: 1 of 1 latencies are cut"),
        ("0 8\n12 0", "init.a: 1 of 1 latencies differ by direction"),
        ("1 2 -1", "init.a: 1 of 1 latencies are negative"),
    ] {
        let events = read("KingParser", text.as_bytes()).unwrap();
        assert!(matches!(warnings(&events)[..], [it] if it.starts_with(expected)), "{text}");
    }
    let error = read("KingParser", b"1 2 -9").unwrap_err().to_string();
    assert!(error.contains("the matrix gives the negative delay -16"), "{error}");
    let unassigned = "include.init a c d\ncontrol.churn Shuffle\ncontrol.churn.at 0";
    let events = run("KingParser", b"1 2 9", unassigned).unwrap();
    assert!(matches!(warnings(&events)[..], [it] if it.starts_with("nodes without a router")));
}

#[test]
fn a_newcomer_needs_a_router_of_its_own() {
    let churn = "control.churn DynamicNetwork\ncontrol.churn.add 40\ncontrol.churn.at 5";
    assert!(run("KingParser", KING, churn).unwrap_err().to_string().contains("has no router"));
    let own = "control.churn.init.r UniformRouterAssignment\ncontrol.churn.init.r.protocol wire";
    run("KingParser", KING, &format!("{churn}\n{own}")).unwrap();
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_file_is_read_or_refused(
        (class, bytes) in select(&[("KingParser", KING), ("KingParser", SQUARE), ("KingParser", PAIRS), ("TriangularMatrixParser", TRIANGLE)][..]),
        edits in prop::collection::vec((any::<Index>(), select(&b"\0\x01\x77\x7a\xff -,.09e\n"[..]), 0..3usize), 1..4),
    ) {
        let mut bytes = bytes.to_vec();
        for (at, byte, copies) in edits {
            let at = at.index(bytes.len());
            bytes.splice(at..=at, vec![byte; copies]);
        }
        if let Err(error) = read(class, &bytes).map_err(|error| error.to_string()) {
            prop_assert!(error.contains("matrix") || error.starts_with("a.cfg:"), "{error}");
        }
    }
}
