//! Lines, comments, continuations and blocks.

use std::collections::HashSet;
use std::ops::Range;

use crate::cycles::error::{Error, Result, fail};
use crate::text::SMART_QUOTES;

pub const MAX_NESTING: usize = 64;
pub const MAX_KEY_BYTES: usize = 1000;
const BOM: &[u8] = b"\xef\xbb\xbf";

/// A key and its value, with where they are in the file's bytes.
#[derive(Debug)]
pub struct Assignment {
    pub key: String,
    pub value: String,
    pub line: usize,
    /// The code on each of its lines, without comments and the space around it.
    pub pieces: Vec<Range<usize>>,
    /// Where the key ends and the value starts, in the first piece.
    pub separator: Range<usize>,
    pub in_block: bool,
    pub opens_block: bool,
}

/// Each line's bytes, without its ending.
pub fn lines(bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut start = if bytes.starts_with(BOM) { BOM.len() } else { 0 };
    std::iter::from_fn(move || {
        let line = (start < bytes.len()).then(|| start..line_end(bytes, start))?;
        start = next_line(bytes, line.end);
        Some(line)
    })
}

/// Where the ending of the line around `position` starts.
pub fn line_end(bytes: &[u8], position: usize) -> usize {
    let length = bytes[position..].iter().position(|byte| b"\r\n".contains(byte));
    length.map_or(bytes.len(), |length| position + length)
}

/// Where the line after the one around `position` starts.
pub fn next_line(bytes: &[u8], position: usize) -> usize {
    let end = line_end(bytes, position);
    bytes.len().min(end + if bytes[end..].starts_with(b"\r\n") { 2 } else { 1 })
}

/// UTF-8, or else the Western encoding of the older files.
pub fn text(bytes: &[u8]) -> String {
    let western = |_| encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0.into_owned();
    str::from_utf8(bytes).map_or_else(western, str::to_owned)
}

/// The lines of the comment at the top, without rules such as `#######`.
pub fn opening_comment(bytes: &[u8]) -> Vec<String> {
    let lines =
        lines(bytes).map(|line| bytes[line].trim_ascii()).skip_while(|line| line.is_empty());
    let comments = lines.take_while(|line| line.starts_with(b"#")).map(text);
    let texts = comments.map(|line| line.trim_matches(['#', ' ', '\t']).to_owned());
    texts.skip_while(String::is_empty).collect()
}

/// The cause, if `text` has punctuation that a word processor puts in, or any quotes.
pub fn foreign_punctuation(text: &str) -> Option<String> {
    let mark = text.chars().find(|&c| SMART_QUOTES.contains(&c) || "–—−\"".contains(c))?;
    Some(match mark {
        '–' | '—' | '−' => format!("`{text}` has a typographic dash; write `-`"),
        '"' => format!("`{text}` has quotes; a config has none"),
        _ => format!("`{text}` has smart quotes; a config has no quotes at all"),
    })
}

/// The cause, if `text` has a comma between two digits.
pub fn comma_in_number(text: &str) -> Option<String> {
    let is_split = |it: &[u8]| matches!(it, [b'0'..=b'9', b',', b'0'..=b'9']);
    let cause = || format!("`{text}` has a decimal comma; numbers are written as 0.5 or 1000");
    text.as_bytes().windows(3).any(is_split).then(cause)
}

pub fn is_separator(byte: u8) -> bool {
    byte <= b' ' || byte == b':' || byte == b'='
}

fn trim(bytes: &[u8], range: Range<usize>) -> Range<usize> {
    let start = range.clone().find(|&at| bytes[at] > b' ').unwrap_or(range.end);
    start..range.rev().find(|&at| bytes[at] > b' ').map_or(start, |last| last + 1)
}

pub fn parse(name: &str, bytes: &[u8]) -> Result<Vec<Assignment>> {
    let mut parser = Parser { bytes, ..Parser::default() };
    let at = |line: usize| move |error: Error| error.at(format!("{name}:{line}"));
    let (mut pieces, mut first_line) = (Vec::new(), 0);
    for (line, number) in lines(bytes).zip(1..) {
        let comment = line.clone().find(|&at| bytes[at] == b'#').unwrap_or(line.end);
        let code = trim(bytes, line.start..comment);
        if code.is_empty() {
            continue;
        }
        if pieces.is_empty() {
            first_line = number;
        }
        let continues = bytes[code.end - 1] == b'\\';
        pieces.push(code);
        if !continues {
            parser.statement(std::mem::take(&mut pieces), first_line).map_err(at(first_line))?;
        }
    }
    parser.statement(pieces, first_line).map_err(at(first_line))?;
    match parser.open.last() {
        Some(block) => Err(at(block.line)(Error::new("this `{` is never closed"))),
        None => Ok(parser.assignments),
    }
}

struct Block {
    owner: usize,
    line: usize,
}

#[derive(Default)]
struct Parser<'a> {
    bytes: &'a [u8],
    assignments: Vec<Assignment>,
    open: Vec<Block>,
    /// The latest assignment at the current depth.
    previous: Option<usize>,
    keys_with_blocks: HashSet<String>,
}

impl Parser<'_> {
    fn statement(&mut self, mut pieces: Vec<Range<usize>>, line: usize) -> Result {
        let bytes = self.bytes;
        let content = |piece: &Range<usize>| {
            let end = piece.end - usize::from(bytes[piece.end - 1] == b'\\');
            trim(bytes, piece.start..end)
        };
        let blank = pieces.iter().take_while(|piece| content(piece).is_empty()).count();
        pieces.drain(..blank);
        let Some(first) = pieces.first().map(content) else { return Ok(()) };
        let parts = pieces.iter().map(|piece| &bytes[content(piece)]).filter(|it| !it.is_empty());
        let whole = parts.collect::<Vec<_>>().join(&b' ');
        match &whole[..] {
            b"{" => return self.open_block(line),
            b"}" => return self.close_block(),
            _ => {}
        }
        let key_end = whole.iter().position(|&byte| is_separator(byte)).unwrap_or(whole.len());
        let gap = whole[key_end..].iter().take_while(|&&byte| is_separator(byte)).count();
        let mut key = text(&whole[..key_end]);
        if let Some(block) = self.open.last() {
            key = format!("{}.{key}", self.assignments[block.owner].key);
        }
        if key.len() > MAX_KEY_BYTES {
            fail!("the key is longer than the limit of {MAX_KEY_BYTES} bytes");
        }
        if key.contains('\u{a0}') {
            fail!("`{key}` has a no-break space in it; use a plain space");
        }
        self.previous = Some(self.assignments.len());
        self.assignments.push(Assignment {
            key,
            value: text(&whole[key_end + gap..]).trim().into(),
            line,
            pieces,
            separator: first.start + key_end..first.end.min(first.start + key_end + gap),
            in_block: !self.open.is_empty(),
            opens_block: false,
        });
        Ok(())
    }

    fn open_block(&mut self, line: usize) -> Result {
        let Some(owner) = self.previous.take() else { fail!("this `{{` follows no key") };
        let Assignment { key, opens_block, .. } = &mut self.assignments[owner];
        if !self.keys_with_blocks.insert(key.clone()) {
            fail!("`{key}` has a block already");
        }
        if self.open.len() == MAX_NESTING {
            fail!("blocks are nested deeper than the limit of {MAX_NESTING} levels");
        }
        *opens_block = true;
        self.open.push(Block { owner, line });
        Ok(())
    }

    fn close_block(&mut self) -> Result {
        let Some(block) = self.open.pop() else {
            fail!("this `}}` closes no block; a `{{` opens one only on a line of its own");
        };
        self.previous = Some(block.owner);
        Ok(())
    }
}
