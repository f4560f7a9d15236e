//! A history of only the end of a run, for a picture of its last moment.

use std::collections::VecDeque;

use super::note::Link;
use super::store::{History, weigh};
use crate::lanes::Entry;

/// In MiB: about as many records as such a picture looks back on.
const MAX_MIB: u64 = 32;

/// Holds the latest entries back, since indexing one costs more than all else that is done with it.
#[derive(Default)]
pub struct Tail {
    entries: VecDeque<Entry>,
    records: usize,
    bytes: usize,
}

impl Tail {
    /// `history` only takes note of the entries that are too old.
    pub fn push(&mut self, entry: Entry, history: &mut History) {
        let most = (history.setup().view().max_trace_mib.min(MAX_MIB) as usize) << 20;
        self.records += usize::from(matches!(entry, Entry::Record(_)));
        self.bytes += bytes(&entry);
        self.entries.push_back(entry);
        while let Some(old) = self.entries.pop_front_if(|_| self.bytes > most && self.records > 1) {
            self.bytes -= bytes(&old);
            if let Entry::Record(record) = old {
                self.records -= 1;
                history.skip(record);
            }
        }
    }

    pub fn finish(self, history: &mut History) {
        self.entries.into_iter().for_each(|entry| history.push(entry));
    }
}

fn bytes(entry: &Entry) -> usize {
    if let Entry::Record(record) = entry { weigh(record, Link::None) } else { size_of::<Entry>() }
}
