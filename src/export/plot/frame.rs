//! Two axes in the cells of a terminal, and lines between them.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Style};
use ratatui::symbols::Marker;
use ratatui::widgets::Widget;
use ratatui::widgets::canvas::{Canvas, Context, Line, Points};
use unicode_width::UnicodeWidthStr;

use super::axis::Axis;
use crate::text::printable;

/// Points to join, as shares of the axes, with a colour and a sign for ASCII.
type Stroke = (Vec<(f64, f64)>, Color, char);

pub struct Frame<'a> {
    x: &'a Axis,
    y: &'a Axis,
    ascii: bool,
    area: Rect,
    /// The room between the axes.
    pub inside: Rect,
}

impl<'a> Frame<'a> {
    /// None if `area` has no room beside the labels.
    pub fn new(x: &'a Axis, y: &'a Axis, area: Rect, ascii: bool) -> Option<Self> {
        let margin = y.ticks.iter().map(|(_, label)| label.len()).max().unwrap_or(0) as u16 + 2;
        let (width, height) = (area.width.checked_sub(margin)?, area.height.checked_sub(2)?);
        let inside = Rect::new(area.x + margin, area.y, width, height);
        (width > 1 && height > 1).then_some(Self { x, y, ascii, area, inside })
    }

    /// The column at a `share` of the x axis.
    pub fn column(&self, share: f64) -> u16 {
        self.inside.x + (share * f64::from(self.inside.width - 1)).round() as u16
    }

    pub fn line(&self, share: f64) -> u16 {
        self.inside.y + ((1.0 - share) * f64::from(self.inside.height - 1)).round() as u16
    }

    pub fn draw_axes(&self, buffer: &mut Buffer) {
        let sign = |sign, ascii| if self.ascii { ascii } else { sign };
        let Self { area, inside, .. } = *self;
        let (left, bottom) = (inside.x - 1, inside.bottom());
        (area.y..bottom).for_each(|y| _ = buffer[(left, y)].set_char(sign('│', '|')));
        (inside.x..area.right()).for_each(|x| _ = buffer[(x, bottom)].set_char(sign('─', '-')));
        buffer[(left, bottom)].set_char(sign('└', '+'));
        for (value, label) in &self.y.ticks {
            let text = format!("{label:>0$} {1}", usize::from(left - area.x - 1), sign('┤', '+'));
            buffer.set_string(area.x, self.line(self.y.share(*value)), text, Style::new());
        }
        let mut free = area.x;
        for (value, label) in &self.x.ticks {
            let (x, label) = (self.column(self.x.share(*value)), printable(label));
            let length = label.width().min(area.width.into()) as u16;
            let start = x.saturating_sub(length / 2).min(area.right() - length);
            buffer[(x, bottom)].set_char(sign('┬', '+'));
            if start >= free {
                buffer.set_string(start, bottom + 1, label, Style::new());
                free = start + length + 2;
            }
        }
    }

    pub fn draw_lines(&self, lines: &[Stroke], buffer: &mut Buffer) {
        let paint = |context: &mut Context| {
            for &(ref spots, color, sign) in lines {
                context.marker(if self.ascii { Marker::Custom(sign) } else { Marker::Braille });
                context.draw(&Points { coords: spots, color });
                for &[(x1, y1), (x2, y2)] in spots.array_windows() {
                    context.draw(&Line { x1, y1, x2, y2, color });
                }
            }
        };
        // Marks and labels are in the middle of their cells, but Braille reaches to the edges.
        let bounds = |cells: u16, dots: f64| {
            let beyond =
                if self.ascii { 0.0 } else { (1.0 - 1.0 / dots) / 2.0 / f64::from(cells - 1) };
            [-beyond, 1.0 + beyond]
        };
        let canvas = Canvas::default().x_bounds(bounds(self.inside.width, 2.0));
        canvas.y_bounds(bounds(self.inside.height, 4.0)).paint(paint).render(self.inside, buffer);
    }
}
