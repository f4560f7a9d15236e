//! Finding records: by index, time, step, lane or message.

use std::ops::Range;

use super::index::{Listing, Track};
use super::note::{Cursor, Link, NO_LANE};
use super::store::{History, view_chosen_by};
use crate::lanes::{Action, Message, MessageId, Record, Time, What};
use crate::value::Data;

impl History {
    pub fn get(&self, index: u64) -> Option<&Record> {
        self.records.get(index)
    }

    /// The kept records among `indices`, each with its index.
    pub fn records(&self, indices: Range<u64>) -> impl DoubleEndedIterator<Item = (u64, &Record)> {
        let kept = self.indices();
        let indices = indices.start.max(kept.start)..indices.end.min(kept.end);
        indices.map(|index| (index, &self.records[index]))
    }

    /// The index of the first kept record at or after `time`, or else of the next to come.
    pub fn index_at(&self, time: Time) -> u64 {
        self.records.find(|record| record.time < time)
    }

    /// The moment at which the millisecond `time` is about to begin.
    pub fn cursor_at(&self, time: Time) -> Cursor {
        Cursor { time, records: self.index_at(time) }
    }

    /// The moment just after a record or, if that is not kept, after the nearest that is.
    pub fn cursor_after(&self, index: u64) -> Cursor {
        let last = self.records(0..index.max(self.indices().start).saturating_add(1)).next_back();
        last.map(|(index, it)| Cursor { time: it.time, records: index + 1 }).unwrap_or_default()
    }

    /// The time of the record before `index`, or else of the last that is forgotten.
    pub(super) fn time_before(&self, index: u64) -> Time {
        let before = index.checked_sub(1).and_then(|before| self.get(before));
        before.map_or(self.kept_since() + -1, |record| record.time)
    }

    /// The kept records of the step that made the record `index`: all that one handler did.
    pub fn step_of(&self, index: u64) -> Range<u64> {
        let Some(own) = self.get(index) else { return index..index };
        self.records.find(|other| other.step < own.step)
            ..self.records.find(|other| other.step <= own.step)
    }

    /// The lane of a record, if it is kept and belongs to a process.
    pub fn lane_of(&self, index: u64) -> Option<usize> {
        self.notes.get(index).filter(|note| note.lane != NO_LANE).map(|note| note.lane as usize)
    }

    /// The lane that sent the message of a record.
    pub fn sender_of(&self, index: u64) -> Option<usize> {
        self.setup().index_of(self.message_of(index)?.envelope.id.from)
    }

    /// The last record on `lane` whose index is below `before`.
    pub fn previous_on_lane(&self, lane: usize, before: u64) -> Option<u64> {
        self.last_on(Track::All(lane as u32), before)
    }

    /// The record in which a message was sent. If that is forgotten, its [message](Self::message_of)
    /// and [kind](Self::kind_of) are still known, until the ends of its packets are forgotten too.
    pub fn send_of(&self, id: MessageId) -> Option<u64> {
        self.kept_send_of(id).or_else(|| self.packets.old_sends.get(&id).copied())
    }

    fn kept_send_of(&self, id: MessageId) -> Option<u64> {
        let sends = self.list(Track::Sends(self.setup().index_of(id.from)? as u32));
        let latest = self.message_of(sends.iter().next_back()?)?.envelope.id.nth;
        let since = latest.checked_sub(id.nth)? as usize;
        sends.get((sends.len() - 1).checked_sub(since)?)
    }

    /// The message that a record sends, receives or loses.
    pub fn message_of(&self, index: u64) -> Option<&Message> {
        match self.get(index) {
            Some(record) => record.what.message(),
            None => self.packets.old_messages.get(&index).map(|(message, _)| &**message),
        }
    }

    /// The kinds of message seen so far, in order of appearance.
    pub fn kinds(&self) -> impl Iterator<Item = &str> {
        self.kinds.iter()
    }

    /// The kind of the message that a record sends, receives or loses.
    pub fn kind_of(&self, index: u64) -> Option<&str> {
        self.kind_number(index).map(|kind| self.kinds.get(kind))
    }

    /// The place of that kind among all [kinds](Self::kinds).
    pub fn kind_number(&self, index: u64) -> Option<u8> {
        let Some(note) = self.notes.get(index) else {
            return self.packets.old_messages.get(&index).map(|(_, kind)| *kind);
        };
        match note.link {
            Link::None => None,
            Link::Send { kind }
            | Link::Receive { kind, .. }
            | Link::Lose { kind, .. }
            | Link::Orphan { kind } => Some(kind),
        }
    }

    /// The text of the last Caption before `cursor`, unless that is empty.
    pub fn caption_at(&self, cursor: Cursor) -> Option<&str> {
        match self.last_action(Track::Captions, cursor)? {
            Action::Caption(text) if !text.is_empty() => Some(text),
            _ => None,
        }
    }

    /// How many of the kept captions come before `cursor`.
    pub fn captions_before(&self, cursor: Cursor) -> usize {
        self.list(Track::Captions).within(0..cursor.records).len()
    }

    /// What `sim.view.show` says at `cursor`.
    pub fn view_at(&self, cursor: Cursor) -> &str {
        let set = self.last_action(Track::Views, cursor).and_then(view_chosen_by);
        set.unwrap_or(&self.setup().view().show)
    }

    fn last_action(&self, track: Track, cursor: Cursor) -> Option<&Action> {
        self.in_force(track, cursor.records)?.1.action()
    }

    /// The last output of a lane once so many `records` have happened, with its index.
    pub fn last_output(&self, lane: usize, records: u64) -> Option<(u64, &dyn Data)> {
        let (index, what) = self.in_force(Track::Outputs(lane as u32), records)?;
        if let What::Output(output) = what { Some((index, &**output)) } else { None }
    }

    /// The last record of a track, even if it is forgotten.
    fn in_force(&self, track: Track, before: u64) -> Option<(u64, &What)> {
        let kept = self.last_on(track, before).map(|index| (index, &self.records[index].what));
        kept.or_else(|| self.standing.get(&track).map(|(index, what)| (*index, what)))
    }

    fn last_on(&self, track: Track, before: u64) -> Option<u64> {
        self.list(track).within(0..before).iter().next_back()
    }

    pub fn list(&self, track: Track) -> Listing<'_> {
        self.tracks.list(track, self.indices().start)
    }
}
