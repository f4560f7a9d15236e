//! When and where a scenario's events happen.

use super::agenda::{Job, Phase, Task};
use super::engine::{Engine, World};
use super::event::{Action, Event, When};
use super::queue::JOB_BYTES;
use super::run::Run;
use crate::protocol::{Life, LocalTime, MessageId, Time};

impl World {
    /// Schedules the first occurrence of each event on each of its processes.
    pub fn schedule_events(&mut self, events: &[Event]) {
        for (index, event) in events.iter().enumerate() {
            let (phase, order) = (first_phase(&events[index..]), index as u64);
            let jobs = match event.at {
                When::Global(_)
                    if event.action.is_shared_in(&self.system) || is_passed_on(event) =>
                {
                    1
                }
                _ if event.on.is_empty() => self.processes.len(),
                _ => event.on.len(),
            };
            for place in 0..jobs {
                if self.engine.queue.halt.is_some() {
                    return;
                }
                let process =
                    event.on.get(place).map_or(place, |pid| self.system.roster.known(*pid));
                if matches!(event.action, Action::Join) {
                    self.processes[process].life = Life::Absent;
                }
                self.schedule(event, Job { phase, order, process, task: Task::Event(0) }, 0);
            }
        }
    }

    fn schedule(&mut self, event: &Event, job: Job, nth: i64) {
        let (process, job) = (&self.processes[job.process], Job { task: Task::Event(nth), ..job });
        let Engine { queue, triggers, .. } = &mut self.engine;
        let (now, agenda) = (queue.now, &mut queue.agenda);
        match (&event.at, event.occurrence(nth)) {
            (When::Global(_), Some(time)) => agenda.schedule_global(now, Time(time), job),
            (When::Local(_), Some(time)) => {
                agenda.schedule_local(now, process, LocalTime(time), job)
            }
            (When::Lamport(time), _) if nth == 0 => {
                triggers.await_lamport(*time, job, process, agenda)
            }
            (When::Vector(time), _) if nth == 0 => {
                triggers.await_vector(time.clone(), job, process, agenda)
            }
            _ => return,
        }
        queue.reserve(JOB_BYTES);
    }
}

impl Run {
    /// The `nth` occurrence of an event, on one process.
    pub fn run_event(&mut self, job: Job, nth: i64) {
        let setup = self.setup.clone();
        let event = &setup.scenario().events[job.order as usize];
        let Self { world, hosts, happened, .. } = self;
        let (now, is_shared) = (world.engine.queue.now, event.action.is_shared_in(&world.system));
        if !is_shared && is_passed_on(event) && job.process + 1 < world.processes.len() {
            world.engine.queue.schedule(now, Job { process: job.process + 1, ..job });
        }
        if world.system.settings.is_calm(now) {
            return;
        }
        // The first process whose clock gets there sets off what is shared.
        let happened = is_shared.then(|| happened.entry(job.order).or_default());
        if let Action::Deliver { from, nth: number, to } = event.action
            && happened.as_deref() == Some(&nth)
            && !world.deliver(hosts, MessageId { from, nth: number }, to)
        {
            return world.engine.queue.schedule(now, job);
        }
        if job.process == 0 || !is_passed_on(event) {
            world.schedule(event, job, nth + 1);
        }
        if !matches!(event.action, Action::Caption(_)) {
            world.engine.recorder.last_event = now;
        }
        match happened {
            None => self.act_on_process(job.process, &event.action),
            Some(happened) if *happened == nth => {
                *happened += 1;
                self.act_on_simulation(&event.action);
            }
            Some(_) => {}
        }
        // An event for all of very many processes may give each something as large as their number.
        if nth == 0 && job.process >= 256 && job.process.is_power_of_two() {
            self.weigh(job.process);
        }
    }
}

/// Whether each process passes an event on to the next, so that it takes one job and not a million.
fn is_passed_on(event: &Event) -> bool {
    event.on.is_empty()
        && matches!(event.at, When::Global(_))
        && !matches!(event.action, Action::Join)
}

/// The phase of the first of `events`. A Seed takes that of the event that it stands before.
fn first_phase(events: &[Event]) -> Phase {
    let mut same_time = events.iter().take_while(|event| event.at == events[0].at);
    let seeded = same_time.find(|event| !matches!(event.action, Action::Seed(_)));
    seeded.map_or(Phase::Request, |event| event.action.phase())
}
