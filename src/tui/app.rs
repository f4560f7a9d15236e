//! The whole state of the interface.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::command::{Command, Scope};
use super::config::Config;
use super::environment::{Environment, Options};
use super::labels::{Label, Outcome, say};
use super::scenario::ScenarioTab;
use super::state::State;
use super::task::Task;
use super::work::{Pace, Work};
use super::{popup, tab};
use crate::Library;
use crate::export::{self, Figure};
use crate::scenario::{Document, Error, Source};

/// What a tab in the background keeps of its trace in any case.
const LEAST_TRACE_MIB: u64 = 8;

pub type Popup = popup::Popup<App>;
pub type Picker = popup::Picker<App>;
pub type Item = popup::Item<App>;
pub type Prompt = popup::Prompt<App>;
pub type Then<T> = popup::Then<App, T>;
pub type Tab = tab::Tab<App>;
pub type Content = tab::Content<App>;
pub type Read = Arc<dyn Fn() -> Result<Document, Error> + Send + Sync>;

pub fn then<T>(act: impl Fn(&mut App, T) -> Outcome + 'static) -> Then<T> {
    std::rc::Rc::new(act)
}

/// What only the loop can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    Quit,
    Suspend,
    Redraw,
}

/// A message at the bottom of the screen, until the next key.
pub struct Notice {
    pub text: String,
    pub is_error: bool,
}

/// A scenario that is being read, which starts its programs, and what is to be done with it.
pub struct Loading {
    /// A later one with the same subject takes its place.
    pub subject: String,
    pub task: Task<Outcome<Document>>,
    pub read: Read,
    pub then: Then<Outcome<Document>>,
}

pub struct App {
    pub library: Library,
    pub environment: Environment,
    pub config: Config,
    pub state: State,
    /// Never empty.
    pub tabs: Vec<Tab>,
    pub current: usize,
    /// The last one has the keyboard. They all belong to the current tab.
    pub popups: Vec<Popup>,
    pub notice: Option<Notice>,
    pub request: Option<Request>,
    /// One that is cancelled leaves an old file as it was.
    pub exports: Vec<Task<(PathBuf, io::Result<export::Outcome>)>>,
    pub loadings: Vec<Loading>,
    /// The files of the command line are being opened, and there is no screen yet.
    pub is_starting: bool,
    /// The choices for a drawing, which last from one export to the next.
    pub figure: Figure,
    /// The user has asked to quit while an export was under way.
    pub is_leaving: bool,
    /// `--trust` holds for every config that is opened or restored.
    pub trust: bool,
    has_warned_of_backup: bool,
}

impl App {
    pub fn new(library: &Library, environment: Environment, options: &Options) -> Outcome<Self> {
        let (config, warning) = Config::load(&environment);
        let notice = warning.map(|text| Notice { text, is_error: true });
        let mut app = Self {
            library: library.clone(),
            state: State(environment.state_folder.clone()),
            environment,
            config,
            tabs: Vec::new(),
            current: 0,
            popups: Vec::new(),
            notice,
            request: None,
            exports: Vec::new(),
            loadings: Vec::new(),
            is_starting: true,
            figure: Figure::default(),
            is_leaving: false,
            trust: options.trust,
            has_warned_of_backup: false,
        };
        app.library.protocols.trust.all |= options.trust;

        for name in &options.files {
            app.open(&Source::find(name).map_err(|error| error.to_string())?, options)?;
        }
        if app.tabs.is_empty() {
            app.open_start_screen();
        }
        (app.current, app.is_starting) = (0, false);
        app.offer_recovery();
        Ok(app)
    }

    /// Lets `passed` go by in every tab, working no longer than until `deadline`.
    pub fn tick(&mut self, passed: Duration, deadline: Instant) -> Pace {
        let mut pace = self.watch_check().max(self.watch_exports()).max(self.watch_loadings());
        self.share_memory();
        // The tab on screen gets the first go at the time there is.
        for index in (self.current..self.tabs.len()).chain(0..self.current) {
            let Some(work) = self.tabs[index].work_mut() else { continue };
            match work.tick(passed, deadline) {
                Ok(own) => pace = pace.max(own),
                Err(news) => {
                    self.warn(news);
                    pace = pace.max(Pace::Frames);
                }
            }
        }
        self.back_up();
        if self.share_memory() { Pace::Busy } else { pace }
    }

    /// The limit on the trace holds for all tabs together. The one on screen is served first.
    /// Says whether a share has changed.
    fn share_memory(&mut self) -> bool {
        let (before, after) = self.tabs.split_at_mut(self.current);
        let (mut used, mut has_changed) = (0, false);
        for (nth, tab) in after.iter_mut().chain(before.iter_mut().rev()).enumerate() {
            let Content::Scenario(tab) = &mut tab.content else { continue };
            let room = tab.setup.view().max_trace_mib.saturating_sub(used).max(LEAST_TRACE_MIB);
            has_changed |= tab.set_room((nth > 0).then_some(room));
            used += room.min(tab.run.history.bytes() as u64 >> 20);
        }
        has_changed
    }

    fn back_up(&mut self) {
        let failure = self.tabs.iter_mut().filter_map(|tab| tab.back_up(&self.state).err()).last();
        if let Some(why) = failure.filter(|_| !self.has_warned_of_backup) {
            self.has_warned_of_backup = true;
            self.warn(say!(NoBackup, why));
        }
    }

    /// Whether a file or the current tab is held up by a program.
    pub fn waits_for_program(&self) -> bool {
        !self.loadings.is_empty() || self.tab().scenario().is_some_and(|tab| tab.waits_for_program)
    }

    /// What has the keyboard.
    pub fn scope(&self) -> Scope {
        self.popups.last().map_or_else(|| self.tab().scope(), Popup::scope)
    }

    pub fn tab(&self) -> &Tab {
        &self.tabs[self.current]
    }

    pub fn tab_mut(&mut self) -> &mut Tab {
        &mut self.tabs[self.current]
    }

    /// The current tab's scenario or experiment.
    pub fn work(&mut self) -> Outcome<&mut dyn Work> {
        self.tab_mut().work_mut().ok_or_else(|| say!(NothingOpen))
    }

    /// The current tab's scenario.
    pub fn scenario_tab(&mut self) -> Outcome<&mut ScenarioTab> {
        match &mut self.tab_mut().content {
            Content::Scenario(tab) => Ok(tab),
            _ => Err(say!(OnlyScenarios)),
        }
    }

    /// Shows `content` in a new tab, or in place of the start screen that it was chosen from.
    pub fn add_tab(&mut self, content: Content) {
        if self.tabs.get(self.current).is_none_or(|tab| tab.work().is_some()) {
            self.current = self.tabs.len();
            self.tabs.push(Tab::new(content));
        } else {
            *self.tab_mut() = Tab::new(content);
        }
    }

    pub fn pick(&mut self, picker: Picker) -> Outcome {
        if picker.items.is_empty() {
            return Err(Label::NothingToChoose.to_string());
        }
        self.popups.push(Popup::Picker(picker));
        Ok(())
    }

    pub fn ask(&mut self, prompt: Prompt) -> Outcome {
        self.popups.push(Popup::Prompt(prompt));
        Ok(())
    }

    pub fn tell(&mut self, text: String) {
        self.notice = Some(Notice { text, is_error: false });
    }

    pub fn warn(&mut self, text: String) {
        let earlier = self.notice.take().filter(|earlier| earlier.is_error);
        let text = earlier.map_or(String::new(), |earlier| earlier.text + "\n") + &text;
        self.notice = Some(Notice { text, is_error: true });
    }

    /// The key of `command`, for a text that mentions it.
    pub fn key(&self, command: Command) -> String {
        self.config.keymap.name(command)
    }
}
