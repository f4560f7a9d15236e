//! A second run, which follows a cursor and can look some way back.

use std::ops::Range;
use std::rc::Rc;

use super::journal::Journal;
use super::shapes::Shapes;
use super::snapshot::{Snapshot, Timer};
use crate::history::note::Cursor;
use crate::history::store::History;
use crate::lanes::{Halt, Simulation, Time};
use crate::script::Prefetcher;

pub struct Replay {
    simulation: Simulation,
    journal: Journal,
    /// With one, it pauses and does not wait for a program. Its slices must then be single steps.
    pub prefetcher: Prefetcher,
}

impl Replay {
    /// The run of `history` at time zero. `shapes` is what earlier replays have seen.
    pub fn new(history: &History, shapes: Shapes) -> Result<Self, Halt> {
        let mut journal = Journal::default();
        journal.shapes = shapes;
        let simulation = Simulation::new(history.setup())?;
        Ok(Self { simulation, journal, prefetcher: Prefetcher::default() })
    }

    /// One that has gone all the way to `cursor`, unless the run cannot even begin.
    pub fn at(history: &History, cursor: Cursor) -> Option<Self> {
        let mut replay = Self::new(history, Shapes::default()).ok()?;
        replay.approach(history, cursor, u64::MAX, || false);
        Some(replay)
    }

    /// The records between which it knows every state.
    pub fn records(&self) -> Range<u64> {
        self.journal.records.clone()
    }

    pub fn shapes(&self) -> &Shapes {
        &self.journal.shapes
    }

    /// Lets it note no more than so many `records` on its way to a cursor.
    pub fn afford(&mut self, records: u64) {
        self.journal.affordable = Some(records);
    }

    /// Frees the states of one process, after which it is of no use. Says whether there were any.
    pub fn free_some(&mut self) -> bool {
        self.journal.free_some()
    }

    /// Runs on to `cursor`, asking after at most `slice` steps whether it `must_pause`. Returns
    /// whether it is there.
    pub fn approach(
        &mut self,
        history: &History,
        cursor: Cursor,
        slice: u64,
        must_pause: impl Fn() -> bool,
    ) -> bool {
        let Self { simulation, journal, prefetcher } = self;
        let last = history.last_step(cursor);
        if journal.records.end >= last.end {
            return true;
        }
        if !prefetcher.is_ready(Some(simulation)) {
            return false;
        }
        let mut must_pause = |run: &Simulation| must_pause() || !prefetcher.is_ready(Some(run));
        let time_of = |index| history.get(index).map(|record| record.time);
        let wanted = last.end.saturating_sub(journal.reach()).min(last.start);
        let first = history.index_at(time_of(wanted).unwrap_or_default());
        if first > journal.records.end {
            journal.skip_to(first);
        }
        // At full speed for as long as there is nothing to note, and then step by step.
        let next = time_of(journal.records.end).unwrap_or_default();
        if let Ok(Some(())) = simulation.drive(next, slice, |run| must_pause(run).then_some(())) {
            return false;
        }
        journal.keep_up(simulation, history, &last) || {
            let ended = simulation.drive(Time::NEVER, 1, |simulation| {
                let is_there = journal.keep_up(simulation, history, &last);
                (is_there || must_pause(simulation)).then_some(is_there)
            });
            ended != Ok(Some(false))
        }
    }

    /// A process once so many `records` have happened, which must be among [`Self::records`].
    pub fn snapshot(&mut self, lane: usize, records: u64) -> Rc<Snapshot> {
        let earlier = self.journal.pasts.get_mut(&lane).and_then(|past| past.snapshot(records));
        earlier.unwrap_or_else(|| self.journal.read(&self.simulation, lane))
    }

    /// Only its timers, which spares reading its state.
    pub fn timers(&self, lane: usize, records: u64) -> Vec<Timer> {
        let earlier = self.journal.pasts.get(&lane).and_then(|past| past.outline(records));
        let now =
            || Snapshot::timers_of(&self.simulation.process_at(lane), self.simulation.setup());
        earlier.map_or_else(now, |earlier| earlier.timers.clone())
    }
}

impl History {
    /// The kept records of the last step before `cursor`.
    pub fn last_step(&self, cursor: Cursor) -> Range<u64> {
        let start = cursor.records.checked_sub(1).map_or(0, |last| self.step_of(last).start);
        start..cursor.records
    }
}
