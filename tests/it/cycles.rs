//! Tests of cycles.
