//! Running a scenario for the sake of an export.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::format::Format;
use super::{dot, jsonl, shiviz};
use crate::history::{Cursor, History, Tail};
use crate::lanes::{Entry, Halt, Record, Setup, Simulation, Time, Violation, What};

/// Few enough for the trace to stay in the cache until it is written.
const STEPS_PER_TURN: u64 = 256;

/// Says whether a record gets a line.
type Keep<'a> = &'a mut dyn FnMut(&Record) -> bool;

/// How an exported run ended.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// The properties that it broke.
    pub violations: Vec<Violation>,
    /// Why it stopped early, if it did.
    pub halt: Option<Halt>,
    /// What the picture lacks, or shows otherwise than was asked.
    pub warnings: Vec<String>,
    /// Whether it was saved for breaking a property, and has ended without breaking any.
    pub is_mended: bool,
}

/// A run from zero up to `until`, or to its end or halt if that comes first.
#[derive(Clone, Copy)]
pub struct Rerun<'a> {
    pub setup: &'a Setup,
    pub until: Time,
    /// It also ends with the step that has made so many records.
    pub records: Option<u64>,
    pub is_cancelled: &'a AtomicBool,
}

impl Rerun<'_> {
    /// Gives the history, with a cursor at its end. With a `tail`, it is only fit for that moment.
    pub fn record(
        self,
        mut tail: Option<Tail>,
        needs_vectors: bool,
    ) -> io::Result<(History, Cursor, Outcome)> {
        let mut history = History::new(self.setup);
        let (_, outcome) = self.drive(Simulation::traced(self.setup), &mut |mut entry| {
            // Among many processes, these are most of a history.
            if let Entry::Record(record) = &mut entry
                && !needs_vectors
                && let (What::Receive { .. }, Some(clocks)) = (&record.what, &mut record.clocks)
            {
                clocks.vector = None;
            }
            match &mut tail {
                Some(tail) => tail.push(entry, &mut history),
                None => history.push(entry),
            }
            Ok(())
        })?;
        tail.into_iter().for_each(|tail| tail.finish(&mut history));
        let end = self.until.min(self.setup.settings().end());
        let end = outcome.halt.as_ref().map_or(end, |halt| halt.time + 1);
        let end = Cursor { time: end, records: history.indices().end };
        Ok((history, end, outcome))
    }

    /// Writes a format that needs no history.
    pub fn write(self, format: Format, keep: Keep, out: &mut dyn Write) -> io::Result<Outcome> {
        if matches!(format, Format::Summary | Format::Dot) {
            return self.finish(format, out);
        }
        let mut shiviz =
            (format == Format::Shiviz).then(|| shiviz::Log::begin(self.setup, out)).transpose()?;
        let (mut text, mut json) = (String::new(), Vec::new());
        let mut sink = |entry| {
            let Entry::Record(record) = entry else { return Ok(()) };
            text.clear();
            if !keep(&record) {
                return Ok(());
            } else if let Some(shiviz) = &mut shiviz {
                shiviz.write(&record, &mut text)?;
            } else if format == Format::Jsonl {
                json.clear();
                jsonl::write(&record, &mut json)?;
                return out.write_all(&json);
            } else {
                record.write_line(&mut text);
                text.push('\n');
            }
            out.write_all(text.as_bytes())
        };
        Ok(self.drive(Simulation::traced(self.setup), &mut sink)?.1)
    }

    /// Writes the summary or the graph.
    fn finish(self, format: Format, out: &mut dyn Write) -> io::Result<Outcome> {
        let start = if self.records.is_some() { Simulation::traced } else { Simulation::new };
        let (simulation, outcome) = self.drive(start(self.setup), &mut |_| Ok(()))?;
        let Some(simulation) = simulation else { return Ok(outcome) };
        // Many tiny writes are much quicker into a buffer of a known type.
        let mut out = io::BufWriter::new(out);
        if format == Format::Dot {
            dot::write(&simulation, &mut out)?;
        } else {
            serde_json::to_writer(&mut out, &simulation.summary())?;
            writeln!(out)?;
        }
        out.flush().map(|()| outcome)
    }

    /// Hands `sink` the trace as it grows.
    fn drive(
        self,
        simulation: Result<Simulation, Halt>,
        sink: &mut dyn FnMut(Entry) -> io::Result<()>,
    ) -> io::Result<(Option<Simulation>, Outcome)> {
        let mut simulation = match simulation {
            Ok(simulation) => simulation,
            Err(halt) => return Ok((None, Outcome { halt: Some(halt), ..Outcome::default() })),
        };
        let (most, mut made) = (self.records.unwrap_or(u64::MAX), 0);
        let steps = if self.records.is_some() { 1 } else { STEPS_PER_TURN };
        let ended = simulation.drive(self.until, steps, |simulation| {
            if self.is_cancelled.load(Relaxed) {
                return Some(Err(io::Error::other("cancelled")));
            }
            let written = simulation.take_trace().try_for_each(|entry| {
                made += u64::from(matches!(entry, Entry::Record(_)));
                sink(entry)
            });
            (written.is_err() || made >= most).then_some(written)
        });
        let halt = match ended {
            Ok(Some(Err(error))) => return Err(error),
            ended => ended.err(),
        };
        let violations = simulation.violations().to_vec();
        let is_unbroken = self.setup.view().opens_at_violation && violations.is_empty();
        let is_mended = is_unbroken && simulation.is_over() && halt.is_none();
        let has_missed_step = is_unbroken && halt.as_ref().is_some_and(|halt| halt.is_missed_step);
        let mut warnings = Vec::new();
        let mut warn =
            |change| warnings.push(format!("this run was saved for breaking a property, {change}"));
        if has_missed_step {
            warn("but the protocol no longer takes its steps; search again to test a change");
        } else if is_mended && self.setup.settings().skipped_properties.is_empty() {
            warn("and now breaks none");
        } else if is_mended {
            warn("and now breaks none, but for any in `sim.properties.skip`");
        }
        Ok((Some(simulation), Outcome { violations, halt, warnings, is_mended }))
    }
}
