//! The lanes on a terminal, with their margins and their legend.

use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::canvas::{Canvas, Layer};
use super::look::Look;
use super::painter::Painter;
use super::rows::Rows;
use crate::diagram::frame::Grid;
use crate::diagram::lane::Margin;
use crate::diagram::scene::Scene;
use crate::diagram::sign::{Ink, Sign, Word};
use crate::diagram::view::View;
use crate::history::History;
use crate::text::printable;

/// A narrower diagram has no room for a right margin.
const MIN_WIDTH_FOR_MARGIN: u16 = 48;

/// Lanes and arrows, with the time axis above, names on the left and statuses on the right.
#[derive(Clone, Copy)]
pub struct Diagram<'a> {
    pub history: &'a History,
    pub view: &'a View,
    pub look: &'a Look,
}

impl Diagram<'_> {
    /// Returns what it has drawn, if there was room for anything.
    pub fn draw(self, area: Rect, buffer: &mut Buffer) -> Option<Scene> {
        let Self { history, view, look } = self;
        let area = area.intersection(buffer.area);
        buffer.set_style(area, look.blank());
        let rows = Rows::new(area.height, view, history);
        let lanes = rows.lanes.clone().map(|place| history.order().node(place)).collect_vec();
        let margins =
            lanes.iter().map(|&lane| Margin::new(history, view, look.words, lane)).collect_vec();
        let left = margins.iter().map(|margin| margin.name.width()).max()? as u16 + 2;
        let widest =
            |width: fn(&Margin) -> usize| margins.iter().map(width).max().unwrap_or(0) as u16;
        let (statuses, times) = (widest(status_width), widest(|margin| clocks(margin).width()));
        // Between lanes that are close, a status above the clocks could be taken for the neighbour's.
        let is_stacked =
            statuses > 0 && times > 0 && (rows.pitch > 2 || statuses + times >= area.width / 3);
        let indent = if is_stacked || statuses == 0 { 0 } else { statuses + 1 };
        // With room to grow, so that the lanes seldom change their length.
        let right = statuses.max(if times > 0 { indent + times } else { 0 }).next_multiple_of(4);
        let right =
            if area.width < MIN_WIDTH_FOR_MARGIN { 0 } else { right.min(area.width * 2 / 5) };
        let width =
            area.width.checked_sub(left + right + 1).filter(|it| *it > 0 && area.height > 0)?;
        let grid =
            Grid { columns: width.into(), lanes: rows.lanes.clone(), pitch: rows.pitch as usize };
        let scene = Scene::new(history, view, &grid, look.words);

        let mut canvas = Canvas::new(buffer, area, look.ascii);
        let mut shows_local = false;
        for (place, margin) in margins.iter().enumerate() {
            let (x, y) = (i32::from(left + width) + 1, rows.of(place));
            let style = match view.lane == Some(lanes[place]) {
                true => look.style(Ink::Selected).reversed(),
                false => look.style(margin.name_ink).bold(),
            };
            canvas.write(0, y, &format!(" {} ", margin.name), style, Layer::Line);
            if let Some((status, ink)) = &margin.status {
                let style = look.style(*ink).bold();
                canvas.write(x, y - i32::from(is_stacked), status, style, Layer::Line);
            }
            let style = look.style(margin.name_ink);
            let fits = canvas.write(x + i32::from(indent), y, &clocks(margin), style, Layer::Line);
            shows_local |= fits && margin.local.is_some();
        }
        // In the axis's row, the heading takes no room.
        if shows_local {
            let (x, heading) = (left + width + 1 + indent, (look.words)(Word::Clock));
            canvas.write(x.into(), 0, &heading, look.style(Ink::Axis), Layer::Line);
        }
        let canvas = Canvas::new(buffer, Rect { x: area.x + left, width, ..area }, look.ascii);
        let mut painter = Painter { look, canvas, rows: &rows, scene: &scene };
        painter.shapes();
        painter.texts();
        Some(scene)
    }

    /// What the scene leaves out, and then what its colours mean.
    pub fn legend(self, scene: &Scene) -> Vec<Span<'static>> {
        let look = self.look;
        let notes = scene.notes.iter().map(|it| Span::styled(it.clone(), look.style(Ink::Text)));
        let shapes = [
            (Sign::Partition, Word::Partition),
            (Sign::Past, Word::Past),
            (Sign::Concurrent, Word::Concurrent),
            (Sign::Future, Word::Future),
        ];
        let entry = |sign, word: &str, ink| {
            Span::styled(format!("{} {}", look.sign(sign), printable(word)), look.style(ink))
        };
        let shapes = shapes.into_iter().filter(|(sign, _)| scene.has(*sign));
        let shapes = shapes.map(|(sign, word)| entry(sign, &(look.words)(word), sign.ink()));
        let kinds = scene.kinds.iter().filter(|_| look.colour);
        notes.chain(shapes).chain(kinds.map(|(kind, ink)| entry(Sign::Send, kind, *ink))).collect()
    }
}

fn clocks(margin: &Margin) -> String {
    margin.local.iter().chain(&margin.logical).join(" ")
}

fn status_width(margin: &Margin) -> usize {
    margin.status.as_ref().map_or(0, |(text, _)| text.width()).max(margin.status_width)
}
