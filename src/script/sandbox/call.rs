//! Rust's functions for Lua. They work on its stack.

use std::any::Any;
use std::ffi::c_int;
use std::ptr;
use std::rc::Rc;

use mlua::{Function, Lua, ffi};

use super::budget;
use super::error::{Error, Result};
use super::place::Place;
use super::slot::Slot;
use super::stack::{Push, Stack};

/// The arguments of such a function, and the stack for its results.
#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    pub stack: Stack<'a>,
    /// The arguments that have no number.
    skipped: c_int,
}

impl<'a> Call<'a> {
    /// Without the first argument, which stood before the colon.
    #[inline]
    pub(super) fn after_receiver(self) -> Self {
        Self { skipped: 1, ..self }
    }

    /// The argument with this number, from 1. One that was left out is `nil`, until something is
    /// pushed.
    #[inline]
    pub fn argument(self, number: c_int) -> Slot<'a> {
        assert!(number > 0);
        Slot { stack: self.stack, index: self.skipped + number }
    }

    /// `N` arguments, from the one with the number `first`.
    #[inline]
    pub fn arguments<const N: usize>(self, first: c_int) -> [Slot<'a>; N] {
        std::array::from_fn(|later| self.argument(first + later as c_int))
    }

    /// All arguments from the one with the number `first`.
    pub fn arguments_from(self, first: c_int) -> impl Iterator<Item = Slot<'a>> {
        (self.skipped + first..=self.stack.len())
            .map(move |index| Slot { stack: self.stack, index })
    }

    /// The line of the script that is calling.
    pub fn place(self) -> Option<Place> {
        // SAFETY: the state is running.
        unsafe { Place::reached(self.stack.state) }
    }
}

/// The closures of an interpreter's [functions](function).
#[derive(Default)]
struct Closures(Vec<Rc<dyn Any>>);

/// Each closure gets a C function of its own, into which it is inlined.
pub(crate) fn function<R: Push, F>(lua: &Lua, work: F) -> Result<Function>
where
    F: Fn(Call) -> Result<R> + 'static,
{
    unsafe extern "C-unwind" fn call<R: Push, F>(state: *mut ffi::lua_State) -> c_int
    where
        F: Fn(Call) -> Result<R>,
    {
        // SAFETY: the upvalue points to an `F` that lives as long as the interpreter. `lua_error`
        // jumps out of this frame when it holds nothing to drop.
        unsafe {
            let stack = Stack::new(state);
            match (*stack.upvalue().cast::<F>())(Call { stack, skipped: 0 }) {
                Ok(results) => return results.push(stack),
                Err(error) => push_error(stack, error),
            }
            ffi::lua_error(state)
        }
    }
    closure(lua, call::<R, F>, Rc::new(work))
}

#[inline(never)]
fn closure(lua: &Lua, call: ffi::lua_CFunction, work: Rc<dyn Any>) -> Result<Function> {
    let address = Rc::as_ptr(&work).cast_mut().cast();
    let mut closures = lua.remove_app_data::<Closures>().unwrap_or_default();
    closures.0.push(work);
    lua.set_app_data(closures);
    // SAFETY: it leaves one function on the stack.
    Ok(unsafe {
        lua.exec_raw((), |state| {
            ffi::lua_pushlightuserdata(state, address);
            ffi::lua_pushcclosure(state, call, 1);
        })
    }?)
}

/// Puts a function into a table.
#[inline(never)]
pub(crate) fn set(table: &mlua::Table, name: &str, function: Result<Function>) -> Result<()> {
    Ok(table.raw_set(name, function?)?)
}

#[cold]
#[inline(never)]
fn push_error(stack: Stack, error: Error) {
    if error.is_catchable() {
        error.to_string().push(stack);
        return;
    }
    // SAFETY: the state is running.
    unsafe {
        budget::stop(stack.state, error.to_string());
        ffi::lua_pushlightuserdata(stack.state, ptr::null_mut());
    }
}
