//! Loading what the next turns will touch, while earlier ones run. It never changes a result.
//!
//! The engine knows whose turns come next. To guess their peers too, it watches one turn, and
//! repeats that turn's draws for the later nodes on a copy of the generator.

use super::links::Links;
use super::memory::prefetch_all;
use super::network::{Network, Node};
use super::queue::{Kind, QueuedEvent};
use super::rng::Rng;
use super::sim::Sim;
use super::state::{Handle, Linkable, ProtocolId};
use super::store::Store;
use crate::memory::prefetch_at;

/// What the turns of one protocol touch.
pub(super) struct Lookahead {
    stores: Vec<Handle<dyn Store>>,
    /// Where the watched turn picked a random neighbour, and how often it drew in all.
    links: Option<Linkable>,
    draws: usize,
    /// A copy of the generator, at the pick of the next node to prepare.
    rng: Rng,
    /// The nodes of the coming group, each with the position of the neighbour that it will pick.
    picks: Vec<(Node, usize)>,
    peers: Vec<Node>,
}

impl Lookahead {
    pub fn new(protocol: ProtocolId, sim: &Sim) -> Self {
        let (stores, rng) = (sim.state.owned_by(protocol), sim.rng.clone());
        Self { stores, links: None, draws: 0, rng, picks: Vec::new(), peers: Vec::new() }
    }

    /// Learns from a turn that has just been taken, and which found the generator at `before`.
    pub fn learn(&mut self, before: Rng, sim: &mut Sim) {
        let draws = before.draws_until(&sim.rng);
        self.links = sim.picked_from.take().filter(|_| draws > Some(0));
        self.draws = draws.unwrap_or(0);
    }

    /// Learns from a tick that has just been handled.
    #[inline]
    pub fn learn_links(&mut self, sim: &mut Sim) {
        self.links = sim.picked_from.take();
    }

    /// Loads the state of the node that `event` is for.
    #[inline]
    pub fn prepare_event(&self, event: QueuedEvent, sim: &Sim) {
        self.prefetch(&[event.node], sim);
        if let (Kind::Tick, Some(links)) = (event.kind, self.links) {
            prefetch_all(sim.neighbours(links, event.node));
        }
    }

    #[inline]
    fn prefetch(&self, nodes: &[Node], sim: &Sim) {
        self.stores.iter().for_each(|&store| sim.state.prefetch(store, nodes));
    }

    /// Whether its turns touch little: a few numbers, and one neighbour.
    pub fn is_light(&self, sim: &Sim) -> bool {
        self.links.is_some_and(|links| sim.state.plain_lists(links).is_some())
    }

    /// Loads the peers of the nodes before `next`, the picks of those, and the state of the `later`
    /// ones. So each stage finds in the cache what the call before has asked for.
    pub fn prepare(&mut self, next: &[Node], later: &[Node], draws_per_node: usize, sim: &Sim) {
        self.prefetch(later, sim);
        let Some(links) = self.links else { return };
        if !self.stores.iter().any(|store| store.is(links)) {
            sim.state[links].prefetch(later);
        }
        match sim.state.plain_lists(links) {
            Some(lists) => self.pick(lists, next, draws_per_node, &sim.network),
            None => self.pick(&sim.state[links], next, draws_per_node, &sim.network),
        }
        self.prefetch(&self.peers, sim);
    }

    fn pick(
        &mut self,
        links: &(impl Links + ?Sized),
        next: &[Node],
        draws: usize,
        network: &Network,
    ) {
        let peer =
            |(node, at): (Node, usize)| *links.neighbours(node, network).get(at).unwrap_or(&node);
        self.peers.clear();
        self.peers.extend(self.picks.drain(..).map(peer));
        let mut in_register = self.rng.clone();
        self.picks.extend(next.iter().map(|&node| {
            let neighbours = links.neighbours(node, network);
            if neighbours.is_empty() || !network.is_up(node) {
                return (node, 0);
            }
            let position = in_register.below(neighbours.len());
            prefetch_at(neighbours, position);
            in_register.skip(draws - 1);
            (node, position)
        }));
        self.rng = in_register;
    }
}

/// Sets each lookahead's generator to where its next turn will find it. Gives the draws per node.
pub(super) fn restart(lookaheads: &mut [Lookahead], sim: &Sim) -> usize {
    let mut draws = 0;
    for nth in 0..lookaheads.len() {
        let (earlier, [this, ..]) = lookaheads.split_at_mut(nth) else { break };
        // A list that an earlier protocol rewrites in the same turn says nothing about the peer.
        let mut rewritten = earlier.iter().flat_map(|other| &other.stores);
        this.links.take_if(|links| rewritten.any(|store| store.is(*links)));
        this.rng = sim.rng.clone();
        this.rng.skip(draws);
        draws += this.draws;
    }
    draws
}
