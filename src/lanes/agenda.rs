//! Everything that waits for a time, other than messages: scenario events and timers.
//!
//! A local deadline is kept by its process, in local time. Only each process's earliest has an
//! alarm in global time, so setting a clock moves one alarm, however many deadlines there are.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, VecDeque};

use smallbox::SmallBox;
use smallbox::space::S2;

use super::alarms::Alarms;
use crate::protocol::{LocalTime, Process, Role, Time, TimerId};
use crate::value::Data;

/// The order of things within one millisecond.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    First,
    Return,
    Crash,
    Configure,
    Request,
    /// Shared with messages, in the order they were scheduled.
    Timer,
}

/// Something to do for one process. Jobs sort in the order they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Job {
    pub phase: Phase,
    /// An event's index in the scenario, or when a timer was scheduled.
    pub order: u64,
    pub process: usize,
    pub task: Task,
}

impl Job {
    /// Begins the calm. It sorts before every other job.
    pub const CALM: Self = Self { phase: Phase::First, order: 0, process: 0, task: Task::Calm };
    pub const ROUND: Self = Self { task: Task::Round, ..Self::CALM };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Task {
    Calm,
    Round,
    /// This occurrence of a scenario event, counted from 0.
    Event(i64),
    /// The added fault with this index.
    Fault(usize),
    Timer(TimerId),
    RandomCrash,
    /// The end of the process's crash with this number.
    Wake(u32),
    Thaw,
    /// Tells the process of the round that has begun.
    OnRound,
    /// Tells the process how the link to its nth neighbour stands.
    OnLink(u32),
    /// Hands a thawed process the next thing that it has missed.
    CatchUp,
    /// Passes the next output to the judge, or its next request to its protocol.
    HandOver,
    /// Tests the properties after a change to the process that no handler of theirs has made.
    Test,
}

pub(super) struct Timer {
    pub protocol: usize,
    pub role: Role,
    pub payload: SmallBox<dyn Data, S2>,
    pub weight: usize,
    /// Its place among timers and messages, while it waits for its deadline.
    pub order: Option<u64>,
}

impl Timer {
    /// What it counts towards the limit on pending events.
    pub fn bytes(&self) -> u64 {
        160 + self.weight as u64
    }
}

/// What waits for one process's clock.
#[derive(Default)]
pub(super) struct Deadlines {
    /// Most processes have one timer at a time, which is spared the tree.
    newest: Option<(TimerId, Timer)>,
    older: BTreeMap<TimerId, Timer>,
    events: BinaryHeap<Reverse<(LocalTime, Job)>>,
}

impl Deadlines {
    #[inline]
    pub fn get(&self, id: TimerId) -> Option<&Timer> {
        let newest = self.newest.as_ref().filter(|(newest, _)| *newest == id);
        newest.map(|(_, timer)| timer).or_else(|| self.older.get(&id))
    }

    #[inline]
    pub fn take(&mut self, id: TimerId) -> Option<Timer> {
        let newest = self.newest.take_if(|(newest, _)| *newest == id);
        newest.map(|(_, timer)| timer).or_else(|| self.older.remove(&id))
    }

    /// Returns the bytes that this frees.
    #[inline]
    pub fn cancel(&mut self, cancels: impl Fn(&Timer) -> bool) -> u64 {
        let mut bytes =
            self.newest.take_if(|(_, timer)| cancels(timer)).map_or(0, |(_, timer)| timer.bytes());
        if !self.older.is_empty() {
            bytes += self
                .older
                .extract_if(.., |_, timer| cancels(timer))
                .map(|(_, timer)| timer.bytes())
                .sum::<u64>();
        }
        bytes
    }
}

/// The jobs of the current millisecond. Most come first or last, and only the others need a heap.
#[derive(Default)]
struct Due {
    /// It has the first job.
    in_order: VecDeque<Job>,
    others: BinaryHeap<Reverse<Job>>,
}

impl Due {
    #[inline]
    fn push(&mut self, job: Job) {
        if self.in_order.front().is_none_or(|first| job < *first) {
            self.in_order.push_front(job);
        } else if self.in_order.back() <= Some(&job) {
            self.in_order.push_back(job);
        } else {
            self.others.push(Reverse(job));
        }
    }

    #[inline]
    fn pop(&mut self) -> Option<Job> {
        let first = self.in_order.pop_front();
        if let Some(&Reverse(other)) = self.others.peek()
            && self.in_order.front().is_none_or(|next| other < *next)
        {
            self.others.pop();
            self.in_order.push_front(other);
        }
        first
    }
}

#[derive(Default)]
pub(super) struct Agenda {
    due: Due,
    global: BinaryHeap<Reverse<(Time, Job)>>,
    alarms: Alarms,
    /// Up to the last process that has had any.
    pub deadlines: Vec<Deadlines>,
    /// No job is earlier. While some are due, this is in the past.
    pub next_time: Time,
}

impl Agenda {
    /// The first job that is due.
    #[inline]
    pub fn peek(&self) -> Option<&Job> {
        self.due.in_order.front()
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Job> {
        let job = self.due.pop();
        self.find_next_time();
        job
    }

    /// A process's timers, in no order.
    pub fn timers(&self, index: usize) -> impl Iterator<Item = (&TimerId, &Timer)> {
        let own = self.deadlines.get(index).into_iter();
        own.flat_map(|own| own.older.iter().chain(own.newest.iter().map(|(id, timer)| (id, timer))))
    }

    pub fn make_due(&mut self, job: Job) {
        self.due.push(job);
        self.next_time = Time(0);
    }

    pub fn schedule_global(&mut self, now: Time, time: Time, job: Job) {
        if time <= now {
            return self.make_due(job);
        }
        self.global.push(Reverse((time, job)));
        self.next_time = self.next_time.min(time);
    }

    pub fn schedule_local(&mut self, now: Time, process: &Process, deadline: LocalTime, job: Job) {
        let time = process.clock.reaches(deadline);
        if time <= now {
            return self.make_due(job);
        }
        self.own(process).events.push(Reverse((deadline, job)));
        self.set_alarm(process, time.min(self.alarms.get(process.index)));
    }

    #[inline(always)]
    pub fn set_timer(&mut self, now: Time, process: &Process, id: TimerId, mut timer: Timer) {
        let time = process.clock.reaches(id.deadline);
        if let Some(order) = timer.order.take_if(|_| time <= now) {
            self.make_due(timer_job(process, id, order));
        }
        let own = self.own(process);
        if let Some((id, timer)) = own.newest.replace((id, timer)) {
            own.older.insert(id, timer);
        }
        // The alarm of a cancelled timer stays, as ringing for nothing does no harm.
        let is_only_one = own.older.is_empty() && own.events.is_empty();
        if time > now && (is_only_one || time < self.alarms.get(process.index)) {
            self.set_alarm(process, time);
        }
    }

    /// Makes due all that waits for the millisecond that has just begun.
    pub fn collect_due(&mut self, now: Time, processes: &[Process]) {
        while let Some(&Reverse((time, job))) = self.global.peek()
            && time <= now
        {
            self.global.pop();
            self.due.push(job);
        }
        while self.alarms.first_time() <= now {
            self.review(now, &processes[self.alarms.first_process()]);
        }
        self.find_next_time();
    }

    /// Makes due the deadlines that a process's clock has reached, and sets its alarm for the next.
    pub fn review(&mut self, now: Time, process: &Process) {
        let Some(Deadlines { newest, older, events }) = self.deadlines.get_mut(process.index)
        else {
            return;
        };
        let local = process.clock.read(now);
        while let Some(&Reverse((deadline, job))) = events.peek()
            && deadline <= local
        {
            events.pop();
            self.due.push(job);
        }
        // Makes a timer due if it is time, or else returns its deadline.
        let mut wait = |id: &TimerId, timer: &mut Timer| {
            if let Some(order) = timer.order.take_if(|_| id.deadline <= local) {
                self.due.push(timer_job(process, *id, order));
            }
            timer.order.map(|_| id.deadline)
        };
        let next = [
            events.peek().map(|Reverse((deadline, _))| *deadline),
            newest.as_mut().and_then(|(id, timer)| wait(id, timer)),
            older.iter_mut().find_map(|(id, timer)| wait(id, timer)),
        ];
        let next = next.into_iter().flatten().min();
        self.set_alarm(process, next.map_or(Time::NEVER, |it| process.clock.reaches(it)));
    }

    #[inline(always)]
    fn set_alarm(&mut self, process: &Process, time: Time) {
        self.alarms.set(process.index, time);
        self.find_next_time();
    }

    #[inline(always)]
    fn own(&mut self, process: &Process) -> &mut Deadlines {
        if process.index >= self.deadlines.len() {
            self.make_room(process.index + 1);
        }
        &mut self.deadlines[process.index]
    }

    #[cold]
    fn make_room(&mut self, processes: usize) {
        self.deadlines.resize_with(processes, Deadlines::default);
        self.alarms.make_room(processes);
    }

    #[inline(always)]
    fn find_next_time(&mut self) {
        let global = self.global.peek().map_or(Time::NEVER, |Reverse((time, _))| *time);
        let is_idle = self.due.in_order.is_empty();
        self.next_time = if is_idle { global.min(self.alarms.first_time()) } else { Time(0) };
    }
}

fn timer_job(process: &Process, id: TimerId, order: u64) -> Job {
    Job { phase: Phase::Timer, order, process: process.index, task: Task::Timer(id) }
}

#[cfg(test)]
proptest::proptest! {
    #[test]
    fn jobs_come_in_order(
        orders in proptest::collection::vec(proptest::option::weighted(0.6, 0..20u64), 0..99),
    ) {
        let (mut due, mut model) = (Due::default(), BinaryHeap::new());
        for job in orders.into_iter().map(|order| Some(Job { order: order?, ..Job::CALM })) {
            if let Some(job) = job {
                due.push(job);
                model.push(Reverse(job));
            } else {
                assert_eq!(due.pop().map(Reverse), model.pop());
            }
        }
    }
}
