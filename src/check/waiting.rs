//! Finds a judged protocol that waits for the calm, where no fault can reach it.

use super::progress::{Error, Progress, SLICE_STEPS};
use super::survey::Survey;
use super::trial::run_to_failure;
use crate::lanes::{Action, Entry, Faults, Pid, Record, Setup, Simulation, Time, What};

/// How many runs get the chance to show that it does not wait.
const RUNS: u64 = 20;
const MAX_CRASHES_TRIED: usize = 10;

/// It must not wait when all goes well, nor when one process is down, if it is to survive that.
/// `setups` are its scenario with a brief calm and with a long one.
pub(super) fn refuse(
    setups: [&Setup; 2],
    survey: &Survey,
    progress: &Progress,
) -> Result<(), Error> {
    let mut finals = survey.claims.iter().filter(|claim| claim.is_final);
    let survives = finals
        .all(|claim| claim.faults.contains(Faults::CRASH) && claim.survives > survey.doomed.len());
    let victims = survey.pids.iter().copied().take(if survives { MAX_CRASHES_TRIED } else { 0 });
    for victim in [None].into_iter().chain(victims.map(Some)) {
        if waits(setups, victim.map(|pid| (pid, survey.first + 1)), progress)? {
            let (seconds, (_, protocol)) =
                (setups[0].settings().seconds, setups[0].judge().unwrap_or_default());
            let when = victim.map(|pid| format!("while {pid} is down, ")).unwrap_or_default();
            return Err(Error::NothingTested(format!(
                "{when}{protocol} does most of its work after the {seconds} s of `sim.seconds`, when no fault can reach it"
            )));
        }
    }
    Ok(())
}

/// Whether, in every run, it needs the calm for its final properties and also makes more than two
/// thirds of its outputs there.
fn waits(
    [brief, long]: [&Setup; 2],
    crash: Option<(Pid, Time)>,
    progress: &Progress,
) -> Result<bool, Error> {
    for seed in (0..RUNS).map(|nth| long.scenario().seed.wrapping_add(nth)) {
        let begin = |setup| -> Result<_, Error> {
            let mut simulation = Simulation::with_seed(setup, seed)?;
            if let Some((pid, time)) = crash {
                simulation.add_fault(time, Some(pid), &Action::Crash);
            }
            Ok(simulation)
        };
        if run_to_failure(&mut begin(brief)?, progress)?.is_none() {
            return Ok(false);
        }
        let mut simulation = begin(long)?.keep_trace();
        let early = outputs(&mut simulation, Time(long.settings().seconds * 1000), progress)?;
        if early > 0 && 2 * early >= outputs(&mut simulation, Time::NEVER, progress)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Runs on to `until`, and counts the outputs on the way.
fn outputs(simulation: &mut Simulation, until: Time, progress: &Progress) -> Result<usize, Error> {
    let mut count = 0;
    let is_output =
        |entry: &Entry| matches!(entry, Entry::Record(Record { what: What::Output(_), .. }));
    let cancelled = simulation.drive(until, SLICE_STEPS, |simulation| {
        count += simulation.take_trace().filter(is_output).count();
        progress.cancellation()
    })?;
    cancelled.map_or(Ok(count), Err)
}
