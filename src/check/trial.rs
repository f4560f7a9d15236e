//! One seed's run, under its nemesis.

use super::fault::Fault;
use super::nemesis::{Nemesis, choose_kinds};
use super::survey::Survey;
use super::{Error, Failure, Progress};
use crate::lanes::{Cue, Dice, Faults, Setup, Simulation, Time};

/// How many steps run between two looks at whether the search was cancelled.
pub(super) const SLICE_STEPS: u64 = 10_000;
/// Names the nemesis's stream of the seed, apart from all that the engine draws.
const NEMESIS_STREAM: u64 = 0;

pub(super) struct Trial {
    pub seed: u64,
    /// The kinds of fault that it was open to. The properties that claim them all were tested.
    pub kinds: Faults,
    pub faults: Vec<Fault>,
    pub failure: Option<Failure>,
    pub simulation: Simulation,
}

impl Trial {
    /// Runs the `nth` seed after the scenario's own.
    pub fn run(
        setup: &Setup,
        survey: &Survey,
        nth: u64,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let seed = setup.scenario().seed.wrapping_add(nth);
        let mut dice = Dice::new(seed).fork(NEMESIS_STREAM, 0);
        let allowed = survey.fault_sets[(seed % survey.fault_sets.len() as u64) as usize];
        let kinds = choose_kinds(&mut dice, allowed);
        let tested = survey.claims.iter().filter(|claim| claim.faults.contains(kinds));
        let survives = tested.clone().map(|claim| claim.survives).min().unwrap_or(0);

        let mut simulation = Simulation::with_seed(setup, seed)?;
        simulation.retain_properties(|protocol, property| {
            tested.clone().any(|claim| claim.protocol == protocol && claim.property == property)
        });
        let mut nemesis = Nemesis::new(survey, setup.pids(), dice, kinds, survives);
        nemesis.prepare(&mut simulation);
        let failure = run_to_failure(&mut simulation, progress, |simulation, cue| {
            nemesis.answer(simulation, cue)
        })?;
        Ok(Self { seed, kinds, faults: nemesis.into_faults(), failure, simulation })
    }
}

/// Runs until the first violation or halt, or else to the end.
pub(super) fn run_to_failure(
    simulation: &mut Simulation,
    progress: &Progress,
    mut on_cue: impl FnMut(&mut Simulation, &Cue),
) -> Result<Option<Failure>, Error> {
    let mut cues = Vec::new();
    while !simulation.is_over() {
        progress.go_on()?;
        simulation.take_cues(&mut cues);
        cues.drain(..).for_each(|cue| on_cue(simulation, &cue));
        let outcome = simulation.advance(Time::NEVER, SLICE_STEPS);
        if let Some(violation) = simulation.violations().first() {
            return Ok(Some(Failure::Violated(violation.clone())));
        }
        if let Err(halt) = outcome {
            return Ok(Some(Failure::Halted(halt)));
        }
    }
    Ok(None)
}
