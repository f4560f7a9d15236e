//! A script behind the traits of the three roles.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use super::bridge::Bridge;
use super::events::Message;
use super::limits::GrowingLimits;
use crate::cycles::{
    Component, Control, Error, EventProtocol, Inbox, Node, NodeInitializer, Params, Protocol,
    Result, Role, Sim,
};
use crate::script::sandbox::{Builtin, Constant, Limits, Push, Sandbox, Script};

static RUNTIME: Builtin = Builtin::new(include_str!("runtime.lua"));

/// A turn in Lua takes about as long as this many built-in ones.
const TURN_UNITS: usize = 20;

/// Runs a file, which reads its parameters and defines what it does.
pub(super) fn read(script: &Arc<Script>, role: Role, p: &mut Params) -> Result<Component, String> {
    let limits = GrowingLimits::read(&mut p.global());
    let machine = p.shared(|| Machine::new(limits))?;
    let Machine { sandbox, bridge, .. } = &*machine;
    let name = p.name().to_owned();
    let (step, receive, run, initialize): (Option<_>, Option<_>, Option<_>, Option<_>) =
        bridge.params.lend(p, || sandbox.call((sandbox.load(script)?, name)))?;
    let scripted = |handler| Scripted { machine: machine.clone(), handler, receive: None };
    let lacks = |what| Err(script.locate(None, &format!("a {role} must define `{what}`")));
    match (role, receive) {
        (Role::Protocol, Some(receive)) => {
            sandbox.expect_old_garbage();
            let receive = Some((receive, p.own_inbox()));
            Ok(Component::event_protocol(Scripted { receive, ..scripted(step) }))
        }
        (Role::Protocol, _) if step.is_none() && (run.is_some() || initialize.is_some()) => {
            lacks("step")
        }
        (Role::Protocol, _) => Ok(Component::protocol(scripted(step))),
        (Role::Control, _) if run.is_none() => lacks("run"),
        (Role::Control, _) => Ok(Component::control(scripted(run))),
        (Role::NodeInitializer, _) if initialize.is_none() => lacks("initialize"),
        (Role::NodeInitializer, _) => Ok(Component::node_initializer(scripted(initialize))),
    }
}

/// The interpreter that all the scripts of one experiment run in, so that one can read what
/// another keeps on the nodes.
struct Machine {
    sandbox: Sandbox,
    bridge: Rc<Bridge>,
    limits: GrowingLimits,
    /// The most that the network has had.
    nodes: Cell<usize>,
}

impl Machine {
    fn new(limits: GrowingLimits) -> Result<Self, String> {
        let mut bridge = None;
        let sandbox = Sandbox::new(limits.for_turn(0), &RUNTIME, |lua, host| {
            Bridge::offer(lua, host).map(|offered| bridge = Some(offered))
        })?;
        Ok(Self { sandbox, bridge: bridge.expect("it was offered"), limits, nodes: Cell::new(0) })
    }

    #[inline]
    fn nodes(&self, sim: &Sim) -> usize {
        self.nodes.update(|most| most.max(sim.network.size()));
        self.nodes.get()
    }
}

struct Scripted {
    machine: Rc<Machine>,
    /// `step`, `run` or `initialize`. A protocol may have none.
    handler: Option<Constant>,
    receive: Option<(Constant, Inbox<Message>)>,
}

impl Scripted {
    #[inline]
    fn call(&self, limits: Limits, is_control: bool, call: impl Push, sim: &mut Sim) -> Result {
        let Machine { sandbox, bridge, .. } = &*self.machine;
        bridge.call.begin(is_control, limits);
        bridge.messages.own_inbox.set(self.receive.as_ref().map(|(_, inbox)| *inbox));
        bridge.sim.lend(sim, || sandbox.call_fast(limits, call)).map_err(Error::new)
    }

    /// Calls `handler`, if there is one, with `node` and `more`.
    #[inline]
    fn turn(
        &self,
        handler: Option<&Constant>,
        node: Node,
        more: impl Push,
        sim: &mut Sim,
    ) -> Result {
        let Some(handler) = handler else { return Ok(()) };
        let limits = self.machine.limits.for_turn(self.machine.nodes(sim));
        sim.charge(TURN_UNITS);
        self.call(limits, false, (handler, sim.network.id(node), more), sim)
    }
}

impl Protocol for Scripted {
    fn step(&mut self, node: Node, sim: &mut Sim) -> Result {
        self.turn(self.handler.as_ref(), node, (), sim)
    }

    fn is_cyclic(&self) -> bool {
        self.handler.is_some()
    }
}

impl EventProtocol for Scripted {
    type Message = Message;

    fn receive(&mut self, node: Node, message: Message, sim: &mut Sim) -> Result {
        let handler = self.receive.as_ref().filter(|_| !message.is_void);
        self.turn(handler.map(|(handler, _)| handler), node, &message.value, sim)
    }

    #[inline]
    fn prefetch(message: &Message) {
        message.value.prefetch();
    }

    /// Scripts know nodes by their ids.
    fn nodes_in(_: &Message) -> Option<Vec<Node>> {
        Some(Vec::new())
    }
}

impl Control for Scripted {
    async fn run(&mut self, sim: &mut Sim) -> Result {
        let limits = self.machine.limits.for_control(self.machine.nodes(sim));
        sim.charge(sim.network.size() * TURN_UNITS);
        self.call(limits, true, self.handler.as_ref(), sim)
    }
}

impl NodeInitializer for Scripted {
    fn initialize(&mut self, node: Node, sim: &mut Sim) -> Result {
        self.turn(self.handler.as_ref(), node, (), sim)
    }
}
