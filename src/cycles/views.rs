//! Neighbour lists of a fixed capacity, whose links carry data.

use super::error::Result;
use super::links::Links;
use super::memory::{prefetch_all, reserve};
use super::network::{Network, Node};
use super::store::Store;
use super::view::View;
use crate::memory::prefetch;

/// A [`View`] on every node. Give it to [`own_links`](super::Params::own_links), and stock wiring
/// and observers work on it. Wiring leaves out the links that a full list has no room for.
pub struct Views<T> {
    capacity: usize,
    first: Box<dyn Fn(i64) -> T>,
    lengths: Vec<u32>,
    /// A row of `capacity` for each node, like `data`.
    peers: Vec<Node>,
    data: Vec<T>,
}

impl<T: Copy> Views<T> {
    /// Lists of up to `capacity` entries. A link that wiring adds at time `t` carries `first(t)`.
    pub fn new(capacity: usize, first: impl Fn(i64) -> T + 'static) -> Self {
        let (lengths, peers, data) = Default::default();
        Self { capacity, first: Box::new(first), lengths, peers, data }
    }

    /// The most entries that a list can have.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// The peers of `node` and their data.
    #[inline]
    pub fn of(&self, node: Node) -> (&[Node], &[T]) {
        let (start, len) = (node.slot() * self.capacity, self.lengths[node.slot()] as usize);
        (&self.peers[start..][..len], &self.data[start..][..len])
    }

    /// Asks for all parts at once, so that none waits for another.
    #[inline]
    fn prefetch_list(&self, node: Node) {
        prefetch(&self.lengths[node.slot()]);
        prefetch_all(&self.peers[node.slot() * self.capacity..][..self.capacity]);
        prefetch_all(&self.data[node.slot() * self.capacity..][..self.capacity]);
    }

    /// The list of `node`, with the operations of a [`View`].
    #[inline]
    pub fn view(&mut self, node: Node) -> NodeView<'_, T> {
        self.prefetch_list(node);
        let (start, len) = (node.slot() * self.capacity, self.lengths[node.slot()] as usize);
        NodeView { owner: node, start, len, views: self }
    }
}

impl<T: Copy + 'static> Store for Views<T> {
    fn reserve(&mut self, slots: usize) -> Result {
        let more = slots.saturating_sub(self.lengths.len());
        reserve(&mut self.lengths, more)?;
        reserve(&mut self.peers, more.saturating_mul(self.capacity))?;
        reserve(&mut self.data, more.saturating_mul(self.capacity))
    }

    fn create(&mut self, node: Node) -> Result {
        if node.slot() == self.lengths.len() {
            self.lengths.push(0);
            self.peers.resize(self.lengths.len() * self.capacity, node);
            self.data.resize(self.peers.len(), (self.first)(0));
        }
        self.release(node);
        Ok(())
    }

    fn release(&mut self, node: Node) {
        self.lengths[node.slot()] = 0;
    }

    fn prefetch(&self, nodes: &[Node]) {
        nodes.iter().for_each(|&node| self.prefetch_list(node));
    }
}

impl<T: Copy + 'static> Links for Views<T> {
    #[inline]
    fn neighbours<'a>(&'a self, node: Node, _: &'a Network) -> &'a [Node] {
        self.of(node).0
    }

    fn add(&mut self, node: Node, peer: Node, time: i64) -> Result {
        let data = (self.first)(time);
        self.view(node).push(peer, data);
        Ok(())
    }
}

/// One node's list in [`Views`].
pub struct NodeView<'a, T> {
    owner: Node,
    start: usize,
    /// A copy of its entry in `lengths`, which stays in a register.
    len: usize,
    views: &'a mut Views<T>,
}

impl<T: Copy> View<T> for NodeView<'_, T> {
    #[inline]
    fn parts(&self) -> (&[Node], &[T]) {
        let list = self.start..self.start + self.len;
        (&self.views.peers[list.clone()], &self.views.data[list])
    }

    #[inline]
    fn parts_mut(&mut self) -> (&mut [Node], &mut [T]) {
        let list = self.start..self.start + self.len;
        (&mut self.views.peers[list.clone()], &mut self.views.data[list])
    }

    #[inline]
    fn append(&mut self, peer: Node, data: T) -> bool {
        let (end, has_room) = (self.start + self.len, self.len < self.views.capacity);
        if has_room {
            (self.views.peers[end], self.views.data[end]) = (peer, data);
            self.len += 1;
            self.views.lengths[self.owner.slot()] = self.len as u32;
        }
        has_room
    }

    #[inline]
    fn truncate(&mut self, count: usize) {
        self.len = self.len.min(count);
        self.views.lengths[self.owner.slot()] = self.len as u32;
    }

    #[inline]
    fn prefetch_peer(&self, peer: Node) {
        self.views.prefetch_list(peer);
    }

    #[inline]
    fn owner(&self) -> Option<Node> {
        Some(self.owner)
    }
}
