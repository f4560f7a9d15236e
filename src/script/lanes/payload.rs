//! Messages and timers, outside the interpreter.

use std::ffi::c_int;
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use mlua::{Lua, Table, Value};

use crate::script::declaration::Kind;
use crate::script::sandbox::{
    Constant, Copier, Data, Error, Push, Result, Scalar, Slot, Stack, charge,
};
use crate::value::{self, Record};

/// A message leaves several records in the trace, and those of one handler must fit in memory.
const PACK_INSTRUCTIONS: usize = 400;

/// A [`Kind`], with its names as the strings of one interpreter.
pub(super) struct Shape {
    pub kind: Kind,
    name: Constant,
    fields: Vec<Constant>,
    pub handler: Constant,
    /// It catches misspelt fields.
    metatable: Constant,
}

/// The kinds of message, or of timer, that a protocol has.
pub(super) struct Shapes {
    noun: &'static str,
    shapes: Vec<Rc<Shape>>,
}

/// A message or a timer. It prints as `Vote { yes: true }` or `Ack(3)`.
#[derive(Clone)]
pub(super) struct Payload {
    pub shape: Rc<Shape>,
    /// In the order of the kind's fields, or its one bare value.
    pub values: Box<[Data]>,
    pub bytes: usize,
}

impl Shapes {
    /// Adds each kind's metatable to `metatables`, by handler, for the runtime to fill.
    pub fn new(
        lua: &Lua,
        noun: &'static str,
        kinds: &[Arc<Kind>],
        metatables: &Table,
    ) -> Result<Self> {
        let shape = |kind: &Arc<Kind>| {
            let (text, metatable) =
                (|text: &String| Constant::new(lua, &**text), lua.create_table()?);
            metatables.set(&*kind.handler, &metatable)?;
            Ok(Rc::new(Shape {
                name: text(&kind.name)?,
                fields: kind.fields.iter().flatten().map(text).collect::<mlua::Result<_>>()?,
                handler: text(&kind.handler)?,
                metatable: Constant::new(lua, metatable)?,
                kind: Kind::clone(kind),
            }))
        };
        Ok(Self { noun, shapes: kinds.iter().map(shape).collect::<Result<_>>()? })
    }

    /// Copies the table `fields` as a payload of the kind `name`.
    #[inline]
    pub fn pack(&self, [name, fields]: [Slot; 2]) -> Result<Payload> {
        charge(PACK_INSTRUCTIONS)?;
        let shape = match self.shapes.iter().find(|shape| name.is(&shape.name)) {
            Some(shape) => shape.clone(),
            None => self.find(name)?.clone(),
        };
        let mut copier = Copier::exact();
        let mut values: Box<[Data]>;
        if shape.kind.fields.is_none() {
            values = [copy(fields, &mut copier)?].into();
        } else {
            values = shape.fields.iter().map(|_| Data::Nil).collect();
            if !fields.is_nil() {
                fields.table("a table of fields")?.each_entry(|key, value| {
                    let stray = || shape.stray_field(&fields.value());
                    values[shape.place_of(key).ok_or_else(stray)?] = copy(value, &mut copier)?;
                    Ok(())
                })?;
            }
        }
        let bytes = copier.finish()? + size_of_val(&*values);
        Ok(Payload { shape, values, bytes })
    }

    /// By its text, since Lua may have a long string twice.
    #[cold]
    fn find(&self, name: Slot) -> Result<&Rc<Shape>> {
        let noun = self.noun;
        let name = name.text().ok_or_else(|| name.expected(format!("a {noun}'s name")))?;
        let name = String::from_utf8_lossy(name);
        let unknown = || Kind::unknown(noun, &name, &mut self.shapes.iter().map(|it| &it.kind));
        let found = self.shapes.iter().find(|shape| shape.kind.name == name);
        found.ok_or_else(|| Error::runtime(unknown()))
    }
}

#[inline]
fn copy(value: Slot, copier: &mut Copier) -> Result<Data> {
    match (value.scalar(), value.text()) {
        (Some(Scalar::Bool(flag)), _) => Ok(Data::Bool(flag)),
        (Some(Scalar::Int(number)), _) => Ok(Data::Int(number)),
        (Some(Scalar::Float(number)), _) => Ok(Data::Float(number)),
        (_, Some(text)) => copier.text(text),
        _ => copier.copy(&value.value()),
    }
}

impl Shape {
    #[inline]
    fn place_of(&self, key: Slot) -> Option<usize> {
        let mut names = self.kind.fields.iter().flatten();
        let by_text = || names.position(|name| Some(name.as_bytes()) == key.text());
        self.fields.iter().position(|field| key.is(field)).or_else(by_text)
    }

    /// The error for the first undeclared field in the order of `pairs`, which is always the same.
    #[cold]
    fn stray_field(&self, table: &Value) -> Error {
        let table = Data::sketch(table).unwrap_or(Data::Nil);
        let keys = table.entries().into_iter().flatten().map(|(key, _)| key);
        let mut keys = keys.map(|key| key.text().map_or_else(|| format!("{key:?}"), str::to_owned));
        let key = keys.find(|key| self.kind.names().all(|name| name != key)).unwrap_or_default();
        Error::runtime(self.kind.stray(&key))
    }
}

impl Push for &Payload {
    #[inline]
    fn push(self, stack: Stack) -> c_int {
        let Shape { kind, fields, metatable, .. } = &*self.shape;
        match kind.fields {
            Some(_) => {
                stack.push_table(fields.iter().zip(&self.values), Some(metatable)).push(stack)
            }
            None => (&self.values[0]).push(stack),
        }
    }
}

impl value::Data for Payload {
    fn value(&self) -> value::Value {
        let kind @ Kind { name, .. } = &self.shape.kind;
        let names = kind.names().map(|name| name.clone().into());
        let fields = names.zip(self.values.iter().map(Data::value)).collect();
        value::Value::Record(Record { kind: name.clone().into(), is_variant: true, fields })
    }

    fn kind(&self) -> Option<&str> {
        Some(&self.shape.kind.name)
    }
}

impl fmt::Debug for Payload {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Kind { name, fields, .. } = &self.shape.kind;
        let Some(fields) = fields else {
            return f.debug_tuple(name).field(&self.values[0]).finish();
        };
        let mut shown = f.debug_struct(name);
        for (field, value) in fields.iter().zip(&self.values) {
            shown.field(field, value);
        }
        shown.finish()
    }
}
