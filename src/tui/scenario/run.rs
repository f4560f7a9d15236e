//! A cursor that moves through a run, which is simulated only as far as the cursor needs.

use std::ops::Range;
use std::time::Instant;

use regex::Regex;

use crate::diagram::{Causes, Flow, LogLine, Spacing, View, Window};
use crate::history::{Cursor, History};
use crate::lanes::{Action, Entry, Halt, Packet, Record, Setup, Simulation, Time, Violation, What};
use crate::prefs::ViewSettings;
use crate::script::Prefetcher;
use crate::tui::log::Lines;
use crate::tui::undo::Way;

/// How much can be freed within a frame.
const TIDIED_MIB: u64 = 4;
const MAX_TRUNCATED: u64 = 50_000;

/// How many steps are taken between two looks at the clock. One in a script can take a second.
pub fn slice(setup: &Setup) -> u64 {
    if setup.scenario().script_files().next().is_none() { 16 } else { 1 }
}

fn is_caption(record: &Record) -> bool {
    matches!(&record.what, What::Act(action) if matches!(**action, Action::Caption(_)))
}

/// Lowers the limit of `history` a little towards `mib`. Says whether it has further to go.
fn shrink(history: &mut History, mib: u64) -> bool {
    let before = history.bytes();
    let limit = (before as u64 >> 20).saturating_sub(TIDIED_MIB).max(mib);
    history.set_limit(limit);
    limit > mib && history.bytes() < before
}

/// Where the cursor is heading.
pub enum Goal {
    /// To the start of this millisecond.
    Time(Time),
    /// The same, or to its end if something happens in it.
    Moment(Time),
    /// To just after the step that made the record with this index. State exists only between steps.
    Record(u64),
    /// To the millisecond after the first violation, or else to the end.
    Violation,
    /// To the nearest record that is not hidden, and that is what is sought.
    Search {
        way: Way,
        /// The records on the cursor's side of this have been looked at.
        from: u64,
        sought: Sought,
    },
}

pub enum Sought {
    Step,
    Match(Regex),
    /// The end of the millisecond that has one.
    Caption,
}

/// How far the cursor has got.
#[derive(PartialEq, Eq)]
pub enum Progress {
    Underway,
    Arrived,
    Found(u64),
    NoMatch,
    /// A manual run has no more steps.
    Waiting,
}

/// Who has chosen the stretch of time that the diagram shows.
#[derive(PartialEq, Eq)]
pub enum Zoom {
    /// Nobody yet: that takes the width of the screen.
    Unfitted,
    /// The program, for so many columns.
    Fitted(u16),
    ByUser,
}

pub struct Run {
    pub history: History,
    /// Holds the cursor.
    pub view: View,
    pub zoom: Zoom,
    pub goal: Option<Goal>,
    /// While it is set, all else before its origin is hidden.
    pub causes: Option<Causes>,
    /// Whether the lines are shown as the flow, a row for each step.
    pub is_flow: bool,
    pub hides_captions: bool,
    /// None if it could not be set up, or has not been yet.
    simulation: Option<Simulation>,
    prefetcher: Prefetcher,
    /// Whether the latest pursuit has stopped because a program has not answered yet.
    is_held_up: bool,
    halt: Option<Halt>,
    /// The history already has everything before this, from the run before it was steered.
    known: Time,
    /// Earlier histories. Freeing a million records at once would hold up a key.
    old_histories: Vec<History>,
}

impl Run {
    pub fn new(setup: &Setup) -> Self {
        let history = History::new(setup);
        let view = View { is_live: true, ..View::new(&history) };
        let mut run = Self {
            history,
            view,
            zoom: Zoom::Unfitted,
            goal: None,
            causes: None,
            is_flow: false,
            hides_captions: false,
            simulation: None,
            prefetcher: Prefetcher::default(),
            is_held_up: false,
            halt: None,
            known: Time(0),
            old_histories: Vec::new(),
        };
        run.simulate(setup);
        run.view.hide(setup.view());
        run
    }

    /// Chooses the stretch of time to show in `width` columns, if that is due.
    pub fn fit(&mut self, settings: &ViewSettings, width: u16) {
        if [Zoom::ByUser, Zoom::Fitted(width)].contains(&self.zoom)
            || self.view.spacing == Spacing::Order
        {
            return;
        }
        self.zoom = Zoom::Fitted(width);
        match settings.view_seconds * 1000 {
            0 => self.view.fit_arrows(&self.history, width),
            span => self.view.window = Window { start: 0, end: span.min(self.end().0) },
        }
    }

    /// Starts again from nothing with `setup`, and heads for where the cursor was.
    pub fn replay(&mut self, setup: &Setup) {
        let aim = self.aim();
        self.old_histories.push(std::mem::replace(&mut self.history, History::new(setup)));
        self.known = Time(0);
        self.simulate(setup);
        self.goal = Some(Goal::Time(aim));
    }

    /// Goes on with `setup`, which differs only from `time` on, to just after that millisecond.
    pub fn fork(&mut self, setup: &Setup, time: Time) {
        if self.history.indices().end - self.history.index_at(time) > MAX_TRUNCATED {
            self.replay(setup);
        } else {
            self.known = self.history.truncate(time.min(self.frontier().time));
            self.history.set_setup(setup);
            self.simulate(setup);
        }
        self.goal = Some(Goal::Time(time + 1));
    }

    /// Frees a little of the earlier histories, and of what exceeds `mib`. Says if there is more.
    pub fn tidy(&mut self, mib: u64) -> bool {
        self.old_histories.pop_if(|old| !shrink(old, 1));
        shrink(&mut self.history, mib) || !self.old_histories.is_empty()
    }

    fn simulate(&mut self, setup: &Setup) {
        (self.simulation, self.halt, self.prefetcher) = (None, None, Prefetcher::new(setup));
        self.set_up();
        self.view.cursor = self.frontier();
    }

    /// Even this can call a program.
    fn set_up(&mut self) {
        self.is_held_up = !self.is_set_up() && !self.prefetcher.is_ready(None);
        if !self.is_set_up() && !self.is_held_up {
            match Simulation::traced(self.history.setup()) {
                Ok(simulation) => self.simulation = Some(simulation),
                Err(halt) => self.halt = Some(halt),
            }
        }
    }

    pub fn is_set_up(&self) -> bool {
        self.simulation.is_some() || self.halt.is_some()
    }

    /// Whether it has been waiting for a program for some time.
    pub fn is_late(&self) -> bool {
        self.is_held_up && self.prefetcher.is_late()
    }

    pub fn cursor(&self) -> Cursor {
        self.view.cursor
    }

    pub fn end(&self) -> Time {
        self.history.setup().settings().end()
    }

    /// The last record before the cursor, if the cursor stands in its millisecond.
    pub fn record_at_cursor(&self) -> Option<&Record> {
        let Cursor { time, records } = self.cursor();
        self.history.get(records.checked_sub(1)?).filter(|record| record.time == time)
    }

    /// The first millisecond not yet begun at the cursor, or at where it is heading.
    pub fn aim(&self) -> Time {
        match self.goal {
            Some(Goal::Time(time) | Goal::Moment(time)) => time,
            _ => self.cursor().time + i64::from(self.record_at_cursor().is_some()),
        }
    }

    /// The time at the cursor, or at where it is heading.
    pub fn destination(&self) -> Time {
        if self.goal.is_some() { self.aim() } else { self.cursor().time }
    }

    /// Why the run can go no further, once the cursor is there.
    pub fn halt(&self) -> Option<&Halt> {
        self.halt.as_ref().filter(|_| self.cursor() == self.frontier())
    }

    pub fn is_over(&self) -> bool {
        self.cursor().time >= self.end()
    }

    fn is_manual(&self) -> bool {
        self.history.setup().settings().manual && self.halt.is_none()
    }

    /// Whether it is a manual run in which nothing more happens unless it is chosen.
    pub fn is_waiting(&mut self) -> bool {
        let is_last =
            |run: &Self| run.is_manual() && run.cursor().records == run.history.indices().end;
        if is_last(self) {
            self.extend(Time::NEVER);
        }
        is_last(self) && self.frontier().time >= self.end()
    }

    /// The properties that were broken before the cursor.
    pub fn violations(&self) -> impl Iterator<Item = &Violation> {
        let begun = self.cursor().time + i64::from(self.record_at_cursor().is_some());
        let all = self.simulation.iter().flat_map(Simulation::violations);
        all.filter(move |violation| violation.time < begun)
    }

    pub fn go_to(&mut self, time: Time, setup: &Setup) {
        let time = time.clamp(Time(0), self.end());
        if self.is_forgotten(time) {
            self.replay(setup);
        }
        self.goal = Some(Goal::Time(time));
    }

    /// Heads for the next step or caption, or the next match after the `selected` record.
    pub fn search(&mut self, way: Way, sought: Sought, selected: Option<u64>) {
        let records = self.cursor().records;
        let step =
            self.record_at_cursor().map_or(records..records, |_| self.history.step_of(records - 1));
        let is_match = matches!(sought, Sought::Match(_));
        let from = match (selected.filter(|index| is_match && step.contains(index)), way) {
            (_, Way::Back) if matches!(sought, Sought::Caption) => {
                self.history.index_at(self.aim() + -1)
            }
            (Some(index), _) => index + u64::from(way == Way::Forward),
            (None, Way::Back) => step.start,
            (None, Way::Forward) => step.end,
        };
        self.goal = Some(Goal::Search { way, from, sought });
    }

    pub fn is_forgotten(&self, time: Time) -> bool {
        self.history.indices().start > 0 && time < self.history.kept_since()
    }

    /// Moves towards the goal until `deadline`.
    pub fn pursue(&mut self, setup: &Setup, deadline: Instant) -> Progress {
        self.set_up();
        while !self.is_held_up {
            let Some(mut goal) = self.goal.take() else { return Progress::Arrived };
            let progress = match &mut goal {
                Goal::Time(time) => self.approach(*time),
                Goal::Moment(time) => self.approach_moment(*time),
                Goal::Violation => self.approach_violation(),
                Goal::Record(index) => self.approach_record(*index),
                Goal::Search { way, from, sought } => self.look(*way, from, sought),
            };
            match (progress, goal) {
                (Progress::Underway, goal) => _ = self.goal.get_or_insert(goal),
                (
                    Progress::NoMatch,
                    Goal::Search { way: Way::Forward, sought: Sought::Step, .. },
                ) if self.is_manual() => return Progress::Waiting,
                (
                    Progress::NoMatch,
                    Goal::Search { way, sought: Sought::Step | Sought::Caption, .. },
                ) => self.step_out(way, setup),
                (Progress::NoMatch, _) if self.cursor().records < self.history.indices().start => {
                    self.replay(setup);
                    return Progress::NoMatch;
                }
                (progress, _) => return progress,
            }
            if Instant::now() >= deadline {
                return Progress::Underway;
            }
        }
        Progress::Underway
    }

    /// A step past the last record that is kept.
    fn step_out(&mut self, way: Way, setup: &Setup) {
        match (way, self.history.indices().start.checked_sub(1)) {
            (Way::Forward, _) => self.go_to(self.end(), setup),
            (Way::Back, None) => self.go_to(Time(0), setup),
            (Way::Back, Some(forgotten)) => {
                self.replay(setup);
                self.goal = Some(Goal::Record(forgotten));
            }
        }
    }

    fn approach(&mut self, time: Time) -> Progress {
        let is_underway = self.extend(time);
        let frontier = self.frontier();
        let is_beyond = is_underway || time > frontier.time || time >= self.end();
        self.view.cursor = if is_beyond { frontier } else { self.history.cursor_at(time) };
        // A manual run ends with its last step, where it can be carried on.
        if self.is_manual() && frontier.time >= self.end() && time >= self.end() {
            let last = self.history.records(0..frontier.records).next_back();
            self.view.cursor.time = last.map_or(Time(0), |(_, last)| self.end().min(last.time + 1));
        }
        if is_underway { Progress::Underway } else { Progress::Arrived }
    }

    fn approach_moment(&mut self, time: Time) -> Progress {
        match self.approach(time + 1) {
            Progress::Arrived if self.history.index_at(time) == self.cursor().records => {
                self.approach(time)
            }
            progress => progress,
        }
    }

    fn approach_violation(&mut self) -> Progress {
        let first = self.simulation.iter().flat_map(Simulation::violations).next();
        self.approach(first.map_or(Time::NEVER, |violation| violation.time + 1))
    }

    fn approach_record(&mut self, index: u64) -> Progress {
        if self.history.indices().contains(&index) {
            self.view.cursor = self.history.cursor_after(self.history.step_of(index).end - 1);
            Progress::Found(index)
        } else if index >= self.history.indices().end && self.extend(Time::NEVER) {
            self.view.cursor = self.frontier();
            Progress::Underway
        } else {
            Progress::Arrived
        }
    }

    /// Looks at the next record of a search.
    fn look(&mut self, way: Way, from: &mut u64, sought: &Sought) -> Progress {
        let kept = self.history.indices();
        let index = match way {
            Way::Back if *from <= kept.start => return Progress::NoMatch,
            Way::Back => *from - 1,
            Way::Forward if *from < kept.end => kept.start.max(*from),
            Way::Forward if self.extend(Time::NEVER) => return Progress::Underway,
            Way::Forward => return Progress::NoMatch,
        };
        *from = index + u64::from(way == Way::Forward);
        let record = &self.history.records[index];
        let is_caption = is_caption(record);
        let is_last = self.history.get(index + 1).is_none_or(|next| next.time > record.time);
        match sought {
            // A caption tells of its whole millisecond, so no step stops between the two.
            Sought::Step if is_caption && way == Way::Back && !is_last => Progress::Underway,
            Sought::Step if is_caption && way == Way::Back => self.approach_record(index),
            Sought::Step | Sought::Caption if is_caption => {
                self.goal = Some(Goal::Time(record.time + 1));
                Progress::Underway
            }
            _ if self.is_hidden(index) => Progress::Underway,
            Sought::Match(regex) if self.matches(index, regex, &mut String::new()) => {
                self.approach_record(index)
            }
            Sought::Step => {
                let shown = self.history.step_of(index).find(|index| !self.is_hidden(*index));
                self.approach_record(shown.unwrap_or(index))
            }
            _ => Progress::Underway,
        }
    }

    /// Simulates a few more steps. Returns false if nothing more can happen before `until`.
    fn extend(&mut self, until: Time) -> bool {
        let can_go_on = |run: &&mut Simulation| !run.is_over() && run.now() < until;
        let Some(simulation) = self.simulation.as_mut().filter(can_go_on) else { return false };
        if self.halt.is_some() {
            return false;
        }
        if !self.prefetcher.is_ready(Some(simulation)) {
            self.is_held_up = true;
            return true;
        }
        self.halt = simulation.advance(until, slice(simulation.setup())).err();
        for entry in simulation.take_trace() {
            let (Entry::Record(Record { time, .. }) | Entry::Packet(Packet { time, .. })) = &entry;
            if *time >= self.known {
                self.history.push(entry);
            }
        }
        true
    }

    /// The cursor after all that is in the history.
    fn frontier(&self) -> Cursor {
        let time = self.simulation.as_ref().map_or(Time(0), Simulation::now).max(self.known);
        Cursor { time, records: self.history.indices().end }
    }
}

impl Lines for Run {
    fn kept(&self) -> Range<u64> {
        self.history.indices()
    }

    fn shown(&self) -> u64 {
        self.cursor().records
    }

    fn write(&self, index: u64, line: &mut String) {
        if let Some(record) = self.history.get(index) {
            record.write_line(line);
        }
    }

    fn is_hidden(&self, index: u64) -> bool {
        self.view.hides(&self.history, index)
            || self.hides_captions && self.history.get(index).is_some_and(is_caption)
            || self.causes.as_ref().is_some_and(|causes| causes.excludes(&self.history, index))
    }

    fn matches(&self, index: u64, regex: &Regex, scratch: &mut String) -> bool {
        let record = self.history.get(index);
        record.is_some_and(|record| LogLine::matches(regex, record, self.history.setup(), scratch))
    }

    fn row_of(&self, index: u64) -> Range<u64> {
        if self.is_flow { Flow::records_of(&self.history, index) } else { index..index + 1 }
    }
}
