//! The lanes, the flow and the states as plain text.

use std::io::{self, Write};

use itertools::Itertools;
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Rect;
use ratatui::text::Line;
use unicode_width::UnicodeWidthStr;

use super::picture::{Filter, Picture};
use super::strips::strips;
use crate::diagram::{Diagram, Flow, FlowColumns, Look, Scene, Table, rows_wanted};
use crate::history::Replay;
use crate::text::printable;

/// In columns.
const WIDTH: u16 = 120;
const MAX_NEXT: usize = 20;

impl Picture<'_> {
    pub fn write_lanes(self, out: &mut dyn Write) -> io::Result<()> {
        let (history, hidden, look) =
            (self.history, self.view.hidden.iter().join(", "), &self.look());
        let without = if hidden.is_empty() { hidden } else { format!(", without {hidden}") };
        writeln!(out, "{}\n", self.heading(&without))?;

        let pitch = match history.lanes() {
            0..=3 => 6,
            4..=8 => 4,
            _ => 3,
        };
        let area = Rect::new(0, 0, WIDTH, rows_wanted(history.lanes(), pitch) + 2);
        let mut scenes = Vec::new();
        for view in &strips(history, self.view, WIDTH) {
            let (diagram, mut buffer) = (Diagram { history, view, look }, Buffer::empty(area));
            let Some(scene) = diagram.draw(area, &mut buffer) else { continue };
            print(&buffer.content.chunks(WIDTH.into()).map(text_of).join("\n"), out)?;
            scene.notes.iter().try_for_each(|note| writeln!(out, " ({note})"))?;
            writeln!(out)?;
            scenes.push(scene);
        }
        for line in &Scene::signs(&scenes).chunks(5) {
            let entries = line.map(|sign| format!("{} {}", look.sign(sign), sign.meaning()));
            writeln!(out, " {}", entries.format("   "))?;
        }
        Ok(())
    }

    /// Writes the rows that have a record which `passes`, and what is due next.
    pub fn write_flow(self, passes: Filter, out: &mut dyn Write) -> io::Result<()> {
        let (history, view, look) = (self.history, self.view, self.look());
        let (flow, mut columns) = (Flow { history, view }, FlowColumns::new(history, &look, WIDTH));
        // A line that has more to say is longer.
        columns.clips = false;
        print_spans(&columns.heading(None), out)?;
        if view.reaches_forgotten(history) {
            writeln!(out, "(not kept before {})", history.kept_since())?;
        }
        let mut records = view.records_in_sight(history);
        let is_up_to_now = records.end >= view.cursor_in(history).records;
        let mut is_shown = |index: &u64| !view.hides(history, *index) && passes(*index);
        while let Some(row) = records.find(&mut is_shown).and_then(|index| flow.row(index)) {
            print_spans(&columns.line(&row, false), out)?;
            records.start = row.records;
        }
        let is_ahead = is_up_to_now && view.cursor.time < history.settings().end();
        let replay = is_ahead.then(|| Replay::at(history, view.cursor_in(history))).flatten();
        let next = flow.next(replay.as_ref(), if is_up_to_now { MAX_NEXT } else { 0 });
        next.first().iter().try_for_each(|_| print("Next", out))?;
        next.iter().try_for_each(|row| print_spans(&columns.line(row, false), out))
    }

    /// Returns what the user should be warned of.
    pub fn write_states(self, out: &mut dyn Write) -> io::Result<Option<String>> {
        let mut heading = Some(format!("{} at {}", self.heading(""), self.view.cursor.time));
        let look = &self.look();
        self.tables(&mut |states| {
            heading.take().iter().try_for_each(|heading| print(heading, out))?;
            let table = Table { rows: &states.rows, look, selected: None };
            let margin = Table::margin(states.rows.iter().map(|row| &row.name));
            for band in states.bands(usize::from(WIDTH).saturating_sub(margin), None) {
                writeln!(out)?;
                table.lines(&band).iter().try_for_each(|line| print_spans(line, out))?;
            }
            Ok(())
        })
    }

    fn look(self) -> Look {
        Look { ascii: self.ascii, colour: false, ..Look::default() }
    }

    /// The title and the seed, with a `remark` after that.
    fn heading(self, remark: &str) -> String {
        let (title, seed) = (self.title(), self.history.setup().scenario().seed);
        printable(format!("{title} (seed {seed}{remark})").trim()).into_owned()
    }
}

fn print(line: &str, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{}", line.trim_end())
}

/// A line's own `Display` takes several times as long.
fn print_spans(line: &Line, out: &mut dyn Write) -> io::Result<()> {
    print(&line.iter().map(|span| &*span.content).collect_vec().concat(), out)
}

fn text_of(row: &[Cell]) -> String {
    visible(row).map(Cell::symbol).collect::<String>().trim_end().to_owned()
}

/// The cells of a row, without those that a wide character covers.
pub fn visible(row: &[Cell]) -> impl Iterator<Item = &Cell> {
    let next = |x: &usize| Some(x + row.get(*x)?.symbol().width().max(1));
    std::iter::successors(Some(0), next).filter_map(|x| row.get(x))
}
