//! A terminal simulator for learning and exploring distributed algorithms.
//!
//! There are two engines. [`lanes`] runs a few processes and records who said what to whom;
//! [`cycles`] runs gossip experiments on millions of nodes. To add an algorithm, implement one
//! of their traits and hand it to the [`cli`].

pub mod check;
pub mod cli;
pub mod cycles;
mod diagram;
pub mod explore;
pub mod export;
mod files;
pub mod grade;
pub mod graph;
mod history;
pub mod lanes;
mod library;
mod memory;
pub mod prefs;
pub mod protocol;
pub mod protocols;
pub mod scenario;
pub mod script;
mod sort;
#[cfg(test)]
mod tests;
mod text;
mod tui;
pub mod value;

pub use library::Library;
