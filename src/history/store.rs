//! The store of a trace.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::block::StoredPacket;
use super::index::{Ring, Track, Tracks};
use super::links::Links;
use super::note::{Cursor, Link, NO_LANE, Note};
use super::packets::Packets;
use super::plan::Plan;
use super::stages::Stages;
use super::words::{Numbering, kind_of};
use crate::lanes::{
    Action, Course, Entry, Message, Packet, PacketId, Record, Settings, Setup, Time, Vector, What,
};
use crate::prefs::{Value, ViewSettings};

/// Tracks hold the low half of an index, which is enough to tell this many apart.
const MAX_RECORDS: u64 = 1 << 31;

/// The latest part of a trace, with what it takes to look things up quickly.
///
/// A record's index counts from the start of the run, so it stays the same as older records are
/// forgotten, and when the run is replayed.
pub struct History {
    setup: Setup,
    pub records: Ring<Record>,
    pub notes: Ring<Note>,
    pub(super) tracks: Tracks,
    /// Of each track whose last record stays in force, the last that is forgotten, with its index.
    pub(super) standing: FxHashMap<Track, (u64, What)>,
    pub links: Links,
    pub packets: Packets,
    pub stages: Stages,
    pub kinds: Numbering,
    pub plan: Plan,
    /// The highest slot that a record has taken.
    pub slots: u64,
    record_bytes: usize,
    max_bytes: usize,
    kept_since: Time,
}

impl History {
    /// An empty history for a run of `setup`, limited to its `sim.limit.trace`.
    pub fn new(setup: &Setup) -> Self {
        Self {
            setup: setup.clone(),
            records: Ring::default(),
            notes: Ring::default(),
            tracks: Tracks::default(),
            standing: FxHashMap::default(),
            links: Links::new(setup),
            packets: Packets::default(),
            stages: Stages::new(setup),
            kinds: Numbering::default(),
            plan: Plan::new(setup),
            slots: 0,
            record_bytes: 0,
            max_bytes: (setup.view().max_trace_mib as usize) << 20,
            kept_since: Time(0),
        }
    }

    /// Adds the next entry of the trace, and forgets the oldest records if there is no room.
    pub fn push(&mut self, entry: Entry) {
        match entry {
            Entry::Record(record) => self.push_record(record),
            Entry::Packet(packet) => self.push_packet(&packet),
        }
        self.make_room();
    }

    /// Takes back every entry from the millisecond `time` on, for the run to take another course.
    ///
    /// Returns the time from which entries are to be pushed again: `time` itself, or zero if the
    /// history does not reach back so far and has been emptied.
    pub fn truncate(&mut self, time: Time) -> Time {
        let cursor = self.cursor_at(time);
        if cursor.records == self.indices().start {
            let was_whole = cursor.records == 0;
            *self = Self { max_bytes: self.max_bytes, ..Self::new(&self.setup) };
            return if was_whole { time } else { Time(0) };
        }
        for index in (cursor.records..self.indices().end).rev() {
            if let Some((record, note)) = self.records.pop_back().zip(self.notes.pop_back()) {
                self.unlist(index, note, &record);
            }
        }
        self.slots = self.notes[cursor.records - 1].slot;
        self.packets.truncate(cursor);
        self.links.truncate(cursor.records);
        self.stages.truncate(cursor.records);
        self.kinds.truncate(cursor.records);
        time
    }

    pub fn set_limit(&mut self, mib: u64) {
        self.max_bytes = (mib as usize) << 20;
        self.make_room();
    }

    /// About how much memory the kept records take.
    pub fn bytes(&self) -> usize {
        self.record_bytes + self.tracks.bytes() + self.packets.bytes()
    }

    /// What the run was made from. A lane is a place in its [`pids`](Setup::pids).
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    pub fn settings(&self) -> &Settings {
        self.setup.settings()
    }

    /// Carries on with a scenario that has been steered, or retitled.
    pub fn set_setup(&mut self, setup: &Setup) {
        assert_eq!(setup.pids(), self.setup.pids(), "a history keeps its lanes");
        self.setup = setup.clone();
        self.plan = Plan::new(setup);
        self.stages.find_joiners(setup);
    }

    /// The indices of the records that are kept.
    pub fn indices(&self) -> Range<u64> {
        self.records.indices()
    }

    /// The first millisecond of which nothing is forgotten.
    pub fn kept_since(&self) -> Time {
        self.kept_since
    }

    /// Takes note of what the next record changes, and forgets it. No record may be kept yet.
    pub(super) fn skip(&mut self, record: Record) {
        let index = self.indices().end;
        if let What::Send(message) = &record.what {
            self.number_kind(message);
        }
        let note = self.note(index, &record);
        self.end_packet(index, note.lane, &record);
        self.records.skip();
        self.notes.skip();
        self.forget(index, note, record);
    }

    fn push_record(&mut self, record: Record) {
        let index = self.indices().end;
        let mut note = self.note(index, &record);
        note.link = self.link(index, note.lane, &record);
        tracks_of(&record, note, |track| self.tracks.push(track, index));
        self.record_bytes += weigh(&record, note.link);
        self.records.push(record);
        self.notes.push(note);
    }

    fn note(&mut self, index: u64, record: &Record) -> Note {
        let lane = record.pid().and_then(|pid| self.setup.index_of(pid));
        let lane = lane.map_or(NO_LANE, |lane| lane as u32);
        self.slots += u64::from(takes_slot(&record.what));
        let note = Note { slot: self.slots, lane, link: Link::None };
        self.links.note(&self.setup, index, record);
        self.stages.note(&self.setup, index, note, record);
        note
    }

    fn forget(&mut self, index: u64, note: Note, record: Record) {
        self.kept_since = record.time + 1;
        self.links.forget(&self.setup, index, &record);
        let sent = match (&record.what, note.link) {
            (What::Send(message), Link::Send { kind }) => Some((message, kind)),
            _ => None,
        };
        self.packets.forget(Cursor { time: record.time, records: index + 1 }, sent);
        let track = lasting_track(&record, note.lane);
        self.standing.extend(track.map(|track| (track, (index, record.what))));
        self.stages.forget(&self.setup, index, note, record.clocks);
    }

    fn make_room(&mut self) {
        loop {
            let Range { start, end } = self.indices();
            // The latest record stays, for its packets may be yet to come.
            if end - start < 2 || (self.bytes() <= self.max_bytes && end - start < MAX_RECORDS) {
                return;
            }
            let (Some(record), Some(note)) = (self.records.pop(), self.notes.pop()) else { return };
            self.unlist(start, note, &record);
            self.forget(start, note, record);
        }
    }

    /// Takes the first or the last record off its tracks.
    fn unlist(&mut self, index: u64, note: Note, record: &Record) {
        tracks_of(record, note, |track| self.tracks.remove(track, index));
        self.record_bytes -= weigh(record, note.link);
        let Link::Send { kind } = note.link else { return };
        for (block, place) in self.packets.places(index, 0..u32::MAX) {
            self.tracks.remove(Track::Inbound(block.packets[place].to, kind), index);
        }
    }

    fn push_packet(&mut self, news: &Packet) {
        let Packet { id: PacketId { message, to, copy }, due, course, .. } = *news;
        let Range { start, end: records } = self.indices();
        let send = self.send_of(message).unwrap_or_else(|| {
            // Its first packets set out just after the record that sends it, which was skipped.
            let kind = self.number_kind(&news.message);
            self.packets.keep(records - 1, &news.message, kind);
            records - 1
        });
        let Some(to) = self.setup.index_of(to).map(|lane| lane as u32) else { return };
        let Some(kind) = self.kind_number(send) else { return };
        let (key, since) = ((send, to, copy), distance(send, records));
        self.packets.note_duration(kind, due - news.message.sent);
        // A hidden packet was never drawn, and there can be one for each process.
        if course == Course::Vanished
            && self.packets.latest_mut(key).is_none_or(|packet| packet.course == Course::Hidden)
        {
            return;
        }
        // A cursor enters a millisecond with its first record, and passes over one that has none.
        let known_at = news.time + i64::from(self.time_before(records) < news.time);
        let packet =
            StoredPacket { due, known_at, offset: 0, to, copy, since, end: 0, kind, course };
        self.packets.insert(key, packet);
        if since == 1 && send >= start {
            self.tracks.push(Track::Inbound(to, kind), send);
        }
    }

    /// Ties a new record to its message.
    fn link(&mut self, index: u64, lane: u32, record: &Record) -> Link {
        let Some(message) = record.what.message() else { return Link::None };
        let send = self.end_packet(index, lane, record);
        let kind = send.and_then(|send| self.kind_number(send));
        let kind = kind.unwrap_or_else(|| self.number_kind(message));
        let kept = send.filter(|send| self.indices().contains(send));
        match (&record.what, kept.map(|send| distance(send, index))) {
            (What::Send(_), _) => Link::Send { kind },
            (_, None) => Link::Orphan { kind },
            (What::Receive { .. }, Some(back)) => Link::Receive { kind, back },
            (_, Some(back)) => Link::Lose { kind, back },
        }
    }

    /// If a new record ends a packet, notes that, and returns the record that began it.
    fn end_packet(&mut self, index: u64, lane: u32, record: &Record) -> Option<u64> {
        let (What::Receive { message, copy, .. } | What::Lose { message, copy, .. }) = &record.what
        else {
            return None;
        };
        let send = self.send_of(message.envelope.id)?;
        if let Some(packet) = self.packets.latest_mut((send, lane, *copy)) {
            packet.end = distance(send, index);
        }
        Some(send)
    }

    fn number_kind(&mut self, message: &Message) -> u8 {
        self.kinds.number(self.indices().end, &kind_of(message))
    }
}

/// In records. Only from a send that is long forgotten can it be too far to count.
fn distance(send: u64, index: u64) -> u32 {
    u32::try_from(index - send).unwrap_or(u32::MAX)
}

/// The text of an action that sets `sim.view.show`.
pub fn view_chosen_by(action: &Action) -> Option<&str> {
    match action {
        Action::Set(key, Value::Text(text)) if key == ViewSettings::SHOW => Some(text),
        _ => None,
    }
}

/// Whether a record gets a place of its own in the order of events, or shares the one before.
fn takes_slot(what: &What) -> bool {
    match what {
        What::Log(_) | What::Status | What::Clock { .. } | What::Tick | What::Marked { .. } => {
            false
        }
        What::Act(action) => {
            !matches!(**action, Action::Activate(..) | Action::Set(..) | Action::Caption(_))
        }
        _ => true,
    }
}

/// The track of a record that stays in force until the next on that track.
fn lasting_track(record: &Record, lane: u32) -> Option<Track> {
    match record.what.action() {
        Some(Action::Caption(_)) => Some(Track::Captions),
        Some(action) => view_chosen_by(action).filter(|_| lane == NO_LANE).map(|_| Track::Views),
        None => matches!(record.what, What::Output(_)).then_some(Track::Outputs(lane)),
    }
}

fn tracks_of(record: &Record, Note { lane, link, .. }: Note, mut visit: impl FnMut(Track)) {
    let lasting = lasting_track(record, lane);
    if lane == NO_LANE {
        return visit(lasting.unwrap_or(Track::Shared));
    }
    visit(Track::All(lane));
    lasting.into_iter().for_each(&mut visit);
    match (&record.what, link) {
        (_, Link::Send { kind }) => {
            visit(Track::Sends(lane));
            visit(Track::Outbound(lane, kind));
        }
        (What::Timer(_), _) => visit(Track::Timers(lane)),
        (What::Link { .. } | What::Marked { .. }, _) => visit(Track::Events(lane)),
        (What::Violation(_), _) => {
            visit(Track::Turns(lane));
            visit(Track::Shared);
        }
        (What::Act(action), _) => match **action {
            Action::Crash | Action::Recover | Action::Reboot | Action::Join | Action::Leave => {
                visit(Track::Turns(lane));
            }
            // Nearly every lane begins so, which tells the reader nothing.
            Action::Activate(..) if record.time == Time(0) => {}
            _ => visit(Track::Events(lane)),
        },
        (What::Clock { .. } | What::Tick | What::Warning(_) | What::Output(_), _) => {
            visit(Track::Events(lane))
        }
        _ => {}
    }
}

/// About how many bytes a record takes.
pub(super) fn weigh(record: &Record, link: Link) -> usize {
    const RC: usize = 2 * size_of::<usize>();
    let bytes = |vector: &Option<Vector>| vector.as_deref().map_or(0, |it| RC + size_of_val(it));
    let vector = record.clocks.as_ref().map_or(0, |clocks| bytes(&clocks.vector));
    let shared = |message: &Message| {
        RC + size_of::<Message>() + message.weight + bytes(&message.envelope.vector)
    };
    let own = match (&record.what, link) {
        (What::Send(message), _) => shared(message),
        (What::Receive { message, .. } | What::Lose { message, .. }, Link::Orphan { .. }) => {
            shared(message) + vector
        }
        (What::Receive { .. } | What::Tick, _) => vector,
        (What::Timer(timer) | What::Output(timer), _) => RC + size_of_val(&**timer) + vector,
        (What::Act(action), _) => match &**action {
            Action::Partition(groups) => 256 + 12 * groups.iter().map(Vec::len).sum::<usize>(),
            Action::Request(_, text) | Action::Mark(text) | Action::Caption(text) => {
                128 + text.len() + vector
            }
            _ => 128 + vector,
        },
        (What::Log(text) | What::Warning(text), _) => text.len(),
        (What::Status | What::Clock { .. }, _) => {
            let status = record.clocks.as_ref().and_then(|clocks| clocks.status.as_deref());
            128 + status.map_or(0, str::len)
        }
        (What::Marked { .. }, _) => 64,
        _ => 0,
    };
    size_of::<Record>() + size_of::<Note>() + own
}
