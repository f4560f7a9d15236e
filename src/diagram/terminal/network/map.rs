//! Which cells the places of a network fall in.

use itertools::Itertools;
use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use crate::diagram::arrow::Point;
use crate::diagram::network::{Extent, Network, Node};
use crate::diagram::terminal::canvas::cell;
use crate::sort::sorted;

/// How far a picture is stretched beyond its aspect, either way.
const MAX_STRETCH: f64 = 1.7;
/// A cell is so much taller than it is wide.
const CELL_ASPECT: f64 = 2.0;
/// The least of a link that shows between two whole names in one row.
const MIN_LINK_COLUMNS: f64 = 3.0;
/// How far a link that wraps sticks out, in columns and rows.
const STUB: [f64; 2] = [3.0, 0.01];

/// From one point to another, in cells.
pub type Way = (Point, Point);

pub struct Map {
    /// The corners of the nodes' places, and the cells that those go to.
    from: [Point; 2],
    to: [Point; 2],
    /// Half the width of the widest name.
    pub radius: f64,
    /// Whether there is only room for the numbers of the PIDs.
    pub is_tight: bool,
}

impl Map {
    pub fn new(network: &Network, area: Rect) -> Self {
        let widest =
            |name: fn(&Node) -> usize| network.nodes.iter().map(name).max().unwrap_or(0) as f64;
        let roomy = Self::with(network, area, widest(|node| node.name.width()) / 2.0 + 1.0, false);
        let spots = network.nodes.iter().map(|node| (roomy.spot(node.at), node.name.width() + 2));
        let in_rows = sorted(spots, |(at, _)| (cell(at.y), cell(at.x))).into_iter();
        let is_crowded = in_rows.tuple_windows().any(|((left, one), (right, other))| {
            left.y == right.y && right.x - left.x < (one + other) as f64 / 2.0 + MIN_LINK_COLUMNS
        });
        if is_crowded && network.extent != Extent::Circle {
            let radius = widest(|node| node.pid.0.to_string().len()) / 2.0;
            return Self::with(network, area, radius, true);
        }
        roomy
    }

    fn with(network: &Network, area: Rect, radius: f64, is_tight: bool) -> Self {
        let places = |of: fn(&Node) -> f64| {
            sorted(network.nodes.iter().map(of), |it| *it).into_iter().dedup().collect_vec()
        };
        let (xs, ys) = (places(|node| node.at.x), places(|node| node.at.y));
        let (width, height) = (f64::from(area.width), f64::from(area.height));
        // The margins are those of most statuses, so that nothing moves when one changes.
        let wraps = network.links.iter().any(|link| link.wraps);
        let margin = match is_tight {
            true => radius + 1.0 + if wraps { STUB[0] } else { 0.0 },
            false => radius.max(7.0),
        };
        let (mut across, mut down) = ((width - 2.0 * margin).max(0.0), (height - 3.0).max(0.0));
        let columns_per_row = CELL_ASPECT * network.aspect;
        if ys.len() > 1 {
            across = across.min(down * columns_per_row * MAX_STRETCH);
        }
        if network.extent != Extent::Circle {
            down = evenly(down.min(across / columns_per_row * MAX_STRETCH), &ys);
            across = evenly(across, &xs);
        }
        // On a graph, statuses go to the lower right of their names.
        let is_centred = network.extent == Extent::Circle || is_tight || wraps;
        let shift = if is_centred { 0.0 } else { (margin - radius).floor().min(2.0) };
        let corner = |sign: f64| Point {
            x: (width + sign * across) / 2.0 - shift,
            y: (height + sign * down) / 2.0,
        };
        let ends = [(xs.first(), ys.first()), (xs.last(), ys.last())];
        let from = ends.map(|(x, y)| Point { x: *x.unwrap_or(&0.0), y: *y.unwrap_or(&0.0) });
        Self { from, to: [corner(-1.0), corner(1.0)], radius, is_tight }
    }

    /// The middle of the cell that a place falls in.
    pub fn spot(&self, at: Point) -> Point {
        let scale = |of: fn(Point) -> f64| {
            let ([low, high], [start, end]) = (self.from.map(of), self.to.map(of));
            let share = if high - low > 1e-6 { (of(at) - low) / (high - low) } else { 0.5 };
            f64::from(cell(start + (end - start) * share)) + 0.5
        };
        Point { x: scale(|point| point.x), y: scale(|point| point.y) }
    }

    /// The way from the rim of one node to that of another, `aside` rows to the right of it.
    pub fn way(&self, ends: [Point; 2], aside: f64) -> Way {
        let [from, to] = ends.map(|end| self.spot(end));
        let (across, down) = (to.x - from.x, to.y - from.y);
        let gap = if self.is_tight { 0.5 } else { 1.0 };
        let rim = ((self.radius + gap) / across.abs()).min(1.0 / down.abs()).min(0.5);
        let aside = aside / (across / CELL_ASPECT).hypot(down).max(1.0);
        let at = |share: f64| Point {
            x: from.x + across * share - CELL_ASPECT * down * aside,
            y: from.y + down * share + across / CELL_ASPECT * aside,
        };
        (at(rim), at(1.0 - rim))
    }

    /// Where a link that wraps leaves the picture at its first end, and where it comes back.
    pub fn stubs(&self, ends: [Point; 2]) -> [Way; 2] {
        let [from, to] = ends.map(|end| self.spot(end));
        let beyond = |end: Point, other: Point, [columns, rows]: [f64; 2]| match end.y == other.y {
            true => {
                Point { x: end.x + (self.radius + 0.5 + columns).copysign(end.x - other.x), ..end }
            }
            false => Point { y: end.y + (1.0 + rows).copysign(end.y - other.y), ..end },
        };
        let rim = [0.0; 2];
        [
            (beyond(from, to, rim), beyond(from, to, STUB)),
            (beyond(to, from, STUB), beyond(to, from, rim)),
        ]
    }
}

/// As much of `room` as gives equal steps, if `places` are those of a grid's rows or columns.
fn evenly(room: f64, places: &[f64]) -> f64 {
    let steps = places.len().saturating_sub(1).max(1) as f64;
    let is_even = places.iter().tuple_windows().all(|(a, b, c)| (a + c - 2.0 * b).abs() < 1e-6);
    if is_even && room >= steps { (room / steps).floor() * steps } else { room }
}

pub fn along((from, to): Way, share: f64) -> Point {
    from.towards(to, share)
}
