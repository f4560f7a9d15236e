//! Rust functions that work on something which is lent to the script, such as a handler's context.

use std::fmt::Display;
use std::rc::Rc;

use mlua::{Error, FromLua, FromLuaMulti, IntoLuaMulti, Lua, Result, Table, Value};

use super::{Data, Lendable, Loan, charge};

const MAX_LABEL_BYTES: usize = 200;

/// A table that is being filled with functions.
pub(crate) struct Api<'a, T> {
    pub lua: &'a Lua,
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

    pub fn function<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &str,
        work: impl Fn(&Lua, &mut T::Borrowed<'_>, A) -> Result<R> + 'static,
    ) -> Result<()> {
        let loan = self.loan.clone();
        let call = move |lua: &Lua, arguments| {
            charge(T::CALL_INSTRUCTIONS)?;
            let outcome = loan.with(|lent| match work(lua, lent, arguments) {
                Ok(_) if T::has_halted(lent) => Err(Error::runtime("the run has stopped")),
                outcome => outcome,
            });
            outcome.unwrap_or_else(|| Err(Error::runtime(T::ELSEWHERE)))
        };
        self.table.raw_set(name, self.lua.create_function(call)?)
    }

    /// A function that is called with a colon.
    pub fn method<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &str,
        work: impl Fn(&Lua, &mut T::Borrowed<'_>, A) -> Result<R> + 'static,
    ) -> Result<()> {
        self.function(name, move |lua, lent, (Receiver, arguments)| work(lua, lent, arguments))
    }

    /// A method that cannot fail.
    pub fn action<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &str,
        work: impl Fn(&mut T::Borrowed<'_>, A) -> R + 'static,
    ) -> Result<()> {
        self.method(name, move |_, lent, arguments| Ok(work(lent, arguments)))
    }
}

/// What stands before the colon.
struct Receiver;

impl FromLua for Receiver {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        let dotted = || Error::runtime("a method is called with a colon, not a dot");
        value.is_table().then_some(Self).ok_or_else(dotted)
    }
}

/// A short text, which the engine keeps.
pub(crate) struct Label(pub String);

impl FromLua for Label {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        let short = value.as_string().filter(|text| text.as_bytes().len() <= MAX_LABEL_BYTES);
        let refusal = || expected(format_args!("a text of up to {MAX_LABEL_BYTES} bytes"), &value);
        short.map(|text| Self(text.to_string_lossy())).ok_or_else(refusal)
    }
}

/// A number without a fraction. `mlua` would cut one off.
pub(crate) fn whole(value: &Value) -> Option<i64> {
    match *value {
        Value::Integer(number) => Some(number),
        Value::Number(number) if number.fract() == 0.0 => Some(number as i64),
        _ => None,
    }
}

/// A list, paid for by its length.
pub(crate) fn list(lua: &Lua, numbers: impl Iterator<Item = impl Into<u64>>) -> Result<Table> {
    let list = lua.create_sequence_from(numbers.map(Into::<u64>::into))?;
    charge(list.raw_len()).map(|()| list)
}

/// The error for an argument of the wrong type.
pub(crate) fn expected(wanted: impl Display, given: &Value) -> Error {
    let given = match given {
        Value::String(text) => format!("{:?}", text.to_string_lossy()),
        other => format!("{:?}", Data::sketch(other).unwrap_or(Data::Gap("that"))),
    };
    Error::runtime(format_args!("expected {wanted}, not {given}"))
}
