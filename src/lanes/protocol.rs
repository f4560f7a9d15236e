//! What an algorithm implements.

use std::fmt::Debug;

use super::{Context, Pid, Property};

/// A distributed algorithm.
///
/// The implementing type holds the values of its variables; all that changes is in the `State`.
/// A process has one state for the protocol, whichever of its roles run. The log and the inspector
/// show messages, timers and states through `Debug`.
#[allow(unused_variables)]
pub trait Protocol: Sized + 'static {
    /// What one process remembers.
    type State: Default + Debug;
    /// What processes send each other.
    type Message: Clone + Debug;
    /// What a process tells its future self.
    type Timer: Clone + Debug;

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
