//! The two measures of a small world: clustering and path length.

use super::graph::{Graph, Overlay};
use super::observers::report;
use crate::cycles::component::control;
use crate::cycles::memory::{filled, with_room};
use crate::cycles::{Control, JavaFloat, Params, Registry, Result, Sim, Stats};

pub(super) fn register(registry: &mut Registry) {
    let about = "Prints the statistics of the local clustering coefficient";
    registry.control("peersim.reports.Clustering", about, clustering_report);
    let about = "Prints the mean clustering and the mean path length";
    registry.control("peersim.reports.GraphStats", about, graph_stats);
}

fn needs_undirected(overlay: Overlay, p: &mut Params) {
    if !overlay.undirected {
        p.reject("undir", "must be set, since clustering is defined for undirected graphs");
    }
}

fn clustering_report(p: &mut Params) -> impl Control + use<> {
    let overlay = Overlay::new(p);
    needs_undirected(overlay, p);
    let count = p.count("n").unit("nodes").shown("all").optional("Use the first n nodes");
    control(async move |sim| {
        let graph = overlay.graph(sim).await?;
        let stats = clustering(&graph, count.unwrap_or(usize::MAX), sim).await?;
        report(stats, &stats, sim);
        Ok(())
    })
}

fn graph_stats(p: &mut Params) -> impl Control + use<> {
    let overlay = Overlay::new(p);
    let mut count =
        |name, about| p.int(name).or(0).unit("nodes").about(about).try_into().unwrap_or(usize::MAX);
    let clustered = count("nc", "Take the clustering of the first nc nodes; -1 for all");
    let sources = count("nl", "Take the paths from the first nl nodes; -1 for all");
    if clustered > 0 {
        needs_undirected(overlay, p);
    }
    control(async move |sim| {
        let graph = overlay.graph(sim).await?;
        let mut line = format!("{}: ", sim.name());
        if clustered > 0 {
            let mean = clustering(&graph, clustered, sim).await?.mean();
            line += &format!("{} ", JavaFloat(mean));
            sim.record("clustering", mean);
        }
        if sources > 0 {
            let mean = path_length(&graph, sources, sim).await?;
            line += &JavaFloat(mean).to_string();
            sim.record("path_length", mean);
        }
        sim.print(line);
        Ok(())
    })
}

/// The local coefficients of the first `count` nodes of an undirected graph.
async fn clustering(graph: &Graph, count: usize, sim: &mut Sim) -> Result<Stats> {
    let (triangles, mut stats) = (triangles(graph, count, sim).await?, Stats::default());
    for (node, &triangles) in triangles.iter().enumerate().take(count) {
        let own = graph.of(node);
        // A node that is its own neighbour is linked to each of the others.
        let pairs = triangles + if own.contains(&(node as u32)) { own.len() - 1 } else { 0 };
        let degree = own.len() as f64;
        stats.add(if own.len() == 1 { 1.0 } else { 2.0 * pairs as f64 / degree / (degree - 1.0) });
        sim.work(1).await;
    }
    Ok(stats)
}

/// How many triangles each node is in. Only the numbers of the first `count` are complete.
///
/// Each triangle is found once, from its corner with the fewest links, so no hub's list is read.
async fn triangles(graph: &Graph, count: usize, sim: &mut Sim) -> Result<Vec<usize>> {
    let graph = graph.towards_hubs(sim).await?;
    let (mut triangles, mut is_linked) = (filled(0, graph.size())?, filled(false, graph.size())?);
    for first in 0..graph.size() {
        let mut work = graph.cost(first);
        if first < count || graph.neighbours(first).any(|peer| peer < count) {
            graph.neighbours(first).for_each(|peer| is_linked[peer] = true);
            for (nth, second) in graph.neighbours(first).enumerate() {
                graph.prefetch(&graph.links_from(first)[nth..]);
                let mut found = 0;
                for third in graph.neighbours(second).filter(|&third| is_linked[third]) {
                    triangles[third] += 1;
                    found += 1;
                }
                if found > 0 {
                    triangles[first] += found;
                    triangles[second] += found;
                }
                work += graph.cost(second) / 8;
            }
            graph.neighbours(first).for_each(|peer| is_linked[peer] = false);
        }
        sim.work(work).await;
    }
    Ok(triangles)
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
    let mut frontier: Vec<(usize, Sources)> = with_room(graph.size())?;
    let mut touched: Vec<usize> = with_room(graph.size())?;
    touched.extend(group.clone());
    group.enumerate().for_each(|(bit, node)| arriving[node] = 1 << bit);
    let (mut found, mut total, mut distance) = (0, 0, 0);
    while !touched.is_empty() {
        frontier.clear();
        for node in touched.drain(..) {
            let new = std::mem::take(&mut arriving[node]) & !reached_by[node];
            reached_by[node] |= new;
            frontier.extend((new != 0).then_some((node, new)));
        }
        // Going through all nodes in order is faster than through many of them in any other.
        let is_wide = frontier.len() > graph.size() / 32;
        for &(node, sources) in &frontier {
            found += sources.count_ones() as usize;
            total += distance * u128::from(sources.count_ones());
            for peer in graph.neighbours(node) {
                if !is_wide && arriving[peer] == 0 {
                    touched.push(peer);
                }
                arriving[peer] |= sources;
            }
            sim.work(graph.cost(node)).await;
        }
        if is_wide {
            touched.extend(0..graph.size());
        }
        distance += 1;
    }
    Ok((found, total))
}
