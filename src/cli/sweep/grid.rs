//! Which runs a sweep consists of.

use clap::{Arg, ArgAction, ArgMatches, Command};
use eyre::{Result, ensure, eyre};
use itertools::Itertools;

use crate::cli::status::tell;
use crate::cycles::Range;

const MAX_COMBINATIONS: u64 = 1_000_000;

/// Each `--vary` and `--with`, as flag and argument, in the order of the command line.
pub struct Variations(Vec<(&'static str, String)>);

// Not derived, since that would lose which `--vary` a `--with` follows.
impl clap::Args for Variations {
    fn augment_args(command: Command) -> Command {
        let flag =
            |name| Arg::new(name).long(name).value_name("KEY=VALUES").action(ArgAction::Append);
        let vary = "Try each of these values: 1,2,5 or 1:10 or '0:100|20' or '10:1000|*10'. \
            KEY,KEY=VALUES sets several keys alike";
        let with = "Vary this key in step with the --vary before it";
        command.arg(flag("vary").help(vary)).arg(flag("with").help(with))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Variations {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |flag| {
            let texts = matches.get_many::<String>(flag).into_iter().flatten();
            matches
                .indices_of(flag)
                .into_iter()
                .flatten()
                .zip(texts.map(move |it| (flag, it.clone())))
        };
        Ok(Self(given("vary").merge(given("with")).map(|(_, variation)| variation).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|new| *self = new)
    }
}

/// Keys that vary together. There is at least one, and all have equally many values.
struct Dimension(Vec<Range>);

impl Dimension {
    fn size(&self) -> u64 {
        self.0[0].values.len() as u64
    }

    /// They are what decimal commas turn into: `0,1,0,2`.
    fn warn_of_repeats(&self) {
        let all = (0..self.size() as usize).map(|nth| self.values(nth).collect_vec());
        if let Some([(key, value), ..]) = all.duplicates().next().as_deref() {
            let hint = "a comma ends a value, so write decimals with a point";
            tell("warning", format_args!("--vary {key} has the value {value} twice; {hint}"));
        }
    }

    /// Each key with its `nth` value.
    fn values(&self, nth: usize) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(move |Range { key, values }| (key.as_str(), values[nth].as_str()))
    }
}

/// Every combination of the dimensions' values, the last varying fastest, each with some seeds.
pub struct Grid {
    dimensions: Vec<Dimension>,
    pub seeds: u64,
    /// How often the whole is repeated, as PeerSim does for `simulation.experiments`.
    pub rounds: u64,
}

impl Grid {
    pub fn parse(variations: &Variations, seeds: u64) -> Result<Self> {
        let mut grid = Self { dimensions: Vec::new(), seeds, rounds: 1 };
        for (flag, argument) in &variations.0 {
            let refuse = |why: String| eyre!("--{flag} {argument}: {why}");
            let Range { key, values } =
                Range::parse(argument).map_err(|why| refuse(why.to_string()))?;
            if *flag == "vary" {
                grid.dimensions.push(Dimension(Vec::new()));
            }
            for key in key.split(',').map(str::trim) {
                ensure!(!key.is_empty(), refuse("expected KEY=VALUES".into()));
                ensure!(!grid.varies(key), refuse(format!("`{key}` is named twice")));
                let last = grid.dimensions.last_mut();
                let Dimension(ranges) =
                    last.ok_or_else(|| refuse("no --vary is before it".into()))?;
                if let Some(lead) = ranges.first().filter(|lead| lead.values.len() != values.len())
                {
                    let (own, wanted) = (values.len(), lead.values.len());
                    return Err(refuse(format!(
                        "needs as many values as `{}`: {wanted}, not {own}",
                        lead.key
                    )));
                }
                ranges.push(Range { key: key.into(), values: values.clone() });
            }
        }
        grid.check_size()?;
        grid.dimensions.iter().for_each(Dimension::warn_of_repeats);
        Ok(grid)
    }

    /// The grid whose runs have these values of `keys`. Unless they are known to be all, an uneven
    /// pattern means that the last are missing, and not that a value was given twice.
    pub fn of_runs(keys: &[&str], runs: &[&[String]], are_all: bool) -> Option<Self> {
        let alike = runs.iter().take_while(|values| **values == runs[0]).count();
        let divisors = |count: usize| (1..=count).filter(move |it| count.is_multiple_of(*it));
        let seeds = divisors(runs.len())
            .rfind(|seeds| runs.chunks(*seeds).all(|chunk| chunk.iter().all_equal()))?;
        let combinations = Vec::from_iter(runs.iter().step_by(seeds));
        let size = divisors(combinations.len())
            .find(|size| combinations.starts_with(&combinations[*size..]))?;
        if !are_all && (seeds != alike || combinations[1..size].contains(&combinations[0])) {
            return None;
        }
        let range = |(column, key): (usize, &&str)| Range {
            key: key.to_string(),
            values: combinations[..size].iter().map(|values| values[column].clone()).collect(),
        };
        let ranges = Vec::from_iter(keys.iter().enumerate().map(range));
        let dimensions = Vec::from_iter((!keys.is_empty()).then_some(Dimension(ranges)));
        Some(Self { dimensions, seeds: seeds as u64, rounds: (combinations.len() / size) as u64 })
    }

    /// Puts `ranges` outside those that it has.
    pub fn nest_in(&mut self, ranges: Vec<Range>) -> Result<()> {
        self.dimensions.splice(..0, ranges.into_iter().map(|range| Dimension(vec![range])));
        self.check_size()
    }

    pub fn repeat(&mut self, rounds: u64) -> Result<()> {
        self.rounds = rounds;
        self.check_size()
    }

    fn check_size(&self) -> Result<()> {
        let fits = self.combinations() <= MAX_COMBINATIONS;
        ensure!(fits, "there are more combinations than the limit of {MAX_COMBINATIONS}");
        Ok(())
    }

    pub fn ranges(&self) -> impl Iterator<Item = &Range> {
        self.dimensions.iter().flat_map(|dimension| &dimension.0)
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.ranges().map(|range| range.key.as_str())
    }

    pub fn varies(&self, key: &str) -> bool {
        self.keys().contains(key)
    }

    /// The combinations that differ in their values.
    pub fn per_round(&self) -> u64 {
        self.dimensions.iter().map(Dimension::size).fold(1, u64::saturating_mul)
    }

    pub fn combinations(&self) -> u64 {
        self.per_round().saturating_mul(self.rounds)
    }

    pub fn runs(&self) -> u64 {
        self.combinations() * self.seeds
    }

    /// The round that `combination` is in, from 0.
    pub fn round(&self, combination: u64) -> u64 {
        combination / self.per_round()
    }

    /// Each key with its value in `combination`.
    pub fn values(&self, combination: u64) -> impl Iterator<Item = (&str, &str)> {
        let mut stride = self.per_round();
        self.dimensions.iter().flat_map(move |dimension| {
            stride /= dimension.size();
            dimension.values((combination / stride % dimension.size()) as usize)
        })
    }
}
