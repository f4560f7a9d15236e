//! The log pane, and what takes its place: the notes before anything has happened.

use ratatui::widgets::Padding;
use regex::Regex;
use unicode_width::UnicodeWidthStr;

use super::parts::*;
use crate::tui::command::Command;
use crate::tui::config::Config;
use crate::tui::log::{Lines, Log};

const MAX_PATTERN: usize = 36;
const MATCH: Style = Style::new().bold().underlined();

/// `name`, with the filter and how much passes it.
pub fn heading(name: String, log: &Log, lines: &dyn Lines) -> String {
    let (passing, hidden, total) = log.counts(lines);
    let mut parts = vec![name];
    parts.extend(
        log.filter().map(|filter| format!("/{}", fit(filter.as_str(), MAX_PATTERN).trim_end())),
    );
    if log.filter().is_some() || passing as u64 != total {
        let is_told = hidden > 0 && log.filter().is_some();
        let hidden = if is_told { format!(", {}", say!(AndHidden, hidden)) } else { String::new() };
        let more = if log.is_scanning(lines) { "…" } else { "" };
        parts.push(say!(CountOf, passing, total) + &hidden + more);
    }
    parts.extend(log.held.map(|_| say!(LogHeld)));
    parts.join("  ")
}

/// Draws a line, and underlines what the filter finds in it.
pub fn draw_matched(line: Line, filter: Option<&Regex>, frame: &mut Frame, row: Rect) {
    let text: String = line.to_string().chars().take(2 * usize::from(row.width)).collect();
    frame.render_widget(line, row);
    for found in filter.iter().flat_map(|filter| filter.find_iter(&text)) {
        let (x, width) = (text[..found.start()].width() as u16, found.as_str().width() as u16);
        frame.buffer_mut().set_style(Rect { x: row.x + x, width, ..row }.intersection(row), MATCH);
    }
}

/// The height that [`draw_notes`] would like at this width.
pub fn notes_height(notes: &str, width: u16) -> u16 {
    wrap(notes, width.saturating_sub(4), PLAIN).len().min(200) as u16 + 2
}

pub fn draw_notes(heading: &str, notes: &str, config: &Config, frame: &mut Frame, area: Rect) {
    let heading = if heading.is_empty() { say!(Untitled) } else { heading.to_owned() };
    let mut block = pane(heading).padding(Padding::horizontal(1));
    if notes_height(notes, area.width) > area.height {
        let more = config.keymap.hint(Command::Notes, Label::HintMore);
        block = block.title_bottom(title(more).right_aligned());
    }
    let inside = open(block, frame, area);
    draw_lines(wrap(notes, inside.width, PLAIN), frame, inside);
}
