//! What the nodes hold: one array per variable, rather than one object per node.

use std::any::Any;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use indexmap::IndexMap;

use super::memory::reserve;
use super::{Links, Node, Result};

/// Something that a protocol keeps for every node. [`PerNode`] suits most.
pub trait Store: Any {
    /// Makes room for `slots` nodes in all, so that a lack of memory shows up front.
    fn reserve(&mut self, _slots: usize) -> Result {
        Ok(())
    }

    /// Gives a new node its first state. Its slot is the next unused one, or a dead node's.
    fn create(&mut self, node: Node) -> Result;

    /// Frees what a node held, now that it is dead.
    fn release(&mut self, _node: Node) {}
}

/// A number on every node, which stock initializers can set and stock observers can read.
pub trait Numbers: Store {
    /// The number on `node`.
    fn get(&self, node: Node) -> Result<f64>;

    /// Changes the number on `node`.
    fn set(&mut self, node: Node, value: f64) -> Result;

    /// The number that a new node has.
    fn initial(&self) -> f64;

    /// Fills `values` with the numbers on `nodes`.
    fn read(&self, nodes: &[Node], values: &mut [f64]) -> Result {
        for (value, &node) in values.iter_mut().zip(nodes) {
            *value = self.get(node)?;
        }
        Ok(())
    }
}

/// A value for every node, indexed by [`Node`]. A new node gets a clone of the initial value.
pub struct PerNode<T> {
    initial: T,
    values: Vec<T>,
}

impl<T> PerNode<T> {
    /// A store in which every node starts with `initial`.
    pub fn new(initial: T) -> Self {
        Self { initial, values: Vec::new() }
    }

    pub(super) fn values_mut(&mut self) -> &mut [T] {
        &mut self.values
    }
}

impl<T: Clone + 'static> Store for PerNode<T> {
    fn reserve(&mut self, slots: usize) -> Result {
        let more = slots.saturating_sub(self.values.len());
        reserve(&mut self.values, more)
    }

    fn create(&mut self, node: Node) -> Result {
        match self.values.get_mut(node.slot()) {
            Some(value) => value.clone_from(&self.initial),
            None => self.values.push(self.initial.clone()),
        }
        Ok(())
    }
}

impl Numbers for PerNode<f64> {
    fn get(&self, node: Node) -> Result<f64> {
        Ok(self[node])
    }

    fn set(&mut self, node: Node, value: f64) -> Result {
        self[node] = value;
        Ok(())
    }

    fn initial(&self) -> f64 {
        self.initial
    }
}

impl<T> Index<Node> for PerNode<T> {
    type Output = T;

    #[inline]
    fn index(&self, node: Node) -> &T {
        &self.values[node.slot()]
    }
}

impl<T> IndexMut<Node> for PerNode<T> {
    #[inline]
    fn index_mut(&mut self, node: Node) -> &mut T {
        &mut self.values[node.slot()]
    }
}

/// A protocol's position in the config's order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ProtocolId(pub(super) usize);

/// The key to one store of type `S` in the [`State`].
pub struct Handle<S: ?Sized>(usize, PhantomData<fn(&S)>);

/// A protocol's own array of numbers.
pub type Column = Handle<PerNode<f64>>;
/// A named number of any protocol.
pub type Field = Handle<dyn Numbers>;
/// The links of any protocol.
pub type Linkable = Handle<dyn Links>;

impl<S: ?Sized> Clone for Handle<S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S: ?Sized> Copy for Handle<S> {}

/// How the other components know a store.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Label {
    Links,
    Field(String),
    Private(usize),
}

pub(super) enum Entry {
    Links(Box<dyn Links>),
    Numbers(Box<dyn Numbers>),
    Private(Box<dyn Store>),
}

impl Entry {
    #[inline]
    fn store(&self) -> &dyn Store {
        match self {
            Self::Links(store) => &**store,
            Self::Numbers(store) => &**store,
            Self::Private(store) => &**store,
        }
    }

    #[inline]
    fn store_mut(&mut self) -> &mut dyn Store {
        match self {
            Self::Links(store) => &mut **store,
            Self::Numbers(store) => &mut **store,
            Self::Private(store) => &mut **store,
        }
    }
}

/// The stores of all protocols, indexed by [`Handle`].
#[derive(Default)]
pub struct State {
    /// An entry is empty while one protocol has asked for what a later one has yet to offer.
    entries: IndexMap<(ProtocolId, Label), Option<Entry>>,
}

const FOREIGN: &str = "the handle is from another experiment";

impl State {
    /// The links of `protocol`, if it has any.
    pub fn links(&self, protocol: ProtocolId) -> Option<Linkable> {
        self.find(protocol, Label::Links)
    }

    /// The field `name` of `protocol`, if it has one.
    pub fn field(&self, protocol: ProtocolId, name: &str) -> Option<Field> {
        self.find(protocol, Label::Field(name.into()))
    }

    pub(super) fn find<S: ?Sized>(&self, owner: ProtocolId, label: Label) -> Option<Handle<S>> {
        let (index, _, entry) = self.entries.get_full(&(owner, label))?;
        entry.as_ref().map(|_| Handle(index, PhantomData))
    }

    /// The handle that a store has, or will have once it is [offered](Self::offer).
    pub(super) fn expect<S: ?Sized>(&mut self, owner: ProtocolId, label: Label) -> Handle<S> {
        let entry = self.entries.entry((owner, label));
        let index = entry.index();
        entry.or_default();
        Handle(index, PhantomData)
    }

    pub(super) fn offer<S>(&mut self, owner: ProtocolId, label: Label, entry: Entry) -> Handle<S> {
        Handle(self.entries.insert_full((owner, label), Some(entry)).0, PhantomData)
    }

    pub(super) fn private_label(&self) -> Label {
        Label::Private(self.entries.len())
    }

    /// Every field, with its protocol and name.
    pub(super) fn fields(&self) -> impl Iterator<Item = (ProtocolId, &str)> {
        self.entries.iter().filter_map(|(key, entry)| match (key, entry) {
            ((owner, Label::Field(name)), Some(_)) => Some((*owner, name.as_str())),
            _ => None,
        })
    }

    pub(super) fn linkables(&self) -> Vec<Linkable> {
        let owners = self.entries.keys().filter(|(_, label)| *label == Label::Links);
        owners.filter_map(|(owner, _)| self.links(*owner)).collect()
    }

    pub(super) fn stores(&mut self) -> impl Iterator<Item = &mut dyn Store> {
        self.entries.values_mut().flatten().map(Entry::store_mut)
    }
}

impl<S: Store> Index<Handle<S>> for State {
    type Output = S;

    #[inline]
    fn index(&self, handle: Handle<S>) -> &S {
        let store: &dyn Any = self.entries[handle.0].as_ref().expect(FOREIGN).store();
        store.downcast_ref().expect(FOREIGN)
    }
}

impl<S: Store> IndexMut<Handle<S>> for State {
    #[inline]
    fn index_mut(&mut self, handle: Handle<S>) -> &mut S {
        let store: &mut dyn Any = self.entries[handle.0].as_mut().expect(FOREIGN).store_mut();
        store.downcast_mut().expect(FOREIGN)
    }
}

macro_rules! index_by_trait {
    ($($kind:ident),*) => {$(
        impl Index<Handle<dyn $kind>> for State {
            type Output = dyn $kind;

            #[inline]
            fn index(&self, handle: Handle<dyn $kind>) -> &dyn $kind {
                let Some(Entry::$kind(store)) = &self.entries[handle.0] else { panic!("{FOREIGN}") };
                &**store
            }
        }

        impl IndexMut<Handle<dyn $kind>> for State {
            #[inline]
            fn index_mut(&mut self, handle: Handle<dyn $kind>) -> &mut dyn $kind {
                let Some(Entry::$kind(store)) = &mut self.entries[handle.0] else {
                    panic!("{FOREIGN}")
                };
                &mut **store
            }
        }
    )*};
}

index_by_trait!(Links, Numbers);
