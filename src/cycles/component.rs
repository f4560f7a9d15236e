//! The three kinds of component that a config can name.

use std::ops::Range;
use std::rc::Rc;

use super::error::Result;
use super::inbox::Messages;
use super::network::Node;
use super::run::Task;
use super::sim::Sim;
use super::state::{Entry, Handle, Label, ProtocolId, State};
use super::store::Common;

/// What every node does once a cycle: `protocol.NAME` in a config.
///
/// The implementing type holds the parameters. What differs from node to node is in the stores
/// that it declares through [`Params`](super::Params), which the engine prefetches.
pub trait Protocol: 'static {
    /// One turn of `node`, which is up.
    fn step(&mut self, node: Node, sim: &mut Sim) -> Result;

    /// Whether the nodes take turns at all.
    fn is_cyclic(&self) -> bool {
        true
    }

    /// Takes the turns of all `nodes` at once, or returns `false` without taking any.
    ///
    /// It is offered when no other protocol is due, and must not change a result. The nodes are
    /// up, and must stay so.
    fn step_batch(&mut self, _nodes: &[Node], _sim: &mut Sim) -> bool {
        false
    }
}

/// A protocol that also receives messages, under the event engine.
///
/// Register it with [`event_protocol`](super::Registry::event_protocol). Its [`step`](Protocol::step)
/// runs on the ticks that a `CDScheduler` starts; if it has no use for them, it is not cyclic.
pub trait EventProtocol: Protocol {
    /// What [`Sim::send`] and [`Sim::schedule`] can bring it.
    type Message: 'static;

    /// Handles a message for `node`, which is up.
    fn receive(&mut self, node: Node, message: Self::Message, sim: &mut Sim) -> Result;

    /// Says that `message` comes next. One that points to other memory can [prefetch](super::prefetch) it.
    fn prefetch(_message: &Self::Message) {}

    /// The nodes that `message` names. Without this, dead nodes keep their memory for as long as
    /// any message is in flight, since it might name one of them.
    fn nodes_in(_message: &Self::Message) -> Option<Vec<Node>> {
        None
    }
}

/// A protocol that only holds state for others.
pub struct Passive;

impl Protocol for Passive {
    fn step(&mut self, _: Node, _: &mut Sim) -> Result {
        Ok(())
    }

    fn is_cyclic(&self) -> bool {
        false
    }
}

/// Something that acts on the whole network: once as `init.NAME`, or on a schedule as
/// `control.NAME`.
pub trait Control: 'static {
    /// Does the job. Write it as `async fn run`.
    ///
    /// There is no runtime and nothing runs meanwhile: `async` only lets a long loop pause at
    /// [`Sim::work`], so that the terminal can answer a key.
    fn run(&mut self, sim: &mut Sim) -> impl Future<Output = Result>;
}

/// Something that prepares a newcomer before it joins: `control.NAME.init.NAME` under churn.
pub trait NodeInitializer: 'static {
    /// Prepares `node`, which has no index yet.
    fn initialize(&mut self, node: Node, sim: &mut Sim) -> Result;
}

/// The control that passes every node through an initializer, in index order.
pub(super) struct EveryNode<I>(pub I);

impl<I: NodeInitializer> Control for EveryNode<I> {
    async fn run(&mut self, sim: &mut Sim) -> Result {
        let mut index = 0;
        while let Some(&node) = sim.network.nodes().get(index) {
            self.0.initialize(node, sim)?;
            index += 1;
            sim.work(1).await;
        }
        Ok(())
    }
}

/// A closure as a control. It captures its parameters, which spares it a struct that lists them.
pub(super) fn control(run: impl AsyncFnMut(&mut Sim) -> Result + 'static) -> impl Control {
    Closure(run)
}

/// The same for a node initializer.
pub(super) fn initializer(
    run: impl FnMut(Node, &mut Sim) -> Result + 'static,
) -> impl NodeInitializer {
    Closure(run)
}

/// The same for a protocol's turn.
pub(super) fn protocol(step: impl FnMut(Node, &mut Sim) -> Result + 'static) -> impl Protocol {
    Closure(step)
}

struct Closure<F>(F);

impl<F: FnMut(Node, &mut Sim) -> Result + 'static> Protocol for Closure<F> {
    fn step(&mut self, node: Node, sim: &mut Sim) -> Result {
        self.0(node, sim)
    }
}

impl<F: AsyncFnMut(&mut Sim) -> Result + 'static> Control for Closure<F> {
    fn run(&mut self, sim: &mut Sim) -> impl Future<Output = Result> {
        self.0(sim)
    }
}

impl<F: FnMut(Node, &mut Sim) -> Result + 'static> NodeInitializer for Closure<F> {
    fn initialize(&mut self, node: Node, sim: &mut Sim) -> Result {
        self.0(node, sim)
    }
}

type Initializers = [Box<dyn NodeInitializer>];

impl Sim {
    /// Adds a node in its initial state, after passing it through `initializers`.
    pub fn add_node(&mut self, initializers: &mut [Box<dyn NodeInitializer>]) -> Result<Node> {
        self.reserve(1)?;
        self.add_reserved_node(initializers)
    }

    /// The same for many, with room made for all first.
    pub(super) async fn add_nodes(
        &mut self,
        count: usize,
        initializers: &mut Initializers,
    ) -> Result {
        self.reserve(count)?;
        for _ in 0..count {
            self.add_reserved_node(initializers)?;
            self.work(1).await;
        }
        Ok(())
    }

    fn add_reserved_node(&mut self, initializers: &mut Initializers) -> Result<Node> {
        let node = self.network.create();
        self.state.stores().try_for_each(|store| store.create(node))?;
        initializers.iter_mut().try_for_each(|initializer| initializer.initialize(node, self))?;
        self.network.join(node);
        Ok(node)
    }
}

/// A component, with its key and the place of that key for errors.
pub(super) struct Named<C: ?Sized> {
    pub key: Rc<str>,
    pub place: String,
    pub it: Box<C>,
}

impl NodeInitializer for Named<dyn NodeInitializer> {
    fn initialize(&mut self, node: Node, sim: &mut Sim) -> Result {
        self.it.initialize(node, sim).map_err(|error| error.at(&self.place))
    }
}

impl Named<dyn AnyControl> {
    pub async fn run(&mut self, sim: &mut Sim) -> Result {
        sim.name = self.key.clone();
        self.it.start(sim).await.map_err(|error| error.at(&self.place))?;
        sim.work(1).await;
        Ok(())
    }
}

/// A [`Protocol`] or an [`EventProtocol`], in a form that can be boxed.
pub(super) trait AnyProtocol {
    fn is_cyclic(&self) -> bool;

    fn step(&mut self, node: Node, sim: &mut Sim) -> Result;

    fn step_batch(&mut self, _nodes: &[Node], _sim: &mut Sim) -> bool {
        false
    }

    /// Offers an inbox, if the protocol takes messages. Only then can there be any for it.
    fn open_inbox(&mut self, _id: ProtocolId, _state: &mut State) {}

    fn prefetch_message(&self, _slot: usize, _sim: &Sim) {}

    /// Takes the message out of `slot`, and hands it to `node` if that is up.
    fn deliver(&mut self, _node: Node, _slot: usize, _sim: &mut Sim) -> Result {
        Ok(())
    }

    /// Marks the slots of the nodes that its messages name. Says whether it knows them all.
    fn mark_nodes_in_flight(&self, _marks: &mut [bool], _sim: &Sim) -> bool {
        true
    }

    /// Gives a turn to each node at `indices` that is up. It is compiled for each protocol.
    fn take_turns(&mut self, indices: Range<usize>, sim: &mut Sim) -> Result {
        for index in indices {
            if let Some(&node) = sim.network.nodes().get(index)
                && sim.network.is_up(node)
            {
                sim.visit = index;
                self.step(node, sim)?;
            }
        }
        Ok(())
    }
}

impl<P: Protocol> AnyProtocol for P {
    fn is_cyclic(&self) -> bool {
        Protocol::is_cyclic(self)
    }

    #[inline(always)]
    fn step(&mut self, node: Node, sim: &mut Sim) -> Result {
        Protocol::step(self, node, sim)
    }

    fn step_batch(&mut self, nodes: &[Node], sim: &mut Sim) -> bool {
        Protocol::step_batch(self, nodes, sim)
    }
}

struct WithInbox<P: EventProtocol> {
    protocol: P,
    messages: Option<Handle<Messages<P::Message>>>,
}

impl<P: EventProtocol> WithInbox<P> {
    #[inline]
    fn messages(&self) -> Handle<Messages<P::Message>> {
        self.messages.expect("the inbox is opened when the protocol is built")
    }
}

impl<P: EventProtocol> AnyProtocol for WithInbox<P> {
    fn is_cyclic(&self) -> bool {
        Protocol::is_cyclic(&self.protocol)
    }

    fn step(&mut self, node: Node, sim: &mut Sim) -> Result {
        Protocol::step(&mut self.protocol, node, sim)
    }

    fn open_inbox(&mut self, id: ProtocolId, state: &mut State) {
        let messages: Messages<P::Message> = Common(Default::default());
        self.messages = Some(state.offer(id, Label::Inbox, Entry::private(messages)));
    }

    fn prefetch_message(&self, slot: usize, sim: &Sim) {
        sim.state[self.messages()].0.prefetch(slot, P::prefetch);
    }

    fn deliver(&mut self, node: Node, slot: usize, sim: &mut Sim) -> Result {
        let message = sim.state[self.messages()].0.remove(slot);
        if sim.network.is_up(node) { self.protocol.receive(node, message, sim) } else { Ok(()) }
    }

    fn mark_nodes_in_flight(&self, marks: &mut [bool], sim: &Sim) -> bool {
        let mut mark = |nodes: Vec<Node>| nodes.iter().for_each(|node| marks[node.slot()] = true);
        let mut messages = sim.state[self.messages()].0.iter();
        messages.all(|message| P::nodes_in(message).map(&mut mark).is_some())
    }
}

/// [`Control`] in a form that can be boxed.
pub(super) trait AnyControl {
    fn start<'a>(&'a mut self, sim: &'a mut Sim) -> Task<'a>;
}

impl<C: Control> AnyControl for C {
    fn start<'a>(&'a mut self, sim: &'a mut Sim) -> Task<'a> {
        Box::pin(self.run(sim))
    }
}

/// A component of any role, as a [resolver](super::Registry::resolver) returns it.
pub struct Component(pub(super) Boxed);

#[derive(strum::EnumDiscriminants)]
#[strum_discriminants(name(Role), vis(pub), doc = "Which of the three traits a config asks for.")]
#[strum_discriminants(derive(strum::Display), strum(serialize_all = "lowercase"))]
pub(super) enum Boxed {
    /// A [`Protocol`].
    Protocol(Box<dyn AnyProtocol>),
    /// A [`Control`], also where it serves as an initializer.
    Control(Box<dyn AnyControl>),
    /// A [`NodeInitializer`].
    #[strum_discriminants(strum(to_string = "node initializer"))]
    NodeInitializer(Box<dyn NodeInitializer>),
}

impl Component {
    /// Wraps a protocol.
    pub fn protocol(protocol: impl Protocol) -> Self {
        Self(Boxed::Protocol(Box::new(protocol)))
    }

    /// Wraps a protocol that receives messages.
    pub fn event_protocol(protocol: impl EventProtocol) -> Self {
        Self(Boxed::Protocol(Box::new(WithInbox { protocol, messages: None })))
    }

    /// Wraps a control.
    pub fn control(control: impl Control) -> Self {
        Self(Boxed::Control(Box::new(control)))
    }

    /// Wraps a node initializer.
    pub fn node_initializer(initializer: impl NodeInitializer) -> Self {
        Self(Boxed::NodeInitializer(Box::new(initializer)))
    }
}
