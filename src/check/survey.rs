//! What one plain run tells about where faults are worth placing.

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::progress::{Error, Progress, SLICE_STEPS};
use crate::lanes::{
    Action, Activity, Claim, Dice, Entry, Faults, Life, Millis, Pid, Record, Settings, Setup,
    Simulation, Time, What, When,
};
use crate::sort::sorted;

const SAMPLE_SIZE: usize = 256;
/// About how many steps a thread runs before it fetches more seeds.
const BATCH_STEPS: u64 = 10_000;

pub(super) struct Survey {
    pub pids: Vec<Pid>,
    /// The properties, each with the faults to try it under.
    pub claims: Vec<Claim>,
    /// The protocols that a Start or a Request has had an effect on.
    pub asked: Vec<String>,
    /// The distinct sets of faults in `claims`.
    pub fault_sets: Vec<Faults>,
    /// Whether the user has named the faults. A crash is then dealt even if none is survived.
    pub are_faults_named: bool,
    /// When each process takes on a role. A process that is down would miss that.
    pub activations: FxHashMap<Pid, Vec<Time>>,
    /// When the first protocol with a property is activated.
    pub first: Time,
    /// The last millisecond before the calm.
    pub last: Time,
    /// The longest ordinary delay: the unit in which faults are timed.
    pub longest_delay: Millis,
    pub calm: Millis,
    /// A random sample of the messages sent before the calm: when, by whom, and its number.
    pub sends: Vec<(Time, Pid, u64)>,
    /// The same for the timers that fired.
    pub timers: Vec<(Time, Pid)>,
    /// The [`key`]s of the kinds of message that were sent, and of the work that was counted.
    pub kinds: Vec<u64>,
    pub work: Vec<u64>,
    /// The processes that the scenario itself takes down for good.
    pub doomed: BTreeSet<Pid>,
    /// When the scenario last brings each process up. No lasting crash may come before that.
    pub revivals: FxHashMap<Pid, Time>,
    /// How many seeds a thread takes at a time.
    pub batch: u64,
}

impl Survey {
    pub fn take(
        setup: &Setup,
        faults: Option<Faults>,
        progress: &Progress,
    ) -> Result<Arc<Self>, Error> {
        let mut simulation = Simulation::traced(setup)?;
        let mut claims = simulation.claims();
        if claims.is_empty() {
            return Err(Error::NoProperties);
        }
        claims.iter_mut().for_each(|claim| claim.faults = faults.unwrap_or(claim.faults));
        let calm = setup.settings().end_of_events();
        let sets = sorted(claims.iter().map(|claim| claim.faults), |faults| *faults);
        let mut survey = Self {
            fault_sets: sets.into_iter().dedup().collect(),
            claims,
            asked: Vec::new(),
            pids: setup.pids().to_vec(),
            are_faults_named: faults.is_some(),
            activations: FxHashMap::default(),
            first: Time::NEVER,
            last: calm + -1,
            longest_delay: longest_delay(setup),
            calm: setup.settings().end() - calm,
            sends: Vec::new(),
            timers: Vec::new(),
            kinds: Vec::new(),
            work: Vec::new(),
            doomed: BTreeSet::new(),
            revivals: revivals(setup),
            batch: 1,
        };

        let mut observer = Observer {
            judged: setup.judge().map(|(_, name)| name),
            dice: Dice::new(0),
            sends: 0,
            timers: 0,
        };
        let ended = simulation.drive(calm, SLICE_STEPS, |simulation| {
            for entry in simulation.take_trace() {
                if let Entry::Record(record) = entry {
                    observer.note(&record, &mut survey);
                }
            }
            progress.cancellation()
        });
        // A property that broke before the run stopped says more, and the search will find it.
        if ended.is_ok() || simulation.violations().is_empty() {
            ended?.map_or(Ok(()), Err)?;
        }
        survey.first = survey.first.min(survey.last);
        survey.work = simulation.tallies().map(|(name, _)| key(name)).collect();
        let asked = simulation
            .claims()
            .into_iter()
            .zip(simulation.activity())
            .filter(|(_, activity)| *activity == Activity::Asked);
        survey.asked = asked.map(|(claim, _)| claim.protocol).collect();
        let down = simulation
            .processes()
            .filter(|process| matches!(process.life, Life::Crashed | Life::Left));
        survey.doomed = down.map(|process| process.clocks.pid).collect();
        survey.batch = BATCH_STEPS.div_ceil(simulation.steps().max(100));
        Ok(survey.into())
    }
}

struct Observer<'a> {
    /// The protocol that a judge makes the claims for.
    judged: Option<&'a str>,
    dice: Dice,
    sends: usize,
    timers: usize,
}

impl Observer<'_> {
    fn note(&mut self, record: &Record, survey: &mut Survey) {
        let Some(pid) = record.pid() else { return };
        match &record.what {
            What::Send(message) => {
                let kind = key(message.payload.kind().unwrap_or_default());
                survey.kinds.extend(Some(kind).filter(|kind| !survey.kinds.contains(kind)));
                let send = (record.time, pid, message.envelope.id.nth);
                sample(&mut survey.sends, send, &mut self.sends, &mut self.dice);
            }
            What::Timer(_) => {
                sample(&mut survey.timers, (record.time, pid), &mut self.timers, &mut self.dice);
            }
            What::Act(action) => {
                if let Action::Activate(name, _) = &**action
                    && (self.judged == Some(name)
                        || survey.claims.iter().any(|claim| claim.protocol == *name))
                {
                    survey.first = survey.first.min(record.time);
                    survey.activations.entry(pid).or_default().push(record.time);
                }
            }
            _ => {}
        }
    }
}

/// Reservoir sampling: each of the items `seen` so far is as likely to be `kept`.
fn sample<T>(kept: &mut Vec<T>, item: T, seen: &mut usize, dice: &mut Dice) {
    *seen += 1;
    if *seen <= SAMPLE_SIZE {
        kept.push(item);
    } else if let Some(slot) = kept.get_mut(dice.below(*seen)) {
        *slot = item;
    }
}

/// A number for a kind of message or work, which is the same on every machine.
pub(super) fn key(kind: &str) -> u64 {
    kind.bytes().fold(0, |key, byte| key.rotate_left(7) ^ u64::from(byte))
}

fn revivals(setup: &Setup) -> FxHashMap<Pid, Time> {
    let mut latest = FxHashMap::default();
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
    if setup.settings().rounds {
        return Settings::ROUND;
    }
    let delays = (0..setup.pids().len()).map(|index| setup.process_settings(index).max_delay);
    let graph = setup.graph(setup.scenario().seed);
    let links = graph.iter().flat_map(|graph| graph.edges());
    delays.chain(links.filter_map(|(.., link)| Some(link.delay?.1))).fold(10, Millis::max)
}
