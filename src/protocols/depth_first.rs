//! Depth-first search: one token visits every process, and goes back only from a dead end.
//!
//! After Cheung, "Graph Traversal Techniques and the Maximum Flow Problem in Distributed Computation"
//! (1983). With `notify` it is Awerbuch's "A New Distributed Depth-First-Search Algorithm" (1985), in
//! which the token uses only the links of the tree. A run has one search.

use std::collections::BTreeSet;

use serde::Serialize;

use super::wave::{self, Tree, Wave};
use crate::lanes::{Context, Definition, Needs, Pid, Property, Protocol, Verdict, View, require};

pub fn definition() -> Definition {
    Definition::new("depth-first", "A token that builds a depth-first tree", |vars| DepthFirst {
        notify: vars.flag("notify", false).fixed().about("Tell the neighbours of each visit"),
    })
    .needs(Needs::CONNECTED)
    .main_fields(&["wave.parent", "untried"])
}

struct DepthFirst {
    notify: bool,
}

#[derive(Debug, Default, Serialize)]
struct State {
    wave: Wave,
    is_visited: bool,
    /// The neighbours that are not known to be visited.
    untried: BTreeSet<Pid>,
    acks_due: usize,
}

#[derive(Clone, Debug, Serialize)]
enum Message {
    Token { initiator: Pid },
    Return { initiator: Pid },
    Visited { initiator: Pid },
    Ack { initiator: Pid },
}

impl Protocol for DepthFirst {
    type State = State;
    type Message = Message;
    type Timer = ();

    fn on_start(&self, state: &mut State, ctx: &mut Context<Self>) {
        if state.wave.may_start(ctx) {
            state.reset(ctx, ctx.pid());
            self.visit(state, ctx, ctx.pid(), None);
        }
    }

    fn on_message(&self, state: &mut State, ctx: &mut Context<Self>, from: Pid, message: Message) {
        use Message::*;
        let (Token { initiator }
        | Return { initiator }
        | Visited { initiator }
        | Ack { initiator }) = message;
        if Some(initiator) < state.wave.initiator {
            return;
        }
        if Some(initiator) > state.wave.initiator {
            state.reset(ctx, initiator);
        }
        if !matches!(message, Ack { .. }) {
            state.untried.remove(&from);
        }
        match message {
            Token { .. } if state.is_visited => ctx.send(from, Return { initiator }),
            Token { .. } => self.visit(state, ctx, initiator, Some(from)),
            Return { .. } => state.pass_token(ctx, initiator),
            Visited { .. } => ctx.send(from, Ack { initiator }),
            Ack { .. } if state.acks_due == 0 => {}
            Ack { .. } => {
                state.acks_due -= 1;
                state.pass_token(ctx, initiator);
            }
        }
    }

    fn survives(&self, _: usize) -> usize {
        0
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![
            wave::decides_last(|state: &State| &state.wave),
            wave::ends_in_tree("a depth-first tree", |state: &State| &state.wave, no_cross_link),
        ]
    }
}

impl DepthFirst {
    fn visit(
        &self,
        state: &mut State,
        ctx: &mut Context<Self>,
        initiator: Pid,
        parent: Option<Pid>,
    ) {
        state.wave.join(ctx, initiator, parent);
        state.is_visited = true;
        if self.notify {
            ctx.status("notifies");
            for neighbour in ctx.neighbours().filter(|pid| Some(*pid) != parent) {
                ctx.send(neighbour, Message::Visited { initiator });
                state.acks_due += 1;
            }
        }
        state.pass_token(ctx, initiator);
    }
}

impl State {
    fn reset(&mut self, ctx: &mut Context<DepthFirst>, initiator: Pid) {
        self.wave.join(ctx, initiator, None);
        (self.is_visited, self.untried, self.acks_due) = (false, ctx.neighbours().collect(), 0);
        ctx.status("");
    }

    fn pass_token(&mut self, ctx: &mut Context<DepthFirst>, initiator: Pid) {
        if self.acks_due > 0 || self.wave.is_done {
            return;
        }
        if let Some(next) = self.untried.pop_first() {
            ctx.status("open");
            return ctx.send(next, Message::Token { initiator });
        }
        self.wave.is_done = true;
        if let Some(parent) = self.wave.parent {
            ctx.status("done");
            ctx.send(parent, Message::Return { initiator });
        } else {
            ctx.status("decided");
            ctx.tally("decide");
        }
    }
}

/// A spanning tree is a depth-first one if every link joins a process to one of its ancestors.
fn no_cross_link(view: &View<DepthFirst>, tree: &Tree) -> Verdict {
    for &a in view.pids() {
        for b in view.neighbours(a) {
            let is_in_line = tree.is_ancestor(a, b) || tree.is_ancestor(b, a);
            require!(is_in_line, "the link from {a} to {b} joins two branches");
        }
    }
    Ok(())
}

#[cfg(test)]
pub(super) fn bugs() -> Vec<super::bug::Bug> {
    use super::bug::Bug;
    vec![
        // Only one neighbour is tried.
        Bug::new("the initiator decides last", |_, state: &mut State| state.untried.clear()),
        // P2 sends the token back too soon, and leaves its neighbours to others.
        Bug::new("a depth-first tree", |pid, state: &mut State| {
            if pid == Pid(2) {
                state.untried.clear();
            }
        }),
    ]
}
