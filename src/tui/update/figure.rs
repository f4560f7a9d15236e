//! The questions that draw a figure: a Mark, a Send, a cut, a Caption or a view. Each proposes an
//! answer that carries the figure on, so that Enter alone often does.

use itertools::Itertools;

use super::questions::parse_millis;
use crate::lanes::{Action, Event, Millis, Pid, Time, When};
use crate::prefs::{Value, ViewSettings};
use crate::tui::app::{App, Prompt, Then, then};
use crate::tui::labels::{Label, Outcome, say};
use crate::tui::scenario::Show;

/// From one event of a figure to the next, and from sending to arriving.
const GAP: Millis = 1000;

impl App {
    pub(super) fn ask_mark(&mut self, done: Then<Action>) -> Outcome {
        let proposal =
            free_names(&self.scenario_tab()?.scenario().events).next().unwrap_or_default();
        self.ask(Prompt::new(Label::WhichName, proposal, from_text(done, Action::Mark)))
    }

    pub(super) fn ask_caption(&mut self, done: Then<Action>) -> Outcome {
        let answer = from_text(done, Action::Caption);
        self.ask(Prompt::new(Label::WhichCaption, "", answer).hint(Label::CaptionHint))
    }

    pub(super) fn ask_view(&mut self, done: Then<Action>) -> Outcome {
        let tab = self.scenario_tab()?;
        let proposal = Show::describe(&tab.run.view, &tab.panes);
        let answer = from_text(done, |it| Action::Set(ViewSettings::SHOW.into(), Value::Text(it)));
        let words = ViewSettings::SHOW_WORDS.join(", ");
        self.ask(Prompt::new(Label::WhichView, proposal, answer).hint(words))
    }

    /// Asks for a whole event, since its sender and its time go with its receiver and its arrival.
    pub(super) fn ask_send(&mut self, done: Then<Vec<Event>>) -> Outcome {
        let first = self.pids()?.first().copied();
        let events = &self.scenario_tab()?.scenario().events;
        let last_receiver = events.iter().rev().find_map(|event| match event.action {
            Action::Send { to, .. } => Some(to),
            _ => None,
        });
        let sends = events.iter().filter(|it| matches!(it.action, Action::Send { .. })).count();
        let proposal = format!("m{}, {}", sends + 1, free_names(events).take(2).join(", "));
        let ask_names = then(move |app, ends| {
            let done = done.clone();
            let answer = then(move |app, text: String| app.ask_times(ends, &text, done.clone()));
            app.ask(Prompt::new(Label::WhichNames, &proposal, answer).hint(Label::NamesHint))
        });
        self.ask_link(last_receiver.or(first), ask_names)
    }

    /// `words` are the message's label and the names of its ends.
    fn ask_times(&mut self, ends: (Pid, Pid), words: &str, done: Then<Vec<Event>>) -> Outcome {
        let ((from, to), [label, sent, received]) = (ends, parse_names(words)?);
        let (label, leaves) = (label.ok_or_else(|| say!(Unlabelled))?, self.time_to_draw()?);
        let answer = then(move |app, text: String| {
            let (leaves, arrives) = match parse_times(&text)?[..] {
                [leaves] => (leaves, leaves + GAP),
                [leaves, arrives] => (leaves, arrives),
                _ => return Err(say!(FlightHint)),
            };
            let (label, sent, received) = (label.clone(), sent.clone(), received.clone());
            let action = Action::Send { to, label, arrives: Some(arrives), sent, received };
            done(app, vec![Event::new(When::Global(leaves), [from], action)])
        });
        let proposal = format!("{} {}", Time(leaves), Time(leaves + GAP));
        self.ask(Prompt::new(Label::WhichFlight, proposal, answer).hint(Label::FlightHint))
    }

    /// A cut is a Mark on each lane, and all have the same name.
    pub(super) fn ask_cut_line(&mut self, done: Then<Vec<Event>>) -> Outcome {
        let tab = self.scenario_tab()?;
        let pids = (0..tab.setup.pids().len()).map(|it| tab.run.history.pid_at(it)).collect_vec();
        let names = (1..).map(|nth| if nth == 1 { "cut".into() } else { format!("cut {nth}") });
        let is_free = |mark: &Action| tab.scenario().events.iter().all(|it| it.action != *mark);
        let mark = names.map(Action::Mark).find(is_free).expect("the names never end");
        let proposal = tab.run.cursor().time;
        let answer = then(move |app, text: String| {
            let event =
                |time, on: &[Pid]| Event::new(When::Global(time), on.to_vec(), mark.clone());
            let events = match parse_times(&text)? {
                times if let [time] = times[..] => vec![event(time, &[])],
                times if times.len() != pids.len() => return Err(say!(CutHint)),
                times => times.iter().zip(&pids).map(|(at, pid)| event(*at, &[*pid])).collect(),
            };
            done(app, events)
        });
        self.ask(Prompt::new(Label::WhichCutTimes, proposal, answer).hint(Label::CutHint))
    }

    /// A while after all that is drawn so far.
    pub(super) fn time_to_draw(&mut self) -> Outcome<Millis> {
        let tab = self.scenario_tab()?;
        let last = tab.scenario().events.iter().filter_map(drawn_until).max();
        Ok(last.map_or(GAP.max(tab.run.cursor().time.0), |last| last + GAP))
    }
}

pub fn from_text(done: Then<Action>, make: fn(String) -> Action) -> Then<String> {
    then(move |app, text: String| done(app, make(text.trim().to_owned())))
}

fn parse_times(text: &str) -> Outcome<Vec<Millis>> {
    text.split([' ', ',']).filter(|time| !time.is_empty()).map(parse_millis).collect()
}

/// Splits at the commas that are in no brackets or quotes. Quotes around a whole name go.
fn parse_names(text: &str) -> Outcome<[Option<String>; 3]> {
    let (mut depth, mut is_quoted) = (0_usize, false);
    let parts = text.split(|c| {
        match c {
            '"' => is_quoted ^= true,
            _ if is_quoted => {}
            '(' | '[' | '{' | '⟨' => depth += 1,
            ')' | ']' | '}' | '⟩' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == ',' && depth == 0 && !is_quoted
    });
    let unquoted = |name: &str| {
        let inside = name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        inside.filter(|inside| !inside.contains('"')).unwrap_or(name).to_owned()
    };
    let mut names = parts.map(str::trim).map(unquoted).collect_vec().into_iter();
    if depth > 0 || is_quoted {
        return Err(say!(Unclosed));
    }
    let three = [(); 3].map(|()| names.next().filter(|name| !name.is_empty()));
    if names.next().is_some() { Err(say!(TooManyNames)) } else { Ok(three) }
}

/// When a Mark happens, or a Send is over.
pub fn drawn_until(event: &Event) -> Option<Millis> {
    event.shown_until().filter(|_| !event.action.is_narration())
}

/// The letters that name no event yet.
fn free_names(events: &[Event]) -> impl Iterator<Item = String> {
    let names = events.iter().flat_map(|event| match &event.action {
        Action::Mark(name) => [Some(name), None],
        Action::Send { sent, received, .. } => [sent.as_ref(), received.as_ref()],
        _ => [None, None],
    });
    let taken = names.flatten().collect_vec();
    ('a'..='z').map(String::from).filter(move |letter| !taken.contains(&letter))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comma_in_brackets_or_quotes_stays_in_its_name() {
        let names = |text| parse_names(text).map(|it| it.map(Option::unwrap_or_default).join("|"));
        assert_eq!(names("put(x,1)").unwrap(), "put(x,1)||");
        assert_eq!(names("ts=(2,0,0), b[1,2] ,c").unwrap(), "ts=(2,0,0)|b[1,2]|c");
        assert_eq!(names(r#""yes, :(",,say "a,b""#).unwrap(), r#"yes, :(||say "a,b""#);
        assert_eq!(names("a, b, c, d"), Err(say!(TooManyNames)));
        assert_eq!(names("put(x, b, c"), Err(say!(Unclosed)));
    }
}
