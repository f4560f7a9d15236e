//! The methods of `ctx`, and what a property's `view` needs.

use std::rc::Rc;

use mlua::{Lua, Table};

use super::graph::{self, pids};
use super::payload::Shapes;
use super::types::{Acting, Bridge, Scripted};
use crate::lanes::{Context, LocalTime, Pid, Powers, Role, TimerId};
use crate::script::checks;
use crate::script::declaration::{Kinds, role};
use crate::script::sandbox::{
    Api, Call, Data, Error, Result, Scalar, charge, excerpt, function, set,
};

/// Fills the table of the host's functions.
pub(super) fn offer(lua: &Lua, host: &Table, bridge: &Rc<Bridge>, kinds: &Kinds) -> Result<()> {
    let methods = Api::new(lua, &bridge.context)?;
    who_is_who(&methods)?;
    graph::for_handlers(&methods)?;
    let shapes = lua.create_table()?;
    let messages = Shapes::new(lua, "message", &kinds.messages, &shapes)?;
    messages_and_timers(&methods, messages, Shapes::new(lua, "timer", &kinds.timers, &shapes)?)?;
    outputs_and_requests(&methods, Shapes::new(lua, "output", &kinds.outputs, &shapes)?)?;
    host.set("shapes", shapes)?;
    clocks(&methods)?;
    everything_else(&methods)?;
    host.set("context", methods.table)?;

    let shared = bridge.clone();
    let variables =
        move |call: Call| Ok(shared.profiles.borrow()[call.argument(1).count()?].clone());
    set(host, "variables", function(lua, variables))?;

    let api = Api::on(lua, host, &bridge.context);
    api.function("index", |ctx, _| Ok(ctx.index() + 1))?;
    api.random(|ctx| ctx.dice().fraction(), |ctx, low, high| ctx.dice().within(low..=high))?;
    api.function("print", log)?;
    for_properties(lua, host, bridge)
}

fn who_is_who(api: &Api<Acting>) -> Result<()> {
    api.method("pids", |ctx, call| pids(call, ctx.pids().iter().copied()))?;
    api.method("others", |ctx, call| pids(call, ctx.others()))?;
    api.method("listed_or_others", |ctx, call| {
        let listed: Vec<_> = ctx.listed_or_others(&call.argument(1).list(|pid| pid.integer())?);
        pids(call, listed.into_iter())
    })?;
    api.action("random_other", |ctx| ctx.random_other().map(|pid| pid.0))?;
    api.action("role", |ctx| ctx.role().to_string())?;
    api.method("has_role", |ctx, call| {
        Ok(ctx.roles().has(role(&call.argument(1).string()?).map_err(Error::runtime)?))
    })
}

fn messages_and_timers(api: &Api<Acting>, messages: Shapes, timers: Shapes) -> Result<()> {
    let messages = Rc::new(messages);
    let same_messages = messages.clone();
    api.method("send", move |ctx, call| {
        let to = graph::receiver(ctx, call.argument(1))?;
        ctx.send(to, messages.pack(call.arguments(2))?);
        Ok(())
    })?;
    api.method("broadcast", move |ctx, call| {
        same_messages.pack(call.arguments(1)).map(|message| ctx.broadcast(message))
    })?;
    api.action("envelope", |ctx| {
        let envelope = ctx.envelope()?;
        Some(Data::record(vec![
            ("from", Data::Int(envelope.id.from.0.into())),
            ("lamport", Data::Int(envelope.lamport as i64)),
            ("nth", Data::Int(envelope.id.nth as i64)),
            ("role", Data::string(&envelope.role.to_string())),
            ("vector", envelope.vector.as_deref().map_or(Data::Nil, vector)),
        ]))
    })?;
    api.method("set_timer", move |ctx, call| {
        let (after, timer) = (call.argument(1).integer()?, timers.pack(call.arguments(2))?);
        Ok(ctx.set_timer(after, timer).text())
    })?;
    api.method("cancel_timer", |ctx, call| {
        let id = call.argument(1);
        if !id.is_nil() && !matches!(id.scalar(), Some(Scalar::Bool(false))) {
            let known = id.text().and_then(TimerId::from_text);
            ctx.cancel_timer(known.ok_or_else(|| id.expected("what `set_timer` returned"))?);
        }
        Ok(())
    })?;
    api.action("cancel_timers", |ctx| ctx.cancel_timers())
}

fn outputs_and_requests(api: &Api<Acting>, outputs: Shapes) -> Result<()> {
    api.method("output", move |ctx, call| {
        outputs.pack(call.arguments(1)).map(|output| ctx.output(output))
    })?;
    api.method("request", |ctx, call| {
        let text = call.argument(1).string()?;
        charge(400 + text.len()).map(|()| ctx.request(text))
    })
}

fn clocks(api: &Api<Acting>) -> Result<()> {
    api.method("global_time", |ctx, _| {
        permit(ctx, Powers::GLOBAL_TIME).map(|()| ctx.global_time().0)
    })?;
    api.action("local_time", |ctx| ctx.local_time().0)?;
    api.method("set_local_time", |ctx, call| {
        let time = LocalTime(call.argument(1).integer()?);
        permit(ctx, Powers::SET_CLOCKS).map(|()| ctx.set_local_time(time))
    })?;
    api.method("variance", |ctx, _| permit(ctx, Powers::GLOBAL_TIME).map(|()| ctx.variance()))?;
    api.method("set_variance", |ctx, call| {
        let variance = checks::variance(call.argument(1).number()?).map_err(Error::runtime)?;
        permit(ctx, Powers::SET_CLOCKS).map(|()| ctx.set_variance(variance))
    })?;
    let count = |call: Call| call.argument(1).count().map(|count| count as u64);
    let counts = |call: Call| call.argument(1).list(|count| Ok(count.count()? as u64));
    api.action("lamport", |ctx| ctx.lamport())?;
    api.action("tick_lamport", |ctx| ctx.tick_lamport())?;
    api.method("set_lamport", move |ctx, call| count(call).map(|time| ctx.set_lamport(time)))?;
    api.method("merge_lamport", move |ctx, call| count(call).map(|time| ctx.merge_lamport(time)))?;
    api.method("vector", |ctx, call| {
        Ok(ctx.vector().map(|time| call.stack.push_list(time.iter().copied())))
    })?;
    api.action("tick_vector", |ctx| ctx.tick_vector())?;
    api.method("set_vector", move |ctx, call| counts(call).map(|time| ctx.set_vector(&time)))?;
    api.method("merge_vector", move |ctx, call| counts(call).map(|time| ctx.merge_vector(&time)))?;
    api.method("clock_history", |ctx, call| {
        permit(ctx, Powers::GLOBAL_TIME)?;
        let history = checks::history(ctx).map_err(Error::runtime)?;
        charge((history.lamport.len() + history.vector.len()) * 100)?;
        let entry = |time, value| Data::record(vec![("time", Data::Int(time)), ("value", value)]);
        let lamport = history.lamport.iter().map(|(time, it)| entry(time.0, Data::Int(*it as i64)));
        let vectors = history.vector.iter().map(|(time, it)| entry(time.0, vector(it)));
        Ok((call.stack.push_list(lamport), call.stack.push_list(vectors)))
    })
}

fn vector(time: &[u64]) -> Data {
    Data::integers(&mut time.iter().map(|count| *count as i64))
}

fn everything_else(api: &Api<Acting>) -> Result<()> {
    api.method("log", log)?;
    api.method("status", |ctx, call| call.argument(1).label().map(|status| ctx.status(status)))?;
    api.method("tally", |ctx, call| call.argument(1).label().map(|name| ctx.tally(&name)))?;
    api.method("chance", |ctx, call| Ok(ctx.dice().chance(call.argument(1).number()?)))?;
    api.method("variable", |ctx, call| {
        Ok(Data::from(ctx.variable(&call.argument(1).string()?).map_err(Error::runtime)?))
    })?;
    api.method("crash", |ctx, _| permit(ctx, Powers::CRASH).map(|()| ctx.crash()))?;
    api.method("crash_for", |ctx, call| {
        let duration = call.argument(1).integer()?.max(0);
        permit(ctx, Powers::CRASH).map(|()| ctx.crash_for(duration))
    })?;
    api.action("ever_crashed", |ctx| ctx.ever_crashed())
}

fn for_properties(lua: &Lua, host: &Table, bridge: &Rc<Bridge>) -> Result<()> {
    let shared = bridge.clone();
    let violate = move |call: Call| -> Result<()> {
        let reason = excerpt(&call.argument(1).string()?);
        // In a handler, an `expect` that fails is an error like any other.
        shared.view.with(|_| shared.violation.set(Some(reason.clone())));
        Err(Error::runtime(reason))
    };
    set(host, "violate", function(lua, violate))?;

    let api = Api::new(lua, &bridge.view)?;
    host.set("view", &api.table)?;
    graph::for_properties(&api)?;
    api.function("now", |view, _| Ok(view.now().0))?;
    api.function("pids", |view, call| pids(call, view.pids().iter().copied()))?;
    // The runtime adds the states to what these two give.
    api.function("members", |view, call| pids(call, view.members().map(|one| one.pid)))?;
    api.function("member", |view, call| {
        let pid = u32::try_from(call.argument(1).integer()?).ok();
        Ok(pid.and_then(|pid| view.member(Pid(pid))).map(|one| {
            let [client, server, peer] = Role::ALL.map(|role| one.roles.has(role));
            ((one.variables.profile, one.is_up, one.ever_crashed), (client, server, peer))
        }))
    })
}

/// The engine would refuse some powers too, but without the script's line.
fn permit(ctx: &Context<Scripted>, power: Powers) -> Result<()> {
    ctx.permit(power).map_err(Error::runtime)
}

fn log(ctx: &mut Context<Scripted>, call: Call) -> Result<()> {
    let line = call.argument(1).string()?;
    charge(line.len()).map(|()| ctx.log(line))
}
