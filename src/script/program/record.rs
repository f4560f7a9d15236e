//! States, messages, timers and outputs, as the JSON in which a program gave them.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, LazyLock};

use indexmap::IndexSet;
use regex::{Captures, Regex};
use serde_json::value::RawValue;

use super::json::{self, Logged};
use crate::lanes::TimerId;
use crate::require;
use crate::script::declaration::Kind;
use crate::value::{self, Value};

/// Within a JSON string its quotes would be escaped, so this finds only objects.
static TIMER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?-u)\{\s*"\$timer"\s*:\s*(-?\d{1,9})\s*\}"#).expect("it is valid")
});

/// A value for each field of a kind. Clones share their memory.
#[derive(Clone)]
pub(super) struct Record {
    pub kind: Arc<Kind>,
    pub values: Arc<[Box<str>]>,
}

/// The members of a JSON object, unread.
pub(super) fn members<'a>(
    owner: &str,
    object: &'a str,
) -> Result<BTreeMap<String, &'a RawValue>, String> {
    serde_json::from_str(object).map_err(|_| format!("`{owner}` needs an object, not {object:.80}"))
}

impl Record {
    /// A field that `object` leaves out is an error if the record must be `whole`, or else null.
    pub fn read(kind: &Arc<Kind>, object: &str, whole: bool) -> Result<Self, String> {
        let (name, given) = (&kind.name, members(&kind.name, object)?);
        if let Some(stray) = given.keys().find(|key| kind.names().all(|known| known != *key)) {
            return Err(kind.stray(stray));
        }
        let value = |field: &String| {
            require!(!whole || given.contains_key(field), "`{name}` lacks its field `{field}`");
            Ok(given.get(field).map_or("null", |value| value.get()).into())
        };
        Ok(Self { kind: kind.clone(), values: kind.names().map(value).collect::<Result<_, _>>()? })
    }

    /// Adds it to a line, as an object.
    pub fn write(&self, line: &mut String) {
        line.push('{');
        for (nth, (name, value)) in self.kind.names().zip(&*self.values).enumerate() {
            line.extend([if nth == 0 { "\"" } else { ",\"" }, name, "\":", value]);
        }
        line.push('}');
    }

    pub fn bytes(&self) -> usize {
        self.values.iter().map(|value| value.len() + 32).sum()
    }

    pub fn names_a_timer(&self) -> bool {
        self.values.iter().any(|value| value.contains("$timer") && TIMER.is_match(value))
    }

    /// Numbers the timers that it names from 0, so that equal states have equal texts. Returns the
    /// numbers that they had.
    pub fn renumber_timers(&mut self) -> Vec<i64> {
        let mut old = IndexSet::new();
        let mut renumber = |found: &Captures| {
            let number: i64 = found[1].parse().expect("nine digits fit");
            let (nth, _) = old.insert_full(number);
            format!(r#"{{"$timer":{nth}}}"#)
        };
        if self.names_a_timer() {
            let values = self.values.iter().map(|value| TIMER.replace_all(value, &mut renumber));
            self.values = values.map(Box::from).collect();
        }
        old.into_iter().collect()
    }

    fn shown(&self, is_variant: bool, timers: &[TimerId]) -> Value {
        let names = self.kind.names().map(|name| name.clone().into());
        let fields = names.zip(self.values.iter().map(|it| json::shown(it, timers))).collect();
        Value::Record(value::Record { kind: self.kind.name.clone().into(), is_variant, fields })
    }
}

impl value::Data for Record {
    fn value(&self) -> Value {
        self.shown(true, &[])
    }

    fn kind(&self) -> Option<&str> {
        Some(&self.kind.name)
    }
}

impl fmt::Debug for Record {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Logged(&self.shown(true, &[])).fmt(f)
    }
}

/// What one process remembers.
#[derive(Clone, Default)]
pub(super) struct State {
    /// None stands for the declared first values.
    pub record: Option<Record>,
    /// The timers that it names, by their numbers in it.
    pub timers: Vec<TimerId>,
}

impl value::Data for State {
    fn value(&self) -> Value {
        let empty = value::Record { kind: "State".into(), is_variant: false, fields: Vec::new() };
        self.record.as_ref().map_or(Value::Record(empty), |it| it.shown(false, &self.timers))
    }

    fn kind(&self) -> Option<&str> {
        Some("State")
    }

    /// Its value leaves out the very fields that are large.
    fn bytes(&self) -> Option<usize> {
        Some(self.record.as_ref().map_or(0, Record::bytes))
    }
}

impl fmt::Debug for State {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Logged(&value::Data::value(self)).fmt(f)
    }
}
