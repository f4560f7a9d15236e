//! Happened-before, worked out from the trace, so that it needs no vector time.

use std::ops::Range;

use super::note::Link;
use super::store::History;

/// How a record stands to the origin of a [`Cone`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// It may have influenced the origin.
    Past,
    /// It is the origin.
    Itself,
    /// The origin may have influenced it.
    Future,
    /// Neither can know of the other. So is every record that has no lane.
    Concurrent,
}

/// The causal past and future of one record.
///
/// On each lane the past is everything up to some record, and the future everything from some
/// record on, so those two are all that is kept.
pub struct Cone {
    origin: u64,
    scanned: Range<u64>,
    /// For each lane, how many of the scanned records, from the first, reach to its last in the past.
    past: Vec<u32>,
    /// The same, from the last scanned record back to the lane's first in the future.
    future: Vec<u32>,
}

impl Cone {
    /// The cone of a record, which only knows about `indices` and costs no more than it takes to
    /// get there. A loss stands for its message's sending.
    pub fn within(history: &History, record: u64, indices: Range<u64>) -> Self {
        let origin = match history.notes.get(record).map(|note| note.link) {
            Some(Link::Lose { back, .. }) => record - u64::from(back),
            _ => record,
        };
        let Some(lane) = history.lane_of(origin) else {
            return Self::new(history, origin, 0..0, &[]);
        };
        let scanned = indices.start.min(origin)..indices.end.max(origin + 1);
        let mut cone = Self::new(history, origin, scanned, &[lane]);
        cone.trace_forward(history, lane);
        cone
    }

    /// Only the past: all that could have led to how `lanes` stood just after the record `origin`.
    pub fn past_of(history: &History, origin: u64, lanes: &[usize]) -> Self {
        Self::new(history, origin, history.indices().start..origin + 1, lanes)
    }

    /// How the record `index` stands to the origin.
    pub fn relation(&self, history: &History, index: u64) -> Relation {
        match history.lane_of(index) {
            Some(_) if index == self.origin => Relation::Itself,
            Some(lane) if self.last_past(lane).is_some_and(|last| index <= last) => Relation::Past,
            Some(lane) if self.first_future(lane).is_some_and(|first| index >= first) => {
                Relation::Future
            }
            _ => Relation::Concurrent,
        }
    }

    pub fn last_past(&self, lane: usize) -> Option<u64> {
        self.past[lane].checked_sub(1).map(|offset| self.scanned.start + u64::from(offset))
    }

    pub fn first_future(&self, lane: usize) -> Option<u64> {
        (self.future[lane] > 0).then(|| self.scanned.end - u64::from(self.future[lane]))
    }

    /// With the past of `lanes`, and no future.
    fn new(history: &History, origin: u64, scanned: Range<u64>, lanes: &[usize]) -> Self {
        let (start, mut past) = (scanned.start, vec![0; history.lanes()]);
        let count = |index: u64| (index + 1 - start) as u32;
        for &lane in lanes {
            past[lane] = history.previous_on_lane(lane, origin + 1).map_or(0, count);
        }
        for index in (start..scanned.end.min(origin + 1)).rev() {
            if let Some((lane, send)) = receipt(history, index)
                && count(index) <= past[lane]
                && send >= start
            {
                let sender = &mut past[history.notes[send].lane as usize];
                *sender = count(send).max(*sender);
            }
        }
        Self { origin, scanned, past, future: vec![0; history.lanes()] }
    }

    fn trace_forward(&mut self, history: &History, lane: usize) {
        let end = self.scanned.end;
        let count = |index: u64| (end - index) as u32;
        self.future[lane] = count(self.origin);
        for index in self.origin..end {
            if let Some((lane, send)) = receipt(history, index)
                && self.future[lane] == 0
                && send >= self.origin
                && count(send) <= self.future[history.notes[send].lane as usize]
            {
                self.future[lane] = count(index);
            }
        }
    }
}

/// The lane of a record that receives a message, and the record that sent it.
fn receipt(history: &History, index: u64) -> Option<(usize, u64)> {
    let note = &history.notes[index];
    match note.link {
        Link::Receive { back, .. } => Some((note.lane as usize, index - u64::from(back))),
        _ => None,
    }
}
