//! The parts of a run that a handler's effects change, and what takes several of them.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::agenda::{Job, Phase, Task};
use super::event::Action;
use super::network::Network;
use super::queue::{Arrival, JOB_BYTES, Queue};
use super::recorder::Recorder;
use super::trace::{Violation, What};
use super::triggers::Triggers;
use crate::protocol::{Dice, Life, LocalTime, Process, System, Time, TimerId};
use crate::value::Data;

/// All of a run that does not depend on a protocol's types. A handler reads the system, changes
/// one process, and leaves its effects to the engine.
pub(super) struct World {
    pub system: System,
    pub processes: Vec<Process>,
    pub engine: Engine,
}

pub(super) struct Engine {
    pub queue: Queue,
    pub network: Network,
    pub recorder: Recorder,
    pub triggers: Triggers,
    pub frozen: FxHashMap<usize, Freeze>,
    pub handovers: VecDeque<(usize, Handover)>,
    /// For each process, if there is a judge. Drawing from them, a protocol could steer its judge.
    pub judge_dice: Vec<Dice>,
}

/// What goes between a judge and its protocol, on one process.
pub(super) enum Handover {
    Output(Rc<dyn Data>),
    Request(String),
}

/// A frozen process handles nothing. What falls due waits, in order, until it thaws.
pub(super) struct Freeze {
    pub until: Time,
    pub held: VecDeque<Held>,
}

pub(super) enum Held {
    Packet(Arrival),
    Timer(TimerId),
    Action(Action),
    Round(u64),
    Links,
}

impl Engine {
    /// Whether nothing watches packets or has a say in when and whether they set out, so that
    /// sending need not ask. Only a job can end that.
    #[inline]
    pub fn is_plain(&self, system: &System) -> bool {
        let Network { last_arrival, orders, crashes, appointment, intercepts, .. } = &self.network;
        let has_faults =
            system.has_faults || *intercepts || !orders.is_empty() || !crashes.is_empty();
        let is_timed = appointment.is_some() || !last_arrival.is_empty();
        !(self.is_watched() || has_faults || is_timed) && system.has_free_delays()
    }

    #[inline]
    pub fn is_watched(&self) -> bool {
        self.recorder.trace.is_some() || !self.triggers.is_empty()
    }

    /// Ticks the clocks that count events other than sending and receiving.
    pub fn tick_on_event(&mut self, system: &System, process: &mut Process) {
        let settings = &system.settings;
        process.tick(self.queue.now, settings.lamport_ticks_on_all, settings.vector_ticks_on_all);
        self.triggers.review(process, &mut self.queue.agenda);
    }

    /// Moves a process's deadlines to match its clock, which has been set.
    pub fn clock_was_set(&mut self, process: &Process, was: LocalTime) {
        let variance = process.clock.variance();
        self.recorder.record(&self.queue, Some(process), |_| What::Clock { was, variance });
        self.queue.agenda.review(self.queue.now, process);
    }

    pub fn crash(&mut self, system: &System, process: &mut Process) {
        if process.life == Life::Up {
            process.crashes += 1;
            self.tick_on_event(system, process);
            self.change_life(process, Life::Crashed, &Action::Crash);
            self.test_soon(process);
        }
    }

    /// Any change of life also ends a freeze.
    pub fn change_life(&mut self, process: &mut Process, life: Life, action: &Action) {
        process.life = life;
        self.recorder.action(&self.queue, Some(process), action);
        if self.frozen.contains_key(&process.index) {
            self.freeze(process.index, self.queue.now);
        }
    }

    #[cold]
    pub fn violate(
        &mut self,
        process: Option<&Process>,
        protocol: &str,
        property: &str,
        reason: String,
    ) {
        let (protocol, property) = (protocol.to_owned(), property.to_owned());
        let violation = Violation { time: self.queue.now, protocol, property, reason };
        self.recorder
            .record(&self.queue, process, |_| What::Violation(Box::new(violation.clone())));
        self.recorder.violations.push(violation);
        if self.recorder.pauses_at_violation {
            self.queue.pause();
        }
    }

    /// Has the properties tested as soon as this step is over.
    pub fn test_soon(&mut self, process: &Process) {
        self.queue.agenda.make_due(Job { process: process.index, task: Task::Test, ..Job::CALM });
    }

    pub fn freeze(&mut self, process: usize, until: Time) {
        self.frozen.entry(process).or_insert(Freeze { until, held: VecDeque::new() }).until = until;
        self.queue
            .schedule(until, Job { phase: Phase::Return, order: 0, process, task: Task::Thaw });
    }

    /// If the process is frozen, keeps `held` for later and returns when it thaws.
    #[inline(always)]
    pub fn hold(&mut self, index: usize, held: impl FnOnce() -> Held) -> Option<Time> {
        if self.frozen.is_empty() {
            return None;
        }
        std::hint::cold_path();
        let freeze = self.frozen.get_mut(&index).filter(|freeze| freeze.until > self.queue.now)?;
        freeze.held.push_back(held());
        self.queue.reserve(JOB_BYTES);
        Some(freeze.until)
    }

    /// Has a thawed process get the next thing that it has missed, in a step of its own.
    pub fn catch_up_soon(&mut self, process: usize) {
        if self.frozen.get(&process).is_some_and(|freeze| !freeze.held.is_empty()) {
            self.queue.agenda.make_due(Job { order: 1, process, task: Task::CatchUp, ..Job::CALM });
        } else {
            self.frozen.remove(&process);
        }
    }

    /// Tells the adversary, if there is one, what a process has done.
    #[inline(always)]
    pub fn notify<'a>(&mut self, process: &Process, kind: impl FnOnce() -> &'a str) {
        if self.network.adversary.is_some() {
            self.tell_adversary(process, kind());
        }
    }

    #[cold]
    #[inline(never)]
    fn tell_adversary(&mut self, process: &Process, kind: &str) {
        let (queue, Some(adversary)) = (&mut self.queue, &self.network.adversary) else { return };
        let (now, add) = (queue.now, &mut |time, on, action: &_| queue.add_fault(time, on, action));
        adversary.borrow_mut().notice(now, process.pid, kind, add);
    }
}
