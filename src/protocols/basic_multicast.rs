//! Multicast without any guarantee: send once and hope.

use std::collections::BTreeSet;

use serde::Serialize;

use super::faults::AT_LEAST_ONCE;
use super::round::Round;
use crate::lanes::{Context, Definition, Pid, Property, Protocol, Role, Verdict, View, require};

pub fn definition() -> Definition {
    Definition::new("basic-multicast", "Sends once, and never asks", |_| BasicMulticast)
        .started_by(Role::Client)
}

struct BasicMulticast;

#[derive(Debug, Default, Serialize)]
struct State {
    latest_sent: Option<Round>,
    delivered: BTreeSet<Round>,
}

#[derive(Clone, Debug, Serialize)]
struct Multicast(Round);

impl Protocol for BasicMulticast {
    type State = State;
    type Message = Multicast;
    type Timer = ();

    fn on_start(&self, state: &mut State, ctx: &mut Context<Self>) {
        let id = Round::advance(&mut state.latest_sent, ctx.pid());
        ctx.broadcast(Multicast(id));
    }

    fn on_message(&self, state: &mut State, ctx: &mut Context<Self>, _: Pid, message: Multicast) {
        if state.delivered.insert(message.0) {
            ctx.log(format_args!("delivered {:?}", message.0));
            ctx.tally("deliver");
        }
    }

    fn stable(&self, state: State) -> State {
        state
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![Property::finally("delivery", AT_LEAST_ONCE, delivery)]
    }
}

/// Every live server has all that live clients sent.
fn delivery(view: &View<BasicMulticast>) -> Verdict {
    for Round { by, nth: latest } in view.live().filter_map(|client| client.state.latest_sent) {
        for server in view.live().filter(|one| one.roles.has(Role::Server) && one.pid != by) {
            for id in (1..=latest).map(|nth| Round { by, nth }) {
                require!(server.state.delivered.contains(&id), "{} never got {id:?}", server.pid);
            }
        }
    }
    Ok(())
}
