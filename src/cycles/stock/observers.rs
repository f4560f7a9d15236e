//! Controls that report a number on every node.

use std::fmt::Display;

use super::files::Dumps;
use crate::cycles::component::control;
use crate::cycles::memory::reserve_text;
use crate::cycles::{Control, Error, Field, JavaFloat, NumberType, Params, Registry, Result};
use crate::cycles::{Sim, Stats};

pub(super) fn register(registry: &mut Registry) {
    registry.control("peersim.vector.VectorObserver", "Prints the statistics of a field", |p| {
        observer(getter(p), false, None)
    });
    let about = "Prints the statistics of the values, and can stop after cycle 0";
    registry.control("peersim.vector.SingleValueObserver", about, |p| {
        observer(value(p), false, Some((1, accuracy(p))))
    });
    let about = "Prints the cycle and the statistics of the values, and can stop";
    registry.control("example.aggregation.AverageObserver", about, |p| {
        observer(value(p), true, Some((0, accuracy(p))))
    });
    let about = "Prints the cycle and the statistics of the quotas left";
    registry.control("example.loadbalance.QuotaObserver", about, |p| {
        observer(p.field("protocol", "quota", "Protocol to observe"), true, None)
    });
    let about = "Prints cycle, mean, max, min, the number of idle nodes and variance";
    registry.control("example.loadbalance.LBObserver", about, load_observer);
    registry.control("peersim.vector.ValueDumper", "Prints a field of every node", dumper);
    let about = "Prints cosine, both norms and angle of two fields, taken as vectors";
    registry.control("peersim.vector.VectAngle", about, angle);
    let about = "Prints the memory that the program holds, in bytes";
    registry.control("peersim.reports.MemoryObserver", about, |_| control(memory));
}

fn value(p: &mut Params) -> Field {
    p.field("protocol", "value", "Protocol to observe")
}

fn getter(p: &mut Params) -> Field {
    p.ignore("setter");
    p.accessor("protocol", "getter", "Protocol to observe")
}

/// Prints `NAME: TEXT` and records the figures.
pub(super) fn report(text: impl Display, stats: &Stats, sim: &mut Sim) {
    sim.print(format!("{}: {text}", sim.name()));
    sim.record_stats(stats);
}

fn accuracy(p: &mut Params) -> f64 {
    p.float("accuracy")
        .or(-1.0)
        .about("Stop the experiment once the standard deviation is this low")
}

/// `stop` is the first cycle in which it may end the experiment, and the accuracy at which it does.
fn observer(field: Field, shows_cycle: bool, stop: Option<(i64, f64)>) -> impl Control {
    control(async move |sim| {
        let stats = sim.stats(field).await?;
        let cycle = if shows_cycle { format!("{} ", sim.time()) } else { String::new() };
        report(format!("{cycle}{stats}"), &stats, sim);
        if let Some((from_cycle, accuracy)) = stop
            && sim.time() >= from_cycle
            && stats.peersim_variance().sqrt() <= accuracy
        {
            sim.stop();
        }
        Ok(())
    })
}

/// The value on every node, each followed by `end`.
async fn listing(field: Field, end: char, sim: &mut Sim) -> Result<String> {
    let mut text = String::new();
    let kind = sim.state[field].number_type();
    for index in 0..sim.network.size() {
        let (numbers, node) = (&sim.state[field], sim.network.nodes()[index]);
        reserve_text(&mut text, 32)?;
        text += &match kind {
            NumberType::Double => JavaFloat(numbers.get(node)?).to_string(),
            NumberType::Float => JavaFloat::of_single(numbers.get(node)? as f32).to_string(),
            NumberType::Int | NumberType::Long => numbers.get_integer(node)?.to_string(),
        };
        text.push(end);
        sim.work(1).await;
    }
    Ok(text)
}

fn load_observer(p: &mut Params) -> impl Control + use<> {
    let field = value(p);
    let shows_values = p.flag("show_values", "Print every node's load first");
    control(async move |sim| {
        if shows_values {
            let loads = listing(field, ':', sim).await?;
            sim.print(format!("{}: {loads}", sim.name()));
        }
        let (mut stats, mut idle) = (Stats::default(), 0);
        let count = |loads: &[f64]| {
            stats.extend(loads.iter().copied());
            idle += loads.iter().filter(|&&load| load == 0.0).count();
        };
        sim.scan(field, count).await?;
        let [mean, max, min, variance] =
            [stats.mean(), stats.max, stats.min, stats.peersim_variance()].map(JavaFloat);
        report(format!("{} {mean} {max} {min} {idle} {variance}", sim.time()), &stats, sim);
        sim.record("zero_count", idle as f64);
        Ok(())
    })
}

fn dumper(p: &mut Params) -> impl Control + use<> {
    let (field, mut dumps) = (getter(p), Dumps::new(p, "vec", "writing"));
    control(async move |sim| {
        let text = listing(field, '\n', sim).await?;
        dumps.write(text, sim).await;
        Ok(())
    })
}

fn angle(p: &mut Params) -> impl Control + use<> {
    let one = p.accessor("protocol1", "getter1", "Protocol to observe");
    let other = p.accessor("protocol2", "getter2", "Protocol to observe");
    control(async move |sim| {
        let (mut aa, mut bb, mut ab) = (0.0, 0.0, 0.0);
        for index in 0..sim.network.size() {
            let node = sim.network.nodes()[index];
            let (a, b) = (sim.state[one].get(node)?, sim.state[other].get(node)?);
            (aa, bb, ab) = (aa + a * a, bb + b * b, ab + a * b);
            sim.work(1).await;
        }
        let cos = (ab / aa.sqrt() / bb.sqrt()).clamp(-1.0, 1.0);
        let figures =
            [("cos", cos), ("norm1", aa.sqrt()), ("norm2", bb.sqrt()), ("angle", libm::acos(cos))];
        let [cos, first, second, angle] = figures.map(|(_, value)| JavaFloat(value));
        sim.print(format!("{}: {cos} {first} {second} {angle}", sim.name()));
        figures.into_iter().for_each(|(statistic, value)| sim.record(statistic, value));
        Ok(())
    })
}

/// In PeerSim's line, what is in use is `total` less `free`.
async fn memory(sim: &mut Sim) -> Result {
    let unknown = || Error::new("this system does not tell the memory in use");
    let bytes = memory_stats::memory_stats().ok_or_else(unknown)?.physical_mem;
    sim.print(format!("{}: max={bytes}, total={bytes}, free=0", sim.name()));
    sim.record("bytes", bytes as f64);
    Ok(())
}
