//! What a protocol promises, and what a promise's test can see.

use std::borrow::Cow;
use std::fmt;

use super::faults::Faults;
use super::handlers::{Member, Property, Protocol, Test, Verdict, View};
use super::links::{Neighbours, marked};
use super::pid::Pid;
use super::process::{Life, Process};
use super::system::System;
use super::time::Time;
use super::uses::Uses;
use crate::graph::{Graph, Weight};
use crate::value::Data;

/// Ends a property's test with the formatted reason, unless the condition holds.
#[macro_export]
macro_rules! require {
    ($holds:expr, $($reason:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err(format!($($reason)+));
        }
    };
}

/// What a property remembers, with its first value. It is outside the processes, and no reboot
/// clears it.
pub struct Memory<M>(pub M);

impl<M: Data + Clone> Memory<M> {
    /// Like [`Property::always`], for a `test` that is handed this memory too.
    pub fn always<P: Protocol>(
        self,
        name: impl Into<Cow<'static, str>>,
        faults: Faults,
        test: impl Fn(&mut M, &Member<P>, &View<P>) -> Verdict + Clone + 'static,
    ) -> Property<P> {
        Property { name: name.into(), faults, is_final: false, test: Box::new((self.0, test)) }
    }
}

impl<P: Protocol> Property<P> {
    /// Holds after every event, even under `faults`.
    ///
    /// `test` is given the process that just acted, so that it need not look at all of them.
    pub fn always(
        name: impl Into<Cow<'static, str>>,
        faults: Faults,
        test: impl Fn(&Member<P>, &View<P>) -> Verdict + Clone + 'static,
    ) -> Self {
        Memory(()).always(name, faults, move |(), one, view| test(one, view))
    }

    /// Holds after the calm of `sim.settle`, even if there were `faults` before it.
    pub fn finally(
        name: impl Into<Cow<'static, str>>,
        faults: Faults,
        test: impl Fn(&View<P>) -> Verdict + Clone + 'static,
    ) -> Self {
        Self { is_final: true, ..Self::always(name, faults, move |_, view| test(view)) }
    }

    /// What it remembers so far.
    pub fn memory(&self) -> &dyn Data {
        self.test.memory()
    }
}

/// The copy has a memory of its own.
impl<P: Protocol> Clone for Property<P> {
    fn clone(&self) -> Self {
        Self { name: self.name.clone(), test: self.test.copy(), ..*self }
    }
}

impl<P: Protocol, M: Data + Clone, F> Test<P> for (M, F)
where
    F: Fn(&mut M, &Member<P>, &View<P>) -> Verdict + Clone + 'static,
{
    fn run(&mut self, one: &Member<P>, view: &View<P>) -> Verdict {
        self.1(&mut self.0, one, view)
    }

    fn memory(&self) -> &dyn Data {
        &self.0
    }

    fn copy(&self) -> Box<dyn Test<P>> {
        Box::new(self.clone())
    }
}

impl<'a, P: Protocol> View<'a, P> {
    #[inline(always)]
    pub(crate) fn new(
        system: &'a System,
        processes: &'a [Process],
        now: Time,
        protocol: usize,
        profiles: &'a [P],
        states: &'a [P::State],
    ) -> Self {
        let (failure, uses, seen) = Default::default();
        Self { system, processes, now, protocol, profiles, states, failure, uses, seen }
    }

    /// Global time.
    pub fn now(&self) -> Time {
        self.uses.update(|uses| uses | Uses::NOW);
        self.now
    }

    /// The PIDs of the scenario, whether or not they run this protocol.
    pub fn pids(&self) -> &'a [Pid] {
        &self.system.roster.pids
    }

    /// The processes that hold a role in this protocol, crashed or not, in PID order.
    pub fn members(&self) -> impl Iterator<Item = Member<'a, P>> + Clone {
        (0..self.states.len()).map(|index| self.at(index)).filter(|one| !one.roles.is_empty())
    }

    /// The members that are up.
    pub fn live(&self) -> impl Iterator<Item = Member<'a, P>> + Clone {
        self.members().filter(|one| one.is_up)
    }

    /// The process `pid`, if it holds a role in this protocol.
    pub fn member(&self, pid: Pid) -> Option<Member<'a, P>> {
        Some(self.at(self.system.roster.index(pid)?)).filter(|one| !one.roles.is_empty())
    }

    /// The PIDs in a [`pids`](crate::prefs::Vars::pids) variable or, if it is empty, all but `own`.
    pub fn listed_or_others(&self, listed: &'a [i64], own: Pid) -> impl Iterator<Item = Pid> {
        self.system.roster.listed_or_others(listed, own)
    }

    /// The current round, from 1. Without `sim.rounds`, 0.
    pub fn round(&self) -> u64 {
        if self.system.settings.rounds { self.now.round() } else { 0 }
    }

    /// The graph, whose nodes are places in [`pids`](Self::pids). None if all are linked.
    pub fn graph(&self) -> Option<&'a Graph> {
        self.system.graph.as_deref()
    }

    /// The PIDs that `pid` is linked to. This and those below panic on a PID that does not exist.
    pub fn neighbours(&self, pid: Pid) -> Neighbours {
        self.system.neighbours(self.system.roster.known(pid))
    }

    /// The weight of the link between two processes, if there is one.
    pub fn weight(&self, a: Pid, b: Pid) -> Option<Weight> {
        self.system.weight(self.system.roster.known(a), b)
    }

    /// Whether the link between two processes is cut, in either direction.
    pub fn is_cut(&self, a: Pid, b: Pid) -> bool {
        self.uses.update(|uses| uses | Uses::CUTS);
        self.system.cuts.is_down(self.system.roster.known(a), self.system.roster.known(b))
    }

    /// The next process after `pid` on the ring.
    pub fn successor(&self, pid: Pid) -> Pid {
        self.system.around(self.system.roster.known(pid))[1]
    }

    /// The process before `pid` on the ring.
    pub fn predecessor(&self, pid: Pid) -> Pid {
        self.system.around(self.system.roster.known(pid))[0]
    }

    /// How many messages `pid` has sent, in all protocols. A broadcast counts for each neighbour.
    pub fn messages(&self, pid: Pid) -> u64 {
        self.uses.update(|uses| uses | Uses::MESSAGES);
        let Process { index, sent, broadcasts, .. } = self.processes[self.system.roster.known(pid)];
        let receivers = self.system.degree(index) + usize::from(self.system.settings.receive_own);
        sent - u64::from(broadcasts) + u64::from(broadcasts) * receivers as u64
    }

    /// The marked links, ascending, each with its lower PID first. This visits every process.
    pub fn marked(&self) -> Vec<(Pid, Pid)> {
        self.seen.set(u64::MAX);
        marked(self.processes)
    }

    /// Stops the run with an error: the property could not be tested, which is not a violation.
    pub fn fail(&self, reason: impl fmt::Display) {
        self.failure.replace(Some(reason.to_string()));
    }

    #[inline(always)]
    pub(crate) fn at(&self, index: usize) -> Member<'a, P> {
        self.seen.update(|seen| seen | 1 << (index % 64));
        let process = &self.processes[index];
        Member {
            pid: process.pid,
            index,
            roles: self.system.roles(index, self.protocol),
            is_up: process.life == Life::Up,
            ever_crashed: process.crashes > 0,
            variables: &self.profiles[self.system.profile(index)],
            state: &self.states[index],
        }
    }
}
