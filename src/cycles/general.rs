//! The keys that belong to no component.

use std::num::Wrapping;

use super::network::MAX_NODES;
use super::params::Params;

#[derive(Clone, Copy, Default)]
pub(super) struct General {
    pub size: usize,
    /// The number of cycles, or the time at which the event engine ends.
    pub end_time: i64,
    pub repeats: u32,
    pub seed: i64,
    pub default_pass: bool,
    /// Whether the event engine runs. Only that has the keys below.
    pub has_events: bool,
    pub priority_bits: u32,
    pub log_time: Option<i64>,
    pub max_undelayed: i64,
}

impl General {
    pub fn read(p: &mut Params) -> Self {
        let depth = p.count("expressions.maxdepth").or(100).min(1).max(500);
        let depth = depth.about("How deeply keys may refer to other keys");
        p.builder.reader.evaluator.max_depth = depth;
        let has_events = p.has("simulation.endtime") && !p.has("simulation.cycles");
        let about = "Number of cycles to run; or set `simulation.endtime`, for events";
        let cycles = (!has_events).then(|| p.count("simulation.cycles").about(about) as i64);
        let size = p.count("network.size").max(MAX_NODES as f64).unit("nodes");
        let size = size.about("Size of the network at the start");
        let end_time = cycles.unwrap_or_default();
        let mut engine = Self { size, end_time, has_events, ..Self::default() };
        if has_events {
            engine.read_event_keys(p);
        }
        let seed = p.builder.reader.declare("random.seed".into()).or(Wrapping(1_i64));
        let seed = seed.shown("1; for `run`, the clock").about("Seed of the random numbers").0;
        let repeats = p.count("simulation.experiments").or(1);
        let repeats = repeats.about("Number of repetitions, each with a new seed") as u32;
        let no_pass = "Run the protocols only where a NextCycle or FullNextCycle control says so";
        let default_pass = !has_events && !p.flag("simulation.nodefaultcycle", no_pass);
        Self::check_java_keys(size, p);
        Self { repeats, seed, default_pass, ..engine }
    }

    pub fn read_event_keys(&mut self, p: &mut Params) {
        let end = p.int("simulation.endtime").min(0).about("First time that is never reached");
        let log_time = p.int("simulation.logtime").min(1);
        self.log_time = log_time.optional("Time between two notes of progress on standard error");
        // PeerSim reads the keys `.pbits` and `.size` unless the queue's class is named.
        let queue = if p.has("simulation.eventqueue") { "simulation.eventqueue" } else { "" };
        let (own_key, mut key) = (format!("{queue}.pbits"), "simulation.timebits");
        p.ignore(&format!("{queue}.size"));
        if p.has(&own_key) {
            if p.has(key) {
                p.reject(key, format!("cannot be combined with `{own_key}`"));
            }
            key = &own_key;
        }
        let about = "Bits of the random priority that orders the events of one time";
        let bits = p.count(key).or(8).min(8).max(30).about(about) as u32;
        if end >> (63 - bits) > 0 {
            p.reject("simulation.endtime", format!("must be below 2^{}", 63 - bits));
        }
        let most = p.int("sim.limit.instant").or(10_000_000 + 100 * self.size as i64).min(0);
        self.max_undelayed =
            most.shown("10^7, and 100 a node").about("Most events without a delay at one time");
        (self.end_time, self.priority_bits) = (end, bits);
    }

    /// Keys that tune PeerSim's insides. They are accepted as long as they change no result.
    fn check_java_keys(size: usize, p: &mut Params) {
        let capacity = "network.initialCapacity";
        if p.has(capacity) && p.count(capacity).or(size).about("Has no effect") < size {
            p.reject(capacity, "must be at least `network.size`");
        }
        let only: [(_, _, &[_]); 3] = [
            ("network.node", "peersim.core", &[("GeneralNode", ()), ("ModifiableNode", ())]),
            ("random", "peersim.util", &[("ExtendedRandom", ())]),
            ("simulation.eventqueue", "peersim.edsim", &[("Heap", ())]),
        ];
        for (key, package, classes) in only {
            if p.has(key) {
                p.class(key, package, classes, "Has no effect");
            }
        }
        let idle = "simulation.endtime simulation.logtime simulation.timed-observers \
            graphobserver.fast jvm.options";
        idle.split(' ').for_each(|key| p.ignore(key));
    }
}
