//! A view as a drawing, for a slide or a page.
//!
//! `lanes`, `states` and `network` lay shapes and texts out on a [`Sheet`]. A [`Painter`] writes
//! them as SVG or as TikZ.

mod figure;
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

pub use self::figure::{Figure, Part, Subject};
use self::shape::TYPE;
pub use self::shape::{Colour, Outline, Painter, Spot, Text};
pub use self::sheet::Sheet;
pub use self::svg::Svg;
pub use self::tikz::Tikz;
use crate::diagram::{Spacing, Stamps, View};
use crate::history::{History, shorten};

/// The widths that a page is tried at. The narrower it counts, the larger is its type.
const WIDTHS: [f64; 2] = [720.0, 960.0];
const WIDEST: f64 = 1280.0;
/// In points. Labels are rather left out than set in smaller type.
const SMALLEST_TYPE: f64 = 6.0;
/// Type that would leave less room than this makes the page wider.
const NARROWEST: f64 = 480.0;
/// In columns.
const MAX_TITLE: usize = 400;
/// Of a caption.
const MAX_LINES: usize = 40;

/// Returns what the user should be warned of.
pub(super) fn write(
    history: &History,
    view: &View,
    (title, figure): (&str, &Figure),
    painter: &'static dyn Painter,
    out: &mut dyn Write,
) -> io::Result<Vec<String>> {
    let table = (figure.subject == Subject::States).then(|| super::states::table(history, view));
    let draw = |width: f64, is_trial: bool| {
        let mut sheet = Sheet::new(painter, width);
        sheet.is_trial = is_trial;
        if figure.has(Part::Title) {
            heading(&mut sheet, history, view, title, figure.subject);
        }
        match figure.subject {
            Subject::Lanes => lanes::draw(&mut sheet, history, view, figure),
            Subject::States => {
                table.iter().flatten().for_each(|it| states::draw(&mut sheet, it, figure))
            }
            Subject::Network => network::draw(&mut sheet, history, view, figure),
        }
        // A caption might tell what belongs in the blanks.
        let has_caption = figure.has(Part::Title) && view.stamps != Stamps::Blank;
        let told = figure.reveal.map_or(view.cursor, |time| history.cursor_at(time + 1));
        if let Some(caption) = history.caption_at(told).filter(|_| has_caption) {
            sheet.bottom += 12.0;
            for line in caption.lines().take(MAX_LINES) {
                let line = shorten(line, MAX_TITLE);
                sheet.paragraph(Text::new(&line, Colour::Black));
            }
        }
        sheet
    };
    let zoom = figure.font_size.map(|points| points / TYPE);
    let widest = WIDEST.min(painter.page_width() * TYPE / SMALLEST_TYPE);
    let asked = zoom.map(|zoom| (painter.page_width() / zoom).max(NARROWEST));
    let (trials, last) = match asked {
        // A table is rather too wide for the page than torn apart.
        Some(width) if table.is_some() => {
            let wider = std::iter::successors(Some(width), |width| Some(1.1 * width));
            (wider.take_while(|width| *width < WIDEST).collect(), width.max(WIDEST))
        }
        Some(width) => (Vec::new(), width),
        None => (WIDTHS.to_vec(), widest),
    };
    let roomy = trials.into_iter().map(|width| draw(width, true)).find(|it| !it.is_crowded);
    let sheet = roomy.unwrap_or_else(|| draw(last, false));
    let mut warnings = sheet.warnings(zoom);
    warnings.extend(table.iter().flatten().flat_map(|it| super::states::warning(history, it)));
    sheet.finish(title, zoom, out)?;
    Ok(warnings)
}

fn heading(sheet: &mut Sheet, history: &History, view: &View, title: &str, subject: Subject) {
    let (setup, is_lanes) = (history.setup(), subject == Subject::Lanes);
    let stamps = match view.stamps {
        Stamps::Vector if setup.settings().vector_time => Some("vector times"),
        Stamps::Vector | Stamps::Lamport => Some("Lamport times"),
        _ => None,
    };
    let notes = [
        (!is_lanes).then(|| format!("at {}", view.cursor.time)),
        (!setup.protocols().is_empty()).then(|| format!("seed {}", setup.scenario().seed)),
        (is_lanes && view.spacing == Spacing::Order).then(|| "events spaced by their order".into()),
        stamps.filter(|_| is_lanes).map(str::to_owned),
        (subject != Subject::States && !view.hidden.is_empty())
            .then(|| format!("without {}", view.hidden.iter().format(", "))),
    ];
    let notes = notes.iter().flatten().join(" · ");
    let title = Text::new(title, Colour::Black).sized(26.0).bold();
    for text in [title, Text::new(&notes, Colour::Grey)] {
        if !text.content.is_empty() {
            let content = shorten(text.content, MAX_TITLE);
            sheet.paragraph(Text { content: &content, ..text });
            sheet.bottom += 4.0;
        }
    }
}
