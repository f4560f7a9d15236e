//! What a search has found, and how it is told.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use super::failure::Failure;
use super::survey::Survey;
use super::trial::Trial;
use crate::lanes::{Activity, Claim, Faults, Scenario, Setup};

/// The result of a search. It displays as a few lines for the user.
#[derive(Debug)]
pub enum Report {
    /// No seed failed.
    Passed(Box<Coverage>),
    /// One did.
    Failed(Box<Counterexample>),
}

/// A small run that fails.
#[derive(Debug)]
pub struct Counterexample {
    /// The scenario that was searched, with the seed and the faults that break it.
    pub scenario: Scenario,
    /// How it fails.
    pub failure: Failure,
    /// Its faults, in words. It does not fail without any one of them.
    pub faults: Vec<String>,
    /// What else there is to know about its cause, in sentences.
    pub remarks: Vec<String>,
    /// The seed that failed first. Shrinking may have changed the scenario's.
    pub seed: u64,
    /// How many seeds it took to find.
    pub seeds_tried: u64,
}

impl Counterexample {
    /// Writes the failure and its cause into the scenario's title and notes.
    pub(super) fn annotated(mut self) -> Self {
        let faults = format!("The faults: {}.", self.faults.join("; "));
        let faults = Vec::from_iter((!self.faults.is_empty()).then_some(faults));
        self.failure.annotate(&mut self.scenario, &[faults, self.remarks.clone()].concat());
        self
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}", self.failure)?;
        write!(f, "Found with seed {}, on try {}", self.seed, self.seeds_tried)?;
        match self.scenario.seed {
            seed if seed == self.seed => write!(f, ". ")?,
            seed => write!(f, ", and made smaller with seed {seed}. ")?,
        }
        match self.faults.len() {
            0 => writeln!(f, "It needs no fault.")?,
            1 => writeln!(f, "The one fault that matters:")?,
            count => writeln!(f, "The {count} faults that matter:")?,
        }
        self.faults.iter().try_for_each(|fault| writeln!(f, "  {fault}"))?;
        self.remarks.iter().try_for_each(|remark| writeln!(f, "{remark}"))
    }
}

/// In how many runs something happened, and how often in all.
#[derive(Clone, Copy, Debug, Default)]
struct Count {
    runs: u64,
    total: u64,
}

impl Count {
    fn of_run(total: u64) -> Self {
        Self { runs: u64::from(total > 0), total }
    }

    fn add(&mut self, other: Self) {
        *self = Self { runs: self.runs + other.runs, total: self.total + other.total };
    }
}

/// How some trials have tested one property.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tests {
    /// The runs that had only faults that it claims.
    pub chosen: u64,
    /// Those of them in which it was judged.
    judged: u64,
    pub activity: Activity,
}

impl Tests {
    fn add(&mut self, other: Self) {
        self.chosen += other.chosen;
        self.judged += other.judged;
        self.activity = self.activity.max(other.activity);
    }
}

/// Sums over some trials.
#[derive(Debug)]
pub(super) struct Counts {
    events: u64,
    /// For each claim.
    pub tests: Vec<Tests>,
    /// For each kind of fault, in the order of their bits.
    faults: [Count; 9],
    work: BTreeMap<String, Count>,
}

impl Counts {
    pub fn new(survey: &Survey) -> Self {
        let tests = vec![Tests::default(); survey.claims.len()];
        Self { events: 0, tests, faults: Default::default(), work: BTreeMap::new() }
    }

    pub fn add(&mut self, survey: &Survey, trial: &Trial) {
        self.events += trial.simulation.steps();
        let all = self.tests.iter_mut().zip(&survey.claims);
        let chosen = all.filter(|(_, claim)| trial.scope.tests(claim));
        for ((tests, _), activity) in chosen.zip(trial.simulation.activity()) {
            tests.add(Tests {
                chosen: 1,
                judged: u64::from(activity > Activity::Unjudged),
                activity,
            });
        }
        for kind in trial.scope.kinds.iter() {
            let total = trial.faults.iter().filter(|fault| fault.kind == kind).count();
            self.faults[kind.bits().ilog2() as usize].add(Count::of_run(total as u64));
        }
        for (name, total) in trial.simulation.tallies() {
            match self.work.get_mut(name) {
                Some(count) => count.add(Count::of_run(total)),
                None => drop(self.work.insert(name.to_owned(), Count::of_run(total))),
            }
        }
    }

    /// The kinds of fault that have been dealt.
    pub fn dealt(&self) -> Faults {
        let kinds = Faults::all().iter().zip(self.faults);
        kinds.filter(|(_, count)| count.runs > 0).map(|(kind, _)| kind).collect()
    }

    pub fn absorb(&mut self, other: Self) {
        self.events += other.events;
        self.tests.iter_mut().zip(other.tests).for_each(|(tests, more)| tests.add(more));
        self.faults.iter_mut().zip(other.faults).for_each(|(count, more)| count.add(more));
        other
            .work
            .into_iter()
            .for_each(|(name, more)| self.work.entry(name).or_default().add(more));
    }
}

/// What a search that found nothing has tried.
#[derive(Debug)]
pub struct Coverage {
    first_seed: u64,
    pub(super) runs: u64,
    seconds: [i64; 2],
    pub(super) claims: Vec<Claim>,
    pub(super) counts: Counts,
}

impl Coverage {
    pub(super) fn new(setup: &Setup, survey: &Survey, seeds: &Range<u64>) -> Self {
        Self {
            first_seed: setup.scenario().seed.wrapping_add(seeds.start),
            runs: seeds.end - seeds.start,
            seconds: [setup.settings().seconds, setup.settings().settle_seconds],
            claims: survey.claims.clone(),
            counts: Counts::new(survey),
        }
    }

    /// The events in all runs together.
    pub fn events(&self) -> u64 {
        self.counts.events
    }

    /// In how many runs a protocol [counted](crate::lanes::Context::tally) `work`.
    pub fn runs_with(&self, work: &str) -> u64 {
        self.counts.work.get(work).map_or(0, |count| count.runs)
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { first_seed, runs, seconds: [seconds, calm], claims, counts } = self;
        writeln!(f, "No property was violated in {runs} runs, from seed {first_seed}.")?;
        writeln!(f, "Each ran {seconds} s and {calm} s of calm: {} events in all.", counts.events)?;
        writeln!(f, "Properties:")?;
        for (claim, Tests { judged: runs, .. }) in claims.iter().zip(&counts.tests) {
            let Claim { protocol, property, faults, .. } = claim;
            let when = if claim.is_final { "finally" } else { "always" };
            let faults = if faults.is_all() { "all".to_owned() } else { faults.to_string() };
            writeln!(f, "  {protocol}: {when} {property}, in {runs} runs; faults: {faults}")?;
        }
        let faults = Faults::all().iter().map(|kind| kind.to_string()).zip(counts.faults);
        write_counts(f, "Faults", faults)?;
        write_counts(f, "Work done", counts.work.clone())
    }
}

fn write_counts(
    f: &mut fmt::Formatter,
    heading: &str,
    counts: impl IntoIterator<Item = (String, Count)>,
) -> fmt::Result {
    for (index, (name, count)) in counts.into_iter().filter(|(_, count)| count.runs > 0).enumerate()
    {
        if index == 0 {
            writeln!(f, "{heading}:")?;
        }
        writeln!(f, "  {name:<10} {:>10} times in {} runs", count.total, count.runs)?;
    }
    Ok(())
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Passed(coverage) => coverage.fmt(f),
            Self::Failed(counterexample) => counterexample.fmt(f),
        }
    }
}
