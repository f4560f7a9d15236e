//! Colouring a ring with three colours, in a number of rounds that hardly grows with its size.
//!
//! After Cole and Vishkin, "Deterministic Coin Tossing with Applications to Optimal Parallel List
//! Ranking" (1986). The PIDs are the first colours. Each round turns colours of b bits into colours
//! below 2b, until six are left. Then three rounds do away with the colours 5, 4 and 3.

use std::mem::take;

use serde::Serialize;

use super::faults::SYNCHRONOUS;
use crate::lanes::{Context, Definition, Member, Needs, Pid, Property, Protocol, require};

pub fn definition() -> Definition {
    Definition::new("cole-vishkin", "Colours a ring in log* n rounds", |_| ColeVishkin)
        .needs(Needs::RING | Needs::ROUNDS)
        .starts_itself()
        .main_fields(&["colour", "highest"])
}

struct ColeVishkin;

#[derive(Debug, Default, Serialize)]
struct State {
    colour: u32,
    /// The highest colour that any process can have by now. All work out the same.
    highest: Option<u32>,
    /// The neighbours' colours in this round.
    heard: Vec<u32>,
}

#[derive(Clone, Debug, Serialize)]
struct Colour(u32);

impl Protocol for ColeVishkin {
    type State = State;
    type Message = Colour;
    type Timer = ();

    fn on_round(&self, state: &mut State, ctx: &mut Context<Self>, _: u64) {
        let (own, heard) = (state.colour, take(&mut state.heard));
        let (colour, highest) = match state.highest {
            None => (ctx.pid().0, ctx.pids()[ctx.pids().len() - 1].0),
            // Without a predecessor, any other colour will do for its.
            Some(highest @ 6..) => {
                (reduced(ctx, own, *heard.first().unwrap_or(&!own)), 2 * highest.ilog2() + 1)
            }
            Some(highest @ 3..) => {
                let free = (0..3).find(|colour| own == highest && !heard.contains(colour));
                (free.unwrap_or(own), highest - 1)
            }
            Some(_) => return,
        };
        (state.colour, state.highest) = (colour, Some(highest));
        // As one word, so that the views give each its own colour.
        ctx.status(format_args!("colour{colour}"));
        if highest < 3 {
            return ctx.tally("finish");
        }
        ctx.send(ctx.successor(), Colour(colour));
        if highest < 6 {
            ctx.send(ctx.predecessor(), Colour(colour));
        }
    }

    fn on_message(&self, state: &mut State, ctx: &mut Context<Self>, from: Pid, colour: Colour) {
        if from != ctx.pid() {
            state.heard.push(colour.0);
        }
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![proper(), three_colours()]
    }
}

/// The place of the lowest bit in which two colours differ, followed by the own bit there. Two
/// neighbours that find the same place have different bits in it.
fn reduced(ctx: &mut Context<ColeVishkin>, own: u32, predecessors: u32) -> u32 {
    let place = (own ^ predecessors).trailing_zeros() % u32::BITS;
    let bit = own >> place & 1;
    ctx.log(format_args!("{own:b} and {predecessors:b} differ at bit {place}: 2*{place}+{bit}"));
    2 * place + bit
}

/// The processes take a round's step one by one, so only colours of the same round are compared.
fn proper() -> Property<ColeVishkin> {
    Property::<ColeVishkin>::always("neighbours differ", SYNCHRONOUS, |one, view| {
        let State { colour, highest, .. } = *one.state;
        let sides = [view.predecessor(one.pid), view.successor(one.pid)];
        for Member { pid, state, is_up, .. } in sides.into_iter().filter_map(|it| view.member(it)) {
            if one.is_up && is_up && pid != one.pid && highest.is_some() && state.highest == highest
            {
                require!(state.colour != colour, "{pid} and {} both have colour {colour}", one.pid);
            }
        }
        Ok(())
    })
}

fn three_colours() -> Property<ColeVishkin> {
    Property::<ColeVishkin>::finally("three colours", SYNCHRONOUS, |view| {
        for Member { pid, state: State { colour, highest, .. }, .. } in view.live() {
            require!(highest.is_some_and(|it| it < 3), "{pid} has not finished");
            require!(*colour < 3, "{pid} has colour {colour}");
        }
        Ok(())
    })
}

#[cfg(test)]
pub(super) fn bugs() -> Vec<super::bug::Bug> {
    use super::bug::Bug;
    vec![
        // Only one neighbour's colour is avoided.
        Bug::new("neighbours differ", |_, state: &mut State| state.heard.truncate(1)),
        // The last three rounds are left out.
        Bug::new("three colours", |_, state: &mut State| {
            state.highest = state.highest.map(|it| if it == 5 { 2 } else { it });
        }),
    ]
}
