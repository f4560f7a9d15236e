//! The Byzantine generals: each lieutenant tells the others what it was told, and takes a majority.
//!
//! The oral-message algorithm OM(m) of Lamport, Shostak and Pease, "The Byzantine Generals Problem"
//! (1982), where m is the number of traitors. It needs more than 3m generals, and a network that is
//! never slower than `timeout`. The lowest PID is the commander, and gives one order in a run.
//! Silence can be noticed only if all know when the order is due, so there is a deadline for it.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use super::properties::agreement;
use crate::lanes::{
    Context, Definition, Faults, Member, Memory, Millis, Needs, Pid, Property, Protocol, require,
};

pub fn definition() -> Definition {
    Definition::new("byzantine-generals", "Agrees on an order despite traitors", |vars| Generals {
        traitors: vars.pids("traitors").fixed().about("The generals who say things at random"),
        timeout: vars.millis("timeout", 2500).min(1).about("Length of a round: over any delay"),
        deadline: vars
            .millis("deadline", 5000)
            .about("Time after activation by which the order is given"),
    })
    .request("attack", "Orders an attack, as Start does")
    .request("retreat", "Orders a retreat")
    .main_fields(&["decided", "commanded", "heard"])
    .needs(Needs::COMPLETE)
}

struct Generals {
    traitors: Vec<i64>,
    timeout: Millis,
    deadline: Millis,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
enum Order {
    Attack,
    Retreat,
}

/// The generals that an order has passed through, from the commander on.
type Path = Vec<Pid>;

#[derive(Debug, Default, Serialize)]
struct State {
    commanded: Option<Order>,
    is_too_late: bool,
    heard: BTreeMap<Path, Order>,
    decided: Option<Order>,
}

#[derive(Clone, Debug, Serialize)]
struct Says(Path, Order);

#[derive(Clone, Debug, Serialize)]
enum Timer {
    Deadline,
    Decide,
}

impl Protocol for Generals {
    type State = State;
    type Message = Says;
    type Timer = Timer;

    fn on_activate(&self, _: &mut State, ctx: &mut Context<Self>) {
        if self.is_traitor(ctx.pid()) {
            ctx.status("traitor");
        }
        if ctx.index() == 0 {
            ctx.set_timer(self.deadline, Timer::Deadline);
        } else {
            ctx.set_timer(self.deadline.saturating_add(self.all_rounds()), Timer::Decide);
        }
    }

    fn on_start(&self, state: &mut State, ctx: &mut Context<Self>) {
        self.on_request(state, ctx, "attack", "");
    }

    fn on_request(&self, state: &mut State, ctx: &mut Context<Self>, name: &str, _: &str) {
        if ctx.index() > 0 || state.commanded.is_some() {
            return ctx.log("only the lowest PID commands, and only once");
        }
        if state.is_too_late {
            return ctx.log("too late for an order: see `byzantine-generals.deadline`");
        }
        ctx.cancel_timers();
        let order = if name == "attack" { Order::Attack } else { Order::Retreat };
        state.commanded = Some(order);
        if !self.is_traitor(ctx.pid()) {
            ctx.status(format_args!("says {name}"));
        }
        self.pass_on(ctx, &[], order);
    }

    fn on_message(&self, state: &mut State, ctx: &mut Context<Self>, _: Pid, says: Says) {
        let Says(path, order) = says;
        if state.heard.is_empty() && state.decided.is_none() {
            ctx.cancel_timers();
            ctx.set_timer(self.all_rounds(), Timer::Decide);
        }
        if state.heard.insert(path.clone(), order).is_none() && path.len() <= self.depth() {
            self.pass_on(ctx, &path, order);
        }
    }

    fn on_timer(&self, state: &mut State, ctx: &mut Context<Self>, timer: Timer) {
        if let Timer::Deadline = timer {
            state.is_too_late = true;
        } else if !self.is_traitor(ctx.pid()) {
            let order = self.majority(state, ctx, vec![ctx.pids()[0]]);
            state.decided = Some(order);
            let name = if order == Order::Attack { "attack" } else { "retreat" };
            ctx.status(name);
            ctx.tally(name);
        }
    }

    /// A crashed general would be one traitor more.
    fn survives(&self, _: usize) -> usize {
        0
    }

    fn properties(&self) -> Vec<Property<Self>> {
        // The paper's condition IC1. A traitor decides nothing.
        let agreement =
            agreement("loyal lieutenants agree", Faults::DUPLICATE, |it: &State| it.decided);
        vec![agreement, obedience(), all_decide()]
    }

    fn weight(says: &Says) -> usize {
        size_of_val(&says.0[..])
    }
}

impl Generals {
    fn is_traitor(&self, pid: Pid) -> bool {
        self.traitors.contains(&pid.0.into())
    }

    /// The m of OM(m).
    fn depth(&self) -> usize {
        self.traitors.iter().unique().count()
    }

    /// How long the m + 1 rounds take.
    fn all_rounds(&self) -> Millis {
        self.timeout.saturating_mul(self.depth() as i64 + 1)
    }

    /// Acts as the commander of those whom the order has not passed through.
    fn pass_on(&self, ctx: &mut Context<Self>, path: &[Pid], order: Order) {
        for lieutenant in ctx.others().filter(|pid| !path.contains(pid)) {
            let lies = self.is_traitor(ctx.pid()) && ctx.dice().chance(50.0);
            let told = if lies { order.opposite() } else { order };
            ctx.send(lieutenant, Says([path, &[ctx.pid()]].concat(), told));
        }
    }

    /// What the last general of `path` is taken to have said: the majority of what it said here and
    /// of what the others report. Silence, and a tie, count as a retreat.
    fn majority(&self, state: &State, ctx: &Context<Self>, path: Path) -> Order {
        let first_below = state.heard.range::<Path, _>(&path..).next();
        if first_below.is_none_or(|(heard, _)| !heard.starts_with(&path)) {
            return Order::Retreat;
        }
        let mut orders = vec![state.heard.get(&path).copied().unwrap_or(Order::Retreat)];
        if path.len() <= self.depth() {
            let reporters = ctx.others().filter(|pid| !path.contains(pid));
            orders.extend(
                reporters.map(|pid| self.majority(state, ctx, [&path, &[pid][..]].concat())),
            );
        }
        let attacks = orders.iter().filter(|order| **order == Order::Attack).count();
        if 2 * attacks > orders.len() { Order::Attack } else { Order::Retreat }
    }
}

impl Order {
    fn opposite(self) -> Self {
        if self == Self::Attack { Self::Retreat } else { Self::Attack }
    }
}

/// The paper's condition IC2.
fn obedience() -> Property<Generals> {
    let given = Memory(None);
    given.always::<Generals>("a loyal commander is obeyed", Faults::DUPLICATE, |given, one, _| {
        *given = given.or(one.state.commanded.filter(|_| !one.variables.is_traitor(one.pid)));
        if let (Some(given), Some(order)) = (*given, one.state.decided) {
            require!(order == given, "the order was {given:?}, but {} chose {order:?}", one.pid);
        }
        Ok(())
    })
}

fn all_decide() -> Property<Generals> {
    Property::<Generals>::finally("loyal lieutenants decide", Faults::DUPLICATE, |view| {
        for Member { pid, state, variables, .. } in view.live() {
            let is_excused = variables.is_traitor(pid) || pid == view.pids()[0];
            require!(is_excused || state.decided.is_some(), "{pid} has not decided");
        }
        Ok(())
    })
}

#[cfg(test)]
pub(super) fn bugs() -> Vec<super::bug::Bug> {
    use super::bug::Bug;
    vec![
        // P2 hears only attack.
        Bug::new("loyal lieutenants agree", |pid, state: &mut State| {
            if pid == Pid(2) {
                state.heard.values_mut().for_each(|order| *order = Order::Attack);
            }
        }),
        // All hear only retreat.
        Bug::new("a loyal commander is obeyed", |_, state: &mut State| {
            state.heard.values_mut().for_each(|order| *order = Order::Retreat);
        }),
    ]
}
