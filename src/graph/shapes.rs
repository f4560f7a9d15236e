//! The links of each shape, as pairs of places. Both engines wire their nodes with these.
//!
//! An experiment's links have a direction, and its digits depend on their order.

use rustc_hash::FxHashSet;

use super::order::{Below, Order};

/// A family of graphs, which has one member for each size that fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Shape {
    /// Each place is linked to the next, and the last to the first.
    Ring,
    /// Each place is linked to the next.
    Line,
    /// The first place is linked to all others.
    Star,
    /// Filled level by level, with so many children for each parent.
    #[strum(to_string = "tree {0}")]
    Tree(usize),
    /// Filled row by row, so wide.
    #[strum(to_string = "grid {0}")]
    Grid(usize),
    /// A grid whose rows and columns are rings.
    #[strum(to_string = "torus {0}")]
    Torus(usize),
    /// Places are linked if their numbers differ in one bit.
    Hypercube,
    /// Connected, with this mean degree.
    #[strum(to_string = "random {0}")]
    Random(usize),
}

type Pair = (usize, usize);

/// From `from` to the `before` places behind it and the `after` places ahead, around a ring.
pub fn around(from: usize, size: usize, before: usize, after: usize) -> impl Iterator<Item = Pair> {
    let here = from + size;
    (here - before..here).chain(here + 1..=here + after).map(move |near| (from, near % size))
}

/// From each leaf to the centre.
pub fn star(size: usize) -> impl Iterator<Item = Pair> {
    (1..size).map(|leaf| (leaf, 0))
}

/// From each parent to its children.
pub fn tree(size: usize, children: usize) -> impl Iterator<Item = Pair> {
    (1..size).map(move |child| ((child - 1) / children, child))
}

/// Each link in both directions. Corners beyond `size` are left out.
pub fn hypercube(size: usize) -> impl Iterator<Item = Pair> {
    let bits = (0..size.next_power_of_two().ilog2()).rev();
    let flips =
        (0..size).flat_map(move |from| bits.clone().map(move |bit| (from, from ^ 1 << bit)));
    flips.filter(move |&(_, to)| to < size)
}

/// To the right and down. With `wraps`, also from the end of a row or column to its start, unless
/// those are neighbours already.
pub fn grid(size: usize, width: usize, wraps: bool) -> impl Iterator<Item = Pair> {
    let height = size / width;
    let next =
        move |at: usize, len: usize| (at + 1 < len || wraps && len > 2).then_some((at + 1) % len);
    (0..size).flat_map(move |from| {
        let (row, column) = (from / width, from % width);
        let right = next(column, width).map(|column| row * width + column);
        let down = next(row, height).map(|row| row * width + column);
        right.into_iter().chain(down).map(move |to| (from, to))
    })
}

/// A random tree, and then random other links until there are `links`.
pub fn random(size: usize, links: usize, below: Below) -> impl Iterator<Item = Pair> {
    let joining = Order::random(size, below);
    let (mut taken, mut count) = (FxHashSet::default(), 0);
    std::iter::from_fn(move || {
        count += 1;
        while count <= links.max(size - 1) {
            let (a, b) = if count < size {
                (joining.node(below(count)), joining.node(count))
            } else {
                (below(size), below(size))
            };
            if a != b && taken.insert([a.min(b) as u32, a.max(b) as u32]) {
                return Some((a, b));
            }
        }
        None
    })
}
