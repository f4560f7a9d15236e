//! How each process stood before each of the latest steps of a run, in bounded memory.

use std::collections::VecDeque;
use std::collections::hash_map::Entry::{Occupied, Vacant};
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::past::Past;
use super::shapes::{Path, Shapes};
use super::snapshot::Snapshot;
use crate::history::store::History;
use crate::lanes::Simulation;

/// In records.
pub const MAX_NOTED: u64 = 4096;
const MAX_BYTES: usize = 64 << 20;
/// How much of the states is read for one way back.
const MAX_READ_BYTES: usize = 1 << 30;
/// More lanes than a screen has rows.
const MAX_LATEST: usize = 256;

#[derive(Default)]
pub struct Journal {
    /// The simulation has made the records up to its end. It can be seen as it was from its start.
    pub records: Range<u64>,
    pub shapes: Shapes,
    /// How many records there is time to note, if that is known.
    pub affordable: Option<u64>,
    /// The first record and the lane of each step that is noted.
    steps: VecDeque<(u64, usize)>,
    pub pasts: FxHashMap<usize, Past>,
    bytes: usize,
    /// The size of the last snapshot, as a guess at those to come.
    usual_bytes: usize,
    /// Processes as they are now, so that only one that has acted is read again.
    latest: FxHashMap<usize, Rc<Snapshot>>,
}

impl Journal {
    /// How many records before its goal it begins to take notes.
    pub fn reach(&self) -> u64 {
        let readable = (MAX_READ_BYTES / self.usual_bytes.max(1)) as u64;
        self.affordable.unwrap_or(u64::MAX).min(MAX_NOTED).min(readable)
    }

    /// Lets go of all that is before `record`.
    pub fn skip_to(&mut self, record: u64) {
        (self.records, self.bytes) = (record..record, 0);
        self.steps.clear();
        self.pasts.clear();
        self.latest.clear();
    }

    pub fn free_some(&mut self) -> bool {
        self.latest.extract_if(|_, _| true).next().is_some()
            || self.pasts.extract_if(|_, _| true).next().is_some()
    }

    /// Keeps up with `simulation`, and notes the process that is to act next. `last` is the step
    /// that it is heading for. Returns whether that has been taken.
    pub fn keep_up(
        &mut self,
        simulation: &Simulation,
        history: &History,
        last: &Range<u64>,
    ) -> bool {
        let step = |index| history.get(index).map(|record| record.step);
        while step(self.records.end).is_some_and(|step| step <= simulation.steps()) {
            history.lane_of(self.records.end).and_then(|lane| self.latest.remove(&lane));
            self.records.end += 1;
        }
        let next = self.records.end;
        if next >= last.end {
            return true;
        }
        let is_noted = self.steps.back().is_some_and(|(record, _)| *record == next);
        if next < last.start && last.end - next > self.reach() {
            self.skip_to(next);
        } else if step(next) == Some(simulation.steps() + 1)
            && let Some(lane) = history.lane_of(next).filter(|_| !is_noted)
        {
            self.note(simulation, lane);
        }
        false
    }

    fn note(&mut self, simulation: &Simulation, lane: usize) {
        let (record, before) = (self.records.end, self.read(simulation, lane));
        let past = match self.pasts.entry(lane) {
            Occupied(past) => {
                let past = past.into_mut();
                self.bytes -= past.bytes();
                past.push(record, before);
                past
            }
            Vacant(place) => place.insert(Past::new(record, before)),
        };
        (self.bytes, self.usual_bytes) = (self.bytes + past.bytes(), past.newest_bytes);
        while let Some((old, lane)) =
            self.steps.pop_front_if(|(old, _)| self.bytes > MAX_BYTES || record - *old > MAX_NOTED)
            && let Occupied(mut past) = self.pasts.entry(lane)
        {
            (self.records.start, self.bytes) = (old + 1, self.bytes - past.get().bytes());
            match past.get_mut().pop() {
                true => self.bytes += past.get().bytes(),
                false => drop(past.remove()),
            }
        }
        self.steps.push_back((record, lane));
    }

    /// A process as it is now.
    pub fn read(&mut self, simulation: &Simulation, lane: usize) -> Rc<Snapshot> {
        if self.latest.len() > MAX_LATEST {
            self.latest.clear();
        }
        let read = || {
            let snapshot = Snapshot::of(&simulation.process_at(lane), simulation.setup());
            for (protocol, _, state) in snapshot.parts() {
                self.shapes.learn(Path::of(protocol), state);
            }
            Rc::new(snapshot)
        };
        self.latest.entry(lane).or_insert_with(read).clone()
    }
}
