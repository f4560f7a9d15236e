//! A plot as a drawing.

use std::f64::consts::FRAC_PI_2;
use std::io::{self, Write};

use super::figure::Plot;
use crate::export::drawing::Colour::{self, *};
use crate::export::drawing::{Outline, Painter, Sheet, Spot, Text};

const WIDTH: f64 = 760.0;
const TOP: f64 = 72.0;
const RIGHT: f64 = WIDTH - 28.0;
const BOTTOM: f64 = 432.0;
const FONT: f64 = 14.0;

const COLOURS: [Colour; 5] = [Azure, Vermilion, Jade, Mauve, Orange];
/// After the circle come a square, a triangle and a diamond, to tell curves apart in grey print.
const MARKS: [&[Spot]; 3] = [
    &[(-2.5, -2.5), (2.5, -2.5), (2.5, 2.5), (-2.5, 2.5)],
    &[(0.0, -3.2), (3.1, 2.4), (-3.1, 2.4)],
    &[(0.0, -3.4), (3.4, 0.0), (0.0, 3.4), (-3.4, 0.0)],
];

impl Plot {
    pub fn write_drawing(
        &self,
        painter: &'static dyn Painter,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let mut sheet = Sheet::new(painter, WIDTH);
        let labels = self.y.ticks.iter().map(|(_, label)| text(label, (0.0, 0.0), 0.0).width());
        let left = 48.0 + labels.fold(0.0, f64::max);
        let top = if self.title.is_empty() { FONT } else { TOP };
        let at = |(x, y): Spot| (left + x * (RIGHT - left), BOTTOM - y * (BOTTOM - top));

        if !self.title.is_empty() {
            let title = Text::new(&self.title, Black).at((left, 30.0), 0.0).bold();
            sheet.write(fitted(title, RIGHT - left));
            sheet.write(Text::new(&self.caption, Grey).sized(13.0).at((left, 52.0), 0.0));
        }
        for (value, label) in &self.y.ticks {
            let (_, y) = at((0.0, self.y.share(*value)));
            sheet.line((left, y), (RIGHT, y), Mist.pen(1.0));
            sheet.write(text(label, (left - 8.0, y + 5.0), 1.0));
        }
        for (value, label) in &self.x.ticks {
            let (x, _) = at((self.x.share(*value), 0.0));
            sheet.line((x, BOTTOM), (x, BOTTOM + 5.0), Black.pen(1.0));
            let room =
                if self.has_lines() { WIDTH } else { (RIGHT - left) / self.x.ticks.len() as f64 };
            sheet.place([fitted(text(label, (x, BOTTOM + 22.0), 0.5), room - 10.0)], 0);
        }
        sheet.line((left, top), (left, BOTTOM), Black.pen(1.0));
        sheet.line((left, BOTTOM), (RIGHT, BOTTOM), Black.pen(1.0));
        let name = text(&self.x.name, ((left + RIGHT) / 2.0, BOTTOM + 46.0), 0.5);
        sheet.write(fitted(name, RIGHT - left));
        let name = text(&self.y.name, (24.0, (top + BOTTOM) / 2.0), 0.5);
        sheet.write(Text { angle: -FRAC_PI_2, ..fitted(name, BOTTOM - top) });

        for nth in 0..self.curves.len() {
            self.draw_curve(nth, |x, y| at(self.spot(nth, x, y)), &mut sheet);
        }
        (sheet.bottom, sheet.right) = (self.draw_legend(left, &mut sheet), RIGHT + 12.0);
        sheet.finish(&self.title, None, out)
    }

    fn draw_curve(&self, nth: usize, at: impl Fn(f64, f64) -> Spot, sheet: &mut Sheet) {
        let (points, colour) = (&self.curves[nth].points, self.look(nth).0);
        let edge = |side: usize| points.iter().map(move |it| (it.x, it.interval()[side]));
        if !self.has_marks() {
            let band = edge(0).chain(edge(1).rev()).map(|(x, y)| at(x, y));
            sheet.draw(Outline::Polygon(band.collect()).filled(colour, 0.22));
        }
        if self.has_lines() {
            let line = points.iter().map(|point| at(point.x, point.y));
            sheet.draw(Outline::Line(line.collect()).stroked(colour.pen(1.6)));
        }
        for point in self.marked(&self.curves[nth]) {
            if self.has_marks() && point.margin.is_some() {
                let [low, high] = point.interval().map(|end| at(point.x, end));
                sheet.line(low, high, colour.pen(1.3));
                for (x, y) in [low, high] {
                    sheet.line((x - 6.0, y), (x + 6.0, y), colour.pen(1.3));
                }
            }
            draw_mark(self.look(nth), at(point.x, point.y), sheet);
        }
    }

    /// The colour and the mark of a curve. Where they suffice, each stands for a part of its name.
    fn look(&self, nth: usize) -> (Colour, usize) {
        let count =
            |part: usize| self.curves.iter().map(|it| it.groups[part] + 1).max().unwrap_or(0);
        let suffice = |[colour, mark]: &[usize; 2]| {
            (2..=COLOURS.len()).contains(&count(*colour))
                && (2..=MARKS.len() + 1).contains(&count(*mark))
        };
        let parts = [[0, 1], [1, 0]].into_iter().find(suffice);
        let [colour, mark] =
            parts.map_or([nth; 2], |it| it.map(|part| self.curves[nth].groups[part]));
        (COLOURS[colour % COLOURS.len()], mark % (MARKS.len() + 1))
    }

    /// Returns where it ends.
    fn draw_legend(&self, left: f64, sheet: &mut Sheet) -> f64 {
        let (mut x, mut y) = (RIGHT, BOTTOM + 52.0);
        for (nth, curve) in self.curves.iter().enumerate().filter(|(_, it)| !it.name.is_empty()) {
            let name = fitted(text(&curve.name, (0.0, 0.0), 0.0), RIGHT - left - 14.0);
            if x + 14.0 + name.width() > RIGHT {
                (x, y) = (left, y + 22.0);
            }
            draw_mark(self.look(nth), (x + 4.0, y - 5.0), sheet);
            sheet.write(Text { at: (x + 14.0, y), ..name });
            x += name.width() + 36.0;
        }
        y
    }
}

fn draw_mark((colour, mark): (Colour, usize), at: Spot, sheet: &mut Sheet) {
    let outline = match mark {
        0 => Outline::Circle(at, 2.8),
        mark => Outline::around(at, 0.0, MARKS[mark - 1]),
    };
    sheet.draw(outline.filled(colour, 1.0).edged(colour.pen(2.0)));
}

fn text(content: &str, at: Spot, anchor: f64) -> Text<'_> {
    Text::new(content, Black).sized(FONT).at(at, anchor)
}

/// `text`, made smaller if it is wider than `room`.
fn fitted(text: Text, room: f64) -> Text {
    Text { size: (text.size * room / text.width()).floor().clamp(8.0, text.size), ..text }
}
