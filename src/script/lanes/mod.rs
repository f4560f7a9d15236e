//! Lane protocols in Lua.

mod context;
mod graph;
mod machine;
mod outputs;
mod payload;
mod run;
mod stepper;
mod types;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use self::machine::RUNTIME;
use self::stepper::ScriptStepper;
use self::types::{Program, Run};
use super::declaration::{Declaration, DeclaredProperty, Kinds, OPTIONAL};
use super::sandbox::{Call, Data, Error, Folder, Limits, Sandbox, Script, function, set};
use crate::lanes::Definition;
use crate::prefs::Vars;

/// The protocol that the Lua in `text` declares. `name` is its file's name in messages.
///
/// ```
/// let text = r#"
///     local echo = protocol { name = "echo", messages = { Shout = {} } }
///     function echo.on_start(ctx) ctx:broadcast("Shout") end
///     function echo.on_message.Shout(ctx, state, from) ctx:log("P%d shouts", from) end
/// "#;
/// assert_eq!(lanesim::script::protocol("echo.lua", text).unwrap().name, "echo");
/// ```
pub fn protocol(name: &str, text: &str) -> Result<Definition, String> {
    protocol_in(Folder::empty(), name, text)
}

/// The same, for a script that may `require` the modules below `folder`.
pub fn protocol_in(folder: Folder, name: &str, text: &str) -> Result<Definition, String> {
    let program = Arc::new(read(Script::compile(name, text, folder)?)?);
    let each_run = program.clone();
    let definition = program.declaration.definition(move |prefs| {
        let run = Run::begin(&each_run, prefs)?;
        Ok(move |vars: &mut Vars| run.configure(vars))
    });
    Ok(definition.stepped_by(move |prefs, system, index| {
        Ok(Box::new(ScriptStepper::new(Run::begin(&program, prefs)?, system, index)?))
    }))
}

/// Runs the file once, to learn what it declares.
fn read(script: Arc<Script>) -> Result<Program, String> {
    let found = Rc::new(RefCell::new(None::<Declaration>));
    let (declared, claimed) = (found.clone(), found.clone());
    let declare = move |call: Call| {
        let (parts, is_judge) =
            (Data::sketch(&call.argument(1).value())?, call.argument(2).is_true());
        let declaration = Declaration::read(&parts, is_judge, call.place());
        declared.replace(Some(declaration.map_err(Error::runtime)?));
        Ok(())
    };
    let claim = move |call: Call| {
        let [name, faults, is_final] = call.arguments(1);
        let (name, faults) =
            (name.string()?.into(), faults.string()?.parse().map_err(Error::runtime)?);
        let property =
            DeclaredProperty { name, faults, is_final: is_final.is_true(), place: call.place() };
        let added = claimed.borrow_mut().as_mut().map(|declared| declared.add_property(property));
        added.unwrap_or(Ok(())).map_err(Error::runtime)
    };
    let sandbox = Sandbox::new(Limits::default(), &RUNTIME, |lua, host| {
        set(host, "declare", function(lua, declare))?;
        set(host, "claim", function(lua, claim))?;
        context::offer(lua, host, &Rc::default(), &Kinds::default())
    })?;
    sandbox.call::<()>(("begin", sandbox.table()?, sandbox.load(&script)?)).map_err(|error| {
        let is_limit = error.contains("`sim.limit.lua.");
        error + if is_limit { " (while a file is first read, the default holds)" } else { "" }
    })?;
    let mut declaration = found.take().ok_or_else(|| {
        script.locate(None, "the file never calls `protocol { ... }`; `lanesim new` writes one")
    })?;
    let defines = |handler: &str| sandbox.call::<bool>(("defines", handler));
    for handler in declaration.required_handlers() {
        let lacks =
            || script.locate(declaration.place.clone(), &format!("`{handler}` is not defined"));
        defines(&handler)?.then_some(()).ok_or_else(lacks)?;
    }
    for handler in OPTIONAL {
        declaration.handlers.extend(defines(handler)?.then(|| handler.into()));
    }
    Ok(Program { script, declaration })
}

#[cfg(test)]
mod tests;
