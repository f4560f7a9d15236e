//! The tables in the docs are those that the components declare.

use lanesim::cycles::{Registry, Setting};

use super::experiment;

const COMPONENTS: &str = include_str!("../../../docs/components.md");
const EXPERIMENTS: &str = include_str!("../../../docs/experiments.md");

fn table(settings: &[Setting]) -> String {
    let row = |Setting { var, default, .. }: &Setting| {
        format!("| `{}` | {default} | {} |\n", var.key, var.description)
    };
    let rows: String = settings.iter().map(row).collect();
    if rows.is_empty() {
        rows
    } else {
        format!("\n| Key | Default | Meaning |\n|---|---|---|\n{rows}")
    }
}

#[test]
fn every_class_is_documented_as_it_is_declared() {
    let sections = Registry::stock()
        .classes()
        .iter()
        .map(|class| {
            let (short, table) = (class.short_name(), table(&class.settings()));
            format!("### {short}\n\n`{}`, {}. {}.\n{table}", class.name, class.role, class.about)
        })
        .collect::<Vec<_>>();
    let expected = sections.join("\n");
    let (_, documented) = COMPONENTS.split_once("## Classes\n\n").unwrap();
    assert!(documented == expected, "docs/components.md should end with:\n{expected}");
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
