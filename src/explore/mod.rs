//! The search of every order of events: a proof for a small system, or its shortest run that fails.
//!
//! | File | Job |
//! |---|---|
//! | `options`, `plan`, `links` | The bounds; the scenario without its times |
//! | `local`, `state` | A process's share of a state; the whole as a few words |
//! | `rules`, `steps`, `expansion` | Which steps there are from a state, and where they lead |
//! | `search`, `batch`, `visited` | Breadth first, on all threads |
//! | `memo`, `model` | What handlers and properties have answered; asking for the rest |
//! | `turn`, `handlers`, `properties` | One step of one process; one call; one test |
//! | `path`, `replay` | A run that fails, and its scenario |
//! | `summary`, `assumption`, `loops`, `growth` | What a pass is worth |
//! | `report`, `error` | How it is told |

mod assumption;
mod batch;
mod error;
mod expansion;
mod growth;
mod handlers;
mod links;
mod local;
mod loops;
mod memo;
mod model;
mod options;
mod path;
mod plan;
mod properties;
mod replay;
mod report;
mod rules;
mod search;
mod state;
mod steps;
mod summary;
#[cfg(test)]
mod tests;
mod turn;
mod visited;

pub use self::assumption::Assumption;
pub use self::error::Error;
use self::error::Stop;
use self::model::Model;
use self::options::bounds_and_limits;
pub use self::options::{Bound, DEFAULT_MEMORY_MIB, Options};
pub(crate) use self::options::{MAX_FAULTS, MAX_TIMERS};
use self::path::Path;
use self::plan::Plan;
pub use self::report::{Bounds, Counterexample, Coverage, Report};
use self::rules::Rules;
use self::search::{End, Limits, Search};
use crate::check::Progress;
use crate::lanes::{Claim, Faults, Registry, Scenario, Uses};

/// Searches on all of rayon's threads. The result does not depend on how many there are.
pub fn search(
    scenario: &Scenario,
    registry: &Registry,
    options: &Options,
    progress: &Progress,
) -> Result<Report, Error> {
    let plan = Plan::new(scenario, registry)?;
    // One of those threads leads, so that there are no more than the user has asked for.
    rayon::scope(|_| knowing_uses(|uses| search_all(uses, &plan, registry, options, progress)))
}

/// Begins a search again whenever the protocols turn out to use more than it knows of.
fn knowing_uses<T>(search: impl Fn(Uses) -> Result<T, Stop>) -> Result<T, Error> {
    let mut uses = Uses::empty();
    loop {
        match search(uses) {
            Ok(result) => return Ok(result),
            Err(Stop::Uses(more)) => uses |= more,
            Err(Stop::Error(error)) => return Err(error),
        }
    }
}

/// Searches for each group of properties in turn.
fn search_all(
    uses: Uses,
    plan: &Plan,
    registry: &Registry,
    options: &Options,
    progress: &Progress,
) -> Result<Report, Stop> {
    let (bounds, mut limits) = bounds_and_limits(options, plan);
    let (mut model, mut searches, mut counterexample) = (Model::new(plan, uses)?, Vec::new(), None);
    for claims in groups(plan, options.faults) {
        let result = search_group(&claims, bounds, limits, &mut model, registry, progress);
        let (coverage, found) = match result {
            // A run that fails stays true, whatever keeps another property from being explored.
            Err(Stop::Error(Error::Refused(_))) if counterexample.is_some() => break,
            result => result?,
        };
        searches.push(coverage);
        if let Some(found) = found {
            // The other searches look only for a shorter one.
            limits.depth = found.depth.checked_sub(1);
            counterexample = Some(found);
            if limits.depth.is_none() {
                break;
            }
        }
    }
    if let Some(refusal) = model.properties.refusal.take().filter(|_| counterexample.is_none()) {
        return Err(refusal.into());
    }
    let report = Report {
        remarks: summary::remarks(&model, &searches),
        assumptions: summary::assumptions(&model, &searches, options.faults),
        searches,
        counterexample,
        processes: plan.scripts.len(),
        bounds,
        work: model.work.iter().cloned().collect(),
    };
    match summary::why_empty(&report, &model).filter(|_| report.is_finished()) {
        Some(why) => Err(Error::NothingTested(why).into()),
        None => Ok(report),
    }
}

fn search_group(
    claims: &[Claim],
    bounds: Bounds,
    limits: Limits,
    model: &mut Model,
    registry: &Registry,
    progress: &Progress,
) -> Result<(Coverage, Option<Counterexample>), Stop> {
    let rules = Rules::new(claims, bounds, model)?;
    let mut search = Search::new(rules, limits, model, progress);
    let end = search.run()?;
    let coverage = summary::coverage(search, end, claims);
    if !matches!(end, End::BadStep(_) | End::BadFinal(_)) {
        return Ok((coverage, None));
    }
    let full = Error::NotRepeatable(coverage.levels.len() as u32, "the memory is full".into());
    let path = simplest_failure(rules, limits, model, progress)?.ok_or(full)?;
    Ok((coverage, Some(replay::replay(&path, claims, &rules, model, registry, progress)?)))
}

/// Repeats a search that has failed, now with a trail, and then looks for a way that is as short and
/// has fewer faults. A search that finds nothing is thus spared the memory for the trail.
fn simplest_failure<'a>(
    mut rules: Rules<'a>,
    limits: Limits,
    model: &mut Model<'a>,
    progress: &Progress,
) -> Result<Option<Path>, Stop> {
    let bytes = limits.bytes.saturating_mul(2);
    let (mut limits, mut simplest) =
        (Limits { chooses_depth: false, keeps_trail: true, bytes, ..limits }, None);
    loop {
        let mut search = Search::new(rules, limits, model, progress);
        let end = search.run()?;
        let Some(path) = search.failing_path(end)? else { return Ok(simplest) };
        let Some(fewer) = path.faults(&model.memo).checked_sub(1) else { return Ok(Some(path)) };
        (rules.max_faults, limits.depth) =
            (Some(fewer.min(MAX_FAULTS) as u8), Some(path.depth(&rules)));
        simplest = Some(path);
    }
}

/// The properties that are searched for together, since they are tried alike. Where messages can
/// overtake each other, those that always hold have a search of their own, which is far smaller.
fn groups(plan: &Plan, named: Option<Faults>) -> Vec<Vec<Claim>> {
    let keeps_order = plan.has_rounds || plan.setup.settings().fifo;
    let key = |claim: &Claim| (claim.is_final && !keeps_order, claim.faults, claim.survives);
    let mut groups = Vec::<Vec<Claim>>::new();
    for claim in plan.claims.iter().map(|claim| as_tried(claim, plan, named)) {
        match groups.binary_search_by_key(&key(&claim), |group| key(&group[0])) {
            Ok(place) => groups[place].push(claim),
            Err(place) => groups.insert(place, vec![claim]),
        }
    }
    groups
}

/// A claim with the faults that are dealt, and the crashes beyond the scenario's own. If the user
/// or the scenario asks for a crash, one is dealt even if none is survived.
fn as_tried(claim: &Claim, plan: &Plan, named: Option<Faults>) -> Claim {
    let asked = named.unwrap_or(Faults::empty()) | plan.own_faults;
    let mut faults = named.unwrap_or(claim.faults) | asked;
    let doomed = plan.scripts.iter().filter(|script| script.is_doomed).count();
    let claimed = if faults.contains(Faults::CRASH) { claim.survives } else { 0 };
    let survives = claimed.saturating_sub(doomed).max(asked.contains(Faults::CRASH).into());
    if survives + doomed == 0 {
        faults -= Faults::CRASH;
    }
    Claim { faults, survives, ..claim.clone() }
}
