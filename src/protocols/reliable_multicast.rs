//! Multicast that repeats itself until every server has acknowledged.

use std::collections::BTreeSet;

use serde::Serialize;

use super::faults::FAIR_LOSS;
use super::round::{self, Poll, Repeat, Round};
use crate::lanes::{
    Context, Definition, Millis, Pid, Property, Protocol, Role, Verdict, View, require,
};

pub fn definition() -> Definition {
    Definition::new("reliable-multicast", "Sends until all have acknowledged", |vars| {
        ReliableMulticast { pids: round::pids(vars), timeout: round::timeout(vars) }
    })
    .started_by(Role::Client)
}

struct ReliableMulticast {
    pids: Vec<i64>,
    timeout: Millis,
}

#[derive(Debug, Default, Serialize)]
struct State {
    poll: Poll,
    delivered: BTreeSet<Round>,
}

#[derive(Clone, Debug, Serialize)]
enum Message {
    Multicast(Round),
    Ack(Round),
}

impl Protocol for ReliableMulticast {
    type State = State;
    type Message = Message;
    type Timer = Repeat;

    fn on_start(&self, state: &mut State, ctx: &mut Context<Self>) {
        let round = state.poll.begin(ctx, &self.pids);
        self.on_timer(state, ctx, Repeat(round));
    }

    fn on_timer(&self, state: &mut State, ctx: &mut Context<Self>, Repeat(round): Repeat) {
        if !state.poll.is_complete() {
            ctx.set_timer(self.timeout, Repeat(round));
            ctx.broadcast(Message::Multicast(round));
        }
    }

    fn on_message(&self, state: &mut State, ctx: &mut Context<Self>, from: Pid, message: Message) {
        match message {
            Message::Multicast(round) => {
                if state.delivered.insert(round) {
                    ctx.log(format_args!("delivered {round:?}"));
                    ctx.tally("deliver");
                }
                // The last acknowledgement may have been lost, so every copy gets one.
                ctx.broadcast(Message::Ack(round));
            }
            Message::Ack(round) => {
                if state.poll.count(round, from) && state.poll.is_complete() {
                    ctx.cancel_timers();
                    ctx.log(format_args!("all have acknowledged {round:?}"));
                }
            }
        }
    }

    fn stable(&self, state: State) -> State {
        State { poll: state.poll.stable(), ..state }
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![Property::finally("delivery", FAIR_LOSS, delivery)]
    }
}

/// The latest multicast of each live client has reached all its live servers.
fn delivery(view: &View<ReliableMulticast>) -> Verdict {
    for client in view.live() {
        let Some(round) = client.state.poll.round else { continue };
        for server in round::asked(view, &client.variables.pids, round, Role::Server) {
            require!(server.state.delivered.contains(&round), "{} never got {round:?}", server.pid);
        }
    }
    Ok(())
}
