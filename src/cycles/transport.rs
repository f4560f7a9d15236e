//! How long a message takes, and whether it arrives.

use std::rc::Rc;

use super::error::Result;
use super::inbox::Inbox;
use super::network::Node;
use super::sim::Sim;
use super::state::Handle;
use super::store::Common;

/// A model of the wire, which a protocol offers with [`own_transport`](super::Params::own_transport).
pub trait Transport: 'static {
    /// The time that a message would take.
    fn latency(&self, from: Node, to: Node, sim: &mut Sim) -> Result<i64>;

    /// The time that the message now being sent takes, or `None` if it is lost.
    fn delay(&self, from: Node, to: Node, sim: &mut Sim) -> Result<Option<i64>> {
        self.latency(from, to, sim).map(Some)
    }
}

/// A transport as the state keeps it. It is shared, since it gets the whole [`Sim`] when it runs.
pub(super) type SharedTransport = Common<Rc<dyn Transport>>;

/// The [`Transport`] of some protocol.
#[derive(Clone, Copy)]
pub struct TransportId(pub(super) Handle<SharedTransport>);

impl Sim {
    /// Sends `message` to `inbox` on the node `to`. Neither node needs to be up.
    #[inline]
    pub fn send<M: 'static>(
        &mut self,
        transport: TransportId,
        from: Node,
        to: Node,
        inbox: Inbox<M>,
        message: M,
    ) -> Result {
        match self.delay(transport, from, to)? {
            Some(delay) => self.schedule(delay, to, inbox, message),
            None => Ok(()),
        }
    }

    /// Asks `transport` for its [latency](Transport::latency). A random one draws anew.
    pub fn latency(&mut self, transport: TransportId, from: Node, to: Node) -> Result<i64> {
        self.state[transport.0].0.clone().latency(from, to, self)
    }

    /// Asks `transport` for a message's [delay](Transport::delay), as one that wraps it does.
    #[inline]
    pub fn delay(&mut self, transport: TransportId, from: Node, to: Node) -> Result<Option<i64>> {
        self.state[transport.0].0.clone().delay(from, to, self)
    }
}
