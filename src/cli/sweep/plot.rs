//! `--plot`: which estimates go where in the figure.

use eyre::{Result, bail, ensure};
use indexmap::IndexMap;
use itertools::Itertools;

use super::grid::{Dimension, Grid};
use super::pick::{Pick, Reduction, label, short};
use super::subject::Subject;
use super::summary::{Estimate, Key};
use crate::cli::args::Charset;
use crate::cli::status::tell;
use crate::export::plot::{self, MAX_CURVES, Plot, Point, Scale};
use crate::text::suggestion;

const CYCLE: &str = "cycle";
const TIME: &str = "time";

#[derive(clap::Args)]
#[command(next_help_heading = "Plots")]
#[command(mut_arg("ascii", |ascii| ascii.requires("plot")))]
#[group(id = "plots")]
pub struct Args {
    /// Draw the mean of these statistics with its 95 % interval: in the terminal, or into -o X.svg
    #[arg(long, value_name = "STATISTIC,...", value_delimiter = ',', conflicts_with = "shard")]
    pub plot: Vec<Pick>,
    /// What goes along the x axis: a varied key, `cycle` or `time` [default: the first varied key]
    #[arg(long, value_name = "KEY", requires = "plot")]
    against: Option<String>,
    /// The axes that are logarithmic [default: those whose values call for it]
    #[arg(long, value_name = "AXES", requires = "plot", value_parser = ["x", "y", "xy", "none"])]
    log: Option<String>,
    #[command(flatten)]
    pub charset: Charset,
}

/// A plot that has been checked, and waits for its numbers.
pub struct Plan<'a> {
    args: &'a Args,
    grid: &'a Grid,
    pub picks: Vec<Pick>,
    /// The dimension along the x axis, or none for the cycles.
    across: Option<&'a Dimension>,
    /// What the cycles are called.
    clock: &'static str,
}

impl<'a> Plan<'a> {
    pub fn new<S: Subject>(args: &'a Args, grid: &'a Grid, subject: &S) -> Result<Self> {
        let (has_cycles, clock) = (S::HAS_CYCLES, if subject.has_events() { TIME } else { CYCLE });
        let has_key = |it: &&Dimension, key: &str| it.0.iter().any(|range| range.key == key);
        let across = match args.against.as_deref() {
            None => grid.dimensions.iter().find_or_first(|dimension| dimension.size() > 1),
            Some(key) if grid.varies(key) => grid.dimensions.iter().find(|it| has_key(it, key)),
            Some(CYCLE | TIME) if has_cycles => None,
            Some(key) => {
                let near = suggestion(key, grid.keys().chain(has_cycles.then_some(CYCLE)));
                bail!("--against {key}: no --vary has this key{near}")
            }
        };
        let mut picks = args.plot.clone();
        if across.is_none() {
            let has_curves = has_cycles && picks.iter().all(|pick| pick.reduction.is_none());
            ensure!(
                has_curves,
                "--plot has one value for each run here, so it needs a --vary to draw them against"
            );
        } else if has_cycles {
            picks.iter_mut().for_each(|pick| _ = pick.reduction.get_or_insert(Reduction::Last));
        }
        let curves = grid.per_round() / across.map_or(1, Dimension::size) * picks.len() as u64;
        ensure!(
            curves <= MAX_CURVES as u64,
            "--plot would draw {curves} curves, but only {MAX_CURVES} can be told apart; \
             --against chooses the key of the x axis"
        );
        Ok(Self { args, grid, picks, across, clock })
    }

    pub fn plot(&self, title: String, estimates: &[Estimate]) -> Result<Plot> {
        let is_picked = |Estimate { key, .. }: &&Estimate| {
            let mut picks = self.picks.iter().filter(|pick| pick.reduction == key.reduction);
            picks.any(|pick| pick.names(&key.observer, &key.statistic))
        };
        let estimates: Vec<_> = estimates.iter().filter(is_picked).collect();
        let (x_name, numbers, categories) = self.x_axis();
        let has_observers = !estimates.iter().map(|it| &it.key.observer).all_equal();
        let mut curves = IndexMap::<_, Vec<_>>::new();
        for estimate in estimates.iter().copied() {
            let Key { observer, statistic, reduction, .. } = &estimate.key;
            let (place, values) = self.place(estimate.combination);
            let x = numbers.get(place).copied().unwrap_or(estimate.key.cycle.unwrap_or(0) as f64);
            let (y, margin) = (estimate.mean, estimate.spread.map(|spread| spread.margin));
            let owner = has_observers.then(|| short(observer).to_owned());
            let statistic = (self.picks.len() > 1).then(|| label(statistic, *reduction));
            let name = owner.into_iter().chain(statistic).chain(values).join(" ");
            curves.entry(name).or_default().push(Point { x, y, margin });
        }
        let runs = match estimates.iter().map(|it| it.count).minmax().into_option() {
            None | Some((_, 1)) => "One run each; --seeds gives intervals".to_owned(),
            Some((least, most)) => {
                let runs = [least, most].iter().dedup().join(" to ");
                format!("Mean of {runs} runs, with its 95 % confidence interval")
            }
        };
        let scale = |axis| match &self.args.log {
            None => Scale::Fitting,
            Some(axes) if axes.contains(axis) => Scale::Logarithmic,
            Some(_) => Scale::Linear,
        };
        let x = (x_name, categories.map_or(scale('x'), Scale::Categories));
        let y = (self.picks.iter().join(", "), scale('y'));
        let curves = curves.into_iter().map(|(name, points)| plot::Curve { name, points });
        let (plot, left_out) = Plot::new(title, runs, x, y, curves.collect());
        let why = match estimates.iter().all(|estimate| estimate.mean.is_finite()) {
            true => "a logarithmic axis has no place for 0 or less; try --log none",
            false => "a mean is infinite or NaN; --summary shows which",
        };
        ensure!(!plot.is_empty(), "no point can be drawn: {why}");
        if left_out > 0 {
            tell("warning", format_args!("the plot leaves out {left_out} of its points: {why}"));
        }
        Ok(plot)
    }

    /// Its name, where each of its values goes, and their texts unless they are numbers.
    fn x_axis(&self) -> (String, Vec<f64>, Option<Vec<String>>) {
        let Some(Dimension(ranges)) = self.across else {
            return (self.clock.into(), Vec::new(), None);
        };
        let asked = ranges.iter().find(|range| Some(&range.key) == self.args.against.as_ref());
        let range = asked.unwrap_or(&ranges[0]);
        let name =
            ranges.iter().filter(|it| it.values == range.values).map(|it| &it.key).join(", ");
        let number = |text: &String| text.parse().ok().filter(|it: &f64| it.is_finite());
        match range.values.iter().map(number).collect() {
            Some(numbers) => (name, numbers, None),
            None => (
                name,
                (0..range.values.len()).map(|it| it as f64).collect(),
                Some(range.values.clone()),
            ),
        }
    }

    /// Where `combination` is along the x axis, and the values that tell its curve from the others.
    fn place(&self, combination: u64) -> (usize, Vec<String>) {
        let (mut place, mut values) = (0, Vec::new());
        for (dimension, nth) in self.grid.places(combination) {
            if self.across.is_some_and(|across| std::ptr::eq(across, dimension)) {
                place = nth;
            } else if dimension.size() > 1 {
                values.extend(dimension.values(nth).map(|(key, value)| format!("{key}={value}")));
            }
        }
        (place, values)
    }
}
