//! The queue of messages in flight: ordered by time, then first in, first out.
//!
//! The near future is a ring with one linked list for each millisecond, and a bitmap to skip the
//! empty ones, so that pushing and popping take constant time. The far future waits in a heap.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hint::{cold_path, select_unpredictable};

use crate::memory::{self, prefetch_at};
use crate::protocol::Time;
use crate::sort::sorted;

const WORDS: usize = 64;
const SPAN: usize = WORDS * 64;
const NONE: u32 = u32::MAX;
const CURSORS: usize = 4;
const CACHED_ITEMS: usize = 4096;

/// Where an item is. It holds until the item is popped.
#[derive(Clone, Copy)]
pub(super) struct Handle {
    pub time: Time,
    node: u32,
}

const NOTHING: Handle = Handle { time: Time::NEVER, node: NONE };

#[repr(align(32))]
struct Node<T> {
    item: T,
    /// In the last node of a list, this may be anything.
    next: u32,
}

/// Walks the list of a millisecond to come.
#[derive(Clone, Copy, Default)]
struct Cursor {
    time: Time,
    node: u32,
    last: u32,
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
    /// The latest node is filed one push late, so that the next pop need not wait while its
    /// random delay is computed.
    unfiled: Handle,
    cursors: [Cursor; CURSORS],
    previewed: Time,
}

impl<T> Wheel<T> {
    pub fn with_capacity(capacity: usize) -> Self {
        Self {
            now: Time(0),
            nodes: memory::with_capacity(capacity),
            free: NONE,
            lists: bytemuck::zeroed_box(),
            bits: [0; WORDS],
            used_words: 0,
            far: BinaryHeap::new(),
            far_pushes: 0,
            unfiled: NOTHING,
            cursors: Default::default(),
            previewed: Time(0),
        }
    }

    /// The time of the earliest item.
    #[inline(always)]
    pub fn next_time(&mut self) -> Time {
        let filed = self.first_filed();
        if filed < self.unfiled.time {
            return filed;
        }
        self.file_all();
        self.first_filed()
    }

    #[inline(always)]
    fn first_filed(&self) -> Time {
        if self.used_words == 0 {
            cold_path();
            return self.far.peek().map_or(Time::NEVER, |Reverse((time, ..))| *time);
        }
        let here = slot(self.now);
        let (word, bit) = (here / 64, here % 64);
        let rest_of_word = self.bits[word] >> bit;
        let skipped = self.used_words.rotate_right(word as u32 + 1).trailing_zeros() as usize + 1;
        let in_later_word = self.bits[(word + skipped) % WORDS].trailing_zeros() as usize;
        let distance = select_unpredictable(
            rest_of_word != 0,
            rest_of_word.trailing_zeros() as usize,
            skipped * 64 + in_later_word - bit,
        );
        Time(self.now.0 + distance as i64)
    }

    /// Moves on to `now`, which must not be later than [`next_time`](Self::next_time).
    #[inline(always)]
    pub fn turn_to(&mut self, now: Time) {
        self.now = now;
        if !self.far.is_empty() {
            self.bring_near();
        }
    }

    #[cold]
    fn bring_near(&mut self) {
        while let Some(&Reverse((time, _, node))) = self.far.peek()
            && time - self.now < SPAN as i64
        {
            self.far.pop();
            self.link(time, node);
        }
    }

    /// The first item of the current millisecond, which must have one.
    #[inline(always)]
    pub fn first(&self) -> &T {
        &self.nodes[self.lists[slot(self.now)][0] as usize].item
    }

    /// The item after the first, if this millisecond has one, or else any.
    #[inline]
    pub fn second(&self) -> Option<&T> {
        let first = &self.nodes[self.lists[slot(self.now)][0] as usize];
        let second = self.nodes.get(first.next as usize)?;
        prefetch_at(&self.nodes, second.next as usize);
        Some(&second.item)
    }

    /// Some item that will soon be popped, so that the caller can prefetch what it needs.
    ///
    /// Each step along a list is a cache miss, so several lists are walked in turn.
    #[inline]
    pub fn look_ahead(&mut self, turn: usize) -> Option<&T> {
        let [_, last_before_unfiled] = self.lists[slot(self.unfiled.time)];
        prefetch_at(&self.nodes, last_before_unfiled as usize);

        let mut cursor = self.cursors[turn % CURSORS];
        let found = self.nodes.get(cursor.node as usize).filter(|_| cursor.time > self.now);
        if let Some(node) = found.filter(|_| cursor.node != cursor.last) {
            cursor.node = node.next;
        } else if self.previewed - self.now < 2 * CURSORS as i64 {
            self.previewed = self.previewed.max(self.now + CURSORS as i64) + 1;
            let [node, last] = self.list(self.previewed).unwrap_or([NONE; 2]);
            cursor = Cursor { time: self.previewed, node, last };
        } else {
            cursor.node = NONE;
        }
        prefetch_at(&self.nodes, cursor.node as usize);
        self.cursors[turn % CURSORS] = cursor;
        found.map(|node| &node.item)
    }

    /// The items that satisfy `wanted`, in the order they would be popped.
    pub fn find(&mut self, wanted: &dyn Fn(&T) -> bool) -> Vec<Handle> {
        self.file_all();
        let is_wanted = |(.., node): &(Time, u64, u32)| wanted(&self.nodes[*node as usize].item);
        let far = sorted(self.far.iter().map(|far| far.0).filter(is_wanted), |far| *far);
        let all = self.near().filter(is_wanted).chain(far);
        all.map(|(time, _, node)| Handle { time, node }).collect()
    }

    /// The items of the near future with their times, in the order they would be popped.
    pub fn upcoming(&mut self) -> impl Iterator<Item = (Time, &T)> {
        self.file_all();
        self.near().map(|(time, _, node)| (time, &self.nodes[node as usize].item))
    }

    fn near(&self) -> impl Iterator<Item = (Time, u64, u32)> {
        let words = (0..=WORDS as i64).map(|word| Time(self.now.0 / 64 * 64 + word * 64));
        let busy_words = words.filter(|start| self.bits[slot(*start) / 64] != 0);
        let times = busy_words.flat_map(|start| (0..64).map(move |bit| start + bit));
        times.filter(|time| (0..SPAN as i64).contains(&(*time - self.now))).flat_map(move |time| {
            let [first, last] = self.list(time).unwrap_or([NONE; 2]);
            let next = move |node: &u32| (*node != last).then(|| self.nodes[*node as usize].next);
            std::iter::successors(Some(first).filter(|node| *node != NONE), next)
                .map(move |node| (time, 0, node))
        })
    }

    pub fn get_mut(&mut self, handle: Handle) -> &mut T {
        &mut self.nodes[handle.node as usize].item
    }

    #[inline(always)]
    fn list(&self, time: Time) -> Option<[u32; 2]> {
        let here = slot(time);
        (self.bits[here / 64] >> (here % 64) & 1 != 0).then(|| self.lists[here])
    }

    /// Whether it has ever held more than fits in the processor's cache.
    #[inline]
    pub fn is_large(&self) -> bool {
        self.nodes.len() > CACHED_ITEMS
    }

    #[cold]
    #[inline(never)]
    fn file_all(&mut self) {
        self.file_and_hold(NOTHING);
    }

    #[inline(always)]
    fn file_and_hold(&mut self, next: Handle) {
        let Handle { time, node } = std::mem::replace(&mut self.unfiled, next);
        if time - self.now < SPAN as i64 {
            self.link(time, node);
        } else if node != NONE {
            cold_path();
            self.far_pushes += 1;
            self.far.push(Reverse((time, self.far_pushes, node)));
        }
    }

    #[inline(always)]
    fn link(&mut self, time: Time, node: u32) {
        let here = slot(time);
        // Whether a list is empty is a coin toss, so this does not branch on it.
        let [first, last] =
            select_unpredictable(self.list(time).is_some(), self.lists[here], [node; 2]);
        self.nodes[last as usize].next = node;
        self.lists[here] = [first, node];
        self.bits[here / 64] |= 1 << (here % 64);
        self.used_words |= 1 << (here / 64);
    }
}

impl<T: Copy> Wheel<T> {
    /// Adds an item for `time`, which must not be in the past.
    #[inline(always)]
    pub fn push(&mut self, time: Time, item: T) {
        let node = self.store(item);
        self.file_and_hold(Handle { time, node });
    }

    /// Adds several for one `time`, which must be near. Only the first has to find its list.
    #[inline(always)]
    pub fn push_all(&mut self, time: Time, mut items: impl Iterator<Item = T>) {
        debug_assert!(time - self.now < SPAN as i64);
        let Some(mut last) = items.next().map(|item| self.store(item)) else { return };
        self.file_and_hold(NOTHING);
        self.link(time, last);
        for item in items {
            let node = self.store(item);
            self.nodes[last as usize].next = node;
            last = node;
        }
        self.lists[slot(time)][1] = last;
    }

    #[inline(always)]
    fn store(&mut self, item: T) -> u32 {
        let mut node = self.free;
        if let Some(unused) = self.nodes.get_mut(node as usize) {
            self.free = unused.next;
            unused.item = item;
        } else {
            cold_path();
            node = self.nodes.len() as u32;
            self.nodes.push(Node { item, next: NONE });
        }
        node
    }

    /// Takes the first item of the current millisecond, which must have one.
    #[inline(always)]
    pub fn pop(&mut self) -> T {
        let here = slot(self.now);
        let [first, last] = self.lists[here];
        let node = &mut self.nodes[first as usize];
        self.lists[here][0] = std::mem::replace(&mut node.next, self.free);
        self.free = first;
        self.bits[here / 64] ^= u64::from(first == last) << (here % 64);
        self.used_words ^= u64::from(self.bits[here / 64] == 0) << (here / 64);
        node.item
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
            prop::option::weighted(0.6, prop_oneof![0..9i64, 4090..4100i64, 0..20_000i64]), 0..200,
        )) {
            let (mut wheel, mut model) = (Wheel::with_capacity(0), BTreeSet::new());
            for (order, delay) in delays.into_iter().enumerate() {
                wheel.look_ahead(order);
                let order = order * 4;
                if let Some(delay) = delay.filter(|delay| *delay < 9 && order % 3 == 0) {
                    let (time, items) = (wheel.now + delay, order..order + order / 4 % 4);
                    model.extend(items.clone().map(|item| (time, item)));
                    wheel.push_all(time, items);
                } else if let Some(delay) = delay {
                    model.insert((wheel.now + delay, order));
                    wheel.push(wheel.now + delay, order);
                } else if let Some((time, order)) = model.pop_first() {
                    prop_assert_eq!(wheel.next_time(), time);
                    wheel.turn_to(time);
                    prop_assert_eq!(wheel.pop(), order);
                }
            }
            let found = wheel.find(&|_| true).into_iter().map(|handle| (handle.time, *wheel.get_mut(handle)));
            prop_assert!(found.eq(model));
        }
    }
}
