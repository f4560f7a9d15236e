//! What a sweep needs of the file that it runs.

use std::sync::atomic::AtomicBool;

use eyre::Result;

use super::grid::Grid;
use super::pick::{Clock, Figure};
use crate::cli::pipe::Unread;
use crate::scenario::Needs;

/// What gets the figures of a run.
pub type Take<'a> = &'a mut dyn FnMut(Figure) -> Result<()>;

type Prepare = dyn Fn(&Grid, u64) -> Result<Box<dyn Combination>> + Sync;

/// A file that is swept, and the runs to make of it.
pub struct Subject {
    pub title: String,
    /// None if its figures have no experiment, cycle or observer.
    pub clock: Option<Clock>,
    pub grid: Grid,
    /// Its content, without comments or layout, and the files that it names.
    pub inputs: Box<dyn Fn() -> (String, Needs) + Sync>,
    /// Checks a combination.
    pub prepare: Box<Prepare>,
}

/// A subject with one value for each varied key.
pub trait Combination {
    fn unread(&self) -> Unread<'_>;

    /// The seed of its `nth` run.
    fn seed(&self, nth: u64) -> u64;

    /// Does that run, and returns its warnings. It may give up once it is `abandoned`.
    fn run(&self, nth: u64, abandoned: &AtomicBool, take: Take) -> Result<Vec<String>>;
}
