//! An interpreter, and calls into it.

use std::cell::RefCell;
use std::ffi::c_int;
use std::ptr;
use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use mlua::chunk::ChunkMode;
use mlua::state::GcMode;
use mlua::{
    Error, FromLuaMulti, Function, IntoLuaMulti, Lua, LuaOptions, StdLib, Table, Thread, Value, ffi,
};

use super::budget;
use super::error::{Result, explain};
use super::host::{self, Scripts};
use super::place::Place;
use super::script::{Script, excerpt};
use super::stack::{Constant, Push, Stack};
use crate::prefs::LuaLimits as Limits;

static LIBRARY: Builtin = Builtin::new(include_str!("library.lua"));

/// Lua that is part of this program. It is compiled once, without its lines, so that no error
/// can name them.
pub(crate) struct Builtin {
    text: &'static str,
    compiled: OnceLock<Vec<u8>>,
}

impl Builtin {
    pub const fn new(text: &'static str) -> Self {
        Self { text, compiled: OnceLock::new() }
    }

    fn load(&self, lua: &Lua) -> mlua::Result<Function> {
        let compile = || lua.load(self.text).into_function();
        let compiled = self.compiled.get_or_init(|| compile().expect("valid Lua").dump(true));
        lua.load(compiled).set_mode(ChunkMode::Binary).into_function()
    }
}

/// An interpreter with a runtime in it.
pub(crate) struct Sandbox {
    pub(super) lua: Lua,
    scripts: Scripts,
    pub limits: Limits,
    /// The runtime's function.
    serve: Constant,
    /// Calls run in a coroutine, because one that fails keeps its stack: even when memory has run
    /// out, for which Lua calls no error handler, the line can still be read.
    thread: RefCell<Thread>,
}

impl Sandbox {
    /// `offer` adds what `runtime` needs to the table of the host's functions. The library itself
    /// needs `print` and `random`. The runtime returns the function that serves calls.
    pub fn new(
        limits: Limits,
        runtime: &Builtin,
        offer: impl FnOnce(&Lua, &Table) -> Result<()>,
    ) -> Result<Self, String> {
        let build = || -> Result<Self> {
            let libraries = StdLib::TABLE | StdLib::STRING | StdLib::UTF8 | StdLib::MATH;
            let lua = Lua::new_with(libraries, LuaOptions::default())?;
            let scripts = Scripts::default();
            let host = host::table(&lua, &scripts)?;
            offer(&lua, &host)?;
            let serve = LIBRARY.load(&lua)?.call((host, runtime.load(&lua)?))?;
            let thread = RefCell::new(idle_thread(&lua)?);
            // States live long, and messages die at once.
            lua.gc_set_mode(GcMode::Generational(Default::default()));
            Ok(Self { lua, scripts, limits, serve, thread })
        };
        build().map_err(|error| error.to_string())
    }

    /// Adds a script, and returns the function that the runtime hands to `sandbox.run_file`.
    pub fn load(&self, script: &Arc<Script>) -> Result<Function, String> {
        self.scripts.borrow_mut().insert(script.file.clone(), script.clone());
        script.load(&self.lua).map_err(|error| script.locate(None, &explain(&error, self.limits)))
    }

    /// Suits the collector to a script whose garbage lives long, as messages in a queue do.
    pub fn expect_old_garbage(&self) {
        self.lua.gc_set_mode(GcMode::Incremental(Default::default()));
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
    pub fn call<R: FromLuaMulti>(&self, arguments: impl IntoLuaMulti) -> Result<R, String> {
        let (state, explain) = (self.thread.borrow().state(), |why| explain(&why, self.limits));
        // SAFETY: the values go from `mlua`'s stack to the thread's, which has room for them, and
        // the results go back. Both stacks are left as they were.
        self.lua.exec_raw_lua(|lua| unsafe {
            let (main, top) = (lua.state(), ffi::lua_gettop(lua.state()));
            let count = arguments.push_into_stack_multi(lua).map_err(explain)?;
            (&self.serve).push(Stack::new(state));
            ffi::lua_xmove(main, state, count);
            let count = self.resume(state, count, self.limits)?;
            ffi::lua_xmove(state, main, count);
            let results = R::from_stack_multi(count, lua);
            ffi::lua_settop(main, top);
            results.map_err(explain)
        })
    }

    /// Calls a function with its arguments, directly and within these limits.
    #[inline]
    pub fn call_fast(&self, limits: Limits, call: impl Push) -> Result<(), String> {
        let state = self.thread.borrow().state();
        // SAFETY: the thread is idle, and its stack is empty before and after.
        unsafe {
            let count = call.push(Stack::new(state));
            self.resume(state, count - 1, limits)?;
            ffi::lua_settop(state, 0);
        }
        Ok(())
    }

    /// Runs the function that is on the thread's stack, and returns how many results it has left.
    #[inline]
    unsafe fn resume(
        &self,
        state: *mut ffi::lua_State,
        arguments: c_int,
        limits: Limits,
    ) -> Result<c_int, String> {
        let mut results = 0;
        // SAFETY: the caller passes the thread's state.
        let status = unsafe {
            budget::metered(state, limits.instructions, limits.bytes(), || {
                ffi::lua_resume(state, ptr::null_mut(), arguments, &mut results)
            })
        };
        if status == ffi::LUA_OK { Ok(results) } else { Err(self.failure(status, limits)) }
    }

    #[cold]
    fn failure(&self, status: c_int, limits: Limits) -> String {
        let failed = self.thread.replace(idle_thread(&self.lua).expect("Rust gets its memory"));
        // SAFETY: `failed` keeps its state alive, which has the error on top of its stack.
        let (reached, thrown) = self.lua.exec_raw_lua(|lua| unsafe {
            ffi::lua_xmove(failed.state(), lua.state(), 1);
            (Place::reached(failed.state()), lua.pop_value())
        });
        let error = match thrown {
            _ if status == ffi::LUA_ERRMEM => Error::MemoryError(String::new()),
            Value::String(message) => Error::runtime(message.to_string_lossy()),
            _ => Error::runtime("the call was stopped"),
        };
        let (reached, message) = match budget::stopped() {
            Some(stop) => (stop.place, stop.reason),
            None => (reached, explain(&error, limits)),
        };
        let scripts = self.scripts.borrow();
        let files = scripts.keys().map(String::as_str).collect_vec();
        // The sandbox's own Lua has no lines.
        let (named, reason) = Place::split_off(message.trim_start_matches("?:-1: "), &files);
        let place = named.or(reached);
        match scripts.first().filter(|_| place.is_some() || files.len() == 1) {
            Some((_, script)) => script.locate(place, reason),
            None => excerpt(reason),
        }
    }
}

/// A thread with nothing on its stack.
pub(super) fn idle_thread(lua: &Lua) -> mlua::Result<Thread> {
    // SAFETY: it leaves one thread on the stack.
    unsafe { lua.exec_raw((), |state| _ = ffi::lua_newthread(state)) }
}
