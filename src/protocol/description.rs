//! Bytes by which a search tells states, messages and timers apart.

use std::any::Any;
use std::fmt::Write;
use std::hash::{BuildHasher, DefaultHasher, Hasher};

use rustc_hash::FxBuildHasher;

use super::process::TimerId;
use super::time::LocalTime;
use crate::value::{Data, Record, Value};

/// Two things with the same bytes behave alike.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Description {
    pub bytes: Vec<u8>,
    /// The timers that it names. An id counts all timers ever set, so the bytes have only its place
    /// in this list.
    pub timers: Vec<TimerId>,
}

impl Description {
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.timers.clear();
    }

    /// Becomes equal to `other`, in the room that it has.
    pub fn copy(&mut self, other: &Self) {
        self.bytes.clone_from(&other.bytes);
        self.timers.clone_from(&other.timers);
    }

    /// Adds a tag and a number, in as few bytes as that needs.
    #[inline]
    pub fn number(&mut self, tag: u8, mut number: u64) {
        self.bytes.push(tag);
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }

    #[inline]
    pub fn text(&mut self, tag: u8, text: &[u8]) {
        self.number(tag, text.len() as u64);
        self.bytes.extend_from_slice(text);
    }

    pub fn timer(&mut self, tag: u8, id: TimerId) {
        let known = self.timers.iter().position(|known| *known == id);
        self.number(tag, known.unwrap_or(self.timers.len()) as u64);
        self.timers.extend(known.is_none().then_some(id));
    }

    /// Adds whose a value is, and which type it has.
    pub fn data_type(&mut self, protocol: usize, data: &dyn Data) {
        self.number(protocol as u8, FxBuildHasher.hash_one((data as &dyn Any).type_id()));
    }

    /// Adds a Rust value. Its structure lacks what serde skips, and has `Some(None)` for `None`, so
    /// a hash of its `Debug` text goes with it, less the ids of timers.
    pub fn data(&mut self, data: &dyn Data) {
        self.value(&data.value());
        let without = |text: String, id: &TimerId| text.replace(&format!("{id:?}"), "");
        let mut text = String::with_capacity(256);
        let _ = write!(text, "{data:?}");
        let mut hasher = DefaultHasher::new();
        hasher.write(self.timers.iter().fold(text, without).as_bytes());
        self.bytes.extend(hasher.finish().to_le_bytes());
    }

    fn value(&mut self, value: &Value) {
        match value {
            Value::Nothing => self.bytes.push(0),
            Value::Bool(flag) => self.bytes.push(1 + u8::from(*flag)),
            Value::Int(number) => match u64::try_from(*number) {
                Ok(number) => self.number(3, number),
                Err(_) => self.text(4, &number.to_le_bytes()),
            },
            Value::Float(number) => self.number(5, number.to_bits()),
            Value::Text(text) => self.text(6, text.as_bytes()),
            Value::Pid(pid) => self.number(7, (*pid).into()),
            Value::Millis(time) => self.number(8, *time as u64),
            Value::List(items) => {
                self.number(9, items.len() as u64);
                items.iter().for_each(|item| self.value(item));
            }
            Value::Map(entries) => {
                self.number(10, entries.len() as u64);
                entries.iter().flat_map(|(key, item)| [key, item]).for_each(|it| self.value(it));
            }
            Value::Record(Record { kind, is_variant, fields }) => match &fields[..] {
                &[(_, Value::Millis(deadline)), (_, Value::Int(serial))] if kind == "TimerId" => {
                    self.timer(11, TimerId { deadline: LocalTime(deadline), serial: serial as u64 })
                }
                _ => {
                    if *is_variant {
                        self.text(12, kind.as_bytes());
                    }
                    self.number(13, fields.len() as u64);
                    fields.iter().for_each(|(_, field)| self.value(field));
                }
            },
        }
    }
}
