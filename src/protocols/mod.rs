//! The built-in algorithms.
