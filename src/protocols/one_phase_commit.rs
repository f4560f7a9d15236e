//! One-phase commit: the coordinator gives the order, and nobody may object.
//!
//! A participant acknowledges only once. That is the flaw: if its acknowledgement is lost, the
//! coordinator asks for ever.

use std::collections::BTreeSet;

use serde::Serialize;

use super::faults::AT_LEAST_ONCE;
use super::round::{self, Poll, Repeat, Round};
use crate::lanes::{
    Context, Definition, Faults, Member, Memory, Millis, Pid, Property, Protocol, Role, Verdict,
    View, require,
};

pub fn definition() -> Definition {
    Definition::new("one-phase-commit", "Orders a commit until all have acknowledged", |vars| {
        OnePhaseCommit { pids: round::pids(vars), timeout: round::timeout(vars) }
    })
    .started_by(Role::Server)
}

struct OnePhaseCommit {
    pids: Vec<i64>,
    timeout: Millis,
}

#[derive(Debug, Default, Serialize)]
struct State {
    poll: Poll,
    /// The coordinator's latest round that all have acknowledged.
    finished: Option<Round>,
    committed: BTreeSet<Round>,
    latest_commit: Option<Round>,
}

#[derive(Clone, Debug, Serialize)]
enum Message {
    Commit(Round),
    Ack(Round),
}

impl Protocol for OnePhaseCommit {
    type State = State;
    type Message = Message;
    type Timer = Repeat;

    fn on_start(&self, state: &mut State, ctx: &mut Context<Self>) {
        let round = state.poll.begin(ctx, &self.pids);
        ctx.status("waiting");
        self.on_timer(state, ctx, Repeat(round));
    }

    fn on_timer(&self, state: &mut State, ctx: &mut Context<Self>, Repeat(round): Repeat) {
        if state.poll.is_complete() {
            return finish(state, ctx);
        }
        ctx.set_timer(self.timeout, Repeat(round));
        ctx.broadcast(Message::Commit(round));
    }

    fn on_message(&self, state: &mut State, ctx: &mut Context<Self>, from: Pid, message: Message) {
        match message {
            Message::Commit(round) => {
                if state.committed.insert(round) {
                    state.latest_commit = Some(round);
                    ctx.status("committed");
                    ctx.broadcast(Message::Ack(round));
                }
            }
            Message::Ack(round) => {
                if state.poll.count(round, from) && state.poll.is_complete() {
                    finish(state, ctx);
                }
            }
        }
    }

    fn stable(&self, state: State) -> State {
        State { poll: state.poll.stable(), ..state }
    }

    fn properties(&self) -> Vec<Property<Self>> {
        let verified = Memory(BTreeSet::new());
        vec![
            verified.always::<Self>("agreement", Faults::all(), |verified, process, view| {
                let newly_finished = process.state.finished.filter(|round| verified.insert(*round));
                newly_finished.map_or(Ok(()), |round| agreement(round, process, view))
            }),
            Property::always("validity", Faults::all(), validity),
            Property::finally("termination", AT_LEAST_ONCE, termination),
        ]
    }
}

fn finish(state: &mut State, ctx: &mut Context<OnePhaseCommit>) {
    state.finished = state.poll.round;
    ctx.cancel_timers();
    ctx.status("done");
    ctx.tally("commit");
}

/// When the coordinator calls a round finished, every participant has committed it.
fn agreement(
    round: Round,
    coordinator: &Member<OnePhaseCommit>,
    view: &View<OnePhaseCommit>,
) -> Verdict {
    for pid in view.listed_or_others(&coordinator.variables.pids, coordinator.pid) {
        let agrees = view.member(pid).is_none_or(|one| one.state.committed.contains(&round));
        require!(agrees, "{round:?} is finished, but {pid} has not committed it");
    }
    Ok(())
}

/// Nobody commits what was not ordered.
fn validity(process: &Member<OnePhaseCommit>, view: &View<OnePhaseCommit>) -> Verdict {
    let Some(round) = process.state.latest_commit else { return Ok(()) };
    let was_ordered = view.member(round.by).is_none_or(|one| one.state.poll.round >= Some(round));
    require!(was_ordered, "{} committed {round:?}, which nobody ordered", process.pid);
    Ok(())
}

/// Each latest round is finished by its coordinator, and committed by every live participant.
fn termination(view: &View<OnePhaseCommit>) -> Verdict {
    view.live().try_for_each(|one| one.state.poll.verdict(one.state.finished))?;
    for Member { state, variables, .. } in view.members() {
        let Some(round) = state.poll.round else { continue };
        for Member { pid, state, .. } in round::asked(view, &variables.pids, round, Role::Client) {
            require!(state.committed.contains(&round), "{pid} never committed {round:?}");
        }
    }
    Ok(())
}

#[cfg(test)]
pub(super) fn bugs() -> Vec<super::bug::Bug> {
    use super::bug::Bug;
    vec![
        // The coordinator does not wait for P4.
        Bug::new("agreement", |_, state: &mut State| {
            state.poll.waiting_for.remove(&Pid(4));
        }),
        // A participant commits the next round too.
        Bug::new("validity", |_, state: &mut State| {
            state.latest_commit.iter_mut().for_each(|round| round.nth += 1);
        }),
    ]
}
