//! Rust functions that work on something which is lent to the script, such as a handler's context.

use std::rc::Rc;

use itertools::Either;
use mlua::{Lua, Table};

use super::budget::charge;
use super::call::{Call, function, set};
use super::data::describe;
use super::error::{Error, Result};
use super::loan::{Lendable, Loan};
use super::stack::Push;

/// A table that is being filled with functions.
pub(crate) struct Api<'a, T> {
    lua: &'a Lua,
    pub table: Table,
    loan: &'a Rc<Loan<T>>,
}

impl<'a, T: Lendable> Api<'a, T> {
    /// Fills `table`.
    pub fn on(lua: &'a Lua, table: &Table, loan: &'a Rc<Loan<T>>) -> Self {
        Self { lua, table: table.clone(), loan }
    }

    /// Fills a new table.
    pub fn new(lua: &'a Lua, loan: &'a Rc<Loan<T>>) -> Result<Self> {
        Ok(Self { lua, table: lua.create_table()?, loan })
    }

    pub fn function<R: Push>(
        &self,
        name: &str,
        work: impl Fn(&mut T::Borrowed<'_>, Call) -> Result<R> + 'static,
    ) -> Result<()> {
        let loan = self.loan.clone();
        let work = move |call: Call| {
            charge(T::CALL_INSTRUCTIONS)?;
            let outcome = loan.with(|lent| match work(lent, call) {
                Ok(_) if T::has_halted(lent) => Err(Error::runtime("the run has stopped")),
                outcome => outcome,
            });
            outcome.unwrap_or_else(|| Err(Error::runtime(T::ELSEWHERE)))
        };
        set(&self.table, name, function(self.lua, work))
    }

    /// A function that is called with a colon.
    pub fn method<R: Push>(
        &self,
        name: &str,
        work: impl Fn(&mut T::Borrowed<'_>, Call) -> Result<R> + 'static,
    ) -> Result<()> {
        self.function(name, move |lent, call| match call.argument(1).as_table() {
            Some(_) => work(lent, call.after_receiver()),
            None => Err(Error::runtime("a method is called with a colon, not a dot")),
        })
    }

    /// A method that has no arguments, and cannot fail.
    pub fn action<R: Push>(
        &self,
        name: &str,
        work: impl Fn(&mut T::Borrowed<'_>) -> R + 'static,
    ) -> Result<()> {
        self.method(name, move |lent, _| Ok(work(lent)))
    }

    /// `math.random`, as the host's `random`.
    pub fn random(
        &self,
        fraction: impl Fn(&mut T::Borrowed<'_>) -> f64 + 'static,
        within: impl Fn(&mut T::Borrowed<'_>, i64, i64) -> i64 + 'static,
    ) -> Result<()> {
        self.function("random", move |lent, call| {
            let (first, second) = (call.argument(1), call.argument(2));
            let (low, high) = match second.is_nil() {
                true if first.is_nil() => return Ok(Either::Left(fraction(lent))),
                true if first.whole() == Some(0) => {
                    return Ok(Either::Right(within(lent, i64::MIN, i64::MAX)));
                }
                true => (None, first),
                false => (Some(first), second),
            };
            match (low.map_or(Some(1), |low| low.integer().ok()), high.integer().ok()) {
                (Some(low), Some(high)) if low <= high => {
                    Ok(Either::Right(within(lent, low, high)))
                }
                _ => Err(Error::catchable(format!(
                    "math.random: there is no whole number from {} to {}",
                    low.map_or("1".into(), |low| describe(&low.value())),
                    describe(&high.value())
                ))),
            }
        })
    }
}
