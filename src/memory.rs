//! Hints for large runs, which spend most of their time waiting for memory.

/// Asks for huge pages for all of `items`' capacity. Best done before it is filled.
///
/// With small pages, nearly every random access also misses the address cache. FreeBSD uses large
/// pages unasked.
pub fn ask_for_huge_pages<T>(items: &mut Vec<T>) {
    #[cfg(target_os = "linux")]
    {
        use rustix::mm::{Advice, madvise};

        let bytes = items.capacity() * size_of::<T>();
        let offset = items.as_ptr().addr() % 4096;
        let start = items.as_mut_ptr().wrapping_byte_sub(offset).cast();
        if bytes >= 1 << 20 {
            // SAFETY: this advice changes how pages are backed, never what they hold. If the kernel
            // refuses it, the run is only slower.
            let _ = unsafe { madvise(start, bytes + offset, Advice::LinuxHugepage) };
        }
    }
    #[cfg(not(target_os = "linux"))]
    let _ = items;
}

/// Starts loading `item` into the processor's cache, without waiting for it.
#[inline]
pub fn prefetch<T>(item: &T) {
    if size_of::<T>() == 0 {
        return;
    }
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch has no effect but on speed, and every x86-64 has the instruction.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(item).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = item;
}
