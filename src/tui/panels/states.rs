//! Every process's state at the cursor, side by side.

use itertools::Itertools;

use super::parts::*;
use crate::diagram::{Band, CellKind, Ink, Look, States, Table};
use crate::history::full_name_of;
use crate::tui::command::Command;
use crate::tui::config::Config;
use crate::tui::scenario::ScenarioTab;

/// The most lines that a band has besides its rows.
const HEADINGS: usize = 2;

pub fn draw(tab: &mut ScenarioTab, config: &Config, frame: &mut Frame, area: Rect) {
    let (count, height) = (tab.setup.pids().len(), usize::from(area.height.saturating_sub(2)));
    let rows = count.min(height.saturating_sub(HEADINGS)).max(1);
    let (history, order) = (&tab.run.history, tab.run.history.order());
    let first = tab.run.view.lane.map_or(0, |lane| order.place(lane));
    let lanes = tab.table.reveal(first, rows, count);
    let part = (rows < count).then(|| {
        format!("{}-{} / {count}", history.pid_at(lanes.start), history.pid_at(lanes.end - 1))
    });
    let protocols = States::protocols(&tab.setup).map(|protocol| &protocol.name).join(", ");
    let protocols =
        Some(protocols).filter(|names| (1..area.width.into()).contains(&(3 * names.len())));
    let heading = dotted(&[Some(say!(States)), protocols, part]);
    let inside = open(pane(&heading), frame, area);

    let names = lanes.clone().map(|place| full_name_of(&tab.setup, history.pid_at(place)));
    let width = usize::from(inside.width).saturating_sub(Table::margin(names));
    let Some(states) = tab.states(lanes, config.look.words, width.saturating_sub(2)) else {
        let note = tab.run.halt().is_none().then(|| Line::from(span(Label::CatchingUp, FAINT)));
        return draw_lines(note, frame, inside);
    };
    let table =
        Table { rows: &states.rows, look: &config.look, selected: tab.run.view.chosen_lane() };
    let per_page = (height / (rows + HEADINGS)).max(1);
    let bands = states.bands(width, Some(per_page));
    tab.table.page = tab.table.page.min(bands.len().saturating_sub(1) / per_page);
    let start = tab.table.page * per_page;
    let end = (start + per_page).min(bands.len());

    let mut page = bands[start..end].iter().map(|band| table.lines(band)).collect_vec();
    if page.iter().map(|lines| lines.len() + 1).sum::<usize>() <= height + 1 {
        page.iter_mut().for_each(|lines| lines.push(Line::default()));
    }
    draw_lines(page.into_iter().flatten(), frame, inside);
    draw_key(key(&bands[start..end], &config.look), &heading, frame, area);
    let more = |command| config.keymap.hint(command, Label::HintMore);
    let fields = span(config.keymap.hint(Command::Fields, Label::HintFields), KEY);
    let sides = [(Command::InspectorDown, &bands[end..]), (Command::InspectorUp, &bands[..start])];
    let sides = sides.into_iter().flat_map(|(command, bands)| out_of_sight(more(command), bands));
    draw_legend([fields].into_iter().chain(sides).collect(), frame, area);
}

/// What the colours and brackets in `bands` mean.
fn key(bands: &[Band], look: &Look) -> Legend {
    let has_filled =
        |ink| Table::has(bands, |cell| cell.kind == CellKind::Filled && cell.ink == ink);
    let odd = if look.colour { look.filled(Ink::Warning) } else { PLAIN.underlined() };
    let entries = [
        (has_filled(Ink::Mended), Label::KeySharedEntry, look.filled(Ink::Mended)),
        (has_filled(Ink::Warning), Label::KeyOddEntry, odd),
        (Table::has(bands, |cell| cell.is_changed), Label::KeyChanged, look.style(Ink::Text)),
        (Table::has(bands, |cell| cell.text == "-"), Label::KeyEmpty, look.style(Ink::Text)),
    ];
    let has_gap = Table::has(bands, |cell| cell.kind == CellKind::Gap && !cell.is_changed);
    let gap = has_gap.then(|| span(say!(KeyGap, look.pick('·', '.')), look.style(Ink::Text)));
    let entries = entries.into_iter().filter(|entry| entry.0);
    entries.map(|(_, word, style)| span(word, style)).chain(gap).collect()
}

/// The key that leads to `bands`, and their fields. Those that have just changed come first.
fn out_of_sight(key: String, bands: &[Band]) -> Legend {
    let all = bands.iter().flatten();
    let blocks = all.clone().filter(|block| block.is_changed()).chain(all);
    let names = blocks.unique_by(|block| &block.name).map(|block| match block.is_changed() {
        true => span(format!("[{}]", block.name), STRONG.reversed().fg(Color::Reset)),
        false => span(&block.name, FAINT),
    });
    let key = (!bands.is_empty()).then(|| span(key, KEY));
    key.into_iter().chain(names).collect()
}
