//! The two pages, held against the program.

use std::fs;

use crate::common::{blocks, follow};

const PYTHON: &str = include_str!("../../../docs/python.md");
const WIRE: &str = include_str!("../../../docs/wire.md");

#[test]
fn the_tutorial_goes_as_it_says_in_python() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(follow(PYTHON, &folder.path().join("mine.py")), [0, 0, 0, 1, 2, 0, 1, 0]);
    let names = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name());
    assert!(names.into_iter().all(|name| name != "__pycache__"));
}

#[test]
fn the_example_in_javascript_goes_as_it_says() {
    let folder = tempfile::tempdir().unwrap();
    for (language, text) in blocks(WIRE).filter(|(language, _)| ["js", "ron"].contains(language)) {
        fs::write(folder.path().join(format!("count.{language}")), text).unwrap();
    }
    assert_eq!(follow(WIRE, &folder.path().join("count.js")), [0, 1]);
}

#[test]
fn the_wire_and_python_have_all_that_the_engine_does() {
    let code = [
        include_str!("../../../src/script/program/context.rs"),
        include_str!("../../../src/script/program/properties.rs"),
    ];
    let arm = regex::Regex::new(r#"(?m)^ +\(?"(\w+)"(?:, \S+\))? =>"#).unwrap();
    let names = code.iter().flat_map(|code| arm.captures_iter(code)).map(|it| it[1].to_owned());
    let names = Vec::from_iter(names);
    assert!(names.len() > 50, "{names:?}");
    for name in &names {
        assert!(WIRE.contains(&format!("`[\"{name}\"")), "wire.md lacks {name}");
        assert!(lanesim::script::PYTHON.contains(&format!("(\"{name}\"")), "Python lacks {name}");
    }
    let classes = lanesim::script::ANNOTATIONS.split("---@class ");
    let classes = classes.filter(|it| it.starts_with("Context") || it.starts_with("View\n"));
    for field in classes.flat_map(|body| body.split("---@field ").skip(1)) {
        let name = field.split([' ', '?']).next().unwrap();
        let is_there = lanesim::script::PYTHON.contains(&format!("def {name}(self"));
        assert!(is_there || ["request", "listed_or_others"].contains(&name), "Python lacks {name}");
    }
}
