//! `lanesim run`: one run, without the interface.

use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use eyre::{Result, bail, ensure, eyre};
use itertools::Itertools;

use super::args::{Charset, Input};
use super::choice::{Choice, choice};
use super::experiment;
use super::output::Output;
use super::pipe::Unread;
use super::status::{VIOLATED, tell};
use crate::diagram::{Spacing, Stamps};
use crate::export::narration::{self, chosen};
use crate::export::{Figure, Part, Subject};
use crate::lanes::Time;
use crate::scenario::{Kind, Source};
use crate::{Library, export};

const AFTER_HELP: &str = "--view, --stamps and --spacing default to what sim.view.show says, or else to \
    their first value. `lanesim help run` explains each value.";
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// What to print. Experiments have log and csv, scenarios all but csv [default: as -o ends, or
    /// log]
    #[arg(long, value_parser = formats())]
    format: Option<String>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    pictures: Pictures,
    #[command(flatten)]
    drawings: Drawings,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Pictures (text, flow, states, svg, tikz, mermaid)")]
struct Pictures {
    /// Begin at this global time, such as 6.3s or 6300
    #[arg(long, value_name = "TIME")]
    from: Option<Time>,
    /// End at this global time
    #[arg(long, value_name = "TIME")]
    to: Option<Time>,
    /// Leave out the messages of these kinds
    #[arg(long, value_name = "KIND,...", value_delimiter = ',')]
    hide: Vec<String>,
    /// Write a logical time at each event
    #[arg(long, value_parser = choice::<Stamps>())]
    stamps: Option<Stamps>,
    /// Space events by their time, or evenly by their order
    #[arg(long, value_parser = choice::<Spacing>())]
    spacing: Option<Spacing>,
    #[command(flatten)]
    charset: Charset,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Drawings (svg, tikz)")]
struct Drawings {
    /// The view to draw
    #[arg(long, value_parser = choice::<Subject>())]
    view: Option<Subject>,
    /// Leave out these parts
    #[arg(long, value_name = "PART,...", value_parser = choice::<Part>(), value_delimiter = ',')]
    without: Vec<Part>,
    /// The size of the type, on a page of 1280 pixels (svg) or 12 cm (tikz) [default: to fit]
    #[arg(long, value_name = "POINTS", value_parser = Figure::parse_font_size)]
    font_size: Option<f64>,
    /// Lay out all, but show only what has happened by this time, for a slide that builds up
    #[arg(long, value_name = "TIME")]
    reveal: Option<Time>,
}

pub fn run(args: &Args, library: &Library) -> Result<ExitCode> {
    let source = args.input.source()?;
    if source.kind() == Kind::Experiment {
        // It may be no config at all, which is the first thing to say.
        source.config()?;
        let format = args.format_for(&source, "an experiment")?;
        ensure!(
            args.options("") == export::Options::default(),
            "{source} is an experiment, which has no diagram to set options for"
        );
        experiment::run(&source, &args.input.overrides, format, &args.output, library)?;
        return Ok(ExitCode::SUCCESS);
    }
    let format: export::Format = args.format_for(&source, "a scenario")?;
    let document = args.input.overrides.open(&source, &library.protocols)?;
    args.output.check_named(&document)?;
    let setup = document.setup()?;
    let show = narration::view_at(&setup, args.pictures.to.unwrap_or(Time::NEVER));
    let options = args.options(if format.is_drawing() { show } else { "" });
    let outcome = args.output.write(Unread::Scenario(&setup), |out| {
        Ok(export::run_with(&setup, format, &options, out)?)
    })?;
    let unseen = narration::warnings(&setup).filter(|_| args.pictures.to.is_none());
    unseen.chain(outcome.warnings).for_each(|warning| tell("warning", warning));
    for violation in &outcome.violations {
        tell("violated", format_args!("{violation} (at {})", violation.time));
    }
    if let Some(halt) = outcome.halt {
        bail!("{source}: {halt}");
    }
    Ok(if outcome.violations.is_empty() { ExitCode::SUCCESS } else { VIOLATED.into() })
}

impl Args {
    /// What the flags leave open is as the words in `show` ask.
    fn options(&self, show: &str) -> export::Options {
        let Pictures { from, to, hide, stamps, spacing, charset } = self.pictures.clone();
        let Drawings { view, without, font_size, reveal } = self.drawings.clone();
        let subject = view.unwrap_or(chosen(show));
        let figure = Figure { subject, without, font_size, reveal };
        let (stamps, spacing) = (stamps.unwrap_or(chosen(show)), spacing.unwrap_or(chosen(show)));
        let [from, to] = [from, to].map(|time| time.map(|Time(millis)| millis));
        export::Options { from, to, hide, stamps, spacing, ascii: charset.ascii, figure }
    }

    /// The format that is asked for, once the output has been found fit for it.
    fn format_for<F: Choice>(&self, source: &Source, kind: &str) -> Result<F> {
        let all = export::Format::EXTENSIONS.map(|(extension, format)| (extension, format.name()));
        let known =
            all.into_iter().chain([("csv", "csv")]).filter(|(_, name)| F::named(name).is_some());
        let implied = known.clone().find(|(extension, _)| *extension == self.output.extension());
        let name = self.format.as_deref().unwrap_or(implied.map_or("log", |(_, name)| name));
        let format = F::named(name).ok_or_else(|| {
            let names = F::values().map(|value| value.get_name().to_owned()).join(", ");
            eyre!("{source} is {kind}, whose formats are {names}")
        })?;
        let is_drawing = implied.is_some_and(|(_, name)| ["svg", "tikz"].contains(&name));
        ensure!(
            name != "states" || !is_drawing,
            "--format states is text; for a drawing, write --view states in its place"
        );
        let fitting = known.filter(|(_, own)| self.format.is_none() || *own == name);
        let mut fitting = fitting.map(|(extension, _)| extension).unique().collect_vec();
        if fitting.is_empty() {
            fitting.push("txt");
        }
        self.output.check(source, &fitting).map(|()| format)
    }
}

fn formats() -> PossibleValuesParser {
    let all = export::Format::values().chain(experiment::Format::values());
    PossibleValuesParser::new(all.unique_by(|value| value.get_name().to_owned()))
}
