//! The running experiment, as a component sees it.

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;
use std::task::Poll;

use rustc_hash::FxHashSet;

use super::error::{Result, fail};
use super::memory::Slots;
use super::network::{Network, Node};
use super::queue::Queue;
use super::rng::Rng;
use super::run::{Event, Outbox, Record};
use super::state::{Field, Linkable, State};
use super::stats::Stats;

/// The units of work between two pauses. A unit is about one node's turn.
const SLICE: usize = 2048;

/// The nodes that a loop handles in one go: enough for their cache misses to overlap.
pub(super) const BATCH: usize = 512;

/// `0..count` in stretches, between which a long loop should call [`Sim::work`].
pub fn batches(count: usize) -> impl DoubleEndedIterator<Item = Range<usize>> {
    (0..count).step_by(BATCH).map(move |start| start..count.min(start + BATCH))
}

/// The network, its state, the clock and the output of one experiment.
#[derive(Default)]
pub struct Sim {
    /// The nodes.
    pub network: Network,
    /// What the protocols keep on them.
    pub state: State,
    /// The one source of randomness.
    pub rng: Rng,
    pub(super) experiment: u32,
    pub(super) time: i64,
    pub(super) end_time: i64,
    /// The time that the figures of the `FINAL` runs get, once they have begun.
    pub(super) final_time: Option<i64>,
    pub(super) has_events: bool,
    pub(super) queue: Queue,
    /// When each series of ticks began that has one in each `step`.
    pub(super) first_ticks: Slots<i64>,
    /// The latest time at which events were queued without a delay, and how many.
    pub(super) undelayed: (i64, i64),
    pub(super) max_undelayed: i64,
    pub(super) warnings: FxHashSet<String>,
    /// How many nodes the running pass has visited before this one.
    pub(super) visit: usize,
    /// Whether a control is running within a turn.
    pub(super) is_in_turn: bool,
    pub(super) stopped: bool,
    /// The size before the initializers ran, and from then on the size that they left.
    pub(super) starting_size: usize,
    pub(super) name: Rc<str>,
    pub(super) outbox: Outbox,
    /// The files so far in each series of dumps. No control or experiment reuses another's number.
    pub(super) dump_counts: HashMap<PathBuf, usize>,
    /// Where a random neighbour was last asked for, which tells the engine what to prefetch.
    pub(super) picked_from: Option<Linkable>,
    /// The field that snapshots have a histogram of, and its name.
    pub(super) watched: Option<(String, Field)>,
    /// The bins of that histogram. With 0 there is none.
    pub(super) bins: usize,
    pub(super) work_done: usize,
}

impl Sim {
    /// The time of the event that is being handled, or the current cycle, from 0.
    ///
    /// In a `FINAL` run it is that of the last event, or the last cycle begun.
    #[inline]
    pub fn time(&self) -> i64 {
        self.time
    }

    /// The first time that is never reached: `simulation.endtime`, or the number of cycles.
    pub fn end_time(&self) -> i64 {
        self.end_time
    }

    /// Whether the experiment is over, and this is a control's `FINAL` run.
    pub fn is_final(&self) -> bool {
        self.final_time.is_some()
    }

    /// The priority of an event after `delay`, unless it would never be handled.
    #[inline(always)]
    pub(super) fn draw_priority(&mut self, delay: i64) -> Result<Option<usize>> {
        if self.has_events && (0..self.end_time - self.time).contains(&delay) {
            if delay == 0 {
                self.count_undelayed()?;
            }
            return Ok(Some(self.rng.bits(self.queue.priority_bits) as usize));
        }
        self.drop_event(delay).map(|()| None)
    }

    /// Events that answer each other at once would keep the time from ever reaching its end.
    #[inline(never)]
    fn count_undelayed(&mut self) -> Result {
        let (time, count) = self.undelayed;
        self.undelayed = (self.time, if time == self.time { count + 1 } else { 1 });
        if self.undelayed.1 > self.max_undelayed {
            fail!(
                "more than {} events without a delay at time {} (`sim.limit.instant`); \
                 is this an endless loop?",
                self.max_undelayed,
                self.time
            );
        }
        Ok(())
    }

    #[cold]
    fn drop_event(&mut self, delay: i64) -> Result {
        if delay < 0 {
            fail!("an event cannot have the negative delay {delay}");
        }
        if !self.has_events {
            self.warn("messages and ticks are dropped: they need `simulation.endtime` in place of `simulation.cycles`");
        }
        Ok(())
    }

    /// The key of the control that is running, such as `control.observer`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Ends the experiment once the running control, event or pass of the protocols is done.
    pub fn stop(&mut self) {
        self.stopped = true;
    }

    /// The neighbours of `node`.
    #[inline]
    pub fn neighbours(&self, links: Linkable, node: Node) -> &[Node] {
        self.state.neighbours(links, node, &self.network)
    }

    /// A random neighbour of `node`, if it has any. It may be down or dead.
    #[inline(always)]
    pub fn random_neighbour(&mut self, links: Linkable, node: Node) -> Option<Node> {
        self.picked_from = Some(links);
        self.rng.pick(self.state.neighbours(links, node, &self.network)).copied()
    }

    /// The same draw, which gives the neighbour's position in the list.
    #[inline]
    pub fn random_position(&mut self, links: Linkable, node: Node) -> Option<usize> {
        self.picked_from = Some(links);
        let degree = self.neighbours(links, node).len();
        (degree > 0).then(|| self.rng.below(degree))
    }

    /// Links `node` to `peer`, unless it is linked already.
    pub fn link(&mut self, links: Linkable, node: Node, peer: Node) -> Result {
        self.state[links].add(node, peer, self.time)
    }

    /// Makes room for `more` nodes.
    pub(super) fn reserve(&mut self, more: usize) -> Result {
        self.network.reserve(more)?;
        let slots = self.network.slots() + more;
        self.state.stores().try_for_each(|store| store.reserve(slots))
    }

    /// Kills the node at `index`. The last node takes its place, and links to it remain.
    pub fn remove_node(&mut self, index: usize) {
        let node = self.network.remove(index);
        self.state.stores().for_each(|store| store.release(node));
    }

    /// Hands `visit` the value of `field` on every node, in index order and a batch at a time.
    pub async fn scan(&mut self, field: Field, mut visit: impl FnMut(&[f64])) -> Result {
        let mut buffer = vec![0.0; BATCH.min(self.network.size())];
        for batch in batches(self.network.size()) {
            let values = &mut buffer[..batch.len()];
            self.state[field].read(&self.network.nodes()[batch], values)?;
            visit(values);
            self.work(values.len()).await;
        }
        Ok(())
    }

    /// The statistics of `field` over all nodes, down ones included.
    pub async fn stats(&mut self, field: Field) -> Result<Stats> {
        let mut stats = Stats::default();
        self.scan(field, |values| stats.extend(values.iter().copied())).await?;
        Ok(stats)
    }

    /// Prints a line of the log, or several.
    pub fn print(&mut self, text: impl AsRef<str>) {
        for line in text.as_ref().split('\n') {
            self.emit(Event::Line(line.into()));
        }
    }

    /// Prints a line beside the log, on standard error, unless this experiment has done so before.
    pub fn warn(&mut self, text: impl AsRef<str>) {
        if !self.warnings.contains(text.as_ref()) {
            self.warnings.insert(text.as_ref().into());
            self.emit(Event::Warning(text.as_ref().into()));
        }
    }

    /// Records a figure of the running control, for the CSV and the charts.
    pub fn record(&mut self, statistic: &str, value: f64) {
        self.emit(Event::Record(Record {
            experiment: self.experiment,
            cycle: self.final_time.unwrap_or(self.time),
            observer: self.name.to_string(),
            statistic: statistic.into(),
            value,
        }));
    }

    /// [Records](Self::record) every figure of `stats`.
    pub fn record_stats(&mut self, stats: &Stats) {
        self.record("min", stats.min);
        self.record("max", stats.max);
        self.record("n", stats.count as f64);
        self.record("mean", stats.mean());
        self.record("variance", stats.variance());
        self.record("min_count", stats.min_count as f64);
        self.record("max_count", stats.max_count as f64);
    }

    /// Asks for a file to be written. `lanesim run` does so; sweeps and the interface do not.
    pub fn write_file(&mut self, path: impl Into<PathBuf>, text: String) {
        self.emit(Event::File { path: path.into(), text });
    }

    pub(super) fn emit(&mut self, event: Event) {
        self.outbox.borrow_mut().push_back(event);
    }

    /// Counts work towards the next pause, from where one cannot wait: a slow protocol's turn.
    pub fn charge(&mut self, units: usize) {
        self.work_done = self.work_done.saturating_add(units);
    }

    /// Counts work, in units of about one node's turn, and pauses if enough has been done.
    #[inline]
    pub async fn work(&mut self, units: usize) {
        self.charge(units);
        if self.is_due_to_pause() {
            self.pause().await;
        }
    }

    #[inline]
    pub(super) fn is_due_to_pause(&self) -> bool {
        self.work_done >= SLICE
    }

    /// Hands control back to whoever drives the [`Run`](super::Run).
    pub(super) async fn pause(&mut self) {
        self.work_done = 0;
        let mut resumed = false;
        let once = |_: &mut std::task::Context| match std::mem::replace(&mut resumed, true) {
            true => Poll::Ready(()),
            false => Poll::Pending,
        };
        std::future::poll_fn(once).await;
    }
}
