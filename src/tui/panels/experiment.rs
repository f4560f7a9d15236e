//! An experiment's tab: charts of what its observers have seen, over the log.

use itertools::Itertools;

use super::parts::*;
use super::{charts, log};
use crate::diagram::Look;
use crate::tui::command::Command;
use crate::tui::config::Config;
use crate::tui::experiment::{ExperimentTab, Figure};
use crate::tui::log::Lines;

/// The least room in which a chart's axes can be read.
const CHART_WIDTH: u16 = 40;
const CHART_HEIGHT: u16 = 11;
/// Tell apart rows that have other columns.
const TABLE_COLOURS: [Color; 4] = [Color::Reset, Look::CYAN, Color::Magenta, Look::GREEN];

pub fn draw(tab: &mut ExperimentTab, config: &Config, frame: &mut Frame, area: Rect) {
    let error = tab.results.error.as_deref().unwrap_or_default();
    let area = draw_news(error, ALARM, area.height / 4, frame, area);
    let (figures, has_lines) = (tab.results.figures(), !tab.results.rows.kept().is_empty());
    let is_unread = tab.results.snapshots <= 1 && tab.log.filter().is_none();
    let notes = match tab.experiment.config().notes() {
        notes if is_unread && !notes.is_empty() => Some(notes),
        _ if has_lines || tab.log.filter().is_some() || !figures.is_empty() => None,
        _ if is_unread => Some(say!(PressToPlay, config.keymap.name(Command::Play))),
        _ => Some(say!(NothingObserved)),
    };
    let height = match (&notes, config.sizes.log) {
        _ if figures.is_empty() => area.height,
        (Some(notes), _) => log::notes_height(notes, area.width).min(area.height / 2),
        _ if !has_lines && tab.log.filter().is_none() => 0,
        (_, 0) => (area.height / 4).max(8).min(area.height / 2),
        (_, share) => areas::percent(area.height, share),
    };
    let [above, below] = areas::foot(area, height);
    if !figures.is_empty() {
        draw_grid(tab, &figures, config, frame, above);
    }
    match notes {
        Some(notes) => {
            log::draw_notes(&tab.experiment.config().title(), &notes, config, frame, below)
        }
        None => draw_log(tab, frame, below),
    }
}

fn draw_grid(
    tab: &ExperimentTab,
    figures: &[Figure],
    config: &Config,
    frame: &mut Frame,
    area: Rect,
) {
    let most_rows = usize::from(area.height / CHART_HEIGHT).max(1);
    let columns = figures
        .len()
        .isqrt()
        .max(figures.len().div_ceil(most_rows))
        .min((area.width / CHART_WIDTH).max(1).into());
    let per_page = columns * most_rows;
    let pages = figures.len().div_ceil(per_page);
    let page = &figures.chunks(per_page).nth(tab.page % pages).unwrap_or_default();
    for (row, figures) in page.chunks(columns).enumerate() {
        let (y, height) = areas::part(area.height, row, page.len().div_ceil(columns));
        for (column, figure) in figures.iter().enumerate() {
            let (x, width) = areas::part(area.width, column, figures.len());
            let cell = Rect::new(area.x + x, area.y + y, width, height);
            charts::draw(figure, &tab.experiment, &config.look, frame, cell);
        }
    }
    if pages > 1 {
        let hint = config.keymap.hint(Command::NextChart, Label::HintCharts);
        let hint = span(format!("{hint} {}/{pages}", tab.page % pages + 1), KEY);
        draw_legend(vec![hint], frame, area);
    }
}

/// The names of the columns stand on top, once for each kind of row in sight.
fn draw_log(tab: &mut ExperimentTab, frame: &mut Frame, area: Rect) {
    let (rows, log) = (&tab.results.rows, &mut tab.log);
    let inside = open(pane(log::heading(say!(SectionLog), log, rows)), frame, area);
    let height = usize::from(inside.height);
    let kinds = |page: &[u64]| {
        let named = page.iter().copied().filter(|index| rows.table_of(*index).is_some());
        let firsts = crate::sort::sorted(named, |index| rows.table_of(*index)).into_iter();
        firsts
            .dedup_by(|a, b| rows.table_of(*a) == rows.table_of(*b))
            .take(height / 2)
            .collect_vec()
    };
    let headed = kinds(&log.page(rows, height, false, &|_| 1));
    let style = |index| {
        let kind = headed.iter().position(|first| rows.table_of(*first) == rows.table_of(index));
        Style::new().fg(TABLE_COLOURS[kind.unwrap_or(0) % TABLE_COLOURS.len()])
    };
    let clock = charts::clock(&tab.experiment);
    let headings =
        headed.iter().map(|index| Line::styled(rows.heading(*index, &clock), style(*index).bold()));
    draw_lines(headings, frame, inside);
    let page = log.page(rows, height - headed.len(), false, &|_| 1);
    for (index, row) in page.into_iter().zip(inside.rows().skip(headed.len())) {
        let mut text = String::new();
        rows.write(index, &mut text);
        let style = if log.selected == Some(index) { SELECTED } else { style(index) };
        log::draw_matched(Line::styled(text, style), log.filter(), frame, row);
    }
}
