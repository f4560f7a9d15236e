//! Saving never costs anybody their work.

use std::fs;
use std::path::PathBuf;

use lanesim::lanes::Scenario;
use lanesim::protocols::registry;
use lanesim::scenario::{Document, Error, Source};
use tempfile::{TempDir, tempdir};

use super::{load, open, vs_sim};

const LAB: &str = "// mine\n(version: 1, seed: 2)";

fn file(name: &str, bytes: impl AsRef<[u8]>) -> (TempDir, PathBuf) {
    let folder = tempdir().unwrap();
    let path = folder.path().join(name);
    fs::write(&path, bytes).unwrap();
    (folder, path)
}

#[test]
fn an_unedited_file_keeps_its_bytes() {
    let marked = format!("\u{feff}{LAB}\r\n");
    let utf16 = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [LAB.into(), marked.into_bytes(), utf16] {
        let (_folder, path) = file("lab.ron", &bytes);
        load(&path).save_as(&path, false).unwrap();
        assert_eq!(fs::read(&path).unwrap(), bytes);
    }
}

#[test]
fn each_save_builds_on_the_last() {
    let (_folder, path) = file("lab.ron", format!("\u{feff}{LAB}"));
    let mut document = load(&path);
    for seed in [3, 4] {
        document.scenario.seed = seed;
        assert!(document.is_modified());
        document.save_as(&path, false).unwrap();
        assert!(!document.is_modified());
    }
    assert_eq!(fs::read_to_string(&path).unwrap(), "\u{feff}// mine\n(version: 1, seed: 4)");
}

#[test]
fn an_edit_finds_its_process_however_the_pid_is_spelt() {
    for pid in ["2", "0x2", "2.0", "2e0"] {
        let text = format!(r#"(version: 1, processes: {{ {pid}: {{ "process.localtime": 5 }} }})"#);
        let mut document = open(&text);
        document.scenario.assign("2:process.localtime=9", &registry()).unwrap();
        assert_eq!(document.text(), text.replace('5', "9"));
    }
}

#[test]
fn the_view_is_saved_but_is_no_unsaved_change() {
    let mut document = open(LAB);
    document.scenario.assign("sim.clock.speed=4", &registry()).unwrap();
    assert!(!document.is_modified() && document.text().contains("sim.clock.speed"));
    document.scenario.assign("sim.seconds=4", &registry()).unwrap();
    assert!(document.is_modified());
}

#[test]
fn other_peoples_work_is_replaced_only_when_asked() {
    let (folder, path) = file("lab.ron", LAB);
    let (mut document, other) = (load(&path), folder.path().join("other.ron"));
    for (path, error) in
        [(&path, Error::ChangedOnDisk(path.clone())), (&other, Error::Exists(other.clone()))]
    {
        fs::write(path, "theirs").unwrap();
        assert_eq!(document.save_as(path, false), Err(error));
        assert_eq!(fs::read_to_string(path).unwrap(), "theirs");
        document.save_as(path, true).unwrap();
        assert_eq!(fs::read_to_string(path).unwrap(), LAB);
    }
    assert_eq!(document.path(), Some(&*other));
}

#[test]
fn a_failed_save_changes_nothing() {
    let (folder, path) = file("lab.ron", LAB);
    let mut document = load(&path);
    document.scenario.seed = 3;
    let error = document.save_as(&folder.path().join("none/lab.ron"), true).unwrap_err();
    assert!(error.to_string().contains("none/lab.ron: cannot save"), "{error}");
    assert!(document.is_modified() && document.path() == Some(&path));
}

#[test]
fn imports_and_examples_need_a_new_name() {
    let bytes = vs_sim::sample().bytes();
    let (folder, path) = file("lab.dat", &bytes);
    let example = Document::open(Source::find("ping-pong").unwrap(), &registry()).unwrap();
    for mut document in [load(&path), example, Document::new(Scenario::default(), &registry())] {
        assert_eq!(document.path(), None);
        assert!(document.save_as(&path, true).is_err());
        let new = folder.path().join("new.ron");
        document.save_as(&new, true).unwrap();
        assert_eq!(load(&new).scenario, document.scenario);
    }
    let link = folder.path().join("link.ron");
    std::os::unix::fs::symlink(&path, &link).unwrap();
    assert!(load(&path).save_as(&link, true).is_err());
    assert_eq!(fs::read(&path).unwrap(), bytes);
}

#[test]
fn recovered_work_is_unsaved_and_asks_before_it_overwrites() {
    let (_folder, path) = file("lab.ron", LAB);
    let mut lost = load(&path);
    lost.scenario.seed = 3;
    let mut found =
        Document::recover(&lost.text(), lost.original().as_deref(), &registry()).unwrap();
    assert!(found.is_modified());
    assert_eq!(found.save_as(&path, false), Err(Error::ChangedOnDisk(path.clone())));
    found.save_as(&path, true).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), LAB.replace('2', "3"));

    let example = Document::open(Source::find("ping-pong").unwrap(), &registry()).unwrap();
    let found = Document::recover(&example.text(), example.original().as_deref(), &registry());
    assert_eq!(found.unwrap().path(), None);
}
