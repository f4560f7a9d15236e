//! All of lanesim, with the classes `MyProtocol` and `MyProtocolObserver` added.
//!
//! ```sh
//! cargo run --release -- NAME.cfg        # watch it
//! cargo run --release -- run NAME.cfg    # print it
//! cargo run --release -- sweep NAME.cfg --vary 'LOSS=0:0.8|0.2' --seeds 10 --plot informed:5
//! cargo test
//! cargo doc --open -p lanesim            # `cycles` has the API, and a protocol with messages
//! ```

use std::process::ExitCode;

use lanesim::Library;
use lanesim::cycles::{Column, Control, Field, Linkable, Node, Params, Protocol, Result, Sim};

/// In each cycle a node calls a random neighbour, and both keep the higher of their values.
///
/// There is one of these for all nodes. What each node holds is in `sim.state`.
struct MyProtocol {
    value: Column,
    links: Linkable,
    loss: f64,
}

impl MyProtocol {
    /// Reading a parameter also declares it, for the checks, `list` and the table of values.
    fn new(p: &mut Params) -> Self {
        Self {
            value: p.own_field("value", 0.0),
            links: p.links("linkable", "Protocol that gives the neighbours"),
            loss: p.float("loss").or(0.0).min(0).max(1).about("Share of the calls that fail"),
        }
    }
}

impl Protocol for MyProtocol {
    fn step(&mut self, node: Node, sim: &mut Sim) -> Result {
        // All chance must come from `sim`, so that a seed repeats its run.
        if let Some(peer) = sim.random_neighbour(self.links, node)
            && sim.network.is_up(peer)
            && sim.rng.float() >= self.loss
        {
            let values = &mut sim.state[self.value];
            let highest = values[node].max(values[peer]);
            (values[node], values[peer]) = (highest, highest);
        }
        Ok(())
    }
}

/// Measures the share of the nodes that hold the highest value.
struct MyProtocolObserver(Field);

impl Control for MyProtocolObserver {
    async fn run(&mut self, sim: &mut Sim) -> Result {
        let stats = sim.stats(self.0).await?;
        let informed = stats.max_count as f64 / stats.count as f64;
        // A line is for the log, and a record for the charts, the CSV and sweeps.
        sim.print(format!("{}: {} {informed}", sim.name(), sim.time()));
        sim.record("informed", informed);
        Ok(())
    }
}

fn library() -> Library {
    let mut library = Library::default();
    library.components.protocol("MyProtocol", "Spreads the highest value", MyProtocol::new);
    library.components.control("MyProtocolObserver", "Prints who holds it", |p| {
        MyProtocolObserver(p.field("protocol", "value", "Protocol to observe"))
    });
    library
}

fn main() -> ExitCode {
    lanesim::cli::main(&library())
}

#[cfg(test)]
mod tests {
    use lanesim::cycles::{Config, Event, Experiment};

    use super::*;

    /// The lowest value of any node in the last cycle.
    fn last_minimum(loss: &str) -> Result<f64> {
        let mut config = Config::parse("NAME.cfg", None, include_bytes!("../NAME.cfg"))?;
        config.set("LOSS", loss)?;
        let mut minimum = f64::NAN;
        for event in Experiment::new(config, &library().components)?.run() {
            if let Event::Record(record) = event?
                && record.statistic == "min"
            {
                minimum = record.value;
            }
        }
        Ok(minimum)
    }

    #[test]
    fn the_highest_value_reaches_all_unless_every_call_fails() -> Result {
        assert_eq!(last_minimum("0.1")?.round(), 100.0);
        assert_eq!(last_minimum("1")?, 0.0);
        Ok(())
    }
}
