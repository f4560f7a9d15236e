//! Fits the fields to a width. What has no room goes on below, in another band of the same rows.

use unicode_width::UnicodeWidthStr;

use super::field::{Column, Field};
use super::table::States;

/// The room around a cell, which the marks of a change take.
const GAP: usize = 2;
/// With fewer items than this in sight, a list is better off in the next band.
const MIN_ITEMS: usize = 4;
/// The same, where that band would be on the next page.
const MIN_LAST_ITEMS: usize = 2;

/// Some of the fields, for all rows.
pub type Band = Vec<Block>;

/// A field, or as much of it as is in one band.
pub struct Block {
    pub name: String,
    /// Over the headings. Blocks that have the same stand under one.
    pub group: String,
    /// Stands for all columns, if they have no headings of their own.
    pub heading: String,
    pub columns: Vec<Column>,
}

impl Block {
    fn new(field: &Field, columns: Vec<Column>) -> Self {
        let name = field.name.clone();
        let title =
            if field.parts.is_empty() { name.clone() } else { format!("{name} ({})", field.parts) };
        let (group, heading) = match name.rfind('.') {
            _ if field.has_headings() || field.is_variant => (&*title, ""),
            Some(dot) => (&title[..dot], &title[dot + 1..]),
            None => ("", &*title),
        };
        Self { group: group.to_owned(), heading: heading.to_owned(), name, columns }
    }

    /// With its gaps. The first block of a group has room for the group's name.
    pub fn width(&self, before: Option<&Self>) -> usize {
        let columns = self.columns.iter().map(|column| column.width + GAP).sum();
        let group = if self.continues(before) { 0 } else { self.group.width() };
        (group.max(self.heading.width()) + GAP).max(columns) + usize::from(self.has_rule(before))
    }

    /// Whether a line stands before it, so that no list runs into its neighbour.
    pub fn has_rule(&self, before: Option<&Self>) -> bool {
        let is_list = |block: &Self| {
            block.columns.len() > 1 || block.columns.iter().any(|it| !it.heading.is_empty())
        };
        before.is_some_and(|before| is_list(before) || is_list(self))
    }

    pub fn continues(&self, before: Option<&Self>) -> bool {
        before.is_some_and(|before| before.group == self.group)
    }

    pub fn is_changed(&self) -> bool {
        self.columns.iter().flat_map(|column| &column.cells).any(|cell| cell.is_changed)
    }
}

impl States {
    /// The bands for `width` columns, not counting the names.
    ///
    /// On a screen that has room for `per_page` bands, a long list shows only its end.
    pub fn bands(&self, width: usize, per_page: Option<usize>) -> Vec<Band> {
        let mut bands = Bands { done: Vec::new(), band: Vec::new(), width, used: 0 };
        for field in &self.fields {
            let tail = |first: usize| {
                let columns = field.columns[first..].iter().cloned();
                Block::new(field, field.summary(first).into_iter().chain(columns).collect())
            };
            let count = field.columns.len();
            let longest = |bands: &Bands, least: usize| {
                let tails = (0..=count.saturating_sub(least)).rev().map(tail);
                tails.take_while(|block| bands.has_room(block)).last()
            };
            let (whole, per_page) = (tail(0), per_page.filter(|_| field.list.is_some()));
            let is_last = per_page.is_some_and(|most| (bands.done.len() + 1).is_multiple_of(most));
            let least = if is_last { MIN_LAST_ITEMS } else { MIN_ITEMS };
            if bands.has_room(&whole) {
                bands.add(whole);
            } else if let Some(block) = per_page.and_then(|_| longest(&bands, least)) {
                bands.add(block);
            } else if per_page.is_some() && whole.width(None) > width {
                bands.begin();
                bands.add(longest(&bands, 1).unwrap_or_else(|| tail(count)));
            } else {
                bands.wrap(field, whole.columns);
            }
        }
        bands.begin();
        bands.done
    }
}

struct Bands {
    done: Vec<Band>,
    band: Band,
    width: usize,
    used: usize,
}

impl Bands {
    fn has_room(&self, block: &Block) -> bool {
        self.used + block.width(self.band.last()) <= self.width
    }

    fn add(&mut self, block: Block) {
        self.used += block.width(self.band.last());
        self.band.push(block);
    }

    fn begin(&mut self) {
        self.done.extend(Some(std::mem::take(&mut self.band)).filter(|band| !band.is_empty()));
        self.used = 0;
    }

    /// Adds `columns` in as many new bands as they take.
    fn wrap(&mut self, field: &Field, columns: Vec<Column>) {
        let mut columns = columns.into_iter().peekable();
        while let Some(first) = columns.next() {
            let (mut used, mut taken) = (first.width + GAP, vec![first]);
            while let Some(next) = columns.next_if(|next| used + next.width + GAP <= self.width) {
                used += next.width + GAP;
                taken.push(next);
            }
            self.begin();
            self.add(Block::new(field, taken));
        }
    }
}
