//! Scenario files: reading, editing, saving and importing them.

mod arbitrary;
mod editing;
mod fuzz;
mod import;
mod reading;
mod saving;
mod scripts;
mod vs_sim;

use std::path::Path;

use lanesim::protocols::registry;
use lanesim::scenario::{Document, Error, Origin, Source};

/// A file with every field and action of the first release.
const VERSION_1: &str = include_str!("saved/0.1.0/every-field.ron");

fn open_as(name: &str, bytes: impl AsRef<[u8]>) -> Result<Document, Error> {
    let source = Source { origin: Origin::File(name.into()), bytes: bytes.as_ref().into() };
    Document::open(source, &registry())
}

fn open(text: &str) -> Document {
    open_as("lab.ron", text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn load(path: &Path) -> Document {
    Document::open(Source::read(path).unwrap(), &registry()).unwrap()
}

/// The message that stops a file from running.
fn refusal(name: &str, bytes: impl AsRef<[u8]>) -> String {
    let setup = open_as(name, bytes).and_then(|document| document.setup());
    setup.err().expect("the file was accepted").to_string()
}
