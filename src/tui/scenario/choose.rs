//! Choosing what happens next, from the list of what is due.

use itertools::Itertools;

use super::ScenarioTab;
use super::panes::Pane;
use crate::diagram::{Choice, Flow, Place, Row};
use crate::history::{DuePacket, Plan};
use crate::lanes::{Action, Event, MessageId, Millis, PacketId, Pid, Time, When};
use crate::tui::labels::{Outcome, say};

/// More rows than anybody would page through.
const MAX_LISTED: usize = 500;
/// Each message that is delivered or dropped adds an event to the scenario.
const MAX_AT_ONCE: usize = 10_000;

impl ScenarioTab {
    /// What is due, as far as the selected row and so many more.
    pub fn due_rows(&mut self, more: usize) -> Vec<Row> {
        let is_sought = self.run.view.message.is_some() || self.stepping_process().is_some();
        let selected = if is_sought { MAX_LISTED } else { 0 };
        let most = self.next_row.unwrap_or(selected) + more;
        let replay = self.probe.replay(&self.run);
        Flow { history: &self.run.history, view: &self.run.view }.next(replay.as_deref(), most)
    }

    /// Whether the list is on screen. An explanation ends with what it explains.
    pub fn lists_due(&self) -> bool {
        (self.panes.shown().contains(&Pane::Flow) || self.lists_due_under_states())
            && self.run.causes.is_none()
            && !self.run.is_over()
            && !self.panes.is_pair
    }

    /// In a manual run, the list takes the place of the log under the states.
    pub fn lists_due_under_states(&self) -> bool {
        let shown = self.panes.shown();
        self.setup.settings().manual
            && shown.contains(&Pane::States)
            && !shown.contains(&Pane::Flow)
            && !self.panes.is_alone
            && self.log.filter().is_none()
            && self.run.causes.is_none()
    }

    /// The process that the user has chosen, and not only come across.
    pub fn chosen_process(&self) -> Option<Pid> {
        self.run.view.chosen_lane().map(|lane| self.setup.pids()[lane])
    }

    /// In a manual run, the chosen process takes the next step.
    fn stepping_process(&self) -> Option<Pid> {
        self.chosen_process().filter(|_| self.setup.settings().manual)
    }

    /// The place among `rows` of the one that Enter would do. In a manual run, one always is.
    pub fn selected_row(&self, rows: &[Row]) -> Option<usize> {
        let is_marked = self.setup.settings().manual
            && (self.log.selected.is_none() || self.lists_due_under_states())
            && self.lists_due();
        let pid = self.stepping_process();
        let first = || rows.iter().position(|row| pid.is_none() || process_of(row) == pid);
        let place = match self.run.view.message {
            Some(id) => rows.iter().position(|row| row.choice == Some(Choice::Deliver(id))),
            None => self.next_row.or_else(|| first().filter(|_| is_marked)),
        };
        place.filter(|place| *place < rows.len())
    }

    /// Selects the message of the row that is marked, which in a manual run is one from the start.
    pub fn select_marked_message(&mut self) {
        let rows = if self.lists_due() { self.due_rows(1) } else { Vec::new() };
        let choice = self.selected_row(&rows).and_then(|place| rows[place].choice.as_ref());
        if let Some(Choice::Deliver(id)) = choice {
            self.run.view.message = Some(*id);
        }
    }

    /// Moves the selection within the list, or into it from above. Says whether it has.
    pub(super) fn move_in_due(&mut self, by: isize) -> bool {
        if !self.lists_due() {
            return false;
        }
        let rows = self.due_rows(by.unsigned_abs() + 1);
        let place = match self.selected_row(&rows) {
            Some(0) if by < 0 && !self.lists_due_under_states() => return false,
            Some(place) => place.saturating_add_signed(by).min(rows.len() - 1),
            None if by > 0 && !rows.is_empty() && self.log.is_at_end(&self.run) => 0,
            None => return false,
        };
        self.select_record(None);
        (self.next_row, self.is_playing) = (Some(place), false);
        let view = &mut self.run.view;
        let pid = process_of(&rows[place]);
        (view.lane, view.is_lane_chosen) = (pid.and_then(|pid| self.setup.index_of(pid)), false);
        if let Some(Choice::Deliver(id)) = rows[place].choice {
            view.message = Some(id);
        }
        true
    }

    /// Has the selected row of the list happen now. Returns None if none is selected.
    pub(super) fn do_next(&mut self) -> Option<Outcome<Option<String>>> {
        let rows = self.due_rows(1);
        let place = self.selected_row(&rows)?;
        let (row, aim) = (&rows[place], self.run.aim());
        let is_planned = self.setup.settings().manual && place == 0 && row.time != Time::NEVER;
        self.is_playing = false;
        let (on, action) = match &row.choice {
            Some(choice) if !is_planned && row.time > aim => match choice {
                Choice::Deliver(id) => (Vec::new(), deliver(*id)),
                Choice::Fire(pid, name) => (vec![*pid], Action::Fire(name.clone())),
            },
            // It comes of itself, so there is nothing to change.
            _ => {
                self.go_to(aim.max(row.time + 1));
                return Some(Ok(None));
            }
        };
        Some(self.steer(on, action).map(Some))
    }

    pub(super) fn deliver_all(&mut self) -> Outcome<String> {
        let ids = self.all_in_flight()?;
        // A manual run spreads them over one step. In any other, they might arrive meanwhile.
        let span = if self.setup.settings().manual { Plan::STEP } else { 0 };
        self.steer_all(ids.iter().copied().map(deliver).collect(), span, say!(Delivered, ids.len()))
    }

    pub(super) fn drop_all(&mut self) -> Outcome<String> {
        let ids = self.all_in_flight()?;
        // One Drop takes a message with its duplicates.
        let targets = ids.iter().map(|id| (id.message, id.to)).dedup();
        let drops = targets.map(|(MessageId { from, nth }, to)| Action::Drop { from, nth, to });
        self.steer_all(drops.collect(), 0, say!(Dropped, ids.len()))
    }

    /// All that is in flight, or all that is for the chosen process, oldest first.
    fn all_in_flight(&self) -> Outcome<Vec<PacketId>> {
        let (history, start, to) = (&self.run.history, self.time_to_steer(), self.chosen_process());
        let is_for_it =
            |packet: DuePacket| to.is_none_or(|to| history.pid(packet.to as usize) == to);
        let packets = history.in_flight(self.run.cursor(), &is_for_it);
        let is_planned = |id| history.plan.arrival(id).is_some_and(|time| time >= self.run.aim());
        let packets = packets.filter(|packet| packet.due > start || is_planned(packet.id));
        let ids = packets.map(|packet| packet.id).take(MAX_AT_ONCE);
        let ids = crate::sort::sorted(ids, |id| (history.send_of(id.message), *id));
        match to {
            _ if !ids.is_empty() => Ok(ids),
            Some(to) => Err(say!(NoneInFlightTo, self.name_of(to))),
            None => Err(say!(NoneInFlight)),
        }
    }

    /// Adds `actions` as one edit, spread over `span`.
    fn steer_all(&mut self, actions: Vec<Action>, span: Millis, news: String) -> Outcome<String> {
        let (start, count) = (self.time_to_steer(), (actions.len() as i64).max(5));
        let event = |(nth, action): (i64, Action)| {
            let time = start + nth * span / count;
            Event { steered: true, ..Event::new(When::Global(time.0), [], action) }
        };
        self.is_playing = false;
        Ok(say!(Steered, start, news)
            + &self.add_steering((0..).zip(actions).map(event).collect())?)
    }
}

/// Whose step it would be.
fn process_of(row: &Row) -> Option<Pid> {
    match row.place {
        Place::Message { to: pid, .. } | Place::Process(pid, _) => Some(pid),
        Place::Everyone => None,
    }
}

fn deliver(PacketId { message: MessageId { from, nth }, to, .. }: PacketId) -> Action {
    Action::Deliver { from, nth, to }
}
