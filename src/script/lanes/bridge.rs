//! What Rust's functions in a protocol's interpreter work on.

use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::rc::Rc;

use super::payload::Payload;
use crate::lanes::{Context, Protocol, View};
use crate::script::sandbox::{Data, Lendable, Loan};

/// A script as a protocol, with one profile of values for its variables.
pub(super) trait Profiled: Protocol<Message = Payload, Timer = Payload> {
    /// Its place among [`Bridge::profiles`].
    fn profile(&self) -> usize;
}

pub(super) struct Bridge<P> {
    pub context: Rc<Loan<Acting<P>>>,
    pub view: Rc<Loan<Testing<P>>>,
    /// The variables, by name, of each set of processes that differs in them.
    pub profiles: RefCell<Vec<Data>>,
    /// Why the property that is being tested does not hold.
    pub violation: Cell<Option<String>>,
}

impl<P> Default for Bridge<P> {
    fn default() -> Self {
        let (context, view, profiles, violation) = Default::default();
        Self { context, view, profiles, violation }
    }
}

pub(super) struct Acting<P>(PhantomData<P>);
pub(super) struct Testing<P>(PhantomData<P>);

impl<P: Profiled> Lendable for Acting<P> {
    type Borrowed<'a> = Context<'a, P>;
    const ELSEWHERE: &'static str = "`ctx`, `print` and `math.random` work only in a handler";
    /// A call may leave a record in the trace, and those of one handler must fit in memory.
    const CALL_INSTRUCTIONS: usize = 100;

    #[inline]
    fn has_halted(ctx: &Context<P>) -> bool {
        ctx.has_halted()
    }
}

impl<P: Profiled> Lendable for Testing<P> {
    type Borrowed<'a> = &'a View<'a, P>;
    const ELSEWHERE: &'static str = "`view` works only in a property";
}
