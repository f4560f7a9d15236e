//! Finds a judged protocol that works in the calm, where no fault can reach it.
//!
//! With no fault it has no excuse. Under faults, one that is only slow is done in time if the calm
//! begins later, and one that waits for it never is.

use std::cell::RefCell;
use std::rc::Rc;

use itertools::Itertools;

use super::progress::{Error, Progress, SLICE_STEPS};
use super::survey::Survey;
use super::trial::run_to_failure;
use crate::lanes::{
    Action, Adversary, Entry, Event, Faults, Luck, MessageId, Pid, Record, Registry, Settings,
    Setup, Simulation, Time, What,
};
use crate::prefs::Value;

/// How many runs get the chance to show that it does not wait.
const RUNS: u64 = 20;
const MAX_VICTIMS: usize = 10;

/// Faults that are no reason to wait: they leave it the processes that it needs, or they end early.
enum Trouble {
    None,
    /// These are down from the start.
    Down(Vec<Pid>),
    /// This one is cut off for good. It cannot be blamed for waiting, so it is taken down too.
    CutOff(Pid),
    /// The network is in these parts until then.
    Split(Vec<Vec<Pid>>, Time),
    /// Every message is lost until then.
    Loss(Time),
}

impl Trouble {
    /// Those that all its final properties are claimed under.
    fn all(survey: &Survey) -> Vec<Self> {
        let finals = || survey.claims.iter().filter(|claim| claim.is_final);
        let survives = finals().map(|claim| claim.survives).min().unwrap_or(0);
        let crashes = survives.saturating_sub(survey.doomed.len());
        let victims = survey.pids.iter().copied().take(if crashes > 0 { MAX_VICTIMS } else { 0 });
        let end = survey.first + 2 + (survey.last - survey.first) / 4;
        let split = |size| Self::Split(survey.pids.chunks(size).map(Vec::from).collect(), end);

        let mut all = vec![Self::None];
        // Of more than two there are too many combinations.
        for count in 1..=crashes.min(2) {
            all.extend(victims.clone().combinations(count).map(Self::Down));
        }
        all.extend(victims.map(Self::CutOff));
        all.extend([Self::Loss(end), split(1), split(survey.pids.len().div_ceil(2))]);
        all.retain(|trouble| finals().all(|claim| claim.faults.contains(trouble.kinds())));
        all
    }

    fn kinds(&self) -> Faults {
        match self {
            Self::None => Faults::empty(),
            Self::Down(_) => Faults::CRASH,
            Self::CutOff(_) => Faults::CRASH | Faults::PARTITION,
            Self::Split(..) => Faults::PARTITION,
            Self::Loss(_) => Faults::LOSS,
        }
    }

    fn deal(&self, simulation: &mut Simulation, start: Time) {
        match self {
            Self::None => {}
            Self::Down(pids) => {
                pids.iter().for_each(|pid| simulation.add_fault(start, Some(*pid), &Action::Crash))
            }
            Self::CutOff(pid) => {
                simulation.add_fault(start, None, &Action::Partition(vec![vec![*pid]]));
                simulation.add_fault(start, Some(*pid), &Action::Crash);
            }
            Self::Split(parts, end) => {
                simulation.add_fault(start, None, &Action::Partition(parts.clone()));
                simulation.add_fault(*end, None, &Action::Heal);
            }
            Self::Loss(end) => simulation.set_adversary(Rc::new(RefCell::new(LossUntil(*end)))),
        }
    }

    /// The beginning of a sentence.
    fn in_words(&self) -> String {
        match self {
            Self::None => String::new(),
            Self::Down(pids) if pids.len() == 1 => format!("while {} is down, ", pids[0]),
            Self::Down(pids) => format!("while {} are down, ", pids.iter().format(" and ")),
            Self::CutOff(pid) => format!("while {pid} is cut off from the others, "),
            Self::Split(parts, end) => {
                format!("if the network is in {} parts until {end}, ", parts.len())
            }
            Self::Loss(end) => format!("if all messages are lost until {end}, "),
        }
    }
}

struct LossUntil(Time);

impl Adversary for LossUntil {
    fn intercept(&mut self, now: Time, id: MessageId, to: Pid, _: Luck) -> Option<Action> {
        (now < self.0).then_some(Action::Drop { from: id.from, nth: id.nth, to })
    }
}

/// The `sim.seconds`, doubled as often as it takes, in which it gets on with its work in every
/// [`Trouble`]. `calm` is enough for it to finish.
pub(super) fn seconds_needed(
    setup: &Setup,
    calm: i64,
    registry: &Registry,
    survey: &Survey,
    progress: &Progress,
) -> Result<i64, Error> {
    // Together with the scenario's own outages, one more could leave it without a majority.
    let is_outage = |event: &Event| match event.action {
        Action::Partition(_) | Action::Cut(..) | Action::Freeze(_) => true,
        Action::Crash | Action::CrashSending { .. } => {
            !event.on.iter().any(|pid| survey.doomed.contains(pid))
        }
        _ => false,
    };
    let lasting = |seconds, calm| {
        let mut scenario = setup.scenario().clone();
        scenario.events.retain(|event| !is_outage(event));
        setup.remove_chances(&mut scenario, registry);
        scenario.prefs.insert(Settings::SECONDS.into(), Value::Int(seconds));
        scenario.prefs.insert(Settings::SETTLE.into(), Value::Int(calm));
        Setup::new(scenario, registry)
    };
    let given = setup.settings().seconds;
    let mut seconds = given;
    for trouble in Trouble::all(survey) {
        while is_late(
            [&lasting(seconds, 1)?, &lasting(seconds, calm)?],
            &trouble,
            survey,
            progress,
        )? {
            if seconds >= given + calm || matches!(trouble, Trouble::None) {
                let (when, (_, protocol)) = (trouble.in_words(), setup.judge().unwrap_or_default());
                let tried =
                    if seconds > given { format!(", also with {seconds} s") } else { "".into() };
                return Err(Error::NothingTested(format!(
                    "{when}{protocol} does most of its work after the {given} s of `sim.seconds`, when no fault can reach it{tried}; shorten its waits, or raise `sim.seconds`"
                )));
            }
            seconds *= 2;
        }
    }
    Ok(seconds)
}

/// Whether, in every run, it needs the calm for its final properties and also makes more than two
/// thirds of its outputs there.
fn is_late(
    [brief, long]: [&Setup; 2],
    trouble: &Trouble,
    survey: &Survey,
    progress: &Progress,
) -> Result<bool, Error> {
    for seed in (0..RUNS).map(|nth| long.scenario().seed.wrapping_add(nth)) {
        let begin = |setup| -> Result<_, Error> {
            let mut simulation = Simulation::with_seed(setup, seed)?;
            simulation.search_for(|_, property| {
                survey.claims.iter().any(|claim| claim.is_final && claim.property == property)
            });
            trouble.deal(&mut simulation, survey.first + 1);
            Ok(simulation)
        };
        if run_to_failure(&mut begin(brief)?, progress)?.is_none() {
            return Ok(false);
        }
        let mut simulation = begin(long)?.keep_trace();
        let early = outputs(&mut simulation, long.settings().end_of_events(), progress)?;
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
