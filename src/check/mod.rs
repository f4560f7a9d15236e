//! The search for bugs: many seeds, each with its own faults, and then the smallest run that fails.
//!
//! A fault-free run is surveyed first. Each seed then draws its own faults. The first
//! seed that fails is shrunk to an ordinary scenario.

mod draft;
mod failure;
mod fault;
mod nemesis;
mod overtaking;
mod progress;
mod report;
mod shrink;
mod skipping;
mod survey;
mod trial;
mod vacuity;
mod waiting;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

pub use failure::Failure;
pub use progress::{Error, Progress};
pub use report::{Counterexample, Coverage, Report};
pub(crate) use skipping::skip_erring_properties;
use survey::Survey;
use trial::Trial;
pub(crate) use trial::run_to_failure;
pub(crate) use vacuity::{missing_role, missing_work};

use crate::lanes::{Action, Event, Faults, Problem, Registry, Scenario, Settings, Setup, When};
use crate::prefs::Value;

/// How many seeds are tried unless the user says otherwise.
pub const DEFAULT_SEEDS: u64 = 10_000;

/// The calm lasts at least this many of the network's longest delays, and [`MIN_CALM_SECONDS`].
const CALM_DELAYS: i64 = 30;
pub(crate) const MIN_CALM_SECONDS: i64 = 60;

/// What to search.
#[derive(Clone, Debug)]
pub struct Options {
    /// The seeds to try, counted from the scenario's own.
    pub seeds: Range<u64>,
    /// The faults to try every property under. With none given, each gets those that it claims.
    pub faults: Option<Faults>,
}

/// Searches on all of rayon's threads. The result does not depend on how many there are.
///
/// A judged protocol that is too slow for the faults to reach its work is searched again, with a
/// longer `sim.seconds`.
pub fn search(
    scenario: &Scenario,
    registry: &Registry,
    options: &Options,
    progress: &Progress,
) -> Result<Report, Error> {
    search_runs(scenario, registry, options, progress, true)
}

fn search_runs(
    scenario: &Scenario,
    registry: &Registry,
    options: &Options,
    progress: &Progress,
    may_lengthen: bool,
) -> Result<Report, Error> {
    let setup = prepare(scenario, registry)?;
    refuse_steps_by_hand(&setup)?;
    let survey = Survey::take(&setup, options.faults, progress)?;
    let queue = Queue { next: options.seeds.start.into(), end: options.seeds.end.into() };
    // Bad luck can outlast a calm that is only a guess, so a failure must outlast a longer one.
    let calm = setup.settings().settle_seconds;
    let is_guess = scenario.prefs.get(Settings::SETTLE) != Some(&Value::Int(calm));
    let longer_calm = (is_guess && calm < 1 << 32).then_some(8 * calm);
    let with_calm = |seconds| {
        let mut scenario = setup.scenario().clone();
        scenario.prefs.insert(Settings::SETTLE.into(), Value::Int(seconds));
        Setup::new(scenario, registry)
    };
    let shares = rayon::broadcast(|_| {
        // A set-up of its own keeps each thread off the others' reference counts.
        let setup = Setup::new(setup.scenario().clone(), registry)?;
        work(&setup, longer_calm.map(with_calm).transpose()?, &survey, &queue, progress)
    });

    let mut coverage = Coverage::new(&setup, &survey, &options.seeds);
    for share in shares {
        coverage.counts.absorb(share?);
    }
    let first_failure = queue.end.into_inner();
    if first_failure == options.seeds.end {
        vacuity::refuse(&setup, registry, &survey, &coverage, options.faults, progress)?;
        if setup.judge().is_some() && may_lengthen {
            let calm = longer_calm.unwrap_or(calm);
            let seconds = waiting::seconds_needed(&setup, calm, registry, &survey, progress)?;
            if let factor @ 2.. = seconds / setup.settings().seconds {
                progress.lengthening.store(factor as u64, Relaxed);
                let mut longer = scenario.clone();
                longer.prefs.insert(Settings::SECONDS.into(), Value::Int(seconds));
                return search_runs(&longer, registry, options, progress, false);
            }
        }
        return Ok(Report::Passed(Box::new(coverage)));
    }
    progress.is_shrinking.store(true, Relaxed);
    let longer = longer_calm.map(with_calm).transpose()?;
    let (trial, setup) = try_seed(&setup, longer.as_ref(), &survey, first_failure, progress)?;
    let longer_calm = longer_calm.filter(|calm| *calm != setup.settings().settle_seconds);
    let tried = first_failure - options.seeds.start + 1;
    let search = shrink::Search {
        setup,
        own: scenario,
        registry,
        named: options.faults,
        longer_calm,
        progress,
    };
    let found = shrink::shrink(&search, trial, tried)?;
    Ok(Report::Failed(Box::new(found)))
}

fn refuse_steps_by_hand(setup: &Setup) -> Result<(), Error> {
    let is_chosen =
        |event: &Event| matches!(event.action, Action::Deliver { .. } | Action::Fire(_));
    if setup.settings().manual {
        Err(Error::ByHand("`sim.manual`"))
    } else if setup.scenario().events.iter().any(is_chosen) {
        Err(Error::ByHand("a Deliver or a Fire"))
    } else {
        Ok(())
    }
}

/// The seeds that are still to be tried. A failure moves the end down to itself.
struct Queue {
    next: AtomicU64,
    end: AtomicU64,
}

fn work(
    setup: &Setup,
    longer: Option<Setup>,
    survey: &Arc<Survey>,
    queue: &Queue,
    progress: &Progress,
) -> Result<report::Counts, Error> {
    let mut counts = report::Counts::new(survey);
    loop {
        let first = queue.next.fetch_add(survey.batch, Relaxed);
        for nth in first..first.saturating_add(survey.batch) {
            if nth >= queue.end.load(Relaxed) {
                return Ok(counts);
            }
            let (trial, _) = try_seed(setup, longer.as_ref(), survey, nth, progress)?;
            if trial.failure.is_some() {
                queue.end.fetch_min(nth, Relaxed);
            }
            counts.add(survey, &trial);
            progress.tried.fetch_add(1, Relaxed);
        }
    }
}

/// Runs one seed, and returns the trial that counts with its set-up. One that fails at the very end
/// is run again with the `longer` calm, in which nothing or something else may go wrong.
fn try_seed<'a>(
    setup: &'a Setup,
    longer: Option<&'a Setup>,
    survey: &Arc<Survey>,
    nth: u64,
    progress: &Progress,
) -> Result<(Trial, &'a Setup), Error> {
    let trial = Trial::run(setup, survey, nth, progress)?;
    let at_end = trial.failure.as_ref().filter(|it| it.time() == setup.settings().end());
    let Some((failure, longer)) = at_end.zip(longer) else { return Ok((trial, setup)) };
    let again = Trial::run(longer, survey, nth, progress)?;
    let is_same = again.failure.as_ref().is_some_and(|other| other.is_like(failure));
    Ok(if is_same { (trial, setup) } else { (again, longer) })
}

/// The scenario with what a search needs, unless it has values of its own: a calm at its end for
/// liveness, a limit that ends a loop of zero delays soon enough to shrink it, and no vector time
/// that nothing reads.
fn prepare(scenario: &Scenario, registry: &Registry) -> Result<Setup, Problem> {
    let setup = Setup::new(scenario.clone(), registry)?;
    let (settings, mut scenario) = (setup.settings(), scenario.clone());
    scenario.prefs.remove(Settings::SKIP);
    if settings.calm().is_none() {
        let enough = (survey::longest_delay(&setup) * CALM_DELAYS / 1000).max(MIN_CALM_SECONDS);
        scenario.prefs.insert(Settings::SETTLE.into(), Value::Int(enough.max(settings.seconds)));
    }
    let (processes, events) = (settings.processes as u64, scenario.events.len() as u64);
    let limit = (20_000 + 100 * processes * (processes + events)).min(settings.max_events_per_ms);
    scenario.prefs.entry(Settings::MAX_EVENTS.into()).or_insert(Value::Int(limit as i64));
    if !setup.protocols().iter().any(|protocol| protocol.reads_vector_time)
        && !scenario.events.iter().any(|event| matches!(event.at, When::Vector(_)))
    {
        scenario.prefs.entry(Settings::VECTOR_TIME.into()).or_insert(Value::Bool(false));
    }
    Setup::new(scenario, registry)
}
