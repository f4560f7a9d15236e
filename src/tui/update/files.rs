//! Saving, never over somebody's work unasked.

use std::path::Path;
use std::rc::Rc;

use super::paths;
use crate::scenario::{Error, Kind};
use crate::tui::app::{App, Item, Picker, then};
use crate::tui::command::Command;
use crate::tui::labels::{Label, Outcome, say};
use crate::tui::popup::Act;

/// What the user was doing when a save came in between.
pub type Afterwards = Option<fn(&mut App) -> Outcome>;

impl App {
    pub(super) fn save(&mut self, afterwards: Afterwards) -> Outcome {
        match self.work()?.path().map(Path::to_owned) {
            Some(path) => self.save_to(&path, false, afterwards),
            None => self.save_as(afterwards),
        }
    }

    pub(super) fn save_as(&mut self, afterwards: Afterwards) -> Outcome {
        let extension = if self.scenario_tab().is_ok() { "ron" } else { "cfg" };
        let work = self.work()?;
        let proposal =
            work.path().map_or(format!("{}.{extension}", work.name()).into(), Path::to_owned);
        let save = then(move |app, path| {
            // The extension is all that tells the two kinds of file apart.
            let path = paths::with_extension(path, extension);
            if Kind::of(&path) != Kind::of(&path.with_extension(extension)) {
                return Err(say!(WrongExtension, extension));
            }
            app.save_to(&path, false, afterwards)
        });
        self.ask(paths::prompt(Command::SaveAs, &proposal, save))
    }

    fn save_to(&mut self, path: &Path, overwrite: bool, afterwards: Afterwards) -> Outcome {
        let question = match self.work()?.save(path, overwrite) {
            Ok(()) => {
                self.remember(path);
                self.tell(say!(Saved, path.display()));
                return afterwards.map_or(Ok(()), |go_on| go_on(self));
            }
            Err(Error::ChangedOnDisk(path)) => say!(ChangedOnDisk, path.display()),
            Err(Error::Exists(path)) => say!(Exists, path.display()),
            Err(other) => return Err(other.to_string()),
        };
        let path = path.to_owned();
        self.confirm_overwrite(question, Rc::new(move |app| app.save_to(&path, true, afterwards)))
    }

    pub(super) fn confirm_overwrite(&mut self, question: String, act: Act<Self>) -> Outcome {
        let answers =
            [Item::inert(Label::KeepFile).key('n'), Item::doing(say!(Overwrite), act).key('y')];
        self.pick(Picker::new(Label::Overwriting, answers).saying(question))
    }

    pub(super) fn remember(&self, path: &Path) {
        // The list is a convenience, and no reason to bother somebody whose home is read-only.
        let _ = self.state.add_recent(path);
    }
}
