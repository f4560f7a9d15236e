//! A state of the whole system as a few words, and what a step does to it.

use std::num::Wrapping;

use super::links::Group;
use super::local::{LocalId, Packet, Status, link_of, receiver_of};
use super::memo::{Cost, Memo, Move, hash_local, hash_packet, mix};

/// A state's words are its length, its number, its fingerprint in two and its head in four. A local
/// for each process follows, and then the packets.
const HEAD: usize = 4;
const LOCALS: usize = 8;

/// What belongs to no process.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Head {
    /// That of the properties.
    pub memory: u32,
    /// Under `sim.rounds`, the first so many packets have yet to arrive in this round.
    pub due: u16,
    /// So many after those have been put off to the next.
    pub late: u16,
    /// How many entries of the schedule are done.
    pub done: u16,
    /// The cut that has been dealt, as a place in the plan's links, or else 0.
    pub cut: u16,
    /// What has been spent of each bound.
    pub timers: u16,
    pub faults: u8,
    pub crashes: u8,
}

impl Head {
    #[inline(always)]
    fn words(self) -> [u32; 4] {
        let Self { memory, due, late, done, cut, timers, faults, crashes } = self;
        let pair = |low: u16, high: u16| u32::from(low) | u32::from(high) << 16;
        [
            memory,
            pair(due, late),
            pair(done, cut),
            pair(timers, u16::from_le_bytes([faults, crashes])),
        ]
    }

    #[inline(always)]
    fn from_words([memory, rest @ ..]: [u32; 4]) -> Self {
        let pair = |word: u32| (word as u16, (word >> 16) as u16);
        let [(due, late), (done, cut), (timers, spent)] =
            [pair(rest[0]), pair(rest[1]), pair(rest[2])];
        let [faults, crashes] = spent.to_le_bytes();
        Self { memory, due, late, done, cut, timers, faults, crashes }
    }

    /// Its part of a fingerprint.
    #[inline(always)]
    pub fn hash(self) -> u64 {
        let [a, b, c, d] = self.words().map(u64::from);
        mix(mix(a | b << 32) ^ (c | d << 32))
    }
}

#[derive(Clone, Copy)]
pub(super) struct State<'a> {
    pub words: &'a [u32],
    /// Counts the states in the order in which they were found.
    pub number: u32,
    /// The sum of a hash of each part, so that a step changes it by what it takes and adds.
    pub fingerprint: u64,
    pub head: Head,
    pub locals: &'a [LocalId],
    pub packets: &'a [Packet],
}

impl<'a> State<'a> {
    /// The state at the start of `words`.
    #[inline(always)]
    pub fn read(words: &'a [u32], processes: usize) -> Self {
        let words = &words[..words[0] as usize];
        let (&[_, number, low, high, head @ ..], rest) =
            words.split_first_chunk::<LOCALS>().expect("a state has a head");
        let (locals, packets) = rest.split_at(processes);
        let fingerprint = u64::from(low) | u64::from(high) << 32;
        Self { words, number, fingerprint, head: Head::from_words(head), locals, packets }
    }

    /// The words of the first state.
    pub fn first(processes: usize) -> Vec<u32> {
        let mut words: Vec<_> = [0; LOCALS].into_iter().chain(0..processes as u32).collect();
        words[0] = words.len() as u32;
        let fingerprint = State::read(&words, processes).sum(Order::Any);
        label(&mut words, 0, fingerprint);
        words
    }

    /// Works out the fingerprint from scratch.
    pub fn sum(&self, order: Order) -> u64 {
        let mut sum =
            self.locals.iter().fold(self.head.hash(), |sum, id| sum.wrapping_add(hash_local(*id)));
        for (place, &packet) in self.packets.iter().enumerate() {
            let rank = self.rank(packet, &self.packets[..place], &[], order);
            sum = sum.wrapping_add(hash_packet(packet, rank));
        }
        sum
    }

    /// What `step` adds to the parts of the fingerprint that the processes and the packets have. No
    /// process may go for good in it, and no packet be put off. Those that are `gone` get nothing.
    #[inline(always)]
    pub fn change(&self, step: Step, order: Order, gone: Group, memo: &Memo) -> u64 {
        let (mut sum, mut taken) = (Wrapping(0), None);
        if step.kind.takes_packet() {
            let (&first, behind) =
                self.packets[step.place.into()..].split_first().expect("it is in flight");
            sum -= hash_packet(first, self.rank(first, &[], &[], order));
            taken = (order == Order::Link).then_some(link_of(first));
            for (rank, &packet) in
                behind.iter().take_while(|it| Some(link_of(**it)) == taken).enumerate()
            {
                sum += hash_packet(packet, rank).wrapping_sub(hash_packet(packet, rank + 1));
            }
        }
        let Some(it) = step.of(memo) else { return sum.0 };
        sum += hash_local(it.next).wrapping_sub(hash_local(self.locals[usize::from(it.process)]));
        let sends = memo.sends_of(it);
        for (nth, &packet) in sends.iter().enumerate() {
            if order == Order::Sent || gone >> receiver_of(packet) & 1 == 0 {
                let rank = self.rank(packet, self.packets, &sends[..nth], order);
                sum += hash_packet(packet, rank - usize::from(taken == Some(link_of(packet))));
            }
        }
        sum.0
    }

    /// What is hashed of the place of a packet that comes after `old` and `new` ones. A delivery
    /// changes it only for the packets on the same link, and under rounds for none.
    #[inline(always)]
    fn rank(&self, packet: Packet, old: &[Packet], new: &[Packet], order: Order) -> usize {
        let ahead =
            |all: &[Packet]| all.iter().filter(|it| link_of(**it) == link_of(packet)).count();
        match order {
            Order::Any => 0,
            Order::Link => ahead(old) + ahead(new),
            Order::Sent => old.len() + new.len() + usize::from(u16::MAX - self.head.due),
        }
    }

    /// Appends the words of the state after `step`, but for its number and its fingerprint.
    #[inline(always)]
    pub fn write_next(
        &self,
        step: Step,
        head: Head,
        order: Order,
        memo: &Memo,
        out: &mut Vec<u32>,
    ) {
        let (start, packets) = (out.len(), out.len() + LOCALS + self.locals.len());
        if step.kind.takes_packet() {
            let taken = packets - start + usize::from(step.place);
            out.extend_from_slice(&self.words[..taken]);
            out.extend_from_slice(&self.words[taken + 1..]);
        } else {
            out.extend_from_slice(self.words);
        }
        if matches!(step.kind, Kind::Postpone | Kind::Wait) {
            out[packets..][..usize::from(head.due + head.late)].rotate_left(1);
        }
        out[start + HEAD..start + LOCALS].copy_from_slice(&head.words());
        if let Some(it) = step.of(memo) {
            out[start + LOCALS + usize::from(it.process)] = it.next;
            self.send(it, order, memo, out, packets);
        }
        out[start] = (out.len() - start) as u32;
    }

    /// Puts each new packet in its place among those from `first` on. Outside rounds, one for a
    /// process that is gone for good could change nothing, and is left out.
    #[inline(always)]
    fn send(&self, it: &Move, order: Order, memo: &Memo, out: &mut Vec<u32>, first: usize) {
        if order == Order::Sent {
            return out.extend_from_slice(memo.sends_of(it));
        }
        let is_after = |one: Packet, other: Packet| match order {
            Order::Link => link_of(one) > link_of(other),
            _ => one > other,
        };
        for &packet in memo.sends_of(it) {
            if memo.local(self.locals[receiver_of(packet)]).status != Status::Gone {
                let mut place = out.len();
                out.push(packet);
                while place > first && is_after(out[place - 1], packet) {
                    out.swap(place - 1, place);
                    place -= 1;
                }
            }
        }
        if it.is_last {
            out.extract_if(first.., |packet| receiver_of(*packet) == usize::from(it.process))
                .for_each(drop);
        }
    }
}

/// Gives the state at the start of `words` its number and its fingerprint.
#[inline(always)]
pub(super) fn label(words: &mut [u32], number: u32, fingerprint: u64) {
    words[1..HEAD].copy_from_slice(&[number, fingerprint as u32, (fingerprint >> 32) as u32]);
}

/// In which order packets can arrive, and so how a state keeps them.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    /// Sorted, as a multiset.
    Any,
    /// Sorted by link, and on each as they were sent.
    Link,
    /// As they were sent.
    Sent,
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub kind: Kind,
    /// That of the packet in the state, or of the cut in the plan.
    pub place: u16,
    /// The number of the move, or [`Step::NO_MOVE`].
    pub choice: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Deliver,
    /// A packet arrives, and a copy stays in flight.
    Duplicate,
    Lose,
    /// A packet is lost because its link is cut.
    Block,
    /// A packet misses its round.
    Postpone,
    /// So does one behind it on a FIFO link.
    Wait,
    /// Anything else that happens to one process.
    Act,
    /// The next entry of the schedule is done.
    Advance,
    Cut,
    Heal,
}

impl Kind {
    #[inline(always)]
    fn takes_packet(self) -> bool {
        matches!(self, Self::Deliver | Self::Lose | Self::Block)
    }
}

impl Step {
    pub const NO_MOVE: u32 = u32::MAX;

    #[inline(always)]
    pub fn of(self, memo: &Memo) -> Option<&Move> {
        memo.moves.get(self.choice as usize)
    }

    #[inline(always)]
    pub fn cost(self, memo: &Memo) -> Cost {
        let cost = self.of(memo).map(|it| it.cost).unwrap_or_default();
        let is_fault =
            matches!(self.kind, Kind::Duplicate | Kind::Lose | Kind::Postpone | Kind::Cut);
        Cost { faults: cost.faults + u8::from(is_fault), ..cost }
    }
}
