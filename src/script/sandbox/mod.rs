//! An interpreter in which a script can neither do harm nor tell one run from another.
//!
//! Three layers of Lua run in it: `library.lua` mends the standard library, an engine's *runtime*
//! adds that engine's API, and the script sees only what those two hand it.

mod budget;
mod data;
mod loan;
mod pattern;

use std::cell::RefCell;
use std::fmt::Display;
use std::sync::{Arc, LazyLock, OnceLock};

use itertools::Itertools;
use mlua::chunk::ChunkMode;
use mlua::{
    Error, FromLuaMulti, Function, IntoLuaMulti, Lua, LuaOptions, LuaString, StdLib, Table, Thread,
    Value,
};
use regex::Regex;

pub(super) use budget::charge;
pub(super) use data::{Copier, Data, is_word};
pub(super) use loan::{Lendable, Loan};

use crate::lanes::{Registry, Scenario, Settings, Setup};
use crate::text::{printable, suggestion};

/// What Lua calls every script. A file's own name could reach the trace through `pcall`.
const CHUNK: &str = "script";
const MAX_ERROR_CHARS: usize = 1000;

static LIBRARY: Builtin = Builtin::new(include_str!("library.lua"));
static STRINGS: Builtin = Builtin::new(include_str!("strings.lua"));
static TABLES: Builtin = Builtin::new(include_str!("tables.lua"));

/// Lua that is part of this program. It is compiled once.
pub(super) struct Builtin {
    text: &'static str,
    compiled: OnceLock<Vec<u8>>,
}

impl Builtin {
    pub const fn new(text: &'static str) -> Self {
        Self { text, compiled: OnceLock::new() }
    }

    fn load(&self, lua: &Lua) -> mlua::Result<Function> {
        let compile = || lua.load(self.text).set_name("=builtin").into_function();
        let compiled = self.compiled.get_or_init(|| compile().expect("valid Lua").dump(false));
        lua.load(compiled).set_mode(ChunkMode::Binary).into_function()
    }
}

/// A user's file, compiled.
pub(super) struct Script {
    name: String,
    text: String,
    compiled: Vec<u8>,
}

impl Script {
    /// `name` is the file's name in messages.
    pub fn compile(name: &str, text: &str) -> Result<Arc<Self>, String> {
        let mut script = Self { name: name.into(), text: text.into(), compiled: Vec::new() };
        // Each run of the chunk gets its globals as an argument. The lines keep their numbers.
        let comment = if text.starts_with("#!") { "--" } else { "" };
        let source = format!("local _ENV = ...; {comment}{text}");
        let lua = Lua::new();
        let compiled = lua.set_memory_limit(Limits::default().bytes()).and_then(|_| {
            lua.load(source).set_name(format!("={CHUNK}")).set_mode(ChunkMode::Text).into_function()
        });
        let failed = |error| script.locate(None, &explain(&error, Limits::default()));
        script.compiled = compiled.map_err(failed)?.dump(false);
        Ok(Arc::new(script))
    }

    /// `file:line: reason`. A line that Lua has put before the reason wins over `line`.
    pub fn locate(&self, line: Option<u32>, reason: &str) -> String {
        static PLACE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(&format!(r"^(?:{CHUNK}:(\d+): |builtin:\d+: )*")).expect("a valid regex")
        });
        let place = PLACE.captures(reason).expect("it matches the empty text");
        let line = place.get(1).and_then(|line| line.as_str().parse().ok()).or(line);
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("{}{line}: {}", printable(&self.name), excerpt(&reason[place[0].len()..]))
    }

    /// The words of the code, among which a misspelt local variable is sought.
    fn words(&self) -> impl Iterator<Item = &str> {
        let code = self.text.lines().filter_map(|line| line.split("--").next());
        let words = code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'));
        words.filter(|word| is_word(word))
    }
}

/// What a script may use.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Limits {
    /// In one call.
    pub instructions: u64,
    pub mib: u64,
}

impl Limits {
    pub fn of(settings: &Settings) -> Self {
        Self { instructions: settings.max_lua_instructions, mib: settings.max_lua_mib }
    }

    fn bytes(self) -> usize {
        usize::try_from(self.mib << 20).unwrap_or(usize::MAX)
    }
}

impl Default for Limits {
    fn default() -> Self {
        let setup = Setup::new(Scenario::default(), &Registry::default());
        Self::of(setup.expect("the empty scenario is valid").settings())
    }
}

/// A script, loaded under a runtime.
pub(super) struct Sandbox {
    lua: Lua,
    script: Arc<Script>,
    pub limits: Limits,
    /// The runtime's loop, which yields for each request.
    serve: Function,
    /// Calls run in a coroutine, because one that fails keeps its stack: even when memory has run
    /// out, for which Lua calls no error handler, the line can still be read.
    thread: RefCell<Thread>,
}

impl Sandbox {
    /// `offer` adds what `runtime` needs to the table of the host's functions. The library itself
    /// needs `print`, `fraction` and `within`. The runtime returns the function that serves calls.
    pub fn new(
        script: &Arc<Script>,
        limits: Limits,
        runtime: &Builtin,
        offer: impl FnOnce(&Lua, &Table) -> mlua::Result<()>,
    ) -> Result<Self, String> {
        let build = || {
            let libraries =
                StdLib::COROUTINE | StdLib::TABLE | StdLib::STRING | StdLib::UTF8 | StdLib::MATH;
            let lua = Lua::new_with(libraries, LuaOptions::default())?;
            let host = basic_host(&lua, script)?;
            offer(&lua, &host)?;
            let parts = (STRINGS.load(&lua)?, TABLES.load(&lua)?, runtime.load(&lua)?);
            let serve: Function = LIBRARY.load(&lua)?.call((host, parts.0, parts.1, parts.2))?;
            let thread = RefCell::new(lua.create_thread(serve.clone())?);
            lua.set_memory_limit(limits.bytes())?;
            Ok(Self { lua, script: script.clone(), limits, serve, thread })
        };
        build().map_err(|error| script.locate(None, &explain(&error, limits)))
    }

    /// A new table, through which Rust can see what the runtime keeps.
    pub fn table(&self) -> Result<Table, String> {
        self.lua.create_table().map_err(|error| self.failure(&error))
    }

    /// Calls the runtime. An error names the script's file and line.
    #[inline]
    pub fn call<R: FromLuaMulti>(&self, arguments: impl IntoLuaMulti) -> Result<R, String> {
        self.call_with_budget(self.limits.instructions, arguments)
    }

    /// The same, for a call that has more to do than most.
    #[inline]
    pub fn call_with_budget<R: FromLuaMulti>(
        &self,
        instructions: u64,
        arguments: impl IntoLuaMulti,
    ) -> Result<R, String> {
        let outcome = {
            let thread = self.thread.borrow();
            budget::begin(&thread, instructions);
            thread.resume(arguments)
        };
        outcome.map_err(|error| self.failure(&error))
    }

    #[cold]
    fn failure(&self, error: &Error) -> String {
        let message = match budget::overrun() {
            Some(overrun) => self.script.locate(overrun.line, &overrun.reason),
            None => {
                let line = budget::line_of(&self.thread.borrow());
                self.script.locate(line, &explain(error, self.limits))
            }
        };
        // Without the memory for a new one, later calls fail on the dead one.
        if let Ok(fresh) = self.lua.create_thread(self.serve.clone()) {
            self.thread.replace(fresh);
        }
        message
    }
}

/// The line of the script that is calling Rust.
pub(super) fn calling_line(lua: &Lua) -> Option<u32> {
    budget::line_of(&lua.current_thread())
}

/// A script's own words, made fit for a message.
pub(super) fn excerpt(text: &str) -> String {
    printable(&text.chars().take(MAX_ERROR_CHARS).collect::<String>()).into_owned()
}

/// The error for an argument of the wrong type.
pub(super) fn expected(wanted: impl Display, given: &Value) -> Error {
    let given = match given {
        Value::String(text) => format!("{:?}", text.to_string_lossy()),
        other => format!("{:?}", Data::sketch(other).unwrap_or(Data::Gap("that"))),
    };
    Error::runtime(format_args!("expected {wanted}, not {given}"))
}

/// The part of the host's table that every runtime has.
fn basic_host(lua: &Lua, script: &Arc<Script>) -> mlua::Result<Table> {
    let host = lua.create_table()?;
    let chunk = lua.load(&script.compiled).set_mode(ChunkMode::Binary).into_function()?;
    host.set("chunk", chunk)?;
    host.set("TARGET", Value::NULL)?;
    host.set("charge", lua.create_function(|_, count: usize| charge(count))?)?;
    host.set("search", lua.create_function(pattern::search)?)?;
    let show = |_: &Lua, value: Value| {
        let shown = format!("{:?}", Data::sketch(&value)?);
        charge(shown.len() * 10).map(|()| shown)
    };
    host.set("show", lua.create_function(show)?)?;
    let copy = |lua: &Lua, value: Value| {
        let mut copier = Copier::exact();
        let copy = copier.copy(&value)?;
        copier.finish().and_then(|_| lua.pack(&copy))
    };
    host.set("copy", lua.create_function(copy)?)?;
    let script = script.clone();
    let suggest = move |_: &Lua, (name, known, in_code): (LuaString, LuaString, bool)| {
        let (name, known) = (name.to_string_lossy(), known.to_string_lossy());
        charge(name.len() + if in_code { script.text.len() } else { known.len() })?;
        let words = script.words().take_while(|_| in_code).unique();
        let candidates = words.chain(known.split_whitespace()).filter(|word| *word != name);
        Ok(suggestion(&name, candidates.filter(|word| word.len() < 100).take(10_000)))
    };
    host.set("suggest", lua.create_function(suggest)?)?;
    Ok(host)
}

/// The cause of an error, without what `mlua` wraps around it.
fn explain(error: &Error, limits: Limits) -> String {
    match error {
        Error::CallbackError { cause, .. } | Error::BadArgument { cause, .. } => {
            explain(cause, limits)
        }
        Error::MemoryError(_) => {
            format!("Lua's memory reached the limit of {} MiB (`sim.limit.lua.memory`)", limits.mib)
        }
        Error::FromLuaConversionError { from, to, .. } => {
            let wanted = match to.as_str() {
                "i64" => "whole number",
                "u64" | "usize" => "whole number that is not negative",
                "f64" => "number",
                "String" => "string",
                other if other.starts_with("Vec") => "list",
                other => other,
            };
            format!("expected a {wanted}, not this {from}")
        }
        Error::RuntimeError(message) | Error::SyntaxError { message, .. } => {
            let message = message.split("\nstack traceback:").next().unwrap_or_default();
            let is_deep = message.ends_with("stack overflow");
            [message, if is_deep { "; is this an endless recursion?" } else { "" }].concat()
        }
        other => other.to_string(),
    }
}
