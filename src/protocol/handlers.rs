//! What an algorithm implements, and the types that its functions take. Their methods are in
//! `context` and `property`.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};

use super::effect::Effects;
use super::faults::Faults;
use super::pid::{Pid, Role, Roles};
use super::process::Process;
use super::system::System;
use super::time::Time;
use super::uses::Uses;
use crate::value::Data;

/// A distributed algorithm.
///
/// The implementing type holds the values of its variables; all that changes is in the `State`.
/// A process has one state for the protocol, whichever of its roles run. Views and exports read
/// messages, timers and states as [`Data`], and the log shows their `Debug` text.
#[allow(unused_variables)]
pub trait Protocol: Sized + 'static {
    /// What one process remembers.
    type State: Default + Data;
    /// What processes send each other.
    type Message: Clone + Data;
    /// What a process tells its future self.
    type Timer: Clone + Data;

    /// Whether one property can read what another remembers, as those of a script can.
    #[doc(hidden)]
    const PROPERTIES_SHARE: bool = false;

    /// Whether it is ever shown messages [ahead of time](Self::preview).
    const PREVIEWS: bool = false;

    /// The role was activated, or the process has rebooted.
    fn on_activate(&self, state: &mut Self::State, ctx: &mut Context<Self>) {}

    /// A Start event.
    fn on_start(&self, state: &mut Self::State, ctx: &mut Context<Self>) {}

    /// A Request event: a declared name, and whatever followed it.
    fn on_request(
        &self,
        state: &mut Self::State,
        ctx: &mut Context<Self>,
        name: &str,
        argument: &str,
    ) {
    }

    /// A message has arrived. [`Context::envelope`] tells more about it.
    fn on_message(
        &self,
        state: &mut Self::State,
        ctx: &mut Context<Self>,
        from: Pid,
        message: Self::Message,
    );

    /// A timer has fallen due.
    fn on_timer(&self, state: &mut Self::State, ctx: &mut Context<Self>, timer: Self::Timer) {}

    /// The process is back from a crash. Timers that fell due meanwhile are gone.
    fn on_recover(&self, state: &mut Self::State, ctx: &mut Context<Self>) {}

    /// A round begins, counted from 1, and all that was sent in the last has arrived. This is
    /// called only if the protocol [needs](crate::lanes::Needs::ROUNDS) rounds.
    fn on_round(&self, state: &mut Self::State, ctx: &mut Context<Self>, round: u64) {}

    /// The link to a neighbour was cut, in either direction, or is whole again. This is called only
    /// if the protocol [watches links](crate::lanes::Definition::watches_links).
    fn on_link(
        &self,
        state: &mut Self::State,
        ctx: &mut Context<Self>,
        neighbour: Pid,
        is_up: bool,
    ) {
    }

    /// The protocol that this one [judges](crate::lanes::Definition::judge_of) has an output on
    /// this process. It comes even if the process has crashed since.
    fn on_output(&self, state: &mut Self::State, ctx: &mut Context<Self>, output: &dyn Data) {}

    /// Whether a [preview](Self::preview) is worth making now.
    fn wants_preview(&self) -> bool {
        false
    }

    /// A message will probably arrive soon, and find this state. A protocol whose handlers run
    /// elsewhere can prepare for several at once. `ctx` is a copy, on which nothing has any effect.
    fn preview(
        &self,
        state: &Self::State,
        ctx: &mut Context<Self>,
        from: Pid,
        message: &Self::Message,
    ) {
    }

    /// The part of `state` that is on stable storage, and so survives a reboot.
    fn stable(&self, state: Self::State) -> Self::State {
        Self::State::default()
    }

    /// What must hold in a run. Called once for each run.
    fn properties(&self) -> Vec<Property<Self>> {
        Vec::new()
    }

    /// How many of `processes` may crash for good without breaking a claim.
    fn survives(&self, processes: usize) -> usize {
        processes - 1
    }

    /// The bytes that a large `message` holds on the heap, for the limits on memory.
    fn weight(message: &Self::Message) -> usize {
        0
    }

    /// The same for a large `timer`.
    fn timer_weight(timer: &Self::Timer) -> usize {
        0
    }
}

/// A handler's view of its own process, and its way to act.
pub struct Context<'a, P: Protocol> {
    pub(super) process: &'a mut Process,
    pub(super) system: &'a System,
    pub(super) now: Time,
    pub(super) protocol: usize,
    pub(super) role: Role,
    pub(super) effects: &'a mut dyn Effects<P::Message, P::Timer>,
    pub(super) has_halted: bool,
}

/// `Ok` if a property holds, else what is wrong.
pub type Verdict = Result<(), String>;

/// A named condition over the states of all of a protocol's processes.
pub struct Property<P: Protocol> {
    pub(crate) name: Cow<'static, str>,
    pub(crate) faults: Faults,
    pub(crate) is_final: bool,
    pub(crate) test: Box<dyn Test<P>>,
}

/// A property's test, with its memory.
pub(crate) trait Test<P: Protocol> {
    fn run(&mut self, one: &Member<P>, view: &View<P>) -> Verdict;
    fn memory(&self) -> &dyn Data;
    fn copy(&self) -> Box<dyn Test<P>>;
}

/// A protocol's processes, as no process can see them: all at once.
pub struct View<'a, P: Protocol> {
    pub(crate) system: &'a System,
    pub(crate) processes: &'a [Process],
    pub(crate) now: Time,
    pub(crate) protocol: usize,
    pub(crate) profiles: &'a [P],
    pub(crate) states: &'a [P::State],
    /// Why a property could not be tested.
    pub(crate) failure: RefCell<Option<String>>,
    /// What properties have read, and a bit for each process that they have looked at.
    pub(crate) uses: Cell<Uses>,
    pub(crate) seen: Cell<u64>,
}

/// One process in a [`View`].
pub struct Member<'a, P: Protocol> {
    /// Its id.
    pub pid: Pid,
    /// Its place in [`View::pids`].
    pub index: usize,
    /// Its active roles in this protocol.
    pub roles: Roles,
    /// Whether it runs at the moment.
    pub is_up: bool,
    /// Whether it ever crashed or rebooted.
    pub ever_crashed: bool,
    /// Its values of the protocol's variables.
    pub variables: &'a P,
    /// Its state.
    pub state: &'a P::State,
}
