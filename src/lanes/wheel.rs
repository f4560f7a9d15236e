//! The queue of messages in flight: ordered by time, then first in, first out.
//!
//! The near future is a ring with one list for each millisecond, and a bitmap to skip the empty
//! ones, so that pushing and popping take constant time. The far future waits in a tree.
//!
//! New items are filed in batches, so the next pop need not wait until a random delay is computed.

use std::collections::BTreeMap;

use super::Time;

const WORDS: usize = 64;
const SPAN: usize = WORDS * 64;
/// A list that has grown beyond this gives its memory back once it is empty.
const KEPT_CAPACITY: usize = 1024;
const BATCH: usize = 64;

/// Where an item is. It holds until the next pop.
#[derive(Clone, Copy)]
pub(super) struct Handle {
    pub time: Time,
    place: usize,
}

pub(super) struct Wheel<T> {
    now: Time,
    /// How many items of the current millisecond have been popped.
    popped: usize,
    /// Lists are lent to milliseconds, latest returned first, so a quiet run stays in the cache.
    lists: Vec<Vec<T>>,
    spare_lists: Vec<u16>,
    /// The list of each millisecond whose bit is set.
    list_of: Box<[u16; SPAN]>,
    bits: [u64; WORDS],
    /// One bit for each word of `bits` that is not zero.
    used_words: u64,
    far: BTreeMap<Time, Vec<T>>,
    first_far: Time,
    unfiled: Vec<(Time, T)>,
    first_unfiled: Time,
}

impl<T: Copy> Wheel<T> {
    pub fn new() -> Self {
        Self {
            now: Time(0),
            popped: 0,
            lists: Vec::new(),
            spare_lists: Vec::new(),
            list_of: bytemuck::zeroed_box(),
            bits: [0; WORDS],
            used_words: 0,
            far: BTreeMap::new(),
            first_far: Time::NEVER,
            unfiled: Vec::with_capacity(16),
            first_unfiled: Time::NEVER,
        }
    }

    /// Adds an item for `time`, which must not be in the past.
    #[inline(always)]
    pub fn push(&mut self, time: Time, item: T) {
        self.unfiled.push((time, item));
        self.first_unfiled = self.first_unfiled.min(time);
    }

    /// The time of the earliest item.
    #[inline(always)]
    pub fn next_time(&mut self) -> Time {
        let filed = self.first_filed();
        if filed < self.first_unfiled && self.unfiled.len() < BATCH {
            return filed;
        }
        let next = filed.min(self.first_unfiled);
        self.file();
        next
    }

    #[inline(always)]
    fn first_filed(&self) -> Time {
        if self.used_words == 0 {
            return self.first_far;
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
        while self.is_near(self.first_far) {
            self.bring_near();
        }
    }

    /// The items that are left in the current millisecond.
    #[inline]
    pub fn due(&mut self) -> &[T] {
        if self.first_unfiled == self.now {
            self.file();
        }
        self.list_at(slot(self.now)).map_or(&[], |list| &self.lists[list][self.popped..])
    }

    /// Takes the first item of the current millisecond, after [`next_time`](Self::next_time) or
    /// [`due`](Self::due) has shown that there is one.
    #[inline]
    pub fn pop(&mut self) -> T {
        let here = slot(self.now);
        let number = self.list_of[here];
        let list = &mut self.lists[usize::from(number)];
        let item = list[self.popped];
        self.popped += 1;
        if self.popped == list.len() {
            self.popped = 0;
            list.clear();
            list.shrink_to(KEPT_CAPACITY);
            self.spare_lists.push(number);
            self.bits[here / 64] &= !(1 << (here % 64));
            self.used_words &= !(u64::from(self.bits[here / 64] == 0) << (here / 64));
        }
        item
    }

    /// Every item, in the order they would be popped.
    pub fn items(&mut self) -> impl Iterator<Item = (Handle, &T)> {
        self.file();
        self.filed()
    }

    fn filed(&self) -> impl Iterator<Item = (Handle, &T)> {
        let near = (0..SPAN as i64).map(|ahead| self.now + ahead);
        let near = near.filter_map(|time| Some((time, &self.lists[self.list_at(slot(time))?])));
        near.chain(self.far.iter().map(|(time, list)| (*time, list))).flat_map(|(time, list)| {
            let items =
                list.iter().enumerate().skip(if time == self.now { self.popped } else { 0 });
            items.map(move |(place, item)| (Handle { time, place }, item))
        })
    }

    pub fn get_mut(&mut self, Handle { time, place }: Handle) -> &mut T {
        &mut self.list(time)[place]
    }

    #[inline(never)]
    fn file(&mut self) {
        for index in 0..self.unfiled.len() {
            let (time, item) = self.unfiled[index];
            self.list(time).push(item);
        }
        self.unfiled.clear();
        self.first_unfiled = Time::NEVER;
    }

    #[inline(always)]
    fn list(&mut self, time: Time) -> &mut Vec<T> {
        if self.is_near(time) { self.near_list(time) } else { self.far_list(time) }
    }

    #[inline]
    fn is_near(&self, time: Time) -> bool {
        time - self.now < SPAN as i64
    }

    #[inline]
    fn list_at(&self, slot: usize) -> Option<usize> {
        (self.bits[slot / 64] >> (slot % 64) & 1 != 0).then(|| self.list_of[slot].into())
    }

    #[inline(always)]
    fn near_list(&mut self, time: Time) -> &mut Vec<T> {
        let here = slot(time);
        let number = match self.list_at(here) {
            Some(number) => number,
            None => {
                let number = self.spare_lists.pop().unwrap_or_else(|| self.new_list());
                self.list_of[here] = number;
                self.bits[here / 64] |= 1 << (here % 64);
                self.used_words |= 1 << (here / 64);
                number.into()
            }
        };
        &mut self.lists[number]
    }

    #[cold]
    fn new_list(&mut self) -> u16 {
        self.lists.push(Vec::new());
        (self.lists.len() - 1) as u16
    }

    #[inline(never)]
    fn far_list(&mut self, time: Time) -> &mut Vec<T> {
        self.first_far = self.first_far.min(time);
        self.far.entry(time).or_insert_with(|| Vec::with_capacity(1))
    }

    #[inline(never)]
    fn bring_near(&mut self) {
        if let Some((time, list)) = self.far.pop_first() {
            *self.near_list(time) = list;
        }
        self.first_far = self.far.first_key_value().map_or(Time::NEVER, |(time, _)| *time);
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
                    prop_assert_eq!(wheel.pop(), order);
                }
            }
            prop_assert!(wheel.items().map(|(handle, item)| (handle.time, *item)).eq(model));
        }
    }
}
