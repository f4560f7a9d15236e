//! The search for bugs.
