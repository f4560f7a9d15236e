//! A scenario's tab: one or two views, the log under them and the inspector beside them.

use itertools::Itertools;

use super::parts::*;
use super::{caption, clocks, flow, inspector, lanes, log, network, next, records, states};
use crate::diagram::{Ink, rows_wanted};
use crate::lanes::What;
use crate::tui::command::Command;
use crate::tui::config::Config;
use crate::tui::scenario::{Pane, Run, ScenarioTab};

/// Below this width, the inspector leaves the view its room and shares the log's.
const WIDE: u16 = 120;
/// It then has half the height, and gets this many percent more of the width for that.
const NARROW_EXTRA_SHARE: u16 = 25;

const MIN_LOG_HEIGHT: u16 = 5;
/// The rows that the edges and headings of the states take.
const STATES_FRAME: usize = 4;
const TALL: u16 = 32;

pub fn draw(tab: &mut ScenarioTab, config: &Config, frame: &mut Frame, area: Rect) {
    let (news, style) = match tab.mended_property() {
        _ if let Some(why) = &tab.watch.error => (say!(OldScripts, why), ALARM),
        Some(property) => (say!(Mended, property), config.look.style(Ink::Mended).bold()),
        None if is_explained(tab) => (String::new(), ALARM),
        None => (alarms(&tab.run), ALARM),
    };
    let area = draw_news(&news, style, area.height / 4, frame, area);
    // Until a lecture begins, its notes stand in the caption's place.
    let notes = opening_notes(tab, config).filter(|_| !tab.panes.is_alone);
    let notes = notes.filter(|_| !tab.lists_due_under_states());
    let is_lecture = tab.captions().next().is_some();
    let area = if notes.is_some() { area } else { caption::draw(tab, config, frame, area) };
    let extra = if area.width < WIDE { NARROW_EXTRA_SHARE } else { 0 };
    let share = if tab.inspector.is_some() { config.sizes.inspector + extra } else { 0 };
    let beside = |area: Rect| areas::right(area, areas::percent(area.width, share));
    let [main, side] = if area.width >= WIDE { beside(area) } else { [area, Rect::ZERO] };
    tab.panes.size = main.as_size();
    tab.run.is_flow = tab.panes.shown().contains(&Pane::Flow);
    tab.run.view.record = tab.log.selected;

    // The flow tells all that the log does.
    let has_room = !is_lecture || area.height >= TALL || tab.log.filter().is_some();
    let has_next = tab.lists_due_under_states();
    let has_log = has_next || !tab.panes.is_alone && !tab.run.is_flow && has_room;
    let height = lower_height(tab, has_log, notes.as_deref(), config, main);
    let [upper, lower] = areas::foot(main, height);
    let [lower, side] = match area.width >= WIDE {
        true => [lower, side],
        false if has_log || notes.is_some() || tab.shows_clock_errors => beside(lower),
        false => [Rect::ZERO, lower],
    };

    // In a low terminal the chart has no room of its own, and takes the log's.
    let hides_log =
        tab.shows_clock_errors && area.height < TALL && (!has_log || tab.log.filter().is_none());
    let chart_share = if tab.shows_clock_errors && !hides_log { 45 } else { 0 };
    let [upper, chart] = areas::foot(upper, areas::percent(upper.height, chart_share));

    let panes = tab.panes.shown();
    let places = match panes[..] {
        [_] => [upper; 2],
        [_, Pane::States] if tab.panes.is_pair => {
            let rows = tab.setup.pids().len() + STATES_FRAME;
            areas::foot(upper, rows.min(usize::from(upper.height / 2)) as u16)
        }
        _ if tab.panes.is_pair => areas::foot(upper, upper.height / 3),
        _ => areas::right(upper, upper.width / 2),
    };
    for (pane, area) in panes.into_iter().zip(places) {
        match pane {
            Pane::Lanes => lanes::draw(tab, config, frame, area),
            Pane::Flow => flow::draw(tab, config, frame, area),
            Pane::States => states::draw(tab, config, frame, area),
            Pane::Network => network::draw(tab, config, frame, area),
        }
    }
    if tab.shows_clock_errors {
        let inside = open(pane(say!(ClockChart)), frame, if hides_log { lower } else { chart });
        clocks::draw(&tab.run.history, &tab.run.view, &config.look, frame, inside);
    }
    match notes {
        _ if hides_log => {}
        Some(notes) => log::draw_notes(&tab.scenario().title, &notes, config, frame, lower),
        None if has_next => next::draw(tab, config, frame, lower),
        None if has_log => records::draw(tab, config, frame, lower),
        None => {}
    }
    inspector::draw(tab, config, frame, side);
}

fn alarms(run: &Run) -> String {
    let violations =
        run.violations().take(2).map(|violation| say!(Violated, violation.time, violation));
    run.halt().map(|halt| halt.to_string()).into_iter().chain(violations).join("\n")
}

/// Whether a counterexample is shown with its notes, which name the faults that are out of sight.
fn is_explained(tab: &ScenarioTab) -> bool {
    let origin = tab.run.causes.as_ref().and_then(|causes| tab.run.history.get(causes.origin));
    let Some(What::Violation(broken)) = origin.map(|origin| &origin.what) else { return false };
    !tab.panes.is_alone && tab.scenario().notes.contains(&format!("{}: {broken}", broken.time))
}

/// What to read in place of the log, while that is still empty.
fn opening_notes(tab: &ScenarioTab, config: &Config) -> Option<String> {
    let (scenario, key) = (tab.scenario(), |command| config.keymap.name(command));
    match &*scenario.notes {
        notes if is_explained(tab) => Some(notes.to_owned()),
        _ if tab.run.cursor().records > 0 || tab.log.filter().is_some() => None,
        "" if scenario.events.is_empty() => {
            Some(say!(FirstSteps, key(Command::Events), key(Command::Play)))
        }
        "" if tab.captions().next().is_some() => None,
        "" => Some(say!(PressToPlay, key(Command::Play))),
        notes => Some(notes.to_owned()),
    }
}

/// The height of what lies under the views.
fn lower_height(
    tab: &ScenarioTab,
    has_log: bool,
    notes: Option<&str>,
    config: &Config,
    area: Rect,
) -> u16 {
    let lanes = tab.setup.pids().len();
    let left = |pitch| area.height.saturating_sub(rows_wanted(lanes, pitch).saturating_add(2));
    // The lanes get their rows first. Only once their arrows have room does the log grow.
    let usual = match config.sizes.log {
        _ if !has_log => 0,
        // The list of what is due gets what one band of the states leaves, up to half.
        0 if tab.lists_due_under_states() => {
            let left = usize::from(area.height).saturating_sub(lanes + STATES_FRAME) as u16;
            left.min(area.height / 2).max(MIN_LOG_HEIGHT)
        }
        0 if !tab.panes.shown().contains(&Pane::Lanes) => (area.height / 5).max(MIN_LOG_HEIGHT),
        0 => left(usize::MAX).max(left(6).min(area.height / 4)).max(MIN_LOG_HEIGHT),
        share => areas::percent(area.height, share),
    };
    let usual = if tab.shows_clock_errors { usual.min(area.height / 4 + 1) } else { usual };
    let notes = notes.map_or(0, |notes| log::notes_height(notes, area.width));
    // Long notes give way to lanes that would not fit otherwise.
    let notes = notes.min(left(2).max(MIN_LOG_HEIGHT));
    let is_shared = tab.inspector.is_some() && area.width < WIDE
        || tab.shows_clock_errors && area.height < TALL;
    usual.max(if is_shared { area.height } else { notes }.min(area.height / 2))
}
