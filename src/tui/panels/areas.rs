//! Dividing the screen. A part gets the size that it asks for, as far as there is room.

use ratatui::layout::Rect;

/// The first rows of `area`, and the rest.
pub fn top(area: Rect, height: u16) -> [Rect; 2] {
    let height = height.min(area.height);
    [Rect { height, ..area }, Rect { y: area.y + height, height: area.height - height, ..area }]
}

/// The rest of `area`, and its last rows.
pub fn foot(area: Rect, height: u16) -> [Rect; 2] {
    top(area, area.height.saturating_sub(height))
}

pub fn left(area: Rect, width: u16) -> [Rect; 2] {
    let width = width.min(area.width);
    [Rect { width, ..area }, Rect { x: area.x + width, width: area.width - width, ..area }]
}

pub fn right(area: Rect, width: u16) -> [Rect; 2] {
    left(area, area.width.saturating_sub(width))
}

/// Where the `nth` of `count` equal parts of `length` begins, and how long it is.
pub fn part(length: u16, nth: usize, count: usize) -> (u16, u16) {
    let edge = |nth| ((usize::from(length) * nth + count / 2) / count) as u16;
    (edge(nth), edge(nth + 1) - edge(nth))
}

pub fn percent(length: u16, share: u16) -> u16 {
    ((u32::from(length) * u32::from(share) + 50) / 100) as u16
}

pub fn centred(area: Rect, width: usize, height: usize) -> Rect {
    let width = width.min(area.width.into()) as u16;
    let height = height.min(area.height.into()) as u16;
    let (x, y) = ((area.width - width).div_ceil(2), (area.height - height).div_ceil(2));
    Rect::new(area.x + x, area.y + y, width, height)
}
