//! The observed-remove set: each replica changes its copy at once, and the copies still converge.
//!
//! Each add gets a tag of its own, and a remove takes away only the tags that it has seen, so an add
//! wins over a concurrent remove. This is the state-based form without tombstones, after Bieniusa et
//! al., "An Optimized Conflict-free Replicated Set" (2012). The first form is in Shapiro et al., "A
//! Comprehensive Study of Convergent and Commutative Replicated Data Types" (2011).

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::Serialize;

use crate::lanes::{
    Context, Definition, Faults, Member, Memory, Millis, Pid, Property, Protocol, notation, require,
};

pub fn definition() -> Definition {
    Definition::new("or-set", "A replicated set in which an add wins over a remove", |vars| OrSet {
        period: vars.millis("period", 4500).min(1).about("Time between gossips: over a round trip"),
    })
    .request("add", "Adds the text that follows; Start adds one of three")
    .request("remove", "Removes the text that follows, or any element")
    .main_fields(&["copy.elements", "copy.seen"])
}

struct OrSet {
    period: Millis,
}

/// Names an update: its process, and its number there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Tag(Pid, u64);

/// An element, as one add has put it there.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Tagged(String, Tag);

/// How many updates of each process a copy reflects.
type Vector = BTreeMap<Pid, u64>;

#[derive(Clone, Debug, Default, Serialize)]
struct Set {
    elements: BTreeSet<Tagged>,
    seen: Vector,
}

#[derive(Debug, Default, Serialize)]
struct State {
    copy: Set,
    /// The neighbours that are not known to have all of it.
    behind: BTreeSet<Pid>,
    latest: Option<Update>,
}

#[derive(Clone, Debug, Serialize)]
enum Update {
    Add(String),
    Remove(String),
}

#[derive(Clone, Debug, Serialize)]
enum Message {
    Merge { elements: BTreeSet<Tagged>, seen: Vector },
    Ack { seen: Vector },
}

#[derive(Clone, Debug, Serialize)]
struct Gossip;

impl Set {
    fn update(&mut self, pid: Pid, update: &Update) {
        let count = self.seen.entry(pid).or_default();
        *count += 1;
        // A new tag stands for the earlier ones too: whoever sees it has seen them.
        let (Update::Add(element) | Update::Remove(element)) = update;
        self.elements.retain(|Tagged(other, _)| other != element);
        if let Update::Add(element) = update {
            self.elements.insert(Tagged(element.clone(), Tag(pid, *count)));
        }
    }

    /// A tag that one copy has seen but no longer holds was removed.
    fn merge(&mut self, other: &Self) {
        self.elements.retain(|it| other.elements.contains(it) || !covers(&other.seen, it.1));
        self.elements.extend(other.elements.iter().filter(|it| !covers(&self.seen, it.1)).cloned());
        for (pid, theirs) in &other.seen {
            let own = self.seen.entry(*pid).or_default();
            *own = *theirs.max(own);
        }
    }

    fn members(&self) -> impl Iterator<Item = &str> {
        self.elements.iter().map(|Tagged(element, _)| element.as_str()).dedup()
    }
}

fn covers(seen: &Vector, Tag(pid, number): Tag) -> bool {
    seen.get(&pid) >= Some(&number)
}

fn covers_all(seen: &Vector, other: &Vector) -> bool {
    other.iter().all(|(pid, last)| covers(seen, Tag(*pid, *last)))
}

impl Protocol for OrSet {
    type State = State;
    type Message = Message;
    type Timer = Gossip;

    fn on_activate(&self, state: &mut State, ctx: &mut Context<Self>) {
        show(state, ctx);
        self.on_recover(state, ctx);
    }

    fn on_recover(&self, state: &mut State, ctx: &mut Context<Self>) {
        self.on_timer(state, ctx, Gossip);
    }

    fn on_start(&self, state: &mut State, ctx: &mut Context<Self>) {
        self.on_request(state, ctx, "add", "");
    }

    fn on_request(&self, state: &mut State, ctx: &mut Context<Self>, name: &str, text: &str) {
        let members: Vec<_> = state.copy.members().collect();
        let choice = if name == "add" { &["eggs", "milk", "tea"] } else { &members[..] };
        let element = if text.is_empty() { ctx.dice().pick(choice).copied() } else { Some(text) };
        let update = match element {
            Some(element) if name == "add" => Update::Add(element.into()),
            Some(element) if members.contains(&element) => Update::Remove(element.into()),
            _ => return ctx.log("can remove only what is in its copy"),
        };
        state.copy.update(ctx.pid(), &update);
        state.latest = Some(update);
        state.behind.extend(ctx.neighbours());
        ctx.tally(name);
        show(state, ctx);
        self.on_timer(state, ctx, Gossip);
    }

    fn on_message(&self, state: &mut State, ctx: &mut Context<Self>, from: Pid, message: Message) {
        let theirs = match message {
            Message::Ack { seen } => seen,
            Message::Merge { elements, seen } => {
                let copy = Set { elements, seen };
                if !covers_all(&state.copy.seen, &copy.seen) {
                    state.copy.merge(&copy);
                    show(state, ctx);
                    if state.behind.is_empty() {
                        ctx.set_timer(self.period, Gossip);
                    }
                    state.behind.extend(ctx.neighbours());
                }
                ctx.send(from, Message::Ack { seen: state.copy.seen.clone() });
                copy.seen
            }
        };
        if covers_all(&theirs, &state.copy.seen) {
            state.behind.remove(&from);
        }
        if state.behind.is_empty() {
            ctx.cancel_timers();
        }
    }

    fn on_timer(&self, state: &mut State, ctx: &mut Context<Self>, _: Gossip) {
        ctx.cancel_timers();
        for &pid in &state.behind {
            let Set { elements, seen } = state.copy.clone();
            ctx.send(pid, Message::Merge { elements, seen });
        }
        if !state.behind.is_empty() {
            ctx.set_timer(self.period, Gossip);
        }
    }

    /// A replica that forgot its count would use a tag twice.
    fn stable(&self, state: State) -> State {
        state
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![add_wins(), convergence()]
    }

    fn weight(message: &Message) -> usize {
        let of = |seen: &Vector| seen.len() * size_of::<Tag>();
        match message {
            Message::Ack { seen } => of(seen),
            Message::Merge { elements, seen } => {
                elements.iter().fold(of(seen), |sum, it| sum + size_of::<Tagged>() + it.0.len())
            }
        }
    }
}

fn show(state: &State, ctx: &mut Context<OrSet>) {
    ctx.status(format_args!("{{{}}}", state.copy.members().format(", ")));
}

// `P2.1` is P2's first update, and `tea@P2.1` the element that it added.
notation!(Tag, |it, f| write!(f, "{}.{}", it.0, it.1));
notation!(Tagged, |it, f| write!(f, "{}@{:?}", it.0, it.1));

/// A copy holds an element if, and only if, it reflects an add of it that none of the removes it
/// reflects had seen. So copies that reflect the same updates are equal.
fn add_wins() -> Property<OrSet> {
    // The updates that have been looked at, and each add with the removes that had seen it.
    let memory = Memory((Vector::new(), BTreeMap::<Tagged, Vec<Tag>>::new()));
    memory.always::<OrSet>("add wins", Faults::all(), |(known, adds), one, _| {
        let (pid, State { copy, latest, .. }) = (one.pid, one.state);
        let tag = Tag(pid, copy.seen.get(&pid).copied().unwrap_or(0));
        if let Some(update) = latest.as_ref().filter(|_| !covers(known, tag)) {
            known.insert(pid, tag.1);
            match update {
                Update::Add(element) => _ = adds.insert(Tagged(element.clone(), tag), Vec::new()),
                Update::Remove(element) => adds
                    .iter_mut()
                    .filter(|(add, _)| add.0 == *element && covers(&copy.seen, add.1))
                    .filter(|(_, removes)| removes.iter().all(|it| !covers(&copy.seen, *it)))
                    .for_each(|(_, removes)| removes.push(tag)),
            }
        }
        let reflects = |tag: &Tag| covers(&copy.seen, *tag);
        let due = adds.iter().filter(|(add, ends)| reflects(&add.1) && !ends.iter().any(reflects));
        let due = || due.clone().map(|(add, _)| add.0.as_str()).dedup();
        require!(
            due().eq(copy.members()),
            "{pid} has {{{}}}, but its updates make {{{}}}",
            copy.members().format(", "),
            due().format(", ")
        );
        Ok(())
    })
}

fn convergence() -> Property<OrSet> {
    Property::<OrSet>::finally("copies converge", Faults::all(), |view| {
        for Member { pid, state, .. } in view.live() {
            for other in view.neighbours(pid).filter_map(|pid| view.member(pid)) {
                let is_same = other.state.copy.elements == state.copy.elements;
                require!(is_same || !other.is_up, "{pid} and {} hold different sets", other.pid);
            }
        }
        Ok(())
    })
}

#[cfg(test)]
pub(super) fn bugs() -> Vec<super::bug::Bug> {
    use super::bug::Bug;
    vec![
        // A remove also takes the tags that it has not seen.
        Bug::new("add wins", |_, state: &mut State| {
            if let Some(Update::Remove(element)) = &state.latest {
                state.copy.elements.retain(|it| it.0 != *element);
            }
        }),
        // What a merge has brought is not passed on.
        Bug::new("copies converge", |_, state: &mut State| state.behind.clear()),
    ]
}
