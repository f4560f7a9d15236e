//! The methods of `sim`.

use std::cell::Cell;
use std::rc::Rc;

use super::lent::Running;
use super::nodes::{alive, list, node};
use crate::cycles::{JavaFloat, Stats};
use crate::script::sandbox::{Api, Data, Error, Limits, Result, Scalar, charge};
use crate::text::printable;

/// What a line of output, a figure or a new node counts as.
const OUTPUT_INSTRUCTIONS: usize = 200;
/// What a line or a figure takes besides its text, until the call ends and it is written.
const OUTPUT_BYTES: usize = 150;

/// What the call that is running may do.
#[derive(Default)]
pub(super) struct CallState {
    is_control: Cell<bool>,
    room_for_output: Cell<usize>,
}

impl CallState {
    #[inline]
    pub fn begin(&self, is_control: bool, limits: Limits) {
        self.is_control.set(is_control);
        self.room_for_output.set(limits.bytes());
    }

    /// Pays for `count` lines or figures with so many bytes of text.
    fn output(&self, count: usize, bytes: usize) -> Result<()> {
        let refusal = "the output of one call is larger than `sim.limit.lua.memory`; is this an endless loop?";
        let room = self.room_for_output.get().checked_sub(count * OUTPUT_BYTES + bytes);
        self.room_for_output.set(room.ok_or_else(|| Error::runtime(refusal))?);
        charge(count * OUTPUT_INSTRUCTIONS + bytes)
    }
}

/// Fills `methods`, and adds to `host` what the library and the runtime need.
pub(super) fn offer(
    methods: &Api<Running>,
    host: &Api<Running>,
    state: &Rc<CallState>,
) -> Result<()> {
    nodes(methods)?;
    churn(methods, state.clone())?;
    time_and_figures(methods, state)?;
    draws(methods)?;

    host.function("slot", |sim, call| Ok(node(call.argument(1), sim)?.slot() + 1))?;
    host.random(
        |sim| sim.rng.float(),
        |sim, low, high| match high.abs_diff(low) {
            span @ ..0x7fff_ffff => low + sim.rng.below(span as usize + 1) as i64,
            span @ ..0x7fff_ffff_ffff_ffff => low + sim.rng.long_below(span as i64 + 1),
            _ => std::iter::repeat_with(|| sim.rng.long())
                .find(|drawn| (low..=high).contains(drawn))
                .expect("the draws never end"),
        },
    )?;
    let state = state.clone();
    host.function("print", move |sim, call| {
        for line in call.argument(1).string()?.split('\n') {
            state.output(1, line.len())?;
            sim.print(printable(line));
        }
        Ok(())
    })
}

fn nodes(api: &Api<Running>) -> Result<()> {
    api.action("size", |sim| sim.network.size())?;
    api.method("nodes", |sim, call| list(sim.network.nodes(), sim, call))?;
    api.method("node", |sim, call| {
        let node = sim.network.nodes().get(call.argument(1).count()?.wrapping_sub(1));
        Ok(node.map(|node| sim.network.id(*node)))
    })?;
    api.method("index", |sim, call| {
        Ok(alive(call.argument(1), sim)?.and_then(|node| Some(sim.network.index(node)? + 1)))
    })?;
    api.method("random_node", |sim, _| {
        Ok(sim.rng.pick(sim.network.nodes()).map(|node| sim.network.id(*node)))
    })?;
    api.method("is_up", |sim, call| {
        Ok(alive(call.argument(1), sim)?.is_some_and(|node| sim.network.is_up(node)))
    })?;
    api.method("is_dead", |sim, call| Ok(alive(call.argument(1), sim)?.is_none()))?;
    api.method("set_up", |sim, call| {
        let Some(Scalar::Bool(up)) = call.argument(2).scalar() else {
            return Err(call.argument(2).expected("true or false"));
        };
        node(call.argument(1), sim).map(|node| sim.network.set_up(node, up))
    })
}

/// Nodes may come and go only between the turns, as the engine's own controls have it.
fn churn(api: &Api<Running>, state: Rc<CallState>) -> Result<()> {
    let permit = move || match state.is_control.get() {
        true => charge(OUTPUT_INSTRUCTIONS),
        false => Err(Error::runtime("only a control can add or remove nodes")),
    };
    let same_permit = permit.clone();
    api.method("add_node", move |sim, _| {
        let node = permit().and_then(|()| sim.add_node(&mut []).map_err(Error::runtime))?;
        Ok(sim.network.id(node))
    })?;
    api.method("remove_node", move |sim, call| {
        same_permit()?;
        if let Some(index) = sim.network.index(node(call.argument(1), sim)?) {
            sim.remove_node(index);
        }
        Ok(())
    })
}

fn time_and_figures(api: &Api<Running>, state: &Rc<CallState>) -> Result<()> {
    for name in ["cycle", "time"] {
        api.action(name, |sim| sim.time())?;
    }
    api.action("end_time", |sim| sim.end_time())?;
    api.action("is_final", |sim| sim.is_final())?;
    api.action("stop", |sim| sim.stop())?;
    api.method("java_float", |_, call| Ok(JavaFloat(call.argument(1).number()?).to_string()))?;
    let (state, same_state) = (state.clone(), state.clone());
    api.method("record", move |sim, call| {
        let (statistic, value) = (call.argument(1).label()?, call.argument(2).number()?);
        state.output(1, statistic.len()).map(|()| sim.record(&statistic, value))
    })?;
    api.method("record_stats", move |sim, call| {
        let stats = Stats::from_iter(call.argument(1).list(|item| item.number())?);
        charge(stats.count).and_then(|()| same_state.output(10, 0))?;
        sim.record_stats(&stats);
        Ok(stats.to_string())
    })
}

/// Java's, besides those that `math.random` makes.
fn draws(api: &Api<Running>) -> Result<()> {
    const MAX_BYTES: usize = 1 << 20;
    api.action("coin", |sim| sim.rng.coin())?;
    api.action("random_int", |sim| i64::from(sim.rng.int()))?;
    api.action("random_float", |sim| f64::from(sim.rng.float32()))?;
    api.action("gaussian", |sim| sim.rng.gaussian())?;
    api.method("random_long", |sim, call| match call.argument(1) {
        bound if bound.is_nil() => Ok(sim.rng.long()),
        bound => match bound.integer()? {
            bound @ 1.. => Ok(sim.rng.long_below(bound)),
            _ => Err(bound.expected("a bound of at least 1")),
        },
    })?;
    api.method("poisson", |sim, call| match call.argument(1).number()? {
        mean @ 0.0..=700.0 => charge(mean as usize).map(|()| sim.rng.poisson(mean)),
        _ => Err(call.argument(1).expected("a mean from 0 to 700")),
    })?;
    api.method("random_bytes", |sim, call| {
        let count = call.argument(1).count()?;
        if count > MAX_BYTES {
            return Err(Error::runtime(format!("at most {MAX_BYTES} bytes are drawn at once")));
        }
        let mut bytes = vec![0; count];
        sim.rng.bytes(&mut bytes);
        charge(count).map(|()| Data::Text(bytes.into()))
    })
}
