//! Lines and text on a rectangle of terminal cells. Whatever falls outside is left out.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use unicode_width::UnicodeWidthStr;

use crate::diagram::arrow::Point;

/// A character with its style.
pub type Glyph = (char, Style);

/// The bit of each dot of a Braille cell, by column and row.
const DOTS: [[u8; 4]; 2] = [[0x01, 0x02, 0x04, 0x40], [0x08, 0x10, 0x20, 0x80]];

/// What a cell holds. A line or a text covers only what is no higher than its own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    Backdrop,
    /// The way that a message has yet to go.
    Ahead,
    /// A line that has receded.
    Faint,
    Lane,
    Line,
    /// A line that stands out.
    Heavy,
    Solid,
}

pub struct Canvas<'a> {
    buffer: &'a mut Buffer,
    area: Rect,
    ascii: bool,
    /// Each cell's layer and Braille dots.
    cells: Vec<(Layer, u8)>,
}

impl<'a> Canvas<'a> {
    /// `area` must lie within the buffer.
    pub fn new(buffer: &'a mut Buffer, area: Rect, ascii: bool) -> Self {
        Self { buffer, area, ascii, cells: vec![(Layer::Backdrop, 0); area.area() as usize] }
    }

    pub fn width(&self) -> i32 {
        self.area.width.into()
    }

    pub fn put(&mut self, x: i32, y: i32, (symbol, style): Glyph, layer: Layer) {
        if let Some(place) = self.place(x, y) {
            self.cells[place].0 = layer;
            let cell = &mut self.buffer[(self.area.x + x as u16, self.area.y + y as u16)];
            let background = cell.bg;
            cell.reset();
            cell.set_char(symbol).set_bg(background).set_style(style);
        }
    }

    /// Puts a glyph, unless something higher is there.
    pub fn cover(&mut self, x: i32, y: i32, glyph: Glyph, layer: Layer) {
        if self.is_free(x..x + 1, y, layer) {
            self.put(x, y, glyph, layer);
        }
    }

    pub fn column(&mut self, x: i32, rows: Range<i32>, glyph: Glyph) {
        rows.for_each(|y| self.put(x, y, glyph, Layer::Backdrop));
    }

    /// Whether the cells are all there, and hold nothing above `layer`.
    pub fn is_free(&self, mut columns: Range<i32>, y: i32, layer: Layer) -> bool {
        columns.all(|x| self.place(x, y).is_some_and(|place| self.cells[place].0 <= layer))
    }

    /// Writes printable `text` if it fits whole, covers nothing above `layer`, and touches no text.
    pub fn write(&mut self, x: i32, y: i32, text: &str, style: Style, layer: Layer) -> bool {
        let end = x + text.width() as i32;
        let is_apart = |x| self.place(x, y).is_none_or(|place| self.cells[place].0 < Layer::Solid);
        let fits = x < end && self.is_free(x..end, y, layer) && is_apart(x - 1) && is_apart(end);
        if fits {
            self.overwrite(x, y, text, style);
        }
        fits
    }

    /// Writes printable `text` over whatever is there, if it fits whole.
    pub fn overwrite(&mut self, x: i32, y: i32, text: &str, style: Style) {
        let columns = x..x + text.width() as i32;
        if self.is_free(columns.clone(), y, Layer::Solid) {
            columns.for_each(|x| self.put(x, y, (' ', style), Layer::Solid));
            let (x, y) = (self.area.x + x as u16, self.area.y + y as u16);
            self.buffer.set_stringn(x, y, text, text.width(), style);
        }
    }

    /// Draws the first `reach` of the line from `from` to `aim`, both counted in cells, in the rows
    /// that it is allowed.
    ///
    /// The dots do not depend on `reach`, so a line that grows changes only at its tip.
    pub fn line(
        &mut self,
        (from, aim): (Point, Point),
        reach: f64,
        (style, layer): (Style, Layer),
        rows: &Range<i32>,
    ) {
        let (across, down) = (aim.x - from.x, aim.y - from.y);
        let (per_column, per_row) = if self.ascii { (1.0, 1.0) } else { (2.0, 4.0) };
        let is_steep = down.abs() * if self.ascii { 1.6 } else { 2.0 } > across.abs();
        let (start, length, density, size) = match is_steep {
            true => (from.y, down, per_row, self.area.height),
            false => (from.x, across, per_column, self.area.width),
        };
        let tip = start + length * reach;
        let first = (start.min(tip) * density - 0.5).ceil().max(0.0) as i32;
        let last = (start.max(tip) * density - 0.5).min(f64::from(size) * density).floor() as i32;
        for step in first..=last {
            let gone = (f64::from(step) + 0.5) / density - start;
            let share = if length == 0.0 { 0.0 } else { gone / length };
            let (x, y) = (from.x + across * share, from.y + down * share);
            // Where there is no grey, gaps make a line faint.
            let has_gaps = layer == Layer::Ahead || layer == Layer::Faint && style.fg.is_none();
            if !rows.contains(&cell(y)) || has_gaps && step % 2 == 1 {
                continue;
            }
            if !self.ascii {
                self.dot(x, y, style, layer);
                if layer == Layer::Heavy {
                    let (x, y) = if is_steep { (x - 0.5, y) } else { (x, y - 0.25) };
                    self.dot(x, y, style, layer);
                }
            } else {
                let sign =
                    if layer == Layer::Heavy { '#' } else { stroke(across, down, is_steep, y) };
                self.cover(cell(x), cell(y), (sign, style), layer);
            }
        }
    }

    /// A cell has one colour, so the dots of a lower layer give way.
    fn dot(&mut self, x: f64, y: f64, style: Style, layer: Layer) {
        let (column, row) = (cell(x * 2.0), cell(y * 4.0));
        let Some(place) = self.place(column >> 1, row >> 2) else { return };
        let (old, dots) = &mut self.cells[place];
        if *old <= layer {
            *dots = if *old == layer { *dots } else { 0 }
                | DOTS[(column & 1) as usize][(row & 3) as usize];
            let symbol = char::from_u32(0x2800 + u32::from(*dots)).unwrap_or(' ');
            self.put(column >> 1, row >> 2, (symbol, style), layer);
        }
    }

    fn place(&self, x: i32, y: i32) -> Option<usize> {
        let is_inside = (0..self.width()).contains(&x) && (0..self.area.height.into()).contains(&y);
        is_inside.then(|| y as usize * self.area.width as usize + x as usize)
    }
}

/// The cell that a coordinate falls in. Those far outside stay small enough to add to.
pub fn cell(coordinate: f64) -> i32 {
    (coordinate + 1e-9).floor().clamp(-1e6, 1e6) as i32
}

/// The ASCII character most like a line of this slope that crosses its cell at the height `y`.
fn stroke(across: f64, down: f64, is_steep: bool, y: f64) -> char {
    let falls = (down > 0.0) == (across > 0.0);
    let slant = if falls { '\\' } else { '/' };
    match y - y.floor() {
        _ if across.abs() * 2.0 < down.abs() => '|',
        _ if is_steep => slant,
        height if height < 0.34 && falls => '`',
        height if height < 0.34 => '\'',
        height if height < 0.67 => '-',
        _ => '.',
    }
}
