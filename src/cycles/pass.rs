//! The pass in which the nodes take their turns.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use super::component::{AnyProtocol, Control, control};
use super::error::{Result, fail};
use super::lookahead::{Lookahead, restart};
use super::params::Params;
use super::rng::Sampler;
use super::schedule::Scheduled;
use super::sim::{Sim, batches};
use super::state::ProtocolId;

/// The protocols of an experiment, by id. Whoever runs them takes them out meanwhile.
pub(super) type Protocols = RefCell<Vec<Scheduled<dyn AnyProtocol>>>;

/// Below this size the nodes fit into the processor's cache, and looking ahead only costs time.
const LARGE_NETWORK: usize = 10_000;

enum Order {
    ByIndex,
    Shuffled(Sampler),
    WithReplacement,
}

pub(super) fn by_index(p: &mut Params) -> impl Control + use<> {
    pass(p.common(), None, Order::ByIndex)
}

/// With `only`, of these protocols and in their order.
pub(super) fn next_cycle(only: Option<Vec<ProtocolId>>, p: &mut Params) -> impl Control + use<> {
    let shuffle = p.flag("shuffle", "Visit the nodes in a new random order each time");
    let getpair = p.flag("getpair", "Visit N random nodes, some of them more than once");
    let order = match (getpair, shuffle) {
        (true, _) => Order::WithReplacement,
        (false, true) => Order::Shuffled(Sampler::default()),
        (false, false) => Order::ByIndex,
    };
    pass(p.common(), only, order)
}

/// Gives every node that is up a turn in each protocol that is due.
fn pass(all: Rc<Protocols>, only: Option<Vec<ProtocolId>>, mut order: Order) -> impl Control {
    control(async move |sim| {
        if sim.has_events {
            fail!(
                "needs `simulation.cycles`; under the event engine a CDScheduler gives the turns"
            );
        }
        if sim.is_in_turn {
            fail!("cannot run within a node's turn");
        }
        let protocols = all.take();
        let mut due: Vec<_> = match &only {
            Some(only) => only.iter().map(|protocol| protocol.0).collect(),
            None => (0..protocols.len()).collect(),
        };
        due.retain(|&id| protocols[id].0.is_due(sim.time) && protocols[id].1.it.is_cyclic());
        let lookaheads = due.iter().map(|&id| Lookahead::new(ProtocolId(id), sim)).collect();
        let mut turns = Turns { protocols, due, lookaheads };
        let size = sim.network.size();
        if let Order::Shuffled(sampler) = &mut order {
            sampler.restart(size)?;
        }
        for batch in batches(size) {
            if let Order::ByIndex = order {
                turns.take_in_order(batch.clone(), sim)?;
            } else {
                for visit in batch.clone() {
                    let index = match &mut order {
                        Order::Shuffled(sampler) => sampler.next(&mut sim.rng).unwrap_or(size),
                        _ => sim.rng.below(size),
                    };
                    sim.visit = visit;
                    turns.take(index, false, sim)?;
                }
            }
            sim.work(batch.len() * turns.due.len().max(1)).await;
        }
        all.replace(turns.protocols);
        Ok(())
    })
}

struct Turns {
    protocols: Vec<Scheduled<dyn AnyProtocol>>,
    due: Vec<usize>,
    /// One for each of `due`.
    lookaheads: Vec<Lookahead>,
}

impl Turns {
    /// Runs the node at `index` through the protocols, for as long as it stays up.
    #[inline]
    fn take(&mut self, index: usize, is_watched: bool, sim: &mut Sim) -> Result {
        let Some(&node) = sim.network.nodes().get(index) else { return Ok(()) };
        for (&id, lookahead) in self.due.iter().zip(&mut self.lookaheads) {
            if !sim.network.is_up(node) {
                break;
            }
            let (before, (_, protocol)) = (sim.rng.clone(), &mut self.protocols[id]);
            protocol.it.step(node, sim).map_err(|error| error.at(&protocol.place))?;
            if is_watched {
                lookahead.learn(before, sim);
            }
        }
        Ok(())
    }

    fn take_all(&mut self, mut indices: Range<usize>, sim: &mut Sim) -> Result {
        let [only] = self.due[..] else {
            return indices.try_for_each(|index| {
                sim.visit = index;
                self.take(index, false, sim)
            });
        };
        let (_, protocol) = &mut self.protocols[only];
        protocol.it.take_turns(indices, sim).map_err(|error| error.at(&protocol.place))
    }

    fn take_as_batch(&mut self, indices: Range<usize>, sim: &mut Sim) -> bool {
        let [only] = self.due[..] else { return false };
        let mut nodes = sim.network.nodes().get(indices).unwrap_or_default().to_vec();
        if sim.network.up_count() < sim.network.size() {
            nodes.retain(|&node| sim.network.is_up(node));
        }
        self.protocols[only].1.it.step_batch(&nodes, sim)
    }

    fn take_in_order(&mut self, indices: Range<usize>, sim: &mut Sim) -> Result {
        if self.due.is_empty() || self.take_as_batch(indices.clone(), sim) {
            return Ok(());
        }
        if sim.network.size() < LARGE_NETWORK {
            return self.take_all(indices, sim);
        }
        (sim.picked_from, sim.visit) = (None, indices.start);
        self.take(indices.start, true, sim)?;
        let draws = restart(&mut self.lookaheads, sim);
        // Long bursts of prefetches get dropped, so only light turns come in large groups.
        let size = if self.lookaheads.iter().all(|it| it.is_light(sim)) { 16 } else { 3 };
        let edge = |nth: usize| indices.end.min(indices.start + 1 + nth.saturating_sub(3) * size);
        for nth in 0..indices.len().div_ceil(size) + 3 {
            let group = |nth| sim.network.nodes().get(edge(nth)..edge(nth + 1)).unwrap_or_default();
            let (next, later) = (group(nth + 2), group(nth + 3));
            self.lookaheads.iter_mut().for_each(|it| it.prepare(next, later, draws, sim));
            self.take_all(edge(nth)..edge(nth + 1), sim)?;
        }
        Ok(())
    }
}

/// Puts the nodes into a random order.
pub(super) async fn shuffle(sim: &mut Sim) -> Result {
    for batch in batches(sim.network.size()).rev() {
        sim.network.shuffle(batch.clone(), &mut sim.rng);
        sim.work(batch.len()).await;
    }
    Ok(())
}
