//! What a plot shows, however it is painted.

use itertools::Itertools;

use super::axis::{Axis, Scale};
use crate::sort::sorted;

/// How many curves differ in colour or mark well enough.
pub const MAX_CURVES: usize = 12;
/// With more points than this, marks and bars would hide their curve.
const MAX_MARKED_POINTS: usize = 32;

/// Curves of means with their intervals.
pub struct Plot {
    pub title: String,
    /// What the points and intervals are.
    pub caption: String,
    pub x: Axis,
    pub y: Axis,
    pub curves: Vec<Curve>,
}

pub struct Curve {
    /// Empty if it is the only one.
    pub name: String,
    /// The curves that agree in the first part of their names share the first number, and those
    /// that agree in the rest the second. Both count from 0.
    pub groups: [usize; 2],
    pub points: Vec<Point>,
}

#[derive(Clone, Copy)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    /// How far its interval reaches above and below it.
    pub margin: Option<f64>,
}

impl Plot {
    /// Fits axes, each a name and a scale, to `curves`. Also says how many points had no place.
    pub fn new(
        title: String,
        caption: String,
        (x_name, x_scale): (String, Scale),
        (y_name, y_scale): (String, Scale),
        mut curves: Vec<Curve>,
    ) -> (Self, usize) {
        let x_scale = x_scale.fit_x(&ascending(points(&curves).map(|point| point.x)));
        let y_scale = y_scale.fit_y(&ascending(points(&curves).map(|point| point.y)));
        let count = points(&curves).count();
        for Curve { points, .. } in &mut curves {
            points.retain(|point| x_scale.holds(point.x) && y_scale.holds(point.y));
            *points = sorted(points.drain(..), |point| point.x);
        }
        let left_out = count - points(&curves).count();
        let heights =
            points(&curves).flat_map(|point| [point.y].into_iter().chain(point.interval()));
        let heights = ascending(heights.filter(|height| y_scale.holds(*height)));
        let x = Axis::around(x_name, x_scale, &ascending(points(&curves).map(|point| point.x)));
        let y = Axis::rounded(y_name, y_scale, &heights);
        (Self { title, caption, x, y, curves }, left_out)
    }

    pub fn is_empty(&self) -> bool {
        points(&self.curves).next().is_none()
    }

    /// Whether lines join the points. There is nothing between two categories.
    pub fn has_lines(&self) -> bool {
        !matches!(self.x.scale, Scale::Categories(_))
    }

    /// Whether each point has a mark and a bar of its own.
    pub fn has_marks(&self) -> bool {
        !self.has_lines() || self.curves.iter().all(|it| it.points.len() <= MAX_MARKED_POINTS)
    }

    /// The points of `curve` that have a mark. A few still tell a long curve from the others.
    pub fn marked<'a>(&self, curve: &'a Curve) -> impl Iterator<Item = &'a Point> + use<'a> {
        curve.points.iter().step_by(if self.has_marks() { 1 } else { curve.points.len() / 6 + 1 })
    }

    /// Where a value of the `nth` curve is, from 0 to 1 to the right and upwards.
    pub fn spot(&self, nth: usize, x: f64, y: f64) -> (f64, f64) {
        // Within a category, the curves stand side by side.
        let aside = ((nth as f64 + 0.5) / self.curves.len() as f64 - 0.5) / 2.0;
        (self.x.share(if self.has_lines() { x } else { x + aside }), self.y.share(y))
    }
}

impl Point {
    /// The low and the high end.
    pub fn interval(self) -> [f64; 2] {
        [-1.0, 1.0].map(|side| self.y + side * self.margin.unwrap_or(0.0))
    }
}

fn points(curves: &[Curve]) -> impl Iterator<Item = &Point> {
    curves.iter().flat_map(|curve| &curve.points)
}

fn ascending(values: impl Iterator<Item = f64>) -> Vec<f64> {
    sorted(values.filter(|value| value.is_finite()), |value| *value).into_iter().dedup().collect()
}
