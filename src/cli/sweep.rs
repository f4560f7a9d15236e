//! `lanesim sweep`.

use color_eyre::eyre::{Result, bail};

use crate::Library;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args, _: &Library) -> Result<std::process::ExitCode> {
    bail!("`sweep` is not built yet")
}
