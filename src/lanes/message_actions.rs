//! Events that pick out one message: drop, duplicate, delay and deliver.

use itertools::Itertools;

use super::engine::{Engine, World};
use super::event::Action;
use super::host::Host;
use super::network::allowed;
use super::queue::{Arrival, Fate};
use super::trace::Loss;
use super::wheel::Handle;
use crate::protocol::{MessageId, Pid, Time};
use crate::sort::sorted;

/// A packet in the queue.
#[derive(Clone, Copy)]
struct Found {
    handle: Handle,
    arrival: Arrival,
    id: MessageId,
    due: Time,
    /// Why it is to be lost, if it is.
    cause: Option<Loss>,
}

impl World {
    /// Acts on a message now if it has been sent, or else leaves an order for when it is.
    pub fn act_on_message(&mut self, hosts: &mut [Box<dyn Host>], action: &Action) {
        let Some((from, nth, to)) = action.target() else { return };
        let (id, now, fifo) =
            (MessageId { from, nth }, self.engine.queue.now, self.system.settings.fifo);
        let link = (self.system.roster.known(from), self.system.roster.known(to));
        if nth > self.processes[link.0].sent {
            return self.engine.network.orders.entry((id, to)).or_default().push(action.clone());
        }

        let on_link = self.packets(hosts, from, to).into_iter().skip_while(|one| one.id != id);
        let (copies, mut behind): (Vec<_>, Vec<_>) = on_link.partition(|one| one.id == id);
        behind.retain(|one| one.arrival.fate == Fate::Arrives);
        let Engine { queue, network, recorder, .. } = &mut self.engine;
        let Some(&last) = copies.last() else {
            let warning = format_args!("`{action}` found no such message in flight");
            return recorder.warn(queue, None, warning);
        };

        let leader_due = match *action {
            Action::Delay { by, .. } => {
                for one in &copies {
                    let loss = one.cause.map(|cause| (one.handle.time + by, cause));
                    self.requeue(one, allowed(&self.system, one.due + by), loss);
                }
                (last.arrival.fate == Fate::Arrives).then(|| allowed(&self.system, last.due + by))
            }
            Action::Duplicate { .. } => {
                let header = hosts[usize::from(last.arrival.protocol)].header(last.arrival.slot);
                let arrival = Arrival { copy: header.packets, ..last.arrival };
                (header.in_flight, header.packets) = (header.in_flight + 1, header.packets + 1);
                let delay = network.duplicate_delay(&self.system, now, id, link.1);
                let due = if fifo { last.due } else { allowed(&self.system, now + delay) };
                self.engine.depart(&self.system, id, arrival, due, None);
                Some(due)
            }
            _ => {
                let loss = Some((now, Loss::Dropped));
                copies.iter().for_each(|one| self.requeue(one, one.due, loss));
                None
            }
        };
        // Under FIFO, the packets behind it must not arrive before it.
        if let Some(due) = leader_due.filter(|_| fifo) {
            self.engine.network.queue_up(link, due);
            behind.iter().filter(|one| one.due <= due).for_each(|one| self.requeue(one, due, None));
        }
    }

    /// Has a message arrive now. Under FIFO, one that is ahead of it arrives instead, and then this
    /// returns false.
    pub fn deliver(&mut self, hosts: &mut [Box<dyn Host>], id: MessageId, to: Pid) -> bool {
        let mut on_link = self.packets(hosts, id.from, to);
        on_link.retain(|one| one.cause != Some(Loss::Dropped));
        let Some(wanted) = on_link.iter().find(|one| one.id == id) else {
            let reason = self.why_not_in_flight(id, to, &on_link);
            self.engine.queue.miss_step(None, format!("cannot deliver {id} to {to}: {reason}"));
            return true;
        };
        let is_ahead = |one: &&Found| one.cause.is_none() && one.id.nth < id.nth;
        let ahead = on_link.iter().find(is_ahead).filter(|_| self.system.settings.fifo);
        let next = ahead.unwrap_or(wanted);
        self.unqueue(next);
        let Engine { queue, recorder, .. } = &mut self.engine;
        let arrival = Arrival { fate: Fate::Arrives, ..next.arrival };
        recorder.announce(&self.system, queue.now, next.id, arrival, queue.now, false);
        hosts[usize::from(arrival.protocol)].deliver_now(self, arrival);
        ahead.is_none()
    }

    fn why_not_in_flight(&self, id: MessageId, to: Pid, on_link: &[Found]) -> String {
        let (from, sent) = (id.from, self.processes[self.system.roster.known(id.from)].sent);
        let cause = match sent {
            0 => format!("{from} has sent nothing yet"),
            _ if id.nth > sent => {
                format!("the last message of {from} so far is #{}.{sent}", from.0)
            }
            _ => format!("it has arrived, is lost, or was not for {to}"),
        };
        match on_link {
            [] => format!("{cause}; nothing is in flight from {from} to {to}"),
            _ => {
                let ids = on_link.iter().map(|one| one.id).take(8).format(", ");
                format!("{cause}; in flight from {from} to {to}: {ids}")
            }
        }
    }

    /// The packets on one link, in the order in which they are due.
    fn packets(&mut self, hosts: &mut [Box<dyn Host>], from: Pid, to: Pid) -> Vec<Found> {
        let (Engine { queue, network, .. }, to) = (&mut self.engine, self.system.roster.known(to));
        let handles = queue.arrivals.find(&|one| one.to as usize == to && one.fate != Fate::Moved);
        let found = handles.into_iter().map(|handle| {
            let arrival = *queue.arrivals.get_mut(handle);
            let id = hosts[usize::from(arrival.protocol)].header(arrival.slot).id();
            let (due, cause) = network.losses.get(&arrival.order).copied().unzip();
            Found { handle, arrival, id, due: due.unwrap_or(handle.time), cause }
        });
        found.filter(|one| one.id.from == from).collect()
    }

    fn unqueue(&mut self, found: &Found) {
        self.engine.queue.arrivals.get_mut(found.handle).fate = Fate::Moved;
        self.engine.network.losses.remove(&found.arrival.order);
    }

    fn requeue(&mut self, found: &Found, due: Time, loss: Option<(Time, Loss)>) {
        self.unqueue(found);
        self.engine.depart(&self.system, found.id, found.arrival, due, loss);
    }

    /// Gives up on the faults whose message never came, and lets no more come.
    pub fn end_message_faults(&mut self) {
        let Engine { queue, network, recorder, .. } = &mut self.engine;
        (network.adversary, network.intercepts) = (None, false);
        let orders = sorted(network.orders.drain(), |(packet, _)| *packet);
        for action in orders.into_iter().flat_map(|(_, actions)| actions) {
            recorder.warn(queue, None, format_args!("`{action}` never matched a message"));
        }
        for (id, _) in sorted(network.crashes.drain(), |(id, _)| *id) {
            let warning = format_args!("the crash while sending {id} never matched a message");
            recorder.warn(queue, None, warning);
        }
    }
}
