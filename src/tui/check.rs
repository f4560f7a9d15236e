//! A search for a broken property that is under way on other threads.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};

use super::labels::Outcome;
use crate::check::{self, DEFAULT_SEEDS, Progress};
use crate::explore;
use crate::lanes::{Faults, Scenario, Time};
use crate::scenario::Document;

#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    Check,
    Explore,
}

/// Dropping it cancels it.
pub struct Check {
    pub method: Method,
    pub progress: Arc<Progress>,
    pub conclusion: Receiver<Outcome<Conclusion>>,
}

pub struct Conclusion {
    pub report: String,
    /// A run that fails, and when it does.
    pub failure: Option<(Scenario, Time)>,
}

impl Check {
    pub fn start(method: Method, document: Document, faults: Option<Faults>) -> Outcome<Self> {
        let (progress, (sender, conclusion)) = (Arc::new(Progress::default()), channel());
        let (pool, shared) = (progress.pool(0).map_err(|why| why.to_string())?, progress.clone());
        pool.spawn(move || drop(sender.send(search(method, &document, faults, &shared))));
        Ok(Self { method, progress, conclusion })
    }
}

fn search(
    method: Method,
    document: &Document,
    faults: Option<Faults>,
    progress: &Progress,
) -> Outcome<Conclusion> {
    let (scenario, registry) = (&document.scenario, document.registry());
    if method == Method::Explore {
        let options = explore::Options { faults, ..Default::default() };
        let found = explore::search(scenario, registry, &options, progress)
            .map_err(|why| why.to_string())?;
        let report = found.to_string();
        let failure = found.counterexample.map(|it| (it.scenario, it.failure.time()));
        return Ok(Conclusion { report, failure });
    }
    let options = check::Options { seeds: 0..DEFAULT_SEEDS, faults };
    let found =
        check::search(scenario, registry, &options, progress).map_err(|why| why.to_string())?;
    let report = found.to_string();
    let check::Report::Failed(found) = found else {
        return Ok(Conclusion { report, failure: None });
    };
    Ok(Conclusion { report, failure: Some((found.scenario, found.failure.time())) })
}

impl Drop for Check {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}
