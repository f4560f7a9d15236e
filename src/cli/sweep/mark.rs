//! The cell that ends each run of a shard, so that only all of one sweep is joined, as it was written.

use std::fmt;
use std::str::FromStr;

use eyre::Result;

use super::pick::Pick;
use super::subject::Subject;

/// The last column of a shard's table. A whole sweep's table has none.
pub const COLUMN: &str = "sweep";

/// It is written as `7 rows 1b2c3d4e of 18 runs 5f3a9c1e`.
#[derive(Clone, Copy)]
pub struct Mark {
    /// The run's rows of figures, and its varied values.
    pub run: Digest,
    /// The runs of all shards, and all that their rows depend on.
    pub sweep: Digest,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Digest {
    pub count: u64,
    checksum: u32,
}

impl Digest {
    pub fn of_run(rows: u64, values: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let mut digest = Self::new(rows);
        values.into_iter().for_each(|value| digest.add(value));
        digest
    }

    pub fn of_sweep(subject: &Subject, picks: &[Pick]) -> Result<Self> {
        let Subject { grid, inputs, prepare, .. } = subject;
        let mut digest = Self::new(grid.runs());
        let (text, files) = inputs();
        digest.add(text);
        files.values().for_each(|file| digest.add(&file.bytes));
        for (key, value) in (0..grid.combinations()).flat_map(|nth| grid.values(nth)) {
            digest.add(key);
            digest.add(value);
        }
        digest.add(prepare(grid, 0)?.seed(0).to_string());
        picks.iter().for_each(|pick| digest.add(pick.to_string()));
        Ok(digest)
    }

    fn new(count: u64) -> Self {
        Self { count, checksum: 0x811c_9dc5 }
    }

    /// FNV-1a, with a 0 after each part. Unlike std's hasher, it is the same in every build.
    fn add(&mut self, part: impl AsRef<[u8]>) {
        for &byte in part.as_ref().iter().chain(&[0]) {
            self.checksum = (self.checksum ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        }
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { run, sweep } = self;
        write!(f, "{} rows {:08x} of ", run.count, run.checksum)?;
        write!(f, "{} runs {:08x}", sweep.count, sweep.checksum)
    }
}

impl FromStr for Mark {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let digest = |text: &str, noun| -> Result<Digest, Self::Err> {
            let (count, checksum) = text.split_once(noun).unwrap_or_default();
            Ok(Digest { count: count.parse()?, checksum: u32::from_str_radix(checksum, 16)? })
        };
        let (run, sweep) = text.split_once(" of ").unwrap_or_default();
        Ok(Self { run: digest(run, " rows ")?, sweep: digest(sweep, " runs ")? })
    }
}
