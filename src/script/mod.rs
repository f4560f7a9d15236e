//! Protocols and components written in Lua, and protocols that are programs in any language.
//!
//! A script runs in a sandbox that is safe and repeatable, behind the same traits as the built-in
//! protocols. `docs/lua.md` describes what it sees. A program is a child process, which runs
//! only with the user's [`Trust`].

mod checks;
mod cycles;
mod declaration;
mod lanes;
mod program;
mod sandbox;

pub use cycles::add_components;
pub(crate) use declaration::check_name;
pub use lanes::{protocol, protocol_in};
pub(crate) use program::Prefetcher;
pub use program::{Launch, PYTHON, is_program, program};
pub use sandbox::{Folder, interrupt_when, module_file};

pub use crate::files::Trust;

/// The API as annotations for the Lua language server, which editors use to complete and check.
pub const ANNOTATIONS: &str = include_str!("lanesim.d.lua");
