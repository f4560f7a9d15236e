//! The words between the lanes. Each goes whole where there is room, or not at all.

use std::f64::consts::FRAC_PI_2;

use itertools::{Itertools, iproduct};

use super::shape::{Colour, Face, Outline, Spot, Text, polar, turned};
use super::signs::colour;
use super::strip::Strip;
use crate::diagram::{Arrow, Lane, Stamps};
use crate::history::sorted;

/// A label that is no wider stays level, like `m1` in a textbook.
const MAX_LEVEL: f64 = 50.0;
/// From a lane to the middle of a text above or below it.
const ABOVE: f64 = -20.0;
const BELOW: f64 = 21.0;
const EVENT_SIZE: f64 = 19.0;
const BLANK_SIZE: f64 = 29.0;

impl Strip<'_> {
    pub fn words(&mut self) {
        let (scene, lanes) = (self.scene, self.lanes());
        lanes.iter().for_each(|(y, lane)| self.events(*y, lane));
        lanes.iter().for_each(|(y, lane)| self.statuses(*y, lane));
        for label in &scene.labels {
            let arrows = label.arrows.iter().map(|place| &scene.arrows[*place]);
            // A kind in the clear is read more easily than a payload across other arrows.
            let written =
                iproduct!([0, 1], &label.texts, arrows).find(|(crossings, text, arrow)| {
                    self.sheet.place(self.along(arrow, text), *crossings)
                });
            self.sheet.is_crowded |=
                !matches!(written, Some((0, text, _)) if *text == label.texts[0]);
        }
    }

    /// Names stand above their events and stamps below, as on screen.
    fn events(&mut self, y: f64, lane: &Lane) {
        let marks = sorted(&lane.marks, |mark| mark.record);
        for (place, mark) in marks.iter().enumerate() {
            let at = (self.x(mark.x), y);
            // Without a name to be taken for, a stamp may change sides to avoid an arrow.
            let below = if mark.name.is_some() { &[BELOW][..] } else { &[BELOW, ABOVE] };
            // Events at one moment share a dot, which gets the stamp of the last.
            let mut later = marks[place + 1..].iter().take_while(|next| next.x == mark.x);
            match mark.stamp.as_ref().filter(|_| later.all(|next| next.stamp.is_none())) {
                Some(blank) if self.stamps == Stamps::Blank => self.blank(blank, at, below),
                Some(stamp) => _ = self.annotate(Text::new(stamp, Colour::Black), at, below),
                None => {}
            }
            let italic = |words| Text::new(words, Colour::Black).italic();
            if let Some(name) = &mark.name
                && !self.annotate(italic(name).sized(EVENT_SIZE), at, &[ABOVE])
            {
                self.sheet.left_out.push(name.clone());
            }
            if let Some(caption) = &mark.caption {
                self.annotate(italic(caption), at, &[BELOW, ABOVE]);
            }
        }
    }

    /// Says whether there was room.
    fn annotate(&mut self, text: Text, at: Spot, sides: &[f64]) -> bool {
        self.near(text, at, sides).inspect(|text| self.sheet.write(*text)).is_some()
    }

    /// A box in place of the brackets, with room for handwriting.
    fn blank(&mut self, brackets: &str, at: Spot, sides: &[f64]) {
        let text = Text::new(brackets, Colour::Black).sized(BLANK_SIZE);
        let sides = sides.iter().map(|side| 1.2 * side).collect_vec();
        if let Some(text) = self.near(text, at, &sides) {
            let (spot, (width, height)) = (text.spots(), text.room());
            let outline = Outline::Box(spot(2.0, height), spot(width - 2.0, 0.0), 3.0);
            self.sheet.draw(outline.filled(Colour::White, 1.0).edged(Colour::Grey.pen(1.2)));
            self.sheet.occupy(&text);
        }
    }

    /// The best place for `text` at an event: on one of these `sides` of the lane, or further out.
    fn near<'a>(&mut self, text: Text<'a>, (x, y): Spot, sides: &[f64]) -> Option<Text<'a>> {
        let shifts = [(0.0, 0.5), (3.0, 0.0), (-3.0, 1.0), (12.0, 0.0), (-12.0, 1.0)];
        let heights = sides.iter().copied().chain([sides[0] * 1.9]);
        let found = iproduct!([0, 1, 9], heights, shifts)
            .map(|(crossings, dy, (dx, anchor))| {
                let is_clear = crossings == 0 && sides.contains(&dy);
                (crossings, is_clear, text.level_with((x + dx, y + dy), anchor))
            })
            .find(|(crossings, _, text)| {
                // Two names side by side would be read as one.
                self.sheet.has_room(text, *crossings)
                    && (text.face != Face::Italic || self.sheet.has_gaps(text))
            });
        self.sheet.is_crowded |= !matches!(found, Some((_, true, _)));
        found.map(|(.., text)| text)
    }

    /// An event or a tick shows where each status begins, and its name stands where no arrow crosses it.
    fn statuses(&mut self, y: f64, lane: &Lane) {
        for status in &lane.statuses {
            let (left, right) = (self.x(status.x.start), self.x(status.x.end));
            let text = Text::new(&status.text, colour(status.ink));
            if status.x.start <= 0.0 && right - left < text.width() / 2.0 {
                continue;
            }
            let room = (right - left - text.width() - 8.0).clamp(0.0, 48.0);
            let shifts = (0..=(room / 16.0) as i32).map(|step| f64::from(step) * 16.0);
            let texts = iproduct!(shifts, [-10.0, 23.0])
                .map(|(shift, dy)| text.at((left + 8.0 + shift, y + dy), 0.0));
            let is_clear = self.sheet.place(texts.clone(), 0);
            self.sheet.is_crowded |= !is_clear;
            let has_mark = lane.marks.iter().any(|mark| (self.x(mark.x) - left).abs() < 4.0);
            if (is_clear || self.sheet.place(texts, 2)) && status.x.start > 0.0 && !has_mark {
                self.sheet.line((left, y - 9.0), (left, y + 9.0), text.colour.pen(2.0));
            }
        }
    }

    /// The places for `content` along an arrow, and level beside it.
    fn along<'a>(&self, arrow: &Arrow, content: &'a str) -> Vec<Text<'a>> {
        let (from, to, _) = self.course(arrow);
        let ((length, angle), text) = (polar(from, to), Text::new(content, colour(arrow.ink)));
        // Within one gap between lanes, so that no lane strikes it through.
        let gap = length * (self.pitch / (to.1 - from.1).abs()).min(1.0);
        let middles = match length > gap + 1.0 {
            false => vec![gap / 2.0],
            true if arrow.reach >= 1.0 && arrow.from.x >= 0.0 => {
                vec![length - gap / 2.0, gap / 2.0]
            }
            true => Vec::new(),
        };
        let slack = gap - text.width() - 30.0;
        let slanted = iproduct!(&middles, [0.0, -0.25, 0.25, -0.5, 0.5], [-7.0, 19.0])
            .filter(|_| slack >= 0.0)
            .map(|(middle, shift, aside)| Text {
                angle,
                ..text.at(turned(from, angle, (middle + shift * slack, aside)), 0.5)
            });
        let is_short = text.width() <= MAX_LEVEL;
        let level = iproduct!(&middles, [0.0, -0.2, 0.2], [-FRAC_PI_2, FRAC_PI_2])
            .filter(|_| gap > 40.0 && (is_short || libm::cos(angle) < 0.5))
            .map(|(middle, shift, side)| {
                text.beside(turned(from, angle, (middle + shift * gap, 0.0)), angle + side)
            });
        if is_short { level.chain(slanted).collect() } else { slanted.chain(level).collect() }
    }
}
