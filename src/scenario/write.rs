//! From a scenario to a fresh RON text, which leaves out what is not set.

use std::borrow::Cow;
use std::fmt::Display;

use itertools::Itertools;
use ron::extensions::Extensions;
use ron::ser::PrettyConfig;
use serde::Serialize;

use super::read::VERSION;
use super::syntax::string;
use crate::lanes::{Edge, Scenario, Weight};
use crate::prefs::Prefs;
use crate::sort::sorted;
use crate::text::printable;

/// One level of indentation.
pub(super) const INDENT: &str = "    ";
const LIST: [&str; 2] = ["[", "]"];
const MAP: [&str; 2] = ["{ ", " }"];
const LINE_WIDTH: usize = 100;
/// No map of more processes fits on one line.
const FEW_PROCESSES: usize = LINE_WIDTH / 5;

pub(super) fn scenario(scenario: &Scenario) -> String {
    beside(scenario, &Scenario::default())
}

/// The text of `scenario`, with empty brackets for the events at both ends and the processes that
/// `other` has too, and no events or edges if it has them all. So a large file is not written only
/// to find that most of it is unchanged.
pub(super) fn beside(scenario: &Scenario, other: &Scenario) -> String {
    let Scenario {
        title,
        notes,
        seed,
        pids,
        names,
        scripts,
        judge,
        prefs,
        processes,
        events,
        edges,
    } = scenario;
    let has_many = processes.len().min(other.processes.len()) > FEW_PROCESSES;
    let processes = processes.iter().map(|(pid, own)| {
        let is_shared = has_many && other.processes.get(pid) == Some(own);
        field(&pid.0, MAP, if is_shared { Vec::new() } else { entries(own) }, 2)
    });
    let head = events.iter().zip(&other.events).take_while(|(a, b)| a == b).count();
    let rests = events[head..].iter().rev().zip(other.events[head..].iter().rev());
    let differing = head..events.len() - rests.take_while(|(a, b)| a == b).count();
    let mut events = events.iter().enumerate().map(|(index, event)| {
        if differing.contains(&index) { Cow::Owned(ron(event)) } else { Cow::Borrowed("()") }
    });
    let edges_to_write: &[Edge] = if *edges == other.edges { &[] } else { edges };
    let names = names.iter().map(|(pid, name)| format!("{}: {}", pid.0, ron(name)));
    let fields = [
        Some(format!("version: {VERSION}")),
        (!title.is_empty()).then(|| format!("title: {}", ron(title))),
        (!notes.is_empty()).then(|| format!("notes: {}", ron(notes))),
        (*seed != Scenario::default().seed).then(|| format!("seed: {seed}")),
        (!pids.is_empty()).then(|| format!("pids: {}", ron(pids))),
        (names.len() > 0).then(|| field(&"names", MAP, names.collect(), 1)),
        (!edges.is_empty())
            .then(|| field(&"edges", LIST, edges_to_write.iter().map(edge).collect(), 1)),
        (!scripts.is_empty()).then(|| format!("scripts: {}", ron(scripts))),
        (!judge.is_empty()).then(|| format!("judge: {}", ron(judge))),
        (!prefs.is_empty()).then(|| field(&"prefs", MAP, entries(prefs), 1)),
        (processes.len() > 0).then(|| field(&"processes", MAP, processes.collect(), 1)),
        (events.len() > 0 && scenario.events != other.events)
            .then(|| format!("events: [{}]", lines(&mut events, 1))),
    ];
    format!("Scenario({})\n", lines(&mut fields.into_iter().flatten().map(Cow::Owned), 0))
}

fn edge(Edge { ends: (from, to), link }: &Edge) -> String {
    let weight = Some(link.weight).filter(|weight| *weight != Weight::ONE);
    let delay = link
        .delay
        .map(|(least, most)| if least == most { ron(&least) } else { ron(&(least, most)) });
    let fields = [
        ("from", Some(ron(from))),
        ("to", Some(ron(to))),
        ("weight", weight.map(|weight| weight.to_string())),
        ("delay", delay),
        ("loss", link.loss.map(|loss| loss.to_string())),
    ];
    let mut given = fields.into_iter().filter_map(|(name, value)| match link.is_own() {
        true => Some(format!("{name}: {}", value?)),
        false => value,
    });
    format!("({})", given.join(", "))
}

/// The simulation's values come first and the protocols' last, and a minimum before its maximum.
fn entries(prefs: &Prefs) -> Vec<String> {
    let groups = ["sim.", "process.", "message.", ""];
    let group = |key: &str| groups.iter().position(|prefix| key.starts_with(prefix));
    let entries = sorted(prefs, |&(key, _)| (group(key), key.trim_end_matches("min")));
    entries.into_iter().map(|(key, value)| format!("{}: {}", ron(key), ron(value))).collect()
}

/// A list or a map, on one line if that fits.
fn field(key: &dyn Display, [open, close]: [&str; 2], items: Vec<String>, depth: usize) -> String {
    let line = format!("{key}: {open}{}{close}", items.join(", "));
    let (open, close) = (open.trim(), close.trim());
    if items.is_empty() {
        format!("{key}: {open}{close}")
    } else if depth * INDENT.len() + line.len() < LINE_WIDTH {
        line
    } else {
        format!("{key}: {open}{}{close}", lines(&mut items.into_iter().map(Cow::Owned), depth))
    }
}

/// What goes between two brackets at `depth`, with one item to a line.
fn lines<'a>(items: &mut dyn Iterator<Item = Cow<'a, str>>, depth: usize) -> String {
    let indent = INDENT.repeat(depth);
    let items = items.format_with("", |item, put| put(&format_args!("{indent}{INDENT}{item},\n")));
    format!("\n{items}{indent}")
}

/// `value` on one line.
fn ron(value: &impl Serialize) -> String {
    let options = ron::Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_NEWTYPES);
    let text = options.to_string_pretty(value, PrettyConfig::new().depth_limit(0));
    let text = text.expect("RON has a form for all that a scenario holds");
    if text.contains('\\') { with_fewer_escapes(&text) } else { text }
}

/// `ron` also escapes apostrophes, and the accents and vowel signs of many languages.
fn with_fewer_escapes(mut text: &str) -> String {
    let mut out = String::new();
    while let Some(start) = text.find('"')
        && let Some(quoted) = string(&text[start..])
        && let Ok(plain) = ron::from_str::<String>(quoted)
    {
        let plain = plain.replace('\\', "\\\\").replace('"', "\\\"");
        out.extend([&text[..start], "\"", &printable(&plain), "\""]);
        text = &text[start + quoted.len()..];
    }
    out + text
}
