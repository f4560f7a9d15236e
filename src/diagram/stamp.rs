//! The logical time that is written at an event.

use itertools::Itertools;

use super::view::{Stamps, View};
use crate::history::{Cursor, History, shorten};
use crate::lanes::Time;

const MAX_WIDTH: usize = 32;

impl View {
    /// None unless stamps are on, and the record changed the time that they show.
    pub fn stamp(&self, history: &History, record: u64) -> Option<String> {
        let lane = history.lane_of(record).filter(|_| self.stamps != Stamps::Off)?;
        let clocks = history.records[record].clocks.as_ref()?;
        let before = history.clocks_at(lane, Cursor { time: Time(0), records: record });
        let has_ticked = before.lamport != clocks.lamport;
        match (self.stamps, &clocks.vector) {
            (Stamps::Vector, Some(vector)) => {
                (before.vector != clocks.vector).then(|| vector_text(vector))
            }
            // As wide as a vector of single digits, so that it suits either clock and betrays nothing.
            (Stamps::Blank, vector) => has_ticked.then(|| {
                let entries =
                    vector.as_ref().map_or(0, |vector| vector.len()).clamp(2, MAX_WIDTH / 4);
                format!("[{}]", " ".repeat(2 * entries - 1))
            }),
            _ => has_ticked.then(|| clocks.lamport.to_string()),
        }
    }
}

pub fn vector_text(vector: &[u64]) -> String {
    shorten(format_args!("({})", vector.iter().format(",")), MAX_WIDTH)
}
