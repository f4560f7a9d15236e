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
use super::mark::{self, Digest, Mark};
use super::pick::{Clock, Figure, Pick};
use super::rows::figure_columns;
use super::subject::{Combination, Subject, Take};
use crate::cli::pipe::Unread;
use crate::cli::status::tell;
use crate::cli::table::text_cell;
use crate::cycles::Record;
use crate::scenario::Needs;
use crate::text::slip;

/// Only where each run starts is kept, so the tables may be larger than the memory.
pub struct Saved {
    paths: Vec<PathBuf>,
    /// Without the column of a shard's mark.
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
    /// What its mark says, if it is from a shard.
    sweep: Option<Digest>,
}

impl Saved {
    /// Finds the runs, in files of any order, and the grid that they were made from.
    pub fn open(paths: Vec<PathBuf>) -> Result<Subject> {
        let heading: StringRecord =
            in_file(&paths[0], |table| Ok(unmarked(table.headers()?).collect()))?;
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
        let caveat = this.take_runs(runs)?;
        let keys = Vec::from_iter(this.heading.iter().take(seed_column).skip(1));
        let runs = Vec::from_iter(this.runs.iter().map(|run| &combinations[run.combination][..]));
        let are_all = this.runs.iter().any(|run| run.sweep.is_some());
        let grid = Grid::of_runs(&keys, &runs, are_all).ok_or_eyre(
            "the combinations have unequal numbers of runs; is the last part lacking?",
        )?;
        let files = this.paths.iter().map(|path| path.display()).join(", ");
        tell("note", format_args!("read runs 1 to {} from {files}{caveat}", grid.runs()));

        let title = match this.paths.len() - 1 {
            0 => String::new(),
            more => format!("{} and {more} more", this.paths[0].display()),
        };
        let inputs = Box::new(move || (files.clone(), Needs::new()));
        let this = Arc::new(this);
        let prepare = move |grid: &Grid, combination: u64| {
            Ok(Box::new(Runs { saved: this.clone(), first: combination * grid.seeds }) as _)
        };
        Ok(Subject { title, clock, grid, inputs, prepare: Box::new(prepare) })
    }

    /// Takes the runs by their numbers, if none is missing. Returns what could not be checked.
    fn take_runs(&mut self, runs: BTreeMap<u64, Run>) -> Result<String> {
        let name = |run: &Run| self.paths[run.file].display();
        let unchecked = runs.values().find(|run| run.sweep.is_none()).map(name);
        let or_empty =
            unchecked.as_ref().map_or("", |_| ", or --statistic has left the run without a row");
        for (expected, (&number, run)) in (1..).zip(&runs) {
            ensure!(
                number == expected,
                "{}: run {expected} is missing before run {number}: a part is lacking{or_empty}",
                name(run)
            );
        }
        self.runs.extend(runs.into_values());
        let Some(Digest { count: all, .. }) = self.runs.iter().find_map(|run| run.sweep) else {
            return Ok("; a table does not say whether later shards exist".into());
        };
        let count = self.runs.len();
        ensure!(
            count as u64 >= all,
            "{}: run {} is missing after it, as the sweep has {all} runs: \
             the last shard is lacking{or_empty}",
            name(&self.runs[count - 1]),
            count + 1
        );
        let caveat = |file| format!("; {file} does not say which sweep it is from");
        Ok(unchecked.map(caveat).unwrap_or_default())
    }

    fn is_heading(&self, row: &StringRecord) -> bool {
        unmarked(row).eq(&self.heading)
    }

    fn find_runs(
        &self,
        file: usize,
        table: &mut csv::Reader<File>,
        runs: &mut BTreeMap<u64, Run>,
        combinations: &mut IndexSet<Vec<String>>,
    ) -> Result<()> {
        let first = self.paths[0].display();
        let hint = if table.headers()?.len() == 1 { "; it needs commas between them" } else { "" };
        ensure!(self.is_heading(table.headers()?), "its columns are not those of {first}{hint}");
        let mut known = runs.values().find_map(|run| Some((run.sweep?, run.file)));
        let (mut row, mut columns) = (StringRecord::new(), table.headers()?.len());
        let mut has_row = read_row(table, &mut row)?;
        while has_row {
            // Parts that `cat` has joined each have a heading, with or without the mark's column.
            if self.is_heading(&row) {
                (columns, has_row) = (row.len(), read_row(table, &mut row)?);
                continue;
            }
            let start = row.position().cloned().expect("it was read from a file");
            let (first_row, line) = (row.clone(), start.line());
            let (mut rows, mut mark) = (0, None);
            while has_row && mark.is_none() && row[0] == first_row[0] {
                let (line, cells) = (line_of(&row), row.len());
                ensure!(cells == columns, "line {line}: expected {columns} cells, not {cells}");
                mark = self.mark(&row)?;
                rows += u64::from(mark.is_none());
                has_row = read_row(table, &mut row)?;
            }
            let (number, seed) =
                (self.cell(&first_row, 0)?, self.cell(&first_row, self.seed_column)?);
            let values =
                Vec::from_iter(first_row.iter().take(self.seed_column).skip(1).map(unescaped));
            if columns > self.heading.len() {
                let sweep = check_run(mark, rows, &values)
                    .wrap_err_with(|| format!("line {line}: run {number}"))?;
                let (other, its_file) = *known.get_or_insert((sweep, file));
                ensure!(
                    sweep == other,
                    "line {line}: this is from another sweep than {}: \
                     the file, a script, a value, the seeds or --statistic differ",
                    self.paths[its_file].display()
                );
            }
            let (combination, sweep) =
                (combinations.insert_full(values).0, mark.map(|it| it.sweep));
            let is_new =
                runs.insert(number, Run { file, start, seed, combination, sweep }).is_none();
            ensure!(
                is_new,
                "line {line}: run {number} is there twice, or the rows have been sorted"
            );
        }
        Ok(())
    }

    fn mark(&self, row: &StringRecord) -> Result<Option<Mark>> {
        let Some(text) = row.get(self.heading.len()).filter(|text| !text.is_empty()) else {
            return Ok(None);
        };
        let wrong = |_| eyre!("line {}: `{text:.40}` is no mark of a sweep", line_of(row));
        text.parse().map(Some).map_err(wrong)
    }

    fn figure(&self, row: &StringRecord) -> Result<Figure> {
        let last = self.heading.len() - 1;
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
        let line = line_of(row);
        let wrong = |_| eyre!("line {line}: `{text:.40}` is no number for `{name}`{}", slip(text));
        text.trim().parse().map_err(wrong)
    }
}

/// Returns the sweep of a shard's run, if its `rows` and `values` are what its `mark` says.
fn check_run(mark: Option<Mark>, rows: u64, values: &[String]) -> Result<Digest> {
    let Mark { run, sweep } =
        mark.ok_or_eyre("its last row is missing; the file is cut short, filtered or sorted")?;
    ensure!(rows == run.count, "it has {rows} rows of figures, but {} were written", run.count);
    ensure!(
        Digest::of_run(rows, values) == run,
        "its values `{}` are not those written; a spreadsheet respells some, such as 0.0 and false",
        values.join(",")
    );
    Ok(sweep)
}

/// Passes over rows of only commas, which spreadsheets leave.
fn read_row(table: &mut csv::Reader<File>, row: &mut StringRecord) -> csv::Result<bool> {
    while table.read_record(row)? {
        if !row.as_slice().is_empty() {
            return Ok(true);
        }
    }
    Ok(false)
}

fn line_of(row: &StringRecord) -> u64 {
    row.position().map_or(0, Position::line)
}

/// The names in a heading, without that of a shard's mark.
fn unmarked(heading: &StringRecord) -> impl Iterator<Item = &str> {
    let is_marked = heading.iter().next_back() == Some(mark::COLUMN);
    heading.iter().take(heading.len() - usize::from(is_marked))
}

/// The text that [`text_cell`] has made `cell` of.
fn unescaped(cell: &str) -> String {
    cell.strip_prefix('\'').filter(|text| text_cell(text) == cell).unwrap_or(cell).into()
}

fn in_file<T>(path: &Path, read: impl FnOnce(&mut csv::Reader<File>) -> Result<T>) -> Result<T> {
    let table = csv::ReaderBuilder::new().flexible(true).from_path(path).map_err(Into::into);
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
            while read_row(table, &mut row)? && !saved.is_heading(&row) {
                let own: u64 = saved.cell(&row, 0)?;
                if *number.get_or_insert(own) != own || saved.mark(&row)?.is_some() {
                    break;
                }
                take(saved.figure(&row)?)?;
            }
            Ok(Vec::new())
        })
    }
}
