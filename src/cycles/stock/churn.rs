//! Nodes that come and go.

use std::f64::consts::PI;

use crate::cycles::component::{control, initializer};
use crate::cycles::error::fail;
use crate::cycles::{Control, Linkable, NodeInitializer, Params, Registry, Result, Sim};

pub(super) fn register(registry: &mut Registry) {
    let about = "Churn: adds, removes or replaces nodes";
    registry.control("peersim.dynamics.DynamicNetwork", about, dynamic);
    let about = "Churn that makes the network's size follow a sine wave";
    registry.control("peersim.dynamics.OscillatingNetwork", about, oscillating);
    let about = "Links a newcomer to k random nodes";
    registry.node_initializer("peersim.dynamics.RandNI", about, random_links);
    let about = "Links all newcomers to one node";
    registry.node_initializer("peersim.dynamics.StarNI", about, star_link);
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
        sim.add_nodes(change.max(0) as usize, &mut self.initializers).await
    }
}

fn dynamic(p: &mut Params) -> impl Control + use<> {
    let add = "Nodes to add, or remove if negative; between -1 and 1, a share of the network";
    let add = p.float("add").about(add);
    let substitute = p.flag("substitute", "Replace that many nodes, keeping the size");
    let mut churn = Churn::new(p, add > 0.0 || add < 0.0 && substitute);
    control(async move |sim| {
        let size = sim.network.size() as i64;
        let scale = if add.abs() < 1.0 { size as f64 } else { 1.0 };
        let count = (add.abs() * scale).round() as i64;
        let change = if substitute {
            churn.resize(-count, sim).await?;
            count
        } else if add > 0.0 {
            count.min(churn.max_size - size).max(0)
        } else {
            -count.min(size - churn.min_size).max(0)
        };
        churn.resize(change, sim).await
    })
}

fn oscillating(p: &mut Params) -> impl Control + use<> {
    let period = p.count("period").min(1).about("Cycles or time that half a wave takes");
    let mut churn = Churn::new(p, true);
    control(async move |sim| {
        let Churn { min_size, max_size, .. } = churn;
        let wave = libm::sin(sim.time() as f64 / period as f64 * PI);
        let size = (max_size + min_size) / 2 + (wave * ((max_size - min_size) / 2) as f64) as i64;
        churn.resize(size - sim.network.size() as i64, sim).await
    })
}

fn newcomers_links(p: &mut Params) -> Linkable {
    p.ignore("pack");
    p.links("protocol", "Protocol that gets the links")
}

fn random_links(p: &mut Params) -> impl NodeInitializer + use<> {
    let links = newcomers_links(p);
    let k = p.count("k").max(100_000).about("Nodes to draw");
    initializer(move |node, sim| {
        for _ in 0..k {
            let Some(&peer) = sim.rng.pick(sim.network.nodes()) else { break };
            sim.link(links, node, peer)?;
        }
        sim.charge(k);
        Ok(())
    })
}

fn star_link(p: &mut Params) -> impl NodeInitializer + use<> {
    let (links, mut centre_id) = (newcomers_links(p), None);
    initializer(move |node, sim| {
        let network = &sim.network;
        let known = centre_id.and_then(|id| network.find(id));
        let mut candidates = known.iter().chain(network.nodes());
        let centre = candidates.find(|&&node| network.is_up(node)).or(network.nodes().last());
        let Some(&centre) = centre else { return Ok(()) };
        centre_id = Some(network.id(centre));
        sim.link(links, node, centre)
    })
}
