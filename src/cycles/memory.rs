//! A large network waits for memory more than it computes. These make the waits fewer and shorter.

use super::error::{Result, fail};
use crate::memory::{prefetch_at, try_grow};

/// Makes room for `more` items, or refuses if the system has none.
#[inline]
pub(super) fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result {
    if items.capacity() - items.len() >= more { Ok(()) } else { grow(items, more) }
}

#[cold]
fn grow<T>(items: &mut Vec<T>, more: usize) -> Result {
    let needed = items.len().saturating_add(more);
    if try_grow(items, needed.max(items.capacity() * 3 / 2)).is_err() {
        fail!("cannot reserve {} MiB of memory", needed.saturating_mul(size_of::<T>()) >> 20);
    }
    Ok(())
}

/// [`reserve`], for a text.
pub(super) fn reserve_text(text: &mut String, more: usize) -> Result {
    if text.try_reserve(more).is_err() {
        fail!("cannot reserve {} MiB of memory for the output", (text.len() + more) >> 20);
    }
    Ok(())
}

/// Refuses work that takes up to `bytes` in ways that cannot fail, if the system lacks them.
pub(super) fn ensure_room(bytes: usize) -> Result {
    reserve(&mut Vec::<u8>::new(), bytes)
}

/// An empty list with room for `count` items, in memory from [`reserve`].
pub(super) fn with_room<T>(count: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    reserve(&mut items, count)?;
    Ok(items)
}

/// The same with `count` copies of `item`.
pub(super) fn filled<T: Clone>(item: T, count: usize) -> Result<Vec<T>> {
    let mut items = with_room(count)?;
    items.resize(count, item);
    Ok(items)
}

/// Prefetches the cache lines of a short slice.
#[inline]
pub(super) fn prefetch_all<T>(items: &[T]) {
    let last = items.len().saturating_sub(1);
    [0, last.min(64 / size_of::<T>().max(1)), last]
        .into_iter()
        .for_each(|at| prefetch_at(items, at));
}

/// Values in numbered slots, which are reused. Unlike a `slab::Slab`, it can prefetch a slot
/// without reading it, and grows through [`reserve`].
pub(super) struct Slots<T> {
    values: Vec<Option<T>>,
    free: Vec<usize>,
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self { values: Vec::new(), free: Vec::new() }
    }
}

impl<T> Slots<T> {
    #[inline(always)]
    pub fn insert(&mut self, value: T) -> Result<usize> {
        let slot = self.free.pop().unwrap_or(self.values.len());
        if slot == self.values.len() {
            reserve(&mut self.values, 1)?;
            self.values.push(None);
        }
        self.values[slot] = Some(value);
        Ok(slot)
    }

    #[inline]
    pub fn remove(&mut self, slot: usize) -> T {
        self.free.push(slot);
        self.values[slot].take().expect("a slot is emptied once")
    }

    #[inline]
    pub fn prefetch(&self, slot: usize, further: impl FnOnce(&T)) {
        prefetch_at(&self.values, slot);
        prefetch_at(&self.values, slot + 1);
        if let Some(Some(value)) = self.values.get(slot) {
            further(value);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.values.iter().flatten()
    }
}
