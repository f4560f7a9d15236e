//! The diagram as plain text.

use std::io::{self, Write};

use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::widgets::Widget;
use unicode_width::UnicodeWidthStr;

use crate::diagram::{Diagram, Glyphs, History, Look, View, legend, rows_wanted};
use crate::text::printable;

const WIDTH: u16 = 120;

pub(super) fn write(
    history: &History,
    view: &View,
    glyphs: Glyphs,
    out: &mut dyn Write,
) -> io::Result<()> {
    let scenario = history.setup().scenario();
    let look = Look { glyphs, colour: false, ..Look::default() };
    // Plain text has no highlight to show a selection with.
    let record = view.record.filter(|_| view.causality);
    let view = View { first_lane: 0, lane: None, flight: None, record, ..view.clone() };
    let area = Rect::new(0, 0, WIDTH, rows_wanted(history.setup().pids().len()) + 1);
    let mut buffer = Buffer::empty(area);
    Diagram { history, view: &view, look: &look }.render(area, &mut buffer);
    let picture = (0..area.height).map(|y| row(&buffer, y)).join("\n");

    let title = format!("{} (seed {})", printable(&scenario.title), scenario.seed);
    writeln!(out, "{}\n\n{}\n", title.trim(), picture.trim_end())?;
    // The picture explains its causal marks itself.
    let marks = legend(&look).into_iter().filter(|(mark, meaning)| {
        picture.contains(&*mark.content)
            && !meaning.starts_with("causal")
            && *meaning != "concurrent"
    });
    for line in &marks.chunks(6) {
        writeln!(out, " {}", line.map(|(mark, meaning)| format!("{mark} {meaning}")).join("   "))?;
    }
    Ok(())
}

fn row(buffer: &Buffer, y: u16) -> String {
    let (mut text, mut x) = (String::new(), 0);
    while let Some(cell) = buffer.cell((x, y)) {
        text.push_str(cell.symbol());
        x += cell.symbol().width().max(1) as u16;
    }
    text.trim_end().to_owned()
}
