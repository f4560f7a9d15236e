//! Following a search from another thread, and why it may end without a result.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use crate::lanes::{Halt, Problem};

/// How many steps run between two looks at whether the search was cancelled. A script's can be slow.
pub(super) const SLICE_STEPS: u64 = 64;

/// Lets another thread follow a search, and stop it.
#[derive(Debug, Default)]
pub struct Progress {
    pub(super) tried: AtomicU64,
    pub(super) is_shrinking: AtomicBool,
    pub(super) lengthening: AtomicU64,
    depth: AtomicU64,
    is_cancelled: AtomicBool,
}

impl Progress {
    /// How many seeds have been tried, or how many states [`explore`](crate::explore) has found.
    pub fn tried(&self) -> u64 {
        self.tried.load(Relaxed)
    }

    /// By what factor a second search has multiplied `sim.seconds`. It is 0 unless one has begun.
    pub(crate) fn lengthening(&self) -> u64 {
        self.lengthening.load(Relaxed)
    }

    /// How many steps deep `explore` has come.
    pub fn depth(&self) -> u64 {
        self.depth.load(Relaxed)
    }

    /// Whether a failure has been found, and is being made smaller.
    pub fn is_shrinking(&self) -> bool {
        self.is_shrinking.load(Relaxed)
    }

    /// Makes the search end soon, with [`Error::Cancelled`] or with a run that is not yet small.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Relaxed);
    }

    pub(crate) fn count(&self, states: u64) {
        self.tried.store(states, Relaxed);
    }

    pub(crate) fn reach(&self, depth: u64) {
        self.depth.store(depth, Relaxed);
    }

    /// Threads for the search, on which cancelling also ends a script's call. 0 is one for each core.
    pub(crate) fn pool(
        self: &Arc<Self>,
        threads: usize,
    ) -> Result<ThreadPool, ThreadPoolBuildError> {
        let shared = self.clone();
        let listen = move |_| {
            let progress = shared.clone();
            crate::script::interrupt_when(move || progress.is_cancelled());
        };
        ThreadPoolBuilder::new().num_threads(threads).start_handler(listen).build()
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Relaxed)
    }

    pub(super) fn cancellation(&self) -> Option<Error> {
        self.is_cancelled().then_some(Error::Cancelled)
    }
}

/// Why a search has no result.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A pass would mean nothing.
    #[error("nothing to check: no protocol in this scenario declares a property")]
    NoProperties,
    /// Its steps would not fit the runs of other seeds.
    #[error(
        "nothing to search: this scenario chooses its steps by hand, with {0}. `run` tests the properties on those steps; for a search, take that out"
    )]
    ByHand(&'static str),
    /// No run failed, but none could have.
    #[error("nothing was checked: {0}")]
    NothingTested(String),
    /// A failure did not come back when its run was repeated.
    #[error(
        "seed {0} failed, but not when it was run again: the protocol depends on something other than the scenario and the seed"
    )]
    NotRepeatable(u64),
    /// The scenario is not valid.
    #[error(transparent)]
    Invalid(#[from] Problem),
    /// The scenario does not run, even without faults.
    #[error(transparent)]
    Halted(#[from] Halt),
    /// [`Progress::cancel`] was called.
    #[error("the search was cancelled")]
    Cancelled,
}
