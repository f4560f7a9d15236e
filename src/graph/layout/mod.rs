//! Where to draw each node: grids as grids, trees as trees, rings as rings and others by force.

mod force;
mod regular;
mod row;
mod untangle;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

pub use self::regular::circle;
use self::regular::{Lattice, Spot};
pub use self::row::neighbours_near;
use super::adjacency::Graph;
use super::link::Link;

/// The most that a picture of a whole graph holds.
const MAX_NODES: usize = 400;
const MAX_LINKS: usize = 2000;
/// How much of a larger graph is shown around one node, and how much of a larger grid.
const NEIGHBOURHOOD: usize = 16;
const WINDOW: [usize; 2] = [7, 5];
/// The columns and rows that stand for all of a larger grid.
const SAMPLE: [usize; 2] = [32, 16];

/// A picture of a graph, or of as much of it as a picture holds.
pub struct Layout {
    /// The nodes that are shown, each at a point of the unit square.
    pub spots: IndexMap<usize, Spot>,
    /// The links among them.
    pub links: Vec<(usize, usize, Link)>,
    /// The width that it should have, for a height of 1.
    pub aspect: f64,
    /// Whether its rows are rings, and whether its columns are.
    torus: [bool; 2],
    /// The node whose surroundings it shows, if it does not span the graph.
    pub centre: Option<usize>,
}

impl Layout {
    /// Whether a picture holds all of `graph`.
    pub fn holds(graph: &Graph) -> bool {
        graph.len() <= MAX_NODES && graph.edge_count() <= MAX_LINKS
    }

    /// All of `graph`, or if that is too much the part around `chosen`. With none chosen, a grid is
    /// sampled. Its cost has a bound, whatever the size of the graph.
    pub fn new(graph: &Graph, chosen: Option<usize>) -> Self {
        let node_at = |place| graph.places().node(place);
        let centre = chosen.unwrap_or(node_at(0));
        match Lattice::of_shape(graph) {
            _ if Self::holds(graph) => Self::whole(graph),
            Some(lattice) if chosen.is_none() => {
                let spot = |place| (node_at(place), lattice.spot(place));
                let spots = lattice.sample(SAMPLE).map(spot).collect();
                let aspect = lattice.aspect().clamp(0.25, 4.0);
                Self { spots, links: Vec::new(), aspect, torus: [false; 2], centre: None }
            }
            Some(lattice) => {
                let places = lattice.window(graph.places().place(centre), WINDOW);
                Self::part(graph, centre, &places.map(node_at).collect_vec())
            }
            None => Self::part(graph, centre, &nearest(graph, centre)),
        }
    }

    /// Whether the link between two nodes of a torus leaves at one side and comes in at the other.
    pub fn wraps(&self, one: usize, other: usize) -> bool {
        let spans = |axis: usize| (self.spots[&one][axis] - self.spots[&other][axis]).abs() == 1.0;
        (0..2).any(|axis| self.torus[axis] && spans(axis))
    }

    fn whole(graph: &Graph) -> Self {
        let (spots, aspect) = regular::spots(graph).unwrap_or_else(|| force::spots(graph));
        Self {
            spots: spots.into_iter().enumerate().collect(),
            links: graph.edges().collect(),
            aspect,
            torus: Lattice::of_shape(graph).map_or([false; 2], Lattice::rings),
            centre: None,
        }
    }

    fn part(graph: &Graph, centre: usize, nodes: &[usize]) -> Self {
        let pairs = (0..nodes.len()).array_combinations();
        let edges = pairs.filter_map(|[a, b]| Some((a, b, graph.link(nodes[a], nodes[b])?)));
        let part = Self::whole(&Graph::from_edges(nodes.len(), edges).expect("they are distinct"));
        Self {
            spots: nodes.iter().copied().zip(part.spots.into_values()).collect(),
            links: part.links.into_iter().map(|(a, b, link)| (nodes[a], nodes[b], link)).collect(),
            centre: Some(centre),
            ..part
        }
    }
}

fn nearest(graph: &Graph, centre: usize) -> Vec<usize> {
    let (mut nodes, mut next) = (IndexSet::from([centre]), 0);
    while let Some(&node) = nodes.get_index(next).filter(|_| nodes.len() < NEIGHBOURHOOD) {
        nodes.extend(graph.neighbours(node).iter().take(NEIGHBOURHOOD).map(|&it| it as usize));
        next += 1;
    }
    nodes.into_iter().take(NEIGHBOURHOOD).collect()
}

#[cfg(test)]
mod tests;
