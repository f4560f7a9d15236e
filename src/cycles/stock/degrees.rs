//! How many neighbours the nodes have.

use std::collections::BTreeMap;

use super::graph::Overlay;
use super::observers::report;
use crate::cycles::component::control;
use crate::cycles::memory::{ensure_room, reserve_text};
use crate::cycles::rng::Sampler;
use crate::cycles::{Control, Linkable, Params, Registry, Result, Sim, Stats};

pub(super) fn register(registry: &mut Registry) {
    registry.control("peersim.reports.DegreeStats", "Prints the nodes' degrees", degree_stats);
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

/// The nodes to look at.
#[derive(Default)]
struct Sample {
    size: usize,
    traces: bool,
    sampler: Sampler,
    /// The ids of the nodes that are followed from run to run.
    traced: Option<Vec<u64>>,
}

impl Sample {
    /// A traced node that has died has no index.
    async fn indices(&mut self, sim: &mut Sim) -> Result<Vec<Option<u32>>> {
        let mut count = self.size.min(sim.network.size());
        ensure_room(4 * sim.network.slots() + 16 * count)?;
        if self.traces {
            let first = sim.network.nodes()[..count].iter().map(|&node| sim.network.id(node));
            let known = self.traced.get_or_insert_with(|| first.collect()).len();
            count = if self.size == usize::MAX { count.min(known) } else { known };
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
}

fn degree(links: Linkable, counted: Counted, index: usize, sim: &Sim) -> usize {
    let (node, links) = (sim.network.nodes()[index], &sim.state[links]);
    let all = || links.neighbours(node, &sim.network).len();
    let live = || links.live_degree(node, &sim.network);
    match counted {
        _ if !sim.network.is_up(node) => 0,
        Counted::Live if sim.network.is_healthy() => all(),
        Counted::Live => live(),
        Counted::All => all(),
        Counted::Dead => all() - live(),
    }
}

fn degree_stats(p: &mut Params) -> impl Control + use<> {
    let overlay = Overlay::new(p);
    let n = p.int("n").or(-1).unit("nodes").about("Size of the random sample; -1 for all");
    let traces = p.flag("trace", "Follow the first n nodes instead of sampling");
    let methods = [("stats", Method::Stats), ("list", Method::List), ("freq", Method::Frequencies)];
    let method = p.choice("method", &methods, "What to print");
    let kinds = [("live", Counted::Live), ("all", Counted::All), ("dead", Counted::Dead)];
    let counted = p.choice("linktype", &kinds, "Which links count");
    if overlay.undirected && counted != Counted::Live {
        p.reject("linktype", "must be `live` when `undir` is set");
    }
    let size = n.try_into().unwrap_or(usize::MAX);
    let mut sample = Sample { size, traces, ..Sample::default() };
    control(async move |sim| {
        let graph = if overlay.undirected { Some(overlay.graph(sim).await?) } else { None };
        let (mut stats, mut list, mut frequencies) =
            (Stats::default(), String::new(), BTreeMap::new());
        for index in sample.indices(sim).await? {
            let degree = index.map_or(0, |index| match &graph {
                Some(undirected) => undirected.of(index as usize).len(),
                None => degree(overlay.links, counted, index as usize, sim),
            });
            stats.add(degree as f64);
            match method {
                Method::Stats => {}
                Method::List => {
                    reserve_text(&mut list, 12)?;
                    list.extend([itoa::Buffer::new().format(degree), " "]);
                }
                Method::Frequencies => *frequencies.entry(degree).or_insert(0) += 1,
            }
            sim.work(1).await;
        }
        match method {
            Method::Stats => report(stats, &stats, sim),
            Method::List => report(list, &stats, sim),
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
    })
}
