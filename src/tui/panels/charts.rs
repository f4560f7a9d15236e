//! One chart of an experiment.

use itertools::Itertools;

use super::parts::*;
use crate::cycles::Experiment;
use crate::diagram::Look;
use crate::export::plot::{self, Axis, Scale, short};
use crate::tui::experiment::{Figure, Plot, Series};

/// The last curve is the one that matters most. In ASCII each has its own sign.
const PENS: [(Color, char); 3] = [(Look::GREEN, '*'), (Look::CYAN, '.'), (Color::Magenta, '\'')];
const EIGHTHS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const COLUMNS_PER_TICK: u16 = 8;

pub fn clock(experiment: &Experiment) -> String {
    if experiment.has_events() { say!(AxisTime) } else { say!(CycleIs) }
}

pub fn draw(figure: &Figure, experiment: &Experiment, look: &Look, frame: &mut Frame, area: Rect) {
    let ascii = look.ascii;
    let across = match &figure.plot {
        Plot::Curves { .. } => clock(experiment),
        Plot::Bars { name, .. } => name.clone(),
    };
    let across = Line::from(span(format!(" {across} "), PLAIN.fg(Color::Reset))).right_aligned();
    let heading = heading(figure, ascii, area.width.saturating_sub(2).into());
    let area = open(framed(heading).title_bottom(across), frame, area);
    let steps = (area.width / COLUMNS_PER_TICK).clamp(2, 10);
    match &figure.plot {
        Plot::Curves { curves, is_logarithmic } => {
            let scale = if *is_logarithmic { Scale::Logarithmic } else { Scale::Linear };
            let points = |series: &Series| {
                series.points.iter().copied().filter(|(_, value)| scale.holds(*value)).collect_vec()
            };
            let curves = curves.iter().map(|(_, series)| points(series)).collect_vec();
            let (cycles, values): (Vec<_>, Vec<_>) = curves.iter().flatten().copied().unzip();
            // The axis grows by doubling, so that the start of a very long run can be seen too.
            let now = cycles.iter().copied().fold(16.0, f64::max);
            let last = now.log2().ceil().exp2().min(experiment.cycles().max(1) as f64);
            let x = Axis::stepped(Scale::Linear, [0.0, last], steps, true);
            let Some(ends) = values.iter().copied().minmax().into_option() else { return };
            let are_whole = values.iter().all(|value| value.fract() == 0.0);
            let (y, area) = upright(&scale, ends.into(), are_whole, area);
            let Some(chart) = plot::Frame::new(&x, &y, area, ascii) else { return };
            let lines = curves.iter().zip(pens(curves.len())).map(|(points, (colour, sign))| {
                let spots = points.iter().map(|(cycle, value)| (x.share(*cycle), y.share(*value)));
                (spots.collect(), colour, sign)
            });
            chart.draw_lines(&lines.collect_vec(), frame.buffer_mut());
            chart.draw_axes(frame.buffer_mut());
        }
        Plot::Bars { counts, range, are_whole, .. } => {
            let x = Axis::stepped(Scale::Linear, *range, steps, *are_whole);
            let highest = counts.iter().copied().fold(1.0, f64::max);
            let (mut y, area) = upright(&Scale::Linear, [0.0, highest], true, area);
            // The bars stand on the axis, half a line below where this label would be.
            y.ticks.retain(|(count, _)| *count > 0.0);
            let Some(chart) = plot::Frame::new(&x, &y, area, ascii) else { return };
            let edge = |bin: usize| {
                let share = bin as f64 / counts.len() as f64;
                chart.column(x.share(range[0] * (1.0 - share) + range[1] * share))
            };
            // Where bins share a column, the highest is seen.
            for (bin, count) in crate::sort::sorted(counts.iter().enumerate(), |it| *it.1) {
                for column in edge(bin)..edge(bin + 1).max(edge(bin) + 1) {
                    draw_bar(column, y.share(*count), frame, chart.inside);
                }
            }
            chart.draw_axes(frame.buffer_mut());
        }
    }
}

/// The y axis that fills most of `area` with evenly spaced labels, and the part that it fills.
fn upright(scale: &Scale, ends: [f64; 2], are_whole: bool, area: Rect) -> (Axis, Rect) {
    let lines = area.height.saturating_sub(3);
    let fitted = |steps| {
        let axis = Axis::stepped(scale.clone(), ends, steps, are_whole);
        let steps = (axis.ticks.len() as u16).max(2) - 1;
        let unused = if steps > lines { 0 } else { lines % steps };
        (axis, Rect { y: area.y + unused, height: area.height - unused, ..area })
    };
    let choices = (2..=(lines / 2).min(10)).map(fitted);
    choices.max_by_key(|(_, area)| area.height).unwrap_or_else(|| fitted(2))
}

fn pens(curves: usize) -> impl Iterator<Item = (Color, char)> {
    PENS.into_iter().take(curves).rev()
}

/// The title with the latest values, or without them if that is too long.
fn heading(figure: &Figure, ascii: bool, width: usize) -> Line<'static> {
    let Plot::Curves { curves, is_logarithmic } = &figure.plot else { return title(&figure.title) };
    let with_values = |has_values: bool| {
        let mut line = title(&figure.title);
        for ((word, series), (colour, sign)) in curves.iter().zip(pens(curves.len())) {
            let sign = if ascii && curves.len() > 1 { sign.to_string() } else { String::new() };
            let latest = series.points.last().filter(|_| has_values || *word == "mean");
            let words = [sign + word, latest.map(|(_, value)| short(*value)).unwrap_or_default()];
            let words = words.into_iter().filter(|word| !word.is_empty());
            line.extend(words.map(|word| span(word + " ", PLAIN.fg(colour))));
        }
        let scale = is_logarithmic.then(|| format!("({}) ", Label::LogScale));
        line.extend(scale.map(|scale| span(scale, PLAIN.fg(Color::Reset))));
        line
    };
    let fitting = [true, false].map(with_values).into_iter().find(|line| line.width() <= width);
    fitting.unwrap_or_else(|| title(&figure.title))
}

/// Rounded up, so that a single node still shows. The top label is in the middle of its line.
fn draw_bar(column: u16, share: f64, frame: &mut Frame, area: Rect) {
    let eighths = (share * (f64::from(area.height) - 0.5) * 8.0).ceil() as usize;
    for (y, below) in (area.y..area.bottom()).rev().zip((0..eighths).step_by(8)) {
        let sign = EIGHTHS[(eighths - below).min(8) - 1];
        frame.buffer_mut()[(column, y)].set_char(sign).set_fg(Look::CYAN);
    }
}
