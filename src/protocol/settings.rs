//! The engine's own variables, as plain fields.

use super::time::{Clock, LocalTime, MAX_MILLIS, Millis, ROUND, Time};
use crate::prefs::Vars;

pub(crate) const MAX_PROCESSES: i32 = 1_000_000;
const MAX_SECONDS: f64 = (MAX_MILLIS / 2000) as f64;

/// The `sim.*` variables.
#[derive(Clone, Debug)]
pub struct Settings {
    /// `sim.process.num`
    pub processes: usize,
    /// `sim.seconds`
    pub seconds: i64,
    /// `sim.settle`
    pub settle_seconds: i64,
    /// `sim.topology`
    pub topology: String,
    /// `sim.topology.shuffle`
    pub shuffle: bool,
    /// `sim.rounds`
    pub rounds: bool,
    /// `sim.manual`
    pub manual: bool,
    /// `sim.message.own.recv`
    pub receive_own: bool,
    /// `sim.message.prob.mean`
    pub mean_loss: bool,
    /// `sim.message.sendingtime.mean`
    pub mean_delay: bool,
    /// `sim.message.fifo`
    pub fifo: bool,
    /// `sim.messages.relevant`
    pub only_relevant: bool,
    /// `sim.update.lamporttime.all`
    pub lamport_ticks_on_all: bool,
    /// `sim.update.vectortime.all`
    pub vector_ticks_on_all: bool,
    /// `sim.vectortime`
    pub vector_time: bool,
    /// `sim.properties.skip`
    pub skipped_properties: String,
    /// `sim.limit.pending`
    pub max_pending_mib: u64,
    /// `sim.limit.states`
    pub max_state_mib: u64,
    /// `sim.limit.events`
    pub max_events_per_ms: u64,
}

impl Settings {
    /// How long a round lasts under `sim.rounds`.
    pub const ROUND: Millis = ROUND;

    pub(crate) const TOPOLOGY: &str = "sim.topology";
    pub(crate) const ROUNDS: &str = "sim.rounds";
    pub(crate) const SECONDS: &str = "sim.seconds";
    pub(crate) const SETTLE: &str = "sim.settle";
    pub(crate) const MANUAL: &str = "sim.manual";
    pub(crate) const PROCESSES: &str = "sim.process.num";
    pub(crate) const VECTOR_TIME: &str = "sim.vectortime";
    pub(crate) const FIFO: &str = "sim.message.fifo";
    pub(crate) const SKIP: &str = "sim.properties.skip";
    pub(crate) const MAX_EVENTS: &str = "sim.limit.events";

    /// `listed` is the number of PIDs that the scenario lists, if it does.
    pub(crate) fn read(vars: &mut Vars, listed: usize) -> Self {
        let processes = vars
            .int(Self::PROCESSES, if listed > 0 { listed as i64 } else { 3 })
            .min(1)
            .max(MAX_PROCESSES)
            .fixed()
            .about("Number of processes") as usize;
        Self {
            processes,
            seconds: seconds(vars, Self::SECONDS, 15, 1, "Length of the run"),
            settle_seconds: seconds(
                vars,
                Self::SETTLE,
                0,
                0,
                "Calm, without faults, after the run",
            ),
            topology: vars
                .text(Self::TOPOLOGY, "complete")
                .fixed()
                .about("Who is linked: complete, ring, grid 4, file PATH and more"),
            shuffle: vars
                .flag("sim.topology.shuffle", false)
                .fixed()
                .about("The seed places the PIDs on the graph"),
            rounds: vars
                .flag(Self::ROUNDS, false)
                .fixed()
                .about("Synchronous rounds of one second each"),
            manual: vars
                .flag(Self::MANUAL, false)
                .fixed()
                .about("Messages and timers wait for Deliver and Fire"),
            receive_own: vars
                .flag("sim.message.own.recv", false)
                .about("A sender gets its own broadcast"),
            mean_loss: vars
                .flag("sim.message.prob.mean", true)
                .about("Loss is the mean of both ends'"),
            mean_delay: vars
                .flag("sim.message.sendingtime.mean", true)
                .about("Delay is the mean of both ends'"),
            fifo: vars.flag(Self::FIFO, false).about("No overtaking on a link"),
            only_relevant: vars
                .flag("sim.messages.relevant", true)
                .about("Hide messages that no role handles"),
            lamport_ticks_on_all: vars
                .flag("sim.update.lamporttime.all", false)
                .about("Lamport time ticks on all events"),
            vector_ticks_on_all: vars
                .flag("sim.update.vectortime.all", false)
                .about("Vector time ticks on all events"),
            vector_time: vars
                .flag(Self::VECTOR_TIME, processes <= 128)
                .fixed()
                .about("Keep vector time (on up to 128 processes)"),
            skipped_properties: vars
                .text(Self::SKIP, "")
                .fixed()
                .about("Properties that only searches test: PROTOCOL.NAME, with commas"),
            max_pending_mib: vars
                .mib("sim.limit.pending", 512)
                .fixed()
                .about("Memory for pending events") as u64,
            max_state_mib: vars
                .mib("sim.limit.states", 1024)
                .fixed()
                .about("Memory for the processes' states") as u64,
            max_events_per_ms: vars
                .int(Self::MAX_EVENTS, 10_000_000)
                .min(1)
                .fixed()
                .about("Events in one millisecond") as u64,
        }
    }

    /// What `sim.properties.skip` calls a property.
    pub(crate) fn skip_name(protocol: &str, property: &str) -> String {
        format!("{protocol}.{}", property.replace(',', "").trim_end())
    }

    /// The first millisecond after `sim.seconds`. From then on, no event of the scenario happens.
    pub fn end_of_events(&self) -> Time {
        Time(self.seconds * 1000)
    }

    /// When the calm begins, if there is one.
    pub fn calm(&self) -> Option<Time> {
        (self.settle_seconds > 0).then_some(self.end_of_events())
    }

    pub(crate) fn is_calm(&self, now: Time) -> bool {
        self.calm().is_some_and(|calm| now >= calm)
    }

    /// The first millisecond after the run and its calm.
    pub fn end(&self) -> Time {
        Time((self.seconds + self.settle_seconds) * 1000)
    }
}

fn seconds(vars: &mut Vars, key: &str, default: i64, min: i32, description: &str) -> i64 {
    vars.int(key, default).min(min).max(MAX_SECONDS).unit("s").fixed().about(description)
}

/// The `process.*` and `message.*` variables of one process.
#[derive(Clone, Debug)]
pub struct ProcessSettings {
    /// `process.clock.variance`
    pub variance: f64,
    /// `process.localtime`
    pub first_local_time: LocalTime,
    /// `process.prob.crash`
    pub crash_percent: f64,
    /// `message.prob.outage`
    pub loss_percent: f64,
    /// `message.prob.duplicate`
    pub duplicate_percent: f64,
    /// `message.sendingtime.min`
    pub min_delay: Millis,
    /// `message.sendingtime.max`
    pub max_delay: Millis,
    /// How many different delays there are. A Set may put the two limits the wrong way round.
    pub(crate) delays: usize,
}

impl ProcessSettings {
    pub(crate) const CRASH: &str = "process.prob.crash";
    pub(crate) const LOSS: &str = "message.prob.outage";
    pub(crate) const DUPLICATE: &str = "message.prob.duplicate";
    pub(crate) const VARIANCE: &str = "process.clock.variance";
    pub(crate) const LOCAL_TIME: &str = "process.localtime";
    pub(crate) const MIN_DELAY: &str = "message.sendingtime.min";
    pub(crate) const MAX_DELAY: &str = "message.sendingtime.max";

    pub(crate) fn read(vars: &mut Vars) -> Self {
        let longest = MAX_MILLIS as f64;
        let settings = Self {
            variance: vars
                .float(Self::VARIANCE, 0.0)
                .above(-1)
                .max(Clock::MAX_VARIANCE)
                .about("Clock drift: 0.1 runs 10 % fast"),
            first_local_time: LocalTime(
                vars.millis(Self::LOCAL_TIME, 0).max(longest).about("Local time at the start"),
            ),
            crash_percent: vars
                .percent(Self::CRASH, 0.0)
                .fixed()
                .about("Chance of one crash in the run"),
            loss_percent: vars.percent(Self::LOSS, 0.0).about("Chance of losing a message"),
            duplicate_percent: vars
                .percent(Self::DUPLICATE, 0.0)
                .about("Chance of delivering it twice"),
            min_delay: vars.millis(Self::MIN_DELAY, 500).max(longest).about("Shortest delay"),
            max_delay: vars.millis(Self::MAX_DELAY, 2000).max(longest).about("Longest delay"),
            delays: 1,
        };
        Self { delays: (settings.max_delay - settings.min_delay).max(0) as usize + 1, ..settings }
    }

    pub(super) fn has_faults(&self) -> bool {
        self.loss_percent > 0.0 || self.duplicate_percent > 0.0
    }
}
