//! What a run leaves behind. The log, the diagram and the exports are all views of this.

use std::any::Any;
use std::fmt;
use std::rc::Rc;

use super::drawing::Drawn;
use super::event::Action;
use crate::protocol::{Envelope, LocalTime, MessageId, Pid, Time, Vector};
use crate::value::Data;

/// One item of a trace. They come in the order in which things happened.
#[derive(Clone, Debug)]
pub enum Entry {
    /// Something happened. Each is a line of the log.
    Record(Record),
    /// News for those who draw arrows.
    Packet(Packet),
}

/// Something that happened.
#[derive(Clone, Debug)]
pub struct Record {
    /// When.
    pub time: Time,
    /// The [step](super::Simulation::steps) that caused it. All that one handler does shares a step.
    pub step: u64,
    /// The process and its clocks just after. None for what belongs to the whole simulation.
    pub clocks: Option<Clocks>,
    /// What.
    pub what: What,
}

impl Record {
    /// The process on whose lane this happened.
    pub fn pid(&self) -> Option<Pid> {
        self.clocks.as_ref().map(|clocks| clocks.pid)
    }
}

/// A process at one moment.
#[derive(Clone, Debug)]
pub struct Clocks {
    /// Its id.
    pub pid: Pid,
    /// Its local time.
    pub local: LocalTime,
    /// Its Lamport time.
    pub lamport: u64,
    /// Its vector time, if that is on.
    pub vector: Option<Vector>,
    /// The status of its lane.
    pub status: Option<Rc<str>>,
}

/// The kinds of [`Record`].
#[derive(Clone, Debug)]
pub enum What {
    /// The process sent a message. A [`Packet`] follows for each copy.
    Send(Rc<Message>),
    /// The process took in a packet, which ends its way.
    Receive {
        /// The message.
        message: Rc<Message>,
        /// Which copy: see [`PacketId::copy`].
        copy: u32,
        /// False if no role was there to handle it.
        handled: bool,
    },
    /// A packet on its way to the process was lost.
    Lose {
        /// The message.
        message: Rc<Message>,
        /// Which copy: see [`PacketId::copy`].
        copy: u32,
        /// When it would have arrived.
        due: Time,
        /// Why it did not.
        cause: Loss,
    },
    /// An action took effect. A crash or recovery of any origin is recorded as the plain action.
    /// A Deliver, Fire, Seed or Send leaves only what it causes.
    Act(Box<Action>),
    /// A protocol's timer fired.
    Timer(Rc<dyn Data>),
    /// The local clock was set, or its rate changed.
    Clock {
        /// What it read just before.
        was: LocalTime,
        /// Its variance from now on.
        variance: f64,
    },
    /// The lane's status changed to [`Clocks::status`].
    Status,
    /// A protocol changed the logical clocks itself.
    Tick,
    /// A protocol handed its user something.
    Output(Rc<dyn Data>),
    /// A protocol wrote a line.
    Log(Box<str>),
    /// An event had no effect.
    Warning(Box<str>),
    /// The calm of `sim.settle` began, and healed all links.
    Calm,
    /// The round with this number began.
    Round(u64),
    /// The process was told that a link of its own was cut or healed.
    Link {
        /// The other end.
        neighbour: Pid,
        /// Whether it is whole.
        is_up: bool,
    },
    /// The process put its mark on a link, or took it off. A link is marked while either end has one.
    Marked {
        /// The other end.
        neighbour: Pid,
        /// Whether the mark is there.
        is_marked: bool,
    },
    /// The process's freeze ended.
    Thaw,
    /// A property did not hold.
    Violation(Box<Violation>),
}

impl What {
    /// The message that is sent, received or lost.
    pub fn message(&self) -> Option<&Message> {
        match self {
            Self::Send(message) | Self::Receive { message, .. } | Self::Lose { message, .. } => {
                Some(message)
            }
            _ => None,
        }
    }

    /// The action that took effect.
    pub fn action(&self) -> Option<&Action> {
        if let Self::Act(action) = self { Some(action) } else { None }
    }

    /// The name that a Mark or a Send has given this event.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Send(message) => message.end_names().0,
            Self::Receive { message, .. } => message.end_names().1,
            Self::Act(action) => match &**action {
                Action::Mark(name) => Some(name.as_str()).filter(|name| !name.is_empty()),
                _ => None,
            },
            _ => None,
        }
    }
}

/// Why a copy of a message was lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Loss {
    /// By `message.prob.outage`.
    Outage,
    /// By a Drop event.
    Dropped,
    /// The link was cut when it arrived.
    Cut,
    /// The receiver was crashed.
    Crashed,
    /// The receiver had not joined, or had left.
    Gone,
}

/// A message in the trace, shared by all its copies.
#[derive(Debug)]
pub struct Message {
    /// Its id and stamps.
    pub envelope: Envelope,
    /// When it was sent.
    pub sent: Time,
    /// Its one receiver. None for a broadcast.
    pub to: Option<Pid>,
    /// The name of its protocol.
    pub protocol: Rc<str>,
    /// Whether the run has other protocols, so that the log must name this one.
    pub among_others: bool,
    /// The protocol's own message.
    pub payload: Box<dyn Data>,
    /// About how many bytes the payload takes.
    pub weight: usize,
}

impl Message {
    /// The kind of its payload or, for a bare number or the like, the name of its protocol.
    pub fn kind(&self) -> &str {
        self.payload.kind().unwrap_or(&self.protocol)
    }

    /// Whether an [`Action::Send`] has sent it, and no protocol.
    pub fn is_drawn(&self) -> bool {
        (&*self.payload as &dyn Any).is::<Drawn>()
    }

    /// The names that an [`Action::Send`] has given the events of sending and receiving it.
    pub fn end_names(&self) -> (Option<&str>, Option<&str>) {
        let drawn = (&*self.payload as &dyn Any).downcast_ref::<Drawn>();
        drawn.map_or((None, None), |drawn| (drawn.sent.as_deref(), drawn.received.as_deref()))
    }
}

/// Names one copy of a message on its way to one receiver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PacketId {
    /// The message.
    pub message: MessageId,
    /// The receiver.
    pub to: Pid,
    /// 0 for the original, then counting its duplicates.
    pub copy: u32,
}

/// Where a copy of a message is heading, as far as is known at `time`.
///
/// It comes when the copy sets out, and again, with the same id, whenever that news changes.
#[derive(Clone, Debug)]
pub struct Packet {
    /// When this became known.
    pub time: Time,
    /// Which copy.
    pub id: PacketId,
    /// The message.
    pub message: Rc<Message>,
    /// When it is to arrive: [`Time::NEVER`] while it waits for a Deliver under `sim.manual`.
    pub due: Time,
    /// Whether to draw it.
    pub course: Course,
}

/// Whether a [`Packet`] will leave a mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Course {
    /// It is expected to end in a record.
    Shown,
    /// No role is active to handle it. If one is by the time it arrives, it ends in a record.
    Hidden,
    /// It has ended without a record, being irrelevant.
    Vanished,
}

/// A property that did not hold. Each is reported once in a run.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Violation {
    /// When it broke.
    #[serde(rename = "time_ms")]
    pub time: Time,
    /// The protocol that declared it.
    pub protocol: String,
    /// The property's name.
    pub property: String,
    /// What was wrong.
    pub reason: String,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "`{}` of {}: {}", self.property, self.protocol, self.reason)
    }
}

/// Why a run stopped before its end: a limit was reached, or a protocol failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Halt {
    /// When.
    pub time: Time,
    /// The process at fault, if one is.
    pub process: Option<Pid>,
    /// The cause.
    pub reason: String,
    /// Whether that is a Deliver or a Fire that has found no such message or timer.
    pub is_missed_step: bool,
}

impl Halt {
    pub(super) fn at_start(reason: String) -> Self {
        Self { time: Time(0), process: None, reason, is_missed_step: false }
    }
}

impl fmt::Display for Halt {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "stopped at {}", self.time)?;
        if let Some(pid) = self.process {
            write!(f, " in {pid}")?;
        }
        write!(f, ": {}", self.reason)
    }
}
