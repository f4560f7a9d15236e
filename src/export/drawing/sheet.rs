//! A drawing in the making. It remembers where things are, so that no label covers another.

use std::io::{self, Write};
use std::ops::RangeInclusive;

use itertools::iproduct;

use super::shape::{Outline, Page, Painter, Pen, Shape, Spot, Text};
use crate::diagram::parts;
use crate::history::shorten;

/// The white border of a drawing.
pub const BORDER: f64 = 16.0;

const GAP: f64 = 10.0;

/// The side of the squares in which taken room is remembered.
const SQUARE: f64 = 4.0;

pub struct Sheet {
    painter: &'static dyn Painter,
    /// How much there is. A drawing that needs less is cut to fit.
    pub width: f64,
    /// How far right and down the drawing reaches so far.
    pub right: f64,
    pub bottom: f64,
    /// Whether something would be clearer in smaller type.
    pub is_crowded: bool,
    /// Whether it is thrown away if it is crowded.
    pub is_trial: bool,
    /// Whether what is drawn now only takes its room.
    pub is_hidden: bool,
    /// The names and stamps that had no room.
    pub left_out: Vec<String>,
    /// The lines that text should keep off.
    pub obstacles: Vec<(Spot, Spot)>,
    /// How far left and right text may be placed.
    pub sides: RangeInclusive<f64>,
    /// Rows of squares.
    taken: Vec<Vec<bool>>,
    shapes: String,
    /// Apart from the shapes, to lie above them all.
    texts: String,
}

impl Sheet {
    pub fn new(painter: &'static dyn Painter, width: f64) -> Self {
        Self {
            painter,
            width,
            right: BORDER,
            bottom: BORDER,
            is_crowded: false,
            is_trial: false,
            is_hidden: false,
            left_out: Vec::new(),
            obstacles: Vec::new(),
            sides: 0.0..=width,
            taken: Vec::new(),
            shapes: String::new(),
            texts: String::new(),
        }
    }

    pub fn draw(&mut self, shape: Shape) {
        if !self.is_hidden {
            self.shapes.extend([&self.painter.shape(&shape), "\n"]);
        }
    }

    /// Draws what takes no room, and so cannot move any text.
    pub fn overlay(&mut self, draw: impl FnOnce(&mut Self)) {
        let mut above = Self::new(self.painter, self.width);
        draw(&mut above);
        self.shapes += &above.shapes;
    }

    pub fn line(&mut self, from: Spot, to: Spot, pen: Pen) {
        self.draw(Outline::Line(vec![from, to]).stroked(pen));
    }

    /// Keeps text away from a spot.
    pub fn reserve(&mut self, at: Spot, radius: f64) {
        let (reach, (column, row)) = ((radius / SQUARE) as usize, square(at));
        let around = |middle: usize| middle.saturating_sub(reach)..=middle + reach;
        iproduct!(around(column), around(row)).for_each(|square| self.take(square));
    }

    fn take(&mut self, (column, row): (usize, usize)) {
        self.taken.resize(self.taken.len().max(row + 1), Vec::new());
        let row = &mut self.taken[row];
        row.resize(row.len().max(column + 1), false);
        row[column] = true;
    }

    fn is_taken(&self, spot: Spot) -> bool {
        let (column, row) = square(spot);
        self.taken.get(row).and_then(|row| row.get(column)) == Some(&true)
    }

    /// Whether `text` covers no other, and at most so many obstacles run through it.
    pub fn has_room(&self, text: &Text, crossings: usize) -> bool {
        let is_free = |spot: Spot| self.sides.contains(&spot.0) && !self.is_taken(spot);
        spots(text).all(is_free) && !self.is_crossed(text, crossings + 1)
    }

    /// Whether a level `text` keeps a gap from those to its left and right.
    pub fn has_gaps(&self, text: &Text) -> bool {
        let shifted = [-GAP, GAP].map(|by| text.at((text.at.0 + by, text.at.1), text.anchor));
        !shifted.iter().flat_map(spots).any(|spot| self.is_taken(spot))
    }

    /// Writes the first of `texts` that has room, and says whether there was one.
    pub fn place<'a>(
        &mut self,
        texts: impl IntoIterator<Item = Text<'a>>,
        crossings: usize,
    ) -> bool {
        let found = texts.into_iter().find(|text| self.has_room(text, crossings));
        found.inspect(|text| self.write(*text)).is_some()
    }

    pub fn write(&mut self, text: Text) {
        self.occupy(&text);
        if !self.is_hidden {
            self.texts.extend([&self.painter.text(&text, self.is_crossed(&text, 1)), "\n"]);
        }
    }

    /// Takes the room of `text`.
    pub fn occupy(&mut self, text: &Text) {
        for spot in spots(text) {
            self.take(square(spot));
            self.right = self.right.max(spot.0);
        }
    }

    /// Writes `text` below all else, on as many lines as it needs.
    pub fn paragraph(&mut self, text: Text) {
        let columns = unicode_width::UnicodeWidthStr::width(text.content) as f64;
        let share = 0.97 * (self.width - 2.0 * BORDER) / text.width();
        for content in textwrap::wrap(text.content, (columns * share) as usize) {
            let line = Text { content: &content, ..text };
            self.write(line.at((BORDER, self.bottom + text.size), 0.0));
            self.bottom += 1.35 * text.size;
        }
    }

    fn is_crossed(&self, text: &Text, times: usize) -> bool {
        let (spot, (width, height)) = (text.spots(), text.room());
        let diagonals = [0.0, width].map(|end| (spot(end, 0.0), spot(width - end, height)));
        let crosses =
            |line: &&_| diagonals.iter().any(|it| parts(**line, *it) && parts(*it, **line));
        self.obstacles.iter().filter(crosses).nth(times - 1).is_some()
    }

    /// What the user should know before it is finished with this `zoom`.
    pub fn warnings(&self, zoom: Option<f64>) -> Vec<String> {
        let names = shorten(self.left_out.join(", "), 100);
        let no_room = (!names.is_empty())
            .then(|| format!("no room for {names}; try smaller type or a shorter time"));
        let share = (self.right + BORDER) * zoom.unwrap_or(0.0) / self.painter.page_width();
        let too_wide = (share > 1.05).then(|| {
            format!("in type of this size, the figure is {share:.1} times as wide as a page")
        });
        [no_room, too_wide, self.painter.warning(&self.texts)].into_iter().flatten().collect()
    }

    /// Writes the file, with `zoom` points for each unit or else as wide as a page.
    pub fn finish(self, title: &str, zoom: Option<f64>, out: &mut dyn Write) -> io::Result<()> {
        let zoom = zoom.unwrap_or(self.painter.page_width() / self.width);
        let (width, height) = ((self.right + BORDER).round(), (self.bottom + BORDER).round());
        let page = Page { title, width, height, zoom };
        out.write_all(self.painter.file(&page, &(self.shapes + &self.texts))?.as_bytes())
    }
}

/// Spots all over the room that `text` takes.
fn spots(text: &Text) -> impl Iterator<Item = Spot> + use<> {
    let (spot, (width, height), step) = (text.spots(), text.room(), SQUARE / 2.0);
    iproduct!(0..=(width / step) as i32, 0..=(height / step) as i32)
        .map(move |(along, up)| spot(f64::from(along) * step, f64::from(up) * step))
}

fn square((x, y): Spot) -> (usize, usize) {
    ((x / SQUARE) as usize, (y / SQUARE) as usize)
}
