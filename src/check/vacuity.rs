//! Refuses a pass that means nothing, because no run could have failed.

use super::progress::{Error, Progress};
use super::report::Coverage;
use super::survey::Survey;
use super::trial::run_to_failure;
use crate::lanes::{
    Action, Activity, Claim, Definition, Event, Faults, Registry, Role, Setup, Simulation, When,
};

pub(super) fn refuse(
    setup: &Setup,
    registry: &Registry,
    survey: &Survey,
    coverage: &Coverage,
    named: Option<Faults>,
    progress: &Progress,
) -> Result<(), Error> {
    let Coverage { runs, claims, counts, .. } = coverage;
    for (Claim { protocol, property, .. }, tests) in claims.iter().zip(&counts.tests) {
        let why = match tests.activity {
            _ if tests.chosen == 0 => {
                format!("none of the {runs} seeds tried `{property}` of {protocol}; try more")
            }
            Activity::Unjudged => format!(
                "`{property}` of {protocol} was never judged, because no process took a role in \
                 it; it needs an Activate before {} s",
                setup.settings().seconds
            ),
            _ if survey.asked.contains(protocol) => continue,
            Activity::Idle => {
                format!(
                    "{protocol} never got a message, a timer, or a Start or Request that it acted on"
                )
            }
            Activity::Unasked if expects_request(setup, registry, protocol, progress)? => {
                format!(
                    "{protocol} acted on no Start or Request, so what it promises about them was never tested"
                )
            }
            Activity::Unasked | Activity::Asked => continue,
        };
        return Err(Error::NothingTested(why));
    }
    let is_done = |work: &str| coverage.runs_with(work) > 0;
    if let Some(why) = missing_role(setup, claims).or(missing_work(setup, claims, &is_done)) {
        return Err(Error::NothingTested(why));
    }
    // `all` stands for whatever can happen to this scenario.
    let named = named.unwrap_or(Faults::empty());
    let idle = if survey.sends.is_empty() { Faults::PARTITION } else { Faults::empty() };
    let missing = named - (counts.dealt() - idle);
    if !missing.is_empty() && (!named.is_all() || missing == named) {
        return Err(Error::NothingTested(format!(
            "none of the {runs} runs gave a chance to deal `{missing}`"
        )));
    }
    Ok(())
}

/// Names a role of a protocol with `claims` that no process takes before the calm.
pub(crate) fn missing_role(setup: &Setup, claims: &[Claim]) -> Option<String> {
    let end = Some(setup.settings().end_of_events().0);
    let is_in_time = |event: &Event| {
        setup.pids().iter().enumerate().any(|(index, pid)| {
            (event.on.is_empty() || event.on.contains(pid))
                && event.times(setup.process_settings(index)).next() < end
        })
    };
    claiming(setup, claims).find_map(|Definition { name, roles, .. }| {
        let is_taken = |role: &&Role| {
            let action = Action::Activate(name.clone(), **role);
            setup.scenario().events.iter().any(|it| it.action == action && is_in_time(it))
        };
        let role = roles.iter().find(|role| !is_taken(role))?;
        Some(format!("no process takes the {role} role of {name}"))
    })
}

/// Names work that `claims` are about, and that no run has done.
pub(crate) fn missing_work(
    setup: &Setup,
    claims: &[Claim],
    is_done: &dyn Fn(&str) -> bool,
) -> Option<String> {
    claiming(setup, claims).find_map(|Definition { name, needed_work, .. }| {
        let work = needed_work.as_ref().filter(|work| !is_done(work))?;
        Some(format!("the properties of {name} are about the work `{work}`, and no run did any"))
    })
}

fn claiming<'a>(setup: &'a Setup, claims: &[Claim]) -> impl Iterator<Item = &'a Definition> {
    let all = setup.protocols().iter().map(|it| &**it);
    all.filter(|it| claims.iter().any(|claim| claim.protocol == it.name))
}

/// Whether a protocol waits to be asked. Some, such as failure detectors, work by themselves.
fn expects_request(
    setup: &Setup,
    registry: &Registry,
    protocol: &str,
    progress: &Progress,
) -> Result<bool, Error> {
    let definition = registry.find(protocol).map_err(Error::NothingTested)?;
    if definition.starts_itself || !definition.requests.is_empty() {
        return Ok(!definition.starts_itself);
    }
    let mut started = setup.scenario().clone();
    let last = When::Global(setup.settings().end_of_events().0 - 1);
    started.events.push(Event::new(last, [], Action::Start(protocol.to_owned())));
    let steps = |setup: &Setup| {
        let mut simulation = Simulation::new(setup)?;
        run_to_failure(&mut simulation, progress)?;
        Ok::<_, Error>(simulation.steps())
    };
    // A Start that is ignored takes one step on each process.
    Ok(steps(&Setup::new(started, registry)?)? != steps(setup)? + setup.pids().len() as u64)
}
