//! A number on each node, as `field[node]`.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use super::lent::Running;
use super::nodes::node;
use crate::cycles::{self, Node, ProtocolId, Sim};
use crate::script::sandbox::{Api, Error, Result, Scalar, Slot};

/// From here on, not every integer is a float.
const FIRST_INEXACT: f64 = (1_u64 << 53) as f64;

/// A field of some protocol. The engine keeps it as floats.
pub(super) struct Field {
    pub owner: ProtocolId,
    pub name: String,
    /// Its type decides how the field reads. A script may ask for it before its owner declares it.
    pub first: Cell<Scalar>,
    handle: OnceCell<cycles::Field>,
    /// By slot, the integers that a float would round.
    large: RefCell<Vec<i64>>,
}

impl Field {
    pub fn new(owner: ProtocolId, name: String) -> Self {
        let (handle, large) = Default::default();
        Self { owner, name, first: Cell::new(Scalar::Float(0.0)), handle, large }
    }

    #[inline]
    fn handle(&self, sim: &Sim) -> cycles::Field {
        let find = || sim.state.field(self.owner, &self.name).expect("the engine checked the need");
        *self.handle.get_or_init(find)
    }

    #[inline]
    pub fn get(&self, node: Node, sim: &Sim) -> Result<Scalar> {
        let number = sim.state[self.handle(sim)].get(node).map_err(Error::runtime)?;
        Ok(match self.first.get() {
            Scalar::Bool(_) => Scalar::Bool(number != 0.0),
            Scalar::Int(first) if number as i64 as f64 == number => {
                let large = || [*self.large.borrow().get(node.slot()).unwrap_or(&0), first];
                let exact = || large().into_iter().find(|it| *it as f64 == number);
                let exact = if number.abs() < FIRST_INEXACT { None } else { exact() };
                Scalar::Int(exact.unwrap_or(number as i64))
            }
            _ => Scalar::Float(number),
        })
    }

    #[inline]
    fn set(&self, node: Node, given: Slot, sim: &mut Sim) -> Result<()> {
        let is_flag = matches!(self.first.get(), Scalar::Bool(_));
        let value = given.scalar().filter(|value| matches!(value, Scalar::Bool(_)) == is_flag);
        let refusal = || given.expected(if is_flag { "true or false" } else { "a number" });
        let (value, handle) = (value.ok_or_else(refusal)?, self.handle(sim));
        if let Scalar::Int(exact) = value
            && value.float().abs() >= FIRST_INEXACT
        {
            let mut large = self.large.borrow_mut();
            let slots = large.len().max(node.slot() + 1);
            large.resize(slots, 0);
            large[node.slot()] = exact;
        }
        sim.state[handle].set(node, value.float()).map_err(Error::runtime)
    }
}

/// The metamethods with which `field[node]` reads and sets.
pub(super) fn offer(api: &Api<Running>, field: &Rc<Field>) -> Result<()> {
    let (read, written) = (field.clone(), field.clone());
    api.method("__index", move |sim, call| read.get(node(call.argument(1), sim)?, sim))?;
    api.method("__newindex", move |sim, call| {
        written.set(node(call.argument(1), sim)?, call.argument(2), sim)
    })
}
