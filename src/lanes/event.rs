//! What a scenario makes happen, and when.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use strum::{EnumDiscriminants, IntoStaticStr, VariantArray, VariantNames};

use super::ProcessSettings;
use super::agenda::Phase;
use crate::prefs::{Level, Value, ViewSettings};
use crate::protocol::{Clock, LocalTime, Millis, Pid, Role, System, find_var};

/// An action, with when and where it happens.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Event {
    /// When it first happens.
    pub at: When,
    /// Repeats it at this interval, on the same clock.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub every: Option<Millis>,
    /// The last time at which it may repeat.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<Millis>,
    /// The processes it applies to. If empty, every process.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub on: Vec<Pid>,
    /// What happens.
    pub action: Action,
    /// Marks an event that was added by steering a live run. It does not affect the run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub steered: bool,
}

impl Event {
    /// An event that happens once.
    pub fn new(at: When, on: impl IntoIterator<Item = Pid>, action: Action) -> Self {
        Self { at, every: None, until: None, on: Vec::from_iter(on), action, steered: false }
    }

    /// When a Mark or narration is to be seen, or a Send to be over, if the global clock tells.
    pub(crate) fn shown_until(&self) -> Option<Millis> {
        match (&self.at, &self.action) {
            (_, Action::Send { arrives: Some(time), .. })
            | (When::Global(time), Action::Mark(_) | Action::Send { .. }) => Some(*time),
            (When::Global(time), action) if action.is_narration() => Some(*time),
            _ => None,
        }
    }

    /// The global times at which it happens on a process whose clock is left alone.
    pub(crate) fn times(&self, own: &ProcessSettings) -> impl Iterator<Item = Millis> {
        let clock = Clock::new(own.first_local_time, own.variance);
        (0..).map_while(|nth| self.occurrence(nth)).map(move |time| match self.at {
            When::Local(_) => clock.reaches(LocalTime(time)).0,
            _ => time,
        })
    }

    /// The reading of its clock at which it happens for the `nth` time, counted from 0.
    pub(crate) fn occurrence(&self, nth: i64) -> Option<Millis> {
        let (When::Local(first) | When::Global(first)) = self.at else { return None };
        if nth == 0 {
            return Some(first);
        }
        let time = self.every?.checked_mul(nth)?.checked_add(first)?;
        self.until.is_none_or(|until| time <= until).then_some(time)
    }
}

/// A moment on one of a process's four clocks.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, VariantNames)]
pub enum When {
    /// Milliseconds on the process's own clock.
    #[strum(serialize = "Local(ms)")]
    Local(Millis),
    /// Milliseconds on the global clock.
    #[strum(serialize = "Global(ms)")]
    Global(Millis),
    /// When its Lamport time first reaches this.
    #[strum(serialize = "Lamport(n)")]
    Lamport(u64),
    /// When every entry of its vector time first reaches this.
    #[strum(serialize = "Vector([n, ..])")]
    Vector(Vec<u64>),
}

/// What an event does. Protocols are given by name.
///
/// Files are read and written from this declaration, and a mistake in one is shown the form that
/// stands above its action.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, EnumDiscriminants, VariantNames)]
#[strum_discriminants(name(ActionKind), derive(IntoStaticStr, VariantArray))]
#[strum_discriminants(strum(serialize_all = "lowercase"))]
#[strum_discriminants(doc = "An [`Action`] without its arguments, for listing them all.")]
pub enum Action {
    /// The process does nothing until it recovers or reboots.
    Crash,
    /// The process will crash in the middle of sending a message.
    #[strum(serialize = "CrashSending(nth: n, to: [pid, ..])")]
    CrashSending {
        /// Which of its messages, counted from 1.
        nth: u64,
        /// The receivers whose copies still go out.
        to: Vec<Pid>,
    },
    /// A crashed process resumes, with its memory and later timers.
    Recover,
    /// The process restarts, with only its stable state.
    Reboot,
    /// The process stalls for this long, and then gets all that fell due meanwhile.
    #[strum(serialize = "Freeze(ms)")]
    Freeze(Millis),
    /// The process comes into being.
    Join,
    /// The process goes for good.
    Leave,
    /// The process takes on a role in a protocol.
    #[strum(serialize = r#"Activate("protocol", role)"#)]
    Activate(String, Role),
    /// The process gives up a role in a protocol.
    #[strum(serialize = r#"Deactivate("protocol", role)"#)]
    Deactivate(String, Role),
    /// A request by the role that starts the protocol.
    #[strum(serialize = r#"Start("protocol")"#)]
    Start(String),
    /// A request that the protocol declares: its name, then any argument after a space.
    #[strum(serialize = r#"Request("protocol", "text")"#)]
    Request(String, String),
    /// Changes a variable from now on.
    #[strum(serialize = r#"Set("key", value)"#)]
    Set(String, Value),
    /// Cuts every link between two groups. The processes not named form one more group.
    #[strum(serialize = "Partition([[pid, ..], ..])")]
    Partition(Vec<Vec<Pid>>),
    /// Cuts the link from the first process to the second.
    #[strum(serialize = "Cut(from, to)")]
    Cut(Pid, Pid),
    /// Restores every link.
    Heal,
    /// Loses one message on its way to one receiver.
    #[strum(serialize = "Drop(from: pid, nth: n, to: pid)")]
    Drop {
        /// The sender.
        from: Pid,
        /// Which of its messages, counted from 1.
        nth: u64,
        /// The receiver.
        to: Pid,
    },
    /// Delivers one message twice to one receiver.
    #[strum(serialize = "Duplicate(from: pid, nth: n, to: pid)")]
    Duplicate {
        /// The sender.
        from: Pid,
        /// Which of its messages, counted from 1.
        nth: u64,
        /// The receiver.
        to: Pid,
    },
    /// Holds up one message on its way to one receiver.
    #[strum(serialize = "Delay(from: pid, nth: n, to: pid, by: ms)")]
    Delay {
        /// The sender.
        from: Pid,
        /// Which of its messages, counted from 1.
        nth: u64,
        /// The receiver.
        to: Pid,
        /// The extra time.
        by: Millis,
    },
    /// Has one message arrive now at one receiver.
    #[strum(serialize = "Deliver(from: pid, nth: n, to: pid)")]
    Deliver {
        /// The sender.
        from: Pid,
        /// Which of its messages, counted from 1.
        nth: u64,
        /// The receiver.
        to: Pid,
    },
    /// Fires the process's earliest timer with this text, or else of this kind.
    #[strum(serialize = r#"Fire("timer")"#)]
    Fire(String),
    /// Gives the process's protocols another stream of random numbers.
    #[strum(serialize = "Seed(n)")]
    Seed(u64),
    /// A local event with this name, which ticks the process's logical clocks.
    #[strum(serialize = r#"Mark("name")"#)]
    Mark(String),
    /// A message of no protocol.
    #[strum(
        serialize = r#"Send(to: pid, label: "text", arrives: ms, sent: "name", received: "name")"#
    )]
    Send {
        /// The receiver.
        to: Pid,
        /// What it says.
        label: String,
        /// When it arrives, on the global clock. Without this, the network decides.
        #[serde(skip_serializing_if = "Option::is_none")]
        arrives: Option<Millis>,
        /// A name for the event of sending it.
        #[serde(skip_serializing_if = "Option::is_none")]
        sent: Option<String>,
        /// A name for the event of receiving it.
        #[serde(skip_serializing_if = "Option::is_none")]
        received: Option<String>,
    },
    /// Shows a line of text until the next caption. An empty one only ends the last.
    #[strum(serialize = r#"Caption("text")"#)]
    Caption(String),
}

impl Action {
    /// The cut that a Mark is on: `cut 1`, if it is called that or `cut 1: any words`.
    pub(crate) fn cut_line(&self) -> Option<&str> {
        let Self::Mark(name) = self else { return None };
        let name = name.split(':').next()?.trim();
        (name.split(' ').next() == Some("cut")).then_some(name)
    }

    /// The protocol that this action names.
    pub fn protocol(&self) -> Option<&str> {
        match self {
            Self::Activate(name, _)
            | Self::Deactivate(name, _)
            | Self::Start(name)
            | Self::Request(name, _) => Some(name),
            _ => None,
        }
    }

    /// Its place within a millisecond.
    pub(crate) fn phase(&self) -> Phase {
        match self {
            Self::Caption(_) => Phase::First,
            Self::Join | Self::Recover | Self::Reboot => Phase::Return,
            Self::Crash | Self::CrashSending { .. } | Self::Freeze(_) | Self::Leave => Phase::Crash,
            Self::Start(_) | Self::Request(..) | Self::Mark(_) | Self::Send { .. } => {
                Phase::Request
            }
            Self::Deliver { .. } | Self::Fire(_) | Self::Seed(_) => Phase::Request,
            _ => Phase::Configure,
        }
    }

    /// Whether it acts on the network.
    pub fn is_network(&self) -> bool {
        matches!(self, Self::Partition(_) | Self::Cut(..) | Self::Heal) || self.target().is_some()
    }

    /// Whether it happens once, not once for each process. For a Set, its variable decides.
    pub fn is_shared(&self) -> bool {
        self.is_network() || matches!(self, Self::Caption(_))
    }

    /// The same, with the answer for a Set.
    pub(crate) fn is_shared_in(&self, system: &System) -> bool {
        let level = |key| find_var(&system.variables, key).map(|var| var.level);
        self.is_shared() || matches!(self, Self::Set(key, _) if level(key) != Ok(Level::Process))
    }

    /// Whether it only tells the story, as a caption or a change of view does.
    pub(crate) fn is_narration(&self) -> bool {
        matches!(self, Self::Caption(_))
            || matches!(self, Self::Set(key, _) if key == ViewSettings::SHOW)
    }

    /// The sender, number and receiver of the one message that it acts on.
    pub fn target(&self) -> Option<(Pid, u64, Pid)> {
        match *self {
            Self::Drop { from, nth, to }
            | Self::Duplicate { from, nth, to }
            | Self::Deliver { from, nth, to }
            | Self::Delay { from, nth, to, .. } => Some((from, nth, to)),
            _ => None,
        }
    }
}

/// As the log says it.
impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Crash => f.write_str("crash"),
            Self::CrashSending { nth, to } if to.is_empty() => {
                write!(f, "crash while sending message {nth}, which goes to nobody")
            }
            Self::CrashSending { nth, to } => {
                write!(f, "crash while sending message {nth}, which goes only to {to:?}")
            }
            Self::Recover => f.write_str("recover"),
            Self::Reboot => f.write_str("reboot"),
            Self::Freeze(duration) => write!(f, "freeze for {duration}ms"),
            Self::Join => f.write_str("join"),
            Self::Leave => f.write_str("leave"),
            Self::Activate(protocol, role) => write!(f, "activate {protocol} {role}"),
            Self::Deactivate(protocol, role) => write!(f, "deactivate {protocol} {role}"),
            Self::Start(protocol) => write!(f, "start {protocol}"),
            Self::Request(protocol, text) => write!(f, "request {protocol} {text}"),
            Self::Set(key, value) => write!(f, "set   {key} = {value}"),
            Self::Partition(groups) => {
                let groups = groups.iter().map(|group| group.iter().format(" "));
                write!(f, "partition {}", groups.format(" | "))
            }
            Self::Cut(from, to) => write!(f, "cut   {from} to {to}"),
            Self::Heal => f.write_str("heal"),
            Self::Drop { from, nth, to } => write!(f, "drop  #{}.{nth} to {to}", from.0),
            Self::Duplicate { from, nth, to } => write!(f, "duplicate #{}.{nth} to {to}", from.0),
            Self::Delay { from, nth, to, by } => {
                write!(f, "delay #{}.{nth} to {to} by {by}ms", from.0)
            }
            Self::Deliver { from, nth, to } => write!(f, "deliver #{}.{nth} to {to}", from.0),
            Self::Fire(timer) => write!(f, "fire  {timer}"),
            Self::Seed(seed) => write!(f, "seed  {seed}"),
            Self::Mark(name) => write!(f, "mark  {name}"),
            Self::Send { to, label, .. } => write!(f, "send  {label} to {to}"),
            Self::Caption(text) => write!(f, "caption {text}"),
        }
    }
}

/// A request's name and its argument.
pub(crate) fn split_request(text: &str) -> (&str, &str) {
    let text = text.trim();
    text.split_once(' ').map_or((text, ""), |(name, argument)| (name, argument.trim_start()))
}
