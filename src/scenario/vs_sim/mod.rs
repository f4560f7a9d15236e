//! Turns a simulation saved by VS-Sim into a scenario that runs as it did there.

mod file;
mod java;

use std::ops::Bound;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use self::file::{File, Job, Process, Task};
use self::java::Result;
use crate::lanes::{Action, Event, Pid, Registry, Role, Scenario, When};
use crate::prefs::{Level, Prefs, Value, Var};
use crate::protocol::{ProcessSettings, Settings};
use crate::sort::sorted;

/// Each protocol's class, its name here, and the `pids` that VS-Sim gives it at first.
const PROTOCOLS: [(&str, &str, &[i64]); 10] = [
    ("VSDummyProtocol", "dummy", &[]),
    ("VSPingPongProtocol", "ping-pong", &[]),
    ("VSBroadcastProtocol", "broadcast", &[]),
    ("VSInternalTimeSyncProtocol", "internal-sync", &[]),
    ("VSExternalTimeSyncProtocol", "cristian", &[]),
    ("VSBerkelyTimeProtocol", "berkeley", &[1, 3]),
    ("VSOnePhaseCommitProtocol", "one-phase-commit", &[1, 3]),
    ("VSTwoPhaseCommitProtocol", "two-phase-commit", &[2, 3]),
    ("VSBasicMulticastProtocol", "basic-multicast", &[]),
    ("VSReliableMulticastProtocol", "reliable-multicast", &[1, 3]),
];
const VARIANCE: &str = "process.clock.variance";

/// The scenario in `bytes`, and a warning for each thing that could not be taken as it was.
pub(super) fn import(bytes: &[u8], registry: &Registry) -> Result<(Scenario, Vec<String>)> {
    let File { mut prefs, processes, tasks } = File::read(bytes)?;
    let pids = sorted(processes.iter().map(|process| process.pid), |pid| *pid);
    crate::require!(!pids.is_empty(), "it has no process");
    if let Some([pid, _]) = pids.windows(2).find(|pair| pair[0] == pair[1]) {
        return Err(format!("two of its processes are called {pid}"));
    }
    let mut events = events(tasks)?;
    let mut import = Import {
        registry,
        variables: Scenario::default().variables(registry),
        roles: events.iter().filter_map(activation).collect(),
        hears_itself: prefs.get("sim.message.own.recv") == Some(&Value::Bool(true)),
        pids,
        idle: FxHashSet::default(),
        warnings: Vec::new(),
    };

    let mut scenario = Scenario::default();
    // VS-Sim does not keep its count up to date as processes come and go.
    prefs.remove(Settings::PROCESSES);
    if import.pids.last() == Some(&Pid(processes.len() as u32)) {
        prefs.insert(Settings::PROCESSES.into(), Value::Int(processes.len() as i64));
    } else {
        scenario.pids.clone_from(&import.pids);
    }
    scenario.prefs = import.accept(prefs, None);
    for process in processes {
        scenario.processes.insert(process.pid, import.process(process));
    }
    share_values(&mut scenario, &import.variables);
    events.retain(|event| match &event.action {
        Action::Start(name) => !import.idle.contains(&(event.on[0], name.clone())),
        _ => true,
    });
    events.dedup_by(join);
    scenario.events = events.into();
    Ok((scenario, import.warnings))
}

fn protocol_name(class: &str) -> Result<String> {
    let known = PROTOCOLS.iter().find(|(known, ..)| *known == class);
    known.map(|(_, name, _)| (*name).to_owned()).ok_or_else(|| {
        format!("`{class}` is not one of VS-Sim's ten protocols; write it in Lua (`lanesim new`)")
    })
}

/// One event for each task, in the order in which VS-Sim would do them.
fn events(tasks: Vec<Task>) -> Result<Vec<Event>> {
    let order = |task: &Task| {
        let mut job = task.job.clone();
        // Switching a role off and on again is not the same as on and off again.
        if let Job::Switch { on, .. } = &mut job {
            *on = true;
        }
        (task.time, !task.is_global, job, task.pid)
    };
    let event = |Task { pid, time, is_global, job }| {
        let action = match job {
            Job::Recover => Action::Recover,
            Job::Crash => Action::Crash,
            Job::Switch { class, role, on: true } => Action::Activate(protocol_name(&class)?, role),
            Job::Switch { class, role, .. } => Action::Deactivate(protocol_name(&class)?, role),
            Job::Start { class, .. } => Action::Start(protocol_name(&class)?),
        };
        let at = if is_global { When::Global(time) } else { When::Local(time) };
        Ok(Event::new(at, [pid], action))
    };
    sorted(tasks, order).into_iter().map(event).collect()
}

/// Moves the processes of `next` to the event before it, if the two differ in nothing else.
fn join(next: &mut Event, first: &mut Event) -> bool {
    let is_same = (&first.at, &first.action) == (&next.at, &next.action);
    let joins = is_same && first.on.last() < next.on.first();
    first.on.extend(next.on.iter().filter(|_| joins));
    joins
}

fn activation(event: &Event) -> Option<(Pid, String, Role)> {
    let Action::Activate(name, role) = &event.action else { return None };
    Some((event.on[0], name.clone(), *role))
}

/// Says once for all what most processes agree on, and leaves out the defaults.
fn share_values(scenario: &mut Scenario, variables: &[Var]) {
    let Scenario { prefs, processes, .. } = scenario;
    for Var { key, default, .. } in variables {
        let votes = processes.values().map(|own| own.get(key)).counts();
        let everybody_has_one = !votes.contains_key(&None);
        let most = votes.into_iter().find(|(_, votes)| votes * 2 > processes.len());
        if let Some((Some(value), _)) = most.filter(|_| everybody_has_one) {
            prefs.insert(key.clone(), value.clone());
        }
        let shared = prefs.get(key).unwrap_or(default);
        for own in processes.values_mut().filter(|own| own.get(key) == Some(shared)) {
            own.remove(key);
        }
        if shared == default {
            prefs.remove(key);
        }
    }
    processes.retain(|_, own| !own.is_empty());
}

struct Import<'a> {
    registry: &'a Registry,
    variables: Vec<Var>,
    pids: Vec<Pid>,
    /// Each role that a process ever takes in a protocol.
    roles: FxHashSet<(Pid, String, Role)>,
    hears_itself: bool,
    /// The processes and protocols for which a Start does nothing.
    idle: FxHashSet<(Pid, String)>,
    warnings: Vec<String>,
}

impl Import<'_> {
    fn holds(&self, pid: Pid, name: &str, role: Role) -> bool {
        self.roles.contains(&(pid, name.to_owned(), role))
    }

    fn process(&mut self, Process { pid, mut prefs, mut protocols }: Process) -> Prefs {
        // That is where the last run stopped. The next one starts at 0.
        prefs.remove("process.localtime");
        if matches!(prefs.get(VARIANCE), Some(Value::Float(variance)) if *variance <= -1.0) {
            prefs.insert(VARIANCE.into(), Value::Float(0.0));
        }
        if let (Some(&Value::Int(min)), Some(&Value::Int(max))) =
            (prefs.get(ProcessSettings::MIN_DELAY), prefs.get(ProcessSettings::MAX_DELAY))
        {
            prefs.insert(ProcessSettings::MAX_DELAY.into(), Value::Int(max.max(min)));
        }
        for (class, name, first_pids) in PROTOCOLS {
            let mut saved = protocols.remove(class).unwrap_or_default();
            if let Some(value) = saved.remove("ackProb")
                && self.holds(pid, name, Role::Client)
            {
                prefs.insert(format!("{name}.yes_prob"), value);
            }
            // All other variables are read by the role that starts the protocol.
            let Ok(protocol) = self.registry.find(name) else { continue };
            if !self.holds(pid, name, protocol.starter) {
                continue;
            }
            if !first_pids.is_empty() {
                let listed = saved.remove("pids").and_then(|value| value.try_into().ok());
                let listed = listed.unwrap_or_else(|| first_pids.to_vec());
                let parties = self.parties(pid, name, protocol.starter.counterpart(), &listed);
                saved.insert("pids".into(), Value::List(parties));
            }
            prefs.extend(saved.into_iter().map(|(key, value)| (format!("{name}.{key}"), value)));
        }
        self.accept(prefs, Some(pid))
    }

    /// A `pids` list that acts as `listed` did, though here every PID must exist and an empty
    /// list means all. `role` is the one that answers.
    fn parties(&mut self, pid: Pid, name: &str, role: Role, listed: &[i64]) -> Vec<i64> {
        let exists = |number: &i64| {
            u32::try_from(*number).is_ok_and(|number| self.pids.binary_search(&Pid(number)).is_ok())
        };
        let (mut known, unknown): (Vec<_>, Vec<_>) =
            listed.iter().copied().unique().partition(exists);
        let mut warnings = Vec::new();
        if known.len() + unknown.len() < listed.len() {
            warnings.push("names a PID twice, which here counts once".to_owned());
        }
        if listed.is_empty() && name != "berkeley" {
            self.idle.insert((pid, name.to_owned()));
            warnings.push("is empty, so its Starts did nothing, and are left out".to_owned());
        } else if listed.is_empty() || !unknown.is_empty() {
            let cause = unknown.first().map_or("is empty".to_owned(), |number| {
                format!("names {number}, which is no process")
            });
            let effect = match self.never_answering(pid, name, role) {
                Some(silent) => {
                    known.push(silent.0.into());
                    format!("here it waits for {silent}, which never answers")
                }
                None => "here it can end".to_owned(),
            };
            warnings.push(format!("{cause}, so its round never ended; {effect}"));
        }
        self.warnings.extend(warnings.iter().map(|why| format!("{pid}: `{name}.pids` {why}")));
        known.into_iter().unique().collect()
    }

    fn never_answering(&self, asker: Pid, name: &str, role: Role) -> Option<Pid> {
        if !self.hears_itself {
            return Some(asker);
        }
        [&asker].into_iter().chain(&self.pids).copied().find(|pid| !self.holds(*pid, name, role))
    }

    /// The values that `owner`, or else the simulation, can have, brought into range.
    fn accept(&mut self, mut saved: Prefs, owner: Option<Pid>) -> Prefs {
        let mut prefs = Prefs::new();
        for var in &self.variables {
            let belongs = (var.level == Level::Process) == owner.is_some();
            let Some(value) = saved.remove(&var.key).filter(|_| belongs) else { continue };
            let value = var.accept(value.clone()).unwrap_or_else(|why| {
                let nearest = nearest(var, &value);
                let owner = owner.map_or(String::new(), |pid| format!("{pid}: "));
                self.warnings.push(format!("{owner}`{}` {why}; it is now {nearest}", var.key));
                nearest
            });
            prefs.insert(var.key.clone(), value);
        }
        prefs
    }
}

/// The end of its range that `value` is beyond, or else the default.
fn nearest(var: &Var, value: &Value) -> Value {
    let number = match *value {
        Value::Int(number) => number as f64,
        Value::Float(number) => number,
        _ => f64::NAN,
    };
    let limit = match var.range {
        (Bound::Included(low), _) if number < low => low,
        (_, Bound::Included(high)) if number > high => high,
        _ => f64::NAN,
    };
    var.accept(Value::Float(limit)).unwrap_or_else(|_| var.default.clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_lists_each_class_with_its_protocol_and_variables() {
        let manual = include_str!("../../../docs/from-vs-sim.md");
        let registry = crate::protocols::registry();
        let rows = manual.lines().filter(|line| line.starts_with("| `VS"));
        for (row, (class, name, _)) in rows.zip_eq(PROTOCOLS) {
            let row = row.split("(was").next().unwrap();
            let listed = row.split('`').skip(1).step_by(2).sorted().collect_vec();
            let variables = registry.find(name).unwrap().variables.iter();
            let variables = variables.map(|var| var.key.rsplit('.').next().unwrap());
            assert_eq!(listed, variables.chain([class, name]).sorted().collect_vec());
        }
    }
}
