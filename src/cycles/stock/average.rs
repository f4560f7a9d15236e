//! Push-pull averaging (Jelasity, Montresor and Babaoglu, 2005).

use std::cell::Cell;

use crate::cycles::{Handle, Linkable, Node, Numbers, PerNode, Protocol, Registry, Result, Rng};
use crate::cycles::{Sim, Store, prefetch};

pub(super) fn register(registry: &mut Registry) {
    let about = "A node and a random neighbour both take the mean of their values";
    registry.protocol("example.aggregation.AverageFunction", about, |p| {
        let values = Values { cells: PerNode::new(Cell::new(0.0)), pending: Cell::new(None) };
        Average {
            values: p.own_numbers("value", values),
            links: p.links("linkable", "Protocol that gives the neighbours"),
        }
    });
}

struct Average {
    values: Handle<Values>,
    links: Linkable,
}

impl Protocol for Average {
    fn step(&mut self, node: Node, sim: &mut Sim) -> Result {
        if let Some(peer) = sim.random_neighbour(self.links, node)
            && sim.network.is_up(peer)
        {
            sim.state[self.values].meet_soon(node, peer);
        }
        Ok(())
    }

    /// Who meets whom does not depend on the values, so all pairs can be drawn first.
    fn step_batch(&mut self, nodes: &[Node], sim: &mut Sim) -> bool {
        let pairs = sim.state[self.links].pair_up(nodes, &sim.network, &mut sim.rng);
        let values = sim.state[self.values].settled();
        for &(node, peer) in &pairs {
            prefetch(&values[node]);
            prefetch(&values[peer]);
        }
        for (node, peer) in pairs.into_iter().filter(|&(_, peer)| sim.network.is_up(peer)) {
            meet(values, node, peer);
        }
        true
    }

    fn prefetch(&self, node: Node, sim: &Sim) {
        sim.state[self.links].prefetch(&[node]);
    }

    fn rehearse(&self, node: Node, rng: &mut Rng, sim: &Sim) {
        rng.pick(sim.neighbours(self.links, node)).into_iter().for_each(prefetch);
    }
}

#[inline]
fn meet(values: &PerNode<Cell<f64>>, node: Node, peer: Node) {
    let mean = (values[node].get() + values[peer].get()) / 2.0;
    values[node].set(mean);
    values[peer].set(mean);
}

/// The nodes' values. The latest meeting is put off until somebody looks, by which time its two
/// values have usually arrived from memory.
struct Values {
    cells: PerNode<Cell<f64>>,
    pending: Cell<Option<(Node, Node)>>,
}

impl Values {
    #[inline]
    fn settled(&self) -> &PerNode<Cell<f64>> {
        if let Some((node, peer)) = self.pending.take() {
            meet(&self.cells, node, peer);
        }
        &self.cells
    }

    #[inline]
    fn meet_soon(&self, node: Node, peer: Node) {
        prefetch(&self.cells[node]);
        prefetch(&self.cells[peer]);
        self.settled();
        self.pending.set(Some((node, peer)));
    }
}

impl Store for Values {
    fn reserve(&mut self, slots: usize) -> Result {
        self.cells.reserve(slots)
    }

    fn create(&mut self, node: Node) -> Result {
        self.settled();
        self.cells.create(node)
    }
}

impl Numbers for Values {
    #[inline]
    fn get(&self, node: Node) -> Result<f64> {
        Ok(self.settled()[node].get())
    }

    fn set(&mut self, node: Node, value: f64) -> Result {
        self.settled()[node].set(value);
        Ok(())
    }

    fn initial(&self) -> f64 {
        0.0
    }

    fn read(&self, nodes: &[Node], values: &mut [f64]) -> Result {
        let cells = self.settled();
        nodes.iter().for_each(|&node| prefetch(&cells[node]));
        values.iter_mut().zip(nodes).for_each(|(value, &node)| *value = cells[node].get());
        Ok(())
    }
}
