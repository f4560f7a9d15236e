//! Words for kinds of message and statuses, and text of a bounded length.

use std::borrow::Cow;
use std::fmt::{self, Write};

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use unicode_width::UnicodeWidthStr;

use crate::lanes::{Message, Pid, Record, Setup};
use crate::text::{cut, printable};
use crate::value::Value;

const MAX_NAMES: usize = 48;
const MAX_WORD: usize = 32;

/// Numbers words in the order in which they first appear. Too many become `other`.
#[derive(Default)]
pub struct Numbering {
    /// Each with the record in which it first appeared.
    known: IndexMap<Box<str>, u64, FxBuildHasher>,
}

impl Numbering {
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.known.keys().map(|name| &**name)
    }

    pub fn get(&self, number: u8) -> &str {
        self.known.get_index(number.into()).map_or("", |(name, _)| name)
    }

    pub fn truncate(&mut self, records: u64) {
        self.known.retain(|_, first| *first < records);
    }

    /// The number of `word`, which the record `record` has used.
    pub fn number(&mut self, record: u64, word: &str) -> u8 {
        let number = self.known.get_index_of(word).unwrap_or_else(|| {
            let name = if self.known.len() < MAX_NAMES { word } else { "other" };
            let entry = self.known.entry(name.into());
            let number = entry.index();
            entry.or_insert(record);
            number
        });
        number as u8
    }
}

/// The name of a message's variant, the first word of a text, or else its protocol's name.
pub fn kind_of(message: &Message) -> Cow<'_, str> {
    if let Some(kind) = message.payload.kind() {
        return kind.into();
    }
    match message.payload.value() {
        Value::Text(text) if !first_word(&text).is_empty() => first_word(&text).to_owned().into(),
        _ => Cow::Borrowed(&message.protocol),
    }
}

/// What happened, as the log says it. It may hold control characters.
pub fn text_of(record: &Record) -> String {
    let mut text = String::new();
    // Only a broken `Debug` can fail, and then the rest is still worth having.
    let _ = record.write_what(&mut text);
    text
}

/// What a process is called: its name in the scenario, or else its PID.
pub fn name_of(setup: &Setup, pid: Pid) -> String {
    let name = setup.names().get(&pid);
    name.map_or_else(|| pid.to_string(), |name| printable(name).into_owned())
}

/// Its PID, by which events and states speak of it, and its name if it has one.
pub fn full_name_of(setup: &Setup, pid: Pid) -> String {
    [pid.to_string(), name_of(setup, pid)].iter().dedup().join(" ")
}

/// Empty, unless `text` begins with a letter.
pub fn first_word(text: &str) -> &str {
    let belongs = |at, c: char| c.is_alphabetic() || (at > 0 && matches!(c, '0'..='9' | '_' | '-'));
    let end = text.char_indices().find(|(at, c)| !belongs(*at, *c) || *at >= MAX_WORD);
    end.map_or(text, |(end, _)| &text[..end])
}

/// `text` made printable and, if it is wider than `width`, cut to end in `..`.
pub fn shorten(text: impl fmt::Display, width: usize) -> String {
    let mut start = Start { text: String::new(), most_bytes: 4 * width };
    // The error only says that there is enough.
    let _ = write!(start, "{text}");
    // No text is wider than it has bytes, and most need neither to be measured nor to be copied.
    let is_fit = start.text.len() <= width && matches!(printable(&start.text), Cow::Borrowed(_));
    if is_fit { start.text } else { cut(&start.text, width, "..") }
}

/// Stops the formatting of a text, which may be as large as memory.
struct Start {
    text: String,
    most_bytes: usize,
}

impl Write for Start {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let room = (self.most_bytes + 1).saturating_sub(self.text.len());
        self.text.push_str(&text[..text.ceil_char_boundary(room)]);
        if self.text.len() > self.most_bytes { Err(fmt::Error) } else { Ok(()) }
    }
}

/// `text` made printable, unless it is empty or wider than `width`.
pub fn whole(text: &str, width: usize) -> Option<String> {
    let text = (text.len() <= 4 * width).then(|| printable(text))?;
    (1..=width).contains(&text.width()).then(|| text.into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_numbered_until_they_are_too_many() {
        let mut names = Numbering::default();
        for text in ["leader t1", "leader(2)", "pre-vote 3", "17", "Ack2, 1"] {
            names.number(0, first_word(text));
        }
        assert!(names.iter().eq(["leader", "pre-vote", "", "Ack2"]));
        for number in 0..1000 {
            names.number(0, &format!("m{number}"));
        }
        assert_eq!(names.iter().count(), MAX_NAMES + 1);
    }

    #[test]
    fn long_text_is_cut_by_its_width() {
        assert_eq!(shorten("leader", 6), "leader");
        assert_eq!(shorten("follower", 6), "foll..");
        assert_eq!(shorten("領導者領導者", 7), "領導..");
        assert_eq!(shorten("a\nb", 9), "a\\nb");
    }
}
