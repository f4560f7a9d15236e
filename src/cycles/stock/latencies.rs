//! The latencies between routers, and the file formats that they come in.

use std::path::Path;

use itertools::Either::{Left, Right};
use itertools::Itertools;

use super::files::DataFile;
use crate::cycles::config::comma_in_number;
use crate::cycles::error::fail;
use crate::cycles::memory::filled;
use crate::cycles::{Error, Result};
use crate::files;
use crate::text::is_failed_cell;

/// A matrix of so many takes 800 MB.
const MAX_ROUTERS: usize = 20_000;

/// A line's number and text.
type Line<'a> = (usize, &'a str);

/// A symmetric matrix.
#[derive(Default)]
pub(super) struct Latencies {
    pub routers: usize,
    /// The entries above the diagonal, row by row.
    entries: Vec<i32>,
    /// How many of them the file gave differently for the two directions.
    asymmetric: usize,
}

impl Latencies {
    fn new(routers: usize) -> Result<Self> {
        Ok(Self { routers, entries: filled(0, pairs(routers)?)?, asymmetric: 0 })
    }

    /// The latency between two routers, if they are the same or both in the matrix.
    #[inline]
    pub fn between(&self, a: i32, b: i32) -> Option<i32> {
        if a == b { Some(0) } else { Some(self.entries[self.position(a, b)?]) }
    }

    #[inline]
    fn position(&self, a: i32, b: i32) -> Option<usize> {
        let (row, column) = (usize::try_from(a.min(b)).ok()?, a.max(b) as usize);
        let is_above_diagonal = row < column && column < self.routers;
        is_above_diagonal.then(|| row * self.routers - row * (row + 1) / 2 + column - row - 1)
    }

    /// What may not be as the file's author meant it.
    pub fn doubts(&self) -> impl Iterator<Item = String> {
        let count = |is_such: fn(&&i32) -> bool| self.entries.iter().filter(is_such).count();
        let doubts = [
            (
                count(|it| **it == 0),
                "are 0: missing, or less than one unit of time, which `ratio` changes",
            ),
            (
                count(|it| **it < 0),
                "are negative, and a message with a negative delay ends the run",
            ),
            (count(|it| **it == i32::MAX), "are cut to 2^31 - 1; lower `ratio`"),
            (self.asymmetric, "differ by direction, and count with their mean"),
        ];
        let doubts = doubts.into_iter().filter(|(count, _)| *count > 0);
        doubts.map(|(count, what)| format!("{count} of {} latencies {what}", self.entries.len()))
    }

    /// Reads the format of the King data set, the same without its `node` lines, or a square matrix.
    pub fn read_text(path: &Path, ratio: f64) -> Result<Self> {
        let file = DataFile::read(path)?;
        let new = |routers| Self::new(routers).map_err(|error| error.at(&file.name));
        let is_router = |(_, line): &Line| line.starts_with("node");
        let mut king = file.lines().skip_while(|line| !is_router(line)).peekable();
        let declared = king.peeking_take_while(is_router).count();
        let is_word = |field: &str| field.parse::<f64>().is_err() && !is_failed_cell(field);
        let is_heading = |(_, line): &Line| fields(line).all(is_word);
        let lines =
            if declared > 1 { Left(king) } else { Right(file.lines().skip_while(is_heading)) };
        if lines.clone().next().is_none() {
            return Err(Error::new("there are no latencies in this file").at(&file.name));
        }

        // Only the diagonal tells a matrix of three routers from three lines of pairs.
        let size = lines.clone().count();
        let mut deciding = lines.clone().take(if size == 3 { 3 } else { 1 }).enumerate();
        if declared <= 1 && deciding.all(|(nth, (_, line))| is_row(line, nth, size)) {
            let mut matrix = new(size)?;
            for (a, (number, line)) in (0..).zip(lines) {
                for (b, word) in (0..).zip(fields(line)) {
                    matrix.merge(a, b, latency(&file, number, word, ratio)?);
                }
                if !is_row(line, a as usize, size) {
                    let cause = format!("expected {size} numbers, with 0 on the diagonal");
                    return Err(file.error(number, cause));
                }
            }
            return Ok(matrix);
        }
        let triples = lines.map(|line| triple(&file, line, ratio));
        if declared > 1 {
            let mut matrix = new(declared)?;
            for triple in triples {
                let (number, [a, b], value) = triple?;
                let Some(position) = matrix.position(a - 1, b - 1) else {
                    let cause =
                        format!("{a} and {b} are not two different routers from 1 to {declared}");
                    return Err(file.error(number, cause));
                };
                matrix.entries[position] = value;
            }
            return Ok(matrix);
        }
        let (mut first, mut last) = (1, 0);
        for triple in triples.clone() {
            let (_, [a, b], _) = triple?;
            (first, last) = (first.min(a).min(b), last.max(a).max(b));
        }
        let mut matrix = new((last + 1 - first) as usize)?;
        triples.flatten().for_each(|(_, [a, b], value)| matrix.merge(a - first, b - first, value));
        Ok(matrix)
    }

    /// Takes in one direction of a pair. A value of 0 or less stands for one that was not measured.
    fn merge(&mut self, a: i32, b: i32, new: i32) {
        let Some(position) = self.position(a, b) else { return };
        let old = self.entries[position];
        self.asymmetric += usize::from(old.min(new) > 0 && old != new);
        self.entries[position] = match (old, new) {
            (1.., 1..) => old.midpoint(new),
            (1.., _) | (_, 0) => old,
            _ => new,
        };
    }

    /// Reads the ints that a Java `ObjectOutputStream` has written.
    pub fn read_triangle(path: &Path, ratio: f64) -> Result<Self> {
        let read = || {
            let content = block_data(&files::read(path).map_err(Error::new)?)?;
            let mut ints = content.as_chunks().0.iter().map(|&bytes| i32::from_be_bytes(bytes));
            let Some(Ok(routers)) = ints.next().map(usize::try_from) else {
                fail!("it does not start with the number of routers");
            };
            let (found, needed) = (ints.len(), pairs(routers)?);
            if found < needed {
                fail!("it has {found} latencies, but {routers} routers need {needed}");
            }
            let mut matrix = Self::new(routers)?;
            for (entry, value) in matrix.entries.iter_mut().zip(ints) {
                *entry = (ratio * f64::from(value)) as i32;
            }
            Ok(matrix)
        };
        read().map_err(|error| error.at(path.display()))
    }
}

fn pairs(routers: usize) -> Result<usize> {
    if routers > MAX_ROUTERS {
        fail!("{routers} routers exceed the limit of {MAX_ROUTERS}");
    }
    Ok(routers * routers.saturating_sub(1) / 2)
}

fn fields(line: &str) -> impl Iterator<Item = &str> {
    line.split([',', ';', ' ', '\t']).map(|it| it.trim_matches('"')).filter(|it| !it.is_empty())
}

/// Whether `line` can be the `nth` row of a square matrix.
fn is_row(line: &str, nth: usize, size: usize) -> bool {
    let diagonal = fields(line).nth(nth).and_then(|word| word.parse::<f64>().ok());
    fields(line).count() == size && diagonal.is_some_and(|value| value <= 0.0)
}

/// The line's number, its two routers and their latency.
fn triple(file: &DataFile, (number, line): Line, ratio: f64) -> Result<(usize, [i32; 2], i32)> {
    let Some((a, b, word)) = fields(line).collect_tuple() else {
        let cause = line.split([' ', '\t', ';']).skip(2).last().and_then(comma_in_number);
        let other = || {
            format!(
                "expected two routers and a latency, or a square matrix of numbers with 0 on its \
                 diagonal, not `{line:.40}`"
            )
        };
        return Err(file.error(number, cause.unwrap_or_else(other)));
    };
    let router = |word| file.number::<u16>(number, word, "a router's number").map(i32::from);
    Ok((number, [router(a)?, router(b)?], latency(file, number, word, ratio)?))
}

fn latency(file: &DataFile, line: usize, word: &str, ratio: f64) -> Result<i32> {
    let value: f64 = file.number(line, word, "a latency")?;
    if !value.is_finite() {
        return Err(file.error(line, format!("`{word}` is not a latency")));
    }
    Ok((value * ratio) as i32)
}

/// The joined contents of the blocks of a Java stream.
fn block_data(bytes: &[u8]) -> Result<Vec<u8>> {
    let Some(mut rest) = bytes.strip_prefix(b"\xac\xed\x00\x05") else {
        fail!("not a file from Java's ObjectOutputStream; a KingParser reads text");
    };
    let mut content = Vec::with_capacity(rest.len());
    while !rest.is_empty() {
        let block = match *rest {
            [0x77, length, ref after @ ..] => after.split_at_checked(length.into()),
            [0x7a, a, b, c, d, ref after @ ..] => {
                after.split_at_checked(u32::from_be_bytes([a, b, c, d]) as usize)
            }
            _ => None,
        };
        let Some((block, after)) = block else {
            fail!("the block at byte {} is damaged or cut short", bytes.len() - rest.len());
        };
        content.extend(block);
        rest = after;
    }
    Ok(content)
}
