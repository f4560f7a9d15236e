//! A program for a search of all runs. Its states are texts, and so are copied and compared as such.

use std::rc::Rc;
use std::sync::Arc;

use super::record::{Record, State};
use super::run::{Programmed, Run};
use crate::lanes::{Case, Description, Erased, Finding, Saved, Stepper, System, Typed, cast};
use crate::value::{Data, Value};

pub(super) struct ProgramStepper {
    run: Rc<Run>,
    typed: Typed<Programmed>,
}

impl ProgramStepper {
    pub fn new(run: Rc<Run>, system: &System, protocol: usize) -> Self {
        let name = &run.program.declared.declaration.name;
        let typed = Typed::new(&|vars| run.configure(vars), system, name, protocol);
        Self { typed, run }
    }
}

impl Stepper for ProgramStepper {
    fn typed(&mut self) -> &mut dyn Erased {
        &mut self.typed
    }

    fn load(&mut self, index: usize, saved: &Saved) -> bool {
        self.typed.states[index].clone_from(cast(&**saved));
        true
    }

    fn describe(&mut self, index: usize, out: &mut Description) -> Result<(), String> {
        let state = &self.typed.states[index];
        let values = &self.run.program.declared.record_of(state).values;
        values.iter().for_each(|value| out.text(0, value.as_bytes()));
        state.timers.iter().for_each(|id| out.timer(1, *id));
        Ok(())
    }

    fn save(&mut self, index: usize) -> Saved {
        Rc::new(self.typed.states[index].clone())
    }

    fn value(&mut self, _: usize, saved: &Saved) -> Value {
        cast::<State>(&**saved).value()
    }

    fn describe_payload(&self, payload: &dyn Data, out: &mut Description) {
        let Record { kind, values } = cast(payload);
        out.text(0, kind.handler.as_bytes());
        values.iter().for_each(|value| out.text(1, value.as_bytes()));
    }

    fn test(&mut self, case: &Case) -> Result<Finding, String> {
        case.states.iter().enumerate().for_each(|(index, saved)| _ = self.load(index, saved));
        self.run.memory.replace(cast::<Arc<str>>(&**case.memory).clone());
        let watched = self.run.watched.borrow().len();
        let finding = case.test(&mut self.typed);
        Ok(Finding { watches_more: self.run.watched.borrow().len() > watched, ..finding })
    }

    fn save_memory(&mut self, out: &mut Description) -> Result<Saved, String> {
        let memory = self.run.memory.borrow().clone();
        out.text(0, memory.as_bytes());
        Ok(Rc::new(memory))
    }

    fn describe_watched(&mut self, _: usize, saved: &Saved, out: &mut Description) -> bool {
        let values = &self.run.program.declared.record_of(cast(&**saved)).values;
        self.run.watched.borrow().iter().for_each(|place| out.text(0, values[*place].as_bytes()));
        true
    }
}
