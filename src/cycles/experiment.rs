//! A config that has been checked and can run.

use std::collections::HashSet;

use super::build::Model;
use super::config::{Config, foreign_punctuation, symbols};
use super::error::Result;
use super::general::General;
use super::params::Builder;
use super::reader::old_spelling;
use super::registry::Registry;
use super::run::{Outbox, Run};
use super::setting::{Setting, means_off};
use super::{engine, ticks};
use crate::prefs::{Declaration, Level, Value};
use crate::text::suggestion;

/// Finding the nearest key takes a look at every key, so it is done only this often.
const MAX_WARNINGS: usize = 20;

/// A config that has been checked against a [`Registry`]. It can be run any number of times.
#[derive(Clone)]
pub struct Experiment {
    config: Config,
    registry: Registry,
    general: General,
    settings: Vec<Setting>,
    /// The keys that nothing reads or mentions.
    unread: Vec<String>,
    /// The warnings about nodes that have turns to take, but can never get a tick.
    idle: Vec<String>,
}

impl Experiment {
    /// Checks `config`, without creating any node.
    pub fn new(config: Config, registry: &Registry) -> Result<Self> {
        let mut builder = Builder::new(&config, registry);
        let Model { general, protocols, .. } = builder.build()?;
        let idle = ticks::lacking(&builder, &protocols);
        let mentioned: HashSet<_> =
            config.keys().filter_map(|key| config.get(key)).flat_map(symbols).collect();
        let (mut constants, mut others, mut unread) = (Vec::new(), Vec::new(), Vec::new());
        for key in config.keys().filter(|key| !builder.reader.settings.contains_key(*key)) {
            let mut owners = key.match_indices('.').map(|(dot, _)| &key[..dot]).chain([key]);
            let (group, about) = if owners.any(|owner| builder.excluded.contains(owner)) {
                (&mut others, "Left out by an `include`")
            } else if key.starts_with("range.") || key.ends_with(".range") {
                (&mut others, "Read by `lanesim sweep`")
            } else if builder.accepted.contains(key) {
                (&mut others, "Has no effect")
            } else if mentioned.contains(key) || !(key.contains('.') || config.is_edited(key)) {
                (&mut constants, "Constant")
            } else {
                unread.push(key.to_owned());
                (&mut others, "Nothing reads this key")
            };
            group.push(undeclared(key, &config, about));
        }
        let settings =
            constants.into_iter().chain(builder.reader.settings.into_values()).chain(others);
        let (settings, registry) = (settings.collect(), registry.clone());
        Ok(Self { config, registry, general, settings, unread, idle })
    }

    /// The same experiment with `key` set to `text`, or back at its default for `None`.
    ///
    /// Unlike in a file, `false` turns a flag off here.
    pub fn edited(&self, key: &str, text: Option<&str>) -> Result<Self> {
        let is_flag = |it: &Setting| it.var.key == key && matches!(it.var.default, Value::Bool(_));
        let mut config = self.config.clone();
        match (text, self.settings.iter().any(is_flag)) {
            (Some(text), false) => config.set(key, text)?,
            (Some(text), true) if !means_off(text.trim()) => config.set(key, "")?,
            _ => config.reset(key)?,
        }
        Self::new(config, &self.registry)
    }

    /// The config, with its edits.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The constants, then every key that a component declares, then the config's other keys.
    pub fn settings(&self) -> &[Setting] {
        &self.settings
    }

    /// A line for each key that nothing reads, and for protocols that nothing runs.
    pub fn warnings(&self) -> Vec<String> {
        let shown = self.unread.iter().take(MAX_WARNINGS).filter_map(|key| self.warning(key));
        let more = self.unread.len().saturating_sub(MAX_WARNINGS);
        let rest = format!("{}: nothing reads {more} more keys", self.config.name());
        shown.chain((more > 0).then_some(rest)).chain(self.idle.clone()).collect()
    }

    /// The warning about `key`, if nothing reads it.
    pub fn warning(&self, key: &str) -> Option<String> {
        let unread: HashSet<_> = self.unread.iter().map(String::as_str).collect();
        let keys = self.settings.iter().map(|setting| setting.var.key.as_str());
        let known = || keys.clone().filter(|key| !unread.contains(key));
        // A key of the user's own may look like an old one; then its new spelling fits nothing.
        let class = self.config.get(key).and_then(|value| value.rsplit('.').next());
        let fits = |new: &String| match new.strip_prefix("control.") {
            Some(name) if name.contains(' ') => true,
            Some(name) if !name.contains('.') => {
                class.is_some_and(|it| it.starts_with(char::is_uppercase))
            }
            _ => known().any(|key| key == new) || new == "network.initialCapacity",
        };
        let hint = match (old_spelling(unread.get(key)?).filter(fits), foreign_punctuation(key)) {
            (Some(new), _) => format!("; since PeerSim 1.0 it is `{new}`"),
            (None, Some(cause)) => format!(", since {cause}"),
            (None, None) => {
                suggestion(key, known().map(str::to_owned).chain(with_kind_corrected(key)))
            }
        };
        Some(format!("{}: nothing reads this key{hint}", self.config.place(key)))
    }

    /// The number of cycles or the end time, unless a control stops it sooner.
    pub fn cycles(&self) -> i64 {
        self.general.end_time
    }

    /// Whether it runs on the event engine, where a time takes the place of the cycle.
    pub fn has_events(&self) -> bool {
        self.general.has_events
    }

    /// The time between two notes of progress, if the config asks for them.
    pub fn log_time(&self) -> Option<i64> {
        self.general.log_time
    }

    /// How often it is repeated in one run: `simulation.experiments`.
    pub fn repeats(&self) -> u32 {
        self.general.repeats
    }

    /// The seed of the first repetition.
    pub fn seed(&self) -> i64 {
        self.general.seed
    }

    /// Starts a run. Nothing is computed until it is read.
    pub fn run(&self) -> Run {
        self.watch(0)
    }

    /// Starts a run whose snapshots have a histogram with this many bins.
    pub fn watch(&self, bins: usize) -> Run {
        let outbox = Outbox::default();
        let (config, registry) = (self.config.clone(), self.registry.clone());
        let engine = engine::run(config, registry, self.general, bins, outbox.clone());
        Run { engine: Some(Box::pin(engine)), outbox, error: None }
    }
}

/// `control.x` for `contol.x`.
fn with_kind_corrected(key: &str) -> Option<String> {
    let (given, rest) = key.split_once('.')?;
    let is_near = |kind: &&str| (1..=2).contains(&strsim::osa_distance(given, kind));
    ["protocol", "init", "control"].into_iter().find(is_near).map(|kind| format!("{kind}.{rest}"))
}

fn undeclared(key: &str, config: &Config, about: &str) -> Setting {
    let text = config.get(key).map(str::to_owned);
    let mut nowhere = ();
    let declared = Declaration::<_, ()>::new(&mut nowhere, key, Level::Simulation).fixed();
    let var = declared.var(key.into(), Value::Text("".into()), about);
    Setting { var, default: "none".into(), value: text.clone().map(Value::Text), text }
}
