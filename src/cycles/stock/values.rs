//! Controls that set a number on every node.

use std::path::PathBuf;

use super::files::DataFile;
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
    registry.control("peersim.vector.LinearDistribution", about, |p| Linear {
        span: span(p),
        follows_size: false,
    });
    let name = "example.loadbalance.LinearDistributionInitializer";
    registry.control(name, about, |p| Linear { span: span(p), follows_size: true });
    let about = "Gives each node a random value";
    registry.control_and_initializer("peersim.vector.UniformDistribution", about, Uniform::new);
    let about = "Shares a total among the first nodes";
    registry.control("peersim.vector.PeakDistribution", about, Peaks::new);
    let about = "Gives the first node a value, and the others 0";
    registry.control("example.aggregation.PeakDistributionInitializer", about, |p| Peaks {
        field: p.field("protocol", "value", "Protocol to set"),
        values: Pair::Floats(p.float("value").about("Value of the first node"), 0.0),
        peaks: 1.0,
    });
    registry.control("peersim.vector.InitVectFromFile", "Reads the values from a file", |p| {
        FromFile { field: setter(p), path: p.input_file("file", "One value a line, in node order") }
    });
    registry.control("peersim.vector.Normalizer", "Scales the values to a given sum", |p| {
        let copy = Transfer::new(p, "protocol", "Protocol to set");
        if type_of(copy.to, p).is_integer() {
            p.reject("setter", "an integer field cannot be scaled");
        }
        Normalizer { copy, sum: p.float("l1").or(1.0).about("The sum to reach") }
    });
    let about = "Copies each node's value from another protocol";
    registry.control_and_initializer("peersim.vector.VectCopy", about, |p| {
        Transfer::new(p, "source", "Protocol to read")
    });
}

fn setter(p: &mut Params) -> Field {
    let protocol = p.protocol("protocol", "Protocol to set");
    p.ignore("getter");
    p.accessor("setter", protocol, "Field to set")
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

struct Linear {
    span: (Field, Pair),
    /// Whether the step is fitted to the network as it is now, rather than as it started.
    follows_size: bool,
}

impl Control for Linear {
    async fn run(&mut self, sim: &mut Sim) -> Result {
        let (field, range) = self.span;
        let size = if self.follows_size { sim.network.size() } else { sim.starting_size };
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
    }
}

struct Uniform(Field, Pair);

impl Uniform {
    fn new(p: &mut Params) -> Self {
        let (field, range) = span(p);
        if matches!(range, Pair::Integers(min, max) if max.checked_sub(min) < Some(1)) {
            p.reject("max", "must be above `min` for an integer field, by less than 2^63");
        }
        Self(field, range)
    }

    fn draw(&self, sim: &mut Sim) -> Value {
        match self.1 {
            Pair::Floats(min, max) => Value::Float(sim.rng.float() * (max - min) + min),
            Pair::Integers(min, max) => Value::Integer(sim.rng.long_below(max - min) + min),
        }
    }
}

impl Control for Uniform {
    async fn run(&mut self, sim: &mut Sim) -> Result {
        assign(self.0, sim, |_, sim| Ok(self.draw(sim))).await
    }
}

impl NodeInitializer for Uniform {
    fn initialize(&mut self, node: Node, sim: &mut Sim) -> Result {
        self.draw(sim).store(self.0, node, sim)
    }
}

struct Peaks {
    field: Field,
    peaks: f64,
    /// The sum of the peaks, and the value of the other nodes.
    values: Pair,
}

impl Peaks {
    fn new(p: &mut Params) -> Self {
        let (field, total, others) = (setter(p), "Sum of the peaks", "Value of the other nodes");
        let values = if type_of(field, p).is_integer() {
            Pair::Integers(p.int("value").about(total), p.int("background").or(0).about(others))
        } else {
            Pair::Floats(p.float("value").about(total), p.float("background").or(0.0).about(others))
        };
        let about = "Number of peaks; below 1, a share of the network";
        Self { field, values, peaks: p.float("peaks").or(1.0).about(about) }
    }
}

impl Control for Peaks {
    async fn run(&mut self, sim: &mut Sim) -> Result {
        let size = sim.network.size();
        let peaks = (if self.peaks < 1.0 { self.peaks * size as f64 } else { self.peaks }) as usize;
        if peaks > size {
            fail!("cannot put {peaks} peaks on {size} nodes");
        }
        let value = |index, _: &mut Sim| {
            Ok(match (self.values, index < peaks) {
                (Pair::Floats(total, _), true) => Value::Float(total / peaks as f64),
                (Pair::Integers(total, _), true) => Value::Integer(total / peaks as i64),
                (Pair::Floats(_, background), false) => Value::Float(background),
                (Pair::Integers(_, background), false) => Value::Integer(background),
            })
        };
        assign(self.field, sim, value).await
    }
}

struct FromFile {
    field: Field,
    path: PathBuf,
}

impl Control for FromFile {
    async fn run(&mut self, sim: &mut Sim) -> Result {
        let file = DataFile::read(&self.path)?;
        let (mut lines, is_integer) =
            (file.lines(), sim.state[self.field].number_type().is_integer());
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
        assign(self.field, sim, next_value).await
    }
}

#[derive(Clone, Copy)]
struct Transfer {
    to: Field,
    from: Field,
}

impl Transfer {
    fn new(p: &mut Params, source: &str, about: &str) -> Self {
        let to = setter(p);
        let source = p.protocol(source, about);
        Self { to, from: p.accessor("getter", source, "Field to read") }
    }

    fn value(&self, node: Node, sim: &Sim) -> Result<Value> {
        if sim.state[self.to].number_type().is_integer() {
            sim.state[self.from].get_integer(node).map(Value::Integer)
        } else {
            sim.state[self.from].get(node).map(Value::Float)
        }
    }
}

impl Control for Transfer {
    async fn run(&mut self, sim: &mut Sim) -> Result {
        assign(self.to, sim, |index, sim| self.value(sim.network.nodes()[index], sim)).await
    }
}

impl NodeInitializer for Transfer {
    fn initialize(&mut self, node: Node, sim: &mut Sim) -> Result {
        self.value(node, sim)?.store(self.to, node, sim)
    }
}

struct Normalizer {
    copy: Transfer,
    sum: f64,
}

impl Control for Normalizer {
    async fn run(&mut self, sim: &mut Sim) -> Result {
        let sum = sim.stats(self.copy.from).await?.sum();
        if sum == 0.0 {
            fail!("the values add up to 0, so they cannot be scaled");
        }
        let (Transfer { from, to }, factor) = (self.copy, self.sum / sum);
        let source = |index, sim: &Sim| sim.state[from].get(sim.network.nodes()[index]);
        assign(to, sim, |index, sim| Ok(Value::Float(source(index, sim)? * factor))).await
    }
}
