//! The keys of the prefs table.

use crate::lanes::Pid;
use crate::prefs::{Value, Var};
use crate::tui::app::{App, Popup, Prompt, then};
use crate::tui::command::Command;
use crate::tui::config;
use crate::tui::labels::{Label, Outcome, say};
use crate::tui::popup::PrefsTable;
use crate::tui::undo::Way;
use crate::tui::work::Pref;

impl App {
    /// The rows of `table` that pass its search.
    pub fn pref_rows(&self, table: &PrefsTable) -> Vec<Pref> {
        let mut rows = self.tab().work().map(|work| work.prefs(table.owner)).unwrap_or_default();
        if table.owner.is_none() && self.is_expert() {
            rows.extend(self.config.prefs());
        }
        rows.retain(|row| table.menu.finds(&[&row.var.key, &row.var.description]));
        rows
    }

    pub fn is_expert(&self) -> bool {
        self.tab().scenario().is_some_and(|tab| tab.setup.view().expert)
    }

    pub(super) fn obey_in_prefs(&mut self, command: Command) -> Outcome {
        let Some(Popup::Prefs(table)) = self.popups.last() else { return Ok(()) };
        let (rows, owner) = (self.pref_rows(table), table.owner);
        let next_owner = self.next_owner(owner, command.way());
        let Some(Popup::Prefs(table)) = self.popups.last_mut() else { return Ok(()) };
        if table.menu.obey(command, rows.len()) {
            return Ok(());
        }
        table.menu.is_typing = false;
        match (command, rows.get(table.menu.selected)) {
            (Command::NextOwner | Command::PreviousOwner, _) => table.owner = next_owner?,
            (Command::Accept, Some(row)) => self.change_pref(owner, row)?,
            (Command::Default, Some(row)) => self.set_pref(owner, &row.var, None)?,
            (Command::Close, _) => drop(self.popups.pop()),
            _ => {}
        }
        Ok(())
    }

    /// Where `way` leads from `owner`, in the ring of the whole simulation and each process.
    pub(super) fn next_owner(&mut self, owner: Option<Pid>, way: Way) -> Outcome<Option<Pid>> {
        let setup = &self.scenario_tab()?.setup;
        let at = owner.and_then(|pid| setup.index_of(pid)).unwrap_or(setup.pids().len());
        Ok(setup.pids().get(way.around(Some(at), setup.pids().len() + 1)).copied())
    }

    pub(super) fn ask_title_and_notes(&mut self) -> Outcome {
        let (title, notes) = self.work()?.notes();
        let set_notes = then(|app, text: String| app.work()?.set_pref(None, "notes", Some(&text)));
        let set_title = then(move |app, text: String| {
            app.work()?.set_pref(None, "title", Some(&text))?;
            app.ask(Prompt::new(Label::AboutNotes, &notes, set_notes.clone()))
        });
        self.ask(Prompt::new(Label::AboutTitle, title, set_title))
    }

    fn change_pref(&mut self, owner: Option<Pid>, row: &Pref) -> Outcome {
        let var = row.var.clone();
        if let Value::Bool(_) = var.default {
            return self.set_pref(owner, &var, Some(&(row.value != "true").to_string()));
        }
        let title = owner.map_or(var.key.clone(), |pid| format!("{pid}: {}", var.key));
        let hint = describe(&var);
        let set = then(move |app, text: String| app.set_pref(owner, &var, Some(&text)));
        self.ask(Prompt::new(title, &row.value, set).hint(hint))
    }

    fn set_pref(&mut self, owner: Option<Pid>, var: &Var, text: Option<&str>) -> Outcome {
        if !config::variables().contains(var) {
            return self.work()?.set_pref(owner, &var.key, text);
        }
        self.config.set(var, text)?;
        match self.config.keep(var) {
            Ok(()) => self.tell(say!(KeptInConfig)),
            Err(why) => self.warn(say!(NotKeptInConfig, why)),
        }
        Ok(())
    }
}

/// What to know when typing a value for `var`.
pub fn describe(var: &Var) -> String {
    match format!("{} {}", var.range_text(), var.unit).trim() {
        "" => var.description.clone(),
        range => format!("{} ({range})", var.description),
    }
}
