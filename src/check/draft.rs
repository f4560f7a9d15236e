//! A failing run while it is being shrunk, and the ways to make it smaller.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use itertools::Itertools;

use super::fault::Fault;
use crate::lanes::{Action, Event, Pid, Registry, Scenario, When};
use crate::prefs::Value;

/// No more repeats of one request than this are written out one by one.
const MAX_REPEATS: i64 = 200;

/// A scenario, and the faults and requests to add to it.
#[derive(Clone)]
pub(super) struct Draft {
    pub base: Rc<Scenario>,
    pub pids: Rc<[Pid]>,
    /// Start and Request events.
    pub requests: Vec<Event>,
    pub faults: Vec<Fault>,
    /// Whether faults on messages stand at their own times. Until then they are given at time
    /// zero, where they find their message however the run shifts.
    pub is_timed: bool,
}

impl Draft {
    pub fn scenario(&self) -> Scenario {
        let events = self.faults.iter().flat_map(Fault::events);
        let (early, late): (Vec<_>, Vec<_>) =
            events.partition(|event| !self.is_timed && event.action.target().is_some());
        let mut scenario = Scenario::clone(&self.base);
        let early = early.into_iter().map(|event| Event { at: When::Global(0), ..event });
        scenario.events.splice(..0, early);
        scenario.events.extend(self.requests.iter().cloned().chain(late));
        scenario
    }

    pub fn base_mut(&mut self) -> &mut Scenario {
        Rc::make_mut(&mut self.base)
    }

    pub fn set(&mut self, key: &str, value: Value) {
        self.base_mut().prefs.insert(key.to_owned(), value);
    }

    /// Takes the starts and requests out of the base, one for each process and each repeat up to
    /// `end`, so that each can be removed by itself.
    pub fn split_requests(&mut self, end: i64) {
        let is_request =
            |event: &mut Event| matches!(event.action, Action::Start(_) | Action::Request(..));
        for event in self.base_mut().events.extract_if(.., is_request).collect_vec() {
            let repeats = (0..=MAX_REPEATS).map_while(|nth| event.occurrence(nth));
            let times = repeats.take_while(|time| *time <= end).collect_vec();
            let once = |time| match event.at {
                When::Local(_) => Event::new(When::Local(time), [], event.action.clone()),
                _ => Event::new(When::Global(time), [], event.action.clone()),
            };
            let events = match times.len() as i64 {
                1..=MAX_REPEATS => times.into_iter().map(once).collect(),
                _ => vec![event.clone()],
            };
            let pids = if event.on.is_empty() { &self.pids } else { &event.on[..] };
            let each = events.iter().cartesian_product(pids);
            self.requests
                .extend(each.map(|(event, pid)| Event { on: vec![*pid], ..event.clone() }));
        }
    }

    /// Removes the processes in a `range` of its PIDs, and what concerns them.
    pub fn remove_processes(&mut self, range: Range<usize>, registry: &Registry) {
        let all = self.pids.clone();
        let gone = &all[range.clone()];
        self.pids = [&all[..range.start], &all[range.end..]].concat().into();
        self.requests.retain_mut(|request| request.do_without(&all, gone));
        self.faults.retain_mut(|fault| {
            let stays = |pid| gone.binary_search(&pid).is_err();
            fault.on.is_none_or(stays) && fault.action.do_without(gone)
        });
        self.base_mut().remove_processes(&all, gone, registry);
    }

    /// How many processes its faults take down for good.
    pub fn lasting_crashes(&self) -> usize {
        self.faults.iter().filter_map(Fault::lasting_crash).collect::<BTreeSet<_>>().len()
    }
}
