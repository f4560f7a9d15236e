//! The lane engine.
