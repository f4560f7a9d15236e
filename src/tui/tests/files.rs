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
    let mut tomorrow = User::start(&user.home, &[], Options::default());
    assert_eq!(tomorrow.sees("Recent files").keys("down down enter G").screen(80, 24), screen);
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
        .sees("already exists");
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
    let mut user = User::start(&home, &[], Options::default());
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
fn unsaved_work_is_offered_once_its_instance_is_gone() {
    let mut first = User::with_commit();
    let home = first.keys("S").home.clone();
    let file = recovery_files(&first).remove(0);
    let mode = |path: &PathBuf| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!([mode(&file), mode(&first.path("state"))], [0o600, 0o700]);

    let mut second = User::start(&home, &["commit.ron"], Options::default());
    second.misses("Restore").keys("S S q y");
    assert_eq!(recovery_files(&first), [file]);
    drop(first);

    User::start(&home, &[], Options::default()).sees("unsaved changes in commit").keys("n q");
    let mut third = User::start(&home, &[], Options::default());
    third.keys("y").sees("1 commit*").sees("seed 2").keys("w y");
    assert!(
        third.read("commit.ron").contains("// long enough") && recovery_files(&third).is_empty()
    );
}

#[test]
fn a_home_that_cannot_be_written_gets_one_warning() {
    let home = home(&[("commit.ron", COMMIT), ("state", "a file, where the folder should be")]);
    let mut user = User::start(&home, &["commit.ron"], Options::default());
    user.keys("S").sees("No recovery file").keys("S").misses("No recovery file").sees("seed 3");
}
