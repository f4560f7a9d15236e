//! Adding and removing processes, with all that refers to them.

use itertools::Itertools;

use super::ScenarioTab;
use crate::graph::Link;
use crate::lanes::{Edge, Pid, When};
use crate::tui::labels::{Outcome, say};

impl ScenarioTab {
    pub fn add_process(&mut self) -> Outcome<Pid> {
        let (mut scenario, pids) = (self.scenario().clone(), self.setup.pids());
        let last = pids[pids.len() - 1];
        let pid = Pid(last.0.saturating_add(1));
        if let Some(mut edges) = self.listed_edges()? {
            let graph = self.setup.graph(scenario.seed);
            let is_ring = graph.is_some_and(|it| it.len() > 2 && it.ring().is_some());
            // It hangs on the last process, or in a ring goes beside it.
            let split = edges.iter_mut().find(|edge| is_ring && edge.ends.0 == last);
            let onward = split.map(|edge| (pid, std::mem::replace(&mut edge.ends.1, pid)));
            edges.push(Edge { ends: onward.unwrap_or((last, pid)), link: Link::PLAIN });
            self.setup.list_edges(&mut scenario, edges, self.document.registry());
        }
        scenario.set_pids([pids, &[pid]].concat());
        for event in scenario.events.iter_mut() {
            if let When::Vector(entries) = &mut event.at {
                entries.push(0);
            }
        }
        self.replace(scenario).map(|()| pid)
    }

    pub fn remove_process(&mut self, pid: Pid) -> Outcome {
        let (mut scenario, pids) = (self.scenario().clone(), self.setup.pids());
        self.setup.index_of(pid).filter(|_| pids.len() > 1).ok_or_else(|| say!(LastProcess))?;
        if let Some(edges) = self.listed_edges()?.map(|edges| edges_without(edges, pid)) {
            if edges.is_empty() && pids.len() > 2 {
                return Err(say!(LastLink));
            }
            self.setup.list_edges(&mut scenario, edges, self.document.registry());
        }
        scenario.remove_processes(pids, &[pid], self.document.registry());
        self.replace(scenario)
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
