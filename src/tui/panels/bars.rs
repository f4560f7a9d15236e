//! The top line, with the tabs and where the run stands, and the bottom line, with hints or news.

use super::parts::*;
use crate::tui::app::{App, Tab};
use crate::tui::command::{Command, Scope};
use crate::tui::hints::{self, Hint};
use crate::tui::work::Work;

const MAX_TAB_WIDTH: usize = 28;

pub fn tabs(app: &App, frame: &mut Frame, area: Rect) {
    let note = |applies, label: Label| if applies { format!(" {label} ") } else { String::new() };
    let notes = note(app.waits_for_program(), Label::WaitingForProgram)
        + &note(!app.exports.is_empty(), Label::Exporting);
    let status = match app.tab().work() {
        Some(work) => {
            format!("{notes} {} {} ", if work.is_playing() { "▶" } else { "‖" }, work.status())
        }
        None => format!("{notes}lanesim {} ", env!("CARGO_PKG_VERSION")),
    };
    let room = usize::from(area.width).saturating_sub(widest([&status]));
    let name = |(index, tab): (usize, &Tab)| {
        let (name, mark) = (tab.name(), if tab.is_modified() { "*" } else { "" });
        let name = fit(&name, widest([&name]).min(MAX_TAB_WIDTH).min(room.saturating_sub(6)));
        let style = if index == app.current { SELECTED } else { PLAIN };
        span(format!(" {} {name}{mark} ", index + 1), style)
    };
    let mut names: Vec<_> = app.tabs.iter().enumerate().map(name).collect();
    let fits =
        |first: &usize| names[*first..=app.current].iter().map(Span::width).sum::<usize>() <= room;
    let first = (0..app.current).find(fits).unwrap_or(app.current);
    let [left, right] = areas::left(area, room as u16);
    frame.render_widget(Line::from(names.split_off(first)), left);
    frame.render_widget(Line::styled(status, STRONG).right_aligned(), right);
}

pub fn hints(app: &App, frame: &mut Frame, area: Rect) {
    const ALWAYS: [Hint; 2] =
        [(&[Command::Help], Label::HintHelp), (&[Command::Quit], Label::HintQuit)];
    let scope = app.scope();
    let tab = app.tab().scenario().filter(|_| scope == Scope::LANES);
    let has_selection = tab.is_some_and(|tab| tab.has_selection());
    let is_playing = app.tab().work().is_some_and(Work::is_playing);
    let hint = |(commands, label): &Hint| {
        let keys = app.config.keymap.names(commands);
        let label = if *label == Label::HintPlay && is_playing { Label::HintPause } else { *label };
        let label = match (label, tab.and_then(|tab| tab.chosen_process())) {
            (Label::HintDeliverAll, Some(pid)) => say!(HintDeliverTo, pid),
            (Label::HintDropAll, Some(pid)) => say!(HintDropTo, pid),
            _ => label.to_string(),
        };
        Line::from(vec![span(format!(" {keys} "), KEY), span(format!("{label} "), PLAIN)])
    };
    let last = match scope {
        _ if Scope::TABS.contains(scope) => &ALWAYS[..],
        _ if Scope::EDITORS.contains(scope) => &ALWAYS[..1],
        _ => &[],
    };
    let last: Vec<_> = last.iter().map(hint).collect();
    let mut used: usize = last.iter().map(Line::width).sum();
    let has_processes = app.tab().scope() == Scope::LANES;
    let applies = |(commands, label): &&Hint| {
        (has_processes || *label != Label::HintProcess)
            && !app.config.keymap.names(commands).is_empty()
    };
    let own = match tab {
        Some(tab) if tab.captions().next().is_some() => hints::CAPTIONS,
        Some(tab) if tab.setup.settings().manual && tab.lists_due() => hints::MANUAL,
        Some(tab) if tab.scenario().script_files().next().is_some() => hints::SCRIPTS,
        _ => &[],
    };
    let usual = hints::of(scope, has_selection).iter().filter(|hint| !own.contains(hint));
    let all = own.iter().chain(usual).filter(applies);
    let first = all.map(hint).take_while(|hint| {
        used += hint.width();
        used <= usize::from(area.width) + 1
    });
    frame.render_widget(Line::from_iter(first.chain(last).flatten()), area);
}
