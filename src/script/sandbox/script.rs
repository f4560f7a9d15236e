//! A user's file, and places in it.

use std::sync::{Arc, LazyLock};

use mlua::chunk::ChunkMode;
use mlua::{Function, Lua};
use regex::Regex;

use super::{Limits, explain, is_word};
use crate::text::printable;

/// Lua knows the scripts of a sandbox as `script0`, `script1` and so on. A file's own name could
/// reach the trace through `pcall`, and a run would change when its files are moved.
const CHUNK: &str = "script";
const MAX_EXCERPT_CHARS: usize = 1000;
/// What people bring from other languages, and Lua's way of saying it.
const HABITS: [(&str, &str); 8] = [
    ("!=", "~="),
    ("&&", "and"),
    ("||", "or"),
    ("+=", "x = x + 1"),
    ("++", "x = x + 1"),
    ("-=", "x = x - 1"),
    ("[]", "{}"),
    ("elif ", "elseif"),
];

/// A user's file, compiled.
pub(crate) struct Script {
    name: String,
    text: String,
    compiled: Vec<u8>,
}

/// A line in one of a sandbox's scripts.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub(super) script: usize,
    line: u32,
}

impl Script {
    /// `name` is the file's name in messages, and `number` its place among a sandbox's scripts.
    pub fn compile(name: &str, text: &str, number: usize) -> Result<Arc<Self>, String> {
        let mut script = Self { name: name.into(), text: text.into(), compiled: Vec::new() };
        // Each run of the chunk gets its globals as an argument. The lines keep their numbers.
        let comment = if text.starts_with("#!") { "--" } else { "" };
        let source = format!("local _ENV = ...; {comment}{text}");
        let (lua, limits) = (Lua::new(), Limits::default());
        let chunk = lua.load(source).set_name(format!("={CHUNK}{number}"));
        let compiled = (lua.set_memory_limit(limits.bytes()))
            .and_then(|_| chunk.set_mode(ChunkMode::Text).into_function());
        let failed = |error| {
            let message = explain(&error, limits);
            let (place, reason) = Place::split_off(&message);
            script.locate(place, reason) + &script.foreign_habit(place).unwrap_or_default()
        };
        script.compiled = compiled.map_err(failed)?.dump(false);
        Ok(Arc::new(script))
    }

    pub(super) fn load(&self, lua: &Lua) -> mlua::Result<Function> {
        lua.load(&self.compiled).set_mode(ChunkMode::Binary).into_function()
    }

    /// `file:line: reason`.
    pub fn locate(&self, place: Option<Place>, reason: &str) -> String {
        let line = place.map(|place| format!(":{}", place.line)).unwrap_or_default();
        format!("{}{line}: {}", printable(&self.name), excerpt(reason))
    }

    fn line(&self, place: Place) -> Option<&str> {
        self.text.lines().nth((place.line as usize).saturating_sub(1))
    }

    /// The end of a syntax error, if its line has something from another language.
    fn foreign_habit(&self, place: Option<Place>) -> Option<String> {
        let code = self.line(place?)?.split("--").next()?;
        let (habit, lua) = HABITS.iter().find(|(habit, _)| code.contains(habit))?;
        Some(format!("; for `{}` Lua has `{lua}`", habit.trim_end()))
    }

    /// Whether a function that begins on this line has a colon in its name, and so takes `self`.
    pub(super) fn defines_method(&self, place: Place) -> bool {
        let line = self.line(place);
        let name =
            line.and_then(|line| line.trim_start().strip_prefix("function ")?.split_once('('));
        name.is_some_and(|(name, _)| name.contains(':'))
    }

    /// The words of the code, among which a misspelt local variable is sought.
    pub(super) fn words(&self) -> impl Iterator<Item = &str> {
        let code = self.text.lines().filter_map(|line| line.split("--").next());
        let words = code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'));
        words.filter(|word| is_word(word))
    }
}

impl Place {
    /// `None` unless `chunk` is a script.
    pub(super) fn new(chunk: &str, line: u32) -> Option<Self> {
        Some(Self { script: chunk.strip_prefix(CHUNK)?.parse().ok()?, line })
    }

    /// Parts an error's reason from the places that Lua has put before it. The last is innermost.
    pub(super) fn split_off(message: &str) -> (Option<Self>, &str) {
        static PLACES: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(&format!(r"^(?:({CHUNK}\d+):(\d+): |builtin:\d+: )*"))
                .expect("a valid regex")
        });
        let found = PLACES.captures(message).expect("it matches the empty text");
        let place = || Self::new(found.get(1)?.as_str(), found.get(2)?.as_str().parse().ok()?);
        (place(), &message[found[0].len()..])
    }
}

/// A script's own words, made fit for a message.
pub(crate) fn excerpt(text: &str) -> String {
    printable(&text.chars().take(MAX_EXCERPT_CHARS).collect::<String>()).into_owned()
}
