//! The interface benchmark.

fn main() {}
