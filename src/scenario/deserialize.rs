//! Hands serde the values of a parsed text, and words its complaints for people.
//!
//! The `ron` crate's own reader refuses `1e3` for a whole number, lets a key be given twice, and
//! cannot say how an action is written.

use std::fmt::Display;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, Deserialize, DeserializeSeed, IntoDeserializer, Visitor};
use strum::VariantNames;

use super::syntax::{Flaw, Kind, Node, excerpt};
use crate::lanes::{Action, When};
use crate::text::suggestion;

type Names = &'static [&'static str];
type Result<T> = std::result::Result<T, Flaw>;

/// An empty list reads as "none", but in these fields it would act as if they were left out.
const NEVER_EMPTY: [(&str, &str); 3] = [
    ("pids", "name a PID, or leave it out to number the processes from 1"),
    ("on", "name a PID, or leave it out to mean every process"),
    ("edges", "name a link, or leave it out to link all processes"),
];

/// serde knows no places, so [`read_fields`] gives its complaints one.
impl de::Error for Flaw {
    fn custom<T: Display>(message: T) -> Self {
        Self { at: 0, message: message.to_string() }
    }

    /// Never shown: it only sends a value on to the next of its types, so it must be cheap.
    fn invalid_type(_: de::Unexpected, _: &dyn de::Expected) -> Self {
        Self { at: 0, message: String::new() }
    }

    fn missing_field(field: &'static str) -> Self {
        Self::custom(format_args!("`{field}` is missing"))
    }
}

impl<'de> de::Deserializer<'de> for Node<'_> {
    type Error = Flaw;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match (self.kind(), self.text()) {
            (Kind::Text, _) => self.deserialize_string(visitor),
            (Kind::List, _) => {
                Vec::<i64>::deserialize(self)?.into_deserializer().deserialize_any(visitor)
            }
            (_, "true" | "false") => self.deserialize_bool(visitor),
            _ if let Some(number) = self.integer().and_then(|it| it.try_into().ok()) => {
                visitor.visit_i64(number)
            }
            _ if let Some(number) = self.float() => visitor.visit_f64(number),
            _ => Err(self.expected("a number, true, false, a list or a text in double quotes")),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_bool(self.text().parse().map_err(|_| self.expected("true or false"))?)
    }

    fn deserialize_u32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_u32(whole(self, "a PID, such as 2")?)
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_u64(whole(self, "a whole number from 0 to 2^64 - 1")?)
    }

    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_i64(signed(self)?)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let number = self.float().or(self.integer().map(|number| number as f64));
        visitor.visit_f64(number.ok_or_else(|| self.expected("a number"))?)
    }

    /// The only pair is a link's least and most delay, and one number stands for both.
    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        let pair = match self.kind() {
            Kind::Word if !self.text().contains("..") => Some([self; 2]),
            Kind::Round | Kind::List => self.items().collect_array(),
            _ => None,
        };
        let pair = pair.ok_or_else(|| self.expected("milliseconds, as in 100 or (100, 250)"))?;
        visitor.visit_seq(SeqDeserializer::new(pair.into_iter()))
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_str(&self.string()?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.name() {
            "None" => Call(self, "None").arguments(0).and_then(|_| visitor.visit_none()),
            "Some" => visitor.visit_some(Call(self, "Some(value)").only()?),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.kind() != Kind::List {
            return Err(self.expected("a list in `[ ]`"));
        }
        visitor.visit_seq(SeqDeserializer::new(self.items()))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        check_map(self)?;
        visitor.visit_map(MapDeserializer::new(self.items().filter_map(Node::pair)))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: Names,
        visitor: V,
    ) -> Result<V::Value> {
        if name == "Edge" && self.items().next().is_none_or(|first| first.kind() != Kind::Pair) {
            return read_short_edge(self, visitor);
        }
        if self.kind() != Kind::Round || !["", name].contains(&self.name()) {
            return Err(self.expected(&format!("`{name}({}: ...)`", fields[0])));
        }
        read_fields(self, fields, visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: Names,
        visitor: V,
    ) -> Result<V::Value> {
        let (what, forms) = match name {
            "Action" => ("action", Action::VARIANTS),
            "When" => ("clock", When::VARIANTS),
            _ => ("role", variants),
        };
        let name = self.name();
        match variants.iter().position(|variant| *variant == name) {
            Some(index) => visitor.visit_enum(Call(self, forms[index])),
            None if self.float().is_some() => {
                Err(self.expected(&format!("the {what}, such as `{}`", forms[0])))
            }
            None => Err(unknown(self, what, variants)),
        }
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_str(self.name())
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 u8 u16 f32 char str bytes byte_buf unit unit_struct newtype_struct
        tuple_struct ignored_any
    }
}

impl<'de> IntoDeserializer<'de, Flaw> for Node<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// Reads `(1, 2)` or `(1, 2, 7)`.
fn read_short_edge<'de, V: Visitor<'de>>(edge: Node, visitor: V) -> Result<V::Value> {
    let is_short = edge.kind() == Kind::Round && (2..=3).contains(&edge.items().count());
    if !is_short || edge.items().any(|item| item.kind() == Kind::Pair) {
        return Err(edge.expected(
            "an edge such as `(1, 2)`, `(1, 2, 7)` or `(from: 1, to: 2, delay: 100, loss: 5)`",
        ));
    }
    let fields = ["from", "to", "weight"].into_iter().zip(edge.items());
    visitor.visit_map(MapDeserializer::new(fields)).map_err(|flaw| placed(flaw, edge))
}

fn placed(flaw: Flaw, owner: Node) -> Flaw {
    if flaw.at == 0 { owner.flaw(flaw.message) } else { flaw }
}

/// serde would let the last of two equal keys win.
fn check_map(map: Node) -> Result<()> {
    if map.kind() != Kind::Map {
        return Err(map.expected("keys and values in `{ }`"));
    }
    let mut seen = FxHashSet::default();
    for item in map.items() {
        let (key, _) = item.pair().ok_or_else(|| item.expected("`key: value`"))?;
        if item.key().is_some_and(|name| !seen.insert(name)) {
            return Err(given_twice(key));
        }
    }
    Ok(())
}

/// Reads `(field: value, ..)`.
fn read_fields<'de, V: Visitor<'de>>(owner: Node, fields: Names, visitor: V) -> Result<V::Value> {
    check_fields(owner, fields)?;
    let read = visitor.visit_map(MapDeserializer::new(owner.items().filter_map(Node::pair)));
    read.map_err(|flaw| placed(flaw, owner))
}

fn check_fields(owner: Node, fields: Names) -> Result<()> {
    let mut seen = 0_u64;
    for item in owner.items() {
        let (key, value) = item.pair().ok_or_else(|| item.expected("`field: value`"))?;
        let name = key.text();
        let bit = match fields.iter().position(|field| *field == name) {
            Some(index) => 2 << index,
            // The file has it, but the scenario does not.
            None if name == "version" && fields.contains(&"events") => 1,
            None => return Err(unknown(key, "field", fields)),
        };
        if seen & bit != 0 {
            return Err(given_twice(key));
        }
        seen |= bit;
        if value.kind() == Kind::List
            && value.items().next().is_none()
            && let Some((_, why)) = NEVER_EMPTY.iter().find(|(field, _)| *field == name)
        {
            return Err(value.flaw(format!("`{name}` is empty; {why}")));
        }
    }
    Ok(())
}

/// A known name with its arguments, and the form that it must have, such as `Cut(from, to)`.
#[derive(Clone, Copy)]
struct Call<'a>(Node<'a>, &'static str);

impl<'a> Call<'a> {
    fn misused(self) -> Flaw {
        self.0.expected(&format!("`{}`", self.1))
    }

    fn arguments(self, count: usize) -> Result<impl Iterator<Item = Node<'a>>> {
        let items = self.0.items();
        let fits = items.clone().count() == count && items.clone().all(|it| it.pair().is_none());
        if fits { Ok(items) } else { Err(self.misused()) }
    }

    fn only(self) -> Result<Node<'a>> {
        self.arguments(1)?.next().ok_or_else(|| self.misused())
    }
}

impl<'de> de::EnumAccess<'de> for Call<'_> {
    type Error = Flaw;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self)> {
        Ok((seed.deserialize(self.0)?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Call<'_> {
    type Error = Flaw;

    fn unit_variant(self) -> Result<()> {
        self.arguments(0).map(drop)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        seed.deserialize(self.only()?)
    }

    fn tuple_variant<V: Visitor<'de>>(self, count: usize, visitor: V) -> Result<V::Value> {
        visitor.visit_seq(SeqDeserializer::new(self.arguments(count)?))
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: Names, visitor: V) -> Result<V::Value> {
        if self.0.kind() != Kind::Round || self.0.items().any(|item| item.kind() != Kind::Pair) {
            return Err(self.misused());
        }
        read_fields(self.0, fields, visitor)
    }
}

fn whole<T: TryFrom<i128>>(node: Node, wanted: &str) -> Result<T> {
    node.whole().and_then(|number| number.try_into().ok()).ok_or_else(|| node.expected(wanted))
}

fn signed(node: Node) -> Result<i64> {
    whole(node, "a whole number of at most 18 digits").map_err(|mut flaw| {
        // Such as `1.5` or `3s`.
        if node.text().contains(['.', 's']) {
            flaw.message += "; times are in milliseconds, as in 2500";
        }
        flaw
    })
}

fn given_twice(key: Node) -> Flaw {
    key.flaw(format!("`{}` is given twice", excerpt(key.text().trim_matches('"'))))
}

fn unknown(node: Node, what: &str, known: Names) -> Flaw {
    if node.kind() == Kind::Text {
        return node.expected(&format!("the {what} without quotes"));
    }
    let name = if node.name().is_empty() { node.text() } else { node.name() };
    let near = Some(suggestion(name, known)).filter(|near| !near.is_empty());
    let hint = near.unwrap_or_else(|| format!("; there are {}", known.join(", ")));
    node.flaw(format!("unknown {what} `{}`{hint}", excerpt(name)))
}
