//! Where a step from a state leads, worked out from the memo alone.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::links::Group;
use super::local::{LocalId, Question, Trigger};
use super::memo::{BROKEN, DEPENDS, Memo, Miss, Move, Outline, Test};
use super::plan::Entry;
use super::rules::Rules;
use super::state::{Head, Kind, Order, State, Step};
use crate::lanes::Faults;

/// A state after one step, before it is written out.
#[derive(Clone, Copy)]
pub(super) struct Successor {
    pub fingerprint: u64,
    pub step: Step,
    /// That of the properties, or [`BROKEN`].
    pub memory: u32,
    /// Where the state before it begins in its block.
    pub parent: u32,
}

bitflags::bitflags! {
    /// What was noticed on the way.
    #[derive(Clone, Copy, Default)]
    pub(super) struct Flags: u8 {
        /// The bound has kept a fault from being dealt.
        const FAULTS_CUT = 1;
        const TIMERS_CUT = 1 << 1;
        /// No step is left, but for faults.
        const AT_END = 1 << 2;
        const FINAL_BROKEN = 1 << 3;
        /// The memo lacks something, so the rest means nothing.
        const MISSED = 1 << 4;
        /// A timer has had to wait for a message.
        const TIMERS_HELD = 1 << 5;
    }
}

/// What comes of expanding states. It is used again for each.
pub(super) struct Found {
    pub successors: Vec<Successor>,
    pub misses: Vec<Miss>,
    /// The keys of the misses.
    pub missed: FxHashSet<u64>,
    scratch: Vec<u32>,
    /// For some recent views of the properties, the processes whose idle steps leave them as they are.
    pub unmoved: [(u64, Group); 256],
}

impl Default for Found {
    fn default() -> Self {
        let (successors, misses, missed, scratch) = Default::default();
        Self { successors, misses, missed, scratch, unmoved: [(0, 0); _] }
    }
}

/// One state, while its steps are being found.
pub(super) struct Expansion<'a> {
    pub rules: &'a Rules<'a>,
    pub memo: &'a Memo,
    pub state: State<'a>,
    pub entry: Entry,
    /// What the properties can see of all processes.
    pub observed: u64,
    pub gone: Group,
    pub flags: Flags,
    pub out: &'a mut Found,
}

impl<'a> Expansion<'a> {
    #[inline(always)]
    pub fn local(&self, index: usize) -> &'a Outline {
        self.memo.local(self.state.locals[index])
    }

    /// Whether such a fault may be dealt now. Notes it if only the bound is in the way.
    #[inline(always)]
    pub fn may_deal(&mut self, kind: Faults) -> bool {
        let (rules, head) = (self.rules, self.state.head);
        if !rules.faults.contains(kind) || !rules.plan.faulty.contains(&head.done.into()) {
            return false;
        }
        let is_spent = rules.max_faults.is_some_and(|most| head.faults >= most);
        self.flags |= if is_spent { Flags::FAULTS_CUT } else { Flags::empty() };
        !is_spent
    }

    #[inline(always)]
    pub fn may_crash(&mut self, index: usize) -> bool {
        self.rules.faults.contains(Faults::CRASH)
            && (self.state.head.crashes < self.rules.max_crashes
                || self.rules.plan.scripts[index].is_doomed)
            && !self.local(index).will_return
            && self.may_deal(Faults::CRASH)
    }

    #[inline(always)]
    pub fn question(&self, index: usize, trigger: Trigger) -> Question {
        Question {
            local: self.state.locals[index],
            trigger,
            round: self.entry.round,
            crashes: false,
        }
    }

    /// A step of a process that is no fault, so that no run can end before it.
    #[inline(always)]
    pub fn must_act(&mut self, kind: Kind, place: u16, index: usize, trigger: Trigger) {
        self.flags -= Flags::AT_END;
        self.act(kind, place, index, trigger);
    }

    /// A step of a process, and the same with a crash in the middle of it.
    #[inline(always)]
    pub fn act(&mut self, kind: Kind, place: u16, index: usize, trigger: Trigger) {
        let question = self.question(index, trigger);
        if self.take(kind, place, question) && self.may_crash(index) {
            self.take_rarely(kind, place, Question { crashes: true, ..question });
        }
    }

    /// Adds a step for each move that a question allows. Returns whether any of them sends.
    #[inline(always)]
    fn take(&mut self, kind: Kind, place: u16, question: Question) -> bool {
        if self.rules.seeks_ends {
            return false;
        }
        let Some(moves) = self.memo.answer(question) else {
            self.miss(FxBuildHasher.hash_one(question), || Miss::Moves(question));
            return false;
        };
        let may_stay = kind == Kind::Duplicate || kind == Kind::Deliver && !self.rules.consumes;
        moves.fold(false, |has_sent, choice| {
            has_sent | self.add_move(Step { kind, place, choice }, may_stay)
        })
    }

    #[inline(never)]
    pub fn take_rarely(&mut self, kind: Kind, place: u16, question: Question) {
        self.take(kind, place, question);
    }

    /// Returns whether the move sends.
    #[inline(never)]
    fn add_move(&mut self, step: Step, may_stay: bool) -> bool {
        let (it, before) = (&self.memo.moves[step.choice as usize], self.state.head);
        let memory = if it.stops_run { BROKEN } else { self.test(it) };
        let head = self.rules.next_head(&self.state, step, memory, self.memo);
        let is_foreseen = self.rules.order == Order::Any && self.gone == 0 && !it.is_last;
        if it.is_idle && may_stay && memory == before.memory {
            return false;
        } else if self.rules.max_faults.is_some_and(|most| head.faults > most) {
            self.flags |= Flags::FAULTS_CUT;
        } else if is_foreseen && step.kind != Kind::Duplicate {
            self.push(step, head, it.change);
        } else {
            self.add_step(step, head, it.is_last);
        }
        !it.sends.is_empty()
    }

    /// A step without a move, which is no fault.
    pub fn must(&mut self, kind: Kind, place: u16) {
        self.flags -= Flags::AT_END;
        self.add(kind, place);
    }

    /// A step without a move.
    #[inline(never)]
    pub fn add(&mut self, kind: Kind, place: u16) {
        let step = Step { kind, place, choice: Step::NO_MOVE };
        if !self.rules.seeks_ends {
            let before = self.state.head;
            let head = self.rules.next_head(&self.state, step, before.memory, self.memo);
            self.add_step(step, head, head.late != before.late || head.due > before.due);
        }
    }

    /// The few steps that move many packets at once are written out, and hashed whole.
    #[inline(never)]
    fn add_step(&mut self, step: Step, head: Head, moves_many: bool) {
        let (Found { successors, scratch, .. }, order) = (&mut *self.out, self.rules.order);
        if !moves_many {
            return self.push(step, head, self.state.change(step, order, self.gone, self.memo));
        }
        scratch.clear();
        self.state.write_next(step, head, order, self.memo, scratch);
        let fingerprint = self.rules.read(scratch).sum(order);
        successors.push(Successor { fingerprint, step, memory: head.memory, parent: 0 });
    }

    /// `change` is that of the fingerprint, but for the head's part.
    #[inline(always)]
    fn push(&mut self, step: Step, head: Head, change: u64) {
        let State { fingerprint, head: before, .. } = self.state;
        let own = if head == before { 0 } else { head.hash().wrapping_sub(before.hash()) };
        let fingerprint = fingerprint.wrapping_add(change).wrapping_add(own);
        self.out.successors.push(Successor { fingerprint, step, memory: head.memory, parent: 0 });
    }

    /// The properties' memory after a move.
    #[inline(always)]
    fn test(&mut self, it: &Move) -> u32 {
        let mut head = self.state.head;
        for &(scope, local) in self.memo.tests_of(it) {
            if self.rules.has_always && head.memory != BROKEN {
                head.memory = self.verdict(self.rules.test(head, scope, it.process), local);
            }
        }
        head.memory
    }

    /// `next` is the local of the process that has acted.
    #[inline(always)]
    pub fn verdict(&mut self, test: Test, next: LocalId) -> u32 {
        let (memo, locals, one) = (self.memo, self.state.locals, usize::from(test.one));
        let own = memo.local(next).observed;
        let mut key = test.key(own);
        let mut verdict = memo.verdicts.get(&key);
        if verdict == Some(&DEPENDS) {
            let others = self.observed.wrapping_sub(memo.local(locals[one]).observed);
            key = Test::wide_key(key, others.wrapping_add(own));
            verdict = memo.verdicts.get(&key);
        }
        verdict.copied().unwrap_or_else(|| {
            self.miss(key, || {
                Miss::Verdict(test, [&locals[..one], &[next], &locals[one + 1..]].concat().into())
            });
            BROKEN
        })
    }

    #[cold]
    #[inline(never)]
    fn miss(&mut self, key: u64, miss: impl FnOnce() -> Miss) {
        self.flags |= Flags::MISSED;
        if self.out.missed.insert(key) {
            self.out.misses.push(miss());
        }
    }
}
