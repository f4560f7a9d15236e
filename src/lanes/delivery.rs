//! A packet's way: it sets out from its sender, waits in the queue, and reaches its receiver or not.

use std::hint::cold_path;

use itertools::Itertools;

use super::engine::{Engine, Held};
use super::network::{Ends, allowed, rest_of_round};
use super::queue::{Arrival, Fate};
use super::store::Header;
use super::trace::{Loss, What};
use crate::protocol::{Life, MessageId, Pid, Process, System, Time};

#[derive(PartialEq)]
pub(super) enum Reception {
    /// A handler is to get the message.
    Handled,
    /// The packet's way has ended without one.
    Ended,
    /// It waits for its receiver to thaw.
    Held,
}

/// Setting out.
impl Engine {
    /// Puts a packet on its link, and returns how many set out with its duplicates.
    #[inline(always)]
    pub fn send(
        &mut self,
        system: &System,
        (id, from): (MessageId, usize),
        arrival: Arrival,
        is_plain: bool,
    ) -> u32 {
        if !is_plain {
            cold_path();
            return self.send_any(system, (id, from), arrival);
        }
        let now = self.queue.now;
        let delay = if system.settings.rounds {
            self.recorder.last_send = Some(now);
            rest_of_round(now)
        } else {
            self.network.plain_delay(system, id, (from, arrival.to as usize))
        };
        self.queue.push(Time(now.0 + delay), arrival);
        1
    }

    /// [`send`](Self::send), where faults or rules may get in its way.
    #[inline(never)]
    fn send_any(&mut self, system: &System, (id, from): (MessageId, usize), first: Arrival) -> u32 {
        let (now, link @ (_, to)) = (self.queue.now, (from, first.to as usize));
        self.recorder.last_send = Some(now);
        if from == to {
            let due = if system.settings.rounds { now + 1 } else { now };
            self.depart(system, id, first, allowed(system, due), None);
            return 1;
        }
        let (due, mishaps) = self.network.route(system, now, id, link);
        self.depart(system, id, first, due, mishaps.loss);
        let duplicates = if mishaps.loss.is_some() { 0 } else { mishaps.duplicates };
        for copy in 1..=duplicates {
            let due = now + self.network.duplicate_delay(system, now, id, to) + mishaps.delay;
            let due = self.network.in_turn(system, link, due);
            self.depart(system, id, Arrival { copy, ..first }, due, None);
        }
        1 + duplicates
    }

    /// Sends a broadcast, or a message during which the sender may crash. Returns to how many
    /// receivers, and in how many packets.
    #[inline(never)]
    pub fn send_to_several(
        &mut self,
        system: &System,
        sender: &mut Process,
        id: MessageId,
        to: Option<Pid>,
        arrival: Arrival,
    ) -> (u32, u32) {
        let (is_plain, from, now) = (self.is_plain(system), sender.index, self.queue.now);
        let degree = if to.is_none() { system.degree(from) } else { 0 };
        let neighbours = (0..degree).map(|nth| system.neighbour(from, nth));
        let packet = |to: usize| Arrival { to: to as u32, ..arrival };
        if is_plain && degree > 0 && !system.settings.receive_own {
            match system.graph.as_ref().filter(|_| system.settings.rounds) {
                Some(graph) => {
                    self.recorder.last_send = Some(now);
                    self.queue.push_all(now + rest_of_round(now), arrival, graph.neighbours(from));
                }
                None => {
                    neighbours.for_each(|to| _ = self.send(system, (id, from), packet(to), true))
                }
            }
            return (degree as u32, degree as u32);
        }
        let own = system.settings.receive_own.then_some(from);
        let (reached, mut left_out, mut sent) = (self.network.crashes.remove(&id), vec![], (0, 0));
        for to in neighbours.merge(to.map(|to| system.roster.known(to)).or(own)) {
            if reached.as_ref().is_none_or(|pids| pids.contains(&system.roster.pid(to))) {
                sent = (sent.0 + 1, sent.1 + self.send(system, (id, from), packet(to), is_plain));
            } else {
                left_out.push(system.roster.pid(to));
            }
        }
        if !left_out.is_empty() {
            let line = format_args!("{id} is not sent to {}", left_out.iter().format(", "));
            self.recorder.record(&self.queue, Some(sender), |_| What::Log(line.to_string().into()));
        }
        if reached.is_some() {
            self.crash(system, sender);
        }
        sent
    }

    /// Queues a packet for when it is `due`, or for the time of its `loss`.
    #[inline]
    pub fn depart(
        &mut self,
        system: &System,
        id: MessageId,
        arrival: Arrival,
        due: Time,
        loss: Option<(Time, Loss)>,
    ) {
        let (time, fate) = loss.map_or((due, Fate::Arrives), |(time, _)| (time, Fate::Lost));
        let order = self.queue.push(time, Arrival { fate, ..arrival });
        if let Some((_, cause)) = loss {
            self.network.losses.insert(order, (due, cause));
        }
        self.recorder.announce(system, self.queue.now, id, arrival, due, false);
    }
}

/// Arriving.
impl Engine {
    /// Ends a packet's way, and moves its receiver's clocks.
    #[inline(always)]
    pub fn receive(
        &mut self,
        system: &System,
        receiver: &mut Process,
        arrival: Arrival,
        header: &Header,
        is_plain: bool,
    ) -> Reception {
        let handled = system.roles(arrival.to as usize, arrival.protocol.into()).has(arrival.role);
        let is_clear = is_plain && system.cuts.is_empty() && self.frozen.is_empty();
        if !(is_clear && handled && arrival.fate == Fate::Arrives && receiver.life == Life::Up) {
            cold_path();
            return self.receive_any(system, receiver, arrival, header, handled);
        }
        receiver.receive(self.queue.now, header.lamport, header.vector.as_deref());
        Reception::Handled
    }

    /// [`receive`](Self::receive), where the packet may be lost, have to wait, or be of no concern.
    #[inline(never)]
    fn receive_any(
        &mut self,
        system: &System,
        receiver: &mut Process,
        arrival: Arrival,
        header: &Header,
        handled: bool,
    ) -> Reception {
        let (now, id, copy) = (self.queue.now, header.id(), arrival.copy);
        let link: Ends = (system.roster.known(id.from), receiver.index);
        let loss = self.network.loss(system, now, link, arrival, receiver.life);
        let held = || Held::Packet(Arrival { fate: Fate::Held, ..arrival });
        if loss.is_none()
            && let Some(thaw) = self.hold(receiver.index, held)
        {
            self.recorder.announce(system, now, id, arrival, thaw, false);
            return Reception::Held;
        }
        let Self { queue, recorder, triggers, .. } = self;
        if !handled && system.settings.only_relevant {
            recorder.announce(system, now, id, arrival, loss.map_or(now, |(due, _)| due), true);
        } else if let Some((due, cause)) = loss {
            recorder.record(queue, Some(receiver), |all| {
                let message = all.messages[&id].clone();
                What::Lose { message, copy, due, cause }
            });
        } else {
            receiver.receive(now, header.lamport, header.vector.as_deref());
            triggers.review(receiver, &mut queue.agenda);
            recorder.record(queue, Some(receiver), |all| {
                let message = all.messages[&id].clone();
                What::Receive { message, copy, handled }
            });
        }
        if handled && loss.is_none() { Reception::Handled } else { Reception::Ended }
    }
}
