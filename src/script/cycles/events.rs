//! Messages under the event engine. They stay in the interpreter while they travel.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use mlua::Lua;

use super::lent::Running;
use super::nodes::{known, node};
use crate::cycles::{Inbox, Node, Sim, TransportId};
use crate::script::sandbox::{Api, Error, Kept, Result, Roots, Slot, charge};

/// Those of one call must fit in the queue's memory.
const MESSAGE_INSTRUCTIONS: usize = 40;

/// The messages in flight, and where they can go.
pub(super) struct Messages {
    roots: Rc<Roots>,
    /// That of the protocol which is running.
    pub own_inbox: Cell<Option<Inbox<Message>>>,
    /// By the key that names the protocol.
    pub inboxes: RefCell<HashMap<Vec<u8>, Inbox<Message>>>,
}

pub(super) struct Message {
    pub value: Kept,
    /// For a node that the engine has forgotten. It goes to another, so that the draws stay the same.
    pub is_void: bool,
}

impl Messages {
    pub fn new(lua: &Lua) -> Result<Self> {
        let (own_inbox, inboxes) = Default::default();
        Ok(Self { roots: Roots::new(lua)?, own_inbox, inboxes })
    }

    #[inline]
    fn keep(&self, value: Slot, is_void: bool) -> Result<Message> {
        charge(MESSAGE_INSTRUCTIONS)?;
        Ok(Message { value: self.roots.keep(value), is_void })
    }

    #[inline]
    fn inbox(&self, given: Slot) -> Result<Inbox<Message>> {
        if given.is_nil() {
            return self.own_inbox.get().ok_or_else(|| {
                Error::runtime(
                    "the message has nowhere to go: define `receive` in this protocol, \
                     or add another's `params:inbox(key)` as the last argument",
                )
            });
        }
        let named = given.text().and_then(|key| self.inboxes.borrow().get(key).copied());
        named.ok_or_else(|| given.expected("what `params:inbox` returned"))
    }
}

/// The node that a message to `id` goes to, and whether that only stands in for it.
#[inline]
fn receiver(id: Slot, sim: &Sim) -> Result<Option<(Node, bool)>> {
    match known(id, sim)? {
        Some(node) => Ok(Some((node, false))),
        None if id.whole().is_some_and(|id| sim.network.has_had(id as u64)) => {
            Ok(sim.network.nodes().first().map(|other| (*other, true)))
        }
        None => Err(id.expected("a node that there is or was")),
    }
}

/// `sim:schedule`.
pub(super) fn offer(api: &Api<Running>, messages: &Rc<Messages>) -> Result<()> {
    let messages = messages.clone();
    api.method("schedule", move |sim, call| {
        let (delay, inbox) = (call.argument(1).integer()?, messages.inbox(call.argument(4))?);
        let Some((node, is_void)) = receiver(call.argument(2), sim)? else { return Ok(()) };
        let message = messages.keep(call.argument(3), is_void)?;
        sim.schedule(delay, node, inbox, message).map_err(Error::runtime)
    })
}

/// The methods of a transport.
pub(super) fn offer_transport(
    api: &Api<Running>,
    messages: &Rc<Messages>,
    transport: TransportId,
) -> Result<()> {
    let messages = messages.clone();
    api.method("send", move |sim, call| {
        let (from, inbox) = (node(call.argument(1), sim)?, messages.inbox(call.argument(4))?);
        let Some((to, is_void)) = receiver(call.argument(2), sim)? else { return Ok(()) };
        let message = messages.keep(call.argument(3), is_void)?;
        sim.send(transport, from, to, inbox, message).map_err(Error::runtime)
    })?;
    api.method("latency", move |sim, call| {
        let from = node(call.argument(1), sim)?;
        let to = receiver(call.argument(2), sim)?.map_or(from, |(to, _)| to);
        sim.latency(transport, from, to).map_err(Error::runtime)
    })
}
