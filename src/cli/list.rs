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

pub fn run(args: &Args, library: &Library) -> Result<()> {
    let (mut list, mut last_heading) = (String::new(), String::new());
    each_item(library, &mut |heading, text| {
        let all = format!("{heading} {text}").to_lowercase();
        if args.words.iter().all(|word| all.contains(&word.to_lowercase())) {
            if std::mem::replace(&mut last_heading, heading.into()) != heading {
                list.extend(["\n", heading, "\n"]);
            }
            list.extend([&text, "\n"]);
        }
    });
    ensure!(!list.is_empty(), "nothing mentions `{}`; try `lanesim list`", args.words.join(" "));
    print(|out| Ok(out.write_all(list.trim_start().as_bytes())?))
}

/// Hands `add` the heading and the lines of each thing in the list.
fn each_item(library: &Library, add: &mut dyn FnMut(&str, String)) {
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
