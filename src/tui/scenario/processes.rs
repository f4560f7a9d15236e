//! Adding and removing processes, with all that refers to them.

use itertools::Itertools;

use super::ScenarioTab;
use crate::graph::Link;
use crate::lanes::{Edge, Pid, When};
use crate::tui::labels::{Outcome, say};

impl ScenarioTab {
    pub fn add_process(&mut self) -> Outcome<Pid> {
        let mut pids = self.setup.pids().to_vec();
        let pid = Pid(pids.last().map_or(1, |last| last.0.saturating_add(1)));
        let (last, setup) = (pids[pids.len() - 1], self.setup.clone());
        let is_ring =
            setup.graph(self.scenario().seed).is_some_and(|it| it.len() > 2 && it.ring().is_some());
        let edges = self.listed_edges()?.map(|mut edges| {
            // It hangs on the last process, or in a ring goes beside it.
            let split = edges.iter_mut().find(|edge| is_ring && edge.ends.0 == last);
            let onward = split.map(|edge| (pid, std::mem::replace(&mut edge.ends.1, pid)));
            edges.push(Edge { ends: onward.unwrap_or((last, pid)), link: Link::PLAIN });
            edges
        });
        pids.push(pid);
        let registry = self.document.registry().clone();
        self.edit(|scenario| {
            edges.into_iter().for_each(|edges| setup.list_edges(scenario, edges, &registry));
            scenario.set_pids(pids);
            for event in scenario.events.iter_mut() {
                if let When::Vector(entries) = &mut event.at {
                    entries.push(0);
                }
            }
        })?;
        Ok(pid)
    }

    pub fn remove_process(&mut self, pid: Pid) -> Outcome {
        let count = self.setup.pids().len();
        self.setup.index_of(pid).filter(|_| count > 1).ok_or_else(|| say!(LastProcess))?;
        let (edges, setup) = (self.listed_edges()?, self.setup.clone());
        let edges = edges.map(|edges| edges_without(edges, pid));
        if edges.as_ref().is_some_and(Vec::is_empty) && count > 2 {
            return Err(say!(LastLink));
        }
        let registry = self.document.registry().clone();
        self.edit(|scenario| {
            edges.into_iter().for_each(|edges| setup.list_edges(scenario, edges, &registry));
            scenario.remove_processes(setup.pids(), &[pid], &registry);
        })
    }

    /// Its links, unless a topology makes them anew for any number of processes.
    fn listed_edges(&self) -> Outcome<Option<Vec<Edge>>> {
        let is_listed = !self.scenario().edges.is_empty() || self.scenario().graph_path().is_some();
        is_listed.then(|| self.edges()).transpose()
    }
}

/// If `pid` has just two neighbours, these are linked, so that a ring or a line stays whole.
fn edges_without(mut edges: Vec<Edge>, pid: Pid) -> Vec<Edge> {
    let other =
        |Edge { ends: (a, b), .. }: &Edge| (*a == pid).then_some(*b).or((*b == pid).then_some(*a));
    if let Some((one, another)) = edges.iter().filter_map(other).collect_tuple()
        && !edges.iter().any(|edge| [(one, another), (another, one)].contains(&edge.ends))
        && let Some(Edge { ends: (a, b), .. }) = edges.iter_mut().find(|edge| other(edge).is_some())
    {
        *(if *a == pid { a } else { b }) = another;
    }
    edges.retain(|edge| other(edge).is_none());
    edges
}
