//! The part of a run that could have caused one record, for a flow that shows nothing else.

use super::flow::is_fault;
use crate::history::{Cone, History, Relation};
use crate::lanes::{Action, Pid, Record, Setup, Violation, What};
use crate::sort::sorted;

pub struct Causes {
    pub origin: u64,
    /// None if any process may have had a part.
    past: Option<Cone>,
    /// The process that broke a property and those that the reason names, if it names any.
    pub suspects: Vec<usize>,
    /// Their past, where the cause most likely is. It is a guess, so it hides nothing.
    likely: Option<Cone>,
}

impl Causes {
    pub fn of(history: &History, origin: u64) -> Self {
        let own = history.lane_of(origin);
        let (lanes, suspects) = match history.get(origin) {
            // One that is judged at the end breaks by what failed to happen, anywhere.
            Some(Record { what: What::Violation(broken), .. }) if own.is_some() => {
                let mut named = sorted(named(history.setup(), broken).chain(own), |lane| *lane);
                named.dedup();
                (members(history.setup(), broken), if named.len() > 1 { named } else { Vec::new() })
            }
            _ => (Vec::from_iter(own), Vec::new()),
        };
        let past_of =
            |lanes: &[usize]| (!lanes.is_empty()).then(|| Cone::past_of(history, origin, lanes));
        Self { origin, past: past_of(&lanes), likely: past_of(&suspects), suspects }
    }

    /// Whether the record `index` came before the origin, and cannot have had a part in it.
    pub fn excludes(&self, history: &History, index: u64) -> bool {
        self.is_outside(self.past.as_ref(), history, index)
    }

    /// Whether none of the [suspects](Self::suspects) can have heard of it.
    pub fn is_aside(&self, history: &History, index: u64) -> bool {
        self.is_outside(self.likely.as_ref(), history, index)
    }

    fn is_outside(&self, past: Option<&Cone>, history: &History, index: u64) -> bool {
        let (Some(past), Some(record)) = (past, history.get(index)) else { return false };
        let is_past = |index| past.relation(history, index) != Relation::Concurrent;
        // What failed to happen is a cause too.
        let is_cause = match &record.what {
            What::Lose { message, .. } => history.send_of(message.envelope.id).is_some_and(is_past),
            what => is_fault(what) || record.pid().is_none(),
        };
        index < self.origin && !is_cause && !is_past(index)
    }
}

/// The lanes that a property can read, and remember: all that ever take a role in its protocol.
fn members(setup: &Setup, broken: &Violation) -> Vec<usize> {
    let activations = setup.scenario().events.iter().filter(
        |event| matches!(&event.action, Action::Activate(name, _) if *name == broken.protocol),
    );
    let pids =
        activations.flat_map(|event| if event.on.is_empty() { setup.pids() } else { &event.on });
    pids.filter_map(|pid| setup.index_of(*pid)).collect()
}

fn named(setup: &Setup, broken: &Violation) -> impl Iterator<Item = usize> {
    let words = broken.reason.split(|sign: char| !sign.is_alphanumeric() && sign != '.');
    // `P3.1` is a value, and `P3.` the end of a sentence.
    let numbers =
        words.filter_map(|word| word.trim_end_matches('.').strip_prefix('P')?.parse().ok());
    numbers.filter_map(|number| setup.index_of(Pid(number)))
}
