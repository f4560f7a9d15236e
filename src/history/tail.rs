//! A history of only the end of a run, for a picture of its last moment.

use std::collections::VecDeque;

use super::note::Link;
use super::states::MAX_NOTED;
use super::store::{History, weigh};
use crate::lanes::Entry;

/// In MiB, for records that are very large.
const MAX_MIB: u64 = 32;

/// Holds the latest records back, since indexing one costs more than all else that is done with it.
#[derive(Default)]
pub struct Tail {
    entries: VecDeque<Entry>,
    bytes: usize,
    has_packets: bool,
}

impl Tail {
    /// One that also tells the history of the messages in flight.
    pub fn with_packets() -> Self {
        Self { has_packets: true, ..Self::default() }
    }

    /// `history` only takes note of the records that are too old.
    pub fn push(&mut self, entry: Entry, history: &mut History) {
        let Entry::Record(record) = &entry else {
            return self.entries.extend(self.has_packets.then_some(entry));
        };
        let most = (history.setup().view().max_trace_mib.min(MAX_MIB) as usize) << 20;
        self.bytes += weigh(record, Link::None);
        // The picture shows the last step, and a replay learns the shapes of states on its way there.
        let is_recent = |old: &Entry, count: usize| matches!(old, Entry::Record(old) if count as u64 <= MAX_NOTED || old.step == record.step);
        while let Some(old) = self.entries.front()
            && (self.bytes > most || !is_recent(old, self.entries.len()))
            && let Some(old) = self.entries.pop_front()
        {
            match old {
                Entry::Record(old) => {
                    self.bytes -= weigh(&old, Link::None);
                    history.skip(old);
                }
                packet => history.push(packet),
            }
        }
        self.entries.push_back(entry);
    }

    pub fn finish(self, history: &mut History) {
        self.entries.into_iter().for_each(|entry| history.push(entry));
    }
}
