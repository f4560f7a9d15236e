//! A run, written out for people and programs.

mod dot;
mod drawing;
mod figure;
mod format;
mod jsonl;
mod mermaid;
pub(crate) mod narration;
mod picture;
pub(crate) mod plot;
mod rerun;
mod shiviz;
mod strips;
mod text;

use std::io::{self, Write};
use std::sync::atomic::AtomicBool;

use regex::Regex;

pub(crate) use self::drawing::{Svg, Tikz};
pub use self::figure::{Figure, Part, Subject};
pub use self::format::Format;
use self::picture::{Filter, MAX_LANES, Picture};
pub use self::rerun::Outcome;
use self::rerun::Rerun;
use crate::diagram::{Causes, LogLine, View, Window};
pub use crate::diagram::{Spacing, Stamps};
use crate::history::{Cursor, History, Tail, kind_of};
use crate::lanes::{Record, Setup, Time};
use crate::text::suggestion;

/// What the pictures of a run show.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// Begin at this global time.
    pub from: Option<i64>,
    /// End as this global time begins, or just after it if it has a caption.
    pub to: Option<i64>,
    /// Leave out the messages of these kinds.
    pub hide: Vec<String>,
    /// Write a logical time at each event.
    pub stamps: Stamps,
    /// Space events by their time, or evenly by their order.
    pub spacing: Spacing,
    /// Draw text with nothing but ASCII.
    pub ascii: bool,
    /// What a drawing shows.
    pub figure: Figure,
}

impl Options {
    fn view(&self, history: &History, cursor: Cursor) -> io::Result<View> {
        if let Some(kind) = self.hide.iter().find(|kind| history.kinds().all(|seen| seen != *kind))
        {
            let nearest = suggestion(kind, history.kinds());
            return Err(io::Error::other(format!("--hide: no message is a {kind:?}{nearest}")));
        }
        let end = cursor.time;
        let start = Time(self.from.unwrap_or(0)).max(history.kept_since().min(end + -1));
        let mut view = View::new(history);
        (view.spacing, view.stamps, view.cursor) = (self.spacing, self.stamps, cursor);
        view.hidden.extend(self.hide.iter().cloned());
        let window = if self.to.is_some() { Window::between } else { Window::fitting };
        view.window = window(history, self.spacing, start..end);
        Ok(view)
    }

    fn check(&self, setup: &Setup, format: Format) -> io::Result<()> {
        let end = setup.settings().end().0.min(self.to.unwrap_or(i64::MAX));
        let is_plain = *self == (Self { ascii: self.ascii, to: self.to, ..Self::default() });
        let fault = if !format.is_drawing() && self.figure != Figure::default() {
            "--view, --without, --font-size and --reveal need --format svg or tikz"
        } else if self.figure.reveal.is_some() && self.figure.subject != Subject::Lanes {
            "--reveal needs --view lanes; the other views show the moment of --to"
        } else if !is_plain && !format.is_picture() && format != Format::Dot {
            "--from, --hide, --stamps and --spacing need --format text, flow, states, svg, tikz, mermaid or dot"
        } else if self.from.unwrap_or(0) >= end {
            &format!("--from must be before the end, which is at {end} ms")
        } else {
            return check_lanes(setup, format, &self.figure);
        };
        Err(io::Error::other(fault))
    }
}

/// Runs `setup` and writes it to `out`. What happened before a halt is written too.
///
/// A run that is too large for the format is refused with an error that names the limit.
pub fn run(setup: &Setup, format: Format, out: &mut dyn Write) -> io::Result<Outcome> {
    run_with(setup, format, &Options::default(), out)
}

/// [`run`], with a say in what a picture shows.
pub fn run_with(
    setup: &Setup,
    format: Format,
    options: &Options,
    out: &mut dyn Write,
) -> io::Result<Outcome> {
    options.check(setup, format)?;
    let until = options.to.map_or(Time::NEVER, |to| narration::end_at(setup, Time(to)));
    let rerun = Rerun { setup, until, records: None, is_cancelled: &AtomicBool::new(false) };
    if !format.is_picture() {
        return rerun.write(format, &mut |_| true, out);
    }
    let tail = match options.figure.subject {
        Subject::Lanes if format != Format::States => None,
        Subject::Lanes | Subject::States => Some(Tail::default()),
        Subject::Network => Some(Tail::with_packets()),
    };
    let (history, end, outcome) = rerun.record(tail, options.stamps != Stamps::Off)?;
    let mut view = options.view(&history, end)?;
    // These say what they leave out.
    if options.hide.is_empty() && (format == Format::Text || format.is_drawing()) {
        view.hide(setup.view());
    }
    let (history, figure, ascii) = (&history, &options.figure, options.ascii);
    let picture = Picture { history, view: &view, figure, ascii, outcome: &outcome };
    picture.write(format, &mut |_| true, out)
}

/// What the interface shows of a run, for its export key.
pub(crate) struct Shown {
    /// The run.
    pub setup: Setup,
    /// How far to write it. At time zero, that is to its end.
    pub view: View,
    /// Whether a picture shows only the view's window.
    pub is_zoomed: bool,
    /// Whether a picture in text has nothing but ASCII.
    pub ascii: bool,
    /// The lines of the log to write, unless the view hides their kind.
    pub filter: Option<Regex>,
    /// The record whose causes are all that the flow shows.
    pub causes_of: Option<u64>,
    /// What a drawing shows.
    pub figure: Figure,
}

impl Shown {
    /// Replays the run from zero and writes it, unless another thread cancels that.
    pub fn write(
        self,
        format: Format,
        is_cancelled: &AtomicBool,
        out: &mut dyn Write,
    ) -> io::Result<Outcome> {
        let Self { setup, mut view, filter, ascii, ref figure, .. } = self;
        check_lanes(&setup, format, figure)?;
        // Nobody wants a picture of the moment before anything has happened.
        let records = Some(view.cursor.records).filter(|records| *records > 0);
        let until = records.map_or(Time::NEVER, |_| view.cursor.time + 1);
        let rerun = Rerun { setup: &setup, until, records: None, is_cancelled };
        let mut line = String::new();
        let mut is_found = |record: &Record| {
            filter.as_ref().is_none_or(|regex| LogLine::matches(regex, record, &setup, &mut line))
        };
        if !format.is_picture() {
            let mut happened = 0..records.unwrap_or(u64::MAX);
            let mut keep = |record: &Record| {
                let is_hidden = |message| view.hidden.contains(&*kind_of(message));
                let mut is_shown =
                    || !record.what.message().is_some_and(is_hidden) && is_found(record);
                happened.next().is_some() && (format != Format::Log || is_shown())
            };
            let records = records.filter(|_| format == Format::Dot);
            return Rerun { records, ..rerun }.write(format, &mut keep, out);
        }
        let (history, end, outcome) = rerun.record(None, true)?;
        if records.is_none() {
            view.cursor = end;
        }
        if !self.is_zoomed || format == Format::Flow {
            let times = Time(0)..view.cursor.time.max(Time(1));
            view.window = Window::fitting(&history, view.spacing, times);
        }
        let history = &history;
        let causes = self.causes_of.filter(|origin| history.get(*origin).is_some());
        let causes = causes.map(|origin| Causes::of(history, origin));
        let mut passes = |index| {
            causes.as_ref().is_none_or(|causes| !causes.excludes(history, index))
                && is_found(&history.records[index])
        };
        let picture = Picture { history, view: &view, figure, ascii, outcome: &outcome };
        picture.write(format, &mut passes, out)
    }
}

fn check_lanes(setup: &Setup, format: Format, figure: &Figure) -> io::Result<()> {
    let lanes = setup.pids().len();
    let has_limit = matches!(format, Format::Text | Format::Mermaid | Format::Shiviz)
        || format == Format::Dot && setup.graph(setup.scenario().seed).is_none()
        || format.is_drawing() && figure.subject != Subject::Network;
    if lanes <= MAX_LANES || !has_limit {
        return Ok(());
    }
    Err(io::Error::other(format!(
        "{lanes} processes are over the limit of {MAX_LANES} for {}; jsonl and log have none",
        format.name()
    )))
}

impl Picture<'_> {
    /// Returns the outcome, with what the picture has to warn of.
    fn write(self, format: Format, passes: Filter, out: &mut dyn Write) -> io::Result<Outcome> {
        let mut outcome = self.outcome.clone();
        match format {
            Format::Text => self.write_lanes(out)?,
            Format::Flow => self.write_flow(passes, out)?,
            Format::States => outcome.warnings.extend(self.write_states(out)?),
            Format::Mermaid => self.write_mermaid(out)?,
            Format::Svg => outcome.warnings.extend(self.write_drawing(&Svg, out)?),
            _ => outcome.warnings.extend(self.write_drawing(&Tikz, out)?),
        }
        Ok(outcome)
    }
}
