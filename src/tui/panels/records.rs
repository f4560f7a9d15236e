//! A scenario's log, in columns and in the colours of the other views.

use itertools::Itertools;

use super::log;
use super::parts::*;
use crate::diagram::{Ink, LogLine, Sign, vector_text};
use crate::history::Cone;
use crate::lanes::{Record, What};
use crate::tui::config::Config;
use crate::tui::scenario::ScenarioTab;
use crate::tui::work::Work;

/// The clocks line up no further right than this.
const MAX_CLOCKS_COLUMN: usize = 100;

pub fn draw(tab: &mut ScenarioTab, config: &Config, frame: &mut Frame, area: Rect) {
    let inside = open(pane(log::heading(say!(SectionLog), &tab.log, &tab.run)), frame, area);
    let page = tab.log.page(&tab.run, inside.height.into(), tab.is_playing(), &|_| 1);
    let (history, view, look) = (&tab.run.history, &tab.run.view, &config.look);
    let in_sight = page.first().zip(page.last()).map_or(0..0, |(first, last)| *first..last + 1);
    let records = page.into_iter().filter_map(|index| Some((index, history.get(index)?)));
    let lines = records
        .map(|(index, record)| (index, record, LogLine::new(record, history.setup())))
        .collect_vec();
    let width =
        |column: fn(&LogLine) -> &String| widest(lines.iter().map(|(.., line)| column(line)));
    let (who, id, peer) =
        (width(|line| &line.who), width(|line| &line.id), width(|line| &line.peer).max(7));
    let time = tab.run.end().to_string().len();
    let clocks_width = widest(lines.iter().map(|(_, record, _)| clocks(record)));
    let clocks_column =
        usize::from(inside.width).saturating_sub(clocks_width + 1).min(MAX_CLOCKS_COLUMN);
    let origin = view.record.filter(|_| view.causality && !in_sight.is_empty());
    let cone = origin.map(|record| Cone::within(history, record, in_sight));

    for ((index, record, own), area) in lines.iter().zip(inside.rows()) {
        let kind = view.ink_of(history, *index);
        let mut verb = look.style(Sign::of(record).ink());
        if let What::Act(_) | What::Violation(_) | What::Output(_) | What::Round(_) = record.what {
            verb = verb.bold();
        }
        let ends = format!("{} {}  ", fit(&own.id, id), fit(&own.peer, peer));
        let mut line = Line::from(vec![
            span(format!(" {:>time$} {} ", record.time.to_string(), fit(&own.who, who)), PLAIN),
            span(format!("{:5} ", own.verb), verb),
            span(if own.id.is_empty() { "" } else { &ends }, PLAIN),
        ]);
        let remark =
            if own.remark.is_empty() { String::new() } else { format!("  {}", own.remark) };
        let room = usize::from(area.width).saturating_sub(line.width() + widest([&remark]));
        let ink = kind.map_or(verb, |ink| look.style(ink));
        line.push_span(span(fit(&own.text, room).trim_end(), ink));
        line.push_span(span(remark, verb));
        // The payload has the room first.
        if let Some(gap @ 2..) = clocks_column.checked_sub(line.width()) {
            line.push_span(span(" ".repeat(gap) + &clocks(record), FAINT));
        }
        let style = match cone.as_ref().map(|cone| cone.relation(history, *index)) {
            _ if view.record == Some(*index) => Some(SELECTED),
            relation => relation.map(|relation| look.style(Ink::from(relation))),
        };
        let line = style.map_or(line.clone(), |style| Line::styled(line.to_string(), style));
        log::draw_matched(line, tab.log.filter(), frame, area);
    }
}

/// Local time is left out while it is global time.
fn clocks(record: &Record) -> String {
    let Some(clocks) = &record.clocks else { return String::new() };
    let local = (clocks.local.0 != record.time.0).then(|| clocks.local.to_string());
    let vector = clocks.vector.as_ref().map(|vector| vector_text(vector));
    local.into_iter().chain([format!("L{}", clocks.lamport)]).chain(vector).join(" ")
}
