//! `lanesim run` for an experiment.

use color_eyre::eyre::{Result, bail};

use super::args::{Output, Overrides};
use crate::Library;
use crate::scenario::Source;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    /// PeerSim's lines.
    Log,
    /// One row for each experiment, cycle, observer and statistic.
    Csv,
}

pub fn run(_: &Source, _: &Overrides, _: Format, _: &Output, _: &Library) -> Result<()> {
    bail!("experiments are not built yet")
}
