//! Events that pick out one message: drop, duplicate, delay, and a crash while sending.

use std::collections::BTreeMap;

use super::host::Host;
use super::meddle::{Departure, Meddler};
use super::network::{Fate, Transit};
use super::wheel::Handle;
use super::world::World;
use super::{Action, Loss, MessageId, Millis, Pid, Time};

/// What is to be done to a message on one link when it is sent.
#[derive(Default)]
pub(super) struct Order {
    pub drops: bool,
    pub duplicates: u32,
    pub delay: Millis,
}

/// The actions that wait for a message to be sent.
#[derive(Default)]
pub(super) struct Orders {
    on_link: BTreeMap<(MessageId, Pid), Vec<Action>>,
    /// Messages whose sender crashes while sending them, with the receivers that still get a copy.
    last_words: BTreeMap<MessageId, Vec<Pid>>,
    pub meddler: Option<Box<Meddler>>,
}

impl Orders {
    pub fn take(&mut self, departure: &Departure) -> Order {
        let meddling = self.meddler.as_mut().and_then(|meddler| meddler(departure));
        let mut order = Order::default();
        for action in
            self.on_link.remove(&(departure.id, departure.to)).into_iter().flatten().chain(meddling)
        {
            match action {
                Action::Delay { by, .. } => order.delay = order.delay.saturating_add(by),
                Action::Duplicate { .. } => order.duplicates += 1,
                _ => order.drops = true,
            }
        }
        order
    }

    pub fn take_last_words(&mut self, id: MessageId) -> Option<Vec<Pid>> {
        self.last_words.remove(&id)
    }
}

impl World {
    pub fn crash_when_sending(&mut self, index: usize, nth: u64, reached: &[Pid]) {
        let id = MessageId { from: self.roster.pid(index), nth };
        self.is_plain = false;
        self.orders.last_words.insert(id, reached.to_vec());
    }

    /// Acts on a message now if it has been sent, or else leaves an order for when it is.
    pub fn tamper(&mut self, hosts: &mut [Box<dyn Host>], action: &Action) {
        let Some((from, nth, to)) = action.target() else { return };
        let id = MessageId { from, nth };
        let link = (self.roster.known(from), self.roster.known(to));
        if nth > self.processes[link.0].sent {
            return self.orders.on_link.entry((id, to)).or_default().push(action.clone());
        }

        let id_of = |transit: &Transit| hosts[usize::from(transit.protocol)].id_of(transit.letter);
        let (mut copies, mut behind) = (Vec::new(), Vec::new());
        let is_inbound =
            |transit: &Transit| transit.to as usize == link.1 && transit.fate != Fate::Moved;
        for handle in self.in_flight.find(is_inbound) {
            let transit = *self.in_flight.get_mut(handle);
            let is_behind =
                self.settings.fifo && !copies.is_empty() && transit.fate == Fate::Arrives;
            match id_of(&transit) {
                found if found == id => copies.push((handle, transit)),
                found if found.from == from && is_behind => behind.push((handle, transit)),
                _ => {}
            }
        }
        let Some(&(_, last)) = copies.last() else {
            return self.warn(None, format_args!("`{action}` found no such message in flight"));
        };

        match *action {
            Action::Delay { by, .. } => {
                for (handle, transit) in copies {
                    self.requeue(
                        hosts,
                        handle,
                        handle.time + by,
                        Transit { due: transit.due + by, ..transit },
                    );
                }
                self.hold_up(hosts, link, &last, last.due + by, behind);
            }
            Action::Duplicate { .. } => {
                let copy = hosts[usize::from(last.protocol)].add_copy(last.letter);
                let own_due = self.now + self.luck(id, link.1).duplicate_delay;
                let due = if self.settings.fifo { last.due } else { own_due };
                self.launch(hosts, due, Transit { due, copy, fate: Fate::Arrives, ..last });
                self.hold_up(hosts, link, &Transit { fate: Fate::Arrives, ..last }, due, behind);
            }
            _ => {
                for (handle, transit) in copies {
                    let dropped = Transit { fate: Fate::Lost(Loss::Dropped), ..transit };
                    self.requeue(hosts, handle, self.now, dropped);
                }
            }
        }
    }

    /// Under FIFO, keeps the messages `behind` from arriving before `leader` does, at `due`.
    fn hold_up(
        &mut self,
        hosts: &[Box<dyn Host>],
        link: (usize, usize),
        leader: &Transit,
        due: Time,
        behind: Vec<(Handle, Transit)>,
    ) {
        if self.settings.fifo && leader.fate == Fate::Arrives {
            self.links.queue_up(link, due);
            for (handle, transit) in behind.into_iter().filter(|(handle, _)| handle.time <= due) {
                self.requeue(hosts, handle, due, Transit { due, ..transit });
            }
        }
    }

    fn requeue(&mut self, hosts: &[Box<dyn Host>], handle: Handle, time: Time, transit: Transit) {
        self.in_flight.get_mut(handle).fate = Fate::Moved;
        self.launch(hosts, time, transit);
    }

    fn launch(&mut self, hosts: &[Box<dyn Host>], time: Time, transit: Transit) {
        self.enqueue(time, transit);
        if let Some(message) = hosts[usize::from(transit.protocol)].traced(transit.letter) {
            self.announce(transit, message);
        }
    }

    /// Gives up on the orders whose message never came.
    pub fn drop_orders(&mut self) {
        let Orders { on_link, last_words, .. } = std::mem::take(&mut self.orders);
        for action in on_link.into_values().flatten() {
            self.warn(None, format_args!("`{action}` never matched a message"));
        }
        for id in last_words.into_keys() {
            self.warn(None, format_args!("the crash while sending {id} never matched a message"));
        }
    }
}
