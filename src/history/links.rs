//! The graph of a run: its picture, the order of its lanes, and when each of its links was marked.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use crate::graph::layout::{Layout, neighbours_near};
use crate::graph::{Graph, Order};
use crate::lanes::{Record, Setup, What};

pub struct Links {
    /// None if every process is linked to every other.
    graph: Option<Arc<Graph>>,
    /// By the two lanes, from the one that marks: the records that put its mark on and took it
    /// off, in turn. Those that are forgotten are left out in pairs.
    marks: BTreeMap<[u32; 2], Vec<u64>>,
    /// The latest, with the lane that it is around.
    layout: RefCell<Option<(Option<usize>, Rc<Layout>)>>,
    order: OnceCell<Order>,
}

impl Links {
    pub fn new(setup: &Setup) -> Self {
        let graph = setup.graph(setup.scenario().seed);
        Self { graph, marks: BTreeMap::new(), layout: RefCell::new(None), order: OnceCell::new() }
    }

    pub fn note(&mut self, setup: &Setup, index: u64, record: &Record) {
        if let Some(ends) = marked_by(setup, record) {
            self.marks.entry(ends).or_insert_with(|| Vec::with_capacity(1)).push(index);
        }
    }

    pub fn forget(&mut self, setup: &Setup, index: u64, record: &Record) {
        // Half of a list at a time, so that a mark that comes and goes costs no more than others.
        if let Some(changes) = marked_by(setup, record).and_then(|it| self.marks.get_mut(&it))
            && let forgotten = changes.partition_point(|&change| change <= index)
            && 2 * forgotten >= changes.len()
        {
            changes.drain(..forgotten / 2 * 2);
        }
    }

    /// Takes back all but the first so many `records`.
    pub fn truncate(&mut self, records: u64) {
        self.marks.values_mut().for_each(|changes| changes.retain(|&change| change < records));
    }

    /// Whether `one` has a mark on its link to `other`, once so many `records` have happened.
    pub fn has_mark(&self, one: usize, other: usize, records: u64) -> bool {
        self.marks.get(&[one as u32, other as u32]).is_some_and(|changes| is_on(changes, records))
    }

    /// The lanes whose links `lane` has a mark on.
    pub fn marks_of(&self, lane: usize, records: u64) -> impl Iterator<Item = usize> {
        let own = self.marks.range([lane as u32, 0]..[lane as u32 + 1, 0]);
        own.filter(move |(_, changes)| is_on(changes, records)).map(|(ends, _)| ends[1] as usize)
    }

    /// The order of `count` lanes.
    pub fn order(&self, count: usize) -> &Order {
        let natural = || Order::natural(count);
        self.order.get_or_init(|| self.graph.as_deref().map_or_else(natural, neighbours_near))
    }

    /// The picture of the graph, if there is one. A large graph is shown around `chosen`.
    pub fn layout(&self, chosen: Option<usize>) -> Option<Rc<Layout>> {
        let graph = self.graph.as_ref()?;
        let centre = chosen.filter(|_| !Layout::holds(graph));
        let mut latest = self.layout.borrow_mut();
        latest.take_if(|(old, _)| *old != centre);
        Some(latest.get_or_insert_with(|| (centre, Layout::new(graph, centre).into())).1.clone())
    }
}

fn is_on(changes: &[u64], records: u64) -> bool {
    changes.partition_point(|&change| change < records) % 2 == 1
}

fn marked_by(setup: &Setup, record: &Record) -> Option<[u32; 2]> {
    let What::Marked { neighbour, .. } = record.what else { return None };
    Some([setup.index_of(record.pid()?)? as u32, setup.index_of(neighbour)? as u32])
}
