//! Tests of diagram.
