//! A search tests only the properties that claim a run's faults, but the saved run tests all. An
//! error in one of the others must not stop it before it fails.

use itertools::Itertools;

use super::failure::Failure;
use super::progress::{Progress, SLICE_STEPS};
use crate::lanes::{Claim, Registry, Scenario, Settings, Setup, Simulation};

/// Has `scenario` skip those that would, and returns a remark on each.
pub(crate) fn skip_erring_properties(
    scenario: &mut Scenario,
    failure: &Failure,
    registry: &Registry,
    progress: &Progress,
) -> Vec<String> {
    let Ok(setup) = Setup::new(scenario.clone(), registry) else { return Vec::new() };
    let halt_with = |is_tested: &dyn Fn(&str, &str) -> bool| {
        let mut simulation = Simulation::new(&setup).ok()?;
        simulation.search_for(is_tested);
        let halt = simulation.drive(failure.time() + 1, SLICE_STEPS, |_| progress.cancellation());
        halt.err().filter(|halt| !failure.is_like(&Failure::Halted(halt.clone())))
    };
    if halt_with(&|_, _| true).is_none() {
        return Vec::new();
    }
    let (mut names, mut remarks, untested) = (Vec::new(), Vec::new(), halt_with(&|_, _| false));
    for Claim { protocol, property, .. } in
        Simulation::new(&setup).iter().flat_map(|it| it.claims())
    {
        let halt = halt_with(&|owner, name| owner == protocol && name == property);
        let is_cause = halt != untested && !failure.breaks(&protocol, &property);
        if let Some(halt) = halt.filter(|_| is_cause && !progress.is_cancelled()) {
            names.push(Settings::skip_name(&protocol, &property));
            remarks.push(format!(
                "The saved run skips `{property}` of {protocol}, whose test would stop it: {}.",
                halt.reason
            ));
        }
    }
    if !names.is_empty() {
        scenario.prefs.insert(Settings::SKIP.into(), names.iter().join(", ").into());
    }
    remarks
}
