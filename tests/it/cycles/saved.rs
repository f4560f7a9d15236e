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
        ("lanesim sweep a.cfg --vary init.net.k=1,1,2,1 --seeds 2", "", &["", "--summary"]),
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
fn shards_are_joined_although_runs_have_no_figures() {
    let scenario =
        "lanesim sweep ping-pong --vary message.prob.outage=100,0,99.9,1,99.99 --seeds 2";
    let experiment = "lanesim sweep a.cfg --vary simulation.cycles=1,5,2,4,3 --seeds 2";
    for (sweep, statistic) in [(scenario, "messages.Pong"), (experiment, "min:3")] {
        let folder = with_shards(&format!("{sweep} --stat {statistic}"), "");
        let run =
            |start, flags| shell(&format!("{start} --stat {statistic} {flags}"), folder.path());
        assert_eq!(run(sweep, "").out.lines().count(), 5);
        for flags in ["", "--summary"] {
            let joined = run("lanesim sweep p?.csv", flags);
            assert_eq!((joined.status, joined.out), (0, run(sweep, flags).out), "{}", joined.err);
        }
        let lacking = run("lanesim sweep p[1-3].csv", "");
        assert!(lacking.err.ends_with("the last shard is lacking\n"), "{lacking:?}");
    }
}

#[test]
fn a_missing_last_shard_is_refused() {
    let folder = with_shards("lanesim sweep a.cfg --vary init.net.k=1:4 --seeds 2", "");
    let ran = shell("lanesim sweep p1.csv p3.csv p2.csv --plot max", folder.path());
    let expected = "p3.csv: run 7 is missing after it, as the sweep has 8 runs";
    assert!(ran.status == 2 && ran.err.contains(expected) && ran.out.is_empty(), "{ran:?}");
}

#[test]
fn shards_without_a_mark_are_joined_with_a_caveat() {
    let sweep = "lanesim sweep a.cfg --vary init.net.k=1:4 --seeds 2";
    let folder = with_shards(sweep, "");
    let run = |command: &str| shell(command, folder.path());
    run("for k in 1 2 3 4; do grep -v rows p$k.csv | cut -d, -f1-8 > old$k.csv; done");
    run("cat old1.csv p2.csv old3.csv p4.csv > mixed.csv");
    for (parts, caveat) in [
        ("old?.csv", "old4.csv; a table does not say whether later shards exist\n"),
        ("old1.csv p[2-4].csv", "p4.csv; old1.csv does not say which sweep it is from\n"),
        ("mixed.csv", "mixed.csv; mixed.csv does not say which sweep it is from\n"),
        ("p?.csv", "p4.csv\n"),
    ] {
        let ran = run(&format!("lanesim sweep {parts}"));
        assert!(ran.out == run(sweep).out && ran.err.ends_with(caveat), "{ran:?}");
    }
    let ran = run("lanesim sweep old[1-3].csv --plot max");
    assert!(ran.status == 0 && ran.err.contains("read runs 1 to 6 from old1.csv,"), "{ran:?}");
    assert!(ran.out.starts_with("old1.csv and 2 more\n"), "{ran:?}");
    let ran = run(
        "head -n 1 old4.csv > cut.csv; grep ^7, old4.csv >> cut.csv; lanesim sweep old[1-3].csv cut.csv",
    );
    assert!(ran.status == 2 && ran.err.contains("is the last part lacking?"), "{ran:?}");
}

#[test]
fn only_shards_of_one_sweep_are_joined() {
    let experiment = "sweep x.cfg --set network.size=40 --vary protocol.rumour.k=1,2 --seeds 2";
    let scenario = "sweep mine.ron --vary message.prob.outage=0,9 --seeds 2";
    for (sweep, change, flags, is_same) in [
        (experiment, "echo '# A comment' >> x.cfg", "", true),
        (experiment, "mkdir far; cp x.cfg *.lua far; cd far", "", true),
        (experiment, "echo 'simulation.cycles 3' >> x.cfg", "", false),
        (experiment, "echo 'local unused' >> Rumour.lua", "", false),
        (experiment, "true", "--set network.size=41", false),
        (experiment, "true", "--seed 7", false),
        (experiment, "true", "--stat spreading", false),
        (scenario, "echo '// A comment' >> mine.ron", "", true),
        (scenario, "echo '-- Another version' >> mine.lua", "", false),
        (scenario, "true", "--set sim.seconds=77", false),
        (scenario, "true", "--seed 7", false),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let run = |command: &str| shell(command, folder.path());
        run(&format!(
            "lanesim new x --from rumour; lanesim new mine; lanesim {sweep} --shard 1/2 -o a.csv"
        ));
        run(&format!("({change}; lanesim {sweep} {flags} --shard 2/2) > b.csv"));
        let ran = run("lanesim sweep a.csv b.csv");
        let is_refused =
            ran.status == 2 && ran.err.contains("b.csv: line 2: this is from another sweep");
        assert!(if is_same { ran.status == 0 } else { is_refused }, "{change} {flags}: {ran:?}");
    }
    let folder = with_shards(SWEEP, "");
    let other = SWEEP.replace("30,10", "30,11");
    let both = format!("{other} --shard 4/4 | cat p[1-3].csv - > all.csv; lanesim sweep all.csv");
    let ran = shell(&both, folder.path());
    assert!(ran.status == 2 && ran.err.contains("from another sweep than all.csv"), "{ran:?}");
}

#[test]
fn tables_that_are_not_one_whole_sweep_are_refused() {
    let folder = with_shards(SWEEP, "control.out.step 2");
    let spoil = "sed -E '3s/,[^,]*(,[^,]*)$/,x\\1/' p1.csv > word.csv; sed 1s/k/j/ p2.csv > other.csv; \
        sed 's/ runs//' p1.csv > mark.csv; sed '3s/,[^,]*$//' p1.csv > short.csv";
    shell(&format!("{spoil}; {SWEEP} --summary -o summary.csv"), folder.path());
    for (rest, expected) in [
        ("p1.csv p3.csv p4.csv", "p3.csv: run 5 is missing before run 10"),
        ("p1.csv p2.csv p3.csv", "the last shard is lacking"),
        ("short.csv", "short.csv: line 3: expected 11 cells, not 10"),
        ("mark.csv", "is no mark of a sweep"),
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

#[test]
fn a_shard_that_has_been_changed_is_refused_with_the_cause() {
    let sweep = "lanesim sweep chang-roberts --vary process.clock.variance=0.0,0.1 --seeds 4";
    let folder = with_shards(&format!("{sweep} --stat sent,messages"), "");
    let join = |change| {
        let join = "lanesim sweep p[134].csv x.csv --summary";
        shell(&format!("({change}) < p2.csv > x.csv; {join}"), folder.path())
    };
    for (change, expected) in [
        ("sed '$d'", "x.csv: line 5: run 4: its last row is missing"),
        ("sed 4d", "x.csv: line 2: run 3: its last row is missing"),
        ("sed 3d", "run 3: it has 1 rows of figures, but 2 were written"),
        ("sed 3p", "run 3: it has 3 rows of figures, but 2 were written"),
        ("sed s/,0.0,/,0,/", "run 3: its values `0` are not those written; a spreadsheet"),
        ("read h; echo $h; sort -t, -k4", "run 3: it has 0 rows"),
        ("tr , ';'", "x.csv: its columns are not those of p1.csv; it needs commas"),
    ] {
        let ran = join(change);
        assert!(ran.status == 2 && ran.err.contains(expected), "{change}: {ran:?}");
    }
    let whole = shell(&format!("{sweep} --stat sent,messages --summary"), folder.path());
    for harmless in ["cat; echo ,,,,,", "awk '{ print $0 \"\\r\"; print \",,,,,\" }'"] {
        assert_eq!(join(harmless).out, whole.out, "{harmless}");
    }
}
