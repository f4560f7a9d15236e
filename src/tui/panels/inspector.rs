//! The inspector: the selected message, and the selected process as it is at the cursor.

use std::fmt::Display;

use itertools::Itertools;
use ratatui::widgets::Padding;

use super::parts::*;
use crate::history::{Fate, Path, Replay, Timer, shorten};
use crate::lanes::{Life, Time, Vector};
use crate::tui::command::Command;
use crate::tui::config::Config;
use crate::tui::scenario::{Run, ScenarioTab};
use crate::value::Value;

/// A state can be as large as memory, and a broadcast can have a million packets.
const MAX_TEXT: usize = 8000;
const MAX_ROWS: usize = 50;

/// The lines of the pane, as they are collected.
struct Sheet {
    lines: Vec<Line<'static>>,
    width: u16,
}

impl Sheet {
    fn add(&mut self, text: impl Display, style: Style) {
        self.lines.extend(wrap(&text.to_string(), self.width, style));
    }

    fn item(&mut self, text: impl Display) {
        self.add(format!(" {text}"), PLAIN);
    }

    /// A line for each field of a state, or one for a state that has none.
    fn fields(&mut self, state: &Value) {
        match state {
            Value::Nothing => {}
            Value::Record(record) if !record.is_variant => {
                for (name, value) in &record.fields {
                    self.item(format!("{name}: {}", text(value)));
                }
            }
            _ => self.item(text(state)),
        }
    }
}

pub fn draw(tab: &mut ScenarioTab, config: &Config, frame: &mut Frame, area: Rect) {
    let Some(mut top) = tab.inspector else { return };
    let mut sheet = Sheet { lines: Vec::new(), width: area.width.saturating_sub(3) };
    describe_message(&mut sheet, tab);
    match (tab.run.view.lane, tab.probe.replay(&tab.run)) {
        (Some(lane), Some(replay)) => describe_process(&mut sheet, &tab.run, lane, replay),
        (Some(_), None) if tab.run.halt().is_some() => {}
        (Some(_), None) => sheet.add(Label::CatchingUp, FAINT),
        (None, _) => {
            sheet.add(say!(SelectProcess, config.keymap.name(Command::NextProcess)), PLAIN)
        }
    }
    let mut block = pane(Label::Inspector).padding(Padding::left(1));
    if sheet.lines.len() + 2 > area.height.into() {
        let keys = [Command::InspectorUp, Command::InspectorDown]
            .map(|command| config.keymap.name(command));
        block = block
            .title_bottom(title(format!("{} {}", keys.join(" "), Label::HintMore)).right_aligned());
    }
    let inside = open(block, frame, area);
    draw_scrolled(sheet.lines, &mut top, frame, inside);
    tab.inspector = Some(top);
}

fn describe_message(sheet: &mut Sheet, tab: &ScenarioTab) {
    let Some((message, packets)) = tab.selected_message() else { return };
    let (envelope, history) = (&message.envelope, &tab.run.history);
    sheet.add(format!("{} {}", envelope.id, text(&message.payload.value())), KEY);
    sheet.item(format!("{} {}", message.protocol, envelope.role));
    let stamps = stamps(envelope.lamport, &envelope.vector);
    sheet.item(format!("{}  {stamps}", say!(SentAt, message.sent)));
    let time_of = |index| history.get(index).map(|record| record.time).unwrap_or_default();
    for packet in packets.iter().take(MAX_ROWS) {
        let fate = match packet.fate {
            Fate::InFlight if packet.due == Time::NEVER => say!(Waits),
            Fate::InFlight => say!(DueAt, packet.due),
            Fate::Irrelevant => continue,
            Fate::Arrived(index) => say!(ArrivedAt, time_of(index), time_of(index) - message.sent),
            Fate::Lost(index, cause) => say!(LostAt, time_of(index), cause),
        };
        sheet.item(format!("→ {} {fate}", history.name_of(packet.id.to)));
    }
}

fn describe_process(sheet: &mut Sheet, run: &Run, lane: usize, replay: &mut Replay) {
    let (history, cursor) = (&run.history, run.cursor());
    let (stage, process) =
        (history.stage(lane, cursor.records), replay.snapshot(lane, cursor.records));
    let clocks = &history.clocks_at(lane, cursor);
    let life = match stage.life {
        Life::Up if stage.is_frozen => Label::LifeFrozen,
        life => Label::of(Named::Life(life)),
    };
    let status = clocks.status.as_ref().map(|status| format!(", {status}")).unwrap_or_default();
    sheet.add(format!("{} {life}{status}", history.name(lane)), KEY);
    let drift =
        if process.variance == 0.0 { String::new() } else { format!(" {:+}", process.variance) };
    sheet.item(format!("{}{drift}  {}", clocks.local, stamps(clocks.lamport, &clocks.vector)));
    for Timer { value, deadline, .. } in &process.timers {
        sheet.item(match history.setup().settings().manual {
            true => say!(TimerWaits, text(value)),
            false => say!(TimerAt, text(value), deadline),
        });
    }
    for (protocol, roles, state) in process.parts() {
        sheet.add(format!("{protocol} {}", roles.iter().join("+")), STRONG);
        sheet.fields(&replay.shapes().apply(Path::of(protocol), state));
    }
    sheet.add(say!(Traffic, process.sent, process.received), PLAIN);
}

fn text(value: &Value) -> String {
    shorten(format_args!("{value}"), MAX_TEXT)
}

fn stamps(lamport: u64, vector: &Option<Vector>) -> String {
    let vector = vector.as_ref().map(|vector| format!(" ({})", vector.iter().format(",")));
    format!("L{lamport}{}", vector.unwrap_or_default())
}
