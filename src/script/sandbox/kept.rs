//! Many values that stay in the interpreter for a while, such as messages in flight.

use std::cell::{Cell, RefCell};
use std::ffi::{c_int, c_void};
use std::rc::Rc;

use mlua::{Lua, Result, ffi};

use super::slot::Slot;
use super::stack::{Constant, Push, Stack, Tagged};
use crate::memory::prefetch_address;

/// The beginning of Lua's `Table`.
#[repr(C)]
struct Table {
    next: *mut c_void,
    flags: [u8; 4],
    array_limit: u32,
    array: *const c_void,
    fields: *const c_void,
}

/// A list in the interpreter, which keeps the collector away from the values.
pub(crate) struct Roots {
    list: Constant,
    len: Cell<u32>,
    /// The places whose values are no longer wanted. The next ones overwrite them.
    free: RefCell<Vec<u32>>,
}

/// A value of one interpreter. Unlike a [`Constant`], it is cheap to make.
pub(crate) struct Kept {
    value: Tagged,
    /// Where a table's content was when it was kept. It is never read through this.
    content: *const c_void,
    roots: Rc<Roots>,
    place: u32,
}

impl Roots {
    pub fn new(lua: &Lua) -> Result<Rc<Self>> {
        let (len, free) = Default::default();
        Ok(Rc::new(Self { list: Constant::new(lua, lua.create_table()?)?, len, free }))
    }

    #[inline]
    pub fn keep(self: &Rc<Self>, slot: Slot) -> Kept {
        let (stack, value) = (slot.stack, slot.stack.get(slot.index));
        let unused = || self.len.replace(self.len.get() + 1) + 1;
        let place = self.free.borrow_mut().pop().unwrap_or_else(unused);
        (&self.list, value).push(stack);
        // SAFETY: the list is a table, and both leave the stack again. The tag says what the bits are.
        let content = unsafe {
            ffi::lua_rawseti(stack.state, -2, place.into());
            ffi::lua_pop(stack.state, 1);
            match (value.kind() == ffi::LUA_TTABLE).then(|| &*value.bits.pointer.cast::<Table>()) {
                Some(table) if table.array.is_null() => table.fields,
                Some(table) => table.array,
                None => std::ptr::null(),
            }
        };
        Kept { value, content, roots: self.clone(), place }
    }
}

impl Kept {
    /// Says that the script will read it soon.
    #[inline]
    pub fn prefetch(&self) {
        if !self.content.is_null() {
            // SAFETY: only a table has content.
            let table = unsafe { self.value.bits.pointer };
            for start in [table.cast_const(), self.content] {
                prefetch_address(start);
                prefetch_address(start.wrapping_byte_add(63));
            }
        }
    }
}

impl Push for &Kept {
    #[inline]
    fn push(self, stack: Stack) -> c_int {
        self.value.push(stack)
    }
}

impl Drop for Kept {
    #[inline]
    fn drop(&mut self) {
        self.roots.free.borrow_mut().push(self.place);
    }
}
