//! Who is linked to whom. Nodes are the indices from 0, and links have no direction.
//!
//! ```
//! use lanesim::graph::Topology;
//!
//! let topology: Topology = "grid 3".parse()?;
//! let graph = topology.build(6, false, &mut |_| 0)?.expect("only `complete` needs no graph");
//!
//! assert_eq!(graph.neighbours(1), [0, 2, 4]);
//! assert_eq!(graph.edge_count(), 7);
//! # Ok::<(), String>(())
//! ```

mod adjacency;
mod file;
pub mod layout;
mod link;
mod order;
pub(crate) mod shapes;
#[cfg(test)]
mod tests;
mod topology;

pub use adjacency::{BadEdge, Graph};
pub use file::{DirectedEdges, Flaw, GraphFile};
pub use link::{Link, Weight};
pub use order::{Below, Order};
pub use shapes::Shape;
pub use topology::Topology;
