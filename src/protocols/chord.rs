//! Chord: processes and keys lie on one ring, and a key belongs to the first process at or after it.
//!
//! After Stoica et al., "Chord: A Scalable Peer-to-peer Lookup Protocol for Internet Applications"
//! (2003), with successor lists. Lookups are passed on from process to process, and round one that
//! is silent. The paper's join is repeated now and then, through each process in turn, so that
//! rings merge after a partition.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::once;

use itertools::Itertools;
use serde::Serialize;

use crate::lanes::{
    Context, Definition, Faults, Member, Millis, Needs, Pid, Property, Protocol, Verdict, View,
    require,
};

pub fn definition() -> Definition {
    Definition::new("chord", "Finds a key's owner in a logarithmic number of hops", |vars| Chord {
        period: vars.millis("period", 4500).min(1).about("Time between repairs: over a round trip"),
        successors: vars.int("successors", 3).min(1).about("Length of the successor list") as usize,
    })
    .request("lookup", "Finds the owner of the key that follows; Start takes a random key")
    .main_fields(&["predecessor", "successors", "fingers"])
    .needs(Needs::COMPLETE)
}

struct Chord {
    period: Millis,
    successors: usize,
}

type Key = u64;

/// The periods that a lookup may take, or a predecessor be silent.
const MAX_PERIODS: u32 = 3;

#[derive(Debug, Default, Serialize)]
struct State {
    /// Nearest first. A process that knows none is a ring of its own.
    successors: Vec<Pid>,
    predecessor: Option<Pid>,
    /// Finger `i` is the owner of the key 2^i after this process.
    fingers: BTreeMap<u32, Pid>,
    next_finger: u32,
    joins: usize,
    /// The successor that has yet to answer in this period.
    asked: Option<Pid>,
    /// For how many periods the predecessor has been silent.
    silence: u32,
    /// The user's lookups that have had no answer, with the periods that each has waited.
    wanted: BTreeMap<Key, u32>,
    /// The lookups passed on from here that have yet to be taken: to whom, the key and the origin.
    passed: BTreeSet<(Pid, Key, Pid)>,
}

#[derive(Clone, Debug, Serialize)]
enum Message {
    // The user's lookups.
    Lookup { key: Key, origin: Pid, hops: u32 },
    Taken { key: Key, origin: Pid },
    Found { key: Key, owner: Pid, hops: u32 },
    // The same for finger `i`. Finger 0 is the successor, so finding it is a join.
    Fix { i: u32, origin: Pid },
    Finger { i: u32, owner: Pid },
    // The paper's `stabilize` and `notify`, in one round trip.
    Notify,
    Neighbours { predecessor: Pid, successors: Vec<Pid> },
}

#[derive(Clone, Debug, Serialize)]
enum Timer {
    Repair,
    NotTaken { by: Pid, key: Key, origin: Pid, hops: u32 },
}

/// What a process can say about a key.
enum Route {
    Owner(Pid),
    Ask(Pid),
}

impl Protocol for Chord {
    type State = State;
    type Message = Message;
    type Timer = Timer;

    fn on_activate(&self, state: &mut State, ctx: &mut Context<Self>) {
        state.show(ctx);
        self.on_recover(state, ctx);
    }

    fn on_recover(&self, state: &mut State, ctx: &mut Context<Self>) {
        ctx.cancel_timers();
        state.asked = None;
        state.passed.clear();
        self.repair(state, ctx);
    }

    fn on_start(&self, state: &mut State, ctx: &mut Context<Self>) {
        self.on_request(state, ctx, "lookup", "");
    }

    fn on_request(&self, state: &mut State, ctx: &mut Context<Self>, _: &str, key: &str) {
        let size = Ring::of(ctx.pids()).size();
        let key = match key.parse() {
            _ if key.is_empty() => ctx.dice().bits() % size,
            Ok(key) if key < size => key,
            _ => return ctx.log(format_args!("a key is 0 to {}, not `{key}`", size - 1)),
        };
        state.wanted.insert(key, 0);
        self.look_up(state, ctx, key, ctx.pid(), 0);
    }

    fn on_timer(&self, state: &mut State, ctx: &mut Context<Self>, timer: Timer) {
        match timer {
            Timer::Repair => self.repair(state, ctx),
            // Without the silent process, the tables give the next best.
            Timer::NotTaken { by, key, origin, hops } => {
                if state.passed.remove(&(by, key, origin)) {
                    state.forget(ctx, by);
                    self.look_up(state, ctx, key, origin, hops);
                }
            }
        }
    }

    fn on_message(&self, state: &mut State, ctx: &mut Context<Self>, from: Pid, message: Message) {
        let (ring, own) = (Ring::of(ctx.pids()), ctx.pid());
        match message {
            Message::Lookup { key, origin, hops } => {
                ctx.send(from, Message::Taken { key, origin });
                self.look_up(state, ctx, key, origin, hops);
            }
            Message::Taken { key, origin } => drop(state.passed.remove(&(from, key, origin))),
            Message::Found { key, owner, hops } => {
                if state.wanted.remove(&key).is_some() {
                    ctx.log(format_args!("key {key} is at {owner} (hops: {hops})"));
                    ctx.tally("lookup");
                    (0..hops).for_each(|_| ctx.tally("hop"));
                }
            }
            Message::Fix { i, origin } => state.find_finger(ctx, i, origin),
            Message::Finger { i: 0, owner } => self.consider_successor(state, ctx, owner),
            Message::Finger { i, owner } => {
                // An unsettled ring may name a process short of the key. That finger would lie on
                // the way of its own renewal, and so stay for good if the process crashed.
                state.fingers.insert(i, if ring.gap(own, owner) < 1 << i { own } else { owner });
            }
            Message::Notify => {
                let nearest = state.predecessor.into_iter().chain([from]);
                let predecessor = nearest.min_by_key(|pid| ring.gap(*pid, own)).unwrap_or(from);
                if predecessor == from {
                    (state.predecessor, state.silence) = (Some(from), 0);
                }
                let successors = state.successors.clone();
                ctx.send(from, Message::Neighbours { predecessor, successors });
                if state.successors.is_empty() {
                    self.consider_successor(state, ctx, from);
                }
            }
            Message::Neighbours { predecessor, successors } => {
                if state.successors.first() == Some(&from) {
                    let list = once(from).chain(successors).take_while(|pid| *pid != own);
                    state.successors = list.take(self.successors).collect();
                    state.asked = None;
                    self.consider_successor(state, ctx, predecessor);
                }
            }
        }
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![
            Property::finally("lookups reach the owner", Faults::all(), lookups_reach_the_owner),
            Property::finally("every lookup is answered", Faults::all(), lookups_are_answered),
        ]
    }
}

impl Chord {
    fn look_up(
        &self,
        state: &mut State,
        ctx: &mut Context<Self>,
        key: Key,
        origin: Pid,
        hops: u32,
    ) {
        match state.route(Ring::of(ctx.pids()), ctx.pid(), key) {
            Route::Owner(owner) => ctx.send(origin, Message::Found { key, owner, hops }),
            Route::Ask(next) => {
                ctx.send(next, Message::Lookup { key, origin, hops: hops + 1 });
                if state.passed.insert((next, key, origin)) {
                    ctx.set_timer(self.period, Timer::NotTaken { by: next, key, origin, hops });
                }
            }
        }
    }

    fn repair(&self, state: &mut State, ctx: &mut Context<Self>) {
        state.forget_the_silent(ctx);
        state.notify(ctx);
        state.fix_finger(ctx);
        for key in state.overdue_lookups() {
            self.look_up(state, ctx, key, ctx.pid(), 0);
        }
        ctx.set_timer(self.period, Timer::Repair);
    }

    /// Takes `other` for the successor if it is nearer, and tells it at once.
    fn consider_successor(&self, state: &mut State, ctx: &mut Context<Self>, other: Pid) {
        let (ring, own) = (Ring::of(ctx.pids()), ctx.pid());
        if ring.gap(own, other) < ring.gap(own, state.successor(own)) {
            state.successors.insert(0, other);
            state.successors.truncate(self.successors);
            state.show(ctx);
            ctx.send(other, Message::Notify);
        }
    }
}

/// Lookups.
impl State {
    fn successor(&self, own: Pid) -> Pid {
        self.successors.first().copied().unwrap_or(own)
    }

    /// The successor if it owns the key, else the known process that most closely precedes the key.
    fn route(&self, ring: Ring, own: Pid, key: Key) -> Route {
        let to_key = ring.distance(ring.id(own), key);
        let successor = self.successor(own);
        if to_key <= ring.gap(own, successor) {
            return Route::Owner(successor);
        }
        let known = self.fingers.values().chain(&self.successors);
        let preceding = known.filter(|pid| ring.gap(own, **pid) < to_key);
        Route::Ask(*preceding.max_by_key(|pid| ring.gap(own, **pid)).unwrap_or(&successor))
    }

    fn find_finger(&self, ctx: &mut Context<Chord>, i: u32, origin: Pid) {
        let ring = Ring::of(ctx.pids());
        match self.route(ring, ctx.pid(), ring.finger_key(origin, i)) {
            Route::Owner(owner) => ctx.send(origin, Message::Finger { i, owner }),
            Route::Ask(next) => ctx.send(next, Message::Fix { i, origin }),
        }
    }

    /// Counts another period, and returns the keys to seek again: an answer can be lost too.
    fn overdue_lookups(&mut self) -> Vec<Key> {
        self.wanted.values_mut().for_each(|waited| *waited += 1);
        let overdue = self.wanted.iter().filter(|(_, waited)| *waited % MAX_PERIODS == 0);
        overdue.map(|(key, _)| *key).collect()
    }
}

/// Repairs.
impl State {
    fn forget(&mut self, ctx: &mut Context<Chord>, silent: Pid) {
        self.successors.retain(|pid| *pid != silent);
        self.fingers.retain(|_, pid| *pid != silent);
        self.show(ctx);
    }

    fn forget_the_silent(&mut self, ctx: &mut Context<Chord>) {
        if let Some(silent) = self.asked.take() {
            self.forget(ctx, silent);
        }
        self.silence += 1;
        self.predecessor = self.predecessor.filter(|_| self.silence < MAX_PERIODS);
    }

    fn notify(&mut self, ctx: &mut Context<Chord>) {
        self.asked = self.successors.first().copied();
        if let Some(successor) = self.asked {
            ctx.send(successor, Message::Notify);
        }
    }

    /// Renews one finger. Those that the successor covers need no lookup, and are not kept.
    fn fix_finger(&mut self, ctx: &mut Context<Chord>) {
        let (ring, own) = (Ring::of(ctx.pids()), ctx.pid());
        let first_needed = ring.gap(own, self.successor(own)).ilog2() + 1;
        self.fingers.retain(|i, _| *i >= first_needed);
        let i = self.next_finger.max(first_needed);
        if i < ring.bits {
            self.find_finger(ctx, i, own);
            self.next_finger = i + 1;
        } else {
            self.join(ctx);
            self.next_finger = 0;
        }
    }

    /// Asks another process, the lowest PID at first, to find this one's successor.
    fn join(&mut self, ctx: &mut Context<Chord>) {
        let contact = ctx.pids()[self.joins % ctx.pids().len()];
        self.joins += 1;
        if contact != ctx.pid() {
            ctx.send(contact, Message::Fix { i: 0, origin: ctx.pid() });
        }
    }

    fn show(&self, ctx: &mut Context<Chord>) {
        let (ring, own) = (Ring::of(ctx.pids()), ctx.pid());
        ctx.status(format_args!("{} > {}", ring.id(own), ring.id(self.successor(own))));
    }
}

/// The keys 0 to 2^bits - 1, in a circle.
#[derive(Clone, Copy)]
struct Ring {
    bits: u32,
}

impl Ring {
    /// A ring with at least eight keys for each PID.
    fn of(pids: &[Pid]) -> Self {
        Self { bits: pids.last().map_or(0, |highest| highest.0.ilog2()) + 4 }
    }

    fn size(self) -> u64 {
        1 << self.bits
    }

    /// Stands in for the paper's hash. Each step can be undone, so no two PIDs collide.
    fn id(self, pid: Pid) -> Key {
        let stir =
            |key: Key| (key ^ key >> (self.bits / 2)).wrapping_mul(0x9e37_79b9) % self.size();
        stir(stir(pid.0.into()))
    }

    fn finger_key(self, pid: Pid, i: u32) -> Key {
        (self.id(pid) + (1 << i)) % self.size()
    }

    /// How far it is clockwise. From a key to itself is a whole turn.
    fn distance(self, from: Key, to: Key) -> u64 {
        (to + self.size() - from - 1) % self.size() + 1
    }

    fn gap(self, from: Pid, to: Pid) -> u64 {
        self.distance(self.id(from), self.id(to))
    }
}

/// Follows the tables from each process to the key of each of its fingers, and to the key before.
/// A hop must halve the distance that is left, so there can be no more hops than a key has bits.
fn lookups_reach_the_owner(view: &View<Chord>) -> Verdict {
    let ring = Ring::of(view.pids());
    let mut owners = BTreeMap::new();
    owners.extend(view.live().map(|one| (ring.id(one.pid), one.pid)));
    for (origin, i) in owners.values().cartesian_product(0..=ring.bits) {
        let finger_key = ring.finger_key(*origin, i);
        for key in [finger_key, (finger_key + ring.size() - 1) % ring.size()] {
            let lookup = format_args!("{origin}'s lookup of {key}");
            let found = trace(view, *origin, key).map_err(|why| format!("{lookup} {why}"))?;
            let owner = owners.range(key..).chain(&owners).next().map_or(found, |(_, pid)| *pid);
            require!(found == owner, "{lookup} gives {found}, not {owner}");
        }
    }
    Ok(())
}

fn trace(view: &View<Chord>, mut at: Pid, key: Key) -> Result<Pid, String> {
    let ring = Ring::of(view.pids());
    for _ in 0..=ring.bits {
        let one = view.member(at).filter(|one| one.is_up);
        let one = one.ok_or_else(|| format!("goes to {at}, which is down"))?;
        match one.state.route(ring, at, key) {
            Route::Owner(owner) => return Ok(owner),
            Route::Ask(next) => at = next,
        }
    }
    Err(format!("takes more than {} hops", ring.bits))
}

fn lookups_are_answered(view: &View<Chord>) -> Verdict {
    for Member { pid, state, .. } in view.live() {
        require!(state.wanted.is_empty(), "{pid} still seeks {:?}", state.wanted.keys());
    }
    Ok(())
}
