//! `lanesim [FILE]...`: the terminal interface.

use eyre::Result;

use super::args::{Charset, Overrides};
use crate::lanes::Time;
use crate::{Library, tui};

#[derive(clap::Args)]
#[group(id = "interface")]
pub struct Args {
    /// Scenarios, experiments or examples to open, one tab each
    #[arg(value_name = "FILE")]
    pub files: Vec<String>,
    #[command(flatten)]
    overrides: Overrides,
    /// Open at this global time, such as 6.3s or 6300
    #[arg(long, value_name = "TIME")]
    at: Option<Time>,
    #[command(flatten)]
    charset: Charset,
}

pub fn run(args: Args, library: &Library) -> Result<()> {
    let Args { files, overrides: Overrides { seed, set, trust }, at, charset } = args;
    tui::run(library, tui::Options { files, seed, set, trust, ascii: charset.ascii, at })
}
