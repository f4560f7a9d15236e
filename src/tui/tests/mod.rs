//! The interface, driven by keys and read off the screen, without a terminal.

mod by_hand;
mod config;
mod consent;
mod editing;
mod experiments;
mod files;
mod graphs;
mod help;
mod programs;
mod random;
mod records;
mod saved;
mod screens;
mod states;
mod travel;
mod views;

use std::fs;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, Instant};

use crossterm::event::KeyCode;
use itertools::Itertools;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;
use tempfile::TempDir;

use super::app::App;
use super::environment::{Environment, Options};
use super::keys::Key;
use super::panels;
use super::scenario::ScenarioTab;
use super::work::Pace;
use crate::Library;

/// Every message takes a second, and all vote yes.
const COMMIT: &str = r#"Scenario(
    version: 1,
    title: "A commit",
    notes: "P2 asks, and P1 is down when the decision comes.",
    prefs: {
        "sim.seconds": 10, // long enough
        "message.sendingtime.min": 1000,
        "message.sendingtime.max": 1000,
        "two-phase-commit.yes_prob": 100,
    },
    events: [
        (at: Global(0), on: [2], action: Activate("two-phase-commit", Server)),
        (at: Global(0), on: [1, 3], action: Activate("two-phase-commit", Client)),
        (at: Global(0), on: [2], action: Start("two-phase-commit")),
        (at: Global(2500), on: [1], action: Crash),
        (at: Global(4000), on: [1], action: Recover),
    ],
)
"#;

const AVERAGE: &str = "# Averaging
#
# All values meet in the middle.
SIZE 200
network.size SIZE
simulation.cycles 10
protocol.all OracleIdleProtocol
protocol.avg AverageFunction
protocol.avg.linkable all
init.values LinearDistribution
init.values.protocol avg
init.values.max 100
control.avg AverageObserver
control.avg.protocol avg
";

/// A user at the keyboard, with a home folder of their own.
struct User {
    app: App,
    home: Rc<TempDir>,
}

/// A user who has opened a bundled example, with `--set` for each of `values`.
fn example(name: &str, values: &[&str]) -> User {
    let set = values.iter().map(ToString::to_string).collect();
    User::start(&home(&[]), &[name], Options { set, ..Options::default() })
}

/// A home folder that holds these files.
fn home(files: &[(&str, &str)]) -> Rc<TempDir> {
    let home = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(home.path().join(name), text).unwrap());
    Rc::new(home)
}

impl User {
    /// Starts the program on those of `names` that are in `home`, and else on examples.
    fn start(home: &Rc<TempDir>, names: &[&str], mut options: Options) -> Self {
        for name in names {
            let path = Some(home.path().join(name)).filter(|path| path.exists());
            options.files.push(path.map_or(name.to_string(), |path| path.display().to_string()));
        }
        let environment = Environment {
            ascii: options.ascii,
            ascii_text: options.ascii,
            config_file: Some(home.path().join("config.ron")),
            state_folder: Some(home.path().join("state")),
            ..Environment::default()
        };
        let app = App::new(&Library::default(), environment, &options).unwrap();
        let mut user = Self { app, home: home.clone() };
        user.wait(0);
        user
    }

    fn open(home: &Rc<TempDir>, names: &[&str]) -> Self {
        Self::start(home, names, Options::default())
    }

    fn with_file(name: &str, text: &str) -> Self {
        Self::open(&home(&[(name, text)]), &[name])
    }

    fn with_commit() -> Self {
        Self::with_file("commit.ron", COMMIT)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Presses keys by their names. A word after `'` is typed, with `_` for a space and `~` for
    /// the home folder. One after `?` is a command that is run from help.
    fn keys(&mut self, keys: &str) -> &mut Self {
        for word in keys.split_whitespace() {
            if let Some(name) = word.strip_prefix('?').filter(|name| !name.is_empty()) {
                self.frame(80, 24);
                self.keys(&format!("? / '{name} enter"));
                continue;
            }
            let presses: Vec<Key> = match word.strip_prefix('\'') {
                Some(text) => {
                    let text =
                        text.replace('_', " ").replace('~', self.home.path().to_str().unwrap());
                    text.chars().map(|letter| KeyCode::Char(letter).into()).collect()
                }
                None => vec![word.parse().unwrap()],
            };
            presses.into_iter().for_each(|key| self.app.press(key));
            self.wait(0);
        }
        self
    }

    /// Lets `millis` of real time pass, and all the work that they bring be done.
    fn wait(&mut self, millis: u64) -> &mut Self {
        let mut passed = Duration::from_millis(millis);
        let forever = Instant::now() + Duration::from_secs(3600);
        while self.app.tick(std::mem::take(&mut passed), forever) == Pace::Busy
            || !self.app.exports.is_empty()
            || self.app.waits_for_program()
        {}
        self
    }

    fn frame(&mut self, width: u16, height: u16) -> Buffer {
        let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        terminal.draw(|frame| panels::draw(&mut self.app, frame)).unwrap().buffer.clone()
    }

    fn screen(&mut self, width: u16, height: u16) -> String {
        let frame = self.frame(width, height);
        let rows = frame.content.chunks(width.max(1).into());
        rows.map(|row| row.iter().map(|cell| cell.symbol()).join("").trim_end().to_owned())
            .join("\n")
    }

    #[track_caller]
    fn sees(&mut self, text: &str) -> &mut Self {
        let screen = self.screen(110, 30);
        assert!(screen.contains(text), "no {text:?} in\n{screen}");
        self
    }

    #[track_caller]
    fn misses(&mut self, text: &str) -> &mut Self {
        let screen = self.screen(110, 30);
        assert!(!screen.contains(text), "{text:?} in\n{screen}");
        self
    }

    fn scenario_tab(&mut self) -> &mut ScenarioTab {
        self.app.scenario_tab().unwrap()
    }

    /// The events of the scenario, in short.
    fn events(&mut self) -> Vec<String> {
        let events = self.scenario_tab().scenario().events.iter();
        events.map(|event| format!("{:?} {:?} {}", event.at, event.on, event.action)).collect()
    }
}
