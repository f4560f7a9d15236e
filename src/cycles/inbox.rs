//! Messages on their way to a protocol.

use super::error::Result;
use super::memory::Slots;
use super::network::Node;
use super::queue::{Kind, QueuedEvent};
use super::sim::Sim;
use super::state::Handle;
use super::store::Common;

/// The messages that are in flight to one protocol, unboxed.
pub(super) type Messages<M> = Common<Slots<M>>;

/// The address of an [`EventProtocol`](super::EventProtocol) whose messages are `M`s.
pub struct Inbox<M> {
    pub(super) protocol: usize,
    pub(super) messages: Handle<Messages<M>>,
}

impl<M> Clone for Inbox<M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M> Copy for Inbox<M> {}

impl Sim {
    /// Has `node` receive `message` after `delay`, if it is up then: `EDSimulator.add`.
    ///
    /// It draws a priority, unless the time is at or after the end, which drops the message.
    #[inline]
    pub fn schedule<M: 'static>(
        &mut self,
        delay: i64,
        node: Node,
        inbox: Inbox<M>,
        message: M,
    ) -> Result {
        let Some(priority) = self.draw_priority(delay)? else { return Ok(()) };
        let slot = self.state[inbox.messages].0.insert(message)?;
        let event = QueuedEvent { kind: Kind::Message, protocol: inbox.protocol, node, slot };
        self.queue.push(self.time + delay, priority, event)
    }
}
