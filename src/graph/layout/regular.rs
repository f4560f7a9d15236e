//! The graphs that have a customary picture.

use std::f64::consts::TAU;

use itertools::Itertools;

use crate::graph::adjacency::Graph;
use crate::graph::shapes::Shape;
use crate::sort::sorted;

/// How far across and down the unit square.
pub type Spot = [f64; 2];

/// A longer line is folded into rows.
const LONGEST_ROW: usize = 8;

/// Each node's spot and the picture's aspect, if `graph` is of such a kind, however it was made.
pub(super) fn spots(graph: &Graph) -> Option<(Vec<Spot>, f64)> {
    let (len, nodes) = (graph.len(), 0..graph.len());
    let is_tree = graph.edge_count() + 1 == len && graph.is_connected();
    let widest = nodes.clone().max_by_key(|&node| graph.neighbours(node).len())?;
    let degree = graph.neighbours(widest).len();
    let (places, root) = (graph.places(), graph.places().node(0));

    if let Some(lattice) = Lattice::of_shape(graph).filter(|it| it.width.min(it.height) > 1) {
        Some((nodes.map(|node| lattice.spot(places.place(node))).collect(), lattice.aspect()))
    } else if let Some(ring) = graph.ring() {
        Some((nodes.map(|node| circle(len, ring.place(node))).collect(), 1.0))
    } else if graph.is_complete() || graph.edge_count() == 0 {
        Some((nodes.map(|node| circle(len, node)).collect(), 1.0))
    } else if is_tree && matches!(graph.shape(), Some(Shape::Tree(2..))) {
        Some(tree(graph, root))
    } else if is_tree && degree == 2 {
        let end = places.nodes().find(|&node| graph.neighbours(node).len() == 1)?;
        Some(line(&graph.distances(end)))
    } else if is_tree && degree + 1 == len {
        let leaf =
            |node| places.place(node) - usize::from(places.place(node) > places.place(widest));
        let spot = |node| if node == widest { [0.5; 2] } else { circle(len - 1, leaf(node)) };
        Some((nodes.map(spot).collect(), 1.0))
    } else if is_tree {
        Some(tree(graph, root))
    } else {
        let (lattice, places) = Lattice::found_in(graph)?;
        Some((places.into_iter().map(|place| lattice.spot(place)).collect(), lattice.aspect()))
    }
}

/// The spot of the `nth` of `count` on a circle, clockwise from the top.
pub fn circle(count: usize, nth: usize) -> Spot {
    // Two face each other across the screen, which is wider than it is tall.
    let start = if count.is_multiple_of(2) { -0.5 } else { 0.0 };
    let (sin, cos) = libm::sincos(TAU * (nth as f64 + start) / count as f64);
    [(1.0 + sin) / 2.0, (1.0 - cos) / 2.0]
}

/// To the right, and then back in the next row.
fn line(positions: &[u32]) -> (Vec<Spot>, f64) {
    let len = positions.len();
    let height = if len <= LONGEST_ROW { 1 } else { (len / 2).isqrt() };
    let lattice = Lattice { width: len.div_ceil(height), height, wraps: false };
    let spot = |&position: &u32| {
        let [x, y] = lattice.spot(position as usize);
        [if (position as usize / lattice.width).is_multiple_of(2) { x } else { 1.0 - x }, y]
    };
    (positions.iter().map(spot).collect(), lattice.aspect())
}

/// A row for each level. Each leaf has a column, and a parent is midway above its leaves.
fn tree(graph: &Graph, root: usize) -> (Vec<Spot>, f64) {
    let depths = graph.distances(root);
    let children = |node: usize| {
        let below = graph.neighbours(node).iter().map(|&it| it as usize);
        sorted(below.filter(|&it| depths[it] > depths[node]), |&it| graph.places().place(it))
            .into_iter()
    };
    let downwards = sorted(0..graph.len(), |&node| depths[node]);
    let (mut leaves, mut first) = (vec![0; graph.len()], vec![0; graph.len()]);
    for &node in downwards.iter().rev() {
        leaves[node] = children(node).map(|child| leaves[child]).sum::<usize>().max(1);
    }
    for &node in &downwards {
        children(node).fold(first[node], |column, child| {
            first[child] = column;
            column + leaves[child]
        });
    }
    let levels = depths.iter().max().map_or(1, |&deepest| deepest as usize + 1);
    let spot = |node: usize| {
        let twice_the_column = 2 * first[node] + leaves[node] - 1;
        [share(twice_the_column, 2 * leaves[root] - 1), share(depths[node] as usize, levels)]
    };
    ((0..graph.len()).map(spot).collect(), (leaves[root] as f64 / levels as f64).clamp(0.5, 3.0))
}

/// How far along the `nth` of `count` is. One alone is in the middle.
fn share(nth: usize, count: usize) -> f64 {
    if count > 1 { nth as f64 / (count - 1) as f64 } else { 0.5 }
}

/// Places in rows.
#[derive(Clone, Copy)]
pub(super) struct Lattice {
    width: usize,
    height: usize,
    wraps: bool,
}

impl Lattice {
    pub fn of_shape(graph: &Graph) -> Option<Self> {
        let shape @ (Shape::Grid(width) | Shape::Torus(width)) = graph.shape()? else {
            return None;
        };
        Some(Self { width, height: graph.len() / width, wraps: shape == Shape::Torus(width) })
    }

    /// The grid that `graph` is, lying on its long side, with each node's place. A node's distances
    /// from the two top corners tell its column and its row.
    fn found_in(graph: &Graph) -> Option<(Self, Vec<usize>)> {
        let corners = (0..graph.len()).filter(|&node| graph.neighbours(node).len() == 2);
        let (first, b, c, d) = corners.collect_tuple().filter(|_| graph.is_connected())?;
        let from_left = graph.distances(first);
        let second = sorted([b, c, d], |&it| std::cmp::Reverse(from_left[it]))[1];
        let (from_right, width) = (graph.distances(second), from_left[second] as usize + 1);
        let lattice = Self { width, height: graph.len() / width, wraps: false };
        let place = |(&left, &right): (&u32, &u32)| {
            let column = (left as usize + width - 1 - right as usize) / 2;
            (left as usize - column) * width + column
        };
        let places = from_left.iter().zip(&from_right).map(place).collect_vec();
        let is_step = |(a, b, _): (usize, usize, _)| {
            let (low, high) = (places[a].min(places[b]), places[a].max(places[b]));
            high - low == width || high - low == 1 && !high.is_multiple_of(width)
        };
        let is_filled = sorted(places.clone(), |&it| it).into_iter().eq(0..width * lattice.height);
        (is_filled && graph.edges().all(is_step)).then_some((lattice, places))
    }

    pub fn spot(self, place: usize) -> Spot {
        [share(place % self.width, self.width), share(place / self.width, self.height)]
    }

    /// Whether its rows have a link from end to end, and whether its columns have. One row alone
    /// is drawn as a ring.
    pub fn rings(self) -> [bool; 2] {
        let is_torus = self.wraps && self.width.min(self.height) > 1;
        [self.width, self.height].map(|len| is_torus && len > 2)
    }

    pub fn aspect(self) -> f64 {
        self.width as f64 / self.height as f64
    }

    /// At most so many columns and rows, evenly spread.
    pub fn sample(self, [columns, rows]: [usize; 2]) -> impl Iterator<Item = usize> {
        let every = |len: usize, most: usize| (0..len).step_by(len.div_ceil(most));
        let cells = every(self.height, rows).cartesian_product(every(self.width, columns));
        cells.map(move |(row, column)| row * self.width + column)
    }

    /// At most so many columns and rows around `place`.
    pub fn window(self, place: usize, [columns, rows]: [usize; 2]) -> impl Iterator<Item = usize> {
        let around = |at: usize, len: usize, most: usize| {
            let end = (at.saturating_sub(most / 2) + most).min(len);
            end.saturating_sub(most)..end
        };
        let rows = around(place / self.width, self.height, rows);
        let cells = rows.cartesian_product(around(place % self.width, self.width, columns));
        cells.map(move |(row, column)| row * self.width + column)
    }
}
