//! The diagram on a terminal.

use std::ops::Range;

use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Modifier, Style};
use ratatui::widgets::Widget;
use unicode_width::UnicodeWidthStr;

use super::canvas::{Canvas, Layer, cell};
use super::layout::{Arrow, End, Grid, Lane, Layout, Point, Stretch, Tone, vector_text};
use super::{History, Look, Relation, Stamps, View, brief, shorten};
use crate::lanes::Life;

const MIN_PITCH: usize = 2;
const MAX_PITCH: usize = 9;
/// A narrower diagram has no room for the lanes' clocks.
const MIN_WIDTH_FOR_CLOCKS: u16 = 48;
const LABEL_WIDTH: usize = 26;

/// Lanes and arrows, with the time axis above and each lane's clocks on the right.
#[derive(Clone, Copy)]
pub struct Diagram<'a> {
    /// The run.
    pub history: &'a History,
    /// The part of it to show.
    pub view: &'a View,
    /// Colours and glyphs.
    pub look: &'a Look,
}

/// The height at which a diagram of so many lanes reads well.
pub fn rows_wanted(lanes: usize) -> u16 {
    let pitch = if lanes <= 3 {
        6
    } else if lanes <= 8 {
        4
    } else {
        3
    };
    (5 + lanes.saturating_sub(1) * pitch).min(u16::MAX.into()) as u16
}

/// The rows that no lane can have: the axis, the first lane's flags and the last lane's stamps.
fn margin(stamps: Stamps) -> usize {
    2 + usize::from(stamps != Stamps::Off)
}

pub(super) fn lanes_that_fit(height: u16, stamps: Stamps) -> usize {
    usize::from(height).saturating_sub(margin(stamps) + 1) / MIN_PITCH + 1
}

/// Which row holds what.
struct Rows {
    lanes: Range<usize>,
    pitch: usize,
    first_lane: i32,
    /// What lines may cross.
    field: Range<i32>,
    /// These two share the axis's row when there is no other.
    banners: i32,
    notes: i32,
}

impl Rows {
    fn new(height: u16, view: &View, history: &History) -> Self {
        let lanes = view.lanes_in_sight(history, height);
        let room = usize::from(height).saturating_sub(margin(view.stamps) + 1);
        let gaps = lanes.len() - 1;
        // Where there is plenty, banners and notes get rows of their own first.
        let plenty = (room.saturating_sub(2) / gaps.max(1)).min(MAX_PITCH);
        let pitch = if plenty >= 4 { plenty } else { (room / gaps.max(1)).clamp(MIN_PITCH, 4) };
        let spare = room.saturating_sub(gaps * pitch) as i32;
        let (height, banners) = (i32::from(height), i32::from(spare >= 2));
        Self {
            lanes,
            pitch,
            first_lane: (2 + banners + (spare - 2).max(0) / 2).min(height - 1),
            field: 1 + banners..height - i32::from(spare >= 1),
            banners,
            notes: if spare >= 1 { height - 1 } else { 0 },
        }
    }

    fn of(&self, lane: usize) -> i32 {
        self.first_lane + (lane * self.pitch) as i32
    }
}

impl Widget for Diagram<'_> {
    fn render(self, area: Rect, buffer: &mut Buffer) {
        let area = area.intersection(buffer.area);
        if self.look.colour {
            buffer.set_style(area, Style::new().bg(self.look.palette.background));
        }
        let pids = self.history.setup().pids();
        let rows = Rows::new(area.height, self.view, self.history);
        let left = pids[rows.lanes.end - 1].to_string().len() as u16 + 2;
        let widths = self.clock_widths(&rows);
        let right =
            if area.width < MIN_WIDTH_FOR_CLOCKS { 0 } else { (widths.0 + widths.1 + 2) as u16 };
        let width = area.width.saturating_sub(left + right);
        if width == 0 || area.height == 0 {
            return;
        }
        let grid = Grid { columns: width.into(), lanes: rows.lanes.clone(), pitch: rows.pitch };
        let layout = Layout::new(self.history, self.view, &grid);

        let mut canvas = Canvas::new(buffer, area, self.look.glyphs);
        for (place, lane) in layout.lanes.iter().enumerate() {
            self.name(&mut canvas, &rows, place, lane);
            if right > 0 {
                self.clocks(
                    &mut canvas,
                    (i32::from(left + width) + 1, rows.of(place)),
                    widths,
                    lane,
                );
            }
        }
        let canvas =
            Canvas::new(buffer, Rect { x: area.x + left, width, ..area }, self.look.glyphs);
        Painter { diagram: self, canvas, rows, layout: &layout }.paint();
    }
}

/// The margins.
impl Diagram<'_> {
    /// The widths of local and Lamport time, with room to grow, so that the lanes keep their length.
    fn clock_widths(&self, rows: &Rows) -> (usize, usize) {
        let cursor = self.view.cursor_in(self.history);
        let digits = |number: u64| number.max(1).ilog10() as usize + 1;
        let least = (digits(self.history.setup().settings().end().0 as u64).max(5) + 2, 4);
        let clocks = rows.lanes.clone().map(|lane| self.history.lane_at(lane, cursor).clocks);
        clocks.fold(least, |(local, lamport), clocks| {
            (local.max(digits(clocks.local.0 as u64) + 2), lamport.max(digits(clocks.lamport) + 1))
        })
    }

    fn name(&self, canvas: &mut Canvas, rows: &Rows, place: usize, lane: &Lane) {
        let look = self.look;
        let style = match lane.state.life {
            _ if self.view.lane == Some(rows.lanes.start + place) => {
                look.selected().add_modifier(Modifier::REVERSED)
            }
            Life::Up => look.ink(look.palette.process).add_modifier(Modifier::BOLD),
            life => look.life(life).1,
        };
        canvas.write(
            0,
            rows.of(place),
            &format!(" {} ", lane.state.clocks.pid),
            style,
            Layer::Line,
        );
    }

    fn clocks(&self, canvas: &mut Canvas, (x, y): (i32, i32), widths: (usize, usize), lane: &Lane) {
        let (look, state, clocks) = (self.look, &lane.state, &lane.state.clocks);
        let plain = if state.life == Life::Up {
            look.ink(look.palette.process)
        } else {
            look.life(state.life).1
        };
        let text =
            format!("{:>width$} L{}", clocks.local.to_string(), clocks.lamport, width = widths.0);
        canvas.write(x, y, &text, plain, Layer::Line);
        let width = widths.0 + widths.1 + 1;
        if let Some(status) = look.words.life(state.life).or(clocks.status.as_deref()) {
            let style = if state.life == Life::Up { look.tint(lane.tint.into()) } else { plain };
            canvas.write(x, y - 1, &shorten(format_args!("{status}"), width), style, Layer::Line);
        }
        if let (Stamps::Vector, Some(vector)) = (self.view.stamps, &clocks.vector) {
            canvas.write(x, y + 1, &vector_text(vector, width), plain, Layer::Line);
        }
    }
}

/// Draws all that lies between the margins.
struct Painter<'a> {
    diagram: Diagram<'a>,
    canvas: Canvas<'a>,
    rows: Rows,
    layout: &'a Layout,
}

impl Painter<'_> {
    /// Lines are drawn from back to front; texts by importance, since the first keeps its place.
    fn paint(mut self) {
        let layout = self.layout;
        self.backdrop();
        layout.arrows.iter().for_each(|arrow| self.shaft(arrow));
        self.clear_margins();
        layout
            .lanes
            .iter()
            .enumerate()
            .for_each(|(place, lane)| self.lane(self.rows.of(place), lane));
        layout.arrows.iter().for_each(|arrow| self.head(arrow));
        self.banners();
        self.notes();
        self.axis();
        for (place, lane) in layout.lanes.iter().enumerate() {
            self.flags(self.rows.of(place), lane);
        }
        for (place, lane) in layout.lanes.iter().enumerate() {
            self.stamps_and_captions(self.rows.of(place), lane);
        }
        self.labels();
    }

    /// The column of `x`. The right edge itself belongs to the last.
    fn column(&self, x: f64) -> i32 {
        cell(x) - i32::from(x == f64::from(self.canvas.width()))
    }

    fn backdrop(&mut self) {
        let (look, field) = (self.diagram.look, self.rows.field.clone());
        // Without a faint colour, a grid would be as loud as the arrows.
        for (x, _) in self.layout.ticks.iter().filter(|_| look.colour) {
            let dots = (look.pick('┊', ':'), look.ink(look.palette.grid));
            self.canvas.column(cell(*x), field.clone(), dots);
        }
        for barrier in &self.layout.barriers {
            let y = self.rows.of(barrier.above) + (self.rows.pitch / 2) as i32;
            for x in cell(barrier.x.start)..=self.column(barrier.x.end) {
                self.canvas.put(x, y, look.barrier(), Layer::Backdrop);
            }
        }
        let now = (look.pick('│', '|'), look.ink(look.palette.now));
        self.canvas.column(self.column(self.layout.now), field.clone(), now);
        for banner in self.layout.banners.iter().filter(|banner| banner.tone != Tone::Aside) {
            self.canvas.column(self.column(banner.x), field.clone(), look.tone(banner.tone));
        }
    }

    /// An arrow's line in cells, from the middle of one mark to the middle of the other.
    fn course(&self, arrow: &Arrow) -> (Point, Point) {
        let centre = |point: Point| Point {
            x: (point.x + 1e-9).floor() + 0.5,
            y: f64::from(self.rows.first_lane) + point.y * self.rows.pitch as f64 + 0.5,
        };
        (centre(arrow.from), centre(arrow.aim))
    }

    fn cell_at(&self, arrow: &Arrow, share: f64) -> (i32, i32) {
        let (from, aim) = self.course(arrow);
        (cell(from.x + (aim.x - from.x) * share), cell(from.y + (aim.y - from.y) * share))
    }

    fn style_of(&self, arrow: &Arrow) -> Style {
        let look = self.diagram.look;
        match arrow.relation {
            _ if arrow.is_selected => look.selected(),
            Some(relation) => look.relation(relation).1,
            None => look.end(arrow.end).1,
        }
    }

    fn shaft(&mut self, arrow: &Arrow) {
        let (from, aim) = self.course(arrow);
        self.canvas.line(from, aim, arrow.reach, self.style_of(arrow), arrow.is_selected);
    }

    /// Arrows to lanes that are out of sight run on into the rows of text.
    fn clear_margins(&mut self) {
        let Range { start, end } = self.rows.field;
        for (y, x) in (0..start).chain([end]).cartesian_product(0..self.canvas.width()) {
            self.canvas.put(x, y, (' ', Style::new()), Layer::Backdrop);
        }
    }

    fn head(&mut self, arrow: &Arrow) {
        if arrow.end == End::Arrived || (arrow.end == End::Lost && arrow.reach >= 1.0) {
            return;
        }
        let (x, mut y) = self.cell_at(arrow, arrow.reach);
        // On a lane it would pass for an event of that process.
        if (y - self.rows.first_lane) % self.rows.pitch as i32 == 0 {
            let forward = if arrow.aim.y > arrow.from.y { 1 } else { -1 };
            y += if y == self.cell_at(arrow, 0.0).1 { forward } else { -forward };
        }
        let head = (self.diagram.look.end(arrow.end).0, self.style_of(arrow));
        if self.rows.field.contains(&y) {
            self.canvas.put(x.min(self.column(self.layout.now)), y, head, Layer::Solid);
        }
    }

    fn lane(&mut self, y: i32, lane: &Lane) {
        let Diagram { look, view, .. } = self.diagram;
        let (kept, now) = (cell(self.layout.kept), self.column(self.layout.now));
        for x in 0..self.canvas.width() {
            let symbol = match x {
                _ if x < kept && x <= now => look.pick('·', '.'),
                _ if lane.state.life == Life::Left => ' ',
                _ => look.pick('─', '-'),
            };
            self.canvas.put(x, y, (symbol, look.ink(look.palette.line)), Layer::Solid);
        }
        for stretch in &lane.stretches {
            for x in cell(stretch.x.start).max(kept)..=self.column(stretch.x.end) {
                let glyph = match lane.cone.filter(|_| stretch.life == Life::Up) {
                    Some((past, _)) if x <= cell(past) => look.relation(Relation::Past),
                    Some((_, future)) if x >= cell(future) => look.relation(Relation::Future),
                    Some(_) => look.relation(Relation::Concurrent),
                    None => (look.life(stretch.life).0, self.stretch_style(stretch)),
                };
                self.canvas.put(x, y, glyph, Layer::Solid);
            }
        }
        for mark in &lane.marks {
            let (symbol, style) = look.shape(mark.shape);
            let style = mark.relation.map_or(style, |relation| look.relation(relation).1);
            self.canvas.put(cell(mark.x), y, (symbol, style), Layer::Solid);
        }
        if let Some(mark) = lane.marks.iter().find(|mark| view.record == Some(mark.record)) {
            self.canvas.restyle(cell(mark.x), y, look.selected().add_modifier(Modifier::REVERSED));
        }
    }

    fn stretch_style(&self, stretch: &Stretch) -> Style {
        let look = self.diagram.look;
        stretch
            .status
            .as_ref()
            .map_or(look.life(stretch.life).1, |_| look.tint(stretch.tint.into()))
    }

    /// Writes `text` at the top of a pole that stands at `x`, or before it at the right edge.
    fn flag(&mut self, x: i32, y: i32, text: &str, style: Style) -> bool {
        let look = self.diagram.look;
        let width = text.width() as i32;
        if x + width < self.canvas.width() {
            self.canvas.write(x, y, &format!("{}{text}", look.pick('╭', ',')), style, Layer::Line)
        } else {
            self.canvas.write(
                x - width,
                y,
                &format!("{text}{}", look.pick('╮', ',')),
                style,
                Layer::Line,
            )
        }
    }

    /// Names each stretch above its start, as far as there is room before the next.
    fn flags(&mut self, y: i32, lane: &Lane) {
        let look = self.diagram.look;
        let kept = cell(self.layout.kept);
        for (place, stretch) in lane.stretches.iter().enumerate() {
            let x = cell(stretch.x.start).max(kept);
            let is_last = place + 1 == lane.stretches.len();
            let end = if is_last { self.canvas.width() + 1 } else { cell(stretch.x.end) };
            let room = (end - x - 2).clamp(0, LABEL_WIDTH as i32) as usize;
            let cleared = (stretch.life == Life::Up
                && place > 0
                && lane.stretches[place - 1].status.is_some())
            .then_some("");
            let Some(text) =
                look.words.life(stretch.life).or(stretch.status.as_deref()).or(cleared)
            else {
                continue;
            };
            let mut text = shorten(format_args!("{text}"), LABEL_WIDTH);
            if text.width() > room {
                // The first word says the most, and its start is better than dots.
                let word = text.split(' ').next().unwrap_or_default();
                text = word
                    .chars()
                    .scan(0, |used, c| {
                        *used += c.to_string().width();
                        (*used <= room).then_some(c)
                    })
                    .collect();
            }
            if end > x + 1 {
                self.flag(x, y - 1, &text, self.stretch_style(stretch));
            }
        }
    }

    fn stamps_and_captions(&mut self, y: i32, lane: &Lane) {
        let Diagram { history, view, look } = self.diagram;
        let style = look.ink(look.palette.process);
        // A column's last stamp stands for the others, and the selected one goes first.
        let order = |mark: &&_| {
            let super::layout::Mark { x, record, .. } = **mark;
            (view.record != Some(record), cell(x), std::cmp::Reverse(record))
        };
        let mut stamped = None;
        for mark in lane.marks.iter().sorted_by_key(order) {
            let x = cell(mark.x);
            if let Some(caption) = mark.caption(history, LABEL_WIDTH) {
                self.flag(x, y - 1, &caption, style);
            }
            if stamped != Some(x)
                && let Some(stamp) = mark.stamp(history, view.stamps)
            {
                let width = stamp.len() as i32;
                let left = (x - (width - 1) / 2).min(self.canvas.width() - width).max(0);
                self.canvas.write(left, y + 1, &stamp, style, Layer::Line);
                stamped = Some(x);
            }
        }
    }

    /// Names each message beside one of its arrows, if there is a clear spot.
    fn labels(&mut self) {
        let Diagram { history, view, .. } = self.diagram;
        let arrows = self.layout.arrows.iter().filter(|arrow| view.labels || arrow.is_selected);
        let arrows = arrows.sorted_by_key(|arrow| (!arrow.is_selected, arrow.record));
        for (record, copies) in &arrows.chunk_by(|arrow| arrow.record) {
            let (Some(message), Some(kind)) = (history.message_of(record), history.kind_of(record))
            else {
                continue;
            };
            let copies: Vec<_> = copies.take(4).collect();
            let whole = brief(message, LABEL_WIDTH);
            let kind = if whole.starts_with(kind) { kind } else { &whole };
            let texts = if whole.ends_with("..") { [kind, kind] } else { [&whole, kind] };
            let is_placed = texts
                .iter()
                .dedup()
                .any(|text| copies.iter().any(|arrow| self.label(arrow, text, Layer::Backdrop)));
            if !is_placed && copies[0].is_selected {
                self.label(copies[0], kind, Layer::Line);
            }
        }
    }

    fn label(&mut self, arrow: &Arrow, text: &str, layer: Layer) -> bool {
        let (from, aim) = self.course(arrow);
        let (rows, width) = ((aim.y - from.y).abs() as i32, text.width() as i32);
        let per_row = (aim.x - from.x) / f64::from(rows);
        // Near the middle of the first gap that it crosses, where it is clear whose label this is.
        let steps = (1..rows).sorted_by_key(|step| (2 * step - self.rows.pitch as i32).abs());
        for step in steps.filter(|step| f64::from(*step) <= arrow.reach * f64::from(rows) + 0.5) {
            let y = self.cell_at(arrow, f64::from(step) / f64::from(rows)).1;
            let edge = |side: f64| cell(from.x + per_row * (f64::from(step) + side));
            for x in [edge(0.5) + 1, edge(-0.5) - width] {
                // The side away from the arrow stays clear, so that no other arrow can claim it.
                let beside = if x > edge(0.0) { x + width } else { x - 1 };
                if self.rows.field.contains(&y)
                    && self.canvas.is_free(beside..beside + 1, y, layer)
                    && self.canvas.write(x, y, text, self.style_of(arrow), layer)
                {
                    return true;
                }
            }
        }
        false
    }

    fn banners(&mut self) {
        let Diagram { view, look, .. } = self.diagram;
        let banners = self.layout.banners.iter();
        for banner in banners.sorted_by_key(|banner| {
            (view.record != Some(banner.record), std::cmp::Reverse(banner.tone))
        }) {
            let is_selected = view.record == Some(banner.record);
            let style = if is_selected { look.selected() } else { look.tone(banner.tone).1 };
            let (x, y) = (self.column(banner.x), self.rows.banners);
            let word = banner.text.split(' ').next().unwrap_or_default();
            let _ = self.flag(x, y, &banner.text, style) || self.flag(x, y, word, style);
        }
    }

    fn axis(&mut self) {
        let look = self.diagram.look;
        for (x, label) in &self.layout.ticks {
            let text = if look.colour {
                label.clone()
            } else {
                format!("{}{label}", look.pick('╷', '|'))
            };
            self.canvas.write(cell(*x), 0, &text, look.ink(look.palette.process), Layer::Line);
        }
    }

    /// Says what the picture leaves out, and what its colours mean.
    fn notes(&mut self) {
        let Diagram { history, look, .. } = self.diagram;
        let (words, plain) = (&look.words, look.ink(look.palette.now));
        let mut notes = Vec::new();
        notes.extend(self.layout.sample.map(|share| (words.sample(share), plain)));
        let pids = history.setup().pids();
        if self.rows.lanes.len() < pids.len() {
            let (first, last) = (pids[self.rows.lanes.start], pids[self.rows.lanes.end - 1]);
            notes.push((format!("{first}-{last} / {}", pids.len()), plain));
        }
        if self.layout.lanes.iter().any(|lane| lane.cone.is_some()) {
            let meanings = [
                (Relation::Future, &words.future),
                (Relation::Concurrent, &words.concurrent),
                (Relation::Past, &words.past),
            ];
            notes.extend(meanings.map(|(relation, word)| {
                let (symbol, style) = look.relation(relation);
                (format!("{symbol}{symbol} {word}"), style)
            }));
        }
        if self.layout.kept > 0.0 {
            let dot = look.pick('·', '.');
            notes.push((format!("{dot}{dot} {}", words.forgotten), plain));
        }
        let mut x = self.canvas.width() + 2;
        for (text, style) in notes {
            let text = shorten(format_args!("{text}"), 40);
            x -= text.width() as i32 + 2;
            self.canvas.write(x, self.rows.notes, &text, style, Layer::Line);
        }
    }
}
