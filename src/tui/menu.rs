//! The selected row of a list, its scrolling and its search.

use std::ops::Range;

use tui_input::backend::crossterm::EventHandler;
use tui_input::{Input, StateChanged};

use super::command::Command;
use super::keys::Key;

#[derive(Clone, Default)]
pub struct Menu {
    /// Counts the rows that pass the search.
    pub selected: usize,
    pub search: Option<Input>,
    /// Whether keys go to the search.
    pub is_typing: bool,
    top: usize,
    height: usize,
    lines: usize,
}

impl Menu {
    /// Obeys `command` if it is one that all lists know. The list has `rows` rows.
    pub fn obey(&mut self, command: Command, rows: usize) -> bool {
        let page = self.height.max(2) - 1;
        match command {
            Command::Up => self.selected = self.selected.saturating_sub(1),
            Command::Down => self.selected += 1,
            Command::PageUp => self.selected = self.selected.saturating_sub(page),
            Command::PageDown => self.selected += page,
            Command::First => self.selected = 0,
            Command::Last => self.selected = rows,
            Command::Search => self.begin_search(),
            Command::Close if self.search.is_some() => {
                *self = Self { height: self.height, ..Self::default() };
            }
            _ => return false,
        }
        self.clamp(rows);
        true
    }

    /// Whether there is more than was last shown.
    pub fn is_scrolling(&self) -> bool {
        self.lines > self.height
    }

    pub fn clamp(&mut self, rows: usize) {
        self.selected = self.selected.min(rows.saturating_sub(1));
    }

    pub fn begin_search(&mut self) {
        (self.search, self.is_typing) = (Some(Input::default()), true);
    }

    /// Edits the search with `key`, if it is being typed and the key is one for that.
    pub fn type_key(&mut self, key: Key) -> bool {
        let search = self.search.as_mut().filter(|_| self.is_typing);
        let change = search.and_then(|search| search.handle_event(&key.event()));
        if let Some(StateChanged { value: true, .. }) = change {
            self.selected = 0;
        }
        change.is_some()
    }

    pub fn paste(&mut self, text: &str) {
        insert(self.search.get_or_insert_default(), text);
        (self.selected, self.is_typing) = (0, true);
    }

    pub fn sought(&self) -> &str {
        self.search.as_ref().map_or("", |search| search.value().trim())
    }

    /// Whether each word of the search is in one of `texts`.
    pub fn finds(&self, texts: &[&str]) -> bool {
        let text = texts.join(" ").to_lowercase();
        self.sought().to_lowercase().split_whitespace().all(|word| text.contains(word))
    }

    /// Which of `lines` lines to show in `height`, scrolled no further than `wanted` needs.
    pub fn window(&mut self, wanted: Range<usize>, lines: usize, height: usize) -> Range<usize> {
        let top = self.top.min(wanted.start).max(wanted.end.saturating_sub(height));
        (self.top, self.height, self.lines) =
            (top.min(lines.saturating_sub(height)), height, lines);
        self.top..lines.min(self.top + height)
    }
}

/// Puts `text` in at the cursor, all at once.
pub fn insert(input: &mut Input, text: &str) {
    let (old, at) = (input.value().chars(), input.cursor());
    let new = old.clone().take(at).chain(text.chars()).chain(old.skip(at)).collect();
    *input = Input::new(new).with_cursor(at + text.chars().count());
}
