//! Saving, opening, exporting and recovery: no work is lost.

use std::os::unix::fs::PermissionsExt;

use super::*;
use crate::tui::app::Request;

fn recovery_files(user: &User) -> Vec<PathBuf> {
    let paths = fs::read_dir(user.path("state")).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| !path.ends_with("recent.json")).collect()
}

#[test]
fn a_saved_run_comes_back_with_its_comments() {
    let mut user = User::with_commit();
    let screen = user.keys("p / 'outage enter '40 enter esc esc S w G").screen(80, 24);
    assert!(user.read("commit.ron").contains("// long enough"));
    let mut tomorrow = User::open(&user.home, &[]);
    assert_eq!(tomorrow.sees("Recent files").keys("end enter G").screen(80, 24), screen);
}

#[test]
fn no_file_is_overwritten_unasked() {
    let mut user = User::with_commit();
    fs::write(user.path("commit.ron"), "theirs").unwrap();
    fs::write(user.path("other.ron"), "other").unwrap();
    user.keys("S w").sees("has changed on disk").keys("enter");
    user.keys("W '~/other enter")
        .sees("already exists")
        .keys("n x enter '~/other.ron enter")
        .sees("is a scenario");
    user.keys("esc W '~/notes.txt enter").sees("not be opened again").keys("esc");
    assert_eq!([user.read("commit.ron"), user.read("other.ron")], ["theirs", "other"]);
    assert!(user.keys("w y").misses("commit*").read("commit.ron").contains("seed: 2"));
}

#[test]
fn a_failed_save_says_why_and_keeps_the_work() {
    let mut user = User::with_commit();
    user.keys("S W '~/missing/new.ron enter").sees("cannot save").sees("commit*").keys("esc");
    if std::path::Path::new("/dev/full").exists() {
        std::os::unix::fs::symlink("/dev/full", user.path("full.ron")).unwrap();
        user.keys("W '~/full.ron enter").sees("No space left").sees("commit*");
    }
    assert_eq!(user.read("commit.ron"), COMMIT);
    assert_eq!(recovery_files(&user).len(), 1);
}

#[test]
fn quitting_asks_only_about_unsaved_changes() {
    assert_eq!(User::with_commit().keys("+ z v esc q").app.request, Some(Request::Quit));
    let mut user = User::with_commit();
    assert_eq!(
        user.keys("S ctrl-c").sees("unsaved changes in commit").keys("esc esc").app.request,
        None
    );
    assert_eq!(user.keys("t q s").app.request, Some(Request::Quit));
    assert!(user.read("commit.ron").contains("seed: 2") && recovery_files(&user).is_empty());
}

#[test]
fn paths_are_completed() {
    let home = home(&[("lab-one.ron", COMMIT), ("lab-two.ron", "Scenario(version: 1, sed: 1)")]);
    let mut user = User::open(&home, &[]);
    user.keys("o '~/l tab").sees("lab-one.ron  lab-two.ron").keys("t tab enter").sees("`sed`");
    user.keys("ctrl-u '~/lab-o tab enter").sees("1 lab-one").misses("2 start");
}

#[test]
fn an_export_holds_what_is_on_screen() {
    let mut user = User::with_commit();
    user.keys("x 'the_log enter enter g '3s enter x 'the_log enter '~/early enter");
    let (whole, early) = (user.read("commit.log"), user.read("early.log"));
    assert!(whole.starts_with(&early) && early.contains("P1 crash") && !early.contains("recover"));
    assert!(whole.contains("recover"));
}

#[test]
fn a_drawing_is_of_the_view_on_screen_with_the_chosen_parts() {
    let mut user = User::with_commit();
    let whole = user.keys("x 'tikz enter enter").read("commit.tex");
    assert!(["A commit", "0s}", "{crash}"].iter().all(|part| whole.contains(part)));
    user.keys("x 'title enter down enter down down enter down down enter '0 enter").sees("4 to 72");
    let bare = user.keys("'20 enter").sees("20 pt").keys("enter enter").read("commit.svg");
    assert!(bare.contains(">P1<") && bare.contains(">commit<"));
    assert!([">A commit</text", "0s<", ">crash<"].iter().all(|part| !bare.contains(part)));
    user.keys("x 'stamps enter").sees("Lamport").keys("enter enter").sees("to fill in");
    assert!(user.keys("home enter '~/blank enter").read("blank.svg").contains("<rect x="));
    assert!(user.keys("3 x enter '~/states enter").read("states.svg").contains(">status<"));
}

#[test]
fn unsaved_work_is_offered_once_its_instance_is_gone() {
    let mut first = User::with_commit();
    let home = first.keys("S").home.clone();
    let file = recovery_files(&first).remove(0);
    let mode = |path: &PathBuf| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!([mode(&file), mode(&first.path("state"))], [0o600, 0o700]);

    let mut second = User::open(&home, &["commit.ron"]);
    second.misses("Restore").keys("S S q y");
    assert_eq!(recovery_files(&first), [file]);
    drop(first);

    User::open(&home, &[]).sees("unsaved changes in commit").keys("n q");
    let mut third = User::open(&home, &[]);
    third.keys("y").sees("1 commit*").sees("seed 2").keys("w");
    assert!(
        third.read("commit.ron").contains("// long enough") && recovery_files(&third).is_empty()
    );
}

#[test]
fn a_home_that_cannot_be_written_gets_one_warning() {
    let home = home(&[("commit.ron", COMMIT), ("state", "a file, where the folder should be")]);
    let mut user = User::open(&home, &["commit.ron"]);
    user.keys("S").sees("No recovery file").keys("S").misses("No recovery file").sees("seed 3");
}

#[test]
fn recovered_work_takes_the_tab_of_its_file_and_asks_only_if_that_has_changed() {
    for ((name, text), is_touched) in
        itertools::iproduct!([("commit.ron", COMMIT), ("average.cfg", AVERAGE)], [false, true])
    {
        let home = User::with_file(name, text).keys("S").home.clone();
        // It dies once more, before the recovered work is saved.
        User::open(&home, &[]).keys("y S");
        if is_touched {
            fs::write(home.path().join(name), format!("{text}\n")).unwrap();
        }
        let mut user = User::open(&home, &[name]);
        assert_eq!(user.keys("y").sees("seed 3").app.tabs.len(), 1);
        user.keys("w").sees(if is_touched { "has changed on disk" } else { "Saved" });
    }
}

#[test]
fn a_recovery_file_of_the_first_release_is_restored() {
    let home = home(&[("commit.ron", COMMIT)]);
    let header = r#"{"origin":"~/commit.ron","name":"commit","is_experiment":false}"#;
    let header = header.replace('~', home.path().to_str().unwrap());
    let text = COMMIT.replace("version: 1,", "version: 1, seed: 7,");
    fs::create_dir(home.path().join("state")).unwrap();
    fs::write(home.path().join("state/unsaved-old"), format!("{header}\n{text}")).unwrap();
    User::open(&home, &[]).keys("y").sees("1 commit*").sees("seed 7");
}

#[test]
fn a_file_is_opened_only_once() {
    let mut user = User::with_commit();
    fs::write(user.path("commit.ron"), COMMIT.replace("A commit", "Edited")).unwrap();
    user.keys("o '~/./commit.ron enter").sees("Edited");
    user.keys("S o '~/commit.ron enter").sees("open already").sees("seed 2");
    assert_eq!(user.app.tabs.len(), 1);
}

#[test]
fn an_export_replaces_no_input_and_is_what_its_name_says() {
    let inputs = [("commit.ron", COMMIT), ("peers.txt", AVERAGE), ("my.lua", ""), ("old.DAT", "")];
    let mut user = User::open(&home(&inputs), &["peers.txt", "commit.ron"]);
    std::os::unix::fs::symlink(user.path("my.lua"), user.path("link.log")).unwrap();
    user.keys("] x 'the_log enter");
    for name in ["commit.ron", "peers.txt", "my.lua", "old.DAT", "link.log"] {
        user.keys(&format!("ctrl-u '~/{name} enter")).sees("Choose another name");
    }
    for name in ["x.pdf", "x.png", "x.SVG", "new.cfg"] {
        assert!(!user.keys(&format!("ctrl-u '~/{name} enter")).sees(".log").path(name).exists());
    }
    assert!(inputs.iter().all(|(name, text)| user.read(name) == *text));
    assert!(user.keys("esc x enter '~/x.SVG enter").read("x.SVG").starts_with("<svg"));
}

#[test]
fn an_export_spares_the_graph_that_its_scenario_reads() {
    let scenario = r#"Scenario(version: 1, prefs: { "sim.topology": "file g.dot" })"#;
    let graph = "graph { 1 -- 2 } // mine";
    let mut user = User::open(&home(&[("g.ron", scenario), ("g.dot", graph)]), &["g.ron"]);
    user.keys("x 'dot enter enter").sees("Choose another name");
    assert!(user.keys("ctrl-u '~/copy.gv enter").read("copy.gv").contains("--"));
    assert_eq!(user.read("g.dot"), graph);
}

#[test]
fn the_exported_log_is_the_filtered_one() {
    let mut user = User::with_commit();
    user.keys("G b 'AskVote enter esc esc / 'recv.*Vote enter").sees("2 of ").sees("and 2 hidden");
    let log = user.keys("x 'the_log enter enter").read("commit.log");
    assert_eq!(log.lines().map(|line| line.contains("P2 recv")).collect_vec(), [true, true]);
}

#[test]
fn an_export_says_that_its_run_stopped_early() {
    let script =
        "local mine = protocol { name = 'mine' }\nfunction mine.on_start() error('oops') end";
    let scenario = r#"Scenario(version: 1, scripts: ["mine.lua"], events: [
        (at: Global(0), action: Activate("mine", Peer)), (at: Global(9), action: Start("mine"))])"#;
    for (travel, format) in itertools::iproduct!(["", "G"], ["svg", "the_log"]) {
        let home = home(&[("mine.ron", scenario), ("mine.lua", script)]);
        let mut user = User::open(&home, &["mine.ron"]);
        let news =
            user.keys(&format!("{travel} x '{format} enter enter")).app.notice.take().unwrap();
        assert!(
            news.is_error && news.text.contains("but the run stopped at 0.009s"),
            "{}",
            news.text
        );
    }
}

#[test]
fn the_keys_work_during_an_export_and_can_cancel_it() {
    for stop in [&["esc"][..], &["q", "q"]] {
        let mut user = example("relay", &["sim.seconds=99999999"]);
        user.keys("x enter '~/long.svg");
        ["enter", "v"].iter().for_each(|key| user.app.press(key.parse().unwrap()));
        user.sees("exporting…").sees("Lamport");
        stop.iter().for_each(|key| user.app.press(key.parse().unwrap()));
        assert!(user.app.exports.is_empty());
        assert_eq!(fs::read_dir(user.home.path()).unwrap().count(), 0);
    }
    let mut user = User::with_commit();
    user.keys("x enter").app.press("enter".parse().unwrap());
    assert_eq!(user.keys("q").app.request, Some(Request::Quit));
    assert!(user.read("commit.svg").ends_with("</svg>\n"));
}

#[test]
fn pasted_text_is_never_keys() {
    let mut user = User::with_commit();
    user.keys("S").app.paste("query\n");
    user.sees("Nothing here takes").keys("q").app.paste("y");
    assert!(user.app.request.is_none() && recovery_files(&user).len() == 1);
    user.keys("esc g").app.paste("2.6s\r\n");
    user.sees("‖ 0.000s").keys("enter / 'P1").app.paste("\ncrash|P1\tcrash");
    user.wait(0).sees("/P1crash|P1 crash  1 of").keys("esc p").app.paste("outage");
    user.sees("message.prob.outage").misses("sim.seconds");
}
