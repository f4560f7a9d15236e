//! The `lanesim` program.

fn main() {}
