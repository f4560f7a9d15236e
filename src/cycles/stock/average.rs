//! Push-pull averaging (Jelasity, Montresor and Babaoglu, 2005).

use crate::cycles::{
    Column, Linkable, Node, PerNode, Protocol, Registry, Result, Rng, Sim, prefetch,
};

pub(super) fn register(registry: &mut Registry) {
    let about = "A node and a random neighbour both take the mean of their values";
    registry.protocol("example.aggregation.AverageFunction", about, |p| Average {
        value: p.own_field("value", 0.0),
        links: p.links("linkable", "Protocol that gives the neighbours"),
    });
}

struct Average {
    value: Column,
    links: Linkable,
}

fn meet(values: &mut PerNode<f64>, node: Node, peer: Node) {
    let mean = (values[node] + values[peer]) / 2.0;
    (values[node], values[peer]) = (mean, mean);
}

impl Protocol for Average {
    fn step(&mut self, node: Node, sim: &mut Sim) -> Result {
        if let Some(peer) = sim.random_neighbour(self.links, node)
            && sim.network.is_up(peer)
        {
            meet(&mut sim.state[self.value], node, peer);
        }
        Ok(())
    }

    /// Who meets whom does not depend on the values, so all pairs can be drawn first.
    fn step_batch(&mut self, nodes: &[Node], sim: &mut Sim) -> bool {
        let pairs = sim.state[self.links].pair_up(nodes, &sim.network, &mut sim.rng);
        let values = &mut sim.state[self.value];
        for &(node, peer) in &pairs {
            prefetch(&values[node]);
            prefetch(&values[peer]);
        }
        for (node, peer) in pairs.into_iter().filter(|&(_, peer)| sim.network.is_up(peer)) {
            meet(values, node, peer);
        }
        true
    }

    fn prefetch(&self, nodes: &[Node], sim: &Sim) {
        let values = &sim.state[self.value];
        nodes.iter().for_each(|&node| prefetch(&values[node]));
        sim.state[self.links].prefetch(nodes);
    }

    fn rehearse(&self, node: Node, rng: &mut Rng, sim: &Sim) {
        rng.pick(sim.neighbours(self.links, node)).into_iter().for_each(prefetch);
    }
}
