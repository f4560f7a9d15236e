//! Where each lane lies, and how it stood at any cursor.

use std::ops::Range;

use super::note::{Cursor, Moment};
use super::stages::Stage;
use super::store::History;
use super::words::name_of;
use crate::graph::Order;
use crate::lanes::{Clock, Clocks, LocalTime, Millis, Pid, Time};

impl History {
    /// How many there are.
    pub fn lanes(&self) -> usize {
        self.setup().pids().len()
    }

    pub fn pid(&self, lane: usize) -> Pid {
        self.setup().pids()[lane]
    }

    pub fn name(&self, lane: usize) -> String {
        self.name_of(self.pid(lane))
    }

    pub fn name_of(&self, pid: Pid) -> String {
        name_of(self.setup(), pid)
    }

    /// The stage that a lane is in once so many `records` have happened.
    pub fn stage(&self, lane: usize, records: u64) -> Stage {
        self.stages.stage(self.setup(), lane, records)
    }

    /// The place of each lane in all pictures. On a graph, neighbours are near each other.
    pub fn order(&self) -> &Order {
        self.links.order(self.lanes())
    }

    /// The place of a process in the [order](Self::order).
    pub fn place_of(&self, pid: Pid) -> Option<usize> {
        self.setup().index_of(pid).map(|lane| self.order().place(lane))
    }

    /// The process at a place in the [order](Self::order).
    pub fn pid_at(&self, place: usize) -> Pid {
        self.pid(self.order().node(place))
    }

    /// Where a kept record lies.
    pub fn moment(&self, index: u64) -> Moment {
        Moment { records: index + 1, time: self.records[index].time, slot: self.notes[index].slot }
    }

    /// The clocks and the status of a lane at `cursor`.
    pub fn clocks_at(&self, lane: usize, cursor: Cursor) -> Clocks {
        let stage = self.stage(lane, cursor.records);
        let latest = self.previous_on_lane(lane, cursor.records);
        let (lamport, vector) = match latest.and_then(|index| self.records[index].clocks.as_ref()) {
            Some(clocks) => (clocks.lamport, clocks.vector.clone()),
            None => self.stages.forgotten.get(lane).cloned().unwrap_or_default(),
        };
        let zeros = || self.settings().vector_time.then(|| vec![0; self.lanes()].into());
        let local = stage.clock.read(cursor.time.max(stage.since.time));
        let (pid, vector) = (self.pid(lane), vector.or_else(zeros));
        Clocks { pid, local, lamport, vector, status: stage.status }
    }

    /// When a lane's clock will reach `deadline`, if it goes on as at `cursor`.
    pub fn due(&self, lane: usize, deadline: LocalTime, cursor: Cursor) -> Time {
        self.stage(lane, cursor.records).clock.reaches(deadline).max(cursor.time)
    }

    /// How far a lane's clock is ahead of global time during `times`, as the corners of a line.
    ///
    /// Where the clock is set, two corners have the same time. Nothing after `cursor` is included,
    /// and of more than `most` changes only every nth.
    pub fn clock_errors(
        &self,
        lane: usize,
        times: Range<Time>,
        cursor: Cursor,
        most: usize,
    ) -> Vec<(Time, Millis)> {
        let (start, end) = (times.start.max(self.kept_since()), times.end.min(cursor.time));
        if end < start {
            return Vec::new();
        }
        let indices = self.index_at(start)..self.index_at(end + 1).min(cursor.records);
        let error = |clock: &Clock, time: Time| (time, clock.read(time).0 - time.0);
        let mut clock = self.stage(lane, indices.start).clock;
        let mut corners = vec![error(&clock, start)];
        for stage in self.stages.changes(lane, indices, most) {
            corners
                .extend([error(&clock, stage.since.time), error(&stage.clock, stage.since.time)]);
            clock = stage.clock;
        }
        corners.push(error(&clock, end));
        corners.dedup();
        corners
    }
}
