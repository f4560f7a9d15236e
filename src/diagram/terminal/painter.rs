//! The lanes, arrows and marks between a terminal diagram's margins.

use ratatui::style::{Color, Style};

use super::canvas::{Canvas, Layer, cell};
use super::look::Look;
use super::rows::Rows;
use crate::diagram::arrow::{Arrow, Point};
use crate::diagram::lane::Lane;
use crate::diagram::scene::{Scene, Weight};
use crate::diagram::sign::{Ink, Sign};

pub struct Painter<'a> {
    pub look: &'a Look,
    pub canvas: Canvas<'a>,
    pub rows: &'a Rows,
    pub scene: &'a Scene,
}

impl<'a> Painter<'a> {
    /// From back to front.
    pub fn shapes(&mut self) {
        self.backdrop();
        self.lanes().for_each(|(y, lane)| self.lines(y, lane));
        self.scene.cuts.iter().for_each(|ends| self.cut(*ends));
        self.scene.ahead().for_each(|arrow| self.way_ahead(arrow));
        self.scene.arrows.iter().for_each(|arrow| self.shaft(arrow));
        self.scene.arrows.iter().for_each(|arrow| self.tip(arrow));
        self.lanes().for_each(|(y, lane)| self.marks(y, lane));
    }

    /// Each lane with its row.
    pub fn lanes(&self) -> impl Iterator<Item = (i32, &'a Lane)> + use<'a> {
        let rows = self.rows;
        self.scene.lanes.iter().enumerate().map(|(place, lane)| (rows.of(place), lane))
    }

    /// The column of `x`. The right edge itself belongs to the last.
    pub fn column(&self, x: f64) -> i32 {
        cell(x) - i32::from(x == f64::from(self.canvas.width()))
    }

    fn backdrop(&mut self) {
        let (look, field) = (self.look, self.rows.field.clone());
        for barrier in &self.scene.barriers {
            let y = self.rows.of(barrier.above) + self.rows.pitch / 2;
            let glyph = (look.sign(barrier.sign), look.style(Ink::Lost));
            for x in cell(barrier.x.start)..=self.column(barrier.x.end) {
                self.canvas.put(x, y, glyph, Layer::Backdrop);
            }
        }
        // In ASCII, a bar is also a steep arrow.
        let now = (look.pick('│', ':'), look.style(Ink::Now));
        self.canvas.column(cell(self.scene.now), field.clone(), now);
        for banner in self.scene.banners.iter().rev() {
            let symbol = match banner.weight {
                Weight::None => continue,
                Weight::Dashed => look.pick('╎', ':'),
                Weight::Heavy => look.pick('║', '!'),
            };
            let x = self.column(banner.x);
            self.canvas.column(x, field.clone(), (symbol, look.style(banner.ink)));
        }
    }

    fn lines(&mut self, y: i32, lane: &Lane) {
        for line in &lane.lines {
            let glyph = (self.look.stroke(line.stroke), self.look.style(line.ink));
            for x in cell(line.x.start)..=self.column(line.x.end).min(self.canvas.width()) {
                self.canvas.put(x, y, glyph, Layer::Lane);
            }
        }
    }

    /// An arrow's line in cells, from the middle of one mark to the middle of the other.
    pub fn course(&self, arrow: &Arrow) -> (Point, Point) {
        (self.centre(arrow.from), self.centre(arrow.aim))
    }

    fn centre(&self, point: Point) -> Point {
        Point {
            x: (point.x + 1e-9).floor() + 0.5,
            y: f64::from(self.rows.first_lane) + point.y * f64::from(self.rows.pitch) + 0.5,
        }
    }

    fn cut(&mut self, ends: [Point; 2]) {
        let [upper, lower] = ends.map(|end| self.centre(end));
        let (style, rows) =
            (self.look.style(Ink::Warning).bold(), cell(upper.y) + 1..cell(lower.y));
        self.canvas.line((upper, lower), 1.0, (style, Layer::Line), &rows);
    }

    pub fn style_of(&self, arrow: &Arrow) -> Style {
        let (look, mut style) = (self.look, self.look.style(arrow.ink));
        let own = look.palette.colour(arrow.end.map_or(Ink::Sending, |_| Ink::Arrived));
        if look.colour && own != Color::Reset && matches!(arrow.ink, Ink::Kind(_)) {
            style = style.fg(own);
        }
        if arrow.is_current { style.bold() } else { style }
    }

    /// It breaks the lanes that it passes, so that it is not taken to end there.
    fn shaft(&mut self, arrow: &Arrow) {
        let layer = match arrow.ink {
            _ if arrow.is_current => Layer::Heavy,
            Ink::Faint => Layer::Faint,
            _ => Layer::Line,
        };
        self.line(arrow, arrow.reach, layer);
    }

    fn line(&mut self, arrow: &Arrow, reach: f64, layer: Layer) {
        let (from, aim) = self.course(arrow);
        let (top, bottom) = (cell(from.y.min(aim.y)), cell(from.y.max(aim.y)));
        let rows = (top + 1).max(self.rows.field.start)..bottom;
        self.canvas.line((from, aim), reach, (self.style_of(arrow), layer), &rows);
    }

    /// Sparse dots to a hollow head, which tell apart messages that have only just set out.
    fn way_ahead(&mut self, arrow: &Arrow) {
        self.line(arrow, 1.0, Layer::Ahead);
        let (look, (from, aim)) = (self.look, self.course(arrow));
        let head = if aim.y > from.y { look.sign(Sign::Due) } else { look.pick('△', 'A') };
        if self.rows.is_lane(cell(aim.y)) {
            self.canvas.put(cell(aim.x), cell(aim.y), (head, self.style_of(arrow)), Layer::Solid);
        }
    }

    /// The cell in which an arrow ends, unless that is on its receiver's lane.
    pub fn tip_cell(&self, arrow: &Arrow) -> Option<(i32, i32)> {
        arrow.tip.filter(|tip| *tip == Sign::InFlight || arrow.reach < 1.0)?;
        let (from, aim) = self.course(arrow);
        let tip = from.towards(aim, arrow.reach);
        let (x, mut y) = (cell(tip.x), cell(tip.y));
        // On a lane it would pass for an event of that process.
        if self.rows.is_lane(y) {
            let forward = if aim.y > from.y { 1 } else { -1 };
            y += if y == cell(from.y) { forward } else { -forward };
        }
        self.rows.field.contains(&y).then(|| (x.min(self.column(self.scene.now)), y))
    }

    fn tip(&mut self, arrow: &Arrow) {
        if let Some(((x, y), tip)) = self.tip_cell(arrow).zip(arrow.tip) {
            let style =
                if tip == Sign::Lost { self.look.style(Ink::Lost) } else { self.style_of(arrow) };
            self.canvas.put(x, y, (self.look.sign(tip), style), Layer::Solid);
        }
    }

    fn marks(&mut self, y: i32, lane: &Lane) {
        for mark in &lane.marks {
            let mut style = self.look.style(mark.ink);
            if mark.is_selected || mark.sign == Sign::Violation {
                style = style.reversed().bold();
            }
            self.canvas.put(cell(mark.x), y, (self.look.sign(mark.sign), style), Layer::Solid);
        }
    }
}
