//! Reading a scenario and its scripts while the keys work, and asking whether a program may run.

use std::sync::Arc;
use std::time::Duration;

use crate::files::folder_of;
use crate::scenario::Document;
use crate::tui::app::{App, Content, Item, Loading, Picker, Read, Then, then};
use crate::tui::command::Command;
use crate::tui::labels::{Label, Outcome, say};
use crate::tui::scenario::Watch;
use crate::tui::task::Task;
use crate::tui::work::Pace;

/// How long a file on the command line may hold up the first frame, so that its error is printed.
const FIRST_PATIENCE: Duration = Duration::from_secs(2);

impl App {
    /// Hands what `read` gives to `then`: at once, or later if a script takes long.
    pub fn load(&mut self, subject: String, read: Read, then: Then<Outcome<Document>>) -> Outcome {
        self.loadings.retain(|older| older.subject != subject);
        let its = read.clone();
        let task = Task::start(move |_| its().map_err(|why| why.to_string()))?;
        let loading = Loading { subject, task, read, then };
        let patience = if self.is_starting { FIRST_PATIENCE } else { Duration::ZERO };
        match loading.task.wait(patience) {
            Some(outcome) => return self.finish_loading(loading, outcome),
            None => self.loadings.push(loading),
        }
        Ok(())
    }

    pub fn watch_loadings(&mut self) -> Pace {
        // A popup belongs to the current tab, so no other tab may come up beneath it.
        let mut all = self.loadings.iter().enumerate().filter(|_| self.popups.is_empty());
        if let Some((nth, outcome)) = all.find_map(|(nth, it)| Some((nth, it.task.outcome()?))) {
            let loading = self.loadings.remove(nth);
            self.finish_loading(loading, outcome).unwrap_or_else(|why| self.warn(why));
        }
        if self.loadings.is_empty() { Pace::Idle } else { Pace::Frames }
    }

    /// If it has failed for want of consent to a program, asks, and begins again.
    fn finish_loading(&mut self, loading: Loading, outcome: Outcome<Document>) -> Outcome {
        let Loading { subject, read, then, .. } = loading;
        let trust = self.library.protocols.trust.clone();
        let refused = outcome.as_ref().err().and_then(|_| trust.take_refused());
        let Some(program) = refused.filter(|_| !self.is_starting) else {
            return then(self, outcome);
        };
        let folder = folder_of(&program).to_owned();
        let name = program.file_name().unwrap_or_default();
        let question = say!(IsProgram, name.display(), folder.display());
        let agree = move |app: &mut App| {
            trust.grant(&folder);
            app.load(subject.clone(), read.clone(), then.clone())
        };
        let answers =
            [Item::inert(Label::Distrust).key('n'), Item::new(Label::Trust, agree).key('y')];
        self.pick(Picker::new(Label::Consent, answers).saying(question))
    }

    /// Files are looked at only after a key, so that an idle program never wakes.
    pub(super) fn has_new_scripts(&mut self) -> bool {
        self.popups.is_empty()
            && self.request.is_none()
            && self.scenario_tab().is_ok_and(|tab| tab.watch.has_changed())
    }

    /// Loads the current scenario's scripts again, replays with them, and goes on with `command`.
    pub(super) fn reload(&mut self, command: Option<Command>) -> Outcome {
        let (id, old) = (self.tab().id, self.scenario_tab()?.document().clone());
        if old.scenario.script_files().next().is_none() && old.scenario.graph_path().is_none() {
            return Err(say!(NoScripts));
        }
        self.scenario_tab()?.watch = Watch::new(&old, false);
        let read = move || {
            let mut document = old.clone();
            document.reload_scripts().map(|()| document)
        };
        let adopt = then(move |app, outcome: Outcome<Document>| {
            let tab = app.tabs.iter_mut().find(|tab| tab.id == id);
            let Some(Content::Scenario(tab)) = tab.map(|tab| &mut tab.content) else {
                return Ok(());
            };
            if let Err(why) = outcome.and_then(|document| tab.adopt_scripts(document)) {
                tab.watch.error = Some(why);
                return Ok(());
            }
            tab.postponed = command.filter(|command| command.is_travel());
            // What the key itself has to say comes first: a save may have failed.
            if app.notice.is_none() {
                app.tell(say!(Reloaded));
            }
            let question = command.filter(|command| !command.is_travel() && app.tab().id == id);
            question.map_or(Ok(()), |command| app.obey(command))
        });
        self.load(format!("tab {id}"), Arc::new(read), adopt)
    }
}
