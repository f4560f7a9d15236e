//! Paxos: agreement on one value, however many processes propose one.
//!
//! After section 2 of Lamport, "Paxos Made Simple" (2001). Every process is an acceptor and a
//! learner, and becomes a proposer when it is asked to.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde::Serialize;

use super::group::{majority, send_to_all, set_random_timer};
use crate::lanes::{
    Context, Definition, Faults, Member, Memory, Millis, Needs, Pid, Property, Protocol, notation,
    require,
};

pub fn definition() -> Definition {
    Definition::new("paxos", "Agrees on one of the proposed values", |vars| Paxos {
        timeout: vars
            .millis("timeout", 8500)
            .min(1)
            .about("Least wait before a higher ballot; the most is twice that"),
    })
    .request("propose", "Proposes the text that follows; Start proposes the PID")
    .main_fields(&["promised", "accepted", "decided", "attempt"])
    .needs(Needs::COMPLETE)
}

struct Paxos {
    timeout: Millis,
}

type Value = Rc<str>;

/// No two proposers share a ballot.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ballot {
    round: u64,
    proposer: Pid,
}

/// All but the attempt is on stable storage.
#[derive(Debug, Default, Serialize)]
struct State {
    // As a proposer.
    wish: Option<Value>,
    highest_round: u64,
    attempt: Option<Attempt>,
    // As an acceptor.
    promised: Option<Ballot>,
    accepted: Option<(Ballot, Value)>,
    // As a learner.
    decided: Option<Value>,
}

/// A proposer's work on one ballot.
#[derive(Debug, Serialize)]
struct Attempt {
    ballot: Ballot,
    /// The wish, unless an acceptor has reported a value.
    value: Value,
    /// The highest ballot that an acceptor has reported.
    reported: Option<Ballot>,
    promises: BTreeSet<Pid>,
    acceptances: BTreeSet<Pid>,
}

#[derive(Clone, Debug, Serialize)]
enum Message {
    Prepare(Ballot),
    Promise(Ballot, Option<(Ballot, Value)>),
    Accept(Ballot, Value),
    Accepted(Ballot),
    Reject { promised: Ballot },
    Decided(Value),
}

#[derive(Clone, Debug, Serialize)]
struct Retry;

impl Protocol for Paxos {
    type State = State;
    type Message = Message;
    type Timer = Retry;

    fn on_start(&self, state: &mut State, ctx: &mut Context<Self>) {
        self.on_request(state, ctx, "propose", "");
    }

    fn on_request(&self, state: &mut State, ctx: &mut Context<Self>, _: &str, value: &str) {
        state.wish =
            Some(if value.is_empty() { ctx.pid().to_string().into() } else { value.into() });
        self.prepare(state, ctx);
    }

    fn on_activate(&self, state: &mut State, ctx: &mut Context<Self>) {
        state.show(ctx);
        self.prepare(state, ctx);
    }

    fn on_recover(&self, state: &mut State, ctx: &mut Context<Self>) {
        self.prepare(state, ctx);
    }

    fn on_timer(&self, state: &mut State, ctx: &mut Context<Self>, _: Retry) {
        self.prepare(state, ctx);
    }

    fn on_message(&self, state: &mut State, ctx: &mut Context<Self>, from: Pid, message: Message) {
        match message {
            Message::Prepare(ballot) | Message::Accept(ballot, _)
                if state.promised > Some(ballot) =>
            {
                ctx.send(from, Message::Reject { promised: state.promised.unwrap_or(ballot) });
            }
            // Phase 1b.
            Message::Prepare(ballot) => {
                state.promised = Some(ballot);
                ctx.send(from, Message::Promise(ballot, state.accepted.clone()));
            }
            // Phase 2a.
            Message::Promise(ballot, accepted) => {
                let Some(attempt) = state.attempt_at(ballot) else { return };
                if let Some((earlier, value)) = accepted
                    && Some(earlier) > attempt.reported
                {
                    (attempt.reported, attempt.value) = (Some(earlier), value);
                }
                if completes_majority(&mut attempt.promises, from, ctx) {
                    // No later report may change the value of this ballot.
                    attempt.reported = Some(ballot);
                    send_to_all(ctx, Message::Accept(ballot, attempt.value.clone()));
                }
            }
            // Phase 2b.
            Message::Accept(ballot, value) => {
                (state.promised, state.accepted) = (Some(ballot), Some((ballot, value)));
                ctx.send(from, Message::Accepted(ballot));
            }
            Message::Accepted(ballot) => {
                let Some(attempt) = state.attempt_at(ballot) else { return };
                if completes_majority(&mut attempt.acceptances, from, ctx) {
                    send_to_all(ctx, Message::Decided(attempt.value.clone()));
                }
            }
            Message::Reject { promised } => {
                state.highest_round = state.highest_round.max(promised.round);
            }
            Message::Decided(value) => {
                ctx.cancel_timers();
                if state.decided.replace(value).is_none() {
                    ctx.tally("decide");
                }
            }
        }
        state.show(ctx);
    }

    fn stable(&self, state: State) -> State {
        State { attempt: None, ..state }
    }

    fn survives(&self, processes: usize) -> usize {
        processes - majority(processes)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![agreement(), validity(), progress()]
    }
}

impl Paxos {
    /// Phase 1a. The wait is random, so that two proposers do not outbid each other for ever.
    fn prepare(&self, state: &mut State, ctx: &mut Context<Self>) {
        let (Some(value), None) = (state.wish.clone(), &state.decided) else { return };
        let promised_round = state.promised.map_or(0, |ballot| ballot.round);
        state.highest_round = state.highest_round.max(promised_round) + 1;
        let ballot = Ballot { round: state.highest_round, proposer: ctx.pid() };
        let (promises, acceptances) = Default::default();
        state.attempt = Some(Attempt { ballot, value, reported: None, promises, acceptances });
        ctx.tally("ballot");
        send_to_all(ctx, Message::Prepare(ballot));

        ctx.cancel_timers();
        set_random_timer(ctx, self.timeout, Retry);
    }
}

/// Counts an answer. True for the one that makes a majority.
fn completes_majority(answers: &mut BTreeSet<Pid>, from: Pid, ctx: &Context<Paxos>) -> bool {
    answers.insert(from) && answers.len() == majority(ctx.pids().len())
}

impl State {
    fn attempt_at(&mut self, ballot: Ballot) -> Option<&mut Attempt> {
        self.attempt.as_mut().filter(|attempt| attempt.ballot == ballot)
    }

    fn show(&self, ctx: &mut Context<Paxos>) {
        match (&self.decided, &self.accepted, self.promised) {
            (Some(value), ..) => ctx.status(format_args!("chose {value}")),
            (_, Some((ballot, value)), promised) if promised == Some(*ballot) => {
                ctx.status(format_args!("{ballot:?} {value}"));
            }
            (.., Some(ballot)) => ctx.status(format_args!("promised {ballot:?}")),
            (.., None) => {}
        }
    }
}

// `2.5` is P5's ballot in round 2.
notation!(Ballot, |it, f| write!(f, "{}.{}", it.round, it.proposer.0));

/// A value is chosen once a majority has accepted it in one ballot, even if nobody learns that.
fn agreement() -> Property<Paxos> {
    let memory = Memory((BTreeMap::<Ballot, BTreeSet<Pid>>::new(), None));
    memory.always::<Paxos>("agreement", Faults::all(), |(acceptors, first), one, view| {
        if let Some((ballot, value)) = &one.state.accepted
            && let acceptors = acceptors.entry(*ballot).or_default()
            && acceptors.insert(one.pid)
            && acceptors.len() >= majority(view.pids().len())
        {
            let chosen = first.get_or_insert_with(|| value.clone());
            require!(
                value == chosen,
                "{chosen:?} was chosen, but ballot {ballot:?} chose {value:?}"
            );
        }
        let Some(value) = &one.state.decided else { return Ok(()) };
        require!(
            first.as_ref() == Some(value),
            "{} learnt {value:?}, which was not chosen",
            one.pid
        );
        Ok(())
    })
}

fn validity() -> Property<Paxos> {
    let proposed = Memory(BTreeSet::<Value>::new());
    proposed.always::<Paxos>("validity", Faults::all(), |proposed, one, _| {
        proposed.extend(one.state.wish.as_ref().filter(|wish| !proposed.contains(*wish)).cloned());
        let Some(value) = &one.state.decided else { return Ok(()) };
        require!(proposed.contains(value), "{} chose {value:?}, which nobody proposed", one.pid);
        Ok(())
    })
}

/// A learner that misses the news finds out by proposing, so only proposers are promised it.
fn progress() -> Property<Paxos> {
    Property::<Paxos>::finally("progress", Faults::all(), |view| {
        for Member { pid, state, .. } in view.live().filter(|one| one.state.wish.is_some()) {
            require!(state.decided.is_some(), "{pid} proposed, but has learnt no decision");
        }
        Ok(())
    })
}

#[cfg(test)]
pub(super) fn bugs() -> Vec<super::bug::Bug> {
    use super::bug::Bug;
    vec![
        // An acceptor forgets its promise.
        Bug::new("agreement", |_, state: &mut State| state.promised = None),
        // A proposer ignores what the acceptors report.
        Bug::new("agreement", |_, state: &mut State| {
            if let (Some(attempt), Some(wish)) = (&mut state.attempt, &state.wish) {
                (attempt.reported, attempt.value) = (Some(attempt.ballot), wish.clone());
            }
        }),
        // A proposer makes a value up.
        Bug::new("validity", |_, state: &mut State| {
            state.attempt.iter_mut().for_each(|attempt| attempt.value = "water".into());
        }),
    ]
}

#[cfg(test)]
mod tests;
