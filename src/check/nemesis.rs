//! Chooses the faults of one run.
//!
//! Rare bugs hide from uniform noise, so each seed first draws a mix of its own: a few kinds of
//! fault, rare or frequent, either scattered over the run or aimed at a process that has just done
//! something new.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::fault::Fault;
use super::survey::{Survey, key};
use crate::graph::Graph;
use crate::lanes::{
    Action, AddFault, Adversary, Dice, Faults, Luck, MessageId, Millis, Pid, ProcessSettings, Time,
};
use crate::prefs::Value;

/// The faults that hit one process at one moment, and so can be aimed.
const ON_PROCESS: Faults = Faults::FREEZE
    .union(Faults::CRASH)
    .union(Faults::PAUSE)
    .union(Faults::REBOOT)
    .union(Faults::PARTITION);
const ON_PACKET: Faults = Faults::LOSS.union(Faults::DUPLICATE).union(Faults::DELAY);
/// A fault makes processes do new things, which draw more faults. This ends that.
const MAX_AIMED: usize = 100;

pub(super) struct Nemesis {
    survey: Arc<Survey>,
    graph: Option<Arc<Graph>>,
    dice: Dice,
    kinds: Faults,
    /// Decides how it answers each kind of message or work, if it aims at all.
    aim: Option<Dice>,
    /// The keys of the kinds that it answers.
    targets: Vec<u64>,
    aimed: usize,
    /// Whether each partition takes the place of the one before, rather than ending by itself.
    moves_partition: bool,
    /// How long a pause or a partition lasts at most.
    outage: Millis,
    crashes_left: usize,
    doomed: BTreeSet<Pid>,
    revivals: FxHashMap<Pid, Time>,
    noise: Option<Noise>,
    /// The faults so far, in the order they were chosen.
    pub faults: Vec<Fault>,
}

/// Loses, duplicates and delays packets at random: all the time or for a while, and on every link
/// or on those of one process.
struct Noise {
    dice: Dice,
    during: RangeInclusive<Time>,
    victim: Option<Pid>,
    /// Of loss, duplication and delay.
    percent: [f64; 3],
    longest_delay: Millis,
}

/// Some of the `allowed` kinds: now one, now a few, now most.
pub(super) fn choose_kinds(dice: &mut Dice, allowed: Faults) -> Faults {
    // Deep bugs mostly need processes cut off, so those kinds lead more often than their share.
    let leading = [Faults::PARTITION, ON_PROCESS, Faults::all(), Faults::all()][dice.below(4)];
    let one =
        pick_kind(dice, if allowed.intersects(leading) { allowed & leading } else { allowed });
    let share = [0.0, 0.0, 20.0, 40.0, 80.0][dice.below(5)];
    allowed.iter().filter(|_| dice.chance(share)).fold(one, Faults::union)
}

/// One or two kinds, with a liking for work done, or else most of them.
fn choose_targets(survey: &Survey, dice: &mut Dice) -> Vec<u64> {
    if !dice.chance(25.0) {
        return survey
            .kinds
            .iter()
            .chain(&survey.work)
            .copied()
            .filter(|_| dice.chance(80.0))
            .collect();
    }
    let pick = |dice: &mut Dice| {
        let kinds = if dice.chance(80.0) { &survey.work } else { &survey.kinds };
        dice.pick(kinds).copied()
    };
    [pick(dice), pick(dice)].into_iter().flatten().collect()
}

fn pick_kind(dice: &mut Dice, kinds: Faults) -> Faults {
    kinds.iter().nth(dice.below(kinds.bits().count_ones() as usize)).unwrap_or(Faults::empty())
}

/// A number up to `max`, as likely to be near 1 as near 10 or near 100.
fn any_scale(dice: &mut Dice, max: i64) -> i64 {
    let bound = max >> dice.within(0..=max.max(1).ilog2().into());
    dice.within((bound + 1) / 2..=bound)
}

impl Adversary for Nemesis {
    fn intercepts(&self) -> bool {
        self.noise.is_some()
    }

    fn intercept(
        &mut self,
        now: Time,
        MessageId { from, nth }: MessageId,
        to: Pid,
        _: Luck,
    ) -> Option<Action> {
        let Noise { dice, during, victim, percent: [loss, duplicate, delay], longest_delay } =
            self.noise.as_mut()?;
        let is_exposed = during.contains(&now) && victim.is_none_or(|pid| pid == from || pid == to);
        let (kind, action) = match is_exposed {
            true if dice.chance(*loss) => (Faults::LOSS, Action::Drop { from, nth, to }),
            true if dice.chance(*duplicate) => {
                (Faults::DUPLICATE, Action::Duplicate { from, nth, to })
            }
            true if dice.chance(*delay) => (
                Faults::DELAY,
                Action::Delay { from, nth, to, by: dice.within(1..=*longest_delay) },
            ),
            _ => return None,
        };
        self.faults.push(Fault::new(kind, now, None, action.clone()));
        Some(action)
    }

    fn notice(&mut self, now: Time, pid: Pid, kind: &str, add: &mut AddFault) {
        let Some(aim) = &self.aim else { return };
        let key = key(kind);
        if !self.targets.contains(&key) {
            return;
        }
        // The same kind always gets the same answer: every new leader is cut off, say.
        let rule = &mut aim.fork(key, 0);
        let percent = [20.0, 60.0, 60.0, 90.0][rule.below(4)];
        if self.aimed < MAX_AIMED && self.dice.chance(percent) {
            self.aimed += 1;
            let kind = pick_kind(rule, self.kinds & ON_PROCESS);
            let wait = self.survey.longest_delay * [0, 1, 4, 12][rule.below(4)] / 4;
            let (time, known) = (now + 1 + self.dice.within(0..=wait), self.faults.len());
            self.deal(kind, pid, time);
            self.schedule(known, add);
        }
    }
}

impl Nemesis {
    /// Chooses the faults that do not depend on how the run goes. `survives` is how many processes
    /// may be down for good, the scenario's own victims included.
    pub fn new(
        survey: &Arc<Survey>,
        graph: Option<Arc<Graph>>,
        mut dice: Dice,
        kinds: Faults,
        survives: usize,
    ) -> Self {
        let mut nemesis = Self {
            survey: survey.clone(),
            graph,
            kinds,
            aim: (kinds.intersects(ON_PROCESS) && dice.chance(67.0))
                .then(|| Dice::new(dice.bits())),
            targets: choose_targets(survey, &mut dice),
            aimed: 0,
            moves_partition: dice.chance(67.0),
            outage: survey.longest_delay * any_scale(&mut dice, 32),
            crashes_left: survives
                .saturating_sub(survey.doomed.len())
                .max(survey.are_faults_named.into()),
            doomed: BTreeSet::new(),
            revivals: FxHashMap::default(),
            noise: None,
            faults: Vec::new(),
            dice,
        };
        nemesis.noise = kinds.intersects(ON_PACKET).then(|| nemesis.choose_noise());
        if kinds.contains(Faults::DRIFT) {
            nemesis.skew_clocks();
        }
        let fewest = i64::from(nemesis.aim.is_none() || survey.sends.is_empty());
        for kind in (kinds & ON_PROCESS).iter() {
            let most = if nemesis.aim.is_some() { 2 } else { any_scale(&mut nemesis.dice, 24) };
            (0..nemesis.dice.within(fewest..=most)).for_each(|_| nemesis.scatter(kind));
        }
        nemesis
    }

    /// Hands a run its faults, from the `first` on.
    pub fn schedule(&self, first: usize, add: &mut AddFault) {
        for fault in &self.faults[first..] {
            fault.actions().for_each(|(time, action)| add(time, fault.on, action));
        }
    }

    /// Whether any of its faults depend on how the run goes.
    pub fn watches(&self) -> bool {
        self.aim.is_some() || self.noise.is_some()
    }

    fn scatter(&mut self, kind: Faults) {
        let survey = self.survey.clone();
        let Survey { first, last, longest_delay, sends, timers, .. } = &*survey;
        if kind == Faults::FREEZE
            && let Some(&(due, pid)) = self.dice.pick(timers).filter(|_| self.dice.chance(50.0))
        {
            let time = due + -any_scale(&mut self.dice, *longest_delay);
            return self.deal(kind, pid, time.max(*first + 1));
        }
        // A run is often quiet for long, so most faults go near a message of the plain run.
        let send = self.dice.pick(sends).filter(|_| self.dice.chance(70.0));
        let time = match send {
            Some((sent, ..)) => *sent + self.dice.within(-longest_delay..=*longest_delay),
            None => Time(self.dice.within(first.0..=last.0)),
        };
        match send {
            Some(&(_, pid, nth)) if kind == Faults::CRASH && self.dice.chance(50.0) => {
                self.crash_while_sending(pid, nth);
            }
            _ => {
                let pid = self.any_pid();
                self.deal(kind, pid, time.max(*first + 1));
            }
        }
    }

    fn deal(&mut self, kind: Faults, pid: Pid, time: Time) {
        if time <= self.survey.first || time >= self.survey.last {
            return;
        }
        // A process must get its roles, or it would be no part of the protocol.
        let activations = self.survey.activations.get(&pid).map_or(&[][..], Vec::as_slice);
        let next = activations.partition_point(|activation| *activation < time);
        let mut end = (time + self.dice.within(1..=self.outage)).min(self.survey.last);
        if kind.intersects(Faults::CRASH | Faults::PAUSE) {
            end = activations.get(next).map_or(end, |activation| end.min(*activation));
            if end <= time || next == 0 && !activations.is_empty() {
                return;
            }
        }
        let is_doomed = self.doomed.contains(&pid) || self.survey.doomed.contains(&pid);
        let fault = |action| Fault::new(kind, time, Some(pid), action);
        match kind {
            Faults::PARTITION => self.partition(pid, time, end),
            Faults::CRASH if self.doom(pid, time) => self.faults.push(fault(Action::Crash)),
            Faults::PAUSE if !is_doomed => {
                self.revive(pid, end);
                self.faults.push(Fault {
                    recovery: Some((end, &Action::Recover)),
                    ..fault(Action::Crash)
                });
            }
            Faults::FREEZE => {
                // A timeout may be far longer than any message takes.
                let longest = self.survey.last - time;
                let duration = if self.dice.chance(50.0) {
                    end - time
                } else {
                    any_scale(&mut self.dice, longest)
                };
                self.faults.push(fault(Action::Freeze(duration.max(1))));
            }
            Faults::REBOOT if !is_doomed => {
                self.revive(pid, time);
                self.faults.push(fault(Action::Reboot));
            }
            _ => {}
        }
    }

    fn crash_while_sending(&mut self, pid: Pid, nth: u64) {
        let time = self.survey.first;
        if self.doom(pid, time) {
            let mut to = self.neighbours(pid);
            to.retain(|_| self.dice.chance(50.0));
            let action = Action::CrashSending { nth, to };
            self.faults.push(Fault::new(Faults::CRASH, time, Some(pid), action));
        }
    }

    /// Claims `pid` for a lasting crash, unless too many are down or something would revive it.
    fn doom(&mut self, pid: Pid, time: Time) -> bool {
        let revivals = [&self.revivals, &self.survey.revivals];
        if revivals.iter().any(|revivals| revivals.get(&pid) > Some(&time)) {
            return false;
        }
        if self.survey.doomed.contains(&pid) {
            return true;
        }
        let is_new_victim = self.crashes_left > 0 && self.doomed.insert(pid);
        self.crashes_left -= usize::from(is_new_victim);
        is_new_victim
    }

    fn revive(&mut self, pid: Pid, time: Time) {
        let latest = self.revivals.entry(pid).or_insert(time);
        *latest = time.max(*latest);
    }

    fn partition(&mut self, pid: Pid, time: Time, end: Time) {
        let other = self.any_neighbour(pid);
        let action = match self.dice.below(8) {
            0 if other != pid => Action::Cut(pid, other),
            1 if other != pid => Action::Cut(other, pid),
            shape => {
                let share = if shape < 6 { 0.0 } else { 40.0 };
                let joins = |one: &Pid| *one == pid || self.dice.chance(share);
                let (near, far) = self.survey.pids.iter().copied().partition(joins);
                Action::Partition(vec![near, far])
            }
        };
        let heal_time = if self.moves_partition { time } else { end };
        self.faults.push(Fault::new(Faults::empty(), heal_time, None, Action::Heal));
        self.faults.push(Fault::new(Faults::PARTITION, time, None, action));
    }

    fn skew_clocks(&mut self) {
        for _ in 0..any_scale(&mut self.dice, self.survey.pids.len().min(8) as i64) {
            let percent = any_scale(&mut self.dice, 50) * [-1, 1][self.dice.below(2)];
            let variance = Value::Float(percent as f64 / 100.0);
            let action = Action::Set(ProcessSettings::VARIANCE.into(), variance);
            let fault = Fault::new(Faults::DRIFT, self.survey.first, Some(self.any_pid()), action);
            self.faults.push(fault);
        }
    }

    fn choose_noise(&mut self) -> Noise {
        let Survey { first, last, longest_delay, calm, .. } = *self.survey;
        let mut dice = Dice::new(self.dice.bits());
        let start = dice.chance(30.0).then(|| Time(dice.within(first.0..=last.0)));
        Noise {
            during: start.map_or(first..=last, |start| start..=start + self.outage),
            victim: dice.chance(25.0).then(|| self.any_pid()),
            percent: [Faults::LOSS, Faults::DUPLICATE, Faults::DELAY].map(|kind| {
                if self.kinds.contains(kind) { any_scale(&mut dice, 64) as f64 } else { 0.0 }
            }),
            // What is held up must still arrive early in the calm.
            longest_delay: (longest_delay * any_scale(&mut dice, 8)).min(calm / 4).max(1),
            dice,
        }
    }

    fn neighbours(&self, pid: Pid) -> Vec<Pid> {
        let pids = &self.survey.pids;
        let Some(graph) = &self.graph else {
            return pids.iter().copied().filter(|other| *other != pid).collect();
        };
        let neighbours = graph.neighbours(pids.partition_point(|other| *other < pid));
        neighbours.iter().map(|index| pids[*index as usize]).collect()
    }

    /// It may be `pid` itself.
    fn any_neighbour(&mut self, pid: Pid) -> Pid {
        if self.graph.is_none() {
            return self.any_pid();
        }
        let neighbours = self.neighbours(pid);
        self.dice.pick(&neighbours).copied().unwrap_or(pid)
    }

    fn any_pid(&mut self) -> Pid {
        self.survey.pids[self.dice.below(self.survey.pids.len())]
    }
}
