//! What a program says of itself. Most of it is read as the declaration of a Lua script is.

use std::sync::Arc;

use super::json;
use super::record::{Record, State, members};
use crate::require;
use crate::script::declaration::{Declaration, DeclaredProperty, OPTIONAL, words};
use crate::script::sandbox::Data;
use crate::text::suggestion;
use crate::value::Value;

const OFFERS: [&str; 3] = ["again", "refuse", "batches"];

pub(super) struct Declared {
    pub declaration: Declaration,
    pub first_state: Record,
    pub first_memory: Arc<str>,
    offers: Vec<String>,
}

impl Declared {
    pub fn read(object: &str) -> Result<Self, String> {
        let mut parts = members("declare", object)?;
        let mut take = |part: &str, or| parts.remove(part).map_or(or, |json| json.get());
        let (state, first_memory) = (take("state", "{}"), take("memory", "null").into());
        let handlers = among("handlers", take("handlers", "[]"), &OPTIONAL)?;
        let offers = among("offers", take("offers", "[]"), &OFFERS)?;
        let properties = json::plain(take("properties", "[]"))?;

        let Ok(Value::Map(fields)) = json::plain(state) else {
            return Err("`state` needs an object, with each field's first value".into());
        };
        let names = Value::List(fields.into_iter().map(|(name, _)| name).collect());
        let mut shared = vec![(Value::Text("state".into()), names)];
        for (part, json) in parts {
            shared.push((Value::Text(part), json::plain(json.get())?));
        }
        let mut declaration = Declaration::read(&Data::from(&Value::Map(shared)), false, None)?;
        let Value::List(properties) = properties else {
            return Err("`properties` needs a list".into());
        };
        properties
            .iter()
            .try_for_each(|property| declaration.add_property(read_property(property)?))?;
        declaration.handlers = handlers;
        let first_state = Record::read(&declaration.kinds.state, state, true)?;
        require!(!first_state.names_a_timer(), "the first state cannot hold a timer's id");
        Ok(Self { declaration, first_state, first_memory, offers })
    }

    pub fn record_of<'a>(&'a self, state: &'a State) -> &'a Record {
        state.record.as_ref().unwrap_or(&self.first_state)
    }

    /// Whether it understands one of the wire's optional parts.
    pub fn offers(&self, part: &str) -> bool {
        self.offers.iter().any(|name| name == part)
    }
}

fn among(part: &str, list: &str, known: &[&str]) -> Result<Vec<String>, String> {
    let names = words(part, Some(&Data::from(&json::plain(list)?)))?;
    for name in &names {
        let nearest = suggestion(name, known);
        let all = known.join(", ");
        require!(known.contains(&&**name), "`{part}` takes only {all}, not `{name}`{nearest}");
    }
    Ok(names)
}

fn read_property(property: &Value) -> Result<DeclaredProperty, String> {
    let text = |key: &str| {
        let entries = if let Value::Map(entries) = property { &entries[..] } else { &[] };
        match entries.iter().find(|(known, _)| known.to_string() == key) {
            Some((_, Value::Text(text))) => Ok(text.clone()),
            _ => Err(format!("a property needs a string as its `{key}`")),
        }
    };
    let (name, when) = (text("name")?, text("when")?);
    require!(when == "always" || when == "finally", "`when` is always or finally, not `{when}`");
    require!(crate::text::printable(&name) == name, "a property's name must be printable");
    let faults = text("faults")?.parse().map_err(|why| format!("in `{name}`: {why}"))?;
    Ok(DeclaredProperty { name, faults, is_final: when == "finally", place: None })
}
