//! `lanesim convert`.

use color_eyre::eyre::{Result, bail};

use crate::Library;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args, _: &Library) -> Result<()> {
    bail!("`convert` is not built yet")
}
