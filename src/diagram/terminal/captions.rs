//! The words in a terminal diagram. Each goes whole where there is room, or not at all.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use itertools::{Itertools, iproduct};
use ratatui::style::Style;
use unicode_width::UnicodeWidthStr;

use super::canvas::{Layer, cell};
use super::painter::Painter;
use crate::diagram::arrow::Arrow;
use crate::diagram::arrow_label::ArrowLabel;
use crate::diagram::lane::{Lane, Mark, Status};
use crate::diagram::sign::{Ink, Sign};
use crate::sort::sorted;

/// Between lanes that are no further apart, a word hides most of an arrow that it covers.
const TIGHT_PITCH: i32 = 3;

impl Painter<'_> {
    /// By importance, since the first text in a place keeps it.
    pub fn texts(&mut self) {
        let scene = self.scene;
        let current =
            scene.labels.partition_point(|label| scene.arrows[label.arrows[0]].is_current);
        let (current, others) = scene.labels.split_at(current);
        self.banners();
        self.axis();
        self.lanes().for_each(|(y, lane)| self.names(y, lane));
        self.lanes().for_each(|(y, lane)| self.stamps(y, lane));
        current.iter().for_each(|label| self.label(label, &[Layer::Faint, Layer::Line]));
        self.lanes().for_each(|(y, lane)| self.events(y, lane));
        let told = self.lanes().map(|(y, lane)| self.statuses(y, lane)).collect_vec();
        let is_tight = self.rows.pitch <= TIGHT_PITCH;
        let layer = if is_tight { Layer::Ahead } else { Layer::Faint };
        others.iter().for_each(|label| self.label(label, &[layer]));
        for ((y, lane), told) in self.lanes().zip(told) {
            // One that still holds is in the margin too.
            if let Some(first) = lane.statuses.first().filter(|status| status.x.start <= 0.0)
                && !(is_tight && lane.statuses.len() == 1)
            {
                self.earlier_status(y, first, told);
            }
        }
    }

    /// Writes `text` at the top of a pole that stands at `x`, or before it at the right edge.
    fn flag(&mut self, x: i32, y: i32, text: &str, style: Style, layer: Layer) -> bool {
        let (look, width) = (self.look, text.width() as i32);
        let (x, text) = match x + width < self.canvas.width() {
            true => (x, format!("{}{text}", look.pick('╭', ','))),
            false => (x - width, format!("{text}{}", look.pick('╮', ','))),
        };
        self.canvas.write(x, y, &text, style, layer)
    }

    /// Writes the statuses that begin in sight, from the last. Returns where the earliest that it
    /// has written begins.
    fn statuses(&mut self, y: i32, lane: &Lane) -> Option<f64> {
        let begun = lane.statuses.iter().rev().filter(|status| status.x.start > 0.0);
        // A crash and the like show in the lane itself, so their words can wait.
        let (own, others): (Vec<_>, Vec<_>) = begun.partition(|status| status.ink == Ink::Text);
        let mut told = None;
        for status in own {
            // The margin tells one that begins only now.
            let is_new = self.column(status.x.start) >= self.column(self.scene.now);
            if self.status(y, status, told) || is_new {
                told = Some(status.x.start);
            }
        }
        others.into_iter().for_each(|status| _ = self.status(y, status, None));
        told
    }

    /// Writes a status where it begins or, failing that, further on with its time.
    fn status(&mut self, y: i32, status: &Status, told: Option<f64>) -> bool {
        let (x, end, style) =
            (cell(status.x.start), self.column(status.x.end), self.look.style(status.ink));
        let ended = with_its_end(status, told);
        let text = ended.unwrap_or(&status.text);
        self.inlay(x + 1..=x + 1, end, y, text, style, Layer::Line)
            || self.beside_lane(x, y, text, style, Layer::Faint)
            || ended.is_none() && self.inlay(x + 2..=end, end, y, &status.dated, style, Layer::Line)
    }

    /// One from before the left edge is no news, so it covers nothing. Without a time it keeps to
    /// that edge, where it cannot seem to begin.
    fn earlier_status(&mut self, y: i32, status: &Status, told: Option<f64>) {
        let (end, style) = (self.column(status.x.end), self.look.style(status.ink));
        let ended = with_its_end(status, told);
        let last = if ended.is_none() && status.dated != status.text { end } else { 1 };
        self.inlay(0..=last, end, y, ended.unwrap_or(&status.dated), style, Layer::Lane);
    }

    /// Writes into the lane, up to `end`, from the first of `starts` that leaves its marks alone.
    fn inlay(
        &mut self,
        starts: RangeInclusive<i32>,
        end: i32,
        y: i32,
        text: &str,
        style: Style,
        highest: Layer,
    ) -> bool {
        let text = format!(" {text} ");
        let width = text.width() as i32;
        let mut places = iproduct!([Layer::Lane, highest], starts.filter(|x| x + width <= end));
        let place = places.find(|(layer, x)| self.canvas.is_free(*x..x + width, y, *layer));
        place.inspect(|(_, x)| self.canvas.overwrite(*x, y, &text, style)).is_some()
    }

    /// Writes `text` on a flag above the lane, or else below it.
    fn beside_lane(&mut self, x: i32, y: i32, text: &str, style: Style, layer: Layer) -> bool {
        let below = format!("{}{text}", self.look.pick('╰', '`'));
        (y > self.rows.field.start && self.flag(x, y - 1, text, style, layer))
            || self.canvas.write(x, y + 1, &below, style, layer)
    }

    /// A column's last stamp stands for the others, unless one of them is selected.
    fn stamps(&mut self, y: i32, lane: &Lane) {
        let order = |mark: &&Mark| (!mark.is_selected, cell(mark.x), Reverse(mark.record));
        let marks = sorted(&lane.marks, order).into_iter();
        let stamps = marks.filter_map(|mark| Some((cell(mark.x), mark.stamp.as_ref()?)));
        for (x, stamp) in stamps.dedup_by(|one, other| one.0 == other.0) {
            self.about(x, y + 1, stamp, self.look.style(Ink::Text));
        }
    }

    /// A name stands over its event, or else behind it.
    fn names(&mut self, y: i32, lane: &Lane) {
        let (style, end) = (self.look.style(Ink::Text).bold(), self.canvas.width());
        for (x, name) in texts(lane, |mark| &mark.name) {
            let _ = y > self.rows.field.start && self.about(x, y - 1, name, style)
                || self.inlay(x + 1..=x + 1, end, y, name, style, Layer::Heavy);
        }
    }

    /// Writes `text` with its middle as near to the column `x` as there is room.
    fn about(&mut self, x: i32, y: i32, text: &str, style: Style) -> bool {
        let width = text.width() as i32;
        let lefts = sorted(x + 1 - width..=x, |left| (left + (width - 1) / 2 - x).abs());
        lefts.into_iter().any(|left| self.canvas.write(left, y, text, style, Layer::Heavy))
    }

    fn events(&mut self, y: i32, lane: &Lane) {
        let style = self.look.style(Ink::Text);
        for (x, caption) in texts(lane, |mark| &mark.caption) {
            let _ = self.beside_lane(x, y, caption, style, Layer::Faint)
                || self.beside_lane(x, y, caption, style, Layer::Line);
        }
    }

    /// Names a message at one of its arrows, over nothing higher than the first of `layers` that will do.
    fn label(&mut self, label: &ArrowLabel, layers: &[Layer]) {
        let arrows = label.arrows.iter().map(|place| &self.scene.arrows[*place]);
        let sign = self.look.pick('→', '>').to_string();
        let _ = iproduct!(&label.texts, layers).any(|(text, layer)| {
            let text = text.replace('→', &sign);
            arrows.clone().any(|arrow| self.at_aim(arrow, &text, *layer))
                || arrows.clone().any(|arrow| self.at_tip(arrow, &text, *layer))
                || arrows.clone().any(|arrow| self.beside(arrow, &text, *layer))
        });
    }

    /// The lanes ahead of now have room, behind the head that shows where a message is due.
    fn at_aim(&mut self, arrow: &Arrow, text: &str, layer: Layer) -> bool {
        let (x, y) = (cell(self.course(arrow).1.x), cell(self.course(arrow).1.y));
        let is_ahead = self.scene.ahead().any(|other| other.id == arrow.id) && self.rows.is_lane(y);
        let (end, style) = (self.canvas.width(), self.style_of(arrow));
        is_ahead && self.inlay(x + 1..=x + 1, end, y, text, style, layer.max(Layer::Lane))
    }

    /// Of tips that share a cell only the last is seen, and so only that one is named there.
    fn at_tip(&mut self, arrow: &Arrow, text: &str, layer: Layer) -> bool {
        let tip = self.tip_cell(arrow).filter(|_| arrow.tip == Some(Sign::InFlight));
        let Some((x, y)) = tip else { return false };
        let seen = self.scene.arrows.iter().rfind(|other| self.tip_cell(other) == tip);
        let width = text.width() as i32;
        // Where the picture ends at now, there is only room behind the tip, among other arrows.
        let has_room = x + 2 < self.canvas.width();
        let (x, layer) = if has_room { (x + 2, layer) } else { (x - 1 - width, Layer::Ahead) };
        seen.is_some_and(|seen| seen.id == arrow.id)
            && (has_room || self.canvas.is_free(x - 2..x, y, layer))
            && self.canvas.write(x, y, text, self.style_of(arrow), layer)
    }

    fn beside(&mut self, arrow: &Arrow, text: &str, layer: Layer) -> bool {
        let (from, aim) = self.course(arrow);
        let (rows, width) = ((aim.y - from.y).abs() as i32, text.width() as i32);
        let per_row = (aim.x - from.x) / f64::from(rows);
        // Near the middle of the last gap that it crosses, where the copies of a broadcast have parted.
        let steps = (1..rows).filter(|step| f64::from(*step) <= arrow.reach * f64::from(rows));
        for step in sorted(steps, |step| (2 * (rows - step) - self.rows.pitch).abs()) {
            let y = cell(from.y) + if aim.y > from.y { step } else { -step };
            let edge = |side: f64| cell(from.x + per_row * (f64::from(step) + side));
            if !self.rows.field.contains(&y)
                || self.rows.is_lane(y)
                || !(0..self.canvas.width()).contains(&edge(0.0))
            {
                continue;
            }
            for x in [edge(0.45) + 1, edge(-0.45) - width] {
                // The side away from the arrow stays clear, so that no other arrow can claim it.
                let far = if x > edge(0.0) { x + width } else { x - 2 };
                // Beyond now, a message that has ended would seem to be in flight.
                if (arrow.end.is_none() || x + width <= cell(self.scene.now))
                    && self.canvas.is_free(far..far + 2, y, layer)
                    && self.canvas.write(x, y, text, self.style_of(arrow), layer)
                {
                    return true;
                }
            }
        }
        false
    }

    fn banners(&mut self) {
        for banner in &self.scene.banners {
            let (x, style) = (self.column(banner.x), self.look.style(banner.ink).bold());
            let y = self.rows.banners;
            let _ = banner.texts.iter().any(|text| self.flag(x, y, text, style, Layer::Line));
        }
    }

    fn axis(&mut self) {
        let (tick, style) = (self.look.pick('╷', '|'), self.look.style(Ink::Axis));
        for (x, label) in &self.scene.ticks {
            self.canvas.write(cell(*x), 0, &format!("{tick}{label}"), style, Layer::Line);
        }
    }
}

/// One kind of text of a lane's marks, each with its column.
fn texts(lane: &Lane, of: fn(&Mark) -> &Option<String>) -> impl Iterator<Item = (i32, &String)> {
    lane.marks.iter().filter_map(move |mark| Some((cell(mark.x), of(mark).as_ref()?)))
}

/// A status would seem to go on, unless the next is `told` where it ends.
fn with_its_end(status: &Status, told: Option<f64>) -> Option<&String> {
    status.ended.as_ref().filter(|_| told != Some(status.x.end))
}
