//! Users' files: scenarios in RON, VS-Sim's `.dat`, and the bundled examples.
//!
//! A [`Source`] is a file's bytes, and a [`Document`] is the scenario in it, open for editing:
//!
//! ```
//! use lanesim::scenario::{Document, Source};
//!
//! let registry = lanesim::protocols::registry();
//! let mut document = Document::open(Source::find("ping-pong")?, &registry)?;
//! document.scenario.assign("sim.seconds=90", &registry)?;
//!
//! assert_eq!(document.setup()?.settings().seconds, 90);
//! assert!(document.text().contains(r#""sim.seconds": 90"#));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod align;
mod bundled;
mod deserialize;
mod document;
mod error;
mod graph_files;
mod locate;
mod merge;
mod overrides;
mod paths;
mod read;
mod save;
mod scripts;
mod source;
pub(crate) mod syntax;
mod vs_sim;
mod write;

pub use bundled::{Example, Topic, examples};
pub use document::Document;
pub use error::Error;
pub use scripts::Needs;
pub use source::{Kind, Origin, Source};
