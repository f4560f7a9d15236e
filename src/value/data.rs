//! Reads the structure of any Rust value through serde.

use std::any::Any;
use std::fmt::{Debug, Display, Write};

use serde::{Serialize, ser};

use super::tree::{Name, Record, Value};

/// A state, message or timer. Derive `Debug` and `serde::Serialize` to be one.
pub trait Data: Any + Debug {
    /// A copy of its structure.
    fn value(&self) -> Value;

    /// The name of its struct or variant, if it is one. Its fields are not read.
    fn kind(&self) -> Option<&str>;

    /// What a state counts towards `sim.limit.states`, if its [value](Self::value) does not tell.
    fn bytes(&self) -> Option<usize> {
        None
    }
}

impl<T: Any + Debug + Serialize> Data for T {
    fn value(&self) -> Value {
        read(self)
    }

    #[inline]
    fn kind(&self) -> Option<&str> {
        let Ok(Value::Record(record)) = self.serialize(Reader::<false>) else { return None };
        if let Name::Borrowed(kind) = record.kind { Some(kind) } else { None }
    }
}

fn read<T: Serialize + ?Sized>(value: &T) -> Value {
    value.serialize(Reader::<true>).unwrap_or_else(tell)
}

#[cold]
fn tell(error: Error) -> Value {
    Value::Text(error.to_string())
}

type Error = serde::de::value::Error;
type Result<T = Value> = std::result::Result<T, Error>;

/// Unless it is `DEEP`, it leaves out the parts of a value.
struct Reader<const DEEP: bool>;

/// A list, map or record that is being filled.
struct Parts<const DEEP: bool>(Value);

impl<const DEEP: bool> Parts<DEEP> {
    #[inline]
    fn record(kind: &'static str, is_variant: bool) -> Self {
        Self(Value::Record(Record { kind: kind.into(), is_variant, fields: Vec::new() }))
    }

    #[inline]
    fn add<T: Serialize + ?Sized>(&mut self, name: Option<&'static str>, part: &T) -> Result<()> {
        if DEEP {
            self.push(name, read(part));
        }
        Ok(())
    }

    #[inline(never)]
    fn push(&mut self, name: Option<&'static str>, part: Value) {
        match &mut self.0 {
            Value::List(items) => items.push(part),
            Value::Map(entries) => entries.push((part, Value::Nothing)),
            Value::Record(Record { fields, .. }) => fields
                .push((name.map_or_else(|| fields.len().to_string().into(), Name::from), part)),
            _ => {}
        }
    }
}

macro_rules! plain {
    ($($method:ident($type:ty) $variant:ident,)*) => {$(
        fn $method(self, value: $type) -> Result {
            Ok(Value::$variant(value.into()))
        }
    )*};
}

type Str = &'static str;

impl<const DEEP: bool> ser::Serializer for Reader<DEEP> {
    type Ok = Value;
    type Error = Error;
    type SerializeSeq = Parts<DEEP>;
    type SerializeTuple = Parts<DEEP>;
    type SerializeTupleStruct = Parts<DEEP>;
    type SerializeTupleVariant = Parts<DEEP>;
    type SerializeMap = Parts<DEEP>;
    type SerializeStruct = Parts<DEEP>;
    type SerializeStructVariant = Parts<DEEP>;

    plain! {
        serialize_bool(bool) Bool, serialize_char(char) Text, serialize_str(&str) Text,
        serialize_i8(i8) Int, serialize_i16(i16) Int, serialize_i32(i32) Int, serialize_i64(i64) Int,
        serialize_u8(u8) Int, serialize_u16(u16) Int, serialize_u32(u32) Int, serialize_u64(u64) Int,
        serialize_i128(i128) Int, serialize_f32(f32) Float, serialize_f64(f64) Float,
    }

    fn serialize_u128(self, value: u128) -> Result {
        Ok(value.try_into().map_or_else(|_| Value::Text(value.to_string()), Value::Int))
    }

    // A long log is mostly these, so each gets one allocation and no copy.
    fn collect_str<T: Display + ?Sized>(self, value: &T) -> Result {
        let mut text = String::with_capacity(24);
        write!(text, "{value}").map_err(ser::Error::custom).map(|()| Value::Text(text))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result {
        self.collect_seq(bytes)
    }

    fn serialize_unit(self) -> Result {
        Ok(Value::Nothing)
    }

    fn serialize_none(self) -> Result {
        Ok(Value::Nothing)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result {
        value.serialize(self)
    }

    fn serialize_unit_struct(self, kind: Str) -> Result {
        Ok(Parts::<DEEP>::record(kind, true).0)
    }

    fn serialize_unit_variant(self, _: Str, _: u32, kind: Str) -> Result {
        self.serialize_unit_struct(kind)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, kind: Str, part: &T) -> Result {
        match (kind, DEEP.then(|| read(part))) {
            ("LanesimPid", Some(Value::Int(pid))) => Ok(Value::Pid(pid as u32)),
            ("LanesimTime", Some(Value::Int(time))) => Ok(Value::Millis(time as i64)),
            (_, part) => {
                let fields = part.map(|part| ("0".into(), part)).into_iter().collect();
                Ok(Value::Record(Record { kind: kind.into(), is_variant: false, fields }))
            }
        }
    }

    fn serialize_newtype_variant<T>(self, _: Str, _: u32, kind: Str, part: &T) -> Result
    where
        T: Serialize + ?Sized,
    {
        let mut parts = Parts::<DEEP>::record(kind, true);
        parts.add(Some("0"), part).map(|()| parts.0)
    }

    fn serialize_seq(self, length: Option<usize>) -> Result<Parts<DEEP>> {
        Ok(Parts(Value::List(Vec::with_capacity(length.filter(|_| DEEP).unwrap_or(0)))))
    }

    fn serialize_tuple(self, _: usize) -> Result<Parts<DEEP>> {
        self.serialize_seq(None)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Parts<DEEP>> {
        Ok(Parts(Value::Map(Vec::new())))
    }

    fn serialize_struct(self, kind: Str, _: usize) -> Result<Parts<DEEP>> {
        Ok(Parts::record(kind, false))
    }

    fn serialize_tuple_struct(self, kind: Str, _: usize) -> Result<Parts<DEEP>> {
        Ok(Parts::record(kind, false))
    }

    fn serialize_struct_variant(self, _: Str, _: u32, kind: Str, _: usize) -> Result<Parts<DEEP>> {
        Ok(Parts::record(kind, true))
    }

    fn serialize_tuple_variant(self, _: Str, _: u32, kind: Str, _: usize) -> Result<Parts<DEEP>> {
        Ok(Parts::record(kind, true))
    }
}

macro_rules! parts {
    ($($trait:ident::$method:ident($($name:ident)?) $({$($more:tt)*})?,)*) => {$(
        impl<const DEEP: bool> ser::$trait for Parts<DEEP> {
            type Ok = Value;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $($name: Str,)? part: &T) -> Result<()> {
                self.add(None$(.or(Some($name)))?, part)
            }

            fn end(self) -> Result {
                Ok(self.0)
            }

            $($($more)*)?
        }
    )*};
}

parts! {
    SerializeSeq::serialize_element(),
    SerializeTuple::serialize_element(),
    SerializeTupleStruct::serialize_field(),
    SerializeTupleVariant::serialize_field(),
    SerializeStruct::serialize_field(name),
    SerializeStructVariant::serialize_field(name),
    SerializeMap::serialize_key() {
        fn serialize_value<T: Serialize + ?Sized>(&mut self, part: &T) -> Result<()> {
            if let Value::Map(entries) = &mut self.0
                && let Some((_, value)) = entries.last_mut()
            {
                *value = read(part);
            }
            Ok(())
        }
    },
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::value::Fields;

    #[derive(Debug, Serialize, PartialEq, Eq, PartialOrd, Ord)]
    #[serde(rename = "LanesimPid")]
    struct Pid(u32);

    #[derive(Debug, Serialize)]
    enum Shape {
        Bare,
        Pair(Pid, Option<&'static str>),
        Named { by: BTreeMap<Pid, (u64, f64)>, inner: Vec<Shape> },
    }

    #[test]
    fn every_shape_has_a_kind_a_text_and_json() {
        let inner = vec![Shape::Bare, Shape::Pair(Pid(2), Some("a b")), Shape::Pair(Pid(3), None)];
        let named = Shape::Named { by: [(Pid(1), (u64::MAX, 1.0))].into(), inner };
        assert_eq!((named.kind(), 7.kind(), "text".kind()), (Some("Named"), None, None));
        assert_eq!(
            named.value().to_string(),
            "Named(by: {P1: [18446744073709551615, 1.0]}, inner: [Bare, Pair(P2, a b), Pair(P3, -)])"
        );
        let json = |value: Value| serde_json::to_string(&Fields(&value)).unwrap();
        assert_eq!(
            json(named.value()),
            r#"{"by":{"1":[18446744073709551615,1.0]},"inner":["Bare",{"Pair":{"0":2,"1":"a b"}},{"Pair":{"0":3,"1":null}}]}"#
        );
        assert_eq!([json(7.value()), json(().value())], [r#"{"0":7}"#, "{}"]);
    }
}
