//! One process's share of a state, a message in flight, and what can happen to a process.

use super::links::Group;
use crate::lanes::{Life, Role, Roles, Vector};

/// The place of a [`Local`] among all that have been seen. The next two are like it.
pub(super) type LocalId = u32;
/// A state of one protocol in one process.
pub(super) type StateId = u32;
/// The content of a message, a timer or an output.
pub(super) type PayloadId = u32;

/// All there is to one process.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Local {
    pub base: Base,
    /// How many actions of its script have happened.
    pub done: u32,
    /// The neighbours whose links it has last heard to be down.
    pub told_down: Group,
    /// Whether it has been dealt a freeze. Outside rounds that never ends, and only means that no
    /// timer waits for its messages, and that its own wait for none.
    pub is_frozen: bool,
    /// Under `sim.rounds`, what has fallen due while it is frozen.
    pub held: Vec<Input>,
    /// Its roles and its state in each protocol.
    pub parts: Box<[(Roles, StateId)]>,
    /// Sorted.
    pub timers: Vec<Timer>,
}

/// What a frozen process does not handle.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Input {
    Message(Packet),
    Round(u16),
    /// The action at this place in its script.
    Action(u32),
}

/// What every handler can read of its process, whichever protocol it belongs to.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Base {
    pub index: u8,
    pub status: Status,
    pub ever_crashed: bool,
    pub marks: Group,
    pub clocks: Clocks,
}

/// Each stays at zero unless something reads it.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Clocks {
    pub lamport: u64,
    pub vector: Option<Vector>,
    /// The number of the latest message.
    pub sent: u64,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) enum Status {
    /// It has yet to join.
    Absent,
    #[default]
    Up,
    /// It has crashed, and will recover.
    Paused,
    /// It has crashed, and its script or a fault may bring it back.
    Down,
    /// It is down for good.
    Gone,
}

impl Status {
    pub fn life(self) -> Life {
        if self == Self::Up { Life::Up } else { Life::Crashed }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Timer {
    pub protocol: u8,
    pub role: Role,
    pub payload: PayloadId,
    /// The place of its id among those that the state holds, if it does.
    pub name: Option<u16>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Message {
    pub protocol: u8,
    /// The role that sent it.
    pub role: Role,
    pub from: u8,
    pub payload: PayloadId,
    pub stamps: Clocks,
}

/// A message in flight: its place among all that its receiver has been sent, and then the indices of
/// its sender and its receiver.
pub(super) type Packet = u32;

/// The highest place is kept free, for the keys of the memo.
pub(super) const MAX_MESSAGES: usize = (1 << 20) - 1;

pub(super) fn packet(message: usize, from: usize, to: usize) -> Packet {
    (message << 12 | from << 6 | to) as u32
}

#[inline(always)]
pub(super) fn message_of(packet: Packet) -> usize {
    packet as usize >> 12
}

#[inline(always)]
pub(super) fn receiver_of(packet: Packet) -> usize {
    packet as usize & 63
}

#[inline(always)]
pub(super) fn sender_of(packet: Packet) -> usize {
    packet as usize >> 6 & 63
}

/// A number for its sender and its receiver together.
#[inline(always)]
pub(super) fn link_of(packet: Packet) -> u32 {
    packet & 0xfff
}

/// What happens to a process in one step.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Trigger {
    Message(Packet),
    /// Any one of its protocols' timers falls due.
    Timer,
    /// Any one of its judge's.
    JudgeTimer,
    /// The next action of its script.
    Script,
    Round,
    /// It hears that the link to this neighbour has changed.
    Link(u8),
    Crash,
    Pause,
    Recover,
    Reboot,
    Freeze,
    Thaw,
}

/// Asks what can become of a process.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Question {
    pub local: LocalId,
    pub trigger: Trigger,
    pub round: u16,
    /// Whether it is to crash for good in the middle of what it sends.
    pub crashes: bool,
}

/// Which properties are tested.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Scope {
    /// Those of one protocol, whose handler has run.
    Protocol(u8),
    /// Those of all protocols, as after a crash.
    All,
    /// Those that must hold when no step is left.
    Finals,
}
