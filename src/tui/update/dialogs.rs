//! Typing, and answering pickers and prompts.

use crossterm::event::KeyCode;
use tui_input::backend::crossterm::EventHandler;

use super::paths;
use crate::tui::app::{App, Content, Picker, Popup};
use crate::tui::command::Command;
use crate::tui::keys::Key;
use crate::tui::labels::{Outcome, say};
use crate::tui::menu::insert;

impl App {
    /// Takes `key` as text or as an answer if something is waiting for that, and not as `command`.
    pub(super) fn type_key(&mut self, key: Key, command: Option<Command>) -> Option<Outcome> {
        let is_typed = match self.popups.last_mut() {
            Some(Popup::Prompt(prompt)) if prompt.is_path && key.code == KeyCode::Tab => {
                paths::complete(prompt);
                true
            }
            Some(Popup::Prompt(prompt)) => prompt.type_key(key),
            Some(Popup::Filter(filter)) => {
                if filter.input.handle_event(&key.event())?.value {
                    self.apply_filter();
                }
                true
            }
            Some(Popup::Prefs(table)) => table.menu.type_key(key),
            _ => return self.type_in_picker(key, command),
        };
        is_typed.then_some(Ok(()))
    }

    pub fn is_filtering(&self) -> bool {
        matches!(self.popups.last(), Some(Popup::Filter(_)))
    }

    /// Puts pasted text into the line being typed, or searches a list for it. It is never keys.
    pub fn paste(&mut self, text: &str) {
        let text = text.trim_matches(['\r', '\n']).replace(char::is_control, " ");
        if text.is_empty() {
            return;
        }
        self.notice = None;
        match self.popups.last_mut() {
            Some(Popup::Prompt(prompt)) => prompt.paste(&text),
            Some(Popup::Filter(filter)) => {
                insert(&mut filter.input, &text);
                self.apply_filter();
            }
            Some(Popup::Prefs(table)) => table.menu.paste(&text),
            _ => match self.picker().filter(|picker| !picker.is_question()) {
                Some(picker) => picker.paste(&text),
                None => self.tell(say!(NoPlaceToPaste)),
            },
        }
    }

    fn apply_filter(&mut self) {
        if let (Some(Popup::Filter(filter)), Some(work)) =
            (self.popups.last_mut(), self.tabs[self.current].work_mut())
        {
            filter.error = work.log().set_filter(filter.input.value()).err();
        }
    }

    fn type_in_picker(&mut self, key: Key, command: Option<Command>) -> Option<Outcome> {
        let is_popup = !self.popups.is_empty();
        let picker = self.picker()?;
        if picker.is_question() {
            let letter = key.typed()?.to_ascii_lowercase();
            picker.menu.selected = picker.items.iter().position(|item| item.key == Some(letter))?;
            return Some(self.accept_choice());
        }
        // A word typed into a list is a search, even without the key for that.
        let is_free = command.is_none() || is_popup && command == Some(Command::Quit);
        if is_free && !picker.menu.is_typing && key.typed().is_some_and(char::is_alphanumeric) {
            picker.menu.begin_search();
        }
        (command != Some(Command::Tick) && picker.type_key(key)).then_some(Ok(()))
    }

    /// The list that has the keyboard: a popup, or the start screen.
    fn picker(&mut self) -> Option<&mut Picker> {
        match (self.popups.last_mut(), &mut self.tabs[self.current].content) {
            (Some(Popup::Picker(picker)), _) => Some(picker),
            (None, Content::Start(picker)) => Some(picker),
            _ => None,
        }
    }

    pub(super) fn obey_in_picker(&mut self, command: Command) -> Outcome {
        let Some(picker) = self.picker() else { return Ok(()) };
        match (command, picker.selected()) {
            _ if picker.menu.obey(command, picker.found().len()) => {}
            (Command::Tick, Some(place)) => picker.items[place].is_ticked ^= true,
            (Command::MoveUp | Command::MoveDown, Some(place)) => {
                let Some(moved) = picker.moved.clone() else { return Ok(()) };
                self.popups.pop();
                moved(self, (place, command.way()))?;
            }
            (Command::Accept, _) => self.accept_choice()?,
            (Command::Close, _) => drop(self.popups.pop()),
            _ => {}
        }
        Ok(())
    }

    fn accept_choice(&mut self) -> Outcome {
        let Some(picker) = self.picker() else { return Ok(()) };
        let Some(place) = picker.selected() else { return Ok(()) };
        let (act, then_all) = (picker.items[place].act.clone(), picker.ticked.clone());
        let ticked: Vec<_> =
            (0..picker.items.len()).filter(|at| picker.items[*at].is_ticked).collect();
        self.popups.pop();
        match then_all {
            Some(then_all) if !ticked.is_empty() => then_all(self, ticked),
            _ => act(self),
        }
    }

    /// A refused answer stays in its prompt, with the reason.
    pub(super) fn accept_prompt(&mut self) {
        let Some(Popup::Prompt(mut prompt)) = self.popups.pop() else { return };
        if let Err(why) = (prompt.then)(self, prompt.input.value().to_owned()) {
            (prompt.error, prompt.is_proposal) = (Some(why), !prompt.is_path);
            self.popups.push(Popup::Prompt(prompt));
        }
    }
}
