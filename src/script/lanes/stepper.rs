//! A script for a search of all runs: its states are saved and put back, and it is held to keeping
//! nothing outside them.

use std::rc::Rc;
use std::slice;

use super::payload::Payload;
use super::types::{Run, Scripted};
use crate::lanes::{
    Actions, Call, Case, Description, Erased, Finding, Input, Pid, Saved, Stepper, System, TimerId,
    Typed, cast,
};
use crate::script::sandbox::{Constant, Data, Heap, Part, Sandbox};
use crate::value::{self, Data as _};

pub(super) struct ScriptStepper {
    heap: Heap,
    processes: Vec<FileCopy>,
    /// All that the properties can remember.
    memory: Memory,
    /// The fields of the state that they have read, unless they have read it whole.
    watched: Option<Vec<String>>,
    scratch: Description,
    typed: Typed<Scripted>,
    run: Rc<Run>,
}

/// One process's copy of the file.
struct FileCopy {
    pid: Pid,
    state: Memory,
    first: Description,
    /// All else that its handlers can reach, as it must stay.
    outside: Vec<(Part, Description)>,
}

struct Memory {
    parts: Vec<Part>,
    /// What they hold now. It is empty if that is not known.
    now: Description,
}

impl Memory {
    fn new(parts: Vec<Part>) -> Self {
        Self { parts, now: Description::default() }
    }

    fn describe(&mut self, heap: &mut Heap) -> Result<&Description, String> {
        self.now.clear();
        heap.write(&self.parts, None, &mut self.now).inspect_err(|_| self.now.clear())?;
        Ok(&self.now)
    }

    fn load(&mut self, heap: &mut Heap, wanted: &Description) {
        if self.now != *wanted {
            heap.read(&self.parts, wanted);
            self.now.copy(wanted);
        }
    }
}

impl ScriptStepper {
    pub fn new(run: Rc<Run>, system: &System, protocol: usize) -> Result<Self, String> {
        let (sandbox, name) = (&run.machine.sandbox, &run.machine.program.declaration.name);
        let typed = Typed::new(&|vars| run.configure(vars), system, name, protocol);
        let mut heap = Heap::new(sandbox).map_err(|error| error.to_string())?;
        let mut processes = Vec::new();
        for (index, &pid) in system.roster.pids.iter().enumerate() {
            let (copy, roots): (Constant, Constant) =
                sandbox.call(("open", pid.0, index + 1, system.profile(index)))?;
            let mut outside = Vec::new();
            for part in heap.fix(&roots)? {
                let mut fixed = Description::default();
                heap.write(slice::from_ref(&part), None, &mut fixed)?;
                outside.push((part, fixed));
            }
            let mut state = Memory::new(vec![heap.field(&copy, "state")]);
            let first = state.describe(&mut heap)?.clone();
            processes.push(FileCopy { pid, state, first, outside });
        }
        let memory = Memory::new(heap.fix(&sandbox.call("open_properties")?)?);
        let (watched, scratch) = (Some(Vec::new()), Description::default());
        Ok(Self { heap, processes, memory, watched, scratch, typed, run })
    }

    fn sandbox(&self) -> &Sandbox {
        &self.run.machine.sandbox
    }
}

impl Stepper for ScriptStepper {
    fn typed(&mut self) -> &mut dyn Erased {
        &mut self.typed
    }

    fn load(&mut self, index: usize, saved: &Saved) -> bool {
        self.processes[index].state.load(&mut self.heap, cast(&**saved));
        true
    }

    fn handle(
        &mut self,
        call: Call,
        input: Input<&dyn value::Data, &dyn value::Data>,
        out: &mut Actions,
    ) {
        self.processes[call.process.index].state.now.clear();
        self.typed.handle(call, input, out);
    }

    fn forget(&mut self, _: &System, index: usize) -> Result<(), String> {
        let pid = self.processes[index].pid.0;
        let old: mlua::Table = self.sandbox().call(("state", pid))?;
        let FileCopy { state, first, .. } = &mut self.processes[index];
        self.heap.read(&state.parts, first);
        state.now.clear();
        self.sandbox().call(("keep_stable", pid, old))
    }

    fn describe(&mut self, index: usize, out: &mut Description) -> Result<(), String> {
        let (FileCopy { state, outside, .. }, now) =
            (&mut self.processes[index], &mut self.scratch);
        for (part, fixed) in outside {
            now.clear();
            if self.heap.write(slice::from_ref(part), None, now).is_err() || now != fixed {
                return Err(match &*part.name {
                    "require" => "loads a module; `require` it at the top of the file".into(),
                    name => {
                        format!("changes `{name}`, which is memory outside `state`; move it there")
                    }
                });
            }
        }
        out.copy(state.describe(&mut self.heap)?);
        Ok(())
    }

    fn save(&mut self, index: usize) -> Saved {
        Rc::new(self.processes[index].state.now.clone())
    }

    fn value(&mut self, index: usize, saved: &Saved) -> value::Value {
        self.load(index, saved);
        self.typed.states[index].value()
    }

    fn describe_payload(&self, payload: &dyn value::Data, out: &mut Description) {
        let Payload { shape, values, .. } = cast(payload);
        out.text(0, shape.kind.handler.as_bytes());
        values.iter().for_each(|value| describe_data(value, out));
    }

    fn test(&mut self, case: &Case) -> Result<Finding, String> {
        case.states.iter().enumerate().for_each(|(index, saved)| _ = self.load(index, saved));
        self.memory.load(&mut self.heap, cast(&**case.memory));
        self.memory.now.clear();
        self.sandbox().call::<()>("watch")?;
        let finding = case.test(&mut self.typed);
        let watched = self.sandbox().call("watched")?;
        let watches_more = std::mem::replace(&mut self.watched, watched) != self.watched;
        Ok(Finding { watches_more, ..finding })
    }

    fn save_memory(&mut self, out: &mut Description) -> Result<Saved, String> {
        out.copy(self.memory.describe(&mut self.heap)?);
        Ok(Rc::new(out.clone()))
    }

    fn describe_watched(&mut self, index: usize, saved: &Saved, out: &mut Description) -> bool {
        self.watched.is_some() && {
            self.load(index, saved);
            let parts = &self.processes[index].state.parts;
            self.heap.write(parts, self.watched.as_deref(), out).is_ok()
        }
    }
}

fn describe_data(data: &Data, out: &mut Description) {
    match data {
        Data::Nil | Data::Gap(_) => out.number(1, 0),
        Data::Bool(flag) => out.number(2, (*flag).into()),
        Data::Int(number) => out.number(3, *number as u64),
        Data::Float(number) => out.number(4, number.to_bits()),
        Data::Text(text) => match TimerId::from_text(text) {
            Some(id) => out.timer(5, id),
            None => out.text(6, text),
        },
        Data::Table(entries) => {
            out.number(7, entries.len() as u64);
            entries
                .iter()
                .flat_map(|(key, item)| [key, item])
                .for_each(|it| describe_data(it, out));
        }
    }
}
