//! Lets the interface step through a run without ever waiting for a program.
//!
//! A step cannot be left in the middle. But a run is a pure function, so another thread makes the
//! same run a few steps ahead, and does the waiting. The replies are then in the memo.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

use super::launch::is_program;
use super::reply::Reply;
use crate::lanes::{Setup, Simulation, Time};
use crate::script::sandbox::interrupt_when;

const STEPS_AHEAD: usize = 16;
const PATIENCE: Duration = Duration::from_millis(1);
/// A step that takes longer is worth telling the user about.
const LATE: Duration = Duration::from_millis(100);
/// A call that nobody needs any more is left so many looks, as ending it costs a new start.
const GRACE_LOOKS: u32 = 10;

thread_local! {
    /// On a thread that prefetches, the replies of its step so far.
    static HEARD: RefCell<Option<Vec<Arc<Reply>>>> = const { RefCell::new(None) };
}

pub(super) fn note(reply: &Arc<Reply>) {
    HEARD.with_borrow_mut(|heard| heard.iter_mut().for_each(|all| all.push(reply.clone())));
}

/// A step, or with the number 0 the setting up.
struct Step {
    number: u64,
    /// The memo keeps a reply for as long as it is held here.
    _replies: Vec<Arc<Reply>>,
}

/// Goes ahead of one simulation. The default is for one that may wait, or has no program.
#[derive(Default)]
pub(crate) struct Prefetcher {
    /// Until the thread has ended.
    steps: Option<Receiver<Step>>,
    latest: Option<Step>,
    awaited_since: Option<Instant>,
    /// The thread goes on while this lives.
    _token: Arc<()>,
}

impl Prefetcher {
    pub fn new(setup: &Setup) -> Self {
        if !setup.scenario().scripts.iter().any(|script| is_program(script.as_ref())) {
            return Self::default();
        }
        let ((sender, steps), token) = (sync_channel(STEPS_AHEAD), Arc::new(()));
        let (setup, needed, mut looks) = (setup.clone(), Arc::downgrade(&token), 0);
        // Without the thread the run is the same, and only the keys wait.
        let _ = thread::Builder::new().spawn(move || {
            interrupt_when(move || {
                looks += u32::from(needed.strong_count() == 0);
                looks > GRACE_LOOKS
            });
            run_ahead(&setup, &sender);
        });
        Self { steps: Some(steps), _token: token, ..Self::default() }
    }

    /// Whether `simulation` can take one step without waiting; with none, whether it can be set up.
    pub fn is_ready(&mut self, simulation: Option<&Simulation>) -> bool {
        let wanted = simulation.map_or(0, |simulation| simulation.steps() + 1);
        while let Some(steps) = &self.steps
            && self.latest.as_ref().is_none_or(|step| step.number < wanted)
        {
            self.awaited_since.get_or_insert_with(Instant::now);
            match steps.recv_timeout(PATIENCE) {
                Ok(step) => self.latest = Some(step),
                Err(RecvTimeoutError::Disconnected) => self.steps = None,
                Err(RecvTimeoutError::Timeout) => return false,
            }
        }
        self.awaited_since = None;
        true
    }

    /// Whether it has not been ready for some time.
    pub fn is_late(&self) -> bool {
        self.awaited_since.is_some_and(|since| since.elapsed() > LATE)
    }
}

fn run_ahead(setup: &Setup, steps: &SyncSender<Step>) {
    let report = |number| {
        let _replies = HEARD.replace(Some(Vec::new())).unwrap_or_default();
        steps.send(Step { number, _replies }).err()
    };
    HEARD.set(Some(Vec::new()));
    let simulation = Simulation::new(setup);
    if let (None, Ok(mut simulation)) = (report(0), simulation) {
        // The other simulation finds the same halt.
        let _ = simulation.drive(Time::NEVER, 1, |simulation| report(simulation.steps()));
    }
}
