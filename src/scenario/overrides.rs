//! `--seed` and `--set`, for scenarios and for configs.

use std::path::Path;

use super::document::Document;
use super::error::Error;
use super::paths::{rename, set_graph_path};
use super::source::Source;
use crate::cycles;
use crate::lanes::Registry;

impl Source {
    /// Reads it as a scenario, with a `--seed` and each `--set` applied.
    pub fn document_with(
        &self,
        seed: Option<u64>,
        set: &[String],
        registry: &Registry,
    ) -> Result<Document, Error> {
        let mut document = Document::open(self.clone(), registry)?;
        for assignment in set {
            let applied = document.assign(assignment);
            applied.map_err(|why| Error::new(format_args!("--set {assignment}"), None, why))?;
        }
        document.scenario.seed = seed.unwrap_or(document.scenario.seed);
        Ok(document)
    }

    /// Reads it as an experiment's config, with a `--seed` and each `--set` applied.
    pub fn config_with(&self, seed: Option<u64>, set: &[String]) -> cycles::Result<cycles::Config> {
        let mut config = self.config()?;
        for assignment in set {
            let (key, text) = assignment.split_once('=').ok_or_else(|| {
                cycles::Error::new(format!(
                    "--set {assignment}: expected KEY=VALUE, or KEY= for a flag"
                ))
            })?;
            config.set(key, text)?;
        }
        seed.iter().try_for_each(|seed| config.set("random.seed", &seed.to_string()))?;
        Ok(config)
    }
}

impl Document {
    /// Applies a `--set`, as [`Scenario::assign`](crate::lanes::Scenario::assign) does. A graph's
    /// file that is found from the current folder is that one, and not one beside the scenario.
    pub fn assign(&mut self, assignment: &str) -> Result<(), String> {
        let events = self.scenario.events.clone();
        self.scenario.assign(assignment, &self.registry)?;
        if self.scenario.events != events {
            let (all, left) = (events.len(), self.scenario.events.len());
            self.warnings.push(format!(
                "{assignment} takes the other processes out of the events that name them, \
                 which leaves {left} of the {all} events"
            ));
        }
        let is_typed = |path: &String| assignment.trim_end().ends_with(&**path);
        if let Some(path) = self.scenario.graph_path().filter(is_typed)
            && Path::new(&path).is_file()
        {
            let path = rename(&path, Path::new("."), self.home()).map_err(|why| why.to_string())?;
            set_graph_path(&mut self.scenario, path);
        }
        Ok(())
    }
}
