//! The stores of all protocols, and the handles by which components reach them.

use std::any::TypeId;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use indexmap::IndexSet;
use itertools::Itertools;

use super::links::{Links, NeighbourLists};
use super::network::{Network, Node};
use super::store::{Common, Numbers, PerNode, Store};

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

impl<S: ?Sized> Handle<S> {
    pub(super) fn is<T: ?Sized>(self, other: Handle<T>) -> bool {
        self.0 == other.0
    }
}

impl<S: Links> Handle<S> {
    /// The same links, as the methods of [`Sim`](super::Sim) take them.
    pub fn linkable(self) -> Linkable {
        Handle(self.0, PhantomData)
    }
}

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
    Inbox,
    Transport,
    Private(TypeId, usize),
}

pub enum Entry {
    Links(TypeId, Box<dyn Links>),
    Numbers(TypeId, Box<dyn Numbers>),
    Private(TypeId, Box<dyn Store>),
}

impl Entry {
    pub(super) fn private<S: Store>(store: S) -> Self {
        Self::Private(TypeId::of::<S>(), Box::new(store))
    }

    /// The store, and the type that it really has.
    #[inline]
    fn store(&self) -> (TypeId, &dyn Store) {
        match self {
            Self::Links(id, store) => (*id, &**store),
            Self::Numbers(id, store) => (*id, &**store),
            Self::Private(id, store) => (*id, &**store),
        }
    }

    #[inline]
    fn store_mut(&mut self) -> (TypeId, &mut dyn Store) {
        match self {
            Self::Links(id, store) => (*id, &mut **store),
            Self::Numbers(id, store) => (*id, &mut **store),
            Self::Private(id, store) => (*id, &mut **store),
        }
    }
}

/// What a [`Handle`] can stand for: a store's own type, `dyn Links` or `dyn Numbers`.
pub trait Stored {
    fn within(entry: &Entry) -> Option<&Self>;

    fn within_mut(entry: &mut Entry) -> Option<&mut Self>;
}

// `Any::downcast_ref` would make a virtual call on each access, which doubles a simple turn.
impl<S: Store> Stored for S {
    #[inline]
    fn within(entry: &Entry) -> Option<&Self> {
        let (id, store) = entry.store();
        // SAFETY: an entry is made with the id of its store's type.
        (id == TypeId::of::<S>()).then(|| unsafe { &*std::ptr::from_ref(store).cast() })
    }

    #[inline]
    fn within_mut(entry: &mut Entry) -> Option<&mut Self> {
        let (id, store) = entry.store_mut();
        // SAFETY: as above.
        (id == TypeId::of::<S>()).then(|| unsafe { &mut *std::ptr::from_mut(store).cast() })
    }
}

macro_rules! stored_by_trait {
    ($($kind:ident),*) => {$(
        impl Stored for dyn $kind {
            #[inline]
            fn within(entry: &Entry) -> Option<&Self> {
                if let Entry::$kind(_, store) = entry { Some(&**store) } else { None }
            }

            #[inline]
            fn within_mut(entry: &mut Entry) -> Option<&mut Self> {
                if let Entry::$kind(_, store) = entry { Some(&mut **store) } else { None }
            }
        }
    )*};
}

stored_by_trait!(Links, Numbers);

/// The stores of all protocols, indexed by [`Handle`].
#[derive(Default)]
pub struct State {
    labels: IndexSet<(ProtocolId, Label)>,
    /// In the order of `labels`.
    entries: Vec<Entry>,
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

    /// The store, once it has been offered.
    pub(super) fn get<S: Stored + ?Sized>(&self, handle: Handle<S>) -> Option<&S> {
        S::within(&self.entries[handle.0])
    }

    /// Two stores at once, such as views and the field that ranks their peers.
    ///
    /// # Panics
    /// If they are the same store.
    #[inline]
    pub fn both<A: Stored + ?Sized, B: Stored + ?Sized>(
        &mut self,
        a: Handle<A>,
        b: Handle<B>,
    ) -> (&mut A, &mut B) {
        let [a, b] = self.entries.get_disjoint_mut([a.0, b.0]).expect("two different stores");
        (A::within_mut(a).expect(FOREIGN), B::within_mut(b).expect(FOREIGN))
    }

    /// The store with this label, if there is one and it is an `S`.
    pub(super) fn find<S: Stored + ?Sized>(
        &self,
        owner: ProtocolId,
        label: Label,
    ) -> Option<Handle<S>> {
        let index = self.labels.get_index_of(&(owner, label))?;
        S::within(&self.entries[index]).map(|_| Handle(index, PhantomData))
    }

    /// The handle that a store has, or will have once it is [offered](Self::offer).
    pub(super) fn expect<S: ?Sized>(&mut self, owner: ProtocolId, label: Label) -> Handle<S> {
        let (index, _) = self.labels.insert_full((owner, label));
        // Until then, a store that nobody can ask for holds its place.
        self.entries.resize_with(self.labels.len(), || Entry::private(Common(())));
        Handle(index, PhantomData)
    }

    pub(super) fn offer<S>(&mut self, owner: ProtocolId, label: Label, entry: Entry) -> Handle<S> {
        let handle = self.expect(owner, label);
        self.entries[handle.0] = entry;
        handle
    }

    /// The label for another `S` of `owner`. Others can ask for the first by its type.
    pub(super) fn private_label<S: Store>(&self, owner: ProtocolId) -> Label {
        let first = Label::Private(TypeId::of::<S>(), 0);
        match self.find::<S>(owner, first.clone()) {
            Some(_) => Label::Private(TypeId::of::<S>(), self.entries.len()),
            None => first,
        }
    }

    /// Every field, with its protocol and name.
    pub(super) fn fields(&self) -> impl Iterator<Item = (ProtocolId, &str)> {
        self.labels.iter().zip(&self.entries).filter_map(|labelled| match labelled {
            ((owner, Label::Field(name)), Entry::Numbers(..)) => Some((*owner, name.as_str())),
            _ => None,
        })
    }

    pub(super) fn linkables(&self) -> Vec<Linkable> {
        let owners = self.labels.iter().filter(|(_, label)| *label == Label::Links);
        owners.filter_map(|(owner, _)| self.links(*owner)).collect()
    }

    /// The stores that `protocol` keeps on the nodes.
    pub(super) fn owned_by(&self, protocol: ProtocolId) -> Vec<Handle<dyn Store>> {
        let is_own = |(owner, label): &(_, _)| *owner == protocol && *label != Label::Inbox;
        self.labels.iter().positions(is_own).map(|index| Handle(index, PhantomData)).collect()
    }

    #[inline]
    pub(super) fn prefetch(&self, store: Handle<dyn Store>, nodes: &[Node]) {
        self.entries[store.0].store().1.prefetch(nodes);
    }

    /// The links, if they are of the usual kind. Those are spared a virtual call.
    #[inline(always)]
    pub(super) fn plain_lists(&self, links: Linkable) -> Option<&NeighbourLists> {
        NeighbourLists::within(&self.entries[links.0])
    }

    #[inline(always)]
    pub(super) fn neighbours<'a>(
        &'a self,
        links: Linkable,
        node: Node,
        network: &'a Network,
    ) -> &'a [Node] {
        match self.plain_lists(links) {
            Some(lists) => lists.of(node),
            None => self[links].neighbours(node, network),
        }
    }

    pub(super) fn stores(&mut self) -> impl Iterator<Item = &mut dyn Store> {
        self.entries.iter_mut().map(|entry| entry.store_mut().1)
    }
}

impl<S: Stored + ?Sized> Index<Handle<S>> for State {
    type Output = S;

    #[inline]
    fn index(&self, handle: Handle<S>) -> &S {
        S::within(&self.entries[handle.0]).expect(FOREIGN)
    }
}

impl<S: Stored + ?Sized> IndexMut<Handle<S>> for State {
    #[inline]
    fn index_mut(&mut self, handle: Handle<S>) -> &mut S {
        S::within_mut(&mut self.entries[handle.0]).expect(FOREIGN)
    }
}
