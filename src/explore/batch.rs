//! A thread's share of the work: expanding one block of states, and writing out the new ones.

use super::expansion::{Flags, Found, Successor};
use super::links::members;
use super::memo::{BROKEN, Memo};
use super::rules::Rules;
use super::state::label;
use super::steps::expand;
use super::visited::{Candidate, SHARDS, shard_of};

/// About how many words of states a thread takes at a time.
const BLOCK_WORDS: usize = 8 << 10;

/// States, one after the other.
pub(super) type Block = Vec<u32>;

/// For each state, the number of the one before it, and enough of its fingerprint to tell it from
/// that one's other successors.
pub(super) type Trail = Vec<(u32, u32)>;

/// Adds `block` to a queue of them, as part of the last if both are small.
pub(super) fn enqueue(queue: &mut Vec<Block>, block: Block) {
    match queue.last_mut() {
        Some(last) if last.len() + block.len() <= BLOCK_WORDS => last.extend(block),
        _ if block.is_empty() => {}
        _ => queue.push(block),
    }
}

#[derive(Default)]
pub(super) struct Share {
    pub block: Block,
    pub found: Found,
    successors: Vec<Successor>,
    /// Those that may be new, for each shard of the visited set.
    pub candidates: [Vec<Candidate>; SHARDS],
    /// The states that must wait until the memo has what it lacks.
    pub deferred: Block,
    pub counts: Counts,
    /// The new states, and the number of the first.
    pub first: u32,
    pub blocks: Vec<Block>,
    pub trail: Trail,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    pub transitions: u64,
    /// How many states had no step left.
    pub ends: u64,
    pub flags: Flags,
    /// The number of the first state from which a step goes wrong.
    pub bad_step: Option<u32>,
    /// That of the first in which a final property does not hold.
    pub bad_end: Option<u32>,
    pub most_packets: usize,
}

impl Counts {
    pub fn add(&mut self, other: Self) {
        self.transitions += other.transitions;
        self.ends += other.ends;
        self.flags |= other.flags;
        self.bad_step = self.bad_step.or(other.bad_step);
        self.bad_end = self.bad_end.or(other.bad_end);
        self.most_packets = self.most_packets.max(other.most_packets);
    }
}

impl Share {
    pub fn expand(&mut self, rules: &Rules, memo: &Memo) {
        let Self { block, found, successors, candidates, deferred, .. } = self;
        let (mut start, mut counts) = (0, Counts::default());
        successors.clear();
        candidates.iter_mut().for_each(Vec::clear);
        found.missed.clear();
        while start < block.len() {
            let (state, parent) = (rules.read(&block[start..]), start as u32);
            start += state.words.len();
            let flags = expand(rules, state, memo, found);
            if flags.contains(Flags::MISSED) {
                deferred.extend_from_slice(state.words);
                continue;
            }
            counts.flags |= flags;
            counts.transitions += found.successors.len() as u64;
            counts.ends += u64::from(flags.contains(Flags::AT_END));
            counts.most_packets = counts.most_packets.max(state.packets.len());
            if flags.contains(Flags::FINAL_BROKEN) {
                counts.bad_end.get_or_insert(state.number);
            }
            for &successor in &found.successors {
                let Successor { fingerprint, memory, .. } = successor;
                if memory == BROKEN {
                    counts.bad_step.get_or_insert(state.number);
                } else {
                    candidates[shard_of(fingerprint)].push((fingerprint, successors.len() as u32));
                    successors.push(Successor { parent, ..successor });
                }
            }
        }
        self.counts = counts;
    }

    /// How many candidates are left.
    pub fn count(&self) -> usize {
        self.candidates.iter().map(Vec::len).sum()
    }

    pub fn bytes(&self) -> usize {
        self.successors.capacity() * (size_of::<Successor>() + size_of::<Candidate>())
    }

    /// Writes out the successors that are still candidates, each with its number.
    pub fn write(&mut self, rules: &Rules, memo: &Memo, keeps_trail: bool) {
        let mut are_new = vec![0; self.successors.len().div_ceil(64)];
        for &(_, place) in self.candidates.iter().flatten() {
            are_new[place as usize / 64] |= 1 << (place % 64);
        }
        let (mut out, mut number, end) =
            (Block::new(), self.first, self.first as usize + self.count());
        for (word, successors) in are_new.into_iter().zip(self.successors.chunks(64)) {
            for place in members(word) {
                let Successor { fingerprint, step, memory, parent } = successors[place];
                let state = rules.read(&self.block[parent as usize..]);
                let room = state.words.len() + step.of(memo).map_or(0, |it| it.sends.len());
                if out.len() + room > out.capacity() {
                    let words = ((end - number as usize) * (room + 1)).min(BLOCK_WORDS).max(room);
                    self.blocks.push(std::mem::replace(&mut out, Block::with_capacity(words)));
                }
                let start = out.len();
                rules.write_next(&state, step, memory, memo, &mut out);
                label(&mut out[start..], number, fingerprint);
                debug_assert_eq!(rules.read(&out[start..]).sum(rules.order), fingerprint);
                number += 1;
                if keeps_trail {
                    self.trail.push((state.number, fingerprint as u32));
                }
            }
        }
        self.blocks.push(out);
    }
}
