//! A scenario in a tab. Whatever the user does to its run is an edit of the scenario.

mod choose;
mod commands;
mod edit;
mod links;
mod panes;
mod play;
mod prefs;
mod probe;
mod processes;
mod run;
mod select;
mod show;
mod steer;
mod table;
mod watch;

use std::path::Path;
use std::time::{Duration, Instant};

pub use self::panes::{Pane, Panes, TablePlace};
use self::probe::Probe;
pub use self::run::Run;
use self::run::Zoom;
pub use self::show::Show;
pub use self::watch::Watch;
use super::command::Command;
use super::labels::{Outcome, say};
use super::log::Log;
use super::state::{Draft, fingerprint};
use super::undo::Versions;
use super::work::{Changes, Pace, Pref, Work, tab_name};
use crate::export::{Figure, Shown};
use crate::history::full_name_of;
use crate::lanes::{Pid, Scenario, Setup, Time, Violation};
use crate::scenario::{self, Document};

pub struct ScenarioTab {
    document: Document,
    /// The document's scenario, checked.
    pub setup: Setup,
    /// The name of a scenario that was derived from the document's file, and is not to replace it.
    alias: Option<String>,
    changes: Changes,
    versions: Versions<Scenario>,
    pub watch: Watch,
    /// The key that has set off a reload, until the replay has caught up.
    pub postponed: Option<Command>,
    /// What was broken before the scripts were reloaded.
    former_violation: Option<Violation>,
    /// While it is not on screen, the MiB that the other tabs leave for its trace.
    room: Option<u64>,

    pub run: Run,
    pub log: Log,
    pub probe: Probe,
    pub waits_for_program: bool,
    is_playing: bool,
    /// The simulated milliseconds that playing has yet to cover.
    owed: f64,

    pub panes: Panes,
    /// What the scenario has last asked for.
    show: Show,
    /// The selected row in the list of what is due.
    next_row: Option<usize>,
    pub table: TablePlace,
    /// Whether to explain the violation that the cursor arrives at, if there is one.
    explains: bool,
    /// Whether the diagram keeps the cursor in view.
    pub follows: bool,
    pub shows_clock_errors: bool,
    /// While the inspector is open, how far it is scrolled.
    pub inspector: Option<usize>,
}

impl ScenarioTab {
    pub fn new(document: Document) -> Outcome<Self> {
        let setup = document.setup().map_err(|error| error.to_string())?;
        let mut tab = Self::checked(document, setup);
        tab.note_edit();
        Ok(tab)
    }

    fn checked(document: Document, setup: Setup) -> Self {
        Self {
            alias: None,
            changes: Changes::default(),
            run: Run::new(&setup),
            watch: Watch::new(&document, true),
            postponed: None,
            former_violation: None,
            room: None,
            document,
            setup,
            versions: Versions::NONE,
            log: Log::default(),
            probe: Probe::default(),
            waits_for_program: false,
            is_playing: false,
            owed: 0.0,
            panes: Panes::default(),
            show: Show::default(),
            next_row: None,
            table: TablePlace::default(),
            explains: false,
            follows: true,
            shows_clock_errors: false,
            inspector: None,
        }
    }

    pub fn open(document: Document, at: Option<Time>) -> Outcome<Self> {
        // What the command line says can be said again, so quitting loses nothing.
        let mut tab = Self { changes: Changes::default(), ..Self::new(document)? };
        if at.is_some() || tab.setup.view().opens_at_violation {
            tab.open_at(at);
        }
        Ok(tab)
    }

    pub fn recover(document: Document, name: &str) -> Outcome<Self> {
        let tab = Self::new(document)?;
        Ok(Self { alias: Some(name.to_owned()).filter(|name| *name != tab.name()), ..tab })
    }

    /// Another scenario with this one's scripts and comments.
    pub fn derive(&self, suffix: &str, scenario: Scenario) -> Outcome<Self> {
        let mut document = self.document.clone();
        document.scenario = scenario;
        Ok(Self { alias: Some(format!("{}-{suffix}", self.name())), ..Self::new(document)? })
    }

    pub fn shown(&self, ascii: bool, figure: Figure) -> Shown {
        Shown {
            setup: self.setup.clone(),
            view: self.run.view.clone(),
            is_zoomed: !self.follows || self.run.zoom == Zoom::ByUser,
            ascii,
            filter: self.log.filter().cloned(),
            causes_of: self.run.causes.as_ref().map(|causes| causes.origin),
            figure,
        }
    }

    pub fn duplicate(&self) -> Self {
        let mut copy = Self::checked(self.document.clone(), self.setup.clone());
        (copy.alias, copy.changes, copy.watch) =
            (self.alias.clone(), self.changes, self.watch.clone());
        copy.go_to(self.run.aim());
        copy
    }

    /// What a list calls a process.
    pub fn name_of(&self, pid: Pid) -> String {
        full_name_of(&self.setup, pid)
    }

    pub fn document(&self) -> &Document {
        &self.document
    }

    pub fn scenario(&self) -> &Scenario {
        &self.document.scenario
    }
}

impl Work for ScenarioTab {
    fn tick(&mut self, passed: Duration, deadline: Instant) -> Outcome<Pace> {
        self.advance(passed, deadline)
    }

    fn obey(&mut self, command: Command) -> Outcome<Option<String>> {
        match command {
            Command::Undo | Command::Redo => self.go_to_version(command.way()).map(Some),
            _ => self.handle(command),
        }
    }

    fn is_playing(&self) -> bool {
        self.is_playing
    }

    fn status(&self) -> String {
        let (settings, now) = (self.setup.view(), self.run.cursor().time);
        let repeat = if settings.periodic { format!("  {}", say!(Repeats)) } else { String::new() };
        let (seconds, seed) =
            (self.setup.settings().end().0 / 1000, say!(SeedIs, self.scenario().seed));
        format!("{now} / {seconds}s  {}x  {seed}{repeat}", settings.speed)
    }

    fn notes(&self) -> (String, String) {
        (self.scenario().title.clone(), self.scenario().notes.clone())
    }

    fn log(&mut self) -> &mut Log {
        &mut self.log
    }

    fn prefs(&self, owner: Option<Pid>) -> Vec<Pref> {
        self.pref_rows(owner)
    }

    fn set_pref(&mut self, owner: Option<Pid>, key: &str, text: Option<&str>) -> Outcome {
        self.assign(owner, key, text)
    }

    fn name(&self) -> String {
        self.alias.clone().unwrap_or_else(|| tab_name(self.document.source()))
    }

    fn path(&self) -> Option<&Path> {
        self.document.path().filter(|_| self.alias.is_none())
    }

    fn save(&mut self, path: &Path, overwrite: bool) -> Result<(), scenario::Error> {
        if self.alias.is_some() && !overwrite && path.exists() {
            return Err(scenario::Error::Exists(path.into()));
        }
        let old = self.document.clone();
        self.document.save_as(path, overwrite)?;
        // Undo must not bring back a path from the old folder. Saving has shown that this works.
        self.versions.all_mut().for_each(|version| drop(old.move_paths(version, path)));
        self.alias = None;
        self.watch.follow(&self.document);
        self.note_edit();
        Ok(())
    }

    fn changes(&self) -> Changes {
        self.changes
    }

    fn draft(&self) -> Draft {
        let (origin, bytes) = (self.document.original(), self.document.text().into_bytes());
        let base = self.document.source().map(fingerprint);
        Draft { origin, name: self.name(), is_experiment: false, base, bytes }
    }
}
