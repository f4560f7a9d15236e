//! Nodes that come and go.

use std::f64::consts::PI;

use crate::cycles::error::fail;
use crate::cycles::{Control, Linkable, Node, NodeInitializer, Params, Registry, Result, Sim};

pub(super) fn register(registry: &mut Registry) {
    let about = "Churn: adds, removes or replaces nodes";
    registry.control("peersim.dynamics.DynamicNetwork", about, |p| {
        let add = "Nodes to add, or remove if negative; between -1 and 1, a share of the network";
        let add = p.float("add").about(add);
        let substitute = p.flag("substitute", "Replace that many nodes, keeping the size");
        Dynamic { add, substitute, churn: Churn::new(p, add > 0.0 || add < 0.0 && substitute) }
    });
    let about = "Churn that makes the network's size follow a sine wave";
    registry.control("peersim.dynamics.OscillatingNetwork", about, |p| Oscillating {
        period: p.count("period").min(1).about("Cycles or time that half a wave takes"),
        churn: Churn::new(p, true),
    });
    let about = "Links a newcomer to k random nodes";
    registry.node_initializer("peersim.dynamics.RandNI", about, |p| RandomLinks {
        links: newcomers_links(p),
        k: p.count("k").max(100_000).about("Nodes to draw"),
    });
    registry.node_initializer("peersim.dynamics.StarNI", "Links all newcomers to one node", |p| {
        StarLink { links: newcomers_links(p), centre: None }
    });
}

struct Churn {
    min_size: i64,
    max_size: i64,
    initializers: Vec<Box<dyn NodeInitializer>>,
}

impl Churn {
    fn new(p: &mut Params, adds_nodes: bool) -> Self {
        p.builder.adding_nodes.extend(adds_nodes.then(|| p.name.clone()));
        let min_size = p.count("minsize").or(0).unit("nodes").about("Smallest size") as i64;
        let max_size = p.count("maxsize").or(i32::MAX as usize).unit("nodes").about("Largest size");
        Self { min_size, max_size: max_size as i64, initializers: p.node_initializers("init") }
    }

    /// Adds nodes, or removes random ones if `change` is negative.
    async fn resize(&mut self, change: i64, sim: &mut Sim) -> Result {
        let size = sim.network.size();
        if -change > size as i64 {
            fail!("cannot remove {} of {size} nodes", -change);
        }
        for _ in change..0 {
            let victim = sim.rng.below(sim.network.size());
            sim.remove_node(victim);
            sim.work(1).await;
        }
        sim.reserve(change.max(0) as usize)?;
        for _ in 0..change {
            sim.add_reserved_node(&mut self.initializers)?;
            sim.work(1).await;
        }
        Ok(())
    }
}

struct Dynamic {
    add: f64,
    substitute: bool,
    churn: Churn,
}

impl Control for Dynamic {
    async fn run(&mut self, sim: &mut Sim) -> Result {
        let size = sim.network.size() as i64;
        let scale = if self.add.abs() < 1.0 { size as f64 } else { 1.0 };
        let count = (self.add.abs() * scale).round() as i64;
        let change = if self.substitute {
            self.churn.resize(-count, sim).await?;
            count
        } else if self.add > 0.0 {
            count.min(self.churn.max_size - size).max(0)
        } else {
            -count.min(size - self.churn.min_size).max(0)
        };
        self.churn.resize(change, sim).await
    }
}

struct Oscillating {
    period: usize,
    churn: Churn,
}

impl Control for Oscillating {
    async fn run(&mut self, sim: &mut Sim) -> Result {
        let Churn { min_size, max_size, .. } = self.churn;
        let wave = libm::sin(sim.time() as f64 / self.period as f64 * PI);
        let size = (max_size + min_size) / 2 + (wave * ((max_size - min_size) / 2) as f64) as i64;
        self.churn.resize(size - sim.network.size() as i64, sim).await
    }
}

fn newcomers_links(p: &mut Params) -> Linkable {
    p.ignore("pack");
    p.links("protocol", "Protocol that gets the links")
}

struct RandomLinks {
    links: Linkable,
    k: usize,
}

impl NodeInitializer for RandomLinks {
    fn initialize(&mut self, node: Node, sim: &mut Sim) -> Result {
        for _ in 0..self.k {
            let Some(&peer) = sim.rng.pick(sim.network.nodes()) else { break };
            sim.link(self.links, node, peer)?;
        }
        sim.charge(self.k);
        Ok(())
    }
}

struct StarLink {
    links: Linkable,
    /// The id of the node that newcomers link to.
    centre: Option<u64>,
}

impl NodeInitializer for StarLink {
    fn initialize(&mut self, node: Node, sim: &mut Sim) -> Result {
        let network = &sim.network;
        let known = self.centre.and_then(|id| network.find(id));
        let mut candidates = known.iter().chain(network.nodes());
        let centre = candidates.find(|&&node| network.is_up(node)).or(network.nodes().last());
        let Some(&centre) = centre else { return Ok(()) };
        self.centre = Some(network.id(centre));
        sim.link(self.links, node, centre)
    }
}
