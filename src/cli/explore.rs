//! `lanesim explore`: try every order of events, and save the shortest run that breaks a property.

use std::process::ExitCode;

use eyre::{Result, WrapErr};
use indicatif::{ProgressBar, ProgressStyle};

use super::args::FaultList;
use super::search::{Files, or_warn, status_of, wait_for};
use super::status::{FAILED, VIOLATED};
use crate::Library;
use crate::check::Progress;
use crate::explore::{self, Bound, Error, MAX_FAULTS, MAX_TIMERS, Options};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    faults: FaultList,
    /// The most faults in one run, or `unlimited` [default: 1]
    #[arg(long, value_name = "N", value_parser = |text: &str| bound(text, MAX_FAULTS))]
    max_faults: Option<Bound>,
    /// The most timers that fire in one run, or `unlimited` [default: two more than there are
    /// starts and requests]
    #[arg(long, value_name = "N", value_parser = |text: &str| bound(text, MAX_TIMERS))]
    max_timers: Option<Bound>,
    /// The most steps in one run, or `unlimited` [default: as many as some seconds of work allow,
    /// or with --memory unlimited]
    #[arg(long, value_name = "N", value_parser = |text: &str| bound(text, u32::MAX))]
    max_depth: Option<Bound>,
    /// Give up when the search needs more memory than this: in MiB, or as in 8G [default: 2048]
    #[arg(long, value_name = "SIZE", value_parser = mebibytes)]
    memory: Option<usize>,
    /// How to print the report
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

fn bound(text: &str, greatest: u32) -> Result<Bound, String> {
    match text.parse() {
        _ if text == "unlimited" => Ok(Bound::Unlimited),
        Ok(most) if most <= greatest => Ok(Bound::Most(most)),
        _ => Err(format!("expected a number from 0 to {greatest}, or `unlimited`")),
    }
}

fn mebibytes(text: &str) -> Result<usize, &'static str> {
    let text = text.to_uppercase();
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = match &text[number.len()..] {
        "" | "M" | "MB" | "MIB" => Some(1.0),
        "G" | "GB" | "GIB" => Some(1024.0),
        _ => None,
    };
    let size =
        number.trim().parse::<f64>().ok().zip(unit).map(|(number, unit)| (number * unit) as usize);
    size.filter(|size| *size > 0).ok_or("expected at least 1 MiB, as in 500 or 8G")
}

pub fn run(args: &Args, library: &Library) -> Result<ExitCode> {
    let Args { files, faults, max_faults, max_timers, max_depth, memory, format } = args;
    let (source, mut document) = files.open("explored", library)?;
    let [max_faults, max_timers, max_depth] =
        [max_faults, max_timers, max_depth].map(|it| it.unwrap_or_default());
    let options =
        Options { faults: faults.list, max_faults, max_timers, max_depth, memory_mib: *memory };

    let bar = ProgressBar::no_length()
        .with_style(ProgressStyle::with_template("{msg}: {human_pos} states")?);
    let (scenario, registry) = (&document.scenario, document.registry());
    let message = |progress: &Progress| format!("depth {}", progress.depth());
    let report =
        wait_for(|progress| explore::search(scenario, registry, &options, progress), bar, message)?;
    if let Err(error) = &report {
        let json =
            serde_json::json!({ "finished": false, "proved": false, "error": error.to_string() });
        match (format, error) {
            (Format::Json, _) => files.show(&format!("{json:#}"))?,
            (Format::Text, Error::Unlikely { .. }) => files.show(&error.to_string())?,
            _ => {}
        }
        if let Error::Unlikely { is_violation, .. } = error {
            return Ok(if *is_violation { VIOLATED } else { FAILED }.into());
        }
    }
    let report = report.wrap_err_with(|| source.to_string())?;

    let (text, mut json) = (report.to_string(), report.json());
    let Some(found) = &report.counterexample else {
        files.show(&if *format == Format::Json { format!("{json:#}") } else { text })?;
        return Ok(if report.is_finished() { ExitCode::SUCCESS } else { FAILED.into() });
    };
    document.scenario = found.scenario.clone();
    let saved = files.save(&mut document, &source);
    if *format == Format::Text {
        return files.show_failure(&text, &found.failure, saved);
    }
    json["failure"]["file"] = or_warn(saved).map(|path| path.to_string_lossy().into_owned()).into();
    files.show(&format!("{json:#}"))?;
    Ok(status_of(&found.failure))
}
