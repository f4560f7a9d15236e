//! `lanesim convert`: a VS-Sim file, or a scenario with some values changed, written as RON.

use color_eyre::eyre::{Result, ensure, eyre};

use super::args::{Input, Output, print, spare_input};
use super::tell;
use crate::Library;
use crate::scenario::{Document, Kind};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args, library: &Library) -> Result<()> {
    let source = args.input.source()?;
    ensure!(source.kind() != Kind::Experiment, "{source}: only .dat and .ron files are converted");
    let mut document = Document::open(source.clone(), &library.protocols)?;
    document.warnings().iter().for_each(|warning| tell("warning", warning));
    let registry = document.registry().clone();
    document.scenario.seed = args.input.overrides.seed.unwrap_or(document.scenario.seed);
    for assignment in &args.input.overrides.set {
        let assigned = document.scenario.assign(assignment, &registry);
        assigned.map_err(|why| eyre!("--set {assignment}: {why}"))?;
    }
    document.setup()?;
    let Some(path) = &args.output.path else {
        return print(|out| Ok(out.write_all(document.text().as_bytes())?));
    };
    spare_input(path, &source)?;
    Ok(document.save_as(path, true)?)
}
