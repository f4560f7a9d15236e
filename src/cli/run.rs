//! `lanesim run`: one run, without the interface.

use std::process::ExitCode;

use clap::ValueEnum;
use clap::builder::{PossibleValue, PossibleValuesParser};
use color_eyre::eyre::{Result, bail, ensure, eyre};
use itertools::Itertools;

use super::args::{Input, Output};
use super::{VIOLATED, experiment, tell};
use crate::scenario::{Kind, Source};
use crate::{Library, export};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// What to print. Experiments have log and csv, scenarios all but csv [default: log, unless -o
    /// ends in .svg, .mmd, .jsonl or .csv]
    #[arg(long, value_parser = formats())]
    format: Option<String>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    pictures: export::Options,
}

pub fn run(args: &Args, library: &Library) -> Result<ExitCode> {
    let source = args.input.source()?;
    if source.kind() == Kind::Experiment {
        let format = args.format_for(&source, "an experiment")?;
        ensure!(
            args.pictures == export::Options::default(),
            "{source} is an experiment, which has no diagram to set options for"
        );
        experiment::run(&source, &args.input.overrides, format, &args.output, library)?;
        return Ok(ExitCode::SUCCESS);
    }
    let format = args.format_for(&source, "a scenario")?;
    let setup = args.input.overrides.open(&source, library)?.setup()?;
    let outcome = args
        .output
        .write(&source, |out| Ok(export::run_with(&setup, format, &args.pictures, out)?))?;
    for violation in &outcome.violations {
        tell("violated", format_args!("{violation} (at {})", violation.time));
    }
    if let Some(halt) = outcome.halt {
        bail!("{source}: {halt}");
    }
    Ok(if outcome.violations.is_empty() { ExitCode::SUCCESS } else { VIOLATED.into() })
}

impl Args {
    fn format_for<F: ValueEnum + 'static>(&self, source: &Source, kind: &str) -> Result<F> {
        let name =
            match (&self.format, self.output.file().and_then(|path| path.extension()?.to_str())) {
                (Some(name), _) => name,
                (None, Some(name @ ("svg" | "jsonl" | "csv"))) => name,
                (None, Some("mmd")) => "mermaid",
                (None, _) => "log",
            };
        F::from_str(name, false).map_err(|_| {
            let names = values::<F>().map(|value| value.get_name().to_owned()).join(", ");
            eyre!("{source} is {kind}, whose formats are {names}")
        })
    }
}

fn formats() -> PossibleValuesParser {
    let all = values::<export::Format>().chain(values::<experiment::Format>());
    PossibleValuesParser::new(all.unique_by(|value| value.get_name().to_owned()))
}

fn values<F: ValueEnum + 'static>() -> impl Iterator<Item = PossibleValue> {
    F::value_variants().iter().filter_map(F::to_possible_value)
}
