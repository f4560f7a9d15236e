//! What the algorithms that build a spanning tree share, and what they promise.

use serde::Serialize;

use super::faults::{AT_MOST_ONCE, RELIABLE};
use crate::lanes::{Context, Member, Memory, Pid, Property, Protocol, Verdict, View, require};

/// A process's place in a wave. Of several waves, that of the highest initiator ends the others.
#[derive(Debug, Default, Serialize)]
pub struct Wave {
    pub initiator: Option<Pid>,
    pub parent: Option<Pid>,
    /// It has sent its last message or, as the initiator, decided.
    pub is_done: bool,
}

impl Wave {
    /// Returns whether a Start may begin a wave here.
    pub fn may_start<P: Protocol>(&self, ctx: &mut Context<P>) -> bool {
        if let Some(initiator) = self.initiator {
            ctx.log(format_args!("is already in the wave of {initiator}"));
        }
        self.initiator.is_none()
    }

    /// Leaves any lower wave for that of `initiator`. The link to the parent is the marked one.
    pub fn join<P: Protocol>(&mut self, ctx: &mut Context<P>, initiator: Pid, parent: Option<Pid>) {
        self.parent.inspect(|old| ctx.unmark(*old));
        parent.inspect(|new| ctx.mark(*new));
        *self = Self { initiator: Some(initiator), parent, is_done: false };
    }
}

type WaveOf<P> = fn(&<P as Protocol>::State) -> &Wave;

/// When the initiator decides, every process has done its part in that wave.
pub fn decides_last<P: Protocol>(wave: WaveOf<P>) -> Property<P> {
    Memory(None).always("the initiator decides last", AT_MOST_ONCE, move |decider, one, view| {
        let Wave { initiator, is_done, .. } = *wave(one.state);
        if is_done && initiator == Some(one.pid) && decider.replace(one.pid) != initiator {
            for Member { pid, state, .. } in view.members() {
                let is_over = wave(state).is_done && wave(state).initiator == initiator;
                require!(is_over, "{} has decided, but {pid} is not done", one.pid);
            }
        }
        Ok(())
    })
}

/// A wave that has begun ends, and its marked links are a spanning tree that passes `test`.
pub fn ends_in_tree<P: Protocol>(
    name: &'static str,
    wave: WaveOf<P>,
    test: fn(&View<P>, &Tree) -> Verdict,
) -> Property<P> {
    Property::finally(name, RELIABLE, move |view| {
        let Some(root) = view.members().filter_map(|one| wave(one.state).initiator).max() else {
            return Ok(());
        };
        let has_decided = view.member(root).is_some_and(|one| wave(one.state).is_done);
        require!(has_decided, "{root} has not decided");
        test(view, &Tree::spanning(view.pids(), root, view.marked())?)
    })
}

/// A rooted tree, as the order in which a walk round it enters and leaves each process.
pub struct Tree<'a> {
    pids: &'a [Pid],
    entered: Vec<usize>,
    left: Vec<usize>,
}

impl<'a> Tree<'a> {
    /// The tree that `links` make, if they join all `pids` without a cycle.
    fn spanning(pids: &'a [Pid], root: Pid, mut links: Vec<(Pid, Pid)>) -> Result<Self, String> {
        let (count, needed) = (links.len(), pids.len() - 1);
        require!(count == needed, "{count} links are marked, and a spanning tree has {needed}");
        links.extend_from_within(..);
        links[count..].iter_mut().for_each(|(a, b)| std::mem::swap(a, b));
        links.sort_unstable();

        let mut tree = Self { pids, entered: vec![0; pids.len()], left: vec![0; pids.len()] };
        let (mut stack, mut clock) = (vec![(root, false)], 0);
        while let Some((pid, is_leaving)) = stack.pop() {
            let index = tree.index(pid);
            clock += 1;
            if is_leaving {
                tree.left[index] = clock;
            } else if tree.entered[index] == 0 {
                tree.entered[index] = clock;
                stack.push((pid, true));
                let own = links[links.partition_point(|link| link.0 < pid)..].iter();
                stack.extend(own.take_while(|link| link.0 == pid).map(|link| (link.1, false)));
            }
        }
        match tree.entered.iter().position(|clock| *clock == 0) {
            Some(index) => Err(format!("no marked links lead from {root} to {}", pids[index])),
            None => Ok(tree),
        }
    }

    fn index(&self, pid: Pid) -> usize {
        self.pids.partition_point(|other| *other < pid)
    }

    pub fn is_ancestor(&self, upper: Pid, lower: Pid) -> bool {
        let (upper, lower) = (self.index(upper), self.index(lower));
        (self.entered[upper]..self.left[upper]).contains(&self.entered[lower])
    }
}
