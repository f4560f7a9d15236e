//! A script in one run, behind the [`Protocol`] trait.

use std::cell::Cell;
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use mlua::{Table, Value};

use super::outputs::for_judge;
use super::payload::Payload;
use super::types::{Machine, Program, Run, Scripted};
use crate::lanes::{Context, Member, Pid, Property, Protocol, Verdict, View};
use crate::prefs::{Prefs, Vars};
use crate::script::sandbox::{Data, Limits, Push};
use crate::value::{self, Record};

impl Drop for Run {
    fn drop(&mut self) {
        self.machine.give_back();
    }
}

impl Run {
    pub fn begin(program: &Arc<Program>, prefs: &Prefs) -> Result<Rc<Self>, String> {
        let machine = Machine::take(program, Limits::of(prefs))?;
        machine.bridge.profiles.take();
        let processes = machine.sandbox.table()?;
        machine.sandbox.call::<()>(("begin", &processes, &machine.file))?;
        Ok(Rc::new(Self { machine, processes, failure: Cell::new(None) }))
    }

    pub fn configure(self: &Rc<Self>, vars: &mut Vars) -> Scripted {
        let values = self.machine.program.declaration.values(vars).into_iter();
        let mut profiles = self.machine.bridge.profiles.borrow_mut();
        profiles.push(Data::record(values.map(|(name, it)| (name, Data::from(&it))).collect()));
        Scripted { run: self.clone(), profile: profiles.len() - 1 }
    }

    fn test(
        &self,
        place: usize,
        acted: Option<&Member<Scripted>>,
        view: &View<Scripted>,
    ) -> Verdict {
        let Machine { program, sandbox, bridge, .. } = &*self.machine;
        let arguments = ("test", place + 1, acted.map(|one| one.pid.0));
        let has_returned = bridge.view.lend(&mut &*view, || sandbox.call(arguments));
        if let Some(reason) = bridge.violation.take() {
            return Err(reason);
        }
        match has_returned {
            Ok(false) => {}
            Ok(true) => view.fail(program.script.locate(
                program.declaration.properties[place].place.clone(),
                "a property returned a value; say what must hold with `expect(condition, reason)`",
            )),
            Err(error) => view.fail(error),
        }
        Ok(())
    }
}

/// Where to find a process's state, which stays in the interpreter.
#[derive(Default)]
pub(super) struct State(Option<(Rc<Run>, Pid)>);

impl Scripted {
    #[inline]
    fn handle(
        &self,
        state: &mut State,
        ctx: &mut Context<Self>,
        handler: impl Push,
        arguments: impl Push,
    ) {
        let run = &self.run;
        let (_, pid) = state.0.get_or_insert_with(|| (run.clone(), ctx.pid()));
        let Machine { sandbox, bridge, handle, .. } = &*run.machine;
        let call = (handle, (handler, pid.0, self.profile), arguments);
        let outcome = match run.failure.take() {
            Some(error) => Err(error),
            None => bridge.context.lend(ctx, || sandbox.call_fast(sandbox.limits, call)),
        };
        outcome.unwrap_or_else(|error| ctx.fail(error));
    }
}

impl Protocol for Scripted {
    type State = State;
    type Message = Payload;
    type Timer = Payload;

    const PROPERTIES_SHARE: bool = true;

    fn on_activate(&self, state: &mut State, ctx: &mut Context<Self>) {
        self.handle(state, ctx, "on_activate", ());
    }

    fn on_start(&self, state: &mut State, ctx: &mut Context<Self>) {
        self.handle(state, ctx, "on_start", ());
    }

    fn on_request(&self, state: &mut State, ctx: &mut Context<Self>, name: &str, argument: &str) {
        self.handle(state, ctx, format!("on_request.{name}"), argument);
    }

    fn on_message(&self, state: &mut State, ctx: &mut Context<Self>, from: Pid, message: Payload) {
        self.handle(state, ctx, &message.shape.handler, (from.0, &message));
    }

    fn on_timer(&self, state: &mut State, ctx: &mut Context<Self>, timer: Payload) {
        self.handle(state, ctx, &timer.shape.handler, &timer);
    }

    fn on_round(&self, state: &mut State, ctx: &mut Context<Self>, round: u64) {
        self.handle(state, ctx, "on_round", round);
    }

    fn on_link(&self, state: &mut State, ctx: &mut Context<Self>, neighbour: Pid, is_up: bool) {
        self.handle(state, ctx, "on_link", (neighbour.0, is_up));
    }

    fn on_output(&self, state: &mut State, ctx: &mut Context<Self>, output: &dyn value::Data) {
        match for_judge(&self.run.machine.program.declaration.kinds.outputs, output) {
            Ok((handler, fields)) => self.handle(state, ctx, handler, fields),
            Err(reason) => ctx.fail(reason),
        }
    }

    fn on_recover(&self, state: &mut State, ctx: &mut Context<Self>) {
        self.handle(state, ctx, "on_recover", ());
    }

    fn stable(&self, state: State) -> State {
        if let Some((run, pid)) = &state.0
            && let Err(error) = run.machine.sandbox.call::<()>(("reboot", pid.0))
        {
            run.failure.set(Some(error));
        }
        state
    }

    fn properties(&self) -> Vec<Property<Self>> {
        let (run, declaration) = (self.run.clone(), &self.run.machine.program.declaration);
        declaration.properties(move |place, acted, view| run.test(place, acted, view))
    }

    fn survives(&self, processes: usize) -> usize {
        let Machine { program, sandbox, .. } = &*self.run.machine;
        let ask = || sandbox.call(("survivors", processes, self.profile));
        let count = program.declaration.defines("survives").then(ask);
        let count = count.transpose().map_err(|error| self.run.failure.set(Some(error)));
        count.ok().flatten().unwrap_or(processes - 1).min(processes)
    }

    fn weight(message: &Payload) -> usize {
        message.bytes
    }

    fn timer_weight(timer: &Payload) -> usize {
        timer.bytes
    }
}

impl State {
    /// It runs no Lua, so that looking at a state cannot change a run.
    fn fields(&self) -> Vec<(String, Data)> {
        let sketch = |(run, pid): &(Rc<Run>, Pid)| {
            let copy: Table = run.processes.raw_get(pid.0).ok()?;
            Data::sketch(&copy.raw_get::<Value>("state").ok()?).ok()
        };
        let state = self.0.as_ref().and_then(sketch);
        let entries = state.as_ref().and_then(Data::entries).into_iter().flatten();
        entries.map(|(name, data)| (name.text().unwrap_or("?").to_owned(), data.clone())).collect()
    }
}

impl value::Data for State {
    fn value(&self) -> value::Value {
        let fields =
            self.fields().into_iter().map(|(name, data)| (name.into(), data.value())).collect();
        value::Value::Record(Record { kind: "State".into(), is_variant: false, fields })
    }

    fn kind(&self) -> Option<&str> {
        Some("State")
    }

    /// It counts towards the limit on Lua's memory instead.
    fn bytes(&self) -> Option<usize> {
        Some(0)
    }
}

impl fmt::Debug for State {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut shown = f.debug_struct("State");
        for (name, data) in self.fields() {
            shown.field(&name, &data);
        }
        shown.finish()
    }
}
