//! Editing links. Whatever gave the graph, the scenario then lists its edges.

use itertools::Itertools;

use super::ScenarioTab;
use crate::graph::Link;
use crate::lanes::{Edge, Pid};
use crate::tui::labels::{Outcome, say};

/// More would make a scenario that nobody can read, and each step of undo keeps a copy.
const MAX_EDITED: usize = 10_000;

impl ScenarioTab {
    /// The links of this run, whatever gives them.
    pub fn edges(&self) -> Outcome<Vec<Edge>> {
        let (scenario, pids) = (self.scenario(), self.setup.pids());
        let graph = self.setup.graph(scenario.seed);
        let edge = |(a, b, link)| Edge { ends: (pids[a], pids[b]), link };
        let plain = |[a, b]: [usize; 2]| edge((a, b, Link::PLAIN));
        match graph.as_ref().map_or(pids.len() * (pids.len() - 1) / 2, |it| it.edge_count()) {
            count if count > MAX_EDITED => Err(say!(TooManyLinks, count, MAX_EDITED)),
            _ if self.lists_its_edges() => Ok(scenario.edges.to_vec()),
            _ if let Some(graph) = graph => Ok(graph.listing().map(edge).collect()),
            _ => Ok((0..pids.len()).array_combinations().map(plain).collect()),
        }
    }

    pub fn lists_its_edges(&self) -> bool {
        !self.scenario().edges.is_empty() && !self.setup.settings().shuffle
    }

    /// Adds or changes the link between `ends`, or with none removes it.
    pub fn set_link(&mut self, ends: (Pid, Pid), link: Option<Link>) -> Outcome {
        let mut edges = self.edges()?;
        let place = edges.iter().position(|it| it.ends == ends || it.ends == (ends.1, ends.0));
        match (place, link) {
            (Some(place), Some(link)) if edges[place].link == link => return Ok(()),
            (Some(place), Some(link)) => edges[place].link = link,
            (Some(_), None) if edges.len() == 1 => return Err(say!(LastLink)),
            (Some(place), None) => drop(edges.remove(place)),
            (None, link) => edges.extend(link.map(|link| Edge { ends, link })),
        }
        let (setup, registry) = (self.setup.clone(), self.document.registry().clone());
        self.edit(|scenario| setup.list_edges(scenario, edges, &registry))
    }
}
