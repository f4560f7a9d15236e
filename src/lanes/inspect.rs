//! Looking into a run from outside.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use super::queue::{Arrival, Fate};
use super::registry::Definition;
use super::simulation::Simulation;
use super::trace::{Clocks, Violation};
use crate::graph::Graph;
use crate::protocol::{Life, LocalTime, Pid, Role, Roles, Time, marked};
use crate::sort::sorted;
use crate::value::Data;

/// A process at the time that its run has reached.
pub struct ProcessView<'a> {
    /// Its id, clocks and status.
    pub clocks: Clocks,
    /// The drift of its local clock.
    pub variance: f64,
    /// Whether it is up.
    pub life: Life,
    /// The messages it has sent. A broadcast counts once.
    pub sent: u64,
    /// The messages it has taken in.
    pub received: u64,
    simulation: &'a Simulation,
    index: usize,
}

/// A process's part in one protocol.
pub struct ProtocolView<'a> {
    /// The protocol's name.
    pub name: &'a str,
    /// The process's active roles.
    pub roles: Roles,
    /// Its state.
    pub state: &'a dyn Data,
}

/// A timer that has yet to fire.
pub struct PendingTimer<'a> {
    /// When it fires, on the local clock.
    pub deadline: LocalTime,
    /// The protocol that set it.
    pub protocol: &'a str,
    /// The role that set it.
    pub role: Role,
    /// The protocol's own timer.
    pub timer: &'a dyn Data,
}

impl<'a> ProcessView<'a> {
    /// The protocols in which the process holds a role.
    pub fn protocols(&self) -> impl Iterator<Item = ProtocolView<'a>> {
        let run = &self.simulation.run;
        let view = |(protocol, definition): (usize, &'a Arc<Definition>)| ProtocolView {
            name: &definition.name,
            roles: run.world.system.roles(self.index, protocol),
            state: run.hosts[protocol].state(self.index),
        };
        let all = self.simulation.setup().protocols().iter().enumerate().map(view);
        all.filter(|view| !view.roles.is_empty())
    }

    /// Its timers, earliest first.
    pub fn timers(&self) -> impl ExactSizeIterator<Item = PendingTimer<'a>> + use<'a> {
        let (world, setup) = (&self.simulation.run.world, self.simulation.setup());
        let timers = world.engine.queue.agenda.timers(self.index);
        sorted(timers, |(id, _)| **id).into_iter().map(|(id, timer)| PendingTimer {
            deadline: id.deadline,
            protocol: &setup.protocols()[timer.protocol].name,
            role: timer.role,
            timer: &*timer.payload,
        })
    }
}

impl Serialize for ProcessView<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeStruct;

        let mut fields = serializer.serialize_struct("Process", 8)?;
        fields.serialize_field("pid", &self.clocks.pid)?;
        fields.serialize_field("local_ms", &self.clocks.local)?;
        fields.serialize_field("lamport", &self.clocks.lamport)?;
        fields.serialize_field("vector", &self.clocks.vector)?;
        fields.serialize_field("sent", &self.sent)?;
        fields.serialize_field("received", &self.received)?;
        fields.serialize_field("crashed", &(self.life == Life::Crashed))?;
        fields.serialize_field("status", &self.clocks.status)?;
        fields.end()
    }
}

/// How a run stands, as `--format summary` prints it.
#[derive(Serialize)]
pub struct Summary<'a> {
    /// The seed of the run.
    pub seed: u64,
    /// The time reached.
    pub time_ms: Time,
    /// How many events have run.
    pub events: u64,
    /// When the last event happened, or the last handler ran for anything but a round.
    pub last_event_ms: Time,
    /// The last round in which something was sent. Without `sim.rounds`, 0.
    pub rounds: u64,
    /// How many messages of each kind were sent, counting one for each receiver.
    pub messages: BTreeMap<&'a str, u64>,
    /// The marked links.
    pub marked: Vec<(Pid, Pid)>,
    /// The processes, in PID order.
    pub processes: Vec<ProcessView<'a>>,
    /// What the protocols have [counted](super::Context::tally).
    pub tallies: BTreeMap<&'a str, u64>,
    /// The properties that were broken.
    pub violations: &'a [Violation],
}

impl Simulation {
    /// The process `pid`, if the scenario has it.
    pub fn process(&self, pid: Pid) -> Option<ProcessView<'_>> {
        self.setup().index_of(pid).map(|index| self.process_at(index))
    }

    /// The processes, in PID order.
    pub fn processes(&self) -> impl ExactSizeIterator<Item = ProcessView<'_>> {
        (0..self.setup().pids().len()).map(|index| self.process_at(index))
    }

    /// What the protocols have [counted](super::Context::tally) so far.
    pub fn tallies(&self) -> impl Iterator<Item = (&str, u64)> {
        self.run.world.engine.recorder.tallies.iter().map(|(name, count)| (name.as_str(), *count))
    }

    /// How many messages of each kind have been sent, counting one for each receiver.
    pub fn messages(&self) -> BTreeMap<&str, u64> {
        let all = self.run.hosts.iter().flat_map(|host| &host.counts().0);
        sums(&mut all.map(|(kind, count)| (&**kind, *count)))
    }

    /// The last round in which something was sent. Without `sim.rounds`, 0.
    pub fn rounds(&self) -> u64 {
        let last_send = self.run.world.engine.recorder.last_send;
        last_send.filter(|_| self.settings().rounds).map_or(0, Time::round)
    }

    /// When the last event happened, or the last handler ran for anything but a round.
    pub fn last_event(&self) -> Time {
        self.run.world.engine.recorder.last_event
    }

    /// The graph, whose nodes are places among the PIDs. None if all processes are linked.
    pub fn graph(&self) -> Option<&Arc<Graph>> {
        self.run.world.system.graph.as_ref()
    }

    /// The marked links, ascending, each with its lower PID first.
    pub fn marked(&self) -> Vec<(Pid, Pid)> {
        marked(&self.run.world.processes)
    }

    /// Whether a cut or a partition stands between two places among the PIDs, in either direction.
    pub(crate) fn is_cut(&self, one: usize, other: usize) -> bool {
        let cuts = &self.run.world.system.cuts;
        cuts.blocks(one, other) || cuts.blocks(other, one)
    }

    /// How many copies of messages are on their way to a process that would handle them.
    pub fn in_flight(&mut self) -> usize {
        let (system, queue) = (&self.run.world.system, &mut self.run.world.engine.queue);
        let roles = |to: u32, protocol: u16| system.roles(to as usize, protocol.into());
        let is_heard = |one: &Arrival| roles(one.to, one.protocol).has(one.role);
        queue.arrivals.find(&|one| one.fate == Fate::Arrives && is_heard(one)).len()
    }

    /// How the run stands.
    pub fn summary(&self) -> Summary<'_> {
        Summary {
            seed: self.seed,
            time_ms: self.now(),
            events: self.steps(),
            last_event_ms: self.last_event(),
            rounds: self.rounds(),
            messages: self.messages(),
            marked: self.marked(),
            processes: self.processes().collect(),
            tallies: sums(&mut self.tallies()),
            violations: self.violations(),
        }
    }

    /// A process's state in the run's first protocol, for a test to damage.
    #[cfg(test)]
    pub(crate) fn state_mut(&mut self, pid: Pid) -> &mut dyn std::any::Any {
        self.run.hosts[0].state_mut(self.run.world.system.roster.known(pid))
    }

    pub(crate) fn process_at(&self, index: usize) -> ProcessView<'_> {
        let world = &self.run.world;
        let process = &world.processes[index];
        ProcessView {
            clocks: world.engine.recorder.clocks(process, self.now()),
            variance: process.clock.variance(),
            life: process.life,
            sent: process.sent,
            received: process.received,
            simulation: self,
            index,
        }
    }
}

fn sums<'a>(counts: &mut dyn Iterator<Item = (&'a str, u64)>) -> BTreeMap<&'a str, u64> {
    let mut all = BTreeMap::new();
    counts.for_each(|(name, count)| *all.entry(name).or_default() += count);
    all
}
