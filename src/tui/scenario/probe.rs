//! Keeps the protocols' states at the cursor ready, whichever way that moves.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::run::{Run, slice};
use crate::history::Replay;
use crate::script::Prefetcher;

/// How long noting the way back may hold up the states at the cursor.
const PATIENCE_PAUSED: Duration = Duration::from_millis(700);
const PATIENCE_PLAYING: Duration = Duration::from_millis(4);
const SPARE_TURN: Duration = Duration::from_millis(2);

#[derive(Default)]
pub struct Probe {
    replay: Option<Replay>,
    /// Sets out from zero before a cursor that is stepping back runs out of what the other keeps.
    spare: Option<Replay>,
    /// The one that the spare has replaced. Freeing large states at once would hold up a key.
    old: Option<Replay>,
    cost: Cost,
    /// Where the cursor was last.
    records: u64,
}

/// What it has lately taken to note records, which grows with the size of the states.
#[derive(Default)]
struct Cost {
    records: f64,
    seconds: f64,
}

impl Cost {
    fn add(&mut self, records: u64, time: Duration) {
        if records > 0 {
            self.records = 0.9 * self.records + records as f64;
            self.seconds = 0.9 * self.seconds + time.as_secs_f64();
        }
    }

    fn records_in(&self, time: Duration) -> u64 {
        match self.seconds {
            0.0 => u64::MAX,
            seconds => (self.records * time.as_secs_f64() / seconds) as u64,
        }
    }
}

impl Probe {
    /// What knows the states at the cursor, unless it is still on its way there.
    pub fn replay(&mut self, run: &Run) -> Option<&mut Replay> {
        let step = run.history.last_step(run.cursor());
        let knows = |kept: Range<u64>| kept.start <= step.start && step.end <= kept.end;
        self.replay.as_mut().filter(|replay| knows(replay.records()))
    }

    pub fn is_late(&self) -> bool {
        self.replay.iter().chain(&self.spare).any(|replay| replay.prefetcher.is_late())
    }

    /// Moves towards the cursor of `run` until `deadline`. Returns whether all its work is done.
    pub fn follow(&mut self, run: &Run, is_playing: bool, deadline: Instant) -> bool {
        let (history, cursor) = (&run.history, run.cursor());
        let step = history.last_step(cursor);
        let has_moved = std::mem::replace(&mut self.records, step.end) != step.end;
        let reaches_back = |replay: &Replay| replay.records().start <= step.start;
        let patience = if is_playing { PATIENCE_PLAYING } else { PATIENCE_PAUSED };
        let mut approach = |replay: &mut Replay, deadline| {
            replay.afford(self.cost.records_in(patience));
            let (before, start) = (replay.records(), Instant::now());
            let must_pause = || Instant::now() >= deadline;
            let is_there = replay.approach(history, cursor, slice(history.setup()), must_pause);
            // Otherwise it has skipped records, and not noted them.
            if !before.is_empty() && replay.records().start < before.end {
                self.cost.add(replay.records().end - before.end, start.elapsed());
            }
            is_there
        };
        let anew = |old: Option<&Replay>| {
            let shapes = old.map(|old| old.shapes().clone()).unwrap_or_default();
            let mut replay = Replay::new(history, shapes).ok()?;
            replay.prefetcher = Prefetcher::new(history.setup());
            Some(replay)
        };

        self.spare.take_if(|spare| !reaches_back(spare));
        if !self.replay.as_ref().is_some_and(reaches_back) {
            self.replay = self.spare.take().or_else(|| anew(self.replay.as_ref()));
        }
        let Some(replay) = &mut self.replay else { return true };
        let has_arrived = approach(replay, deadline);
        let kept = replay.records();
        let is_running_out = kept.start > history.indices().start
            && step.end < kept.end - (kept.end - kept.start) / 4;
        if !has_arrived || !is_running_out {
            self.spare = None;
            return has_arrived && self.tidy(has_moved, deadline);
        }
        // The frame for a key comes first, and the next key must not have to wait.
        if has_moved {
            return false;
        }
        let deadline = deadline.min(Instant::now() + SPARE_TURN);
        self.spare = self.spare.take().or_else(|| anew(Some(replay)));
        if self.spare.as_mut().is_some_and(|spare| approach(spare, deadline)) {
            self.old = std::mem::replace(&mut self.replay, self.spare.take());
        }
        self.spare.is_none() && self.old.is_none()
    }

    /// Frees a little of the old replay, unless a key waits for its frame. Says whether it is gone.
    fn tidy(&mut self, has_moved: bool, deadline: Instant) -> bool {
        let deadline = deadline.min(Instant::now() + SPARE_TURN);
        while !has_moved && self.old.is_some() {
            self.old.take_if(|old| !old.free_some());
            if Instant::now() >= deadline {
                break;
            }
        }
        self.old.is_none()
    }
}
