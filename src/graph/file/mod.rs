//! Graphs in other programs' files: Graphviz's DOT, and lists of edges as networkx writes them.

mod attributes;
mod dot;
mod draft;
mod edge_list;
mod fields;
mod first_line;
mod tokens;

use draft::Draft;
pub use draft::{DirectedEdges, Flaw, GraphFile};

impl GraphFile {
    /// Reads `text`, whose format is told by its first word.
    pub fn parse(text: &str) -> Result<Self, Flaw> {
        read(&with_line_feeds(text))?.finish()
    }
}

impl DirectedEdges {
    /// Reads the same formats as [`GraphFile::parse`].
    pub fn parse(text: &str) -> Result<Self, Flaw> {
        read(&with_line_feeds(text))?.directed()
    }
}

fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

fn read(text: &str) -> Result<Draft<'_>, Flaw> {
    let start = text.trim_start();
    if start.starts_with(['<', '{', '[', '*']) || start.starts_with("graph [") {
        let message = "this is neither DOT nor a list of edges; networkx can convert it \
            with `write_edgelist`";
        return Err(Flaw { line: None, message: message.into() });
    }
    if dot::is_dot(text) { dot::read(text) } else { edge_list::read(text) }
}

#[cfg(test)]
mod tests;
