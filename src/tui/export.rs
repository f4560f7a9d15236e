//! An export that is being written on another thread, so that the keys keep working.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::{self, JoinHandle};

use super::labels::{Outcome, say};
use crate::export::{Format, Shown};
use crate::files;
use crate::lanes::Halt;

/// Why the run stopped early, and the warnings.
type Ending = (Option<Halt>, Vec<String>);

/// Dropping it cancels it, and leaves an old file as it was.
pub struct Export {
    path: PathBuf,
    is_cancelled: Arc<AtomicBool>,
    worker: Option<JoinHandle<io::Result<Ending>>>,
}

impl Export {
    pub fn start(shown: Shown, format: Format, path: PathBuf) -> Outcome<Self> {
        let is_cancelled = Arc::new(AtomicBool::new(false));
        let (flag, target) = (is_cancelled.clone(), path.clone());
        let worker = thread::Builder::new().spawn(move || {
            let listener = flag.clone();
            crate::script::interrupt_when(move || listener.load(Relaxed));
            files::write_with(&target, |file| {
                let mut out = BufWriter::new(file);
                let outcome = shown.write(format, &flag, &mut out)?;
                out.flush().map(|()| (outcome.halt, outcome.warnings))
            })
        });
        Ok(Self { path, is_cancelled, worker: Some(worker.map_err(|why| why.to_string())?) })
    }

    /// What to tell the user, once it has ended.
    pub fn news(&mut self) -> Option<Outcome<String>> {
        let (worker, path) =
            (self.worker.take_if(|worker| worker.is_finished())?, self.path.display());
        Some(match worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
            Ok((None, warnings)) => Ok([vec![say!(Exported, path)], warnings].concat().join("; ")),
            Ok((Some(halt), _)) => Err(say!(ExportedUntilHalt, path, halt)),
            Err(why) => Err(say!(NotWritten, path, why)),
        })
    }
}

impl Drop for Export {
    fn drop(&mut self) {
        self.is_cancelled.store(true, Relaxed);
        // One that waits to open a pipe has no temporary file, and might never end.
        if self.path.is_file() || !self.path.exists() {
            drop(self.worker.take().map(JoinHandle::join));
        }
    }
}
