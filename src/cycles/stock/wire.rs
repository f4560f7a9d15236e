//! Controls that add the links of a topology. Numbers in here are node indices.

use std::path::PathBuf;
use std::sync::Arc;

use super::graph::undirected;
use super::link_file;
use crate::cycles::component::{Component, Role, control};
use crate::cycles::error::fail;
use crate::cycles::memory::{filled, prefetch_all, with_room};
use crate::cycles::{Control, Linkable, Node, Params, Registry, Result, Rng, Sim, prefetch};
use crate::graph::shapes;
use crate::memory::prefetch_at;

/// The nodes whose draws are tried out in advance, so that their cache misses overlap.
const PREFETCHED: usize = 8;

type ReadShape = fn(&mut Params) -> Shape;

const CLASSES: [(&str, &str, ReadShape); 9] = [
    ("WireKOut", "Links each node to k random others", |p| Shape::KOut(degree(p))),
    ("WireRingLattice", "Links each node to its k nearest", |p| Shape::Ring(degree(p))),
    ("WireWS", "Watts and Strogatz's small world", |p| {
        let beta = "Chance that a link of the ring goes to a random node instead";
        Shape::SmallWorld(degree(p), p.float("beta").about(beta))
    }),
    ("WireStar", "Links all other nodes to the first", |_| Shape::Star),
    ("WireRegRootedTree", "Links each node to k children", |p| Shape::Tree(degree(p))),
    ("WireScaleFreeBA", "Barabási and Albert's scale-free graph", |p| {
        Shape::BarabasiAlbert(degree(p))
    }),
    ("WireScaleFreeDM", "Dorogovtsev and Mendes's scale-free graph", |p| {
        Shape::DorogovtsevMendes(p.count("k").about("Links that a node attaches to"))
    }),
    ("WireFromFile", "Reads the links from a file", |p| {
        let about = "Lines of node indices (from, to, to, ...), a list of edges, or DOT";
        let file = p.input_file("file", about);
        Shape::File(file, p.count("k").optional("Most links to take from a line of indices"))
    }),
    ("WireByMethod", "Wires as a method of PeerSim's GraphFactory does", shape_by_method),
];

pub(super) fn register(registry: &mut Registry) {
    for (name, about, shape) in CLASSES {
        let name = format!("peersim.dynamics.{name}");
        registry.add(
            &name,
            Role::Control,
            about,
            Arc::new(move |p| Component::control(wire(p, shape))),
        );
    }
}

fn shape_by_method(p: &mut Params) -> Shape {
    type Make = fn(usize, f64) -> Shape;
    // Each with the number of its arguments.
    let methods: [(&str, (usize, Make)); 7] = [
        ("wireKOut", (1, |k, _| Shape::KOut(k))),
        ("wireRingLattice", (1, |k, _| Shape::Ring(k))),
        ("wireWS", (2, Shape::SmallWorld)),
        ("wireStar", (0, |_, _| Shape::Star)),
        ("wireRegRootedTree", (1, |k, _| Shape::Tree(k))),
        ("wireScaleFreeBA", (1, |k, _| Shape::BarabasiAlbert(k))),
        ("wireHypercube", (0, |_, _| Shape::Hypercube)),
    ];
    p.class("class", "peersim.graph", &[("GraphFactory", ())], "Class with the method");
    p.text("method").about(&format!("One of {}", methods.map(|(name, _)| name).join(", ")));
    let (arguments, make) = p.choice("method", &methods, "");
    let k = if arguments > 0 { p.count("arg1").about("The k, if the method has one") } else { 0 };
    let beta = p.float("arg2").optional("The beta of wireWS");
    if arguments > 1 && beta.is_none() {
        p.reject("arg2", "is missing (The beta of wireWS)");
    }
    make(k, beta.unwrap_or_default())
}

fn degree(p: &mut Params) -> usize {
    p.count("k").about("Links per node")
}

#[derive(Clone)]
enum Shape {
    KOut(usize),
    Ring(usize),
    SmallWorld(usize, f64),
    Star,
    Hypercube,
    Tree(usize),
    BarabasiAlbert(usize),
    DorogovtsevMendes(usize),
    File(PathBuf, Option<usize>),
}

fn wire(p: &mut Params, shape: ReadShape) -> impl Control + use<> {
    p.ignore("pack");
    let (links, shape) = (p.links("protocol", "Protocol that gets the links"), shape(p));
    let undirected = undirected(p, "Add each link in both directions");
    control(async move |sim| {
        let size = sim.network.size();
        let mut wiring = Wiring { links, undirected, size, sim };
        match shape.clone() {
            _ if size == 0 => Ok(()),
            Shape::KOut(k) => wiring.k_out(k.min(size - 1)).await,
            Shape::Ring(k) => wiring.ring(k / 2, k.div_ceil(2), None).await,
            Shape::SmallWorld(k, beta) => wiring.ring(k / 2, k / 2, Some(beta)).await,
            Shape::Star => wiring.link_all(shapes::star(size)).await,
            Shape::Hypercube => wiring.link_all(shapes::hypercube(size)).await,
            Shape::Tree(0) => Ok(()),
            Shape::Tree(k) => wiring.link_all(shapes::tree(size, k)).await,
            Shape::BarabasiAlbert(k) => wiring.barabasi_albert(k).await,
            Shape::DorogovtsevMendes(k) => wiring.dorogovtsev_mendes(k).await,
            Shape::File(path, limit) => {
                let pairs = link_file::read(&path, limit, wiring.sim)?.into_iter();
                wiring.link_all(pairs.map(|[from, to]| (from as usize, to as usize))).await
            }
        }
    })
}

struct Wiring<'a> {
    links: Linkable,
    undirected: bool,
    size: usize,
    sim: &'a mut Sim,
}

impl Wiring<'_> {
    fn link(&mut self, from: usize, to: usize) -> Result {
        let (from, to) = (self.sim.network.nodes()[from], self.sim.network.nodes()[to]);
        if self.undirected {
            self.sim.link(self.links, to, from)?;
        }
        self.sim.link(self.links, from, to)
    }

    async fn link_all(&mut self, pairs: impl IntoIterator<Item = (usize, usize)>) -> Result {
        for (from, to) in pairs {
            self.link(from, to)?;
            self.sim.work(1).await;
        }
        Ok(())
    }

    fn reserve(&mut self, per_node: usize) -> Result {
        let directions = 1 + usize::from(self.undirected);
        self.sim.state[self.links].reserve_links(self.size * per_node * directions)
    }

    async fn k_out(&mut self, k: usize) -> Result {
        self.reserve(k)?;
        // The pool is never put back in order: the first k of a partial shuffle are random anyway.
        let mut pool: Vec<Node> = with_room(self.size)?;
        pool.extend(self.sim.network.nodes());
        for index in 0..self.size {
            let node = self.sim.network.nodes()[index];
            if index.is_multiple_of(PREFETCHED) {
                let mut rng = self.sim.rng.clone();
                for _ in 0..PREFETCHED {
                    (0..k.min(64))
                        .for_each(|nth| prefetch(&pool[nth + rng.below(self.size - nth)]));
                }
            }
            draw_others(k, node, &mut pool, &mut self.sim.rng);
            let cycle = self.sim.time();
            let links = &mut self.sim.state[self.links];
            if self.undirected {
                links.prefetch(&pool[..k]);
                for &peer in &pool[..k] {
                    prefetch_all(links.neighbours(peer, &self.sim.network));
                }
                pool[..k].iter().try_for_each(|&peer| links.add(peer, node, cycle))?;
            }
            links.add_distinct(node, &pool[..k], cycle)?;
            self.sim.work(k + 1).await;
        }
        Ok(())
    }

    /// Links each node to some before and after it. With `rewiring`, a link may go anywhere.
    async fn ring(&mut self, before: usize, after: usize, rewiring: Option<f64>) -> Result {
        let size = self.size;
        if before > size || (size == 1 && before > 0 && rewiring > Some(0.0)) {
            fail!("a ring of {size} nodes is too small for this `k`");
        }
        self.reserve(before + after)?;
        for from in 0..size {
            for (from, mut to) in shapes::around(from, size, before, after) {
                if rewiring.is_some_and(|beta| self.sim.rng.float() < beta) {
                    to = self.sim.rng.below(size - 1);
                    to += usize::from(to >= from);
                }
                self.link(from, to)?;
            }
            self.sim.work(before + after + 1).await;
        }
        Ok(())
    }

    async fn barabasi_albert(&mut self, k: usize) -> Result {
        if self.size <= k {
            return Ok(());
        }
        // A node is in here once for each of its links, so a draw favours the well connected.
        let mut ends = draw_list::<u32>(2 * k * (self.size - k))?;
        let mut last_chosen_by = filled(0, self.size)?;
        self.reserve(k)?;
        for from in k..self.size {
            let earlier = ends.len();
            if from > k && from.is_multiple_of(PREFETCHED) {
                let mut rng = self.sim.rng.clone();
                for length in (from..self.size).take(PREFETCHED).map(|it| 2 * k * (it - k)) {
                    (0..k.min(64)).for_each(|_| prefetch_at(&ends, rng.below(length)));
                }
            }
            for nth in 0..k {
                let mut to = nth;
                if from > k {
                    to = ends[self.sim.rng.below(earlier)] as usize;
                    while last_chosen_by[to] == from as u32 {
                        to = ends[self.sim.rng.below(earlier)] as usize;
                    }
                }
                last_chosen_by[to] = from as u32;
                ends.extend([from as u32, to as u32]);
                self.link(from, to)?;
            }
            self.sim.work(k + 1).await;
        }
        Ok(())
    }

    async fn dorogovtsev_mendes(&mut self, k: usize) -> Result {
        let clique = k.max(3);
        if self.size < clique {
            fail!("the graph starts with {clique} nodes, but there are only {}", self.size);
        }
        let mut pairs = draw_list::<[u32; 2]>(clique * clique + 2 * k * (self.size - clique))?;
        for from in 0..clique {
            let others = (0..clique).filter(|&to| to != from);
            pairs.extend(others.clone().map(|to| [from as u32, to as u32]));
            self.link_all(others.map(|to| (from, to))).await?;
        }
        for new in clique..self.size {
            for _ in 0..k {
                let [m, j] = pairs[self.sim.rng.below(pairs.len())];
                pairs.extend([[new as u32, m], [j, m]]);
                let (m, j) = (m as usize, j as usize);
                self.link_all([(new, m), (m, new), (j, m), (m, j)]).await?;
            }
        }
        Ok(())
    }
}

/// Swaps `k` random nodes other than `node` to the front of `pool`.
fn draw_others(k: usize, node: Node, pool: &mut [Node], rng: &mut Rng) {
    for nth in 0..k {
        let rest = &mut pool[nth..];
        rest.swap(0, rng.below(rest.len()));
        while rest[0] == node {
            rest.swap(0, rng.below(rest.len()));
        }
    }
}

/// An empty list with room for `length` items, if the generator can draw from so many.
fn draw_list<T>(length: usize) -> Result<Vec<T>> {
    if length > i32::MAX as usize {
        fail!("the graph would exceed the limit of {} link ends", i32::MAX);
    }
    with_room(length)
}
