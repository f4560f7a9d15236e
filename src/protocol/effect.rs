//! What goes into a handler, and what comes out.

use std::convert::Infallible;
use std::rc::Rc;

use super::pid::Pid;
use super::process::{Envelope, Process, TimerId};
use super::time::{LocalTime, Millis};
use super::uses::Uses;
use crate::value::Data;

/// A reason to run a handler, for a protocol with messages `M` and timers `T`.
#[derive(Debug)]
pub enum Input<'a, M, T> {
    /// The role was activated, or the process has rebooted.
    Activate,
    /// A Start event.
    Start,
    /// A request's name and its argument.
    Request(&'a str, &'a str),
    /// A message and its sender.
    Message(Pid, M),
    /// A timer that has fallen due.
    Timer(T),
    /// The process is back from a crash.
    Recover,
    /// The round with this number begins.
    Round(u64),
    /// The link to a neighbour is up again, or is down.
    Link(Pid, bool),
    /// An output of the protocol that this one judges.
    Output(&'a dyn Data),
}

impl<'a, M, T> Input<'a, M, T> {
    /// The same input, with its message or its timer converted.
    #[inline(always)]
    pub(crate) fn map<N, U>(self, message: fn(M) -> N, timer: fn(T) -> U) -> Input<'a, N, U> {
        match self {
            Self::Activate => Input::Activate,
            Self::Start => Input::Start,
            Self::Request(name, argument) => Input::Request(name, argument),
            Self::Message(from, it) => Input::Message(from, message(it)),
            Self::Timer(it) => Input::Timer(timer(it)),
            Self::Recover => Input::Recover,
            Self::Round(round) => Input::Round(round),
            Self::Link(neighbour, is_up) => Input::Link(neighbour, is_up),
            Self::Output(output) => Input::Output(output),
        }
    }
}

/// Something that a handler has done beyond changing its state.
#[derive(Debug)]
pub enum Effect<M, T> {
    /// It has sent a message to one process or, with none, to all its neighbours.
    Send(Option<Pid>, M),
    /// It has set a timer.
    SetTimer(TimerId, T),
    /// It has cancelled one timer or, with none, all of its role's.
    Cancel(Option<TimerId>),
    /// It has set the local clock, which read this before, or changed its rate.
    Clock(LocalTime),
    /// It has changed the Lamport or the vector time.
    Tick,
    /// It has marked the link to a neighbour, or has taken its mark away.
    Mark(Pid, bool),
    /// It has handed its user something.
    Output(Rc<dyn Data>),
    /// As a judge, it has made a request: a name, then any argument after a space.
    Request(String),
    /// It has written a line to the log.
    Log(String),
    /// It has set its lane's status.
    Status(String),
    /// It has counted a piece of work.
    Tally(String),
    /// It has crashed, for this long or for good.
    Crash(Option<Millis>),
    /// It has stopped the run with an error.
    Fail(String),
}

/// An effect that holds nothing of a protocol's types, so that its code is compiled only once.
pub(crate) type Untyped = Effect<Infallible, Infallible>;

impl Untyped {
    pub(crate) fn typed<M, T>(self) -> Effect<M, T> {
        match self {
            Self::Cancel(id) => Effect::Cancel(id),
            Self::Clock(was) => Effect::Clock(was),
            Self::Tick => Effect::Tick,
            Self::Mark(neighbour, is_marked) => Effect::Mark(neighbour, is_marked),
            Self::Output(output) => Effect::Output(output),
            Self::Request(text) => Effect::Request(text),
            Self::Log(line) => Effect::Log(line),
            Self::Status(status) => Effect::Status(status),
            Self::Tally(work) => Effect::Tally(work),
            Self::Crash(duration) => Effect::Crash(duration),
            Self::Fail(reason) => Effect::Fail(reason),
        }
    }
}

/// Takes each effect as it happens, with the process as it is just then. Each method returns
/// whether the run goes on.
pub(crate) trait Effects<M, T> {
    fn send(&mut self, process: &mut Process, to: Option<Pid>, message: M) -> bool;
    fn set_timer(&mut self, process: &mut Process, id: TimerId, timer: T) -> bool;
    fn apply(&mut self, process: &mut Process, effect: Untyped) -> bool;

    /// Spares a caller the copy of the name in [`Effect::Tally`].
    fn tally(&mut self, process: &mut Process, name: &str) -> bool {
        self.apply(process, Effect::Tally(name.to_owned()))
    }

    /// That of the message that is being handled. Few handlers ask, so it is made on demand.
    fn envelope(&self) -> Option<Envelope> {
        None
    }

    /// Hears that the handler has read a clock.
    fn note(&self, _used: Uses) {}
}
