//! The small popups: a prompt, the filter line, a text to read, and the progress of a check.

use ratatui::widgets::{Clear, Padding};

use super::parts::*;
use crate::check::DEFAULT_SEEDS;
use crate::tui::app::Prompt;
use crate::tui::check::Check;
use crate::tui::popup::{Filter, Text};

const WIDTH: u16 = 66;
const TEXT_WIDTH: u16 = 96;

/// Opens a box with room for `height` lines, and returns that room.
fn open_box(name: &str, (width, height): (u16, usize), frame: &mut Frame, area: Rect) -> Rect {
    let area = areas::centred(area, width.into(), height + 2);
    open(pane(name).padding(Padding::horizontal(1)), frame, area)
}

pub fn prompt(prompt: &Prompt, frame: &mut Frame, area: Rect) {
    let width = WIDTH.min(area.width);
    let mut lines = wrap(&prompt.hint, width - 4, PLAIN);
    lines.extend(prompt.error.iter().flat_map(|error| wrap(error, width - 4, ALARM)));
    let inside = open_box(&prompt.title, (width, lines.len() + 1), frame, area);
    let [field, below] = areas::top(inside, 1);
    let [arrow, field] = areas::left(field, 2);
    frame.render_widget(span("›", KEY), arrow);
    draw_input(&prompt.input, if prompt.is_proposal { SELECTED } else { STRONG }, frame, field);
    draw_lines(lines, frame, below);
}

pub fn filter(filter: &Filter, frame: &mut Frame, area: Rect) {
    let note = filter.error.as_ref().map_or(span(Label::FilterHint, PLAIN), |it| span(it, ALARM));
    let [slash, rest] = areas::left(area, 2);
    let [field, aside] =
        areas::right(rest, (note.width() + 1).min(usize::from(rest.width) * 2 / 3) as u16);
    frame.render_widget(Clear, area);
    frame.render_widget(span(" /", KEY), slash);
    frame.render_widget(note, aside);
    draw_input(&filter.input, STRONG, frame, field);
}

pub fn text(text: &mut Text, frame: &mut Frame, area: Rect) {
    let width = TEXT_WIDTH.min(area.width - 4);
    let lines = wrap(&text.text, width - 4, PLAIN);
    let inside = open_box(&text.title, (width, lines.len()), frame, area);
    draw_scrolled(lines, &mut text.top, frame, inside);
}

pub fn check(check: &Check, frame: &mut Frame, area: Rect) {
    if check.explores {
        let inside = open_box(&say!(Exploring), (WIDTH, 1), frame, area);
        let words = say!(StatesFound, check.progress.depth(), check.progress.tried());
        return draw_lines([Line::raw(words)], frame, inside);
    }
    let inside = open_box(&say!(Checking), (WIDTH, 2), frame, area);
    let tried = check.progress.tried().min(DEFAULT_SEEDS);
    let done = (tried * u64::from(inside.width) / DEFAULT_SEEDS) as usize;
    let bar =
        [span("█".repeat(done), KEY), span("·".repeat(usize::from(inside.width) - done), FAINT)];
    let words = if check.progress.is_shrinking() { Label::Shrinking } else { Label::SeedsTried };
    let words = words.with(&[&tried, &DEFAULT_SEEDS]);
    draw_lines([Line::from_iter(bar), Line::raw(words)], frame, inside);
}
