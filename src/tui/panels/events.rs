//! The event editor's table.

use itertools::{Itertools, chain};

use super::parts::*;
use crate::lanes::{Action, Event, Millis, Time, When};
use crate::tui::app::App;
use crate::tui::command::Command;
use crate::tui::popup::{COLUMNS, EventTable};
use crate::tui::scenario::ScenarioTab;

const MAX_CELL_WIDTH: usize = 18;

pub fn draw(app: &App, table: &mut EventTable, frame: &mut Frame, area: Rect) {
    let Some(tab) = app.tab().scenario() else { return };
    let events = &tab.scenario().events;
    let rows = table.rows(events);
    table.menu.clamp(rows.len());
    let owner = table
        .owner
        .map_or_else(|| say!(AllProcesses, tab.setup.pids().len()), |pid| tab.name_of(pid));
    let keys = say!(OwnerKey, app.key(Command::NextOwner));
    let block =
        pane(format!("{} · {owner}", Label::TitleEvents)).title(title(keys).right_aligned());
    let inside = open(block, frame, area);

    let selected = table.menu.selected;
    let shown =
        table.menu.window(selected..selected + 1, rows.len(), usize::from(inside.height) - 1);
    let cells_of = |at: usize| COLUMNS.map(|column| cell(tab, &events[rows[at]], column));
    let cells = shown.clone().map(cells_of).collect_vec();
    let heads = COLUMNS.map(|column| column.to_string());
    let mut widths: [_; 6] = std::array::from_fn(|column| {
        widest(cells.iter().chain([&heads]).map(|row| &row[column])).min(MAX_CELL_WIDTH)
    });
    widths[5] = usize::from(inside.width).saturating_sub(widths[..5].iter().sum::<usize>() + 13);
    let line = |mark: &str, texts: &[String; 6], current: Option<usize>| {
        let cell = |column: usize| {
            let text = format!(" {} ", fit(&texts[column], widths[column]));
            Span::styled(text, if current == Some(column) { SELECTED } else { PLAIN })
        };
        Line::from_iter([span(mark, KEY)].into_iter().chain((0..6).map(cell)))
    };
    let body = shown.zip(&cells).map(|(at, texts)| {
        let mark = if table.marked.contains(&rows[at]) { "*" } else { " " };
        let style = if at == selected || mark == "*" { STRONG } else { PLAIN };
        line(mark, texts, (at == selected).then_some(table.column)).style(style)
    });
    let help = format!("  {}", say!(NoEvents, app.key(Command::AddEvent)));
    let help = if rows.is_empty() { wrap(&help, inside.width, PLAIN) } else { Vec::new() };
    draw_lines(chain!([line(" ", &heads, None).style(KEY)], body, help), frame, inside);
    draw_menu_edge(&table.menu, rows.len(), frame, area);
}

fn cell(tab: &ScenarioTab, event: &Event, column: Label) -> String {
    let optional =
        |time: Option<Millis>| time.map_or("-".to_owned(), |time| Time(time).to_string());
    match (column, &event.at) {
        (Label::ColumnTime, When::Global(time) | When::Local(time)) => Time(*time).to_string(),
        (Label::ColumnTime, When::Lamport(time)) => format!("L{time}"),
        (Label::ColumnTime, When::Vector(entries)) => {
            format!("({})", entries.iter().take(MAX_CELL_WIDTH).format(","))
        }
        (Label::ColumnClock, at) => Label::of(Named::When(at)).to_string(),
        (Label::ColumnEvery, _) => optional(event.every),
        (Label::ColumnUntil, _) => optional(event.until),
        (Label::ColumnProcesses, _) if !event.on.is_empty() => {
            event.on.iter().take(MAX_CELL_WIDTH).map(|pid| tab.name_of(*pid)).join(" ")
        }
        (Label::ColumnProcesses, _) if event.action.is_shared() => "-".to_owned(),
        (Label::ColumnProcesses, _) => say!(All),
        _ if event.steered => {
            format!("{}  ({})", event.action, Label::WasSteered)
        }
        _ if let Action::Send { arrives, sent, received, .. } = &event.action => {
            let ends = [sent, received].map(|name| name.as_deref().unwrap_or("-"));
            let names = (sent.is_some() || received.is_some()).then(|| ends.join(" → "));
            let arrives = arrives.map(|time| say!(DueAt, Time(time)));
            [event.action.to_string()].into_iter().chain(names).chain(arrives).join(", ")
        }
        _ => event.action.to_string(),
    }
}
