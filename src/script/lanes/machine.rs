//! An interpreter that is set up for one protocol.
//!
//! That takes longer than a short run does, and `check` makes thousands of those, so a thread uses
//! its interpreters again. Nothing can carry over: a script reaches only its own copies of the
//! file, which each run makes anew, and tables that are read-only.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use mlua::Function;

use super::run::Scripted;
use super::{Program, RUNTIME, context};
use crate::lanes::{Context, View};
use crate::script::sandbox::{Data, Lendable, Limits, Loan, Sandbox};

const MAX_SPARES: usize = 8;

thread_local! {
    static SPARES: RefCell<VecDeque<Rc<Machine>>> = const { RefCell::new(VecDeque::new()) };
}

pub(super) struct Machine {
    pub program: Arc<Program>,
    pub sandbox: Sandbox,
    pub bridge: Rc<Bridge>,
    pub file: Function,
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
        let (bridge, declared) = (Rc::new(Bridge::default()), &program.declaration);
        let sandbox = Sandbox::new(limits, &RUNTIME, |lua, host| {
            context::offer(lua, host, &bridge, &declared.messages, &declared.timers)
        })?;
        let file = sandbox.load(&program.script)?;
        Ok(Self { program: program.clone(), sandbox, bridge, file })
    }
}

/// What Rust's functions in the interpreter work on.
#[derive(Default)]
pub(super) struct Bridge {
    pub context: Rc<Loan<Acting>>,
    pub view: Rc<Loan<Judging>>,
    /// The variables, by name, of each set of processes that differs in them.
    pub profiles: RefCell<Vec<Data>>,
    /// Why the property that is being tested does not hold.
    pub violation: Cell<Option<String>>,
}

pub(super) struct Acting;
pub(super) struct Judging;

impl Lendable for Acting {
    type Borrowed<'a> = Context<'a, Scripted>;
    const ELSEWHERE: &str = "`ctx`, `print` and `math.random` work only in a handler";
    /// A call may leave a record in the trace, and those of one handler must fit in memory.
    const CALL_INSTRUCTIONS: usize = 100;

    fn has_halted(ctx: &Context<Scripted>) -> bool {
        ctx.has_halted()
    }
}

impl Lendable for Judging {
    type Borrowed<'a> = &'a View<'a, Scripted>;
    const ELSEWHERE: &str = "`view` works only in a property";
}
