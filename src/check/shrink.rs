//! Turns a failed trial into the smallest ordinary scenario that fails the same way.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::fault::Fault;
use super::trial::{Trial, run_to_failure};
use super::{Counterexample, Error, Failure, Progress};
use crate::lanes::{
    Action, Departure, Event, Faults, ProcessSettings, Registry, Scenario, Settings, Setup,
    Simulation, Time, When,
};
use crate::prefs::Value;

/// The variables that make faults at random.
const CHANCES: [&str; 3] =
    [ProcessSettings::LOSS, ProcessSettings::DUPLICATE, ProcessSettings::CRASH];

/// A scenario and the faults to add to it.
#[derive(Clone)]
struct Draft {
    base: Rc<Scenario>,
    faults: Vec<Fault>,
    /// Whether faults on messages stand at their own times. Until then they are given at time
    /// zero, where they find their message however the run shifts.
    is_timed: bool,
}

impl Draft {
    fn scenario(&self) -> Scenario {
        let events = self.faults.iter().flat_map(Fault::events);
        let (early, late): (Vec<_>, Vec<_>) =
            events.partition(|event| !self.is_timed && event.action.target().is_some());
        let mut scenario = Scenario::clone(&self.base);
        scenario
            .events
            .splice(..0, early.into_iter().map(|event| Event { at: When::Global(0), ..event }));
        scenario.events.extend(late);
        scenario
    }
}

struct Shrinker<'a> {
    registry: &'a Registry,
    progress: &'a Progress,
    best: Draft,
    failure: Failure,
}

pub(super) fn shrink(
    setup: &Setup,
    registry: &Registry,
    trial: Trial,
    seeds_tried: u64,
    progress: &Progress,
) -> Result<Counterexample, Error> {
    let Trial { seed, faults, failure, .. } = trial;
    let failure = failure.expect("a seed that failed fails again");
    let base = Rc::new(Scenario { seed, ..setup.scenario().clone() });
    let best = Draft { base, faults, is_timed: false };
    let mut shrinker = Shrinker { registry, progress, best, failure };

    shrinker.spell_out_chance()?;
    shrinker.adopt_own_faults()?;
    shrinker.remove_faults()?;
    shrinker.time_faults()?;
    shrinker.cut_short(setup.settings())?;
    while shrinker.remove_faults()? | shrinker.remove_recoveries()? {
        shrinker.cut_short(setup.settings())?;
    }

    let Shrinker { best, failure, .. } = shrinker;
    let faults = best.faults.iter().map(Fault::to_string).collect();
    Ok(Counterexample::new(best.scenario(), failure, faults, seeds_tried))
}

impl Shrinker<'_> {
    /// Takes `draft` as the best so far if it still fails the same way.
    fn attempt(&mut self, draft: Draft) -> Result<bool, Error> {
        let failure = run_to_failure(&mut self.simulate(&draft)?, self.progress, |_, _| ())?;
        let Some(failure) = failure.filter(|failure| failure.is_like(&self.failure)) else {
            return Ok(false);
        };
        (self.best, self.failure) = (draft, failure);
        Ok(true)
    }

    fn simulate(&self, draft: &Draft) -> Result<Simulation, Error> {
        let mut simulation = Simulation::new(&Setup::new(draft.scenario(), self.registry)?)?;
        simulation.retain_properties(|protocol, property| self.failure.breaks(protocol, property));
        Ok(simulation)
    }

    /// Replays the best draft, and collects what `note` makes of each message that sets out.
    fn departures<T: 'static>(&self, note: fn(&Departure) -> Option<T>) -> Result<Vec<T>, Error> {
        let notes = Rc::new(RefCell::new(Vec::new()));
        let mut simulation = self.simulate(&self.best)?;
        let shared = notes.clone();
        simulation.meddle(move |departure| {
            shared.borrow_mut().extend(note(departure));
            None
        });
        run_to_failure(&mut simulation, self.progress, |_, _| ())?;
        Ok(notes.take())
    }

    /// Replaces the scenario's own chances of loss, duplication and crash by what they did.
    fn spell_out_chance(&mut self) -> Result<(), Error> {
        let mut draft = self.best.clone();
        draft.faults.extend(self.departures(
            |&Departure { time, id, to, is_lost, is_duplicated }| {
                let (from, nth) = (id.from, id.nth);
                let loss = Fault::new(Faults::LOSS, time, None, Action::Drop { from, nth, to });
                let twin =
                    Fault::new(Faults::DUPLICATE, time, None, Action::Duplicate { from, nth, to });
                is_lost.then_some(loss).or(is_duplicated.then_some(twin))
            },
        )?);
        let crash = |(pid, time)| Fault::new(Faults::CRASH, time, Some(pid), Action::Crash);
        draft.faults.extend(self.simulate(&self.best)?.random_crashes().map(crash));

        let base = Rc::make_mut(&mut draft.base);
        for prefs in base.processes.values_mut().chain([&mut base.prefs]) {
            prefs.retain(|key, _| !CHANCES.contains(&key.as_str()));
        }
        base.processes.retain(|_, prefs| !prefs.is_empty());
        base.events.retain(|event| !matches!(&event.action, Action::Set(key, _) if CHANCES.contains(&key.as_str())));
        self.attempt(draft).map(drop)
    }

    /// Puts the scenario's own faults on trial with the others.
    fn adopt_own_faults(&mut self) -> Result<(), Error> {
        let mut draft = self.best.clone();
        draft.faults.splice(..0, Fault::extract(&mut Rc::make_mut(&mut draft.base).events));
        self.attempt(draft).map(drop)
    }

    /// Removes ever smaller runs of faults, until no single one can go. Returns whether any did.
    fn remove_faults(&mut self) -> Result<bool, Error> {
        let before = self.best.faults.len();
        let mut width = before;
        while width > 0 {
            let count = self.best.faults.len();
            // Going backwards leaves the places of those still to try as they are.
            for start in (0..count).step_by(width).rev() {
                let mut draft = self.best.clone();
                draft.faults.drain(start..draft.faults.len().min(start + width));
                self.attempt(draft)?;
            }
            if width > 1 || self.best.faults.len() == count {
                width /= 2;
            }
        }
        Ok(self.best.faults.len() < before)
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
        let sent = self.departures(|departure| {
            Some(((departure.id.from, departure.id.nth), departure.time))
        })?;
        let sent = BTreeMap::from_iter(sent);
        let mut draft = Draft { is_timed: true, ..self.best.clone() };
        for fault in &mut draft.faults {
            let message = match (&fault.action, fault.on) {
                (Action::CrashSending { nth, .. }, Some(pid)) => Some((pid, *nth)),
                (action, _) => action.target().map(|(from, nth, _)| (from, nth)),
            };
            fault.time = *message.and_then(|message| sent.get(&message)).unwrap_or(&fault.time);
        }
        draft.faults.sort_by_key(|fault| fault.time);
        self.attempt(draft).map(drop)
    }

    /// Ends the run with the second in which it fails. A final property needs the whole calm.
    fn cut_short(&mut self, settings: &Settings) -> Result<(), Error> {
        let Time(time) = self.failure.time();
        let seconds = (time / 1000 + 1).min(settings.seconds + settings.settle_seconds);
        let mut draft = self.best.clone();
        let prefs = &mut Rc::make_mut(&mut draft.base).prefs;
        if seconds > settings.seconds {
            prefs.insert(Settings::SETTLE.into(), Value::Int(seconds - settings.seconds));
        } else {
            prefs.insert(Settings::SECONDS.into(), Value::Int(seconds));
            prefs.remove(Settings::SETTLE);
        }
        self.attempt(draft).map(drop)
    }
}
