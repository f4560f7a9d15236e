//! One lane: its line, its events, and what stands in its margin.

use std::ops::Range;

use super::frame::{Frame, RECORDS_PER_COLUMN};
use super::label::Label;
use super::sign::{Ink, Sign, Word, Words};
use super::stamp::vector_text;
use super::view::{Stamps, View};
use crate::history::{History, Stage, Track, shorten, whole};
use crate::lanes::{Action, Life, Time, What};
use crate::sort::sorted;
use crate::value::Data;

/// A longer status or request is left out, since a label is whole or absent.
pub const MAX_CAPTION: usize = 32;

pub struct Lane {
    /// From back to front.
    pub lines: Vec<Line>,
    pub statuses: Vec<Status>,
    /// What matters most comes last.
    pub marks: Vec<Mark>,
    pub margin: Margin,
}

/// A piece of a lane.
pub struct Line {
    pub x: Range<f64>,
    pub stroke: Stroke,
    pub ink: Ink,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stroke {
    /// Ahead of now.
    Thin,
    Solid,
    /// The process is not there.
    Blank,
    /// No longer kept.
    Dotted,
    Sign(Sign),
}

/// The name of a stretch of a lane.
pub struct Status {
    pub x: Range<f64>,
    pub text: String,
    /// The text with the time at which it began, for where it cannot stand at its beginning.
    pub dated: String,
    /// The text with the time at which it ended, if only the next status would show that it did.
    pub ended: Option<String>,
    pub ink: Ink,
}

/// An event on a lane.
pub struct Mark {
    pub x: f64,
    pub sign: Sign,
    pub ink: Ink,
    pub record: u64,
    pub is_selected: bool,
    /// What a Mark or a Send calls it.
    pub name: Option<String>,
    /// The cut that passes here, in place of an event.
    pub cut: Option<String>,
    /// The logical time, if that is shown and the event changed it.
    pub stamp: Option<String>,
    /// A few words for what its shape does not explain.
    pub caption: Option<String>,
}

/// How a process stands at the cursor.
pub struct Margin {
    pub name: String,
    pub name_ink: Ink,
    pub status: Option<(String, Ink)>,
    /// The room that any of its statuses so far has taken.
    pub status_width: usize,
    /// Only where it is not global time.
    pub local: Option<String>,
    /// Only with stamps.
    pub logical: Option<String>,
}

impl Margin {
    pub fn new(history: &History, view: &View, words: Words, lane: usize) -> Self {
        let cursor = view.cursor_in(history);
        let stage = history.stage(lane, cursor.records);
        let clocks = history.clocks_at(lane, cursor);
        let status = status(&stage, words);
        Self {
            name: history.name(lane),
            name_ink: if stage.life == Life::Up { Ink::Text } else { line(&stage).1 },
            status_width: stage.widest_status.min(MAX_CAPTION),
            status,
            local: stage.has_drifted.then(|| clocks.local.to_string()),
            logical: match (view.stamps, &clocks.vector) {
                (Stamps::Off | Stamps::Blank, _) => None,
                (Stamps::Vector, Some(vector)) => Some(vector_text(vector)),
                _ => Some(format!("L{}", clocks.lamport)),
            },
        }
    }
}

pub fn line(stage: &Stage) -> (Stroke, Ink) {
    match stage.life {
        Life::Up if stage.is_frozen => (Stroke::Sign(Sign::Frozen), Ink::Warning),
        Life::Up => (Stroke::Solid, Ink::Running),
        Life::Crashed => (Stroke::Sign(Sign::Crashed), Ink::Crashed),
        Life::Absent | Life::Left => (Stroke::Blank, Ink::Stopped),
    }
}

/// What a process is called during a stage, and in which colour.
pub fn status(stage: &Stage, words: Words) -> Option<(String, Ink)> {
    let word = match stage.life {
        Life::Up if stage.is_frozen => Word::Frozen,
        Life::Up => {
            return Some((whole(stage.status.as_ref()?, MAX_CAPTION)?, Ink::Status(stage.tint)));
        }
        Life::Crashed => Word::Crashed,
        Life::Absent => Word::Absent,
        Life::Left => Word::Left,
    };
    Some((words(word), line(stage).1))
}

/// With its fields, if they fit.
pub fn output_text(output: &dyn Data) -> Option<String> {
    let label = Label::of_value(&output.value());
    whole(&label.to_string(), MAX_CAPTION).or_else(|| whole(&label.kind, MAX_CAPTION))
}

impl Frame<'_> {
    /// `ends` are the marks that its arrows have asked for.
    pub fn lane(&self, lane: usize, ends: impl Iterator<Item = Mark>) -> Lane {
        let mut marks = sorted(ends.chain(self.events(lane)), |mark| {
            (mark.is_selected, mark.sign, mark.ink != Ink::Faint, mark.record)
        });
        marks.dedup_by_key(|mark| mark.record);
        let (stretches, words) = (self.stretches(lane), self.words);
        let named = stretches.iter().enumerate().filter_map(|(place, (x, stage))| {
            // Without a word, a status would seem to go on after its end.
            let ended = || {
                let (_, before) = stretches[..place].last()?;
                let before = before.status.as_ref().filter(|_| stage.status.is_none())?;
                Some((whole(&format!("{} {before}", words(Word::Not)), MAX_CAPTION)?, Ink::Text))
            };
            let (text, ink) = status(stage, words).or_else(ended)?;
            // Among the arrows, a colour would be taken for a kind of message.
            let ink = if let Ink::Status(_) = ink { Ink::Text } else { ink };
            let dated = match stage.status_since {
                Time(0) => text.clone(),
                time => format!("{text} {} {time}", words(Word::Since)),
            };
            let next = stretches.get(place + 1).filter(|(_, next)| line(next) == line(stage));
            let ended =
                next.map(|(_, next)| format!("{text} {} {}", words(Word::Until), next.since.time));
            Some(Status { x: x.clone(), text, dated, ended, ink })
        });
        let margin = Margin::new(self.history, self.view, words, lane);
        Lane { statuses: named.collect(), lines: self.lines(lane, &stretches), marks, margin }
    }

    fn events(&self, lane: usize) -> Vec<Mark> {
        let history = self.history;
        let list = |track| history.list(track).within(self.indices.clone());
        // What happens all the time would blot out the lane: timers go, and events are thinned.
        let timers = list(Track::Timers(lane as u32));
        let timers = (timers.len() <= self.grid.columns / 6).then_some(timers);
        let events = list(Track::Events(lane as u32));
        let stride = if events.len() <= self.grid.columns { 1 } else { 8 };
        let event_edges: Vec<_> = self.edges.iter().copied().step_by(stride).collect();
        let records = timers.into_iter().chain([list(Track::Turns(lane as u32))]);
        let records = records.flat_map(|list| list.firsts(&self.edges, RECORDS_PER_COLUMN));
        let records =
            records.chain(events.firsts(&event_edges, RECORDS_PER_COLUMN.div_ceil(stride)));
        // The selected record is marked even if it is of a kind that is not, such as a log line.
        let selected = self.view.record.filter(|index| {
            self.indices.contains(index)
                && history.lane_of(*index) == Some(lane)
                && !matches!(history.records[*index].what, What::Lose { due, .. } if history.records[*index].time < due)
        });
        let mark = |index| self.mark(index, Sign::of(&history.records[index]));
        records.chain(selected).map(mark).collect()
    }

    pub fn mark(&self, record: u64, sign: Sign) -> Mark {
        let what = &self.history.records[record].what;
        let cut = what.action().and_then(Action::cut_line).map(|cut| shorten(cut, MAX_CAPTION));
        let ink = self.relation(record).map(Ink::from).or(self.view.ink_of(self.history, record));
        let own = if cut.is_some() { Ink::Warning } else { sign.ink() };
        Mark {
            x: self.x_of(record),
            sign,
            ink: ink.filter(|_| sign != Sign::Lost).unwrap_or(own),
            record,
            cut,
            is_selected: self.view.is_live && self.view.record == Some(record),
            name: what.name().filter(|it| !it.is_empty()).map(|it| shorten(it, MAX_CAPTION)),
            stamp: self.view.stamp(self.history, record),
            caption: self.caption(record),
        }
    }

    fn caption(&self, index: u64) -> Option<String> {
        let record = &self.history.records[index];
        match &record.what {
            What::Clock { was, .. } => {
                let jump = record.clocks.as_ref()?.local - *was;
                (jump != 0).then(|| format!("{jump:+}ms"))
            }
            What::Output(output) => output_text(&**output),
            What::Link { neighbour, is_up } => {
                let state = if *is_up { "up" } else { "down" };
                Some(format!("link to {} {state}", self.history.name_of(*neighbour)))
            }
            What::Marked { neighbour, is_marked } => {
                let verb = if *is_marked { "marks" } else { "unmarks" };
                Some(format!("{verb} {}", self.history.name_of(*neighbour)))
            }
            What::Act(action) => match &**action {
                Action::Request(_, text) => whole(text, MAX_CAPTION),
                Action::Reboot => Some("reboot".to_owned()),
                // A clock's jump has a flag of its own.
                Action::Set(key, value) if !key.starts_with("process.") => {
                    whole(&format!("{key} = {value}"), MAX_CAPTION)
                }
                // A status that began at this very moment has no stretch of the lane to stand on.
                Action::Crash => {
                    let before = self.history.stage(self.history.lane_of(index)?, index);
                    let status = before.status.filter(|_| before.status_since == record.time)?;
                    whole(&format!("{status}, then crash"), MAX_CAPTION)
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// The parts of a lane, up to now, that each have one life and one status.
    fn stretches(&self, lane: usize) -> Vec<(Range<f64>, Stage)> {
        let end = self.now.min(self.grid.columns as f64);
        let first = self.history.stage(lane, self.indices.start);
        let changes =
            self.history.stages.changes(lane, self.indices.clone(), 4 * self.grid.columns);
        let looks =
            |stage: &Stage| (line(stage), stage.status.clone().filter(|_| stage.life == Life::Up));
        let mut stretches: Vec<(Range<f64>, Stage)> = Vec::new();
        for stage in [&first].into_iter().chain(changes) {
            let start = self.x_at(stage.since).max(0.0).max(self.kept);
            match stretches.last_mut() {
                Some((_, last)) if looks(last) == looks(stage) => continue,
                Some((x, _)) => x.end = start,
                None => {}
            }
            stretches.pop_if(|(x, _)| x.is_empty());
            stretches.push((start..end, stage.clone()));
        }
        stretches.retain(|(x, _)| x.start <= x.end);
        stretches
    }

    fn lines(&self, lane: usize, stretches: &[(Range<f64>, Stage)]) -> Vec<Line> {
        let has_left = self.history.stage(lane, self.cursor.records).life == Life::Left;
        let ahead = if has_left { Stroke::Blank } else { Stroke::Thin };
        let mut lines =
            vec![Line { x: 0.0..self.grid.columns as f64, stroke: ahead, ink: Ink::Ahead }];
        if self.kept > 0.0 {
            let x = 0.0..self.kept.min(self.now);
            lines.push(Line { x, stroke: Stroke::Dotted, ink: Ink::Ahead });
        }
        for (x, stage) in stretches {
            let (stroke, ink) = line(stage);
            let Some(cone) = self.cone.as_ref().filter(|_| stroke == Stroke::Solid) else {
                lines.push(Line { x: x.clone(), stroke, ink });
                continue;
            };
            let past = cone.last_past(lane).map_or(f64::NEG_INFINITY, |last| self.x_of(last));
            let future = cone.first_future(lane).map_or(f64::INFINITY, |first| self.x_of(first));
            let parts = [
                (x.clone(), Sign::Concurrent),
                (future.max(x.start)..x.end, Sign::Future),
                (x.start..past.min(x.end), Sign::Past),
            ];
            for (x, sign) in parts.into_iter().filter(|(x, _)| x.start <= x.end) {
                lines.push(Line { x, stroke: Stroke::Sign(sign), ink: sign.ink() });
            }
        }
        lines
    }
}
