//! Containers that grow at one end and forget at the other, while their items keep their numbers.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::ops::Range;

use rustc_hash::FxHashMap;

/// What a track costs before it holds anything.
const TRACK_BYTES: usize = 128;

/// A queue whose items are numbered from the first that was ever pushed.
pub struct Ring<T> {
    items: VecDeque<T>,
    first: u64,
}

impl<T> Default for Ring<T> {
    fn default() -> Self {
        Self { items: VecDeque::new(), first: 0 }
    }
}

impl<T> Ring<T> {
    pub fn indices(&self) -> Range<u64> {
        self.first..self.first + self.items.len() as u64
    }

    pub fn get(&self, index: u64) -> Option<&T> {
        self.items.get(index.checked_sub(self.first)? as usize)
    }

    pub fn push(&mut self, item: T) {
        // A ring comes to touch all its capacity, so doubling would double the memory in use.
        if self.items.len() == self.items.capacity() {
            self.items.reserve_exact(self.items.len() / 8 + 64);
        }
        self.items.push_back(item);
    }

    pub fn pop(&mut self) -> Option<T> {
        release_room(&mut self.items);
        self.items.pop_front().inspect(|_| self.first += 1)
    }

    /// Leaves out the next item. It must be empty.
    pub fn skip(&mut self) {
        debug_assert!(self.items.is_empty());
        self.first += 1;
    }

    pub fn pop_back(&mut self) -> Option<T> {
        self.items.pop_back()
    }

    /// The number of the first item that is not `before`.
    pub fn find(&self, before: impl FnMut(&T) -> bool) -> u64 {
        self.first + self.items.partition_point(before) as u64
    }
}

impl<T> std::ops::Index<u64> for Ring<T> {
    type Output = T;

    fn index(&self, index: u64) -> &T {
        &self.items[(index - self.first) as usize]
    }
}

/// Gives memory back once most of `queue` is gone, as when a limit is lowered.
fn release_room<T>(queue: &mut VecDeque<T>) {
    if queue.len() + 256 < queue.capacity() / 4 {
        queue.shrink_to_fit();
    }
}

fn widen(first: u64, low: u32) -> u64 {
    first + u64::from(low.wrapping_sub(first as u32))
}

/// Names a list of records. The first field is a lane, the second a kind of message.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Track {
    All(u32),
    Sends(u32),
    Outbound(u32, u8),
    /// The sends, by others, of messages for this lane.
    Inbound(u32, u8),
    Timers(u32),
    Outputs(u32),
    /// Requests, changes of role and the like.
    Events(u32),
    /// Crashes, returns and violations, which no crowd of other records may hide.
    Turns(u32),
    /// What concerns every lane.
    Shared,
    Captions,
    /// Changes of `sim.view.show`.
    Views,
}

/// Lists of record indices. A track that is empty costs nothing, as most of a million lanes are.
#[derive(Default)]
pub struct Tracks {
    lists: FxHashMap<Track, VecDeque<u32>>,
    entries: usize,
}

impl Tracks {
    /// Adds `index`, unless it is the track's last already.
    pub fn push(&mut self, track: Track, index: u64) {
        let list = self.lists.entry(track).or_default();
        if list.back() != Some(&(index as u32)) {
            list.push_back(index as u32);
            self.entries += 1;
        }
    }

    /// Removes `index`, if it is the track's first or last.
    pub fn remove(&mut self, track: Track, index: u64) {
        let Entry::Occupied(mut entry) = self.lists.entry(track) else { return };
        let (list, is_it) = (entry.get_mut(), |low: &mut u32| *low == index as u32);
        let removed = list.pop_front_if(is_it).or_else(|| list.pop_back_if(is_it));
        self.entries -= usize::from(removed.is_some());
        release_room(list);
        if list.is_empty() {
            entry.remove();
        }
    }

    /// The whole of a track. `first` is the oldest record that is kept.
    pub fn list(&self, track: Track, first: u64) -> Listing<'_> {
        static EMPTY: VecDeque<u32> = VecDeque::new();
        let list = self.lists.get(&track).unwrap_or(&EMPTY);
        Listing { list, first, start: 0, end: list.len() }
    }

    pub fn bytes(&self) -> usize {
        self.lists.len() * TRACK_BYTES + self.entries * size_of::<u32>()
    }
}

/// A part of a track: record indices, ascending.
#[derive(Clone, Copy)]
pub struct Listing<'a> {
    list: &'a VecDeque<u32>,
    first: u64,
    start: usize,
    end: usize,
}

impl<'a> Listing<'a> {
    pub fn len(self) -> usize {
        self.end - self.start
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = u64> + use<'a> {
        self.list.range(self.start..self.end).map(move |low| widen(self.first, *low))
    }

    pub fn get(self, place: usize) -> Option<u64> {
        (place < self.len()).then(|| widen(self.first, self.list[self.start + place]))
    }

    pub fn within(self, indices: Range<u64>) -> Self {
        let rank = |index| self.list.partition_point(|low| widen(self.first, *low) < index);
        let start = rank(indices.start).clamp(self.start, self.end);
        Self { start, end: rank(indices.end).clamp(start, self.end), ..self }
    }

    /// At most `most` of the indices, evenly spread.
    pub fn spread(self, most: usize) -> impl Iterator<Item = u64> + use<'a> {
        let places = (0..self.len()).step_by(self.len().div_ceil(most).max(1));
        places.filter_map(move |place| self.get(place))
    }

    /// The first `most` indices between each two of the ascending `edges`.
    pub fn firsts(self, edges: &[u64], most: usize) -> impl Iterator<Item = u64> {
        let mut rest = self;
        let buckets = std::iter::from_fn(move || {
            let next = rest.get(0)?;
            let edge = edges.get(edges.partition_point(|edge| *edge <= next));
            let bucket = rest.within(next..edge.copied().unwrap_or(u64::MAX));
            rest.start = bucket.end;
            Some(bucket)
        });
        buckets.flat_map(move |bucket| bucket.iter().take(most))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn indices_survive_passing_four_billion() {
        let first = u64::from(u32::MAX) - 2;
        let mut tracks = Tracks::default();
        (first..first + 6).for_each(|index| tracks.push(Track::Shared, index));
        let listing = tracks.list(Track::Shared, first).within(first + 1..first + 5);
        assert!(listing.iter().eq(first + 1..first + 5));
        assert!(listing.firsts(&[first, first + 4], 1).eq([first + 1, first + 4]));
    }
}
