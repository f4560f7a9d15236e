//! The words between the lanes. Each goes whole where there is room, or not at all.

use std::f64::consts::FRAC_PI_2;

use itertools::{Itertools, iproduct};

use super::shape::{Colour, Face, Outline, Spot, Text, polar, turned};
use super::signs::colour;
use super::strip::Strip;
use crate::diagram::{Arrow, Lane, Mark, Stamps};
use crate::sort::sorted;

/// A label that is no wider stays level, like `m1` in a textbook.
const MAX_LEVEL: f64 = 50.0;
/// From a lane to the middle of a text above or below it.
const ABOVE: f64 = -20.0;
const BELOW: f64 = 21.0;
const EVENT_SIZE: f64 = 19.0;
/// A box is as large as has room.
const BLANK_SIZES: [f64; 3] = [29.0, 22.0, 16.0];
/// From one caption to the next of the same moment.
const LEADING: f64 = 19.0;
/// A text's distance from its event, and which point of it that is for.
const SHIFTS: [(f64, f64); 5] = [(0.0, 0.5), (3.0, 0.0), (-3.0, 1.0), (12.0, 0.0), (-12.0, 1.0)];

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
                    self.show_from(arrow.at(arrow.reach).x.min(self.size.columns));
                    self.sheet.place(self.along(arrow, text), *crossings)
                });
            self.sheet.is_crowded |=
                !matches!(written, Some((0, text, _)) if *text == label.texts[0]);
        }
    }

    /// Names stand above their events and stamps below, as on screen.
    fn events(&mut self, y: f64, lane: &Lane) {
        let marks = sorted(&lane.marks, |mark| mark.record);
        for moment in marks.chunk_by(|one, next| one.x == next.x) {
            let at = (self.x(moment[0].x), y);
            self.show_from(moment[0].x);
            // Events at one moment share a dot, which gets the stamp of the last.
            let last = moment.iter().rev().find_map(|it| Some((it, it.stamp.as_ref()?)));
            last.inspect(|(mark, stamp)| self.stamp(mark, stamp, at));
            for (mark, name) in moment.iter().filter_map(|it| Some((it, it.name.as_ref()?))) {
                let own = if mark.cut.is_some() { colour(mark.ink) } else { Colour::Black };
                if !self.annotate(Text::new(name, own).italic().sized(EVENT_SIZE), at, &[ABOVE]) {
                    self.sheet.left_out.push(format!("the name {name}"));
                }
            }
            let captions = moment.iter().filter_map(|mark| mark.caption.as_ref());
            match &captions.map(|it| Text::new(it, Colour::Black).italic()).collect_vec()[..] {
                [] => {}
                [only] => _ = self.annotate(*only, at, &[BELOW, ABOVE]),
                several => self.stack(several, at),
            }
        }
    }

    /// Says whether there was room.
    fn annotate(&mut self, text: Text, at: Spot, sides: &[f64]) -> bool {
        self.near(text, at, sides).inspect(|text| self.sheet.write(*text)).is_some()
    }

    fn stamp(&mut self, mark: &Mark, stamp: &str, at: Spot) {
        // Without a name to be taken for, a stamp may change sides to avoid an arrow.
        let sides = if mark.name.is_some() { &[BELOW][..] } else { &[BELOW, ABOVE] };
        let has_room = match self.stamps {
            Stamps::Blank => BLANK_SIZES.iter().any(|size| self.blank(stamp, *size, at, sides)),
            _ => self.annotate(Text::new(stamp, Colour::Black), at, sides),
        };
        if !has_room {
            let what =
                if self.stamps == Stamps::Blank { "a box" } else { &format!("the stamp {stamp}") };
            let owner = mark.name.as_ref().map_or(String::new(), |name| format!(" of {name}"));
            self.sheet.left_out.push(format!("{what}{owner}"));
        }
    }

    /// A box in place of the brackets, for handwriting. Says whether there was room.
    fn blank(&mut self, brackets: &str, size: f64, at: Spot, sides: &[f64]) -> bool {
        let sides = sides.iter().map(|side| 1.2 * side).collect_vec();
        let brackets = Text::new(brackets, Colour::Black).sized(size);
        let Some(text) = self.near(brackets, at, &sides) else { return false };
        let (spot, (width, height)) = (text.spots(), text.room());
        let outline = Outline::Box(spot(2.0, height), spot(width - 2.0, 0.0), 3.0);
        self.sheet.draw(outline.filled(Colour::White, 0.7).edged(Colour::Grey.pen(1.2)));
        self.sheet.occupy(&text);
        true
    }

    /// The captions of one moment, as many as have room, from the top in their order.
    fn stack(&mut self, lines: &[Text], (x, y): Spot) {
        let most = lines.len().min((self.size.pitch / 2.0 / LEADING) as usize + 1);
        for (count, crossings, is_below, (dx, anchor)) in
            iproduct!((1..=most).rev(), [0, 1, 9], [true, false], SHIFTS)
        {
            let top = if is_below { y + BELOW } else { y + ABOVE - LEADING * (count - 1) as f64 };
            let placed = lines[..count].iter().zip(0..).map(|(line, nth)| {
                line.level_with((x + dx, top + LEADING * f64::from(nth)), anchor)
            });
            if placed.clone().all(|line| self.sheet.has_room(&line, crossings)) {
                self.sheet.is_crowded |= count < lines.len() || crossings > 0;
                // The last line must not lie in the rim of the next strip, or in the legend.
                self.sheet.bottom = self.sheet.bottom.max(top + LEADING * count as f64);
                return placed.for_each(|line| self.sheet.write(line));
            }
        }
        self.sheet.is_crowded = true;
    }

    /// The best place for `text` at an event: on one of these `sides` of the lane, or further out.
    fn near<'a>(&mut self, text: Text<'a>, (x, y): Spot, sides: &[f64]) -> Option<Text<'a>> {
        // Further out, it might be taken for a neighbour's, which is worse than one line through it.
        let far = &[sides[0] * 1.9][..];
        let tries = [(0, sides), (1, sides), (0, far), (1, far), (9, sides), (9, far)];
        let tries = tries.iter().flat_map(|&(crossings, heights)| iproduct!([crossings], heights));
        let found = iproduct!(tries, SHIFTS)
            .map(|((crossings, &dy), (dx, anchor))| {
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
            self.show_from(status.x.start);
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
        let gap = length * (self.size.pitch / (to.1 - from.1).abs()).min(1.0);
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
