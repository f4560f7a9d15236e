//! A script as the engine holds it, and as Rust's functions in its interpreter find it. These types
//! hold each other in a ring, so their methods are in `machine` and `run`.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use mlua::{Function, Table};

use crate::lanes::{Context, View};
use crate::script::declaration::Declaration;
use crate::script::sandbox::{Constant, Data, Lendable, Loan, Sandbox, Script};

/// A script, with one profile of values for its variables.
pub(super) struct Scripted {
    pub run: Rc<Run>,
    /// Its place among [`Bridge::profiles`].
    pub profile: usize,
}

pub(super) struct Run {
    pub machine: Rc<Machine>,
    /// Each process's copy of the file, by PID.
    pub processes: Table,
    /// An error from where the engine takes none. The next handler reports it.
    pub failure: Cell<Option<String>>,
}

pub(super) struct Machine {
    pub program: Arc<Program>,
    pub sandbox: Sandbox,
    pub bridge: Rc<Bridge>,
    pub file: Function,
    /// The runtime's function that calls a handler.
    pub handle: Constant,
}

/// A script, and what reading it has shown.
pub(super) struct Program {
    pub script: Arc<Script>,
    pub declaration: Declaration,
}

/// What Rust's functions in the interpreter work on.
#[derive(Default)]
pub(super) struct Bridge {
    pub context: Rc<Loan<Acting>>,
    pub view: Rc<Loan<Testing>>,
    /// The variables, by name, of each set of processes that differs in them.
    pub profiles: RefCell<Vec<Data>>,
    /// Why the property that is being tested does not hold.
    pub violation: Cell<Option<String>>,
}

pub(super) struct Acting;
pub(super) struct Testing;

impl Lendable for Acting {
    type Borrowed<'a> = Context<'a, Scripted>;
    const ELSEWHERE: &str = "`ctx`, `print` and `math.random` work only in a handler";
    /// A call may leave a record in the trace, and those of one handler must fit in memory.
    const CALL_INSTRUCTIONS: usize = 100;

    #[inline]
    fn has_halted(ctx: &Context<Scripted>) -> bool {
        ctx.has_halted()
    }
}

impl Lendable for Testing {
    type Borrowed<'a> = &'a View<'a, Scripted>;
    const ELSEWHERE: &str = "`view` works only in a property";
}
