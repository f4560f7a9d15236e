//! Spreads values over columns, by their structure alone.

use std::borrow::Cow;

use itertools::{Itertools, iproduct};

use super::field::{Cell, CellKind, Column, Field, List};
use crate::diagram::sign::Ink;
use crate::history::{Path, Shapes, shorten};
use crate::sort::sorted;
use crate::value::{Record, Value};

/// Deeper records stay in one cell.
const MAX_DEPTH: usize = 3;
/// A map with more keys is listed entry by entry.
const MAX_KEYS: usize = 64;
/// A table with more names is a map, and no record.
const MAX_NAMES: usize = 12;
/// Items with no more parts than this have their names written once, in the heading.
const MAX_PARTS: usize = 5;

/// What a row has in some place: now, and before the last step.
pub type Pair<'a> = [Option<&'a Value>; 2];

pub struct Spreader<'a> {
    pub shapes: &'a Shapes,
    /// The most items of a list, and the most columns of text in a cell.
    pub limit: usize,
    pub fields: Vec<Field>,
}

impl Spreader<'_> {
    /// Adds the fields for the part of a state that is called `name`. A whole state has no name.
    pub fn add(&mut self, name: &str, path: Path, rows: &[Pair]) {
        let values = || values_in(rows);
        let names = names_in(values());
        let is_record = values().all(|value| length(value) == 0 || !named(value).is_empty())
            && (names.len() <= MAX_NAMES || values().all(|value| length(value) == 0));
        let has_items = !is_record && values().any(|value| length(value) > 0);
        if !has_items && (names.is_empty() || name.matches('.').count() >= MAX_DEPTH) {
            let shapes = self.shapes;
            return self.add_plain(name, rows, &|value| Some(shapes.apply(path, value)));
        }
        // A variant's name, or whatever some row has in place of the parts of the others.
        let own = |value: &Value| match value {
            Value::Record(record) if !has_items && !named(value).is_empty() => {
                record.is_variant.then(|| Value::Text(record.kind.to_string()))
            }
            Value::Nothing | Value::List(_) | Value::Map(_) => None,
            other => Some(other.clone()),
        };
        if values().any(|value| own(value).is_some()) {
            self.add_plain(name, rows, &own);
            let last = self.fields.len() - 1;
            self.fields[last].is_variant = !has_items && !name.is_empty();
        }
        if has_items {
            let field =
                self.keyed(name, path, rows).unwrap_or_else(|| self.listed(name, path, rows));
            return self.fields.push(field);
        }
        for part in names {
            let rows =
                rows.iter().map(|pair| pair.map(|value| field_of(value?, part))).collect_vec();
            let name = [name, &shorten(part, self.limit)].join(".");
            self.add(name.trim_start_matches('.'), path.field(part), &rows);
        }
    }

    fn add_plain(&mut self, name: &str, rows: &[Pair], shown: &dyn Fn(&Value) -> Option<Value>) {
        let cell = |pair: &Pair| {
            let [now, was] = pair.map(|value| Some(self.text(&shown(value?)?, &[])));
            let is_changed = now != was && (now.is_some() || was.is_some_and(|was| was != "-"));
            Cell::new(now, is_changed)
        };
        let field =
            Field::plain(if name.is_empty() { "state" } else { name }, rows.iter().map(cell));
        self.fields.push(field);
    }

    /// A column for each key, if the rows have much the same keys.
    fn keyed(&self, name: &str, path: Path, rows: &[Pair]) -> Option<Field> {
        let values = || values_in(rows);
        let longest = values().map(length).max().unwrap_or(0);
        if !self.shapes.is_map(path) || longest > MAX_KEYS {
            return None;
        }
        let mut keys = sorted(values().flat_map(entries).map(|(key, _)| key.into_owned()), rank);
        keys.dedup();
        let is_by_process = keys.len() <= rows.len();
        if keys.len() > MAX_KEYS || keys.len() > 2 * longest + 2 && !is_by_process {
            return None;
        }
        let parts = parts_of(values().flat_map(entries).map(|(_, item)| item));
        let column = |key: &Value| {
            let cell = |pair: &Pair| {
                let [now, was] =
                    pair.map(|value| Some(entries(value?).find(|(k, _)| **k == *key)?.1));
                let text = |item| self.text(&self.shapes.apply(path.entry(key), item), &parts);
                Cell::item(now.map(text), differs(now, was), pair[0])
            };
            Column::new(self.text(key, &[]), rows.iter().map(cell).collect())
        };
        Some(self.field(name, &parts, keys.iter().map(column).collect()))
    }

    /// A column for each of the last items.
    fn listed(&self, name: &str, path: Path, rows: &[Pair]) -> Field {
        let longest = values_in(rows).map(length).max().unwrap_or(0);
        let skipped = longest.saturating_sub(self.limit);
        let places = || iproduct!(values_in(rows), skipped..longest);
        let items = || places().filter_map(|(value, place)| Some(entry(value, place)?.1));
        let (parts, is_map) = (parts_of(items()), self.shapes.is_map(path));
        // Places mean nothing in a set of processes, nor in a tuple, which is what can be missing.
        let is_numbered = !is_map
            && !self.shapes.is_optional(path)
            && !items().all(|item| matches!(item, Value::Pid(_)));
        let column = |place: usize| {
            let cell = |pair: &Pair| {
                let [now, was] = pair.map(|value| entry(value?, place));
                let text = now.as_ref().map(|(key, item)| {
                    let text = self.text(&self.shapes.apply(path.entry(key), item), &parts);
                    if is_map { shorten(format_args!("{key}: {text}"), self.limit) } else { text }
                });
                let has_moved = || {
                    let mut old = pair[1].into_iter().flat_map(entries);
                    pair[0].map(length) != pair[1].map(length)
                        && now.as_ref().is_some_and(|(key, item)| {
                            old.any(|old| old.1 == *item && (!is_map || old.0 == *key))
                        })
                };
                let is_changed =
                    !is_same(pair[0], pair[1]) && now != was && (is_numbered || !has_moved());
                if is_numbered {
                    return Cell::item(text, is_changed, pair[0]);
                }
                // A blank would say that the process has no such field.
                let is_empty = |whole: &Value| {
                    matches!(whole, Value::Nothing | Value::List(_) | Value::Map(_))
                        && length(whole) == 0
                };
                let dash =
                    (place == skipped && pair[0].is_some_and(is_empty)).then(|| "-".to_owned());
                Cell::new(text.or(dash), is_changed)
            };
            let heading = if is_numbered { (place + 1).to_string() } else { String::new() };
            Column::new(heading, rows.iter().map(cell).collect())
        };
        let mut columns = (skipped..longest).map(column).collect_vec();
        if is_numbered && !items().any(|item| matches!(item, Value::Int(_) | Value::Float(_))) {
            fill(&mut columns);
        }
        let row = |&[now, was]: &Pair| {
            let at = |value: Option<_>, place| entry(value?, place);
            let mut places = 0..if differs(now, was) { longest } else { 0 };
            (now.map_or(0, length), places.find(|place| at(now, *place) != at(was, *place)))
        };
        let list = Some(List { skipped, rows: rows.iter().map(row).collect() });
        Field { list, ..self.field(name, &parts, columns) }
    }

    fn field(&self, name: &str, parts: &[&str], columns: Vec<Column>) -> Field {
        let parts = shorten(parts.iter().format("/"), self.limit);
        Field { name: name.to_owned(), parts, columns, ..Field::default() }
    }

    /// A cell needs no brackets of its own, nor the names of the `parts` that its heading has.
    fn text(&self, value: &Value, parts: &[&str]) -> String {
        let fit = |text: &dyn std::fmt::Display| shorten(text, self.limit);
        match value {
            _ if !parts.is_empty() && !named(value).is_empty() => {
                let part = |name: &&str| field_of(value, name).unwrap_or(&Value::Nothing);
                fit(&parts.iter().map(part).format("/"))
            }
            Value::List(_) | Value::Map(_) if length(value) == 0 => "-".to_owned(),
            Value::Text(text) if text.is_empty() => "\"\"".to_owned(),
            Value::List(items) => fit(&items.iter().format(",")),
            Value::Map(entries) => fit(&entries
                .iter()
                .format_with(", ", |(key, item), f| f(&format_args!("{key}: {item}")))),
            Value::Record(Record { is_variant: false, fields, .. }) if fields.len() == 1 => {
                self.text(&fields[0].1, &[])
            }
            other => fit(other),
        }
    }
}

/// Fills the cells of lists that have entries in common, as copies of one log do: in one colour
/// where most of those that reach so far agree, and in another where they conflict.
fn fill(columns: &mut [Column]) {
    let is_entry = |cell: &Cell| cell.kind == CellKind::Plain && !cell.text.is_empty();
    let texts = |column: &Column| {
        let entries = column.cells.iter().filter(|cell| is_entry(cell));
        entries.map(|cell| cell.text.clone()).collect_vec()
    };
    if columns.iter().all(|column| texts(column).iter().all_unique()) {
        return;
    }
    for column in columns {
        let texts = texts(column);
        let counts = texts.iter().counts();
        let usual = counts.iter().max_set_by_key(|(_, count)| **count);
        let usual = usual.into_iter().exactly_one().ok().map(|(text, _)| *text);
        let cells = column.cells.iter_mut().filter(|_| texts.len() > 1);
        for cell in cells.filter(|cell| is_entry(cell)) {
            cell.kind = CellKind::Filled;
            cell.ink = if Some(&cell.text) == usual { Ink::Mended } else { Ink::Warning };
        }
    }
}

fn values_in<'a>(rows: &[Pair<'a>]) -> impl Iterator<Item = &'a Value> {
    rows.as_flattened().iter().flatten().copied()
}

/// The rows that did not act have the very same value twice, however large it is.
fn differs(now: Option<&Value>, was: Option<&Value>) -> bool {
    !is_same(now, was) && now != was
}

fn is_same(now: Option<&Value>, was: Option<&Value>) -> bool {
    now.map(std::ptr::from_ref) == was.map(std::ptr::from_ref)
}

fn length(value: &Value) -> usize {
    match value {
        Value::List(items) => items.len(),
        Value::Map(entries) => entries.len(),
        _ => 0,
    }
}

/// The key and the item in some place of a map or list. A list's keys count from 1.
fn entry(value: &Value, place: usize) -> Option<(Cow<'_, Value>, &Value)> {
    match value {
        Value::List(items) => Some((Cow::Owned(Value::Int(place as i128 + 1)), items.get(place)?)),
        Value::Map(entries) => entries.get(place).map(|(key, item)| (Cow::Borrowed(key), item)),
        _ => None,
    }
}

fn entries(value: &Value) -> impl Iterator<Item = (Cow<'_, Value>, &Value)> {
    (0..length(value)).filter_map(|place| entry(value, place))
}

/// Numbers go by their value, and `P1.9` before `P1.10`.
fn rank(key: &Value) -> (i128, usize, String) {
    let text = key.to_string();
    match *key {
        Value::Int(number) => (number, 0, text),
        _ => (i128::MAX, text.len(), text),
    }
}

/// The fields of a record that have names, or those of a small Lua table that is used as one.
fn named(value: &Value) -> Vec<(&str, &Value)> {
    let is_name =
        |name: &&str| name.starts_with(|first: char| first.is_alphabetic() || first == '_');
    let fields: Option<Vec<_>> = match value {
        Value::Map(entries) if entries.len() <= MAX_NAMES => {
            let is_word = |text: &str| text.chars().all(|c| c.is_alphanumeric() || c == '_');
            let fields = entries.iter().map(|(key, item)| match key {
                Value::Text(name) if is_word(name) => Some((name.as_str(), item)),
                _ => None,
            });
            fields.collect()
        }
        _ => Some(value.fields().iter().map(|(name, part)| (&**name, part)).collect()),
    };
    fields.filter(|fields| fields.iter().all(|(name, _)| is_name(name))).unwrap_or_default()
}

fn field_of<'a>(value: &'a Value, name: &str) -> Option<&'a Value> {
    named(value).into_iter().find(|(known, _)| *known == name).map(|(_, part)| part)
}

/// The names of the fields of all `values`, each of which keeps its order.
fn names_in<'a>(values: impl Iterator<Item = &'a Value>) -> Vec<&'a str> {
    let mut names = Vec::new();
    for value in values {
        let mut place = names.len();
        for (name, _) in named(value).into_iter().rev() {
            match names.iter().position(|known| *known == name) {
                Some(known) => place = known,
                None => names.insert(place, name),
            }
        }
    }
    names
}

/// The names that `items` share, if they are records of one small kind.
fn parts_of<'a>(items: impl Iterator<Item = &'a Value>) -> Vec<&'a str> {
    let is_variant = |item: &Value| matches!(item, Value::Record(record) if record.is_variant);
    let items = items.collect_vec();
    let are_alike = items.iter().all(|item| !is_variant(item) && !named(item).is_empty());
    let names = if are_alike { names_in(items.into_iter()) } else { Vec::new() };
    if names.len() <= MAX_PARTS { names } else { Vec::new() }
}
