//! A plot in the terminal.

use std::io::{self, Write};

use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Color;
use unicode_width::UnicodeWidthStr;

use super::axis::{Scale, short};
use super::figure::{Curve, MAX_CURVES, Plot};
use super::frame::Frame;
use crate::export::text::visible;
use crate::text::printable;

/// Cyan, magenta, green, blue and yellow. Red is for faults.
const COLOURS: [u8; 5] = [6, 5, 2, 4, 3];
const MARKS: [char; MAX_CURVES] = ['o', 'x', '#', '*', '@', '%', 'a', 'b', 'c', 'd', 'e', 'f'];
/// The lines around the chart: title, caption, the axes' names, and the shell's prompt.
const LINES_AROUND: u16 = 8;
/// More points than this are not also listed as numbers.
const MAX_LISTED: usize = 16;

/// What the terminal can show.
#[derive(Clone, Copy)]
pub struct TextStyle {
    /// Columns and lines.
    pub size: (u16, u16),
    pub ascii: bool,
    pub has_colour: bool,
}

impl TextStyle {
    fn paint(self, text: &str, colour: Color) -> String {
        match colour {
            Color::Indexed(number) if self.has_colour => format!("\x1b[3{number}m{text}\x1b[39m"),
            _ => text.into(),
        }
    }
}

impl Plot {
    pub fn write_text(&self, style: TextStyle, out: &mut dyn Write) -> io::Result<()> {
        let (width, numbers) = (style.size.0.clamp(40, 120) - 1, self.numbers(style));
        let keys = self.curves.iter().zip(0..).filter(|(curve, _)| !curve.name.is_empty());
        let keys = keys.map(|(curve, nth)| {
            style.paint(&format!("{} {}", mark(nth), printable(&curve.name)), colour(nth))
        });
        // A name keeps to one line, where it can.
        let legend = keys.map(|key| key.replace(' ', "\u{a0}")).join("   ");
        let legend = textwrap::fill(&legend, usize::from(width)).replace('\u{a0}', " ");
        let below: Vec<_> = legend.lines().chain(numbers.iter().map(String::as_str)).collect();
        let height = style.size.1.saturating_sub(LINES_AROUND + below.len() as u16).clamp(12, 24);

        for line in
            [&self.title, &self.caption, &self.y.name].into_iter().filter(|it| !it.is_empty())
        {
            writeln!(out, "{}", printable(line))?;
        }
        let buffer = self.draw(width, height, style);
        for row in buffer.content.chunks(width.into()) {
            let runs = visible(row).chunk_by(|cell| cell.fg);
            let mut runs = runs.into_iter().map(|(colour, cells)| {
                style.paint(&cells.map(|cell| cell.symbol()).collect::<String>(), colour)
            });
            writeln!(out, "{}", runs.join("").trim_end())?;
        }
        let name = format!("{:^1$}", printable(&self.x.name), usize::from(width));
        [name.trim_end()].iter().chain(&below).try_for_each(|line| writeln!(out, "{line}"))
    }

    /// The chart, `height` lines high, with the axes and their labels around it.
    fn draw(&self, width: u16, height: u16, style: TextStyle) -> Buffer {
        // So that the labels are equally far apart.
        let steps = (self.y.ticks.len() as u16).max(2) - 1;
        let mut buffer = Buffer::empty(Rect::new(0, 0, width, (height - 1) / steps * steps + 3));
        let Some(frame) = Frame::new(&self.x, &self.y, buffer.area, style.ascii) else {
            return buffer;
        };
        let (column, line, inside) = (|x| frame.column(x), |y| frame.line(y), frame.inside);

        if self.has_lines() {
            let lines = self.curves.iter().enumerate().map(|(nth, curve)| {
                let spots = curve.points.iter().map(|point| self.spot(nth, point.x, point.y));
                (spots.collect(), colour(nth), '.')
            });
            frame.draw_lines(&lines.collect_vec(), &mut buffer);
        }
        for (nth, curve) in self.curves.iter().enumerate() {
            for point in &curve.points {
                let x = column(self.spot(nth, point.x, point.y).0);
                let [low, high] = point.interval().map(|end| self.y.share(end));
                // Rounding must not blow up an interval that happens to lie between two lines.
                let is_visible = (high - low) * f64::from(inside.height - 1) >= 1.0;
                let (bottom, top) = (line(low), line(high));
                for y in (top..=bottom).filter(|_| is_visible) {
                    let sign = match y {
                        _ if style.ascii => '|',
                        _ if y == top => '┬',
                        _ if y == bottom => '┴',
                        _ => '│',
                    };
                    if self.has_marks() || y != line(self.y.share(point.y)) {
                        buffer[(x, y)].set_char(sign).set_fg(colour(nth));
                    }
                }
            }
        }
        for (nth, curve) in self.curves.iter().enumerate() {
            for point in self.marked(curve) {
                let (x, y) = self.spot(nth, point.x, point.y);
                // One mark must not hide another, so it steps aside.
                let is_free = |x: &u16| {
                    !MARKS.iter().any(|it| buffer[(*x, line(y))].symbol().starts_with(*it))
                };
                let x = (column(x)..width).take(3).find(is_free).unwrap_or(column(x));
                buffer[(x, line(y))].set_char(mark(nth)).set_fg(colour(nth));
            }
        }
        frame.draw_axes(&mut buffer);
        buffer
    }

    /// The points as text, if they are few: a terminal cannot draw a narrow interval.
    fn numbers(&self, style: TextStyle) -> Vec<String> {
        if self.curves.iter().map(|curve| curve.points.len()).sum::<usize>() > MAX_LISTED {
            return Vec::new();
        }
        let sign = if style.ascii { "+-" } else { "±" };
        let mut rows = Vec::new();
        for (nth, Curve { points, .. }) in self.curves.iter().enumerate() {
            let cells = points.iter().map(|point| {
                let x = match &self.x.scale {
                    Scale::Categories(names) => printable(&names[point.x as usize]).into(),
                    _ => short(point.x),
                };
                let margin = point.margin.map(|margin| format!(" {sign} {}", short(margin)));
                format!("{x}: {}{}", short(point.y), margin.unwrap_or_default())
            });
            let cells: Vec<_> = cells.collect();
            let widest = cells.iter().map(|cell| cell.width()).max().unwrap_or(0) + 3;
            for line in cells.chunks((usize::from(style.size.0.saturating_sub(3)) / widest).max(1))
            {
                let line: String = line.iter().map(|cell| format!("{cell:widest$}")).collect();
                let mark = style.paint(&mark(nth).to_string(), colour(nth));
                rows.push(format!("{mark} {}", line.trim_end()));
            }
        }
        rows
    }
}

fn colour(nth: usize) -> Color {
    Color::Indexed(COLOURS[nth % COLOURS.len()])
}

fn mark(nth: usize) -> char {
    MARKS[nth % MARKS.len()]
}
