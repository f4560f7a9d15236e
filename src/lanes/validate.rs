//! Finds what is wrong with a scenario, and says where.

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::event::{Action, Event, When, split_request};
use super::registry::Registry;
use crate::prefs::{Level, PID_UNIT, Prefs, Value, Var, ViewSettings};
use crate::protocol::{MAX_MILLIS, MAX_PROCESSES, Millis, Pid, Roster, Settings, find_var};
use crate::text::{cut, printable};

/// The widest name of a process that the margin of a diagram has room for.
const MAX_NAME_COLUMNS: usize = 24;

/// Why a scenario cannot run.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Problem {
    /// The part that is at fault.
    pub place: Place,
    /// What is wrong with it.
    pub message: String,
}

/// A part of a scenario.
#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    /// The list of PIDs.
    Pids,
    /// The value with this key: a process's own, or with no PID the simulation's.
    Pref(Option<Pid>, String),
    /// A process's entry in `processes`.
    Process(Pid),
    /// A process's entry in `names`.
    Name(Pid),
    /// The path of the judge.
    Judge,
    /// The edge with this index.
    Edge(usize),
    /// The event with this index.
    Event(usize),
}

impl Place {
    pub(super) fn blame(self, message: String) -> Problem {
        Problem { place: self, message }
    }
}

/// Checks each value of the simulation, or of its `owner`.
pub(super) fn layer(prefs: &Prefs, owner: Option<Pid>, variables: &[Var]) -> Result<(), Problem> {
    prefs.iter().try_for_each(|(key, value)| {
        let checked = accept(variables, key, value).and_then(|var| match owner {
            Some(pid) if var.level != Level::Process => Err(format!(
                "`{key}` belongs to the whole simulation, so {pid} cannot have its own"
            )),
            _ => Ok(()),
        });
        checked.map_err(|message| Place::Pref(owner, key.clone()).blame(message))
    })
}

fn accept<'a>(variables: &'a [Var], key: &str, value: &Value) -> Result<&'a Var, String> {
    let var = find_var(variables, key)?;
    var.accept(value.clone()).map_err(|why| format!("`{key}` {why}"))?;
    let known = ViewSettings::SHOW_WORDS;
    if let (ViewSettings::SHOW, Value::Text(show)) = (key, value)
        && let Some(word) = ViewSettings::words(show).find(|word| !known.contains(word))
    {
        return Err(format!(
            "`{key}` has the unknown word `{word}`; it takes {}",
            known.join(", ")
        ));
    }
    Ok(var)
}

/// The PIDs that are listed, in order, or else 1 to the number of processes.
pub(super) fn roster(listed: &[Pid], count: usize) -> Result<Roster, Problem> {
    if listed.is_empty() {
        return Ok(Roster::new((1..=count as u32).map(Pid).collect()));
    }
    let message = if listed.len() > MAX_PROCESSES as usize {
        format!("`pids` lists more than the limit of {MAX_PROCESSES} processes")
    } else if listed.len() != count {
        format!("`pids` lists {} processes, but `sim.process.num` is {count}", listed.len())
    } else if listed.contains(&Pid(0)) {
        "PIDs start at 1".to_owned()
    } else if let Err(message) = distinct(listed) {
        message
    } else {
        return Ok(Roster::new(listed.iter().copied().sorted_unstable().collect()));
    };
    Err(Place::Pids.blame(message))
}

fn distinct<'a>(pids: impl IntoIterator<Item = &'a Pid>) -> Result<(), String> {
    pids.into_iter().duplicates().next().map_or(Ok(()), |pid| Err(format!("{pid} is named twice")))
}

pub(super) fn duration(name: &str, millis: Millis, min: Millis) -> Result<(), String> {
    match millis {
        _ if millis < min => Err(format!("{name} must be at least {min} ms, not {millis}")),
        _ if millis > MAX_MILLIS => Err(format!("{name} must be at most {MAX_MILLIS} ms")),
        _ => Ok(()),
    }
}

/// Checks when a Send arrives. On other clocks than the global one, the run tells when it leaves.
fn arrival(event: &Event, arrives: Millis) -> Result<(), String> {
    crate::require!(event.every.is_none(), "a Send that repeats cannot say when it `arrives`");
    match event.at {
        When::Global(leaves) if arrives < leaves => {
            Err(format!("the message arrives at {arrives} ms, before it leaves at {leaves} ms"))
        }
        _ => duration("`arrives`", arrives, 0),
    }
}

/// A name from another program's file, as a margin can show it.
pub(super) fn fitted_name(name: &str) -> String {
    cut(name, MAX_NAME_COLUMNS, "..")
}

/// What the events and values of a scenario may refer to.
pub(super) struct Names<'a> {
    pub roster: &'a Roster,
    pub settings: &'a Settings,
    pub variables: &'a [Var],
    pub registry: &'a Registry,
}

impl Names<'_> {
    pub fn pid(&self, number: i64) -> Result<(), String> {
        if u32::try_from(number).is_ok_and(|number| self.roster.index(Pid(number)).is_some()) {
            return Ok(());
        }
        let pids = &self.roster.pids;
        let known = match **pids {
            [.., last] if pids.len() > 3 && last.0 as usize == pids.len() => {
                format!("1 to {}", last.0)
            }
            _ if pids.len() > 12 => "those in `pids`".to_owned(),
            _ => pids.iter().map(|pid| pid.0).join(", "),
        };
        Err(format!("unknown PID {number}; the PIDs are {known}"))
    }

    fn pids<'p>(&self, pids: impl IntoIterator<Item = &'p Pid> + Clone) -> Result<(), String> {
        pids.clone().into_iter().try_for_each(|pid| self.pid(pid.0.into()))?;
        distinct(pids)
    }

    pub fn name(&self, pid: Pid, name: &str) -> Result<(), String> {
        let fits = !name.trim().is_empty() && name.width() <= MAX_NAME_COLUMNS;
        crate::require!(fits, "the name of {pid} must be 1 to {MAX_NAME_COLUMNS} columns wide");
        crate::require!(printable(name) == name, "the name of {pid} has a control character");
        self.pid(pid.0.into())
    }

    /// Checks the value of a variable that names processes.
    pub fn pids_in(&self, key: &str, value: &Value) -> Result<(), String> {
        let numbers = match value {
            _ if find_var(self.variables, key)?.unit != PID_UNIT => &[][..],
            Value::List(numbers) => numbers,
            Value::Int(number) => std::slice::from_ref(number),
            _ => &[],
        };
        let known = numbers.iter().try_for_each(|number| self.pid(*number));
        known.map_err(|why| format!("`{key}` has an {why}"))
    }

    pub fn event(&self, event: &Event) -> Result<(), String> {
        self.pids(&event.on)?;
        self.timing(event)?;
        if let Action::Send { to, arrives, .. } = event.action {
            crate::require!(!event.on.contains(&to), "{to} cannot be both sender and receiver");
            arrives.map_or(Ok(()), |arrives| arrival(event, arrives))?;
        }
        self.action(&event.action)
    }

    fn timing(&self, event: &Event) -> Result<(), String> {
        let count = self.settings.processes;
        match (&event.at, event.every, event.until) {
            (_, None, Some(_)) => Err("`until` needs `every`".to_owned()),
            (When::Local(at) | When::Global(at), every, until) => {
                duration("the time", *at, 0)?;
                every.map_or(Ok(()), |every| duration("`every`", every, 1))?;
                until.map_or(Ok(()), |until| duration("`until`", until, *at))
            }
            (_, Some(_), _) => Err("only Local and Global events can repeat".to_owned()),
            (When::Vector(_), ..) if !self.settings.vector_time => {
                Err("a Vector event needs `sim.vectortime`".to_owned())
            }
            (When::Vector(entries), ..) if entries.len() != count => {
                Err(format!("the vector has {} entries for {count} processes", entries.len()))
            }
            _ => Ok(()),
        }
    }

    fn action(&self, action: &Action) -> Result<(), String> {
        if let Some((from, nth, to)) = action.target() {
            // A message to oneself meets no fault, but it may wait to be delivered.
            let is_own = from == to && matches!(action, Action::Deliver { .. });
            self.pids(&[from, to][usize::from(is_own)..])?;
            crate::require!(nth > 0, "`nth` counts from 1");
        }
        match action {
            Action::Activate(name, role) | Action::Deactivate(name, role) => {
                let roles = &self.registry.find(name)?.roles;
                crate::require!(
                    roles.contains(role),
                    "`{name}` has no {role} role, only {}",
                    roles.iter().format(" and ")
                );
                Ok(())
            }
            Action::Start(name) => self.registry.find(name).map(drop),
            Action::Request(name, text) => {
                self.registry.find(name)?.check_request(split_request(text).0)
            }
            Action::Set(key, value) => {
                let var = accept(self.variables, key, value)?;
                crate::require!(!var.fixed, "`{key}` shapes the whole run, so no event can set it");
                self.pids_in(key, value)
            }
            Action::Partition(groups) => self.pids(groups.iter().flatten()),
            Action::Cut(from, to) => self.pids(&[*from, *to]),
            Action::CrashSending { nth: 0, .. } => Err("`nth` counts from 1".to_owned()),
            Action::CrashSending { to, .. } => self.pids(to.iter()),
            Action::Freeze(millis) => duration("a freeze", *millis, 1),
            Action::Delay { by, .. } => duration("`by`", *by, 0),
            Action::Send { to, .. } => self.pid(to.0.into()),
            _ => Ok(()),
        }
    }
}
