//! What a search has covered, and what a pass is worth.

use itertools::Itertools;

use super::assumption::Assumption;
use super::expansion::Flags;
use super::model::Model;
use super::report::{Coverage, Report};
use super::search::{End, Search};
use super::{growth, loops};
use crate::check::{missing_role, missing_work};
use crate::lanes::{Claim, Faults};

/// A search that has chosen its own depth names what grows only from so many levels on.
const DEEP: usize = 32;

pub(super) fn coverage(search: Search, end: End, claims: &[Claim]) -> Coverage {
    let Search { rules, counts, limits, .. } = search;
    let mut growing = Vec::new();
    // In the first steps of any run, much grows.
    let is_first_look = limits.chooses_depth && search.levels.len() < DEEP;
    if matches!(end, End::TooDeep | End::OutOfMemory) && !is_first_look {
        growing = growth::growing(&search.samples, &rules, search.model);
    }
    let was_tested = |claim: &Claim| {
        search.model.properties.was_tested(rules.plan.place_of(&claim.protocol), claim.is_final)
    };
    let bounds = [
        ("max-faults", counts.flags.contains(Flags::FAULTS_CUT)),
        ("max-timers", counts.flags.contains(Flags::TIMERS_CUT)),
        ("max-depth", end == End::TooDeep),
    ];
    Coverage {
        claims: claims.iter().map(|claim| (claim.clone(), was_tested(claim))).collect(),
        faults: rules.faults,
        levels: search.levels.clone(),
        transitions: counts.transitions,
        ends: counts.ends,
        cut_by: bounds.into_iter().filter_map(|(name, has_cut)| has_cut.then_some(name)).collect(),
        is_out_of_memory: end == End::OutOfMemory,
        growing,
        has_held_timers: counts.flags.contains(Flags::TIMERS_HELD),
        may_loop: rules.has_finals
            && !rules.plan.has_rounds
            && end == End::Done
            && loops::may_loop(&rules, search.model),
    }
}

/// What else a reader might take to be proved, and is not.
pub(super) fn remarks(model: &Model, searches: &[Coverage]) -> Vec<String> {
    let plan = model.handlers.plan;
    // Elsewhere, loops are ruled out or are among the assumptions.
    let may_hide_loop = |it: &Coverage| {
        it.claims.iter().any(|(claim, _)| claim.is_final)
            && it.cut_by.iter().any(|bound| *bound != "max-faults")
    };
    let all = [
        (
            !plan.has_rounds && searches.iter().any(may_hide_loop),
            "`finally` is judged where no step is left. Endless loops are not judged.",
        ),
        (plan.has_picks, "Deliver, Fire and Seed events were left out: every order was tried."),
    ];
    let remarks = all.into_iter().filter(|(applies, _)| *applies).map(|(_, remark)| remark.into());
    remarks.chain(lacking_work(model).map(|why| format!("This says little: {why}."))).collect()
}

fn lacking_work(model: &Model) -> Option<String> {
    let plan = model.handlers.plan;
    missing_work(&plan.setup, &plan.claims, &|work| model.work.contains(work))
}

/// Why a pass would mean nothing, because no run could have failed.
pub(super) fn why_empty(report: &Report, model: &Model) -> Option<String> {
    let plan = model.handlers.plan;
    let mut claims = report.searches.iter().flat_map(|search| &search.claims);
    let bounds = report.cut_by().into_iter().filter(|it| *it != "max-faults").join(" or --");
    let hint = if bounds.is_empty() { bounds } else { format!("; raise --{bounds}") };
    if let Some(why) = missing_role(&plan.setup, &plan.claims) {
        Some(why)
    } else if !claims.any(|(_, was_tested)| *was_tested) {
        Some(format!(
            "all properties are judged finally, where no step is left, and no run ends{hint}"
        ))
    } else if !model.has_acted {
        Some(format!("no process acted on a message, a timer, a round, a Start or a Request{hint}"))
    } else {
        // Where a bound is in the way, a remark says so.
        lacking_work(model).filter(|_| hint.is_empty())
    }
}

/// The assumptions that have taken effect, if the user has `named` these faults.
pub(super) fn assumptions(
    model: &Model,
    searches: &[Coverage],
    named: Option<Faults>,
) -> Vec<Assumption> {
    let plan = model.handlers.plan;
    let lacks_faults = |named: Faults| plan.claims.iter().any(|it| !named.contains(it.faults));
    let all = [
        (Assumption::TimersWait, searches.iter().any(|it| it.has_held_timers)),
        (Assumption::RunsEnd, searches.iter().any(|it| it.may_loop)),
        (Assumption::SetsFirst, plan.moves_sets),
        (Assumption::ActivationsFirst, plan.moves_activations),
        (Assumption::NamedFaults, named.is_some_and(lacks_faults)),
        (Assumption::ArbitraryNumbers, model.has_arbitrary),
        (Assumption::OneGraph, plan.setup.has_random_graph()),
    ];
    all.into_iter().filter_map(|(assumption, is_made)| is_made.then_some(assumption)).collect()
}
