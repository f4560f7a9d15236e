//! What a shard's rows say of their sweep, so that only all shards of one sweep are joined.

use std::fmt;
use std::str::FromStr;

use eyre::Result;

use super::pick::Pick;
use super::subject::Subject;

/// The last column of a shard's table. A whole sweep's table has none.
pub const COLUMN: &str = "sweep";

/// The same in all shards of a sweep. It is written as `18 runs 5f3a9c1e`.
#[derive(Clone, Copy, PartialEq)]
pub struct Mark {
    /// How many all shards have together.
    pub runs: u64,
    checksum: u32,
}

impl Mark {
    /// Sums up all that the rows depend on.
    pub fn of(subject: &Subject, picks: &[Pick]) -> Result<Self> {
        let Subject { grid, inputs, prepare, .. } = subject;
        let mut mark = Self { runs: grid.runs(), checksum: 0x811c_9dc5 };
        let (text, files) = inputs();
        mark.add(text);
        files.values().for_each(|file| mark.add(&file.bytes));
        for (key, value) in (0..grid.combinations()).flat_map(|nth| grid.values(nth)) {
            mark.add(key);
            mark.add(value);
        }
        mark.add(prepare(grid, 0)?.seed(0).to_string());
        picks.iter().for_each(|pick| mark.add(pick.to_string()));
        Ok(mark)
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
        write!(f, "{} runs {:08x}", self.runs, self.checksum)
    }
}

impl FromStr for Mark {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (runs, checksum) = text.split_once(" runs ").unwrap_or_default();
        Ok(Self { runs: runs.parse()?, checksum: u32::from_str_radix(checksum, 16)? })
    }
}
