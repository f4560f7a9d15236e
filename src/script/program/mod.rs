//! Protocols that are programs: child processes that speak the lines of `docs/wire.md`.
//!
//! The engine owns the state, so a program's reply is a function of what it has been told. That is
//! why replies can be remembered (`memo`), fetched ahead of time (`batch`, `prefetch`) and put to
//! the test (`conversation`), and why any child can serve any process of any run.

mod batch;
mod child;
mod context;
mod conversation;
mod declared;
mod json;
mod launch;
mod memo;
mod pool;
mod prefetch;
mod properties;
mod record;
mod reply;
mod run;
mod stepper;

use std::sync::Arc;

pub use self::launch::{Launch, is_program};
use self::pool::Program;
pub(crate) use self::prefetch::Prefetcher;
use self::run::Run;
use self::stepper::ProgramStepper;
use crate::lanes::Definition;
use crate::prefs::Vars;

/// The Python side, which is also what an editor needs to complete and check a protocol.
pub const PYTHON: &str = launch::RUNTIME;

/// Starts a program, and returns the protocol that it declares. Its children end with that.
pub fn program(launch: Launch) -> Result<Definition, String> {
    let program = Arc::new(Program::start(launch)?);
    let each_run = program.clone();
    let definition = program.declared.declaration.definition(move |prefs| {
        let run = Run::begin(&each_run, prefs);
        Ok(move |vars: &mut Vars| run.configure(vars))
    });
    Ok(definition.stepped_by(move |prefs, system, index| {
        Ok(Box::new(ProgramStepper::new(Run::begin(&program, prefs), system, index)))
    }))
}

#[cfg(test)]
mod tests;
