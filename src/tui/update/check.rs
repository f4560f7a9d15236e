//! Searching for a broken property on other threads, while a popup shows how far that is.

use crate::check::DEFAULT_SEEDS;
use crate::lanes::Faults;
use crate::tui::app::{App, Content, Item, Picker, Popup, then};
use crate::tui::check::{Check, Conclusion};
use crate::tui::command::Command;
use crate::tui::labels::{Label, Outcome, say};
use crate::tui::popup::Text;
use crate::tui::work::Pace;

impl App {
    pub(super) fn ask_faults(&mut self, command: Command) -> Outcome {
        let explores = command == Command::Explore;
        let start = then(move |app, faults| {
            let check = Check::start(explores, app.scenario_tab()?.document().clone(), faults)?;
            app.popups.push(Popup::Check(check));
            Ok(())
        });
        let (title, question, without_faults) = match explores {
            true => (Label::Exploring, say!(WhichToExplore), Label::AboutOnlyOrder),
            false => (Label::Checking, say!(WhichFaults, DEFAULT_SEEDS), Label::AboutNoFaults),
        };
        let mut items = vec![
            Item::giving(Label::ClaimedFaults, None, &start).detail(Label::AboutClaimed),
            Item::giving(Label::NoFaults, Some(Faults::empty()), &start).detail(without_faults),
        ];
        let choices: Vec<_> = Faults::all().iter().collect();
        let item = |fault| Item::giving(fault, Some(fault), &start).under(Label::OtherFaults);
        items.extend(choices.iter().copied().map(item));
        let first = items.len() - choices.len();
        let ticked = then(move |app, places: Vec<usize>| {
            let faults = places.iter().filter_map(|place| choices.get(place.checked_sub(first)?));
            start(app, (places != [0]).then(|| faults.copied().collect()))
        });
        let picker = Picker::new(title, items).saying(question);
        self.pick(Picker { ticked: Some(ticked), ..picker })
    }

    /// Shows the result of a search that has ended.
    pub fn watch_check(&mut self) -> Pace {
        let Some(Popup::Check(check)) = self.popups.last() else { return Pace::Idle };
        let Ok(report) = check.conclusion.try_recv() else { return Pace::Frames };
        self.popups.pop();
        if let Err(why) = report.and_then(|report| self.show_report(report)) {
            self.warn(why);
        }
        Pace::Idle
    }

    fn show_report(&mut self, Conclusion { report, failure }: Conclusion) -> Outcome {
        let mut title = Label::CheckPassed;
        if let Some((scenario, time)) = failure {
            let mut tab = self.scenario_tab()?.derive("failure", scenario)?;
            tab.open_at(Some(time));
            self.add_tab(Content::Scenario(Box::new(tab)));
            title = Label::CheckFailed;
        }
        self.popups.push(Popup::Text(Text { title: title.to_string(), text: report, top: 0 }));
        Ok(())
    }
}
