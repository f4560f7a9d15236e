//! The table of the copies of messages: where each is heading, and which record ended it.

use std::collections::BTreeMap;
use std::ops::Range;

use super::index::Ring;
use super::note::{Cursor, Link, Note};
use crate::lanes::{Course, Millis, Time};

/// A copy as it was announced.
#[derive(Clone, Copy)]
pub struct StoredPacket {
    pub due: Time,
    pub to: u32,
    pub copy: u32,
    /// How many records after its sending it ended. 0 until it has.
    pub end: u32,
    pub course: Course,
}

impl StoredPacket {
    pub fn has_ended(&self, send: u64, cursor: Cursor) -> bool {
        let end = send + u64::from(self.end);
        match self.course {
            // It left no record, and `end` is the next one to come.
            Course::Vanished => (end, self.due) < (cursor.records, cursor.time),
            _ => self.end > 0 && end < cursor.records,
        }
    }
}

/// A send record, a receiving lane and a copy.
type Key = (u64, u32, u32);

#[derive(Default)]
pub struct Packets {
    /// The copies that set out with each message, by receiver.
    pub all: Ring<StoredPacket>,
    /// Later announcements, each with the number of records before it. Only faults make them.
    pub news: BTreeMap<Key, Vec<(u64, StoredPacket)>>,
    /// For each kind of message, its longest flight.
    longest: Vec<Millis>,
}

impl Packets {
    pub fn bytes(&self) -> usize {
        let Range { start, end } = self.all.indices();
        (end - start) as usize * size_of::<StoredPacket>() + self.news.len() * 192
    }

    pub fn longest(&self, kind: u8) -> Millis {
        self.longest.get(usize::from(kind)).copied().unwrap_or(0)
    }

    pub fn longest_of_all(&self) -> Millis {
        self.longest.iter().copied().max().unwrap_or(0)
    }

    pub fn forget_news(&mut self, send: u64) {
        while let Some(news) = self.news.first_entry().filter(|news| news.key().0 == send) {
            news.remove();
        }
    }

    pub fn note_duration(&mut self, kind: u8, duration: Millis) {
        let kind = usize::from(kind);
        self.longest.resize(self.longest.len().max(kind + 1), 0);
        self.longest[kind] = self.longest[kind].max(duration);
    }

    /// The places of a message's packets that lead to `lanes`.
    pub fn places(&self, link: Link, lanes: &Range<usize>) -> Range<u64> {
        let Link::Send { first_packet, packets, .. } = link else { return 0..0 };
        let first = self.all.widen(first_packet);
        let rank = |lane: usize| {
            let (mut low, mut high) = (first, first + u64::from(packets));
            while low < high {
                let middle = low.midpoint(high);
                if (self.all[middle].to as usize) < lane {
                    low = middle + 1;
                } else {
                    high = middle;
                }
            }
            low
        };
        rank(lanes.start)..rank(lanes.end)
    }

    pub fn latest_mut(&mut self, link: Link, key: Key) -> Option<&mut StoredPacket> {
        let (_, to, copy) = key;
        let mut places = self.places(link, &(to as usize..to as usize + 1));
        let place = places.find(|place| self.all[*place].copy == copy);
        match self.news.get_mut(&key) {
            Some(news) => news.last_mut().map(|(_, packet)| packet),
            None => Some(&mut self.all[place?]),
        }
    }

    /// Takes back all that became known about flights after `cursor`.
    pub fn reopen(&mut self, notes: &Ring<Note>, cursor: Cursor) {
        let reopen = |send, packet: &mut StoredPacket| {
            if packet.end > 0 && !packet.has_ended(send, cursor) {
                let course =
                    if packet.course == Course::Vanished { Course::Shown } else { packet.course };
                *packet = StoredPacket { end: 0, course, ..*packet };
            }
        };
        for send in notes.indices() {
            let places = self.places(notes[send].link, &(0..usize::MAX));
            places.for_each(|place| reopen(send, &mut self.all[place]));
        }
        self.news.retain(|(send, ..), news| {
            news.retain(|(since, _)| *since <= cursor.records);
            news.iter_mut().for_each(|(_, packet)| reopen(*send, packet));
            !news.is_empty()
        });
    }
}
