//! The table of packets: where each is heading, and which record ended it.
//!
//! A packet stays until its end is forgotten, so the table knows all that is in flight at any cursor.

use std::ops::Range;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::block::{Block, Key, StoredPacket};
use super::note::Cursor;
use crate::lanes::{Message, MessageId, Millis};

/// A search looks at the head of every block, and sorts those that have changed.
const BLOCK_PACKETS: usize = 1024;
/// How many old packets are checked for being over, for each record or packet that becomes old.
const CHECKS: usize = 4;

#[derive(Default)]
pub struct Packets {
    /// By key.
    blocks: Vec<Block>,
    /// How many packets belong to sends that are kept.
    kept: usize,
    /// The first record that is.
    start: u64,
    /// The forgotten sends that still have packets here, each with its message and its kind.
    pub old_messages: FxHashMap<u64, (Rc<Message>, u8)>,
    pub old_sends: FxHashMap<MessageId, u64>,
    /// How many checks are owed, and the block that had the last.
    owed: usize,
    checked: usize,
    /// For each kind of message, its longest flight.
    longest: Vec<Millis>,
}

impl Packets {
    /// Without those of forgotten sends, for which forgetting more would make no room.
    pub fn bytes(&self) -> usize {
        self.kept * size_of::<StoredPacket>()
    }

    pub fn longest(&self, kind: u8) -> Millis {
        self.longest.get(usize::from(kind)).copied().unwrap_or(0)
    }

    pub fn note_duration(&mut self, kind: u8, duration: Millis) {
        let kind = usize::from(kind);
        self.longest.resize(self.longest.len().max(kind + 1), 0);
        self.longest[kind] = self.longest[kind].max(duration);
    }

    /// The block in which `key` belongs.
    fn block_of(&self, key: Key) -> usize {
        self.blocks.partition_point(|block| block.first <= key).saturating_sub(1)
    }

    /// The blocks that may hold packets of the records `sends`.
    pub fn blocks_of(&self, sends: Range<u64>) -> &[Block] {
        let later = &self.blocks[self.block_of((sends.start, 0, 0))..];
        &later[..later.partition_point(|block| block.first.0 < sends.end)]
    }

    /// Where the packets of a message for `lanes` lie.
    pub fn places(&self, send: u64, lanes: Range<u32>) -> impl Iterator<Item = (&Block, usize)> {
        let (start, end) = ((send, lanes.start, 0), (send, lanes.end, 0));
        let blocks = self.blocks[self.block_of(start)..].iter();
        let blocks = blocks.take_while(move |block| block.first < end);
        blocks.flat_map(move |it| (it.rank(start)..it.rank(end)).map(move |place| (it, place)))
    }

    pub fn latest_mut(&mut self, key: Key) -> Option<&mut StoredPacket> {
        let block = self.block_of(key);
        self.blocks.get_mut(block)?.latest_mut(key)
    }

    pub fn insert(&mut self, key: Key, packet: StoredPacket) {
        let has_room = |last: &Block| {
            last.packets.len() < BLOCK_PACKETS && u32::try_from(key.0 - last.first.0).is_ok()
        };
        let is_news = |last: &Block| last.packets.last().is_some_and(|it| key <= last.key(it));
        if !self.blocks.last().is_some_and(|last| is_news(last) || has_room(last)) {
            self.blocks.push(Block::new(key));
        }
        let block = self.block_of(key);
        self.blocks[block].insert(key, packet);
        if key.0 < self.start { self.owed += CHECKS } else { self.kept += 1 }
    }

    /// Keeps a message whose send record is forgotten, for as long as it has packets here.
    pub fn keep(&mut self, send: u64, message: &Rc<Message>, kind: u8) {
        self.old_sends.insert(message.envelope.id, send);
        self.old_messages.insert(send, (message.clone(), kind));
    }

    /// Takes note that the record before `start` is forgotten, with the message that it `sent`.
    pub fn forget(&mut self, start: Cursor, sent: Option<(&Rc<Message>, u8)>) {
        let send = start.records - 1;
        let count = sent.map_or(0, |_| self.places(send, 0..u32::MAX).count());
        if let Some((message, kind)) = sent.filter(|_| count > 0) {
            self.keep(send, message, kind);
        }
        (self.start, self.kept) = (start.records, self.kept - count);
        self.owed += CHECKS * (1 + count);
        // The old blocks take turns, so that no frame waits for all of them.
        while self.owed >= BLOCK_PACKETS {
            let old = self.blocks_of(0..start.records).len();
            self.checked = (self.checked + 1) % old.max(1);
            let checks = if old > 0 { self.thin_out(self.checked, start) } else { self.owed };
            self.owed = self.owed.saturating_sub(checks);
        }
    }

    /// Drops the packets of a block that are over at `start`. Returns how many it has checked.
    fn thin_out(&mut self, nth: usize, start: Cursor) -> usize {
        let block = &mut self.blocks[nth];
        let count = block.packets.len();
        let is_over = |&place: &usize| {
            let packet = &block.packets[place];
            // No record tells of the end of one that is irrelevant.
            packet.due < start.time
                || packet.has_ended(block.key(packet).0, start)
                || block.is_outdated(place, start)
        };
        let over = (0..count).filter(is_over).collect_vec();
        // A few are not worth sorting the block again.
        if 4 * over.len() < count {
            return count;
        }
        let sends = over.iter().map(|&place| block.key(&block.packets[place]).0).dedup();
        let sends = sends.collect_vec();
        block.remove(&over);
        if block.packets.is_empty() {
            self.blocks.remove(nth);
        }
        for send in sends {
            if self.places(send, 0..u32::MAX).next().is_none()
                && let Some((message, _)) = self.old_messages.remove(&send)
            {
                self.old_sends.remove(&message.envelope.id);
            }
        }
        count
    }

    /// Takes back all that became known about packets after `cursor`.
    pub fn truncate(&mut self, cursor: Cursor) {
        self.kept = 0;
        for block in &mut self.blocks {
            block.truncate(cursor);
            self.kept += block.packets.len() - block.rank((self.start, 0, 0));
        }
        self.blocks.retain(|block| !block.packets.is_empty());
    }
}
