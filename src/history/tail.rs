//! A history of only the end of a run, for a picture of its last moment.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::note::Link;
use super::states::MAX_NOTED;
use super::store::{History, weigh};
use crate::lanes::{Course, Entry, Packet, PacketId, Record, What};
use crate::sort::sorted;

/// In MiB, for records that are very large.
const MAX_MIB: u64 = 32;

/// Holds the latest records back, since indexing one costs more than all else that is done with it.
#[derive(Default)]
pub struct Tail {
    records: VecDeque<Record>,
    bytes: usize,
    /// The latest news of each copy that has not ended, and its place in the order of departures.
    flying: Option<FxHashMap<PacketId, (Packet, u64)>>,
    departures: u64,
}

impl Tail {
    /// One that also follows the messages in flight, however long ago they were sent.
    pub fn with_flights() -> Self {
        Self { flying: Some(FxHashMap::default()), ..Self::default() }
    }

    /// `history` only takes note of the records that are too old.
    pub fn push(&mut self, entry: Entry, history: &mut History) {
        self.follow(&entry);
        let Entry::Record(record) = entry else { return };
        let most = (history.setup().view().max_trace_mib.min(MAX_MIB) as usize) << 20;
        self.bytes += weigh(&record, Link::None);
        // The picture shows the last step, and a replay learns the shapes of states on its way there.
        while let Some(old) = self.records.front()
            && (self.bytes > most
                || self.records.len() as u64 > MAX_NOTED && old.step < record.step)
            && let Some(old) = self.records.pop_front()
        {
            self.bytes -= weigh(&old, Link::None);
            history.skip(old);
        }
        self.records.push_back(record);
    }

    fn follow(&mut self, entry: &Entry) {
        let Some(flying) = &mut self.flying else { return };
        match entry {
            Entry::Packet(news) if news.course == Course::Vanished => _ = flying.remove(&news.id),
            Entry::Packet(news) => {
                let nth = flying.get(&news.id).map_or(self.departures, |(_, nth)| *nth);
                flying.insert(news.id, (news.clone(), nth));
                self.departures += 1;
            }
            Entry::Record(record) => {
                if let What::Receive { message, copy, .. } | What::Lose { message, copy, .. } =
                    &record.what
                    && let Some(to) = record.pid()
                {
                    flying.remove(&PacketId { message: message.envelope.id, to, copy: *copy });
                }
            }
        }
    }

    pub fn finish(self, history: &mut History) {
        self.records.into_iter().for_each(|record| history.push(Entry::Record(record)));
        let Some(flying) = self.flying else { return };
        let shown = flying.into_values().filter(|(packet, _)| packet.course == Course::Shown);
        let planned = shown.map(|(packet, nth)| {
            let due = history.plan.arrival(packet.id).map_or(packet.due, |due| due.min(packet.due));
            (Packet { due, ..packet }, nth)
        });
        let by_due = sorted(planned, |(packet, nth)| (packet.due, *nth));
        history.flying_at_end = Some(by_due.into_iter().map(|(packet, _)| packet).collect());
    }
}
