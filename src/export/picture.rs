//! What the formats that show a view of a run are made from.

use std::io;

use itertools::Itertools;

use super::figure::Figure;
use super::rerun::Outcome;
use crate::diagram::{ENGLISH, Order, States, View};
use crate::history::{History, Replay, shorten};
use crate::text::suggestion;

/// No picture of more lanes can be read, and no table of more rows.
pub const MAX_LANES: usize = 100;
/// In columns.
pub const MAX_TITLE: usize = 400;
/// The most items of one list, and the most columns of one cell.
const LIMIT: usize = 10_000;

/// Says whether the flow has the record with this index.
pub type Filter<'a> = &'a mut dyn FnMut(u64) -> bool;

#[derive(Clone, Copy)]
pub struct Picture<'a> {
    pub history: &'a History,
    pub view: &'a View,
    pub figure: &'a Figure,
    pub ascii: bool,
    pub outcome: &'a Outcome,
}

impl<'a> Picture<'a> {
    pub fn title(self) -> &'a str {
        let own = &self.history.setup().scenario().title;
        if self.outcome.is_mended { "A run that no longer fails" } else { own }
    }

    /// With quotation marks for each pair of backticks, which only a terminal's reader expects.
    pub fn typeset_title(self) -> String {
        let title = shorten(self.title(), MAX_TITLE);
        let pairs = 0..title.matches('`').count() / 2;
        pairs.fold(title, |title, _| title.replacen('`', "“", 1).replacen('`', "”", 1))
    }

    /// Shows the states at the cursor, in as many tables as it takes to keep each small. A run that
    /// cannot even begin has none. Returns a warning of a field that is asked for and is in none.
    pub fn tables(
        self,
        show: &mut dyn FnMut(States) -> io::Result<()>,
    ) -> io::Result<Option<String>> {
        let (history, cursor) = (self.history, self.view.cursor_in(self.history));
        let Some(mut replay) = Replay::at(history, cursor) else { return Ok(None) };
        let chosen = Order::parse(&history.setup().view().fields);
        let mut missing = chosen.0.iter().filter(|(_, is_shown)| *is_shown).collect_vec();
        let mut warning = None;
        for first in (0..history.lanes()).step_by(MAX_LANES) {
            let part = (cursor, first..history.lanes().min(first + MAX_LANES));
            let states = States::new((history, &mut replay), part, &chosen, ENGLISH, LIMIT);
            let fields = || states.order.0.iter().map(|(field, _)| field);
            missing.retain(|(name, _)| !fields().any(|field| Order::covers(name, field)));
            warning = missing.first().map(|(name, _)| {
                let nearest = suggestion(name, fields());
                format!("`sim.view.fields`: no process has `{name}` at this time{nearest}")
            });
            show(states)?;
        }
        Ok(warning)
    }
}
