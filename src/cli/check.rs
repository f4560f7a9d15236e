//! `lanesim check`: search for a run that breaks a property, and save it.

use std::ops::Range;
use std::process::ExitCode;

use eyre::{Result, WrapErr, ensure};
use indicatif::{ProgressBar, ProgressStyle};

use super::args::{Search, Shard};
use super::search::{Files, wait_for};
use crate::Library;
use crate::check::{self, Counterexample, Options, Progress, Report};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    search: Search,
    #[command(flatten)]
    shard: Shard,
}

pub fn run(Args { files, search, shard }: &Args, library: &Library) -> Result<ExitCode> {
    let (source, mut document) = files.open("checked", library)?;
    let Options { seeds: Range { end: seeds, .. }, faults } = search.options();
    let options = Options { seeds: shard.share(seeds), faults };
    ensure!(!options.seeds.is_empty(), "this shard has none of the {seeds} seeds");

    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} seeds {msg}")?;
    let bar = ProgressBar::new(options.seeds.end - options.seeds.start).with_style(style);
    let (scenario, registry) = (&document.scenario, document.registry());
    let message =
        |progress: &Progress| if progress.is_shrinking() { "shrinking" } else { "" }.into();
    let report =
        wait_for(|progress| check::search(scenario, registry, &options, progress), bar, message)?;
    let report = report.wrap_err_with(|| source.to_string())?;

    let text = report.to_string();
    let Report::Failed(found) = report else {
        return files.show(&text).map(|()| ExitCode::SUCCESS);
    };
    let Counterexample { scenario, failure, .. } = *found;
    document.scenario = scenario;
    files.show_failure(&text, &failure, files.save(&mut document, &source))
}
