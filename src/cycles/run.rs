//! A run from the outside: a stream of events that is computed as it is read.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::path::PathBuf;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use super::error::{Error, Result};
use super::stats::Histogram;

pub(super) type Task<'a> = Pin<Box<dyn Future<Output = Result> + 'a>>;
pub(super) type Outbox = Rc<RefCell<VecDeque<Event>>>;

/// Something that happened in a [`Run`]. Its texts are raw: make them printable before showing.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// A slice of work is done, with nothing to tell.
    Busy,
    /// An experiment begins. They count from 1.
    Experiment(u32),
    /// The initializers are done, or one more cycle, or under the event engine a stretch of time.
    Cycle(Snapshot),
    /// A line of PeerSim's standard output.
    Line(String),
    /// A line for standard error.
    Warning(String),
    /// A figure from an observer.
    Record(Record),
    /// A file that a component wants written.
    File {
        /// Where, relative to the working directory.
        path: PathBuf,
        /// Its whole content.
        text: String,
    },
}

/// The network between two cycles.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    /// The experiment, from 1.
    pub experiment: u32,
    /// The cycle or time that comes next. Nothing of it has run yet.
    pub cycle: i64,
    /// The number of nodes that are up or down.
    pub size: usize,
    /// The number of nodes that are up.
    pub up: usize,
    /// The nodes' values, if [asked for](super::Experiment::watch) and there are any.
    pub histogram: Option<Histogram>,
}

/// One figure from an observer: a row of the CSV, a point of a chart.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// The experiment, from 1.
    pub experiment: u32,
    /// The cycle or time of the observation. For a `FINAL` run, the first that was not reached.
    pub cycle: i64,
    /// The observer's key, such as `control.avg`.
    pub observer: String,
    /// What was measured, such as `mean` or `variance`.
    pub statistic: String,
    /// The figure, which may be infinite or NaN.
    pub value: f64,
}

/// A running experiment. Each call of `next` does at most one short slice of work.
///
/// To play, read events until time is up. To step, read up to an [`Event::Cycle`]. An error is
/// the last item.
pub struct Run {
    pub(super) engine: Option<Task<'static>>,
    pub(super) outbox: Outbox,
    pub(super) error: Option<Error>,
}

impl Iterator for Run {
    type Item = Result<Event>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.outbox.borrow().is_empty()
            && let Some(engine) = &mut self.engine
            && let Poll::Ready(end) = engine.as_mut().poll(&mut Context::from_waker(Waker::noop()))
        {
            (self.engine, self.error) = (None, end.err());
        }
        match self.outbox.borrow_mut().pop_front() {
            Some(event) => Some(Ok(event)),
            None if self.engine.is_some() => Some(Ok(Event::Busy)),
            None => self.error.take().map(Err),
        }
    }
}
