//! Tests of algorithms.
