//! A program in one run, behind the [`Protocol`] trait.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use itertools::Itertools;
use serde_json::json;

use super::batch::Batch;
use super::context::{self, Timers};
use super::conversation::Conversation;
use super::pool::Program;
use super::record::{Record, State};
use super::reply::{Action, Ending};
use crate::lanes::{Context, Pid, Property, Protocol};
use crate::prefs::{Prefs, ProgramLimits as Limits, Vars};

pub(super) struct Run {
    pub program: Arc<Program>,
    limits: Limits,
    /// What the properties remember.
    pub memory: RefCell<Arc<str>>,
    /// The places of the state's fields that they have read.
    pub watched: RefCell<BTreeSet<usize>>,
    batch: RefCell<Batch>,
    /// Whether a message has lately been new to the memo, so that a batch is worth making.
    is_learning: Cell<bool>,
    /// An error from where the engine takes none. The next handler reports it.
    failure: Cell<Option<String>>,
}

impl Run {
    pub fn begin(program: &Arc<Program>, prefs: &Prefs) -> Rc<Self> {
        let (program, limits) = (program.clone(), Limits::of(prefs));
        let memory = program.declared.first_memory.clone().into();
        let (watched, batch, is_learning, failure) = Default::default();
        Rc::new(Self { program, limits, memory, watched, batch, is_learning, failure })
    }

    pub fn configure(self: &Rc<Self>, vars: &mut Vars) -> Programmed {
        let values = self.program.declared.declaration.values(vars);
        let values = values.iter().map(|(name, value)| format!("\"{name}\":{}", json!(value)));
        Programmed { run: self.clone(), vars: format!("{{{}}}", values.format(",")) }
    }

    pub fn converse<'a>(&'a self, handler: &'a str) -> Conversation<'a> {
        Conversation::new(&self.program, self.limits, handler)
    }
}

/// A program, with one profile of values for its variables.
pub(super) struct Programmed {
    pub run: Rc<Run>,
    /// Those values, as an object.
    pub vars: String,
}

/// What a call has besides a process and its state.
#[derive(Clone, Copy)]
enum Given<'a> {
    /// Members of the object, each after a comma.
    Members(&'a str),
    /// A timer, or a message with its sender.
    Fields(Option<Pid>, &'a Record),
}

impl Programmed {
    fn call(&self, handler: &str, pid: Pid, state: &State, given: Given) -> String {
        let (mut line, mut number) = (String::with_capacity(160), itoa::Buffer::new());
        line.extend([r#"{"call":""#, handler, r#"","pid":"#, number.format(pid.0)]);
        line.extend([r#","vars":"#, &self.vars, r#","state":"#]);
        self.run.program.declared.record_of(state).write(&mut line);
        match given {
            Given::Members(members) => line.push_str(members),
            Given::Fields(from, record) => {
                from.inspect(|from| line.extend([r#","from":"#, number.format(from.0)]));
                line.push_str(r#","fields":"#);
                record.write(&mut line);
            }
        }
        line + "}"
    }

    /// Returns whether the call was new to the memo.
    fn handle(
        &self,
        state: &mut State,
        ctx: &mut Context<Self>,
        handler: &str,
        given: Given,
    ) -> bool {
        let call = self.call(handler, ctx.pid(), state, given);
        let mut timers = Timers { kept: &state.timers, set: Vec::new() };
        let mut conversation = self.run.converse(handler);
        let perform = &mut |action: &Action| context::perform(ctx, &mut timers, action);
        let ended = conversation.hold(call, perform, "`state`", |ending| match ending {
            Ending::State(record, numbers) => Some((record.clone(), numbers.clone())),
            _ => None,
        });
        let next = ended.and_then(|(record, numbers)| {
            let timers: Option<_> = numbers.iter().map(|number| timers.get(*number)).collect();
            let stray = || conversation.locate("the state names a timer that was never set");
            Ok(State { record: Some(record), timers: timers.ok_or_else(stray)? })
        });
        match self.run.failure.take().map_or(next, Err) {
            Ok(next) => *state = next,
            Err(reason) => ctx.fail(reason),
        }
        conversation.was_new
    }

    fn handle_optional(
        &self,
        state: &mut State,
        ctx: &mut Context<Self>,
        handler: &str,
        members: &str,
    ) {
        let declared = &self.run.program.declared;
        state.record.get_or_insert_with(|| declared.first_state.clone());
        if declared.declaration.defines(handler) {
            self.handle(state, ctx, handler, Given::Members(members));
        } else if let Some(reason) = self.run.failure.take() {
            ctx.fail(reason);
        }
    }
}

impl Protocol for Programmed {
    type State = State;
    type Message = Record;
    type Timer = Record;

    const PREVIEWS: bool = true;
    const PROPERTIES_SHARE: bool = true;

    fn on_activate(&self, state: &mut State, ctx: &mut Context<Self>) {
        self.handle_optional(state, ctx, "on_activate", "");
    }

    fn on_start(&self, state: &mut State, ctx: &mut Context<Self>) {
        self.handle_optional(state, ctx, "on_start", "");
    }

    fn on_request(&self, state: &mut State, ctx: &mut Context<Self>, name: &str, argument: &str) {
        let members = format!(r#","argument":{}"#, json!(argument));
        self.handle(state, ctx, &format!("on_request.{name}"), Given::Members(&members));
    }

    fn on_message(&self, state: &mut State, ctx: &mut Context<Self>, from: Pid, message: Record) {
        let Run { program, limits, batch, is_learning, .. } = &*self.run;
        batch.borrow_mut().send(program, *limits);
        if self.handle(state, ctx, &message.kind.handler, Given::Fields(Some(from), &message)) {
            is_learning.set(true);
        }
    }

    fn on_timer(&self, state: &mut State, ctx: &mut Context<Self>, timer: Record) {
        self.handle(state, ctx, &timer.kind.handler, Given::Fields(None, &timer));
    }

    fn on_recover(&self, state: &mut State, ctx: &mut Context<Self>) {
        self.handle_optional(state, ctx, "on_recover", "");
    }

    fn on_round(&self, state: &mut State, ctx: &mut Context<Self>, round: u64) {
        self.handle_optional(state, ctx, "on_round", &format!(r#","round":{round}"#));
    }

    fn on_link(&self, state: &mut State, ctx: &mut Context<Self>, neighbour: Pid, is_up: bool) {
        let members = format!(r#","neighbour":{},"is_up":{is_up}"#, neighbour.0);
        self.handle_optional(state, ctx, "on_link", &members);
    }

    fn wants_preview(&self) -> bool {
        self.run.is_learning.take() && self.run.program.takes_batches.load(Relaxed)
    }

    fn preview(&self, state: &State, ctx: &mut Context<Self>, from: Pid, message: &Record) {
        let Run { program, limits, batch, is_learning, .. } = &*self.run;
        let (handler, timers) = (&message.kind.handler, &mut Timers { kept: &[], set: Vec::new() });
        let call = self.call(handler, ctx.pid(), state, Given::Fields(Some(from), message));
        let answer = &mut |question: &Action| context::perform(ctx, timers, question);
        if batch.borrow_mut().add((program, *limits), handler, call, answer) {
            is_learning.set(true);
        }
    }

    fn stable(&self, state: State) -> State {
        let declared = &self.run.program.declared;
        let (Some(old), first) = (&state.record, &declared.first_state) else { return state };
        let value = |(place, name): (usize, &String)| {
            let source = if declared.declaration.stable.contains(name) { old } else { first };
            source.values[place].clone()
        };
        let values = first.kind.names().enumerate().map(value).collect();
        let mut record = Record { kind: first.kind.clone(), values };
        let timers = record.renumber_timers().iter().map(|it| state.timers[*it as usize]).collect();
        State { record: Some(record), timers }
    }

    fn properties(&self) -> Vec<Property<Self>> {
        let (run, declaration) = (self.run.clone(), &self.run.program.declared.declaration);
        declaration.properties(move |nth, one, view| run.test(nth, one, view))
    }

    fn survives(&self, processes: usize) -> usize {
        if !self.run.program.declared.declaration.defines("survives") {
            return processes - 1;
        }
        let call = format!(r#"{{"call":"survives","processes":{processes},"vars":{}}}"#, self.vars);
        let refuse = &mut |action: &Action| Err(format!("`survives` has no `{}`", action.name));
        let count = self.run.converse("survives").hold(call, refuse, "`survives`", |ending| {
            if let Ending::Survives(count) = ending { Some(*count) } else { None }
        });
        let count = count.map_err(|reason| self.run.failure.set(Some(reason)));
        count.map_or(processes - 1, |count| count.min(processes as u64) as usize)
    }

    fn weight(message: &Record) -> usize {
        message.bytes()
    }

    fn timer_weight(timer: &Record) -> usize {
        timer.bytes()
    }
}
