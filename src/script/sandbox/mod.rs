//! An interpreter in which a script can neither do harm nor tell one run from another.
//!
//! Three layers of Lua run in it: `library.lua` mends the standard library, an engine's *runtime*
//! adds that engine's API, and the script sees only what those two hand it.

mod api;
mod budget;
mod data;
mod loan;
mod pattern;
mod script;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use mlua::chunk::ChunkMode;
use mlua::state::GcMode;
use mlua::{
    Error, FromLuaMulti, Function, IntoLuaMulti, Lua, LuaOptions, LuaString, StdLib, Table, Thread,
    Value,
};

pub(super) use self::api::{Api, Label, expected, list, whole};
pub(super) use self::budget::charge;
pub(super) use self::data::{Copier, Data, is_word};
pub(super) use self::loan::{Lendable, Loan};
pub(super) use self::script::{Place, Script, excerpt};
use crate::lanes::{Registry, Scenario, Settings, Setup};
use crate::text::suggestion;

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

type Scripts = Rc<RefCell<Vec<Arc<Script>>>>;

/// An interpreter with a runtime in it.
pub(super) struct Sandbox {
    lua: Lua,
    scripts: Scripts,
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
        limits: Limits,
        runtime: &Builtin,
        offer: impl FnOnce(&Lua, &Table) -> mlua::Result<()>,
    ) -> Result<Self, String> {
        let build = || {
            let libraries =
                StdLib::COROUTINE | StdLib::TABLE | StdLib::STRING | StdLib::UTF8 | StdLib::MATH;
            let (lua, scripts) = (Lua::new_with(libraries, LuaOptions::default())?, Rc::default());
            let host = basic_host(&lua, &scripts)?;
            offer(&lua, &host)?;
            let parts = (STRINGS.load(&lua)?, TABLES.load(&lua)?, runtime.load(&lua)?);
            let serve: Function = LIBRARY.load(&lua)?.call((host, parts))?;
            let thread = RefCell::new(lua.create_thread(serve.clone())?);
            lua.set_memory_limit(limits.bytes())?;
            // States live long, and messages die at once.
            lua.gc_set_mode(GcMode::Generational(Default::default()));
            Ok(Self { lua, scripts, limits, serve, thread })
        };
        build().map_err(|error| explain(&error, limits))
    }

    /// The number with which the next script must be compiled.
    pub fn script_count(&self) -> usize {
        self.scripts.borrow().len()
    }

    /// Adds a script, and returns the function that the runtime hands to `sandbox.run_file`.
    pub fn load(&self, script: &Arc<Script>) -> Result<Function, String> {
        self.scripts.borrow_mut().push(script.clone());
        script.load(&self.lua).map_err(|error| script.locate(None, &explain(&error, self.limits)))
    }

    /// Whether it uses only a small part of its memory.
    pub fn is_light(&self) -> bool {
        self.lua.used_memory() < self.limits.bytes() / 16
    }

    /// A new table, through which Rust can see what the runtime keeps.
    pub fn table(&self) -> Result<Table, String> {
        self.lua.create_table().map_err(|error| explain(&error, self.limits))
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
        let (reached, message) = match budget::overrun() {
            Some(overrun) => (overrun.place, overrun.reason),
            None => (budget::place_of(&self.thread.borrow()), explain(error, self.limits)),
        };
        // Without the memory for a new one, later calls fail on the dead one.
        if let Ok(fresh) = self.lua.create_thread(self.serve.clone()) {
            self.thread.replace(fresh);
        }
        let (named, reason) = Place::split_off(&message);
        let (place, scripts) = (named.or(reached), self.scripts.borrow());
        match place
            .and_then(|place| scripts.get(place.script))
            .or(scripts.iter().exactly_one().ok())
        {
            Some(script) => script.locate(place, reason),
            None => excerpt(reason),
        }
    }
}

/// The line of the script that is calling Rust.
pub(super) fn calling_place(lua: &Lua) -> Option<Place> {
    budget::place_of(&lua.current_thread())
}

/// The part of the host's table that every runtime has.
fn basic_host(lua: &Lua, scripts: &Scripts) -> mlua::Result<Table> {
    let host = lua.create_table()?;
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
    let known = scripts.clone();
    let is_method = move |_: &Lua, function: Function| {
        let info = function.info();
        let place = (info.short_src.zip(info.line_defined))
            .and_then(|(chunk, line)| Place::new(&chunk, line as u32));
        Ok(place.is_some_and(|place| known.borrow()[place.script].defines_method(place)))
    };
    host.set("is_method", lua.create_function(is_method)?)?;
    let scripts = scripts.clone();
    let suggest = move |lua: &Lua, (name, known, in_code): (LuaString, LuaString, bool)| {
        let (name, known, scripts) = (name.display(), known.to_string_lossy(), scripts.borrow());
        let script = calling_place(lua).filter(|_| in_code).map(|place| &scripts[place.script]);
        let words = script.into_iter().flat_map(|script| script.words());
        nearest(&name.to_string(), words.chain(known.split_whitespace()))
    };
    host.set("suggest", lua.create_function(suggest)?)?;
    Ok(host)
}

/// A [`suggestion`] at a bounded price, since a script can catch the error and ask again.
fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> mlua::Result<String> {
    let known: Vec<_> = known.take(100_000).filter(|word| word.len() < 60).unique().collect();
    charge(known.len() * 100)?;
    Ok(suggestion(name, known.into_iter().filter(|word| *word != name)))
}

/// How some of Lua's own messages end, and what to add.
const HINTS: [(&str, &str); 2] = [
    ("stack overflow", "; is this an endless recursion?"),
    ("a table value (for iterator 'for iterator')", "; write `for _, item in ipairs(list)`"),
];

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
            let is_fraction = *from == "number" && wanted.starts_with("whole");
            let hint =
                if is_fraction { "; round with `math.floor`, or divide with `//`" } else { "" };
            format!("expected a {wanted}, got {from}{hint}")
        }
        Error::RuntimeError(message) | Error::SyntaxError { message, .. } => {
            let message = message.split("\nstack traceback:").next().unwrap_or_default();
            let hint = HINTS.iter().find(|(ending, _)| message.ends_with(ending));
            [message, hint.map_or("", |(_, hint)| hint)].concat()
        }
        other => other.to_string(),
    }
}
