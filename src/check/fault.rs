//! One thing that went wrong in a run.

use std::fmt;

use crate::lanes::{Action, Event, Faults, Pid, Time, When};

/// A fault. A run can do without any one of them, and still has only the kinds it had.
#[derive(Clone, Debug)]
pub(super) struct Fault {
    pub kind: Faults,
    pub time: Time,
    pub on: Option<Pid>,
    pub action: Action,
    /// When a paused process recovers.
    pub recovery: Option<Time>,
}

impl Fault {
    pub fn new(kind: Faults, time: Time, on: Option<Pid>, action: Action) -> Self {
        Self { kind, time, on, action, recovery: None }
    }

    pub fn events(&self) -> impl Iterator<Item = Event> {
        let event = |time: Time, action| Event::new(When::Global(time.0), self.on, action);
        let recovery = self.recovery.map(|time| event(time, Action::Recover));
        [event(self.time, self.action.clone())].into_iter().chain(recovery)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} ", self.time)?;
        if let Some(pid) = self.on {
            write!(f, "{pid} ")?;
        }
        f.write_str(&self.action.to_string().replace("   ", " ").replace("  ", " "))?;
        self.recovery.map_or(Ok(()), |time| write!(f, ", until {time}"))
    }
}
