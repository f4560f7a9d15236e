//! Who knows whom.

use rustc_hash::{FxHashMap, FxHashSet};

use super::error::{Result, fail};
use super::memory::reserve;
use super::network::{Network, Node};
use super::store::{PerNode, Store};
use crate::memory::prefetch;

/// A list of neighbours on every node: PeerSim's `Linkable`.
///
/// Only the first two methods are needed. The others exist for speed.
pub trait Links: Store {
    /// The neighbours of `node`. Some may be down or dead.
    fn neighbours<'a>(&'a self, node: Node, network: &'a Network) -> &'a [Node];

    /// Links `node` to `peer` at `time`, unless it is linked already.
    fn add(&mut self, node: Node, peer: Node, time: i64) -> Result;

    /// Links `node` to each of `peers`, which are all different.
    fn add_distinct(&mut self, node: Node, peers: &[Node], time: i64) -> Result {
        peers.iter().try_for_each(|&peer| self.add(node, peer, time))
    }

    /// Makes room for `more` links.
    fn reserve_links(&mut self, _more: usize) -> Result {
        Ok(())
    }

    /// The number of neighbours that are up.
    fn live_degree(&self, node: Node, network: &Network) -> usize {
        self.neighbours(node, network).iter().filter(|&&peer| network.is_up(peer)).count()
    }
}

/// A list this long gets a set beside it, or wiring a star would take quadratic time.
const HUB_DEGREE: usize = 256;

/// Where a node's list lies in the arena.
#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    len: u32,
}

/// Growable lists in the order of insertion, all in one array.
///
/// The last list grows in place, so wiring node after node wastes nothing. Any other list moves
/// to the end when it is full, and the gaps are closed once they add up.
#[derive(Default)]
pub struct NeighbourLists {
    arena: Vec<Node>,
    spans: PerNode<Span>,
    /// So many lists from the first are `width` long and lie end to end, as after most wirings.
    /// Finding one of them takes no look at `spans`, which saves a cache miss.
    regular: usize,
    width: usize,
    /// The unused room after each list.
    spare: PerNode<u32>,
    gaps: usize,
    /// The length that the current wiring is expected to give a list.
    expected: usize,
    hubs: FxHashMap<Node, FxHashSet<Node>>,
}

impl NeighbourLists {
    /// The neighbours of `node`.
    #[inline(always)]
    pub fn of(&self, node: Node) -> &[Node] {
        if node.slot() < self.regular {
            return &self.arena[node.slot() * self.width..][..self.width];
        }
        let Span { start, len } = self.spans[node];
        &self.arena[start as usize..][..len as usize]
    }

    /// Unlinks `peer` from `node`, keeping the order of the rest. Says whether it was linked.
    pub fn remove(&mut self, node: Node, peer: Node) -> bool {
        let Some(position) = self.of(node).iter().position(|&other| other == peer) else {
            return false;
        };
        let Span { start, len } = self.spans[node];
        self.arena[start as usize..][position..len as usize].rotate_left(1);
        self.set_span(node, start, len - 1);
        self.spare[node] += 1;
        if let Some(hub) = self.hubs.get_mut(&node) {
            hub.remove(&peer);
        }
        if len as usize == HUB_DEGREE {
            self.hubs.remove(&node);
        }
        true
    }

    /// Unlinks all neighbours of `node`.
    pub fn clear(&mut self, node: Node) {
        let Span { start, len } = self.spans[node];
        self.set_span(node, start, 0);
        self.spare[node] += len;
        self.hubs.remove(&node);
    }

    fn set_span(&mut self, node: Node, start: u32, len: u32) {
        self.spans[node] = Span { start, len };
        let (slot, start, len) = (node.slot(), start as usize, len as usize);
        if slot == 0 {
            self.width = len;
        }
        if slot <= self.regular {
            self.regular = slot + usize::from(len == self.width && start == slot * len);
        }
    }

    fn append(&mut self, node: Node, peers: &[Node]) -> Result {
        if (self.spare[node] as usize) < peers.len() {
            self.make_room(node, peers.len())?;
        }
        let Span { start, len } = self.spans[node];
        self.arena[(start + len) as usize..][..peers.len()].copy_from_slice(peers);
        self.set_span(node, start, len + peers.len() as u32);
        self.spare[node] -= peers.len() as u32;
        Ok(())
    }

    fn make_room(&mut self, node: Node, more: usize) -> Result {
        if self.gaps > (self.arena.len() + self.spans.values_mut().len()) / 4 {
            self.close_gaps();
        }
        let (start, len) = (self.spans[node].start as usize, self.spans[node].len as usize);
        let room = len + self.spare[node] as usize;
        let is_last = start + room == self.arena.len();
        let ample = more.max(len / 2 + 1).max(self.expected.saturating_sub(len));
        let (new_start, spare) = if is_last { (start, more) } else { (self.arena.len(), ample) };
        let end = new_start + len + spare;
        self.reserve_arena(end - self.arena.len())?;
        if !is_last {
            self.arena.extend_from_within(start..start + len);
            self.gaps += room;
        }
        self.arena.resize(end, Node::default());
        self.set_span(node, new_start as u32, len as u32);
        self.spare[node] = spare as u32;
        Ok(())
    }

    fn reserve_arena(&mut self, more: usize) -> Result {
        if self.arena.len().saturating_add(more) > u32::MAX as usize {
            fail!("a protocol would exceed the limit of {} links", u32::MAX);
        }
        reserve(&mut self.arena, more)
    }

    fn close_gaps(&mut self) {
        let (spans, spare) = (self.spans.values_mut(), self.spare.values_mut());
        let mut by_start: Vec<_> = spans.iter().map(|span| span.start).zip(0u32..).collect();
        by_start.sort_unstable();
        let mut end = 0;
        for (start, slot) in by_start {
            let span = &mut spans[slot as usize];
            self.arena.copy_within(start as usize..(start + span.len) as usize, end as usize);
            span.start = end;
            end += span.len + spare[slot as usize];
        }
        self.arena.truncate(end as usize);
        (self.gaps, self.regular) = (0, 0);
    }
}

impl Store for NeighbourLists {
    fn reserve(&mut self, slots: usize) -> Result {
        self.spans.reserve(slots)?;
        self.spare.reserve(slots)
    }

    fn create(&mut self, node: Node) -> Result {
        if node.slot() < self.spans.values_mut().len() {
            self.release(node);
        }
        self.spans.create(node)?;
        self.spare.create(node)
    }

    fn release(&mut self, node: Node) {
        self.clear(node);
        self.gaps += std::mem::take(&mut self.spare[node]) as usize;
        self.set_span(node, 0, 0);
    }

    fn prefetch(&self, nodes: &[Node]) {
        let irregular = nodes.iter().filter(|node| node.slot() >= self.regular);
        irregular.for_each(|&node| prefetch(&self.spans[node]));
    }
}

impl Links for NeighbourLists {
    #[inline]
    fn neighbours<'a>(&'a self, node: Node, _: &'a Network) -> &'a [Node] {
        self.of(node)
    }

    fn add(&mut self, node: Node, peer: Node, _: i64) -> Result {
        let Span { start, len } = self.spans[node];
        let list = &self.arena[start as usize..][..len as usize];
        let is_new = if list.len() < HUB_DEGREE {
            !list.contains(&peer)
        } else {
            self.hubs.entry(node).or_insert_with(|| list.iter().copied().collect()).insert(peer)
        };
        if is_new { self.append(node, &[peer]) } else { Ok(()) }
    }

    fn add_distinct(&mut self, node: Node, peers: &[Node], time: i64) -> Result {
        if self.spans[node].len == 0 {
            return self.append(node, peers);
        }
        peers.iter().try_for_each(|&peer| self.add(node, peer, time))
    }

    fn reserve_links(&mut self, more: usize) -> Result {
        self.expected = more / self.spans.values_mut().len().max(1);
        self.reserve_arena(more)
    }
}

/// The complete graph, which takes no memory.
pub(super) struct CompleteGraph;

impl Store for CompleteGraph {
    fn create(&mut self, _: Node) -> Result {
        Ok(())
    }
}

impl Links for CompleteGraph {
    fn neighbours<'a>(&'a self, _: Node, network: &'a Network) -> &'a [Node] {
        network.nodes()
    }

    fn add(&mut self, _: Node, _: Node, _: i64) -> Result {
        fail!("OracleIdleProtocol knows every node already, so no link can be added to it")
    }

    fn live_degree(&self, _: Node, network: &Network) -> usize {
        network.up_count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cycles::rng::Rng;

    #[test]
    fn lists_behave_like_plain_vectors() {
        let (mut network, mut lists) = (Network::default(), NeighbourLists::default());
        let nodes: Vec<_> = (0..400).map(|_| network.create()).collect();
        nodes.iter().for_each(|&node| lists.create(node).unwrap());
        let mut plain = vec![Vec::new(); nodes.len()];
        let mut rng = Rng::new(1);
        for _ in 0..60_000 {
            // Node 0 is drawn so often that it becomes a hub.
            let node = nodes[rng.below(40) * rng.below(2)];
            let (peer, list) = (nodes[rng.below(400)], &mut plain[node.slot()]);
            match rng.below(3000) {
                0..30 if node.slot() > 0 => (lists.release(node), list.clear()).0,
                30..900 => {
                    assert_eq!(lists.remove(node, peer), list.contains(&peer));
                    list.retain(|&other| other != peer);
                }
                _ => {
                    lists.add(node, peer, 0).unwrap();
                    list.extend(Some(peer).filter(|peer| !list.contains(peer)));
                }
            }
            assert_eq!(lists.of(node), list);
        }
        assert!(plain[0].len() > HUB_DEGREE);
        assert!(lists.arena.len() < 3 * plain.iter().map(Vec::len).sum::<usize>());
    }
}
