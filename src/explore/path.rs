//! One run among the states of a search.

use super::batch::Block;
use super::error::Stop;
use super::expansion::{Flags, Found, Successor};
use super::memo::{BROKEN, Memo};
use super::model::Model;
use super::rules::Rules;
use super::state::{State, Step, label};
use super::steps::expand;

pub(super) struct Path {
    /// The words of each state, with the step from it.
    pub steps: Vec<(Block, Step)>,
    /// Whether its last step goes wrong.
    pub goes_wrong: bool,
}

impl Path {
    /// Takes the steps again that lead to the states with these `hints`, which are the low halves
    /// of their fingerprints. If it `goes_wrong`, the step that does so follows.
    pub fn retrace(
        hints: &[u32],
        goes_wrong: bool,
        rules: &Rules,
        model: &mut Model,
    ) -> Result<Self, Stop> {
        let (mut steps, mut found) = (Vec::new(), Found::default());
        let mut words = State::first(rules.plan.scripts.len());
        for hint in hints.iter().copied().map(Some).chain(goes_wrong.then_some(None)) {
            let state = rules.read(&words);
            while expand(rules, state, &model.memo, &mut found).contains(Flags::MISSED) {
                found.missed.clear();
                found.misses.drain(..).try_for_each(|miss| model.resolve(&miss))?;
            }
            let hint_of = |it: &Successor| (it.memory != BROKEN).then_some(it.fingerprint as u32);
            let successor = found.successors.iter().find(|it| hint_of(it) == hint);
            let Successor { fingerprint, step, memory, .. } =
                *successor.expect("a state has the same steps each time");
            let mut next = Block::new();
            rules.write_next(&state, step, memory, &model.memo, &mut next);
            label(&mut next, 0, fingerprint);
            steps.push((std::mem::replace(&mut words, next), step));
        }
        Ok(Self { steps, goes_wrong })
    }

    /// How many steps it has after the activations.
    pub fn depth(&self, rules: &Rules) -> u32 {
        self.steps.len().saturating_sub(rules.plan.opening) as u32
    }

    pub fn faults(&self, memo: &Memo) -> u32 {
        self.steps.iter().map(|(_, step)| u32::from(step.cost(memo).faults)).sum()
    }

    /// Whether a handler stops the run with an error in its last step.
    pub fn stops_run(&self, memo: &Memo) -> bool {
        self.steps.last().and_then(|(_, step)| step.of(memo)).is_some_and(|it| it.stops_run)
    }
}
