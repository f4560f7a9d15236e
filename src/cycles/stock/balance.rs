//! Load balancing, in which a node may move only a quota of load until it is refilled.

use super::values::{Value, assign};
use crate::cycles::component::{control, protocol};
use crate::cycles::{Column, JavaFloat, Linkable, Node, Params, Protocol, Registry, Sim};

pub(super) fn register(registry: &mut Registry) {
    let about = "A node evens out its load with its most different neighbour";
    registry.protocol("example.loadbalance.BasicBalance", about, |p| {
        let balance = Balance::new(p);
        protocol(move |node, sim| {
            balance.trade(node, |_| true, sim);
            Ok(())
        })
    });
    let about = "Nodes below the global mean take load from above it, and retire at the mean";
    registry.protocol("example.loadbalance.AvgBalance", about, to_mean);
    registry.control("example.loadbalance.ResetQuota", "Refills every node's quota", |p| {
        let quota = p.field("protocol", "quota", "Protocol to refill");
        control(async move |sim| {
            let full = sim.state[quota].initial();
            assign(quota, sim, |_, _| Ok(Value::Float(full))).await
        })
    });
}

struct Balance {
    links: Linkable,
    load: Column,
    quota: Column,
}

impl Balance {
    fn new(p: &mut Params) -> Self {
        let links = p.links("linkable", "Protocol that gives the neighbours");
        let quota = p.count("quota").or(1).about("Load that a node may move between refills");
        Self { links, load: p.own_field("value", 0.0), quota: p.own_field("quota", quota as f64) }
    }

    /// Trades with the neighbour whose load differs most, of those that have quota and a load that
    /// `suits`. Returns that neighbour.
    fn trade(&self, node: Node, suits: impl Fn(f64) -> bool, sim: &mut Sim) -> Option<Node> {
        let (loads, quotas) = (&sim.state[self.load], &sim.state[self.quota]);
        if quotas[node] == 0.0 {
            return None;
        }
        let (mut chosen, mut gap) = (None, 0.0);
        for &peer in sim.neighbours(self.links, node) {
            let difference = (loads[node] - loads[peer]).abs();
            if difference > gap
                && suits(loads[peer])
                && quotas[peer] != 0.0
                && sim.network.is_up(peer)
            {
                (chosen, gap) = (Some(peer), difference);
            }
        }
        let work = sim.neighbours(self.links, node).len() / 8;
        let trade = chosen.map(|peer| (peer, (gap / 2.0).min(quotas[node]).min(quotas[peer])));
        sim.charge(work);
        let (peer, amount) = trade?;
        let loads = &mut sim.state[self.load];
        let (low, high) = if loads[node] <= loads[peer] { (node, peer) } else { (peer, node) };
        loads[low] += amount;
        loads[high] -= amount;
        let quotas = &mut sim.state[self.quota];
        quotas[node] -= amount;
        quotas[peer] -= amount;
        Some(peer)
    }
}

fn to_mean(p: &mut Params) -> impl Protocol + use<> {
    let (balance, mut first_mean) = (Balance::new(p), None);
    protocol(move |node, sim| {
        let load = balance.load;
        let mean = *first_mean.get_or_insert_with(|| {
            let (loads, nodes) = (&sim.state[load], sim.network.nodes());
            let mean = nodes.iter().fold(0.0, |sum, &node| sum + loads[node]) / nodes.len() as f64;
            sim.print(format!("AVG only once {}", JavaFloat(mean)));
            mean
        });
        let peer = match mean - sim.state[load][node] {
            1.0.. => balance.trade(node, |load| load > mean, sim),
            _ => None,
        };
        for end in [node].into_iter().chain(peer) {
            if (sim.state[load][end] - mean).abs() < 1.0 {
                sim.network.set_up(end, false);
            }
        }
        Ok(())
    })
}
