//! Timing a whole process.

use std::io::{Read, Seek};
use std::process::Command;
use std::time::Instant;

use wait4::Wait4;

/// What one run of a program took, and what it printed.
pub struct Measured {
    pub seconds: f64,
    #[allow(dead_code, reason = "not every benchmark needs it")]
    pub processor_seconds: f64,
    /// Its peak resident memory.
    pub megabytes: f64,
    pub output: Vec<u8>,
}

/// Runs `command` several times, and returns the quickest run. It must succeed.
pub fn best_of(runs: usize, command: &mut Command) -> Measured {
    let all = (0..runs).map(|_| measure(command));
    all.min_by(|one, other| one.seconds.total_cmp(&other.seconds)).expect("at least one run")
}

fn measure(command: &mut Command) -> Measured {
    let mut file = tempfile::tempfile().unwrap();
    command.stdout(file.try_clone().unwrap());
    let start = Instant::now();
    let ended = command.spawn().unwrap().wait4().unwrap();
    let seconds = start.elapsed().as_secs_f64();
    assert!(ended.status.success(), "{command:?} ended with {}", ended.status);
    let mut output = Vec::new();
    file.rewind().and_then(|()| file.read_to_end(&mut output)).unwrap();
    let processor_seconds = (ended.rusage.utime + ended.rusage.stime).as_secs_f64();
    Measured { seconds, processor_seconds, megabytes: ended.rusage.maxrss as f64 / 1e6, output }
}
