//! The fields that each entry of a view has.

use crate::script::sandbox::{Error, Result, Scalar, Slot};
use crate::sort::sorted;
use crate::text::suggestion;

pub(super) const MAX_FIELDS: usize = 8;

/// Each field's name and first value, which gives its type. An entry has a word for each.
pub(super) struct Layout(pub Vec<(String, Scalar)>);

impl Layout {
    /// From a table such as `{ age = 0 }`.
    pub fn read(data: Slot) -> Result<Self> {
        let wanted = format!("up to {MAX_FIELDS} numbers or booleans, as in {{ age = 0 }}");
        let mut fields: Vec<(String, _)> = Vec::new();
        if !data.is_nil() {
            data.table(&wanted)?.each_entry(|name, first| {
                let field =
                    name.label().ok().zip(first.scalar()).filter(|_| fields.len() < MAX_FIELDS);
                let (name, first) = field.ok_or_else(|| data.expected(&wanted))?;
                fields.push((name.into(), first));
                Ok(())
            })?;
        }
        Ok(Self(sorted(fields, |(name, _)| name.clone())))
    }

    /// An entry's data when nothing is given.
    pub fn first<const N: usize>(&self) -> [i64; N] {
        std::array::from_fn(|field| self.0.get(field).map_or(0, |(_, first)| word(*first)))
    }

    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<usize> {
        self.0.iter().position(|(own, _)| own.as_bytes() == name)
    }

    pub fn field(&self, name: &[u8]) -> Result<usize> {
        self.find(name).ok_or_else(|| self.unknown(&String::from_utf8_lossy(name)))
    }

    #[cold]
    fn unknown(&self, name: &str) -> Error {
        let nearest = suggestion(name, self.0.iter().map(|(name, _)| name));
        Error::runtime(format!("the view's entries have no field `{name}`{nearest}"))
    }

    #[inline]
    pub fn named(&self, name: Slot) -> Result<usize> {
        self.field(name.text().ok_or_else(|| name.expected("the name of a field"))?)
    }

    #[inline]
    pub fn decode(&self, field: usize, word: i64) -> Scalar {
        match self.0[field].1 {
            Scalar::Bool(_) => Scalar::Bool(word != 0),
            Scalar::Int(_) => Scalar::Int(word),
            Scalar::Float(_) => Scalar::Float(f64::from_bits(word as u64)),
        }
    }

    /// `None` if the field cannot hold the value.
    #[inline]
    pub fn encode(&self, field: usize, value: Scalar) -> Option<i64> {
        match (self.0[field].1, value) {
            (Scalar::Bool(_), Scalar::Bool(_)) => Some(word(value)),
            (Scalar::Bool(_), _) | (_, Scalar::Bool(_)) => None,
            (Scalar::Int(_), _) => value.whole(),
            (Scalar::Float(_), _) => Some(word(Scalar::Float(value.float()))),
        }
    }

    pub fn encode_given(&self, field: usize, given: Slot) -> Result<i64> {
        given.scalar().and_then(|value| self.encode(field, value)).ok_or_else(|| {
            let (name, first) = &self.0[field];
            given.expected(match first {
                Scalar::Bool(_) => format!("true or false for `{name}`"),
                Scalar::Int(_) => format!("a whole number for `{name}`, like its first value"),
                Scalar::Float(_) => format!("a number for `{name}`"),
            })
        })
    }

    /// Changes those fields of `data` that the table `given` has, if there is one.
    pub fn fill(&self, data: &mut [i64], given: Slot) -> Result<()> {
        if given.is_nil() {
            return Ok(());
        }
        given.table("a table of fields")?.each_entry(|name, value| {
            let field = self.named(name)?;
            self.encode_given(field, value).map(|word| data[field] = word)
        })
    }
}

#[inline]
fn word(value: Scalar) -> i64 {
    match value {
        Scalar::Bool(flag) => flag.into(),
        Scalar::Int(number) => number,
        Scalar::Float(number) => number.to_bits() as i64,
    }
}
