//! One running program: a line goes in and a line comes out, within the limits.

use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{self, ChildStderr, ChildStdin, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use itertools::Itertools;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Resource, Rlimit, Signal, getrlimit, kill_process_group, setrlimit};

use crate::prefs::ProgramLimits as Limits;
use crate::script::sandbox::is_interrupted;

const MAX_LINE_MIB: usize = 16;
/// Of all the lines of one call, in both directions.
const MAX_CALL_MIB: usize = 64;
/// The limit is on processor time, which only the program can measure. On a busy machine the wall
/// clock runs faster than that, so the program is given this many times as long.
const WALL_FACTOR: u32 = 5;
const LOOK_EVERY: Duration = Duration::from_millis(20);
const ERROR_TEXT_BYTES: usize = 800;
/// On Linux, an address space that is only reserved, as by Node or Go, does not count as data.
const MEMORY: Resource = if cfg!(target_os = "linux") { Resource::Data } else { Resource::As };

/// Why a call has no reply.
pub(super) enum Trouble {
    /// The user has stopped it, so it says nothing about the program.
    Interrupted,
    /// What the program did wrong, to follow "the program".
    Fault(String),
}

/// Leads the process group of a program and of all that this starts. It waits for the end of its
/// input, which comes however lanesim ends, even by SIGKILL, and then kills the group.
struct GroupLeader(process::Child);

impl GroupLeader {
    fn start() -> io::Result<Self> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "trap '' HUP INT TERM; read line; kill -s KILL 0"]).process_group(0);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
    }
}

impl Drop for GroupLeader {
    fn drop(&mut self) {
        // These fail only if all are gone already.
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        let _ = self.0.wait();
    }
}

pub(super) struct Child {
    pub limits: Limits,
    process: process::Child,
    _leader: GroupLeader,
    input: ChildStdin,
    output: ChildStdout,
    /// Until it is closed.
    errors: Option<ChildStderr>,
    buffer: Box<[u8]>,
    has_answered: bool,
    /// The end of what it has written to standard error in this call.
    error_text: Vec<u8>,
    /// What this call has taken so far.
    waited: Duration,
    bytes: usize,
    next_look: Duration,
}

impl Child {
    pub fn start(mut command: Command, limits: Limits) -> Result<Self, Trouble> {
        let name = command.get_program().to_string_lossy().into_owned();
        let failed = |why| Trouble::Fault(format!("cannot be started: {name}: {why}"));
        let leader = GroupLeader::start().map_err(failed)?;
        command.process_group(leader.0.id() as i32);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let bytes = limits.mib.saturating_mul(1 << 20);
        let bytes = bytes.min(getrlimit(MEMORY).current.unwrap_or(u64::MAX >> 1));
        let limit = |to, most| setrlimit(to, Rlimit { current: Some(most), maximum: Some(most) });
        // SAFETY: between fork and exec, this makes two system calls and touches no lock.
        unsafe {
            command.pre_exec(move || Ok(limit(MEMORY, bytes).and(limit(Resource::Core, 0))?))
        };
        let mut process = command.spawn().map_err(failed)?;
        let (input, output) =
            process.stdin.take().zip(process.stdout.take()).expect("both are piped");
        // A program that does not read must not hold up the one who writes.
        rustix::io::ioctl_fionbio(&input, true).map_err(|why| failed(why.into()))?;
        Ok(Self {
            limits,
            errors: process.stderr.take(),
            process,
            _leader: leader,
            input,
            output,
            buffer: vec![0; 1 << 16].into(),
            has_answered: false,
            error_text: Vec::new(),
            waited: Duration::ZERO,
            bytes: 0,
            next_look: LOOK_EVERY,
        })
    }

    pub fn is_alive(&mut self) -> bool {
        matches!(self.process.try_wait(), Ok(None))
    }

    /// Gives the lines that follow the whole of the limits.
    pub fn begin_call(&mut self) {
        (self.waited, self.bytes, self.next_look) = (Duration::ZERO, 0, LOOK_EVERY);
        self.error_text.clear();
    }

    /// Sends `line`, and waits for one.
    pub fn exchange(&mut self, line: &str) -> Result<String, Trouble> {
        let request = [line, "\n"].concat();
        let (mut unsent, mut reply) = (request.as_bytes(), Vec::new());
        self.bytes += request.len();
        loop {
            let began = Instant::now();
            self.check(reply.len())?;
            if !unsent.is_empty() {
                match self.input.write(unsent) {
                    Ok(count) => unsent = &unsent[count..],
                    Err(why) if why.kind() == ErrorKind::BrokenPipe => return Err(self.death()),
                    Err(_) => {}
                }
            }
            let mut end = None;
            if self.wait(!unsent.is_empty()) {
                let count = self.output.read(&mut self.buffer).unwrap_or(0);
                if count == 0 {
                    return Err(self.death());
                }
                let fresh = &self.buffer[..count];
                end = fresh.iter().position(|byte| *byte == b'\n').map(|at| reply.len() + at);
                reply.extend_from_slice(fresh);
                self.bytes += count;
            }
            // A longer gap means that lanesim itself was stopped.
            self.waited += began.elapsed().min(5 * LOOK_EVERY);
            if let Some(end) = end {
                self.has_answered = true;
                return one_line(reply, end, unsent.is_empty());
            }
        }
    }

    fn check(&mut self, line_bytes: usize) -> Result<(), Trouble> {
        let wall = Duration::from_millis(self.limits.millis).saturating_mul(WALL_FACTOR);
        let fault = if line_bytes > MAX_LINE_MIB << 20 {
            format!("wrote a line of more than {MAX_LINE_MIB} MiB")
        } else if self.bytes > MAX_CALL_MIB << 20 {
            format!("exchanged more than {MAX_CALL_MIB} MiB in one call")
        } else if self.waited < self.next_look {
            return Ok(());
        } else if is_interrupted() {
            return Err(Trouble::Interrupted);
        } else if !self.is_alive() {
            return Err(self.death());
        } else if self.waited > wall {
            let other = if self.has_answered { "" } else { ", or not flush its output" };
            format!(
                "gave no answer in {} ms, which is {WALL_FACTOR} times `sim.limit.program.time`; \
                 does it hang{other}?",
                wall.as_millis()
            )
        } else {
            self.next_look = self.waited + LOOK_EVERY;
            return Ok(());
        };
        Err(Trouble::Fault(fault))
    }

    /// Waits a moment at most, and returns whether there is output to read.
    fn wait(&mut self, wants_to_write: bool) -> bool {
        let mut pipes = vec![PollFd::new(&self.output, PollFlags::IN)];
        pipes.extend(self.errors.as_ref().map(|errors| PollFd::new(errors, PollFlags::IN)));
        pipes.extend(wants_to_write.then(|| PollFd::new(&self.input, PollFlags::OUT)));
        // After a signal nothing is ready, and the caller comes again.
        let _ = poll(&mut pipes, Timespec::try_from(LOOK_EVERY).ok().as_ref());
        let is_ready = |nth: usize| pipes.get(nth).is_some_and(|pipe| !pipe.revents().is_empty());
        let (has_output, has_errors) = (is_ready(0), is_ready(1));
        if let Some(errors) = self.errors.as_mut().filter(|_| has_errors) {
            match errors.read(&mut self.buffer) {
                Ok(count @ 1..) => self.error_text.extend(&self.buffer[..count]),
                _ => self.errors = None,
            }
            self.error_text.drain(..self.error_text.len().saturating_sub(ERROR_TEXT_BYTES));
        }
        has_output
    }

    fn death(&mut self) -> Trouble {
        // Its pipes close a moment before it has a status.
        let began = Instant::now();
        while began.elapsed() < 10 * LOOK_EVERY && (self.is_alive() || self.errors.is_some()) {
            self.wait(false);
            std::thread::sleep(Duration::from_millis(1));
        }
        let how = match self.process.try_wait() {
            Ok(Some(status)) => format!("ended without an answer ({status})"),
            _ => "closed its standard input or output".to_owned(),
        };
        let words = String::from_utf8_lossy(&self.error_text).split_whitespace().join(" ");
        Trouble::Fault(if words.is_empty() {
            how
        } else {
            format!("{how}, after writing: {words}")
        })
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        // These fail only if it is gone already.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// The line that ends at `end`, which must be all that has come.
pub(super) fn one_line(mut bytes: Vec<u8>, end: usize, was_asked: bool) -> Result<String, Trouble> {
    let is_alone = was_asked && end + 1 == bytes.len();
    bytes.truncate(end);
    let line = String::from_utf8(bytes);
    let line = line.map_err(|_| Trouble::Fault("wrote a line that is not UTF-8".into()))?;
    if is_alone {
        return Ok(line);
    }
    let start: String = line.chars().take(80).collect();
    Err(Trouble::Fault(format!(
        "wrote more than one line for one of lanesim's, the first being `{start}`; \
         standard output is only for replies"
    )))
}
