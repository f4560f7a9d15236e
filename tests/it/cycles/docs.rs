//! The tables in the docs are those that the components declare.

use std::collections::HashMap;

use itertools::Itertools;
use lanesim::cycles::{Class, Registry, Setting};

use super::experiment;

const EXPERIMENTS: &str = include_str!("../../../docs/experiments.md");

fn table(settings: &[Setting]) -> String {
    let row = |Setting { var, default, .. }: &Setting| {
        format!("| `{}` | {default} | {} |\n", var.key, var.description)
    };
    format!("\n| Key | Default | Meaning |\n|---|---|---|\n{}", settings.iter().map(row).join(""))
}

/// The classes of one package. A parameter is described again only if it differs.
fn section(package: &str, classes: &[&Class]) -> String {
    let (mut text, mut latest) = (format!("### {package}\n\n"), HashMap::new());
    for alike in classes.chunk_by(|one, next| one.name == next.name) {
        let (class, roles) = (alike[0], alike.iter().map(|it| it.role).join(" or "));
        let (mut known, mut new) = (Vec::new(), String::new());
        for Setting { var, default, .. } in class.settings() {
            let line = format!("  - `{}` ({default}): {}\n", var.key, var.description);
            match latest.insert(var.key.clone(), line.clone()) {
                Some(earlier) if earlier == line => known.push(format!("`{}`", var.key)),
                _ => new += &line,
            }
        }
        let known = if known.is_empty() {
            String::new()
        } else {
            format!(" As above: {}.", known.join(", "))
        };
        text += &format!("- **{}**, {roles}. {}.{known}\n{new}", class.short_name(), class.about);
    }
    text
}

#[test]
fn every_class_is_documented_as_it_is_declared() {
    let registry = Registry::stock();
    let packages =
        registry.classes().iter().into_group_map_by(|it| it.name.rsplit_once('.').unwrap().0);
    let order = packages.keys().sorted_by_key(|it| (it.starts_with("example"), **it));
    let expected = order.map(|package| section(package, &packages[package])).join("\n");
    let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/components.md"));
    assert!(page.unwrap().ends_with(&expected), "docs/components.md should end with:\n{expected}");
}

#[test]
fn the_general_keys_and_schedules_are_documented() {
    for expected in [table(&Registry::general_settings()), table(&Registry::schedule_settings())] {
        assert!(EXPERIMENTS.contains(&expected), "docs/experiments.md should have:\n{expected}");
    }
}

#[test]
fn the_first_example_prints_what_the_docs_show() {
    let blocks: Vec<_> = EXPERIMENTS.split("```").skip(1).step_by(2).collect();
    let experiment = experiment(blocks[0]).unwrap();
    assert!(experiment.warnings().is_empty());
    let lines = experiment.run().filter_map(|event| match event.unwrap() {
        lanesim::cycles::Event::Line(line) if !line.is_empty() => Some(line + "\n"),
        _ => None,
    });
    let printed: String = lines.collect();
    assert!(blocks[1].ends_with(&printed), "{printed}");
}

#[test]
fn the_example_with_files_runs_without_a_warning() {
    let section = EXPERIMENTS.split("## Your own graph").nth(1).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let blocks = section.split("```").skip(1).step_by(2);
    for (name, text) in ["links.csv", "pings.txt", "own.cfg"].into_iter().zip(blocks) {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let ran = crate::common::lanesim_in(folder.path(), &["run", "own.cfg"]);
    assert!(ran.err.is_empty() && ran.out.contains("control.out: 9000 "), "{ran:?}");
}
