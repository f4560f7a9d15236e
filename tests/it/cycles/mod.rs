//! Cycle experiments: the engine, the config language, `run` and `sweep`.

mod config;
mod docs;
mod engine;
mod events;
mod files;
mod fuzz;
mod links;
mod matrix;
mod own;
mod peersim;
mod saved;
mod sweep;
mod views;

use lanesim::cycles::{Config, Event, Experiment, Registry, Result};

/// Averaging on a random overlay. It has eleven lines, so that an added one is line 12.
const AVERAGE: &str = "\
network.size 100
simulation.cycles 3
protocol.net IdleProtocol
protocol.avg AverageFunction
protocol.avg.linkable net
init.net WireKOut
init.net.protocol net
init.net.k 5
init.values UniformDistribution
init.values.protocol avg
init.values.max 100
";

const OBSERVER: &str = "control.out AverageObserver\ncontrol.out.protocol avg\n";

fn parse(text: impl AsRef<[u8]>) -> Result<Config> {
    Config::parse("a.cfg", None, text.as_ref())
}

fn experiment(text: &str) -> Result<Experiment> {
    Experiment::new(parse(text)?, &Registry::stock())
}

fn events(text: &str) -> Result<Vec<Event>> {
    experiment(text)?.run().collect()
}

fn warnings(events: &[Event]) -> Vec<&str> {
    events
        .iter()
        .filter_map(|it| if let Event::Warning(text) = it { Some(&**text) } else { None })
        .collect()
}

/// What a run prints.
fn log(text: &str, registry: &Registry) -> String {
    let line = |event: Result<Event>| match event.unwrap() {
        Event::Line(line) => Some(line + "\n"),
        _ => None,
    };
    Experiment::new(parse(text).unwrap(), registry).unwrap().run().filter_map(line).collect()
}

/// The values that were recorded for `statistic`.
fn series(text: &str, statistic: &str) -> Vec<f64> {
    let value = |event| match event {
        Event::Record(record) if record.statistic == statistic => Some(record.value),
        _ => None,
    };
    events(text).unwrap().into_iter().filter_map(value).collect()
}

/// A folder with `a.cfg` in it.
fn folder_with(text: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.cfg"), text).unwrap();
    folder
}
