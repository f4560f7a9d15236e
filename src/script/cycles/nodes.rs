//! Nodes as scripts know them: by id. Unlike a [`Node`], an id is never used again, so it can be kept.

use crate::cycles::{Node, Sim};
use crate::script::sandbox::{Call, Error, Pushed, Result, Slot, charge};

/// The node, unless it is dead and forgotten.
#[inline]
pub(super) fn known(id: Slot, sim: &Sim) -> Result<Option<Node>> {
    let number = id.whole().filter(|id| *id >= 0).ok_or_else(|| id.expected("a node"))?;
    Ok(sim.network.find(number as u64))
}

/// The node, if it is up or down.
#[inline]
pub(super) fn alive(id: Slot, sim: &Sim) -> Result<Option<Node>> {
    let is_alive = |node: &Node| sim.network.is_up(*node) || !sim.network.is_dead(*node);
    Ok(known(id, sim)?.filter(is_alive))
}

/// The node, which must be up or down.
#[inline]
pub(super) fn node(id: Slot, sim: &Sim) -> Result<Node> {
    alive(id, sim)?.ok_or_else(|| dead(id))
}

#[cold]
fn dead(id: Slot) -> Error {
    let id = id.whole().unwrap_or_default();
    Error::runtime(format!("node {id} is dead, or never was; ask `sim:is_up(node)` first"))
}

/// Returns the ids of `nodes` as a list.
pub(super) fn list(nodes: &[Node], sim: &Sim, call: Call) -> Result<Pushed> {
    charge(nodes.len())?;
    Ok(call.stack.push_list(nodes.iter().map(|node| sim.network.id(*node))))
}
