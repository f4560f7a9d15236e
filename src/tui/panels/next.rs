//! The list of what is due next: at the foot of the flow, or in a manual run under the states.

use itertools::Itertools;

use super::parts::*;
use crate::diagram::{FlowColumns, Ink, Look, Place, Row};
use crate::lanes::Pid;
use crate::tui::command::Command;
use crate::tui::config::Config;
use crate::tui::scenario::ScenarioTab;

/// In a lower pane, only the selected row goes on in further lines.
pub const TALL: u16 = 28;

/// Draws it as a pane of its own.
pub fn draw(tab: &mut ScenarioTab, config: &Config, frame: &mut Frame, area: Rect) {
    let inside = open(pane(Label::Next), frame, area);
    if !inside.is_empty() {
        let due = tab.due_rows(usize::from(inside.height) + 1);
        draw_list(tab, config, &due, area.height >= TALL, frame, inside);
    }
}

/// Draws the rows in `list`, and their keys into the edge above it.
pub fn draw_list(
    tab: &mut ScenarioTab,
    config: &Config,
    due: &[Row],
    wraps_all: bool,
    frame: &mut Frame,
    list: Rect,
) {
    let (selected, chosen) = (tab.selected_row(due), tab.chosen_process());
    let (look, height) = (&config.look, usize::from(list.height));
    let columns = FlowColumns::new(&tab.run.history, look, list.width);
    let lines_of = |(place, row): (usize, &Row)| {
        let is_selected = selected == Some(place);
        let lines = match is_selected || wraps_all {
            true => columns.lines(row, is_selected),
            false => vec![columns.line(row, is_selected)],
        };
        if recedes(row, chosen) { faded(lines, look) } else { lines }
    };
    let first = selected.map_or(0, |selected| selected.saturating_sub(height));
    let rows = due.iter().enumerate().skip(first).take(2 * height + 1).map(lines_of).collect_vec();
    let end: usize = rows.iter().take(selected.map_or(0, |at| at + 1 - first)).map(Vec::len).sum();
    let (lines, skipped) = (rows.concat(), end.saturating_sub(height));

    let keys: &[_] = match selected {
        _ if due.is_empty() => &[],
        None => &[(Command::LineDown, Label::HintChoose)],
        Some(_) => {
            &[(Command::ToSelection, Label::HintDoNext), (Command::LineDown, Label::HintChoose)]
        }
    };
    let key = |&(command, word)| span(config.keymap.hint(command, word), KEY);
    let edge = Rect { x: list.x - 1, y: list.y - 1, ..list };
    let has_more = lines.len() > skipped + height;
    let more = has_more.then(|| span(Label::MoreBelow, look.style(Ink::Text)));
    draw_key(keys.iter().map(key).chain(more).collect(), &say!(Next), frame, edge);
    let nothing = (due.is_empty() && tab.probe.replay(&tab.run).is_some())
        .then(|| Line::raw(format!(" {}", Label::NothingDue)));
    draw_lines(lines.into_iter().skip(skipped).chain(nothing), frame, list);
}

/// Whether a process is `chosen` that has no part in `row`.
pub fn recedes(row: &Row, chosen: Option<Pid>) -> bool {
    chosen.is_some_and(|pid| match row.place {
        Place::Message { id, to, .. } => id.from != pid && to != pid,
        Place::Process(own, _) => own != pid,
        Place::Everyone => false,
    })
}

pub fn faded(lines: Vec<Line<'static>>, look: &Look) -> Vec<Line<'static>> {
    let fade = |line: Line<'static>| {
        Line::from_iter(line.into_iter().map(|span| span.style(look.style(Ink::Faint))))
    };
    lines.into_iter().map(fade).collect()
}
