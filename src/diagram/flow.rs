//! The story of a run, a row for each step: what came to whom, and what that changed.

use std::ops::Range;

use itertools::Itertools;

use super::label::{Label, MAX_TEXT};
use super::sign::{Ink, Sign};
use super::view::View;
use crate::history::{History, shorten};
use crate::lanes::{Action, MessageId, PacketId, Pid, Record, Time, What};

/// A step can send a million messages, and what it did first and last says enough.
const RECORDS_AT_EACH_END: u64 = 24;
const MAX_RECEIVERS: usize = 5;

#[derive(Default)]
pub struct Row {
    pub time: Time,
    /// How many records had happened after it.
    pub records: u64,
    pub place: Place,
    pub label: Label,
    pub ink: Ink,
    /// What was unusual, such as a loss.
    pub remarks: Vec<(String, Ink)>,
    /// What it changed.
    pub effects: Vec<(String, Ink)>,
    pub sent: Option<Sent>,
    /// The lanes of an event that is due.
    pub marks: Vec<(Pid, Sign)>,
    /// Each lane's last crash, return or departure that is due by then.
    pub turns: Vec<(Pid, Sign)>,
    pub is_fault: bool,
    /// Whether it has yet to happen.
    pub is_due: bool,
    /// What would make it happen now.
    pub choice: Option<Choice>,
}

/// The messages of a step.
pub struct Sent {
    /// With their receivers, unless those are too many.
    pub text: String,
    /// Only their kinds.
    pub brief: String,
    pub ink: Ink,
}

#[derive(Clone, PartialEq)]
pub enum Choice {
    Deliver(PacketId),
    /// With the name of the timer.
    Fire(Pid, String),
}

#[derive(Clone, Copy, Default)]
pub enum Place {
    Message {
        id: MessageId,
        to: Pid,
        is_lost: bool,
    },
    Process(Pid, Sign),
    #[default]
    Everyone,
}

/// Makes the rows of a run.
pub struct Flow<'a> {
    pub history: &'a History,
    pub view: &'a View,
}

impl Flow<'_> {
    /// The records that share a row with `index`: its step, but each violation has a row to itself.
    pub fn records_of(history: &History, index: u64) -> Range<u64> {
        let is_violation = |index: &u64| {
            matches!(history.get(*index), Some(Record { what: What::Violation(_), .. }))
        };
        let step = history.step_of(index);
        let last = step.clone().rfind(|index| !is_violation(index));
        let end = last.map_or(step.start, |last| last + 1);
        if index < end { step.start..end } else { index..index + 1 }
    }

    /// The row that holds the record `index`.
    pub fn row(&self, index: u64) -> Option<Row> {
        let Range { start, end } = Self::records_of(self.history, index);
        let middle = (start + RECORDS_AT_EACH_END).min(end);
        let last = end.saturating_sub(RECORDS_AT_EACH_END).max(middle)..end;
        let is_whole = last.start == middle;
        let mut records = self.history.records(start..middle).chain(self.history.records(last));
        let (index, head) = records.next()?;
        let (mut row, mut records) = (self.head(index, head)?, records.collect_vec());
        if let Some(round) = self.round(head) {
            row = Row { is_fault: row.is_fault, ..round };
            records.insert(0, (index, head));
        }
        row.records = end;
        let stamp = [index].into_iter().chain(records.iter().map(|(index, _)| *index));
        let stamp = stamp.filter_map(|index| self.view.stamp(self.history, index)).next();
        let name = head.what.name().filter(|_| !matches!(head.what, What::Act(_)));
        let name = name.map(|name| shorten(format_args!("event {name}"), MAX_TEXT));
        row.remarks.extend(name.into_iter().chain(stamp).map(|text| (text, Ink::Text)));
        let (mut status, mut sends, mut others) = (None, Vec::new(), Vec::new());
        for (index, record) in records {
            match record.what {
                What::Status => status = Some((index, record)),
                What::Send(_) => sends.push(index),
                What::Output(_) => row.effects.extend(self.effect(index, record)),
                _ => others.push((index, record)),
            }
        }
        row.sent = self.sent(&sends, is_whole);
        // A crash ends its step, and may have kept the message from some of its receivers.
        if others.iter().any(|(_, record)| record.what.action() == Some(&Action::Crash)) {
            row.effects.extend(row.sent.take().map(|sent| (sent.brief, sent.ink)));
        }
        for (index, record) in status.into_iter().chain(others) {
            row.is_fault |= is_fault(&record.what);
            row.effects.extend(self.effect(index, record));
        }
        Some(row)
    }

    /// Receivers are named only if `are_all` of the step's sends.
    fn sent(&self, sends: &[u64], are_all: bool) -> Option<Sent> {
        let history = self.history;
        let kinds =
            sends.iter().filter_map(|send| history.kind_number(*send)).unique().collect_vec();
        let with_receivers = |kind: &u8| {
            let own = sends.iter().filter(|send| history.kind_number(**send) == Some(*kind));
            let receivers = own.filter_map(|send| Some(history.message_of(*send)?.to)).unique();
            let names = receivers.map(|to| to.map_or("all".to_owned(), |pid| history.name_of(pid)));
            let (kind, names) = (history.kinds.get(*kind), names.collect_vec());
            match are_all && names.len() <= MAX_RECEIVERS {
                true => format!("{kind} to {}", names.join(" ")),
                false => kind.to_owned(),
            }
        };
        let ink = match kinds[..] {
            [] => return None,
            [kind] => self.view.kind_ink(history, kind),
            _ => Ink::Text,
        };
        let text = |list: String| shorten(format_args!("sends {list}"), MAX_TEXT);
        Some(Sent {
            text: text(kinds.iter().map(with_receivers).join(", ")),
            brief: text(kinds.iter().map(|kind| history.kinds.get(*kind)).join(", ")),
            ink,
        })
    }

    /// No record tells that a handler runs for a round, so its step begins with what it did.
    fn round(&self, head: &Record) -> Option<Row> {
        let is_effect = match &head.what {
            What::Send(message) => !message.is_drawn(),
            What::Status | What::Log(_) | What::Output(_) | What::Marked { .. } => true,
            _ => false,
        };
        let pid = head.pid().filter(|_| is_effect && self.history.settings().rounds)?;
        let label = Label::of_text(&format!("round {}", head.time.round()));
        Some(Row::new(head.time, Place::Process(pid, Sign::Timer), label))
    }

    fn head(&self, index: u64, record: &Record) -> Option<Row> {
        let (history, time) = (self.history, record.time);
        let place =
            record.pid().map_or(Place::Everyone, |pid| Place::Process(pid, Sign::of(record)));
        let mut row = match (&record.what, record.pid()) {
            (What::Receive { copy, handled, .. }, Some(to)) => {
                let mut row = self.message(time, index, to, *copy)?;
                let overtaken = history.overtaken_by(index).and_then(|send| history.kind_of(send));
                let remark = |kind| (shorten(format_args!("overtook {kind}"), MAX_TEXT), Ink::Text);
                row.remarks.extend(overtaken.map(remark));
                row.remarks.extend((!handled).then(|| ("not handled".to_owned(), Ink::Faint)));
                row
            }
            (What::Lose { message, copy, cause, .. }, Some(to)) => {
                let mut row = self.message(time, index, to, *copy)?;
                row.place = Place::Message { id: message.envelope.id, to, is_lost: true };
                row.remarks.insert(0, (format!("lost: {cause}"), Ink::Lost));
                row
            }
            (What::Send(message), _) if let Some(to) = message.to => {
                let text =
                    format!("send {} to {}", Label::of_message(message), history.name_of(to));
                Row::new(time, place, Label::of_text(&text))
            }
            (What::Round(round @ 2..), _) => Row {
                remarks: vec![(format!("the messages of round {} arrive", round - 1), Ink::Text)],
                ..Row::new(time, place, Label::of(record))
            },
            // On a screen it has a pane of its own.
            (What::Act(action), _) if let Action::Caption(text) = &**action => Row {
                ink: Ink::Faint,
                effects: vec![(shorten(text, 4 * MAX_TEXT), Ink::Faint)],
                ..Row::new(time, place, Label::of_text("caption"))
            },
            (What::Act(action), _) if let Some(row) = self.struck(time, action) => row,
            _ => Row { ink: Sign::of(record).ink(), ..Row::new(time, place, Label::of(record)) },
        };
        row.is_fault |= is_fault(&record.what);
        if row.is_fault && !matches!(row.place, Place::Message { .. }) {
            row.ink = Ink::Lost;
        }
        Some(row)
    }

    /// A fault that strikes a message in flight is shown on that message.
    fn struck(&self, time: Time, action: &Action) -> Option<Row> {
        let (from, nth, to) = action.target()?;
        let send = self.history.send_of(MessageId { from, nth })?;
        self.history.message_of(send).filter(|message| message.sent <= time)?;
        let remark = match action {
            Action::Delay { by, .. } => format!("delayed by {by}ms"),
            Action::Duplicate { .. } => "duplicated".to_owned(),
            _ => "to be dropped".to_owned(),
        };
        let row = self.message(time, send, to, 0)?;
        Some(Row { remarks: vec![(remark, Ink::Lost)], is_due: true, ..row })
    }

    /// The row of one copy of the message that the record `index` is about.
    pub(super) fn message(&self, time: Time, index: u64, to: Pid, copy: u32) -> Option<Row> {
        let message = self.history.message_of(index)?;
        let place = Place::Message { id: message.envelope.id, to, is_lost: false };
        Some(Row {
            ink: self.view.ink_of(self.history, index)?,
            remarks: Vec::from_iter((copy > 0).then(|| ("duplicate".to_owned(), Ink::Lost))),
            is_fault: copy > 0,
            ..Row::new(time, place, Label::of_message(message))
        })
    }

    fn effect(&self, index: u64, record: &Record) -> Option<(String, Ink)> {
        let history = self.history;
        let (text, ink) = match (&record.what, &record.clocks) {
            (What::Status, Some(clocks)) => {
                let before = history.stage(history.lane_of(index)?, index).status;
                let name = history.name_of(clocks.pid);
                match (&clocks.status, before) {
                    (Some(status), _) => (format!("{name}: {status}"), Ink::Text),
                    (None, before) => (format!("{name}: not {}", before?), Ink::Text),
                }
            }
            (What::Log(text), _) => (shorten(text, MAX_TEXT), Ink::Text),
            (What::Tick, _) => return None,
            (What::Marked { neighbour, is_marked }, _) => {
                let verb = if *is_marked { "marks" } else { "unmarks" };
                (format!("{verb} link to {}", history.name_of(*neighbour)), Ink::Text)
            }
            (What::Lose { cause, .. }, Some(clocks)) => {
                (format!("lost to {}: {cause}", history.name_of(clocks.pid)), Ink::Lost)
            }
            _ => (Label::of(record).to_string(), Sign::of(record).ink()),
        };
        Some((shorten(text, MAX_TEXT), ink))
    }
}

impl Row {
    pub(super) fn new(time: Time, place: Place, label: Label) -> Self {
        Self { time, place, label, ..Self::default() }
    }
}

/// Whether something went wrong that the algorithm has to cope with.
pub fn is_fault(what: &What) -> bool {
    use Action::{Crash, CrashSending, Cut, Deliver, Freeze, Leave, Partition, Reboot};
    match what.action() {
        Some(Crash | CrashSending { .. } | Reboot | Freeze(_) | Leave | Partition(_) | Cut(..)) => {
            true
        }
        Some(Deliver { .. }) => false,
        Some(action) => action.target().is_some(),
        None => matches!(what, What::Lose { .. }),
    }
}
