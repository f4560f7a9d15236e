//! Changing values, and writing the file back with everything else as it was.

use std::ops::Range;

use super::file::Config;
use super::syntax::{Assignment, MAX_KEY_BYTES, is_separator, line_end, lines, next_line};
use crate::cycles::error::{Error, Result};
use crate::sort::sorted;

/// Bytes of the file and what replaces them.
type Patch = (Range<usize>, Vec<u8>);

impl Config {
    /// Sets `key` to `text`, which is evaluated only when something reads it.
    pub fn set(&mut self, key: &str, text: &str) -> Result {
        let (key, text) = (key.trim(), text.trim());
        let breaks_line = |text: &str| {
            text.contains(|c: char| c == '#' || c.is_control() && c != '\t') || text.ends_with('\\')
        };
        let is_no_key = ["", "{", "}"].contains(&key) || key.len() > MAX_KEY_BYTES;
        let cause = if is_no_key
            || breaks_line(key)
            || key.bytes().any(is_separator)
            || key.contains(['\u{a0}', '\u{feff}'])
        {
            format!("`{key}` cannot be a key")
        } else if breaks_line(text) || text.bytes().next().is_some_and(is_separator) {
            format!("{key}: `{text}` cannot be a value in a config file")
        } else {
            self.edit(key, Some(text));
            return Ok(());
        };
        Err(Error::new(cause).at(self.name()))
    }

    /// Removes `key`, so that its default applies.
    pub fn reset(&mut self, key: &str) -> Result {
        if self.source.assignments.iter().any(|it| it.key == key && it.opens_block) {
            return Err(Error::new("has a block, so it cannot be removed").at(self.place(key)));
        }
        self.edit(key, None);
        Ok(())
    }

    fn edit(&mut self, key: &str, text: Option<&str>) {
        if text == self.assignment(key).map(|assignment| assignment.value.as_str()) {
            self.edits.shift_remove(key);
        } else {
            self.edits.insert(key.into(), text.map(str::to_owned));
        }
    }

    /// Whether `key` differs from the file.
    pub fn is_edited(&self, key: &str) -> bool {
        self.edits.contains_key(key)
    }

    /// The file with the changes made. Comments, layout and line endings stay as they are.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut patches = Vec::new();
        let mut added = Vec::new();
        for (key, text) in &self.edits {
            match (self.assignment(key), text) {
                (Some(old), Some(text)) => patches.extend(self.replacement(old, text)),
                (None, Some(text)) => added.push((key, text)),
                (_, None) => {
                    let all = self.source.assignments.iter().filter(|it| it.key == *key);
                    patches.extend(all.flat_map(|it| &it.pieces).map(|it| self.removal(it)));
                }
            }
        }
        // At the very end of the file, a continuation that is left open would swallow a new line.
        if let Some(last) = self.source.assignments.last()
            && !added.is_empty()
            && !self.is_edited(&last.key)
            && last.pieces.last().is_some_and(|it| self.source.bytes[it.end - 1] == b'\\')
        {
            patches.extend(self.replacement(last, &last.value));
        }
        patches.extend(added.into_iter().map(|(key, text)| self.addition(key, text)));
        self.patched(sorted(patches, |(range, _)| (range.start, range.end)))
    }

    fn patched(&self, patches: Vec<Patch>) -> Vec<u8> {
        let old = &self.source.bytes;
        let (mut new, mut copied) = (Vec::new(), 0);
        for (range, bytes) in patches {
            new.extend(&old[copied..range.start]);
            let adds_line = bytes.ends_with(self.newline());
            if adds_line && new.last().is_some_and(|last| !b"\r\n".contains(last)) {
                new.extend(self.newline());
            }
            new.extend(bytes);
            copied = range.end;
        }
        new.extend(&old[copied..]);
        new
    }

    fn newline(&self) -> &[u8] {
        let bytes = &self.source.bytes;
        let first = lines(bytes).next().map(|line| &bytes[line.end..next_line(bytes, line.end)]);
        first.filter(|ending| !ending.is_empty()).unwrap_or(b"\n")
    }

    fn replacement(&self, old: &Assignment, text: &str) -> Vec<Patch> {
        let (gap, end) = (&old.separator, old.pieces[0].end);
        let value = match (text, gap.is_empty()) {
            // Of a line such as `====`, which has no key, the separator is all there is.
            ("", _) if !old.key.is_empty() => (gap.start..end, Vec::new()),
            (_, true) => (gap.end..end, format!(" {text}").into()),
            (_, false) => (gap.end..end, text.into()),
        };
        old.pieces[1..].iter().map(|piece| self.removal(piece)).chain([value]).collect()
    }

    /// Removes the code from a line, and the line too unless it has a comment.
    fn removal(&self, code: &Range<usize>) -> Patch {
        let bytes = &self.source.bytes;
        let comment = (code.end..line_end(bytes, code.end)).find(|&at| bytes[at] == b'#');
        let indent = bytes[..code.start].iter().rev().take_while(|byte| b" \t".contains(byte));
        let whole = code.start - indent.count()..next_line(bytes, code.end);
        (comment.map_or(whole, |comment| code.start..comment), Vec::new())
    }

    /// A new line after the last one of the same component, in its style, or else at the end.
    fn addition(&self, key: &str, text: &str) -> Patch {
        let bytes = &self.source.bytes;
        let owner = key.rsplit_once('.').map_or(key, |(owner, _)| owner);
        let is_sibling = |it: &&Assignment| {
            let rest = it.key.strip_prefix(owner);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let sibling = self.source.assignments.iter().rfind(is_sibling);
        let sibling = sibling.filter(|it| !it.in_block && !it.opens_block);
        let end = sibling.and_then(|it| it.pieces.last()).map(|piece| piece.end);
        let position = end.map_or(bytes.len(), |end| next_line(bytes, end));
        let gap = sibling.map(|it| &bytes[it.separator.clone()]).filter(|gap| !gap.is_empty());
        let gap = if text.is_empty() { b"" } else { gap.unwrap_or(b" ") };
        (position..position, [key.as_bytes(), gap, text.as_bytes(), self.newline()].concat())
    }
}
