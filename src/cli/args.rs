//! The arguments that several commands share. Each is declared once, so it means one thing.

use std::ops::Range;

use eyre::Result;

use super::status::tell;
use crate::check::{DEFAULT_SEEDS, Options};
use crate::lanes::{Faults, Registry};
use crate::scenario::{Document, Source};

/// Changes to a file, for this one command.
#[derive(Clone, clap::Args)]
pub struct Overrides {
    /// Use this seed in place of the file's
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Set a variable; PID:KEY=VALUE sets it for one process
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// Run a scenario's programs, and let a config use files in any folder
    #[arg(long)]
    pub trust: bool,
}

impl Overrides {
    /// Opens a scenario or a VS-Sim file, and applies these changes to it.
    pub fn open(&self, source: &Source, registry: &Registry) -> Result<Document> {
        let mut registry = registry.clone();
        registry.trust.all |= self.trust;
        let document = source.document_with(self.seed, &self.set, &registry)?;
        document.warnings().iter().for_each(|warning| tell("warning", warning));
        Ok(document)
    }
}

/// The file that a command works on.
#[derive(clap::Args)]
pub struct Input {
    /// A scenario (.ron), a VS-Sim file (.dat), an experiment (.cfg) or an example's name
    pub file: String,
    #[command(flatten)]
    pub overrides: Overrides,
}

impl Input {
    pub fn source(&self) -> Result<Source> {
        Ok(Source::find(&self.file)?)
    }
}

#[derive(Clone, Copy, clap::Args)]
pub struct Seeds {
    #[arg(id = "seeds", long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=1 << 40))]
    #[arg(help = format!("Try N seeds, counting on from the file's [default: {DEFAULT_SEEDS}; in a sweep, 1]"))]
    pub count: Option<u64>,
}

#[derive(Clone, Copy, clap::Args)]
pub struct FaultList {
    /// Test under these faults: crash, pause, reboot, partition, loss, duplicate, delay, drift,
    /// freeze, all or none [default: those that each property claims]
    #[arg(id = "faults", long, value_name = "FAULT,...")]
    pub list: Option<Faults>,
}

/// How widely a search for bugs looks.
#[derive(Clone, Copy, clap::Args)]
pub struct Search {
    #[command(flatten)]
    seeds: Seeds,
    #[command(flatten)]
    faults: FaultList,
}

impl Search {
    pub fn options(self) -> Options {
        Options { seeds: 0..self.seeds.count.unwrap_or(DEFAULT_SEEDS), faults: self.faults.list }
    }
}

#[derive(Clone, Copy, clap::Args)]
pub struct Shard {
    /// Do only the Kth of N shares of the work, to spread it over machines
    #[arg(id = "shard", long, value_name = "K/N", value_parser = part)]
    part: Option<(u64, u64)>,
}

impl Shard {
    pub fn is_whole(self) -> bool {
        self.part.is_none_or(|(_, n)| n == 1)
    }

    /// This shard's part of `0..total`. The parts follow each other, so their results can be joined.
    pub fn share(self, total: u64) -> Range<u64> {
        let (k, n) = self.part.unwrap_or((1, 1));
        let bound = |k: u64| (u128::from(total) * u128::from(k) / u128::from(n)) as u64;
        bound(k - 1)..bound(k)
    }
}

fn part(text: &str) -> Result<(u64, u64), &'static str> {
    let part = text.split_once('/').and_then(|(k, n)| k.parse().ok().zip(n.parse().ok()));
    part.filter(|(k, n)| (1..=*n).contains(k)).ok_or("expected K/N, with K from 1 to N")
}

#[derive(Clone, Copy, clap::Args)]
pub struct Charset {
    /// Draw with nothing but ASCII
    #[arg(long)]
    pub ascii: bool,
}
