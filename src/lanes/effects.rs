//! Carries out what a handler does, other than sending and setting timers.

use std::rc::Rc;

use super::agenda::{Job, Phase, Task};
use super::engine::{Engine, Handover};
use super::trace::What;
use crate::protocol::{Effect, Millis, Pid, Process, Role, System, Untyped};
use crate::value::Data;

impl Engine {
    /// For a handler that runs in a role of the protocol with this index.
    #[inline(never)]
    pub fn apply(
        &mut self,
        system: &System,
        process: &mut Process,
        (protocol, role): (usize, Role),
        effect: Untyped,
    ) {
        let Self { queue, recorder, triggers, .. } = self;
        match effect {
            Effect::Cancel(Some(id)) => queue.cancel_timer(process.index, id, protocol),
            Effect::Cancel(None) => queue.cancel_timers(process.index, Some((protocol, role))),
            Effect::Clock(was) => self.clock_was_set(process, was),
            Effect::Tick => {
                recorder.tick(queue, process);
                triggers.review(process, &mut queue.agenda);
            }
            Effect::Mark(neighbour, is_marked) => self.note_mark(process, neighbour, is_marked),
            Effect::Output(output) => self.output(system, process, protocol, output),
            Effect::Request(text) => self.hand_over(process, Handover::Request(text)),
            Effect::Log(line) => recorder.log(queue, process, line),
            Effect::Status(status) => recorder.status(queue, process, &status),
            Effect::Tally(name) => self.tally(process, &name),
            Effect::Crash(duration) => self.crash_for(system, process, duration),
            Effect::Fail(reason) => queue.halt(Some(process.pid), reason),
        }
    }

    pub fn note_mark(&mut self, process: &Process, neighbour: Pid, is_marked: bool) {
        self.recorder.record(&self.queue, Some(process), |_| What::Marked { neighbour, is_marked });
    }

    fn output(
        &mut self,
        system: &System,
        process: &Process,
        protocol: usize,
        output: Rc<dyn Data>,
    ) {
        self.recorder.record(&self.queue, Some(process), |_| What::Output(output.clone()));
        if system.judged.is_some_and(|judged| judged.protocol == protocol) {
            self.hand_over(process, Handover::Output(output));
        }
    }

    fn hand_over(&mut self, process: &Process, handover: Handover) {
        self.handovers.push_back((process.index, handover));
        self.queue.schedule(self.queue.now, Job { task: Task::HandOver, ..Job::CALM });
    }

    pub fn tally(&mut self, process: &Process, name: &str) {
        self.notify(process, || name);
        self.recorder.tally(&mut self.queue, name);
    }

    fn crash_for(&mut self, system: &System, process: &mut Process, duration: Option<Millis>) {
        self.crash(system, process);
        let task = Task::Wake(process.crashes);
        let job = Job { phase: Phase::Return, order: u64::MAX, process: process.index, task };
        let duration = duration.filter(|_| !system.settings.manual);
        duration.inspect(|duration| self.queue.schedule(self.queue.now + *duration, job));
    }
}
