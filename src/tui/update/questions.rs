//! Small questions that several commands ask: a time, a number, one process or several.

use itertools::Itertools;

use crate::lanes::{Millis, Pid, Time};
use crate::sort::sorted;
use crate::tui::app::{App, Item, Picker, Prompt, Then, then};
use crate::tui::command::Command;
use crate::tui::labels::{Label, Outcome, say};

/// With more processes than this, typing is quicker than a list.
const MAX_LISTED: usize = 50;

pub fn parse_millis(text: &str) -> Outcome<Millis> {
    text.trim().parse().map(|Time(millis)| millis).map_err(|_| say!(NotTime, text))
}

pub fn parse_count(text: &str) -> Outcome<u64> {
    text.trim().parse().map_err(|_| say!(NotWholeNumber, text))
}

/// Reads `1 3`, `P1, P3` or `2-9` as those of `among`.
pub fn parse_pids(text: &str, among: &[Pid]) -> Outcome<Vec<Pid>> {
    let place = |word: &str| {
        let number = word.trim_start_matches(['P', 'p']).parse().ok();
        number
            .and_then(|number| among.binary_search(&Pid(number)).ok())
            .ok_or_else(|| say!(NotProcess, word))
    };
    let mut pids = Vec::new();
    for word in text.split([',', ' ']).filter(|word| !word.is_empty()) {
        let (first, last) = word.split_once('-').unwrap_or((word, word));
        let (first, last) = (place(first)?, place(last)?);
        pids.extend(&among[first.min(last)..=first.max(last)]);
    }
    Ok(sorted(pids, |pid: &Pid| *pid).into_iter().dedup().collect())
}

impl App {
    pub fn ask_millis(&mut self, title: String, proposal: Millis, done: Then<Millis>) -> Outcome {
        let answer = then(move |app, text: String| done(app, parse_millis(&text)?));
        self.ask(Prompt::new(title, Time(proposal), answer).hint(Label::TimeHint))
    }

    /// Asks for one of `among`, which is in order, unless there is only one. Enter alone takes
    /// the `proposal`.
    pub(super) fn ask_process(
        &mut self,
        title: String,
        among: Vec<Pid>,
        proposal: Option<Pid>,
        done: Then<Pid>,
    ) -> Outcome {
        if let [only] = among[..] {
            return done(self, only);
        }
        if among.len() <= MAX_LISTED {
            let tab = self.scenario_tab()?;
            let items = among.iter().map(|pid| Item::giving(tab.name_of(*pid), *pid, &done));
            let row = among.iter().position(|pid| Some(*pid) == proposal).unwrap_or(0);
            let picker = Picker::new(title, items).selecting(row);
            return self.pick(picker);
        }
        let read = then(move |app, text: String| match parse_pids(&text, &among)?[..] {
            [pid] => done(app, pid),
            _ => Err(say!(NotProcess, text)),
        });
        self.ask(Prompt::new(title, proposal.iter().join(""), read))
    }

    /// Asks for some of `among`, which is in order. All the processes there are come as none.
    pub(super) fn ask_processes(
        &mut self,
        title: String,
        among: Vec<Pid>,
        answer: Then<Vec<Pid>>,
    ) -> Outcome {
        let is_everyone = among.len() == self.scenario_tab()?.setup.pids().len();
        let all = if is_everyone { Vec::new() } else { among.clone() };
        match among.len() {
            0 => return Err(say!(NoProcessFits)),
            1 => return answer(self, among),
            2..=MAX_LISTED => {}
            _ => {
                let read = then(move |app, text: String| match parse_pids(&text, &among)? {
                    pids if pids.is_empty() => answer(app, all.clone()),
                    pids => answer(app, pids),
                });
                return self.ask(Prompt::new(title, "", read).hint(Label::ProcessesHint));
            }
        }
        let tab = self.scenario_tab()?;
        let each = among.iter().map(|pid| Item::giving(tab.name_of(*pid), vec![*pid], &answer));
        let picker =
            Picker::new(title, each.chain([Item::giving(Label::All, all.clone(), &answer)]));
        let ticked = then(move |app, places: Vec<usize>| {
            let pids: Option<Vec<_>> =
                places.iter().map(|place| among.get(*place).copied()).collect();
            answer(app, pids.unwrap_or_else(|| all.clone()))
        });
        self.pick(Picker { ticked: Some(ticked), ..picker })
    }

    pub(super) fn pids(&mut self) -> Outcome<Vec<Pid>> {
        Ok(self.scenario_tab()?.setup.pids().to_vec())
    }

    pub(super) fn ask_where_to(&mut self) -> Outcome {
        let now = self.scenario_tab()?.run.cursor().time;
        let go = then(|app, time| app.scenario_tab().map(|tab| tab.show_moment(Time(time))));
        self.ask_millis(Command::ToTime.to_string(), now.0, go)
    }

    pub(super) fn ask_which_process(&mut self) -> Outcome {
        let select = then(|app, pid| {
            let tab = app.scenario_tab()?;
            tab.setup.index_of(pid).into_iter().for_each(|lane| tab.select_lane(lane));
            Ok(())
        });
        let pids = self.pids()?;
        self.ask_process(Command::ToProcess.to_string(), pids, None, select)
    }

    /// Each choice hides or shows a kind of message, and the list stays open.
    pub(super) fn pick_hidden_kinds(&mut self, selected: usize) -> Outcome {
        let run = &self.scenario_tab()?.run;
        let kinds = run.history.kinds().chain(run.view.hidden.iter().map(String::as_str));
        let item = |(place, kind): (usize, &str)| {
            let owned = kind.to_owned();
            let switch = move |app: &mut App| {
                app.scenario_tab()?.switch_kind(&owned)?;
                app.pick_hidden_kinds(place)
            };
            Item::new(kind, switch).detail(Label::visibility(!run.view.hidden.contains(kind)))
        };
        let items = sorted(kinds, |kind| *kind).into_iter().dedup().enumerate().map(item);
        let picker = Picker::new(Command::Hide, items).selecting(selected);
        self.pick(picker).map_err(|_| say!(NoMessagesYet))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn processes_are_read_as_people_type_them() {
        let among = [1, 2, 4, 7].map(Pid);
        assert_eq!(parse_pids("P7, 1-4 2", &among), Ok(among.to_vec()));
        assert!(parse_pids("3", &among).is_err());
    }
}
