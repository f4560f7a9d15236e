//! What the pictures in plain text share.

use std::fmt::Display;
use std::io::{self, Write};

use ratatui::buffer::Cell;
use unicode_width::UnicodeWidthStr;

use crate::history::History;
use crate::text::printable;

/// In columns.
pub const WIDTH: u16 = 120;

/// The title and the seed, with a `remark` after that.
pub fn heading(history: &History, title: &str, remark: &str) -> String {
    printable(format!("{title} (seed {}{remark})", history.setup().scenario().seed).trim())
        .into_owned()
}

pub fn print(line: impl Display, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{}", line.to_string().trim_end())
}

/// The cells of a row, without those that a wide character covers.
pub fn visible(row: &[Cell]) -> impl Iterator<Item = &Cell> {
    let first = row.first().map(|cell| (0, cell));
    let next = |(x, cell): &(usize, &Cell)| {
        let x = x + cell.symbol().width().max(1);
        Some((x, row.get(x)?))
    };
    std::iter::successors(first, next).map(|(_, cell)| cell)
}
