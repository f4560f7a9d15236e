//! What the engine keeps on the nodes, as a script sees it: fields and links.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use mlua::{Error, Lua, Result, Table, Value};

use super::Bridge;
use super::sim::{Id, ids};
use crate::cycles::{Handle, Linkable, Links, NeighbourLists, ProtocolId, Sim};
use crate::script::sandbox::{Api, expected};

/// How a field, which the engine keeps as a float, reads in Lua. Its first value decides.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum FieldType {
    #[default]
    Float,
    /// An integer whenever it has no fraction.
    Integer,
    /// 0 or 1.
    Boolean,
}

impl FieldType {
    /// The type of `value`, and the float that stands for it.
    pub fn of(value: &Value) -> Option<(Self, f64)> {
        match *value {
            Value::Number(number) => Some((Self::Float, number)),
            Value::Integer(number) => Some((Self::Integer, number as f64)),
            Value::Boolean(flag) => Some((Self::Boolean, u8::from(flag).into())),
            _ => None,
        }
    }

    fn read(self, number: f64) -> Value {
        match self {
            Self::Boolean => Value::Boolean(number != 0.0),
            Self::Integer if number as i64 as f64 == number => Value::Integer(number as i64),
            _ => Value::Number(number),
        }
    }
}

/// The types of the fields. A script may ask for a field before its owner has declared it.
#[derive(Default)]
pub(super) struct FieldTypes(RefCell<HashMap<(ProtocolId, String), SharedType>>);

type SharedType = Rc<Cell<FieldType>>;

impl FieldTypes {
    pub fn of(&self, owner: ProtocolId, name: &str) -> SharedType {
        self.0.borrow_mut().entry((owner, name.into())).or_default().clone()
    }
}

/// The metatable under which `field[node]` reads and sets a field.
pub(super) fn field(lua: &Lua, bridge: &Bridge, owner: ProtocolId, name: String) -> Result<Table> {
    let (kind, found) = (bridge.fields.of(owner, &name), OnceCell::new());
    let handle = Rc::new(move |sim: &Sim| {
        *found.get_or_init(|| sim.state.field(owner, &name).expect("the engine checked the need"))
    });
    let (same_handle, same_kind) = (handle.clone(), kind.clone());
    let api = Api::new(lua, &bridge.sim)?;
    api.method("__index", move |_, sim, id: Id| {
        Ok(kind.get().read(sim.state[handle(sim)].get(id.node(sim)?).map_err(Error::runtime)?))
    })?;
    api.method("__newindex", move |_, sim, (id, value): (Id, Value)| {
        let is_flag = same_kind.get() == FieldType::Boolean;
        let number = FieldType::of(&value).filter(|_| value.is_boolean() == is_flag);
        let refusal = || expected(if is_flag { "true or false" } else { "a number" }, &value);
        let (field, node, (_, number)) =
            (same_handle(sim), id.node(sim)?, number.ok_or_else(refusal)?);
        sim.state[field].set(node, number).map_err(Error::runtime)
    })?;
    Ok(api.table)
}

#[derive(Clone, Copy)]
pub(super) enum LinksOf {
    Own(Handle<NeighbourLists>),
    Other(Linkable),
}

impl LinksOf {
    fn get(self, sim: &Sim) -> &dyn Links {
        match self {
            Self::Own(links) => &sim.state[links],
            Self::Other(links) => &sim.state[links],
        }
    }

    fn get_mut(self, sim: &mut Sim) -> &mut dyn Links {
        match self {
            Self::Own(links) => &mut sim.state[links],
            Self::Other(links) => &mut sim.state[links],
        }
    }
}

/// The methods of a protocol's links.
pub(super) fn links(lua: &Lua, bridge: &Bridge, links: LinksOf) -> Result<Table> {
    let api = Api::new(lua, &bridge.sim)?;
    api.method("neighbours", move |lua, sim, id: Id| {
        ids(lua, sim, links.get(sim).neighbours(id.node(sim)?, &sim.network))
    })?;
    api.method("degree", move |_, sim, id: Id| {
        Ok(links.get(sim).neighbours(id.node(sim)?, &sim.network).len())
    })?;
    api.method("random_neighbour", move |_, sim, id: Id| {
        let node = id.node(sim)?;
        let degree = links.get(sim).neighbours(node, &sim.network).len();
        let pick = (degree > 0).then(|| sim.rng.below(degree));
        Ok(pick.map(|pick| sim.network.id(links.get(sim).neighbours(node, &sim.network)[pick])))
    })?;
    api.method("link", move |_, sim, (id, peer): (Id, Id)| {
        let (node, cycle) = (id.node(sim)?, sim.cycle());
        // When the engine forgets a dead node is its own affair, so none can be linked to.
        let Some(peer) = peer.alive(sim) else { return Ok(()) };
        links.get_mut(sim).add(node, peer, cycle).map_err(Error::runtime)
    })?;
    if let LinksOf::Own(lists) = links {
        api.method("unlink", move |_, sim, (id, Id(peer)): (Id, Id)| {
            let (node, peer) = (id.node(sim)?, sim.network.find(peer));
            Ok(peer.is_some_and(|peer| sim.state[lists].remove(node, peer)))
        })?;
        api.method("clear", move |_, sim, id: Id| {
            id.node(sim).map(|node| sim.state[lists].clear(node))
        })?;
    }
    Ok(api.table)
}
