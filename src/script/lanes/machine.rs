//! An interpreter that is set up for one protocol.
//!
//! That takes longer than a short run does, and `check` makes thousands of those, so a thread uses
//! its interpreters again. Nothing can carry over: a script reaches only its own copies of the
//! file, which each run makes anew, and tables that are read-only.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use super::context;
use super::types::{Bridge, Machine, Program};
use crate::script::sandbox::{Builtin, Limits, Sandbox};

pub(super) static RUNTIME: Builtin = Builtin::new(include_str!("runtime.lua"));

const MAX_SPARES: usize = 8;

thread_local! {
    static SPARES: RefCell<VecDeque<Rc<Machine>>> = const { RefCell::new(VecDeque::new()) };
}

impl Machine {
    /// One that no other run is using.
    pub fn take(program: &Arc<Program>, limits: Limits) -> Result<Rc<Self>, String> {
        let fits = |spare: &Rc<Self>| {
            Arc::ptr_eq(&spare.program, program) && spare.sandbox.limits == limits
        };
        let spare = SPARES.with_borrow_mut(|spares| spares.remove(spares.iter().position(fits)?));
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
        let (bridge, kinds) = (Rc::new(Bridge::default()), &program.declaration.kinds);
        let sandbox =
            Sandbox::new(limits, &RUNTIME, |lua, host| context::offer(lua, host, &bridge, kinds))?;
        let file = sandbox.load(&program.script)?;
        let handle = sandbox.call("handler")?;
        Ok(Self { program: program.clone(), sandbox, bridge, file, handle })
    }
}
