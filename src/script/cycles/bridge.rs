//! The methods of `params` and `config`, with which a file declares what it needs and gets it.

use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::Rc;

use mlua::{Lua, Table};

use super::events::{self, Messages};
use super::fields::{self, Field};
use super::lent::{Reading, Running};
use super::{links, sim, views};
use crate::cycles::{NeighbourLists, Params, ProtocolId};
use crate::script::sandbox::{Api, Call, Error, Loan, Result, Slot};

/// What Rust's functions in the interpreter work on.
pub(super) struct Bridge {
    pub params: Rc<Loan<Reading>>,
    pub sim: Rc<Loan<Running>>,
    pub call: Rc<sim::CallState>,
    pub messages: Rc<Messages>,
    fields: RefCell<Vec<Rc<Field>>>,
    views: Rc<views::Shared>,
}

impl Bridge {
    /// Fills the table of the host's functions.
    pub fn offer(lua: &Lua, host: &Table) -> Result<Rc<Self>> {
        let (params, sim, call, fields) = Default::default();
        let (messages, views) = (Rc::new(Messages::new(lua)?), Rc::new(views::Shared::new(lua)?));
        let bridge = Rc::new(Self { params, sim, call, messages, fields, views });

        let (params, config) = (Api::new(lua, &bridge.params)?, Api::new(lua, &bridge.params)?);
        values(&params, false)?;
        values(&config, true)?;
        params.method("reject", |p, call| {
            p.reject(&call.argument(1).label()?, call.argument(2).label()?);
            Ok(())
        })?;
        own_state(&params, &bridge)?;
        others_state(&params, &bridge)?;
        host.set("params", params.table)?;
        host.set("config", config.table)?;

        let methods = Api::new(lua, &bridge.sim)?;
        sim::offer(&methods, &Api::on(lua, host, &bridge.sim), &bridge.call)?;
        events::offer(&methods, &bridge.messages)?;
        host.set("sim", methods.table)?;
        Ok(bridge)
    }

    /// A table of functions that work while the experiment runs.
    fn methods(
        &self,
        call: Call,
        offer: impl FnOnce(&Api<Running>) -> Result<()>,
    ) -> Result<Table> {
        let api = Api::new(call.stack.lua(), &self.sim)?;
        offer(&api).map(|()| api.table)
    }

    fn field(&self, owner: ProtocolId, name: String) -> Rc<Field> {
        let mut fields = self.fields.borrow_mut();
        let known = fields.iter().find(|field| field.owner == owner && field.name == name).cloned();
        known.unwrap_or_else(|| fields.push_mut(Rc::new(Field::new(owner, name))).clone())
    }

    /// The metatable of `field`, and the number of the ranking by it.
    fn show(&self, call: Call, field: Rc<Field>) -> Result<(Table, usize)> {
        let metatable = self.methods(call, |api| fields::offer(api, &field))?;
        Ok((metatable, self.views.rankings.add_field(field)))
    }
}

fn values(api: &Api<Reading>, from_root: bool) -> Result<()> {
    macro_rules! with_default {
        ($($kind:ident $read:expr),*) => {$(
            api.method(stringify!($kind), move |p, call| {
                let ((name, about), default) = (key_and_about(call, 3)?, call.argument(2).optional($read)?);
                Ok(scoped(p, from_root, |p| match default {
                    Some(default) => p.$kind(&name).or(default).about(&about),
                    None => p.$kind(&name).about(&about),
                }))
            })?;
        )*};
    }
    with_default!(int Slot::integer, float Slot::number, text |it| it.string().map(String::from));
    api.method("flag", move |p, call| {
        key_and_about(call, 2).map(|(name, about)| scoped(p, from_root, |p| p.flag(&name, &about)))
    })?;
    api.method("has", move |p, call| {
        call.argument(1).label().map(|name| scoped(p, from_root, |p| p.has(&name)))
    })
}

fn scoped<T>(p: &mut Params, from_root: bool, read: impl FnOnce(&mut Params) -> T) -> T {
    if from_root { read(&mut p.global()) } else { read(p) }
}

/// The first argument, and the description that a script may give as the one with the number `last`.
fn key_and_about(call: Call<'_>, last: i32) -> Result<(Cow<'_, str>, Cow<'_, str>)> {
    let about = call.argument(last).optional(Slot::label)?;
    Ok((call.argument(1).label()?, about.unwrap_or("Read by a script".into())))
}

fn own_state(api: &Api<Reading>, bridge: &Rc<Bridge>) -> Result<()> {
    let shared = bridge.clone();
    api.method("own_field", move |p, call| {
        let [name, first] = call.arguments(1);
        let wanted = "a number or a boolean (`own_store` keeps anything else)";
        let (name, first) = (name.label()?, first.scalar().ok_or_else(|| first.expected(wanted))?);
        let field = shared.field(this_protocol(p)?, name.into());
        p.own_field(&field.name, first.float());
        field.first.set(first);
        shared.show(call, field)
    })?;
    let shared = bridge.clone();
    api.method("own_links", move |p, call| {
        this_protocol(p)?;
        shared.methods(call, |api| links::offer_own(api, p.own_links(NeighbourLists::default())))
    })?;
    let shared = bridge.clone();
    api.method("own_view", move |p, call| {
        this_protocol(p)?;
        shared.methods(call, |api| views::offer(api, &shared.views, p, call.arguments(1)))
    })?;
    let shared = bridge.clone();
    api.method("distance", move |_, call| shared.views.rankings.add_distance(call.arguments(1)))?;
    let shared = bridge.clone();
    api.method("xor_distance", move |_, call| shared.views.rankings.add_xor(call.argument(1)))?;
    // Stores and the methods of views stay in Lua, which needs only a name for the protocol.
    api.method("own_store", |p, _| Ok(format!("{:?}", this_protocol(p)?)))
}

fn others_state(api: &Api<Reading>, bridge: &Rc<Bridge>) -> Result<()> {
    let shared = bridge.clone();
    api.method("field", move |p, call| {
        let ((key, about), name) = (key_and_about(call, 3)?, call.argument(2).label()?);
        p.field(&key, &name, &about);
        shared.show(call, shared.field(p.protocol(&key, &about), name.into()))
    })?;
    let shared = bridge.clone();
    api.method("links", move |p, call| {
        let (key, about) = key_and_about(call, 2)?;
        shared.methods(call, |api| links::offer(api, p.links(&key, &about)))
    })?;
    let shared = bridge.clone();
    api.method("transport", move |p, call| {
        let transport = key_and_about(call, 2).map(|(key, about)| p.transport(&key, &about))?;
        shared.methods(call, |api| events::offer_transport(api, &shared.messages, transport))
    })?;
    let shared = bridge.clone();
    api.method("inbox", move |p, call| {
        let (key, about) = key_and_about(call, 2)?;
        let (name, inbox) = (format!("{}.{key}", p.name()), p.inbox(&key, &about));
        shared.messages.inboxes.borrow_mut().insert(name.clone().into(), inbox);
        Ok(name)
    })?;
    api.method("store", |p, call| {
        key_and_about(call, 2).map(|(key, about)| format!("{:?}", p.protocol(&key, &about)))
    })
}

fn this_protocol(p: &Params) -> Result<ProtocolId> {
    let is_protocol = p.name().starts_with("protocol.");
    let refusal = || Error::runtime("only a protocol can own something on the nodes");
    is_protocol.then(|| p.this_protocol()).ok_or_else(refusal)
}
