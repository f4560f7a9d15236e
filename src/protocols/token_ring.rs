//! Mutual exclusion by a token that goes round a ring: only its holder may enter.
//!
//! After Le Lann, "Distributed Systems: Towards a Formal Approach" (1977), without his way to
//! replace a lost token. The lowest PID has it first.

use serde::Serialize;

use super::faults::RELIABLE;
use super::mutex::{self, Visits};
use crate::lanes::{Context, Definition, Faults, Millis, Needs, Pid, Property, Protocol};

pub fn definition() -> Definition {
    Definition::new("token-ring", "Mutual exclusion by a circling token", |vars| TokenRing {
        hold: mutex::hold(vars),
        rest: vars.millis("rest", 100).min(1).about("Time that an unwanted token is kept"),
    })
    .needs(Needs::RING)
    .main_fields(&["has_token"])
}

struct TokenRing {
    hold: Millis,
    rest: Millis,
}

#[derive(Debug, Default, Serialize)]
struct State {
    visits: Visits,
    has_token: bool,
    /// On stable storage, or a reboot would make a second token.
    made_token: bool,
}

#[derive(Clone, Debug, Serialize)]
struct Token;

#[derive(Clone, Debug, Serialize)]
struct Pass;

impl Protocol for TokenRing {
    type State = State;
    type Message = Token;
    type Timer = Pass;

    fn on_activate(&self, state: &mut State, ctx: &mut Context<Self>) {
        if ctx.index() == 0 && !state.made_token {
            state.made_token = true;
            self.take_token(state, ctx);
        }
    }

    fn on_start(&self, state: &mut State, ctx: &mut Context<Self>) {
        if state.visits.want(ctx) && state.has_token {
            self.take_token(state, ctx);
        }
    }

    fn on_message(&self, state: &mut State, ctx: &mut Context<Self>, _: Pid, _: Token) {
        if !state.has_token {
            self.take_token(state, ctx);
        }
    }

    /// One visit for each turn, so that nobody starves.
    fn on_timer(&self, state: &mut State, ctx: &mut Context<Self>, _: Pass) {
        if state.visits.is_inside {
            state.visits.leave(ctx);
        }
        state.has_token = false;
        ctx.send(ctx.successor(), Token);
    }

    fn on_recover(&self, state: &mut State, ctx: &mut Context<Self>) {
        if state.has_token {
            ctx.cancel_timers();
            self.on_timer(state, ctx, Pass);
        }
    }

    fn stable(&self, state: State) -> State {
        State { made_token: state.made_token, ..State::default() }
    }

    fn properties(&self) -> Vec<Property<Self>> {
        mutex::properties(Faults::all() - Faults::DUPLICATE, RELIABLE, |it: &State| &it.visits)
    }
}

impl TokenRing {
    fn take_token(&self, state: &mut State, ctx: &mut Context<Self>) {
        state.has_token = true;
        ctx.cancel_timers();
        if state.visits.wanted > 0 {
            state.visits.enter(ctx);
            ctx.set_timer(self.hold, Pass);
        } else {
            ctx.set_timer(self.rest, Pass);
        }
    }
}

#[cfg(test)]
pub(super) fn bugs() -> Vec<super::bug::Bug> {
    use super::bug::Bug;
    vec![
        // Everybody keeps a copy of the token.
        Bug::new("at most one inside", |_, state: &mut State| state.has_token = true),
    ]
}
