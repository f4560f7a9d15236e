//! The shape of a RON text: which bytes each value covers.
//!
//! Nothing is copied or converted, so errors can point at a value, and saving can keep whatever
//! lies around it. The `ron` crate reads escapes, and numbers such as `0x2a`.

use std::borrow::Cow;
use std::ops::Range;

use crate::text::{SMART_QUOTES, slip};

const MAX_DEPTH: usize = 64;

/// What is wrong with a text, and at which byte.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub(crate) struct Flaw {
    pub at: usize,
    pub message: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    /// A name or a number.
    Word,
    /// A string.
    Text,
    /// `(..)` or `Name(..)`.
    Round,
    /// `[..]`
    List,
    /// `{..}`
    Map,
    /// `key: value`
    Pair,
}

/// The values of a text, each followed by those inside it. A pair is just its key and its value.
pub(crate) struct Tree<'a> {
    text: &'a str,
    spans: Vec<Span>,
}

#[derive(Clone, Copy)]
struct Span {
    start: u32,
    end: u32,
    /// The number of spans that it contains.
    inner: u32,
}

impl<'a> Tree<'a> {
    pub fn parse(text: &'a str) -> Result<Self, Flaw> {
        let mut parser = Parser { text, at: 0, spans: Vec::new() };
        // Attributes such as `#![enable(implicit_some)]` ask for nothing that is not always on.
        while parser.skip().starts_with("#!") {
            parser.at += 2;
            parser.value(0)?;
            parser.spans.clear();
        }
        parser.value(0)?;
        if !parser.skip().is_empty() {
            return Err(parser.unexpected("the end of the file"));
        }
        Ok(Self { text, spans: parser.spans })
    }

    pub fn root(&self) -> Node<'_> {
        Node { source: self.text, spans: &self.spans }
    }
}

/// One value, or a pair of two.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    source: &'a str,
    spans: &'a [Span],
}

impl<'a> Node<'a> {
    pub fn kind(self) -> Kind {
        match self.source.as_bytes()[self.spans[0].end as usize - 1] {
            _ if self.pair().is_some() => Kind::Pair,
            b'"' | b'#' => Kind::Text,
            b')' => Kind::Round,
            b']' => Kind::List,
            b'}' => Kind::Map,
            _ => Kind::Word,
        }
    }

    pub fn range(self) -> Range<usize> {
        let last = self.pair().map_or(self, |(_, value)| value);
        self.spans[0].start as usize..last.spans[0].end as usize
    }

    pub fn text(self) -> &'a str {
        &self.source[self.range()]
    }

    /// The word that it is or starts with.
    pub fn name(self) -> &'a str {
        word(self.text())
    }

    /// The values and pairs between its brackets.
    pub fn items(self) -> impl Iterator<Item = Node<'a>> + Clone {
        let (source, mut spans) = (self.source, &self.spans[1..=self.spans[0].inner as usize]);
        std::iter::from_fn(move || {
            let first = spans.first()?;
            let (mut len, after) = (first.inner as usize + 1, &source[first.end as usize..]);
            if after[blank(after).len()..].starts_with(':') {
                len += spans[len].inner as usize + 1;
            }
            Some(Node { source, spans: spans.split_off(..len)? })
        })
    }

    /// The key and the value, if it is a pair.
    pub fn pair(self) -> Option<(Node<'a>, Node<'a>)> {
        let (key, value) = self.spans.split_at(self.spans[0].inner as usize + 1);
        (!value.is_empty()).then_some((Self { spans: key, ..self }, Self { spans: value, ..self }))
    }

    /// The key of a pair, the same however it is spelt.
    pub fn key(self) -> Option<Cow<'a, str>> {
        let (key, _) = self.pair()?;
        match key.kind() {
            Kind::Text => key.string().ok(),
            _ if key.text().starts_with(char::is_alphabetic) => Some(key.text().into()),
            _ => Some(key.whole()?.to_string().into()),
        }
    }

    /// The pair inside it that has this key.
    pub fn entry(self, key: &str) -> Option<Node<'a>> {
        self.items().find(|item| item.key().is_some_and(|found| found == key))
    }

    /// The value inside it that has this key.
    pub fn get(self, key: &str) -> Option<Node<'a>> {
        Some(self.entry(key)?.pair()?.1)
    }

    pub fn string(self) -> Result<Cow<'a, str>, Flaw> {
        match self.text() {
            _ if self.kind() != Kind::Text => Err(self.expected("a text in double quotes")),
            text if text.starts_with('"') && !text.contains(['\\', '\r']) => {
                Ok(text[1..text.len() - 1].into())
            }
            text => ron::from_str::<String>(&text.replace("\r\n", "\n"))
                .map(Cow::Owned)
                .map_err(|error| self.flaw(format!("{}; write a backslash as `\\\\`", error.code))),
        }
    }

    pub fn integer(self) -> Option<i128> {
        let text = Some(self.text()).filter(|it| self.kind() == Kind::Word && !it.contains('.'))?;
        let signed = || ron::from_str::<i64>(text).map(i128::from);
        let unsigned = || ron::from_str::<u64>(text).map(i128::from);
        text.parse().or_else(|_| signed()).or_else(|_| unsigned()).ok()
    }

    pub fn float(self) -> Option<f64> {
        let text = Some(self.text()).filter(|_| self.kind() == Kind::Word)?;
        text.parse().or_else(|_| ron::from_str(text)).ok().filter(|number: &f64| number.is_finite())
    }

    /// An integer, or a float such as `1e3` or `5.0` that holds one exactly.
    pub fn whole(self) -> Option<i128> {
        let is_exact = |number: &f64| number.fract() == 0.0 && number.abs() < 2_f64.powi(53);
        self.integer().or_else(|| Some(self.float().filter(is_exact)? as i128))
    }

    pub fn flaw(self, message: String) -> Flaw {
        Flaw { at: self.range().start, message }
    }

    pub fn expected(self, wanted: &str) -> Flaw {
        self.flaw(format!("expected {wanted}, found `{}`{}", excerpt(self.text()), self.slip()))
    }

    /// The cause, if a decimal comma has made two numbers of one: of it, or of one inside it.
    fn slip(self) -> &'a str {
        let is_digit = |c: char| c.is_ascii_digit();
        let is_fraction = |node: Node| {
            let before = self.source[..node.range().start].strip_suffix(',');
            node.text().starts_with(is_digit) && before.is_some_and(|it| it.ends_with(is_digit))
        };
        let has_comma =
            is_fraction(self) || self.kind() == Kind::Round && self.items().any(is_fraction);
        if has_comma { slip("0,5") } else { "" }
    }
}

/// The start of `text`, short enough for a message.
pub(super) fn excerpt(text: &str) -> String {
    let start: String = text.chars().take_while(|c| !is_newline(*c)).take(40).collect();
    if start.len() < text.len() { start + "..." } else { start }
}

pub(super) fn is_newline(c: char) -> bool {
    matches!(c, '\n' | '\r')
}

/// The name or number at the start of `text`.
fn word(text: &str) -> &str {
    let ends = |c: char| !c.is_alphanumeric() && !matches!(c, '_' | '.' | '+' | '-');
    // Nearly every word is ASCII, which needs no decoding.
    let ascii = text.bytes().take_while(u8::is_ascii_alphanumeric).count();
    &text[..text[ascii..].find(ends).map_or(text.len(), |more| ascii + more)]
}

/// The comment at the start of `text`, unless it is never closed.
pub(super) fn comment(text: &str) -> Option<&str> {
    if text.starts_with("//") {
        return text.split(is_newline).next();
    }
    let mut rest = text.strip_prefix("/*")?.as_bytes();
    let mut depth = 1_usize;
    while depth > 0 {
        (depth, rest) = match rest {
            [b'/', b'*', rest @ ..] => (depth + 1, rest),
            [b'*', b'/', rest @ ..] => (depth - 1, rest),
            _ => (depth, rest.get(1..)?),
        };
    }
    Some(&text[..text.len() - rest.len()])
}

/// The white space and comments at the start of `text`.
#[inline]
pub(super) fn blank(text: &str) -> &str {
    // This is the parser's hot spot, and nearly always there is nothing, or one space.
    let is_solid = |byte: u8| byte.is_ascii_graphic() && byte != b'/';
    match *text.as_bytes() {
        [next, ..] if is_solid(next) => "",
        [b' ', next, ..] if is_solid(next) => &text[..1],
        _ => any_blank(text),
    }
}

fn any_blank(text: &str) -> &str {
    let mut rest = text.trim_start();
    while let Some(comment) = comment(rest) {
        rest = rest[comment.len()..].trim_start();
    }
    &text[..text.len() - rest.len()]
}

/// The string at the start of `text`, with its quotes, unless it is never closed.
pub(super) fn string(text: &str) -> Option<&str> {
    if let Some(raw) = text.strip_prefix('r') {
        let hashes = &raw[..raw.find(|c| c != '#')?];
        let inside = raw[hashes.len()..].strip_prefix('"')?;
        let (_, rest) = inside.split_once(&format!("\"{hashes}"))?;
        return Some(&text[..text.len() - rest.len()]);
    }
    let mut bytes = text.strip_prefix('"')?.bytes();
    loop {
        match bytes.next()? {
            b'"' => return Some(&text[..text.len() - bytes.len()]),
            b'\\' => drop(bytes.next()),
            _ => {}
        }
    }
}

/// The line, counted from 1, that holds the byte `at`.
pub(crate) fn line_of(text: &str, at: usize) -> usize {
    let before = &text[..at];
    1 + before.matches(is_newline).count() - before.matches("\r\n").count()
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    spans: Vec<Span>,
}

impl<'a> Parser<'a> {
    /// Moves on to the next thing that means something, and returns the text from there.
    fn skip(&mut self) -> &'a str {
        self.at += blank(&self.text[self.at..]).len();
        &self.text[self.at..]
    }

    /// Moves past the ASCII `sign` if that comes next, and else stays.
    fn eat(&mut self, sign: char) -> bool {
        let next = self.at + blank(&self.text[self.at..]).len();
        let found = self.text.as_bytes().get(next) == Some(&(sign as u8));
        if found {
            self.at = next + 1;
        }
        found
    }

    fn value(&mut self, depth: usize) -> Result<(), Flaw> {
        let rest = self.skip();
        let first = self.spans.len();
        self.spans.push(Span { start: self.at as u32, end: 0, inner: 0 });
        if let Some(string) = string(rest) {
            self.at += string.len();
        } else if self.eat('[') {
            self.items(']', depth)?;
        } else if self.eat('{') {
            self.items('}', depth)?;
        } else {
            let word = word(rest);
            self.at += word.len();
            if self.eat('(') {
                self.items(')', depth)?;
            } else if word.is_empty() {
                return Err(self.unexpected("a value"));
            }
        }
        self.spans[first].end = self.at as u32;
        self.spans[first].inner = (self.spans.len() - first - 1) as u32;
        Ok(())
    }

    /// Reads on from an opening bracket, to its `close`.
    fn items(&mut self, close: char, depth: usize) -> Result<(), Flaw> {
        let open = self.at - 1;
        if depth == MAX_DEPTH {
            let message = format!("nested deeper than the limit of {MAX_DEPTH} levels");
            return Err(Flaw { at: open, message });
        }
        while !self.eat(close) {
            if self.skip().is_empty() {
                let message = format!("the file ends before this is closed with `{close}`");
                return Err(Flaw { at: open, message });
            }
            self.value(depth + 1)?;
            if self.eat(':') {
                self.value(depth + 1)?;
            }
            if !self.eat(',') && self.skip().starts_with(|next| next != close) {
                return Err(self.unexpected(&format!("`,` or `{close}`")));
            }
        }
        Ok(())
    }

    fn unexpected(&mut self, wanted: &str) -> Flaw {
        let rest = self.skip();
        // A text that a smart quote was meant to close runs on, so the mistake shows only later.
        let last = self.spans.last().filter(|last| self.text[..last.end as usize].ends_with('"'));
        let unclosed = (rest.starts_with('"') && string(rest).is_none()).then_some(self.at);
        let overrun = last.filter(|last| last.end as usize == self.at).map(|it| it.start as usize);
        if let Some(at) = overrun.or(unclosed)
            && let Some(line) = self.text[at + 1..].split(['"', '\n', '\r']).next()
            && line.contains(SMART_QUOTES)
        {
            return Flaw { at, message: format!("this text has no closing `\"`{}", slip(line)) };
        }
        let message = match rest.chars().next() {
            None => format!("expected {wanted}, but the file ends"),
            Some('"') if string(rest).is_none() => "this text has no closing `\"`".to_owned(),
            Some('/') if rest.starts_with("/*") => "this comment has no closing `*/`".to_owned(),
            Some(c) => {
                let hint = match c {
                    '\'' => "; texts go in plain double quotes",
                    _ if SMART_QUOTES.contains(&c) => {
                        "; texts go in plain double quotes, not smart quotes"
                    }
                    '#' => "; comments start with `//`",
                    '=' => "; a value follows `:`",
                    _ => slip(c.encode_utf8(&mut [0; 4])),
                };
                let line = rest.split(is_newline).next().unwrap_or(rest);
                format!("expected {wanted}, found `{}`{hint}", excerpt(line))
            }
        };
        Flaw { at: self.at, message }
    }
}
