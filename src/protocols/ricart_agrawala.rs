//! Mutual exclusion by asking everybody. Of two requests, the one with the earlier stamp goes first.
//!
//! After Ricart and Agrawala, "An Optimal Algorithm for Mutual Exclusion in Computer Networks"
//! (1981), with Lamport time for its sequence numbers. A reboot does not reset Lamport time, and
//! that keeps it safe: a process that counted from 0 again could go before one that is inside.

use std::collections::BTreeSet;
use std::mem::take;

use serde::Serialize;

use super::faults::AT_LEAST_ONCE;
use super::group::Stamp;
use super::mutex::{self, Leave, Visits};
use crate::lanes::{Context, Definition, Faults, Millis, Needs, Pid, Property, Protocol};

pub fn definition() -> Definition {
    Definition::new("ricart-agrawala", "Mutual exclusion by leave of all the others", |vars| {
        RicartAgrawala { hold: mutex::hold(vars) }
    })
    .main_fields(&["request", "replies", "deferred"])
    .needs(Needs::COMPLETE)
}

struct RicartAgrawala {
    hold: Millis,
}

#[derive(Debug, Default, Serialize)]
struct State {
    visits: Visits,
    /// This process's request, until it leaves.
    request: Option<Stamp>,
    replies: BTreeSet<Pid>,
    deferred: BTreeSet<Stamp>,
}

#[derive(Clone, Debug, Serialize)]
enum Message {
    Request(Stamp),
    Reply(Stamp),
}

impl Protocol for RicartAgrawala {
    type State = State;
    type Message = Message;
    type Timer = Leave;

    fn on_start(&self, state: &mut State, ctx: &mut Context<Self>) {
        if state.visits.want(ctx) {
            self.request(state, ctx);
        }
    }

    fn on_message(&self, state: &mut State, ctx: &mut Context<Self>, from: Pid, message: Message) {
        match message {
            Message::Request(_) if from == ctx.pid() => {}
            Message::Request(theirs) if state.request.is_some_and(|own| own < theirs) => {
                ctx.log(format_args!("defers {theirs:?}"));
                state.deferred.insert(theirs);
            }
            Message::Request(theirs) => ctx.send(from, Message::Reply(theirs)),
            Message::Reply(stamp) if state.request == Some(stamp) => self.count(state, ctx, from),
            Message::Reply(_) => {}
        }
    }

    fn on_timer(&self, state: &mut State, ctx: &mut Context<Self>, _: Leave) {
        let wants_more = state.visits.leave(ctx);
        state.request = None;
        for theirs in take(&mut state.deferred) {
            ctx.send(theirs.pid, Message::Reply(theirs));
        }
        if wants_more {
            self.request(state, ctx);
        }
    }

    fn on_recover(&self, state: &mut State, ctx: &mut Context<Self>) {
        if state.visits.is_inside {
            self.on_timer(state, ctx, Leave);
        }
    }

    fn properties(&self) -> Vec<Property<Self>> {
        mutex::properties(Faults::all(), AT_LEAST_ONCE, |it: &State| &it.visits)
    }
}

impl RicartAgrawala {
    fn request(&self, state: &mut State, ctx: &mut Context<Self>) {
        let stamp = Stamp::of_next_message(ctx);
        state.request = Some(stamp);
        state.replies.clear();
        ctx.broadcast(Message::Request(stamp));
        self.count(state, ctx, ctx.pid());
    }

    fn count(&self, state: &mut State, ctx: &mut Context<Self>, from: Pid) {
        if state.replies.insert(from) && state.replies.len() == ctx.pids().len() {
            state.visits.enter(ctx);
            ctx.set_timer(self.hold, Leave);
        }
    }
}

#[cfg(test)]
pub(super) fn bugs() -> Vec<super::bug::Bug> {
    use super::bug::Bug;
    vec![
        // Nobody waits for P1's reply.
        Bug::new("at most one inside", |_, state: &mut State| {
            state.replies.insert(Pid(1));
        }),
    ]
}
