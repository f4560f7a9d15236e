//! Users' files: scenarios in RON, VS-Sim's `.dat`, and the bundled examples.

mod bundled;
mod source;

pub use bundled::{Example, examples};
pub use source::{Kind, Origin, Source};
