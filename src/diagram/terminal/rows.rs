//! Which row of a terminal diagram holds what.

use std::ops::Range;

use crate::diagram::view::{MIN_PITCH, View};
use crate::history::History;

/// Lanes that are further apart only make the arrows steeper.
pub const MAX_PITCH: usize = 8;

/// The height of a diagram with so many rows from each lane to the next, and room for its labels.
pub fn rows_wanted(lanes: usize, pitch: usize) -> u16 {
    (4 + lanes.saturating_sub(1) * pitch.min(MAX_PITCH)).min(u16::MAX.into()) as u16
}

pub struct Rows {
    pub lanes: Range<usize>,
    pub pitch: i32,
    pub first_lane: i32,
    /// What lines may cross.
    pub field: Range<i32>,
    /// They share the axis's row when there is no other.
    pub banners: i32,
}

impl Rows {
    pub fn new(height: u16, view: &View, history: &History) -> Self {
        let lanes = view.lanes_in_sight(history, height);
        let room = usize::from(height).saturating_sub(view.reserved_rows() + 1);
        let gaps = lanes.len() - 1;
        // Rows go to the arrows first, and then to the labels of the outer lanes.
        let with = |spare: usize, most| (room.saturating_sub(spare) / gaps.max(1)).min(most);
        let pitch = MIN_PITCH.max(with(0, 5)).max(with(2, MAX_PITCH));
        let spare = room.saturating_sub(gaps * pitch) as i32;
        let (height, banners) = (i32::from(height), i32::from(spare >= 1));
        let first_lane = (1 + (spare + 1) / 2).min(height - 1);
        let field = 1 + i32::from(spare >= 3)..height;
        Self { lanes, pitch: pitch as i32, first_lane, field, banners }
    }

    pub fn of(&self, lane: usize) -> i32 {
        self.first_lane + lane as i32 * self.pitch
    }

    pub fn is_lane(&self, y: i32) -> bool {
        let below = y - self.first_lane;
        below >= 0 && below % self.pitch == 0 && ((below / self.pitch) as usize) < self.lanes.len()
    }
}
