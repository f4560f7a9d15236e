//! The stock transports.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

use super::latencies::Latencies;
use crate::cycles::component::{control, initializer};
use crate::cycles::error::fail;
use crate::cycles::{Control, Handle, Node, NodeInitializer, Params, Passive, PerNode};
use crate::cycles::{Registry, Result, Sim, Transport, TransportId};

const NO_ROUTER: i32 = -1;

/// The one matrix of an experiment.
type Matrix = Rc<RefCell<Latencies>>;

pub(super) fn register(registry: &mut Registry) {
    let about = "Delivers every message, after a random delay";
    registry.protocol("peersim.transport.UniformRandomTransport", about, |p| {
        let min = p.int("mindelay").about("Shortest delay");
        let max = p.int("maxdelay").or(min).shown("mindelay").about("Longest delay");
        if !max.checked_sub(min).is_some_and(|width| (0..i64::MAX).contains(&width)) {
            p.reject("maxdelay", "must be at least `mindelay`, and within 2^63 of it");
        }
        p.own_transport(Uniform { min, max });
        Passive
    });
    let about = "Loses some messages, and passes on the rest";
    registry.protocol("peersim.transport.UnreliableTransport", about, |p| {
        let inner = p.transport("transport", "Transport that gets the rest");
        let loss = p.float("drop").min(0).max(1).about("Chance that a message is lost, from 0 to 1")
            as f32;
        p.own_transport(Unreliable { inner, loss });
        Passive
    });
    let about = "Takes the latency from a matrix, by each node's field `router`, from 0";
    registry.protocol("peersim.transport.E2ETransport", about, |p| {
        let transport = EndToEnd {
            local: p.int("local").or(0).about("Latency between a node and its router"),
            router: p.own_numbers("router", PerNode::new(NO_ROUTER)),
            matrix: p.common(),
        };
        p.own_transport(transport);
        Passive
    });
    let about = "Gives each node a random router of the matrix, anew on each run";
    registry.control_and_initializer("peersim.transport.UniformRouterAssignment", about, router);
    registry.control("peersim.transport.KingParser", "Reads the matrix from a text file", |p| {
        let about = "A square matrix, or lines of two routers and a latency";
        parser(p, about, Latencies::read_text)
    });
    let about = "Reads the matrix from a binary file";
    registry.control("peersim.transport.TriangularMatrixParser", about, |p| {
        let about = "Java's stream of ints: the routers, then the entries above the diagonal";
        parser(p, about, Latencies::read_triangle)
    });
}

struct Uniform {
    min: i64,
    max: i64,
}

impl Transport for Uniform {
    #[inline]
    fn latency(&self, _: Node, _: Node, sim: &mut Sim) -> Result<i64> {
        let Self { min, max } = *self;
        Ok(if min == max { min } else { min + sim.rng.long_below(max - min + 1) })
    }
}

struct Unreliable {
    inner: TransportId,
    loss: f32,
}

impl Transport for Unreliable {
    fn latency(&self, from: Node, to: Node, sim: &mut Sim) -> Result<i64> {
        sim.latency(self.inner, from, to)
    }

    fn delay(&self, from: Node, to: Node, sim: &mut Sim) -> Result<Option<i64>> {
        if sim.rng.float32() >= self.loss { sim.delay(self.inner, from, to) } else { Ok(None) }
    }
}

struct EndToEnd {
    local: i64,
    router: Handle<PerNode<i32>>,
    matrix: Matrix,
}

impl Transport for EndToEnd {
    fn latency(&self, from: Node, to: Node, sim: &mut Sim) -> Result<i64> {
        let (routers, matrix) = (&sim.state[self.router], self.matrix.borrow());
        let Some(latency) = matrix.between(routers[from], routers[to]) else {
            let is_lost = |node| !(0..matrix.routers as i32).contains(&routers[node]);
            let id = sim.network.id(if is_lost(from) { from } else { to });
            fail!(
                "node {id} has no router in the matrix; run a UniformRouterAssignment after reading \
                 a matrix, and for newcomers as `init.NAME` of the control that adds them"
            );
        };
        if routers[from] == NO_ROUTER && matrix.routers > 0 {
            sim.warn("nodes without a router ignore the matrix; run a UniformRouterAssignment");
        }
        Ok(self.local.saturating_mul(2).saturating_add(latency.into()))
    }

    fn delay(&self, from: Node, to: Node, sim: &mut Sim) -> Result<Option<i64>> {
        let delay = self.latency(from, to, sim)?;
        if delay < 0 {
            let [a, b] = [from, to].map(|node| sim.state[self.router][node]);
            fail!(
                "the matrix gives the negative delay {delay} between routers {a} and {b}, counting from 0"
            );
        }
        Ok(Some(delay))
    }
}

fn router(p: &mut Params) -> impl NodeInitializer + use<> {
    let router = p.field("protocol", "router", "The E2ETransport");
    let matrix: Matrix = p.common();
    initializer(move |node, sim| {
        let routers = matrix.borrow().routers;
        if routers == 0 {
            fail!("there are no routers; run a KingParser or a TriangularMatrixParser first");
        }
        sim.state[router].set_integer(node, sim.rng.below(routers) as i64)
    })
}

fn parser(
    p: &mut Params,
    about: &str,
    read: fn(&Path, f64) -> Result<Latencies>,
) -> impl Control + use<> {
    let path = p.input_file("file", about);
    let ratio = p.float("ratio").or(1.0).about("Time units for each unit of the file");
    let matrix: Matrix = p.common();
    control(async move |sim| {
        let latencies = read(&path, ratio)?;
        latencies.doubts().for_each(|doubt| sim.warn(format!("{}: {doubt}", sim.name())));
        matrix.replace(latencies);
        Ok(())
    })
}
