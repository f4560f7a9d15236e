//! The formats that a run can be written in.

use strum::{EnumMessage, IntoStaticStr, VariantArray};

/// A way to write a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumMessage, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Format {
    /// One line for each thing that happened.
    Log,
    /// The final clocks and counts, as one JSON object.
    Summary,
    /// One JSON object for each thing that happened.
    Jsonl,
    /// The diagram, as text.
    Text,
    /// A row for each step: who sent what to whom, and what it changed.
    Flow,
    /// Every process's state at the end, as a table.
    States,
    /// A drawing, for a slide program or a browser.
    Svg,
    /// The same drawing, for LaTeX.
    Tikz,
    /// A Mermaid sequence diagram.
    Mermaid,
    /// The graph with its weights and marks, for Graphviz.
    Dot,
    /// A log for ShiViz.
    Shiviz,
}

impl Format {
    /// The extensions that fit a format. The first row of either is the one that it chooses.
    pub(crate) const EXTENSIONS: [(&str, Self); 13] = [
        ("log", Self::Log),
        ("svg", Self::Svg),
        ("tex", Self::Tikz),
        ("tikz", Self::Tikz),
        ("mmd", Self::Mermaid),
        ("mermaid", Self::Mermaid),
        ("dot", Self::Dot),
        ("gv", Self::Dot),
        ("json", Self::Summary),
        ("jsonl", Self::Jsonl),
        ("json", Self::Jsonl),
        ("jsonl", Self::Summary),
        ("ndjson", Self::Jsonl),
    ];

    /// As it is typed after `--format`.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The usual end of a file's name, without the dot.
    pub fn extension(self) -> &'static str {
        let other = if self == Self::Shiviz { "shiviz.log" } else { "txt" };
        Self::EXTENSIONS.iter().find(|(_, format)| *format == self).map_or(other, |row| row.0)
    }

    /// Whether it is a drawing, which a [`Figure`](super::Figure) describes.
    pub fn is_drawing(self) -> bool {
        matches!(self, Self::Svg | Self::Tikz)
    }

    /// Whether it shows a view of the trace.
    pub(super) fn is_picture(self) -> bool {
        !matches!(self, Self::Log | Self::Summary | Self::Jsonl | Self::Dot | Self::Shiviz)
    }
}
