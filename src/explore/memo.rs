//! All that handlers and properties have answered so far, as numbers. The threads of a search only
//! read it.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::links::Group;
use super::local::{
    LocalId, MAX_MESSAGES, Packet, Question, Scope, Status, Trigger, message_of, packet,
};
use crate::lanes::Dice;

/// Stands for the properties' memory after a step that breaks one, or that stops the run.
pub(super) const BROKEN: u32 = u32::MAX;
/// The verdict also depends on the other processes.
pub(super) const DEPENDS: u32 = u32::MAX - 1;

#[derive(Default)]
pub(super) struct Memo {
    pub locals: Vec<Outline>,
    /// For each of those, a bit for each of the first messages to its process.
    ignored: Vec<[u64; 8]>,
    pub moves: Vec<Move>,
    pub sends: Vec<Packet>,
    pub tests: Vec<(Scope, LocalId)>,
    /// The answers to the commonest questions, by a shorter key.
    common: FxHashMap<u64, Answer>,
    answers: FxHashMap<Question, Answer>,
    /// By [`Test::key`]: the properties' next memory.
    pub verdicts: FxHashMap<u64, u32>,
}

/// What a search must know of a [`Local`](super::local::Local).
#[derive(Clone, Copy)]
pub(super) struct Outline {
    /// A hash of all that properties have been seen to read of it.
    pub observed: u64,
    pub told_down: Group,
    pub status: Status,
    pub is_frozen: bool,
    pub has_timers: bool,
    pub has_judge_timers: bool,
    pub has_script: bool,
    /// Whether its script will yet bring it up.
    pub will_return: bool,
    pub watches_links: bool,
}

/// One thing that can become of a process.
pub(super) struct Move {
    /// What it adds to a fingerprint, with the message that it takes and those it sends, at rank 0.
    pub change: u64,
    pub next: LocalId,
    /// Its places in [`Memo::sends`].
    pub sends: Range<u32>,
    /// Those in [`Memo::tests`]: the process after each handler that properties follow.
    pub tests: Range<u32>,
    pub process: u8,
    /// Whether it changes nothing and sends nothing.
    pub is_idle: bool,
    /// Whether the process is down for good afterwards.
    pub is_last: bool,
    pub stops_run: bool,
    pub cost: Cost,
}

/// What a move counts towards each bound.
#[derive(Clone, Copy, Default)]
pub(super) struct Cost {
    pub timers: u8,
    pub faults: u8,
    /// Of the crashes that the protocol says it survives.
    pub crashes: u8,
}

/// The moves that a question allows, as places in [`Memo::moves`].
type Answer = Range<u32>;

/// All that a verdict depends on, but for the processes.
#[derive(Clone, Copy)]
pub(super) struct Test {
    pub memory: u32,
    pub links: u16,
    pub round: u16,
    pub scope: Scope,
    /// The process that has just acted.
    pub one: u8,
}

/// What the memo lacks.
pub(super) enum Miss {
    Moves(Question),
    Verdict(Test, Box<[LocalId]>),
}

impl Miss {
    /// The process that it is about.
    pub fn local(&self) -> LocalId {
        match self {
            Self::Moves(question) => question.local,
            Self::Verdict(test, locals) => locals[usize::from(test.one)],
        }
    }
}

impl Memo {
    #[inline(always)]
    pub fn answer(&self, question: Question) -> Option<Answer> {
        match short_key(question) {
            Some(key) => self.common.get(&key).cloned(),
            None => self.answers.get(&question).cloned(),
        }
    }

    pub fn learn(&mut self, question: Question, answer: Answer) {
        match short_key(question) {
            Some(key) => self.common.insert(key, answer),
            None => self.answers.insert(question, answer),
        };
    }

    #[inline(always)]
    pub fn local(&self, id: LocalId) -> &Outline {
        &self.locals[id as usize]
    }

    /// Whether the process is known to do nothing with the packet, but for the usual test.
    #[inline(always)]
    pub fn ignores(&self, local: LocalId, packet: Packet) -> bool {
        let message = message_of(packet);
        self.ignored[local as usize]
            .get(message / 64)
            .is_some_and(|word| word >> (message % 64) & 1 == 1)
    }

    pub fn learn_ignored(&mut self, local: LocalId, packet: Packet) {
        let message = message_of(packet);
        if let Some(word) = self.ignored[local as usize].get_mut(message / 64) {
            *word |= 1 << (message % 64);
        }
    }

    pub fn add_local(&mut self, outline: Outline) {
        self.locals.push(outline);
        self.ignored.push(Default::default());
    }

    #[inline(always)]
    pub fn sends_of(&self, it: &Move) -> &[Packet] {
        &self.sends[it.sends.start as usize..it.sends.end as usize]
    }

    #[inline(always)]
    pub fn tests_of(&self, it: &Move) -> &[(Scope, LocalId)] {
        &self.tests[it.tests.start as usize..it.tests.end as usize]
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.locals)
            + size_of_val(&*self.ignored)
            + size_of_val(&*self.moves)
            + size_of_val(&*self.sends)
            + size_of_val(&*self.tests)
            + self.verdicts.capacity() * 20
            + (self.common.capacity() + self.answers.capacity()) * 32
    }
}

#[inline(always)]
fn short_key(question: Question) -> Option<u64> {
    let Question { local, trigger, round: 0, crashes: false } = question else { return None };
    let packet = match trigger {
        Trigger::Message(packet) => packet,
        Trigger::Script => packet(MAX_MESSAGES, 0, 0),
        Trigger::Timer => packet(MAX_MESSAGES, 0, 1),
        _ => return None,
    };
    Some(u64::from(local) << 32 | u64::from(packet))
}

impl Test {
    /// The key of its verdict, given what is observed of the process that has acted.
    #[inline(always)]
    pub fn key(self, observed: u64) -> u64 {
        let scope = match self.scope {
            Scope::Protocol(protocol) => protocol.into(),
            Scope::All => 256,
            Scope::Finals => 257,
        };
        let place = u64::from(self.links) << 48 | u64::from(self.round) << 32;
        mix(place | u64::from(self.memory)).wrapping_add(observed).wrapping_add(scope)
    }

    /// The key of a verdict that [`DEPENDS`] on what is `observed` of all processes.
    #[inline(always)]
    pub fn wide_key(key: u64, observed: u64) -> u64 {
        mix(key).wrapping_add(observed)
    }
}

/// A number that looks random, and is another for each input: one step of SplitMix64.
#[inline(always)]
pub(super) fn mix(number: u64) -> u64 {
    Dice::new(number).next()
}

/// A process's part of a fingerprint.
#[inline(always)]
pub(super) fn hash_local(id: LocalId) -> u64 {
    mix(1 << 63 | u64::from(id))
}

/// A packet's part of a fingerprint. Its `rank` is 0 where the order does not matter.
#[inline(always)]
pub(super) fn hash_packet(packet: Packet, rank: usize) -> u64 {
    mix((rank as u64) << 32 | u64::from(packet))
}
