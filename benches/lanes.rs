//! The lanes benchmark.

fn main() {}
