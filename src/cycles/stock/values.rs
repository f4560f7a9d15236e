//! Controls that set a number on every node.

use super::files::DataFile;
use crate::cycles::component::{control, initializer};
use crate::cycles::error::fail;
use crate::cycles::{Control, Field, Node, NodeInitializer, Params, Passive, Registry};
use crate::cycles::{NumberType, Numbers, PerNode, Result, Sim, batches};

pub(super) fn register(registry: &mut Registry) {
    registry.protocol("peersim.vector.SingleValueHolder", "Holds a value, at first 0", |p| {
        p.own_field("value", 0.0);
        Passive
    });
    let about = "Holds a value, and an FValue, IValue and LValue of Java's other number types";
    registry.protocol("peersim.vector.TestVectors", about, |p| {
        p.own_field("value", 0.0);
        p.own_numbers("FValue", PerNode::new(0f32));
        p.own_numbers("IValue", PerNode::new(0i32));
        p.own_numbers("LValue", PerNode::new(0i64));
        Passive
    });
    let about = "Spreads the values evenly from the first node to the last";
    registry.control("peersim.vector.LinearDistribution", about, |p| linear(p, false));
    let name = "example.loadbalance.LinearDistributionInitializer";
    registry.control(name, about, |p| linear(p, true));
    let about = "Gives each node a random value";
    registry.control_and_initializer("peersim.vector.UniformDistribution", about, uniform);
    let about = "Shares a total among the first nodes";
    registry.control("peersim.vector.PeakDistribution", about, peak_distribution);
    let about = "Gives the first node a value, and the others 0";
    registry.control("example.aggregation.PeakDistributionInitializer", about, |p| {
        let field = p.field("protocol", "value", "Protocol to set");
        peaks(field, Pair::Floats(p.float("value").about("Value of the first node"), 0.0), 1.0)
    });
    registry.control("peersim.vector.InitVectFromFile", "Reads the values from a file", from_file);
    registry.control("peersim.vector.Normalizer", "Scales the values to a given sum", normalizer);
    let about = "Copies each node's value from another protocol";
    registry.control_and_initializer("peersim.vector.VectCopy", about, copy);
}

fn setter(p: &mut Params) -> Field {
    p.ignore("getter");
    p.accessor("protocol", "setter", "Protocol to set")
}

/// The type of `field`. The protocols are built before the controls that ask.
fn type_of(field: Field, p: &Params) -> NumberType {
    p.builder.state.get(field).map_or(NumberType::Double, Numbers::number_type)
}

/// A value for a field. An integer field gets integer arithmetic, as in Java.
#[derive(Clone, Copy)]
pub(super) enum Value {
    Float(f64),
    Integer(i64),
}

impl Value {
    fn store(self, field: Field, node: Node, sim: &mut Sim) -> Result {
        match self {
            Self::Float(value) => sim.state[field].set(node, value),
            Self::Integer(value) => sim.state[field].set_integer(node, value),
        }
    }
}

/// Sets `field` on each node to what `value` gives for its index.
pub(super) async fn assign(
    field: Field,
    sim: &mut Sim,
    mut value: impl FnMut(usize, &mut Sim) -> Result<Value>,
) -> Result {
    for batch in batches(sim.network.size()) {
        for index in batch.clone() {
            value(index, sim)?.store(field, sim.network.nodes()[index], sim)?;
        }
        sim.work(batch.len()).await;
    }
    Ok(())
}

/// Two parameters, in the type of the field that they are for.
#[derive(Clone, Copy)]
enum Pair {
    Floats(f64, f64),
    Integers(i64, i64),
}

/// A field, and the lowest and highest of its new values.
fn span(p: &mut Params) -> (Field, Pair) {
    let (field, highest, lowest) = (setter(p), "Highest value", "Lowest value");
    if type_of(field, p).is_integer() {
        let max = p.int("max").about(highest);
        let min = p.int("min").or(max.wrapping_neg()).shown("-max").about(lowest);
        return (field, Pair::Integers(min, max));
    }
    let max = p.float("max").about(highest);
    (field, Pair::Floats(p.float("min").or(-max).shown("-max").about(lowest), max))
}

/// With `follows_size`, the step is fitted to the network as it is now, rather than as it started.
fn linear(p: &mut Params, follows_size: bool) -> impl Control + use<> {
    let (field, range) = span(p);
    control(async move |sim| {
        let size = if follows_size { sim.network.size() } else { sim.starting_size };
        let offset = |index: usize, width: f64| index as f64 * (width / (size as f64 - 1.0));
        let value = |index, _: &mut Sim| {
            Ok(match range {
                Pair::Floats(min, max) => Value::Float(offset(index, max - min) + min),
                Pair::Integers(min, max) => {
                    let exact = offset(index, max.wrapping_sub(min) as f64);
                    let rounded = exact.floor() + f64::from(exact - exact.floor() >= 0.5);
                    Value::Integer((rounded as i64).wrapping_add(min))
                }
            })
        };
        assign(field, sim, value).await
    })
}

fn uniform(p: &mut Params) -> impl NodeInitializer + use<> {
    let (field, range) = span(p);
    if matches!(range, Pair::Integers(min, max) if max.checked_sub(min) < Some(1)) {
        p.reject("max", "must be above `min` for an integer field, by less than 2^63");
    }
    initializer(move |node, sim| {
        let value = match range {
            Pair::Floats(min, max) => Value::Float(sim.rng.float() * (max - min) + min),
            Pair::Integers(min, max) => Value::Integer(sim.rng.long_below(max - min) + min),
        };
        value.store(field, node, sim)
    })
}

fn peak_distribution(p: &mut Params) -> impl Control + use<> {
    let (field, total, others) = (setter(p), "Sum of the peaks", "Value of the other nodes");
    let values = if type_of(field, p).is_integer() {
        Pair::Integers(p.int("value").about(total), p.int("background").or(0).about(others))
    } else {
        Pair::Floats(p.float("value").about(total), p.float("background").or(0.0).about(others))
    };
    let about = "Number of peaks; below 1, a share of the network";
    peaks(field, values, p.float("peaks").or(1.0).about(about))
}

/// `values` are the sum of the peaks, and the value of the other nodes.
fn peaks(field: Field, values: Pair, count: f64) -> impl Control {
    control(async move |sim| {
        let size = sim.network.size();
        let peaks = (if count < 1.0 { count * size as f64 } else { count }) as usize;
        if peaks > size {
            fail!("cannot put {peaks} peaks on {size} nodes");
        }
        let value = |index, _: &mut Sim| {
            Ok(match (values, index < peaks) {
                (Pair::Floats(total, _), true) => Value::Float(total / peaks as f64),
                (Pair::Integers(total, _), true) => Value::Integer(total / peaks as i64),
                (Pair::Floats(_, background), false) => Value::Float(background),
                (Pair::Integers(_, background), false) => Value::Integer(background),
            })
        };
        assign(field, sim, value).await
    })
}

fn from_file(p: &mut Params) -> impl Control + use<> {
    let (field, path) = (setter(p), p.input_file("file", "One value a line, in node order"));
    control(async move |sim| {
        let file = DataFile::read(&path)?;
        let (mut lines, is_integer) = (file.lines(), sim.state[field].number_type().is_integer());
        let next_value = |index, sim: &mut Sim| {
            let Some((number, line)) = lines.next() else {
                fail!("{} has {index} values for {} nodes", file.name, sim.network.size());
            };
            let word = line.split_whitespace().next().unwrap_or(line);
            if is_integer {
                file.number(number, word, "a whole number").map(Value::Integer)
            } else {
                file.number(number, word, "a number").map(Value::Float)
            }
        };
        assign(field, sim, next_value).await
    })
}

fn copy(p: &mut Params) -> impl NodeInitializer + use<> {
    let (to, from) = (setter(p), p.accessor("source", "getter", "Protocol to read"));
    initializer(move |node, sim| {
        let value = if sim.state[to].number_type().is_integer() {
            Value::Integer(sim.state[from].get_integer(node)?)
        } else {
            Value::Float(sim.state[from].get(node)?)
        };
        value.store(to, node, sim)
    })
}

fn normalizer(p: &mut Params) -> impl Control + use<> {
    let (to, from) = (setter(p), p.accessor("protocol", "getter", "Protocol to set"));
    if type_of(to, p).is_integer() {
        p.reject("setter", "an integer field cannot be scaled");
    }
    let wanted = p.float("l1").or(1.0).about("The sum to reach");
    control(async move |sim| {
        let sum = sim.stats(from).await?.sum();
        if sum == 0.0 {
            fail!("the values add up to 0, so they cannot be scaled");
        }
        let factor = wanted / sum;
        let old = |index, sim: &Sim| sim.state[from].get(sim.network.nodes()[index]);
        assign(to, sim, |index, sim| Ok(Value::Float(old(index, sim)? * factor))).await
    })
}
