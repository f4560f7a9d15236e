//! Turns a failed trial into the smallest ordinary scenario that fails the same way.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::Draft;
use super::failure::Failure;
use super::fault::Fault;
use super::overtaking::Overtaking;
use super::progress::{Error, Progress};
use super::report::Counterexample;
use super::skipping::skip_erring_properties;
use super::survey::Survey;
use super::trial::{Trial, run_to_failure};
use crate::lanes::{
    Action, Adversary, Faults, Luck, MessageId, Pid, Registry, Scenario, Settings, Setup,
    Simulation, Time,
};
use crate::prefs::Value;
use crate::sort::sorted;

/// Without a request or a process all later delays differ, so this many seeds are tried.
const SEEDS_PER_DRAFT: u64 = 300;
/// The steps that all those runs may take together.
const SPARE_STEPS: u64 = 1_000_000;
/// How many seeds are run to see whether a scenario fails even without faults.
const CONTROL_SEEDS: u64 = 20;

/// What a failure was found with.
pub(super) struct Search<'a> {
    pub setup: &'a Setup,
    /// The user's scenario, which `setup` was made from.
    pub own: &'a Scenario,
    pub registry: &'a Registry,
    pub named: Option<Faults>,
    /// A failure at the end of the calm counts only if it also comes after this many seconds.
    pub longer_calm: Option<i64>,
    pub progress: &'a Progress,
}

struct Shrinker<'a> {
    search: &'a Search<'a>,
    /// Those of the search, before the run was cut short.
    settings: &'a Settings,
    best: Draft,
    failure: Failure,
    spare_steps: u64,
}

pub(super) fn shrink(
    search: &Search,
    trial: Trial,
    seeds_tried: u64,
) -> Result<Counterexample, Error> {
    let setup = search.setup;
    let Trial { seed, faults, failure, .. } = trial;
    let failure = failure.ok_or(Error::NotRepeatable(seed))?;
    let base = Scenario { seed, ..setup.scenario().clone() };
    let pids = setup.pids().into();
    let best = Draft { base: base.into(), pids, requests: Vec::new(), faults, is_timed: false };
    let settings = setup.settings();
    let mut shrinker = Shrinker { search, settings, best, failure, spare_steps: SPARE_STEPS };

    let mut remarks = match shrinker.shrink() {
        Err(Error::Cancelled) => vec!["The time ran out while it was being made smaller.".into()],
        outcome => outcome?,
    };
    let Shrinker { best, failure, .. } = shrinker;
    let mut scenario = best.scenario();
    remarks.extend(skip_erring_properties(
        &mut scenario,
        &failure,
        search.registry,
        search.progress,
    ));
    let faults = best.faults.iter().map(Fault::to_string).collect();
    Ok(Counterexample { scenario, failure, faults, remarks, seed, seeds_tried }.annotated())
}

/// Trying drafts.
impl Shrinker<'_> {
    /// Takes `draft` as the best so far if it still fails the same way.
    fn attempt(&mut self, draft: Draft) -> Result<bool, Error> {
        let mut simulation = self.simulate(&draft)?;
        let Some(failure) = self.failure_of(&mut simulation)? else { return Ok(false) };
        if let Some(calm) =
            self.search.longer_calm.filter(|_| failure.time() == simulation.settings().end())
        {
            let mut longer = draft.clone();
            longer.set(Settings::SETTLE, Value::Int(calm));
            if self.has_run(&longer, 1, false)? {
                return Ok(false);
            }
        }
        (self.best, self.failure) = (draft, failure);
        Ok(true)
    }

    /// The same for a draft with fewer processes or requests, which may fail only with another
    /// seed, or for a reason of its own.
    fn attempt_smaller(&mut self, mut draft: Draft) -> Result<bool, Error> {
        let Ok(setup) = Setup::new(draft.scenario(), self.search.registry) else {
            return Ok(false);
        };
        for seed in seeds(&setup, SEEDS_PER_DRAFT) {
            let Ok(mut simulation) = self.start(&setup, seed) else { break };
            if self.failure_of(&mut simulation)?.is_some() {
                draft.base_mut().seed = seed;
                return Ok(self.is_fair(&draft)? && self.attempt(draft)?);
            }
            self.spare_steps = self.spare_steps.saturating_sub(simulation.steps() + 20);
            if self.spare_steps == 0 {
                break;
            }
        }
        Ok(false)
    }

    /// Whether a smaller draft fails for the same reason, not because it asks too much, as when
    /// its coordinator is missing or its traitors are too many.
    fn is_fair(&self, draft: &Draft) -> Result<bool, Error> {
        let faultless = |draft, fails| {
            let draft = Draft { faults: Vec::new(), ..self.at_full_length(draft) };
            self.has_run(&draft, CONTROL_SEEDS, fails)
        };
        // A delay only brings about what bad luck could.
        let needs_faults = self.best.faults.iter().any(|fault| fault.kind != Faults::DELAY);
        let is_connected = |draft| {
            Ok::<_, Error>(self.simulate(draft)?.graph().is_none_or(|graph| graph.is_connected()))
        };
        Ok(is_connected(draft)? >= is_connected(&self.best)?
            && self.excess_crashes(draft)? <= self.excess_crashes(&self.best)?
            && (faultless(draft, false)? || !faultless(&self.best, false)?)
            && (!needs_faults || !faultless(draft, true)? || faultless(&self.best, true)?))
    }

    /// How many more processes crash for good than the protocol claims to survive.
    fn excess_crashes(&self, draft: &Draft) -> Result<usize, Error> {
        let claims = self.simulate(draft)?.claims();
        Ok(claims.first().map_or(0, |claim| draft.lasting_crashes().saturating_sub(claim.survives)))
    }

    /// Whether, among the draft's seed and those after it, there is a run that `fails` or not.
    fn has_run(&self, draft: &Draft, runs: u64, fails: bool) -> Result<bool, Error> {
        let setup = Setup::new(draft.scenario(), self.search.registry)?;
        for seed in seeds(&setup, runs) {
            if self.failure_of(&mut self.start(&setup, seed)?)?.is_some() == fails {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn at_full_length(&self, draft: &Draft) -> Draft {
        let mut draft = draft.clone();
        draft.set(Settings::SECONDS, Value::Int(self.settings.seconds));
        draft.set(Settings::SETTLE, Value::Int(self.settings.settle_seconds));
        draft
    }

    fn simulate(&self, draft: &Draft) -> Result<Simulation, Error> {
        self.start(&Setup::new(draft.scenario(), self.search.registry)?, draft.base.seed)
    }

    fn start(&self, setup: &Setup, seed: u64) -> Result<Simulation, Error> {
        let mut simulation = Simulation::with_seed(setup, seed)?;
        let is_halt = matches!(self.failure, Failure::Halted(_));
        simulation.search_for(|protocol, name| is_halt || self.failure.breaks(protocol, name));
        Ok(simulation)
    }

    fn failure_of(&self, simulation: &mut Simulation) -> Result<Option<Failure>, Error> {
        let failure = run_to_failure(simulation, self.search.progress)?;
        Ok(failure.filter(|failure| failure.is_like(&self.failure)))
    }

    /// Replays the best draft, and returns its packets.
    fn packets(&self) -> Result<Packets, Error> {
        let (packets, mut simulation) =
            (Rc::new(RefCell::new(Packets::new())), self.simulate(&self.best)?);
        simulation.set_adversary(packets.clone());
        self.failure_of(&mut simulation)?;
        Ok(packets.take())
    }
}

/// When each packet set out, and with what luck.
type Packets = Vec<(Time, MessageId, Pid, Luck)>;

impl Adversary for Packets {
    fn intercept(&mut self, now: Time, id: MessageId, to: Pid, luck: Luck) -> Option<Action> {
        self.push((now, id, to, luck));
        None
    }
}

fn seeds(setup: &Setup, count: u64) -> impl Iterator<Item = u64> {
    (0..count).map(|nth| setup.scenario().seed.wrapping_add(nth))
}

/// The passes.
impl Shrinker<'_> {
    /// Runs them all, and returns what else there is to say about the cause.
    fn shrink(&mut self) -> Result<Vec<String>, Error> {
        let seed = self.best.base.seed;
        self.search_fewer_processes()?;
        self.cut_short()?;
        self.spell_out_chance()?;
        self.adopt_own_events()?;
        self.remove_faults()?;
        self.remove_receivers()?;
        self.cut_short()?;
        while self.remove_processes()? | self.remove_requests()? {
            self.remove_faults()?;
            self.cut_short()?;
        }
        self.time_faults()?;
        while self.remove_faults()? | self.remove_recoveries()? {
            self.cut_short()?;
        }
        self.remove_receivers()?;
        let mut last = self.best.clone();
        if matches!(self.failure, Failure::Violated(_)) {
            let is_added = |key: &str| {
                [Settings::MAX_EVENTS, Settings::VECTOR_TIME].contains(&key)
                    && !self.search.own.prefs.contains_key(key)
            };
            last.base_mut().prefs.retain(|key, _| !is_added(key));
        }
        if !self.attempt(last)? {
            return Err(Error::NotRepeatable(seed));
        }

        let remarks = [self.explain_crashes()?, self.explain_overtaking()?];
        Ok(remarks.into_iter().flatten().collect())
    }

    /// Searches anew among the first few processes. A large run's faults seldom carry over.
    fn search_fewer_processes(&mut self) -> Result<(), Error> {
        for count in
            [2, 3, 4, 6, 10, 20].into_iter().filter(|count| *count < self.settings.processes)
        {
            let mut draft = Draft { faults: Vec::new(), ..self.best.clone() };
            draft.remove_processes(count..self.best.pids.len(), self.search.registry);
            let Ok(setup) = Setup::new(draft.scenario(), self.search.registry) else { continue };
            let Ok(survey) = Survey::take(&setup, self.search.named, self.search.progress) else {
                continue;
            };
            let mut steps = 0;
            for nth in 0..SEEDS_PER_DRAFT {
                let trial = Trial::run(&setup, &survey, nth, self.search.progress)?;
                if trial.failure.is_some_and(|failure| failure.is_like(&self.failure)) {
                    (draft.base_mut().seed, draft.faults) = (trial.seed, trial.faults);
                    if self.is_fair(&draft)? && self.attempt(draft)? {
                        return Ok(());
                    }
                    break;
                }
                steps += trial.simulation.steps();
                if steps > SPARE_STEPS / 10 {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Replaces the scenario's own chances of loss, duplication and crash by what they did.
    fn spell_out_chance(&mut self) -> Result<(), Error> {
        let mut draft = self.best.clone();
        for (time, MessageId { from, nth }, to, luck) in self.packets()? {
            let loss = luck.is_lost.then_some((Faults::LOSS, Action::Drop { from, nth, to }));
            let duplicate = luck
                .is_duplicated
                .then_some((Faults::DUPLICATE, Action::Duplicate { from, nth, to }));
            draft.faults.extend(
                loss.or(duplicate).map(|(kind, action)| Fault::new(kind, time, None, action)),
            );
        }
        let crash = |(pid, time)| Fault::new(Faults::CRASH, time, Some(pid), Action::Crash);
        draft.faults.extend(self.simulate(&self.best)?.random_crashes().map(crash));

        self.search.setup.remove_chances(draft.base_mut(), self.search.registry);
        self.attempt(draft).map(drop)
    }

    /// Puts the scenario's own faults and requests on trial with the others.
    fn adopt_own_events(&mut self) -> Result<(), Error> {
        let mut draft = self.best.clone();
        let own = Fault::extract(&mut draft.base_mut().events);
        draft.faults.splice(..0, own);
        self.attempt(draft)?;
        let mut draft = self.best.clone();
        draft.split_requests(self.settings.end_of_events().0);
        self.attempt(draft).map(drop)
    }

    /// Removes ever smaller runs of items, until no single one can go. Returns whether any did.
    fn remove(
        &mut self,
        count: fn(&Draft) -> usize,
        attempt_without: fn(&mut Self, Draft, Range<usize>) -> Result<bool, Error>,
    ) -> Result<bool, Error> {
        let before = count(&self.best);
        let mut width = before;
        while width > 0 {
            let left = count(&self.best);
            // Going backwards leaves the places of those still to try as they are.
            for start in (0..left).step_by(width).rev() {
                let end = count(&self.best).min(start + width);
                attempt_without(self, self.best.clone(), start..end)?;
            }
            if width > 1 || count(&self.best) == left {
                width /= 2;
            }
        }
        Ok(count(&self.best) < before)
    }

    fn remove_faults(&mut self) -> Result<bool, Error> {
        self.remove(
            |draft| draft.faults.len(),
            |shrinker, mut draft, range| {
                draft.faults.drain(range);
                shrinker.attempt(draft)
            },
        )
    }

    fn remove_requests(&mut self) -> Result<bool, Error> {
        self.remove(
            |draft| draft.requests.len(),
            |shrinker, mut draft, range| {
                draft.requests.drain(range);
                shrinker.attempt_smaller(draft)
            },
        )
    }

    fn remove_processes(&mut self) -> Result<bool, Error> {
        self.remove(
            |draft| draft.pids.len(),
            |shrinker, mut draft, range| {
                draft.remove_processes(range, shrinker.search.registry);
                Ok(draft.pids.len() > 1 && shrinker.attempt_smaller(draft)?)
            },
        )
    }

    /// Leaves in each crash while sending only those who do get the message.
    fn remove_receivers(&mut self) -> Result<(), Error> {
        let mut draft = self.best.clone();
        if !draft.faults.iter().any(|fault| matches!(fault.action, Action::CrashSending { .. })) {
            return Ok(());
        }
        let sent = self.packets()?.into_iter().map(|(_, id, to, _)| (id.from, id.nth, to));
        let sent = FxHashSet::from_iter(sent);
        for fault in &mut draft.faults {
            if let (Action::CrashSending { nth, to }, Some(from)) = (&mut fault.action, fault.on) {
                to.retain(|to| *to == from || sent.contains(&(from, *nth, *to)));
            }
        }
        self.attempt(draft).map(drop)
    }

    /// Lets pauses last. Not for a failure in the calm: by then a paused process is always back.
    fn remove_recoveries(&mut self) -> Result<bool, Error> {
        let mut removed = false;
        for index in 0..self.best.faults.len() {
            let mut draft = self.best.clone();
            if !draft.base.prefs.contains_key(Settings::SETTLE)
                && draft.faults[index].recovery.take().is_some()
            {
                removed |= self.attempt(draft)?;
            }
        }
        Ok(removed)
    }

    /// Puts each fault at the time it strikes, and all of them in order, so the file tells a story.
    fn time_faults(&mut self) -> Result<(), Error> {
        let sent = self.packets()?.into_iter().map(|(time, id, ..)| ((id.from, id.nth), time));
        let sent = FxHashMap::from_iter(sent);
        let mut draft = Draft { is_timed: true, ..self.best.clone() };
        for fault in &mut draft.faults {
            let message = match (&fault.action, fault.on) {
                (Action::CrashSending { nth, .. }, Some(pid)) => Some((pid, *nth)),
                (action, _) => action.target().map(|(from, nth, _)| (from, nth)),
            };
            fault.time = *message.and_then(|message| sent.get(&message)).unwrap_or(&fault.time);
        }
        draft.faults = sorted(draft.faults, |fault| fault.time);
        draft.requests = sorted(draft.requests, |request| request.occurrence(0));
        self.attempt(draft).map(drop)
    }

    /// Ends the run with the second in which it fails. If it needs the calm it keeps all of that, as
    /// a shorter one would break the final properties of a mended protocol too.
    fn cut_short(&mut self) -> Result<(), Error> {
        let (time, mut draft) = (self.failure.time(), self.at_full_length(&self.best));
        if time < self.settings.end() {
            draft.set(Settings::SECONDS, Value::Int(time.0 / 1000 + 1));
            draft.base_mut().prefs.remove(Settings::SETTLE);
        }
        self.attempt(draft).map(drop)
    }
}

/// Naming the cause.
impl Shrinker<'_> {
    fn explain_crashes(&self) -> Result<Option<String>, Error> {
        let (crashes, excess) = (self.best.lasting_crashes(), self.excess_crashes(&self.best)?);
        // A run that was cut short does not show whether a crash lasts.
        Ok((excess > 0 && self.best.base.prefs.contains_key(Settings::SETTLE)).then(|| {
            format!(
                "Crashed for good: {crashes}. The protocol claims to survive {}.",
                crashes - excess
            )
        }))
    }

    /// If no seed fails on ordered links: an overtaking without which it passes, or else the first.
    fn explain_overtaking(&self) -> Result<Option<String>, Error> {
        let mut traced = self.simulate(&self.best)?.keep_trace();
        self.failure_of(&mut traced)?;
        let runs = (SPARE_STEPS / 10 / traced.steps().max(1)).clamp(1, SEEDS_PER_DRAFT);
        let overtakings = Overtaking::find(traced.take_trace());
        let mut ordered = self.at_full_length(&self.best);
        ordered.set(Settings::FIFO, Value::Bool(true));
        if overtakings.is_empty() || self.has_run(&ordered, runs, true)? {
            return Ok(None);
        }
        for overtaking in overtakings.iter().rev().take(runs as usize) {
            // An event would not do: none fires in the calm.
            let mut simulation = self.simulate(&self.at_full_length(&self.best))?;
            simulation.act_on_message(overtaking.time, &overtaking.remedy());
            if self.failure_of(&mut simulation)?.is_none() {
                return Ok(Some(format!("{overtaking}. If it waits its turn, the run passes.")));
            }
        }
        let (first, fifo) = (&overtakings[0], Settings::FIFO);
        Ok(Some(format!("{first}. That is the first overtaking; with `{fifo}`, the run passes.")))
    }
}
