//! How far the overlay reaches: from single nodes, and when nodes are taken away.

use super::graph::{Graph, Overlay};
use super::observers::report;
use crate::cycles::component::control;
use crate::cycles::memory::{filled, with_room};
use crate::cycles::pass::shuffle;
use crate::cycles::rng::Sampler;
use crate::cycles::{Control, JavaFloat, Params, Registry, Sim, Stats};

const UNREACHED: u32 = u32::MAX;
const REMOVAL_STEPS: usize = 50;

pub(super) fn register(registry: &mut Registry) {
    let about = "Prints how many nodes lie at each distance from some random ones";
    registry.control("peersim.reports.BallExpansion", about, balls);
    let about =
        "Prints the largest component and their number, as 50% to 99% of the nodes are left out";
    registry.control("peersim.reports.RandRemoval", about, removal);
}

fn balls(p: &mut Params) -> impl Control + use<> {
    let (overlay, mut sampler) = (Overlay::new(p), Sampler::default());
    let sources = p.int("n").or(1000).unit("nodes").about("Nodes to start from");
    let radius = p.count("maxd").shown("the size").optional("First distance that is not printed");
    let summarizes = p.flag("stats", "Print the statistics of all distances instead");
    control(async move |sim| {
        let graph = overlay.graph(sim).await?;
        let radius = if summarizes { usize::MAX } else { radius.unwrap_or(sim.starting_size) };
        if !summarizes {
            sim.print(format!("{}: ", sim.name()));
        }
        let (mut stats, mut distances) = (Stats::default(), filled(UNREACHED, graph.size())?);
        let mut reached = with_room(graph.size())?;
        sampler.restart(graph.size())?;
        for _ in 0..sources {
            let Some(source) = sampler.next(&mut sim.rng) else { break };
            reached.push(source as u32);
            let counts = search(&graph, &mut reached, radius, &mut distances, sim).await;
            if summarizes {
                let length =
                    |&hops| if hops == UNREACHED { f64::INFINITY } else { f64::from(hops) };
                stats.extend(distances.iter().filter(|&&hops| hops > 0).map(length));
                sim.work(distances.len()).await;
            } else {
                sim.print(counts.iter().map(|count| format!("{count} ")).collect::<String>());
            }
            reached.drain(..).for_each(|node| distances[node as usize] = UNREACHED);
        }
        if summarizes {
            report(stats, &stats, sim);
        }
        Ok(())
    })
}

/// Searches breadth first from the one node in `reached`, and adds the others there. Gives their
/// number at each distance below `radius`.
async fn search(
    graph: &Graph,
    reached: &mut Vec<u32>,
    radius: usize,
    distances: &mut [u32],
    sim: &mut Sim,
) -> Vec<usize> {
    let (mut counts, mut start) = (Vec::new(), 0);
    distances[reached[0] as usize] = 0;
    while start < reached.len() && counts.len() < radius {
        let level = start..reached.len();
        counts.push(level.len());
        start = level.end;
        for at in level.filter(|_| counts.len() < radius) {
            let node = reached[at] as usize;
            graph.prefetch(&reached[at..]);
            for peer in graph.neighbours(node) {
                if distances[peer] == UNREACHED {
                    distances[peer] = counts.len() as u32;
                    reached.push(peer as u32);
                }
            }
            sim.work(graph.cost(node)).await;
        }
    }
    counts
}

fn removal(p: &mut Params) -> impl Control + use<> {
    let overlay = Overlay { undirected: true, ..Overlay::new(p) };
    let about = "Rounds to average over; the network is shuffled between them";
    let rounds = p.int("n").or(1).about(about);
    control(async move |sim| {
        if rounds < 1 {
            return Ok(());
        }
        let (size, mut sums) = (sim.network.size(), [[0.0; 2]; REMOVAL_STEPS]);
        for round in 0..rounds {
            if round > 0 {
                shuffle(sim).await?;
            }
            let (graph, mut components) = (overlay.graph(sim).await?, Components::default());
            // The sets only grow when they are taken from the smallest, so one pass does all.
            for (step, [largest, count]) in sums.iter_mut().enumerate().rev() {
                for node in components.parents.len()..size / 2 - step * (size / 100) {
                    components.add(graph.neighbours(node).filter(|&peer| peer < node));
                    sim.work(graph.cost(node)).await;
                }
                *largest += components.largest.map_or(f64::NEG_INFINITY, f64::from);
                *count += f64::from(components.count);
            }
        }
        sim.print(format!("{}:", sim.name()));
        for sum in sums {
            let [largest, count] = sum.map(|sum| JavaFloat(sum / rounds as f64));
            sim.print(format!("{largest} {count}"));
        }
        Ok(())
    })
}

/// The components of a graph that grows node by node: union-find.
#[derive(Default)]
struct Components {
    parents: Vec<usize>,
    sizes: Vec<u32>,
    count: u32,
    largest: Option<u32>,
}

impl Components {
    /// Adds a node, which becomes the root of all that its `peers` belong to.
    fn add(&mut self, peers: impl Iterator<Item = usize>) {
        let node = self.parents.len();
        self.parents.push(node);
        self.sizes.push(1);
        self.count += 1;
        for mut peer in peers {
            while peer != node {
                let parent = std::mem::replace(&mut self.parents[peer], node);
                if parent == peer {
                    self.sizes[node] += self.sizes[peer];
                    self.count -= 1;
                }
                peer = parent;
            }
        }
        self.largest = self.largest.max(Some(self.sizes[node]));
    }
}
