//! Decides how long each packet takes, and what goes wrong with it.

use std::cell::{LazyCell, RefCell};
use std::hint::cold_path;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::event::Action;
use super::queue::{Arrival, Fate};
use super::trace::Loss;
use crate::graph::Link;
use crate::protocol::{Dice, Family, Life, MessageId, Millis, Pid, Settings, System, Time};

/// A sender's and a receiver's index.
pub(super) type Ends = (usize, usize);

/// Watches a run until its calm, and adds faults. Each could also have been an event of the scenario.
pub(crate) trait Adversary {
    /// Whether [`intercept`](Self::intercept) is to be called.
    fn intercepts(&self) -> bool {
        true
    }

    /// A packet sets out. It may answer with a Drop, Duplicate or Delay for it.
    fn intercept(&mut self, now: Time, id: MessageId, to: Pid, luck: Luck) -> Option<Action>;

    /// A process has sent a message of this kind, or has counted this work. It may `add` faults.
    fn notice(&mut self, _now: Time, _pid: Pid, _kind: &str, _add: &mut AddFault) {}
}

/// Has an action happen at a later time, on a process or else on the network.
pub(crate) type AddFault<'a> = dyn FnMut(Time, Option<Pid>, &Action) + 'a;

/// What `message.prob.outage` and `.duplicate` have in store for a packet.
#[derive(Clone, Copy, Default)]
pub(crate) struct Luck {
    pub is_lost: bool,
    pub is_duplicated: bool,
}

/// What goes wrong with a packet.
#[derive(Default)]
pub(super) struct Mishaps {
    /// When and why it is lost.
    pub loss: Option<(Time, Loss)>,
    pub duplicates: u32,
    pub delay: Millis,
}

pub(super) struct Network {
    pub streams: Family,
    /// Under FIFO, when the last message on each busy link arrives.
    pub last_arrival: FxHashMap<Ends, Time>,
    /// The Drop, Duplicate and Delay actions that wait for their message to be sent.
    pub orders: FxHashMap<(MessageId, Pid), Vec<Action>>,
    /// Messages whose sender crashes while sending them, with the receivers that still get a copy.
    pub crashes: FxHashMap<MessageId, Vec<Pid>>,
    /// When the drawn message that is being sent is to arrive.
    pub appointment: Option<Time>,
    pub adversary: Option<Rc<RefCell<dyn Adversary>>>,
    /// Whether there is one that asks to see each packet.
    pub intercepts: bool,
    /// For each packet that is queued for its loss, by its order: when it would have arrived, and
    /// why it does not.
    pub losses: FxHashMap<u64, (Time, Loss)>,
}

impl Network {
    pub fn new(streams: Family) -> Self {
        let (last_arrival, orders, crashes, losses) = Default::default();
        Self {
            streams,
            last_arrival,
            orders,
            crashes,
            appointment: None,
            adversary: None,
            intercepts: false,
            losses,
        }
    }

    /// The delay of a packet while all is [plain](super::engine::Engine::is_plain).
    #[inline(always)]
    pub fn plain_delay(&self, system: &System, id: MessageId, (from, to): Ends) -> Millis {
        let mut delay = draw_delay(system, &mut self.dice(system, id, to), from, to);
        if from == to {
            cold_path();
            delay = 0;
        }
        delay
    }

    /// When a packet that sets out now is due, and what goes wrong with it.
    #[inline(always)]
    pub fn route(
        &mut self,
        system: &System,
        now: Time,
        id: MessageId,
        link: Ends,
    ) -> (Time, Mishaps) {
        let (mut dice, appointment) = (self.dice(system, id, link.1), self.appointment.take());
        let drawn = any_delay(system, &mut dice, now, link);
        let delay = appointment.map_or(drawn, |time| time - now);
        let mishaps = self.mishaps(system, now, id, link, delay, dice);
        let due = now + delay + mishaps.delay;
        match (appointment, mishaps.loss) {
            (Some(_), _) => (due, mishaps),
            (_, Some(_)) => (allowed(system, due), mishaps),
            _ => (self.in_turn(system, link, due), mishaps),
        }
    }

    /// If a packet that has come to the end of its way is lost: when it was due, and why.
    pub fn loss(
        &mut self,
        system: &System,
        now: Time,
        link: Ends,
        arrival: Arrival,
        life: Life,
    ) -> Option<(Time, Loss)> {
        if !self.last_arrival.is_empty()
            && arrival.fate == Fate::Arrives
            && self.last_arrival.get(&link).is_some_and(|last| *last <= now)
        {
            self.last_arrival.remove(&link);
        }
        match (arrival.fate, life) {
            (Fate::Lost, _) => self.losses.remove(&arrival.order),
            (Fate::Arrives, _) if system.cuts.blocks(link.0, link.1) => Some((now, Loss::Cut)),
            (_, Life::Up) => None,
            (_, Life::Crashed) => Some((now, Loss::Crashed)),
            (_, Life::Absent | Life::Left) => Some((now, Loss::Gone)),
        }
    }

    /// Under FIFO, a packet waits behind the others on its link.
    #[inline(always)]
    pub fn in_turn(&mut self, system: &System, link: Ends, due: Time) -> Time {
        let due = allowed(system, due);
        if system.settings.fifo { self.queue_up(link, due) } else { due }
    }

    /// Puts a packet behind all others on its link, and returns when it arrives then.
    pub fn queue_up(&mut self, link: Ends, due: Time) -> Time {
        *self.last_arrival.entry(link).and_modify(|last| *last = due.max(*last)).or_insert(due)
    }

    #[inline(always)]
    fn mishaps(
        &mut self,
        system: &System,
        now: Time,
        id: MessageId,
        (from, to): Ends,
        delay: Millis,
        mut dice: Dice,
    ) -> Mishaps {
        let sender = system.settings_of(from);
        let other_end = if system.settings.mean_loss { system.settings_of(to) } else { sender };
        let calm = system.settings.calm().unwrap_or(Time::NEVER);
        // Whether it is lost, where, and whether it is duplicated: each has its own draw.
        let draws = LazyCell::new(|| [(); 3].map(|()| dice.fraction()));
        let loss_time = |delay: Millis| now + (delay as f64 * draws[1]) as Millis;
        let mut luck = Luck::default();
        let own_loss = own_link(system, (from, to)).loss;
        if system.has_faults || own_loss.is_some() {
            let loss_percent =
                own_loss.unwrap_or_else(|| sender.loss_percent.midpoint(other_end.loss_percent));
            luck.is_lost = draws[0] < loss_percent / 100.0 && loss_time(delay) < calm;
            luck.is_duplicated = draws[2] < sender.duplicate_percent / 100.0 && now < calm;
        }

        let to = system.roster.pid(to);
        let mut cause = luck.is_lost.then_some(Loss::Outage);
        let mut mishaps = Mishaps { duplicates: luck.is_duplicated.into(), ..Mishaps::default() };
        let mut obey = |action| match action {
            Action::Delay { by, .. } => mishaps.delay = mishaps.delay.saturating_add(by),
            Action::Duplicate { .. } => mishaps.duplicates += 1,
            _ => cause = Some(Loss::Dropped),
        };
        if !self.orders.is_empty()
            && let Some(actions) = self.orders.remove(&(id, to))
        {
            actions.into_iter().for_each(&mut obey);
        }
        self.adversary
            .as_ref()
            .and_then(|it| it.borrow_mut().intercept(now, id, to, luck))
            .map(obey);
        let time = || loss_time(delay.saturating_add(mishaps.delay)).min(calm + -1);
        Mishaps { loss: cause.map(|cause| (time(), cause)), ..mishaps }
    }

    /// The delay of a packet's duplicates: drawn after its own, and the three of its mishaps.
    pub fn duplicate_delay(&self, system: &System, now: Time, id: MessageId, to: usize) -> Millis {
        let (from, dice) = (system.roster.known(id.from), &mut self.dice(system, id, to));
        any_delay(system, dice, now, (from, to));
        for _ in 0..3 {
            dice.bits();
        }
        any_delay(system, dice, now, (from, to))
    }

    /// Each packet has a stream of its own, so dropping one leaves the others alone.
    #[inline(always)]
    fn dice(&self, system: &System, id: MessageId, to: usize) -> Dice {
        let message = self.streams.member(id.from.0.into(), id.nth);
        message.family().member(system.roster.pid(to).0.into(), 0)
    }
}

/// The first time, from `due` on, at which the simulation lets a packet arrive by itself.
pub(super) fn allowed(system: &System, due: Time) -> Time {
    match system.settings {
        Settings { manual: true, .. } => Time::NEVER,
        Settings { rounds: true, .. } => due + (-due.0).rem_euclid(Settings::ROUND),
        _ => due,
    }
}

#[inline(always)]
pub(super) fn rest_of_round(now: Time) -> Millis {
    Settings::ROUND - now.0 % Settings::ROUND
}

#[inline(always)]
fn own_link(system: &System, (from, to): Ends) -> Link {
    let graph = system.graph.as_ref().filter(|graph| graph.has_own_links());
    graph.and_then(|graph| graph.link(from, to)).unwrap_or(Link::PLAIN)
}

/// To the end of the round, or the link's own delay, or that which its two ends draw.
#[inline(always)]
fn any_delay(system: &System, dice: &mut Dice, now: Time, (from, to): Ends) -> Millis {
    match own_link(system, (from, to)).delay {
        _ if system.settings.rounds => rest_of_round(now),
        Some((least, most)) => dice.within(least..=most),
        None => draw_delay(system, dice, from, to),
    }
}

#[inline(always)]
fn draw_delay(system: &System, dice: &mut Dice, from: usize, to: usize) -> Millis {
    let (sender, receiver) = (system.settings_of(from), system.settings_of(to));
    let sender = sender.min_delay + dice.roll(sender.delays as u128) as Millis;
    let receiver = receiver.min_delay + dice.roll(receiver.delays as u128) as Millis;
    if system.settings.mean_delay { (sender + receiver) >> 1 } else { sender }
}
