//! Tests a protocol's properties as a run goes.

use std::borrow::Cow;
use std::rc::Rc;

use super::engine::Engine;
use crate::protocol::{Faults, Process, Property, Protocol, Test, Verdict, View};

/// A property as declared, without its test.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    /// The protocol that makes it.
    pub protocol: String,
    /// The property's name.
    pub property: String,
    /// Whether it is judged after the calm, not after every event.
    pub is_final: bool,
    /// The faults under which it is said to hold.
    pub faults: Faults,
    /// How many processes may crash for good.
    pub survives: usize,
}

/// How far a run has put a property to the test.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Activity {
    /// It was never judged, because no process held a role in its protocol.
    #[default]
    Unjudged,
    /// It was judged, but the protocol got no message, timer or request.
    Idle,
    /// The protocol got messages or timers, but no Start or Request that changed anything.
    Unasked,
    /// It got one that did.
    Asked,
}

/// How a protocol's properties stand.
pub(super) struct Verdicts {
    protocol: Rc<str>,
    properties: Vec<Standing>,
    /// Whether any property is still judged.
    pub is_open: bool,
    pub activity: Activity,
    /// Whether those that always hold have been tested, and whether the final ones have.
    has_tested: [bool; 2],
}

struct Standing {
    name: Cow<'static, str>,
    faults: Faults,
    is_final: bool,
    is_wanted: bool,
    /// Whether it is wanted, and has held so far. If not, it may still run for what it remembers.
    is_judged: bool,
}

impl Verdicts {
    fn new(protocol: Rc<str>) -> Self {
        let (properties, activity) = (Vec::new(), Activity::Idle);
        Self { protocol, properties, is_open: false, activity, has_tested: [false; 2] }
    }

    #[inline(never)]
    fn add(&mut self, property: Standing) {
        self.properties.push(property);
        self.is_open = true;
    }

    /// Keeps only the verdicts of the properties that `keep` picks, by protocol and name.
    pub fn retain(&mut self, keep: &dyn Fn(&str, &str) -> bool) {
        for it in &mut self.properties {
            it.is_wanted &= keep(&self.protocol, &it.name);
            it.is_judged &= it.is_wanted;
        }
        self.is_open = self.properties.iter().any(|it| it.is_judged);
    }

    pub fn claims(&self, survives: usize) -> impl Iterator<Item = Claim> {
        self.wanted().map(move |it| Claim {
            protocol: self.protocol.to_string(),
            property: it.name.to_string(),
            is_final: it.is_final,
            faults: it.faults,
            survives,
        })
    }

    pub fn activities(&self) -> impl Iterator<Item = Activity> {
        let has_tested = |it: &Standing| self.has_tested[usize::from(it.is_final)];
        self.wanted().map(move |it| if has_tested(it) { self.activity } else { Activity::Unjudged })
    }

    fn wanted(&self) -> impl Iterator<Item = &Standing> {
        self.properties.iter().filter(|it| it.is_wanted)
    }

    /// Stops judging a property that is broken, or whose test has had a `failure`. Under faults
    /// that it does not claim, neither means anything.
    #[cold]
    fn close(
        &mut self,
        place: usize,
        (verdict, failure): (Verdict, Option<String>),
        engine: &mut Engine,
        acted: Option<&Process>,
    ) {
        let property = &mut self.properties[place];
        let was_judged = std::mem::take(&mut property.is_judged);
        if let Some(reason) = verdict.err().filter(|_| was_judged) {
            engine.violate(acted, &self.protocol, &property.name, reason);
        }
        if let Some(reason) = failure.filter(|_| was_judged) {
            engine.queue.halt(acted.map(|process| process.pid), reason);
        }
        self.is_open = self.properties.iter().any(|it| it.is_judged);
    }
}

pub(super) struct Tester<P: Protocol> {
    tests: Vec<Box<dyn Test<P>>>,
    pub verdicts: Verdicts,
}

impl<P: Protocol> Tester<P> {
    pub fn new(protocol: Rc<str>, all: Vec<Property<P>>) -> Self {
        let (mut tests, mut verdicts) = (Vec::new(), Verdicts::new(protocol));
        for Property { name, faults, is_final, test } in all {
            verdicts.add(Standing { name, faults, is_final, is_wanted: true, is_judged: true });
            tests.push(test);
        }
        Self { tests, verdicts }
    }

    /// Tests the properties that always hold after a process has acted; with none, the final ones.
    #[inline(always)]
    pub fn test(&mut self, view: &View<P>, engine: &mut Engine, acted: Option<usize>) {
        // A process that has just given up its last role is no member, so another stands in.
        let is_member = |index: &usize| !view.system.roles(*index, view.protocol).is_empty();
        let index = acted.filter(is_member).or_else(|| (0..view.states.len()).find(is_member));
        let Some(index) = index.filter(|_| engine.queue.halt.is_none()) else { return };
        let (member, is_final) = (view.at(index), acted.is_none());
        self.verdicts.has_tested[usize::from(is_final)] = true;
        for (place, test) in self.tests.iter_mut().enumerate() {
            let standing = &self.verdicts.properties[place];
            let runs = standing.is_judged || P::PROPERTIES_SHARE && self.verdicts.is_open;
            if runs && standing.is_final == is_final {
                let verdict = test.run(&member, view);
                if verdict.is_err() || view.failure.borrow().is_some() {
                    let acted = acted.map(|index| &view.processes[index]);
                    self.verdicts.close(place, (verdict, view.failure.take()), engine, acted);
                }
            }
        }
    }
}
