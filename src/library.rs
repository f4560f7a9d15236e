//! What the program can run.

use crate::{cycles, lanes, protocols};

/// The protocols and components that files can name. The default has all the built-in ones.
#[derive(Clone)]
pub struct Library {
    /// For scenarios.
    pub protocols: lanes::Registry,
    /// For experiments.
    pub components: cycles::Registry,
}

impl Default for Library {
    fn default() -> Self {
        Self { protocols: protocols::registry(), components: cycles::Registry::stock() }
    }
}
