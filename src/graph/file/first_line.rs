//! Whether the first line of a list is an edge. Where it may be one or not, the file is refused.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::attributes::is_about_edge;
use super::draft::excerpt;
use super::fields::{is_number, unquoted};
use crate::graph::link::Link;
use crate::text::is_failed_cell;

/// What a first line may call the two ends.
const ENDS: [[&str; 2]; 4] =
    [["source", "target"], ["from", "to"], ["src", "dst"], ["node1", "node2"]];

pub(super) enum FirstLine {
    Edge,
    /// The numbers of nodes and edges, as textbooks begin.
    Counts,
    Header(Header),
}

/// What a first line says of the columns.
pub(super) struct Header {
    pub ends: [usize; 2],
    /// In lower case.
    pub names: Vec<String>,
}

/// The fields of each of the other lines.
pub(super) trait Rest<'a>: ExactSizeIterator<Item = Vec<&'a str>> + Clone {}
impl<'a, T: ExactSizeIterator<Item = Vec<&'a str>> + Clone> Rest<'a> for T {}

impl FirstLine {
    pub fn of<'a>(first: &[&'a str], rest: impl Rest<'a>) -> Result<Self, String> {
        if let Some(header) = header(first, rest.clone()) {
            return Ok(Self::Header(header));
        }
        let numbers: Option<Vec<u32>> = first.iter().map(|it| it.parse().ok()).collect();
        let (what, remedy) = match numbers.as_deref() {
            _ if rest.len() == 0 => return Ok(Self::Edge),
            Some(&[nodes, edges, ..]) => match are_counts(nodes, edges, first.len(), rest) {
                Some(true) => return Ok(Self::Counts),
                Some(false) => return Ok(Self::Edge),
                None => ("the numbers of nodes and edges", "put `#` before it"),
            },
            None if stands_apart(first, rest) => {
                ("the names of the columns", "call them `source` and `target`")
            }
            _ => return Ok(Self::Edge),
        };
        Err(format!(
            "`{}` may be an edge or {what}; {remedy}, or if it is an edge, \
             name the columns above it",
            excerpt(&first.join(" "))
        ))
    }
}

fn header<'a>(first: &[&str], rest: impl Rest<'a>) -> Option<Header> {
    let name = |(at, name): (usize, &&str)| match unquoted(name) {
        "" if at > 0 => format!("column {}", at + 1),
        name => name.to_lowercase(),
    };
    let names = first.iter().enumerate().map(name).collect_vec();
    let column = |name| names.iter().position(|it| it == name);
    if let Some(ends) = ENDS.into_iter().find_map(|[from, to]| Some([column(from)?, column(to)?])) {
        return Some(Header { ends, names });
    }
    // Words above numbers: those of the two ends, or of a later column.
    let is_all_numbers = |at: usize| {
        rest.len() > 0 && rest.clone().all(|row| row.get(at).is_some_and(|it| is_number(it)))
    };
    let is_word = |it: &&str| !is_number(it) && !it.starts_with('{') && !is_failed_cell(it);
    let names_numbers = |at: usize| !first[at].is_empty() && is_all_numbers(at);
    let has_key =
        first.len() > 2 && !first.contains(&"") && names.iter().any(|it| is_about_edge(it));
    let is_header = names.iter().skip(2).any(|name| Link::KEYS.contains(&&**name))
        || first.iter().all(is_word)
            && (has_key || (0..2).all(is_all_numbers) || (2..first.len()).any(names_numbers));
    let start = names.iter().position(|name| !is_about_edge(name));
    let start = start.filter(|start| start + 1 < names.len()).unwrap_or(0);
    (is_header && names.len() > 1).then_some(Header { ends: [start, start + 1], names })
}

/// Whether a first line of so many `columns` counts the `rest`. None if that cannot be told.
fn are_counts<'a>(nodes: u32, edges: u32, columns: usize, rest: impl Rest<'a>) -> Option<bool> {
    // Some list each edge in both directions.
    let has_length = [1, 2].map(|times| times * edges as usize).contains(&rest.len());
    let is_shorter = rest.clone().all(|row| row.len() > columns);
    if !has_length && !is_shorter {
        return Some(false);
    }
    let pairs = rest.filter_map(|row| row.into_iter().map(unquoted).next_array()).collect_vec();
    let ids: FxHashSet<&str> = pairs.iter().flatten().copied().collect();
    let is_beyond = |id: &&str| id.parse::<u32>().is_ok_and(|number| number > nodes);
    if ids.len() > nodes as usize || ids.iter().any(is_beyond) {
        return Some(false);
    }
    let [a, b] = [nodes, edges].map(|count| count.to_string());
    let is_no_edge = is_shorter
        || a == b
        || ids.iter().all(|id| !is_number(id))
        || pairs.iter().any(|pair| *pair == [&*a, &*b] || *pair == [&*b, &*a]);
    (has_length && ids.len() == nodes as usize && is_no_edge).then_some(true)
}

/// Whether `first` has only words, which no other line has.
fn stands_apart<'a>(first: &[&str], rest: impl Rest<'a>) -> bool {
    let is_named = |id: &str| first.iter().any(|it| unquoted(it) == unquoted(id));
    first.len() == 2
        && !first.iter().any(|it| is_number(it) || it.starts_with('{'))
        && !rest.flat_map(|row| row.into_iter().take(2)).any(is_named)
}
