//! A field of the table, as columns of text.

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use crate::diagram::sign::Ink;
use crate::value::Value;

#[derive(Clone)]
pub struct Cell {
    /// Empty where the process has no such thing.
    pub text: String,
    pub ink: Ink,
    /// Whether the last step changed it.
    pub is_changed: bool,
    pub kind: CellKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CellKind {
    Plain,
    Bold,
    /// Filled with its colour, so that it is seen from afar.
    Filled,
    /// The process has the list or map, but not this item.
    Gap,
}

impl Cell {
    /// What has just gone leaves a dash, so that there is something to mark.
    pub fn new(text: Option<String>, is_changed: bool) -> Self {
        let gone = || if is_changed { "-".to_owned() } else { String::new() };
        Self { text: text.unwrap_or_else(gone), ink: Ink::Text, is_changed, kind: CellKind::Plain }
    }

    /// The same for texts, which are empty where there is nothing.
    pub fn of_texts(now: String, was: &str) -> Self {
        let is_changed = now != was;
        Self::new(Some(now).filter(|now| !now.is_empty()), is_changed)
    }

    /// The same for a place in `whole`, which is a list or a map if the process has it.
    pub fn item(text: Option<String>, is_changed: bool, whole: Option<&Value>) -> Self {
        let is_gap = text.is_none() && matches!(whole, Some(Value::List(_) | Value::Map(_)));
        let kind = if is_gap { CellKind::Gap } else { CellKind::Plain };
        Self { kind, ..Self::new(text, is_changed) }
    }
}

#[derive(Clone)]
pub struct Column {
    /// An index or a key, if the field has those.
    pub heading: String,
    /// One for each row.
    pub cells: Vec<Cell>,
    /// That of its widest text.
    pub width: usize,
}

impl Column {
    pub fn new(heading: String, cells: Vec<Cell>) -> Self {
        let texts = cells.iter().map(|cell| &cell.text).chain([&heading]);
        Self { width: texts.map(|text| text.width()).max().unwrap_or(0), heading, cells }
    }
}

/// A plain value, which has one column, or a list or map, which has one for each item.
#[derive(Default)]
pub struct Field {
    /// With the names of the records that it lies in: `arbiter.queue`.
    pub name: String,
    /// The names of the parts of each item, as in `next/matched`.
    pub parts: String,
    pub columns: Vec<Column>,
    /// What stands in for the first items of a list that is too long.
    pub list: Option<List>,
    /// Whether it names a variant, whose fields follow.
    pub is_variant: bool,
    /// Whether it is part of a protocol's state, unlike the status or the timers.
    pub is_state: bool,
}

pub struct List {
    /// How many items come before the first column.
    pub skipped: usize,
    /// For each row, its length and the first item that the last step changed.
    pub rows: Vec<(usize, Option<usize>)>,
}

impl Field {
    pub fn plain(name: &str, cells: impl Iterator<Item = Cell>) -> Self {
        let columns = vec![Column::new(String::new(), cells.collect())];
        Self { name: name.to_owned(), columns, ..Self::default() }
    }

    pub fn has_headings(&self) -> bool {
        self.columns.iter().any(|column| !column.heading.is_empty())
    }

    /// The changes in the first row, as `term := 2` or `log[5] := x`. Beyond `most`, only its name.
    pub fn changes(&self, most: usize) -> Vec<String> {
        let name = &self.name;
        let changed = self.columns.iter().filter(|column| column.cells[0].is_changed);
        let mut changes =
            Vec::from_iter(changed.map(|Column { heading, cells, .. }| match &**heading {
                "" => format!("{name} := {}", cells[0].text),
                key => format!("{name}[{key}] := {}", cells[0].text),
            }));
        let is_list_changed = self.list.as_ref().is_some_and(|list| list.rows[0].1.is_some());
        if is_list_changed && !self.has_headings() {
            let items = self.columns.iter().map(|column| column.cells[0].text.as_str());
            let items = items.filter(|text| !["", "-"].contains(text)).collect_vec();
            changes = vec![format!("{name} := [{}]", items.join(", "))];
            changes.retain(|_| items.len() <= 4 * most);
        }
        if changes.len() > most || changes.is_empty() && is_list_changed {
            return vec![format!("{name} changes")];
        }
        changes
    }

    /// A column that counts each row's items before the column `first`, if there are any.
    pub fn summary(&self, first: usize) -> Option<Column> {
        let list = self.list.as_ref()?;
        let count = Some(list.skipped + first).filter(|count| *count > 0)?;
        let cell = |&(length, change): &(usize, Option<usize>)| {
            let text = (length > 0).then(|| format!("({})", length.min(count)));
            Cell::new(text, change.is_some_and(|item| item < count))
        };
        let heading = if self.has_headings() { format!("1-{count}") } else { String::new() };
        Some(Column::new(heading, list.rows.iter().map(cell).collect()))
    }
}
