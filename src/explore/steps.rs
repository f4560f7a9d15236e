//! Which steps can be taken from a state.

use super::expansion::{Expansion, Flags, Found};
use super::links::{Group, members};
use super::local::{Packet, Scope, Status, Trigger, link_of, receiver_of, sender_of};
use super::memo::{BROKEN, Memo, Outline, Test};
use super::plan::Task;
use super::rules::Rules;
use super::state::{Kind, Order, State};
use crate::lanes::Faults;

/// Leaves the successors of `state` in `out`, and adds to its misses.
#[inline(always)]
pub(super) fn expand(rules: &Rules, state: State, memo: &Memo, out: &mut Found) -> Flags {
    out.successors.clear();
    let (mut observed, mut gone) = (0_u64, 0);
    for (index, id) in state.locals.iter().enumerate() {
        observed = observed.wrapping_add(memo.local(*id).observed);
        gone |= Group::from(memo.local(*id).status == Status::Gone) << index;
    }
    let (entry, flags) = (rules.entry(state.head), Flags::AT_END);
    let mut it = Expansion { rules, memo, state, entry, observed, gone, flags, out };
    if let Some((index, neighbour)) = it.untold_link() {
        it.must_act(Kind::Act, 0, index, Trigger::Link(neighbour));
    } else if rules.plan.has_rounds || usize::from(state.head.done) < rules.plan.opening {
        it.follow_schedule();
    } else {
        it.in_any_order();
    }
    if rules.has_finals && it.flags.contains(Flags::AT_END) {
        let verdict = it.verdict(rules.test(state.head, Scope::Finals, 0), state.locals[0]);
        it.flags.set(Flags::FINAL_BROKEN, verdict == BROKEN);
    }
    it.flags
}

impl Expansion<'_> {
    #[inline(always)]
    fn in_any_order(&mut self) {
        let (State { locals, packets, head, .. }, memo) = (self.state, self.memo);
        let Rules { order, faults, .. } = *self.rules;
        let (is_cut, mut receivers) = (self.entry.links | head.cut != 0, 0 as Group);
        let is_next = |place: &usize| match packets[..=*place] {
            [.., ahead, packet] if order == Order::Link => link_of(ahead) != link_of(packet),
            [.., ahead, packet] => ahead != packet,
            _ => true,
        };
        let stale = if self.rules.consumes || is_cut { 0 } else { self.stale_packets() };
        let others = !stale & !u64::MAX.unbounded_shl(packets.len() as u32);
        for place in members(others).chain(64..packets.len()).filter(is_next) {
            receivers |= 1 << receiver_of(packets[place]);
            self.arrive(place as u16, packets[place], is_cut);
        }
        if stale != 0 && self.may_deal(Faults::LOSS) {
            let losable =
                members(stale).filter(is_next).filter(|it| Self::crosses_link(packets[*it]));
            losable.for_each(|place| self.add(Kind::Lose, place as u16));
        }

        let timers_wait = !faults.contains(Faults::DELAY)
            && members(receivers).any(|it| !self.local(it).is_frozen);
        for (index, id) in locals.iter().enumerate() {
            let local = memo.local(*id);
            if local.has_script
                | local.has_timers
                | local.has_judge_timers
                | (local.status == Status::Paused)
            {
                self.own_steps(index, timers_wait);
            }
        }
        if self.entry.task == Task::Network || head.cut != 0 {
            self.change_links();
        }
        if faults.intersects(Faults::CRASH | Faults::PAUSE | Faults::REBOOT | Faults::PARTITION) {
            self.deal_faults();
        }
        if timers_wait && faults.contains(Faults::FREEZE) {
            self.deal_freezes(receivers);
        }
    }

    /// The places, up to 64, of the packets whose delivery is known to be no step. Most are such,
    /// so they are found without a branch or a look into a hash table.
    #[inline(always)]
    fn stale_packets(&mut self) -> u64 {
        let (State { locals, packets, head, .. }, mut stale, mut receivers) = (self.state, 0, 0);
        for (place, &packet) in packets.iter().take(64).enumerate() {
            let is_ignored = u64::from(self.memo.ignores(locals[receiver_of(packet)], packet));
            stale |= is_ignored << place;
            receivers |= is_ignored << receiver_of(packet);
        }
        // The properties must take no notice either. Many states look alike to them.
        let test = self.rules.test(head, self.rules.usual_scope, 0);
        let key = test.key(self.observed);
        let slot = key as usize % self.out.unmoved.len();
        let (known_key, known) = self.out.unmoved[slot];
        let known = if known_key == key { known } else { 0 };
        for index in members(receivers & !known) {
            if self.verdict(Test { one: index as u8, ..test }, locals[index]) != head.memory {
                return 0;
            }
        }
        self.out.unmoved[slot] = (key, known | receivers);
        stale
    }

    #[inline(never)]
    fn follow_schedule(&mut self) {
        let State { head, packets, .. } = self.state;
        match self.entry.task {
            Task::Script(index) => self.must_act(Kind::Advance, 0, index, Trigger::Script),
            Task::Round(index) => self.must_act(Kind::Advance, 0, index, Trigger::Round),
            Task::Network => self.change_links(),
            Task::Arrivals if head.due > 0 => {
                let (first, late) = (packets[0], &packets[head.due.into()..][..head.late.into()]);
                let is_ahead = |other: &Packet| link_of(*other) == link_of(first);
                if self.rules.plan.setup.settings().fifo && late.iter().any(is_ahead) {
                    return self.must(Kind::Wait, 0);
                }
                self.arrive(0, first, true);
                if Self::crosses_link(first) && self.may_deal(Faults::DELAY) {
                    self.add(Kind::Postpone, 0);
                }
            }
            Task::Arrivals => self.must(Kind::Advance, 0),
            Task::Gap | Task::RoundEnd => self.between_handlers(),
            Task::End => {}
        }
    }

    /// Under `sim.rounds`, faults come and go while no handler is due. They go before the calm.
    fn between_handlers(&mut self) {
        let head = self.state.head;
        let mut is_whole = head.cut == 0;
        if !is_whole {
            self.must(Kind::Heal, 0);
        }
        for index in 0..self.state.locals.len() {
            let Outline { status, is_frozen, .. } = *self.local(index);
            if is_frozen || status == Status::Paused {
                is_whole = false;
                let trigger = if is_frozen { Trigger::Thaw } else { Trigger::Recover };
                self.must_act(Kind::Act, 0, index, trigger);
            } else if status == Status::Up && self.may_deal(Faults::FREEZE) {
                self.take_rarely(Kind::Act, 0, self.question(index, Trigger::Freeze));
            }
        }
        if is_whole || usize::from(head.done) + 1 != self.rules.plan.faulty.end {
            self.must(Kind::Advance, 0);
        }
        self.deal_faults();
    }

    /// A process and a neighbour whose link is not as it last heard. It is told at once.
    #[inline(always)]
    fn untold_link(&self) -> Option<(usize, u8)> {
        let count = if self.rules.plan.watches_links { self.state.locals.len() } else { 0 };
        (0..count).find_map(|index| {
            let local = Some(self.local(index)).filter(|it| {
                it.watches_links
                    && it.status == Status::Up
                    && !(it.is_frozen && self.rules.plan.has_rounds)
            })?;
            let down = self.rules.links(self.state.head).down[index];
            Some((index, members(local.told_down ^ down).next()? as u8))
        })
    }

    /// What can become of the packet at this place, which is next on its link.
    #[inline(always)]
    fn arrive(&mut self, place: u16, packet: Packet, may_be_cut: bool) {
        if may_be_cut
            && self.rules.links(self.state.head).blocks(sender_of(packet), receiver_of(packet))
        {
            return self.must(Kind::Block, place);
        }
        let (to, trigger) = (receiver_of(packet), Trigger::Message(packet));
        self.must_act(Kind::Deliver, place, to, trigger);
        if self.rules.faults.intersects(Faults::LOSS | Faults::DUPLICATE)
            && Self::crosses_link(packet)
        {
            if self.may_deal(Faults::LOSS) {
                self.add(Kind::Lose, place);
            }
            if self.may_deal(Faults::DUPLICATE) {
                self.take_rarely(Kind::Duplicate, place, self.question(to, trigger));
            }
        }
    }

    /// What a process can do without a message.
    #[inline(never)]
    fn own_steps(&mut self, index: usize, timers_wait: bool) {
        let (local, head) = (self.local(index), self.state.head);
        let is_up = local.status == Status::Up;
        let mut may_fire = local.has_timers && (!timers_wait || local.is_frozen || !is_up);
        if local.has_timers && !may_fire {
            self.flags |= Flags::TIMERS_HELD;
        }
        if may_fire && is_up && self.rules.max_timers.is_some_and(|most| head.timers >= most) {
            (may_fire, self.flags) = (false, (self.flags | Flags::TIMERS_CUT) - Flags::AT_END);
        }
        for (is_possible, trigger) in [
            (local.status == Status::Paused, Trigger::Recover),
            (local.has_script, Trigger::Script),
            (may_fire, Trigger::Timer),
            (local.has_judge_timers, Trigger::JudgeTimer),
        ] {
            if is_possible {
                self.must_act(Kind::Act, 0, index, trigger);
            }
        }
    }

    /// A cut that has been dealt must heal before the scenario's own next change.
    fn change_links(&mut self) {
        self.must(if self.state.head.cut != 0 { Kind::Heal } else { Kind::Advance }, 0);
    }

    /// The faults that hit a process or the links.
    #[inline(never)]
    fn deal_faults(&mut self) {
        let (Rules { plan, consumes, notices_cuts, .. }, state) = (*self.rules, self.state);
        for index in 0..state.locals.len() {
            let status = self.local(index).status;
            if status == Status::Up && self.may_crash(index) {
                self.take_rarely(Kind::Act, 0, self.question(index, Trigger::Crash));
            }
            // The end of a pause also brings back a process that has crashed by itself.
            let stays_down = status == Status::Down && !self.local(index).will_return;
            if (status == Status::Up || stays_down) && self.may_deal(Faults::PAUSE) {
                self.take_rarely(Kind::Act, 0, self.question(index, Trigger::Pause));
            }
            if !matches!(status, Status::Absent | Status::Gone) && self.may_deal(Faults::REBOOT) {
                self.act(Kind::Act, 0, index, Trigger::Reboot);
            }
        }
        // Where a message can stay in flight for ever, losing it on a cut link adds nothing.
        let is_whole = self.entry.links | state.head.cut == 0;
        if !is_whole || !consumes && !notices_cuts || !self.may_deal(Faults::PARTITION) {
            return;
        }
        for cut in plan.partitions.clone() {
            let is_hit =
                |packet: &Packet| plan.links[cut].blocks(sender_of(*packet), receiver_of(*packet));
            if notices_cuts || state.packets.iter().any(is_hit) {
                self.add(Kind::Cut, cut as u16);
            }
        }
    }

    /// A freeze does no more than let timers overtake messages.
    #[inline(never)]
    fn deal_freezes(&mut self, receivers: Group) {
        let count = self.state.locals.len();
        let has_timers = (0..count).any(|index| self.local(index).has_timers);
        for index in (0..count).filter(|_| has_timers) {
            let local = self.local(index);
            let can_matter = local.has_timers || receivers >> index & 1 == 1;
            if local.status == Status::Up
                && !local.is_frozen
                && can_matter
                && self.may_deal(Faults::FREEZE)
            {
                self.take_rarely(Kind::Act, 0, self.question(index, Trigger::Freeze));
            }
        }
    }

    /// No fault hits a message from a process to itself.
    fn crosses_link(packet: Packet) -> bool {
        sender_of(packet) != receiver_of(packet)
    }
}
