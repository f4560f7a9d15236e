//! One thing that went wrong in a run.

use std::fmt;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::lanes::{Action, Event, Faults, Pid, Time, When};

/// A fault. A run can do without any one of them, and still has only the kinds it had.
#[derive(Clone, Debug)]
pub(super) struct Fault {
    /// What it counts as in the coverage.
    pub kind: Faults,
    pub time: Time,
    pub on: Option<Pid>,
    pub action: Action,
    /// When and how a crashed process comes back.
    pub recovery: Option<(Time, &'static Action)>,
}

impl Fault {
    pub fn new(kind: Faults, time: Time, on: Option<Pid>, action: Action) -> Self {
        Self { kind, time, on, action, recovery: None }
    }

    /// Takes the faults that a scenario spells out from among its `events`.
    pub fn extract(events: &mut Vec<Event>) -> Vec<Self> {
        let mut faults = Vec::<Self>::new();
        let mut crashes = FxHashMap::default();
        events.retain(|event| {
            let (When::Global(time), None, [] | [_]) = (&event.at, event.every, &event.on[..])
            else {
                return true;
            };
            let (time, on, action) = (Time(*time), event.on.first().copied(), event.action.clone());
            let is_crash = matches!(action, Action::Crash | Action::CrashSending { .. });
            let is_return = matches!(action, Action::Recover | Action::Reboot);
            if is_return && let Some(crash) = crashes.remove(&on) {
                let crash: &mut Self = &mut faults[crash];
                crash.recovery = Some((
                    time,
                    if action == Action::Reboot { &Action::Reboot } else { &Action::Recover },
                ));
            } else if is_crash
                || matches!(action, Action::Reboot | Action::Freeze(_))
                || action.is_network()
            {
                crashes.extend(is_crash.then_some((on, faults.len())));
                faults.push(Self::new(Faults::empty(), time, on, action));
            } else {
                return true;
            }
            false
        });
        faults
    }

    /// The process that it takes down for good, if it does.
    pub fn lasting_crash(&self) -> Option<Pid> {
        let is_crash = matches!(self.action, Action::Crash | Action::CrashSending { .. });
        self.on.filter(|_| is_crash && self.recovery.is_none())
    }

    /// What happens when: the fault, and any recovery.
    pub fn actions(&self) -> impl Iterator<Item = (Time, &Action)> {
        [(self.time, &self.action)].into_iter().chain(self.recovery)
    }

    pub fn events(&self) -> impl Iterator<Item = Event> {
        self.actions()
            .map(|(time, action)| Event::new(When::Global(time.0), self.on, action.clone()))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} ", self.time)?;
        if let Some(pid) = self.on {
            write!(f, "{pid} ")?;
        }
        write!(f, "{}", self.action.to_string().split_whitespace().format(" "))?;
        self.recovery.iter().try_for_each(|(time, action)| write!(f, ", and {action} at {time}"))
    }
}
