//! The methods of `ctx`, and what a property's `view` needs.

use std::rc::Rc;

use mlua::{Error, FromLua, FromLuaMulti, IntoLuaMulti, Lua, Result, Table, Value};

use super::declaration::{Kind, role};
use super::payload::Shapes;
use super::run::{Bridge, Scripted};
use crate::lanes::{Clock, Context, LocalTime, Pid, Role, TimerId, View};
use crate::script::sandbox::{Data, charge, excerpt, expected};

/// What a call to the engine counts as. It may leave a record in the trace.
const CALL_INSTRUCTIONS: usize = 100;
const MAX_LABEL_BYTES: usize = 200;

type Ctx<'a> = Context<'a, Scripted>;

/// Fills the table of the host's functions.
pub(super) fn offer(
    lua: &Lua,
    host: &Table,
    bridge: &Rc<Bridge>,
    messages: &[Kind],
    timers: &[Kind],
) -> Result<()> {
    let methods = Api { lua, table: &lua.create_table()?, bridge };
    who_is_who(&methods)?;
    messages_and_timers(&methods, messages, timers)?;
    clocks(&methods)?;
    everything_else(&methods)?;
    host.set("context", methods.table)?;

    let shared = bridge.clone();
    let variables = move |lua: &Lua, profile: usize| lua.pack(&shared.profiles.borrow()[profile]);
    host.set("variables", lua.create_function(variables)?)?;

    let host = Api { lua, table: host, bridge };
    host.function("index", |_, ctx, ()| Ok(ctx.index() + 1))?;
    host.function("fraction", |_, ctx, ()| Ok(ctx.dice().fraction()))?;
    host.function("within", |_, ctx, (low, high)| Ok(ctx.dice().within(low..=high)))?;
    host.function("print", |_, ctx, line| log(ctx, line))?;
    views(&host)
}

fn who_is_who(api: &Api) -> Result<()> {
    api.method("pids", |lua, ctx, ()| list(lua, ctx.pids().iter().copied()))?;
    api.method("others", |lua, ctx, ()| list(lua, ctx.others()))?;
    api.method("listed_or_others", |lua, ctx, listed: Vec<i64>| {
        list(lua, ctx.listed_or_others::<Vec<_>>(&listed).into_iter())
    })?;
    api.method("random_other", |_, ctx, ()| Ok(ctx.random_other().map(|pid| pid.0)))?;
    api.method("role", |_, ctx, ()| Ok(ctx.role().to_string()))?;
    api.method("has_role", |_, ctx, name: String| {
        Ok(ctx.roles().has(role(&name).map_err(Error::runtime)?))
    })
}

fn messages_and_timers(api: &Api, messages: &[Kind], timers: &[Kind]) -> Result<()> {
    let messages = Rc::new(Shapes::new(api.lua, "message", messages)?);
    let timers = Shapes::new(api.lua, "timer", timers)?;
    let same_messages = messages.clone();
    api.method("send", move |_, ctx, (to, name, fields): (Value, Value, Value)| {
        let number = whole(&to).ok_or_else(|| expected("the receiver's PID", &to))?;
        let to = u32::try_from(number).map(Pid).ok().filter(|to| ctx.index_of(*to).is_some());
        let unknown = || Error::runtime(format!("a message to P{number}, which does not exist"));
        ctx.send(to.ok_or_else(unknown)?, messages.pack(&name, &fields)?);
        Ok(())
    })?;
    api.method("broadcast", move |_, ctx, (name, fields): (Value, Value)| {
        ctx.broadcast(same_messages.pack(&name, &fields)?);
        Ok(())
    })?;
    api.method("envelope", |lua, ctx, ()| {
        let Some(envelope) = ctx.envelope() else { return Ok(None) };
        let table = lua.create_table()?;
        table.set("from", envelope.id.from.0)?;
        table.set("nth", envelope.id.nth)?;
        table.set("role", envelope.role.to_string())?;
        table.set("lamport", envelope.lamport)?;
        table.set("vector", envelope.vector.as_deref())?;
        Ok(Some(table))
    })?;
    api.method("set_timer", move |_, ctx, (after, name, fields): (i64, Value, Value)| {
        let TimerId { deadline, serial } = ctx.set_timer(after, timers.pack(&name, &fields)?);
        Ok(format!("timer {serial} at {}", deadline.0))
    })?;
    api.method("cancel_timer", |_, ctx, id: Value| {
        if !matches!(id, Value::Nil | Value::Boolean(false)) {
            ctx.cancel_timer(
                timer_id(&id).ok_or_else(|| expected("what `set_timer` returned", &id))?,
            );
        }
        Ok(())
    })?;
    api.action("cancel_timers", |ctx, ()| ctx.cancel_timers())
}

fn clocks(api: &Api) -> Result<()> {
    api.action("global_time", |ctx, ()| ctx.global_time().0)?;
    api.action("local_time", |ctx, ()| ctx.local_time().0)?;
    api.action("set_local_time", |ctx, time| ctx.set_local_time(LocalTime(time)))?;
    api.action("variance", |ctx, ()| ctx.variance())?;
    api.method("set_variance", |_, ctx, variance: f64| {
        // The engine would refuse it too, but without the script's line.
        let max = Clock::MAX_VARIANCE;
        if !(variance > -1.0 && variance <= max.into()) {
            let wanted = format!("a variance above -1, at most {max}");
            return Err(expected(wanted, &Value::Number(variance)));
        }
        ctx.set_variance(variance);
        Ok(())
    })?;
    api.action("lamport", |ctx, ()| ctx.lamport())?;
    api.action("tick_lamport", |ctx, ()| ctx.tick_lamport())?;
    api.action("set_lamport", |ctx, time| ctx.set_lamport(time))?;
    api.action("merge_lamport", |ctx, time| ctx.merge_lamport(time))?;
    api.action("vector", |ctx, ()| ctx.vector().map(<[u64]>::to_vec))?;
    api.action("tick_vector", |ctx, ()| ctx.tick_vector())?;
    api.action("set_vector", |ctx, time: Vec<u64>| ctx.set_vector(&time))?;
    api.action("merge_vector", |ctx, time: Vec<u64>| ctx.merge_vector(&time))?;
    api.method("clock_history", |lua, ctx, ()| {
        let missing = "the history is kept only with `keeps_history = true`";
        let history = ctx.clock_history().ok_or_else(|| Error::runtime(missing))?;
        charge((history.lamport.len() + history.vector.len()) * CALL_INSTRUCTIONS)?;
        let entry = |time: i64, value| {
            lua.create_table_from([("time", lua.pack(time)?), ("value", value?)])
        };
        let (lamport, vector) = (lua.create_table()?, lua.create_table()?);
        for (time, value) in &history.lamport {
            lamport.raw_push(entry(time.0, lua.pack(*value))?)?;
        }
        for (time, value) in &history.vector {
            vector.raw_push(entry(time.0, lua.pack(&**value))?)?;
        }
        Ok((lamport, vector))
    })
}

fn everything_else(api: &Api) -> Result<()> {
    api.method("log", |_, ctx, line| log(ctx, line))?;
    api.action("status", |ctx, Label(status)| ctx.status(status))?;
    api.action("tally", |ctx, Label(name)| ctx.tally(&name))?;
    api.action("chance", |ctx, percent| ctx.dice().chance(percent))?;
    api.method("variable", |lua, ctx, key: String| {
        lua.pack(&Data::from(ctx.variable(&key).map_err(Error::runtime)?))
    })?;
    api.action("crash", |ctx, ()| ctx.crash())?;
    api.action("crash_for", |ctx, duration: i64| ctx.crash_for(duration.max(0)))?;
    api.action("ever_crashed", |ctx, ()| ctx.ever_crashed())
}

fn views(host: &Api) -> Result<()> {
    let bridge = host.bridge.clone();
    let violate = move |_: &Lua, reason: mlua::LuaString| -> Result<()> {
        let reason = excerpt(&reason.to_string_lossy());
        // In a handler, an `expect` that fails is an error like any other.
        bridge.view.with(|_| bridge.violation.set(Some(reason.clone())));
        Err(Error::runtime(reason))
    };
    host.table.set("violate", host.lua.create_function(violate)?)?;
    host.sight("now", |_, view, ()| Ok(view.now().0))?;
    host.sight("pids", |lua, view, ()| list(lua, view.pids().iter().copied()))?;
    host.sight("members", |lua, view, ()| list(lua, view.members().map(|member| member.pid)))?;
    host.sight("member", |lua, view, pid: i64| {
        let member = u32::try_from(pid).ok().and_then(|pid| view.member(Pid(pid)));
        let Some(one) = member else { return ().into_lua_multi(lua) };
        let [client, server, peer] = Role::ALL.map(|role| one.roles.has(role));
        (one.variables.profile, one.is_up, one.ever_crashed, client, server, peer)
            .into_lua_multi(lua)
    })
}

fn log(ctx: &mut Ctx, line: mlua::LuaString) -> Result<()> {
    charge(line.as_bytes().len())?;
    ctx.log(line.display());
    Ok(())
}

fn list(lua: &Lua, pids: impl Iterator<Item = Pid>) -> Result<Table> {
    let list = lua.create_sequence_from(pids.map(|pid| pid.0))?;
    charge(list.raw_len()).map(|()| list)
}

fn whole(value: &Value) -> Option<i64> {
    match *value {
        Value::Integer(number) => Some(number),
        Value::Number(number) if number.fract() == 0.0 => Some(number as i64),
        _ => None,
    }
}

fn timer_id(id: &Value) -> Option<TimerId> {
    let id = id.as_string()?.to_str().ok()?;
    let (serial, deadline) = id.strip_prefix("timer ")?.split_once(" at ")?;
    Some(TimerId { deadline: LocalTime(deadline.parse().ok()?), serial: serial.parse().ok()? })
}

/// A short text, which the engine keeps.
struct Label(String);

impl FromLua for Label {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        match value.as_string() {
            Some(text) if text.as_bytes().len() <= MAX_LABEL_BYTES => {
                Ok(Self(text.to_string_lossy()))
            }
            _ => Err(expected(format_args!("a text of up to {MAX_LABEL_BYTES} bytes"), &value)),
        }
    }
}

/// The `ctx` before the colon.
struct Receiver;

impl FromLua for Receiver {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        let dotted = || Error::runtime("a method is called with a colon, as in `ctx:send(...)`");
        value.is_table().then_some(Self).ok_or_else(dotted)
    }
}

/// A table that is being filled with functions.
struct Api<'a> {
    lua: &'a Lua,
    table: &'a Table,
    bridge: &'a Rc<Bridge>,
}

impl Api<'_> {
    /// A function that works while a handler runs.
    fn function<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &'static str,
        work: impl Fn(&Lua, &mut Ctx, A) -> Result<R> + 'static,
    ) -> Result<()> {
        let bridge = self.bridge.clone();
        let call = move |lua: &Lua, arguments| {
            charge(CALL_INSTRUCTIONS)?;
            let outcome = bridge.context.with(|ctx| match work(lua, ctx, arguments) {
                Ok(_) if ctx.has_halted() => Err(Error::runtime("the run has stopped")),
                outcome => outcome,
            });
            outcome.unwrap_or_else(|| {
                Err(Error::runtime("`ctx`, `print` and `math.random` work only in a handler"))
            })
        };
        self.table.raw_set(name, self.lua.create_function(call)?)
    }

    fn method<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &'static str,
        work: impl Fn(&Lua, &mut Ctx, A) -> Result<R> + 'static,
    ) -> Result<()> {
        self.function(name, move |lua, ctx, (Receiver, arguments)| work(lua, ctx, arguments))
    }

    /// A method that cannot fail.
    fn action<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &'static str,
        work: impl Fn(&mut Ctx, A) -> R + 'static,
    ) -> Result<()> {
        self.method(name, move |_, ctx, arguments| Ok(work(ctx, arguments)))
    }

    /// A function that works while a property is tested.
    fn sight<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &'static str,
        work: impl Fn(&Lua, &View<Scripted>, A) -> Result<R> + 'static,
    ) -> Result<()> {
        let bridge = self.bridge.clone();
        let call = move |lua: &Lua, arguments| {
            let outcome = bridge.view.with(|view| work(lua, view, arguments));
            outcome.unwrap_or_else(|| Err(Error::runtime("`view` works only in a property")))
        };
        self.table.raw_set(name, self.lua.create_function(call)?)
    }
}
