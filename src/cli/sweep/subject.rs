//! What a sweep needs of the file that it runs.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicBool;

use eyre::Result;

use super::grid::Grid;
use crate::cli::pipe::Unread;
use crate::cycles::Record;

/// A file that can be swept.
pub trait Subject: Sync {
    /// A combination that has been checked.
    type Ready;

    /// Whether its records have an experiment, a cycle and an observer.
    const HAS_CYCLES: bool;

    fn title(&self) -> String;

    /// Whether it runs by events, so that a record's cycle is a time.
    fn has_events(&self) -> bool {
        false
    }

    fn prepare(&self, grid: &Grid, combination: u64) -> Result<Self::Ready>;

    fn unread<'a>(&'a self, ready: &'a Self::Ready) -> Unread<'a>;

    /// The seed of a combination's `nth` run.
    fn seed(&self, ready: &Self::Ready, nth: u64) -> u64;

    /// Does one run, and hands its records to `take`. It may give up once it is `abandoned`.
    fn run(
        &self,
        ready: &Self::Ready,
        seed: u64,
        abandoned: &AtomicBool,
        take: impl FnMut(Record) -> Result<()>,
    ) -> Result<Remarks>;
}

/// What the user must hear of some runs, besides their figures.
#[derive(Default)]
pub struct Remarks {
    pub warnings: BTreeSet<String>,
    /// How many broke a property.
    pub violated: u64,
    /// How many ended with messages in flight.
    pub cut_short: u64,
}

impl Remarks {
    pub fn add(&mut self, other: Self) {
        self.warnings.extend(other.warnings);
        self.violated += other.violated;
        self.cut_short += other.cut_short;
    }
}
