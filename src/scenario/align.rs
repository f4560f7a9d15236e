//! Works out what became of each item between two brackets.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::syntax::{Kind, Node};
use crate::sort::sorted;

/// How far to look for the item that an edited one used to be.
const REACH: usize = 16;

/// What to write next. The numbers count the items of the user's file.
pub(super) enum Step<'a> {
    Keep { index: usize, old: Option<Node<'a>>, new: Node<'a> },
    Add(Node<'a>),
    Remove(usize),
}

/// For fields and maps, which stay in the file's order.
pub(super) fn by_key<'a>(file: &[Node<'a>], old: &[Node<'a>], new: &[Node<'a>]) -> Vec<Step<'a>> {
    let places = |items: &[Node<'a>]| -> FxHashMap<_, usize> {
        items.iter().map(|item| item.key()).zip(0..).collect()
    };
    let (in_file, in_old, in_new) = (places(file), places(old), places(new));
    let mut steps = Vec::new();
    for (index, &item) in file.iter().enumerate() {
        let key = item.key();
        let old = in_old.get(&key).map(|place| old[*place]);
        let step = match in_new.get(&key) {
            Some(place) => Step::Keep { index, old, new: new[*place] },
            None if old.is_some() => Step::Remove(index),
            // The user wrote out a default.
            None => Step::Keep { index, old: Some(item), new: item },
        };
        steps.push((Some(index), step));
    }
    let mut after = None;
    for item in new {
        match in_file.get(&item.key()) {
            Some(index) => after = Some(*index),
            None => steps.push((after, Step::Add(*item))),
        }
    }
    sorted(steps, |(place, _)| *place).into_iter().map(|(_, step)| step).collect()
}

/// For lists, whose `old` items are the file's, one for one.
pub(super) fn by_content<'a>(old: &[Node<'a>], new: &[Node<'a>]) -> Vec<Step<'a>> {
    let mut origins = unchanged(old, new);
    let mut left = vec![true; old.len()];
    origins.iter().flatten().for_each(|index| left[*index] = false);
    // An event with one edit is the best guess; failing that, whatever stood in its place.
    for tolerance in [1, usize::MAX] {
        let mut next = 0;
        for (origin, item) in origins.iter_mut().zip(new) {
            let mut gap = (next..old.len()).take(REACH).take_while(|index| left[*index]);
            *origin = origin.or_else(|| gap.find(|at| differences(old[*at], *item) <= tolerance));
            if let Some(index) = *origin {
                left[index] = false;
                next = index + 1;
            }
        }
    }

    let removed = |from| (from..old.len()).take_while(|index| left[*index]).map(Step::Remove);
    let mut steps = Vec::from_iter(removed(0));
    for (origin, &new) in origins.into_iter().zip(new) {
        match origin {
            Some(index) => {
                steps.push(Step::Keep { index, old: Some(old[index]), new });
                steps.extend(removed(index + 1));
            }
            None => steps.push(Step::Add(new)),
        }
    }
    steps
}

/// For each new item, an old one that reads the same, in order where there is a choice.
fn unchanged(old: &[Node], new: &[Node]) -> Vec<Option<usize>> {
    let same = |(old, new): &(&Node, &Node)| old.text() == new.text();
    let head = old.iter().zip(new).take_while(same).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(same).count();
    let mut unused = FxHashMap::<&str, BTreeSet<usize>>::default();
    for (index, item) in old[..old.len() - tail].iter().enumerate().skip(head) {
        unused.entry(item.text()).or_default().insert(index);
    }
    let mut last = 0;
    let middle = new[head..new.len() - tail].iter().map(|item| {
        let places = unused.get_mut(item.text())?;
        last = *places.range(last..).next().or(places.last())?;
        places.take(&last)
    });
    (0..head).map(Some).chain(middle).chain((old.len() - tail..old.len()).map(Some)).collect()
}

/// How many fields were changed, added or removed.
fn differences(old: Node, new: Node) -> usize {
    if let (Some(old), Some(new)) = (ends(old), ends(new)) {
        return if old == new { 0 } else { 2 };
    }
    let lacking = |one: Node, other: Node| {
        let is_shared = |item: &Node| other.items().take(REACH).any(|it| it.text() == item.text());
        one.items().take(REACH).filter(|item| !is_shared(item)).count()
    };
    lacking(old, new).max(lacking(new, old))
}

/// What tells an edge from others, in either of its forms.
fn ends(edge: Node<'_>) -> Option<[&str; 2]> {
    let named = edge.get("from").zip(edge.get("to")).map(<[_; 2]>::from);
    let ends = named.or_else(|| edge.items().next_array())?;
    ends.iter().all(|end| end.kind() == Kind::Word).then(|| ends.map(Node::text))
}
