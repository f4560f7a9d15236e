//! Some packets that set out at about the same time, and the order in which they are due.

use std::cell::OnceCell;

use itertools::Itertools;

use super::note::Cursor;
use crate::lanes::{Course, Time};
use crate::sort::sorted;

/// A send record, a receiving lane and a copy.
pub type Key = (u64, u32, u32);

/// One announcement of a packet. Only faults and Deliver make later ones, which take its place.
#[derive(Clone, Copy)]
pub struct StoredPacket {
    pub due: Time,
    /// The earliest time of a cursor that knows of it. News can come long after the last record.
    pub known_at: Time,
    /// How many records after its block's first it was sent.
    pub offset: u32,
    pub to: u32,
    pub copy: u32,
    /// How many records after its sending it was announced.
    pub since: u32,
    /// The same for the record that ends it. 0 until there is one.
    pub end: u32,
    pub kind: u8,
    pub course: Course,
}

impl StoredPacket {
    pub fn has_ended(&self, send: u64, cursor: Cursor) -> bool {
        self.end > 0 && send + u64::from(self.end) < cursor.records
    }
}

/// A packet in flight. These sort in the order in which they arrive.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct DuePacket {
    pub due: Time,
    /// The record that sent it, which may be forgotten.
    pub send: u64,
    /// The receiving lane.
    pub to: u32,
    pub copy: u32,
    pub kind: u8,
}

/// Chooses among packets. It may be asked about all that there are, so it must be quick.
pub type Wanted<'a> = &'a dyn Fn(DuePacket) -> bool;

pub struct Block {
    /// No key in it is lower.
    pub first: Key,
    /// By key, and then as they were announced.
    pub packets: Vec<StoredPacket>,
    /// None is due later.
    last_due: Time,
    /// The record that ended the last of them, if all have ended. Most blocks are never asked.
    last_end: OnceCell<Option<u64>>,
    /// Their places.
    by_due: OnceCell<Box<[u32]>>,
}

impl Block {
    pub fn new(first: Key) -> Self {
        let (last_end, by_due) = Default::default();
        Self { first, packets: Vec::new(), last_due: Time(0), last_end, by_due }
    }

    pub fn key(&self, packet: &StoredPacket) -> Key {
        (self.first.0 + u64::from(packet.offset), packet.to, packet.copy)
    }

    /// How many of its packets have a lower key.
    pub fn rank(&self, key: Key) -> usize {
        self.packets.partition_point(|packet| self.key(packet) < key)
    }

    pub fn insert(&mut self, (send, to, copy): Key, packet: StoredPacket) {
        if self.packets.len() == self.packets.capacity() {
            // News for a full block must not double it.
            self.packets.reserve_exact(128);
        }
        let offset = (send - self.first.0) as u32;
        self.packets.insert(self.rank((send, to, copy + 1)), StoredPacket { offset, ..packet });
        self.last_due = self.last_due.max(packet.due);
        (self.last_end, self.by_due) = Default::default();
    }

    pub fn latest_mut(&mut self, key @ (send, to, copy): Key) -> Option<&mut StoredPacket> {
        let place = self.rank((send, to, copy + 1)).checked_sub(1)?;
        self.last_end.take();
        (self.key(&self.packets[place]) == key).then(|| &mut self.packets[place])
    }

    /// Takes back all that became known after `cursor`.
    pub fn truncate(&mut self, cursor: Cursor) {
        let later = self.packets.iter().positions(|packet| !self.is_announced(packet, cursor));
        self.remove(&later.collect_vec());
        self.last_end.take();
        for packet in &mut self.packets {
            if !packet.has_ended(self.first.0 + u64::from(packet.offset), cursor) {
                packet.end = 0;
            }
        }
    }

    /// Leaves out the packets at the ascending `places`.
    pub fn remove(&mut self, places: &[usize]) {
        if places.is_empty() {
            return;
        }
        let (mut places, mut all) = (places.iter().copied().peekable(), 0..);
        self.packets.retain(|_| all.next().and_then(|it| places.next_if_eq(&it)).is_none());
        self.packets.shrink_to_fit();
        self.by_due.take();
    }

    fn is_announced(&self, packet: &StoredPacket, cursor: Cursor) -> bool {
        let records = self.key(packet).0 + u64::from(packet.since);
        (records, packet.known_at) <= (cursor.records, cursor.time)
    }

    /// Whether there is later news of the same packet at `cursor`.
    pub fn is_outdated(&self, place: usize, cursor: Cursor) -> bool {
        self.packets.get(place + 1).is_some_and(|next| {
            self.key(next) == self.key(&self.packets[place]) && self.is_announced(next, cursor)
        })
    }

    /// The packet at `place`, if it is the latest news of it at `cursor`.
    pub fn known(&self, place: usize, cursor: Cursor) -> Option<&StoredPacket> {
        let packet = &self.packets[place];
        (self.is_announced(packet, cursor) && !self.is_outdated(place, cursor)).then_some(packet)
    }

    /// Whether it is sure to have nothing in flight at `cursor`, when none is due before `earliest`.
    pub fn is_over(&self, cursor: Cursor, earliest: Time) -> bool {
        let end = |last: u64, (place, packet): (usize, &StoredPacket)| {
            let is_open = packet.end == 0
                && packet.course == Course::Shown
                && !self.is_outdated(place, Cursor { records: u64::MAX, ..cursor });
            (!is_open)
                .then(|| last.max(self.key(packet).0 + u64::from(packet.end.max(packet.since))))
        };
        // In a round, a million can be due at once, and in a manual run none ever is.
        let last_end = || self.packets.iter().enumerate().try_fold(0, end);
        self.last_due < earliest
            || self.last_end.get_or_init(last_end).is_some_and(|end| end < cursor.records)
    }

    fn due_packet(&self, packet: &StoredPacket) -> DuePacket {
        let (send, to, copy) = self.key(packet);
        DuePacket { due: packet.due, send, to, copy, kind: packet.kind }
    }

    /// Those that are `wanted` and in flight at `cursor`, in order. None is due before `earliest`.
    pub fn flying<'a>(
        &'a self,
        cursor: Cursor,
        earliest: Time,
        wanted: Wanted<'a>,
    ) -> impl Iterator<Item = DuePacket> {
        let due = |place: &u32| self.packets[*place as usize].due;
        let sort = || sorted(0..self.packets.len() as u32, due).into();
        // To look through them as they lie costs far less than to sort them, or to go by their order.
        let has_any = self.packets.iter().any(|packet| wanted(self.due_packet(packet)));
        let by_due: &[u32] = if has_any { self.by_due.get_or_init(sort) } else { &[] };
        let ahead = &by_due[by_due.partition_point(|place| due(place) < earliest)..];
        ahead.iter().filter_map(move |&place| {
            let stored = self.known(place as usize, cursor)?;
            let packet = self.due_packet(stored);
            let is_flying =
                stored.course == Course::Shown && !stored.has_ended(packet.send, cursor);
            (is_flying && wanted(packet)).then_some(packet)
        })
    }
}
