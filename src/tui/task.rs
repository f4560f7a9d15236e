//! Work on another thread, so that the keys keep working: reading a scenario, or writing an export.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use super::labels::Outcome;

/// As much as the main thread has.
const STACK_BYTES: usize = 8 << 20;

/// Dropping it cancels it.
pub struct Task<T> {
    outcome: Arc<Mutex<Option<T>>>,
    /// One comes with the outcome, and before that now and then while a script takes long.
    signals: Receiver<()>,
    is_cancelled: Arc<AtomicBool>,
    /// Whether dropping it also waits until it has tidied up.
    pub must_end: bool,
}

impl<T: Send + 'static> Task<T> {
    /// `work` is given the flag that cancels it. Scripts heed that of themselves.
    pub fn start(work: impl FnOnce(&AtomicBool) -> T + Send + 'static) -> Outcome<Self> {
        let (sender, signals) = channel();
        let (outcome, is_cancelled, must_end) = Default::default();
        let task = Self { outcome, signals, is_cancelled, must_end };
        let (outcome, flag) = (task.outcome.clone(), task.is_cancelled.clone());
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            let (waiting, listener) = (sender.clone(), flag.clone());
            crate::script::interrupt_when(move || {
                waiting.send(()).is_err() || listener.load(Relaxed)
            });
            let done = work(&flag);
            *outcome.lock().expect("nothing panics with the lock") = Some(done);
            let _ = sender.send(());
        });
        worker.map(|_| task).map_err(|why| why.to_string())
    }

    /// Waits for the outcome, but for a script not much longer than `patience`.
    pub fn wait(&self, patience: Duration) -> Option<T> {
        let began = Instant::now();
        loop {
            self.signals.recv().expect("only a panic ends the thread without a word");
            let outcome = self.outcome();
            if outcome.is_some() || began.elapsed() >= patience {
                return outcome;
            }
        }
    }

    pub fn outcome(&self) -> Option<T> {
        self.outcome.lock().ok()?.take()
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.is_cancelled.store(true, Relaxed);
        while self.must_end && self.signals.recv().is_ok() {}
    }
}
