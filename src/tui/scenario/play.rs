//! What happens in a tab as time passes: playing, and catching up with the cursor.

use std::time::{Duration, Instant};

use super::ScenarioTab;
use super::panes::Pane;
use super::run::{Goal, Progress};
use crate::lanes::{Time, What};
use crate::tui::labels::{Outcome, say};
use crate::tui::work::Pace;

/// Steps that were chosen by hand are played as if they were at least so many milliseconds apart.
const PLAYED_STEP: f64 = 300.0;

impl ScenarioTab {
    pub fn go_to(&mut self, time: Time) {
        self.run.go_to(time, &self.setup);
        self.follows = true;
        self.select_record(None);
    }

    /// Goes to just after `time`, or else to the first violation. One that is there gets explained.
    pub fn open_at(&mut self, time: Option<Time>) {
        match time {
            Some(time) => self.go_to(time + 1),
            None => self.run.goal = Some(Goal::Violation),
        }
        self.explains = true;
    }

    /// Shows the flow up to a violation that has just happened, with only what could have caused it.
    fn explain(&mut self) {
        let (history, cursor) = (&self.run.history, self.run.cursor());
        let violation = history
            .records(history.index_at(cursor.time + -1)..cursor.records)
            .find(|(_, record)| matches!(record.what, What::Violation(_)));
        let Some((index, _)) = violation else {
            return;
        };
        if self.panes.current != Pane::Flow {
            self.panes.choose(Pane::Flow);
        }
        // A heartbeat can be a cause too.
        self.run.view.hidden.clear();
        self.show_causes(Some(index));
        self.run.goal = Some(Goal::Record(index));
    }

    pub(super) fn advance(&mut self, passed: Duration, deadline: Instant) -> Outcome<Pace> {
        let limit = self.setup.view().max_trace_mib;
        let is_tidying = self.run.tidy(self.room.map_or(limit, |room| room.min(limit)));
        // The filter goes first, so that a storm cannot outrun it.
        self.log.scan(&self.run, deadline);
        let progress = match self.run.goal {
            None if self.is_playing => self.play(passed, deadline)?,
            _ => self.run.pursue(&self.setup, deadline),
        };
        self.log.scan(&self.run, deadline + Duration::from_millis(1));
        if let Progress::Found(index) = progress {
            self.select_record(Some(index));
        }
        if self.run.goal.is_none() && self.room.is_none() {
            self.show.follow(&mut self.run, &mut self.panes);
        }
        // A lecture's second view tells what happens, and leaves the words to the caption.
        if self.run.hides_captions != self.panes.is_pair {
            self.run.hides_captions = self.panes.is_pair;
            self.log.rescan();
        }
        if self.run.goal.is_none() && std::mem::take(&mut self.explains) {
            self.explain();
            return Ok(Pace::Busy);
        }
        if let Some(command) = self.postponed.take_if(|_| self.run.goal.is_none()) {
            return self.handle(command).map(|_| Pace::Busy);
        }
        let is_probing = self.needs_state()
            && self.room.is_none()
            && self.run.is_set_up()
            && self.run.goal.is_none()
            && !self.probe.follow(&self.run, self.is_playing, deadline + Duration::from_millis(2));
        self.waits_for_program = self.run.is_late() || is_probing && self.probe.is_late();
        match progress {
            Progress::NoMatch => Err(say!(NoMoreMatches)),
            Progress::Waiting => Err(say!(NothingChosen)),
            _ if self.waits_for_program && !self.log.is_scanning(&self.run) => Ok(Pace::Frames),
            Progress::Underway => Ok(Pace::Busy),
            _ if is_probing || is_tidying || self.log.is_scanning(&self.run) => Ok(Pace::Busy),
            _ if self.is_playing => Ok(Pace::Frames),
            _ => Ok(Pace::Idle),
        }
    }

    /// Says how many MiB its trace may take in the background, or with none that it is on screen.
    /// Returns whether that is news.
    pub fn set_room(&mut self, room: Option<u64>) -> bool {
        let old = std::mem::replace(&mut self.room, room);
        let is_back = old.is_some() && room.is_none();
        if is_back && self.run.goal.is_none() && self.run.is_forgotten(self.run.cursor().time) {
            self.go_to(self.run.aim());
        }
        old != room
    }

    /// Whether anything on screen shows protocol state.
    fn needs_state(&self) -> bool {
        self.inspector.is_some()
            || self.panes.shown().iter().any(|pane| matches!(pane, Pane::Flow | Pane::States))
    }

    fn play(&mut self, passed: Duration, deadline: Instant) -> Outcome<Progress> {
        let plan = &self.run.history.plan;
        let is_by_hand = self.setup.settings().manual && plan.last >= Some(self.run.cursor().time);
        let share = if is_by_hand { (plan.gap as f64 / PLAYED_STEP).min(1.0) } else { 1.0 };
        self.owed += passed.as_secs_f64() * 1000.0 * self.setup.view().speed * share;
        if self.owed < 1.0 {
            return Ok(Progress::Arrived);
        }
        self.run.goal = Some(Goal::Time(self.run.cursor().time + self.owed as i64));
        let progress = self.run.pursue(&self.setup, deadline);
        // What did not fit into the time is forgiven: a heavy run slows its own clock.
        self.owed = if progress == Progress::Underway { 1.0 } else { self.owed.fract() };
        self.run.goal = None;
        if self.run.is_over() && self.setup.view().periodic {
            self.repeat()?;
        } else if self.run.is_over() || self.run.halt().is_some() || self.run.is_waiting() {
            self.is_playing = false;
        }
        Ok(progress)
    }
}
