//! Totally ordered multicast: everybody delivers in the order of the Lamport stamps.
//!
//! After Lamport, "Time, Clocks, and the Ordering of Events in a Distributed System" (1978). The
//! earliest post is delivered once everybody has been heard from at its time or later: on FIFO
//! links, no earlier one can then be on its way.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::faults::AT_LEAST_ONCE;
use super::group::Stamp;
use super::properties::{Seen, all_delivered};
use crate::lanes::{
    Context, Definition, Faults, Member, Memory, Needs, Pid, Property, Protocol, require,
};

pub fn definition() -> Definition {
    let description = "Delivers in the same order everywhere";
    Definition::new("total-order-multicast", description, |_| TotalOrder)
        .needs(Needs::COMPLETE)
        .main_fields(&["delivered", "queue"])
}

struct TotalOrder;

#[derive(Debug, Default, Serialize)]
struct State {
    queue: BTreeSet<Stamp>,
    /// The Lamport time of each other process's latest message.
    heard: BTreeMap<Pid, u64>,
    delivered: Vec<Stamp>,
    posted: usize,
}

#[derive(Clone, Debug, Serialize)]
enum Message {
    Post(Stamp),
    Ack { time: u64 },
}

impl Protocol for TotalOrder {
    type State = State;
    type Message = Message;
    type Timer = ();

    fn on_start(&self, state: &mut State, ctx: &mut Context<Self>) {
        let stamp = Stamp::of_next_message(ctx);
        ctx.broadcast(Message::Post(stamp));
        state.posted += 1;
        state.queue.insert(stamp);
        state.deliver_ready(ctx);
    }

    fn on_message(&self, state: &mut State, ctx: &mut Context<Self>, from: Pid, message: Message) {
        let time = match message {
            _ if from == ctx.pid() => return,
            Message::Ack { time } => time,
            Message::Post(stamp) => {
                if state.delivered.binary_search(&stamp).is_err() && state.queue.insert(stamp) {
                    ctx.broadcast(Message::Ack { time: Stamp::of_next_message(ctx).time });
                }
                stamp.time
            }
        };
        let heard = state.heard.entry(from).or_default();
        *heard = time.max(*heard);
        state.deliver_ready(ctx);
    }

    fn stable(&self, state: State) -> State {
        state
    }

    fn properties(&self) -> Vec<Property<Self>> {
        let posted = |one: Member<Self>| one.state.posted;
        vec![total_order(), all_delivered(posted, |state: &State| state.delivered.len())]
    }
}

impl State {
    fn deliver_ready(&mut self, ctx: &mut Context<TotalOrder>) {
        while let Some(&first) = self.queue.first()
            && self.heard.len() == ctx.pids().len() - 1
            && self.heard.values().all(|time| *time >= first.time)
        {
            self.queue.pop_first();
            self.delivered.push(first);
            ctx.log(format_args!("deliver {first:?}"));
            ctx.status(format_args!("{first:?}"));
            ctx.tally("deliver");
        }
    }
}

/// Of any two processes' deliveries, one is a prefix of the other.
fn total_order() -> Property<TotalOrder> {
    let (memory, faults) = (Memory((Vec::new(), Seen::default())), AT_LEAST_ONCE | Faults::CRASH);
    memory.always::<TotalOrder>("total order", faults, |(order, seen), one, view| {
        let (pid, delivered) = (one.pid, &one.state.delivered);
        order.extend(delivered.iter().skip(order.len()).map(|stamp| (pid, *stamp)));
        for place in seen.advance(one, view, delivered.len()) {
            let (own, (other, theirs)) = (delivered[place], order[place]);
            require!(own == theirs, "{pid} delivered {own:?} where {other} delivered {theirs:?}");
        }
        Ok(())
    })
}

#[cfg(test)]
pub(super) fn bugs() -> Vec<super::bug::Bug> {
    use super::bug::Bug;
    vec![
        // Nobody waits to hear from the others again.
        Bug::new("total order", |_, state: &mut State| {
            state.heard.values_mut().for_each(|time| *time = u64::MAX);
        }),
    ]
}
