//! Reading a value on Lua's stack.

use std::borrow::Cow;
use std::ffi::c_int;
use std::fmt::Display;
use std::slice;
use std::str::FromStr;

use mlua::{Value, ffi};

use super::data::describe;
use super::error::{Error, Result};
use super::stack::{Constant, FALSE, FLOAT, INTEGER, Push, Stack, TRUE, Tagged};

const MAX_LABEL_BYTES: usize = 200;

/// A place on a [`Stack`].
#[derive(Clone, Copy)]
pub(crate) struct Slot<'a> {
    pub(super) stack: Stack<'a>,
    pub(super) index: c_int,
}

/// A boolean or a number.
#[derive(Clone, Copy)]
pub(crate) enum Scalar {
    Bool(bool),
    Int(i64),
    Float(f64),
}

impl<'a> Slot<'a> {
    #[inline]
    fn get(self) -> Tagged {
        self.stack.get(self.index)
    }

    #[inline]
    pub fn is_nil(self) -> bool {
        self.get().kind() == ffi::LUA_TNIL
    }

    pub fn is_true(self) -> bool {
        self.get().tag == TRUE
    }

    /// What `read` makes of it, unless it was left out.
    pub fn optional<T>(self, read: fn(Self) -> Result<T>) -> Result<Option<T>> {
        (!self.is_nil()).then(|| read(self)).transpose()
    }

    /// Whether it is this very object. Lua has only one of each short string.
    #[inline]
    pub fn is(self, constant: &Constant) -> bool {
        self.get().is(constant.value)
    }

    #[inline]
    pub fn scalar(self) -> Option<Scalar> {
        let Tagged { bits, tag } = self.get();
        // SAFETY: the tag says what the bits are.
        unsafe {
            match tag {
                INTEGER => Some(Scalar::Int(bits.integer)),
                FLOAT => Some(Scalar::Float(bits.float)),
                TRUE | FALSE => Some(Scalar::Bool(tag == TRUE)),
                _ => None,
            }
        }
    }

    /// A number without a fraction.
    #[inline]
    pub fn whole(self) -> Option<i64> {
        self.scalar()?.whole()
    }

    /// The same, or a string that Lua reads as one, as an argument of Lua's library may be.
    #[inline]
    pub fn integer(self) -> Result<i64> {
        self.whole().map_or_else(|| self.other_integer(), Ok)
    }

    #[cold]
    fn other_integer(self) -> Result<i64> {
        let hint = "; round with `math.floor`, or divide with `//`";
        let hint = if self.numeric().is_ok() { hint } else { "" };
        let refusal = || Error::runtime(format!("{}{hint}", self.expected("a whole number")));
        self.parsed().ok_or_else(refusal)
    }

    fn parsed<T: FromStr>(self) -> Option<T> {
        str::from_utf8(self.text()?).ok()?.trim().parse().ok()
    }

    #[inline]
    pub fn count(self) -> Result<usize> {
        self.integer()?.try_into().map_err(|_| self.expected("a number that is not negative"))
    }

    /// An integer or a float.
    #[inline]
    pub fn numeric(self) -> Result<Scalar> {
        let number = self.scalar().filter(|it| !matches!(it, Scalar::Bool(_)));
        number.ok_or_else(|| self.expected("a number"))
    }

    /// The same as a float, or a string that reads as one.
    pub fn number(self) -> Result<f64> {
        self.parsed().map_or_else(|| self.numeric().map(Scalar::float), Ok)
    }

    /// A string, or a number as one.
    pub fn string(self) -> Result<Cow<'a, str>> {
        match (self.text(), self.scalar()) {
            (Some(text), _) => Ok(String::from_utf8_lossy(text)),
            (_, Some(Scalar::Int(_) | Scalar::Float(_))) => Ok(describe(&self.value()).into()),
            _ => Err(self.expected("a string")),
        }
    }

    /// A short text, which the engine keeps.
    pub fn label(self) -> Result<Cow<'a, str>> {
        let short = self.text().filter(|text| text.len() <= MAX_LABEL_BYTES);
        let refusal = || self.expected(format_args!("a text of up to {MAX_LABEL_BYTES} bytes"));
        short.map(String::from_utf8_lossy).ok_or_else(refusal)
    }

    /// What `read` makes of each item.
    pub fn list<T>(self, read: fn(Slot) -> Result<T>) -> Result<Vec<T>> {
        let list = self.table("a list")?;
        (1..=list.len()).map(|place| list.item(place as i64, read)).collect()
    }

    #[inline]
    pub fn text(self) -> Option<&'a [u8]> {
        let mut len = 0;
        // SAFETY: a string lives at least as long as it is on the stack.
        (self.get().kind() == ffi::LUA_TSTRING).then(|| unsafe {
            let bytes = ffi::lua_tolstring(self.stack.state, self.index, &mut len);
            slice::from_raw_parts(bytes.cast(), len)
        })
    }

    /// What [`Stack::push_words`] made with this metatable.
    #[inline]
    pub fn words(self, metatable: &Constant) -> Option<&'a [i64]> {
        let (state, index) = (self.stack.state, self.index);
        // SAFETY: no script can give a userdata a metatable, or change its words.
        unsafe {
            if self.get().kind() != ffi::LUA_TUSERDATA || ffi::lua_getmetatable(state, index) == 0 {
                return None;
            }
            let is_same = top(self.stack).is(metatable);
            ffi::lua_pop(state, 1);
            let count = ffi::lua_rawlen(state, index) / size_of::<i64>();
            is_same.then(|| slice::from_raw_parts(ffi::lua_touserdata(state, index).cast(), count))
        }
    }

    #[inline]
    pub fn as_table(self) -> Option<TableSlot<'a>> {
        (self.get().kind() == ffi::LUA_TTABLE).then_some(TableSlot(self))
    }

    #[inline]
    pub fn table(self, wanted: &str) -> Result<TableSlot<'a>> {
        self.as_table().ok_or_else(|| self.expected(wanted))
    }

    /// The error for an argument of the wrong type.
    #[cold]
    #[inline(never)]
    pub fn expected(self, wanted: impl Display) -> Error {
        Error::runtime(format_args!("expected {wanted}, not {}", describe(&self.value())))
    }

    /// The same value for `mlua`, which is slow.
    pub fn value(self) -> Value {
        if self.is_nil() {
            return Value::Nil;
        }
        let state = self.stack.state;
        // SAFETY: the value goes by way of `mlua`'s stack, which is left as it was.
        self.stack.lua().exec_raw_lua(|lua| unsafe {
            ffi::lua_pushvalue(state, self.index);
            ffi::lua_xmove(state, lua.state(), 1);
            lua.pop_value()
        })
    }
}

#[inline]
fn top(stack: Stack) -> Slot {
    Slot { stack, index: stack.len() }
}

/// A table on a [`Stack`], without its metatable.
#[derive(Clone, Copy)]
pub(crate) struct TableSlot<'a>(Slot<'a>);

impl TableSlot<'_> {
    pub fn len(self) -> usize {
        // SAFETY: here and below, the slot holds a table, and the stack is left as it was.
        unsafe { ffi::lua_rawlen(self.0.stack.state, self.0.index) }
    }

    #[inline]
    pub fn item<R>(self, place: i64, read: impl FnOnce(Slot) -> R) -> R {
        let Slot { stack, index } = self.0;
        // SAFETY: see `len`.
        unsafe {
            ffi::lua_rawgeti(stack.state, index, place);
            let result = read(top(stack));
            ffi::lua_pop(stack.state, 1);
            result
        }
    }

    /// Visits each key and value, in the order of the table's layout.
    #[inline]
    pub fn each_entry(self, mut visit: impl FnMut(Slot, Slot) -> Result<()>) -> Result<()> {
        let Slot { stack, index } = self.0;
        let key = Slot { stack, index: stack.len() + 1 };
        // SAFETY: see `len`. `visit` cannot change the table.
        unsafe {
            ffi::lua_pushnil(stack.state);
            let mut outcome = Ok(());
            while outcome.is_ok() && ffi::lua_next(stack.state, index) != 0 {
                outcome = visit(key, Slot { stack, index: key.index + 1 });
                ffi::lua_pop(stack.state, 1 + c_int::from(outcome.is_err()));
            }
            outcome
        }
    }
}

impl Scalar {
    /// A boolean is 0 or 1.
    #[inline]
    pub fn float(self) -> f64 {
        match self {
            Self::Bool(flag) => u8::from(flag).into(),
            Self::Int(number) => number as f64,
            Self::Float(number) => number,
        }
    }

    /// A number without a fraction.
    #[inline]
    pub fn whole(self) -> Option<i64> {
        match self {
            Self::Int(number) => Some(number),
            Self::Float(number) if number as i64 as f64 == number => Some(number as i64),
            _ => None,
        }
    }
}

impl Push for Scalar {
    #[inline]
    fn push(self, stack: Stack) -> c_int {
        match self {
            Self::Bool(flag) => flag.push(stack),
            Self::Int(number) => number.push(stack),
            Self::Float(number) => number.push(stack),
        }
    }
}
