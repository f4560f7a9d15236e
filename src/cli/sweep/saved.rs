//! Runs that are done already: the tables that a sweep or its shards have written.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use csv::{Position, StringRecord};
use eyre::{OptionExt, Result, WrapErr, bail, ensure, eyre};
use indexmap::IndexSet;
use itertools::Itertools;

use super::grid::Grid;
use super::pick::{Clock, Figure, Pick};
use super::rows::figure_columns;
use super::subject::{Combination, Subject, Take};
use crate::cli::pipe::Unread;
use crate::cli::status::tell;
use crate::cli::table::text_cell;
use crate::cycles::Record;
use crate::text::slip;

/// Only where each run starts is kept, so the tables may be larger than the memory.
pub struct Saved {
    paths: Vec<PathBuf>,
    heading: StringRecord,
    /// The column of the seed. The varied keys are between the first and this one.
    seed_column: usize,
    clock: Option<Clock>,
    runs: Vec<Run>,
}

struct Run {
    file: usize,
    start: Position,
    seed: u64,
    /// The same for all runs that have the same values.
    combination: usize,
}

impl Saved {
    /// Finds the runs, in files of any order, and the grid that they were made from.
    pub fn open(paths: Vec<PathBuf>) -> Result<Subject> {
        let heading = in_file(&paths[0], |table| Ok(table.headers()?.clone()))?;
        let names = Vec::from_iter(&heading);
        let fits = |clock: &Option<Clock>| names.ends_with(&figure_columns(clock.is_some()));
        let clock = [Some(Clock::Unknown), None].into_iter().find(fits);
        let (Some(clock), Some("run")) = (clock, heading.get(0)) else {
            bail!(
                "{}: expected the table that a sweep writes without --summary, \
                 with commas between its columns `run` to `value`",
                paths[0].display()
            );
        };
        let seed_column = names.len() - figure_columns(clock.is_some()).len();
        let mut this = Self { paths, heading, seed_column, clock, runs: Vec::new() };

        let (mut runs, mut combinations) = (BTreeMap::new(), IndexSet::new());
        for (file, path) in this.paths.iter().enumerate() {
            in_file(path, |table| this.find_runs(file, table, &mut runs, &mut combinations))?;
        }
        ensure!(!runs.is_empty(), "{} has no rows", this.paths[0].display());
        for (expected, (number, run)) in (1..).zip(runs) {
            let why = "a part is lacking, or --statistic has left the run without a row";
            ensure!(number == expected, "run {expected} is missing: {why}");
            this.runs.push(run);
        }
        let keys = Vec::from_iter(this.heading.iter().take(seed_column).skip(1));
        let runs = Vec::from_iter(this.runs.iter().map(|run| &combinations[run.combination][..]));
        let grid = Grid::of_runs(&keys, &runs).ok_or_eyre(
            "the combinations have unequal numbers of runs; is the last part lacking?",
        )?;
        let files = this.paths.iter().map(|path| path.display()).join(", ");
        let (count, caveat) = (grid.runs(), "a table does not say whether later shards exist");
        tell("note", format_args!("read runs 1 to {count} from {files}; {caveat}"));

        let title = match this.paths.len() - 1 {
            0 => String::new(),
            more => format!("{} and {more} more", this.paths[0].display()),
        };
        let this = Arc::new(this);
        let prepare = move |grid: &Grid, combination: u64| {
            Ok(Box::new(Runs { saved: this.clone(), first: combination * grid.seeds }) as _)
        };
        Ok(Subject { title, clock, grid, prepare: Box::new(prepare) })
    }

    fn find_runs(
        &self,
        file: usize,
        table: &mut csv::Reader<File>,
        runs: &mut BTreeMap<u64, Run>,
        combinations: &mut IndexSet<Vec<String>>,
    ) -> Result<()> {
        let first = self.paths[0].display();
        ensure!(*table.headers()? == self.heading, "its columns are not those of {first}");
        let (mut row, mut latest) = (StringRecord::new(), None);
        while table.read_record(&mut row)? {
            // Parts that `cat` has joined each have the heading.
            if row == self.heading {
                latest = None;
                continue;
            }
            let number = self.cell(&row, 0)?;
            if latest.replace(number) != Some(number) {
                let values = row.iter().take(self.seed_column).skip(1).map(unescaped);
                let (combination, _) = combinations.insert_full(values.collect());
                let start = row.position().cloned().expect("it was read from a file");
                let (line, seed) = (start.line(), self.cell(&row, self.seed_column)?);
                let is_new = runs.insert(number, Run { file, start, seed, combination }).is_none();
                ensure!(is_new, "line {line}: run {number} is there twice");
            }
        }
        Ok(())
    }

    fn figure(&self, row: &StringRecord) -> Result<Figure> {
        let last = row.len() - 1;
        let (statistic, value) = (row[last - 1].to_owned(), self.cell(row, last)?);
        if self.clock.is_none() {
            let observer = String::new();
            return Ok(Record { experiment: 1, cycle: 0, observer, statistic, value }.into());
        }
        let (experiment, cycle) = (self.cell(row, last - 4)?, self.cell(row, last - 3)?);
        let Pick { name, reduction } =
            statistic.parse().unwrap_or(Pick { name: statistic, reduction: None });
        let observer = row[last - 2].to_owned();
        let record = Record { experiment, cycle, observer, statistic: name, value };
        Ok(Figure { record, reduction })
    }

    fn cell<T: FromStr>(&self, row: &StringRecord, column: usize) -> Result<T> {
        let (text, name) = (&row[column], &self.heading[column]);
        let line = row.position().map_or(0, Position::line);
        let wrong = |_| eyre!("line {line}: `{text:.40}` is no number for `{name}`{}", slip(text));
        text.trim().parse().map_err(wrong)
    }
}

/// The text that [`text_cell`] has made `cell` of.
fn unescaped(cell: &str) -> String {
    cell.strip_prefix('\'').filter(|text| text_cell(text) == cell).unwrap_or(cell).into()
}

fn in_file<T>(path: &Path, read: impl FnOnce(&mut csv::Reader<File>) -> Result<T>) -> Result<T> {
    let table = csv::Reader::from_path(path).map_err(Into::into);
    table.and_then(|mut table| read(&mut table)).wrap_err_with(|| path.display().to_string())
}

/// The runs of one combination.
struct Runs {
    saved: Arc<Saved>,
    first: u64,
}

impl Combination for Runs {
    fn unread(&self) -> Unread<'_> {
        Unread::Text
    }

    fn seed(&self, nth: u64) -> u64 {
        self.saved.runs[(self.first + nth) as usize].seed
    }

    fn run(&self, nth: u64, _: &AtomicBool, take: Take) -> Result<Vec<String>> {
        let (saved, run) = (&self.saved, &self.saved.runs[(self.first + nth) as usize]);
        in_file(&saved.paths[run.file], |table| {
            table.seek(run.start.clone())?;
            let (mut row, mut number) = (StringRecord::new(), None);
            while table.read_record(&mut row)? && row != saved.heading {
                let own: u64 = saved.cell(&row, 0)?;
                if *number.get_or_insert(own) != own {
                    break;
                }
                take(saved.figure(&row)?)?;
            }
            Ok(Vec::new())
        })
    }
}
