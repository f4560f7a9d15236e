//! Keeps what a run leaves behind: its trace, statuses, counts and violations.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::event::Action;
use super::queue::{Arrival, JOB_BYTES, Queue};
use super::trace::{Clocks, Course, Entry, Message, Packet, PacketId, Record, Violation, What};
use crate::protocol::{MessageId, Process, System, Time};

#[derive(Default)]
pub(super) struct Recorder {
    pub trace: Option<Vec<Entry>>,
    /// With a trace, the messages of which a copy is on its way.
    pub messages: FxHashMap<MessageId, Rc<Message>>,
    pub statuses: FxHashMap<usize, Rc<str>>,
    pub tallies: IndexMap<String, u64, FxBuildHasher>,
    /// When an event last happened, or a handler ran for anything but a round.
    pub last_event: Time,
    /// Only kept under `sim.rounds`.
    pub last_send: Option<Time>,
    pub violations: Vec<Violation>,
    pub pauses_at_violation: bool,
}

impl Recorder {
    /// Adds a record, if a trace is kept.
    #[inline(always)]
    pub fn record(
        &mut self,
        queue: &Queue,
        process: Option<&Process>,
        what: impl FnOnce(&Self) -> What,
    ) {
        if self.trace.is_some() {
            self.push(queue, process, what(self));
        }
    }

    pub fn action(&mut self, queue: &Queue, process: Option<&Process>, action: &Action) {
        self.record(queue, process, |_| What::Act(Box::new(action.clone())));
    }

    pub fn warn(&mut self, queue: &Queue, process: Option<&Process>, text: std::fmt::Arguments) {
        self.record(queue, process, |_| What::Warning(text.to_string().into()));
    }

    pub fn log(&mut self, queue: &Queue, process: &Process, line: String) {
        self.record(queue, Some(process), |_| What::Log(line.into()));
    }

    pub fn send(&mut self, queue: &Queue, sender: &Process, message: Message) {
        if self.trace.is_some() {
            let message = Rc::new(message);
            self.messages.insert(message.envelope.id, message.clone());
            self.push(queue, Some(sender), What::Send(message));
        }
    }

    /// No packet of this message is left.
    #[inline(never)]
    pub fn forget(&mut self, id: MessageId) {
        if self.trace.is_some() {
            self.messages.remove(&id);
        }
    }

    pub fn status(&mut self, queue: &Queue, process: &Process, status: &str) {
        if self.statuses.get(&process.index).map_or("", |shown| shown) != status {
            self.statuses.remove(&process.index);
            self.statuses.extend((!status.is_empty()).then(|| (process.index, status.into())));
            self.record(queue, Some(process), |_| What::Status);
        }
    }

    /// Several changes to the logical clocks in a row are one event, and so leave one record.
    pub fn tick(&mut self, queue: &Queue, process: &Process) {
        let is_tick = |entry: &mut Entry| matches!(entry, Entry::Record(Record { what: What::Tick, step, .. }) if *step == queue.steps);
        self.trace.as_mut().map(|trace| trace.pop_if(is_tick));
        self.record(queue, Some(process), |_| What::Tick);
    }

    pub fn tally(&mut self, queue: &mut Queue, name: &str) {
        if let Some(count) = self.tallies.get_mut(name) {
            *count += 1;
        } else {
            self.tallies.insert(name.to_owned(), 1);
            queue.reserve(JOB_BYTES + name.len() as u64);
        }
    }

    /// Tells the trace where a packet is heading, or that it has ended without a record.
    #[inline(always)]
    pub fn announce(
        &mut self,
        system: &System,
        now: Time,
        id: MessageId,
        arrival: Arrival,
        due: Time,
        has_ended: bool,
    ) {
        let Some(trace) = &mut self.trace else { return };
        std::hint::cold_path();
        let to = arrival.to as usize;
        let course = match system.roles(to, arrival.protocol.into()).has(arrival.role) {
            _ if has_ended => Course::Vanished,
            false if system.settings.only_relevant => Course::Hidden,
            _ => Course::Shown,
        };
        let message = self.messages[&id].clone();
        let id = PacketId { message: id, to: system.roster.pid(to), copy: arrival.copy };
        trace.push(Entry::Packet(Packet { time: now, id, message, due, course }));
    }

    pub fn clocks(&self, process: &Process, time: Time) -> Clocks {
        Clocks {
            pid: process.pid,
            local: process.clock.read(time),
            lamport: process.lamport,
            vector: process.vector.clone(),
            status: self.statuses.get(&process.index).cloned(),
        }
    }

    #[cold]
    fn push(&mut self, queue: &Queue, process: Option<&Process>, what: What) {
        let clocks = process.map(|process| self.clocks(process, queue.now));
        let record = Record { time: queue.now, step: queue.steps, clocks, what };
        self.trace.get_or_insert_default().push(Entry::Record(record));
    }
}
