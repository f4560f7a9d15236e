//! Whether the overlay hangs together.

use itertools::Itertools;

use super::graph::{Graph, Overlay};
use super::observers::report;
use crate::cycles::component::control;
use crate::cycles::java::hashtable_order;
use crate::cycles::memory::{ensure_room, filled};
use crate::cycles::{Control, Params, Registry, Result, Sim, Stats};

const UNSEEN: u32 = u32::MAX;

pub(super) fn register(registry: &mut Registry) {
    let about = "Prints the sizes of the connected components";
    registry.control("peersim.reports.ConnectivityObserver", about, connectivity);
}

fn connectivity(p: &mut Params) -> impl Control + use<> {
    let overlay = Overlay::new(p);
    let is_strong = p.choice("type", &[("wcc", false), ("scc", true)], "Weak or strong components");
    let summarizes = p.flag("stats", "Print their statistics instead of listing them");
    control(async move |sim| {
        let graph = overlay.graph(sim).await?;
        ensure_room(32 * graph.size())?;
        let labels = if is_strong { strong(&graph, sim).await } else { weak(&graph, sim).await }?;
        let mut sizes = filled(0u32, graph.size())?;
        labels.iter().for_each(|&label| sizes[label as usize] += 1);
        ensure_room(80 * sizes.iter().filter(|&&size| size > 0).count())?;
        let components = labels.iter().filter_map(|&label| {
            let size = std::mem::take(&mut sizes[label as usize]);
            // PeerSim numbers the searches for weak components -1, -2 and so on.
            (size > 0).then_some((if is_strong { label as i32 } else { -1 - label as i32 }, size))
        });
        let components = hashtable_order(components.collect());
        let stats: Stats = components.iter().map(|&(_, size)| f64::from(size)).collect();
        let mut listed = components.iter().map(|(id, size)| format!("{id}={size}"));
        let text =
            if summarizes { stats.to_string() } else { format!("{{{}}}", listed.join(", ")) };
        report(text, &stats, sim);
        Ok(())
    })
}

/// Labels each node with the number of the last search that reached its weak component.
async fn weak(graph: &Graph, sim: &mut Sim) -> Result<Vec<u32>> {
    let mut found_by = filled(UNSEEN, graph.size())?;
    // For each search, a later one that touched it, or it
    let mut absorbed_by = Vec::new();
    let mut pending = Vec::new();
    for start in 0..graph.size() {
        if found_by[start] != UNSEEN {
            continue;
        }
        let search = absorbed_by.len() as u32;
        absorbed_by.push(search);
        found_by[start] = search;
        pending.push(start as u32);
        while let Some(node) = pending.pop() {
            for peer in graph.neighbours(node as usize) {
                if found_by[peer] == UNSEEN {
                    found_by[peer] = search;
                    pending.push(peer as u32);
                }
                // The chain from an earlier search ends at the current one from now on.
                let mut earlier = found_by[peer];
                while earlier != search {
                    earlier = std::mem::replace(&mut absorbed_by[earlier as usize], search);
                }
            }
            sim.work(graph.cost(node as usize)).await;
        }
    }
    for search in (0..absorbed_by.len()).rev() {
        absorbed_by[search] = absorbed_by[absorbed_by[search] as usize];
    }
    Ok(found_by.into_iter().map(|search| absorbed_by[search as usize]).collect())
}

/// A node on the path of Tarjan's search.
struct Visit {
    node: u32,
    links_followed: u32,
    /// The earliest unfinished node that is known to be reachable from here.
    lowest: u32,
}

/// Labels each node with the first node of its strong component that a depth-first search meets.
async fn strong(graph: &Graph, sim: &mut Sim) -> Result<Vec<u32>> {
    /// Above every position, so that a finished node lowers nothing.
    const FINISHED: u32 = UNSEEN - 1;
    let mut roots = filled(0, graph.size())?;
    let mut position = filled(UNSEEN, graph.size())?;
    let (mut unfinished, mut path) = (Vec::new(), Vec::<Visit>::new());
    let mut starts = 0..graph.size() as u32;
    loop {
        let next = match path.last_mut() {
            Some(visit) => {
                visit.links_followed += 1;
                graph.of(visit.node as usize).get(visit.links_followed as usize - 1).copied()
            }
            None => starts.next(),
        };
        let lowest = if let Some(node) = next {
            if position[node as usize] == UNSEEN {
                position[node as usize] = unfinished.len() as u32;
                path.push(Visit { node, links_followed: 0, lowest: unfinished.len() as u32 });
                unfinished.push(node);
            }
            position[node as usize]
        } else {
            let Some(Visit { node, lowest, .. }) = path.pop() else { return Ok(roots) };
            if lowest == position[node as usize] {
                for member in unfinished.drain(lowest as usize..) {
                    (roots[member as usize], position[member as usize]) = (node, FINISHED);
                }
            }
            lowest
        };
        if let Some(visit) = path.last_mut() {
            visit.lowest = visit.lowest.min(lowest);
        }
        sim.work(1).await;
    }
}
