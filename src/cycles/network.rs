//! The nodes, their order and their health.

use std::cell::OnceCell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::error::{Result, fail};
use super::memory::reserve;
use super::rng::Rng;
use crate::memory::prefetch;

/// The most nodes that a network can have.
pub const MAX_NODES: usize = 100_000_000;

const NOWHERE: u32 = u32::MAX;
const NO_ID: u64 = u64::MAX;

/// A handle on a node, valid while the node lives, or a link or a message points to it.
///
/// After that a newcomer may get the same handle. To remember a node without linking to it, keep
/// its [id](Network::id).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Node(u32);

impl Node {
    /// The node's place in per-node arrays. Unlike its index, it never changes.
    #[inline]
    pub fn slot(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub(super) fn in_slot(slot: usize) -> Self {
        Self(slot as u32)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Health {
    Up,
    Down,
    Dead,
}

/// The nodes of an experiment, in the order in which a cycle visits them.
#[derive(Default)]
pub struct Network {
    order: Vec<Node>,
    /// By slot, like `ids`.
    health: Vec<Health>,
    ids: Vec<u64>,
    /// A bit for each slot that is not up. Unlike `health`, it stays in the processor's cache.
    failed: Vec<u64>,
    /// The inverse of `order`. Few experiments ask for it, and a shuffle is faster without.
    indices: OnceCell<Vec<u32>>,
    /// How many slots are in each state of health.
    down: usize,
    dead: usize,
    first_id: u64,
    next_id: u64,
    /// The nodes whose slot does not follow from their id, as it does until slots are reused.
    displaced: FxHashMap<u64, Node>,
    free: Vec<Node>,
    deaths_since_recycling: usize,
    has_forgotten: bool,
}

impl Network {
    pub(super) fn starting_at(first_id: u64) -> Self {
        Self { first_id, next_id: first_id, ..Self::default() }
    }

    /// The nodes that are up or down, by index.
    #[inline]
    pub fn nodes(&self) -> &[Node] {
        &self.order
    }

    /// The number of nodes that are up or down.
    #[inline]
    pub fn size(&self) -> usize {
        self.order.len()
    }

    /// The number of nodes that are up.
    pub fn up_count(&self) -> usize {
        self.size().saturating_sub(self.down)
    }

    /// Whether no node is down and no link can lead to a dead one.
    #[inline]
    pub(super) fn is_healthy(&self) -> bool {
        self.down + self.dead == 0
    }

    /// Whether `node` is neither down nor dead.
    #[inline]
    pub fn is_up(&self, node: Node) -> bool {
        self.is_healthy() || self.failed[node.slot() / 64] >> (node.slot() % 64) & 1 == 0
    }

    /// Whether `node` has been removed.
    pub fn is_dead(&self, node: Node) -> bool {
        self.health[node.slot()] == Health::Dead
    }

    /// Takes a node down, or brings it back up. A dead node stays dead.
    pub fn set_up(&mut self, node: Node, up: bool) {
        if !self.is_dead(node) {
            self.set_health(node, if up { Health::Up } else { Health::Down });
        }
    }

    fn set_health(&mut self, node: Node, new: Health) {
        let old = std::mem::replace(&mut self.health[node.slot()], new);
        let count = |before, of| before + usize::from(new == of) - usize::from(old == of);
        (self.down, self.dead) = (count(self.down, Health::Down), count(self.dead, Health::Dead));
        let flips = (old == Health::Up) != (new == Health::Up);
        self.failed[node.slot() / 64] ^= u64::from(flips) << (node.slot() % 64);
    }

    /// A number that no other node of this run ever has.
    #[inline]
    pub fn id(&self, node: Node) -> u64 {
        // Without a look at `ids`, a script's use of a node has one cache miss less.
        if self.has_forgotten { self.ids[node.slot()] } else { self.first_id + u64::from(node.0) }
    }

    /// Whether a node has or had this id.
    pub fn has_had(&self, id: u64) -> bool {
        (self.first_id..self.next_id).contains(&id)
    }

    /// The node with this id, unless it is dead and forgotten.
    #[inline]
    pub fn find(&self, id: u64) -> Option<Node> {
        let slot = id.checked_sub(self.first_id).filter(|_| id < self.next_id)?;
        if !self.has_forgotten || self.ids.get(slot as usize) == Some(&id) {
            return Some(Node(slot as u32));
        }
        self.displaced.get(&id).copied()
    }

    /// Where `node` is in [`nodes`](Self::nodes). A dead node or a newcomer is nowhere.
    pub fn index(&self, node: Node) -> Option<usize> {
        let indices = self.indices.get_or_init(|| {
            let mut indices = vec![NOWHERE; self.slots()];
            for (index, node) in self.order.iter().enumerate() {
                indices[node.slot()] = index as u32;
            }
            indices
        });
        Some(indices[node.slot()]).filter(|&index| index != NOWHERE).map(|index| index as usize)
    }

    /// One stretch of a Fisher-Yates shuffle, which goes from the last index to the first.
    pub(super) fn shuffle(&mut self, indices: Range<usize>, rng: &mut Rng) {
        self.indices.take();
        let indices = (indices.start.max(1)..indices.end).rev();
        // With all draws made first, the cache misses overlap.
        let drawn: Vec<_> = indices.clone().map(|index| rng.below(index + 1)).collect();
        drawn.iter().for_each(|&other| prefetch(&self.order[other]));
        indices.zip(drawn).for_each(|(index, other)| self.order.swap(index, other));
    }

    /// The length that per-node arrays have.
    pub(super) fn slots(&self) -> usize {
        self.health.len()
    }

    pub(super) fn next_id(&self) -> u64 {
        self.next_id
    }

    pub(super) fn reserve(&mut self, more: usize) -> Result {
        if self.size().saturating_add(more) > MAX_NODES {
            fail!("the network would exceed the limit of {MAX_NODES} nodes");
        }
        reserve(&mut self.order, more)?;
        reserve(&mut self.health, self.free.len().max(more) - self.free.len())?;
        reserve(&mut self.ids, self.free.len().max(more) - self.free.len())
    }

    /// A node that is up, but has yet to [join](Self::join).
    pub(super) fn create(&mut self) -> Node {
        let id = self.next_id;
        self.next_id += 1;
        let node = self.free.pop().unwrap_or(Node(self.slots() as u32));
        if node.slot() == self.slots() {
            self.health.push(Health::Up);
            self.failed.resize(self.slots().div_ceil(64), 0);
            self.ids.push(id);
            self.indices.get_mut().into_iter().for_each(|indices| indices.push(NOWHERE));
        } else {
            self.ids[node.slot()] = id;
            self.set_health(node, Health::Up);
        }
        if id - self.first_id != node.slot() as u64 {
            self.displaced.insert(id, node);
        }
        node
    }

    pub(super) fn join(&mut self, node: Node) {
        self.note_index(node, self.size() as u32);
        self.order.push(node);
    }

    /// Kills the node at `index`. The last node takes its place.
    pub(super) fn remove(&mut self, index: usize) -> Node {
        let node = self.order.swap_remove(index);
        if let Some(&moved) = self.order.get(index) {
            self.note_index(moved, index as u32);
        }
        self.note_index(node, NOWHERE);
        self.set_health(node, Health::Dead);
        self.deaths_since_recycling += 1;
        node
    }

    fn note_index(&mut self, node: Node, index: u32) {
        if let Some(indices) = self.indices.get_mut() {
            indices[node.slot()] = index;
        }
    }

    /// Whether enough nodes have died, since the last yes, to pay for a look at every link.
    pub(super) fn start_recycling(&mut self) -> bool {
        let is_worth_it = self.deaths_since_recycling > self.slots() / 4;
        self.deaths_since_recycling *= usize::from(!is_worth_it);
        is_worth_it
    }

    /// Frees the slots of the dead nodes that are not `linked`.
    pub(super) fn recycle(&mut self, linked: &[bool]) {
        for (slot, id) in self.ids.iter_mut().enumerate() {
            if self.health[slot] == Health::Dead && !linked[slot] && *id != NO_ID {
                self.displaced.remove(id);
                (*id, self.has_forgotten) = (NO_ID, true);
                self.free.push(Node(slot as u32));
            }
        }
    }
}
