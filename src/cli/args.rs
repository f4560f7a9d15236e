//! The arguments that several commands share.

use std::str::FromStr;

use eyre::Result;

use super::status::tell;
use crate::Library;
use crate::check::DEFAULT_SEEDS;
use crate::lanes::{Faults, Registry};
use crate::scenario::{Document, Source};

pub const FAULTS_HELP: &str = "Try every property under these faults, not each under those it claims: \
    some of crash,pause,reboot,partition,loss,duplicate,delay,drift,freeze, or all, or none";

/// Changes to a file, for this one command.
#[derive(Clone, clap::Args)]
pub struct Overrides {
    /// Use this seed in place of the file's
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Set a variable for the whole run, or with PID:KEY=VALUE for one process
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// Run a scenario's programs, and let a config read and write files outside its own folder and the current one
    #[arg(long)]
    pub trust: bool,
}

impl Overrides {
    /// Opens a scenario or a VS-Sim file, and applies these changes to it.
    pub fn open(&self, source: &Source, library: &Library) -> Result<Document> {
        self.open_with(source, &library.protocols)
    }

    /// The same, with the protocols and the consent of `registry`.
    pub fn open_with(&self, source: &Source, registry: &Registry) -> Result<Document> {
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
    /// A scenario (.ron), a VS-Sim file (.dat), a PeerSim config, or the name of an example
    pub file: String,
    #[command(flatten)]
    pub overrides: Overrides,
}

impl Input {
    pub fn source(&self) -> Result<Source> {
        Ok(Source::find(&self.file)?)
    }
}

/// How widely a search for bugs looks.
#[derive(Clone, Copy, clap::Args)]
pub struct Search {
    /// How many seeds to try, counting on from the file's
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEEDS)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=1 << 60))]
    pub seeds: u64,
    #[arg(long, value_name = "LIST", help = FAULTS_HELP)]
    pub faults: Option<Faults>,
}

/// The `k`th of `n` shares of some runs, counted from 1.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    pub k: u64,
    pub n: u64,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |(k, n): (&str, &str)| Some(Self { k: k.parse().ok()?, n: n.parse().ok()? });
        let shard = text.split_once('/').and_then(parse);
        shard.filter(|Self { k, n }| (1..=*n).contains(k)).ok_or("expected K/N, with K from 1 to N")
    }
}

impl Shard {
    /// This shard's part of `0..total`. The parts follow each other, so their results can be joined.
    pub fn share(self, total: u64) -> std::ops::Range<u64> {
        let bound = |k: u64| (u128::from(total) * u128::from(k) / u128::from(self.n)) as u64;
        bound(self.k - 1)..bound(self.k)
    }
}
