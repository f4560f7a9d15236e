//! The table of states, with the fields that the user wants.

use std::ops::Range;

use super::ScenarioTab;
use crate::diagram::{Flow, Order, States, Words};
use crate::tui::labels::Outcome;

/// The most items of a list, and the most columns of a value, that a row of the flow tells.
const MAX_CHANGE: usize = 40;

impl ScenarioTab {
    /// None while the states at the cursor are not known yet.
    pub fn states(&mut self, lanes: Range<usize>, words: Words, limit: usize) -> Option<States> {
        let replay = self.probe.replay(&self.run)?;
        let (history, chosen) = (&self.run.history, Order::parse(&self.setup.view().fields));
        let states =
            States::new((history, replay), (self.run.cursor(), lanes), &chosen, words, limit);
        self.table.order = states.order.clone();
        Some(states)
    }

    /// What the step of the record `index` changed in its process's state, if that is known.
    pub fn changes(&mut self, index: u64, words: Words) -> Option<Vec<String>> {
        let (history, replay) = (&self.run.history, self.probe.replay(&self.run)?);
        let (step, known) = (history.step_of(index), replay.records());
        let is_known = known.start <= step.start && step.end <= known.end;
        // A violation has a row of its own.
        let is_first_row = Flow::records_of(history, index).start == step.start;
        let lane = history.lane_of(step.start).filter(|_| is_known && is_first_row)?;
        let (place, chosen) =
            (history.order().place(lane), Order::parse(&self.setup.view().fields));
        let part = (history.cursor_after(step.end - 1), place..place + 1);
        Some(States::new((history, replay), part, &chosen, words, MAX_CHANGE).changes().collect())
    }

    /// Goes on with `order`. What was said of fields that are not there at the moment still holds.
    pub fn arrange_fields(&mut self, order: Order) -> Outcome {
        let Order(old) = Order::parse(&self.setup.view().fields);
        let absent = old.into_iter().filter(|(name, _)| order.0.iter().all(|(own, _)| own != name));
        let all = Order(order.0.iter().cloned().chain(absent).collect());
        self.table.order = order;
        self.assign(None, "sim.view.fields", Some(&all.to_string()))
    }
}
