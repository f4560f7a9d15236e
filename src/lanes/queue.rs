//! All that is pending, and whose turn it is: the clock jumps to the next thing that is due.

use super::agenda::{Agenda, Job, Phase, Task, Timer};
use super::event::Action;
use super::trace::Halt;
use super::wheel::Wheel;
use crate::protocol::{Pid, Process, Role, Settings, Time, TimerId};

/// What a job and a packet count towards the limit on pending events.
pub(super) const JOB_BYTES: u64 = 64;
const PACKET_BYTES: u64 = 128;

/// The end of a packet's way. The message itself is with its protocol's host, in `slot`.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    /// Its place among messages and timers.
    pub order: u64,
    pub slot: u32,
    pub to: u32,
    pub copy: u32,
    pub protocol: u16,
    /// The role that is to handle it.
    pub role: Role,
    pub fate: Fate,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fate {
    Arrives,
    /// It is queued for the time of its loss.
    Lost,
    /// It has crossed its link, and waits for its receiver to thaw.
    Held,
    /// It has been queued again for another time, and this entry means nothing.
    Moved,
}

#[derive(PartialEq)]
pub(super) enum Turn {
    /// The agenda's first job.
    Job,
    /// The first arrival, which belongs to the protocol with this index.
    Arrival(usize),
    /// Nothing is left before the advance's time limit.
    Idle,
    /// The advance is out of steps, or the run has halted.
    Pause,
}

pub(super) struct Queue {
    pub now: Time,
    pub steps: u64,
    pub arrivals: Wheel<Arrival>,
    pub agenda: Agenda,
    /// What a search has added to the scenario.
    pub faults: Vec<(Option<Pid>, Action)>,
    pub halt: Option<Halt>,
    /// How far the current advance may go.
    pub until: Time,
    pub last_step: u64,
    first_step_of_ms: u64,
    max_events_per_ms: u64,
    scheduled: u64,
    is_manual: bool,
    /// The bytes left for pending events. A count, not a measurement, so that a run stops at the
    /// same event on every machine.
    room: i64,
    max_pending_mib: u64,
}

impl Queue {
    pub fn new(settings: &Settings) -> Self {
        let Settings { processes, max_events_per_ms, max_pending_mib, .. } = *settings;
        Self {
            now: Time(0),
            steps: 0,
            arrivals: Wheel::with_capacity(processes + 32),
            agenda: Agenda::default(),
            faults: Vec::new(),
            halt: None,
            until: Time(0),
            last_step: 0,
            first_step_of_ms: 0,
            max_events_per_ms,
            scheduled: 0,
            is_manual: settings.manual,
            room: (max_pending_mib << 20) as i64,
            max_pending_mib,
        }
    }

    /// Queues an arrival, and returns its [order](Arrival::order).
    #[inline(always)]
    pub fn push(&mut self, time: Time, arrival: Arrival) -> u64 {
        self.scheduled += 1;
        self.reserve(PACKET_BYTES);
        self.arrivals.push(time, Arrival { order: self.scheduled, ..arrival });
        self.scheduled
    }

    /// Queues an arrival at each of the `receivers`, within a round from now.
    #[inline(always)]
    pub fn push_all(&mut self, time: Time, arrival: Arrival, receivers: &[u32]) {
        let all = receivers.iter().zip(self.scheduled + 1..);
        self.arrivals.push_all(time, all.map(|(&to, order)| Arrival { order, to, ..arrival }));
        self.scheduled += receivers.len() as u64;
        self.reserve(PACKET_BYTES * receivers.len() as u64);
    }

    /// Takes the arrival whose turn it is.
    #[inline(always)]
    pub fn pop(&mut self) -> Arrival {
        self.steps += 1;
        self.release(PACKET_BYTES);
        self.arrivals.pop()
    }

    pub fn schedule(&mut self, time: Time, job: Job) {
        self.reserve(JOB_BYTES);
        self.agenda.schedule_global(self.now, time, job);
    }

    /// Schedules a fault as if it were the scenario's last event.
    pub fn add_fault(&mut self, time: Time, on: Option<Pid>, action: &Action) {
        let (order, task) = (u64::MAX - 1, Task::Fault(self.faults.len()));
        self.schedule(time, Job { phase: action.phase(), order, process: 0, task });
        self.faults.push((on, action.clone()));
    }

    #[inline(never)]
    pub fn set_timer(&mut self, process: &Process, id: TimerId, timer: Timer) {
        self.scheduled += 1;
        self.reserve(timer.bytes());
        let order = (!self.is_manual).then_some(self.scheduled);
        self.agenda.set_timer(self.now, process, id, Timer { order, ..timer });
    }

    #[inline]
    pub fn take_timer(&mut self, index: usize, id: TimerId) -> Option<Timer> {
        let timer = self.agenda.deadlines.get_mut(index)?.take(id)?;
        self.release(timer.bytes());
        Some(timer)
    }

    /// Only the `protocol` that has set a timer can cancel it, or a script could forge an id.
    pub fn cancel_timer(&mut self, index: usize, id: TimerId, protocol: usize) {
        let timer = self.agenda.deadlines.get(index).and_then(|own| own.get(id));
        if timer.is_some_and(|timer| timer.protocol == protocol) {
            self.take_timer(index, id);
        }
    }

    /// Cancels a process's timers: those of one protocol and role, or all.
    #[inline]
    pub fn cancel_timers(&mut self, index: usize, owner: Option<(usize, Role)>) {
        let cancels = |timer: &Timer| owner.is_none_or(|it| it == (timer.protocol, timer.role));
        let bytes = self.agenda.deadlines.get_mut(index).map_or(0, |own| own.cancel(cancels));
        self.release(bytes);
    }

    /// Moves the clock on to the next thing that is due, and says what it is. It stays next until
    /// it is taken.
    #[inline(always)]
    pub fn turn(&mut self, processes: &[Process]) -> Turn {
        if self.steps >= self.last_step {
            std::hint::cold_path();
            return Turn::Pause;
        }
        let next = self.arrivals.next_time();
        if next >= self.agenda.next_time.min(self.until) {
            return self.turn_with_agenda(next, processes);
        }
        self.move_to(next);
        self.unless_endless(Turn::Arrival(self.arrivals.first().protocol.into()))
    }

    #[cold]
    #[inline(never)]
    fn turn_with_agenda(&mut self, arrival: Time, processes: &[Process]) -> Turn {
        loop {
            if let Some(job) = self.agenda.peek() {
                let first = (arrival == self.now && job.phase == Phase::Timer)
                    .then(|| self.arrivals.first());
                let earlier = first.filter(|first| first.order < job.order);
                return self.unless_endless(
                    earlier.map_or(Turn::Job, |first| Turn::Arrival(first.protocol.into())),
                );
            }
            let next = arrival.min(self.agenda.next_time).max(self.now);
            if next >= self.until {
                return Turn::Idle;
            }
            self.move_to(next);
            if next < self.agenda.next_time {
                return self.unless_endless(Turn::Arrival(self.arrivals.first().protocol.into()));
            }
            self.agenda.collect_due(next, processes);
        }
    }

    #[inline(always)]
    fn move_to(&mut self, time: Time) {
        self.first_step_of_ms =
            std::hint::select_unpredictable(time > self.now, self.steps, self.first_step_of_ms);
        self.now = time;
        self.arrivals.turn_to(time);
    }

    #[inline(always)]
    fn unless_endless(&mut self, turn: Turn) -> Turn {
        if self.steps - self.first_step_of_ms < self.max_events_per_ms {
            turn
        } else {
            self.halt_endless_millisecond()
        }
    }

    /// Counts memory for something pending, and halts the run at the limit.
    #[inline]
    pub fn reserve(&mut self, bytes: u64) {
        self.room -= bytes as i64;
        if self.room < 0 {
            self.halt_for_memory();
        }
    }

    #[inline]
    pub fn release(&mut self, bytes: u64) {
        self.room += bytes as i64;
    }

    /// Ends the advance after this step.
    pub fn pause(&mut self) {
        self.last_step = 0;
    }

    /// Stops the run after this step. The first reason counts.
    #[cold]
    pub fn halt(&mut self, process: Option<Pid>, reason: String) {
        self.halt.get_or_insert(Halt { time: self.now, process, reason, is_missed_step: false });
        self.pause();
    }

    /// A step by hand has found nothing to do.
    pub fn miss_step(&mut self, process: Option<Pid>, reason: String) {
        self.halt.get_or_insert(Halt { time: self.now, process, reason, is_missed_step: true });
        self.pause();
    }

    #[cold]
    fn halt_for_memory(&mut self) {
        let limit = self.max_pending_mib;
        self.halt(
            None,
            format!(
                "pending messages and events reached the limit of {limit} MiB (`sim.limit.pending`)"
            ),
        );
    }

    #[cold]
    fn halt_endless_millisecond(&mut self) -> Turn {
        let limit = self.max_events_per_ms;
        self.halt(
            None,
            format!(
                "more than the limit of {limit} events in one millisecond (`sim.limit.events`)"
            ),
        );
        Turn::Pause
    }
}
