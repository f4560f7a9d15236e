//! Sweeping an experiment.

use std::sync::atomic::{AtomicBool, Ordering};

use eyre::{Result, bail};

use super::grid::Grid;
use super::pick::Clock;
use super::subject::{Combination, Subject, Take};
use crate::cli::args::Overrides;
use crate::cli::experiment::SEED;
use crate::cli::output::Output;
use crate::cli::pipe::Unread;
use crate::cli::status::tell;
use crate::cycles::{Config, Event, Experiment, Record, Registry, Rng};
use crate::scenario::Source;
use crate::sort::sorted;

struct Prepared {
    source: Source,
    experiment: Experiment,
    seed: i64,
    round: u32,
}

/// Opens the config, and adds its own ranges to `grid`. None of its inputs may be the `output`.
pub fn open(
    source: Source,
    overrides: &Overrides,
    has_seeds: bool,
    mut grid: Grid,
    output: &Output,
    registry: Registry,
) -> Result<Subject> {
    let mut config = source.config_with(overrides.seed, &overrides.set)?.trust(overrides.trust);
    let varied: Vec<_> = grid.keys().map(String::from).collect();
    let is_set = |key| overrides.set.iter().any(|it| it.split('=').next() == Some(key));
    let declared = config.ranges()?;
    let ranges = declared.iter().filter(|it| !grid.varies(&it.key) && !is_set(&it.key));
    grid.nest_in(ranges.cloned().collect())?;

    let first = Experiment::new(with_values(&config, &grid, 0)?, &registry)?;
    if let Some(unread) = varied.iter().find_map(|key| first.warning(key)) {
        bail!(unread);
    }
    first.warnings().iter().for_each(|warning| tell("warning", warning));
    // Each combination's seed, where they are drawn as by PeerSim's range simulator.
    let mut drawn_seeds = Vec::new();
    if !declared.is_empty() && !has_seeds && !grid.varies(SEED) {
        grid.repeat(first.repeats().into())?;
        config.set("simulation.experiments", "1")?;
        let mut master = Rng::new(first.seed());
        drawn_seeds.extend((0..grid.combinations()).map(|_| master.long()));
    }
    let values = grid.ranges().flat_map(|it| it.values.iter().map(|value| (&*it.key, &**value)));
    output.check_data(&config, values)?;

    let (title, clock) =
        (config.title(), if first.has_events() { Clock::Time } else { Clock::Cycles });
    let (file, own) = (source.clone(), config.clone());
    let inputs = Box::new(move || {
        let line = |key| format!("{key} {}\n", own.get(key).unwrap_or_default());
        (sorted(own.keys(), |key| *key).into_iter().map(line).collect(), file.needs(&own))
    });
    let prepare = move |grid: &Grid, combination| {
        let experiment = Experiment::new(with_values(&config, grid, combination)?, &registry)?;
        let seed = drawn_seeds.get(combination as usize).copied().unwrap_or(experiment.seed());
        let round = grid.round(combination) as u32;
        Ok(Box::new(Prepared { source: source.clone(), experiment, seed, round }) as _)
    };
    Ok(Subject { title, clock: Some(clock), grid, inputs, prepare: Box::new(prepare) })
}

fn with_values(config: &Config, grid: &Grid, combination: u64) -> Result<Config> {
    let mut config = config.clone();
    grid.values(combination).try_for_each(|(key, value)| config.set(key, value))?;
    Ok(config)
}

impl Combination for Prepared {
    fn unread(&self) -> Unread<'_> {
        Unread::Experiment(&self.source, self.experiment.config())
    }

    fn seed(&self, nth: u64) -> u64 {
        (self.seed as u64).wrapping_add(nth)
    }

    fn run(&self, nth: u64, abandoned: &AtomicBool, take: Take) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
        for event in self.experiment.edited(SEED, Some(&self.seed(nth).to_string()))?.run() {
            match event? {
                Event::Record(record) => {
                    take(Record { experiment: record.experiment + self.round, ..record }.into())?;
                }
                Event::Warning(warning) => warnings.push(warning),
                Event::File { .. } => {
                    warnings.push("a sweep writes no files; `lanesim run` does".into());
                }
                _ if abandoned.load(Ordering::Relaxed) => break,
                _ => {}
            }
        }
        Ok(warnings)
    }
}
