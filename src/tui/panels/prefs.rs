//! The prefs table.

use itertools::Itertools;

use super::parts::*;
use crate::prefs::{PID_UNIT, Var};
use crate::tui::app::App;
use crate::tui::command::Command;
use crate::tui::popup::PrefsTable;
use crate::tui::work::Pref;

const MIN_VALUE_WIDTH: usize = 12;
const RANGE_WIDTH: usize = 26;
/// From this width on, the range has a column.
const WIDE: usize = 116;

pub fn draw(app: &App, table: &mut PrefsTable, frame: &mut Frame, area: Rect) {
    let rows = app.pref_rows(table);
    table.menu.clamp(rows.len());
    let tab = app.tab().scenario();
    let owner = tab.zip(table.owner).map_or(say!(Simulation), |(tab, pid)| tab.name_of(pid));
    let mut block = pane(format!("{} · {owner}", Label::TitlePrefs));
    if tab.is_some() {
        let mode = if app.is_expert() { Label::ModeExpert } else { Label::ModeSimple };
        block = block.title(title(say!(ModeKey, mode, app.key(Command::Expert))).right_aligned());
    }
    let inside = open(block, frame, area);
    let [head, rest] = areas::top(inside, 1);
    let [list, foot] = areas::foot(rest, 3);

    let width = usize::from(inside.width);
    let key_width = widest(rows.iter().map(|row| &row.var.key)).clamp(10, width * 2 / 5);
    let values = rows.iter().map(|row| with_unit(&row.value, &row.var));
    let value_width = widest(values).min(width / 5).max(MIN_VALUE_WIDTH);
    let range_width = if width >= WIDE { RANGE_WIDTH } else { 0 };
    let line = |mark: char, [key, value, range, about]: [&str; 4]| {
        let (key, value, range) =
            (fit(key, key_width), fit(value, value_width), fit(range, range_width));
        fit(&format!("{mark}{key} {value} {range}{about}"), width)
    };
    let heads = [Label::Variable, Label::Value, Label::Range, Label::Description]
        .map(|label| label.to_string());
    frame.render_widget(Line::styled(line(' ', heads.each_ref().map(String::as_str)), KEY), head);

    let selected = table.menu.selected;
    let shown = table.menu.window(selected..selected + 1, rows.len(), list.height.into());
    let lines = shown.map(|at| {
        let Pref { var, value, is_set, .. } = &rows[at];
        let (mark, style) = if *is_set { ('*', STRONG) } else { (' ', PLAIN) };
        let text =
            line(mark, [&var.key, &with_unit(value, var), &var.range_text(), &var.description]);
        Line::styled(text, if at == selected { SELECTED } else { style })
    });
    draw_lines(lines, frame, list);

    let rule = Line::styled("─".repeat(width), FAINT);
    let details = rows.get(selected).map_or_else(|| [say!(NothingFound), String::new()], details);
    let [about, facts] = details.map(|text| Line::raw(fit(&format!(" {text}"), width)));
    draw_lines([rule, about, facts], frame, foot);
    draw_menu_edge(&table.menu, rows.len(), frame, area);
}

fn with_unit(value: &str, var: &Var) -> String {
    let has_unit = !["", PID_UNIT].contains(&&*var.unit) && value.parse::<f64>().is_ok();
    if has_unit { format!("{value} {}", var.unit) } else { value.to_owned() }
}

fn details(Pref { var, default, overridden_by, .. }: &Pref) -> [String; 2] {
    let range = Some(var.range_text()).filter(|range| !range.is_empty());
    let facts = [
        (!default.is_empty()).then(|| say!(DefaultIs, with_unit(default, var))),
        range.map(|range| format!("{}: {range}", Label::Range)),
        (!overridden_by.is_empty())
            .then(|| say!(OverriddenBy, overridden_by.iter().take(20).join(" "))),
    ];
    [var.description.clone(), facts.into_iter().flatten().join("   ")]
}
