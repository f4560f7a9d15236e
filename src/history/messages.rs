//! What became of each copy of a message, as it was known at any cursor.

use std::ops::Range;

use itertools::{Either, Itertools};

use super::index::Track;
use super::note::{Cursor, Link, Note};
use super::packets::{Packets, StoredPacket};
use super::store::History;
use crate::lanes::{Course, Loss, MessageId, PacketId, Time, What};

/// How many messages [`History::in_flight`] looks at.
const MAX_SEARCHED: usize = 100_000;
/// How many copies [`History::next_due`] compares.
const MAX_COMPARED: usize = 20_000;
/// How many places or copies [`History::copies_at`] tries one by one.
const MAX_TRIED: usize = 128;
/// How many earlier messages [`History::overtaken_by`] looks at.
const MAX_OVERTAKEN: usize = 64;

/// One copy of a message on its way to one receiver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PacketState {
    pub id: PacketId,
    /// When it is, or was, to arrive. Never, while it waits to be chosen.
    pub due: Time,
    pub fate: Fate,
}

/// How a flight stands. One that has ended names the record of its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    InFlight,
    /// No role is there to handle it, so it leaves no mark.
    Irrelevant,
    Arrived(u64),
    Lost(u64, Loss),
}

impl History {
    /// The copies of a message that had set out by `cursor`. None if its sending is forgotten.
    pub fn copies(&self, id: MessageId, cursor: Cursor) -> Vec<PacketState> {
        let sent = self.send_of(id).filter(|send| *send < cursor.records);
        sent.into_iter().flat_map(|send| self.copies_to(send, 0..self.lanes(), cursor)).collect()
    }

    /// At most `most` of the copies that are on their way at `cursor`, the latest sent first.
    pub fn in_flight(&self, cursor: Cursor, most: usize) -> Vec<PacketState> {
        let sends = self.recent(cursor).rev().filter(|index| self.is_send(*index));
        sends.take(MAX_SEARCHED).flat_map(|send| self.flying(send, cursor)).take(most).collect()
    }

    /// The `most` copies that arrive first after `cursor`, among those whose send record is `wanted`.
    ///
    /// In a storm, only a part of them is looked at.
    pub fn next_due(
        &self,
        cursor: Cursor,
        most: usize,
        wanted: impl Fn(u64) -> bool,
    ) -> Vec<PacketState> {
        let Range { start, end } = self.recent(cursor);
        // A flight that began earlier than this many records ago would take too long to find.
        let recent = start.max(end.saturating_sub(MAX_SEARCHED as u64))..end;
        let sends = recent.filter(|index| self.is_send(*index) && wanted(*index));
        let flying = sends.flat_map(|send| self.flying(send, cursor)).take(MAX_COMPARED);
        let first = flying.enumerate().k_smallest_by_key(most, |(sent, copy)| (copy.due, *sent));
        first.map(|(_, copy)| copy).collect()
    }

    /// The sending of an earlier message on the same link, which the record `arrival` overtook.
    pub fn overtaken_by(&self, arrival: u64) -> Option<u64> {
        let Note { lane, link: Link::Receive { back, .. }, .. } = self.notes[arrival] else {
            return None;
        };
        let (send, cursor) = (arrival - u64::from(back), self.cursor_after(arrival));
        let (sender, lane) = (self.notes.get(send)?.lane, lane as usize);
        let earlier = self.list(Track::Sends(sender)).within(self.recent(cursor).start..send);
        earlier.iter().rev().take(MAX_OVERTAKEN).filter(|_| sender as usize != lane).find(|send| {
            let mut copies = self.copies_to(*send, lane..lane + 1, cursor);
            copies.any(|copy| copy.fate == Fate::InFlight && copy.id.copy == 0)
        })
    }

    /// The records that may have sent what is in flight at `cursor`.
    fn recent(&self, cursor: Cursor) -> Range<u64> {
        self.index_at(cursor.time + -self.packets.longest_of_all())
            ..cursor.records.min(self.indices().end)
    }

    fn is_send(&self, index: u64) -> bool {
        matches!(self.notes[index].link, Link::Send { .. })
    }

    fn flying(&self, send: u64, cursor: Cursor) -> impl Iterator<Item = PacketState> {
        self.copies_to(send, 0..self.lanes(), cursor).filter(|copy| copy.fate == Fate::InFlight)
    }

    /// The copies for `lanes` of the message that the record `send` sent.
    pub fn copies_to(
        &self,
        send: u64,
        lanes: Range<usize>,
        cursor: Cursor,
    ) -> impl Iterator<Item = PacketState> {
        let Packets { all: packets, news, .. } = &self.packets;
        let known = move |news: &[(u64, StoredPacket)]| {
            news.iter().rfind(|(since, _)| *since <= cursor.records).map(|(_, packet)| *packet)
        };
        let places = self.packets.places(self.notes[send].link, &lanes);
        let amended = news.range((send, lanes.start as u32, 0)..(send, lanes.end as u32, 0));
        let unchanged = places.map(|place| packets[place]).filter(move |packet| {
            news.get(&(send, packet.to, packet.copy)).is_none_or(|news| known(news).is_none())
        });
        let all = unchanged.chain(amended.filter_map(move |(_, news)| known(news)));
        all.filter_map(move |packet| {
            let message = self.message_of(send)?.envelope.id;
            let id = PacketId { message, to: self.pid(packet.to as usize), copy: packet.copy };
            let (fate, due) = match (packet.course, packet.has_ended(send, cursor)) {
                (Course::Vanished, true) | (Course::Hidden, false) => {
                    (Fate::Irrelevant, self.plan.arrival(id))
                }
                (_, true) if let Some(ended) = self.copy_ended_by(send + u64::from(packet.end)) => {
                    (ended.fate, Some(ended.due))
                }
                _ => (Fate::InFlight, self.plan.arrival(id)),
            };
            Some(PacketState { id, due: due.map_or(packet.due, |due| due.min(packet.due)), fate })
        })
    }

    /// The same for some `places` in the [order](Self::order) of the lanes. Of very many copies to
    /// very many places, it may find only some.
    pub fn copies_at(
        &self,
        send: u64,
        places: Range<usize>,
        cursor: Cursor,
    ) -> impl Iterator<Item = PacketState> {
        let copies = move |lanes| self.copies_to(send, lanes, cursor);
        if self.order().is_natural() {
            return Either::Left(copies(places));
        }
        Either::Right(if places.len() <= MAX_TRIED {
            let lanes = places.map(|place| self.order().node(place));
            Either::Left(lanes.flat_map(move |lane| copies(lane..lane + 1)))
        } else {
            let first = copies(0..self.lanes()).take(MAX_TRIED);
            let is_there = move |place| places.contains(&place);
            Either::Right(first.filter(move |it| self.place_of(it.id.to).is_some_and(&is_there)))
        })
    }

    /// The flight that a record ends.
    pub fn copy_ended_by(&self, index: u64) -> Option<PacketState> {
        let record = self.get(index)?;
        let (message, copy, due, fate) = match &record.what {
            What::Receive { message, copy, .. } => {
                (message, copy, record.time, Fate::Arrived(index))
            }
            What::Lose { message, copy, due, cause } => {
                (message, copy, *due, Fate::Lost(index, *cause))
            }
            _ => return None,
        };
        let id = PacketId { message: message.envelope.id, to: record.pid()?, copy: *copy };
        Some(PacketState { id, due, fate })
    }
}
