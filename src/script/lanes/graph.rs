//! What handlers and properties know of links and rounds.

use super::types::{Acting, Scripted, Testing};
use crate::lanes::{Context, Pid, View};
use crate::script::checks::{self, number};
use crate::script::sandbox::{Api, Call, Error, Pushed, Result, Slot, charge};

pub(super) fn for_handlers(api: &Api<Acting>) -> Result<()> {
    api.method("neighbours", |ctx, call| pids(call, ctx.neighbours()))?;
    api.method("weight", |ctx, call| Ok(ctx.weight(pid(call.argument(1))?).map(number)))?;
    api.action("successor", |ctx| ctx.successor().0)?;
    api.action("predecessor", |ctx| ctx.predecessor().0)?;
    api.action("round", |ctx| ctx.round())?;
    api.method("mark", |ctx, call| neighbour(ctx, call).map(|it| ctx.mark(it)))?;
    api.method("unmark", |ctx, call| neighbour(ctx, call).map(|it| ctx.unmark(it)))
}

pub(super) fn for_properties(api: &Api<Testing>) -> Result<()> {
    fn known(view: &View<Scripted>, call: Call, nth: i32) -> Result<Pid> {
        checks::known(view, pid(call.argument(nth))?).map_err(Error::runtime)
    }
    api.method("neighbours", |view, call| pids(call, view.neighbours(known(view, call, 1)?)))?;
    api.method("weight", |view, call| {
        Ok(view.weight(known(view, call, 1)?, known(view, call, 2)?).map(number))
    })?;
    api.method("is_cut", |view, call| {
        Ok(view.is_cut(known(view, call, 1)?, known(view, call, 2)?))
    })?;
    api.method("successor", |view, call| Ok(view.successor(known(view, call, 1)?).0))?;
    api.method("predecessor", |view, call| Ok(view.predecessor(known(view, call, 1)?).0))?;
    api.method("messages", |view, call| Ok(view.messages(known(view, call, 1)?)))?;
    api.function("round", |view, _| Ok(view.round()))?;
    api.function("marked", |view, call| {
        let (pairs, stack) = (view.marked(), call.stack);
        charge(view.pids().len() + 10 * pairs.len())?;
        Ok(stack.push_list(pairs.into_iter().map(|(a, b)| stack.push_list([a.0, b.0].into_iter()))))
    })
}

/// Returns a list, paid for by its length.
pub(super) fn pids(call: Call, pids: impl Iterator<Item = Pid>) -> Result<Pushed> {
    let mut count = 0;
    let list = call.stack.push_list(pids.map(|pid| pid.0).inspect(|_| count += 1));
    charge(count).map(|()| list)
}

#[inline]
pub(super) fn receiver(ctx: &Context<Scripted>, to: Slot) -> Result<Pid> {
    let number = to.whole().ok_or_else(|| to.expected("the receiver's PID"))?;
    checks::receiver(ctx, number).map_err(Error::runtime)
}

fn neighbour(ctx: &Context<Scripted>, call: Call) -> Result<Pid> {
    checks::neighbour(ctx, pid(call.argument(1))?).map_err(Error::runtime)
}

fn pid(slot: Slot) -> Result<Pid> {
    let number = slot.whole().and_then(|number| u32::try_from(number).ok());
    number.map(Pid).ok_or_else(|| slot.expected("a PID"))
}
