//! How many neighbours the nodes have.

use std::collections::BTreeMap;

use super::graph::{Graph, Overlay};
use super::observers::report;
use crate::cycles::memory::{ensure_room, reserve_text};
use crate::cycles::rng::Sampler;
use crate::cycles::{Control, Params, Registry, Result, Sim, Stats};

pub(super) fn register(registry: &mut Registry) {
    registry.control("peersim.reports.DegreeStats", "Prints the nodes' degrees", Degrees::new);
}

#[derive(Clone, Copy)]
enum Method {
    Stats,
    List,
    Frequencies,
}

#[derive(Clone, Copy, PartialEq)]
enum Counted {
    Live,
    All,
    Dead,
}

struct Degrees {
    overlay: Overlay,
    sample_size: usize,
    traces: bool,
    method: Method,
    counted: Counted,
    sampler: Sampler,
    /// The ids of the nodes that are followed from run to run.
    traced: Option<Vec<u64>>,
}

impl Degrees {
    fn new(p: &mut Params) -> Self {
        let overlay = Overlay::new(p);
        let n = p.int("n").or(-1).unit("nodes").about("Size of the random sample; -1 for all");
        let traces = p.flag("trace", "Follow the first n nodes instead of sampling");
        let methods =
            [("stats", Method::Stats), ("list", Method::List), ("freq", Method::Frequencies)];
        let method = p.choice("method", &methods, "What to print");
        let kinds = [("live", Counted::Live), ("all", Counted::All), ("dead", Counted::Dead)];
        let counted = p.choice("linktype", &kinds, "Which links count");
        if overlay.undirected && counted != Counted::Live {
            p.reject("linktype", "must be `live` when `undir` is set");
        }
        let sample_size = n.try_into().unwrap_or(usize::MAX);
        let (sampler, traced) = (Sampler::default(), None);
        Self { overlay, sample_size, traces, method, counted, sampler, traced }
    }

    /// The indices to look at. A traced node that has died has none.
    async fn sample(&mut self, sim: &mut Sim) -> Result<Vec<Option<u32>>> {
        let mut count = self.sample_size.min(sim.network.size());
        ensure_room(4 * sim.network.slots() + 16 * count)?;
        if self.traces {
            let first = sim.network.nodes()[..count].iter().map(|&node| sim.network.id(node));
            let known = self.traced.get_or_insert_with(|| first.collect()).len();
            count = if self.sample_size == usize::MAX { count.min(known) } else { known };
        } else {
            self.sampler.restart(sim.network.size())?;
        }
        let mut indices = Vec::with_capacity(count);
        for nth in 0..count {
            let index = match &self.traced {
                Some(ids) => sim.network.find(ids[nth]).and_then(|node| sim.network.index(node)),
                None => self.sampler.next(&mut sim.rng),
            };
            indices.push(index.map(|index| index as u32));
            sim.work(1).await;
        }
        Ok(indices)
    }

    fn degree(&self, index: usize, undirected: Option<&Graph>, sim: &Sim) -> usize {
        let (node, links) = (sim.network.nodes()[index], &sim.state[self.overlay.links]);
        let all = || links.neighbours(node, &sim.network).len();
        let live = || links.live_degree(node, &sim.network);
        match (undirected, self.counted) {
            (Some(graph), _) => graph.of(index).len(),
            _ if !sim.network.is_up(node) => 0,
            (_, Counted::Live) if sim.network.is_healthy() => all(),
            (_, Counted::Live) => live(),
            (_, Counted::All) => all(),
            (_, Counted::Dead) => all() - live(),
        }
    }
}

impl Control for Degrees {
    async fn run(&mut self, sim: &mut Sim) -> Result {
        let graph =
            if self.overlay.undirected { Some(self.overlay.graph(sim).await?) } else { None };
        let (mut stats, mut list, mut frequencies) =
            (Stats::default(), String::new(), BTreeMap::new());
        for index in self.sample(sim).await? {
            let degree = index.map_or(0, |index| self.degree(index as usize, graph.as_ref(), sim));
            stats.add(degree as f64);
            match self.method {
                Method::Stats => {}
                Method::List => {
                    reserve_text(&mut list, 12)?;
                    list.extend([itoa::Buffer::new().format(degree), " "]);
                }
                Method::Frequencies => *frequencies.entry(degree).or_insert(0) += 1,
            }
            sim.work(1).await;
        }
        match self.method {
            Method::Stats => report(&stats, sim),
            Method::List => {
                sim.print(format!("{}: {list}", sim.name()));
                sim.record_stats(&stats);
            }
            Method::Frequencies => {
                sim.record_stats(&stats);
                for (degree, count) in frequencies {
                    sim.print(format!("{degree} {count}"));
                    sim.record(&format!("degree_{degree}"), f64::from(count));
                }
                sim.print("\n\n");
            }
        }
        Ok(())
    }
}
