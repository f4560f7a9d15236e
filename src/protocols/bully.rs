//! The bully algorithm: a process takes the lead if no higher one answers it.
//!
//! Garcia-Molina's election (1982), in the three-message form of Coulouris et al., "Distributed
//! Systems". It takes silence for a crash. Heartbeats let the others notice a dead leader.

use serde::Serialize;

use super::election;
use super::group::set_random_timer;
use crate::lanes::{
    Context, Definition, Faults, LocalTime, Millis, Needs, Pid, Property, Protocol,
};

pub fn definition() -> Definition {
    Definition::new("bully", "Elects the highest live process", |vars| Bully {
        timeout: vars.millis("timeout", 4500).min(1).about("Wait for an Answer: over a round trip"),
        heartbeat: vars.millis("heartbeat", 5000).min(1).about("Time between two heartbeats"),
    })
    .starts_itself()
    .needs(Needs::COMPLETE)
}

struct Bully {
    timeout: Millis,
    heartbeat: Millis,
}

#[derive(Debug, Default, Serialize)]
struct State {
    leader: Option<Pid>,
    is_electing: bool,
    /// When this process last called an election.
    called_at: Option<LocalTime>,
}

#[derive(Clone, Debug, Serialize)]
enum Message {
    Election,
    Answer,
    Coordinator,
    Heartbeat,
}

/// A process has one timer at a time.
#[derive(Clone, Debug, Serialize)]
enum Timer {
    NoAnswer,
    NoLeader,
    Heartbeat,
}

impl Protocol for Bully {
    type State = State;
    type Message = Message;
    type Timer = Timer;

    fn on_activate(&self, state: &mut State, ctx: &mut Context<Self>) {
        if ctx.ever_crashed() { self.call_election(state, ctx) } else { self.await_leader(ctx) }
    }

    fn on_recover(&self, state: &mut State, ctx: &mut Context<Self>) {
        self.call_election(state, ctx);
    }

    fn on_start(&self, state: &mut State, ctx: &mut Context<Self>) {
        self.call_election(state, ctx);
    }

    fn on_timer(&self, state: &mut State, ctx: &mut Context<Self>, timer: Timer) {
        match timer {
            Timer::NoAnswer => self.take_lead(state, ctx),
            Timer::NoLeader => self.call_election(state, ctx),
            Timer::Heartbeat => self.announce(ctx, Message::Heartbeat),
        }
    }

    fn on_message(&self, state: &mut State, ctx: &mut Context<Self>, from: Pid, message: Message) {
        match message {
            Message::Answer if state.is_electing => self.await_leader(ctx),
            Message::Answer => {}
            Message::Coordinator | Message::Heartbeat if from > ctx.pid() => {
                (state.leader, state.is_electing) = (Some(from), false);
                election::show(ctx, from);
                self.await_leader(ctx);
            }
            _ if from == ctx.pid() => {}
            Message::Election => {
                ctx.send(from, Message::Answer);
                self.join_election(state, ctx);
            }
            // A lower process thinks that it leads.
            Message::Coordinator | Message::Heartbeat => self.join_election(state, ctx),
        }
    }

    fn properties(&self) -> Vec<Property<Self>> {
        let leader = |state: &State| state.leader;
        vec![
            election::one_leader(Faults::CRASH | Faults::DUPLICATE, leader),
            // A fast clock goes on giving up a slow leader, however calm the network is.
            election::highest_leads(Faults::all() - Faults::DRIFT, leader, |_| true),
        ]
    }
}

impl Bully {
    /// Calls an election, unless it has begun one already. One counts as running for a timeout even
    /// if it is won sooner, or each of its late Election messages would set off another.
    fn join_election(&self, state: &mut State, ctx: &mut Context<Self>) {
        let is_recent = |time| (0..self.timeout).contains(&(ctx.local_time() - time));
        if !state.is_electing && !state.called_at.is_some_and(is_recent) {
            self.call_election(state, ctx);
        }
    }

    fn call_election(&self, state: &mut State, ctx: &mut Context<Self>) {
        state.called_at = Some(ctx.local_time());
        let higher = ctx.pids()[ctx.index() + 1..].to_vec();
        if higher.is_empty() {
            return self.take_lead(state, ctx);
        }
        (state.leader, state.is_electing) = (None, true);
        ctx.status("electing");
        higher.into_iter().for_each(|pid| ctx.send(pid, Message::Election));
        ctx.cancel_timers();
        ctx.set_timer(self.timeout, Timer::NoAnswer);
    }

    fn take_lead(&self, state: &mut State, ctx: &mut Context<Self>) {
        (state.leader, state.is_electing) = (Some(ctx.pid()), false);
        election::show(ctx, ctx.pid());
        ctx.tally("elect");
        self.announce(ctx, Message::Coordinator);
    }

    fn announce(&self, ctx: &mut Context<Self>, message: Message) {
        ctx.broadcast(message);
        ctx.cancel_timers();
        ctx.set_timer(self.heartbeat, Timer::Heartbeat);
    }

    /// The wait is partly random, so that one process notices a crash before the others.
    fn await_leader(&self, ctx: &mut Context<Self>) {
        ctx.cancel_timers();
        set_random_timer(ctx, self.heartbeat.saturating_add(self.timeout), Timer::NoLeader);
    }
}

#[cfg(test)]
pub(super) fn bugs() -> Vec<super::bug::Bug> {
    use super::bug::Bug;
    vec![
        // A process leads as soon as it calls an election.
        Bug::new("one leader", |pid, state: &mut State| {
            if state.is_electing {
                state.leader = Some(pid);
            }
        }),
    ]
}
