//! `--plot`: which estimates go where in the figure.

use std::collections::HashMap;

use eyre::{Result, bail, ensure};
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use super::grid::Grid;
use super::pick::{Clock, Pick, Reduction, label, short};
use super::summary::{Estimate, Key};
use crate::cli::args::Charset;
use crate::cli::status::tell;
use crate::export::plot::{Curve, MAX_CURVES, Plot, Point, Scale};
use crate::text::suggestion;

const CYCLE: &str = "cycle";
const TIME: &str = "time";
const LABELLED: [&str; 3] = ["title", "x", "y"];

#[derive(clap::Args)]
#[command(next_help_heading = "Plots")]
#[command(mut_arg("ascii", |ascii| ascii.requires("plot")))]
#[group(id = "plots")]
pub struct Args {
    /// Draw the mean of these statistics with its 95 % interval: in the terminal, or into -o X.svg
    #[arg(long, value_name = "STATISTIC,...", value_delimiter = ',')]
    pub plot: Vec<Pick>,
    /// What goes along the x axis: a varied key, `cycle` or `time` [default: the first varied key]
    #[arg(long, value_name = "KEY", requires = "plot")]
    against: Option<String>,
    /// The axes that are logarithmic [default: those whose values call for it]
    #[arg(long, value_name = "AXES", requires = "plot", value_parser = ["x", "y", "xy", "none"])]
    log: Option<String>,
    /// Your own words for the title, x, y or a varied key. `title=` leaves the title out
    #[arg(long, value_name = "PART=TEXT", requires = "plot")]
    label: Vec<String>,
    #[command(flatten)]
    pub charset: Charset,
}

impl Args {
    fn label(&self, part: &str) -> Option<&str> {
        self.label.iter().rev().find_map(|it| it.strip_prefix(part)?.strip_prefix('='))
    }
}

/// A plot that has been checked, and waits for its numbers.
pub struct Plan<'a> {
    args: &'a Args,
    pub picks: Vec<Pick>,
    /// Each varied key, with its value in each combination.
    columns: Vec<(&'a str, Vec<&'a str>)>,
    /// The column along the x axis, or none for the cycles.
    across: Option<usize>,
    /// The columns that tell the curves apart.
    legend: Vec<usize>,
    clock: Option<Clock>,
}

impl<'a> Plan<'a> {
    pub fn new(args: &'a Args, grid: &'a Grid, clock: Option<Clock>) -> Result<Self> {
        for given in &args.label {
            let parts = [&LABELLED[..], &Vec::from_iter(grid.keys())].concat();
            let is_known = given.split_once('=').is_some_and(|(part, _)| parts.contains(&part));
            ensure!(is_known, "--label {given}: expected one of {}, and =TEXT", parts.join(", "));
        }
        let mut columns = Vec::from_iter(grid.keys().map(|key| (key, Vec::new())));
        for combination in 0..grid.per_round() {
            columns.iter_mut().zip(grid.values(combination)).for_each(|(all, it)| all.1.push(it.1));
        }
        let varying = columns.iter().position(|(_, values)| !values.iter().all_equal());
        let across = match args.against.as_deref() {
            None => varying.or((!columns.is_empty()).then_some(0)),
            Some(key) if grid.varies(key) => grid.keys().position(|other| other == key),
            Some(CYCLE | TIME) if clock.is_some() => None,
            Some(key) => {
                let near = suggestion(key, grid.keys().chain(clock.map(|_| CYCLE)));
                bail!("--against {key}: no --vary has this key{near}")
            }
        };
        let mut picks = args.plot.clone();
        if across.is_none() {
            ensure!(
                clock.is_some() && picks.iter().all(|pick| pick.reduction.is_none()),
                "--plot has one value for each run here, so it needs a --vary to draw them against"
            );
        } else if clock.is_some() {
            picks.iter_mut().for_each(|pick| _ = pick.reduction.get_or_insert(Reduction::Last));
        }
        // A key that is constant, or moves in step with the x axis, needs no curves of its own.
        let follows_x = |column: &usize| {
            let (mut at_x, mut values) = (HashMap::new(), columns[*column].1.iter().enumerate());
            values.all(|(nth, value)| {
                *at_x.entry(across.map(|x| columns[x].1[nth])).or_insert(value) == value
            })
        };
        let legend = (0..columns.len()).filter(|column| !follows_x(column)).collect();
        let this = Self { args, picks, columns, across, legend, clock };
        let names = (0..grid.per_round()).map(|combination| this.values(combination).join(" "));
        let curves = IndexSet::<String>::from_iter(names).len() * this.picks.len();
        ensure!(
            curves <= MAX_CURVES,
            "--plot would draw {curves} curves, but only {MAX_CURVES} can be told apart; \
             --against chooses the key of the x axis"
        );
        Ok(this)
    }

    pub fn plot(&self, title: &str, estimates: &[Estimate]) -> Result<Plot> {
        let is_picked = |Estimate { key, .. }: &&Estimate| {
            let mut picks = self.picks.iter().filter(|pick| pick.reduction == key.reduction);
            picks.any(|pick| pick.names(&key.observer, &key.statistic))
        };
        let estimates: Vec<_> = estimates.iter().filter(is_picked).collect();
        let runs = match estimates.iter().map(|it| it.count).minmax().into_option() {
            _ if self.args.label("title") == Some("") => String::new(),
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
        let (places, categories) = self.places();
        let x = (self.x_name(), categories.map_or(scale('x'), Scale::Categories));
        let y = (self.picks.iter().join(", "), scale('y'));
        let title = self.args.label("title").unwrap_or(title).to_owned();
        let (mut plot, left_out) = Plot::new(title, runs, x, y, self.curves(&estimates, &places));
        for (part, axis) in [("x", &mut plot.x), ("y", &mut plot.y)] {
            axis.name = self.args.label(part).unwrap_or(&axis.name).to_owned();
        }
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

    fn curves(&self, estimates: &[&Estimate], places: &[f64]) -> Vec<Curve> {
        let has_observers = !estimates.iter().map(|it| &it.key.observer).all_equal();
        let mut curves = IndexMap::<_, Vec<_>>::new();
        for Estimate { combination, key, mean, spread, .. } in estimates {
            let Key { cycle, observer, statistic, reduction } = key;
            let x = places.get(*combination as usize).copied().unwrap_or(cycle.unwrap_or(0) as f64);
            let mut parts = Vec::from_iter(has_observers.then(|| short(observer).to_owned()));
            parts.extend((self.picks.len() > 1).then(|| label(statistic, *reduction)));
            parts.extend(self.values(*combination));
            let margin = spread.map(|spread| spread.margin);
            curves.entry(parts).or_default().push(Point { x, y: *mean, margin });
        }
        let (mut firsts, mut rests) = (IndexSet::new(), IndexSet::new());
        let curve = |(parts, points): (Vec<String>, _)| {
            let (first, rest) = parts.split_at(parts.len().min(1));
            let groups = [firsts.insert_full(first.concat()).0, rests.insert_full(rest.concat()).0];
            Curve { name: parts.join(" "), groups, points }
        };
        curves.into_iter().map(curve).collect()
    }

    fn x_name(&self) -> String {
        let Some(x) = self.across else {
            let own = if self.clock == Some(Clock::Time) { TIME } else { CYCLE };
            return self.args.against.as_deref().unwrap_or(own).into();
        };
        let alike = |column: &usize| self.columns[*column].1 == self.columns[x].1;
        (0..self.columns.len()).filter(alike).map(|column| self.name(column)).join(", ")
    }

    /// Where each combination is along the x axis, and that axis's texts unless they are numbers.
    fn places(&self) -> (Vec<f64>, Option<Vec<String>>) {
        let values = self.across.map_or(&[][..], |x| &self.columns[x].1);
        let number = |text: &&str| text.parse().ok().filter(|it: &f64| it.is_finite());
        if let Some(numbers) = values.iter().map(number).collect() {
            return (numbers, None);
        }
        let mut texts = IndexSet::new();
        let places =
            values.iter().map(|text| texts.insert_full(text.to_string()).0 as f64).collect();
        (places, Some(texts.into_iter().collect()))
    }

    /// The values that tell the curve of `combination` from the others.
    fn values(&self, combination: u64) -> Vec<String> {
        let value = |column: usize| self.columns[column].1[combination as usize];
        self.legend.iter().map(|&it| format!("{}={}", self.name(it), value(it))).collect()
    }

    fn name(&self, column: usize) -> &str {
        let (key, _) = self.columns[column];
        self.args.label(key).filter(|_| !LABELLED.contains(&key)).unwrap_or(key)
    }
}
