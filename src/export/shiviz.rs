//! A log for ShiViz.
//!
//! ShiViz wants each host's own entry to count its events 1, 2, 3. The run's vector times skip
//! most kinds of event, may be off, and can be set by a protocol, so the clocks are worked out here.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::rc::{Rc, Weak};

use rustc_hash::FxHashMap;

use crate::history::text_of;
use crate::lanes::{Message, MessageId, Record, Setup, What};
use crate::text::printable;

/// The pattern of a line, and the empty line that says that the file holds one execution.
const HEADER: &str = "(?<host>\\S+) (?<clock>\\{[^}]*\\}) (?<time>\\S+) (?<event>.*)\n\n";

type Clock = Box<[u64]>;

pub(super) struct Log {
    setup: Setup,
    clocks: Vec<Clock>,
    /// The clocks of the messages that may still arrive.
    sent: FxHashMap<MessageId, (Weak<Message>, Clock)>,
    /// How many of those there may be before the spent ones are swept out.
    sweep_at: usize,
}

impl Log {
    pub fn begin(setup: &Setup, out: &mut dyn Write) -> io::Result<Self> {
        out.write_all(HEADER.as_bytes())?;
        let hosts = setup.pids().len();
        let clocks = vec![vec![0; hosts].into(); hosts];
        Ok(Self { setup: setup.clone(), clocks, sent: FxHashMap::default(), sweep_at: 0 })
    }

    /// Appends the line of a record, if it is an event of a process. A loss is not.
    pub fn write(&mut self, record: &Record, line: &mut String) -> io::Result<()> {
        let host = record.pid().and_then(|pid| self.setup.index_of(pid));
        let Some(host) = host.filter(|_| !matches!(record.what, What::Lose { .. })) else {
            return Ok(());
        };
        self.tick(host, &record.what)?;
        let (pids, mut digits) = (self.setup.pids(), itoa::Buffer::new());
        line.extend(["P", digits.format(pids[host].0), " "]);
        let known = pids.iter().zip(&self.clocks[host]).filter(|(_, count)| **count > 0);
        for (place, (pid, count)) in known.enumerate() {
            line.extend([if place == 0 { "{\"P" } else { ",\"P" }, digits.format(pid.0), "\":"]);
            line.push_str(digits.format(*count));
        }
        // To JavaScript's regexes, these two end a line.
        let event = printable(&text_of(record)).replace(['\u{2028}', '\u{2029}'], " ");
        writeln!(line, "}} {} {event}", record.time).map_err(io::Error::other)
    }

    fn tick(&mut self, host: usize, what: &What) -> io::Result<()> {
        let clock = &mut self.clocks[host];
        clock[host] += 1;
        match what {
            What::Send(message) => {
                self.sent.insert(message.envelope.id, (Rc::downgrade(message), clock.clone()));
                return self.sweep();
            }
            What::Receive { message, .. } => {
                let theirs =
                    self.sent.get(&message.envelope.id).into_iter().flat_map(|sent| &sent.1);
                clock.iter_mut().zip(theirs).for_each(|(own, theirs)| *own = (*own).max(*theirs));
            }
            _ => {}
        }
        Ok(())
    }

    /// The run holds a message for as long as a packet is in flight.
    fn sweep(&mut self) -> io::Result<()> {
        if self.sent.len() < self.sweep_at {
            return Ok(());
        }
        self.sent.retain(|_, (message, _)| message.strong_count() > 0);
        self.sweep_at = self.sent.len() * 3 / 2 + 1024;
        let limit = self.setup.settings().max_pending_mib;
        if (self.sent.len() * self.clocks.len() * size_of::<u64>()) as u64 >> 20 < limit {
            return Ok(());
        }
        Err(io::Error::other(format!(
            "the clocks of the messages in flight reached the limit of {limit} MiB \
             (`sim.limit.pending`)"
        )))
    }
}
