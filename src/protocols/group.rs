//! Small helpers for algorithms among peers.

/// The fewest of `processes` such that any two groups of that size overlap.
pub fn majority(processes: usize) -> usize {
    processes / 2 + 1
}
