//! What became of each packet, as it was known at any cursor.

use std::ops::Range;

use itertools::{Either, Itertools};

use super::block::{DuePacket, Wanted};
use super::note::Cursor;
use super::store::History;
use crate::lanes::{Course, Loss, MessageId, PacketId, Time, What};
use crate::sort::sorted;

/// How many places or packets [`History::packets_at`] tries one by one.
const MAX_TRIED: usize = 128;
/// [`History::overtaken_by`] looks at so many of the sender's latest messages, and then at so many
/// of the oldest packets.
const LATEST_TRIED: usize = 64;
const OLDEST_TRIED: usize = 2000;

/// One copy of a message on its way to one receiver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PacketState {
    pub id: PacketId,
    /// When it is, or was, to arrive. Never, while it waits to be chosen.
    pub due: Time,
    pub fate: Fate,
}

/// How a packet stands. One that has ended names the record of its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    InFlight,
    /// No role is there to handle it, so it leaves no mark.
    Irrelevant,
    Arrived(u64),
    Lost(u64, Loss),
}

impl History {
    /// The packets of a message that had set out by `cursor`.
    pub fn packets_of(&self, id: MessageId, cursor: Cursor) -> Vec<PacketState> {
        let sent = self.send_of(id).filter(|send| *send < cursor.records);
        sent.into_iter().flat_map(|send| self.packets_to(send, 0..self.lanes(), cursor)).collect()
    }

    /// All packets that are `wanted` and on their way at `cursor`, the next to arrive first.
    pub fn in_flight<'a>(
        &'a self,
        cursor: Cursor,
        wanted: Wanted<'a>,
    ) -> Box<dyn Iterator<Item = PacketState> + 'a> {
        // A Deliver that is planned takes a packet out of its turn.
        let planned = self.plan.arrivals().filter_map(|id| {
            let (send, to) = (self.send_of(id.message)?, self.setup().index_of(id.to)?);
            let state = self.packets_to(send, to..to + 1, cursor).find(|it| it.id == id)?;
            let kind = self.kind_number(send)?;
            let packet = DuePacket { due: state.due, send, to: to as u32, copy: id.copy, kind };
            (state.fate == Fate::InFlight && wanted(packet)).then_some((packet, state))
        });
        let planned = sorted(planned, |(packet, _)| *packet);
        let others = self.flying(0..cursor.records, cursor, wanted).kmerge().filter_map(|packet| {
            let id = self.packet_id(packet.send, packet.to, packet.copy)?;
            let state = PacketState { id, due: packet.due, fate: Fate::InFlight };
            self.plan.arrival(id).is_none().then_some((packet, state))
        });
        Box::new(others.merge_by(planned, |one, other| one.0 < other.0).map(|(_, state)| state))
    }

    /// At most `most` of the same packets, from the records `sends`, with about the oldest first.
    pub fn oldest_in_flight(
        &self,
        sends: Range<u64>,
        cursor: Cursor,
        wanted: Wanted,
        most: usize,
    ) -> Vec<DuePacket> {
        let wanted = |packet: DuePacket| sends.contains(&packet.send) && wanted(packet);
        self.flying(sends.clone(), cursor, &wanted).flatten().take(most).collect()
    }

    /// The packets of each block that may have one from the records `sends`.
    fn flying<'a>(
        &'a self,
        sends: Range<u64>,
        cursor: Cursor,
        wanted: Wanted<'a>,
    ) -> impl Iterator<Item = impl Iterator<Item = DuePacket>> {
        // The cursor's own time would not do: it is later than what a halt has left undelivered.
        let earliest = self.time_before(cursor.records);
        let blocks = self.packets.blocks_of(sends).iter();
        let blocks = blocks.filter(move |block| !block.is_over(cursor, earliest));
        blocks.map(move |block| block.flying(cursor, earliest, wanted))
    }

    /// The sending of an earlier message on the same link, which the record `arrival` overtook.
    pub fn overtaken_by(&self, arrival: u64) -> Option<u64> {
        let MessageId { from, nth } = self.message_of(arrival)?.envelope.id;
        let (sender, cursor) = (self.sender_of(arrival)?, self.cursor_after(arrival));
        let lane = self.lane_of(arrival).filter(|lane| *lane != sender)?;
        let is_behind = |send: &u64| {
            let mut packets = self.packets_to(*send, lane..lane + 1, cursor);
            packets.any(|it| it.fate == Fate::InFlight && it.id.copy == 0)
        };
        let send_of = |nth| self.send_of(MessageId { from, nth });
        let latest = (1..nth).rev().take(LATEST_TRIED).filter_map(send_of).find(is_behind);
        if latest.is_some() || nth <= LATEST_TRIED as u64 {
            return latest;
        }
        let oldest = self.oldest_in_flight(0..send_of(nth)?, cursor, &|_| true, OLDEST_TRIED);
        let sends = oldest.iter().filter(|it| it.to as usize == lane && it.copy == 0);
        sends.map(|packet| packet.send).filter(|send| self.sender_of(*send) == Some(sender)).max()
    }

    fn packet_id(&self, send: u64, to: u32, copy: u32) -> Option<PacketId> {
        let message = self.message_of(send)?.envelope.id;
        Some(PacketId { message, to: self.pid(to as usize), copy })
    }

    /// The packets for `lanes` of the message that the record `send` sent, unless their end is
    /// forgotten.
    pub fn packets_to(
        &self,
        send: u64,
        lanes: Range<usize>,
        cursor: Cursor,
    ) -> impl Iterator<Item = PacketState> {
        let places = self.packets.places(send, lanes.start as u32..lanes.end as u32);
        places.filter_map(move |(block, place)| {
            let packet = block.known(place, cursor)?;
            let id = self.packet_id(send, packet.to, packet.copy)?;
            // A packet outlasts its Deliver if the receiver is frozen.
            let planned = self.plan.arrival(id).filter(|time| *time >= cursor.time);
            let (fate, due) = match (packet.course, packet.has_ended(send, cursor)) {
                (_, true) => {
                    let ended = self.packet_ended_by(send + u64::from(packet.end))?;
                    (ended.fate, Some(ended.due))
                }
                (Course::Shown, false) => (Fate::InFlight, planned),
                (_, false) => (Fate::Irrelevant, planned),
            };
            Some(PacketState { id, due: due.map_or(packet.due, |due| due.min(packet.due)), fate })
        })
    }

    /// The same for some `places` in the [order](Self::order) of the lanes. Of very many packets to
    /// very many places, it may find only some.
    pub fn packets_at(
        &self,
        send: u64,
        places: Range<usize>,
        cursor: Cursor,
    ) -> impl Iterator<Item = PacketState> {
        let packets = move |lanes| self.packets_to(send, lanes, cursor);
        if self.order().is_natural() {
            return Either::Left(packets(places));
        }
        Either::Right(if places.len() <= MAX_TRIED {
            let lanes = places.map(|place| self.order().node(place));
            Either::Left(lanes.flat_map(move |lane| packets(lane..lane + 1)))
        } else {
            let first = packets(0..self.lanes()).take(MAX_TRIED);
            let is_there = move |place| places.contains(&place);
            Either::Right(first.filter(move |it| self.place_of(it.id.to).is_some_and(&is_there)))
        })
    }

    /// The packet that a record ends.
    pub fn packet_ended_by(&self, index: u64) -> Option<PacketState> {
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
