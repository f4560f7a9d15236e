//! The lua benchmark.

fn main() {}
