//! Opening and closing tabs: the start screen, recovered work, and quitting.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;

use super::paths;
use crate::files;
use crate::scenario::{Document, Kind, Source};
use crate::tui::app::{App, Content, Item, Picker, Popup, Request, Tab, then};
use crate::tui::command::Command;
use crate::tui::environment::Options;
use crate::tui::experiment::ExperimentTab;
use crate::tui::labels::{Label, Outcome, say};
use crate::tui::scenario::ScenarioTab;
use crate::tui::state::{Backup, Draft};
use crate::tui::work::Work;

impl App {
    pub fn open(&mut self, source: &Source, options: &Options) -> Outcome {
        if let Some(twin) = self.twin_of(source).filter(|twin| self.tabs[*twin].is_modified()) {
            self.current = twin;
            self.tell(say!(AlreadyOpen));
            return Ok(());
        }
        if source.kind() == Kind::Experiment {
            let tab = ExperimentTab::open(source.clone(), &self.library.components, options)?;
            let warnings = tab.experiment.warnings();
            self.put_opened(source, Content::Experiment(Box::new(tab)), warnings);
            return Ok(());
        }
        let (file, registry) = (source.clone(), self.library.protocols.clone());
        let (source, Options { seed, set, at, .. }) = (source.clone(), options.clone());
        let subject = source.to_string();
        let show = move |app: &mut App, outcome: Outcome<Document>| {
            let document = outcome?;
            let warnings = document.warnings().to_vec();
            let tab = ScenarioTab::open(document, at)?;
            app.put_opened(&source, Content::Scenario(Box::new(tab)), warnings);
            Ok(())
        };
        self.load(subject, Arc::new(move || file.document_with(seed, &set, &registry)), then(show))
    }

    fn put_opened(&mut self, source: &Source, content: Content, warnings: Vec<String>) {
        let twin = self.twin_of(source).filter(|twin| !self.tabs[*twin].is_modified());
        self.put_tab(content, twin);
        warnings.into_iter().for_each(|warning| self.warn(warning));
        if let Some(path) = source.on_disk() {
            self.remember(path);
        }
    }

    fn twin_of(&self, source: &Source) -> Option<usize> {
        self.tab_of(source.on_disk()?)
    }

    /// The tab that is saved to the file at `path`.
    pub(super) fn tab_of(&self, path: &Path) -> Option<usize> {
        let is_its = |own: &Path| files::same_file(own, path);
        self.tabs.iter().position(|tab| tab.work().and_then(Work::path).is_some_and(is_its))
    }

    /// Shows `content` in place of the `twin` that has the same file, or else in a new tab.
    fn put_tab(&mut self, content: Content, twin: Option<usize>) {
        match twin {
            Some(twin) => (self.tabs[twin], self.current) = (Tab::new(content), twin),
            None => self.add_tab(content),
        }
    }

    pub(super) fn open_path(&mut self, path: &Path) -> Outcome {
        let source = path.to_str().map_or_else(|| Source::read(path), Source::find);
        let source = source.map_err(|why| why.to_string())?;
        self.open(&source, &Options { trust: self.trust, ..Options::default() })
    }

    pub(super) fn ask_to_open(&mut self) -> Outcome {
        let open = then(|app, path: PathBuf| app.open_path(&path));
        self.ask(paths::prompt(Command::Open, Path::new(""), open))
    }

    pub(super) fn close_tab(&mut self) -> Outcome {
        if !self.tab().is_modified() {
            return self.discard_tab();
        }
        let answers = [
            Item::new(Label::SaveFirst, |app| app.save(Some(Self::close_tab))).key('s'),
            Item::new(Label::CloseAnyway, Self::discard_tab).key('y'),
            Item::inert(Label::Stay).key('n'),
        ];
        self.pick(Picker::new(Command::CloseTab, answers).saying(say!(Unsaved, self.tab().name())))
    }

    fn discard_tab(&mut self) -> Outcome {
        self.tabs.remove(self.current).discard_backup();
        self.current = self.current.min(self.tabs.len().saturating_sub(1));
        if self.tabs.is_empty() {
            self.open_start_screen();
        }
        Ok(())
    }

    pub(super) fn quit(&mut self) -> Outcome {
        if !self.exports.is_empty() && !std::mem::replace(&mut self.is_leaving, true) {
            self.tell(say!(QuitAfterExport, self.key(Command::Quit)));
            return Ok(());
        }
        self.exports.clear();
        self.is_leaving = false;
        let Some(first) = self.tabs.iter().position(Tab::is_modified) else { return self.leave() };
        let title = Command::Quit.to_string();
        if matches!(self.popups.last(), Some(Popup::Picker(asked)) if asked.title == title) {
            return Ok(());
        }
        let save = move |app: &mut App| {
            app.popups.clear();
            app.current = first;
            app.save(Some(Self::quit))
        };
        let answers = [
            Item::new(Label::SaveFirst, save).key('s'),
            Item::new(Label::QuitAnyway, Self::leave).key('y'),
            Item::inert(Label::Stay).key('n'),
        ];
        let names = self.tabs.iter().filter(|tab| tab.is_modified()).map(Tab::name).join(", ");
        self.pick(Picker::new(title, answers).saying(say!(Unsaved, names)))
    }

    fn leave(&mut self) -> Outcome {
        self.tabs.iter_mut().for_each(Tab::discard_backup);
        self.request = Some(Request::Quit);
        Ok(())
    }

    /// Offers the work that an instance which has died left unsaved.
    pub fn offer_recovery(&mut self) {
        let orphans = self.state.orphans();
        if orphans.is_empty() {
            return;
        }
        let text = say!(LeftUnsaved, orphans.iter().map(|(_, draft)| &draft.name).join(", "));
        let orphans = Rc::new(RefCell::new(orphans));
        let unwanted = orphans.clone();
        let restore = move |app: &mut App| {
            for (backup, draft) in orphans.take() {
                app.restore(backup, draft).unwrap_or_else(|why| app.warn(why));
            }
            Ok(())
        };
        let discard = move |_: &mut App| {
            unwanted.take().iter().for_each(|(backup, _)| backup.discard());
            Ok(())
        };
        let answers = [
            Item::new(Label::Restore, restore).key('y'),
            Item::inert(Label::RestoreLater).key('n'),
            Item::new(Label::Discard, discard).key('d'),
        ];
        self.popups.push(Popup::Picker(Picker::new(Label::Recovery, answers).saying(text)));
    }

    fn restore(&mut self, backup: Backup, draft: Draft) -> Outcome {
        if draft.is_experiment {
            let tab = ExperimentTab::recover(&draft, &self.library.components, self.trust)?;
            self.put_restored(Content::Experiment(Box::new(tab)), Some(backup), &draft);
            return Ok(());
        }
        let (subject, backup) = (backup.path.display().to_string(), Cell::new(Some(backup)));
        let (draft, registry) = (Arc::new(draft), self.library.protocols.clone());
        let its = draft.clone();
        let show = move |app: &mut App, outcome: Outcome<Document>| {
            let tab = ScenarioTab::recover(outcome?, &its.name)?;
            app.put_restored(Content::Scenario(Box::new(tab)), backup.take(), &its);
            Ok(())
        };
        self.load(subject, Arc::new(move || draft.document(&registry)), then(show))
    }

    fn put_restored(&mut self, content: Content, backup: Option<Backup>, draft: &Draft) {
        let real = |draft: &Draft| {
            draft.origin.as_ref().map(|path| path.canonicalize().unwrap_or(path.clone()))
        };
        let is_twin = |own: Draft| own.name == draft.name && real(&own) == real(draft);
        let is_replaceable =
            |tab: &Tab| !tab.is_modified() && tab.work().map(Work::draft).is_some_and(is_twin);
        self.put_tab(content, self.tabs.iter().position(is_replaceable));
        self.tab_mut().backup = backup;
        self.tell(say!(Restored, self.key(Command::Save)));
    }
}
