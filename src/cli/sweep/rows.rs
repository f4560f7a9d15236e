//! The columns of a sweep's two tables.

use std::io::Write;

use super::grid::Grid;
use super::mark::{self, Digest, Mark};
use super::pick::{Figure, label};
use super::summary::{Estimate, Spread};
use crate::cli::experiment::{COLUMNS, write_row};
use crate::cli::table::{self, number_cell, text_cell};

/// The columns of the table of figures that follow the varied keys.
pub fn figure_columns(has_cycles: bool) -> Vec<&'static str> {
    [&["seed"][..], if has_cycles { COLUMNS } else { &["statistic", "value"] }].concat()
}

/// Rows of CSV in memory.
pub struct Rows<'a> {
    table: csv::Writer<Vec<u8>>,
    grid: &'a Grid,
    has_cycles: bool,
    /// The cells that start each row of the current run.
    lead: Vec<String>,
    /// How many figures that run has had.
    figures: u64,
    /// The whole sweep, if this is a shard of it.
    sweep: Option<Digest>,
}

impl<'a> Rows<'a> {
    pub fn new(grid: &'a Grid, has_cycles: bool, sweep: Option<Digest>) -> Self {
        let table = table::writer(Vec::new());
        Self { table, grid, has_cycles, lead: Vec::new(), figures: 0, sweep }
    }

    pub fn heading(&mut self, is_summary: bool) -> csv::Result<()> {
        let place: &[_] = if self.has_cycles { &["cycle", "observer"] } else { &[] };
        let summary = [place, &["statistic", "mean", "sd", "ci95_low", "ci95_high", "count"]];
        let own = if is_summary { summary.concat() } else { figure_columns(self.has_cycles) };
        let names = itertools::chain!((!is_summary).then_some("run"), self.grid.keys(), own);
        let names = names.chain(self.sweep.is_some().then_some(mark::COLUMN));
        self.table.write_record(names.map(|name| text_cell(name).into_owned()))
    }

    pub fn begin_run(&mut self, run: u64, seed: u64) {
        let values = self.grid.values(run / self.grid.seeds).map(|(_, it)| text_cell(it).into());
        self.lead =
            itertools::chain!([(run + 1).to_string()], values, [seed.to_string()]).collect();
        self.figures = 0;
    }

    /// In a shard, a run ends with a row that has its mark and no figure.
    pub fn end_run(&mut self, run: u64) -> csv::Result<()> {
        let Some(sweep) = self.sweep else { return Ok(()) };
        let values = self.grid.values(run / self.grid.seeds).map(|(_, value)| value);
        let mark = Mark { run: Digest::of_run(self.figures, values), sweep }.to_string();
        self.lead.iter().try_for_each(|cell| self.table.write_field(cell))?;
        let blanks = figure_columns(self.has_cycles).into_iter().skip(1).map(|_| "");
        self.table.write_record(blanks.chain([&*mark]))
    }

    pub fn figure(&mut self, Figure { record, reduction }: &Figure) -> csv::Result<()> {
        self.lead.iter().try_for_each(|cell| self.table.write_field(cell))?;
        self.figures += 1;
        let mark = self.sweep.map(|_| "");
        if !self.has_cycles {
            let cells = [&*text_cell(&record.statistic), &number_cell(record.value)];
            return self.table.write_record(cells.into_iter().chain(mark));
        }
        let Some(reduction) = *reduction else { return write_row(record, mark, &mut self.table) };
        let statistic = label(&record.statistic, Some(reduction));
        write_row(&crate::cycles::Record { statistic, ..record.clone() }, mark, &mut self.table)
    }

    pub fn estimate(&mut self, estimate: &Estimate) -> csv::Result<()> {
        let Estimate { combination, key, count, mean, spread } = estimate;
        let mut cells: Vec<_> =
            self.grid.values(*combination).map(|(_, it)| it.to_owned()).collect();
        if self.has_cycles {
            cells.extend([
                key.cycle.map(|it| it.to_string()).unwrap_or_default(),
                key.observer.clone(),
            ]);
        }
        cells.extend([label(&key.statistic, key.reduction), number_cell(*mean)]);
        let numbers = |Spread { deviation, margin }| [deviation, mean - margin, mean + margin];
        cells.extend(spread.map(|spread| numbers(spread).map(number_cell)).unwrap_or_default());
        cells.push(count.to_string());
        self.table.write_record(cells.iter().map(|cell| text_cell(cell).into_owned()))
    }

    pub fn send(self, out: &mut dyn Write) -> std::io::Result<()> {
        out.write_all(&self.table.into_inner().map_err(|error| error.into_error())?)?;
        out.flush()
    }
}
