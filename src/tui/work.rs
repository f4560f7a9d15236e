//! What scenarios and experiments have in common.

use std::path::Path;
use std::time::{Duration, Instant};

use super::command::Command;
use super::labels::{Outcome, say};
use super::log::Log;
use super::state::Draft;
use crate::lanes::Pid;
use crate::prefs::{Value, Var};
use crate::scenario::{self, Source};

/// When the loop should come back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pace {
    /// At the next key.
    Idle,
    /// At the next frame.
    Frames,
    /// At once.
    Busy,
}

/// A line of the prefs table.
pub struct Pref {
    pub var: Var,
    /// The value in effect, as one would type it.
    pub value: String,
    /// The value that a reset goes back to.
    pub default: String,
    pub is_set: bool,
    /// The processes that have their own value instead.
    pub overridden_by: Vec<Pid>,
}

impl Pref {
    /// The line for `var`, whose value is `own` if that is set.
    pub fn new(var: Var, own: Option<&Value>) -> Self {
        let (value, default) = (own.unwrap_or(&var.default).to_string(), var.default.to_string());
        Self { var, value, default, is_set: own.is_some(), overridden_by: Vec::new() }
    }
}

/// Whether there is unsaved work, and whether that has changed since it was last backed up.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Changes {
    pub are_unsaved: bool,
    revision: u64,
}

impl Changes {
    /// Notes an edit or a save.
    pub fn note(&mut self, are_unsaved: bool) {
        *self = Self { are_unsaved, revision: self.revision + 1 };
    }
}

/// Something that can be played, edited and saved.
pub trait Work {
    /// Lets `passed` go by, working until `deadline` at most. `Err` is news for the user.
    fn tick(&mut self, passed: Duration, deadline: Instant) -> Outcome<Pace>;

    /// Obeys a command that needs no question. `Ok` may hold a word of confirmation.
    fn obey(&mut self, command: Command) -> Outcome<Option<String>>;

    fn is_playing(&self) -> bool;

    /// Where the run stands, for the top bar.
    fn status(&self) -> String;

    /// The title and the notes.
    fn notes(&self) -> (String, String);

    fn log(&mut self) -> &mut Log;

    /// The variables of `owner`, or with none those of the whole run.
    fn prefs(&self, owner: Option<Pid>) -> Vec<Pref>;

    /// Sets a variable to what the user has typed, or with `None` back to its default.
    fn set_pref(&mut self, owner: Option<Pid>, key: &str, text: Option<&str>) -> Outcome;

    /// The name on its tab.
    fn name(&self) -> String;

    /// The file that it is saved to, if it has one yet.
    fn path(&self) -> Option<&Path>;

    /// Without `overwrite`, it replaces nothing but what it last read or wrote.
    fn save(&mut self, path: &Path, overwrite: bool) -> Result<(), scenario::Error>;

    fn changes(&self) -> Changes;

    fn draft(&self) -> Draft;
}

/// The name of a tab that shows `source`.
pub fn tab_name(source: Option<&Source>) -> String {
    let stem = source.and_then(|source| source.path().file_stem());
    stem.map_or_else(|| say!(Untitled), |stem| stem.display().to_string())
}

/// The next faster or slower of the speeds 1, 2, 5, 10 and so on, both ways.
pub fn next_speed(speed: f64, faster: bool) -> f64 {
    let thousandths = |nth: u32| [1, 2, 5][nth as usize % 3] * 10_i64.pow(nth / 3);
    let mut speeds = (0..30).map(|nth| thousandths(nth) as f64 / 1000.0);
    if faster { speeds.find(|it| *it > speed) } else { speeds.rfind(|it| *it < speed) }
        .unwrap_or(speed)
}
