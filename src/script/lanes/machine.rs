//! An interpreter that is set up for one protocol.
//!
//! That takes longer than a short run does, and `check` makes thousands of those, so a thread uses
//! its interpreters again. Nothing can carry over: a script reaches only its own copies of the
//! file, which each run makes anew, and tables that are read-only.

use std::any::Any;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use mlua::Function;

use super::bridge::{Bridge, Profiled};
use super::context;
use crate::script::declaration::Declaration;
use crate::script::sandbox::{Builtin, Constant, Limits, Sandbox, Script};

pub(super) static RUNTIME: Builtin = Builtin::new(include_str!("runtime.lua"));

const MAX_SPARES: usize = 8;

thread_local! {
    static SPARES: RefCell<VecDeque<Rc<dyn Any>>> = const { RefCell::new(VecDeque::new()) };
}

/// A script, and what reading it has shown.
pub(super) struct Program {
    pub script: Arc<Script>,
    pub declaration: Declaration,
    pub has_on_link: bool,
    pub has_survives: bool,
}

pub(super) struct Machine<P> {
    pub program: Arc<Program>,
    pub sandbox: Sandbox,
    pub bridge: Rc<Bridge<P>>,
    pub file: Function,
    /// The runtime's function that calls a handler.
    pub handle: Constant,
}

impl<P: Profiled> Machine<P> {
    /// One that no other run is using.
    pub fn take(program: &Arc<Program>, limits: Limits) -> Result<Rc<Self>, String> {
        let fits =
            |spare: &Self| Arc::ptr_eq(&spare.program, program) && spare.sandbox.limits == limits;
        let spare = SPARES.with_borrow_mut(|spares| {
            let place = spares.iter().position(|spare| spare.downcast_ref().is_some_and(fits))?;
            spares.remove(place)?.downcast().ok()
        });
        spare.map_or_else(|| Self::new(program, limits).map(Rc::new), Ok)
    }

    /// Offers it to a later run, unless it holds much memory.
    pub fn give_back(self: &Rc<Self>) {
        if self.sandbox.is_light() {
            // A thread that is ending has no use for it.
            let _ = SPARES.try_with(|spares| {
                let mut spares = spares.borrow_mut();
                spares.push_front(self.clone());
                spares.truncate(MAX_SPARES);
            });
        }
    }

    fn new(program: &Arc<Program>, limits: Limits) -> Result<Self, String> {
        let (bridge, declared) = (Rc::new(Bridge::default()), &program.declaration);
        let sandbox = Sandbox::new(limits, &RUNTIME, |lua, host| {
            context::offer(
                lua,
                host,
                &bridge,
                [&declared.messages, &declared.timers, &declared.outputs],
            )
        })?;
        let file = sandbox.load(&program.script)?;
        let handle = sandbox.call("handler")?;
        Ok(Self { program: program.clone(), sandbox, bridge, file, handle })
    }
}
