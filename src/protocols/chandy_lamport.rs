//! A snapshot of a running bank: each account, and the money on its way between them.
//!
//! After Chandy and Lamport, "Distributed Snapshots: Determining Global States of Distributed
//! Systems" (1985). On a FIFO channel, a marker parts the messages sent before the sender's
//! snapshot from those sent after. Snapshots are numbered, and several processes may start one.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::faults::{AT_LEAST_ONCE, RELIABLE};
use super::properties::Seen;
use crate::lanes::{
    Context, Definition, Faults, Member, Memory, Needs, Pid, Property, Protocol, Verdict, View,
    require,
};

pub fn definition() -> Definition {
    Definition::new("chandy-lamport", "Takes a consistent snapshot of a bank", |vars| Bank {
        opening: vars.int("balance", 100).min(0).max(1e12).fixed().about("Money at the start"),
    })
    .request("transfer", "Sends the amount that follows, or some, to a random other process")
    .needs_work("record")
    .needs(Needs::COMPLETE)
}

struct Bank {
    opening: i64,
}

#[derive(Debug, Default, Serialize)]
struct State {
    /// The money received, less the money sent.
    gain: i64,
    /// The Lamport time of the latest transfer from each process. Only the properties need it.
    latest: BTreeMap<Pid, u64>,
    snapshots: Vec<Snapshot>,
    /// How many of them have had all their markers.
    finished: usize,
}

/// One process's part of a snapshot.
#[derive(Debug, Serialize)]
struct Snapshot {
    balance: i64,
    /// What has arrived since, on channels that had yet to bring their marker.
    in_transit: i64,
    markers: BTreeSet<Pid>,
    // Only the properties need these.
    lamport: u64,
    latest: BTreeMap<Pid, u64>,
}

#[derive(Clone, Debug, Serialize)]
enum Message {
    Transfer(i64),
    Marker(usize),
}

impl Protocol for Bank {
    type State = State;
    type Message = Message;
    type Timer = ();

    fn on_start(&self, state: &mut State, ctx: &mut Context<Self>) {
        self.record(state, ctx);
        state.finish(ctx);
    }

    fn on_request(&self, state: &mut State, ctx: &mut Context<Self>, _: &str, amount: &str) {
        let balance = self.opening + state.gain;
        let amount = match amount.parse() {
            _ if amount.is_empty() => ctx.dice().within(balance.min(1)..=balance / 4),
            Ok(amount) if (0..=balance).contains(&amount) => amount,
            _ => return ctx.log(format_args!("can transfer 0 to {balance}, not `{amount}`")),
        };
        if let Some(payee) = ctx.random_other() {
            state.gain -= amount;
            ctx.send(payee, Message::Transfer(amount));
            ctx.tally("transfer");
        }
    }

    fn on_message(&self, state: &mut State, ctx: &mut Context<Self>, from: Pid, message: Message) {
        match message {
            Message::Transfer(amount) => {
                state.gain += amount;
                let latest = state.latest.entry(from).or_default();
                *latest = ctx.envelope().map_or(0, |envelope| envelope.lamport).max(*latest);
                for snapshot in &mut state.snapshots[state.finished..] {
                    if !snapshot.markers.contains(&from) {
                        snapshot.in_transit += amount;
                    }
                }
            }
            Message::Marker(number) => {
                while state.snapshots.len() < number {
                    self.record(state, ctx);
                }
                state.snapshots[number - 1].markers.insert(from);
            }
        }
        state.finish(ctx);
    }

    fn stable(&self, state: State) -> State {
        state
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![
            of_each_snapshot("the cut is consistent", is_consistent),
            of_each_snapshot("the money adds up", adds_up),
            every_snapshot_ends(),
        ]
    }
}

impl Bank {
    /// Records this process's state, and sends a marker before anything else.
    fn record(&self, state: &mut State, ctx: &mut Context<Self>) {
        let balance = self.opening + state.gain;
        ctx.status(format_args!("${balance} + ?"));
        state.snapshots.push(Snapshot {
            balance,
            in_transit: 0,
            markers: BTreeSet::from([ctx.pid()]),
            lamport: ctx.lamport(),
            latest: state.latest.clone(),
        });
        ctx.broadcast(Message::Marker(state.snapshots.len()));
    }
}

impl State {
    fn finish(&mut self, ctx: &mut Context<Bank>) {
        while let Some(Snapshot { balance, in_transit, markers, .. }) =
            self.snapshots.get(self.finished)
            && markers.len() == ctx.pids().len()
        {
            self.finished += 1;
            let number = self.finished;
            ctx.log(format_args!("snapshot {number}: ${balance} here, ${in_transit} in transit"));
            ctx.status(format_args!("${balance} + ${in_transit}"));
            ctx.tally("record");
        }
    }
}

/// Tests each snapshot, by its place in the lists, when the last process has finished it.
fn of_each_snapshot(name: &'static str, test: fn(&View<Bank>, usize) -> Verdict) -> Property<Bank> {
    let memory = Memory((Seen::default(), BTreeMap::<usize, usize>::new()));
    memory.always::<Bank>(name, RELIABLE | Faults::CRASH, move |(seen, finishers), one, view| {
        for place in seen.advance(one, view, one.state.finished) {
            let finishers = finishers.entry(place).or_default();
            *finishers += 1;
            if *finishers == view.pids().len() {
                test(view, place).map_err(|why| format!("in snapshot {}, {why}", place + 1))?;
            }
        }
        Ok(())
    })
}

fn is_consistent(view: &View<Bank>, place: usize) -> Verdict {
    for Member { pid: payee, state, .. } in view.members() {
        for (&payer, &sent_at) in &state.snapshots[place].latest {
            let recorded_at = view.member(payer).map(|it| it.state.snapshots[place].lamport);
            let was_sent = recorded_at.is_none_or(|time| sent_at <= time);
            require!(was_sent, "{payee} has received a transfer that {payer} has not yet sent");
        }
    }
    Ok(())
}

fn adds_up(view: &View<Bank>, place: usize) -> Verdict {
    let parts = view.members().map(|one| &one.state.snapshots[place]);
    let found: i64 = parts.map(|part| part.balance + part.in_transit).sum();
    let total: i64 = view.members().map(|one| one.variables.opening).sum();
    require!(found == total, "the bank has ${found}, not ${total}");
    Ok(())
}

fn every_snapshot_ends() -> Property<Bank> {
    Property::<Bank>::finally("every snapshot ends", AT_LEAST_ONCE, |view| {
        let begun = view.members().map(|one| one.state.snapshots.len()).max().unwrap_or(0);
        for Member { pid, state, .. } in view.live() {
            require!(state.finished == begun, "{pid} lacks a marker {}", state.finished + 1);
        }
        Ok(())
    })
}

#[cfg(test)]
pub(super) fn bugs() -> Vec<super::bug::Bug> {
    use super::bug::Bug;
    vec![
        // A process records its state at the last marker, not the first.
        Bug::new("the cut is consistent", |_, state: &mut State| {
            for snapshot in &mut state.snapshots[state.finished..] {
                snapshot.latest = state.latest.clone();
            }
        }),
        // The channels are not recorded.
        Bug::new("the money adds up", |_, state: &mut State| {
            state.snapshots.iter_mut().for_each(|snapshot| snapshot.in_transit = 0);
        }),
    ]
}
