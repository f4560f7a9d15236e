//! Sweeping an experiment.

use std::sync::atomic::{AtomicBool, Ordering};

use eyre::{Result, bail};

use super::grid::Grid;
use super::pick::Clock;
use super::subject::{Combination, Subject, Take};
use crate::Library;
use crate::cli::args::Overrides;
use crate::cli::experiment::SEED;
use crate::cli::pipe::Unread;
use crate::cli::status::tell;
use crate::cycles::{Config, Event, Experiment, Record, Registry, Rng};
use crate::scenario::Source;

pub struct Experiments {
    source: Source,
    pub config: Config,
    registry: Registry,
    clock: Clock,
    /// Each combination's seed, where they are drawn as by PeerSim's range simulator.
    drawn_seeds: Vec<i64>,
}

struct Prepared<'a> {
    source: &'a Source,
    experiment: Experiment,
    seed: i64,
    round: u32,
}

impl Experiments {
    /// Opens the config, and adds its own ranges to `grid`.
    pub fn new(
        source: &Source,
        overrides: &Overrides,
        has_seeds: bool,
        grid: &mut Grid,
        library: &Library,
    ) -> Result<Self> {
        let config = source.config_with(overrides.seed, &overrides.set)?.trust(overrides.trust);
        let varied: Vec<_> = grid.keys().map(String::from).collect();
        let is_set = |key| overrides.set.iter().any(|it| it.split('=').next() == Some(key));
        let declared = config.ranges()?;
        let ranges = declared.iter().filter(|it| !grid.varies(&it.key) && !is_set(&it.key));
        grid.nest_in(ranges.cloned().collect())?;

        let mut this = Self {
            source: source.clone(),
            config,
            registry: library.components.clone(),
            clock: Clock::Cycles,
            drawn_seeds: Vec::new(),
        };
        let first = this.experiment(grid, 0)?;
        if first.has_events() {
            this.clock = Clock::Time;
        }
        if let Some(unread) = varied.iter().find_map(|key| first.warning(key)) {
            bail!(unread);
        }
        first.warnings().iter().for_each(|warning| tell("warning", warning));
        if !declared.is_empty() && !has_seeds && !grid.varies(SEED) {
            grid.repeat(first.repeats().into())?;
            this.config.set("simulation.experiments", "1")?;
            let mut master = Rng::new(first.seed());
            this.drawn_seeds = (0..grid.combinations()).map(|_| master.long()).collect();
        }
        Ok(this)
    }

    fn experiment(&self, grid: &Grid, combination: u64) -> Result<Experiment> {
        let mut config = self.config.clone();
        grid.values(combination).try_for_each(|(key, value)| config.set(key, value))?;
        Ok(Experiment::new(config, &self.registry)?)
    }
}

impl Subject for Experiments {
    fn title(&self) -> String {
        self.config.title()
    }

    fn clock(&self) -> Option<Clock> {
        Some(self.clock)
    }

    fn prepare(&self, grid: &Grid, combination: u64) -> Result<Box<dyn Combination + '_>> {
        let experiment = self.experiment(grid, combination)?;
        let seed = self.drawn_seeds.get(combination as usize).copied().unwrap_or(experiment.seed());
        let round = grid.round(combination) as u32;
        Ok(Box::new(Prepared { source: &self.source, experiment, seed, round }))
    }
}

impl Combination for Prepared<'_> {
    fn unread(&self) -> Unread<'_> {
        Unread::Experiment(self.source, self.experiment.config())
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
