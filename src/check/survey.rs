//! What one plain run tells about where faults are worth placing.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::trial::SLICE_STEPS;
use super::{Error, Progress};
use crate::lanes::{
    Action, Claim, Dice, Entry, Faults, Life, Millis, Pid, Record, Setup, Simulation, Time, What,
    When,
};

const SAMPLED_SENDS: usize = 256;
/// About how many steps a thread runs before it fetches more seeds.
const BATCH_STEPS: u64 = 10_000;

pub(super) struct Survey {
    /// The properties, each with the faults to try it under.
    pub claims: Vec<Claim>,
    /// The distinct sets of faults in `claims`.
    pub fault_sets: Vec<Faults>,
    /// When the last activation happens.
    pub first: Time,
    /// The last millisecond before the calm.
    pub last: Time,
    /// The longest ordinary delay: the unit in which faults are timed.
    pub beat: Millis,
    pub calm: Millis,
    /// A random sample of the messages sent before the calm: when, by whom, and its number.
    pub sends: Vec<(Time, Pid, u64)>,
    /// The processes that the scenario itself takes down for good.
    pub doomed: BTreeSet<Pid>,
    /// When the scenario last brings each process up. No lasting crash may come before that.
    pub revivals: BTreeMap<Pid, Time>,
    /// How many seeds a thread takes at a time.
    pub batch: u64,
}

impl Survey {
    pub fn take(setup: &Setup, faults: Option<Faults>, progress: &Progress) -> Result<Self, Error> {
        let mut simulation = Simulation::traced(setup)?;
        let mut claims = simulation.claims();
        if claims.is_empty() {
            return Err(Error::NoProperties);
        }
        claims.iter_mut().for_each(|claim| claim.faults = faults.unwrap_or(claim.faults));
        let calm = Time(setup.settings().seconds * 1000);
        let mut survey = Self {
            fault_sets: claims.iter().map(|claim| claim.faults).sorted().dedup().collect(),
            claims,
            first: Time(0),
            last: calm + -1,
            beat: longest_delay(setup),
            calm: setup.settings().end() - calm,
            sends: Vec::new(),
            doomed: BTreeSet::new(),
            revivals: revivals(setup),
            batch: 1,
        };

        let mut observer = Observer { dice: Dice::new(0), sends: 0, latest_join: 0 };
        while simulation.now() < calm {
            progress.go_on()?;
            simulation.advance(calm, SLICE_STEPS)?;
            for entry in simulation.take_trace() {
                if let Entry::Record(record) = entry {
                    observer.note(&record, &mut survey);
                }
            }
        }
        let down = simulation
            .processes()
            .filter(|process| matches!(process.life, Life::Crashed | Life::Left));
        survey.doomed = down.map(|process| process.clocks.pid).collect();
        survey.batch = BATCH_STEPS.div_ceil(simulation.steps().max(100));
        Ok(survey)
    }
}

struct Observer {
    dice: Dice,
    sends: usize,
    latest_join: u64,
}

impl Observer {
    fn note(&mut self, record: &Record, survey: &mut Survey) {
        let Some(pid) = record.pid() else { return };
        match &record.what {
            What::Send(message) => {
                let send = (record.time, pid, message.envelope.id.nth);
                self.sends += 1;
                if self.sends <= SAMPLED_SENDS {
                    survey.sends.push(send);
                } else if let Some(slot) = survey.sends.get_mut(self.dice.below(self.sends)) {
                    *slot = send;
                }
            }
            What::Act(action) => match **action {
                // Faults do not wait for an activation that itself waited for a join.
                Action::Activate(..) if record.step != self.latest_join => {
                    survey.first = record.time
                }
                Action::Join => self.latest_join = record.step,
                _ => {}
            },
            _ => {}
        }
    }
}

fn revivals(setup: &Setup) -> BTreeMap<Pid, Time> {
    let mut latest = BTreeMap::new();
    for event in &setup.scenario().events {
        let time = match (&event.action, &event.at, event.every) {
            (Action::Recover | Action::Reboot, When::Global(at), None) => Time(*at),
            (Action::Recover | Action::Reboot, When::Global(_), Some(_)) => {
                event.until.map_or(Time::NEVER, Time)
            }
            // On any other clock, a fault can move it.
            (Action::Recover | Action::Reboot, ..) => Time::NEVER,
            _ => continue,
        };
        for pid in if event.on.is_empty() { setup.pids() } else { &event.on } {
            latest.entry(*pid).and_modify(|latest| *latest = time.max(*latest)).or_insert(time);
        }
    }
    latest
}

pub(super) fn longest_delay(setup: &Setup) -> Millis {
    let delays = (0..setup.pids().len()).map(|index| setup.process_settings(index).max_delay);
    delays.fold(10, Millis::max)
}
