//! What Rust and C offer to `library.lua`, whatever the engine.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::c_int;
use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use mlua::{Function, Lua, Table, Value, ffi};

use super::budget::charge;
use super::call::{Call, function, set};
use super::data::{Copier, Data};
use super::error::{Error, Result};
use super::folder::module_file;
use super::place::Place;
use super::script::Script;
use crate::text::suggestion;

/// Looking for a module may touch the disk.
const REQUIRE_INSTRUCTIONS: usize = 200;

unsafe extern "C-unwind" {
    /// In `vm/library.c`.
    fn lanesim_open(state: *mut ffi::lua_State) -> c_int;
}

/// The scripts and modules of a sandbox, by file. The first is a script, and all share its folder.
pub(super) type Scripts = Rc<RefCell<IndexMap<String, Arc<Script>>>>;

pub(super) fn table(lua: &Lua, scripts: &Scripts) -> Result<Table> {
    // SAFETY: it is a Lua function like those that open the standard libraries.
    let host: Table = unsafe { lua.create_c_function(lanesim_open) }?.call(())?;
    host.set("TARGET", Value::NULL)?;
    let show = |call: Call| {
        let shown = format!("{:?}", Data::sketch(&call.argument(1).value())?);
        charge(shown.len() * 10).map(|()| shown)
    };
    lua.set_named_registry_value("show", function(lua, show)?)?;
    let copy = |call: Call| {
        let mut copier = Copier::exact();
        let copy = copier.copy(&call.argument(1).value())?;
        copier.finish().map(|_| copy)
    };
    set(&host, "copy", function(lua, copy))?;
    set(&host, "module", module(lua, scripts.clone()))?;
    let known = scripts.clone();
    let is_method = move |call: Call| {
        let info = call.argument(1).value().as_function().map(Function::info);
        let place = (info.and_then(|info| info.source.zip(info.line_defined)))
            .and_then(|(chunk, line)| Place::in_chunk(chunk.as_bytes(), line as u32));
        let scripts = known.borrow();
        Ok(place.is_some_and(|place| scripts[&place.file].defines_method(&place)))
    };
    set(&host, "is_method", function(lua, is_method))?;
    let scripts = scripts.clone();
    let suggest = move |call: Call| {
        let [name, known, in_code] = call.arguments(1);
        let (name, known, scripts) = (name.string()?, known.string()?, scripts.borrow());
        let script = call.place().filter(|_| in_code.is_true()).map(|place| &scripts[&place.file]);
        let words = script.into_iter().flat_map(|script| script.words());
        nearest(&name, words.chain(known.split_whitespace()))
    };
    set(&host, "suggest", function(lua, suggest))?;
    Ok(host)
}

/// The function that gives a module's chunk, if there is one, and its file.
fn module(lua: &Lua, scripts: Scripts) -> Result<Function> {
    let chunks = RefCell::new(HashMap::new());
    function(lua, move |call| {
        charge(REQUIRE_INSTRUCTIONS)?;
        let (name, mut chunks) = (call.argument(1).string()?, chunks.borrow_mut());
        let found = scripts.borrow()[0].module(&name).map_err(Error::runtime)?;
        let Some(module) = found else { return Ok((None, module_file(&name))) };
        if !chunks.contains_key(&module.file) {
            chunks.insert(module.file.clone(), Value::Function(module.load(call.stack.lua())?));
            scripts.borrow_mut().entry(module.file.clone()).or_insert_with(|| module.clone());
        }
        Ok((chunks.get(&module.file).cloned(), Some(module.file.clone())))
    })
}

/// A [`suggestion`] at a bounded price, since a script can catch the error and ask again.
fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Result<String> {
    let known: Vec<_> = known.take(100_000).filter(|word| word.len() < 60).unique().collect();
    charge(known.len() * 100)?;
    Ok(suggestion(name, known.into_iter().filter(|word| *word != name)))
}
