//! VS-Sim's two-phase commit: first everybody votes, then everybody hears the result.
//!
//! A coordinator that crashes loses its timer, so after a crash the others may wait for ever. They
//! never disagree. The textbook's protocol, which recovers, is `2pc`.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::faults::FAIR_LOSS;
use super::round::{self, Poll, Repeat, Round};
use crate::lanes::{
    Context, Definition, Faults, Member, Memory, Millis, Pid, Property, Protocol, Role, Verdict,
    View, require,
};

pub fn definition() -> Definition {
    Definition::new("two-phase-commit", "Commits only if all vote yes", |vars| TwoPhaseCommit {
        pids: round::pids(vars),
        timeout: round::timeout(vars),
        yes_percent: vars.percent("yes_prob", 50.0).about("Chance that a client votes yes"),
    })
    .started_by(Role::Server)
}

struct TwoPhaseCommit {
    pids: Vec<i64>,
    timeout: Millis,
    yes_percent: f64,
}

#[derive(Debug, Default, Serialize)]
struct State {
    // As the coordinator.
    poll: Poll,
    all_yes: bool,
    decided: Option<(Round, Outcome)>,
    finished: Option<Round>,
    // As a participant.
    votes: BTreeMap<Round, Choice>,
    learnt: Option<(Round, Outcome)>,
    ended: BTreeSet<Round>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
enum Choice {
    Yes,
    No,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
enum Outcome {
    Commit,
    Abort,
}

#[derive(Clone, Debug, Serialize)]
enum Message {
    AskVote(Round),
    Vote(Round, Choice),
    Decision(Round, Outcome),
    Ack(Round),
}

impl Protocol for TwoPhaseCommit {
    type State = State;
    type Message = Message;
    type Timer = Repeat;

    fn on_start(&self, state: &mut State, ctx: &mut Context<Self>) {
        let round = state.poll.begin(ctx, &self.pids);
        (state.all_yes, state.decided) = (true, None);
        ctx.status("voting");
        self.proceed(state, ctx, round);
    }

    fn on_timer(&self, state: &mut State, ctx: &mut Context<Self>, Repeat(round): Repeat) {
        self.proceed(state, ctx, round);
    }

    fn on_message(&self, state: &mut State, ctx: &mut Context<Self>, from: Pid, message: Message) {
        match message {
            Message::AskVote(round) => {
                let choice = *state.votes.entry(round).or_insert_with(|| self.choose(ctx));
                ctx.broadcast(Message::Vote(round, choice));
            }
            Message::Decision(round, outcome) => {
                state.learnt = Some((round, outcome));
                state.ended.insert(round);
                ctx.status(outcome.name());
                ctx.broadcast(Message::Ack(round));
            }
            Message::Vote(round, choice)
                if state.decided.is_none() && state.poll.count(round, from) =>
            {
                state.all_yes &= choice == Choice::Yes;
                if state.poll.is_complete() {
                    self.proceed(state, ctx, round);
                }
            }
            Message::Ack(round) if state.poll.count(round, from) && state.poll.is_complete() => {
                self.proceed(state, ctx, round);
            }
            Message::Vote(..) | Message::Ack(_) => {}
        }
    }

    fn stable(&self, state: State) -> State {
        State { poll: state.poll.stable(), ..state }
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![agreement(), validity(), Property::finally("termination", FAIR_LOSS, termination)]
    }
}

impl TwoPhaseCommit {
    /// Moves on if all have answered, and sends what the coordinator now wants an answer to.
    fn proceed(&self, state: &mut State, ctx: &mut Context<Self>, round: Round) {
        ctx.cancel_timers();
        if state.poll.is_complete() && state.decided.is_none() {
            let outcome = if state.all_yes { Outcome::Commit } else { Outcome::Abort };
            state.decided = Some((round, outcome));
            state.poll.waiting_for = ctx.listed_or_others(&self.pids);
            ctx.status(outcome.name());
            ctx.tally(outcome.name());
        }
        if state.poll.is_complete() {
            state.finished = Some(round);
            return ctx.log(format_args!("all have acknowledged {round:?}"));
        }
        ctx.set_timer(self.timeout, Repeat(round));
        ctx.broadcast(match state.decided {
            None => Message::AskVote(round),
            Some((_, outcome)) => Message::Decision(round, outcome),
        });
    }

    fn choose(&self, ctx: &mut Context<Self>) -> Choice {
        let is_willing = ctx.dice().chance(self.yes_percent);
        ctx.status(if is_willing { "voted yes" } else { "voted no" });
        if is_willing { Choice::Yes } else { Choice::No }
    }
}

impl Outcome {
    fn name(self) -> &'static str {
        match self {
            Self::Commit => "commit",
            Self::Abort => "abort",
        }
    }
}

/// No two processes end a round differently.
fn agreement() -> Property<TwoPhaseCommit> {
    let memory = Memory(BTreeMap::new());
    memory.always::<TwoPhaseCommit>("agreement", Faults::all(), |firsts, one, _| {
        let mut ended = [one.state.decided, one.state.learnt].into_iter().flatten();
        ended.try_for_each(|(round, outcome)| round::agree(firsts, one.pid, round, outcome))
    })
}

/// Each latest round is finished by its coordinator, and leaves no live participant uncertain.
fn termination(view: &View<TwoPhaseCommit>) -> Verdict {
    view.live().try_for_each(|one| one.state.poll.verdict(one.state.finished))?;
    for Member { state, variables, .. } in view.members() {
        let Some(round) = state.poll.round else { continue };
        for Member { pid, state, .. } in round::asked(view, &variables.pids, round, Role::Client) {
            let is_uncertain =
                state.votes.get(&round) == Some(&Choice::Yes) && !state.ended.contains(&round);
            require!(!is_uncertain, "{pid} voted yes, and is blocked in {round:?}");
        }
    }
    Ok(())
}

/// A round commits if all voted yes, and only then.
fn validity() -> Property<TwoPhaseCommit> {
    let memory = Memory(BTreeMap::new());
    memory.always::<TwoPhaseCommit>("validity", Faults::all(), |verified, one, view| {
        let Some((round, outcome)) = one.state.decided else { return Ok(()) };
        if verified.insert(round.by, round) == Some(round) {
            return Ok(());
        }
        let voters = view.listed_or_others(&one.variables.pids, one.pid);
        let votes: Option<Vec<_>> =
            voters.map(|pid| Some(view.member(pid)?.state.votes.get(&round))).collect();
        // A voter that has since given up its role cannot be asked.
        let Some(votes) = votes else { return Ok(()) };
        let all_yes = votes.iter().all(|vote| *vote == Some(&Choice::Yes));
        require!(
            all_yes == (outcome == Outcome::Commit),
            "{round:?} is {outcome:?} on the votes {votes:?}"
        );
        Ok(())
    })
}

#[cfg(test)]
pub(super) fn bugs() -> Vec<super::bug::Bug> {
    use super::bug::Bug;
    vec![
        // A participant takes every decision for a commit.
        Bug::new("agreement", |_, state: &mut State| {
            state.learnt.iter_mut().for_each(|(_, outcome)| *outcome = Outcome::Commit);
        }),
        // The coordinator overlooks a no.
        Bug::new("validity", |_, state: &mut State| state.all_yes = true),
    ]
}
