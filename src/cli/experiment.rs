//! `lanesim run` for an experiment.

use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use eyre::{Result, WrapErr, ensure};
use itertools::Either::{self, Left, Right};
use strum::{EnumMessage, IntoStaticStr, VariantArray};

use super::args::Overrides;
use super::output::Output;
use super::pipe::Unread;
use super::status::tell;
use super::table::{self, number_cell, text_cell};
use crate::cycles::{Event, Experiment, Record, Snapshot};
use crate::scenario::Source;
use crate::text::printable;
use crate::{Library, files};

/// Often enough to watch a slow run, and too rarely to slow down a fast one.
const FLUSH_INTERVAL: Duration = Duration::from_millis(50);

pub const SEED: &str = "random.seed";
pub const NOTHING_RECORDED: &str =
    "nothing was recorded: a table needs an observer, and in Lua `sim:record`, not only `print`";
pub const COLUMNS: &[&str] = &["experiment", "cycle", "observer", "statistic", "value"];

#[derive(Clone, Copy, PartialEq, EnumMessage, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Format {
    /// PeerSim's lines.
    Log,
    /// One row for each experiment, cycle, observer and statistic.
    Csv,
}

pub fn run(
    source: &Source,
    overrides: &Overrides,
    format: Format,
    output: &Output,
    library: &Library,
) -> Result<()> {
    let mut config = source.config_with(overrides.seed, &overrides.set)?.trust(overrides.trust);
    if config.keys().any(|key| key.starts_with("range.")) {
        tell("note", format_args!("{source}: `run` ignores range.*; `lanesim sweep` runs them"));
    }
    let has_seed = config.get(SEED).is_some_and(|seed| !seed.is_empty());
    if !has_seed {
        config.set(SEED, &SystemTime::UNIX_EPOCH.elapsed()?.as_millis().to_string())?;
    }

    output.check_data(&config, [])?;
    let experiment = Experiment::new(config, &library.components)?;
    experiment.warnings().iter().for_each(|warning| tell("warning", warning));
    if !has_seed {
        let seed = experiment.seed();
        tell("note", format_args!("{source} sets no {SEED}; repeat this run with --seed {seed}"));
    }
    let unread = Unread::Experiment(source, experiment.config());
    output.write(unread, |out| print(&experiment, source, format, out))
}

fn print(
    experiment: &Experiment,
    source: &Source,
    format: Format,
    out: &mut dyn Write,
) -> Result<()> {
    let mut out = if format == Format::Log { Left(out) } else { Right(table::writer(out)) };
    if let Right(table) = &mut out {
        table.write_record(COLUMNS)?;
    }
    let flush = |out: &mut Either<&mut dyn Write, csv::Writer<_>>| {
        out.as_mut().either(|log| log.flush(), csv::Writer::flush)
    };
    let (mut flushed, mut noted, mut has_rows) = (Instant::now(), 0, false);
    for event in experiment.run() {
        match event? {
            Event::Line(line) if let Left(log) = &mut out => writeln!(log, "{}", printable(&line))?,
            Event::Record(record) if let Right(table) = &mut out => {
                write_row(&record, None, table)?;
                has_rows = true;
            }
            Event::Warning(warning) => {
                flush(&mut out)?;
                tell("warning", warning);
            }
            Event::File { path, text } => dump(&path, text, experiment, source)
                .wrap_err_with(|| format!("{} was not written", path.display()))?,
            Event::Cycle(Snapshot { cycle: time, .. })
                if let Some(interval) = experiment.log_time()
                    && std::mem::replace(&mut noted, time / interval) < time / interval =>
            {
                flush(&mut out)?;
                tell("note", format_args!("time {time} of {}", experiment.cycles()));
            }
            Event::Busy | Event::Cycle(_) if flushed.elapsed() > FLUSH_INTERVAL => {
                flush(&mut out)?;
                flushed = Instant::now();
            }
            _ => {}
        }
    }
    flush(&mut out)?;
    if format == Format::Csv && !has_rows {
        tell("warning", NOTHING_RECORDED);
    }
    Ok(())
}

/// Writes a file that a component asks for, but never over one that somebody wrote by hand.
fn dump(path: &Path, text: String, experiment: &Experiment, source: &Source) -> Result<()> {
    let target = experiment.config().allow(path)?;
    let is_input =
        files::handwritten(&target).is_some() || files::same_file(source.path(), &target);
    ensure!(!is_input, "it would replace the input {}", target.display());
    Ok(files::write(path, text)?)
}

/// Ends a row with the cells under [`COLUMNS`], and perhaps a `last` one.
pub fn write_row(
    record: &Record,
    last: Option<&str>,
    table: &mut csv::Writer<impl Write>,
) -> csv::Result<()> {
    let Record { experiment, cycle, observer, statistic, value } = record;
    table.write_field(itoa::Buffer::new().format(*experiment))?;
    table.write_field(itoa::Buffer::new().format(*cycle))?;
    let cells = [&*text_cell(observer), &text_cell(statistic), &number_cell(*value)];
    table.write_record(cells.into_iter().chain(last))
}
