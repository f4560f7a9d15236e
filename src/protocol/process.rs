//! What a process has whichever protocols it runs: its clocks, counters and random numbers.

use std::collections::BTreeSet;
use std::fmt;
use std::rc::Rc;

use serde::Serialize;

use super::dice::{Dice, Family};
use super::pid::{Pid, Role};
use super::system::System;
use super::time::{Clock, LocalTime, Time};

/// A vector time: one entry for each process, in PID order. Clones share their memory.
pub type Vector = Rc<[u64]>;

/// Whether a process takes part at the moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Life {
    /// It has yet to join.
    Absent,
    /// It runs.
    Up,
    /// It does nothing until it recovers or reboots.
    Crashed,
    /// It has gone for good.
    Left,
}

/// Names a message. Shown as `#2.5`: P2's fifth.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct MessageId {
    /// The sender.
    pub from: Pid,
    /// Which of its messages, counted from 1.
    pub nth: u64,
}

impl fmt::Display for MessageId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "#{}.{}", self.from.0, self.nth)
    }
}

impl fmt::Debug for MessageId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// What every message carries besides its payload.
#[derive(Clone, Debug, Serialize)]
pub struct Envelope {
    /// Its sender and number.
    pub id: MessageId,
    /// The role that sent it.
    pub role: Role,
    /// The sender's Lamport time.
    pub lamport: u64,
    /// The sender's vector time, if that is on.
    pub vector: Option<Vector>,
}

/// Names one of a process's timers, so that it can be cancelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct TimerId {
    /// When it fires.
    pub deadline: LocalTime,
    /// Tells it from others with the same deadline.
    pub serial: u64,
}

/// Scripts know an id as a text.
impl TimerId {
    #[inline]
    pub(crate) fn text(self) -> String {
        let [mut one, mut other] = [itoa::Buffer::new(); 2];
        ["timer ", one.format(self.serial), " at ", other.format(self.deadline.0)].concat()
    }

    #[inline]
    pub(crate) fn from_text(text: &[u8]) -> Option<Self> {
        let numbers = str::from_utf8(text.strip_prefix(b"timer ")?).ok()?;
        let (serial, deadline) = numbers.split_once(" at ")?;
        Some(Self { deadline: LocalTime(deadline.parse().ok()?), serial: serial.parse().ok()? })
    }
}

/// Each value that a process's logical clocks have had, with the global time it was reached.
#[derive(Clone, Debug, Default, Serialize)]
pub struct ClockHistory {
    /// Its Lamport times.
    pub lamport: Vec<(Time, u64)>,
    /// Its vector times.
    pub vector: Vec<(Time, Vector)>,
}

/// Sending and receiving touch only its first cache line, up to `keeps_history`.
#[derive(Clone)]
#[repr(C, align(64))]
pub(crate) struct Process {
    pub lamport: u64,
    pub vector: Option<Vector>,
    pub sent: u64,
    pub received: u64,
    pub dice: Dice,
    pub index: usize,
    pub pid: Pid,
    pub life: Life,
    pub keeps_history: bool,

    pub clock: Clock,
    pub timers_set: u64,
    pub crashes: u32,
    /// How many of the messages that it has `sent` were broadcasts.
    pub broadcasts: u32,
    pub history: Option<Box<ClockHistory>>,
    /// The neighbours whose links it has marked.
    #[expect(clippy::box_collection, reason = "it keeps a process within two cache lines")]
    marks: Option<Box<BTreeSet<Pid>>>,
}

impl Process {
    /// The processes of `system` at time zero.
    pub fn all(
        system: &System,
        streams: Family,
        keeps_history: bool,
    ) -> impl Iterator<Item = Self> {
        let vector =
            system.settings.vector_time.then(|| Vector::from(vec![0; system.settings.processes]));
        system.roster.pids.iter().enumerate().map(move |(index, &pid)| {
            let settings = system.settings_of(index);
            Self {
                lamport: 0,
                vector: vector.clone(),
                sent: 0,
                received: 0,
                dice: streams.member(pid.0.into(), 0).fork(0, 0),
                index,
                pid,
                life: Life::Up,
                keeps_history,
                clock: Clock::new(settings.first_local_time, settings.variance),
                timers_set: 0,
                crashes: 0,
                broadcasts: 0,
                history: keeps_history.then(Box::default),
                marks: None,
            }
        })
    }

    pub fn marks(&self) -> impl Iterator<Item = Pid> {
        self.marks.iter().flat_map(|marks| marks.iter().copied())
    }

    /// Returns whether that has changed anything.
    pub fn set_mark(&mut self, neighbour: Pid, is_marked: bool) -> bool {
        if is_marked {
            return self.marks.get_or_insert_default().insert(neighbour);
        }
        self.marks.as_mut().is_some_and(|marks| marks.remove(&neighbour))
    }

    /// Ticks the chosen logical clocks. Every change to them ends here, to be noted.
    #[inline(always)]
    pub fn tick(&mut self, now: Time, lamport: bool, vector: bool) {
        self.lamport = self.lamport.wrapping_add(lamport.into());
        if vector && let Some(own) = &mut self.vector {
            tick_vector(own, self.index);
        }
        if self.keeps_history {
            self.note_history(now);
        }
    }

    /// Raises its logical clocks to at least these values.
    #[inline(always)]
    pub fn merge(&mut self, lamport: u64, vector: Option<&[u64]>) {
        self.lamport = self.lamport.max(lamport);
        if let (Some(own), Some(other)) = (&mut self.vector, vector) {
            merge_vectors(own, other);
        }
    }

    /// Takes in a message with these stamps.
    #[inline(always)]
    pub fn receive(&mut self, now: Time, lamport: u64, vector: Option<&[u64]>) {
        self.merge(lamport, vector);
        self.tick(now, true, true);
        self.received += 1;
    }

    #[cold]
    fn note_history(&mut self, now: Time) {
        fn note<T: Clone + PartialEq>(history: &mut Vec<(Time, T)>, now: Time, value: &T) {
            if history.last().is_none_or(|(_, last)| last != value) {
                history.push((now, value.clone()));
            }
        }
        let history = self.history.get_or_insert_default();
        note(&mut history.lamport, now, &self.lamport);
        self.vector.iter().for_each(|own| note(&mut history.vector, now, own));
    }
}

// These two are kept out of line, or every place that sends or receives would have a copy.
#[cold]
#[inline(never)]
fn tick_vector(vector: &mut Vector, index: usize) {
    let entry = &mut Rc::make_mut(vector)[index];
    *entry = entry.wrapping_add(1);
}

#[cold]
#[inline(never)]
fn merge_vectors(own: &mut Vector, other: &[u64]) {
    Rc::make_mut(own).iter_mut().zip(other).for_each(|(own, other)| *own = (*own).max(*other));
}
