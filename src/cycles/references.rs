//! What a protocol offers to the other components, and how they ask for it.

use std::any::TypeId;
use std::rc::Rc;

use super::config::list_items;
use super::inbox::Inbox;
use super::links::Links;
use super::params::{Need, Params};
use super::state::{Column, Entry, Field, Handle, Label, Linkable, ProtocolId, State, Stored};
use super::store::{Common, Numbers, PerNode, Store};
use super::transport::{SharedTransport, Transport, TransportId};
use crate::text::suggestion;

impl Params<'_> {
    /// Declares a reference to a protocol.
    pub fn protocol(&mut self, name: &str, about: &str) -> ProtocolId {
        let given = self.text(name).about(about);
        self.resolve(name, &given)
    }

    /// Declares a list of at least one protocol.
    pub fn protocols(&mut self, name: &str, about: &str) -> Vec<ProtocolId> {
        let given = self.text(name).about(about);
        let mut items: Vec<_> = list_items(&given).collect();
        if items.is_empty() {
            items.push(&given);
        }
        items.into_iter().map(|item| self.resolve(name, item)).collect()
    }

    /// The protocol that the config calls `protocol.NAME`.
    pub fn protocol_named(&self, name: &str) -> Option<ProtocolId> {
        self.builder.protocols.get_index_of(name).map(ProtocolId)
    }

    fn resolve(&mut self, name: &str, given: &str) -> ProtocolId {
        self.protocol_named(given).unwrap_or_else(|| {
            let cause = match self.builder.reader.config.get(&format!("protocol.{given}")) {
                Some(_) => format!("`include.protocol` leaves out `{given}`"),
                None => {
                    let nearest = suggestion(given, &self.builder.protocols);
                    format!("no protocol is called `{given}`{nearest}")
                }
            };
            self.reject(name, cause);
            ProtocolId::default()
        })
    }

    /// Declares a reference to a protocol that has links. Of a list, the first counts.
    pub fn links(&mut self, name: &str, about: &str) -> Linkable {
        let protocol = self.protocols(name, about)[0];
        self.need(name, protocol, Label::Links)
    }

    /// As [`links`](Self::links), for those of one type, such as [`Views`](super::Views).
    pub fn links_of<S: Links>(&mut self, name: &str, about: &str) -> Handle<S> {
        let protocol = self.protocols(name, about)[0];
        self.need(name, protocol, Label::Links)
    }

    /// Declares a reference to a protocol that [owns](Self::own_store) an `S`.
    pub fn store<S: Store>(&mut self, name: &str, about: &str) -> Handle<S> {
        let protocol = self.protocol(name, about);
        self.need(name, protocol, Label::Private(TypeId::of::<S>(), 0))
    }

    /// Declares a reference to a protocol that has the field `field`.
    pub fn field(&mut self, name: &str, field: &str, about: &str) -> Field {
        let protocol = self.protocol(name, about);
        self.need(name, protocol, Label::Field(field.into()))
    }

    /// Declares a reference `owner` to a protocol, and the `getter` or `setter` `name`, which
    /// names one of its fields: `load` or `getLoad`.
    pub(super) fn accessor(&mut self, owner: &str, name: &str, about: &str) -> Field {
        let (protocol, verb) = (self.protocol(owner, about), &name[..3]);
        let about = if verb == "get" { "Field to read" } else { "Field to set" };
        let given = self.text(name).or(format!("{verb}Value")).about(about);
        let bare = given.strip_prefix(verb).or(given.strip_prefix("is")).unwrap_or(&given);
        let loosely = |text: &str| text.replace('_', "").to_lowercase();
        let fields = || self.builder.state.fields().filter(|(owner, _)| *owner == protocol);
        let field = (fields().find(|(_, field)| *field == given))
            .or_else(|| fields().find(|(_, field)| loosely(field) == loosely(bare)))
            .map_or_else(|| bare.to_lowercase(), |(_, field)| field.into());
        self.need(if self.has(name) { name } else { owner }, protocol, Label::Field(field))
    }

    fn need<S: Stored + ?Sized>(
        &mut self,
        name: &str,
        protocol: ProtocolId,
        label: Label,
    ) -> Handle<S> {
        let is_met = |state: &State, protocol, label| state.find::<S>(protocol, label).is_some();
        self.builder.needs.push(Need {
            key: self.key(name),
            by: self.this_protocol(),
            protocol,
            label: label.clone(),
            is_met,
        });
        self.builder.state.expect(protocol, label)
    }

    /// The protocol that is being built.
    pub fn this_protocol(&self) -> ProtocolId {
        let name = self.name.strip_prefix("protocol.");
        name.and_then(|name| self.protocol_named(name)).unwrap_or(ProtocolId(usize::MAX))
    }

    /// Gives every node a number that others can read and set. Stock components use `value`.
    pub fn own_field(&mut self, name: &str, initial: f64) -> Column {
        self.own_numbers(name, PerNode::new(initial))
    }

    /// As [`own_field`](Self::own_field), for numbers that are kept in some other way.
    pub fn own_numbers<S: Numbers>(&mut self, name: &str, numbers: S) -> Handle<S> {
        self.offer(Label::Field(name.into()), Entry::Numbers(TypeId::of::<S>(), Box::new(numbers)))
    }

    /// Gives every node neighbours, which others can wire, use and observe.
    pub fn own_links<S: Links>(&mut self, links: S) -> Handle<S> {
        self.offer(Label::Links, Entry::Links(TypeId::of::<S>(), Box::new(links)))
    }

    /// Gives every node any other state, usually in a [`PerNode`].
    pub fn own_store<S: Store>(&mut self, store: S) -> Handle<S> {
        let label = self.builder.state.private_label::<S>(self.this_protocol());
        self.offer(label, Entry::private(store))
    }

    /// The address of the protocol that is being built, which must be an event protocol.
    pub fn own_inbox<M: 'static>(&mut self) -> Inbox<M> {
        self.inbox_of("", self.this_protocol())
    }

    /// Declares a reference to a protocol that receives `M`s.
    pub fn inbox<M: 'static>(&mut self, name: &str, about: &str) -> Inbox<M> {
        let protocol = self.protocol(name, about);
        self.inbox_of(name, protocol)
    }

    fn inbox_of<M: 'static>(&mut self, name: &str, protocol: ProtocolId) -> Inbox<M> {
        Inbox { protocol: protocol.0, messages: self.need(name, protocol, Label::Inbox) }
    }

    /// Makes the protocol that is being built a transport, which others can send through.
    pub fn own_transport(&mut self, transport: impl Transport) {
        let shared: SharedTransport = Common(Rc::new(transport));
        self.offer::<SharedTransport>(Label::Transport, Entry::private(shared));
    }

    /// Declares a reference to a protocol that is a transport.
    pub fn transport(&mut self, name: &str, about: &str) -> TransportId {
        let protocol = self.protocol(name, about);
        TransportId(self.need(name, protocol, Label::Transport))
    }

    fn offer<S>(&mut self, label: Label, entry: Entry) -> Handle<S> {
        let owner = self.this_protocol();
        self.builder.state.offer(owner, label, entry)
    }
}
