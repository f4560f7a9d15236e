//! A chart of how far each local clock is ahead of global time. Each line ends in its name.

use itertools::Itertools;

use super::parts::*;
use crate::diagram::{Ink, Look, Spacing, View};
use crate::export::plot::{self, Axis, Scale};
use crate::history::History;
use crate::lanes::Time;

/// More lines than this cannot be told apart.
const MAX_CLOCKS: usize = 12;

pub fn draw(history: &History, view: &View, look: &Look, frame: &mut Frame, area: Rect) {
    let mut view = view.clone();
    view.set_spacing(history, Spacing::Time);
    let seconds = |time: Time| time.0 as f64 / 1000.0;
    let window = [view.window.start, view.window.end].map(|time| seconds(Time(time)));
    let mut x = Axis::stepped(Scale::Linear, window, (area.width / 12).max(2), false);
    let time_of = |tick: Option<&(f64, _)>| Time(tick.map_or(0.0, |it| it.0 * 1000.0) as i64);
    let (pids, times) = (history.setup().pids(), time_of(x.ticks.first())..time_of(x.ticks.last()));
    // The time axis takes two rows.
    let rows = area.height.saturating_sub(2);
    let shown = pids.len().min(MAX_CLOCKS).min(rows.into());
    let (mut lines, mut ends) = (Vec::new(), [0.0_f64; 2]);
    for place in (view.first_lane.min(pids.len() - shown)..).take(shown) {
        let (lane, dots) = (history.order().node(place), 2 * usize::from(area.width));
        let corners = history.clock_errors(lane, times.clone(), view.cursor, dots);
        for (_, error) in &corners {
            ends = [ends[0].min(*error as f64), ends[1].max(*error as f64)];
        }
        lines.extend(corners.last().map(|(_, last)| *last).map(|last| (last, lane, corners)));
    }
    let lines = crate::sort::sorted(lines, |(last, lane, _)| (-last, *lane));

    let mut y = Axis::stepped(Scale::Linear, ends, rows / 2 + 2, true);
    x.ticks.iter_mut().for_each(|(_, label)| label.push('s'));
    y.ticks.iter_mut().for_each(|(error, label)| *label = signed(*error as i64));
    let name = |lane| format!(" {} ", history.name(lane));
    let margin = widest(lines.iter().map(|(_, lane, _)| name(*lane)))
        + widest(y.ticks.iter().map(|(_, label)| label));
    let [plot, names] = areas::right(area, margin as u16);
    let Some(chart) = plot::Frame::new(&x, &y, plot, look.ascii) else { return };

    let (mut strokes, mut free) = (Vec::new(), names.y);
    for (place, (last, lane, corners)) in lines.iter().enumerate() {
        let ink = if view.lane == Some(*lane) { Ink::Selected } else { Ink::Kind(*lane as u8) };
        let spot = |&(time, error): &(Time, i64)| (x.share(seconds(time)), y.share(error as f64));
        let colour = look.style(ink).fg.unwrap_or_default();
        strokes.push((corners.iter().map(spot).collect_vec(), colour, '*'));
        // Each name goes in the free row nearest to the end of its line.
        let lowest = names.y + rows - (lines.len() - place) as u16;
        let row = chart.line(y.share(*last as f64)).max(free).min(lowest);
        let name = span(name(*lane) + &signed(*last), look.style(ink));
        frame.render_widget(name, Rect { y: row, height: 1, ..names });
        free = row + 1;
    }
    chart.draw_lines(&strokes, frame.buffer_mut());
    chart.draw_axes(frame.buffer_mut());
}

fn signed(error: i64) -> String {
    if error == 0 { "0ms".to_owned() } else { format!("{error:+}ms") }
}
