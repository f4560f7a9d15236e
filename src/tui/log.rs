//! Which lines of a log are shown: the filter, the selection, pausing and clearing.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Instant;

use regex::{Regex, RegexBuilder};

use super::command::Command;

/// How many lines are tested between two looks at the clock.
const BATCH: u64 = 128;

/// A lower screen is cheap to scroll.
const MIN_TURNED: usize = 6;

/// Numbered lines, which are only formatted when needed.
pub trait Lines {
    /// The lines that are kept. Old ones fall off the front.
    fn kept(&self) -> Range<u64>;

    /// How many lines have happened, as far as the viewer is concerned.
    fn shown(&self) -> u64;

    fn write(&self, index: u64, line: &mut String);

    fn is_hidden(&self, _index: u64) -> bool {
        false
    }

    fn matches(&self, index: u64, regex: &Regex, scratch: &mut String) -> bool {
        scratch.clear();
        self.write(index, scratch);
        regex.is_match(scratch)
    }

    /// The lines that share a row with `index`. It is shown if any of them passes.
    fn row_of(&self, index: u64) -> Range<u64> {
        index..index + 1
    }
}

#[derive(Default)]
pub struct Log {
    filter: Option<Regex>,
    /// The lines that pass, out of `scanned`.
    passing: VecDeque<u64>,
    /// Those that would pass the filter, if they were not hidden.
    hidden: VecDeque<u64>,
    scanned: Range<u64>,
    /// The lines before this were cleared away.
    floor: u64,
    /// While the log is paused, where it ends.
    pub held: Option<u64>,
    pub selected: Option<u64>,
    /// The first line on screen.
    top: u64,
    /// How many lines were on screen.
    height: usize,
}

impl Log {
    pub fn filter(&self) -> Option<&Regex> {
        self.filter.as_ref()
    }

    /// Filters by `pattern`, ignoring case unless it has a capital. An error keeps the last filter.
    pub fn set_filter(&mut self, pattern: &str) -> Result<(), String> {
        let mut builder = RegexBuilder::new(pattern);
        builder.case_insensitive(!pattern.contains(char::is_uppercase)).size_limit(1 << 20);
        let regex = builder.build().map_err(|error| {
            let text = error.to_string();
            text.lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned()
        })?;
        self.filter = (!pattern.is_empty()).then_some(regex);
        self.rescan();
        Ok(())
    }

    /// Forgets which lines pass, because the lines or the rules have changed.
    pub fn rescan(&mut self) {
        self.passing.clear();
        self.hidden.clear();
        self.scanned = 0..0;
    }

    /// Starts afresh for another run, with the same filter.
    pub fn restart(&mut self) {
        *self = Self { filter: self.filter.take(), height: self.height, ..Self::default() };
    }

    pub fn is_scanning(&self, lines: &dyn Lines) -> bool {
        let kept = lines.kept();
        !kept.is_empty() && (self.scanned.start > kept.start || self.scanned.end < kept.end)
    }

    /// Tests more lines, outwards from those on screen, until all are done or time is up.
    pub fn scan(&mut self, lines: &dyn Lines, deadline: Instant) {
        let kept = lines.kept();
        self.keep_within(lines);
        let mut text = String::new();
        let mut passes = |index: u64| {
            self.filter.as_ref().is_none_or(|filter| lines.matches(index, filter, &mut text))
        };
        while self.scanned != kept {
            let Range { start, end } = self.scanned;
            self.scanned = start.saturating_sub(BATCH).max(kept.start)..(end + BATCH).min(kept.end);
            let new = (self.scanned.start..start).rev().chain(end..self.scanned.end);
            for index in new.filter(|index| passes(*index)) {
                let list =
                    if lines.is_hidden(index) { &mut self.hidden } else { &mut self.passing };
                if index < start { list.push_front(index) } else { list.push_back(index) }
            }
            if Instant::now() >= deadline {
                break;
            }
        }
    }

    /// Lets go of lines that are no longer kept, or that have not happened after a rewind.
    fn keep_within(&mut self, lines: &dyn Lines) {
        let (kept, shown) = (lines.kept(), lines.shown());
        for list in [&mut self.passing, &mut self.hidden] {
            let ranks = ranks_in(list, &kept);
            list.truncate(ranks.end);
            list.drain(..ranks.start);
        }
        self.scanned = self.scanned.start.max(kept.start)..self.scanned.end.min(kept.end);
        if self.scanned.is_empty() {
            let middle = shown.clamp(kept.start, kept.end);
            self.scanned = middle..middle;
        }
        self.floor = if shown < self.floor { 0 } else { self.floor };
        self.selected = self.selected.filter(|index| (kept.start..shown).contains(index));
    }

    /// Obeys `command` if it is one for the log.
    pub fn obey(&mut self, command: Command, lines: &dyn Lines) {
        let page = self.height.max(2) as isize - 1;
        match command {
            Command::LineUp => self.move_selection(lines, -1),
            Command::LineDown => self.move_selection(lines, 1),
            Command::LinesUp => self.move_selection(lines, -page),
            Command::LinesDown => self.move_selection(lines, page),
            Command::HoldLog => self.held = self.held.xor(Some(lines.shown())),
            Command::ClearLog => (self.floor, self.selected) = (lines.shown(), None),
            Command::Close if self.selected.take().is_none() && self.filter.take().is_some() => {
                self.rescan();
            }
            _ => {}
        }
    }

    /// How many passing lines come before line `index`.
    fn rank(&self, index: u64) -> usize {
        self.passing.partition_point(|line| *line < index)
    }

    /// The lines that the pane covers, before filtering.
    fn covered(&self, lines: &dyn Lines) -> Range<u64> {
        let end = lines.shown().min(self.held.unwrap_or(u64::MAX)).min(lines.kept().end);
        self.floor.max(lines.kept().start).min(end)..end
    }

    fn ranks(&self, lines: &dyn Lines) -> Range<usize> {
        ranks_in(&self.passing, &self.covered(lines))
    }

    /// How many lines pass, how many more would if they were not hidden, and of how many.
    pub fn counts(&self, lines: &dyn Lines) -> (usize, usize, u64) {
        let covered = self.covered(lines);
        let count = |list| ranks_in(list, &covered).len();
        (count(&self.passing), count(&self.hidden), covered.end - covered.start)
    }

    /// The first passing line of each row before the line `end`, going up.
    fn upwards(&self, lines: &dyn Lines, end: u64) -> impl Iterator<Item = u64> {
        let ranks = self.ranks(lines);
        let above = move |end: u64| {
            let last = (ranks.start..self.rank(end).min(ranks.end)).next_back()?;
            Some(self.passing[self.rank(lines.row_of(self.passing[last]).start).max(ranks.start)])
        };
        std::iter::successors(above(end), move |line| above(*line))
    }

    /// The same from the line `start` on, going down.
    fn downwards(&self, lines: &dyn Lines, start: u64) -> impl Iterator<Item = u64> {
        let ranks = self.ranks(lines);
        let from = move |start: u64| {
            (self.rank(start).max(ranks.start)..ranks.end).next().map(|rank| self.passing[rank])
        };
        std::iter::successors(from(start), move |line| from(lines.row_of(*line).end))
    }

    /// Whether no row lies below the selected one, if one is.
    pub fn is_at_end(&self, lines: &dyn Lines) -> bool {
        self.selected
            .is_none_or(|index| self.downwards(lines, lines.row_of(index).end).next().is_none())
    }

    /// Moves the selection by `rows`. With none, the first press selects the last line.
    fn move_selection(&mut self, lines: &dyn Lines, rows: isize) {
        let row = self.selected.map_or(u64::MAX..u64::MAX, |index| lines.row_of(index));
        let reached = match rows {
            ..0 => self.upwards(lines, row.start).take(rows.unsigned_abs()).last(),
            _ => self.downwards(lines, row.end).take(rows.unsigned_abs()).last(),
        };
        self.selected = reached.or(self.selected).or_else(|| self.upwards(lines, u64::MAX).next());
    }

    /// A line of each row on a screen of `height`: around the selection, or else the latest. A row
    /// is as high as `height_of` says.
    ///
    /// While lines keep coming, a tall screen `turns` by half, since scrolling would send all of it.
    pub fn page(
        &mut self,
        lines: &dyn Lines,
        height: usize,
        turns: bool,
        height_of: &dyn Fn(u64) -> usize,
    ) -> Vec<u64> {
        let fitting = |rows: &mut dyn Iterator<Item = u64>, room: usize| {
            let mut used = 0;
            let fits = |line: &u64| {
                let is_first = used == 0 && room > 0;
                used += height_of(*line);
                is_first || used <= room
            };
            Vec::from_iter(rows.take_while(fits))
        };
        let top_for = |end, room| fitting(&mut self.upwards(lines, end), room).pop().unwrap_or(0);
        let latest = top_for(u64::MAX, height);
        let top = match self.selected.map(|index| lines.row_of(index)) {
            Some(row) => self.top.max(top_for(row.end, height)).min(row.start).min(latest),
            None if !turns || height < MIN_TURNED => latest,
            None if (latest..lines.shown()).contains(&self.top) => self.top,
            None => top_for(u64::MAX, height / 2),
        };
        (self.top, self.height) = (top, height);
        fitting(&mut self.downwards(lines, top), height)
    }
}

/// The places in the ascending `list` that hold one of `lines`.
fn ranks_in(list: &VecDeque<u64>, lines: &Range<u64>) -> Range<usize> {
    let rank = |index| list.partition_point(|line| *line < index);
    rank(lines.start)..rank(lines.end)
}
