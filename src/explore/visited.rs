//! The fingerprints of the states seen so far.

use crate::memory::{self, prefetch_at};

/// The set has so many parts, whatever the number of threads, so that each can fill its own.
pub(super) const SHARDS: usize = 8;
/// How many slots are on their way from memory at a time.
const AHEAD: usize = 24;
/// The slots that fill a huge page. A table has [`SLACK`] fewer, for what the allocator adds.
const PAGE_SLOTS: usize = 1 << 18;
const SLACK: usize = 40;

/// A state's fingerprint, and its place in some list.
pub(super) type Candidate = (u64, u32);

#[inline(always)]
pub(super) fn shard_of(fingerprint: u64) -> usize {
    fingerprint as usize % SHARDS
}

/// A table with linear probing, in which 0 is an empty slot. A fingerprint's highest bits give its
/// slot, so that growing reads and writes in order.
#[derive(Default)]
pub(super) struct Shard {
    slots: Vec<u64>,
    len: usize,
}

impl Shard {
    /// The size that it needs for `more` fingerprints.
    pub fn bytes_for(&self, more: usize) -> usize {
        self.slots_for(more) * size_of::<u64>()
    }

    /// Adds the candidates, and leaves those that are new in their lists.
    pub fn admit(&mut self, lists: &mut [&mut Vec<Candidate>]) {
        self.reserve(lists.iter().map(|list| list.len()).sum());
        for list in lists {
            list.iter().take(AHEAD).for_each(|it| prefetch_at(&self.slots, self.home(it.0)));
            let mut kept = 0;
            for place in 0..list.len() {
                if let Some(later) = list.get(place + AHEAD) {
                    prefetch_at(&self.slots, self.home(later.0));
                }
                list[kept] = list[place];
                kept += usize::from(self.insert(list[place].0));
            }
            list.truncate(kept);
        }
    }

    fn reserve(&mut self, more: usize) {
        let slots = self.slots_for(more);
        if slots > self.slots.len() {
            // The zeros must really be written. A page that is read first faults twice, and the
            // second time stalls every other thread.
            let old = std::mem::replace(&mut self.slots, memory::with_capacity(slots));
            std::hint::black_box(&mut self.slots).resize(slots, 0);
            self.len = 0;
            old.into_iter().filter(|it| *it != 0).for_each(|it| _ = self.insert(it));
        }
    }

    #[inline(always)]
    fn insert(&mut self, fingerprint: u64) -> bool {
        // The lowest bits are the same throughout a shard, so this loses nothing.
        let (marked, mut slot) = (fingerprint | 1, self.home(fingerprint));
        while self.slots[slot] != marked && self.slots[slot] != 0 {
            slot = if slot + 1 == self.slots.len() { 0 } else { slot + 1 };
        }
        let is_new = std::mem::replace(&mut self.slots[slot], marked) == 0;
        self.len += usize::from(is_new);
        is_new
    }

    /// It hurries to the size of a huge page, in which a slot is much quicker to reach.
    fn slots_for(&self, more: usize) -> usize {
        let mut slots = (self.slots.len() + SLACK).max(64);
        while (slots - SLACK) * 3 / 4 <= self.len + more {
            slots *= if slots < PAGE_SLOTS { 8 } else { 2 };
        }
        slots - SLACK
    }

    #[inline(always)]
    fn home(&self, fingerprint: u64) -> usize {
        ((u128::from(fingerprint) * self.slots.len() as u128) >> 64) as usize
    }
}
