//! One seed's run, under its nemesis.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use super::failure::Failure;
use super::fault::Fault;
use super::nemesis::{Nemesis, choose_kinds};
use super::progress::{Error, Progress, SLICE_STEPS};
use super::survey::Survey;
use crate::lanes::{Claim, Dice, Faults, Setup, Simulation, Time};

/// Names the nemesis's stream of the seed, apart from all that the engine draws.
const NEMESIS_STREAM: u64 = 0;

/// The faults that a run is open to.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    pub kinds: Faults,
    /// How many processes may crash for good.
    crashes: usize,
}

impl Scope {
    /// Seeds take turns with each set of faults, and each number of crashes, that is claimed.
    fn choose(survey: &Survey, seed: u64, dice: &mut Dice) -> Self {
        let sets = survey.fault_sets.len() as u64;
        let kinds = choose_kinds(dice, survey.fault_sets[(seed % sets) as usize]);
        let claims = survey.claims.iter().filter(|claim| claim.faults.contains(kinds));
        let turn = seed / sets % claims.clone().count().max(1) as u64;
        let crashes = claims.map(|claim| claim.survives).nth(turn as usize).unwrap_or(0);
        Self { kinds, crashes }
    }

    /// Whether a property is said to hold under them, and so is tested.
    pub fn tests(self, claim: &Claim) -> bool {
        let is_survived = claim.survives >= self.crashes || !self.kinds.contains(Faults::CRASH);
        claim.faults.contains(self.kinds) && is_survived
    }
}

pub(super) struct Trial {
    pub seed: u64,
    pub scope: Scope,
    pub faults: Vec<Fault>,
    pub failure: Option<Failure>,
    pub simulation: Simulation,
}

impl Trial {
    /// Runs the `nth` seed after the scenario's own.
    pub fn run(
        setup: &Setup,
        survey: &Arc<Survey>,
        nth: u64,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let seed = setup.scenario().seed.wrapping_add(nth);
        let mut dice = Dice::new(seed).fork(NEMESIS_STREAM, 0);
        let scope @ Scope { kinds, crashes } = Scope::choose(survey, seed, &mut dice);
        let tested = survey.claims.iter().filter(|claim| scope.tests(claim));

        let mut simulation = Simulation::with_seed(setup, seed)?;
        simulation.search_for(|protocol, property| {
            tested.clone().any(|claim| claim.protocol == protocol && claim.property == property)
        });
        let nemesis = Nemesis::new(survey, simulation.graph().cloned(), dice, kinds, crashes);
        nemesis.schedule(0, &mut |time, on, action| simulation.add_fault(time, on, action));
        let nemesis = Rc::new(RefCell::new(nemesis));
        if nemesis.borrow().watches() {
            simulation.set_adversary(nemesis.clone());
        }
        let failure = run_to_failure(&mut simulation, progress)?;
        let faults = std::mem::take(&mut nemesis.borrow_mut().faults);
        Ok(Self { seed, scope, faults, failure, simulation })
    }
}

/// Runs until the first violation or halt, or else to the end.
pub(crate) fn run_to_failure(
    simulation: &mut Simulation,
    progress: &Progress,
) -> Result<Option<Failure>, Error> {
    let ended = simulation.drive(Time::NEVER, SLICE_STEPS, |simulation| {
        if let Some(violation) = simulation.violations().first() {
            return Some(Ok(Failure::Violated(violation.clone())));
        }
        progress.cancellation().map(Err)
    });
    ended.unwrap_or_else(|halt| Some(Ok(Failure::Halted(halt)))).transpose()
}
