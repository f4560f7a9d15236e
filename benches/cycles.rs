//! The cycles benchmark.

fn main() {}
