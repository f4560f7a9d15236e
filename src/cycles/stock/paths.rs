//! The two measures of a small world: clustering and path length.

use super::graph::{Graph, Overlay};
use super::observers::report;
use crate::cycles::memory::filled;
use crate::cycles::{Control, JavaFloat, Params, Registry, Result, Sim, Stats};

pub(super) fn register(registry: &mut Registry) {
    let about = "Prints the statistics of the local clustering coefficient";
    registry.control("peersim.reports.Clustering", about, |p| {
        let overlay = Overlay::new(p);
        needs_undirected(overlay, p);
        let count = p.count("n").unit("nodes").shown("all").optional("Use the first n nodes");
        Clustering { overlay, count: count.unwrap_or(usize::MAX) }
    });
    let about = "Prints the mean clustering and the mean path length";
    registry.control("peersim.reports.GraphStats", about, |p| {
        let overlay = Overlay::new(p);
        let mut count = |name, about| {
            p.int(name).or(0).unit("nodes").about(about).try_into().unwrap_or(usize::MAX)
        };
        let clustered = count("nc", "Take the clustering of the first nc nodes; -1 for all");
        let sources = count("nl", "Take the paths from the first nl nodes; -1 for all");
        if clustered > 0 {
            needs_undirected(overlay, p);
        }
        GraphStats { overlay, clustered, sources }
    });
}

fn needs_undirected(overlay: Overlay, p: &mut Params) {
    if !overlay.undirected {
        p.reject("undir", "must be set, since clustering is defined for undirected graphs");
    }
}

struct Clustering {
    overlay: Overlay,
    count: usize,
}

impl Control for Clustering {
    async fn run(&mut self, sim: &mut Sim) -> Result {
        let graph = self.overlay.graph(sim).await?;
        report(&clustering(&graph, self.count, sim).await?, sim);
        Ok(())
    }
}

struct GraphStats {
    overlay: Overlay,
    clustered: usize,
    sources: usize,
}

impl Control for GraphStats {
    async fn run(&mut self, sim: &mut Sim) -> Result {
        let graph = self.overlay.graph(sim).await?;
        let mut line = format!("{}: ", sim.name());
        if self.clustered > 0 {
            let mean = clustering(&graph, self.clustered, sim).await?.mean();
            line += &format!("{} ", JavaFloat(mean));
            sim.record("clustering", mean);
        }
        if self.sources > 0 {
            let mean = path_length(&graph, self.sources, sim).await?;
            line += &JavaFloat(mean).to_string();
            sim.record("path_length", mean);
        }
        sim.print(line);
        Ok(())
    }
}

/// The local coefficients of the first `count` nodes of an undirected graph.
async fn clustering(graph: &Graph, count: usize, sim: &mut Sim) -> Result<Stats> {
    // Turning an undirected graph round only sorts its lists.
    let graph = graph.reversed(sim).await?;
    let mut is_neighbour = filled(false, graph.size())?;
    let mut stats = Stats::default();
    for node in 0..count.min(graph.size()) {
        let own = graph.of(node);
        graph.neighbours(node).for_each(|peer| is_neighbour[peer] = true);
        let mut pairs = 0;
        for (nth, &peer) in own.iter().enumerate() {
            let (later, theirs) = (&own[nth + 1..], graph.of(peer as usize));
            // Going through a hub's list for each of its neighbours would take quadratic time.
            pairs += if theirs.len() > 16 * own.len() {
                later.iter().filter(|other| theirs.binary_search(other).is_ok()).count()
            } else {
                let is_pair = |&&other: &&u32| (other > peer) & is_neighbour[other as usize];
                theirs.iter().filter(is_pair).count()
            };
            sim.work(1 + theirs.len().min(own.len())).await;
        }
        graph.neighbours(node).for_each(|peer| is_neighbour[peer] = false);
        let degree = own.len() as f64;
        stats.add(if own.len() == 1 { 1.0 } else { 2.0 * pairs as f64 / degree / (degree - 1.0) });
    }
    Ok(stats)
}

/// The mean distance from the first `sources` nodes to all others.
async fn path_length(graph: &Graph, sources: usize, sim: &mut Sim) -> Result<f64> {
    let (size, sources) = (graph.size(), sources.min(graph.size()));
    let mut total = 0;
    for first in (0..sources).step_by(Sources::BITS as usize) {
        let group = first..sources.min(first + Sources::BITS as usize);
        let (found, distances) = search(graph, group.clone(), sim).await?;
        if found < group.len() * size {
            return Ok(f64::INFINITY);
        }
        total += distances;
    }
    Ok(total as f64 / (sources * size.saturating_sub(1)) as f64)
}

/// A set of up to 64 sources, so that their searches share each look at a link.
type Sources = u64;

/// Searches breadth first from all of `group`. Gives the number of paths and their total length.
async fn search(
    graph: &Graph,
    group: std::ops::Range<usize>,
    sim: &mut Sim,
) -> Result<(usize, u128)> {
    let mut reached_by: Vec<Sources> = filled(0, graph.size())?;
    let mut arriving: Vec<Sources> = filled(0, graph.size())?;
    let mut frontier: Vec<_> = group.zip(0..).map(|(node, bit)| (node, 1 << bit)).collect();
    frontier.iter().for_each(|&(node, sources)| reached_by[node] = sources);
    let (mut found, mut total, mut distance) = (0, 0, 0);
    while !frontier.is_empty() {
        let mut next = Vec::new();
        for (node, sources) in frontier {
            found += sources.count_ones() as usize;
            total += distance * u128::from(sources.count_ones());
            for peer in graph.neighbours(node) {
                let new = sources & !reached_by[peer];
                if new != 0 {
                    next.extend((arriving[peer] == 0).then_some(peer));
                    arriving[peer] |= new;
                    reached_by[peer] |= new;
                }
            }
            sim.work(graph.cost(node)).await;
        }
        frontier =
            next.into_iter().map(|node| (node, std::mem::take(&mut arriving[node]))).collect();
        distance += 1;
    }
    Ok((found, total))
}
