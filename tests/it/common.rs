//! Tests of common.
