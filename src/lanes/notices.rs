//! What the simulation tells protocols by itself: a round begins, a link is cut or healed, or a
//! judge and its protocol have something for each other.
//!
//! Each call is a step of its own, and its job leaves the job for the next.

use super::agenda::{Job, Phase, Task};
use super::engine::{Handover, Held, World};
use super::event::{Action, split_request};
use super::host::Call;
use super::registry::{Definition, Needs};
use super::run::Run;
use super::trace::What;
use crate::protocol::{Life, Role, Settings};

impl Run {
    pub fn begin_round(&mut self) {
        let World { engine, .. } = &mut self.world;
        let now = engine.queue.now;
        engine.recorder.record(&engine.queue, None, |_| What::Round(now.round()));
        engine.queue.schedule(now + Settings::ROUND, Job::ROUND);
        if self.setup.protocols().iter().any(has_rounds) {
            // It comes after the last round's messages.
            let task = Task::OnRound;
            engine
                .queue
                .schedule(now, Job { phase: Phase::Timer, order: u64::MAX, process: 0, task });
        }
    }

    pub fn pass_round(&mut self, job: Job) {
        let World { processes, engine, .. } = &mut self.world;
        let now = engine.queue.now;
        if job.process + 1 < processes.len() {
            engine.queue.schedule(now, Job { process: job.process + 1, ..job });
        }
        self.tell_round(job.process, now.round());
    }

    pub fn tell_round(&mut self, index: usize, round: u64) {
        if self.world.engine.hold(index, || Held::Round(round)).is_none() {
            for protocol in 0..self.setup.protocols().len() {
                if has_rounds(&self.setup.protocols()[protocol]) {
                    self.tell_roles(index, protocol, || Call::Round(round));
                }
            }
        }
    }

    pub fn hand_over(&mut self) {
        let World { system, processes, engine } = &mut self.world;
        let (Some((index, handover)), Some(judged)) = (engine.handovers.pop_front(), system.judged)
        else {
            return;
        };
        let text = match handover {
            Handover::Request(text) => text,
            Handover::Output(output) => {
                return self.call(judged.judge, index, Role::Peer, Call::Output(&*output));
            }
        };
        let protocol = &self.setup.protocols()[judged.protocol];
        match protocol.check_request(split_request(&text).0) {
            Ok(()) => self.act_on_process(index, &Action::Request(protocol.name.clone(), text)),
            Err(reason) => engine.queue.halt(Some(processes[index].pid), reason),
        }
    }

    /// Has these processes told of the links that are not as they last heard.
    pub fn review_links(&mut self, indices: impl IntoIterator<Item = usize>) {
        if self.setup.protocols().iter().any(|protocol| protocol.watches_links) {
            indices.into_iter().for_each(|index| self.review_links_from(index, 0));
        }
    }

    /// The same for one process, from its `nth` neighbour on.
    fn review_links_from(&mut self, process: usize, nth: usize) {
        let degree = self.world.system.degree(process);
        if let Some(nth) = (nth..degree).find(|nth| self.untold(process, *nth).is_some()) {
            let queue = &mut self.world.engine.queue;
            queue.schedule(queue.now, Job { process, task: Task::OnLink(nth as u32), ..Job::CALM });
        }
    }

    pub fn tell_link(&mut self, index: usize, nth: usize) {
        let Some(protocol) = self.untold(index, nth) else {
            return self.review_links_from(index, nth);
        };
        let World { system, processes, engine } = &mut self.world;
        if engine.hold(index, || Held::Links).is_some() {
            return;
        }
        let key = (index, protocol, system.neighbour(index, nth));
        let is_up = self.told_down.remove(&key) || !self.told_down.insert(key);
        let neighbour = system.roster.pid(key.2);
        let link = |_: &_| What::Link { neighbour, is_up };
        engine.recorder.record(&engine.queue, Some(&processes[index]), link);
        self.tell_roles(index, protocol, || Call::Link(neighbour, is_up));
        self.review_links_from(index, nth);
    }

    /// The first protocol of a process that has yet to hear how its `nth` link stands.
    fn untold(&self, index: usize, nth: usize) -> Option<usize> {
        let World { system, processes, .. } = &self.world;
        let other = system.neighbour(index, nth);
        let is_down = system.cuts.is_down(index, other);
        self.setup.protocols().iter().enumerate().position(|(protocol, definition)| {
            definition.watches_links
                && processes[index].life == Life::Up
                && !system.roles(index, protocol).is_empty()
                && self.told_down.contains(&(index, protocol, other)) != is_down
        })
    }
}

fn has_rounds(protocol: &std::sync::Arc<Definition>) -> bool {
    protocol.needs.contains(Needs::ROUNDS)
}
