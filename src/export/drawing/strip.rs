//! One scene of the lanes: its axis, lines, arrows and margins.

use itertools::iproduct;

use super::shape::{Colour, Outline, Spot, Text};
use super::sheet::{BORDER, Sheet};
use super::signs::colour;
use crate::diagram::{Arrow, Ink, Lane, Mark, Point, Scene, Sign, Stamps, Stroke, Weight};
use crate::export::figure::{Figure, Part};

const NAME_SIZE: f64 = 21.0;
/// Room for the words of the outermost lanes.
const RIM: f64 = 40.0;
/// The same for an event at the very end, past which the lanes then go on.
const OVERHANG: f64 = 64.0;

/// Rounding must not hide what happens at the very time that is revealed.
const SLACK: f64 = 1e-6;

pub struct Strip<'a> {
    pub sheet: &'a mut Sheet,
    pub scene: &'a Scene,
    pub figure: &'a Figure,
    pub stamps: Stamps,
    pub size: Size,
    /// The column after which all is hidden.
    pub revealed: f64,
    /// A lane that reaches this column goes on to the edge.
    pub last: f64,
    pub first_lane: f64,
}

/// What all strips share, so that they line up.
#[derive(Clone, Copy)]
pub struct Size {
    pub columns: f64,
    pub pitch: f64,
    /// The ends of the lanes.
    left: f64,
    right: f64,
    /// Where the scene ends.
    end: f64,
}

/// The width of the widest text, with a gap.
fn room<'a>(texts: impl Iterator<Item = Text<'a>>) -> f64 {
    texts.map(|text| text.width() + 14.0).fold(0.0, f64::max)
}

/// A `share` of an arrow, or a little less where it would seem to end on a lane that it only passes.
fn short_of_lane(arrow: &Arrow, share: f64) -> f64 {
    const CLEARANCE: f64 = 0.12;
    let gaps = (arrow.aim.y - arrow.from.y).abs();
    let lane = (share * gaps).round();
    let is_on_lane = 0.0 < lane && lane < gaps && (share * gaps - lane).abs() < CLEARANCE;
    if is_on_lane { (lane - CLEARANCE) / gaps } else { share }
}

fn name(Lane { margin, .. }: &Lane) -> Text<'_> {
    Text::new(&margin.name, colour(margin.name_ink)).sized(NAME_SIZE).bold()
}

fn margin<'a>(Lane { margin, .. }: &'a Lane, figure: &Figure) -> Vec<Text<'a>> {
    let status = margin.status.iter().map(|(text, ink)| Text::new(text, colour(*ink)));
    let clocks = margin.local.iter().chain(&margin.logical).map(|it| Text::new(it, Colour::Grey));
    status.chain(clocks).filter(|_| figure.has(Part::Margin)).collect()
}

impl Size {
    pub fn new(sheet: &Sheet, all: &[Scene], columns: f64, pitch: f64, figure: &Figure) -> Self {
        let lanes = || all.iter().flat_map(|scene| &scene.lanes);
        let left = BORDER + room(lanes().map(name));
        let right = sheet.width - BORDER - room(lanes().flat_map(|lane| margin(lane, figure)));
        // Long names and statuses push the edge out, since the lanes need their room.
        let right = right.max(left + sheet.width / 2.0);
        let has_words = |mark: &&Mark| mark.name.is_some() || mark.stamp.is_some();
        let last = lanes().flat_map(|lane| &lane.marks).filter(has_words).map(|mark| mark.x);
        let spare = (1.0 - last.fold(0.0, f64::max) / columns) * (right - left);
        let end = right - (OVERHANG - spare).max(0.0);
        Self { columns, pitch, left, right, end }
    }
}

impl<'a> Strip<'a> {
    /// Hides what is drawn next, unless `column` is revealed.
    pub fn show_from(&mut self, column: f64) {
        self.sheet.is_hidden = column > self.revealed + SLACK;
    }

    /// Draws all but the words between the lanes.
    pub fn shapes(&mut self) {
        let scene = self.scene;
        let has_axis = self.figure.has(Part::Axis);
        let top = self.sheet.bottom + if has_axis { 28.0 } else { -6.0 };
        self.first_lane = top + RIM + if scene.banners.is_empty() { 6.0 } else { 34.0 };
        let bottom = self.y((scene.lanes.len() - 1) as f64) + RIM - 6.0;
        self.sheet.is_hidden = false;
        self.sheet.obstacles.clear();
        self.sheet.sides = self.size.left - 40.0..=self.size.right + 8.0;
        self.sheet.right = self.sheet.right.max(self.size.right);
        if has_axis {
            self.axis(top, bottom);
        }
        self.faults(top, bottom);
        let lanes = self.lanes();
        lanes.iter().for_each(|(y, lane)| self.lane(*y, lane));
        scene.cuts.iter().for_each(|ends| self.cut(*ends));
        scene.arrows.iter().for_each(|arrow| self.arrow(arrow));
        lanes.iter().for_each(|(y, lane)| self.marks(*y, lane));
        (self.sheet.bottom, self.sheet.is_hidden) = (bottom, false);
        if !scene.notes.is_empty() {
            self.sheet.paragraph(Text::new(&scene.notes.join(" · "), Colour::Grey).sized(16.0));
        }
        self.sheet.bottom += if has_axis { 10.0 } else { 0.0 };
    }

    /// Each lane with its height.
    pub fn lanes(&self) -> Vec<(f64, &'a Lane)> {
        let lanes = self.scene.lanes.iter().zip(0..);
        lanes.map(|(lane, place)| (self.y(f64::from(place)), lane)).collect()
    }

    pub fn x(&self, column: f64) -> f64 {
        self.size.left + column * (self.size.end - self.size.left) / self.size.columns
    }

    fn y(&self, lane: f64) -> f64 {
        self.first_lane + lane * self.size.pitch
    }

    fn spot(&self, at: Point) -> Spot {
        (self.x(at.x), self.y(at.y))
    }

    fn axis(&mut self, y: f64, bottom: f64) {
        let pen = Colour::Grey.pen(1.0);
        self.sheet.line((self.size.left, y), (self.size.right, y), pen);
        for (column, label) in &self.scene.ticks {
            let x = self.x(*column);
            let text = Text::new(label, pen.colour).sized(15.0);
            if self.scene.has_rounds {
                self.sheet.line((x, y - 20.0), (x, bottom), Colour::Pale.pen(1.0).dashed(2.0, 3.0));
                self.sheet.place([text.at((x + 6.0, y - 7.0), 0.0)], 0);
            } else {
                self.sheet.line((x, y), (x, y + 6.0), pen);
                self.sheet.place([text.at((x, y - 7.0), 0.5)], 0);
            }
        }
    }

    /// What concerns all lanes.
    fn faults(&mut self, top: f64, bottom: f64) {
        for barrier in &self.scene.barriers {
            let from = (self.x(barrier.x.start), self.y(barrier.above as f64 + 0.5));
            let stroke = Stroke::Sign(barrier.sign);
            self.show_from(barrier.x.start);
            self.sheet.stroke(from, self.x(barrier.x.end.min(self.revealed)), stroke, Ink::Lost);
        }
        for banner in &self.scene.banners {
            self.show_from(banner.x);
            let (x, pen) = (self.x(banner.x), colour(banner.ink).pen(1.5));
            let (end, pen) = match banner.weight {
                Weight::None => (top + 26.0, pen),
                Weight::Dashed => (bottom, pen.dashed(6.0, 4.0)),
                Weight::Heavy => (bottom, pen),
            };
            self.sheet.line((x, top), (x, end), pen);
            self.sheet.obstacles.push(((x, top), (x, end)));
            let texts = banner.texts.iter().map(|text| Text::new(text, pen.colour).bold());
            let texts = iproduct!(texts, [24.0, 46.0], [0.0, 1.0])
                .map(|(text, y, anchor)| text.at((x + 6.0 - 12.0 * anchor, top + y), anchor));
            self.sheet.is_crowded |= !self.sheet.place(texts, 2);
        }
    }

    fn lane(&mut self, y: f64, lane: &Lane) {
        let is_whole = self.revealed + SLACK >= self.last;
        self.sheet.is_hidden = false;
        for line in
            lane.lines.iter().filter(|it| !it.x.is_empty() && it.x.start <= self.revealed + SLACK)
        {
            let goes_on = line.x.end > self.revealed + SLACK || line.x.end + SLACK >= self.last;
            let to = if goes_on { self.size.right } else { self.x(line.x.end) };
            self.sheet.stroke((self.x(line.x.start), y), to, line.stroke, line.ink);
        }
        if self.revealed < 0.0 {
            self.sheet.stroke((self.size.left, y), self.size.right, Stroke::Thin, Ink::Ahead);
        }
        // Without an axis, nothing else says which way time runs.
        if let Some(last) = lane.lines.last().filter(|last| last.stroke != Stroke::Blank)
            && !self.figure.has(Part::Axis)
        {
            let ink = if is_whole { last.ink } else { Ink::Running };
            self.sheet.head((self.size.right + 8.0, y), 0.0, colour(ink));
        }
        let name = name(lane).level_with((self.size.left - 14.0, y), 1.0);
        self.sheet.write(if is_whole { name } else { Text { colour: Colour::Black, ..name } });
        self.sheet.is_hidden = !is_whole;
        let lines = margin(lane, self.figure);
        for (place, text) in lines.iter().enumerate() {
            let y = y + 19.0 * (place as f64 - (lines.len() - 1) as f64 / 2.0);
            self.sheet.write(text.level_with((self.size.right + 14.0, y), 0.0));
        }
    }

    /// The part of an arrow that is in the window, and whether that includes its tip.
    pub fn course(&self, arrow: &Arrow) -> (Spot, Spot, bool) {
        let share = |column: f64| (column - arrow.from.x) / (arrow.aim.x - arrow.from.x);
        let has_tip = arrow.at(arrow.reach).x <= self.size.columns + 1e-6;
        let start = if arrow.from.x < 0.0 { share(0.0) } else { 0.0 };
        let end = match arrow.tip {
            _ if !has_tip => share(self.size.columns),
            Some(_) => short_of_lane(arrow, arrow.reach).max(start),
            None => arrow.reach,
        };
        (self.spot(arrow.at(start)), self.spot(arrow.at(end)), has_tip)
    }

    fn arrow(&mut self, arrow: &Arrow) {
        let (from, to, has_tip) = self.course(arrow);
        self.sheet.obstacles.push((from, to));
        self.show_from(arrow.at(arrow.reach).x.min(self.size.columns));
        if self.sheet.is_hidden && arrow.from.x.max(0.0) < self.revealed {
            let share = (self.revealed - arrow.from.x) / (arrow.aim.x - arrow.from.x);
            let tip = self.spot(arrow.at(short_of_lane(arrow, share)));
            self.sheet.overlay(|sheet| sheet.arrow(from, tip, Some(Sign::InFlight), arrow.ink));
        }
        if has_tip {
            self.sheet.arrow(from, to, arrow.tip, arrow.ink);
        } else {
            self.sheet.line(from, to, colour(arrow.ink).pen(1.8));
        }
    }

    fn cut(&mut self, ends: [Point; 2]) {
        let [upper, lower] = ends.map(|end| self.spot(end));
        self.sheet.obstacles.push((upper, lower));
        self.show_from(ends[0].x.max(ends[1].x));
        self.sheet.line(upper, lower, colour(Ink::Warning).pen(3.0).dashed(10.0, 5.0));
    }

    fn marks(&mut self, y: f64, lane: &Lane) {
        for mark in &lane.marks {
            let at = (self.x(mark.x), y);
            self.show_from(mark.x);
            if mark.cut.is_some() {
                self.sheet.line((at.0, y - 6.0), (at.0, y + 6.0), colour(mark.ink).pen(3.0));
                continue;
            }
            if mark.ink == Ink::Selected {
                self.sheet.draw(Outline::Circle(at, 13.0).stroked(Colour::Black.pen(2.0)));
            }
            let is_arrival = matches!(mark.sign, Sign::FromAbove | Sign::FromBelow);
            self.sheet.mark(at, if is_arrival { Sign::Send } else { mark.sign }, mark.ink);
        }
    }
}
