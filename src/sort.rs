//! One sort for all lists that no run waits for. The standard library's is compiled anew for each
//! caller, at several kilobytes.

use std::cmp::Ordering;

/// `items` by their keys, and else in their order. No key may be NaN.
pub fn sorted<T, K: PartialOrd>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<T> {
    let mut keyed = Vec::from_iter(items.into_iter().map(|item| (key(&item), Some(item))));
    let places = order(keyed.len(), &|one, other| keyed[one].0.partial_cmp(&keyed[other].0));
    places.into_iter().filter_map(|place| keyed[place].1.take()).collect()
}

#[inline(never)]
fn order(count: usize, compare: &dyn Fn(usize, usize) -> Option<Ordering>) -> Vec<usize> {
    let mut places = Vec::from_iter(0..count);
    places.sort_by(|one, other| compare(*one, *other).unwrap_or(Ordering::Equal));
    places
}
