//! Which views of a run are on screen.

use std::ops::Range;

use ratatui::layout::Size;

use crate::diagram::Order;

/// From this width on, two views stand beside each other.
const WIDE: u16 = 150;
/// From this size on, they can stand one above the other.
const LARGE: Size = Size::new(120, 32);

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr, strum::EnumString,
)]
#[strum(serialize_all = "lowercase")]
pub enum Pane {
    Lanes,
    Flow,
    States,
    Network,
}

pub struct Panes {
    /// The one that was chosen last.
    pub current: Pane,
    /// The one before, which a wide terminal keeps beside it.
    previous: Option<Pane>,
    /// Whether the current one has the whole screen.
    pub is_alone: bool,
    /// The scenario has asked for both alone, so a large screen has one above the other.
    pub is_pair: bool,
    /// The room in the last frame.
    pub size: Size,
}

impl Default for Panes {
    fn default() -> Self {
        let (is_alone, is_pair, size) = Default::default();
        Self { current: Pane::Lanes, previous: Some(Pane::Flow), is_alone, is_pair, size }
    }
}

impl Panes {
    /// Choosing the current one again closes the one beside it.
    pub fn choose(&mut self, pane: Pane) {
        self.previous = Some(std::mem::replace(&mut self.current, pane)).filter(|old| *old != pane);
        self.is_pair = false;
    }

    /// Shows the last two of `panes`. With none, it is as at the start.
    pub fn show(&mut self, panes: &[Pane]) {
        (self.current, self.previous) = match *panes {
            [] => (Self::default().current, Self::default().previous),
            [only] => (only, None),
            [.., previous, current] => (current, Some(previous).filter(|it| *it != current)),
        };
    }

    /// From left to right, or from top to bottom.
    pub fn shown(&self) -> Vec<Pane> {
        let has_room = match self.is_pair {
            true => self.size.width >= LARGE.width && self.size.height >= LARGE.height,
            false => self.size.width >= WIDE && !self.is_alone,
        };
        match self.previous.filter(|_| has_room) {
            Some(other) => vec![other.min(self.current), other.max(self.current)],
            None => vec![self.current],
        }
    }
}

/// Which part of the table of states is in sight.
#[derive(Default)]
pub struct TablePlace {
    first_lane: usize,
    /// Of the fields that do not fit on one screen.
    pub page: usize,
    /// All fields as they were last shown.
    pub order: Order,
}

impl TablePlace {
    /// The `rows` lanes to show, of `count`, so that `lane` is among them.
    pub fn reveal(&mut self, lane: usize, rows: usize, count: usize) -> Range<usize> {
        let first = self.first_lane.clamp((lane + 1).saturating_sub(rows), lane);
        self.first_lane = first.min(count - rows);
        self.first_lane..self.first_lane + rows
    }
}
