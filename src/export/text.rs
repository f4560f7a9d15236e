//! The diagram as plain text.

use std::io::{self, Write};

use itertools::Itertools;
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Rect;

use super::plain::{WIDTH, heading, visible};
use super::strips::strips;
use crate::diagram::{Diagram, Look, View, rows_wanted};
use crate::history::History;
use crate::sort::sorted;

pub(super) fn write(
    history: &History,
    view: &View,
    title: &str,
    look: &Look,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (lanes, hidden) = (history.lanes(), view.hidden.iter().join(", "));
    let without = if hidden.is_empty() { hidden } else { format!(", without {hidden}") };
    writeln!(out, "{}\n", heading(history, title, &without))?;

    let pitch = match lanes {
        0..=3 => 6,
        4..=8 => 4,
        _ => 3,
    };
    let area = Rect::new(0, 0, WIDTH, rows_wanted(lanes, pitch) + 2);
    let mut signs = Vec::new();
    for view in &strips(history, view, WIDTH) {
        let mut buffer = Buffer::empty(area);
        let Some(scene) = (Diagram { history, view, look }).draw(area, &mut buffer) else {
            continue;
        };
        writeln!(
            out,
            "{}",
            buffer.content.chunks(WIDTH.into()).map(text_of).join("\n").trim_end()
        )?;
        scene.notes.iter().try_for_each(|note| writeln!(out, " ({note})"))?;
        writeln!(out)?;
        signs.extend(scene.signs());
    }
    for line in &sorted(signs, |sign| *sign).into_iter().dedup().chunks(5) {
        let entries = line.map(|sign| format!("{} {}", look.sign(sign), sign.meaning()));
        writeln!(out, " {}", entries.format("   "))?;
    }
    Ok(())
}

fn text_of(row: &[Cell]) -> String {
    visible(row).map(Cell::symbol).collect::<String>().trim_end().to_owned()
}
