//! Two-phase commit as the textbooks have it: each step is logged before anybody is told of it.
//!
//! After Bernstein, Hadzilacos and Goodman, "Concurrency Control and Recovery in Database Systems"
//! (1987), chapter 7. The server coordinates. A client that has voted yes may not decide alone, so
//! it is blocked for as long as the server is down.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::properties::Seen;
use super::round::{self, Round};
use crate::lanes::{
    Context, Definition, Faults, Member, Memory, Millis, Pid, Property, Protocol, Role, Verdict,
    View, require,
};

pub fn definition() -> Definition {
    Definition::new("2pc", "Commits only if all vote yes, and recovers from a log", |vars| TwoPc {
        pids: round::pids(vars),
        timeout: vars.millis("timeout", 4500).min(1).about("Wait for answers: over a round trip"),
        yes_percent: vars.percent("yes_prob", 90.0).about("Chance that a client votes yes"),
    })
    .started_by(Role::Server)
}

struct TwoPc {
    pids: Vec<i64>,
    timeout: Millis,
    yes_percent: f64,
}

type Transaction = Round;

#[derive(Debug, Default, Serialize)]
struct State {
    // On stable storage.
    log: Vec<(Transaction, Record)>,
    begun: Option<Transaction>,
    /// The log's last record of each transaction.
    latest: BTreeMap<Transaction, Record>,

    /// Whose vote, decision or acknowledgement each open transaction lacks.
    waiting_for: BTreeMap<Transaction, BTreeSet<Pid>>,
}

/// The coordinator logs Begin, the decision and End. A participant logs Yes and the decision, or
/// only Abort.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
enum Record {
    Begin,
    Yes,
    Commit,
    Abort,
    End,
}

#[derive(Clone, Debug, Serialize)]
enum Message {
    // From the coordinator.
    Prepare(Transaction),
    Commit(Transaction),
    Abort(Transaction),
    // From a participant.
    Yes(Transaction),
    No(Transaction),
    Ack(Transaction),
    AskDecision(Transaction),
}

/// Counts only if the transaction has not got past this record.
#[derive(Clone, Debug, Serialize)]
struct Timeout(Transaction, Record);

impl Protocol for TwoPc {
    type State = State;
    type Message = Message;
    type Timer = Timeout;

    fn on_start(&self, state: &mut State, ctx: &mut Context<Self>) {
        let id = Round::advance(&mut state.begun, ctx.pid());
        self.enter(state, ctx, id, Record::Begin);
    }

    fn on_message(&self, state: &mut State, ctx: &mut Context<Self>, from: Pid, message: Message) {
        use Message::*;
        let (Prepare(id) | Commit(id) | Abort(id) | Yes(id) | No(id) | Ack(id) | AskDecision(id)) =
            message;
        match (message, state.latest.get(&id).copied()) {
            // A participant.
            (Prepare(_), None) if ctx.dice().chance(self.yes_percent) => {
                self.enter(state, ctx, id, Record::Yes);
                ctx.send(from, Yes(id));
            }
            (Prepare(_), None) => {
                self.enter(state, ctx, id, Record::Abort);
                ctx.send(from, No(id));
            }
            (Commit(_), Some(Record::Yes)) => {
                self.enter(state, ctx, id, Record::Commit);
                ctx.send(from, Ack(id));
            }
            (Abort(_), None | Some(Record::Yes)) => {
                self.enter(state, ctx, id, Record::Abort);
                ctx.send(from, Ack(id));
            }
            (Commit(_) | Abort(_), _) => ctx.send(from, Ack(id)),

            // The coordinator.
            (Yes(_), Some(Record::Begin)) if state.is_last_answer(id, from) => {
                self.enter(state, ctx, id, Record::Commit);
            }
            (No(_), Some(Record::Begin)) => self.enter(state, ctx, id, Record::Abort),
            (Ack(_), _) if state.is_last_answer(id, from) => {
                self.enter(state, ctx, id, Record::End);
            }
            (AskDecision(_), Some(Record::Commit)) => ctx.send(from, Commit(id)),
            (AskDecision(_), Some(Record::Abort)) => ctx.send(from, Abort(id)),
            _ => {}
        }
    }

    fn on_timer(&self, state: &mut State, ctx: &mut Context<Self>, Timeout(id, record): Timeout) {
        match record {
            _ if state.latest.get(&id) != Some(&record) => {}
            // A missing vote counts as a no.
            Record::Begin => self.enter(state, ctx, id, Record::Abort),
            Record::Yes => {
                ctx.status("blocked");
                ctx.send(id.by, Message::AskDecision(id));
                ctx.set_timer(self.timeout, Timeout(id, record));
            }
            _ => self.announce(state, ctx, id, record),
        }
    }

    fn on_activate(&self, state: &mut State, ctx: &mut Context<Self>) {
        self.on_recover(state, ctx);
    }

    /// Takes up each of this role's open transactions as if its time had run out.
    fn on_recover(&self, state: &mut State, ctx: &mut Context<Self>) {
        ctx.cancel_timers();
        for (id, record) in state.latest.clone() {
            if (id.by == ctx.pid()) == (ctx.role() == Role::Server) {
                self.resume(state, ctx, id, record);
                if state.waiting_for.contains_key(&id) {
                    self.on_timer(state, ctx, Timeout(id, record));
                }
            }
        }
    }

    fn stable(&self, state: State) -> State {
        State { waiting_for: BTreeMap::new(), ..state }
    }

    fn properties(&self) -> Vec<Property<Self>> {
        let termination = Property::finally("termination", !Faults::CRASH, termination);
        vec![agreement(), validity(), termination]
    }
}

impl TwoPc {
    /// Logs a record, and only then acts on it.
    fn enter(&self, state: &mut State, ctx: &mut Context<Self>, id: Transaction, record: Record) {
        state.log.push((id, record));
        state.latest.insert(id, record);
        ctx.log(format_args!("logs {record:?} for {id:?}"));
        state.waiting_for.remove(&id);
        if state.waiting_for.is_empty() {
            ctx.cancel_timers();
        }
        self.resume(state, ctx, id, record);
        match record {
            // The coordinator may itself wait a whole timeout for another vote.
            Record::Yes => drop(ctx.set_timer(self.timeout.saturating_mul(2), Timeout(id, record))),
            Record::End => {}
            _ if id.by != ctx.pid() => {}
            _ => {
                ctx.tally(record.name());
                self.announce(state, ctx, id, record);
            }
        }
    }

    /// Works out from a transaction's last record whom it waits for.
    fn resume(&self, state: &mut State, ctx: &mut Context<Self>, id: Transaction, record: Record) {
        match record {
            Record::End => return,
            Record::Yes => _ = state.waiting_for.entry(id).or_default().insert(id.by),
            _ if id.by != ctx.pid() => {}
            _ => {
                let clients = state.waiting_for.entry(id).or_default();
                *clients = ctx.listed_or_others(&self.pids);
                clients.remove(&id.by);
            }
        }
        ctx.status(record.name());
    }

    /// Sends the coordinator's question or decision to all who have yet to answer it.
    fn announce(
        &self,
        state: &mut State,
        ctx: &mut Context<Self>,
        id: Transaction,
        record: Record,
    ) {
        let (message, next) = match record {
            Record::Begin => (Message::Prepare(id), Record::Commit),
            Record::Commit => (Message::Commit(id), Record::End),
            _ => (Message::Abort(id), Record::End),
        };
        let awaited = &state.waiting_for[&id];
        if awaited.is_empty() {
            return self.enter(state, ctx, id, next);
        }
        awaited.iter().for_each(|pid| ctx.send(*pid, message.clone()));
        ctx.set_timer(self.timeout, Timeout(id, record));
    }
}

impl State {
    /// Ticks off an answer, and tells whether no other is missing.
    fn is_last_answer(&mut self, id: Transaction, from: Pid) -> bool {
        self.waiting_for.get_mut(&id).is_some_and(|rest| rest.remove(&from) && rest.is_empty())
    }
}

impl Record {
    fn name(self) -> &'static str {
        match self {
            Self::Begin => "voting",
            Self::Yes => "uncertain",
            Self::Commit => "commit",
            Self::Abort => "abort",
            Self::End => "",
        }
    }
}

/// No two processes decide a transaction differently, and none changes its mind.
fn agreement() -> Property<TwoPc> {
    let memory = Memory((Seen::default(), BTreeMap::new()));
    memory.always::<TwoPc>("agreement", Faults::all(), |(seen, firsts), one, view| {
        for &(id, record) in &one.state.log[seen.advance(one, view, one.state.log.len())] {
            if matches!(record, Record::Commit | Record::Abort) {
                round::agree(firsts, one.pid, id, record)?;
            }
        }
        Ok(())
    })
}

/// The coordinator commits only if all have voted yes, and nobody commits before it.
fn validity() -> Property<TwoPc> {
    let memory = Memory((Seen::default(), BTreeSet::new(), BTreeSet::new()));
    memory.always::<TwoPc>("validity", Faults::all(), |(seen, votes, committed), one, view| {
        for &(id, record) in &one.state.log[seen.advance(one, view, one.state.log.len())] {
            match record {
                Record::Yes => drop(votes.insert((id, one.pid))),
                Record::Commit if id.by == one.pid => {
                    for pid in view.listed_or_others(&one.variables.pids, id.by) {
                        let is_willing = pid == id.by || votes.contains(&(id, pid));
                        require!(is_willing, "{id:?} is committed without {pid}'s yes");
                    }
                    committed.insert(id);
                }
                Record::Commit => {
                    require!(committed.contains(&id), "{} committed {id:?} on its own", one.pid);
                }
                _ => {}
            }
        }
        Ok(())
    })
}

/// No live process is left undecided, and each live participant has acknowledged the decision.
fn termination(view: &View<TwoPc>) -> Verdict {
    for Member { pid, state, .. } in view.live() {
        for (id, record) in &state.latest {
            require!(*record != Record::Yes, "{pid} voted yes, and is blocked in {id:?}");
            require!(*record != Record::Begin, "{pid} has not decided {id:?}");
            for other in state.waiting_for.get(id).into_iter().flatten() {
                let is_down = view.member(*other).is_some_and(|other| !other.is_up);
                require!(is_down, "{other} has not acknowledged {id:?}");
            }
        }
    }
    Ok(())
}

#[cfg(test)]
pub(super) fn bugs() -> Vec<super::bug::Bug> {
    use super::bug::Bug;
    vec![
        // A participant that has voted yes aborts alone.
        Bug::new("agreement", |_, state: &mut State| {
            if let Some(&(id, Record::Yes)) = state.log.last() {
                state.log.push((id, Record::Abort));
            }
        }),
        // The coordinator does not wait for P4.
        Bug::new("validity", |_, state: &mut State| {
            for awaited in state.waiting_for.values_mut() {
                awaited.remove(&Pid(4));
            }
        }),
    ]
}
