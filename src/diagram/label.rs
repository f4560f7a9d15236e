//! What a message, a timer or an event says, as a textbook would write it.

use std::fmt::{self, Write};

use itertools::Itertools;

use crate::history::{kind_of, shorten, text_of};
use crate::lanes::{Action, Message, Record, What};
use crate::value::Value;

/// A field can be as large as memory, and no view is wider than this.
pub const MAX_TEXT: usize = 200;
const MAX_FIELDS: usize = 32;

/// A kind, and a few words for each field. It displays as `Vote term 1, granted`.
#[derive(Default)]
pub struct Label {
    pub kind: String,
    pub fields: Vec<String>,
}

impl Label {
    pub fn of(record: &Record) -> Self {
        match &record.what {
            what if let Some(message) = what.message() => Self::of_message(message),
            What::Timer(timer) => Self::of_timer(&timer.value()),
            What::Output(output) => Self::of_value(&output.value()).after("output"),
            What::Act(action) => Self::of_action(action),
            What::Violation(broken) => Self {
                kind: shorten(format_args!("VIOLATED {}", broken.property), MAX_TEXT),
                fields: vec![shorten(&broken.reason, MAX_TEXT)],
            },
            _ => Self::of_text(&text_of(record)),
        }
    }

    pub fn of_action(action: &Action) -> Self {
        match action {
            // By its name alone, it would seem to be the protocol that starts.
            Action::Start(_) => Self::of_text(&format!("{action} (user's request)")),
            Action::Mark(name) => Self::of_text(&format!("event {name}")),
            _ => Self::of_text(&action.to_string()),
        }
    }

    /// The first word of `text` is its kind.
    pub fn of_text(text: &str) -> Self {
        Self::new(text.split(' ').next().unwrap_or_default(), &Value::Text(text.to_owned()))
    }

    pub fn of_message(message: &Message) -> Self {
        Self::new(&kind_of(message), &message.payload.value())
    }

    pub fn of_value(value: &Value) -> Self {
        Self::new(if let Value::Record(record) = value { &record.kind } else { "" }, value)
    }

    pub fn of_timer(timer: &Value) -> Self {
        Self::of_value(timer).after("timer")
    }

    fn after(self, word: &str) -> Self {
        Self { kind: format!("{word} {}", self.kind).trim_end().to_owned(), ..self }
    }

    fn new(kind: &str, value: &Value) -> Self {
        let mut fields = Vec::new();
        each_field(kind, value, &mut |field| fields.push(shorten(field, MAX_TEXT)));
        Self { kind: shorten(kind, MAX_TEXT), fields }
    }

    /// Appends a message's label to `text`, which is quicker than making one.
    pub fn write(message: &Message, text: &mut String) {
        let (kind, mut gap) = (kind_of(message), " ");
        text.push_str(&kind);
        each_field(&kind, &message.payload.value(), &mut |field| {
            text.push_str(std::mem::replace(&mut gap, ", "));
            // Writing to a string cannot fail.
            let _ = text.write_fmt(field);
        });
    }
}

fn each_field(kind: &str, value: &Value, visit: &mut dyn FnMut(fmt::Arguments)) {
    match value {
        Value::Nothing => {}
        Value::Record(record) => {
            for (name, value) in record.fields.iter().take(MAX_FIELDS) {
                match value {
                    _ if name.starts_with(|first: char| first.is_ascii_digit()) => {
                        visit(format_args!("{value}"))
                    }
                    Value::Bool(true) => visit(format_args!("{name}")),
                    Value::Bool(false) => visit(format_args!("not {name}")),
                    _ => visit(format_args!("{name} {value}")),
                }
            }
        }
        Value::Text(text) => match text.strip_prefix(kind).unwrap_or(text).trim() {
            "" => {}
            rest => visit(format_args!("{rest}")),
        },
        bare => visit(format_args!("{bare}")),
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let gap = if self.kind.is_empty() || self.fields.is_empty() { "" } else { " " };
        write!(f, "{}{gap}{}", self.kind, self.fields.iter().format(", "))
    }
}
