//! `lanesim [FILE]...`: the terminal interface.

use eyre::Result;

use super::args::Overrides;
use crate::lanes::Time;
use crate::{Library, tui};

#[derive(clap::Args)]
#[group(id = "interface")]
pub struct Args {
    /// Scenarios, experiments or examples to open, one tab each
    #[arg(value_name = "FILE")]
    files: Vec<String>,
    #[command(flatten)]
    overrides: Overrides,
    /// Open at this global time, such as 6.3s or 6300
    #[arg(long, value_name = "TIME")]
    at: Option<Time>,
    /// Draw with nothing but ASCII
    #[arg(long)]
    ascii: bool,
}

pub fn run(args: Args, library: &Library) -> Result<()> {
    let Args { files, overrides: Overrides { seed, set, trust }, at, ascii } = args;
    tui::run(library, tui::Options { files, seed, set, trust, ascii, at })
}
