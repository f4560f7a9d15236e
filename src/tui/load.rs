//! A scenario that is read on another thread, since that starts its programs.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::{Duration, Instant};

use super::labels::Outcome;
use crate::scenario::{Document, Error};

/// As much as the main thread has.
const STACK_BYTES: usize = 8 << 20;

pub type Read = Arc<dyn Fn() -> Result<Document, Error> + Send + Sync>;

/// Dropping it cancels it. Until the outcome, a `None` comes now and then while a script takes long.
pub struct Load(Receiver<Option<Outcome<Document>>>);

impl Load {
    pub fn start(read: Read) -> Outcome<Self> {
        let (sender, receiver) = channel();
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            let waiting = sender.clone();
            crate::script::interrupt_when(move || waiting.send(None).is_err());
            let _ = sender.send(Some(read().map_err(|why| why.to_string())));
        });
        worker.map(|_| Self(receiver)).map_err(|why| why.to_string())
    }

    /// Waits for the outcome, but for a script not much longer than `patience`.
    pub fn wait(&self, patience: Duration) -> Option<Outcome<Document>> {
        let began = Instant::now();
        loop {
            let outcome = self.0.recv().expect("only a panic ends the thread without a word");
            if outcome.is_some() || began.elapsed() >= patience {
                return outcome;
            }
        }
    }

    pub fn outcome(&self) -> Option<Outcome<Document>> {
        self.0.try_iter().flatten().next()
    }
}
