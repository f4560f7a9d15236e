//! `lanesim sweep`: every combination of some values, as a table or a plot.

mod experiments;
mod grid;
mod mark;
mod pick;
mod plot;
mod recorded;
mod rows;
mod runs;
mod saved;
mod scenarios;
mod subject;
mod summary;

use std::io::{self, IsTerminal, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::process::ExitCode;

use eyre::{Result, bail, ensure};

use self::grid::{Grid, Variations};
use self::mark::Digest;
use self::pick::Pick;
use self::plot::Plan;
use self::runs::{Remarks, Sweep, Table};
use self::saved::Saved;
use self::subject::Subject;
use super::args::{Input, Seeds, Shard};
use super::output::Output;
use super::pipe::{Unread, print};
use super::status::{VIOLATED, tell};
use crate::export::plot::{Plot, TextStyle};
use crate::export::{Svg, Tikz};
use crate::scenario::{Kind, Origin, Source};
use crate::tui::Environment;
use crate::{Library, files};

const FORMATS: [&str; 3] = ["csv", "svg", "tex"];

#[derive(clap::Args)]
#[command(after_help = "It uses all cores, or as many as the variable RAYON_NUM_THREADS says.")]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// If FILE is a .csv that a sweep wrote: its other shards. They are joined, summarized or
    /// plotted, and nothing is run again
    #[arg(value_name = "PART.csv")]
    parts: Vec<PathBuf>,
    #[command(flatten)]
    variations: Variations,
    #[command(flatten)]
    seeds: Seeds,
    /// Print the mean, deviation, 95 % interval and count over the seeds, not each run
    #[arg(long)]
    summary: bool,
    /// Keep only these: NAME or OBSERVER.NAME. After it, :first, :last, :min, :max, :factor (the
    /// change per cycle), :cycle (the last one) or :N (in cycle N) makes one value of a run's
    #[arg(long, visible_alias = "stat", value_name = "STATISTIC,...", value_delimiter = ',')]
    statistic: Vec<Pick>,
    #[command(flatten)]
    shard: Shard,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    plots: plot::Args,
}

pub fn run(args: &Args, library: &Library) -> Result<ExitCode> {
    let extension = args.output.extension();
    let has_drawing = !args.plots.plot.is_empty() || !["svg", "tex"].contains(&&*extension);
    ensure!(has_drawing, "an .{extension} needs --plot STATISTIC, to say what it shows");
    ensure!(
        args.plots.plot.is_empty() || args.shard.is_whole(),
        "a shard cannot be plotted; write each with -o part-K.csv, \
         and then run `lanesim sweep part-*.csv --plot STATISTIC`"
    );
    let grid = Grid::parse(&args.variations, args.seeds.count.unwrap_or(1))?;
    let is_saved = files::extension(args.input.file.as_ref()) == "csv";
    let subject = if is_saved { args.open_saved(&grid) } else { args.open(grid, library) }?;
    let Remarks { violated, cut_short, .. } = args.sweep(&subject)?;
    if cut_short > 0 {
        let Range { start, end } = args.runs(&subject.grid)?;
        let advice = "so they count only what came before; `sim.seconds` gives a run more time";
        let ended = "ended early, with messages still in flight (see `in_flight`)";
        tell("warning", format_args!("{cut_short} of the {} runs {ended}, {advice}", end - start));
    }
    if violated == 0 {
        return Ok(ExitCode::SUCCESS);
    }
    tell("violated", format_args!("a property, in {violated} of the runs"));
    Ok(VIOLATED.into())
}

impl Args {
    fn picks(&self) -> impl Iterator<Item = &Pick> {
        self.statistic.iter().chain(&self.plots.plot)
    }

    fn open(&self, grid: Grid, library: &Library) -> Result<Subject> {
        if let Some(more) = self.parts.first().map(|path| path.display().to_string()) {
            let hint = if more.contains('=') {
                "--set or --vary goes before it"
            } else {
                "only .csv files are joined"
            };
            bail!("unexpected argument `{more}`; {hint}");
        }
        let (source, overrides) = (self.input.source()?, &self.input.overrides);
        self.output.check(&source, &FORMATS)?;
        if source.kind() != Kind::Experiment {
            let document = overrides.open(&source, &library.protocols)?;
            self.output.check_named(&document)?;
            return scenarios::open(document, grid, self.picks());
        }
        let (has_seeds, registry) = (self.seeds.count.is_some(), library.components.clone());
        experiments::open(source, overrides, has_seeds, grid, &self.output, registry)
    }

    fn open_saved(&self, asked: &Grid) -> Result<Subject> {
        let Input { file, overrides } = &self.input;
        let keeps_seeds = self.seeds.count.or(overrides.seed).is_none();
        ensure!(
            keeps_seeds && overrides.set.is_empty() && asked.keys().next().is_none(),
            "{file} holds runs that are done, so --vary, --set, --seed and --seeds cannot change them"
        );
        let paths = [&[file.into()], &self.parts[..]].concat();
        for path in &paths {
            let source = Source { origin: Origin::File(path.clone()), bytes: [].into() };
            self.output.check(&source, &FORMATS)?;
        }
        Saved::open(paths)
    }

    fn sweep(&self, subject: &Subject) -> Result<Remarks> {
        let Subject { title, clock, grid, prepare, .. } = subject;
        if let Some(pick) = self.picks().find(|pick| pick.reduction.is_some()) {
            ensure!(clock.is_some(), "`{pick}` needs cycles, which only an experiment has");
        }
        let is_plotted = !self.plots.plot.is_empty();
        let plan = is_plotted.then(|| Plan::new(&self.plots, grid, *clock)).transpose()?;
        let picks = [&self.statistic[..], plan.as_ref().map_or(&[], |plan| &plan.picks)].concat();
        let extension = self.output.extension();
        let table = match self.summary {
            true => Table::Summary,
            false if is_plotted && extension != "csv" => Table::None,
            false => Table::Figures,
        };
        let mut sweep = Sweep {
            subject,
            grid,
            runs: self.runs(grid)?,
            picks: &picks,
            table,
            is_plotted,
            digest: None,
        };
        sweep.check()?;
        if table == Table::Figures && !self.shard.is_whole() {
            sweep.digest = Some(Digest::of_sweep(subject, &picks)?);
        }
        let Some(plan) = plan else {
            let first = prepare(grid, 0)?;
            return Ok(self.output.write(first.unread(), |out| sweep.run(out))?.0);
        };

        let title = if title.is_empty() { &self.input.file } else { title };
        let run = |out: &mut dyn Write| {
            let (remarks, estimates) = sweep.run(out)?;
            Ok((remarks, plan.plot(title, &estimates)?))
        };
        // A file takes what its name says, and standard output the rest.
        let (remarks, _) = match &*extension {
            "svg" | "tex" => print(run).and_then(|(remarks, plot)| {
                let draw = |out: &mut dyn Write| match &*extension {
                    "svg" => Ok(plot.write_drawing(&Svg, out)?),
                    _ => Ok(plot.write_drawing(&Tikz, out)?),
                };
                Ok((remarks, self.output.write(Unread::Text, draw)?))
            }),
            "csv" => self.output.write(Unread::Text, run).and_then(|(remarks, plot)| {
                Ok((remarks, print(|out| self.draw(&plot, true, out))?))
            }),
            _ => self.output.write(Unread::Text, |out| {
                let (remarks, plot) = run(out)?;
                Ok((remarks, self.draw(&plot, self.output.file().is_none(), out)?))
            }),
        }?;
        Ok(remarks)
    }

    /// This shard's runs. A summary's shard has whole combinations.
    fn runs(&self, grid: &Grid) -> Result<Range<u64>> {
        if !self.summary {
            return Ok(self.shard.share(grid.runs()));
        }
        let why = "`simulation.experiments` spreads each combination over all shards; add --seeds";
        ensure!(grid.rounds == 1 || self.shard.is_whole(), "--summary: {why}");
        let Range { start, end } = self.shard.share(grid.combinations());
        Ok(start * grid.seeds..end * grid.seeds)
    }

    fn draw(&self, plot: &Plot, is_standard_output: bool, out: &mut dyn Write) -> Result<()> {
        let environment = Environment::detect(self.plots.charset.ascii);
        let is_terminal = is_standard_output && io::stdout().is_terminal();
        let size = is_terminal.then(crossterm::terminal::size).and_then(Result::ok);
        let has_colour = is_terminal && !environment.monochrome;
        let style =
            TextStyle { size: size.unwrap_or((80, 24)), ascii: environment.ascii, has_colour };
        Ok(plot.write_text(style, out)?)
    }
}
