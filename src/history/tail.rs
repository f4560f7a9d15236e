//! A history of only the end of a run, for a picture of its last moment.

use std::collections::VecDeque;

use super::note::Link;
use super::store::{History, weigh};
use crate::lanes::{Entry, Setup};

/// In MiB: about as many records as such a picture looks back on.
const MAX_MIB: u64 = 32;

/// Holds the latest entries back, since indexing one costs more than all else that is done with it.
pub struct Tail {
    history: History,
    entries: VecDeque<Entry>,
    records: usize,
    bytes: usize,
    max_bytes: usize,
}

impl Tail {
    pub fn new(setup: &Setup) -> Self {
        let max_bytes = (setup.view().max_trace_mib.min(MAX_MIB) as usize) << 20;
        Self {
            history: History::new(setup),
            entries: VecDeque::new(),
            records: 0,
            bytes: 0,
            max_bytes,
        }
    }

    pub fn push(&mut self, entry: Entry) {
        self.records += usize::from(matches!(entry, Entry::Record(_)));
        self.bytes += bytes(&entry);
        self.entries.push_back(entry);
        while let Some(old) =
            self.entries.pop_front_if(|_| self.bytes > self.max_bytes && self.records > 1)
        {
            self.bytes -= bytes(&old);
            if let Entry::Record(record) = old {
                self.records -= 1;
                self.history.skip(record);
            }
        }
    }

    pub fn finish(mut self) -> History {
        self.entries.into_iter().for_each(|entry| self.history.push(entry));
        self.history
    }
}

fn bytes(entry: &Entry) -> usize {
    if let Entry::Record(record) = entry { weigh(record, Link::None) } else { size_of::<Entry>() }
}
