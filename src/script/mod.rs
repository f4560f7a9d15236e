//! Protocols and components written in Lua.
//!
//! A script runs in a sandbox that is safe and repeatable, behind the same traits as the built-in
//! protocols. `docs/lua.md` describes what it sees.

mod lanes;
mod sandbox;

pub use lanes::protocol;
