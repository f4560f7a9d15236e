//! Termination detection: the root learns that a computation which spreads from it has ended.
//!
//! After Dijkstra and Scholten, "Termination Detection for Diffusing Computations" (1980). Every
//! message is answered by a signal. That for the message which engaged a process comes last, so the
//! engaged processes form a tree, and the root is the last to leave it.

use serde::Serialize;

use super::faults::{AT_MOST_ONCE, RELIABLE};
use crate::lanes::{Context, Definition, Member, Millis, Pid, Property, Protocol, require};

pub fn definition() -> Definition {
    Definition::new("dijkstra-scholten", "Detects that a computation has ended", |vars| Detector {
        jobs: vars.int("jobs", 12).min(1).max(u32::MAX).about("Jobs that a Start brings") as u64,
        work: vars.millis("work", 1000).about("Time that a job takes"),
    })
    .main_fields(&["parent", "deficit", "jobs"])
}

struct Detector {
    jobs: u64,
    work: Millis,
}

#[derive(Debug, Default, Serialize)]
struct State {
    /// Who engaged it. The root, which the environment engages, has itself here.
    parent: Option<Pid>,
    /// Its messages that have had no signal yet.
    deficit: u64,
    /// It is active while it has any.
    jobs: u64,
}

#[derive(Clone, Debug, Serialize)]
enum Message {
    Work { jobs: u64 },
    Signal,
}

#[derive(Clone, Debug, Serialize)]
struct JobDone;

impl Protocol for Detector {
    type State = State;
    type Message = Message;
    type Timer = JobDone;

    fn on_start(&self, state: &mut State, ctx: &mut Context<Self>) {
        if ctx.index() > 0 {
            return ctx.log("only the lowest PID, the root, can be started");
        }
        state.parent = Some(ctx.pid());
        self.take_on(state, ctx, self.jobs);
    }

    fn on_message(&self, state: &mut State, ctx: &mut Context<Self>, from: Pid, message: Message) {
        match message {
            Message::Work { jobs } => {
                if state.parent.is_some() {
                    ctx.send(from, Message::Signal);
                } else {
                    state.parent = Some(from);
                    ctx.mark(from);
                }
                self.take_on(state, ctx, jobs);
            }
            Message::Signal => {
                state.deficit = state.deficit.saturating_sub(1);
                state.leave_if_idle(ctx);
            }
        }
    }

    /// The computation: a process does one job, and gives each half of the rest to some neighbour.
    fn on_timer(&self, state: &mut State, ctx: &mut Context<Self>, _: JobDone) {
        let rest = std::mem::take(&mut state.jobs).saturating_sub(1);
        ctx.status("passive");
        for jobs in [rest.div_ceil(2), rest / 2].into_iter().filter(|jobs| *jobs > 0) {
            let to = ctx.random_other().unwrap_or(ctx.pid());
            ctx.send(to, Message::Work { jobs });
            state.deficit += 1;
        }
        state.leave_if_idle(ctx);
    }

    fn on_recover(&self, state: &mut State, ctx: &mut Context<Self>) {
        if state.jobs > 0 {
            ctx.cancel_timers();
            ctx.set_timer(self.work, JobDone);
        }
    }

    fn survives(&self, _: usize) -> usize {
        0
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![never_early(), detected()]
    }
}

impl Detector {
    fn take_on(&self, state: &mut State, ctx: &mut Context<Self>, jobs: u64) {
        if state.jobs == 0 {
            ctx.status("active");
            ctx.set_timer(self.work, JobDone);
        }
        state.jobs += jobs;
    }
}

impl State {
    fn leave_if_idle(&mut self, ctx: &mut Context<Detector>) {
        match self.parent.take_if(|_| self.jobs == 0 && self.deficit == 0) {
            Some(parent) if parent == ctx.pid() => {
                ctx.status("terminated");
                ctx.tally("detect");
            }
            Some(parent) => {
                ctx.status("");
                ctx.unmark(parent);
                ctx.send(parent, Message::Signal);
            }
            None => {}
        }
    }
}

/// Nobody is active unless the root is engaged. Work that was still on its way shows as it arrives.
fn never_early() -> Property<Detector> {
    Property::<Detector>::always("no early detection", AT_MOST_ONCE, |one, view| {
        let root = view.pids()[0];
        let has_ended = view.member(root).is_some_and(|it| it.state.parent != Some(root));
        if has_ended && (one.pid == root || one.state.jobs > 0) {
            for Member { pid, state, .. } in view.members() {
                require!(state.jobs == 0, "{root} has announced the end, but {pid} is active");
            }
        }
        Ok(())
    })
}

fn detected() -> Property<Detector> {
    Property::<Detector>::finally("the end is detected", RELIABLE, |view| {
        for Member { pid, state, .. } in view.live() {
            require!(state.parent.is_none(), "{pid} is still engaged");
        }
        Ok(())
    })
}

#[cfg(test)]
pub(super) fn bugs() -> Vec<super::bug::Bug> {
    use super::bug::Bug;
    vec![
        // One signal is taken for all.
        Bug::new("no early detection", |_, state: &mut State| state.deficit = state.deficit.min(1)),
        // The last signal is not counted.
        Bug::new("the end is detected", |_, state: &mut State| {
            state.deficit += u64::from(state.deficit == 1);
        }),
    ]
}
