//! The overlay as a graph over node indices, for the reports.

use crate::cycles::memory::{filled, prefetch_all, with_room};
use crate::cycles::{Linkable, Params, Result, Sim, prefetch};

/// Declares the flag `undir`, under both its names.
pub(super) fn undirected(p: &mut Params, about: &str) -> bool {
    p.flag("undir", about) | (p.has("undirected") && p.flag("undirected", about))
}

/// Which graph a report looks at.
#[derive(Clone, Copy)]
pub(super) struct Overlay {
    pub links: Linkable,
    pub undirected: bool,
}

impl Overlay {
    pub fn new(p: &mut Params) -> Self {
        Self {
            links: p.links("protocol", "Protocol whose links to observe"),
            undirected: undirected(p, "Count each link in both directions"),
        }
    }

    /// The graph as it is now: all nodes, but only the links between those that are up.
    pub async fn graph(self, sim: &mut Sim) -> Result<Graph> {
        let graph = Graph::directed(self.links, sim).await?;
        if self.undirected { graph.undirected(sim).await } else { Ok(graph) }
    }
}

/// Neighbour lists, end to end in one array.
pub(super) struct Graph {
    /// Where each list starts, and then where the last one ends.
    starts: Vec<usize>,
    targets: Vec<u32>,
}

impl Graph {
    pub fn size(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn link_count(&self) -> usize {
        self.targets.len()
    }

    #[inline]
    pub fn of(&self, node: usize) -> &[u32] {
        &self.targets[self.starts[node]..self.starts[node + 1]]
    }

    pub fn neighbours(&self, node: usize) -> impl Iterator<Item = usize> + Clone {
        self.of(node).iter().map(|&peer| peer as usize)
    }

    /// The links of `node` and of all later nodes.
    pub fn links_from(&self, node: usize) -> &[u32] {
        &self.targets[self.starts[node]..]
    }

    /// Loads the lists of some of the `coming` nodes. Call it as each gets its turn.
    #[inline]
    pub fn prefetch(&self, coming: &[u32]) {
        if let Some(&later) = coming.get(24) {
            prefetch(&self.starts[later as usize]);
            prefetch_all(self.of(coming[12] as usize));
        }
    }

    /// The work of looking at a node's links.
    pub fn cost(&self, node: usize) -> usize {
        1 + self.of(node).len()
    }

    fn with_room(nodes: usize, links: usize) -> Result<Self> {
        let mut graph = Self { starts: with_room(nodes + 1)?, targets: with_room(links)? };
        graph.end_list();
        Ok(graph)
    }

    fn end_list(&mut self) {
        self.starts.push(self.targets.len());
    }

    async fn directed(links: Linkable, sim: &mut Sim) -> Result<Self> {
        const NOT_UP: u32 = u32::MAX;
        let size = sim.network.size();
        let (mut index_of, mut link_count) = (filled(NOT_UP, sim.network.slots())?, 0);
        for index in 0..size {
            let node = sim.network.nodes()[index];
            if sim.network.is_up(node) {
                index_of[node.slot()] = index as u32;
                link_count += sim.neighbours(links, node).len();
            }
            sim.work(1).await;
        }
        let mut graph = Self::with_room(size, link_count)?;
        for index in 0..size {
            let node = sim.network.nodes()[index];
            if sim.network.is_up(node) {
                let peers = sim.neighbours(links, node).iter().map(|peer| index_of[peer.slot()]);
                graph.targets.extend(peers.filter(|&peer| peer != NOT_UP));
            }
            graph.end_list();
            sim.work(graph.cost(index)).await;
        }
        Ok(graph)
    }

    /// The graph with every link turned round. Its lists are in ascending order.
    async fn reversed(&self, sim: &mut Sim) -> Result<Self> {
        // First each list's length, then its end, and after filling it backwards its start.
        let mut starts = filled(0, self.size() + 1)?;
        let mut targets = with_room(self.link_count())?;
        for node in 0..self.size() {
            self.neighbours(node).for_each(|peer| starts[peer] += 1);
            targets.resize(self.starts[node + 1], 0);
            sim.work(self.cost(node)).await;
        }
        (1..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
        for node in (0..self.size()).rev() {
            for peer in self.neighbours(node) {
                starts[peer] -= 1;
                targets[starts[peer]] = node as u32;
            }
            sim.work(self.cost(node)).await;
        }
        Ok(Self { starts, targets })
    }

    /// Of an undirected graph, each link once: from the end that has fewer links.
    pub async fn towards_hubs(&self, sim: &mut Sim) -> Result<Self> {
        let mut degrees = filled(0, self.size())?;
        degrees.iter_mut().enumerate().for_each(|(node, it)| *it = self.of(node).len() as u32);
        let rank = |node: u32| u64::from(degrees[node as usize]) << 32 | u64::from(node);
        let mut graph = Self::with_room(self.size(), self.link_count() / 2)?;
        let mut list = Vec::new();
        for node in 0..self.size() {
            // Which links are kept is a coin toss to the processor, so there is no branch on it.
            let (own, mut kept) = (rank(node as u32), 0);
            list.resize(self.of(node).len(), 0);
            for &peer in self.of(node) {
                list[kept] = peer;
                kept += usize::from(rank(peer) > own);
            }
            graph.targets.extend(&list[..kept]);
            graph.end_list();
            sim.work(self.cost(node)).await;
        }
        Ok(graph)
    }

    /// Each node's own links, and then the links to it that it does not return.
    async fn undirected(&self, sim: &mut Sim) -> Result<Self> {
        let incoming = self.reversed(sim).await?;
        let mut graph = Self::with_room(self.size(), 2 * self.link_count())?;
        let mut linked_from = filled(u32::MAX, self.size())?;
        for node in 0..self.size() {
            self.neighbours(node).for_each(|peer| linked_from[peer] = node as u32);
            let is_one_way = |peer: &&u32| linked_from[**peer as usize] != node as u32;
            graph.targets.extend(self.of(node));
            graph.targets.extend(incoming.of(node).iter().filter(is_one_way));
            graph.end_list();
            sim.work(graph.cost(node)).await;
        }
        Ok(graph)
    }
}
