//! From the names and attributes in a file to a graph.

use std::borrow::Cow;
use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::graph::adjacency::Graph;
use crate::graph::link::Link;
use crate::sort::sorted;

/// What a graph's file holds.
#[derive(Debug, PartialEq)]
pub struct GraphFile {
    /// The links.
    pub graph: Arc<Graph>,
    /// The PID of each node, ascending.
    pub pids: Vec<u32>,
    /// The PIDs that the file has names for, with those.
    pub names: Vec<(u32, String)>,
}

/// The same as an experiment takes it: in the file's order, and with any loops and repeats.
#[derive(Debug, PartialEq)]
pub struct DirectedEdges {
    /// The nodes' own numbers if all have one, or else from 0 in the order in which they come.
    pub pairs: Vec<[u32; 2]>,
    /// Whether any edge has a weight, a delay or a loss.
    pub has_values: bool,
}

/// Why a file holds no graph.
#[derive(Debug, PartialEq)]
pub struct Flaw {
    /// The line at fault, from 1.
    pub line: Option<usize>,
    /// The cause.
    pub message: String,
}

impl Flaw {
    pub(super) fn at(line: usize, message: impl Into<String>) -> Self {
        Self { line: Some(line), message: message.into() }
    }
}

/// Refuses a `count` above its `limit`, as in "there are more edges than the limit of 10".
pub(super) fn check_limit(count: usize, limit: usize, what: &str, line: usize) -> Result<(), Flaw> {
    if count > limit {
        Err(Flaw::at(line, format!("{what} than the limit of {limit}")))
    } else {
        Ok(())
    }
}

/// The start of `text`, short enough for a message.
pub(super) fn excerpt(text: &str) -> String {
    let start: String = text.chars().take(40).collect();
    if start.len() < text.len() { start + "..." } else { start }
}

/// The 7 of `7`, `7.0` or `P7`.
fn number(id: &str) -> Option<u32> {
    let number: f64 = id.strip_prefix('P').unwrap_or(id).trim().parse().ok()?;
    (number as u32 as f64 == number).then_some(number as u32)
}

/// Nodes in the order in which the file first names them, and the edges among them.
#[derive(Default)]
pub(super) struct Draft<'a> {
    ids: IndexSet<Cow<'a, str>, FxBuildHasher>,
    pub labels: FxHashMap<usize, String>,
    edges: Vec<Listed>,
    /// Whether the file says that each edge goes both ways.
    pub is_undirected: bool,
}

struct Listed {
    ends: [u32; 2],
    link: Link,
    line: usize,
}

impl<'a> Draft<'a> {
    pub fn node(&mut self, id: Cow<'a, str>) -> usize {
        self.ids.insert_full(id).0
    }

    pub fn edge(&mut self, ends: [usize; 2], link: Link, line: usize) -> Result<(), Flaw> {
        check_limit(self.edges.len() + 1, Graph::MAX_LISTED, "there are more edges", line)?;
        self.edges.push(Listed { ends: ends.map(|end| end as u32), link, line });
        Ok(())
    }

    pub fn directed(self) -> Result<DirectedEdges, Flaw> {
        // One spoilt cell must not give all nodes other numbers.
        let is_name = |end: &u32| number(&self.ids[*end as usize]).is_none();
        let named = |edge: &Listed| Some((edge.line, edge.ends.into_iter().find(is_name)?));
        if self.ids.iter().any(|id| number(id).is_some())
            && let Some((line, end)) = self.edges.iter().find_map(named)
        {
            let name = excerpt(&self.ids[end as usize]);
            return Err(Flaw::at(line, format!("`{name}` is no index, as other nodes are")));
        }
        let index = |end: u32| number(&self.ids[end as usize]).unwrap_or(end);
        let mut pairs = Vec::new();
        for [from, to] in self.edges.iter().map(|edge| edge.ends.map(index)) {
            pairs.push([from, to]);
            pairs.extend(self.is_undirected.then_some([to, from]));
        }
        let has_values = self.edges.iter().any(|edge| edge.link != Link::PLAIN);
        Ok(DirectedEdges { pairs, has_values })
    }

    pub fn finish(self) -> Result<GraphFile, Flaw> {
        if self.ids.is_empty() {
            return Err(Flaw { line: None, message: "there are no nodes in this file".into() });
        }
        let numbered = self.pids();
        let has_names = numbered.is_none();
        let pid_of = numbered.unwrap_or_else(|| (1..=self.ids.len() as u32).collect());
        let pids = pid_of.iter().copied().sorted_unstable().dedup().collect_vec();
        let index_of = pid_of.iter().map(|pid| pids.partition_point(|it| it < pid)).collect_vec();
        let graph = self.graph(pids.len(), &index_of)?.into();

        let name = |(node, (id, &pid)): (usize, (&Cow<str>, &u32))| {
            let label = self.labels.get(&node).map(String::as_str).filter(|label| *label != &**id);
            let name = label.or(has_names.then_some(&**id))?.trim();
            (!name.is_empty() && name != format!("P{pid}")).then(|| (pid, name.to_owned()))
        };
        let names = sorted(self.ids.iter().zip(&pid_of).enumerate().filter_map(name), Clone::clone);
        Ok(GraphFile { graph, pids, names })
    }

    /// The PID of each node, if all are numbered. Numbers from 0 go up by one.
    fn pids(&self) -> Option<Vec<u32>> {
        let numbers: Vec<u32> = self.ids.iter().map(|id| number(id)).collect::<Option<_>>()?;
        let shift = u32::from(numbers.contains(&0));
        numbers.into_iter().map(|number| number.checked_add(shift)).collect()
    }

    /// An edge may be listed again, as a directed graph does for the way back.
    fn graph(&self, len: usize, index_of: &[usize]) -> Result<Graph, Flaw> {
        let mut first_of = FxHashMap::default();
        let mut distinct = Vec::with_capacity(self.edges.len());
        for edge in &self.edges {
            let [a, b] = edge.ends.map(|end| index_of[end as usize]);
            let first = *first_of.entry([a.min(b) as u32, a.max(b) as u32]).or_insert_with(|| {
                distinct.push(edge);
                edge
            });
            if a == b || first.link != edge.link {
                let [one, other] = edge.ends.map(|end| excerpt(&self.ids[end as usize]));
                let message = match a == b {
                    true => format!("`{one}` is linked to itself, and a graph here has no loops"),
                    false => format!(
                        "`{one}` and `{other}` are linked on line {} too, with other values; \
                         a link is the same in both directions",
                        first.line
                    ),
                };
                return Err(Flaw::at(edge.line, message));
            }
        }
        drop(first_of);
        let edges = distinct.into_iter().map(|&Listed { ends: [a, b], link, .. }| {
            (index_of[a as usize], index_of[b as usize], link)
        });
        Ok(Graph::from_edges(len, edges).expect("loops and repeats are gone"))
    }
}
