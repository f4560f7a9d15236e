//! A tab, and its recovery file. `A` is what the start screen's choices act on.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::command::Scope;
use super::experiment::ExperimentTab;
use super::labels::say;
use super::popup::Picker;
use super::scenario::ScenarioTab;
use super::state::{Backup, State};
use super::work::{Changes, Work};

pub enum Content<A> {
    Start(Box<Picker<A>>),
    Scenario(Box<ScenarioTab>),
    Experiment(Box<ExperimentTab>),
}

pub struct Tab<A> {
    /// Unlike its place, this stays.
    pub id: u64,
    pub content: Content<A>,
    pub backup: Option<Backup>,
    /// What the recovery file was last brought up to.
    backed_up: Option<Changes>,
}

impl<A> Tab<A> {
    pub fn new(content: Content<A>) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self { id: COUNT.fetch_add(1, Relaxed), content, backup: None, backed_up: None }
    }

    pub fn work(&self) -> Option<&dyn Work> {
        match &self.content {
            Content::Start(_) => None,
            Content::Scenario(tab) => Some(&**tab),
            Content::Experiment(tab) => Some(&**tab),
        }
    }

    pub fn work_mut(&mut self) -> Option<&mut dyn Work> {
        match &mut self.content {
            Content::Start(_) => None,
            Content::Scenario(tab) => Some(&mut **tab),
            Content::Experiment(tab) => Some(&mut **tab),
        }
    }

    pub fn scenario(&self) -> Option<&ScenarioTab> {
        if let Content::Scenario(tab) = &self.content { Some(tab) } else { None }
    }

    /// The same again, for another tab.
    pub fn duplicate(&self) -> Option<Content<A>> {
        match &self.content {
            Content::Start(_) => None,
            Content::Scenario(tab) => Some(Content::Scenario(Box::new(tab.duplicate()))),
            Content::Experiment(tab) => Some(Content::Experiment(Box::new(tab.duplicate()))),
        }
    }

    pub fn scope(&self) -> Scope {
        match self.content {
            Content::Start(_) => Scope::START,
            Content::Scenario(_) => Scope::LANES,
            Content::Experiment(_) => Scope::CHARTS,
        }
    }

    pub fn name(&self) -> String {
        self.work().map_or_else(|| say!(StartTab), Work::name)
    }

    pub fn is_modified(&self) -> bool {
        self.work().is_some_and(|work| work.changes().are_unsaved)
    }

    /// Keeps a recovery file for as long as there are unsaved changes.
    pub fn back_up(&mut self, state: &State) -> std::io::Result<()> {
        let changes = self.work().map(Work::changes);
        if std::mem::replace(&mut self.backed_up, changes) == changes {
            return Ok(());
        }
        match self.work().filter(|_| self.is_modified()) {
            Some(work) => self.backup = Some(state.back_up(&work.draft(), self.backup.as_ref())?),
            None => self.discard_backup(),
        }
        Ok(())
    }

    pub fn discard_backup(&mut self) {
        if let Some(backup) = self.backup.take() {
            backup.discard();
        }
    }
}
