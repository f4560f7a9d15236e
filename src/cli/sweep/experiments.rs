//! Sweeping an experiment.

use std::sync::atomic::{AtomicBool, Ordering};

use eyre::{Result, bail};

use super::grid::Grid;
use super::subject::{Remarks, Subject};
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
    has_events: bool,
    /// Each combination's seed, where they are drawn as by PeerSim's range simulator.
    drawn_seeds: Vec<i64>,
}

pub struct Combination {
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
            has_events: false,
            drawn_seeds: Vec::new(),
        };
        let first = this.prepare(grid, 0)?.experiment;
        this.has_events = first.has_events();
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
}

impl Subject for Experiments {
    type Ready = Combination;

    const HAS_CYCLES: bool = true;

    fn title(&self) -> String {
        self.config.title()
    }

    fn has_events(&self) -> bool {
        self.has_events
    }

    fn unread<'a>(&'a self, ready: &'a Combination) -> Unread<'a> {
        Unread::Experiment(&self.source, ready.experiment.config())
    }

    fn prepare(&self, grid: &Grid, combination: u64) -> Result<Combination> {
        let mut config = self.config.clone();
        grid.values(combination).try_for_each(|(key, value)| config.set(key, value))?;
        let experiment = Experiment::new(config, &self.registry)?;
        let seed = self.drawn_seeds.get(combination as usize).copied().unwrap_or(experiment.seed());
        Ok(Combination { experiment, seed, round: grid.round(combination) as u32 })
    }

    fn seed(&self, ready: &Combination, nth: u64) -> u64 {
        (ready.seed as u64).wrapping_add(nth)
    }

    fn run(
        &self,
        ready: &Combination,
        seed: u64,
        abandoned: &AtomicBool,
        mut take: impl FnMut(Record) -> Result<()>,
    ) -> Result<Remarks> {
        let mut remarks = Remarks::default();
        for event in ready.experiment.edited(SEED, Some(&seed.to_string()))?.run() {
            match event? {
                Event::Record(record) => {
                    let experiment = record.experiment + ready.round;
                    take(Record { experiment, ..record })?;
                }
                Event::Warning(warning) => remarks.warnings.extend([warning]),
                Event::File { .. } => {
                    remarks.warnings.insert("a sweep writes no files; `lanesim run` does".into());
                }
                _ if abandoned.load(Ordering::Relaxed) => break,
                _ => {}
            }
        }
        Ok(remarks)
    }
}
