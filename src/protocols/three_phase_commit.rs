//! Three-phase commit: nobody commits while another is uncertain, so the survivors of a crash can
//! finish on their own.
//!
//! After Skeen, "Nonblocking Commit Protocols" (1981), with the termination rule of Bernstein,
//! Hadzilacos and Goodman, "Concurrency Control and Recovery in Database Systems" (1987), section
//! 7.5. It takes silence for a crash, and so needs a network that is never slower than `timeout`.
//! A run has one transaction.
//!
//! A process that comes back from a crash may have missed steps. Its phase must not sway the
//! others, so it only asks for their decision.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::Serialize;

use super::group::send_to_all;
use super::properties::agreement;
use crate::lanes::{
    Context, Definition, Faults, Member, Memory, Millis, Needs, Pid, Property, Protocol, require,
};

pub fn definition() -> Definition {
    let description = "Commits or aborts even if the coordinator crashes";
    Definition::new("three-phase-commit", description, |vars| ThreePhaseCommit {
        timeout: vars.millis("timeout", 4500).min(1).about("Wait for answers: over a round trip"),
        yes_percent: vars.percent("yes_prob", 90.0).about("Chance that a process votes yes"),
    })
    .needs(Needs::COMPLETE)
}

struct ThreePhaseCommit {
    timeout: Millis,
    yes_percent: f64,
}

#[derive(Debug, Default, Serialize)]
struct State {
    // On stable storage.
    phase: Phase,
    voted_yes: bool,

    /// What this process is waiting for, if it coordinates.
    collecting: Option<Answers>,
    /// If this process came back from a crash in doubt: all who are known to have done so.
    recovered: BTreeMap<Pid, Phase>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
enum Phase {
    #[default]
    Idle,
    Uncertain,
    Committable,
    Committed,
    Aborted,
}

#[derive(Debug, Serialize)]
enum Answers {
    Votes(BTreeMap<Pid, bool>),
    Reports(BTreeMap<Pid, Phase>),
    Acks(BTreeSet<Pid>),
}

#[derive(Clone, Debug, Serialize)]
enum Message {
    AskVote,
    Vote { yes: bool },
    PreCommit,
    Ack,
    Commit,
    Abort,
    AskState,
    Report(Phase),
    // In place of a Report: the phase in which the sender crashed.
    Recovered(Phase),
}

#[derive(Clone, Debug, Serialize)]
enum Timer {
    StopWaiting,
    TakeOver,
    AskAgain,
}

impl Protocol for ThreePhaseCommit {
    type State = State;
    type Message = Message;
    type Timer = Timer;

    fn on_start(&self, state: &mut State, ctx: &mut Context<Self>) {
        if state.phase != Phase::Idle {
            return ctx.log("the transaction has already begun");
        }
        self.ask(state, ctx, Message::AskVote, Answers::Votes(BTreeMap::new()));
    }

    fn on_activate(&self, state: &mut State, ctx: &mut Context<Self>) {
        self.on_recover(state, ctx);
    }

    fn on_recover(&self, state: &mut State, ctx: &mut Context<Self>) {
        ctx.cancel_timers();
        state.collecting = None;
        ctx.status(state.phase.name());
        if state.phase.is_in_doubt() {
            self.on_timer(state, ctx, Timer::AskAgain);
            state.note_recovered(ctx, ctx.pid(), state.phase);
        }
    }

    fn on_timer(&self, state: &mut State, ctx: &mut Context<Self>, timer: Timer) {
        match timer {
            Timer::StopWaiting => self.conclude(state, ctx),
            Timer::AskAgain => {
                ctx.broadcast(Message::AskState);
                ctx.set_timer(self.timeout, Timer::AskAgain);
            }
            Timer::TakeOver => {
                ctx.tally("take over");
                self.ask(state, ctx, Message::AskState, Answers::Reports(BTreeMap::new()));
            }
        }
    }

    fn on_message(&self, state: &mut State, ctx: &mut Context<Self>, from: Pid, message: Message) {
        let answers = match (message, &mut state.collecting) {
            (Message::Vote { yes }, Some(Answers::Votes(votes))) => {
                votes.insert(from, yes);
                votes.len()
            }
            (Message::Report(phase), Some(Answers::Reports(reports))) => {
                reports.insert(from, phase);
                reports.len()
            }
            (Message::Ack, Some(Answers::Acks(acks))) => {
                acks.insert(from);
                acks.len()
            }
            (message, _) => return self.take_part(state, ctx, from, message),
        };
        if answers == ctx.pids().len() {
            self.conclude(state, ctx);
        }
    }

    fn stable(&self, state: State) -> State {
        State { phase: state.phase, voted_yes: state.voted_yes, ..State::default() }
    }

    fn properties(&self) -> Vec<Property<Self>> {
        let decision = |state: &State| state.phase.is_decided().then_some(state.phase);
        vec![agreement("agreement", TIMELY, decision), validity(), no_blocking()]
    }
}

/// The coordinator, first or later.
impl ThreePhaseCommit {
    fn ask(&self, state: &mut State, ctx: &mut Context<Self>, question: Message, none: Answers) {
        state.collecting = Some(none);
        send_to_all(ctx, question);
        ctx.set_timer(self.timeout, Timer::StopWaiting);
    }

    /// All have answered, or the rest are taken to have crashed.
    fn conclude(&self, state: &mut State, ctx: &mut Context<Self>) {
        let Some(answers) = state.collecting.take() else { return };
        ctx.cancel_timers();
        let next = match answers {
            _ if state.phase.is_decided() => state.phase,
            Answers::Votes(votes) => {
                let all_yes = votes.values().filter(|yes| **yes).count() == ctx.pids().len();
                if all_yes { Phase::Committable } else { Phase::Aborted }
            }
            Answers::Reports(reports) => termination_rule(&reports),
            Answers::Acks(_) => Phase::Committed,
        };
        if next == Phase::Committable {
            return self.ask(state, ctx, Message::PreCommit, Answers::Acks(BTreeSet::new()));
        }
        // A decision is on stable storage before anybody hears of it.
        if next != state.phase {
            state.enter(ctx, next);
        }
        ctx.broadcast(if next == Phase::Committed { Message::Commit } else { Message::Abort });
    }
}

/// The phase that all are to enter.
fn termination_rule(reports: &BTreeMap<Pid, Phase>) -> Phase {
    let is_reported = |phase: &Phase| reports.values().contains(phase);
    let by_rank = [Phase::Committed, Phase::Aborted, Phase::Committable];
    by_rank.into_iter().find(is_reported).unwrap_or(Phase::Aborted)
}

/// Every process, the coordinator included.
impl ThreePhaseCommit {
    fn take_part(&self, state: &mut State, ctx: &mut Context<Self>, from: Pid, message: Message) {
        match (message, state.phase) {
            (Message::AskState, phase) if state.is_recovering() => {
                ctx.send(from, Message::Recovered(phase));
            }
            (Message::Recovered(phase), _) if state.is_recovering() => {
                state.note_recovered(ctx, from, phase);
            }
            (Message::PreCommit, _) if state.is_recovering() => {}
            // Of two processes that are started at once, neither votes for the other.
            (Message::AskVote, _) if state.collecting.is_some() && from != ctx.pid() => {}
            (Message::AskVote, Phase::Idle) => self.vote(state, ctx, from),
            (Message::PreCommit, Phase::Uncertain | Phase::Committable) => {
                state.enter(ctx, Phase::Committable);
                ctx.send(from, Message::Ack);
            }
            (Message::AskState, phase) => {
                if phase == Phase::Idle {
                    state.enter(ctx, Phase::Aborted);
                }
                ctx.send(from, Message::Report(state.phase));
            }
            (_, Phase::Committed | Phase::Aborted) => {}
            (Message::Commit | Message::Report(Phase::Committed), _) => {
                state.enter(ctx, Phase::Committed);
            }
            (Message::Abort | Message::Report(Phase::Aborted), _) => {
                state.enter(ctx, Phase::Aborted);
            }
            _ => {}
        }
    }

    fn vote(&self, state: &mut State, ctx: &mut Context<Self>, coordinator: Pid) {
        state.voted_yes = ctx.dice().chance(self.yes_percent);
        ctx.send(coordinator, Message::Vote { yes: state.voted_yes });
        state.enter(ctx, if state.voted_yes { Phase::Uncertain } else { Phase::Aborted });
        if state.voted_yes && coordinator != ctx.pid() {
            // In place of an election, the others take turns in PID order. A coordinator needs
            // less than three timeouts, so each turn is over before the next begins.
            let turn = ctx.index() + usize::from(ctx.pid() < coordinator);
            ctx.set_timer(self.timeout.saturating_mul(3 * turn as i64), Timer::TakeOver);
        }
    }
}

impl State {
    fn is_recovering(&self) -> bool {
        self.phase.is_in_doubt() && !self.recovered.is_empty()
    }

    /// If all have crashed in doubt, nobody has decided. Each then finds the same outcome alone.
    fn note_recovered(&mut self, ctx: &mut Context<ThreePhaseCommit>, pid: Pid, phase: Phase) {
        self.recovered.insert(pid, phase);
        if self.recovered.len() == ctx.pids().len() {
            let commits = termination_rule(&self.recovered) == Phase::Committable;
            self.enter(ctx, if commits { Phase::Committed } else { Phase::Aborted });
        }
    }

    fn enter(&mut self, ctx: &mut Context<ThreePhaseCommit>, phase: Phase) {
        self.phase = phase;
        ctx.status(phase.name());
        if phase.is_decided() {
            ctx.tally(phase.name());
            // A coordinator that voted no has yet to tell the others.
            if self.collecting.is_none() {
                ctx.cancel_timers();
            }
        }
    }
}

impl Phase {
    fn is_in_doubt(self) -> bool {
        matches!(self, Self::Uncertain | Self::Committable)
    }

    fn is_decided(self) -> bool {
        matches!(self, Self::Committed | Self::Aborted)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Idle => "",
            Self::Uncertain => "uncertain",
            Self::Committable => "committable",
            Self::Committed => "commit",
            Self::Aborted => "abort",
        }
    }
}

/// The faults that keep silence a sure sign of a crash.
const TIMELY: Faults =
    Faults::CRASH.union(Faults::PAUSE).union(Faults::REBOOT).union(Faults::DUPLICATE);

fn validity() -> Property<ThreePhaseCommit> {
    let willing = Memory(BTreeSet::new());
    willing.always::<ThreePhaseCommit>("validity", Faults::all(), |willing, one, view| {
        willing.extend(one.state.voted_yes.then_some(one.pid));
        let (votes, all) = (willing.len(), view.pids().len());
        require!(
            one.state.phase != Phase::Committed || votes == all,
            "{} committed, though only {votes} of {all} voted yes",
            one.pid
        );
        Ok(())
    })
}

/// No protocol can finish after a total failure while a process that may have decided is down.
fn no_blocking() -> Property<ThreePhaseCommit> {
    Property::<ThreePhaseCommit>::finally("no blocking", TIMELY, |view| {
        let have_all_failed = view.live().all(|one| one.state.is_recovering());
        if have_all_failed && view.members().any(|one| !one.is_up) {
            return Ok(());
        }
        for Member { pid, state, .. } in view.live() {
            require!(!state.phase.is_in_doubt(), "{pid} is still {}", state.phase.name());
        }
        Ok(())
    })
}

#[cfg(test)]
pub(super) fn bugs() -> Vec<super::bug::Bug> {
    use super::bug::Bug;
    vec![
        // P4 gives up when it is already committable.
        Bug::new("agreement", |pid, state: &mut State| {
            if pid == Pid(4) && state.phase == Phase::Committable {
                state.phase = Phase::Aborted;
            }
        }),
        // The coordinator overlooks a no.
        Bug::new("validity", |_, state: &mut State| {
            if let Some(Answers::Votes(votes)) = &mut state.collecting {
                votes.values_mut().for_each(|yes| *yes = true);
            }
        }),
    ]
}
