//! A scenario without its times: what comes first, and what may then happen at any moment.

use std::ops::Range;

use itertools::Itertools;

use super::error::{Error, refuse};
use super::links::{Links, MAX_PARTED};
use super::local::Scope;
use crate::check::MIN_CALM_SECONDS;
use crate::lanes::{
    Action, Claim, Event, Faults, Millis, Needs, Pid, ProcessSettings, Registry, Role, Scenario,
    Settings, Setup, Simulation, System, When, find_var,
};
use crate::prefs::{Level, Value};
use crate::sort::sorted;

/// A set of processes must fit in a word.
const MAX_PROCESSES: usize = 64;
/// The length of a schedule must fit in 16 bits.
const MAX_ENTRIES: usize = 30_000;

pub(super) struct Plan {
    /// The scenario, with what its Set events give as its first values.
    pub setup: Setup,
    pub claims: Vec<Claim>,
    /// For each protocol, whether any of those are its own.
    pub has_claims: Vec<bool>,
    /// Each process's own events, in their order.
    pub scripts: Vec<Script>,
    /// What has one order for all processes.
    pub schedule: Vec<Entry>,
    /// So many entries come before any other step, and count for no depth. Under `sim.rounds` all
    /// entries are taken in turn; otherwise each of the rest comes at any moment.
    pub opening: usize,
    /// The entries during which faults are dealt.
    pub faulty: Range<usize>,
    /// The first are whole; then come those of the schedule, and those that a fault can cause.
    pub links: Vec<Links>,
    pub partitions: Range<usize>,
    /// The faults that the scenario has by chance, or whose effect depends on time.
    pub own_faults: Faults,
    pub has_rounds: bool,
    pub watches_links: bool,
    /// Whether it has Deliver, Fire or Seed events. They pick one of the orders that are tried.
    pub has_picks: bool,
    /// Whether a Set, or an activation, comes first although the scenario has it after something else.
    pub moves_sets: bool,
    pub moves_activations: bool,
}

#[derive(Default)]
pub(super) struct Script {
    pub actions: Vec<Action>,
    /// So many of them lead up to the last that brings the process up.
    pub last_return: usize,
    /// Whether it leaves the process down.
    pub is_doomed: bool,
    /// Drop, Duplicate and CrashSending, each with the number of the message that it waits for.
    pub orders: Vec<(u64, Action)>,
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub task: Task,
    /// 0 without `sim.rounds`.
    pub round: u16,
    pub time: Millis,
    /// How the links stand before it, as a place in [`Plan::links`]. It is 0 if they are whole.
    pub links: u16,
    /// The place of the links that a change of them leads to.
    pub after: u16,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Task {
    /// The next action of this process's script.
    Script(usize),
    /// A change of the links.
    Network,
    /// The last round's messages arrive, in the order in which they were sent.
    Arrivals,
    Round(usize),
    /// Time passes within a round, and processes and links may fail or come back.
    Gap,
    /// The same, until the round is over.
    RoundEnd,
    End,
}

/// One occurrence of an event, on a process or on the network.
struct Happening {
    time: Millis,
    on: Option<usize>,
    action: Action,
}

impl Plan {
    pub fn new(scenario: &Scenario, registry: &Registry) -> Result<Self, Error> {
        let mut scenario = scenario.clone();
        scenario.prefs.remove(Settings::SKIP);
        let given = Setup::new(scenario, registry)?;
        let setup = settings_first(&given, registry)?;
        let (system, count) = (setup.system(), setup.pids().len());
        if count > MAX_PROCESSES {
            return refuse(format!("it has {count} processes, and the most is {MAX_PROCESSES}"));
        }
        let claims = Simulation::new(&setup)?.claims();
        if claims.is_empty() {
            return Err(Error::NothingTested(
                "no protocol in this scenario declares a property".into(),
            ));
        }
        let has_claims = |name: &str| claims.iter().any(|claim| claim.protocol == name);
        let mut plan = Self {
            has_claims: setup.protocols().iter().map(|it| has_claims(&it.name)).collect(),
            claims,
            scripts: (0..count).map(|_| Script::default()).collect(),
            schedule: Vec::new(),
            opening: 0,
            faulty: 0..usize::MAX,
            links: vec![Links::whole(system)],
            partitions: 0..0,
            own_faults: chances(&given) | chances(&setup),
            has_rounds: system.settings.rounds,
            watches_links: setup.protocols().iter().any(|protocol| protocol.watches_links),
            has_picks: false,
            moves_sets: has_late_set(&happenings(&given)?),
            moves_activations: false,
            setup: setup.clone(),
        };
        let mut happenings = happenings(&setup)?;
        happenings.retain(|happening| !plan.absorb(happening));
        if plan.has_rounds {
            plan.keep_rounds(happenings)?
        } else {
            plan.forget_times(happenings)
        }

        let scripted = plan.links.len();
        if count <= MAX_PARTED {
            plan.links.extend(Links::partitions(system));
        }
        plan.partitions = scripted..plan.links.len();
        Ok(plan)
    }

    pub fn system(&self) -> &System {
        self.setup.system()
    }

    pub fn pid(&self, index: usize) -> Pid {
        self.setup.pids()[index]
    }

    pub fn place_of(&self, protocol: &str) -> usize {
        self.setup.protocols().iter().position(|it| it.name == protocol).expect("the set-up has it")
    }

    pub fn name_of(&self, protocol: usize) -> &str {
        &self.setup.protocols()[protocol].name
    }

    /// The properties that follow a handler, where only one protocol has any.
    pub fn usual_scope(&self) -> Scope {
        Scope::Protocol(self.has_claims.iter().position(|it| *it).unwrap_or(0) as u8)
    }

    /// How many starts and requests there are.
    pub fn requests(&self) -> usize {
        self.scripts.iter().flat_map(|script| &script.actions).filter(|it| is_request(it)).count()
    }

    /// How many copies of a process's `nth` message the scenario lets set out for one receiver.
    pub fn copies(&self, from: usize, nth: u64, to: usize) -> usize {
        let mut orders = self.scripts[from].orders.iter().filter(|(number, _)| *number == nth);
        let copies = orders.try_fold(1, |copies, (_, order)| match order {
            Action::CrashSending { to: reached, .. } => {
                reached.contains(&self.pid(to)).then_some(copies)
            }
            Action::Drop { to: pid, .. } if *pid == self.pid(to) => None,
            Action::Duplicate { to: pid, .. } if *pid == self.pid(to) => Some(copies + 1),
            _ => Some(copies),
        });
        copies.unwrap_or(0)
    }

    /// Whether a process ever holds a role.
    pub fn ever_holds(&self, index: usize, protocol: usize, role: Role) -> bool {
        let name = self.name_of(protocol);
        let gives =
            |it: &Action| matches!(it, Action::Activate(of, own) if of == name && *own == role);
        self.scripts[index].actions.iter().any(gives)
    }

    /// Accounts for what is no step of its own, and says whether this is such a thing.
    fn absorb(&mut self, Happening { on, action, .. }: &Happening) -> bool {
        match *action {
            Action::Drop { from, nth, .. } | Action::Duplicate { from, nth, .. } => {
                let sender = self.system().roster.known(from);
                self.scripts[sender].orders.push((nth, action.clone()));
            }
            Action::CrashSending { nth, .. } => {
                let script = &mut self.scripts[on.expect("it acts on a process")];
                script.orders.push((nth, action.clone()));
                script.is_doomed = true;
            }
            Action::Delay { .. } => self.own_faults |= Faults::DELAY,
            Action::Freeze(_) => self.own_faults |= Faults::FREEZE,
            Action::Deliver { .. } | Action::Fire(_) | Action::Seed(_) => self.has_picks = true,
            Action::Caption(_) => {}
            _ => return false,
        }
        true
    }

    fn forget_times(&mut self, happenings: Vec<Happening>) {
        // A role that is taken after a Join or a Deactivate must wait for that.
        let mut must_wait = vec![false; self.scripts.len()];
        let mut has_acted = must_wait.clone();
        let start = happenings.iter().find(|it| it.on.is_some()).map_or(0, |it| it.time);
        let (first, later): (Vec<_>, Vec<_>) = happenings.into_iter().partition(|it| {
            let Some(index) = it.on else { return false };
            must_wait[index] |= matches!(it.action, Action::Join | Action::Deactivate(..));
            let is_first = matches!(it.action, Action::Activate(..)) && !must_wait[index];
            self.moves_activations |= is_first && (it.time > start || has_acted[index]);
            has_acted[index] |= !is_first;
            is_first
        });
        self.opening = first.len();
        first.into_iter().for_each(|happening| self.schedule(happening, 0));
        for happening in later {
            match happening.on {
                Some(index) => self.scripts[index].push(happening.action),
                None => self.schedule(happening, 0),
            }
        }
        self.heal(0, 0);
        self.add(Task::End, 0, 0);
    }

    fn keep_rounds(&mut self, happenings: Vec<Happening>) -> Result<(), Error> {
        let Settings { seconds, settle_seconds, processes, .. } = self.system().settings;
        let rounds = seconds + if settle_seconds > 0 { settle_seconds } else { MIN_CALM_SECONDS };
        if rounds * (processes as i64 + 2) + 2 * happenings.len() as i64 > MAX_ENTRIES as i64 {
            return refuse(format!("it has {rounds} rounds; lower `sim.seconds` or `sim.settle`"));
        }
        let is_told = self.setup.protocols().iter().any(|it| it.needs.contains(Needs::ROUNDS));
        let is_activation = |it: &&Happening| matches!(it.action, Action::Activate(..));
        let first = happenings.iter().find(is_activation).map_or(0, |it| it.time);
        let mut happenings = happenings.into_iter().peekable();
        for round in 1..=rounds as u16 {
            let start = Millis::from(round - 1) * Settings::ROUND;
            while let Some(happening) = happenings.next_if(|it| it.time == start) {
                self.schedule(happening, round);
            }
            self.add(Task::Arrivals, round, start);
            (0..processes)
                .filter(|_| is_told)
                .for_each(|it| self.add(Task::Round(it), round, start));
            let mut now = start;
            while let Some(happening) = happenings.next_if(|it| it.time < start + Settings::ROUND) {
                if happening.time > now + 1 {
                    self.add(Task::Gap, round, now);
                }
                now = happening.time;
                self.schedule(happening, round);
            }
            if i64::from(round) == seconds {
                self.heal(round, now + 1);
                self.faulty.end = self.schedule.len() + 1;
            }
            self.add(Task::RoundEnd, round, now);
        }
        self.add(Task::End, rounds as u16 + 1, rounds * Settings::ROUND);
        self.faulty.start = self.schedule.partition_point(|entry| entry.time < first);
        Ok(())
    }

    /// As the calm does.
    fn heal(&mut self, round: u16, time: Millis) {
        if self.links.last().is_some_and(|links| !links.cuts.is_empty()) {
            self.schedule(Happening { time, on: None, action: Action::Heal }, round);
        }
    }

    fn schedule(&mut self, Happening { time, on, action }: Happening, round: u16) {
        self.add(on.map_or(Task::Network, Task::Script), round, time);
        match on {
            Some(index) => self.scripts[index].push(action),
            None => self.links.push(self.links[self.links.len() - 1].after(action, self.system())),
        }
    }

    fn add(&mut self, task: Task, round: u16, time: Millis) {
        let after = self.links.len();
        let links = if self.links[after - 1].cuts.is_empty() { 0 } else { after as u16 - 1 };
        self.schedule.push(Entry { task, round, time, links, after: after as u16 });
    }
}

impl Script {
    /// Whether a process that is down after so many actions is so for good. If it has only crashed
    /// by itself, a fault may yet bring it back.
    pub fn has_ended_process(&self, done: usize) -> bool {
        let will_end =
            self.actions[done..].iter().any(|it| matches!(it, Action::Crash | Action::Leave));
        self.is_doomed && done >= self.last_return && !will_end
    }

    fn push(&mut self, action: Action) {
        match action {
            Action::Crash | Action::Leave => self.is_doomed = true,
            Action::Recover | Action::Reboot | Action::Join => {
                (self.is_doomed, self.last_return) = (false, self.actions.len() + 1)
            }
            _ => {}
        }
        self.actions.push(action);
    }
}

pub(super) fn is_request(action: &Action) -> bool {
    matches!(action, Action::Start(_) | Action::Request(..))
}

pub(super) fn in_words(action: &Action) -> String {
    action.to_string().split_whitespace().join(" ")
}

/// Whether a variable changes when a handler may have run.
fn has_late_set(happenings: &[Happening]) -> bool {
    let mut later = happenings.iter().skip_while(|it| !matches!(it.action, Action::Activate(..)));
    later.any(|it| matches!(it.action, Action::Set(..)) && !it.action.is_narration())
}

fn settings_first(setup: &Setup, registry: &Registry) -> Result<Setup, Error> {
    let mut scenario = setup.scenario().clone();
    scenario.events.retain(|event| !matches!(event.action, Action::Set(..)));
    if scenario.events.len() == setup.scenario().events.len() {
        return Ok(setup.clone());
    }
    for Happening { on, action, .. } in happenings(setup)? {
        let Action::Set(key, value) = action else { continue };
        let level = find_var(&setup.system().variables, &key).map(|var| var.level);
        let layer = match on.filter(|_| level == Ok(Level::Process)) {
            Some(index) => scenario.processes.entry(setup.pids()[index]).or_default(),
            None => &mut scenario.prefs,
        };
        layer.insert(key, value);
    }
    Ok(Setup::new(scenario, registry)?)
}

/// All that the scenario makes happen before its calm, in the order of the timed engine.
fn happenings(setup: &Setup) -> Result<Vec<Happening>, Error> {
    let (end, mut all) = (setup.settings().end_of_events().0, Vec::new());
    for event @ Event { at, on, action, .. } in &setup.scenario().events {
        let name = || in_words(action);
        if matches!(at, When::Lamport(_) | When::Vector(_)) {
            return refuse(format!("the event `{}` waits for a logical clock", name()));
        } else if matches!(action, Action::Send { .. } | Action::Mark(_)) {
            return refuse(format!("the event `{}` is drawn by hand, by no protocol", name()));
        }
        let pids = if on.is_empty() { setup.pids() } else { on };
        for pid in pids.iter().take(if action.is_shared() { 1 } else { pids.len() }) {
            let index = setup.system().roster.known(*pid);
            let times = event.times(setup.process_settings(index));
            let on = (!action.is_shared()).then_some(index);
            let times = times.take_while(|time| *time < end).take(MAX_ENTRIES);
            all.extend(times.map(|time| Happening { time, on, action: action.clone() }));
            if all.len() >= MAX_ENTRIES {
                return refuse(format!("with `{}` it has over {MAX_ENTRIES} events", name()));
            }
        }
    }
    // A process takes its roles when it has joined.
    let joins = all.iter().filter(|it| it.action == Action::Join).map(|it| (it.on, it.time));
    let joins = joins.into_grouping_map().min();
    for it in all.iter_mut().filter(|it| matches!(it.action, Action::Activate(..))) {
        it.time = it.time.max(joins.get(&it.on).copied().unwrap_or(0));
    }
    Ok(sorted(all, |it| (it.time, it.action.phase())))
}

/// The faults that some process or link has a chance of.
fn chances(setup: &Setup) -> Faults {
    let (system, mut faults) = (setup.system(), Faults::empty());
    for event in &setup.scenario().events {
        if let Action::Set(key, Value::Float(percent)) = &event.action
            && *percent > 0.0
        {
            faults.extend((key == ProcessSettings::LOSS).then_some(Faults::LOSS));
            faults.extend((key == ProcessSettings::DUPLICATE).then_some(Faults::DUPLICATE));
        }
    }
    for own in (0..system.settings.processes).map(|index| system.settings_of(index)) {
        let chances = [own.loss_percent, own.duplicate_percent, own.crash_percent];
        let kinds = [Faults::LOSS, Faults::DUPLICATE, Faults::CRASH].into_iter().zip(chances);
        faults.extend(kinds.filter(|(_, percent)| *percent > 0.0).map(|(kind, _)| kind));
    }
    let mut links = system.graph.iter().flat_map(|graph| graph.edges());
    faults.extend(links.any(|(.., link)| link.loss > Some(0.0)).then_some(Faults::LOSS));
    faults
}
