//! What an election promises. `leader` reads from a state whom that process takes for the leader.

use super::faults::AT_LEAST_ONCE;
use super::properties::at_most_one;
use crate::lanes::{Context, Faults, Member, Pid, Property, Protocol, require};

type Leader<P> = fn(&<P as Protocol>::State) -> Option<Pid>;

/// Shows whom this process takes for the leader.
pub fn show<P: Protocol>(ctx: &mut Context<P>, leader: Pid) {
    if leader == ctx.pid() {
        ctx.status("leader");
    } else {
        ctx.status(format_args!("follows {leader}"));
    }
}

/// On a ring no fault makes two leaders, but any loss may leave it with none.
pub fn on_ring<P: Protocol>(
    leader: Leader<P>,
    has_begun: fn(&P::State) -> bool,
) -> Vec<Property<P>> {
    vec![one_leader(Faults::all(), leader), highest_leads(AT_LEAST_ONCE, leader, has_begun)]
}

/// No two live processes lead at once.
pub fn one_leader<P: Protocol>(faults: Faults, leader: Leader<P>) -> Property<P> {
    let leads = move |one: &Member<P>| one.is_up && leader(one.state) == Some(one.pid);
    at_most_one("one leader", faults, "both lead", leads)
}

/// If the election `has_begun` anywhere, all live processes end up following the highest of them.
pub fn highest_leads<P: Protocol>(
    faults: Faults,
    leader: Leader<P>,
    has_begun: fn(&P::State) -> bool,
) -> Property<P> {
    Property::finally("the highest leads", faults, move |view| {
        let Some(highest) = view.live().last().map(|one| one.pid) else { return Ok(()) };
        if view.members().any(|one| has_begun(one.state)) {
            for Member { pid, state, .. } in view.live() {
                let chosen = leader(state).ok_or_else(|| format!("{pid} knows no leader"))?;
                require!(chosen == highest, "{pid} takes {chosen} for the leader, not {highest}");
            }
        }
        Ok(())
    })
}
