//! The real program in a pseudo-terminal.

mod pty;
mod story;
mod terminal;
