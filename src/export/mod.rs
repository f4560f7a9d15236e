//! A run, written out for people and programs.

use std::io::{self, Write};

use crate::lanes::{Entry, Halt, Setup, Simulation, Violation};

/// A way to write a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// One line for each thing that happened.
    Log,
    /// The final clocks and counts, as one JSON object.
    Summary,
}

/// How an exported run ended.
pub struct Outcome {
    /// The properties that it broke.
    pub violations: Vec<Violation>,
    /// Why it stopped early, if it did.
    pub halt: Option<Halt>,
}

/// Runs `setup` and writes it to `out`. What happened before a halt is written too.
pub fn run(setup: &Setup, format: Format, out: &mut dyn Write) -> io::Result<Outcome> {
    let simulation =
        if format == Format::Summary { Simulation::new(setup) } else { Simulation::traced(setup) };
    let mut simulation = match simulation {
        Ok(simulation) => simulation,
        Err(halt) => return Ok(Outcome { violations: Vec::new(), halt: Some(halt) }),
    };
    let mut halt = None;
    while halt.is_none() && !simulation.is_over() {
        halt = simulation.advance(crate::lanes::Time::NEVER, 4096).err();
        for entry in simulation.take_trace() {
            if let Entry::Record(record) = entry {
                writeln!(out, "{record}")?;
            }
        }
    }
    if format == Format::Summary && halt.is_none() {
        serde_json::to_writer(&mut *out, &simulation.summary())?;
        writeln!(out)?;
    }
    Ok(Outcome { violations: simulation.violations().to_vec(), halt })
}
