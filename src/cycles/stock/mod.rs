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

use super::component::{Passive, control};
use super::links::{CompleteGraph, NeighbourLists};
use super::methods::{invoker, stock_links};
use super::pass::{next_cycle, shuffle};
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
        stock_links(NeighbourLists::default(), p);
        Passive
    });
    registry.protocol("peersim.core.OracleIdleProtocol", "Has all nodes as neighbours", |p| {
        stock_links(CompleteGraph, p);
        Passive
    });
    let about = "Puts the nodes into a random order";
    registry.control("peersim.cdsim.Shuffle", about, |_| control(shuffle));
    let about = "Runs all protocols once";
    registry.control("peersim.cdsim.FullNextCycle", about, |p| next_cycle(None, p));
    registry.control("peersim.cdsim.NextCycle", "Runs some protocols once", |p| {
        next_cycle(Some(p.protocols("protocol", "Protocols to run, in this order")), p)
    });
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
