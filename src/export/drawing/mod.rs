//! A view as a drawing, for a slide or a page.
//!
//! `lanes`, `states` and `network` lay shapes and texts out on a [`Sheet`]. A [`Painter`] writes
//! them as SVG or as TikZ.

mod labels;
mod lanes;
mod network;
mod shape;
mod sheet;
mod signs;
mod states;
mod strip;
mod svg;
mod tex;
mod tikz;

use std::io::{self, Write};

use itertools::Itertools;

use self::shape::TYPE;
pub use self::shape::{Colour, Outline, Painter, Spot, Text};
pub use self::sheet::Sheet;
pub use self::svg::Svg;
pub use self::tikz::Tikz;
use super::figure::{Part, Subject};
use super::picture::{MAX_TITLE, Picture};
use crate::diagram::{Spacing, Stamps, States};
use crate::history::shorten;

/// The widths that a page is tried at. The narrower it counts, the larger is its type.
const WIDTHS: [f64; 2] = [720.0, 960.0];
const WIDEST: f64 = 1280.0;
/// In points. Labels are rather left out than set in smaller type.
const SMALLEST_TYPE: f64 = 6.0;
/// Type that would leave less room than this makes the page wider.
const NARROWEST: f64 = 480.0;
/// Of a caption.
const MAX_LINES: usize = 40;

impl Picture<'_> {
    /// Returns what the user should be warned of.
    pub fn write_drawing(
        self,
        painter: &'static dyn Painter,
        out: &mut dyn Write,
    ) -> io::Result<Vec<String>> {
        let (has_table, mut tables) = (self.figure.subject == Subject::States, Vec::new());
        let mut keep = |table| {
            tables.push(table);
            Ok(())
        };
        let missing = if has_table { self.tables(&mut keep)? } else { None };
        let zoom = self.figure.font_size.map(|points| points / TYPE);
        let widest = WIDEST.min(painter.page_width() * TYPE / SMALLEST_TYPE);
        let (trials, last) = match zoom.map(|zoom| (painter.page_width() / zoom).max(NARROWEST)) {
            // A table is rather too wide for the page than torn apart.
            Some(width) if has_table => {
                let wider = std::iter::successors(Some(width), |width| Some(1.1 * width));
                (wider.take_while(|width| *width < WIDEST).collect(), width.max(WIDEST))
            }
            Some(width) => (Vec::new(), width),
            None => (WIDTHS.to_vec(), widest),
        };
        let draw = |width, is_trial| self.draw(Sheet::new(painter, width), is_trial, &tables);
        let roomy = trials.into_iter().map(|width| draw(width, true)).find(|it| !it.is_crowded);
        let sheet = roomy.unwrap_or_else(|| draw(last, false));
        let warnings = sheet.warnings(zoom).into_iter().chain(missing).collect();
        sheet.finish(&self.typeset_title(), zoom, out).map(|()| warnings)
    }

    fn draw(self, mut sheet: Sheet, is_trial: bool, tables: &[States]) -> Sheet {
        let Self { history, view, figure, .. } = self;
        sheet.is_trial = is_trial;
        if figure.has(Part::Title) {
            self.draw_heading(&mut sheet);
        }
        match figure.subject {
            Subject::Lanes => lanes::draw(&mut sheet, history, view, figure),
            Subject::States => tables.iter().for_each(|it| states::draw(&mut sheet, it, figure)),
            Subject::Network => network::draw(&mut sheet, history, view, figure),
        }
        // A caption might tell what belongs in the blanks.
        let has_caption = figure.has(Part::Title) && view.stamps != Stamps::Blank;
        let told = figure.reveal.map_or(view.cursor, |time| history.cursor_at(time + 1));
        if let Some(caption) = history.caption_at(told).filter(|_| has_caption) {
            sheet.bottom += 12.0;
            for line in caption.lines().take(MAX_LINES) {
                sheet.paragraph(Text::new(&shorten(line, MAX_TITLE), Colour::Black));
            }
        }
        sheet
    }

    fn draw_heading(self, sheet: &mut Sheet) {
        let (setup, view, subject) = (self.history.setup(), self.view, self.figure.subject);
        let is_lanes = subject == Subject::Lanes;
        let stamps = match view.stamps {
            Stamps::Vector if setup.settings().vector_time => Some("vector times"),
            Stamps::Vector | Stamps::Lamport => Some("Lamport times"),
            _ => None,
        };
        let notes = [
            (!is_lanes).then(|| format!("at {}", view.cursor.time)),
            (!setup.protocols().is_empty()).then(|| format!("seed {}", setup.scenario().seed)),
            (is_lanes && view.spacing == Spacing::Order)
                .then(|| "events spaced by their order".into()),
            stamps.filter(|_| is_lanes).map(str::to_owned),
            (subject != Subject::States && !view.hidden.is_empty())
                .then(|| format!("without {}", view.hidden.iter().format(", "))),
        ];
        let (title, notes) =
            (self.typeset_title(), shorten(notes.iter().flatten().format(" · "), MAX_TITLE));
        let texts =
            [Text::new(&title, Colour::Black).sized(26.0).bold(), Text::new(&notes, Colour::Grey)];
        for text in texts.into_iter().filter(|text| !text.content.is_empty()) {
            sheet.paragraph(text);
            sheet.bottom += 4.0;
        }
    }
}
