//! The README and the pages that it leads to.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::common::shell;

const README: &str = include_str!("../../README.md");

/// A page without its blocks of code.
fn prose(page: &Path) -> String {
    fs::read_to_string(page).unwrap().split("```").step_by(2).collect()
}

fn has_heading(page: &Path, anchor: &str) -> bool {
    prose(page).lines().filter(|line| line.starts_with('#')).any(|heading| {
        let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        words.replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "") == anchor
    })
}

#[test]
fn the_readme_names_every_page_and_every_link_leads_somewhere() {
    let mut pages = vec![PathBuf::from("README.md")];
    for file in fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path()) {
        assert!(README.contains(file.to_str().unwrap()), "the README lacks {file:?}");
        pages.extend(file.extension().is_some_and(|it| it == "md").then_some(file));
    }
    let link = Regex::new(r"\]\(([\w./-]*)#?([\w-]*)\)").unwrap();
    for page in &pages {
        for (text, [file, anchor]) in link.captures_iter(&prose(page)).map(|it| it.extract()) {
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_there = target.exists() && (anchor.is_empty() || has_heading(&target, anchor));
            assert!(is_there, "{page:?}: {text}");
        }
    }
}

#[test]
fn the_commands_of_the_readme_work_one_after_the_other() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("handed-in")).unwrap();
    let mut failing = Vec::new();
    for command in README.lines().filter_map(|line| line.strip_prefix("lanesim ")) {
        let verb = command.split(' ').next().unwrap();
        if verb == "grade" {
            shell("cp mutex.lua handed-in/ann.lua", folder.path());
        }
        // The others open the interface.
        if ["check", "new", "explore", "list", "run", "grade", "sweep"].contains(&verb) {
            let ran = shell(&format!("lanesim {command}"), folder.path());
            assert!(ran.status < 2, "{command}: {ran:?}");
            failing.extend((ran.status == 1).then_some(verb));
        }
    }
    assert_eq!(failing, ["check", "grade"]);
}
