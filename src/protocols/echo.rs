//! The echo algorithm: a wave spreads from its initiator, and comes back along a spanning tree.
//!
//! After Chang, "Echo Algorithms: Depth Parallel Operations on General Graphs" (1982), in the
//! textbooks' form, where two explorers that cross on a link answer each other. The echoes count
//! the processes. A run has one wave.

use serde::Serialize;

use super::wave::{self, Wave};
use crate::lanes::{Context, Definition, Needs, Pid, Property, Protocol};

pub fn definition() -> Definition {
    Definition::new("echo", "A wave that builds a spanning tree and counts it", |_| Echo)
        .needs(Needs::CONNECTED)
        .main_fields(&["wave.parent", "missing", "size"])
}

struct Echo;

#[derive(Debug, Default, Serialize)]
struct State {
    wave: Wave,
    /// How many neighbours it has yet to hear from.
    missing: usize,
    /// The processes of its subtree that are counted so far.
    size: usize,
}

#[derive(Clone, Debug, Serialize)]
enum Message {
    Explorer { initiator: Pid },
    Echo { initiator: Pid, size: usize },
}

impl Protocol for Echo {
    type State = State;
    type Message = Message;
    type Timer = ();

    fn on_start(&self, state: &mut State, ctx: &mut Context<Self>) {
        if state.wave.may_start(ctx) {
            state.explore(ctx, ctx.pid(), None);
        }
    }

    fn on_message(&self, state: &mut State, ctx: &mut Context<Self>, from: Pid, message: Message) {
        let (initiator, size) = match message {
            Message::Explorer { initiator } => (initiator, 0),
            Message::Echo { initiator, size } => (initiator, size),
        };
        if Some(initiator) > state.wave.initiator {
            state.explore(ctx, initiator, Some(from));
        } else if Some(initiator) == state.wave.initiator && state.missing > 0 {
            state.missing -= 1;
            state.size += size;
            state.echo_if_complete(ctx, initiator);
        }
    }

    fn survives(&self, _: usize) -> usize {
        0
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![
            wave::decides_last(|state: &State| &state.wave),
            wave::ends_in_tree("a spanning tree", |state: &State| &state.wave, |_, _| Ok(())),
        ]
    }
}

impl State {
    fn explore(&mut self, ctx: &mut Context<Echo>, initiator: Pid, parent: Option<Pid>) {
        self.wave.join(ctx, initiator, parent);
        ctx.status(if parent.is_some() { "waits" } else { "initiator" });
        (self.missing, self.size) = (0, 1);
        for neighbour in ctx.neighbours().filter(|pid| Some(*pid) != parent) {
            ctx.send(neighbour, Message::Explorer { initiator });
            self.missing += 1;
        }
        self.echo_if_complete(ctx, initiator);
    }

    fn echo_if_complete(&mut self, ctx: &mut Context<Echo>, initiator: Pid) {
        if self.missing > 0 {
            return;
        }
        self.wave.is_done = true;
        if let Some(parent) = self.wave.parent {
            ctx.status("done");
            ctx.send(parent, Message::Echo { initiator, size: self.size });
        } else {
            ctx.status(format_args!("counted {}", self.size));
            ctx.tally("decide");
        }
    }
}

#[cfg(test)]
pub(super) fn bugs() -> Vec<super::bug::Bug> {
    use super::bug::Bug;
    vec![
        // One answer is taken for all.
        Bug::new("the initiator decides last", |_, state: &mut State| {
            state.missing = state.missing.min(1);
        }),
        // A process waits for its parent too.
        Bug::new("a spanning tree", |_, state: &mut State| {
            state.missing += usize::from(state.missing == 1);
        }),
    ]
}
