//! A record as the columns of the log pane.

use itertools::Itertools;
use regex::Regex;

use super::label::Label;
use crate::history::{name_of, shorten};
use crate::lanes::{Message, Record, Setup, What};

#[derive(Default)]
pub struct LogLine {
    pub who: String,
    pub verb: String,
    /// A message's number, and its other end.
    pub id: String,
    pub peer: String,
    pub text: String,
    pub remark: String,
}

impl LogLine {
    pub fn new(record: &Record, setup: &Setup) -> Self {
        let who = record.pid().map_or("--".to_owned(), |pid| name_of(setup, pid));
        let from = |message: &Message| format!("from {}", name_of(setup, message.envelope.id.from));
        let (message, peer, copy, remark) = match &record.what {
            What::Send(message) => {
                let to = message.to.map_or("all".to_owned(), |pid| name_of(setup, pid));
                (message, format!("to {to}"), 0, None)
            }
            What::Receive { message, copy, handled } => {
                (message, from(message), *copy, (!handled).then(|| "not handled".to_owned()))
            }
            What::Lose { message, copy, cause, .. } => {
                (message, from(message), *copy, Some(cause.to_string()))
            }
            _ => {
                let text = Label::of(record).to_string();
                let (verb, text) = text.split_once(' ').unwrap_or((&text, ""));
                return Self { who, verb: verb.into(), text: text.into(), ..Self::default() };
            }
        };
        let protocol =
            (message.among_others && !message.is_drawn()).then(|| message.protocol.to_string());
        let remark = remark.or(record.what.name().map(|name| format!("event {name}")));
        let remarks =
            remark.into_iter().chain((copy > 0).then(|| "duplicate".to_owned())).chain(protocol);
        Self {
            who,
            verb: record.what.kind().to_owned(),
            id: message.envelope.id.to_string(),
            peer,
            text: Label::of_message(message).to_string(),
            remark: remarks.map(|remark| shorten(format_args!("({remark})"), 40)).join(" "),
        }
    }

    /// Whether `regex` finds anything in a record, as `run` prints it or as the pane shows it.
    pub fn matches(regex: &Regex, record: &Record, setup: &Setup, scratch: &mut String) -> bool {
        scratch.clear();
        record.write_line(scratch);
        if regex.is_match(scratch) {
            return true;
        }
        // The flow writes a message's ends as `P3→P1`.
        if let (What::Receive { message, .. } | What::Lose { message, .. }, Some(to)) =
            (&record.what, record.pid())
            && let Some(arrow) = regex.as_str().chars().find(|sign| matches!(sign, '→' | '>'))
        {
            let (from, to) = (name_of(setup, message.envelope.id.from), name_of(setup, to));
            if regex.is_match(&format!("{from}{arrow}{to} {}", Label::of_message(message))) {
                return true;
            }
        }
        match &record.what {
            _ if !setup.names().is_empty()
                || matches!(record.what, What::Timer(_) | What::Act(_) | What::Output(_)) =>
            {
                let Self { who, verb, id, peer, text, remark } = Self::new(record, setup);
                let ends = if id.is_empty() { id } else { format!("{id} {peer}  ") };
                *scratch = format!("{} {who} {verb:5} {ends}{text}  {remark}", record.time);
            }
            // A million lines are searched at a time, and these differ only in their payload.
            what if let Some(message) = what.message() => {
                let id = scratch.bytes().position(|byte| byte == b'#').unwrap_or(0);
                let gap = scratch.as_bytes()[id..].windows(2).position(|pair| pair == b"  ");
                scratch.truncate(id + gap.map_or(0, |gap| gap + 2));
                Label::write(message, scratch);
            }
            _ => return false,
        }
        regex.is_match(scratch.trim_end())
    }
}
