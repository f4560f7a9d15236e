//! What the algorithms for mutual exclusion share: the program that uses them, and their promises.

use serde::Serialize;

use super::properties::at_most_one;
use crate::lanes::{Context, Faults, Member, Millis, Property, Protocol, require};
use crate::prefs::Vars;

/// Declares how long a process stays in the critical section.
pub fn hold(vars: &mut Vars) -> Millis {
    vars.millis("hold", 1000).about("Time spent in the critical section")
}

/// A process's use of the critical section. Each Start asks for one visit.
#[derive(Debug, Default, Serialize)]
pub struct Visits {
    /// Those not yet finished.
    pub wanted: u64,
    pub is_inside: bool,
}

impl Visits {
    /// Returns whether this is the only visit wanted, so that the algorithm must now ask for it.
    pub fn want<P: Protocol>(&mut self, ctx: &mut Context<P>) -> bool {
        self.wanted += 1;
        self.show(ctx);
        self.wanted == 1
    }

    pub fn enter<P: Protocol>(&mut self, ctx: &mut Context<P>) {
        self.is_inside = true;
        self.show(ctx);
        ctx.tally("enter");
    }

    /// Returns whether another visit is wanted.
    pub fn leave<P: Protocol>(&mut self, ctx: &mut Context<P>) -> bool {
        ctx.cancel_timers();
        (self.is_inside, self.wanted) = (false, self.wanted - 1);
        self.show(ctx);
        self.wanted > 0
    }

    fn show<P: Protocol>(&self, ctx: &mut Context<P>) {
        ctx.status(match (self.is_inside, self.wanted) {
            (true, _) => "in CS",
            (false, 0) => "",
            (false, _) => "waiting",
        });
    }
}

/// The timer that ends a visit.
#[derive(Clone, Debug, Serialize)]
pub struct Leave;

/// At most one process is inside despite `safe_under`, and each gets its turn despite `live_under`.
pub fn properties<P: Protocol>(
    safe_under: Faults,
    live_under: Faults,
    visits: fn(&P::State) -> &Visits,
) -> Vec<Property<P>> {
    let is_inside = move |one: &Member<P>| visits(one.state).is_inside;
    let both = "are both in the critical section";
    let exclusion = at_most_one("at most one inside", safe_under, both, is_inside);
    let service = Property::finally("every request served", live_under, move |view| {
        for Member { pid, state, .. } in view.live() {
            require!(visits(state).wanted == 0, "{pid} still waits for the critical section");
        }
        Ok(())
    });
    vec![exclusion, service]
}
