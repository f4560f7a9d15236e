//! The event queue's heap.
//!
//! Equal keys are common, and their order follows from the heap's shape. So that the digits are
//! PeerSim's, every comparison here must stay as it is.

use std::hint::select_unpredictable;

use super::error::Result;
use super::memory::reserve;
use crate::memory::prefetch_at;

/// A binary min-heap of keys, each with a value. The children of `i` are `2i + 1` and `2i + 2`.
#[derive(Default)]
pub(super) struct Heap {
    /// The first has the lowest key.
    pub entries: Vec<[u64; 2]>,
}

impl Heap {
    #[inline]
    pub fn push(&mut self, key: u64, value: u64) -> Result {
        reserve(&mut self.entries, 1)?;
        self.entries.push([key, value]);
        let entries = &mut self.entries[..];
        let mut slot = entries.len() - 1;
        while slot > 0 && entries[(slot - 1) / 2][0] > key {
            entries[slot] = entries[(slot - 1) / 2];
            slot = (slot - 1) / 2;
        }
        entries[slot] = [key, value];
        Ok(())
    }

    /// Removes the first entry. The last one sinks from its place.
    pub fn remove_first(&mut self) {
        let Some(&moved) = self.entries.last() else { return };
        let (entries, mut slot) = (&mut self.entries[..], 0);
        // Two levels at a time, so that their comparisons overlap.
        while let Some([a, b, c, d]) = entries.get(4 * slot + 3..4 * slot + 7) {
            let goes_right = entries[2 * slot + 2][0] < entries[2 * slot + 1][0];
            let nth = select_unpredictable(
                goes_right,
                2 + usize::from(d[0] < c[0]),
                usize::from(b[0] < a[0]),
            );
            let (child, grandchild) = (2 * slot + 1 + usize::from(goes_right), 4 * slot + 3 + nth);
            (0..4).for_each(|line| prefetch_at(entries, 16 * slot + 15 + 4 * line));
            (0..2).for_each(|line| prefetch_at(entries, 8 * slot + 7 + 4 * line));
            if entries[grandchild][0] >= moved[0] {
                break;
            }
            (entries[slot], entries[child]) = (entries[child], entries[grandchild]);
            slot = grandchild;
        }
        // The last entry stays for now: as a right child it never beats its own key.
        while let Some([left, right]) = entries.get(2 * slot + 1..2 * slot + 3) {
            let child = 2 * slot + 1 + usize::from(right[0] < left[0]);
            if left[0].min(right[0]) >= moved[0] {
                break;
            }
            entries[slot] = entries[child];
            slot = child;
        }
        entries[slot] = moved;
        self.entries.pop();
    }
}
