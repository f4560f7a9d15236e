//! Steering: doing something to the run now, which adds an event to its scenario.

use super::actions::group;
use crate::history::PacketState;
use crate::lanes::{Action, ActionKind, Life, Pid, Time};
use crate::tui::app::{App, Item, Picker, then};
use crate::tui::command::Command;
use crate::tui::labels::{Label, Outcome, say};

impl App {
    pub(super) fn steer(&mut self) -> Outcome {
        self.pause()?;
        let done = then(Self::steer_whom);
        let has_message = self.scenario_tab()?.packets_to_steer().is_ok();
        // Roles and joining belong to setting a scenario up.
        let wanted = |kind| match kind {
            ActionKind::Activate | ActionKind::Deactivate | ActionKind::Join => false,
            // So does drawing, and a timer is fired from the list of what is due.
            ActionKind::Mark | ActionKind::Fire | ActionKind::Seed => false,
            _ => has_message || group(kind) != Label::Message,
        };
        use Label::{Figure, Message, Network, Process, Protocol, Variable};
        let mut order = [Process, Protocol, Message, Network, Variable, Figure];
        // Nothing else asks anything of a manual run's protocols.
        if self.scenario_tab()?.setup.settings().manual {
            order.swap(0, 1);
        }
        let mut items =
            self.action_items(&order, &wanted, |app, kind, _| app.steer_message(kind), &done)?;
        let tab = self.scenario_tab()?;
        if tab.scenario().events.iter().any(|event| event.steered) {
            let clear = Item::new("clear", |app| app.obey(Command::ClearSteering));
            items.push(clear.detail(Command::ClearSteering).under(Label::Steering));
        }
        if tab.count_scripted() > 0 {
            let clear = Item::new("clear script", |app| {
                let news = app.scenario_tab()?.clear_script()?;
                app.tell_undoable(news)
            });
            items.push(clear.detail(Label::AboutClearScript).under(Label::Steering));
        }
        let who = tab.selected_process().map(|pid| format!(" ({})", tab.name_of(pid)));
        let title = say!(SteerAt, tab.time_to_steer()) + &who.unwrap_or_default();
        self.pick(Picker::new(title, items))
    }

    /// Pauses, so that the moment does not slip away while the user answers.
    fn pause(&mut self) -> Outcome {
        let work = self.work()?;
        if work.is_playing() { work.obey(Command::Play).map(drop) } else { Ok(()) }
    }

    /// Takes the selected process if `action` fits it, and else asks.
    fn steer_whom(&mut self, action: Action) -> Outcome {
        let Some(mut takers) = self.takers(&action)? else { return self.apply(Vec::new(), action) };
        let tab = self.scenario_tab()?;
        let is_setting = matches!(action, Action::Set(..));
        takers.retain(|pid| match (&action, tab.life_of(*pid)) {
            (Action::Recover, life) => life == Life::Crashed,
            (Action::Reboot | Action::Leave, Life::Crashed) => true,
            (_, life) => life == Life::Up || is_setting,
        });
        if let Some(pid) = tab.selected_process().filter(|pid| takers.contains(pid) && !is_setting)
        {
            return self.apply(vec![pid], action);
        }
        let title = say!(OnWhich, action);
        self.ask_processes(title, takers, then(move |app, on| app.apply(on, action.clone())))
    }

    fn apply(&mut self, on: Vec<Pid>, action: Action) -> Outcome {
        let news = self.scenario_tab()?.steer(on, action)?;
        self.tell_undoable(news)
    }

    pub(super) fn tell_undoable(&mut self, news: String) -> Outcome {
        self.tell(say!(Undoable, news, self.key(Command::Undo)));
        Ok(())
    }

    pub(super) fn crash_or_recover(&mut self) -> Outcome {
        let tab = self.scenario_tab()?;
        let life = tab.selected_process().map(|pid| tab.life_of(pid));
        if life.is_none() {
            self.pause()?;
        }
        self.steer_whom(if life == Some(Life::Crashed) { Action::Recover } else { Action::Crash })
    }

    pub(super) fn drop_message(&mut self) -> Outcome {
        self.scenario_tab()?.select_marked_message();
        self.steer_message(ActionKind::Drop)
    }

    fn steer_message(&mut self, kind: ActionKind) -> Outcome {
        let chosen = then(move |app, packet: PacketState| {
            let done = then(move |app, action| {
                let news = app.scenario_tab()?.steer_message(&packet, action)?;
                app.tell_undoable(news)
            });
            app.act_on_message(
                kind,
                (packet.id.message.from, packet.id.message.nth, packet.id.to),
                done,
            )
        });
        let tab = self.scenario_tab()?;
        let packets = tab.packets_to_steer()?;
        if let ([only], Some(_)) = (&packets[..], tab.selected_message()) {
            return chosen(self, *only);
        }
        let item = |packet: &PacketState| {
            let due = if packet.due == Time::NEVER { say!(Waits) } else { say!(DueAt, packet.due) };
            Item::giving(tab.describe(packet.id), *packet, &chosen).detail(due)
        };
        let picker = Picker::new(Label::WhichMessage, packets.iter().map(item));
        self.pause()?;
        self.pick(picker)
    }
}
