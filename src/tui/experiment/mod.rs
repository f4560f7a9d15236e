//! An experiment in a tab. It only runs forwards, so an edit or a step back replays it.

mod figures;
mod results;
mod rows;

use std::path::Path;
use std::time::{Duration, Instant};

pub use self::figures::{Figure, Plot};
use self::results::Results;
pub use self::results::Series;
use super::command::Command;
use super::environment::Options;
use super::labels::{Label, Outcome, say};
use super::log::Log;
use super::state::{Draft, fingerprint};
use super::undo::Versions;
use super::work::{Changes, Pace, Pref, Work, next_speed, tab_name};
use crate::cycles::{Experiment, Registry, Run, Setting};
use crate::lanes::Pid;
use crate::prefs::Value;
use crate::scenario::{Error, Source};

const BINS: usize = 60;
const CYCLES_PER_SECOND: f64 = 5.0;

pub struct ExperimentTab {
    /// The file as it was last opened or saved.
    source: Source,
    registry: Registry,
    pub experiment: Experiment,
    /// The config that quitting would not lose. None for one that was recovered.
    kept: Option<Vec<u8>>,
    is_trusted: bool,
    changes: Changes,
    versions: Versions<Experiment>,

    /// None once it is over.
    run: Option<Run>,
    pub results: Results,
    pub log: Log,
    /// How many snapshots to run for.
    goal: u64,
    is_playing: bool,
    speed: f64,
    /// The part of a cycle that playing has yet to cover.
    owed: f64,
    /// Counts up through the pages of charts, of which the panel knows the number.
    pub page: usize,
}

impl ExperimentTab {
    pub fn open(source: Source, registry: &Registry, options: &Options) -> Outcome<Self> {
        let config = source.config_with(options.seed, &options.set).map_err(text)?;
        let config = config.trust(options.trust);
        let experiment = Experiment::new(config, registry).map_err(text)?;
        Ok(Self { is_trusted: options.trust, ..Self::new(source, registry, experiment) })
    }

    pub fn recover(draft: &Draft, registry: &Registry, trust: bool) -> Outcome<Self> {
        let path = draft.origin.clone().unwrap_or_default();
        let source = Source::recovered(&path, &draft.bytes);
        let options = Options { trust, ..Options::default() };
        let mut tab = Self { kept: None, ..Self::open(source, registry, &options)? };
        tab.source = draft.untouched_file().unwrap_or(tab.source);
        tab.note_edit();
        Ok(tab)
    }

    fn new(source: Source, registry: &Registry, experiment: Experiment) -> Self {
        Self {
            source,
            registry: registry.clone(),
            kept: Some(experiment.config().to_bytes()),
            is_trusted: false,
            changes: Changes::default(),
            versions: Versions::NONE,
            run: Some(experiment.watch(BINS)),
            experiment,
            results: Results::default(),
            log: Log::default(),
            goal: 1,
            is_playing: false,
            speed: CYCLES_PER_SECOND,
            owed: 0.0,
            page: 0,
        }
    }

    pub fn duplicate(&self) -> Self {
        let copy = Self::new(self.source.clone(), &self.registry, self.experiment.clone());
        let (kept, changes, goal) = (self.kept.clone(), self.changes, self.goal);
        Self { kept, changes, goal, is_trusted: self.is_trusted, ..copy }
    }

    fn restart(&mut self, goal: u64) {
        (self.run, self.goal) = (Some(self.experiment.watch(BINS)), goal);
        self.results = Results::default();
        self.log.restart();
    }

    /// Goes on with `experiment`, and returns the old one.
    fn adopt(&mut self, experiment: Experiment) -> Experiment {
        let old = std::mem::replace(&mut self.experiment, experiment);
        self.note_edit();
        self.restart(self.goal);
        old
    }

    fn note_edit(&mut self) {
        self.changes.note(self.kept != Some(self.experiment.config().to_bytes()));
    }

    /// Whether there is computing to do. What follows the last cycle needs no step of its own.
    fn is_behind(&self) -> bool {
        let last = (self.experiment.repeats(), self.experiment.cycles());
        let is_last =
            self.results.snapshot.as_ref().is_some_and(|now| (now.experiment, now.cycle) == last);
        self.run.is_some() && (self.results.snapshots < self.goal || is_last)
    }
}

fn text(error: impl ToString) -> String {
    error.to_string()
}

impl Work for ExperimentTab {
    fn tick(&mut self, passed: Duration, deadline: Instant) -> Outcome<Pace> {
        // Cycles are not owed while one is running: a heavy experiment slows its own clock.
        if self.is_playing {
            self.owed += passed.as_secs_f64() * self.speed;
            if self.is_behind() {
                self.owed = self.owed.min(1.0);
            } else {
                (self.goal, self.owed) = (self.goal + self.owed as u64, self.owed.fract());
            }
        }
        while self.is_behind() {
            match self.run.as_mut().and_then(Run::next) {
                Some(event) => self.results.add(event),
                None => {
                    self.results.rows.flush();
                    (self.run, self.is_playing, self.goal) =
                        (None, false, self.results.snapshots.max(1))
                }
            }
            if Instant::now() >= deadline {
                break;
            }
        }
        self.log.scan(&self.results.rows, deadline + Duration::from_millis(1));
        let is_due = self.is_playing && self.owed >= 1.0;
        let is_busy = is_due || self.is_behind() || self.log.is_scanning(&self.results.rows);
        let pace = if self.is_playing { Pace::Frames } else { Pace::Idle };
        Ok(if is_busy { Pace::Busy } else { pace })
    }

    fn obey(&mut self, command: Command) -> Outcome<Option<String>> {
        // A cycle that has begun is finished.
        let pause = self.goal.min(self.results.snapshots + 1);
        match command {
            Command::Play if self.is_playing => (self.is_playing, self.goal) = (false, pause),
            Command::Play if self.run.is_some() => {
                (self.is_playing, self.owed, self.log.selected) = (true, 1.0, None)
            }
            Command::Play | Command::Replay | Command::Reset => {
                self.restart(1);
                self.is_playing = command != Command::Reset;
            }
            Command::Step if self.run.is_some() => {
                (self.is_playing, self.goal) = (false, self.goal.saturating_add(1))
            }
            Command::StepBack => {
                let now = if self.goal == u64::MAX { self.results.snapshots } else { self.goal };
                self.is_playing = false;
                self.restart(now.max(2) - 1);
            }
            Command::ToEnd if self.run.is_some() => {
                (self.is_playing, self.goal) = (false, u64::MAX)
            }
            Command::Close if self.goal > pause => self.goal = pause,
            Command::Faster | Command::Slower => {
                self.speed = next_speed(self.speed, command == Command::Faster)
            }
            Command::NewSeed => {
                let seed = self.experiment.seed().wrapping_add(1).to_string();
                self.set_pref(None, "random.seed", Some(&seed))?;
            }
            Command::Reload => {
                let config = self.experiment.config().clone();
                self.adopt(Experiment::new(config, &self.registry).map_err(text)?);
                return Ok(Some(say!(Reloaded)));
            }
            Command::Undo | Command::Redo => {
                let current = self.adopt(self.versions.peek(command.way())?.clone());
                return Ok(Some(self.versions.shift(command.way(), current)));
            }
            Command::NextChart => self.page += 1,
            _ => self.log.obey(command, &self.results.rows),
        }
        Ok(None)
    }

    fn is_playing(&self) -> bool {
        self.is_playing
    }

    fn status(&self) -> String {
        let (repeats, now) = (self.experiment.repeats(), self.results.snapshot.as_ref());
        let (repeat, cycle) = now.map_or((1, 0), |now| (now.experiment, now.cycle));
        let repeat = if repeats > 1 { format!("#{repeat}/{repeats}  ") } else { String::new() };
        let end = self.experiment.cycles();
        let clock = if self.experiment.has_events() { Label::TimeOf } else { Label::CycleOf };
        let cycle = clock.with(&[&cycle, &end]);
        let size = now.map(|now| format!("  {}", say!(Nodes, now.size))).unwrap_or_default();
        format!("{repeat}{cycle}{size}  {}/s  {}", self.speed, say!(SeedIs, self.experiment.seed()))
    }

    fn notes(&self) -> (String, String) {
        (self.experiment.config().title(), self.experiment.config().notes())
    }

    fn log(&mut self) -> &mut Log {
        &mut self.log
    }

    fn prefs(&self, _: Option<Pid>) -> Vec<Pref> {
        let row = |Setting { var, default, text, value }: &Setting| {
            // The file's own words, or else the default's: `SIZE/2`, `unlimited`.
            let value = match value {
                Some(Value::Bool(flag)) => flag.to_string(),
                _ => text.as_ref().unwrap_or(default).clone(),
            };
            let (default, is_set) = (default.clone(), text.is_some());
            Pref { var: var.clone(), value, default, is_set, overridden_by: Vec::new() }
        };
        self.experiment.settings().iter().map(row).collect()
    }

    fn set_pref(&mut self, _: Option<Pid>, key: &str, value: Option<&str>) -> Outcome {
        let edited = self.experiment.edited(key, value).map_err(text)?;
        if edited.config().to_bytes() != self.experiment.config().to_bytes() {
            let old = self.adopt(edited);
            self.versions.push(old);
        }
        Ok(())
    }

    fn name(&self) -> String {
        tab_name(Some(&self.source))
    }

    fn path(&self) -> Option<&Path> {
        self.source.on_disk()
    }

    fn save(&mut self, path: &Path, overwrite: bool) -> Result<(), Error> {
        self.source.save_config(self.experiment.config(), path, overwrite)?;
        self.kept = Some(self.source.bytes.to_vec());
        // From now on, the copies of its scripts are the ones that count.
        let config = self.source.config().map(|config| config.trust(self.is_trusted));
        if let Ok(moved) = config.and_then(|config| Experiment::new(config, &self.registry)) {
            self.experiment = moved;
        }
        self.note_edit();
        Ok(())
    }

    fn changes(&self) -> Changes {
        self.changes
    }

    fn draft(&self) -> Draft {
        let absolute = self.path().and_then(|path| std::path::absolute(path).ok());
        let origin = Some(absolute.unwrap_or_else(|| self.source.path().into()));
        let (bytes, base) = (self.experiment.config().to_bytes(), Some(fingerprint(&self.source)));
        Draft { origin, name: self.name(), is_experiment: true, base, bytes }
    }
}
