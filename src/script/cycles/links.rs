//! Neighbours without data.

use super::lent::Running;
use super::nodes::{alive, known, list, node};
use crate::cycles::{Handle, Linkable, NeighbourLists};
use crate::script::sandbox::{Api, Error, Result};

/// The methods of any protocol's links.
pub(super) fn offer(api: &Api<Running>, links: Linkable) -> Result<()> {
    api.method("neighbours", move |sim, call| {
        list(sim.neighbours(links, node(call.argument(1), sim)?), sim, call)
    })?;
    api.method("degree", move |sim, call| {
        Ok(sim.neighbours(links, node(call.argument(1), sim)?).len())
    })?;
    api.method("random_neighbour", move |sim, call| {
        let peer = sim.random_neighbour(links, node(call.argument(1), sim)?);
        Ok(peer.map(|peer| sim.network.id(peer)))
    })?;
    api.method("link", move |sim, call| {
        let node = node(call.argument(1), sim)?;
        // When the engine forgets a dead node is its own affair, so none can be linked to.
        let Some(peer) = alive(call.argument(2), sim)? else { return Ok(()) };
        sim.link(links, node, peer).map_err(Error::runtime)
    })
}

/// Those of a protocol's own.
pub(super) fn offer_own(api: &Api<Running>, lists: Handle<NeighbourLists>) -> Result<()> {
    offer(api, lists.linkable())?;
    api.method("unlink", move |sim, call| {
        let (node, peer) = (node(call.argument(1), sim)?, known(call.argument(2), sim)?);
        Ok(peer.is_some_and(|peer| sim.state[lists].remove(node, peer)))
    })?;
    api.method("clear", move |sim, call| {
        node(call.argument(1), sim).map(|node| sim.state[lists].clear(node))
    })
}
