//! GHS: fragments of the minimum spanning tree join along their lightest outgoing edges.
//!
//! After Gallager, Humblet and Spira, "A Distributed Algorithm for Minimum-Weight Spanning Trees"
//! (1983). Two fragments of one level merge into one of the next, and a lower one is absorbed. So no
//! level is above log n.

mod properties;
mod state;
#[cfg(test)]
pub(super) use properties::bugs;

use std::mem::take;

use self::state::*;
use crate::lanes::{Context, Definition, Needs, Pid, Property, Protocol};

pub fn definition() -> Definition {
    Definition::new("ghs", "Builds the minimum spanning tree", |_| Ghs)
        .needs(Needs::CONNECTED | Needs::FIFO)
        .main_fields(&["level", "fragment", "parent", "best", "branches"])
}

impl Protocol for Ghs {
    type State = State;
    type Message = Message;
    type Timer = ();

    fn on_start(&self, state: &mut State, ctx: &mut Context<Self>) {
        state.wake_up(ctx);
    }

    fn on_message(&self, state: &mut State, ctx: &mut Context<Self>, from: Pid, message: Message) {
        state.wake_up(ctx);
        // Only a change in one of these can end a message's wait.
        let progress = |state: &State| (state.level, state.phase, state.has_chosen());
        let mut before = progress(state);
        state.handle(ctx, from, message);
        while before != progress(state) {
            before = progress(state);
            for (from, message) in take(&mut state.deferred) {
                state.handle(ctx, from, message);
            }
        }
    }

    fn survives(&self, _: usize) -> usize {
        0
    }

    fn properties(&self) -> Vec<Property<Self>> {
        properties::all()
    }
}

impl State {
    /// A node is a fragment of level 0, and its lightest edge is in the tree.
    fn wake_up(&mut self, ctx: &mut Context<Ghs>) {
        if self.phase != Phase::Sleeping {
            return;
        }
        self.basic.extend(ctx.neighbours().map(|pid| edge_to(ctx, pid)));
        if let Some(&edge) = self.basic.first() {
            (self.best, self.best_via) = (Best::Edge(edge), Some(edge.other_end(ctx.pid())));
        }
        self.enter(ctx, Phase::Found);
        self.change_root(ctx);
    }

    fn handle(&mut self, ctx: &mut Context<Ghs>, from: Pid, message: Message) {
        let edge = edge_to(ctx, from);
        match message {
            // A lower fragment is absorbed, and joins the search if that is still on.
            Message::Connect { level } if level < self.level => {
                self.add_branch(ctx, from);
                self.initiate(ctx, from);
            }
            Message::Connect { .. } if self.basic.contains(&edge) => self.defer(from, message),
            // Both fragments have chosen this edge, which becomes the core.
            Message::Connect { .. } => {
                let (level, fragment) = (self.level + 1, Some(edge));
                ctx.send(from, Message::Initiate { level, fragment, phase: Phase::Find });
            }
            Message::Initiate { level, fragment, phase } => {
                (self.level, self.fragment, self.parent) = (level, fragment, Some(from));
                (self.best, self.best_via) = (Best::Infinity, None);
                self.enter(ctx, phase);
                for child in self.branches.clone().into_iter().filter(|pid| *pid != from) {
                    self.initiate(ctx, child);
                }
                if phase == Phase::Find {
                    self.test(ctx);
                }
            }
            // This node may be in the asker's fragment, and not know it yet.
            Message::Test { level, .. } if level > self.level => self.defer(from, message),
            Message::Test { fragment, .. } if fragment != self.fragment => {
                ctx.send(from, Message::Accept);
            }
            // Two tests that cross reject each other.
            Message::Test { .. } if self.testing != Some(from) => {
                self.basic.remove(&edge);
                ctx.send(from, Message::Reject);
            }
            Message::Test { .. } | Message::Reject => {
                self.basic.remove(&edge);
                self.test(ctx);
            }
            Message::Accept => {
                self.testing = None;
                self.consider(ctx, Best::Edge(edge), from);
            }
            Message::Report { best } if Some(from) != self.parent => {
                self.reports_due = self.reports_due.saturating_sub(1);
                self.consider(ctx, best, from);
            }
            // The two ends of the core compare what their halves have found.
            Message::Report { .. } if self.phase == Phase::Find => self.defer(from, message),
            Message::Report { best } if best < self.best => {}
            Message::Report { .. } | Message::ChangeRoot => self.change_root(ctx),
        }
    }

    fn initiate(&mut self, ctx: &mut Context<Ghs>, child: Pid) {
        let Self { level, fragment, phase, .. } = *self;
        ctx.send(child, Message::Initiate { level, fragment, phase });
        self.reports_due += usize::from(phase == Phase::Find);
    }

    /// Asks whether the lightest basic edge leads out of the fragment.
    fn test(&mut self, ctx: &mut Context<Ghs>) {
        self.testing = self.basic.first().map(|edge| edge.other_end(ctx.pid()));
        match self.testing {
            Some(to) => ctx.send(to, Message::Test { level: self.level, fragment: self.fragment }),
            None => self.report(ctx),
        }
    }

    fn consider(&mut self, ctx: &mut Context<Ghs>, edge: Best, via: Pid) {
        if edge < self.best {
            (self.best, self.best_via) = (edge, Some(via));
        }
        self.report(ctx);
    }

    fn report(&mut self, ctx: &mut Context<Ghs>) {
        if let (0, None, Some(parent)) = (self.reports_due, self.testing, self.parent) {
            self.enter(ctx, Phase::Found);
            ctx.send(parent, Message::Report { best: self.best });
        }
    }

    /// Follows the way to the fragment's lightest outgoing edge. With none, the tree is whole.
    fn change_root(&mut self, ctx: &mut Context<Ghs>) {
        match self.best_via {
            Some(via) if self.has_chosen() => ctx.send(via, Message::ChangeRoot),
            Some(via) => {
                ctx.send(via, Message::Connect { level: self.level });
                self.add_branch(ctx, via);
            }
            None => {
                self.has_halted = true;
                ctx.status("halted");
                ctx.tally("halt");
            }
        }
    }

    /// Whether the best edge is out of its hands: it is another node's, or already a branch.
    fn has_chosen(&self) -> bool {
        matches!(self.best, Best::Edge(best) if !self.basic.contains(&best))
    }

    fn add_branch(&mut self, ctx: &mut Context<Ghs>, to: Pid) {
        if self.basic.remove(&edge_to(ctx, to)) {
            self.branches.push(to);
            ctx.mark(to);
        }
    }

    fn defer(&mut self, from: Pid, message: Message) {
        self.deferred.push((from, message));
    }

    fn enter(&mut self, ctx: &mut Context<Ghs>, phase: Phase) {
        self.phase = phase;
        let Some(Edge { low, high, .. }) = self.fragment else { return ctx.status("L0") };
        // Level and core are one word, so that the views give each fragment its own colour.
        let doing = if phase == Phase::Find { " ?" } else { "" };
        ctx.status(format_args!("L{}_{}-{}{doing}", self.level, low.0, high.0));
    }
}

fn edge_to(ctx: &Context<Ghs>, neighbour: Pid) -> Edge {
    Edge::new(ctx.weight(neighbour).unwrap_or_default(), ctx.pid(), neighbour)
}
