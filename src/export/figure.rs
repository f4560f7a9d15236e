//! The choices that a user has about a drawing.

use strum::{EnumMessage, IntoStaticStr, VariantArray};

use crate::lanes::Time;

/// What a drawing in SVG or TikZ shows, and how large.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Figure {
    /// Which view of the run.
    pub subject: Subject,
    /// What it leaves out.
    pub without: Vec<Part>,
    /// The size of its type in points. Without one, the type is as large as there is room for.
    pub font_size: Option<f64>,
    /// The lanes show only what has happened by this time, in the place that it has among the rest.
    pub reveal: Option<Time>,
}

/// A view that can be drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumMessage, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Subject {
    /// A line for each process, and an arrow for each message.
    #[default]
    Lanes,
    /// Every process's state at the end, as a table.
    States,
    /// The processes, their links and the messages in flight at the end.
    Network,
}

/// What a drawing can do without.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumMessage, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Part {
    /// The title, with the seed and the caption.
    Title,
    /// The times above the lanes.
    Axis,
    /// The statuses and clocks to the right of the lanes, or beside the network's processes.
    Margin,
    /// What the colours and shapes mean.
    Legend,
}

impl Figure {
    /// Reads a size of type, such as `9` or `10.5pt`.
    pub fn parse_font_size(text: &str) -> Result<f64, String> {
        let size = text.trim().trim_end_matches("pt").trim_end().parse().ok();
        size.filter(|size| (4.0..=72.0).contains(size))
            .ok_or_else(|| format!("expected 4 to 72 points{}", crate::text::slip(text)))
    }

    /// Leaves `part` out, or takes it in again.
    pub fn switch(&mut self, part: Part) {
        if self.without.extract_if(.., |other| *other == part).count() == 0 {
            self.without.push(part);
        }
    }

    /// Whether `part` is drawn.
    pub fn has(&self, part: Part) -> bool {
        !self.without.contains(&part)
    }
}
