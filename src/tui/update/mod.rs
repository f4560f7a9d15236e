//! From a key to a command, and from a command to a change of the [`App`].

mod actions;
mod check;
mod dialogs;
mod events;
mod export;
mod fields;
mod figure;
mod files;
mod help;
mod links;
mod load;
mod paths;
mod prefs;
mod questions;
mod start;
mod steer;
mod tabs;

use tui_input::Input;

use super::app::{App, Content, Popup, Request};
use super::command::{Command, Scope};
use super::keys::Key;
use super::labels::{Outcome, say};
use super::popup::{EventTable, Filter, PrefsTable, Text};

/// The lines that a text is scrolled by at a time.
const PAGE: usize = 10;

impl App {
    pub fn press(&mut self, key: Key) {
        self.notice = None;
        let command = self.config.keymap.command(key, self.scope());
        self.is_leaving &= matches!(command, Some(Command::Quit | Command::Close));
        match self.type_key(key, command).or_else(|| Some(self.obey(command?))) {
            Some(Err(why)) => self.warn(why),
            None if Scope::RUNS.contains(self.scope()) => {
                self.tell(say!(NoCommand, key, self.key(Command::Help)))
            }
            _ => {}
        }
        if self.has_new_scripts() {
            self.reload(None).unwrap_or_else(|why| self.warn(why));
        }
    }

    fn obey(&mut self, command: Command) -> Outcome {
        match command {
            _ if command.needs_scripts() && self.has_new_scripts() => self.reload(Some(command))?,
            Command::Quit => self.quit()?,
            Command::Suspend => self.request = Some(Request::Suspend),
            Command::Redraw => self.request = Some(Request::Redraw),
            Command::Help => self.help()?,
            Command::Save => self.save(None)?,
            Command::SaveAs => self.save_as(None)?,
            Command::Prefs => self.popups = vec![Popup::Prefs(PrefsTable::default())],
            Command::Events => {
                self.scenario_tab()?;
                self.popups = vec![Popup::Events(EventTable::default())];
            }
            Command::Undo | Command::Redo | Command::Expert | Command::ClearSteering => {
                self.pass_on(command)?
            }
            _ if self.popups.is_empty() => self.obey_in_tab(command)?,
            _ => self.obey_in_popup(command)?,
        }
        Ok(())
    }

    fn obey_in_tab(&mut self, command: Command) -> Outcome {
        match command {
            Command::Open => self.ask_to_open()?,
            Command::NewTab => self.open_start_screen(),
            Command::DuplicateTab => {
                let copy = self.tab().duplicate().ok_or_else(|| say!(NothingOpen))?;
                self.add_tab(copy);
            }
            Command::CloseTab => self.close_tab()?,
            Command::NextTab | Command::PreviousTab => {
                self.current = command.way().around(Some(self.current), self.tabs.len())
            }
            Command::Export => self.export(0)?,
            Command::Close if !self.loadings.is_empty() => {
                self.loadings.clear();
                self.tell(say!(LoadingCancelled));
            }
            Command::Close if !self.exports.is_empty() => {
                self.exports.clear();
                self.tell(say!(ExportCancelled));
            }
            Command::Filter => {
                let pattern = self.work()?.log().filter().map(|regex| regex.to_string());
                let input = Input::new(pattern.unwrap_or_default());
                self.popups.push(Popup::Filter(Filter { input, error: None }));
            }
            Command::Notes => {
                let (title, notes) = self.work()?.notes();
                let text = if notes.is_empty() { say!(NoNotes) } else { notes };
                self.popups.push(Popup::Text(Text { title, text, top: 0 }));
            }
            Command::EditNotes => self.ask_title_and_notes()?,
            Command::ToTime => self.ask_where_to()?,
            Command::ToProcess => self.ask_which_process()?,
            Command::Hide => self.pick_hidden_kinds(0)?,
            Command::Links => self.pick_link(None)?,
            Command::Fields => self.pick_fields(0)?,
            Command::Steer => self.steer()?,
            Command::Crash => self.crash_or_recover()?,
            Command::Drop => self.drop_message()?,
            Command::Check | Command::Explore if self.scenario_tab()?.watch.is_loaded => {
                self.ask_faults(command)?
            }
            Command::Check | Command::Explore => self.reload(Some(command))?,
            Command::Reload if self.scenario_tab().is_ok() => self.reload(None)?,
            _ if matches!(self.tab().content, Content::Start(_)) => self.obey_in_picker(command)?,
            _ => self.pass_on(command)?,
        }
        Ok(())
    }

    fn obey_in_popup(&mut self, command: Command) -> Outcome {
        match (self.popups.last_mut(), command) {
            (Some(Popup::Picker(_)), _) => self.obey_in_picker(command)?,
            (Some(Popup::Prefs(_)), _) => self.obey_in_prefs(command)?,
            (Some(Popup::Events(_)), _) => self.obey_in_events(command)?,
            (Some(Popup::Prompt(_)), Command::Accept) => self.accept_prompt(),
            (Some(Popup::Filter(_)), Command::Close) => {
                self.popups.pop();
                self.work()?.log().set_filter("")?;
            }
            (Some(Popup::Text(text)), Command::Up) => text.top = text.top.saturating_sub(1),
            (Some(Popup::Text(text)), Command::Down) => text.top += 1,
            (Some(Popup::Text(text)), Command::PageUp) => text.top = text.top.saturating_sub(PAGE),
            (Some(Popup::Text(text)), Command::PageDown) => text.top += PAGE,
            (Some(Popup::Text(_) | Popup::Filter(_)), Command::Accept) | (_, Command::Close) => {
                self.popups.pop();
            }
            _ => {}
        }
        Ok(())
    }

    /// Leaves `command` to the scenario or experiment.
    fn pass_on(&mut self, command: Command) -> Outcome {
        if let Some(news) = self.work()?.obey(command)? {
            self.tell(news);
        }
        self.forget_marks();
        Ok(())
    }
}
