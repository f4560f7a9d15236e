//! A copy of what the trace does not tell about a process.

use crate::lanes::{Life, LocalTime, PendingTimer, ProcessView, Roles, Setup};
use crate::value::Value;

/// A process can have a million timers.
const MAX_TIMERS: usize = 50;

#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    /// The drift of its local clock.
    pub variance: f64,
    pub sent: u64,
    pub received: u64,
    /// The earliest of those that would fire.
    pub timers: Vec<Timer>,
    /// Each protocol that it has a part in, with its roles.
    pub(super) roles: Vec<(String, Roles)>,
    /// A list of its states in those, so that one patch covers them all.
    pub(super) states: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Timer {
    pub value: Value,
    pub deadline: LocalTime,
    /// A Fire names it by either of these.
    pub text: String,
    pub kind: Option<String>,
}

impl Snapshot {
    pub fn of(process: &ProcessView, setup: &Setup) -> Self {
        let ProcessView { variance, sent, received, .. } = *process;
        let roles = process.protocols().map(|it| (it.name.to_owned(), it.roles)).collect();
        let states = Value::List(process.protocols().map(|it| it.state.value()).collect());
        Self { variance, sent, received, timers: Self::timers_of(process, setup), roles, states }
    }

    pub(super) fn timers_of(process: &ProcessView, setup: &Setup) -> Vec<Timer> {
        // Any other timer runs out without a record, so nothing would tell when it was gone.
        let would_fire = |timer: &PendingTimer| {
            process.protocols().any(|own| own.name == timer.protocol && own.roles.has(timer.role))
        };
        // So does a judge's, which only matters where it must be fired by hand.
        let judge = setup.judge().map(|(judge, _)| judge).filter(|_| !setup.settings().manual);
        let timers = process.timers().filter(|timer| Some(timer.protocol) != judge);
        let timers = timers.take(if process.life == Life::Up { MAX_TIMERS } else { 0 });
        let copy = |PendingTimer { timer, deadline, .. }| Timer {
            value: timer.value(),
            deadline,
            text: format!("{timer:?}"),
            kind: timer.kind().map(str::to_owned),
        };
        timers.filter(would_fire).map(copy).collect()
    }

    /// Each protocol that it has a part in, with its roles and its state.
    pub fn parts(&self) -> impl Iterator<Item = (&str, Roles, &Value)> {
        let states = if let Value::List(states) = &self.states { &states[..] } else { &[] };
        self.roles.iter().zip(states).map(|((name, roles), state)| (name.as_str(), *roles, state))
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        let values = self.timers.iter().map(|timer| &timer.value).chain([&self.states]);
        size_of::<Self>() + size_of_val(&self.roles[..]) + values.map(bytes).sum::<usize>()
    }
}

pub(super) fn bytes(value: &Value) -> usize {
    const ALLOCATION: usize = 32;
    let parts = match value {
        Value::Text(text) => text.len(),
        Value::List(items) => items.iter().map(bytes).sum(),
        Value::Map(entries) => entries.iter().map(|(key, item)| bytes(key) + bytes(item)).sum(),
        Value::Record(record) => {
            record.fields.iter().map(|(_, field)| ALLOCATION + bytes(field)).sum()
        }
        _ => return size_of::<Value>(),
    };
    size_of::<Value>() + ALLOCATION + parts
}
