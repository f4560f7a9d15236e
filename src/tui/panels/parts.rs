//! The types, styles and pieces that all panels draw with.

use std::fmt::Display;

use itertools::Itertools;
pub use ratatui::Frame;
pub use ratatui::layout::Rect;
pub use ratatui::style::{Color, Style};
pub use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Clear};
use tui_input::Input;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub(super) use super::areas;
use crate::diagram::{Look, View};
use crate::text::{cut, printable};
pub(super) use crate::tui::labels::{Label, Named, say};
use crate::tui::menu::Menu;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().fg(Color::DarkGray);
pub const KEY: Style = Style::new().fg(Look::CYAN).bold();
pub const ALARM: Style = Style::new().fg(Color::LightRed).bold();
pub const SELECTED: Style = Style::new().reversed();

pub type Legend = Vec<Span<'static>>;

/// Users' text, made safe to show.
pub fn span(text: impl Display, style: Style) -> Span<'static> {
    Span::styled(printable(&text.to_string()).into_owned(), style)
}

/// `text` in exactly `width` columns. What is cut off leaves a mark.
pub fn fit(text: &str, width: usize) -> String {
    let text = cut(text, width, "…");
    let padding = " ".repeat(width.saturating_sub(text.width()));
    text + &padding
}

/// The width of the widest of `texts`.
pub fn widest(texts: impl IntoIterator<Item = impl AsRef<str>>) -> usize {
    texts.into_iter().map(|text| text.as_ref().width()).max().unwrap_or(0)
}

/// `text` as lines of at most `width` columns.
pub fn wrap(text: &str, width: u16, style: Style) -> Vec<Line<'static>> {
    let paragraph = |paragraph: &str| {
        let paragraph = printable(paragraph);
        let indent = &paragraph[..paragraph.len() - paragraph.trim_start().len()];
        let options = textwrap::Options::new(width.max(1).into())
            .subsequent_indent(indent)
            .word_splitter(textwrap::WordSplitter::NoHyphenation)
            .wrap_algorithm(textwrap::WrapAlgorithm::FirstFit);
        let lines = textwrap::wrap(&paragraph, options).into_iter();
        lines.map(|line| Line::styled(line.into_owned(), style)).collect::<Vec<_>>()
    };
    text.lines().flat_map(paragraph).collect()
}

pub fn title(text: impl Display) -> Line<'static> {
    Line::from(vec![Span::styled("─", FAINT), span(format!(" {text} "), STRONG.fg(Color::Reset))])
}

/// A heading made of those of `parts` that apply.
pub fn dotted(parts: &[Option<String>]) -> String {
    parts.iter().flatten().join(" · ")
}

pub fn hidden_kinds(view: &View) -> Option<String> {
    (!view.hidden.is_empty())
        .then(|| format!("{}: {}", Label::Hidden, view.hidden.iter().join(" ")))
}

pub fn pane(name: impl Display) -> Block<'static> {
    framed(title(name))
}

pub fn framed(heading: Line) -> Block {
    Block::bordered().border_style(FAINT).title(heading)
}

/// Draws `block` over whatever is in `area`, and returns the room inside.
pub fn open(block: Block, frame: &mut Frame, area: Rect) -> Rect {
    let inside = block.inner(area);
    frame.render_widget(Clear, area);
    frame.render_widget(block, area);
    inside
}

pub fn draw_lines<'a>(lines: impl IntoIterator<Item = Line<'a>>, frame: &mut Frame, area: Rect) {
    lines.into_iter().zip(area.rows()).for_each(|(line, row)| frame.render_widget(line, row));
}

/// Draws `text` in up to `rows` rows at the foot of `area`, and returns the room that is left above.
pub fn draw_news(text: &str, style: Style, rows: u16, frame: &mut Frame, area: Rect) -> Rect {
    let lines = wrap(text, area.width - 2, style);
    let [above, own] = areas::foot(area, lines.len().min(rows.into()) as u16);
    frame.render_widget(Clear, own);
    draw_lines(lines, frame, areas::left(own, 1)[1]);
    above
}

/// Draws a line that is being typed, with the terminal's cursor in it.
pub fn draw_input(input: &Input, style: Style, frame: &mut Frame, area: Rect) {
    let scroll = input.visual_scroll(area.width.max(1) as usize - 1);
    let mut skipped = 0;
    let visible = input.value().chars().skip_while(|letter| {
        skipped += letter.width().unwrap_or(0);
        skipped <= scroll
    });
    let visible = visible.map(|letter| if letter.is_control() { ' ' } else { letter });
    frame.render_widget(span(visible.collect::<String>(), style), area);
    let column = input.visual_cursor().saturating_sub(scroll) as u16;
    frame.set_cursor_position((area.x + column, area.y));
}

fn bottom_edge(area: Rect) -> Rect {
    Rect::new(area.x + 2, area.bottom().saturating_sub(1), area.width.saturating_sub(4), 1)
}

/// Writes the search of `menu`, and how far down its `rows` it is, into the bottom edge of `area`.
pub fn draw_menu_edge(menu: &Menu, rows: usize, frame: &mut Frame, area: Rect) {
    let edge = bottom_edge(area);
    if menu.is_scrolling() {
        let place = format!(" {}/{rows} ", menu.selected + 1);
        frame.render_widget(Line::raw(place).right_aligned(), edge);
    }
    if let Some(search) = &menu.search {
        let text = span(format!(" /{} ", search.value()), KEY);
        frame.render_widget(text, edge);
        if menu.is_typing {
            let column = (2 + search.visual_cursor() as u16).min(edge.width);
            frame.set_cursor_position((edge.x + column, edge.y));
        }
    }
}

/// Draws `lines` from `top` on, which it keeps within them. A mark says that there are more.
pub fn draw_scrolled(lines: Vec<Line>, top: &mut usize, frame: &mut Frame, area: Rect) {
    let last_top = lines.len().saturating_sub(area.height.into());
    *top = last_top.min(*top);
    draw_lines(lines.into_iter().skip(*top), frame, area);
    if let Some(row) = area.rows().next_back().filter(|_| *top < last_top) {
        frame.render_widget(Line::from(span(" ↓", KEY)).right_aligned(), row);
    }
}

/// Writes as many of `entries` as fit whole into the bottom edge of `area`, and returns the others.
pub fn draw_legend(entries: Legend, frame: &mut Frame, area: Rect) -> Legend {
    let edge = bottom_edge(area);
    let mut used = 0;
    let (fitting, rest): (Vec<_>, _) = entries.into_iter().partition(|entry| {
        let fits = used + entry.width() + 2 <= edge.width.into();
        used += if fits { entry.width() + 2 } else { 0 };
        fits
    });
    let spans = fitting.into_iter().flat_map(|entry| [Span::raw(" "), entry, Span::raw(" ")]);
    frame.render_widget(Line::from_iter(spans), edge);
    rest
}

/// The same for the top edge, behind its `heading`.
pub fn draw_key(entries: Legend, heading: &str, frame: &mut Frame, area: Rect) -> Legend {
    let taken = (heading.width() + 4).min(area.width.into()) as u16;
    draw_legend(entries, frame, Rect::new(area.x + taken, area.y, area.width - taken, 1))
}
