//! The part of a run that is in sight, and where each moment of it lies.
//!
//! `x` counts columns from the left edge of the window, and `y` lanes from the topmost in sight.

use std::ops::Range;

use super::sign::{Word, Words};
use super::view::{Spacing, View};
use crate::history::{Cone, Cursor, History, Moment, Relation};
use crate::lanes::{Settings, Time};

/// How many records of one column are looked at to find the one that matters most.
pub const RECORDS_PER_COLUMN: usize = 4;

const MIN_TICK_COLUMNS: f64 = 7.5;

/// The room that there is.
pub struct Grid {
    pub columns: usize,
    /// Places in the [order](History::order) of the lanes.
    pub lanes: Range<usize>,
    /// Rows from one lane to the next.
    pub pitch: usize,
}

/// What all parts of a scene are worked out from.
pub struct Frame<'a> {
    pub history: &'a History,
    pub view: &'a View,
    pub grid: &'a Grid,
    pub words: Words,
    pub cursor: Cursor,
    pub now: f64,
    /// Where the history that is kept begins.
    pub kept: f64,
    /// The records in sight.
    pub indices: Range<u64>,
    /// The first record of each column.
    pub edges: Vec<u64>,
    /// The records of the step that stands out: the selected one, or else the latest.
    pub step: Range<u64>,
    pub cone: Option<Cone>,
}

impl<'a> Frame<'a> {
    pub fn new(history: &'a History, view: &'a View, grid: &'a Grid, words: Words) -> Self {
        let cursor = view.cursor_in(history);
        let width = view.window.span() as f64 / grid.columns.max(1) as f64;
        let edge = |column| {
            let position = view.window.start as f64 + column as f64 * width;
            view.spacing.index_at(history, position).min(cursor.records)
        };
        let edges: Vec<_> = (0..=grid.columns).map(edge).collect();
        let indices = edges[0]..edges[grid.columns];
        let selected = view.record.filter(|record| *record < cursor.records);
        let origin = selected.filter(|record| view.causality && history.lane_of(*record).is_some());
        let cone = origin.map(|record| Cone::within(history, record, indices.clone()));
        let step = selected.or(cursor.records.checked_sub(1));
        let step = step.filter(|_| view.is_live && view.message.is_none());
        let step = step.map_or(0..0, |record| history.step_of(record));
        let step = step.start..step.end.min(cursor.records);
        let x = |position| view.window.column(position, grid.columns);
        let (now, first) = (x(view.now(history)), history.indices().start);
        let kept = if first > 0 { x(view.spacing.of(history.moment(first))) } else { 0.0 };
        Self { history, view, grid, words, cursor, now, kept, indices, edges, step, cone }
    }

    /// The lanes in sight, from the top.
    pub fn lanes(&self) -> impl Iterator<Item = usize> {
        self.grid.lanes.clone().map(|place| self.history.order().node(place))
    }

    /// The column of a place on the axis.
    pub fn x(&self, position: f64) -> f64 {
        self.view.window.column(position, self.grid.columns)
    }

    pub fn x_of(&self, record: u64) -> f64 {
        self.x_at(self.history.moment(record))
    }

    pub fn x_at(&self, moment: Moment) -> f64 {
        self.x(self.view.spacing.of(moment))
    }

    pub fn relation(&self, record: u64) -> Option<Relation> {
        self.cone.as_ref().map(|cone| cone.relation(self.history, record))
    }

    pub fn has_rounds(&self) -> bool {
        self.history.settings().rounds && self.view.spacing == Spacing::Time
    }

    /// What a tick on the axis of time says, where the next is `step` milliseconds away.
    fn tick(&self, time: Time, step: i64) -> String {
        let decimals = 3_usize.saturating_sub(step.ilog10() as usize);
        match self.has_rounds() {
            true => format!("{} {}", (self.words)(Word::Round), time.round()),
            false => format!("{:.decimals$}s", time.0 as f64 / 1000.0),
        }
    }

    pub fn ticks(&self) -> Vec<(f64, String)> {
        let (window, history) = (self.view.window, self.history);
        let per_column = window.span() as f64 / self.grid.columns.max(1) as f64;
        let is_wide_enough = |step: &i64| {
            let label = match self.view.spacing {
                Spacing::Time => self.tick(Time(window.end), *step),
                Spacing::Order => history.settings().end().to_string(),
            };
            *step as f64 / per_column >= MIN_TICK_COLUMNS.max(label.len() as f64 + 2.0)
        };
        let steps = (0..18).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_i64.pow(power)));
        let least = if self.has_rounds() { Settings::ROUND } else { 1 };
        let Some(step) = steps.filter(|step| *step >= least).find(is_wide_enough) else {
            return Vec::new();
        };
        let first = (window.start.max(0) as u64).next_multiple_of(step as u64) as i64;
        let tick = |position: i64| {
            let label = match self.view.spacing {
                Spacing::Time => self.tick(Time(position), step),
                Spacing::Order => {
                    let index = Spacing::Order.index_at(history, position as f64);
                    let record = history.get(index).filter(|_| index < self.cursor.records)?;
                    (history.notes[index].slot == position as u64)
                        .then(|| record.time.to_string())?
                }
            };
            Some((self.x(position as f64), label))
        };
        (first..window.end).step_by(step as usize).filter_map(tick).collect()
    }
}
