//! `lanesim list`: what there is to run, and what can be set.

use std::fmt::Display;

use eyre::{Result, ensure};
use itertools::Itertools;

use super::pipe::print;
use crate::Library;
use crate::cycles::{self, Setting};
use crate::lanes::{Definition, Registry, Scenario};
use crate::prefs::Var;
use crate::scenario::examples;

#[derive(clap::Args)]
pub struct Args {
    /// List only what mentions all these words
    words: Vec<String>,
}

/// One thing in the list, on one or more lines.
struct Item {
    heading: String,
    text: String,
}

pub fn run(args: &Args, library: &Library) -> Result<()> {
    let is_wanted = |item: &Item| {
        let text = format!("{} {}", item.heading, item.text).to_lowercase();
        args.words.iter().all(|word| text.contains(&word.to_lowercase()))
    };
    let found: Vec<_> = items(library).into_iter().filter(is_wanted).collect();
    ensure!(!found.is_empty(), "nothing mentions `{}`; try `lanesim list`", args.words.join(" "));
    let groups = found.chunk_by(|one, next| one.heading == next.heading).map(|group| {
        format!("{}\n{}\n", group[0].heading, group.iter().map(|item| &item.text).format("\n"))
    });
    print(|out| Ok(write!(out, "{}", groups.format("\n"))?))
}

fn items(library: &Library) -> Vec<Item> {
    let mut items = Vec::new();
    let mut add = |heading: &str, text| items.push(Item { heading: heading.to_owned(), text });
    for example in examples() {
        let title = example.source.title();
        add(&format!("Examples: {}", example.topic), format!("  {:<27} {title}", example.name));
    }
    for var in Scenario::default().variables(&Registry::default()) {
        add("Variables of every scenario", variable("  ", &var, &var.default));
    }
    for definition in library.protocols.iter() {
        add("Protocols", protocol(definition));
    }
    for key in cycles::Registry::general_settings() {
        add("Keys of every experiment", setting("  ", &key));
    }
    for key in cycles::Registry::schedule_settings() {
        add("Schedule of a control or a cycle protocol", setting("  ", &key));
    }
    for class in library.components.classes() {
        let head = format!("  {} ({})\n    {}", class.name, class.role, class.about);
        let settings = class.settings().into_iter().map(|key| setting("    ", &key));
        add("Components of experiments", [head].into_iter().chain(settings).join("\n"));
    }
    items
}

fn protocol(definition: &Definition) -> String {
    let Definition { name, description, roles, starter, .. } = definition;
    let roles = match roles.len() {
        1 => starter.to_string(),
        _ => format!("{}; {starter} starts", roles.iter().format(", ")),
    };
    let head = format!("  {name} ({roles})\n    {description}");
    let variables = definition.variables.iter().map(|var| variable("    ", var, &var.default));
    let requests = definition
        .requests
        .iter()
        .map(|kind| format!("    request \"{}\": {}", kind.name, kind.description));
    [head].into_iter().chain(variables).chain(requests).join("\n")
}

fn setting(indent: &str, setting: &Setting) -> String {
    variable(indent, &setting.var, &setting.default)
}

fn variable(indent: &str, var: &Var, default: &dyn Display) -> String {
    let value = format!("{indent}{} = {default} {}", var.key, var.unit);
    let range = Some(var.range_text()).filter(|range| !range.is_empty());
    let range = range.map(|range| format!(" ({range})")).unwrap_or_default();
    format!("{value:<42} {}{range}", var.description)
}
