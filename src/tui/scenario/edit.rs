//! Changing the scenario, and bringing the run in line with it.

use std::collections::BTreeSet;

use super::ScenarioTab;
use super::probe::Probe;
use super::run::Zoom;
use crate::lanes::{Event, Scenario, Setup, Time, When};
use crate::scenario::Document;
use crate::tui::labels::Outcome;
use crate::tui::undo::Way;

impl ScenarioTab {
    /// Makes a change that can be undone, and replays up to the cursor. If the change leaves the
    /// scenario invalid, nothing happens.
    pub fn edit(&mut self, change: impl FnOnce(&mut Scenario)) -> Outcome {
        let mut scenario = self.scenario().clone();
        change(&mut scenario);
        self.replace(scenario)
    }

    /// The same, for a changed copy.
    pub(super) fn replace(&mut self, scenario: Scenario) -> Outcome {
        if self.commit(scenario)? {
            self.replay();
        }
        Ok(())
    }

    pub(super) fn steered_times(&self) -> impl Iterator<Item = Time> {
        self.scenario().events.iter().filter_map(steered_time)
    }

    /// Replays with the scripts of `reloaded`. The scenario may have been edited since that began.
    pub fn adopt_scripts(&mut self, reloaded: Document) -> Outcome {
        let mut document = self.document.clone();
        document.adopt_scripts(reloaded);
        self.setup = document.setup().map_err(|error| error.to_string())?;
        (self.document, self.watch.is_loaded) = (document, true);
        let broken = self.run.violations().next().cloned().or(self.former_violation.take());
        self.explains |= self.run.causes.is_some();
        self.replay();
        self.former_violation = broken;
        Ok(())
    }

    /// The property that was broken at the cursor, and with the new scripts is not.
    pub fn mended_property(&self) -> Option<&str> {
        let (former, run) = (self.former_violation.as_ref()?, &self.run);
        let is_past =
            run.goal.is_none() && run.halt().is_none() && run.cursor().time >= former.time;
        (is_past && run.violations().next().is_none()).then_some(&former.property)
    }

    /// Starts the next round of a periodic run. Its seed is no edit of the user's.
    pub(super) fn repeat(&mut self) -> Outcome {
        let seed = self.scenario().seed.wrapping_add(1);
        self.adopt(Scenario { seed, ..self.scenario().clone() })?;
        self.replay();
        self.go_to(Time(0));
        Ok(())
    }

    pub(super) fn go_to_version(&mut self, way: Way) -> Outcome<String> {
        let current = self.adopt(self.document.seen_as_now(self.versions.peek(way)?))?;
        let was: BTreeSet<_> = current.events.iter().filter_map(steered_time).collect();
        let is: BTreeSet<_> = self.steered_times().collect();
        let news = self.versions.shift(way, current);
        self.note_edit();
        self.replay();
        // In a manual run, taking back a step also takes back its time.
        let (gone, come) = (was.difference(&is).next(), is.difference(&was).last());
        let place = come.map(|time| *time + 1).or(gone.map(|time| self.run.aim().min(*time)));
        if let Some(time) = place.filter(|_| self.setup.settings().manual) {
            self.go_to(time);
        }
        Ok(news)
    }

    /// Returns whether the change is one to the story, and not only to how it is shown.
    pub(super) fn commit(&mut self, scenario: Scenario) -> Outcome<bool> {
        let old = self.adopt(scenario)?;
        let is_edit = self.document.seen_as_now(&old) != *self.scenario();
        if is_edit {
            self.versions.push(old);
            self.note_edit();
        }
        Ok(is_edit)
    }

    /// Makes `scenario` the current one if it is valid, and returns the old one.
    fn adopt(&mut self, scenario: Scenario) -> Outcome<Scenario> {
        let setup = Setup::new(scenario.clone(), self.document.registry());
        let setup = setup.map_err(|problem| problem.message)?;
        let old = std::mem::replace(&mut self.setup, setup);
        let (old_pids, old, new) = (old.pids(), old.view(), self.setup.view());
        if old.view_seconds != new.view_seconds {
            self.run.zoom = Zoom::Unfitted;
        }
        if old.show != new.show && old_pids == self.setup.pids() {
            self.run.history.set_setup(&self.setup);
        }
        if old.hidden_kinds != new.hidden_kinds {
            self.run.view.hide(new);
            self.log.rescan();
        }
        Ok(std::mem::replace(&mut self.document.scenario, scenario))
    }

    pub(super) fn note_edit(&mut self) {
        self.changes.note(self.document.is_modified());
    }

    pub(super) fn replay(&mut self) {
        let old = self.run.history.setup().clone();
        self.run.replay(&self.setup);
        if old.pids() != self.setup.pids() {
            (self.run.view.lane, self.run.view.first_lane) = (None, 0);
        }
        if matches!(self.run.zoom, Zoom::Fitted(_))
            || old.settings().end() != self.setup.settings().end()
        {
            self.run.zoom = Zoom::Unfitted;
        }
        self.forget_run();
    }

    /// Lets go of all that was known about the run before an edit.
    pub(super) fn forget_run(&mut self) {
        self.log.restart();
        self.show_causes(None);
        self.probe = Probe::default();
        (self.run.view.message, self.next_row, self.former_violation) = (None, None, None);
    }
}

pub(super) fn global_time(event: &Event) -> Option<Time> {
    if let When::Global(time) = event.at { Some(Time(time)) } else { None }
}

pub(super) fn steered_time(event: &Event) -> Option<Time> {
    global_time(event).filter(|_| event.steered)
}
