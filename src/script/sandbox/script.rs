//! A user's file, and its modules.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::{Arc, Mutex};

use mlua::chunk::ChunkMode;
use mlua::{Function, Lua, LuaOptions, StdLib};

use super::data::is_word;
use super::error::explain;
use super::folder::{Folder, module_file};
use super::place::Place;
use crate::prefs::LuaLimits as Limits;
use crate::text::printable;

const MAX_EXCERPT_CHARS: usize = 1000;
/// What people bring from other languages, and Lua's way of saying it.
const FOREIGN_SYNTAX: [(&str, &str); 8] = [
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
    /// The path of its folder in messages.
    shown_folder: String,
    /// As a [`Place`] has it.
    pub(super) file: String,
    text: String,
    compiled: Vec<u8>,
    folder: Folder,
    /// By file. Each is read once, so that all runs have the same.
    modules: Mutex<HashMap<String, Arc<Script>>>,
}

impl Script {
    /// `name` is the file's name in messages.
    pub fn compile(name: &str, text: &str, folder: Folder) -> Result<Arc<Self>, String> {
        let file = Path::new(name).file_name().and_then(|file| file.to_str()).unwrap_or(name);
        Self::new(name.strip_suffix(file).unwrap_or_default(), file, text.into(), folder)
    }

    fn new(shown: &str, file: &str, text: String, folder: Folder) -> Result<Arc<Self>, String> {
        let (shown_folder, file) = (printable(shown).into(), printable(file).into());
        let (compiled, modules) = Default::default();
        let mut script = Self { shown_folder, file, text, compiled, folder, modules };
        let (text, limits) = (&script.text, Limits::default());
        let comment = if text.starts_with("#!") { "--" } else { "" };
        let compiled = Lua::new_with(StdLib::NONE, LuaOptions::default()).and_then(|lua| {
            lua.set_memory_limit(limits.bytes())?;
            let chunk = lua.load(format!("{comment}{text}")).set_name(format!("={}", script.file));
            Ok(chunk.set_mode(ChunkMode::Text).into_function()?.dump(false))
        });
        script.compiled = compiled.map_err(|error| {
            let message = explain(&error, limits);
            let (place, reason) = Place::split_off(&message, &[&script.file]);
            let hint = script.syntax_hint(place.as_ref()).unwrap_or_default();
            script.locate(place, reason) + &hint
        })?;
        Ok(Arc::new(script))
    }

    /// The module `name`, or `None` if it has no file.
    pub(super) fn module(&self, name: &str) -> Result<Option<Arc<Self>>, String> {
        let file = module_file(name).ok_or_else(|| {
            format!("`{name}` is no module's name; write `lib.queue` for lib/queue.lua")
        })?;
        let mut modules = self.modules.lock().expect("compiling does not panic");
        if !modules.contains_key(&file) {
            let text = match self.folder.read(&file) {
                Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
                text => text.map_err(|error| format!("{file}: {error}"))?,
            };
            let module = Self::new(&self.shown_folder, &file, text, Folder::empty())?;
            modules.insert(file.clone(), module);
        }
        Ok(modules.get(&file).cloned())
    }

    pub(super) fn load(&self, lua: &Lua) -> mlua::Result<Function> {
        lua.load(&self.compiled).set_mode(ChunkMode::Binary).into_function()
    }

    /// `file:line: reason`. The place may be in another file of the same folder.
    pub fn locate(&self, place: Option<Place>, reason: &str) -> String {
        let place =
            place.map_or_else(|| self.file.clone(), |at| format!("{}:{}", at.file, at.line));
        format!("{}{place}: {}", self.shown_folder, excerpt(reason))
    }

    fn line(&self, place: &Place) -> Option<&str> {
        self.text.lines().nth((place.line as usize).saturating_sub(1))
    }

    /// The end of a syntax error, if its line has something from another language.
    fn syntax_hint(&self, place: Option<&Place>) -> Option<String> {
        let code = self.line(place?)?.split("--").next()?;
        let (foreign, lua) = FOREIGN_SYNTAX.iter().find(|(foreign, _)| code.contains(foreign))?;
        Some(format!("; for `{}` Lua has `{lua}`", foreign.trim_end()))
    }

    /// Whether a function that begins on this line has a colon in its name, and so takes `self`.
    pub(super) fn defines_method(&self, place: &Place) -> bool {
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

/// A script's own words, made fit for a message.
pub(crate) fn excerpt(text: &str) -> String {
    printable(&text.chars().take(MAX_EXCERPT_CHARS).collect::<String>()).into_owned()
}
