//! The methods of `params` and `config`, with which a file declares what it needs.

use std::rc::Rc;

use mlua::{Error, Lua, Result, Table, Value};

use super::state::{self, FieldType, LinksOf};
use super::{Bridge, Reading};
use crate::cycles::{NeighbourLists, Params, ProtocolId};
use crate::script::sandbox::{Api, Label, expected};

/// A parameter's description, which a script may leave out.
type About = Option<Label>;

pub(super) fn offer(lua: &Lua, host: &Table, bridge: &Rc<Bridge>) -> Result<()> {
    let (params, config) = (Api::new(lua, &bridge.params)?, Api::new(lua, &bridge.params)?);
    values(&params, false)?;
    values(&config, true)?;
    params.action("name", |p, ()| p.name().to_owned())?;
    params.action("reject", |p, (Label(name), Label(cause))| p.reject(&name, cause))?;
    own_state(&params, bridge)?;
    others_state(&params, bridge)?;
    host.set("params", params.table)?;
    host.set("config", config.table)
}

fn values(api: &Api<Reading>, from_root: bool) -> Result<()> {
    macro_rules! with_default {
        ($($kind:ident),*) => {$(
            api.action(stringify!($kind), move |p, (Label(name), default, about): (_, _, About)| {
                scoped(p, from_root, |p| match default {
                    Some(default) => p.$kind(&name).or(default).about(&words(about)),
                    None => p.$kind(&name).about(&words(about)),
                })
            })?;
        )*};
    }
    with_default!(int, float, text);
    api.action("flag", move |p, (Label(name), about)| {
        scoped(p, from_root, |p| p.flag(&name, &words(about)))
    })?;
    api.action("has", move |p, Label(name)| scoped(p, from_root, |p| p.has(&name)))
}

fn scoped<T>(p: &mut Params, from_root: bool, read: impl FnOnce(&mut Params) -> T) -> T {
    if from_root { read(&mut p.global()) } else { read(p) }
}

fn words(about: About) -> String {
    about.map_or_else(|| "Read by a script".to_owned(), |Label(text)| text)
}

fn own_state(api: &Api<Reading>, bridge: &Rc<Bridge>) -> Result<()> {
    let shared = bridge.clone();
    api.method("own_field", move |lua, p, (Label(name), first): (_, Value)| {
        let wanted = "a number or a boolean (`own_store` keeps anything else)";
        let (kind, first) = FieldType::of(&first).ok_or_else(|| expected(wanted, &first))?;
        let owner = this_protocol(p)?;
        p.own_field(&name, first);
        shared.fields.of(owner, &name).set(kind);
        state::field(lua, &shared, owner, name)
    })?;
    let shared = bridge.clone();
    api.method("own_links", move |lua, p, ()| {
        this_protocol(p)?;
        state::links(lua, &shared, LinksOf::Own(p.own_links(NeighbourLists::default())))
    })?;
    // Stores stay in Lua, which needs only a name for the protocol.
    api.method("own_store", |_, p, ()| Ok(format!("{:?}", this_protocol(p)?)))
}

fn others_state(api: &Api<Reading>, bridge: &Rc<Bridge>) -> Result<()> {
    let shared = bridge.clone();
    api.method("field", move |lua, p, (Label(key), Label(name), about)| {
        let about = words(about);
        p.field(&key, &name, &about);
        state::field(lua, &shared, p.protocol(&key, &about), name)
    })?;
    let shared = bridge.clone();
    api.method("links", move |lua, p, (Label(key), about)| {
        state::links(lua, &shared, LinksOf::Other(p.links(&key, &words(about))))
    })?;
    api.action("store", |p, (Label(key), about)| format!("{:?}", p.protocol(&key, &words(about))))
}

fn this_protocol(p: &Params) -> Result<ProtocolId> {
    let is_protocol = p.name().starts_with("protocol.");
    let refusal = || Error::runtime("only a protocol can own something on the nodes");
    is_protocol.then(|| p.this_protocol()).ok_or_else(refusal)
}
