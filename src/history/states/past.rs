//! How one process stood before each of its latest steps.

use std::collections::VecDeque;
use std::rc::Rc;

use super::patch::Patch;
use super::snapshot::Snapshot;
use crate::value::Value;

/// A snapshot without its states, which are a patch to those of the next.
struct Earlier {
    rest: Snapshot,
    patch: Patch,
}

impl Earlier {
    fn bytes(&self) -> usize {
        self.rest.bytes() + self.patch.bytes()
    }
}

/// A snapshot, and the first record of the step that followed it.
type Before<T> = (u64, T);

pub struct Past {
    earlier: VecDeque<Before<Earlier>>,
    newest: Before<Rc<Snapshot>>,
    pub newest_bytes: usize,
    earlier_bytes: usize,
    /// The last two that were restored, which is what a frame asks for again and again.
    restored: VecDeque<Before<Rc<Snapshot>>>,
}

impl Past {
    pub fn new(record: u64, before: Rc<Snapshot>) -> Self {
        let (earlier, restored, newest_bytes) = (VecDeque::new(), VecDeque::new(), before.bytes());
        Self { earlier, newest: (record, before), newest_bytes, earlier_bytes: 0, restored }
    }

    pub fn push(&mut self, record: u64, before: Rc<Snapshot>) {
        self.newest_bytes = before.bytes();
        let (record, old) = std::mem::replace(&mut self.newest, (record, before));
        let patch = Patch::between(&self.newest.1.states, &old.states);
        let rest = Snapshot { states: Value::Nothing, ..Rc::unwrap_or_clone(old) };
        let earlier = Earlier { rest, patch };
        self.earlier_bytes += earlier.bytes();
        self.earlier.push_back((record, earlier));
    }

    /// Forgets the oldest step. Returns false if that was the only one.
    pub fn pop(&mut self) -> bool {
        self.earlier.pop_front().inspect(|(_, old)| self.earlier_bytes -= old.bytes()).is_some()
    }

    pub fn bytes(&self) -> usize {
        self.earlier_bytes + self.newest_bytes
    }

    /// The process before its first step from the record `records` on, perhaps without its states.
    pub fn outline(&self, records: u64) -> Option<&Snapshot> {
        let earlier = self.earlier.get(self.place(records)).map(|(_, earlier)| &earlier.rest);
        earlier.or((records <= self.newest.0).then_some(&*self.newest.1))
    }

    /// The same, whole.
    pub fn snapshot(&mut self, records: u64) -> Option<Rc<Snapshot>> {
        let place = self.place(records);
        let Some(&(record, Earlier { ref rest, .. })) = self.earlier.get(place) else {
            return (records <= self.newest.0).then(|| self.newest.1.clone());
        };
        let known = self.restored.iter().filter(|(later, _)| *later >= record);
        let (later, known) = known.min_by_key(|(later, _)| *later).unwrap_or(&self.newest);
        if *later == record {
            return Some(known.clone());
        }
        let mut states = known.states.clone();
        let between = self.earlier.range(place..self.place(*later)).rev();
        between.for_each(|(_, earlier)| earlier.patch.apply(&mut states));
        let snapshot = Rc::new(Snapshot { states, ..rest.clone() });
        self.restored.truncate(1);
        self.restored.push_front((record, snapshot.clone()));
        Some(snapshot)
    }

    fn place(&self, records: u64) -> usize {
        self.earlier.partition_point(|(record, _)| *record < records)
    }
}
