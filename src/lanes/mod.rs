//! The lane engine: processes with clocks, exchanging messages over a faulty network.
//!
//! A run is a pure function of its [`Scenario`]. [`Setup`] checks the scenario, and a
//! [`Simulation`] jumps through it from event to event, leaving a trace of [`Record`]s.
//!
//! An algorithm is a [`Protocol`], and acts through its [`Context`]:
//!
//! ```
//! use lanesim::lanes::*;
//!
//! struct Countdown {
//!     from: i64,
//! }
//!
//! impl Protocol for Countdown {
//!     type State = ();
//!     type Message = i64;
//!     type Timer = ();
//!
//!     fn on_start(&self, _: &mut (), ctx: &mut Context<Self>) {
//!         ctx.broadcast(self.from);
//!     }
//!
//!     fn on_message(&self, _: &mut (), ctx: &mut Context<Self>, from: Pid, count: i64) {
//!         if count > 1 {
//!             ctx.send(from, count - 1);
//!         }
//!     }
//! }
//!
//! let mut registry = Registry::default();
//! registry.add(Definition::new("countdown", "Counts down in turns", |vars| Countdown {
//!     from: vars.int("from", 3).min(1).about("The first number"),
//! }));
//!
//! let mut scenario = Scenario::default();
//! scenario.events.extend([
//!     Event::new(When::Global(0), [], Action::Activate("countdown".into(), Role::Peer)),
//!     Event::new(When::Global(0), [Pid(1)], Action::Start("countdown".into())),
//! ]);
//!
//! let mut simulation = Simulation::new(&Setup::new(scenario, &registry)?)?;
//! simulation.run()?;
//! assert_eq!(simulation.process(Pid(2)).unwrap().received, 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod actions;
mod agenda;
mod alarms;
mod counts;
mod delivery;
mod drawing;
mod editing;
mod effects;
mod engine;
mod event;
mod host;
mod inspect;
mod judged;
mod log;
mod message_actions;
mod network;
mod notices;
mod preview;
mod queue;
mod recorder;
mod registry;
mod run;
mod scenario;
mod schedule;
mod setup;
mod shared;
mod simulation;
mod stepper;
mod store;
mod tester;
mod topology;
mod trace;
mod triggers;
mod validate;
mod weighing;
mod wheel;

pub(crate) use event::split_request;
pub use event::{Action, ActionKind, Event, When};
pub use inspect::{PendingTimer, ProcessView, ProtocolView, Summary};
pub(crate) use network::{AddFault, Adversary, Luck};
pub use registry::{Definition, Needs, Registry, RequestKind};
pub use scenario::{Edge, Scenario};
pub use setup::Setup;
pub use shared::Shared;
pub use simulation::Simulation;
pub(crate) use stepper::{
    Actions, Call, Case, Erased, Finding, Payload, Saved, Sent, Stepper, Typed, cast,
};
pub use tester::{Activity, Claim};
pub use trace::{
    Clocks, Course, Entry, Halt, Loss, Message, Packet, PacketId, Record, Violation, What,
};
pub use validate::{Place, Problem};

pub use crate::graph::Weight;
pub use crate::protocol::*;
pub use crate::{notation, require};
