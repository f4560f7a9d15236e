//! Undo and redo, by keeping each earlier version.

use super::labels::{Outcome, say};

/// The versions before and after the current one.
pub struct Versions<T> {
    before: Vec<T>,
    after: Vec<T>,
}

/// Which way to go, in time or through a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Back,
    Forward,
}

impl Way {
    pub fn sign(self) -> isize {
        if self == Self::Back { -1 } else { 1 }
    }

    /// The neighbour of place `at` in a ring of `count`. From nowhere, the ring's first or last.
    pub fn around(self, at: Option<usize>, count: usize) -> usize {
        match self {
            Self::Forward => at.map_or(0, |at| (at + 1) % count),
            Self::Back => (at.unwrap_or(0) + count - 1) % count,
        }
    }
}

impl<T> Versions<T> {
    pub const NONE: Self = Self { before: Vec::new(), after: Vec::new() };

    /// Notes that an edit has replaced `old`.
    pub fn push(&mut self, old: T) {
        self.before.push(old);
        self.after.clear();
    }

    pub fn all_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.before.iter_mut().chain(&mut self.after)
    }

    /// The version that undo or redo would go to.
    pub fn peek(&self, way: Way) -> Outcome<&T> {
        match way {
            Way::Back => self.before.last().ok_or_else(|| say!(NothingToUndo)),
            Way::Forward => self.after.last().ok_or_else(|| say!(NothingToRedo)),
        }
    }

    /// Notes that the [peeked](Self::peek) version has replaced `current`, and says so.
    pub fn shift(&mut self, way: Way, current: T) -> String {
        let (from, to, news) = match way {
            Way::Back => (&mut self.before, &mut self.after, say!(Undone)),
            Way::Forward => (&mut self.after, &mut self.before, say!(Redone)),
        };
        from.pop();
        to.push(current);
        news
    }
}
