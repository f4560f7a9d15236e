//! Lua's stack, read and written in place.
//!
//! `mlua` makes a handle for each table and string that it touches, and even Lua's own interface
//! costs more than most of the API's functions do. Nothing here raises an error in Lua: no
//! metamethod runs, and Rust is never refused memory.

use std::ffi::{c_int, c_void};
use std::marker::PhantomData;
use std::{ptr, slice};

use itertools::Either;
use mlua::{IntoLua, Lua, RegistryKey, Result, Table, Value, ffi};

/// Lua's `TValue`. Like the next two, it is laid out as in the pinned version of Lua.
#[repr(C)]
#[derive(Clone, Copy)]
pub(super) struct Tagged {
    pub bits: Bits,
    pub tag: u8,
}

/// The beginning of a `lua_State`.
#[repr(C)]
struct State {
    next: *mut c_void,
    flags: [u8; 4],
    call_count: u16,
    top: *mut Tagged,
    global: *mut c_void,
    /// Its `CallInfo`, which begins with the place of the function.
    call: *const *mut Tagged,
}

/// The beginning of a `CClosure`.
#[repr(C)]
struct Closure {
    next: *mut c_void,
    flags: [u8; 3],
    links: [*mut c_void; 2],
    upvalue: Tagged,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub(super) union Bits {
    pub pointer: *mut c_void,
    pub integer: i64,
    pub float: f64,
}

pub(super) const NIL: u8 = 0;
pub(super) const FALSE: u8 = 1;
pub(super) const TRUE: u8 = 0x11;
pub(super) const INTEGER: u8 = 3;
pub(super) const FLOAT: u8 = 0x13;

/// The stack of a function that Lua has called, or of one that is about to be called.
#[derive(Clone, Copy)]
pub(crate) struct Stack<'a> {
    pub(super) state: *mut ffi::lua_State,
    lifetime: PhantomData<&'a ()>,
}

impl<'a> Stack<'a> {
    /// `state` must live. Lua keeps room for twenty values on it, which must be enough.
    pub(super) unsafe fn new(state: *mut ffi::lua_State) -> Self {
        Self { state, lifetime: PhantomData }
    }

    pub fn lua(self) -> &'a Lua {
        // SAFETY: `mlua` made the interpreter, so it only looks it up.
        unsafe { Lua::get_or_init_from_ptr(self.state) }
    }

    #[inline]
    fn function(self) -> *mut Tagged {
        // SAFETY: here and below, the state is alive.
        unsafe { *(*self.state.cast::<State>()).call }
    }

    #[inline]
    pub(super) fn len(self) -> c_int {
        // SAFETY: see `function`. Both point into the stack.
        unsafe { (*self.state.cast::<State>()).top.offset_from(self.function()) as c_int - 1 }
    }

    /// The value at `index`, from 1, or `nil` above the top.
    #[inline]
    pub(super) fn get(self, index: c_int) -> Tagged {
        // SAFETY: see `function`. Only what is below the top is read.
        unsafe {
            let place = self.function().wrapping_add(index as usize);
            let is_there = place < (*self.state.cast::<State>()).top;
            if is_there { *place } else { Tagged { bits: Bits { integer: 0 }, tag: NIL } }
        }
    }

    /// The running function must be a C closure whose first upvalue is a pointer.
    #[inline]
    pub(super) unsafe fn upvalue(self) -> *mut c_void {
        // SAFETY: the caller vouches for both.
        unsafe { (*(*self.function()).bits.pointer.cast::<Closure>()).upvalue.bits.pointer }
    }

    #[inline]
    fn put(self, tag: u8, bits: Bits) -> c_int {
        // SAFETY: see `function` and `new`.
        unsafe {
            let top = &mut (*self.state.cast::<State>()).top;
            top.write(Tagged { bits, tag });
            *top = top.add(1);
        }
        1
    }

    /// Pushes a table. Each key and each value must push one thing, and no key `nil` or NaN.
    #[inline]
    pub fn push_table(
        self,
        entries: impl ExactSizeIterator<Item = (impl Push, impl Push)>,
        metatable: Option<&Constant>,
    ) -> Pushed {
        // SAFETY: see `function`. The table stays on top.
        unsafe {
            ffi::lua_createtable(self.state, 0, entries.len().try_into().unwrap_or(0));
            for entry in entries {
                assert_eq!(entry.push(self), 2);
                ffi::lua_rawset(self.state, -3);
            }
            metatable.inspect(|metatable| self.set_metatable(metatable));
        }
        Pushed(())
    }

    pub fn push_list(self, items: impl Iterator<Item = impl Push>) -> Pushed {
        // SAFETY: as above.
        unsafe {
            let (least, most) = items.size_hint();
            let size = if most == Some(least) { least.try_into().unwrap_or(0) } else { 0 };
            ffi::lua_createtable(self.state, size, 0);
            for (item, place) in items.zip(1..) {
                assert_eq!(item.push(self), 1);
                ffi::lua_rawseti(self.state, -2, place);
            }
        }
        Pushed(())
    }

    /// Pushes a userdata that is nothing but `count` words.
    #[inline]
    pub fn push_words(
        self,
        metatable: &Constant,
        count: usize,
        fill: impl FnOnce(&mut [i64]),
    ) -> Pushed {
        // SAFETY: Lua gives memory of this size, aligned for its integers.
        unsafe {
            let words = ffi::lua_newuserdatauv(self.state, count * size_of::<i64>(), 0).cast();
            ptr::write_bytes(words, 0, count);
            fill(slice::from_raw_parts_mut(words, count));
        }
        self.set_metatable(metatable);
        Pushed(())
    }

    #[inline]
    fn set_metatable(self, metatable: &Constant) {
        assert!(metatable.is_table());
        metatable.push(self);
        // SAFETY: a table or userdata is below it.
        unsafe { ffi::lua_setmetatable(self.state, -2) };
    }

    /// Makes room for a table that is nested in those being pushed. It fails only at the very end
    /// of a stack of a million values.
    pub(super) fn grow(self) -> bool {
        // SAFETY: see `function`.
        unsafe { ffi::lua_checkstack(self.state, 8) != 0 }
    }
}

/// A value that Rust keeps, and can push at no cost onto the stacks of the same interpreter.
pub(crate) struct Constant {
    pub(super) value: Tagged,
    /// It keeps the collector away, which moves nothing.
    _key: RegistryKey,
}

impl Constant {
    pub fn new(lua: &Lua, value: impl IntoLua) -> Result<Self> {
        let key = lua.create_registry_value(value)?;
        // SAFETY: the value is pushed, read and popped.
        let value = lua.exec_raw_lua(|lua| unsafe {
            lua.push(&key)?;
            let stack = Stack::new(lua.state());
            let value = stack.get(stack.len());
            ffi::lua_pop(stack.state, 1);
            mlua::Result::Ok(value)
        })?;
        Ok(Self { value, _key: key })
    }

    #[inline]
    pub(super) fn is_table(&self) -> bool {
        self.value.kind() == ffi::LUA_TTABLE
    }
}

impl mlua::FromLua for Constant {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        Self::new(lua, value)
    }
}

impl Tagged {
    #[inline]
    pub fn kind(self) -> c_int {
        (self.tag & 0x0f).into()
    }

    /// Whether both are the same string, table or other object.
    #[inline]
    pub fn is(self, other: Self) -> bool {
        const OBJECT: u8 = 0x40;
        // SAFETY: the tag says that both are pointers.
        self.tag & other.tag & OBJECT != 0 && unsafe { self.bits.pointer == other.bits.pointer }
    }
}

/// What can be put on a [`Stack`].
pub(crate) trait Push {
    /// Returns how many values that made.
    fn push(self, stack: Stack) -> c_int;
}

/// A value that is on the stack already.
pub(crate) struct Pushed(());

macro_rules! push_by {
    ($($kind:ty, |$value:pat_param, $stack:pat_param| $push:expr;)*) => {$(
        impl Push for $kind {
            #[inline]
            fn push(self, $stack: Stack) -> c_int {
                let $value = self;
                $push
            }
        }
    )*};
}

push_by! {
    (), |(), _| 0;
    Pushed, |_, _| 1;
    bool, |flag, stack| stack.put(if flag { TRUE } else { FALSE }, Bits { integer: 0 });
    i64, |integer, stack| stack.put(INTEGER, Bits { integer });
    u32, |number, stack| i64::from(number).push(stack);
    u64, |number, stack| (number as i64).push(stack);
    usize, |number, stack| (number as i64).push(stack);
    f64, |float, stack| stack.put(FLOAT, Bits { float });
    Tagged, |value, stack| stack.put(value.tag, value.bits);
    &Constant, |constant, stack| constant.value.push(stack);
    Table, |table, stack| Value::Table(table).push(stack);
    &str, |text, stack| text.as_bytes().push(stack);
    String, |text, stack| text.as_bytes().push(stack);
}

impl Push for &[u8] {
    #[inline]
    fn push(self, stack: Stack) -> c_int {
        // SAFETY: Lua copies the bytes.
        unsafe { ffi::lua_pushlstring(stack.state, self.as_ptr().cast(), self.len()) };
        1
    }
}

/// This is slow.
impl Push for Value {
    fn push(self, stack: Stack) -> c_int {
        // SAFETY: the value goes by way of `mlua`'s stack, which is left as it was.
        stack.lua().exec_raw_lua(|lua| unsafe {
            lua.push(self).expect("a value needs no conversion");
            ffi::lua_xmove(lua.state(), stack.state, 1);
        });
        1
    }
}

/// `None` is `nil`.
impl<T: Push> Push for Option<T> {
    #[inline]
    fn push(self, stack: Stack) -> c_int {
        match self {
            Some(value) => value.push(stack),
            None => stack.put(NIL, Bits { integer: 0 }),
        }
    }
}

impl<A: Push, B: Push> Push for Either<A, B> {
    #[inline]
    fn push(self, stack: Stack) -> c_int {
        self.either(|left| left.push(stack), |right| right.push(stack))
    }
}

impl<A: Push, B: Push> Push for (A, B) {
    #[inline]
    fn push(self, stack: Stack) -> c_int {
        self.0.push(stack) + self.1.push(stack)
    }
}

impl<A: Push, B: Push, C: Push> Push for (A, B, C) {
    #[inline]
    fn push(self, stack: Stack) -> c_int {
        self.0.push(stack) + self.1.push(stack) + self.2.push(stack)
    }
}
