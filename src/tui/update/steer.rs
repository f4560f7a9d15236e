//! Steering: doing something to the run now, which adds an event to its scenario.

use super::actions::{Tampering, life_items, network_items, set_item};
use crate::diagram::FlightState;
use crate::lanes::{Action, Life, Pid};
use crate::tui::Outcome;
use crate::tui::app::App;
use crate::tui::command::Command;
use crate::tui::labels::{Label, say};
use crate::tui::popup::{Item, Picker, then};

impl App {
    pub(super) fn steer(&mut self) -> Outcome {
        self.hold_still()?;
        let done = then(Self::steer_whom);
        let mut items = Vec::from(life_items(&done));
        items.extend(self.request_items(&done)?);
        let bench = self.bench()?;
        if bench.flights_to_steer().is_ok() {
            items.extend(
                Tampering::ALL.map(|tampering| tampering.item(move |app| app.tamper(tampering))),
            );
        }
        items.extend(network_items(&done));
        items.push(set_item(&done));
        if bench.scenario().events.iter().any(|event| event.steered) {
            let clear = Item::new("clear", |app| app.obey(Command::ClearSteering));
            items.push(clear.detail(Label::ClearSteering).under(Label::Steering));
        }
        let who = bench.selected_process().map(|pid| format!(" ({pid})")).unwrap_or_default();
        let title = say!(SteerAt, bench.run.aim()) + &who;
        self.pick(Picker::new(title, items))
    }

    /// Pauses, so that the moment does not slip away while the user answers.
    fn hold_still(&mut self) -> Outcome {
        let work = self.work()?;
        if work.is_playing() { work.obey(Command::Play).map(drop) } else { Ok(()) }
    }

    /// Takes the selected process if `action` fits it, and else asks.
    fn steer_whom(&mut self, action: Action) -> Outcome {
        let Some(mut takers) = self.takers(&action)? else { return self.apply(Vec::new(), action) };
        let bench = self.bench()?;
        let is_setting = matches!(action, Action::Set(..));
        takers.retain(|pid| match (&action, bench.life_of(*pid)) {
            (Action::Recover, life) => life == Life::Crashed,
            (Action::Reboot | Action::Leave, Life::Crashed) => true,
            (_, life) => life == Life::Up || is_setting,
        });
        if let Some(pid) =
            bench.selected_process().filter(|pid| takers.contains(pid) && !is_setting)
        {
            return self.apply(vec![pid], action);
        }
        let title = say!(OnWhich, action);
        self.ask_processes(title, takers, then(move |app, on| app.apply(on, action.clone())))
    }

    fn apply(&mut self, on: Vec<Pid>, action: Action) -> Outcome {
        let news = self.bench()?.steer(on, action)?;
        self.tell_undoable(news)
    }

    fn tell_undoable(&mut self, news: String) -> Outcome {
        self.tell(say!(Undoable, news, self.key(Command::Undo)));
        Ok(())
    }

    pub(super) fn crash_or_recover(&mut self) -> Outcome {
        let bench = self.bench()?;
        let life = bench.selected_process().map(|pid| bench.life_of(pid));
        if life.is_none() {
            self.hold_still()?;
        }
        self.steer_whom(if life == Some(Life::Crashed) { Action::Recover } else { Action::Crash })
    }

    pub(super) fn drop_message(&mut self) -> Outcome {
        self.tamper(Tampering::Drop)
    }

    fn tamper(&mut self, tampering: Tampering) -> Outcome {
        let chosen = then(move |app, flight: FlightState| {
            let done = then(move |app, action| {
                let news = app.bench()?.tamper(&flight, action)?;
                app.tell_undoable(news)
            });
            tampering.finish(
                app,
                (flight.id.message.from, flight.id.message.nth, flight.id.to),
                done,
            )
        });
        let bench = self.bench()?;
        let flights = bench.flights_to_steer()?;
        if let ([only], Some(_)) = (&flights[..], bench.selected_message()) {
            return chosen(self, *only);
        }
        let item = |flight: &FlightState| {
            Item::giving(bench.describe(flight.id), *flight, &chosen)
                .detail(say!(DueAt, flight.due))
        };
        let picker = Picker::new(Label::WhichMessage, flights.iter().map(item));
        self.hold_still()?;
        self.pick(picker)
    }
}
