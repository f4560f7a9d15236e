//! What PBFT promises of its correct replicas, whether or not there are enough of them.

use super::state::{History, Pbft, Request, name};
use crate::lanes::{Faults, Member, Memory, Property, require};
use crate::protocols::properties::Seen;

pub(super) fn all() -> Vec<Property<Pbft>> {
    vec![one_order(), true_results(), progress()]
}

fn is_correct(one: &Member<Pbft>) -> bool {
    !one.variables.is_faulty(one.pid)
}

fn one_order() -> Property<Pbft> {
    let memory = Memory((History::new(), Seen::default()));
    memory.always::<Pbft>("one order", Faults::all(), |(order, seen), one, view| {
        let executed = if is_correct(one) { &one.state.executed[..] } else { &[] };
        for slot in seen.advance(one, view, executed.len()) {
            let request = executed[slot];
            order.extend((slot == order.len()).then_some(request));
            if request != order[slot] {
                let agrees = |it: &Member<Pbft>| it.state.executed.get(slot) == Some(&order[slot]);
                let other = view.members().filter(is_correct).find(agrees);
                let other = other.map_or("another".into(), |other| other.pid.to_string());
                let (seq, first, second) = (slot + 1, name(order[slot]), name(request));
                return Err(format!("number {seq} is {first} at {other}, {second} at {}", one.pid));
            }
        }
        Ok(())
    })
}

fn true_results() -> Property<Pbft> {
    Property::<Pbft>::always("results are true", Faults::all(), |one, view| {
        let Some(seq) = one.state.client.result else { return Ok(()) };
        let request = Request { client: one.pid, timestamp: one.state.client.answered };
        let confirms = |it: Member<Pbft>| it.state.executed.get(seq - 1) == Some(&Some(request));
        require!(
            view.members().filter(is_correct).any(confirms),
            "{} takes {request:?} for number {seq}, which no correct replica does",
            one.pid
        );
        Ok(())
    })
}

fn progress() -> Property<Pbft> {
    Property::<Pbft>::finally("progress", Faults::all(), |view| {
        for Member { pid, state, .. } in view.live() {
            if let Some(request) = state.client.outstanding(pid) {
                return Err(format!("{pid} has no answer to {request:?}"));
            }
        }
        Ok(())
    })
}

#[cfg(test)]
pub fn bugs() -> Vec<crate::protocols::bug::Bug> {
    use super::state::{Message, State};
    use crate::lanes::Pid;
    use crate::protocols::bug::Bug;
    vec![
        // A backup executes whatever the primary tells it.
        Bug::new("one order", |_, state: &mut State| {
            let next = state.accepted.get(&(state.executed.len() + 1));
            state.executed.extend(next.map(|it| it.request));
        }),
        // A client believes the first reply.
        Bug::new("results are true", |_, state: &mut State| {
            let first = state.client.replies.values().next().copied();
            state.client.replies.extend(first.map(|seq| (Pid(0), seq)));
        }),
        // A view change is never heard.
        Bug::new("progress", |_, state: &mut State| {
            state.log.retain(|message, _| !matches!(message, Message::ViewChange(_)));
        }),
    ]
}
