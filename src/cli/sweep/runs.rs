//! Doing a sweep's runs on all cores, and taking their results in order.

use std::collections::{BTreeSet, VecDeque};
use std::io::Write;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::time::Duration;

use eyre::{Report, Result, WrapErr};
use indicatif::{ProgressBar, ProgressStyle};

use super::grid::Grid;
use super::mark::Digest;
use super::pick::{Figure, Pick, Picker, Reduction};
use super::recorded::Recorded;
use super::rows::Rows;
use super::subject::{Combination, Subject};
use super::summary::{Estimate, Summary};
use crate::cli::status::tell;
use crate::cycles::Record;

/// The blocks per thread that may wait in memory for a slower one before them.
const BLOCKS_AHEAD: usize = 8;
const MAX_RUNS_PER_BLOCK: u64 = 256;
/// After this long, a statistic that has not turned up is worth a warning.
const PATIENCE: Duration = Duration::from_secs(2);

/// The CSV that a sweep writes.
#[derive(Clone, Copy, PartialEq)]
pub enum Table {
    /// A row for each figure of each run.
    Figures,
    /// A row for each figure of each combination.
    Summary,
    None,
}

/// What the user must hear of some runs, besides their figures.
#[derive(Default)]
pub struct Remarks {
    warnings: BTreeSet<String>,
    /// How many broke a property.
    pub violated: u64,
    /// How many ended with messages in flight.
    pub cut_short: u64,
}

impl Remarks {
    fn note(&mut self, Record { observer, statistic, value, .. }: &Record) {
        let counts =
            |name: &str| u64::from(observer.is_empty() && statistic == name && *value > 0.0);
        self.violated += counts("violations");
        self.cut_short += counts("in_flight");
    }
}

pub struct Sweep<'a> {
    pub subject: &'a Subject,
    pub grid: &'a Grid,
    pub runs: Range<u64>,
    pub picks: &'a [Pick],
    pub table: Table,
    /// Whether the estimates are kept, for a plot.
    pub is_plotted: bool,
    /// That of the whole sweep, if the table is a shard's figures.
    pub digest: Option<Digest>,
}

/// What some consecutive runs have produced.
struct Block<'a> {
    rows: Rows<'a>,
    /// Each run's number and figures, if they are to be summarized.
    runs: Vec<(u64, Vec<Figure>)>,
    recorded: Recorded,
    remarks: Remarks,
    error: Option<Report>,
}

impl<'a> Sweep<'a> {
    /// Checks every combination, so that a wrong last value does not cost a night.
    pub fn check(&self) -> Result<()> {
        let check = |combination| (self.subject.prepare)(self.grid, combination).map(drop);
        self.combinations(&self.runs).try_for_each(check)
    }

    /// Does the runs and writes the table.
    pub fn run(&self, out: &mut dyn Write) -> Result<(Remarks, Vec<Estimate>)> {
        if self.table != Table::None {
            let mut rows = self.rows();
            rows.heading(self.table == Table::Summary)?;
            rows.send(out)?;
        }
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} runs, {eta} left")?;
        let bar = ProgressBar::new(self.runs.end - self.runs.start).with_style(style);
        bar.enable_steady_tick(Duration::from_millis(200));

        let (mut remarks, mut recorded) = (Remarks::default(), Recorded::default());
        let (mut summary, mut kept) = (Summary::new(self.grid, self.picks), Vec::new());
        let mut is_patient = true;
        let ended = self.for_each_block(&bar, |mut block| {
            for estimate in block.runs.into_iter().flat_map(|(run, all)| summary.add(run, all)) {
                if self.table == Table::Summary {
                    block.rows.estimate(&estimate)?;
                }
                kept.extend(self.is_plotted.then_some(estimate));
            }
            recorded.merge(block.recorded);
            if bar.elapsed() > PATIENCE && block.error.is_none() && std::mem::take(&mut is_patient)
            {
                let missing = recorded.lacks(self.picks);
                block.remarks.warnings.extend(missing.map(|why| format!("so far, {why}")));
            }
            bar.suspend(|| {
                let news = block.remarks.warnings.difference(&remarks.warnings);
                news.for_each(|warning| tell("warning", warning));
                block.rows.send(out)
            })?;
            remarks.warnings.extend(block.remarks.warnings);
            remarks.violated += block.remarks.violated;
            remarks.cut_short += block.remarks.cut_short;
            block.error.map_or(Ok(()), Err)
        });
        bar.finish_and_clear();
        ended?;
        match recorded.lacks(self.picks).filter(|_| !self.runs.is_empty()) {
            // Another shard may have it.
            Some(why) if self.picks.is_empty() || self.runs != (0..self.grid.runs()) => {
                tell("warning", why)
            }
            Some(why) => return Err(Report::msg(why)),
            None => {}
        }
        Ok((remarks, kept))
    }

    /// Computes the blocks on all threads, and hands them to `take` in order.
    fn for_each_block(
        &self,
        bar: &ProgressBar,
        mut take: impl FnMut(Block) -> Result<()>,
    ) -> Result<()> {
        let (threads, abandoned) = (rayon::current_num_threads(), &AtomicBool::new(false));
        let Range { start, end } = self.runs;
        let size = ((end - start) / (64 * threads as u64)).clamp(1, MAX_RUNS_PER_BLOCK);
        let mut starts = (start..end).step_by(size as usize);
        rayon::in_place_scope_fifo(|scope| {
            let mut under_way = VecDeque::new();
            loop {
                for start in starts.by_ref().take(threads * BLOCKS_AHEAD - under_way.len()) {
                    let (done, block) = mpsc::channel();
                    under_way.push_back(block);
                    scope.spawn_fifo(move |_| {
                        let (runs, recorded, remarks) = Default::default();
                        let mut block =
                            Block { rows: self.rows(), runs, recorded, remarks, error: None };
                        let runs = start..end.min(start + size);
                        block.error = self.fill(&mut block, runs, bar, abandoned).err();
                        drop(done.send(block))
                    });
                }
                let Some(oldest) = under_way.pop_front() else { return Ok(()) };
                take(oldest.recv()?).inspect_err(|_| abandoned.store(true, Ordering::Relaxed))?;
            }
        })
    }

    fn fill(
        &self,
        block: &mut Block,
        runs: Range<u64>,
        bar: &ProgressBar,
        abandoned: &AtomicBool,
    ) -> Result<()> {
        let Self { subject, grid, .. } = self;
        for combination in self.combinations(&runs) {
            let (ready, first) = ((subject.prepare)(grid, combination)?, combination * grid.seeds);
            for run in runs.start.max(first)..runs.end.min(first + grid.seeds) {
                if abandoned.load(Ordering::Relaxed) {
                    return Ok(());
                }
                let seed = ready.seed(run - first);
                block.rows.begin_run(run, seed);
                let flags = grid.values(combination).map(|(key, it)| format!("--set {key}={it} "));
                let name =
                    || format!("run {} ({}--seed {seed})", run + 1, String::from_iter(flags));
                self.add_run(block, run, &*ready, abandoned).wrap_err_with(name)?;
                bar.inc(1);
            }
        }
        Ok(())
    }

    fn add_run(
        &self,
        block: &mut Block,
        run: u64,
        ready: &dyn Combination,
        abandoned: &AtomicBool,
    ) -> Result<()> {
        let is_summarized = self.is_plotted || self.table == Table::Summary;
        let (mut picker, mut figures) = (Picker::new(self.picks), Vec::new());
        let mut keep = |figure: Figure| -> Result<()> {
            if self.table == Table::Figures {
                block.rows.figure(&figure)?;
            }
            figures.extend(is_summarized.then_some(figure));
            Ok(())
        };
        let warnings = ready.run(run % self.grid.seeds, abandoned, &mut |figure| {
            block.recorded.note(&figure, self.picks);
            block.remarks.note(&figure.record);
            picker.take(figure).map_or(Ok(()), &mut keep)
        })?;
        for figure in picker.finish(self.subject.clock) {
            let figure = figure?;
            if figure.reduction == Some(Reduction::Factor) && figure.record.value.is_nan() {
                let why = "it starts at 0, changes its sign or is recorded only once; \
                    an observer's `from` lets it start later";
                let name = &figure.record.statistic;
                block.remarks.warnings.insert(format!("`{name}` has no factor where {why}"));
            }
            keep(figure)?;
        }
        block.rows.end_run(run)?;
        block.remarks.warnings.extend(warnings);
        block.runs.extend(is_summarized.then_some((run, figures)));
        Ok(())
    }

    fn combinations(&self, runs: &Range<u64>) -> Range<u64> {
        runs.start / self.grid.seeds..runs.end.div_ceil(self.grid.seeds)
    }

    fn rows(&self) -> Rows<'a> {
        Rows::new(self.grid, self.subject.clock.is_some(), self.digest)
    }
}
