//! A large network waits for memory more than it computes. These make the waits fewer and shorter.

use super::error::{Result, fail};
use crate::memory::{ask_for_huge_pages, prefetch};

const HUGE_PAGE: usize = 2 << 20;
const HEADER: usize = 64;

/// Makes room for `more` items, or refuses if the system has none.
pub(super) fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result {
    if items.capacity() - items.len() >= more {
        return Ok(());
    }
    let needed = items.len().saturating_add(more).saturating_mul(size_of::<T>());
    let mut bytes = needed.max(items.capacity() * size_of::<T>() * 3 / 2);
    if bytes >= HUGE_PAGE / 2 {
        // A block that fills whole huge pages, with the allocator's header, is aligned to them.
        bytes = bytes.saturating_add(HUGE_PAGE + HEADER) / HUGE_PAGE * HUGE_PAGE - HEADER;
    }
    if items.try_reserve_exact(bytes / size_of::<T>() - items.len()).is_err() {
        fail!("cannot reserve {} MiB of memory", needed >> 20);
    }
    ask_for_huge_pages(items);
    Ok(())
}

/// `count` copies of `item`, in memory from [`reserve`].
pub(super) fn filled<T: Clone>(item: T, count: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    reserve(&mut items, count)?;
    items.resize(count, item);
    Ok(items)
}

/// [`prefetch`] for the cache lines of a short slice.
#[inline]
pub(super) fn prefetch_all<T>(items: &[T]) {
    let per_line = 64 / size_of::<T>();
    for item in [items.first(), items.get(per_line), items.last()].into_iter().flatten() {
        prefetch(item);
    }
}
