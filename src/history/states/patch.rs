//! The difference between two values, which is small where a step has changed little of much.

use std::ops::Range;

use super::snapshot::bytes;
use crate::value::{Record, Value};

pub enum Patch {
    Whole(Value),
    /// Patches for some of the items or fields, by their place.
    Parts(Vec<(usize, Patch)>),
    /// A list or map to put in the place of these items.
    Splice(Range<usize>, Value),
}

impl Patch {
    /// What turns `from` into `to`.
    pub fn between(from: &Value, to: &Value) -> Self {
        match (from, to) {
            (Value::List(from), Value::List(to)) if from.len() == to.len() => {
                Self::parts(from.iter().zip(to))
            }
            (Value::List(from), Value::List(to)) => Self::splice(from, to, Value::List),
            (Value::Map(from), Value::Map(to)) => {
                Self::keyed(from, to).unwrap_or_else(|| Self::splice(from, to, Value::Map))
            }
            (Value::Record(one), Value::Record(other)) if one.kind == other.kind => {
                Self::keyed(&one.fields, &other.fields).unwrap_or_else(|| Self::Whole(to.clone()))
            }
            _ => Self::Whole(to.clone()),
        }
    }

    fn parts<'a>(pairs: impl Iterator<Item = (&'a Value, &'a Value)>) -> Self {
        let changed = pairs.enumerate().filter(|(_, (from, to))| from != to);
        Self::Parts(changed.map(|(place, (from, to))| (place, Self::between(from, to))).collect())
    }

    /// None unless both have the same keys.
    fn keyed<K: PartialEq>(from: &[(K, Value)], to: &[(K, Value)]) -> Option<Self> {
        let pairs = || from.iter().zip(to);
        let are_alike = from.len() == to.len() && pairs().all(|(one, other)| one.0 == other.0);
        are_alike.then(|| Self::parts(pairs().map(|(one, other)| (&one.1, &other.1))))
    }

    fn splice<T: Clone + PartialEq>(from: &[T], to: &[T], wrap: fn(Vec<T>) -> Value) -> Self {
        let start = from.iter().zip(to).take_while(|(one, other)| one == other).count();
        let backwards = from[start..].iter().rev().zip(to[start..].iter().rev());
        let kept = backwards.take_while(|(one, other)| one == other).count();
        Self::Splice(start..from.len() - kept, wrap(to[start..to.len() - kept].to_vec()))
    }

    /// `value` must be the one that it was made from.
    pub fn apply(&self, value: &mut Value) {
        match (self, value) {
            (Self::Whole(new), value) => *value = new.clone(),
            (Self::Splice(places, Value::List(new)), Value::List(items)) => {
                items.splice(places.clone(), new.iter().cloned());
            }
            (Self::Splice(places, Value::Map(new)), Value::Map(entries)) => {
                entries.splice(places.clone(), new.iter().cloned());
            }
            (Self::Parts(parts), Value::List(items)) => {
                parts.iter().for_each(|(place, patch)| patch.apply(&mut items[*place]));
            }
            (Self::Parts(parts), Value::Map(entries)) => {
                parts.iter().for_each(|(place, patch)| patch.apply(&mut entries[*place].1));
            }
            (Self::Parts(parts), Value::Record(Record { fields, .. })) => {
                parts.iter().for_each(|(place, patch)| patch.apply(&mut fields[*place].1));
            }
            _ => unreachable!("a patch has the shape of its value"),
        }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Whole(value) | Self::Splice(_, value) => bytes(value),
                Self::Parts(parts) => parts.iter().map(|(_, patch)| patch.bytes()).sum(),
            }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn values() -> impl Strategy<Value = Value> {
        let plain = prop_oneof![Just(Value::Nothing), (0..2_i128).prop_map(Value::Int)];
        plain.prop_recursive(3, 24, 4, |part| {
            let parts = || prop::collection::vec((0..2_u32, part.clone()), 0..4);
            let map = |entries: Vec<(u32, Value)>| {
                Value::Map(entries.into_iter().map(|(key, part)| (Value::Pid(key), part)).collect())
            };
            let record = |fields: Vec<(u32, Value)>| {
                let fields = fields.into_iter().map(|(name, part)| (name.to_string().into(), part));
                let (kind, fields) = ("R".into(), fields.collect());
                Value::Record(Record { kind, is_variant: false, fields })
            };
            let list = prop::collection::vec(part.clone(), 0..4).prop_map(Value::List);
            prop_oneof![list, parts().prop_map(map), parts().prop_map(record)]
        })
    }

    proptest! {
        #[test]
        fn a_patch_turns_any_value_into_any_other(mut from in values(), to in values()) {
            Patch::between(&from, &to).apply(&mut from);
            prop_assert_eq!(from, to);
        }
    }
}
