//! A maximal independent set: in each phase, whoever draws a higher number than its neighbours joins.
//!
//! After Luby, "A Simple Parallel Algorithm for the Maximal Independent Set Problem" (1986), in the
//! textbooks' form with random priorities. A phase has two rounds.

use serde::Serialize;

use super::faults::SYNCHRONOUS;
use crate::lanes::{Context, Definition, Member, Needs, Pid, Property, Protocol, require};

pub fn definition() -> Definition {
    Definition::new("luby-mis", "Picks a maximal independent set at random", |vars| Luby {
        range: vars.int("range", 1_000_000).min(1).about("Highest draw; the PID breaks a tie"),
    })
    .needs(Needs::ROUNDS)
    .starts_itself()
    .main_fields(&["outcome", "draw"])
}

struct Luby {
    range: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
enum Outcome {
    In,
    Out,
}

#[derive(Debug, Default, Serialize)]
struct State {
    outcome: Option<Outcome>,
    /// Its number in this phase, until a neighbour beats it.
    draw: Option<i64>,
}

#[derive(Clone, Debug, Serialize)]
enum Message {
    Draw(i64),
    Joined,
}

impl Protocol for Luby {
    type State = State;
    type Message = Message;
    type Timer = ();

    fn on_round(&self, state: &mut State, ctx: &mut Context<Self>, round: u64) {
        if state.outcome.is_some() {
            return;
        }
        if round % 2 == 1 {
            let draw = *state.draw.insert(ctx.dice().within(1..=self.range));
            ctx.status(format_args!("drew {draw}"));
            ctx.broadcast(Message::Draw(draw));
        } else if state.draw.take().is_some() {
            state.outcome = Some(Outcome::In);
            ctx.status("in");
            ctx.tally("join");
            ctx.broadcast(Message::Joined);
        }
    }

    fn on_message(&self, state: &mut State, ctx: &mut Context<Self>, from: Pid, message: Message) {
        match message {
            Message::Draw(theirs) => {
                if let Some(own) = state.draw.take_if(|own| (theirs, from) > (*own, ctx.pid())) {
                    ctx.status(format_args!("beaten {own}"));
                }
            }
            Message::Joined if state.outcome.is_none() => {
                state.outcome = Some(Outcome::Out);
                ctx.status("out");
            }
            Message::Joined => {}
        }
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![independent(), maximal()]
    }
}

fn is_in(one: &Member<Luby>) -> bool {
    one.state.outcome == Some(Outcome::In)
}

/// A process that crashes as it joins may have told only some, so only the live ones count.
fn independent() -> Property<Luby> {
    Property::<Luby>::always("independent", SYNCHRONOUS, |one, view| {
        if is_in(one) && one.is_up {
            for other in view.neighbours(one.pid).filter_map(|pid| view.member(pid)) {
                let (a, b) = (one.pid, other.pid);
                require!(!is_in(&other) || !other.is_up, "the neighbours {a} and {b} are both in");
            }
        }
        Ok(())
    })
}

fn maximal() -> Property<Luby> {
    Property::<Luby>::finally("maximal", SYNCHRONOUS, |view| {
        for Member { pid, state, .. } in view.live().filter(|one| !is_in(one)) {
            require!(state.outcome.is_some(), "{pid} is undecided");
            let mut neighbours = view.neighbours(pid).filter_map(|pid| view.member(pid));
            require!(neighbours.any(|it| is_in(&it)), "{pid} is out, and so are its neighbours");
        }
        Ok(())
    })
}

#[cfg(test)]
pub(super) fn bugs() -> Vec<super::bug::Bug> {
    use super::bug::Bug;
    vec![
        // A neighbour that has joined is forgotten.
        Bug::new("independent", |_, state: &mut State| {
            state.outcome.take_if(|it| *it == Outcome::Out);
        }),
        // Whoever is beaten gives up, though its neighbour may be beaten too.
        Bug::new("maximal", |_, state: &mut State| {
            if state.draw.is_none() {
                state.outcome.get_or_insert(Outcome::Out);
            }
        }),
    ]
}
