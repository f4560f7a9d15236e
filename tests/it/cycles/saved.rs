//! `lanesim sweep` on the tables that it has written.

use super::{AVERAGE, OBSERVER, folder_with};
use crate::common::shell;

const SWEEP: &str = "lanesim sweep a.cfg --vary init.net.k=1:3 --with init.values.max=7:9 --vary network.size=30,10 --seeds 3";

fn with_shards(sweep: &str, added: &str) -> tempfile::TempDir {
    let folder = folder_with(&format!("{AVERAGE}{OBSERVER}{added}"));
    let ran = shell(
        &format!("for k in 1 2 3 4; do {sweep} --shard $k/4 -o p$k.csv; done"),
        folder.path(),
    );
    assert!(folder.path().join("p4.csv").exists(), "{ran:?}");
    folder
}

#[test]
fn shards_give_what_the_whole_sweep_gives() {
    let rounds = "range.0 init.net.k;1,2\nsimulation.experiments 3";
    let scenario = "lanesim sweep one-phase-commit --vary message.prob.outage=0,50 --seeds 5";
    for (sweep, added, uses) in [
        (SWEEP, "", &["", "--summary", "--plot variance:factor", "--plot max --against cycle"][..]),
        (
            &format!("{SWEEP} --stat min,min:last,max:factor"),
            "",
            &["--summary --stat min:last,max:factor"],
        ),
        ("lanesim sweep a.cfg --vary init.values.min=-2*3,1,2,3", "", &["", "--plot min"]),
        ("lanesim sweep a.cfg", rounds, &["--summary"]),
        (scenario, "", &["--summary"]),
    ] {
        let folder = with_shards(sweep, added);
        let sweep = sweep.split(" --stat").next().unwrap();
        for flags in uses {
            let title = if flags.contains("--plot") { "--label title=" } else { "" };
            let [whole, joined] =
                [sweep, "cat p2.csv p1.csv > both.csv; lanesim sweep p4.csv both.csv p3.csv"]
                    .map(|start| shell(&format!("{start} {flags} {title}"), folder.path()));
            assert!(whole.out.lines().count() > 5, "{whole:?}");
            assert_eq!((joined.status, joined.out), (whole.status, whole.out), "{}", joined.err);
        }
    }
}

#[test]
fn a_missing_last_shard_shows_in_what_was_read() {
    let folder = with_shards("lanesim sweep a.cfg --vary init.net.k=1:4 --seeds 2", "");
    let ran = shell("lanesim sweep p1.csv p2.csv p3.csv --plot max", folder.path());
    let expected = "read runs 1 to 6 from p1.csv, p2.csv, p3.csv;";
    assert!(ran.status == 0 && ran.err.contains(expected), "{ran:?}");
    assert!(ran.out.starts_with("p1.csv and 2 more\n"), "{ran:?}");
}

#[test]
fn tables_that_are_not_one_whole_sweep_are_refused() {
    let folder = with_shards(SWEEP, "control.out.step 2");
    let spoil = "sed '3s/,[^,]*$/,x/' p1.csv > word.csv; sed 1s/k/j/ p2.csv > other.csv";
    shell(&format!("{spoil}; {SWEEP} --summary -o summary.csv"), folder.path());
    for (rest, expected) in [
        ("p1.csv p3.csv p4.csv", "run 5 is missing"),
        ("p1.csv p2.csv p3.csv", "is the last part lacking?"),
        ("p1.csv p1.csv", "p1.csv: line 2: run 1 is there twice"),
        ("p1.csv other.csv", "other.csv: its columns are not those of p1.csv"),
        ("word.csv p[2-4].csv", "word.csv: line 3: `x` is no number for `value`"),
        ("summary.csv", "without --summary"),
        ("p?.csv --seeds 2", "holds runs that are done"),
        ("p?.csv -o p3.csv", "p3.csv is the input"),
        ("p?.csv --stat variance:factor", "cycles or times"),
        ("a.cfg --shard 1/2 --plot max", "lanesim sweep part-*.csv"),
        ("a.cfg SIZE=3", "--set or --vary"),
    ] {
        let ran = shell(&format!("lanesim sweep {rest}"), folder.path());
        assert!(ran.status == 2 && ran.err.contains(expected), "{ran:?}");
    }
}
