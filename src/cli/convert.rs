//! `lanesim convert`: a VS-Sim file, or a scenario with some values changed, written as RON.

use color_eyre::eyre::{Result, ensure};

use super::args::{Input, Output, print, spare_input};
use crate::Library;
use crate::scenario::Kind;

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
    let mut document = args.input.overrides.open(&source, library)?;
    document.setup()?;
    let Some(path) = args.output.file() else {
        return print(|out| Ok(out.write_all(document.text().as_bytes())?));
    };
    spare_input(path, &source)?;
    Ok(document.save_as(path, true)?)
}
