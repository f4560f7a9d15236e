//! Cutting a run that is too dense for one row into strips, like the lines of a score.

use itertools::Itertools;

use crate::diagram::{Spacing, View, Window};
use crate::history::History;
use crate::lanes::{Time, What};

const MAX_STRIPS: i64 = 20;
const COLUMNS_PER_EVENT: u16 = 3;
const EVENTS_PER_STRIP: u16 = 32;
/// So few can be told apart however steep they are.
const ARROWS_PER_STRIP: i64 = 16;
/// On each side of an even cut.
const CUTS_TRIED: i64 = 8;
/// A cut through more arrows than this is as bad as any other.
const MAX_SEVERED: usize = 64;

/// The view of each strip, for a picture that is as wide as so many `columns` of text.
pub fn strips(history: &History, view: &View, columns: u16) -> Vec<View> {
    let (Window { start, end }, span) = (view.window, view.window.span());
    let count = match view.spacing {
        Spacing::Order => {
            let events = i64::from((columns / COLUMNS_PER_EVENT).min(EVENTS_PER_STRIP));
            (span + events * 3 / 4) / events
        }
        Spacing::Time => {
            let page = View::span_for_arrows(history, columns).max(1.0);
            let records = history.records(view.records_in_sight(history));
            let arrows = records.filter(|(index, record)| {
                matches!(record.what, What::Receive { .. } | What::Lose { .. })
                    && !view.hides(history, *index)
            });
            ((span as f64 / page + 0.75) as i64).min(1 + arrows.count() as i64 / ARROWS_PER_STRIP)
        }
    };
    let count = count.clamp(1, MAX_STRIPS);
    let edges = (1..count).map(|strip| match (view.spacing, start + span * strip / count) {
        (Spacing::Time, even) => quietest(history, view, even, span / count / 4),
        (Spacing::Order, even) => even,
    });
    let edges = [start].into_iter().chain(edges).chain([end]);
    let strip = |(start, end)| {
        // A picture that is not watched has no selection but that of causality.
        let record = view.record.filter(|_| view.causality);
        let (window, lane, message) = (Window { start, end }, None, None);
        let mut view =
            View { window, first_lane: 0, lane, message, record, is_live: false, ..view.clone() };
        // A strip's margin shows the lanes at its own end.
        if view.spacing == Spacing::Time && end < view.cursor.time.0 {
            view.cursor = history.cursor_at(Time(end));
        }
        view
    };
    edges.tuple_windows().map(strip).collect()
}

/// The time within `reach` of `near` at which a cut severs the fewest arrows.
fn quietest(history: &History, view: &View, near: i64, reach: i64) -> i64 {
    let shows = view.shows(history);
    let severed = |time: i64| {
        history.in_flight(history.cursor_at(Time(time)), &shows).take(MAX_SEVERED).count()
    };
    // An event needs some room from the edge, too.
    let step = reach / CUTS_TRIED;
    let times = (-CUTS_TRIED..=CUTS_TRIED).map(|nth| near + nth * step);
    let cost = |time: &i64| {
        (severed(time - step) + severed(*time) + severed(time + step), time.abs_diff(near))
    };
    times.min_by_key(cost).unwrap_or(near)
}
