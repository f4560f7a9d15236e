//! Consensus in rounds despite crashes: all pass on every value that they know, for f + 1 rounds.
//!
//! After Lynch, "Distributed Algorithms" (1996). One of f + 1 rounds has no crash, and after that
//! round all know the same values.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde::Serialize;

use super::faults::SYNCHRONOUS;
use super::properties::agreement;
use crate::lanes::{Context, Definition, Faults, Member, Needs, Pid, Property, Protocol, require};

pub fn definition() -> Definition {
    Definition::new("floodset", "Agrees on a value in f + 1 rounds", |vars| FloodSet {
        f: vars.int("f", 1).min(0).fixed().about("Crashes to allow for") as usize,
        rounds: vars.int("rounds", 0).min(0).fixed().about("Rounds of flooding; 0 is f + 1")
            as usize,
        value: vars.int("value", -1).min(-1).fixed().about("What it proposes; -1 is its PID"),
    })
    .needs(Needs::COMPLETE | Needs::ROUNDS)
    .starts_itself()
    .main_fields(&["decided", "known"])
}

struct FloodSet {
    f: usize,
    rounds: usize,
    value: i64,
}

#[derive(Debug, Default, Serialize)]
struct State {
    /// The textbooks' W.
    known: BTreeSet<i64>,
    rounds: usize,
    decided: Option<i64>,
}

#[derive(Clone, Debug, Serialize)]
struct Values(Vec<i64>);

impl Protocol for FloodSet {
    type State = State;
    type Message = Values;
    type Timer = ();

    fn on_activate(&self, state: &mut State, ctx: &mut Context<Self>) {
        state.known.insert(self.proposal(ctx.pid()));
    }

    fn on_round(&self, state: &mut State, ctx: &mut Context<Self>, _: u64) {
        if state.rounds < if self.rounds > 0 { self.rounds } else { self.f + 1 } {
            state.rounds += 1;
            ctx.status(format_args!("{{{}}}", state.known.iter().format(",")));
            ctx.broadcast(Values(state.known.iter().copied().collect()));
        } else if let (None, Some(&lowest)) = (state.decided, state.known.first()) {
            state.decided = Some(lowest);
            ctx.status(format_args!("chose {lowest}"));
            ctx.tally("decide");
        }
    }

    fn on_message(&self, state: &mut State, _: &mut Context<Self>, _: Pid, values: Values) {
        state.known.extend(values.0);
    }

    fn survives(&self, processes: usize) -> usize {
        self.f.min(processes - 1)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        let decision = |state: &State| state.decided;
        vec![agreement("agreement", SYNCHRONOUS, decision), validity(), termination()]
    }

    fn weight(values: &Values) -> usize {
        size_of_val(&values.0[..])
    }
}

impl FloodSet {
    fn proposal(&self, pid: Pid) -> i64 {
        if self.value < 0 { pid.0.into() } else { self.value }
    }
}

fn validity() -> Property<FloodSet> {
    Property::<FloodSet>::always("validity", Faults::all(), |one, view| {
        let Some(value) = one.state.decided else { return Ok(()) };
        let is_proposed = view.members().any(|it| it.variables.proposal(it.pid) == value);
        require!(is_proposed, "{} chose {value}, which nobody proposed", one.pid);
        Ok(())
    })
}

fn termination() -> Property<FloodSet> {
    Property::<FloodSet>::finally("termination", Faults::all(), |view| {
        for Member { pid, state, .. } in view.live() {
            require!(state.decided.is_some(), "{pid} has not decided");
        }
        Ok(())
    })
}

#[cfg(test)]
pub(super) fn bugs() -> Vec<super::bug::Bug> {
    use super::bug::Bug;
    vec![
        // Only its own value is kept.
        Bug::new("agreement", |pid, state: &mut State| state.known = [pid.0.into()].into()),
        // The set begins with 0 in it.
        Bug::new("validity", |_, state: &mut State| _ = state.known.insert(0)),
        // The rounds are not counted.
        Bug::new("termination", |_, state: &mut State| state.rounds = 0),
    ]
}
