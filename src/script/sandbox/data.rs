//! Lua values copied out of the interpreter, where they can travel, be kept and be printed.

use std::cmp::Ordering;
use std::ffi::{c_int, c_void};
use std::fmt;
use std::rc::Rc;

use mlua::{Table, Value};

use super::budget::charge;
use super::error::{Error, Result};
use super::stack::{Push, Pushed, Stack};
use crate::{prefs, value};

const MAX_DEPTH: usize = 64;
const MAX_COPY_MIB: usize = 16;
const MAX_SKETCH_BYTES: usize = 256 << 10;
const ENTRY_BYTES: usize = 48;

/// A value without identity. Tables are sorted by key, and clones share their memory.
#[derive(Clone)]
pub(crate) enum Data {
    Nil,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Rc<[u8]>),
    Table(Rc<[(Data, Data)]>),
    /// In a sketch, a word in place of what could not be copied.
    Gap(&'static str),
}

impl Data {
    /// A copy for showing, with gaps for functions, cycles and all that is too much to read.
    pub fn sketch(value: &Value) -> Result<Self> {
        Copier { room: MAX_SKETCH_BYTES, is_exact: false, path: Vec::new() }.copy(value)
    }

    pub fn string(text: &str) -> Self {
        Self::Text(text.as_bytes().into())
    }

    pub fn integers(numbers: &mut dyn Iterator<Item = i64>) -> Self {
        Self::Table((1..).map(Self::Int).zip(numbers.map(Self::Int)).collect())
    }

    /// A table of named fields, which are given in the order of their names.
    pub fn record(fields: Vec<(&str, Self)>) -> Self {
        Self::Table(fields.into_iter().map(|(name, data)| (Self::string(name), data)).collect())
    }

    /// The entries of a table.
    pub fn entries(&self) -> Option<&[(Self, Self)]> {
        if let Self::Table(entries) = self { Some(entries) } else { None }
    }

    /// The items of a table whose keys are 1 to n.
    pub fn items(&self) -> Option<impl Iterator<Item = &Self>> {
        let entries = self.entries()?;
        let is_at = |(entry, place): (&(Self, Self), i64)| matches!(entry.0, Self::Int(key) if key == place);
        let is_list = entries.iter().zip(1..).all(is_at);
        is_list.then(|| entries.iter().map(|(_, item)| item))
    }

    /// The text of a string.
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(bytes) = self { str::from_utf8(bytes).ok() } else { None }
    }

    /// Its structure, for views and exports.
    pub fn value(&self) -> value::Value {
        use value::Value::*;
        match self {
            Self::Nil => Nothing,
            Self::Bool(flag) => Bool(*flag),
            Self::Int(number) => Int((*number).into()),
            Self::Float(number) => Float(*number),
            Self::Text(bytes) => Text(String::from_utf8_lossy(bytes).into()),
            Self::Gap(word) => Text((*word).into()),
            Self::Table(entries) => match self.items() {
                Some(items) => List(items.map(Self::value).collect()),
                None => {
                    Map(entries.iter().map(|(key, item)| (key.value(), item.value())).collect())
                }
            },
        }
    }

    /// The order of `pairs`: numbers, then strings, then booleans.
    fn key_order(&self, other: &Self) -> Ordering {
        let rank = |key: &Self| match *key {
            // The second number tells apart whole numbers that no float can.
            Self::Int(number) => (0, number as f64, i128::from(number)),
            Self::Float(number) => (0, number, number as i128),
            Self::Text(_) => (1, 0.0, 0),
            Self::Bool(flag) => (2, 0.0, flag.into()),
            _ => (3, 0.0, 0),
        };
        match (self, other) {
            (Self::Text(one), Self::Text(other)) => one.cmp(other),
            _ => rank(self).partial_cmp(&rank(other)).expect("NaN is never a key"),
        }
    }
}

/// Copies values, up to a size for all of them together.
pub(crate) struct Copier {
    room: usize,
    is_exact: bool,
    /// The tables around the value that is being copied.
    path: Vec<*const c_void>,
}

impl Copier {
    /// One that fails where it cannot copy.
    pub fn exact() -> Self {
        Self { room: MAX_COPY_MIB << 20, is_exact: true, path: Vec::new() }
    }

    /// Charges the script for the copies, and returns the bytes that they take.
    #[inline]
    pub fn finish(self) -> Result<usize> {
        let bytes = (MAX_COPY_MIB << 20) - self.room;
        charge(bytes).map(|()| bytes)
    }

    pub fn copy(&mut self, value: &Value) -> Result<Data> {
        match value {
            Value::Nil => Ok(Data::Nil),
            Value::Boolean(flag) => Ok(Data::Bool(*flag)),
            Value::Integer(number) => Ok(Data::Int(*number)),
            Value::Number(number) => Ok(Data::Float(*number)),
            Value::String(text) => self.text(&text.as_bytes()),
            Value::Table(table) => self.table(&behind_view(table.clone())?),
            Value::UserData(_) => {
                self.gap("<entries>", "entries cannot be copied, nor need they be")
            }
            _ => self.gap("<function>", "a function cannot be copied"),
        }
    }

    pub fn text(&mut self, bytes: &[u8]) -> Result<Data> {
        if self.take(bytes.len()) { Ok(Data::Text(bytes.into())) } else { self.too_large() }
    }

    fn table(&mut self, table: &Table) -> Result<Data> {
        if self.path.contains(&table.to_pointer()) {
            return self.gap("<cycle>", "a table that contains itself cannot be copied");
        }
        if self.path.len() == MAX_DEPTH {
            return self.gap("...", format_args!("tables nest deeper than {MAX_DEPTH} levels"));
        }
        // The size is known before any key is copied, so that the table's own order has no effect.
        let (mut bytes, mut has_odd_key) = (0, false);
        table.for_each(|key: Value, _: Value| {
            bytes += ENTRY_BYTES + key.as_string().map_or(0, |text| text.as_bytes().len());
            has_odd_key |=
                !(key.is_string() || key.is_boolean() || key.is_integer() || key.is_number());
            Ok(())
        })?;
        if has_odd_key {
            return self.gap("<table>", "a key must be a number, a string or a boolean");
        }
        if !self.take(bytes) {
            self.room = 0;
            return self.too_large();
        }
        // No value is looked up by its key: that can change what `#` gives for a list with holes.
        let (mut entries, mut keys) = (Vec::new(), Self { room: bytes, ..Self::exact() });
        table.for_each(|key: Value, value: Value| {
            entries.push((keys.copy(&key).expect("it is plain, and was counted"), value));
            Ok(())
        })?;
        entries.sort_unstable_by(|(one, _), (other, _)| one.key_order(other));
        self.path.push(table.to_pointer());
        let mut copies = Vec::with_capacity(entries.len());
        for (key, value) in entries {
            copies.push((key, if self.room == 0 { self.too_large() } else { self.copy(&value) }?));
        }
        self.path.pop();
        Ok(Data::Table(copies.into()))
    }

    fn take(&mut self, bytes: usize) -> bool {
        self.room.checked_sub(bytes).map(|rest| self.room = rest).is_some()
    }

    fn too_large(&self) -> Result<Data> {
        self.gap("...", format_args!("a copy would be larger than the limit of {MAX_COPY_MIB} MiB"))
    }

    fn gap(&self, word: &'static str, reason: impl fmt::Display) -> Result<Data> {
        if self.is_exact { Err(Error::runtime(reason)) } else { Ok(Data::Gap(word)) }
    }
}

/// The table that `table` is a read-only view of, or else `table` itself.
fn behind_view(table: Table) -> Result<Table> {
    let Some(behind) = table.raw_get(Value::NULL)? else { return Ok(table) };
    // The view's metatable cannot see this read, so it is told.
    table.metatable().map(|metatable| metatable.raw_set("was_copied", true)).transpose()?;
    Ok(behind)
}

impl Push for &Data {
    #[inline]
    fn push(self, stack: Stack) -> c_int {
        match self {
            Data::Bool(flag) => flag.push(stack),
            Data::Int(number) => number.push(stack),
            Data::Float(number) => number.push(stack),
            Data::Text(bytes) => bytes.push(stack),
            Data::Table(entries) if stack.grow() => push_table(self, entries, stack).push(stack),
            _ => None::<bool>.push(stack),
        }
    }
}

impl Push for Data {
    fn push(self, stack: Stack) -> c_int {
        (&self).push(stack)
    }
}

fn push_table(table: &Data, entries: &[(Data, Data)], stack: Stack) -> Pushed {
    match table.items() {
        Some(items) => stack.push_list(items),
        None => stack.push_table(entries.iter().map(|(key, value)| (key, value)), None),
    }
}

impl From<&prefs::Value> for Data {
    fn from(value: &prefs::Value) -> Self {
        match value {
            prefs::Value::Bool(flag) => Self::Bool(*flag),
            prefs::Value::Int(number) => Self::Int(*number),
            prefs::Value::Float(number) => Self::Float(*number),
            prefs::Value::List(numbers) => Self::integers(&mut numbers.iter().copied()),
            other => Self::string(&other.to_string()),
        }
    }
}

/// The reverse of [`Data::value`]. A PID and a time become numbers, and a record a table.
impl From<&value::Value> for Data {
    fn from(value: &value::Value) -> Self {
        use value::Value::*;
        let text = Self::string;
        let mut entries: Vec<_> = match value {
            Nothing => return Self::Nil,
            Bool(flag) => return Self::Bool(*flag),
            Int(number) => {
                return i64::try_from(*number).map_or(Self::Float(*number as f64), Self::Int);
            }
            Float(number) => return Self::Float(*number),
            Text(own) => return text(own),
            Pid(pid) => return Self::Int((*pid).into()),
            Millis(time) => return Self::Int(*time),
            Record(record) if record.fields.is_empty() => return text(&record.kind),
            List(items) => (1..).map(Self::Int).zip(items.iter().map(Self::from)).collect(),
            Map(entries) => entries.iter().map(|(key, item)| (key.into(), item.into())).collect(),
            Record(it) => it.fields.iter().map(|(key, item)| (text(key), item.into())).collect(),
        };
        // Lua has no such entries.
        let is_nan = |key: &Self| matches!(key, Self::Float(number) if number.is_nan());
        entries.retain(|(key, item)| {
            !matches!((key, item), (Self::Nil, _) | (_, Self::Nil)) && !is_nan(key)
        });
        entries.sort_unstable_by(|(one, _), (other, _)| one.key_order(other));
        Self::Table(entries.into())
    }
}

/// As Rust would print the like: `[1, 2]`, `{role: leader, text: "two words"}`.
impl fmt::Debug for Data {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Nil => f.write_str("nil"),
            Self::Bool(flag) => flag.fmt(f),
            Self::Int(number) => number.fmt(f),
            Self::Float(number) => number.fmt(f),
            Self::Text(bytes) => match String::from_utf8_lossy(bytes) {
                name if needs_no_quotes(&name) => f.write_str(&name),
                text => text.fmt(f),
            },
            Self::Gap(word) => f.write_str(word),
            Self::Table(entries) => match self.items() {
                Some(items) if !entries.is_empty() => f.debug_list().entries(items).finish(),
                _ => f.debug_map().entries(entries.iter().map(|(k, v)| (k, v))).finish(),
            },
        }
    }
}

/// Scripts use short strings where Rust uses enums, and those read best bare.
fn needs_no_quotes(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
        && text.chars().all(|c| c.is_alphanumeric() || "_-/".contains(c))
        && !["nil", "true", "false", "inf", "NaN"].contains(&text)
}

/// Whether `text` could name a Lua variable.
pub(crate) fn is_word(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

pub(super) fn describe(value: &Value) -> String {
    match value {
        Value::String(text) => format!("{:?}", text.to_string_lossy()),
        other => format!("{:?}", Data::sketch(other).unwrap_or(Data::Gap("that"))),
    }
}
