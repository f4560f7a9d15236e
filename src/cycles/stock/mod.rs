//! PeerSim's own components.

mod average;
mod balance;
mod churn;
mod connectivity;
mod daemon;
mod degrees;
mod dump;
mod files;
mod graph;
mod latencies;
mod link_file;
mod newscast;
mod observers;
mod paths;
mod reach;
mod transports;
mod values;
mod wire;

use super::component::Passive;
use super::links::{CompleteGraph, NeighbourLists};
use super::methods::{invoker, link_methods};
use super::pass::{Pass, Shuffle};
use super::registry::Registry;
use super::ticks::scheduler;

impl Registry {
    /// PeerSim's own components.
    pub fn stock() -> Self {
        let mut registry = Self::default();
        register(&mut registry);
        registry
    }
}

fn register(registry: &mut Registry) {
    registry.protocol("peersim.core.IdleProtocol", "Holds a list of neighbours", |p| {
        p.count("capacity").or(10).about("Has no effect: the lists grow as needed");
        let lists = p.own_links(NeighbourLists::default());
        link_methods(p, lists);
        Passive
    });
    registry.protocol("peersim.core.OracleIdleProtocol", "Has all nodes as neighbours", |p| {
        let links = p.own_links(CompleteGraph);
        link_methods(p, links);
        Passive
    });
    registry.control("peersim.cdsim.Shuffle", "Puts the nodes into a random order", |_| Shuffle);
    registry.control("peersim.cdsim.FullNextCycle", "Runs all protocols once", Pass::of_all);
    registry.control("peersim.cdsim.NextCycle", "Runs some protocols once", Pass::of_some);
    let about = "Starts the ticks on which cyclic protocols take their turns";
    registry.control_and_initializer("peersim.edsim.CDScheduler", about, scheduler);
    let about = "Calls a method of a protocol";
    registry.control_and_initializer("peersim.dynamics.MethodInvoker", about, invoker);
    daemon::register(registry);
    transports::register(registry);
    wire::register(registry);
    churn::register(registry);
    values::register(registry);
    observers::register(registry);
    degrees::register(registry);
    paths::register(registry);
    reach::register(registry);
    connectivity::register(registry);
    dump::register(registry);
    average::register(registry);
    newscast::register(registry);
    balance::register(registry);
}
