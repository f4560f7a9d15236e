//! The queue of messages in flight: ordered by time, then first in, first out.
//!
//! The near future is a ring with one linked list for each millisecond, and a bitmap to skip the
//! empty ones, so that pushing and popping take constant time. The far future waits in a heap.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Time;

const WORDS: usize = 64;
const SPAN: usize = WORDS * 64;
const NONE: u32 = u32::MAX;

struct Node<T> {
    item: T,
    next: u32,
}

pub(super) struct Wheel<T> {
    now: Time,
    nodes: Vec<Node<T>>,
    /// The head of the list of unused nodes.
    free: u32,
    /// The first and the last node of each millisecond whose bit is set.
    lists: Box<[[u32; 2]; SPAN]>,
    bits: [u64; WORDS],
    /// One bit for each word of `bits` that is not zero.
    used_words: u64,
    far: BinaryHeap<Reverse<(Time, u64, u32)>>,
    far_pushes: u64,
}

impl<T: Copy> Wheel<T> {
    pub fn new() -> Self {
        Self {
            now: Time(0),
            nodes: Vec::with_capacity(16),
            free: NONE,
            lists: bytemuck::zeroed_box(),
            bits: [0; WORDS],
            used_words: 0,
            far: BinaryHeap::new(),
            far_pushes: 0,
        }
    }

    /// Adds an item for `time`, which must not be in the past.
    #[inline(always)]
    pub fn push(&mut self, time: Time, item: T) {
        let mut node = self.free;
        if let Some(unused) = self.nodes.get_mut(node as usize) {
            self.free = unused.next;
            unused.item = item;
        } else {
            node = self.nodes.len() as u32;
            self.nodes.push(Node { item, next: NONE });
        }
        if time - self.now < SPAN as i64 {
            self.link(time, node);
        } else {
            self.far_pushes += 1;
            self.far.push(Reverse((time, self.far_pushes, node)));
        }
    }

    /// The time of the earliest item.
    #[inline]
    pub fn next_time(&self) -> Time {
        if self.used_words == 0 {
            return self.far.peek().map_or(Time::NEVER, |Reverse((time, ..))| *time);
        }
        let here = slot(self.now);
        let (word, bit) = (here / 64, here % 64);
        let rest_of_word = self.bits[word] >> bit;
        let skipped = self.used_words.rotate_right(word as u32 + 1).trailing_zeros() as usize + 1;
        let in_later_word = self.bits[(word + skipped) % WORDS].trailing_zeros() as usize;
        let distance = std::hint::select_unpredictable(
            rest_of_word != 0,
            rest_of_word.trailing_zeros() as usize,
            skipped * 64 + in_later_word - bit,
        );
        Time(self.now.0 + distance as i64)
    }

    /// Moves on to `now`, which must not be later than [`next_time`](Self::next_time).
    #[inline]
    pub fn turn_to(&mut self, now: Time) {
        self.now = now;
        while let Some(&Reverse((time, _, node))) = self.far.peek()
            && time - now < SPAN as i64
        {
            self.far.pop();
            self.link(time, node);
        }
    }

    /// The first item of the current millisecond.
    #[inline]
    pub fn peek(&self) -> Option<&T> {
        let here = slot(self.now);
        self.is_used(here).then(|| &self.nodes[self.lists[here][0] as usize].item)
    }

    /// Takes the first item of the current millisecond.
    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        let here = slot(self.now);
        if !self.is_used(here) {
            return None;
        }
        let [first, last] = self.lists[here];
        let node = &mut self.nodes[first as usize];
        self.lists[here][0] = std::mem::replace(&mut node.next, self.free);
        self.free = first;
        self.bits[here / 64] ^= u64::from(first == last) << (here % 64);
        self.used_words ^= u64::from(self.bits[here / 64] == 0) << (here / 64);
        Some(node.item)
    }

    /// The items that satisfy `wanted`, in the order they would be popped, each with its time and
    /// a handle for [`get_mut`](Self::get_mut).
    pub fn find(&self, wanted: impl Fn(&T) -> bool) -> Vec<(Time, u32)> {
        let is_wanted = |node: u32| wanted(&self.nodes[node as usize].item);
        let mut found = Vec::new();
        for (word, mut bits) in self.bits.into_iter().enumerate() {
            while bits != 0 {
                let here = word * 64 + bits.trailing_zeros() as usize;
                bits &= bits - 1;
                let time = self.now + ((here + SPAN - slot(self.now)) % SPAN) as i64;
                let [first, last] = self.lists[here];
                let next = |node: &u32| (*node != last).then(|| self.nodes[*node as usize].next);
                let list = std::iter::successors(Some(first), next);
                found.extend(list.filter(|node| is_wanted(*node)).map(|node| (time, 0, node)));
            }
        }
        found.extend(self.far.iter().map(|far| far.0).filter(|(.., node)| is_wanted(*node)));
        found.sort_by_key(|(time, order, _)| (*time, *order));
        found.into_iter().map(|(time, _, node)| (time, node)).collect()
    }

    pub fn get_mut(&mut self, handle: u32) -> &mut T {
        &mut self.nodes[handle as usize].item
    }

    #[inline]
    fn is_used(&self, slot: usize) -> bool {
        self.bits[slot / 64] >> (slot % 64) & 1 != 0
    }

    #[inline(always)]
    fn link(&mut self, time: Time, node: u32) {
        let here = slot(time);
        let is_used = self.is_used(here);
        let [first, last] = self.lists[here];
        // Whether a list is empty is a coin toss, so this does not branch on it. A node that ends a
        // list may point anywhere.
        let previous = std::hint::select_unpredictable(is_used, last, node);
        self.nodes[previous as usize].next = node;
        self.lists[here] = [std::hint::select_unpredictable(is_used, first, node), node];
        self.bits[here / 64] |= 1 << (here % 64);
        self.used_words |= 1 << (here / 64);
    }
}

#[inline]
fn slot(time: Time) -> usize {
    time.0 as usize % SPAN
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn it_pops_like_a_sorted_set(delays in prop::collection::vec(
            prop::option::weighted(0.6, prop_oneof![0..3i64, 4090..4100i64, 0..20_000i64]), 0..200,
        )) {
            let (mut wheel, mut model) = (Wheel::new(), BTreeSet::new());
            for (order, delay) in delays.into_iter().enumerate() {
                if let Some(delay) = delay {
                    model.insert((wheel.now + delay, order));
                    wheel.push(wheel.now + delay, order);
                } else if let Some((time, order)) = model.pop_first() {
                    prop_assert_eq!(wheel.next_time(), time);
                    wheel.turn_to(time);
                    prop_assert_eq!(wheel.pop(), Some(order));
                }
            }
            let found = wheel.find(|_| true).into_iter().map(|(time, node)| (time, *wheel.get_mut(node)));
            prop_assert!(found.eq(model));
        }
    }
}
