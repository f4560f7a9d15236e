//! What is waiting to happen under the event engine.

use super::error::{Result, fail};
use super::heap::Heap;
use super::network::Node;

/// An event fits into 64 bits, with these for its protocol, its node and its slot.
const BITS: [u32; 3] = [7, 28, 27];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Control,
    Message,
    Tick,
}

#[derive(Clone, Copy)]
pub(super) struct QueuedEvent {
    pub kind: Kind,
    pub protocol: usize,
    pub node: Node,
    /// The control's position, the message's slot in its inbox, or the tick's spacing.
    pub slot: usize,
}

impl QueuedEvent {
    #[inline(always)]
    fn pack(self) -> Result<u64> {
        let parts = [self.protocol, self.node.slot(), self.slot].into_iter().zip(BITS);
        if parts.clone().any(|(part, bits)| part >> bits > 0) {
            return too_many(self.protocol);
        }
        Ok(parts.fold(self.kind as u64, |packed, (part, bits)| packed << bits | part as u64))
    }

    #[inline(always)]
    fn unpack(mut packed: u64) -> Self {
        let [slot, node, protocol] = [BITS[2], BITS[1], BITS[0]].map(|bits| {
            let part = packed & ((1 << bits) - 1);
            packed >>= bits;
            part as usize
        });
        let kind = [Kind::Control, Kind::Message, Kind::Tick, Kind::Tick][packed as usize];
        Self { kind, protocol, node: Node::in_slot(node), slot }
    }
}

#[cold]
fn too_many(protocol: usize) -> Result<u64> {
    if protocol >> BITS[0] > 0 {
        fail!("only the first {} protocols can get events", 1 << BITS[0]);
    }
    fail!("the limit is {} messages to a protocol, and {} nodes", 1 << BITS[2], 1 << BITS[1])
}

/// Events by time, and within one time by priority.
#[derive(Default)]
pub(super) struct Queue {
    pub priority_bits: u32,
    heap: Heap,
}

impl Queue {
    #[inline(always)]
    pub fn push(&mut self, time: i64, priority: usize, event: QueuedEvent) -> Result {
        self.heap.push((time as u64) << self.priority_bits | priority as u64, event.pack()?)
    }

    /// The next event and its time.
    #[inline(always)]
    pub fn first(&self) -> Option<(i64, QueuedEvent)> {
        let &[key, event] = self.heap.entries.first()?;
        Some(((key >> self.priority_bits) as i64, QueuedEvent::unpack(event)))
    }

    #[inline]
    pub fn remove_first(&mut self) {
        self.heap.remove_first();
    }

    /// The nodes that events are waiting for.
    pub fn nodes(&self) -> impl Iterator<Item = Node> {
        let events = self.heap.entries.iter().map(|&[_, event]| QueuedEvent::unpack(event));
        events.filter(|event| event.kind != Kind::Control).map(|event| event.node)
    }
}
