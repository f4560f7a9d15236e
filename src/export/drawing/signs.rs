//! The colours and shapes that stand for things, and the legend that explains them.

use super::shape::Colour::{self, *};
use super::shape::{Outline, Spot, Text, polar, turned};
use super::sheet::{BORDER, Sheet};
use crate::diagram::{Ink, Sign, Stroke};

/// The radius of an event.
pub const DOT: f64 = 4.5;

/// By [`Ink::hue`].
const HUES: [Colour; Ink::HUES] =
    [Blue, Green, Purple, Black, Cyan, Amber, Violet, Pink, Lime, Teal];

pub fn colour(ink: Ink) -> Colour {
    match ink {
        Ink::Text | Ink::Running | Ink::Selected | Ink::Sending | Ink::Arrived => Black,
        Ink::Background => White,
        Ink::Faint | Ink::Ahead => Pale,
        Ink::Kind(_) | Ink::Status(_) => HUES[ink.hue()],
        Ink::Crashed | Ink::Lost => Red,
        Ink::Stopped | Ink::Axis | Ink::Now => Grey,
        Ink::Mended => Green,
        Ink::Warning => Amber,
        Ink::Past => Cyan,
        Ink::Future => Purple,
    }
}

/// What a legend can explain.
pub enum Sample {
    Kind(Ink),
    Sign(Sign),
    /// Draws itself between two spots.
    Other(fn(&mut Sheet, Spot, Spot)),
}

impl Sheet {
    /// One that has arrived stops short of `to`, where its event is.
    pub fn arrow(&mut self, from: Spot, to: Spot, tip: Option<Sign>, ink: Ink) {
        let ((length, angle), pen) = (polar(from, to), colour(ink).pen(1.8));
        match tip {
            None => {
                self.line(from, turned(to, angle, (-length.min(DOT + 8.0), 0.0)), pen);
                self.head(turned(to, angle, (1.0 - DOT, 0.0)), angle, pen.colour);
            }
            Some(Sign::Lost) => {
                self.line(from, to, pen);
                self.cross(to);
            }
            Some(_) => {
                self.line(from, to, pen.dashed(8.0, 4.0));
                let barbs = [(-10.0, -6.0), (0.0, 0.0), (-10.0, 6.0)];
                self.draw(Outline::Line(barbs.map(|it| turned(to, angle, it)).into()).stroked(pen));
            }
        }
        self.reserve(to, 5.0);
    }

    pub fn head(&mut self, tip: Spot, angle: f64, colour: Colour) {
        let corners = [(0.0, 0.0), (-15.0, -5.0), (-12.0, 0.0), (-15.0, 5.0)];
        self.draw(Outline::around(tip, angle, &corners).filled(colour, 1.0));
    }

    pub fn cross(&mut self, (x, y): Spot) {
        for slant in [-6.5, 6.5] {
            self.line((x - 6.5, y - slant), (x + 6.5, y + slant), Red.pen(2.2));
        }
    }

    /// Draws the sign of an event, and says whether it is one. An arrow's tip is sign enough.
    pub fn mark(&mut self, at: Spot, sign: Sign, ink: Ink) -> bool {
        let polygon = |corners: &[(i8, i8)]| {
            let spots = corners.iter().map(|&(x, y)| (at.0 + f64::from(x), at.1 + f64::from(y)));
            Outline::Polygon(spots.collect())
        };
        let square = polygon(&[(-5, -5), (5, -5), (5, 5), (-5, 5)]);
        let (outline, is_filled) = match sign {
            Sign::Send => (Outline::Circle(at, DOT - 1.0), true),
            Sign::Timer => (Outline::Circle(at, 6.0), false),
            Sign::Change => (polygon(&[(0, -6), (6, 0), (0, 6), (-6, 0)]), false),
            Sign::Output | Sign::Leave => (square, sign == Sign::Leave),
            Sign::Request => (polygon(&[(0, -8), (8, 0), (0, 8), (-8, 0)]), true),
            Sign::Warning => (polygon(&[(0, -8), (8, 7), (-8, 7)]), false),
            Sign::Return => (polygon(&[(-1, -10), (1, -10), (1, 10), (-1, 10)]), true),
            Sign::Crash => {
                (polygon(&[(2, -13), (-6, 2), (0, 2), (-2, 13), (6, -2), (0, -2)]), true)
            }
            Sign::Violation => (polygon(&[(0, -11), (11, 9), (-11, 9)]), true),
            _ => return false,
        };
        let own = colour(ink);
        self.draw(outline.filled(if is_filled { own } else { White }, 1.0).edged(own.pen(2.0)));
        self.reserve(at, 5.0);
        true
    }

    /// A piece of a lane, or a partition, which covers what lies under it.
    pub fn stroke(&mut self, from: Spot, to: f64, stroke: Stroke, ink: Ink) {
        let (own, to) = (colour(ink), (to, from.1));
        let pen = match stroke {
            Stroke::Blank => return self.line(from, to, White.pen(3.0)),
            Stroke::Thin => own.pen(1.0),
            Stroke::Solid => own.pen(2.0),
            Stroke::Dotted => own.pen(2.0).dashed(2.0, 5.0),
            Stroke::Sign(Sign::Crashed) => own.pen(2.0).dashed(6.0, 6.0),
            Stroke::Sign(Sign::Frozen) => own.pen(10.0).dashed(3.0, 3.0),
            Stroke::Sign(Sign::Cut) => own.pen(4.0).dashed(1.0, 6.0),
            Stroke::Sign(Sign::Partition) => own.pen(10.0).dashed(1.0, 6.0),
            Stroke::Sign(Sign::Past) => own.pen(7.0),
            Stroke::Sign(Sign::Future) => own.pen(7.0).dashed(3.0, 2.0),
            Stroke::Sign(_) => own.pen(1.5),
        };
        if pen.dashes.is_some() {
            self.line(from, to, White.pen(3.0));
        }
        self.line(from, to, pen);
    }

    /// Explains each sample, below all else.
    pub fn legend<'a>(&mut self, entries: impl IntoIterator<Item = (&'a str, Sample)>) {
        let mut left = self.width;
        for (words, sample) in entries {
            let own = if let Sample::Kind(ink) = sample { colour(ink) } else { Grey };
            let text = Text::new(words, own).sized(16.0);
            if left + 44.0 + text.width() > self.width - BORDER {
                (left, self.bottom) = (BORDER, self.bottom + 30.0);
            }
            let y = self.bottom - 12.0;
            let (from, to) = ((left, y), (left + 34.0, y));
            match sample {
                Sample::Kind(ink) => self.arrow(from, to, None, ink),
                Sample::Sign(tip @ (Sign::InFlight | Sign::Lost)) => {
                    self.arrow(from, (to.0 - DOT, y), Some(tip), Ink::Text);
                }
                Sample::Sign(sign) if self.mark((left + 24.0, y), sign, sign.ink()) => {}
                Sample::Sign(sign) => self.stroke(from, to.0, Stroke::Sign(sign), sign.ink()),
                Sample::Other(draw) => draw(self, from, to),
            }
            self.write(text.level_with((to.0 + 10.0, y), 0.0));
            left = to.0 + text.width() + 30.0;
        }
    }
}
