//! Tests, as it grows, whether the history of a register is linearizable.
//!
//! No two writes have the same value, so no search is needed (Gibbons and Korach, "Testing Shared
//! Memories", 1997). In any valid order, a write and the reads of its value stand together. Such an
//! order exists unless a read ends before its write starts, or two of these groups must each come
//! before the other, because an operation of each ended before one of the other started.

use std::collections::BTreeMap;
use std::fmt::Debug;

use serde::Serialize;

use crate::lanes::{Verdict, require};

/// Counts the starts and ends of operations.
pub type Moment = usize;

/// The operations so far, on values of the type `V`.
#[derive(Clone, Debug, Serialize)]
pub struct History<V> {
    now: Moment,
    groups: BTreeMap<V, Group<V>>,
    /// The start and value of each operation that has ended, in the order that they did.
    ended: Vec<(Moment, V)>,
    /// The start of each value's write.
    written: BTreeMap<V, Moment>,
}

/// The operations on one value, once one of them has ended.
#[derive(Clone, Copy, Debug, Serialize)]
struct Group<V> {
    first_end: Moment,
    /// Of the groups that must come after this one, the earliest `first_end`, and its value.
    replaced: Option<(Moment, V)>,
    /// How much of [`History::ended`] has gone into `replaced`.
    compared: usize,
}

impl<V: Copy + Ord + Debug> History<V> {
    pub fn new(initial: V) -> Self {
        let (mut groups, mut written) = (BTreeMap::new(), BTreeMap::new());
        groups.insert(initial, Group { first_end: 0, replaced: None, compared: 0 });
        written.insert(initial, 0);
        Self { now: 0, groups, ended: Vec::new(), written }
    }

    /// An operation starts.
    pub fn start(&mut self) -> Moment {
        self.now += 1;
        self.now
    }

    /// The operation begun at `start` writes `value`. Reads may return it, even if it never ends.
    pub fn write(&mut self, start: Moment, value: V) {
        self.written.insert(value, start);
    }

    /// The operation begun at `start` ends, having read or written `value`.
    pub fn finish(&mut self, start: Moment, value: V) -> Verdict {
        self.now += 1;
        let written = self.written.get(&value);
        let written =
            written.ok_or_else(|| format!("a read gave {value:?}, which nobody wrote"))?;
        // The write may still be running, and must come before the read all the same.
        let start = start.max(*written);

        let new = Group { first_end: self.now, replaced: None, compared: self.ended.len() };
        let mut group = self.groups.get(&value).copied().unwrap_or(new);
        let later = self.ended[group.compared..]
            .iter()
            .filter(|(other_start, other)| *other != value && *other_start > group.first_end)
            .map(|(_, other)| (self.groups[other].first_end, *other));
        group.replaced = later.chain(group.replaced).min();
        self.ended.push((start, value));
        group.compared = self.ended.len();
        self.groups.insert(value, group);

        if let Some((since, newer)) = group.replaced {
            require!(start < since, "a read gave {value:?} after {newer:?} had replaced it");
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lanes::Dice;

    #[derive(Clone, Copy, Debug, Serialize)]
    struct Operation {
        start: Moment,
        end: Option<Moment>,
        writes: bool,
        value: usize,
    }

    /// The definition: tries every order. An operation that has not ended may be left out.
    fn can_be_ordered(rest: &[Operation], value: usize) -> bool {
        rest.iter().all(|it| it.end.is_none())
            || rest.iter().enumerate().any(|(index, next)| {
                let others = [&rest[..index], &rest[index + 1..]].concat();
                others.iter().all(|other| other.end.is_none_or(|end| end > next.start))
                    && (next.writes || next.value == value)
                    && can_be_ordered(&others, next.value)
            })
    }

    #[test]
    fn the_verdicts_are_those_of_trying_every_order() {
        let mut refused = 0;
        for seed in 0..4000 {
            let (mut dice, mut history) = (Dice::new(seed), History::new(0));
            let mut operations = Vec::<Operation>::new();
            let mut writes = 0;
            for now in 1..=16 {
                let open = operations.iter_mut().filter(|it| it.end.is_none()).nth(dice.below(3));
                let Some(ending) = open else {
                    let (start, is_write) = (history.start(), dice.chance(40.0));
                    if is_write {
                        writes += 1;
                        history.write(start, writes);
                    }
                    operations.push(Operation {
                        start,
                        end: None,
                        writes: is_write,
                        value: writes,
                    });
                    continue;
                };
                ending.end = Some(now);
                if !ending.writes {
                    ending.value = writes.saturating_sub(dice.below(3));
                }
                let verdict = history.finish(ending.start, ending.value);
                assert_eq!(verdict.is_ok(), can_be_ordered(&operations, 0), "{operations:?}");
                if verdict.is_err() {
                    refused += 1;
                    break;
                }
            }
        }
        assert!((400..3600).contains(&refused), "{refused} of the histories were refused");
    }
}
