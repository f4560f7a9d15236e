//! Happened-before, worked out from the trace, so that it needs no vector time.

use std::ops::Range;

use super::note::{Link, Note};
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
    /// For each lane, one more than the index of its last record in the past. 0 if it has none.
    past: Vec<u64>,
    /// The same for its first in the future.
    future: Vec<u64>,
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
        let mut cone = Self::new(history, origin, indices.start.min(origin)..origin + 1, &[lane]);
        cone.future[lane] = origin + 1;
        for (index, lane, send) in receipts(history, origin..indices.end) {
            let sender = history.notes[send].lane as usize;
            if cone.future[lane] == 0
                && cone.first_future(sender).is_some_and(|first| first <= send)
            {
                cone.future[lane] = index + 1;
            }
        }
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
        self.past[lane].checked_sub(1)
    }

    pub fn first_future(&self, lane: usize) -> Option<u64> {
        self.future[lane].checked_sub(1)
    }

    /// With the past of `lanes` among the `scanned` records, and no future.
    fn new(history: &History, origin: u64, scanned: Range<u64>, lanes: &[usize]) -> Self {
        let mut past = vec![0; history.lanes()];
        for &lane in lanes {
            past[lane] = history.previous_on_lane(lane, origin + 1).map_or(0, |last| last + 1);
        }
        for (index, lane, send) in receipts(history, scanned).rev() {
            if index < past[lane] {
                let sender = &mut past[history.notes[send].lane as usize];
                *sender = (send + 1).max(*sender);
            }
        }
        Self { origin, past, future: vec![0; history.lanes()] }
    }
}

/// The messages that are both sent and received among `indices`: each receipt, with its lane and
/// the record that sent it.
fn receipts(
    history: &History,
    indices: Range<u64>,
) -> impl DoubleEndedIterator<Item = (u64, usize, u64)> {
    indices.clone().filter_map(move |index| {
        let Note { lane, link: Link::Receive { back, .. }, .. } = history.notes[index] else {
            return None;
        };
        let send = index - u64::from(back);
        (send >= indices.start).then_some((index, lane as usize, send))
    })
}
