//! A search for a broken property that is under way on other threads.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};

use super::labels::Outcome;
use crate::check::{self, DEFAULT_SEEDS, Progress};
use crate::explore;
use crate::lanes::{Faults, Scenario, Time};
use crate::scenario::Document;

/// Dropping it cancels it.
pub struct Check {
    /// It tries every order of events, and not many seeds.
    pub explores: bool,
    pub progress: Arc<Progress>,
    pub conclusion: Receiver<Outcome<Conclusion>>,
}

pub struct Conclusion {
    pub report: String,
    /// A run that fails, and when it does.
    pub failure: Option<(Scenario, Time)>,
}

impl Check {
    pub fn start(explores: bool, document: Document, faults: Option<Faults>) -> Outcome<Self> {
        let (progress, (sender, conclusion)) = (Arc::new(Progress::default()), channel());
        let (pool, shared) = (progress.pool(0).map_err(|why| why.to_string())?, progress.clone());
        pool.spawn(move || drop(sender.send(search(explores, &document, faults, &shared))));
        Ok(Self { explores, progress, conclusion })
    }
}

fn search(
    explores: bool,
    document: &Document,
    faults: Option<Faults>,
    progress: &Progress,
) -> Outcome<Conclusion> {
    let (scenario, registry) = (&document.scenario, document.registry());
    if explores {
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
    let failure = match found {
        check::Report::Failed(found) => Some((found.scenario, found.failure.time())),
        _ => None,
    };
    Ok(Conclusion { report, failure })
}

impl Drop for Check {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}
