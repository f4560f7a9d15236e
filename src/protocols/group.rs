//! Small helpers for algorithms among peers.

use crate::lanes::{Context, Millis, Pid, Protocol, notation};

/// The fewest of `processes` such that any two groups of that size overlap.
pub fn majority(processes: usize) -> usize {
    processes / 2 + 1
}

/// Sends a message to every process, this one included.
pub fn send_to_all<P: Protocol>(ctx: &mut Context<P>, message: P::Message) {
    ctx.broadcast(message.clone());
    if !ctx.settings().receive_own {
        ctx.send(ctx.pid(), message);
    }
}

/// Sets a timer for one to two times `least`, so that processes do not all act at once.
pub fn set_random_timer<P: Protocol>(ctx: &mut Context<P>, least: Millis, timer: P::Timer) {
    let wait = ctx.dice().arbitrary(least..=least.saturating_mul(2));
    ctx.set_timer(wait, timer);
}

/// A Lamport time, with the PID to break ties. No two messages have the same.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp {
    pub time: u64,
    pub pid: Pid,
}

impl Stamp {
    pub fn of_next_message<P: Protocol>(ctx: &Context<P>) -> Self {
        Self { time: ctx.lamport() + 1, pid: ctx.pid() }
    }
}

// `7.2` is P2's Lamport time 7.
notation!(Stamp, |it, f| write!(f, "{}.{}", it.time, it.pid.0));
