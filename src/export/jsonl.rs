//! One JSON object for each record.

use std::fmt::Write;
use std::io;

use serde::ser::{SerializeMap, Serializer};

use crate::lanes::{Action, Clocks, Message, Record, What};
use crate::text::printable;
use crate::value::Fields;

/// Writes a record's line into the empty `line`.
pub(super) fn write(record: &Record, line: &mut Vec<u8>) -> io::Result<()> {
    write_object(record, &mut serde_json::Serializer::new(&mut *line))?;
    // JSON lets some control characters stand, which a terminal would act on.
    if line.iter().any(|byte| *byte > b'~') {
        let mut safe = String::new();
        for c in String::from_utf8_lossy(line).split_inclusive(|_| true) {
            match c.chars().next().filter(|_| printable(c) != c) {
                Some(acts) => drop(write!(safe, "\\u{:04x}", acts as u32)),
                None => safe.push_str(c),
            }
        }
        *line = safe.into();
    }
    line.push(b'\n');
    Ok(())
}

macro_rules! entries {
    ($map:ident, $($key:literal: $value:expr),*) => {{ $($map.serialize_entry($key, &$value)?;)* }};
}

fn write_object<S: Serializer>(record: &Record, serializer: S) -> Result<S::Ok, S::Error> {
    let Record { time, step, clocks, what } = record;
    let mut map = serializer.serialize_map(None)?;
    entries!(map, "time_ms": time, "kind": what.kind(), "step": step);
    if let Some(Clocks { pid, local, lamport, vector, status }) = clocks {
        entries!(map, "pid": pid, "local_ms": local, "lamport": lamport, "vector": vector, "status": status);
    }
    if let Some(message) = what.message() {
        let Message { envelope, protocol, payload, .. } = message;
        entries!(map, "from": envelope.id.from, "nth": envelope.id.nth, "protocol": protocol);
        entries!(map, "role": envelope.role, "payload": format_args!("{payload:?}"));
        entries!(map, "message": message.kind(), "fields": Fields(&payload.value()));
    }
    if let Some(name) = what.name() {
        entries!(map, "name": name);
    }
    match what {
        What::Send(message) => entries!(map, "to": message.to),
        What::Receive { message, copy, handled } => {
            entries!(map, "sent_ms": message.sent, "copy": copy, "handled": handled)
        }
        What::Lose { message, copy, due, cause } => {
            entries!(map, "sent_ms": message.sent, "copy": copy, "due_ms": due, "cause": cause)
        }
        What::Act(action) => write_action(action, &mut map)?,
        What::Timer(timer) => {
            entries!(map, "timer": format_args!("{timer:?}"), "fields": Fields(&timer.value()))
        }
        What::Output(output) => {
            entries!(map, "output": output.kind(), "fields": Fields(&output.value()))
        }
        What::Clock { was, variance } => entries!(map, "was_ms": was, "variance": variance),
        What::Log(text) | What::Warning(text) => entries!(map, "text": text),
        What::Violation(it) => {
            entries!(map, "protocol": it.protocol, "property": it.property, "reason": it.reason)
        }
        What::Round(round) => entries!(map, "round": round),
        What::Link { neighbour, is_up } => entries!(map, "neighbour": neighbour, "up": is_up),
        What::Marked { neighbour, is_marked } => {
            entries!(map, "neighbour": neighbour, "marked": is_marked)
        }
        What::Status | What::Calm | What::Thaw | What::Tick => {}
    }
    map.end()
}

fn write_action<M: SerializeMap>(action: &Action, map: &mut M) -> Result<(), M::Error> {
    if let Some(protocol) = action.protocol() {
        entries!(map, "protocol": protocol);
    }
    if let Some((from, nth, to)) = action.target() {
        entries!(map, "from": from, "nth": nth, "to": to);
    }
    match action {
        Action::Activate(_, role) | Action::Deactivate(_, role) => entries!(map, "role": role),
        Action::Request(_, text) | Action::Caption(text) => entries!(map, "text": text),
        Action::Set(key, value) => entries!(map, "key": key, "value": value),
        Action::Partition(groups) => entries!(map, "groups": groups),
        Action::Cut(from, to) => entries!(map, "from": from, "to": to),
        Action::Delay { by, .. } | Action::Freeze(by) => entries!(map, "by_ms": by),
        _ => {}
    }
    Ok(())
}
