//! A scenario's scripts are found wherever it goes.

use std::fs;
use std::os::unix::fs::symlink;

use lanesim::protocols::registry;
use lanesim::scenario::{Document, Kind, examples};
use tempfile::tempdir;

use super::{VERSION_1, load, refusal};

const MINE: &str = include_str!("../saved/0.1.0/mine.lua");

#[test]
fn a_script_is_reloaded_or_else_kept() {
    let folder = tempdir().unwrap();
    let (path, script) = (folder.path().join("lab.ron"), folder.path().join("mine.lua"));
    fs::write(&path, VERSION_1).unwrap();
    fs::write(&script, MINE).unwrap();
    let mut document = load(&path);

    fs::write(&script, "\n\nend").unwrap();
    let error = document.reload_scripts().unwrap_err().to_string();
    assert!(error.contains("mine.lua:3:"), "{error}");
    document.setup().unwrap();

    fs::write(&script, MINE.replace("mine", "yours")).unwrap();
    document.reload_scripts().unwrap();
    assert!(document.registry().find("yours").is_ok() && document.registry().find("mine").is_err());
}

#[test]
fn a_scenario_saved_elsewhere_finds_the_same_script() {
    let folder = tempdir().unwrap();
    let at = |path| folder.path().join(path);
    fs::create_dir_all(at("deep/down")).unwrap();
    symlink(at("deep/down"), at("link")).unwrap();
    fs::write(at("lab.ron"), VERSION_1).unwrap();
    fs::write(at("mine.lua"), MINE).unwrap();
    let mut document = load(&at("lab.ron"));
    for (path, script) in [("link/lab.ron", "../../mine.lua"), ("back.ron", "mine.lua")] {
        document.save_as(&at(path), false).unwrap();
        assert_eq!(load(&at(path)).text(), VERSION_1.replace("mine.lua", script));
        assert!(!document.is_modified());
    }
}

#[test]
fn an_example_takes_its_script_along_but_replaces_none() {
    let sources = examples().map(|example| example.source).filter(|it| it.kind() == Kind::Scenario);
    let mut documents = sources.map(|source| Document::open(source, &registry()).unwrap());
    let example = documents.find(|document| !document.scenario.scripts.is_empty()).unwrap();
    let folder = tempdir().unwrap();
    let (first, second) = (folder.path().join("first.ron"), folder.path().join("second.ron"));
    example.clone().save_as(&first, false).unwrap();
    load(&first).setup().unwrap();

    let script = folder.path().join(&load(&first).scenario.scripts[0]);
    fs::write(&script, "-- my answer").unwrap();
    assert!(example.clone().save_as(&second, true).is_err() && !second.exists());
    assert_eq!(fs::read_to_string(&script).unwrap(), "-- my answer");
}

#[test]
fn only_scripts_with_distinct_protocols_are_loaded() {
    let folder = tempdir().unwrap();
    let at = |path| folder.path().join(path);
    fs::write(at("diary.txt"), "private").unwrap();
    symlink(at("diary.txt"), at("link.lua")).unwrap();
    fs::create_dir(at("folder.lua")).unwrap();
    let refused = |list: &[&str]| {
        refusal(at("lab.ron").to_str().unwrap(), format!("(version: 1,\nscripts: {list:?})"))
    };
    assert!(refused(&["diary.txt"]).contains("diary.txt: a script must end in .lua or .py"));
    for name in ["link.lua", "folder.lua"] {
        let expected = format!("lab.ron:2: cannot read the script {name}: not a regular file");
        assert!(refused(&[name]).contains(&expected), "{name}");
    }
    fs::write(at("a.lua"), MINE).unwrap();
    fs::write(at("b.lua"), MINE).unwrap();
    assert!(refused(&["a.lua", "b.lua"]).ends_with("a.lua and b.lua both declare `mine`"));
}
