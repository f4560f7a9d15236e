//! Finds the messages that overtook an earlier one on their link.

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use crate::lanes::{Action, Entry, Message, PacketId, Pid, Time, What};

pub(super) struct Overtaking {
    pub time: Time,
    to: Pid,
    fast: Rc<Message>,
    slow: Rc<Message>,
    slow_due: Time,
}

impl Overtaking {
    /// All of them in a trace, in the order in which they happened.
    pub fn find(trace: impl Iterator<Item = Entry>) -> Vec<Self> {
        let (mut in_flight, mut found) = (BTreeMap::new(), Vec::new());
        let key = |id: PacketId| (id.message.from, id.to, id.message.nth, id.copy);
        for entry in trace {
            let record = match entry {
                Entry::Packet(packet) => {
                    in_flight.insert(key(packet.id), packet);
                    continue;
                }
                Entry::Record(record) => record,
            };
            let (What::Receive { message, copy, .. } | What::Lose { message, copy, .. }, Some(to)) =
                (&record.what, record.pid())
            else {
                continue;
            };
            let id = message.envelope.id;
            in_flight.remove(&(id.from, to, id.nth, *copy));
            let earlier = in_flight.range((id.from, to, 0, 0)..(id.from, to, id.nth, 0));
            let last = earlier.map(|(_, packet)| packet).max_by_key(|packet| packet.due);
            if let (What::Receive { .. }, Some(slow)) = (&record.what, last)
                && slow.due >= record.time
            {
                let (fast, slow_due, slow) = (message.clone(), slow.due, slow.message.clone());
                found.push(Self { time: record.time, to, fast, slow, slow_due });
            }
        }
        found
    }

    /// The action that makes the fast message wait its turn.
    pub fn remedy(&self) -> Action {
        let (id, by) = (self.fast.envelope.id, self.slow_due - self.time + 1);
        Action::Delay { from: id.from, nth: id.nth, to: self.to, by }
    }
}

impl fmt::Display for Overtaking {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { time, to, fast, slow, .. } = self;
        let (fast_id, slow_id) = (fast.envelope.id, slow.envelope.id);
        write!(
            f,
            "At {time}, {fast_id} {:?} overtakes {slow_id} {:?} ",
            fast.payload, slow.payload
        )?;
        write!(f, "on the link from {} to {to}", fast_id.from)
    }
}
