//! Causal broadcast: a message is held back until all that its sender had seen is delivered.
//!
//! After the CBCAST of Birman, Schiper and Stephenson, "Lightweight Causal and Atomic Group
//! Multicast" (1991). Its vectors count only broadcasts, so they are not the lanes' vector times.

use std::collections::BTreeMap;

use serde::Serialize;

use super::properties::all_delivered;
use crate::lanes::{
    Context, Definition, Faults, Member, Memory, Needs, Pid, Property, Protocol, notation, require,
};

pub fn definition() -> Definition {
    Definition::new("causal-broadcast", "Delivers no effect before its cause", |_| CausalBroadcast)
        .needs(Needs::COMPLETE)
        .main_fields(&["vector", "delivered"])
}

struct CausalBroadcast;

#[derive(Debug, Default, Serialize)]
struct State {
    /// How many posts of each process have been delivered here.
    vector: Vec<u64>,
    held_back: BTreeMap<Id, Post>,
    delivered: Vec<Id>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Id {
    sender: Pid,
    serial: u64,
}

/// A message, with its sender's vector just before it.
#[derive(Clone, Debug, Serialize)]
struct Post {
    id: Id,
    after: Vec<u64>,
}

impl Protocol for CausalBroadcast {
    type State = State;
    type Message = Post;
    type Timer = ();

    fn on_activate(&self, _: &mut State, ctx: &mut Context<Self>) {
        let (all, limit) = (ctx.pids().len() as u64, ctx.settings().max_pending_mib);
        let mib = (all * all * 8) >> 20;
        if mib > limit {
            ctx.fail(format_args!(
                "the vectors of {all} processes need {mib} MiB, over the limit of {limit} MiB \
                 (`sim.limit.pending`)"
            ));
        }
    }

    fn on_start(&self, state: &mut State, ctx: &mut Context<Self>) {
        state.vector.resize(ctx.pids().len(), 0);
        let id = Id { sender: ctx.pid(), serial: state.vector[ctx.index()] + 1 };
        ctx.broadcast(Post { id, after: state.vector.clone() });
        state.deliver(ctx, id);
    }

    fn on_message(&self, state: &mut State, ctx: &mut Context<Self>, _: Pid, post: Post) {
        state.vector.resize(ctx.pids().len(), 0);
        let id = post.id;
        if id.serial <= *state.count_of(ctx, id.sender) {
            return;
        }
        state.held_back.insert(id, post);
        while let Some(ready) = state.deliverable(ctx.pids()) {
            state.held_back.remove(&ready);
            state.deliver(ctx, ready);
        }
        if state.held_back.contains_key(&id) {
            ctx.status(format_args!("holds {id:?}"));
            ctx.tally("hold back");
        }
    }

    fn stable(&self, state: State) -> State {
        State { held_back: BTreeMap::new(), ..state }
    }

    fn properties(&self) -> Vec<Property<Self>> {
        let posted = |one: Member<Self>| {
            one.state.delivered.iter().filter(|id| id.sender == one.pid).count()
        };
        vec![causal_order(), all_delivered(posted, |state: &State| state.delivered.len())]
    }

    fn weight(post: &Post) -> usize {
        size_of_val(&post.after[..])
    }
}

impl State {
    fn count_of(&mut self, ctx: &Context<CausalBroadcast>, sender: Pid) -> &mut u64 {
        &mut self.vector[ctx.index_of(sender).expect("a sender is in the scenario")]
    }

    /// A post that is its sender's next, and comes after nothing that is missing here.
    fn deliverable(&self, pids: &[Pid]) -> Option<Id> {
        let next = pids.iter().zip(&self.vector).map(|(&sender, n)| Id { sender, serial: n + 1 });
        next.filter_map(|id| self.held_back.get(&id))
            .find(|post| post.after.iter().zip(&self.vector).all(|(needed, have)| needed <= have))
            .map(|post| post.id)
    }

    fn deliver(&mut self, ctx: &mut Context<CausalBroadcast>, id: Id) {
        *self.count_of(ctx, id.sender) += 1;
        self.delivered.push(id);
        ctx.log(format_args!("deliver {id:?}"));
        ctx.status(format_args!("{id:?}"));
        ctx.tally("deliver");
    }
}

// `P2.1` is P2's first post.
notation!(Id, |it, f| write!(f, "{}.{}", it.sender, it.serial));

/// Judged from the deliveries alone, without trusting the vectors.
fn causal_order() -> Property<CausalBroadcast> {
    // Where each process delivered each post.
    let places = BTreeMap::<Pid, BTreeMap<Id, usize>>::new();
    // A post's direct causes: its sender's previous post, and all it has delivered since.
    let causes = BTreeMap::<Id, Vec<Id>>::new();
    let memory = Memory((places, causes));
    memory.always::<CausalBroadcast>("causal order", Faults::all(), |(places, causes), one, _| {
        let (pid, delivered) = (one.pid, &one.state.delivered);
        let places = places.entry(pid).or_default();
        for (place, id) in delivered.iter().enumerate().skip(places.len()) {
            if id.sender == pid {
                let previous = places.get(&Id { serial: id.serial - 1, ..*id });
                causes.insert(*id, delivered[*previous.unwrap_or(&0)..place].to_vec());
            }
            for cause in causes.get(id).into_iter().flatten() {
                require!(places.contains_key(cause), "{pid} delivered {id:?} before {cause:?}");
            }
            require!(places.insert(*id, place).is_none(), "{pid} delivered {id:?} twice");
        }
        Ok(())
    })
}

#[cfg(test)]
pub(super) fn bugs() -> Vec<super::bug::Bug> {
    use super::bug::Bug;
    vec![
        // Nothing is held back.
        Bug::new("causal order", |_, state: &mut State| {
            state.delivered.extend(std::mem::take(&mut state.held_back).into_keys());
        }),
    ]
}
