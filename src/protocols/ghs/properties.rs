//! What GHS promises, judged against Prim's algorithm on the whole graph.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem::replace;
use std::rc::Rc;

use super::state::{Edge, Ghs, Phase};
use crate::lanes::{Faults, Member, Memory, Pid, Property, View, require};
use crate::protocols::faults::RELIABLE;
use crate::protocols::properties::Seen;

/// The ends of the minimum spanning tree's edges, in order. It is worked out once in a run.
type Tree = Rc<OnceCell<Vec<(Pid, Pid)>>>;

pub(super) fn all() -> Vec<Property<Ghs>> {
    let tree = Tree::default();
    vec![only_tree_edges(tree.clone()), whole_tree(tree)]
}

fn prim(view: &View<Ghs>) -> Vec<(Pid, Pid)> {
    let index = |pid| view.pids().partition_point(|other| *other < pid);
    let (mut tree, mut is_in) = (Vec::new(), vec![false; view.pids().len()]);
    let mut border = BinaryHeap::from([Reverse((None, view.pids()[0]))]);
    while let Some(Reverse((edge, pid))) = border.pop() {
        if !replace(&mut is_in[index(pid)], true) {
            tree.extend(edge.map(|edge: Edge| (edge.low, edge.high)));
            for next in view.neighbours(pid).filter(|next| !is_in[index(*next)]) {
                let edge = view.weight(pid, next).map(|weight| Edge::new(weight, pid, next));
                border.push(Reverse((edge, next)));
            }
        }
    }
    tree.sort_unstable();
    tree
}

fn only_tree_edges(tree: Tree) -> Property<Ghs> {
    let (memory, faults) = (Memory(Seen::default()), RELIABLE | Faults::CRASH);
    memory.always::<Ghs>("every branch is right", faults, move |seen, one, view| {
        let (a, branches, tree) = (one.pid, &one.state.branches, tree.get_or_init(|| prim(view)));
        for &b in &branches[seen.advance(one, view, branches.len())] {
            let is_right = tree.binary_search(&(a.min(b), a.max(b))).is_ok();
            require!(is_right, "{a} takes its edge to {b}, which is not in the minimum tree");
        }
        Ok(())
    })
}

fn whole_tree(tree: Tree) -> Property<Ghs> {
    Property::<Ghs>::finally("the minimum spanning tree", RELIABLE, move |view| {
        if view.members().all(|one| one.state.phase == Phase::Sleeping) {
            return Ok(());
        }
        let tree = tree.get_or_init(|| prim(view));
        let marked = view.marked();
        let is_wrong = |link: &&(Pid, Pid)| tree.binary_search(link).is_err();
        if let Some((a, b)) = marked.iter().find(is_wrong) {
            return Err(format!("the marked edge from {a} to {b} is not in the tree"));
        }
        let (count, needed) = (marked.len(), tree.len());
        require!(count == needed, "{count} of the tree's {needed} edges are marked");
        require!(view.members().any(|Member { state, .. }| state.has_halted), "no node has halted");
        Ok(())
    })
}

#[cfg(test)]
pub fn bugs() -> Vec<crate::protocols::bug::Bug> {
    use super::state::State;
    use crate::protocols::bug::Bug;
    vec![
        // The children's reports are not waited for.
        Bug::new("every branch is right", |_, state: &mut State| state.reports_due = 0),
        // A message that must wait is dropped.
        Bug::new("the minimum spanning tree", |_, state: &mut State| state.deferred.clear()),
    ]
}
