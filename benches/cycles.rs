//! The cycle engine beside PeerSim 1.0.5, each as a whole process on the same config.
//!
//! `PEERSIM_CLASSPATH` holds PeerSim's classes, its examples and its two JEP jars; without it only
//! lanesim runs. Arguments select cases: `cargo bench --bench cycles -- average-50k`.

mod support;

use std::process::Command;

use support::{Measured, best_of};

const AVERAGE: &str = "
    protocol.overlay IdleProtocol
    init.values LinearDistribution
    init.values.min 1
    init.values.max 100";

const NEWSCAST: &str = "
    protocol.overlay example.newscast.SimpleNewscast
    protocol.overlay.cache 20
    init.values example.aggregation.PeakDistributionInitializer
    init.values.value 10000
    control.churn DynamicNetwork
    control.churn.add -500
    control.churn.from 5
    control.churn.until 10";

const COMMON: &str = "
    random.seed 1234567890
    simulation.cycles 30
    protocol.value example.aggregation.AverageFunction
    protocol.value.linkable overlay
    init.links WireKOut
    init.links.protocol overlay
    init.links.k 20
    init.values.protocol value
    control.average example.aggregation.AverageObserver
    control.average.protocol value
    control.shuffle Shuffle";

struct Case {
    name: &'static str,
    config: &'static str,
    size: u32,
    target: &'static str,
}

const CASES: [Case; 5] = [
    Case { name: "average-50k", config: AVERAGE, size: 50_000, target: "10x" },
    Case {
        name: "average-1m",
        config: AVERAGE,
        size: 1_000_000,
        target: "12x, 0.33 of the memory",
    },
    Case { name: "newscast-50k", config: NEWSCAST, size: 50_000, target: "" },
    Case {
        name: "newscast-1m",
        config: NEWSCAST,
        size: 1_000_000,
        target: "4x, 0.5 of the memory",
    },
    Case { name: "average-10m", config: AVERAGE, size: 10_000_000, target: "under 1500 MB" },
];

/// PeerSim would need a quarter of an hour and several gigabytes for more.
const LARGEST_FOR_PEERSIM: u32 = 1_000_000;

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let is_wanted =
        |case: &&Case| wanted.is_empty() || wanted.iter().any(|it| case.name.contains(it));
    let class_path = std::env::var("PEERSIM_CLASSPATH").ok();
    if class_path.is_none() {
        println!("PEERSIM_CLASSPATH is not set, so there is nothing to compare with");
    }
    println!("case          lanesim s      MB  PeerSim s      MB   speed  memory  target");
    for case in CASES.iter().filter(is_wanted) {
        let file = tempfile::NamedTempFile::new().unwrap();
        let config = format!("network.size {}{COMMON}{}\n", case.size, case.config);
        std::fs::write(&file, config).unwrap();
        let runs = if case.size < 1_000_000 { 5 } else { 1 };

        let mut lanesim = Command::new(env!("CARGO_BIN_EXE_lanesim"));
        let ours = best_of(runs, lanesim.arg("run").arg(file.path()));
        let peer = class_path.as_ref().filter(|_| case.size <= LARGEST_FOR_PEERSIM).map(|path| {
            let mut java = Command::new("java");
            java.args(["-cp", path, "peersim.Simulator"]).arg(file.path());
            compare(&ours, &best_of(runs, java.stderr(std::process::Stdio::null())))
        });
        let Case { name, target, .. } = case;
        let peer = peer.unwrap_or_default();
        println!("{name:<13} {:>9.3} {:>7.0} {peer:>34}  {target}", ours.seconds, ours.megabytes);
    }
}

/// PeerSim's cells of the table. The digits must be equal.
fn compare(ours: &Measured, theirs: &Measured) -> String {
    let numbers = |run: &Measured| -> Vec<f64> {
        let text = String::from_utf8_lossy(&run.output);
        text.split_whitespace().filter_map(|word| word.parse().ok()).collect()
    };
    assert_eq!(numbers(ours).len(), 30 * 8, "a line for each cycle");
    assert_eq!(numbers(ours), numbers(theirs), "the digits differ");
    let (speed, memory) = (theirs.seconds / ours.seconds, ours.megabytes / theirs.megabytes);
    format!("{:>9.3} {:>7.0} {speed:>6.1}x {memory:>7.2}", theirs.seconds, theirs.megabytes)
}
