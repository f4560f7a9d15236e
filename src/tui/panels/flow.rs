//! The flow: a row for each step so far, and under them what is due next.

use itertools::Itertools;
use ratatui::widgets::{Block, Borders};

use super::log;
use super::next::{self, faded, recedes};
use super::parts::*;
use crate::diagram::{Flow, FlowColumns, Ink, Row};
use crate::tui::command::Command;
use crate::tui::config::Config;
use crate::tui::scenario::ScenarioTab;
use crate::tui::work::Work;

pub fn draw(tab: &mut ScenarioTab, config: &Config, frame: &mut Frame, area: Rect) {
    let inside = open(pane(heading(tab, config)), frame, area);
    let is_playing = tab.is_playing();
    let due = if tab.lists_due() { tab.due_rows(inside.height.into()) } else { Vec::new() };
    let selected = tab.selected_row(&due);
    let last = tab.run.cursor().records.checked_sub(1).filter(|_| selected.is_none());
    let current = tab.log.selected.or(last);
    // While playing, they would make the rows jump.
    let changes = current.filter(|_| !is_playing).and_then(|it| tab.changes(it, config.look.words));
    let (history, view, look) = (&tab.run.history, &tab.run.view, &config.look);
    let (flow, columns) = (Flow { history, view }, FlowColumns::new(history, look, inside.width));
    let has_next = tab.lists_due() && inside.height >= 8;
    // In a manual run, the list is where the work is done.
    let listed = match tab.setup.settings().manual {
        true => inside.height / 2,
        false => (inside.height / 5).clamp(2, 8),
    };
    let [top, rest] = areas::top(inside, 1);
    let [past, below] = areas::foot(rest, if has_next { 1 + listed } else { 0 });
    draw_lines([columns.heading(view.lane)], frame, top);

    let chosen = tab.chosen_process();
    let causes = tab.run.causes.as_ref();
    let is_aside = |index| causes.is_some_and(|causes| causes.is_aside(history, index));
    let lines_at = |index| {
        let is_current =
            current.is_some_and(|current| Flow::records_of(history, index).contains(&current));
        let lines = |mut row: Row| {
            let changes = changes.iter().flatten().filter(|_| is_current);
            row.effects.extend(changes.map(|text| (text.clone(), Ink::Text)));
            let lines = columns.lines(&row, is_current);
            if is_aside(index) || recedes(&row, chosen) { faded(lines, look) } else { lines }
        };
        flow.row(index).map(lines).unwrap_or_default()
    };
    let height_of = |index| lines_at(index).len();
    let page = tab.log.page(&tab.run, past.height.into(), is_playing, &height_of);
    for (line, area) in page.iter().flat_map(|index| lines_at(*index)).zip(past.rows()) {
        log::draw_matched(line, tab.log.filter(), frame, area);
    }
    let has_faults = page.iter().filter_map(|index| flow.row(*index)).any(|row| row.is_fault);
    let fault = has_faults.then(|| span(say!(FaultMark), look.style(Ink::Text)));
    let aside = causes.filter(|_| page.iter().any(|index| is_aside(*index))).map(|causes| {
        let names = causes.suspects.iter().map(|lane| history.name(*lane)).join(" ");
        span(say!(KeyAside, names), PLAIN)
    });
    let names = columns.key().map(|name| span(name, PLAIN));
    let no_next = match tab.run.is_over() {
        true => Some(say!(RunIsOver)),
        false => causes.map(|_| say!(ShowsNext, config.keymap.name(Command::Causality))),
    };
    let no_next = no_next.map(|text| span(text, look.style(Ink::Text)));
    draw_legend(itertools::chain!(aside, no_next, fault, names).collect(), frame, area);
    if has_next {
        let rule = Block::new().borders(Borders::TOP).border_style(FAINT).title(title(Label::Next));
        let list = open(rule, frame, below);
        next::draw_list(tab, config, &due, area.height >= next::TALL, frame, list);
    }
}

fn heading(tab: &ScenarioTab, config: &Config) -> String {
    let run = &tab.run;
    let origin = run.causes.as_ref().and_then(|causes| run.history.get(causes.origin));
    let modes = dotted(&[
        Some(say!(Flow)),
        run.goal.as_ref().map(|_| say!(CatchingUp)),
        origin.map(|origin| say!(CausesOf, origin.time, config.keymap.name(Command::Causality))),
        hidden_kinds(&run.view),
    ]);
    let is_narrowed = tab.log.filter().is_some() || tab.log.held.is_some();
    if is_narrowed { log::heading(modes, &tab.log, run) } else { modes }
}
