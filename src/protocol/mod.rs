//! What an algorithm sees. Nothing here knows of queues, traces or the network.
//!
//! A handler of a [`Protocol`] is a function from a state and an [`Input`] to a state and
//! [`Effect`]s. The [lane engine](crate::lanes) is one caller, and a [`Harness`] another.

mod choices;
mod context;
mod cuts;
mod description;
mod dice;
mod effect;
mod faults;
mod handlers;
mod harness;
mod links;
mod pid;
mod powers;
mod process;
mod property;
mod settings;
mod system;
mod time;
mod uses;

pub(crate) use choices::{Choices, Draw, MAX_OUTCOMES};
pub(crate) use cuts::Cuts;
pub(crate) use description::Description;
pub use dice::Dice;
pub(crate) use dice::Family;
pub use effect::{Effect, Input};
pub(crate) use effect::{Effects, Untyped};
pub use faults::Faults;
pub(crate) use handlers::Test;
pub use handlers::{Context, Member, Property, Protocol, Verdict, View};
pub use harness::Harness;
pub use links::Neighbours;
pub(crate) use links::marked;
pub(crate) use pid::Roster;
pub use pid::{Pid, Role, Roles};
pub(crate) use powers::Judged;
pub use powers::Powers;
pub(crate) use process::Process;
pub use process::{ClockHistory, Envelope, Life, MessageId, TimerId, Vector};
pub use property::Memory;
pub(crate) use settings::MAX_PROCESSES;
pub use settings::{ProcessSettings, Settings};
pub(crate) use system::{Reader, System, find_var};
pub(crate) use time::{Clock, MAX_MILLIS};
pub use time::{LocalTime, Millis, Time};
pub(crate) use uses::Uses;
