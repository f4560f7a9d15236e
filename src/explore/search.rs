//! The search itself: breadth first, a batch of states at a time.
//!
//! All threads expand a batch from the memo. A state that the memo cannot answer for waits for the
//! next batch, while this thread asks the handlers and the others sort out the states that are new.
//! Nothing in that depends on how many threads there are.

use std::mem::take;

use rayon::prelude::*;

use super::batch::{Block, Counts, Share, Trail, enqueue};
use super::error::{Stop, refuse, unless_cancelled};
use super::expansion::Flags;
use super::growth::Samples;
use super::memo::Miss;
use super::model::Model;
use super::path::Path;
use super::rules::Rules;
use super::state::State;
use super::visited::{SHARDS, Shard, shard_of};
use crate::check::Progress;

const BATCH_BLOCKS: usize = 32;
/// A packet's place must fit in 16 bits, and one step can add many.
const MAX_PACKETS: usize = 10_000;

/// The work, in transitions, after which a search that chooses its own depth goes no deeper: while
/// it may still see every run, and once a bound has cut some off.
const MAX_WORK: [u64; 2] = [200_000_000, 40_000_000];
/// Likewise, it plans for no more than one part in so many of its memory.
const MEMORY_SHARE: [usize; 2] = [2, 5];
/// What it reckons for a state among the visited, with room for their tables to grow.
const VISITED_BYTES: usize = 24;
/// A miss in the memo takes about as long as so many transitions; so do a call and a level.
const MISS_WORK: u64 = 80;
const CALL_WORK: u64 = 4;
const LEVEL_WORK: u64 = 200;

/// When a search ends before it has run out of states.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub depth: Option<u32>,
    /// Whether it ends sooner if the next level would take too much work or memory.
    pub chooses_depth: bool,
    pub bytes: usize,
    /// Whether it keeps what it takes to find the way to a state.
    pub keeps_trail: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    Done,
    /// There are states beyond the greatest depth.
    TooDeep,
    OutOfMemory,
    /// A step from the state with this number goes wrong.
    BadStep(u32),
    /// A final property does not hold in the state with this number.
    BadFinal(u32),
}

pub(super) struct Search<'a, 'b> {
    pub rules: Rules<'a>,
    pub model: &'b mut Model<'a>,
    /// How many states there are at each depth.
    pub levels: Vec<u64>,
    pub counts: Counts,
    pub samples: Samples,
    /// How many states have been numbered, those of the opening too.
    numbered: u64,
    pub limits: Limits,
    progress: &'b Progress,
    shards: [Shard; SHARDS],
    shares: Vec<Share>,
    /// What is left of this level, the last first, and the next level so far.
    current: Vec<Block>,
    next: Vec<Block>,
    trail: Trail,
}

impl<'a, 'b> Search<'a, 'b> {
    pub fn new(
        rules: Rules<'a>,
        limits: Limits,
        model: &'b mut Model<'a>,
        progress: &'b Progress,
    ) -> Self {
        let (first, mut shards) =
            (State::first(rules.plan.scripts.len()), <[Shard; SHARDS]>::default());
        let fingerprint = rules.read(&first).fingerprint;
        shards[shard_of(fingerprint)].admit(&mut [&mut vec![(fingerprint, 0)]]);
        Self {
            rules,
            model,
            levels: Vec::new(),
            counts: Counts::default(),
            samples: Samples::default(),
            numbered: 1,
            limits,
            progress,
            shards,
            shares: Vec::new(),
            current: Vec::new(),
            next: vec![first],
            trail: Trail::new(),
        }
    }

    pub fn run(&mut self) -> Result<End, Stop> {
        // The activations come first, and count for nothing.
        let mut earlier = 0;
        for _ in 0..self.rules.plan.opening {
            earlier = self.numbered;
            if let Some(end) = self.take_level(false)? {
                return Ok(end);
            }
        }
        self.counts.transitions = 0;
        let (first_work, mut work_before) = (self.work(), self.work());
        loop {
            let depth = self.levels.len() as u32;
            self.levels.push(self.numbered - earlier);
            self.progress.reach(depth.into());
            self.samples.offer(depth, &self.next, &self.rules);
            let work = self.work();
            let is_enough =
                self.limits.chooses_depth && self.is_enough(work - first_work, work - work_before);
            (earlier, work_before) = (self.numbered, work);
            if let Some(end) = self.take_level(is_enough || Some(depth) == self.limits.depth)? {
                return Ok(end);
            }
        }
    }

    /// Expands the states of one depth. Of the last, it only asks whether there is anything beyond.
    fn take_level(&mut self, is_last: bool) -> Result<Option<End>, Stop> {
        self.current = take(&mut self.next);
        self.current.reverse();
        let (mut end, transitions) = (None, self.counts.transitions);
        let is_at_limit = self.limits.depth.is_some_and(|most| self.levels.len() > most as usize);
        // A final property that breaks on this level does so one step sooner than any other.
        while !self.current.is_empty() && (end.is_none() || self.rules.has_finals) {
            let rules = Rules { seeks_ends: end.is_some(), ..self.rules };
            let Some(new) = self.take_batch(&rules, is_last)? else {
                return Ok(end.or(Some(End::OutOfMemory)));
            };
            if let Some(number) = self.counts.bad_end {
                return Ok(Some(End::BadFinal(number)));
            } else if is_last && (is_at_limit || self.counts.bad_step.is_none()) {
                self.counts.transitions = transitions;
                end = end.or((new > 0 || self.counts.bad_step.is_some()).then_some(End::TooDeep));
            } else {
                end = self.counts.bad_step.map(End::BadStep);
            }
        }
        Ok(end.or(self.next.is_empty().then_some(End::Done)))
    }

    /// Expands some states, and returns how many new ones they lead to, unless memory is full.
    fn take_batch(&mut self, rules: &Rules, is_last: bool) -> Result<Option<u64>, Stop> {
        unless_cancelled(self.progress)?;
        let (mut all, count) = (take(&mut self.shares), self.current.len().min(BATCH_BLOCKS));
        all.resize_with(all.len().max(count), Share::default);
        let (shares, memo) = (&mut all[..count], &self.model.memo);
        shares.iter_mut().for_each(|share| share.block = self.current.pop().unwrap_or_default());

        shares.par_iter_mut().with_max_len(1).for_each(|share| share.expand(rules, memo));
        let mut deferred = Vec::new();
        for share in shares.iter_mut() {
            self.counts.add(share.counts);
            enqueue(&mut deferred, take(&mut share.deferred));
        }
        self.current.extend(deferred.into_iter().rev());

        let has_failed = self.counts.bad_step.or(self.counts.bad_end).is_some();
        if self.counts.most_packets > MAX_PACKETS && !has_failed {
            return refuse(format!("over {MAX_PACKETS} messages are in flight at once"));
        }
        let fits = self.sort_out(shares)?;
        let new = shares.iter().map(Share::count).sum::<usize>() as u64;
        if !fits || self.numbered + new > u32::MAX.into() {
            return Ok(None);
        } else if !is_last && new > 0 {
            self.write(shares);
        }
        self.shares = all;
        Ok(Some(new))
    }

    /// Makes good the misses, and leaves only the successors that are new. Returns whether all that
    /// fits in memory.
    fn sort_out(&mut self, shares: &mut [Share]) -> Result<bool, Stop> {
        let (is_small, mut lists) = (shares.len() == 1, [(); SHARDS].map(|()| Vec::new()));
        let (mut misses, mut bytes) = (Vec::new(), self.queued_bytes());
        for share in shares {
            bytes += share.bytes();
            misses.append(&mut share.found.misses);
            lists.iter_mut().zip(&mut share.candidates).for_each(|(list, own)| list.push(own));
        }
        let more = lists.iter().map(|lists| lists.iter().map(|list| list.len()).sum());
        bytes +=
            self.shards.iter().zip(more).map(|(shard, more)| shard.bytes_for(more)).sum::<usize>();
        bytes += size_of_val(&*self.trail) + size_of_val(&*self.levels);

        let Self { model, shards, limits, progress, .. } = self;
        let fits = |model: &Model| bytes + model.bytes() <= limits.bytes;
        if !fits(model) {
            return Ok(false);
        }
        rayon::in_place_scope(|scope| {
            if is_small {
                shards.iter_mut().zip(&mut lists).for_each(|(shard, lists)| shard.admit(lists));
            } else {
                let pairs = shards.par_iter_mut().with_max_len(1).zip(&mut lists);
                scope.spawn(|_| pairs.for_each(|(shard, lists)| shard.admit(lists)));
            }
            // One state after the other, so that each is loaded only once.
            misses.sort_unstable_by_key(Miss::local);
            for miss in &misses {
                unless_cancelled(progress)?;
                model.resolve(miss)?;
                if !fits(model) {
                    return Ok(false);
                }
            }
            Ok(true)
        })
    }

    /// Numbers the new states, and adds them to the next level.
    fn write(&mut self, shares: &mut [Share]) {
        for share in shares.iter_mut() {
            share.first = self.numbered as u32;
            self.numbered += share.count() as u64;
        }
        let (rules, memo) = (&self.rules, &self.model.memo);
        let keeps_trail = self.limits.keeps_trail;
        shares
            .par_iter_mut()
            .with_max_len(1)
            .for_each(|share| share.write(rules, memo, keeps_trail));
        for share in shares {
            self.trail.append(&mut share.trail);
            share.blocks.drain(..).for_each(|block| enqueue(&mut self.next, block));
        }
        self.progress.count(self.numbered);
    }

    fn queued_bytes(&self) -> usize {
        self.current.iter().chain(&self.next).map(|it| it.capacity() * size_of::<u32>()).sum()
    }

    fn work(&self) -> u64 {
        let asked = MISS_WORK * self.model.misses + CALL_WORK * self.model.handlers.calls;
        self.counts.transitions + asked + LEVEL_WORK * self.levels.len() as u64
    }

    /// Whether one more level would be too much, if it grows as the last, which took `latest`.
    /// One leap, as after a draw from a wide range, is not expected to repeat.
    fn is_enough(&self, work: u64, latest: u64) -> bool {
        let [.., earlier, before, now] = self.levels[..] else { return false };
        let growth =
            (now as f64 / before as f64).min(4.0 * before as f64 / earlier as f64).max(1.0);
        let is_cut = self.counts.flags.intersects(Flags::FAULTS_CUT | Flags::TIMERS_CUT);
        let kept = self.numbered as usize * VISITED_BYTES;
        let bytes = (kept + self.queued_bytes() + self.model.bytes()) as f64 * growth;
        work as f64 + latest as f64 * growth > MAX_WORK[usize::from(is_cut)] as f64
            || bytes > (self.limits.bytes / MEMORY_SHARE[usize::from(is_cut)]) as f64
    }

    /// The way to what has gone wrong, if the search has ended with that. It needs the trail.
    pub fn failing_path(&mut self, end: End) -> Result<Option<Path>, Stop> {
        let (End::BadStep(last) | End::BadFinal(last)) = end else { return Ok(None) };
        let (mut hints, mut number) = (Vec::new(), last);
        while number > 0 {
            let (parent, hint) = self.trail[number as usize - 1];
            hints.push(hint);
            number = parent;
        }
        hints.reverse();
        Path::retrace(&hints, end == End::BadStep(last), &self.rules, self.model).map(Some)
    }
}
