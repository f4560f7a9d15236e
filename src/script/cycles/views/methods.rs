//! The methods of a view.

use std::cell::RefCell;
use std::rc::Rc;

use itertools::{Either, Itertools};

use super::lists::Lists;
use crate::cycles::{Buffer, Node, Sim, Store, View};
use crate::script::cycles::lent::Running;
use crate::script::cycles::nodes::{alive, known, list, node};
use crate::script::sandbox::{Api, Call, Error, Push, Result, Scalar, Slot, charge};

/// What the methods work in, so that they need not allocate.
#[derive(Default)]
struct Room<const N: usize> {
    list: Buffer<[i64; N]>,
    other: Buffer<[i64; N]>,
    keys: Vec<u64>,
}

struct Methods<'a, const N: usize> {
    api: &'a Api<'a, Running>,
    parts: Rc<(Lists<N>, RefCell<Room<N>>)>,
}

pub(super) fn offer<const N: usize>(api: &Api<Running>, lists: Lists<N>) -> Result<()> {
    let methods = Methods { api, parts: Rc::new((lists, RefCell::default())) };
    methods.reading()?;
    methods.copying()?;
    methods.single_changes()?;
    methods.reordering()?;
    methods.merging()
}

impl<const N: usize> Methods<'_, N> {
    fn add<R: Push>(
        &self,
        name: &str,
        work: impl Fn(&Lists<N>, &mut Room<N>, &mut Sim, Call) -> Result<R> + 'static,
    ) -> Result<()> {
        let parts = self.parts.clone();
        self.api.method(name, move |sim, call| work(&parts.0, &mut parts.1.borrow_mut(), sim, call))
    }

    fn reading(&self) -> Result<()> {
        self.add("degree", |lists, room, sim, call| {
            Ok(lists.read(call.argument(1), &mut room.list, sim)?.0.len())
        })?;
        self.add("neighbours", |lists, room, sim, call| {
            list(lists.read(call.argument(1), &mut room.list, sim)?.0, sim, call)
        })?;
        self.add("random_neighbour", |lists, room, sim, call| {
            let peer = if call.argument(1).whole().is_some() {
                sim.random_neighbour(lists.views.linkable(), node(call.argument(1), sim)?)
            } else {
                lists.read(call.argument(1), &mut room.list, sim)?;
                sim.rng.pick(room.list.peers()).copied()
            };
            Ok(peer.map(|peer| sim.network.id(peer)))
        })?;
        self.add("peer", |lists, room, sim, call| {
            let (peers, _) = lists.read(call.argument(1), &mut room.list, sim)?;
            let peer = peers.get(call.argument(2).count()?.wrapping_sub(1));
            Ok(peer.map(|peer| sim.network.id(*peer)))
        })?;
        self.add("position", |lists, room, sim, call| {
            let (peers, _) = lists.read(call.argument(1), &mut room.list, sim)?;
            let wanted = known(call.argument(2), sim)?;
            Ok(peers.iter().position(|peer| Some(*peer) == wanted).map(|at| at + 1))
        })?;
        self.add("get", |lists, room, sim, call| {
            let (_, data) = lists.read(call.argument(1), &mut room.list, sim)?;
            let at = position(call.argument(2), data.len())?;
            let field = lists.layout.named(call.argument(3))?;
            Ok(lists.layout.decode(field, data[at][field]))
        })?;
        for (name, flip) in [("lowest", 0), ("highest", u64::MAX)] {
            self.add(name, move |lists, room, sim, call| {
                let list = lists.read(call.argument(1), &mut room.list, sim)?;
                lists.rank(&mut room.keys, list, call.arguments(2), sim)?;
                let best = first_lowest(room.keys.iter().map(|key| key ^ flip));
                // It is likely to be the partner of this turn.
                sim.state[lists.views].prefetch(best.map(|at| list.0[at]).as_slice());
                Ok(best.map(|at| (sim.network.id(list.0[at]), at + 1)))
            })?;
        }
        Ok(())
    }

    /// Those that give entries.
    fn copying(&self) -> Result<()> {
        self.add("entry", |lists, _, sim, call| {
            let (peer, mut data) = (alive(call.argument(1), sim)?, lists.layout.first());
            lists.layout.fill(&mut data, call.argument(2))?;
            lists.give((peer.as_slice(), &[data]), 1, call, sim)
        })?;
        self.add("entries", |lists, room, sim, call| {
            let count = call.argument(2);
            let count = if count.is_nil() { usize::MAX } else { count.count()? };
            lists.give(lists.read(call.argument(1), &mut room.list, sim)?, count, call, sim)
        })?;
        self.add("join", |lists, room, sim, call| {
            room.list.truncate(0);
            for list in call.arguments_from(1) {
                let (peers, data) = lists.read(list, &mut room.other, sim)?;
                charge(peers.len() * room.list.len() / 8)?;
                room.list.merge(entries((peers, data)), |_, _| false);
            }
            lists.give(room.list.parts(), usize::MAX, call, sim)
        })?;
        self.add("best", |lists, room, sim, call| {
            let list = lists.read(call.argument(1), &mut room.list, sim)?;
            lists.rank(&mut room.keys, list, call.arguments(3), sim)?;
            let best = ranked(list, &room.keys, call.argument(2).count()?);
            room.other.assign(best);
            lists.give(room.other.parts(), usize::MAX, call, sim)
        })?;
        self.add("sample", |lists, _, sim, call| {
            let (node, count) = (node(call.argument(1), sim)?, call.argument(2).count()?);
            sim.state[lists.views].view(node).sample(count, &mut sim.rng);
            lists.give(sim.state[lists.views].of(node), count, call, sim)
        })
    }

    fn single_changes(&self) -> Result<()> {
        self.add("link", |lists, _, sim, call| {
            let (node, mut data) = (node(call.argument(1), sim)?, lists.layout.first());
            lists.layout.fill(&mut data, call.argument(3))?;
            let peer = alive(call.argument(2), sim)?;
            Ok(peer.is_some_and(|peer| sim.state[lists.views].view(node).push(peer, data)))
        })?;
        self.add("unlink", |lists, _, sim, call| {
            let (node, peer) = (node(call.argument(1), sim)?, known(call.argument(2), sim)?);
            let mut view = sim.state[lists.views].view(node);
            Ok(peer.and_then(|peer| view.position(peer)).map(|at| view.remove(at)).is_some())
        })?;
        self.add("set", |lists, _, sim, call| {
            let (node, field) =
                (node(call.argument(1), sim)?, lists.layout.named(call.argument(3))?);
            let mut view = sim.state[lists.views].view(node);
            let at = position(call.argument(2), view.len())?;
            view.parts_mut().1[at][field] = lists.layout.encode_given(field, call.argument(4))?;
            Ok(())
        })?;
        self.add("age", |lists, _, sim, call| {
            let (node, name, layout) =
                (node(call.argument(1), sim)?, call.argument(2), &lists.layout);
            let field = if name.is_nil() { layout.field(b"age")? } else { layout.named(name)? };
            let mut view = sim.state[lists.views].view(node);
            match layout.0[field].1 {
                Scalar::Int(_) => view.age(|data| data[field] = data[field].wrapping_add(1)),
                _ => {
                    return Err(Error::runtime("an age is a field of whole numbers, as `age = 0`"));
                }
            }
            Ok(())
        })
    }

    fn reordering(&self) -> Result<()> {
        self.add("shuffle", |lists, _, sim, call| {
            let node = node(call.argument(1), sim)?;
            let mut view = sim.state[lists.views].view(node);
            view.shuffle(&mut sim.rng);
            charge(view.len())
        })?;
        self.add("rank", |lists, room, sim, call| {
            let node = node(call.argument(1), sim)?;
            let own = sim.state[lists.views].of(node);
            lists.rank(&mut room.keys, own, call.arguments(2), sim)?;
            room.list.assign(ranked(own, &room.keys, usize::MAX));
            sim.state[lists.views].view(node).assign(room.list.entries());
            Ok(())
        })?;
        self.add("truncate", |lists, _, sim, call| {
            let (node, count) = (node(call.argument(1), sim)?, call.argument(2).count()?);
            sim.state[lists.views].view(node).truncate(count);
            Ok(())
        })?;
        self.add("clear", |lists, _, sim, call| {
            node(call.argument(1), sim).map(|node| sim.state[lists.views].view(node).truncate(0))
        })
    }

    fn merging(&self) -> Result<()> {
        self.add("merge", |lists, Room { list, keys, .. }, sim, call| {
            let node = node(call.argument(1), sim)?;
            list.assign(entries(sim.state[lists.views].of(node)));
            lists.append(call.argument(2), list, sim)?;
            charge(list.len() * sim.state[lists.views].capacity() / 8)?;
            // Of a peer that is listed twice, the entry that comes first stays.
            let all = if call.argument(3).is_nil() {
                Either::Left(list.entries())
            } else {
                lists.rank(keys, list.parts(), call.arguments(3), sim)?;
                Either::Right(ranked(list.parts(), keys, usize::MAX))
            };
            let mut view = sim.state[lists.views].view(node);
            view.truncate(0);
            view.merge(all, |_, _| false);
            Ok(())
        })?;
        self.add("replace", |lists, room, sim, call| {
            let (node, sent) = (node(call.argument(1), sim)?, call.argument(2).count()?);
            room.list.truncate(0);
            call.arguments_from(3).try_for_each(|list| lists.append(list, &mut room.list, sim))?;
            sim.state[lists.views].view(node).replace(sent, room.list.entries());
            Ok(())
        })?;
        self.add("touch", |lists, Room { list, keys, .. }, sim, call| {
            let (node, size) = (node(call.argument(1), sim)?, call.argument(3).count()?);
            let Some(peer) = alive(call.argument(2), sim)? else { return Ok(None) };
            let own = sim.state[lists.views].of(node);
            let listed = entries(own).find(|(other, _)| *other == peer);
            let mut data = listed.map_or_else(|| lists.layout.first(), |(_, data)| data);
            lists.layout.fill(&mut data, call.argument(6))?;
            list.assign(entries(own).filter(|(other, _)| *other != peer).chain([(peer, data)]));
            lists.rank(keys, list.parts(), call.arguments(4), sim)?;
            if lists.shared.rankings.is_xor(call.argument(4)) {
                keys.iter_mut().for_each(|key| *key = key.leading_zeros().into());
            }
            let (bucket, mut buckets) = (keys.pop(), keys.iter());
            let shares_bucket = |_, _| buckets.next().copied() == bucket;
            let mut view = sim.state[lists.views].view(node);
            let oldest = view.touch((peer, data), size, shares_bucket).map(|at| view.peers()[at]);
            Ok(oldest.map(|oldest| sim.network.id(oldest)))
        })
    }
}

/// The index of the entry that a script counts from 1.
#[inline]
fn position(given: Slot, len: usize) -> Result<usize> {
    let at = given.count().ok().map(|at| at.wrapping_sub(1)).filter(|at| *at < len);
    at.ok_or_else(|| given.expected(format_args!("a position in a list of {len}")))
}

#[inline]
fn entries<T: Copy>((peers, data): (&[Node], &[T])) -> impl Iterator<Item = (Node, T)> {
    peers.iter().copied().zip(data.iter().copied())
}

#[inline]
fn first_lowest(mut keys: impl Iterator<Item = u64> + Clone) -> Option<usize> {
    // Two passes, since the first has no branch to guess wrong.
    let lowest = keys.clone().min()?;
    keys.position(|key| key == lowest)
}

/// The `count` entries with the lowest keys, lowest first. Equal ones keep their order.
fn ranked<T: Copy>(
    (peers, data): (&[Node], &[T]),
    keys: &[u64],
    count: usize,
) -> impl Iterator<Item = (Node, T)> {
    order(keys, count).into_iter().map(|key| key as u64 as usize).map(|at| (peers[at], data[at]))
}

/// Each key above its index.
fn order(keys: &[u64], count: usize) -> Vec<u128> {
    let mut order = keys.iter().zip(0..).map(|(key, at)| u128::from(*key) << 64 | at).collect_vec();
    if count < order.len() {
        order.select_nth_unstable(count);
        order.truncate(count);
    }
    order.sort_unstable();
    order
}
