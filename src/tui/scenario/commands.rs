//! The commands that need no question: travelling in time, and changing the view.

use super::ScenarioTab;
use super::panes::Pane;
use super::run::{Goal, Sought, Zoom};
use crate::diagram::{Spacing, Stamps};
use crate::lanes::{Action, Time};
use crate::prefs::ViewSettings;
use crate::tui::command::Command;
use crate::tui::labels::{Outcome, say};
use crate::tui::undo::Way;
use crate::tui::work::next_speed;

/// One scrub crosses this part of the diagram.
const SCRUBS_PER_WINDOW: i64 = 50;
const PAN_SHARE: f64 = 0.25;

impl ScenarioTab {
    pub(super) fn handle(&mut self, command: Command) -> Outcome<Option<String>> {
        let way = command.way();
        self.postponed = None;
        let ViewSettings { speed, periodic, expert, .. } = *self.setup.view();
        match command {
            Command::Play if self.is_playing => self.is_playing = false,
            Command::Play if !self.run.is_over() && !self.run.is_waiting() => self.start_playing(),
            Command::Play | Command::Replay => {
                self.go_to(Time(0));
                self.start_playing();
            }
            Command::Reset => self.pause_at(Time(0)),
            Command::ToEnd => self.pause_at(self.run.end()),
            Command::Step | Command::StepBack => self.seek(way, Sought::Step),
            Command::NextMatch | Command::PreviousMatch => {
                let regex = self.log.filter().cloned().ok_or_else(|| say!(NoFilter))?;
                self.seek(way, Sought::Match(regex));
            }
            Command::NextCaption | Command::PreviousCaption => {
                self.captions().next().ok_or_else(|| say!(NoCaptions))?;
                self.seek(way, Sought::Caption);
            }
            Command::DeliverAll => return self.deliver_all().map(Some),
            Command::DropAll => return self.drop_all().map(Some),
            // The states alone cannot show which message is selected.
            Command::NextMessage | Command::PreviousMessage
                if self.panes.shown() == [Pane::States] && !self.lists_due() =>
            {
                self.change_selection(command)?;
                return Ok(self.run.view.message.map(|id| self.describe(id)));
            }
            Command::ToSelection if let Some(outcome) = self.do_next() => return outcome,
            Command::ToSelection if self.lists_due() && self.log.selected.is_none() => {
                let is_empty = self.due_rows(1).is_empty();
                return Err(if is_empty { say!(NothingDue) } else { say!(SelectDue) });
            }
            Command::Scrub | Command::ScrubBack => self.scrub(way.sign() as i64),
            Command::ToSelection => {
                self.run.goal =
                    Some(Goal::Record(self.log.selected.ok_or_else(|| say!(SelectLine))?));
                self.is_playing = false;
            }
            Command::Faster | Command::Slower => {
                let speed = next_speed(speed, command == Command::Faster);
                self.assign(None, "sim.clock.speed", Some(&speed.to_string()))?;
            }
            Command::Periodic => {
                self.assign(None, "sim.periodic", (!periodic).then_some("true"))?
            }
            Command::Expert => self.assign(None, "sim.mode.expert", (!expert).then_some("true"))?,
            Command::NewSeed => {
                self.edit(|scenario| scenario.seed = scenario.seed.wrapping_add(1))?
            }
            Command::ClearSteering => return self.clear_steering().map(Some),
            Command::Close if self.run.goal.take().is_some() => {
                return Ok(self.waits_for_program.then(|| say!(NotAnswered)));
            }
            _ => self.change_view(command)?,
        }
        Ok(None)
    }

    fn change_view(&mut self, command: Command) -> Outcome {
        let (history, view) = (&self.run.history, &mut self.run.view);
        match command {
            Command::ShowLanes => self.panes.choose(Pane::Lanes),
            Command::ShowFlow => self.panes.choose(Pane::Flow),
            Command::ShowStates => self.panes.choose(Pane::States),
            Command::ShowNetwork => self.panes.choose(Pane::Network),
            Command::Alone => {
                (self.panes.is_alone, self.panes.is_pair) = (!self.panes.is_alone, false)
            }
            Command::ZoomIn | Command::ZoomOut => {
                view.zoom(history, if command == Command::ZoomIn { 2.0 } else { 0.5 });
                self.run.zoom = Zoom::ByUser;
            }
            Command::ZoomAll => {
                view.fit(history);
                self.run.zoom = Zoom::ByUser;
            }
            Command::PanLeft | Command::PanRight => {
                view.pan(history, if command == Command::PanLeft { -PAN_SHARE } else { PAN_SHARE });
                self.follows = false;
            }
            Command::Follow => self.follows = !self.follows,
            Command::Stamps => self.switch_stamps(),
            Command::Payloads => view.labels = !view.labels,
            Command::LogicalOrder => {
                let is_on = view.spacing == Spacing::Order;
                view.set_spacing(history, if is_on { Spacing::Time } else { Spacing::Order });
                self.run.zoom = Zoom::Unfitted;
            }
            Command::ClockErrors => self.shows_clock_errors = !self.shows_clock_errors,
            Command::Inspect => {
                self.inspector = self.inspector.xor(Some(0));
                view.lane =
                    view.lane.or(self.inspector.map(|_| history.order().node(view.first_lane)));
            }
            Command::InspectorUp | Command::InspectorDown => {
                let sign = command.way().sign();
                match &mut self.inspector {
                    Some(top) => *top = top.saturating_add_signed(5 * sign),
                    None => self.table.page = self.table.page.saturating_add_signed(sign),
                }
            }
            _ => self.change_selection(command)?,
        }
        Ok(())
    }

    pub fn switch_stamps(&mut self) {
        self.run.view.stamps = match self.run.view.stamps {
            Stamps::Off => Stamps::Lamport,
            Stamps::Lamport if self.setup.settings().vector_time => Stamps::Vector,
            Stamps::Lamport | Stamps::Vector => Stamps::Blank,
            Stamps::Blank => Stamps::Off,
        };
    }

    fn start_playing(&mut self) {
        (self.is_playing, self.follows, self.next_row) = (true, true, None);
        // The log follows the run unless a line is selected, which only causality has a use for.
        if !self.run.view.causality {
            self.log.selected = None;
        }
    }

    /// Goes to `time`, and past all that happens just then.
    pub fn show_moment(&mut self, time: Time) {
        self.pause_at(time);
        self.run.goal = Some(Goal::Moment(self.run.aim()));
    }

    fn pause_at(&mut self, time: Time) {
        self.is_playing = false;
        self.go_to(time);
    }

    fn seek(&mut self, way: Way, sought: Sought) {
        let selected = self.log.selected;
        if !matches!(sought, Sought::Match(_)) {
            self.select_record(None);
        }
        self.run.search(way, sought, selected);
        (self.is_playing, self.follows, self.next_row) = (false, true, None);
    }

    /// The texts of the scenario's captions.
    pub fn captions(&self) -> impl Iterator<Item = &str> {
        self.scenario().events.iter().filter_map(|event| match &event.action {
            Action::Caption(text) => Some(&**text),
            _ => None,
        })
    }

    fn scrub(&mut self, sign: i64) {
        let view = &self.run.view;
        let span = match view.spacing {
            Spacing::Time => view.window.span(),
            Spacing::Order => self.run.end().0,
        };
        self.pause_at(self.run.destination() + sign * (span / SCRUBS_PER_WINDOW).max(1));
    }
}
