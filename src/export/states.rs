//! The table of states as plain text.

use std::io::{self, Write};

use super::plain::{WIDTH, heading, print};
use crate::diagram::{Look, Order, States, Table, View, Words};
use crate::history::{History, Replay};
use crate::text::suggestion;

/// The most items of one list, and the most columns of one cell.
const LIMIT: usize = 10_000;

/// All processes at the cursor. A run that cannot even begin has none, and its caller says why.
pub fn table(history: &History, view: &View) -> Option<States> {
    let (setup, cursor) = (history.setup(), view.cursor_in(history));
    let mut replay = Replay::at(history, cursor)?;
    let (chosen, lanes) = (Order::parse(&setup.view().fields), 0..setup.pids().len());
    Some(States::new((history, &mut replay), (cursor, lanes), &chosen, &Words::default(), LIMIT))
}

/// Names a field that is asked for, and is not there.
pub fn warning(history: &History, states: &States) -> Option<String> {
    let (Order(asked), Order(fields)) =
        (Order::parse(&history.setup().view().fields), &states.order);
    let fields = || fields.iter().map(|(field, _)| field);
    let (name, _) = asked.into_iter().filter(|(_, is_shown)| *is_shown).find(|entry| {
        let alone = Order(vec![entry.clone()]);
        fields().all(|field| alone.find(field).0 != 0)
    })?;
    Some(format!(
        "`sim.view.fields`: no process has `{name}` at this time{}",
        suggestion(&name, fields())
    ))
}

/// Returns what the user should be warned of.
pub fn write(
    history: &History,
    view: &View,
    title: &str,
    look: &Look,
    out: &mut dyn Write,
) -> io::Result<Option<String>> {
    let Some(states) = table(history, view) else { return Ok(None) };
    let table = Table { rows: &states.rows, look, selected: None };
    let margin = Table::margin(states.rows.iter().map(|row| &row.name));
    writeln!(out, "{} at {}", heading(history, title, ""), view.cursor.time)?;
    for band in states.bands(usize::from(WIDTH).saturating_sub(margin), None) {
        writeln!(out)?;
        table.lines(&band).iter().try_for_each(|line| print(line, out))?;
    }
    Ok(warning(history, &states))
}
