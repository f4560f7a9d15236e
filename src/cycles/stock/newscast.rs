//! Newscast: nodes keep the freshest addresses that they have heard of, and gossip them.

use std::hint::select_unpredictable;

use crate::cycles::error::fail;
use crate::cycles::memory::{prefetch_all, reserve};
use crate::cycles::methods::stock_links;
use crate::cycles::{Handle, Links, Network, Node, Protocol, Registry, Result, Sim, Store};

pub(super) fn register(registry: &mut Registry) {
    let about = "Keeps a changing random overlay by swapping neighbour lists";
    registry.protocol("example.newscast.SimpleNewscast", about, |p| {
        let capacity =
            p.count("cache").min(1).max(100_000).about("Most neighbours that a node keeps");
        let shift = 32u32.saturating_sub(p.builder.end_time.leading_zeros());
        let caches = Caches { capacity, shift, peers: Vec::new(), stamps: Vec::new() };
        Newscast { caches: stock_links(caches, p), merged: Merged::default() }
    });
}

/// Each node's neighbours, newest first, with the time at which each was last heard from.
struct Caches {
    capacity: usize,
    /// The low bits that a time loses, so that the end time fits into a stamp.
    shift: u32,
    /// A row of `capacity` per node.
    peers: Vec<Node>,
    /// A row of `1 + capacity` per node: the number of entries, then their stamps.
    stamps: Vec<u32>,
}

impl Caches {
    /// PeerSim compares stamps as signed numbers, which flipping their top bit imitates.
    #[inline]
    fn stamp(&self, time: i64) -> u32 {
        (time >> self.shift) as u32 ^ (1 << 31)
    }

    #[inline]
    fn rows(&self, node: Node) -> (&[Node], &[u32]) {
        let (slot, width) = (node.slot(), self.capacity);
        (&self.peers[slot * width..][..width], &self.stamps[slot * (width + 1)..][..width + 1])
    }

    #[inline(always)]
    fn entries(&self, node: Node) -> (&[Node], &[u32]) {
        let (peers, stamps) = self.rows(node);
        let len = stamps[0] as usize;
        (&peers[..len], &stamps[1..][..len])
    }

    /// Gives `node` a list of `len` entries to fill in. Those that it had stay in place.
    #[inline]
    fn resize(&mut self, node: Node, len: usize) -> (&mut [Node], &mut [u32]) {
        let (slot, width) = (node.slot(), self.capacity);
        let stamps = &mut self.stamps[slot * (width + 1)..][..len + 1];
        stamps[0] = len as u32;
        (&mut self.peers[slot * width..][..len], &mut stamps[1..])
    }
}

impl Store for Caches {
    fn reserve(&mut self, slots: usize) -> Result {
        let more = slots.saturating_sub(self.stamps.len() / (self.capacity + 1));
        reserve(&mut self.peers, more * self.capacity)?;
        reserve(&mut self.stamps, more * (self.capacity + 1))
    }

    fn create(&mut self, node: Node) -> Result {
        if node.slot() * self.capacity == self.peers.len() {
            self.peers.resize(self.peers.len() + self.capacity, Node::default());
            self.stamps.resize(self.stamps.len() + self.capacity + 1, 0);
        }
        self.release(node);
        Ok(())
    }

    fn release(&mut self, node: Node) {
        self.resize(node, 0);
    }

    fn prefetch(&self, nodes: &[Node]) {
        for (peers, stamps) in nodes.iter().map(|&node| self.rows(node)) {
            prefetch_all(peers);
            prefetch_all(stamps);
        }
    }
}

impl Links for Caches {
    #[inline]
    fn neighbours<'a>(&'a self, node: Node, _: &'a Network) -> &'a [Node] {
        self.entries(node).0
    }

    fn add(&mut self, node: Node, peer: Node, time: i64) -> Result {
        let (peers, stamps) = self.entries(node);
        if peers.contains(&peer) {
            return Ok(());
        }
        if peers.len() == self.capacity {
            fail!("a node's Newscast cache of {} is full; raise `cache`", self.capacity);
        }
        let (last, now) = (peers.len(), self.stamp(time));
        let goes_first = stamps.last().is_some_and(|&oldest| oldest < now);
        let (peers, stamps) = self.resize(node, last + 1);
        (peers[last], stamps[last]) = (peer, now);
        if goes_first {
            peers.rotate_right(1);
            stamps.rotate_right(1);
        }
        Ok(())
    }

    fn add_distinct(&mut self, node: Node, new: &[Node], time: i64) -> Result {
        if !self.entries(node).0.is_empty() || new.len() > self.capacity {
            return new.iter().try_for_each(|&peer| self.add(node, peer, time));
        }
        let now = self.stamp(time);
        let (peers, stamps) = self.resize(node, new.len());
        peers.copy_from_slice(new);
        stamps.fill(now);
        Ok(())
    }
}

/// The list that two partners both adopt. Its first place is left for the partner itself.
struct Merged {
    peers: Vec<Node>,
    stamps: Vec<u32>,
    /// For each bucket of nodes, the last merge that met one: a quick way to rule out a duplicate.
    met_in: Box<[u16; BUCKETS]>,
    number: u16,
}

const BUCKETS: usize = 4096;

impl Default for Merged {
    fn default() -> Self {
        Self { peers: Vec::new(), stamps: Vec::new(), met_in: Box::new([0; BUCKETS]), number: 0 }
    }
}

impl Merged {
    /// Takes the first distinct entries of `merge`, and returns the length of the list.
    fn fill(&mut self, capacity: usize, mut merge: Merge) -> usize {
        self.peers.resize(capacity, Node::default());
        self.stamps.resize(capacity, 0);
        self.number = self.number.wrapping_add(1);
        let (peers, stamps) = (&mut self.peers[..capacity], &mut self.stamps[..capacity]);
        let (met_in, number) = (&mut *self.met_in, self.number);
        let mut len = 1;
        // Duplicates are rare, so the list is filled first, then weeded, then topped up.
        loop {
            let end = len + merge.take(&mut peers[len..], &mut stamps[len..]);
            let start = len;
            for at in start..end {
                let peer = peers[at];
                let last_met = std::mem::replace(&mut met_in[peer.slot() % BUCKETS], number);
                if last_met != number || !peers[1..len].contains(&peer) {
                    (peers[len], stamps[len]) = (peer, stamps[at]);
                    len += 1;
                }
            }
            if len == end {
                return len;
            }
        }
    }
}

/// The entries of two lists, newest first. Those of the same age come from the lists in turn.
struct Merge<'a> {
    /// What is left of each list.
    lists: [(&'a [Node], &'a [u32]); 2],
    /// For each list, the entry to skip.
    unwanted: [Node; 2],
    first_wins_tie: bool,
}

impl Merge<'_> {
    /// Fills `peers` and `stamps` as far as the entries last, and says how far that is.
    fn take(&mut self, peers: &mut [Node], stamps: &mut [u32]) -> usize {
        let [(a, a_stamps), (b, b_stamps)] = self.lists;
        let (a_stamps, b_stamps) = (&a_stamps[..a.len()], &b_stamps[..b.len()]);
        let stamps = &mut stamps[..peers.len()];
        let (mut len, mut i, mut j, mut a_wins_tie) = (0, 0, 0, self.first_wins_tie);
        while len < peers.len() && i < a.len() && j < b.len() {
            // Which list is next is a coin toss to the processor, so there is no branch on it.
            let is_a = u64::from(a_stamps[i]) + u64::from(a_wins_tie) > u64::from(b_stamps[j]);
            a_wins_tie ^= a_stamps[i] == b_stamps[j];
            let peer = select_unpredictable(is_a, a[i], b[j]);
            if peer != select_unpredictable(is_a, self.unwanted[0], self.unwanted[1]) {
                (peers[len], stamps[len]) = (peer, a_stamps[i].max(b_stamps[j]));
                len += 1;
            }
            (i, j) = (i + usize::from(is_a), j + usize::from(!is_a));
        }
        self.lists = [(&a[i..], &a_stamps[i..]), (&b[j..], &b_stamps[j..])];
        self.first_wins_tie = a_wins_tie;
        for (list, unwanted) in self.lists.iter_mut().zip(self.unwanted) {
            while len < peers.len()
                && let ([peer, later @ ..], [stamp, later_stamps @ ..]) = *list
            {
                (peers[len], stamps[len], *list) = (*peer, *stamp, (later, later_stamps));
                len += usize::from(*peer != unwanted);
            }
        }
        len
    }
}

struct Newscast {
    caches: Handle<Caches>,
    merged: Merged,
}

impl Newscast {
    /// A random neighbour, or if that is not up the next one that is: first upward, then downward.
    fn partner(&self, node: Node, sim: &mut Sim) -> Option<Node> {
        let position = sim.random_position(self.caches.linkable(), node)?;
        let (before, from) = sim.state[self.caches].entries(node).0.split_at(position);
        from.iter().chain(before.iter().rev()).copied().find(|&peer| sim.network.is_up(peer))
    }
}

impl Protocol for Newscast {
    fn step(&mut self, node: Node, sim: &mut Sim) -> Result {
        let now = sim.state[self.caches].stamp(sim.time());
        let Some(peer) = self.partner(node, sim) else {
            sim.warn("Newscast: no accessible peer");
            return Ok(());
        };
        let caches = &mut sim.state[self.caches];
        let len = self.merged.fill(
            caches.capacity,
            Merge {
                lists: [caches.entries(node), caches.entries(peer)],
                unwanted: [peer, node],
                first_wins_tie: !sim.rng.coin(),
            },
        );
        for (owner, partner) in [(node, peer), (peer, node)] {
            let (peers, stamps) = caches.resize(owner, len);
            peers.copy_from_slice(&self.merged.peers[..len]);
            stamps.copy_from_slice(&self.merged.stamps[..len]);
            (peers[0], stamps[0]) = (partner, now);
        }
        Ok(())
    }
}
