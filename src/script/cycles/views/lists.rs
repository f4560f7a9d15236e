//! The lists that a view's methods take and give.
//!
//! A script names a list by its node, by a table of nodes, or by *entries*: a copy that it cannot
//! change. Entries are words: the number of their view, their count, and each one's id and data.

use std::cell::RefCell;
use std::rc::Rc;

use mlua::Lua;

use super::layout::Layout;
use super::ranking::{Rankings, Rows};
use crate::cycles::{Buffer, Handle, Node, Sim, View, Views};
use crate::script::cycles::nodes::{alive, node};
use crate::script::sandbox::{Call, Constant, Error, Pushed, Result, Slot, charge, function, set};

/// What the views of an experiment have in common.
pub(crate) struct Shared {
    pub rankings: Rankings,
    /// By the number of the view.
    layouts: RefCell<Vec<Rc<Layout>>>,
    /// That of entries.
    metatable: Rc<Constant>,
}

impl Shared {
    pub fn new(lua: &Lua) -> Result<Self> {
        let table = lua.create_table()?;
        let metatable = Rc::new(Constant::new(lua, &table)?);
        let own = metatable.clone();
        let count = move |call: Call| Ok(call.argument(1).words(&own).map(|words| words[1]));
        set(&table, "__len", function(lua, count))?;
        let advice = "entries are read through their view, as in `view:neighbours(entries)`";
        set(&table, "__index", function(lua, move |_| Err::<(), _>(Error::runtime(advice))))?;
        table.set("__name", "view entries")?;
        table.set("__metatable", false)?;
        Ok(Self { rankings: Rankings::default(), layouts: RefCell::default(), metatable })
    }
}

/// One protocol's views, with `N` words of data in each entry.
pub(super) struct Lists<const N: usize> {
    pub views: Handle<Views<[i64; N]>>,
    pub layout: Rc<Layout>,
    pub shared: Rc<Shared>,
    number: usize,
}

impl<const N: usize> Lists<N> {
    pub fn new(views: Handle<Views<[i64; N]>>, layout: Layout, shared: &Rc<Shared>) -> Self {
        let (layout, number) = (Rc::new(layout), shared.layouts.borrow().len());
        shared.layouts.borrow_mut().push(layout.clone());
        Self { views, layout, shared: shared.clone(), number }
    }

    /// The peers and data of `list`. They are copied to `room`, unless they are a node's.
    #[inline]
    pub fn read<'a>(
        &self,
        list: Slot,
        room: &'a mut Buffer<[i64; N]>,
        sim: &'a Sim,
    ) -> Result<(&'a [Node], &'a [[i64; N]])> {
        if list.whole().is_some() {
            return Ok(sim.state[self.views].of(node(list, sim)?));
        }
        room.truncate(0);
        self.append(list, room, sim).map(|()| room.parts())
    }

    /// Adds the entries of `list` to `room`, without a look for those that are there already.
    pub fn append(&self, list: Slot, room: &mut Buffer<[i64; N]>, sim: &Sim) -> Result<()> {
        let (before, first) = (room.len(), self.layout.first());
        if let Some([number, count, words @ ..]) = list.words(&self.shared.metatable) {
            let is_own = *number as usize == self.number;
            let size = if is_own || *count == 0 { 1 + N } else { words.len() / *count as usize };
            for entry in words.chunks_exact(size) {
                let Some(peer) = sim.network.find(entry[0] as u64) else { continue };
                let data = match entry[1..].try_into() {
                    Ok(data) if is_own => data,
                    _ => self.convert(&self.shared.layouts.borrow()[*number as usize], &entry[1..]),
                };
                room.append(peer, data);
            }
        } else if list.whole().is_some() {
            let (peers, data) = sim.state[self.views].of(node(list, sim)?);
            peers.iter().zip(data).for_each(|(peer, data)| _ = room.append(*peer, *data));
        } else {
            let nodes = list.table("a node, a list of nodes, or entries")?;
            let mut seen = rustc_hash::FxHashSet::default();
            for place in 1..=nodes.len() {
                let peer = nodes.item(place as i64, |id| alive(id, sim))?;
                peer.filter(|peer| seen.insert(*peer)).map(|peer| room.append(peer, first));
            }
        }
        charge(room.len() - before)
    }

    /// Another view's data. The fields of the same name and kind carry over.
    fn convert(&self, other: &Layout, words: &[i64]) -> [i64; N] {
        let mut data = self.layout.first();
        for (theirs, (name, _)) in other.0.iter().enumerate() {
            if let Some(field) = self.layout.find(name.as_bytes())
                && let Some(word) = self.layout.encode(field, other.decode(theirs, words[theirs]))
            {
                data[field] = word;
            }
        }
        data
    }

    /// Returns the first `count` of a list to the script, as entries.
    #[inline(never)]
    pub fn give(
        &self,
        (peers, data): (&[Node], &[[i64; N]]),
        count: usize,
        call: Call,
        sim: &Sim,
    ) -> Result<Pushed> {
        let count = count.min(peers.len());
        charge(count)?;
        Ok(call.stack.push_words(&self.shared.metatable, 2 + count * (1 + N), |words| {
            (words[0], words[1]) = (self.number as i64, count as i64);
            for (at, entry) in words[2..].chunks_exact_mut(1 + N).enumerate() {
                entry[0] = sim.network.id(peers[at]) as i64;
                entry[1..].copy_from_slice(&data[at]);
            }
        }))
    }

    /// Sets `keys` to the [ranking](Rankings::keys) of a list.
    #[inline]
    pub fn rank(
        &self,
        keys: &mut Vec<u64>,
        (peers, data): (&[Node], &[[i64; N]]),
        by_and_target: [Slot; 2],
        sim: &Sim,
    ) -> Result<()> {
        let rows = Rows { layout: &self.layout, peers, data: data.as_flattened(), words: N };
        self.shared.rankings.keys(keys, rows, by_and_target, sim)
    }
}
