//! Hints for large runs, which spend most of their time waiting for memory.

use std::collections::TryReserveError;

const HUGE_PAGE: usize = 2 << 20;
/// Room for what the allocator adds to a block.
const HEADER: usize = 256;

/// Makes room for `capacity` items in all. If that is much, it is in huge pages.
pub fn try_grow<T>(items: &mut Vec<T>, capacity: usize) -> Result<(), TryReserveError> {
    let mut bytes = capacity.saturating_mul(size_of::<T>());
    if bytes < HUGE_PAGE / 2 {
        return items.try_reserve_exact(capacity - items.len());
    }
    // A block that fills whole huge pages is aligned to them.
    bytes = bytes.saturating_add(HUGE_PAGE + HEADER) / HUGE_PAGE * HUGE_PAGE - HEADER;
    items.try_reserve_exact(bytes / size_of::<T>() - items.len())?;
    ask_for_huge_pages(items.as_mut_ptr().cast(), items.capacity() * size_of::<T>());
    Ok(())
}

/// An empty vector that is [ready](try_grow) for `capacity` items, if the system has the room.
pub fn with_capacity<T>(capacity: usize) -> Vec<T> {
    let mut items = Vec::new();
    let _ = try_grow(&mut items, capacity);
    items
}

/// With small pages, nearly every random access also misses the address cache. FreeBSD uses large
/// pages unasked.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
fn ask_for_huge_pages(block: *mut u8, bytes: usize) {
    #[cfg(target_os = "linux")]
    {
        use rustix::mm::{Advice, madvise};

        let offset = block.addr() % 4096;
        let start = block.wrapping_sub(offset).cast();
        // SAFETY: this advice changes how pages are backed, never what they hold. If the kernel
        // refuses it, the run is only slower.
        let _ = unsafe { madvise(start, bytes + offset, Advice::LinuxHugepage) };
    }
}

/// Starts loading `item` into the processor's cache, without waiting for it.
#[inline]
pub fn prefetch<T>(item: &T) {
    prefetch_at(std::slice::from_ref(item), 0);
}

/// [`prefetch`] for `items[index]`. Beyond the end it does no harm, so there is no check.
#[inline]
pub fn prefetch_at<T>(items: &[T], index: usize) {
    if size_of::<T>() == 0 {
        return;
    }
    prefetch_address(items.as_ptr().wrapping_add(index));
}

/// [`prefetch`] for any address.
#[inline]
pub fn prefetch_address<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch has no effect but on speed, at any address, and every x86-64 has the instruction.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
