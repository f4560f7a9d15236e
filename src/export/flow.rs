//! The flow as plain text.

use std::io::{self, Write};

use super::plain::{WIDTH, print};
use crate::diagram::{Flow, FlowColumns, Look, View};
use crate::history::{History, Replay};

const MAX_NEXT: usize = 20;

/// Writes the rows that have a record which `passes`, and what is due next.
pub(super) fn write(
    history: &History,
    view: &View,
    look: &Look,
    passes: &mut dyn FnMut(u64) -> bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (flow, mut columns) = (Flow::new(history, view), FlowColumns::new(history, look, WIDTH));
    // A line that has more to say is longer.
    columns.clips = false;
    print(columns.heading(None), out)?;
    if view.reaches_forgotten(history) {
        writeln!(out, "(not kept before {})", history.kept_since())?;
    }
    let mut records = view.records_in_sight(history);
    let is_up_to_now = records.end >= view.cursor_in(history).records;
    while let Some(row) = records
        .find(|index| !view.hides(history, *index) && passes(*index))
        .and_then(|index| flow.row(index))
    {
        print(columns.line(&row, false), out)?;
        records.start = row.records;
    }
    let is_ahead = is_up_to_now && view.cursor.time < history.settings().end();
    let replay = is_ahead.then(|| Replay::at(history, view.cursor_in(history))).flatten();
    let next = flow.next(replay.as_ref(), if is_up_to_now { MAX_NEXT } else { 0 });
    next.first().iter().try_for_each(|_| print("Next", out))?;
    next.iter().try_for_each(|row| print(columns.line(row, false), out))
}
