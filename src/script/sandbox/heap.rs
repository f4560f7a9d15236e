//! All that a script remembers, written as bytes and put back.
//!
//! What a file has made while it was first run is *fixed*: it is written as a number, and each
//! [`Part`] of it that could change is written by itself. Any other table is written out in full,
//! and as a reference when it is met again. A search does this for every call of a handler, so it
//! works on Lua's stack. The thread that it uses runs nothing, and no metamethod is called.

use std::ffi::{CStr, c_int, c_void};
use std::ptr;
use std::rc::Rc;

use indexmap::IndexMap;
use mlua::{Thread, ffi};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::interpreter::{Sandbox, idle_thread};
use super::kept::{Kept, Roots};
use super::slot::{Scalar, Slot};
use super::stack::{Constant, Push, Stack, Tagged};
use crate::lanes::{Description, TimerId};

const MAX_DEPTH: usize = 200;

// The first byte of a value.
const NIL: u8 = 0;
const BOOL: u8 = 1;
const INT: u8 = 2;
const FLOAT: u8 = 3;
const TEXT: u8 = 4;
const TIMER: u8 = 5;
const FIXED: u8 = 6;
const TABLE: u8 = 7;
const AGAIN: u8 = 8;

pub(crate) struct Heap {
    thread: Thread,
    roots: Rc<Roots>,
    fixed: IndexMap<*const c_void, Kept, FxBuildHasher>,
    /// The tables that have been written out so far, by address.
    written: IndexMap<*const c_void, (), FxBuildHasher>,
    /// Those that have been read.
    made: Vec<Tagged>,
}

/// Something that a script can assign to.
pub(crate) struct Part {
    /// What the script calls it, or the variable that leads there.
    pub name: String,
    holder: Kept,
    place: Place,
}

enum Place {
    /// One entry of a table.
    Field(Kept),
    /// A variable that a function has captured.
    Upvalue(c_int),
    /// All entries of a table, and its metatable.
    Content,
}

/// Entries are written in the order of their keys.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Key<'a> {
    Int(i64),
    Float(u64),
    Text(&'a [u8]),
    Bool(bool),
    Fixed(usize),
}

impl Heap {
    pub fn new(sandbox: &Sandbox) -> mlua::Result<Self> {
        let (fixed, written, made) = Default::default();
        let (thread, roots) = (idle_thread(&sandbox.lua)?, Roots::new(&sandbox.lua)?);
        Ok(Self { thread, roots, fixed, written, made })
    }

    /// The field `name` of `table`.
    pub fn field(&self, table: &Constant, name: &str) -> Part {
        self.clear();
        let (holder, key) = (self.keep(table), self.keep(name));
        Part { name: name.into(), holder, place: Place::Field(key) }
    }

    /// Fixes all that can be reached from the values in the table `roots`, and lists its parts.
    pub fn fix(&mut self, roots: &Constant) -> Result<Vec<Part>, String> {
        let (mut parts, mut cells) = (Vec::new(), FxHashSet::default());
        self.clear();
        roots.push(self.stack());
        let named = |(key, _, value): (Key, _, Tagged)| (key.name().unwrap_or_default(), value);
        let mut waiting: Vec<_> = self.entries(true)?.into_iter().map(named).collect();
        while let Some((name, value)) = waiting.pop() {
            self.clear();
            value.push(self.stack());
            let is_object = [ffi::LUA_TTABLE, ffi::LUA_TFUNCTION].contains(&value.kind());
            if !is_object || self.fixed.contains_key(&self.address()) {
                continue;
            }
            self.fixed.insert(self.address(), self.keep(value));
            let part =
                |name: &str, place| Part { name: name.into(), holder: self.keep(value), place };
            if value.kind() == ffi::LUA_TFUNCTION {
                for (nth, cell, variable, inner) in self.upvalues(&name)? {
                    if cells.insert(cell) {
                        parts.push(part(&variable, Place::Upvalue(nth)));
                        waiting.push((variable, inner));
                    }
                }
            } else if self.target().is_none() {
                for (key, raw_key, inner) in self.entries(true)? {
                    let global = key.name().filter(|_| name == "_ENV");
                    parts
                        .extend(global.iter().map(|it| part(it, Place::Field(self.keep(raw_key)))));
                    waiting
                        .extend([(name.clone(), raw_key), (global.unwrap_or(name.clone()), inner)]);
                }
                parts.push(part(&name, Place::Content));
                waiting.extend(self.metatable().map(|metatable| (name, metatable)));
            }
        }
        Ok(parts)
    }

    /// Adds `parts` to `out`. If one is a table, `only` can name the fields whose values matter.
    pub fn write(
        &mut self,
        parts: &[Part],
        only: Option<&[String]>,
        out: &mut Description,
    ) -> Result<(), String> {
        self.written.clear();
        for Part { name, holder, place } in parts {
            let state = self.clear();
            holder.push(self.stack());
            // SAFETY: the holder is a table or a function, as its place says.
            let outcome = unsafe {
                match place {
                    Place::Content => self.write_table(None, 0, out),
                    Place::Field(key) => {
                        key.push(self.stack());
                        ffi::lua_rawget(state, -2);
                        self.write_value(only, 0, out)
                    }
                    Place::Upvalue(nth) => {
                        ffi::lua_getupvalue(state, -1, *nth);
                        self.write_value(only, 0, out)
                    }
                }
            };
            outcome.map_err(|what| format!("keeps {what} in `{name}`"))?;
        }
        Ok(())
    }

    /// Puts back `parts` as they were [written](Self::write) in full.
    pub fn read(&mut self, parts: &[Part], Description { bytes, timers }: &Description) {
        let reader = &mut Reader { bytes, timers };
        self.made.clear();
        for Part { holder, place, .. } in parts {
            let state = self.clear();
            holder.push(self.stack());
            // SAFETY: as in `write`. Each value that is read is one more on the stack.
            unsafe {
                match place {
                    Place::Content => {
                        for (_, key, _) in self.entries(true).unwrap_or_default() {
                            (key, None::<bool>).push(self.stack());
                            ffi::lua_rawset(state, -3);
                        }
                        reader.number();
                        let count = reader.number().1;
                        self.fill(count, reader);
                    }
                    Place::Field(key) => {
                        key.push(self.stack());
                        self.read_value(reader);
                        ffi::lua_rawset(state, -3);
                    }
                    Place::Upvalue(nth) => {
                        self.read_value(reader);
                        ffi::lua_setupvalue(state, -2, *nth);
                    }
                }
            }
        }
    }

    /// Writes the value on top of the stack, and takes it off.
    fn write_value(
        &mut self,
        only: Option<&[String]>,
        depth: usize,
        out: &mut Description,
    ) -> Result<(), &'static str> {
        let top = self.top();
        match (top.scalar(), top.text()) {
            (Some(Scalar::Bool(flag)), _) => out.number(BOOL, flag.into()),
            (Some(Scalar::Int(number)), _) => out.number(INT, number as u64),
            (Some(Scalar::Float(number)), _) => out.number(FLOAT, number.to_bits()),
            (_, Some(text)) => match TimerId::from_text(text) {
                Some(id) => out.timer(TIMER, id),
                None => out.text(TEXT, text),
            },
            _ if top.is_nil() => out.number(NIL, 0),
            _ => self.write_object(only, depth, out)?,
        }
        self.pop();
        Ok(())
    }

    fn write_object(
        &mut self,
        only: Option<&[String]>,
        depth: usize,
        out: &mut Description,
    ) -> Result<(), &'static str> {
        let (address, value) = (self.address(), self.value());
        if let Some(number) = self.fixed.get_index_of(&address) {
            out.number(FIXED, number as u64);
            return Ok(());
        } else if value.kind() != ffi::LUA_TTABLE {
            return Err("a function");
        }
        match self.target() {
            Some(ffi::LUA_TTABLE) => return Err("a part of a state that is not a `copy`"),
            // The sandbox's own metatables never change.
            Some(_) => {
                out.number(FIXED, self.fixed.insert_full(address, self.keep(value)).0 as u64)
            }
            None => match self.written.insert_full(address, ()) {
                (number, Some(())) => out.number(AGAIN, number as u64),
                (_, None) => self.write_table(only, depth, out)?,
            },
        }
        Ok(())
    }

    /// The table is on top of the stack, and stays there.
    fn write_table(
        &mut self,
        only: Option<&[String]>,
        depth: usize,
        out: &mut Description,
    ) -> Result<(), &'static str> {
        if depth == MAX_DEPTH || !self.stack().grow() {
            return Err("tables that nest too deep");
        }
        let mut entries = self.entries(false)?;
        entries.sort_unstable_by(|one, other| one.0.cmp(&other.0));
        let listed = entries.iter().zip(1..).take_while(|(it, place)| it.0 == Key::Int(*place));
        out.number(TABLE, listed.count() as u64);
        out.number(TABLE, entries.len() as u64);
        self.metatable().push(self.stack());
        self.write_value(None, depth + 1, out)?;
        for (key, raw_key, value) in entries {
            let is_wanted = |name: &String| key == Key::Text(name.as_bytes());
            let value = only.is_none_or(|only| only.iter().any(is_wanted)).then_some(value);
            (value, raw_key).push(self.stack());
            self.write_value(None, depth + 1, out)?;
            self.write_value(None, depth + 1, out)?;
        }
        Ok(())
    }

    /// Pushes the next value.
    fn read_value(&mut self, reader: &mut Reader) {
        let (stack, (tag, number)) = (self.stack(), reader.number());
        match tag {
            BOOL => (number == 1).push(stack),
            INT => (number as i64).push(stack),
            FLOAT => f64::from_bits(number).push(stack),
            TEXT => reader.bytes.split_off(..number as usize).push(stack),
            TIMER => reader.timers[number as usize].text().push(stack),
            FIXED => self.fixed[number as usize].push(stack),
            AGAIN => self.made[number as usize].push(stack),
            TABLE => {
                let count = reader.number().1;
                assert!(stack.grow(), "it was written from the same stack");
                // SAFETY: there is room on the stack.
                unsafe {
                    ffi::lua_createtable(stack.state, number as c_int, (count - number) as c_int)
                };
                self.made.push(self.value());
                self.fill(count, reader);
                1
            }
            _ => None::<bool>.push(stack),
        };
    }

    /// Gives the table on top of the stack its metatable and so many entries.
    fn fill(&mut self, count: u64, reader: &mut Reader) {
        self.read_value(reader);
        // SAFETY: a metatable was written as a table or `nil`, and no key as `nil` or NaN.
        unsafe {
            ffi::lua_setmetatable(self.thread.state(), -2);
            for _ in 0..count {
                self.read_value(reader);
                self.read_value(reader);
                ffi::lua_rawset(self.thread.state(), -3);
            }
        }
    }
}

/// The value on top of the stack. What these return of it stays alive as long as it is unchanged.
impl Heap {
    fn stack(&self) -> Stack<'static> {
        // SAFETY: here and below, the thread lives as long as the heap, and there is room on it.
        unsafe { Stack::new(self.thread.state()) }
    }

    fn clear(&self) -> *mut ffi::lua_State {
        // SAFETY: see `stack`.
        unsafe { ffi::lua_settop(self.thread.state(), 0) };
        self.thread.state()
    }

    fn pop(&self) {
        // SAFETY: see `stack`.
        unsafe { ffi::lua_pop(self.thread.state(), 1) };
    }

    fn top(&self) -> Slot<'static> {
        Slot { stack: self.stack(), index: self.stack().len() }
    }

    fn value(&self) -> Tagged {
        self.stack().get(self.stack().len())
    }

    fn take(&self) -> Tagged {
        let value = self.value();
        self.pop();
        value
    }

    fn keep(&self, value: impl Push) -> Kept {
        value.push(self.stack());
        let kept = self.roots.keep(self.top());
        self.pop();
        kept
    }

    fn address(&self) -> *const c_void {
        // SAFETY: see `stack`.
        unsafe { ffi::lua_topointer(self.thread.state(), -1) }
    }

    fn metatable(&self) -> Option<Tagged> {
        // SAFETY: see `stack`.
        (unsafe { ffi::lua_getmetatable(self.thread.state(), -1) } != 0).then(|| self.take())
    }

    /// The type of what a table has under the key that only the sandbox can name.
    fn target(&self) -> Option<c_int> {
        // SAFETY: see `stack`. The callers know that it is a table.
        let kind = unsafe { ffi::lua_rawgetp(self.thread.state(), -1, ptr::null()) };
        self.pop();
        (kind != ffi::LUA_TNIL).then_some(kind)
    }

    /// A table's keys and values. A key that is an object must be fixed, unless `any` will do.
    fn entries(&self, any: bool) -> Result<Vec<(Key<'static>, Tagged, Tagged)>, &'static str> {
        let mut entries = Vec::new();
        None::<bool>.push(self.stack());
        // SAFETY: see `target`. The last key is on top.
        while unsafe { ffi::lua_next(self.thread.state(), -2) } != 0 {
            let value = self.take();
            let key = match (self.top().scalar(), self.top().text()) {
                (Some(Scalar::Int(number)), _) => Key::Int(number),
                (Some(Scalar::Float(number)), _) => Key::Float(number.to_bits()),
                (Some(Scalar::Bool(flag)), _) => Key::Bool(flag),
                (_, Some(text)) => Key::Text(text),
                _ => {
                    let number = self.fixed.get_index_of(&self.address()).or(any.then_some(0));
                    Key::Fixed(number.ok_or("a table or a function as a key")?)
                }
            };
            entries.push((key, self.value(), value));
        }
        Ok(entries)
    }

    /// The number, cell, name and value of each variable that the function `name` has captured.
    /// The sandbox's own functions have no names for theirs, which are none of the script's.
    fn upvalues(&self, name: &str) -> Result<Vec<(c_int, *mut c_void, String, Tagged)>, String> {
        let (state, mut all) = (self.thread.state(), Vec::new());
        // SAFETY: see `stack`. The callers know that it is a function.
        unsafe {
            for nth in 1.. {
                let Some(variable) = ffi::lua_getupvalue(state, -1, nth).as_ref() else { break };
                let (variable, value) = (CStr::from_ptr(variable).to_string_lossy(), self.take());
                // Of the functions in C, only iterators have several.
                if variable.is_empty() && nth > 1 {
                    return Err(format!("keeps an iterator in `{name}`"));
                } else if !variable.is_empty() && !variable.starts_with('(') {
                    all.push((nth, ffi::lua_upvalueid(state, -1, nth), variable.into(), value));
                }
            }
        }
        Ok(all)
    }
}

impl Key<'_> {
    fn name(&self) -> Option<String> {
        if let Self::Text(text) = self { Some(String::from_utf8_lossy(text).into()) } else { None }
    }
}

struct Reader<'a> {
    bytes: &'a [u8],
    timers: &'a [TimerId],
}

impl Reader<'_> {
    /// Undoes [`Description::number`].
    fn number(&mut self) -> (u8, u64) {
        let mut next = || *self.bytes.split_off_first().expect("it was written in full");
        let (tag, mut number) = (next(), 0);
        for shift in (0..64).step_by(7) {
            let byte = next();
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                break;
            }
        }
        (tag, number)
    }
}
