//! What a scenario has chosen by hand, which is known before it happens.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::lanes::{Action, Event, MessageId, Millis, PacketId, Pid, Setup, Time, When};
use crate::sort::sorted;

pub struct Plan {
    /// When each message is delivered to a receiver, copy by copy.
    arrivals: FxHashMap<(MessageId, Pid), Vec<Time>>,
    /// The usual time from one Deliver or Fire to the next.
    pub gap: Millis,
    /// The time of the last.
    pub last: Option<Time>,
    /// Whether all messages are drawn by hand, each with a label of its own.
    pub is_figure: bool,
}

impl Plan {
    /// The time that a step gets when it is chosen.
    pub const STEP: Millis = 50;

    pub fn new(setup: &Setup) -> Self {
        let mut arrivals = FxHashMap::<_, Vec<_>>::default();
        let choices = Self::choices(setup);
        for (time, event) in &choices {
            if let Action::Deliver { from, nth, to } = event.action {
                arrivals.entry((MessageId { from, nth }, to)).or_default().push(*time);
            }
        }
        let times = choices.iter().map(|(time, _)| *time).dedup();
        let gaps = sorted(times.clone().tuple_windows().map(|(one, next)| next - one), |gap| *gap);
        let gap = gaps.get(gaps.len() / 2).map_or(Self::STEP, |gap| Self::STEP.max(*gap));
        let mut labels = setup.scenario().events.iter().filter_map(|event| match &event.action {
            Action::Send { label, .. } => Some(label),
            _ => None,
        });
        let is_figure = setup.protocols().is_empty() && labels.all_unique();
        Self { arrivals, gap, last: times.last(), is_figure }
    }

    /// When a Deliver or Fire on the global clock happens.
    pub fn time_of(event: &Event) -> Option<Time> {
        match (&event.at, &event.action) {
            (When::Global(time), Action::Deliver { .. } | Action::Fire(_)) => Some(Time(*time)),
            _ => None,
        }
    }

    /// By time.
    pub fn choices(setup: &Setup) -> Vec<(Time, &Event)> {
        let events = setup.scenario().events.iter();
        sorted(events.filter_map(|event| Some((Self::time_of(event)?, event))), |(time, _)| *time)
    }

    /// Each packet that is delivered, in no order.
    pub fn arrivals(&self) -> impl Iterator<Item = PacketId> {
        self.arrivals.iter().flat_map(|(&(message, to), times)| {
            (0..times.len() as u32).map(move |copy| PacketId { message, to, copy })
        })
    }

    pub fn arrival(&self, id: PacketId) -> Option<Time> {
        self.arrivals.get(&(id.message, id.to))?.get(id.copy as usize).copied()
    }
}
