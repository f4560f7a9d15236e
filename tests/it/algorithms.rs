//! The algorithms of the catalogue: their costs, their claims, and what breaks them.

mod graphs;
mod replication;
mod rings;
mod rounds;

use std::collections::{BTreeMap, BTreeSet};

use lanesim::check::{self, Counterexample, Coverage, Failure, Options, Progress, Report};
use lanesim::lanes::{
    Action, Definition, Entry, Event, Faults, Halt, Needs, Pid, Role, Scenario, Setup, Simulation,
    What, When,
};
use lanesim::protocols::registry;
use lanesim::scenario::{Document, Source};

use crate::common::lanesim;

const CATALOGUE: &str = include_str!("../../docs/catalogue.md");

/// Each algorithm, and the work that shows that a run of its example did something.
const WORK: [(&str, &str); 27] = [
    ("raft", "commit"),
    ("paxos", "decide"),
    ("three-phase-commit", "take over"),
    ("bully", "elect"),
    ("chang-roberts", "elect"),
    ("ricart-agrawala", "enter"),
    ("maekawa", "enter"),
    ("token-ring", "enter"),
    ("causal-broadcast", "hold back"),
    ("total-order-multicast", "deliver"),
    ("chandy-lamport", "record"),
    ("quorum-register", "read"),
    ("swim", "detect"),
    ("chord", "lookup"),
    ("byzantine-generals", "attack"),
    ("hirschberg-sinclair", "elect"),
    ("echo", "decide"),
    ("depth-first", "decide"),
    ("ghs", "halt"),
    ("dijkstra-scholten", "detect"),
    ("distance-vector", "lose route"),
    ("luby-mis", "join"),
    ("cole-vishkin", "finish"),
    ("self-stabilising-ring", "move"),
    ("floodset", "decide"),
    ("or-set", "remove"),
    ("pbft", "new view"),
];

/// A scenario in the making, for one protocol.
struct Plan {
    name: &'static str,
    scenario: Scenario,
}

impl Plan {
    fn example(name: &'static str) -> Self {
        let document = Document::open(Source::find(name).unwrap(), &registry()).unwrap();
        Self { name, scenario: document.scenario }
    }

    /// Peers on a complete graph with the example's variables, to whom nothing happens.
    fn peers(name: &'static str, count: u32) -> Self {
        let mut plan = Self::example(name).set(&format!("sim.process.num={count}"));
        let Scenario { prefs, pids, edges, events, .. } = &mut plan.scenario;
        prefs.retain(|key, _| !key.starts_with("sim.topology") && key != "pbft.faulty");
        (*pids, *edges, *events) = Default::default();
        plan.event(0, [], Action::Activate(name.into(), Role::Peer))
    }

    /// The same on a graph whose PIDs the seed places.
    fn shuffled(name: &'static str, count: u32, topology: &str, seed: u64) -> Self {
        let mut plan =
            Self::peers(name, count).set("sim.topology.shuffle=true sim.vectortime=false");
        plan.scenario.assign(&format!("sim.topology={topology}"), &registry()).unwrap();
        plan.scenario.seed = seed;
        plan
    }

    /// P1 as the server and the others as clients, with the example's variables.
    fn served(name: &'static str, count: u32) -> Self {
        let mut plan = Self::peers(name, count).set("sim.settle=60");
        plan.scenario.events.clear();
        let activate = |role| Action::Activate(name.into(), role);
        plan.event(0, [1], activate(Role::Server)).event(0, 2..=count, activate(Role::Client))
    }

    fn set(mut self, assignments: &str) -> Self {
        for assignment in assignments.split(' ') {
            self.scenario.assign(assignment, &registry()).unwrap();
        }
        self
    }

    fn event(mut self, at: i64, on: impl IntoIterator<Item = u32>, action: Action) -> Self {
        self.scenario.events.push(Event::new(When::Global(at), on.into_iter().map(Pid), action));
        self
    }

    fn start(self, at: i64, on: impl IntoIterator<Item = u32>) -> Self {
        let action = Action::Start(self.name.into());
        self.event(at, on, action)
    }

    fn request(self, at: i64, on: u32, text: &str) -> Self {
        let action = Action::Request(self.name.into(), text.into());
        self.event(at, [on], action)
    }

    fn setup(&self) -> Setup {
        Setup::new(self.scenario.clone(), &registry()).unwrap()
    }

    /// Runs once, which must break no property.
    fn run(&self) -> Run {
        let mut simulation = Simulation::traced(&self.setup()).unwrap();
        let (mut received, mut sent, mut log) = (BTreeMap::new(), Vec::new(), Vec::new());
        let outcome = simulation.run_traced(|entry| {
            let Entry::Record(record) = entry else { return Ok::<_, Halt>(()) };
            match &record.what {
                What::Receive { message, .. } if record.pid() != Some(message.envelope.id.from) => {
                    let text = format!("{:?}", message.payload);
                    let kind = text.split(['(', ' ']).next().unwrap();
                    *received.entry(kind.to_owned()).or_default() += 1;
                }
                What::Send(message) => sent.push(format!("{:?}", message.payload)),
                What::Log(line) => log.push(line.to_string()),
                _ => {}
            }
            Ok(())
        });
        assert_eq!((outcome, simulation.violations()), (Ok(()), &[][..]), "{}", self.name);
        Run { simulation, received, sent, log }
    }

    /// The same without a trace, which is faster.
    fn finish(&self) -> Simulation {
        let mut simulation = Simulation::new(&self.setup()).unwrap();
        simulation.run().unwrap();
        assert_eq!(simulation.violations(), [], "{} with seed {}", self.name, self.scenario.seed);
        simulation
    }

    /// Runs once, and returns why each property was broken.
    fn violations(&self) -> Vec<String> {
        let mut simulation = Simulation::new(&self.setup()).unwrap();
        simulation.run().unwrap();
        simulation.violations().iter().map(|it| format!("{}: {}", it.property, it.reason)).collect()
    }

    fn search(&self, seeds: u64, faults: Option<Faults>) -> Report {
        let options = Options { seeds: 0..seeds, faults };
        check::search(&self.scenario, &registry(), &options, &Progress::default()).unwrap()
    }

    fn passes(&self, seeds: u64) -> Box<Coverage> {
        match self.search(seeds, None) {
            Report::Passed(coverage) => coverage,
            Report::Failed(found) => panic!("{}: {found}", self.name),
        }
    }

    fn breaks(&self, faults: Faults, property: &str) -> Box<Counterexample> {
        let Report::Failed(found) = self.search(check::DEFAULT_SEEDS, Some(faults)) else {
            panic!("{} survives {faults}", self.name)
        };
        assert!(
            matches!(&found.failure, Failure::Violated(it) if it.property == property),
            "{found}"
        );
        found
    }
}

struct Run {
    simulation: Simulation,
    /// The copies that went from one process to another, by kind.
    received: BTreeMap<String, u32>,
    sent: Vec<String>,
    log: Vec<String>,
}

impl Run {
    fn messages(&self) -> u32 {
        self.received.values().sum()
    }

    fn tally(&self, work: &str) -> u64 {
        self.simulation.summary().tallies.get(work).copied().unwrap_or(0)
    }

    fn statuses(&self) -> Vec<String> {
        statuses(&self.simulation)
    }
}

fn statuses(simulation: &Simulation) -> Vec<String> {
    let statuses = simulation.processes().map(|process| process.clocks.status);
    statuses.map(|status| status.as_deref().unwrap_or_default().to_owned()).collect()
}

fn messages(simulation: &Simulation) -> u64 {
    simulation.messages().values().sum()
}

#[test]
fn each_example_keeps_its_claims_and_does_real_work() {
    for (name, work) in WORK {
        let busy = Plan::example(name).passes(200).runs_with(work);
        assert!(busy > 100, "only {busy} runs of {name} got to `{work}`");
    }
}

#[test]
fn the_claims_hold_for_other_numbers_of_processes() {
    for (name, _) in WORK.into_iter().filter(|(name, _)| *name != "byzantine-generals") {
        for count in [1, 2, 7] {
            let plan = Plan::peers(name, count).start(100, [1]).start(2500, []);
            plan.set(&format!("sim.message.own.recv={}", count == 2)).passes(20);
        }
    }
}

#[test]
fn the_default_variables_suit_the_default_network() {
    for (name, _) in WORK {
        let mut plan = Plan::peers(name, 4).start(100, [1]).start(9000, [2]);
        plan.scenario.prefs.retain(|key, _| key == "sim.message.fifo" || key == "sim.rounds");
        plan.set("sim.process.num=4 sim.settle=240").passes(20);
    }
}

#[test]
fn raft_and_paxos_claim_every_fault_and_a_crashed_minority() {
    for name in ["raft", "paxos"] {
        for claim in Simulation::new(&Plan::peers(name, 5).setup()).unwrap().claims() {
            assert_eq!((claim.faults, claim.survives), (Faults::all(), 2), "{claim:?}");
        }
    }
}

#[test]
fn the_raft_example_replaces_its_leader() {
    let run = Plan::example("raft").run();
    assert_eq!(run.tally("elect"), 2);
    assert_eq!(run.statuses()[2], "follower t2");
}

#[test]
fn raft_sends_entries_in_batches() {
    let appends = |batch| {
        let backlog = (0..12).fold(Plan::peers("raft", 3), |plan, _| plan.start(0, [1]));
        let run = backlog.set(&format!("raft.batch={batch} sim.settle=20")).run();
        assert_eq!(run.tally("commit"), 12);
        run.received["Append"]
    };
    // A heartbeat may repeat an Append that is not yet answered.
    assert!((2..=4).contains(&appends(12)));
    assert!(appends(1) >= 2 * 12);
}

#[test]
fn a_new_raft_leader_finds_a_short_log_by_its_heartbeat_and_steps_back() {
    let run = Plan::peers("raft", 3)
        .set("sim.seconds=30 sim.settle=20")
        .event(1, [3], Action::Crash)
        .start(10_000, [1, 2])
        .event(19_000, [], Action::Crash)
        .event(20_000, [], Action::Reboot)
        .run();
    // One refusal for each entry that P3 lacks, and more if a heartbeat crosses one.
    assert!(run.received["Refused"] >= 2, "{:?}", run.received);
    assert!(run.received["HeartbeatOk"] > 0);
}

#[test]
fn without_a_majority_there_is_no_progress() {
    for name in ["raft", "paxos", "quorum-register"] {
        let plan = Plan::peers(name, 3).set("sim.settle=60").event(1, [2, 3], Action::Crash);
        assert_eq!(plan.start(100, [1]).violations().len(), 1, "{name}");
    }
}

#[test]
fn paxos_makes_the_later_proposer_adopt_the_accepted_value() {
    assert_eq!(Plan::example("paxos").run().statuses(), ["chose tea"; 3]);
    assert_eq!(Plan::peers("paxos", 5).start(0, [1]).run().messages(), 5 * 4);
}

#[test]
fn a_dead_coordinator_leaves_the_participants_blocked() {
    for name in ["2pc", "two-phase-commit"] {
        let plan = Plan::served(name, 3).set(&format!("{name}.yes_prob=100")).start(0, [1]);
        let blocked = "termination: P2 voted yes, and is blocked in P1/1";
        assert_eq!(plan.event(50, [1], Action::Crash).violations(), [blocked]);
    }
    let to_p2_only = Action::CrashSending { nth: 1, to: vec![Pid(2)] };
    let plan = Plan::served("one-phase-commit", 3).event(0, [1], to_p2_only).start(1, [1]);
    assert_eq!(plan.violations(), ["termination: P3 never committed P1/1"]);
}

#[test]
fn the_textbook_two_phase_commit_finishes_from_its_log() {
    let plan = || Plan::served("2pc", 3).set("2pc.yes_prob=100").start(1, [1]);
    assert_eq!(plan().run().messages(), 4 * 2);

    let lost_vote = Action::Drop { from: Pid(3), nth: 1, to: Pid(1) };
    assert_eq!(plan().event(0, [], lost_vote).run().statuses(), ["abort"; 3]);

    for back in [Action::Recover, Action::Reboot] {
        // The coordinator's second message is its last Prepare, and its third its first Commit.
        for (nth, outcome) in [(2, "abort"), (3, "commit")] {
            let crash = Action::CrashSending { nth, to: vec![] };
            let run = plan().event(0, [1], crash).event(7000, [1], back.clone()).run();
            assert_eq!(run.statuses(), [outcome; 3]);
            assert_eq!(run.log.last().unwrap(), "logs End for P1/1");
        }
    }
}

#[test]
fn the_2pc_example_aborts_only_the_interrupted_transaction() {
    let run = Plan::example("2pc").run();
    assert_eq!((run.tally("commit"), run.tally("abort"), run.received["Yes"]), (2, 1, 4));
    assert!(Plan::example("2pc").passes(300).runs_with("commit") > 100);
    Plan::served("2pc", 5).start(0, [1]).start(100, [1]).start(3000, [1]).passes(300);
    assert_eq!(Plan::served("2pc", 1).start(0, [1]).set("2pc.pids=1").run().tally("commit"), 1);
}

fn all_willing(count: u32) -> Plan {
    let plan = Plan::peers("three-phase-commit", count).start(1, [1]);
    plan.set("three-phase-commit.yes_prob=100 sim.seconds=20 sim.settle=60")
}

#[test]
fn the_phase_of_a_recovered_process_does_not_sway_three_phase_commit() {
    // Only P4 gets the PreCommit. It is back when P2 collects the states, which are all uncertain.
    let run = all_willing(4)
        .event(0, [1], Action::CrashSending { nth: 4, to: vec![Pid(4)] })
        .event(2000, [4], Action::Reboot)
        .run();
    assert_eq!(run.statuses()[1..], ["abort"; 3]);
}

#[test]
fn a_recovered_process_asks_until_it_learns_the_outcome() {
    let asks_in_vain = all_willing(3).event(0, [2], Action::CrashSending { nth: 2, to: vec![] });
    let plan = asks_in_vain.event(5000, [1, 3], Action::Crash).event(6000, [2], Action::Recover);
    assert_eq!(plan.event(15_000, [3], Action::Reboot).run().statuses()[1..], ["commit"; 2]);
}

#[test]
fn three_phase_commit_finishes_when_all_are_back_from_a_total_failure() {
    let plan = all_willing(3).set("message.sendingtime.min=500").event(700, [], Action::Crash);
    assert_eq!(plan.event(9000, [], Action::Reboot).run().statuses(), ["abort"; 3]);
    all_willing(3).passes(2000);
}

#[test]
fn three_phase_commit_finishes_whenever_the_coordinator_crashes() {
    let plan = Plan::peers("three-phase-commit", 5).start(300, [2]);
    assert!(plan.passes(500).runs_with("take over") > 20);
    assert_eq!(plan.set("three-phase-commit.yes_prob=100").run().messages(), 5 * 4);
    assert_eq!(Plan::example("three-phase-commit").run().statuses()[1..], ["commit"; 3]);
}

#[test]
fn the_bully_costs_most_when_the_lowest_starts() {
    let plan = Plan::peers("bully", 6).set("message.sendingtime.min=500").start(0, [1]);
    let run = plan.run();
    assert_eq!((run.received["Election"], run.received["Answer"]), (6 * 5 / 2, 6 * 5 / 2));
    assert_eq!(Plan::example("bully").run().statuses()[1..3], ["follows P3", "leader"]);
}

#[test]
fn late_election_messages_set_off_no_further_elections() {
    let run = Plan::peers("bully", 40).start(0, [1]).run();
    assert_eq!((run.received["Election"], run.received["Coordinator"]), (40 * 39 / 2, 39));
}

#[test]
fn the_bullys_leader_answers_an_election_and_wins_it_again() {
    let run = Plan::peers("bully", 2).start(0, [2]).start(5000, [1]).run();
    assert_eq!((run.received["Answer"], run.received["Coordinator"]), (1, 2));
}

#[test]
fn chang_roberts_has_its_worst_and_best_case() {
    for n in [2, 5, 12] {
        let ring = || Plan::peers("chang-roberts", n).set("sim.settle=20").start(0, []);
        let worst = ring().run();
        assert_eq!((worst.received["Election"], worst.received["Elected"]), (n * (n + 1) / 2, n));
        assert_eq!(
            ring().set("chang-roberts.descending=false").run().received["Election"],
            2 * n - 1
        );
    }
}

#[test]
fn ricart_agrawala_takes_two_messages_for_each_other_process() {
    for n in [2, 3, 8] {
        let run =
            Plan::peers("ricart-agrawala", n).set("sim.settle=40").start(0, []).start(1, []).run();
        assert_eq!(run.tally("enter"), u64::from(2 * n));
        assert_eq!(run.messages(), 2 * n * 2 * (n - 1));
    }
}

#[test]
fn maekawa_asks_only_a_row_and_a_column() {
    let others_in_quorum = 2 * (5 - 1);
    assert_eq!(Plan::peers("maekawa", 25).start(0, [13]).run().messages(), 3 * others_in_quorum);
}

#[test]
fn maekawa_does_not_deadlock_when_all_compete() {
    let plan = Plan::peers("maekawa", 9).start(0, []).start(3000, []);
    assert!(plan.passes(100).runs_with("relinquish") > 50);
}

#[test]
fn the_multicasts_cost_what_the_catalogue_says() {
    assert_eq!(Plan::peers("causal-broadcast", 6).start(0, [1]).run().messages(), 5);
    assert_eq!(Plan::peers("total-order-multicast", 6).start(0, [1]).run().messages(), 6 * 5);
}

#[test]
fn chandy_lamport_sends_one_marker_on_each_channel() {
    for starters in [vec![1], vec![2, 5]] {
        let run = Plan::peers("chandy-lamport", 6).start(0, starters).run();
        assert_eq!((run.received["Marker"], run.tally("record")), (6 * 5, 6));
    }
}

#[test]
fn a_snapshot_counts_the_money_in_transit() {
    let run = Plan::peers("chandy-lamport", 2).start(0, [1]).request(0, 2, "transfer 30").run();
    assert!(run.log.contains(&"snapshot 1: $100 here, $30 in transit".into()), "{:?}", run.log);
}

#[test]
fn a_read_gives_what_was_written() {
    let run = Plan::peers("quorum-register", 5).request(0, 1, "write 7").start(4000, [2]).run();
    assert_eq!(run.statuses()[..2], ["wrote 7", "read 7"]);
    assert_eq!(run.messages(), 2 * 4 * 4);
}

#[test]
fn any_quorums_that_overlap_will_do() {
    for (read, write) in [(1, 3), (3, 1)] {
        let sizes =
            format!("quorum-register.read_quorum={read} quorum-register.write_quorum={write}");
        Plan::example("quorum-register").set(&sizes).passes(200);
    }
}

#[test]
fn swim_gets_round_a_cut_link_and_lets_a_suspect_refute() {
    let group = || Plan::peers("swim", 5).set("sim.seconds=30 sim.settle=30");
    let cut = group().event(0, [], Action::Cut(Pid(1), Pid(2))).run();
    assert!(cut.received["PingReq"] > 0);
    assert_eq!(cut.statuses(), [""; 5]);
    let paused = group().event(1, [2], Action::Crash).event(20_000, [2], Action::Recover).run();
    assert_eq!(paused.statuses(), ["P2 Alive"; 5]);
}

#[test]
fn swim_probes_everybody_once_in_each_pass_and_in_a_new_order() {
    let plan = Plan::peers("swim", 6).set("sim.seconds=60");
    let pings = plan.run().sent.into_iter().filter(|text| text.starts_with("Ping(P1>"));
    let pings: Vec<_> = pings.collect();
    let passes: BTreeSet<_> = pings.chunks_exact(5).collect();
    assert!(passes.len() >= 4, "{passes:?}");
    assert!(passes.iter().all(|pass| BTreeSet::from_iter(*pass).len() == 5), "{passes:?}");
}

#[test]
fn a_chord_lookup_goes_round_a_dead_process_after_one_timeout() {
    for dead in 1..=12 {
        // Two timeouts and the hops: the dead process may be the best choice of two processes.
        let plan = Plan::peers("chord", 12).set("sim.seconds=105 message.sendingtime.max=100");
        let run = plan.event(100_000, [dead], Action::Crash).start(100_001, []).run();
        assert_eq!(run.tally("lookup"), 11, "without P{dead}");
    }
}

#[test]
fn a_chord_lookup_takes_about_half_log_n_hops() {
    let plan = Plan::peers("chord", 128).set("sim.seconds=100 sim.settle=5 sim.vectortime=false");
    let run = plan.start(99_000, []).run();
    let mean = run.tally("hop") as f64 / run.tally("lookup") as f64;
    assert!(run.tally("lookup") == 128 && (2.5..4.5).contains(&mean), "{mean} hops");
}

#[test]
fn more_than_three_generals_for_each_traitor_are_enough() {
    let army = |count, traitors: &str| {
        let traitors = format!("byzantine-generals.traitors={traitors}");
        Plan::peers("byzantine-generals", count).set(&traitors).start(0, [1])
    };
    for (count, traitors) in [(4, "1"), (7, "1,4"), (7, "2,4")] {
        army(count, traitors).passes(60);
    }
    assert_eq!(army(7, "2,4").run().messages(), 6 + 6 * 5 + 6 * 5 * 4);
    let found = army(6, "2,4").search(200, None);
    assert!(matches!(found, Report::Failed(_)), "{found}");
}

#[test]
fn the_lieutenants_of_a_silent_commander_retreat() {
    let army = || Plan::peers("byzantine-generals", 4).set("byzantine-generals.traitors=1");
    let cut_off = army().event(0, [], Action::Partition(vec![vec![Pid(1)]])).start(500, [1]);
    assert_eq!(cut_off.run().statuses()[1..], ["retreat"; 3]);

    let late = army().start(1001, [1]).run();
    assert_eq!((late.messages(), late.tally("retreat")), (0, 3));
    assert!(late.log[0].starts_with("too late"));
    army().set("byzantine-generals.traitors=3").start(1000, [1]).passes(100);
}

#[test]
fn taking_an_assumption_away_gives_the_textbook_counterexample() {
    let example = Plan::example;
    let no_fifo = |name| example(name).set("sim.message.fifo=false");
    let cases = [
        (example("bully"), Faults::PARTITION, "one leader"),
        (example("three-phase-commit"), Faults::PARTITION, "agreement"),
        (example("ricart-agrawala"), Faults::LOSS, "every request served"),
        (example("token-ring"), Faults::DUPLICATE, "at most one inside"),
        (no_fifo("total-order-multicast"), Faults::DELAY, "total order"),
        (
            example("quorum-register").set("quorum-register.read_quorum=1"),
            Faults::PARTITION,
            "linearizable",
        ),
        (
            example("byzantine-generals").set("sim.process.num=3"),
            Faults::empty(),
            "a loyal commander is obeyed",
        ),
    ];
    for (plan, faults, property) in cases {
        let found = plan.breaks(faults, property);
        assert!(found.faults.len() <= 3, "{found}");
    }
}

#[test]
fn a_transfer_that_overtakes_a_marker_spoils_the_snapshot() {
    let late_marker = Action::Delay { from: Pid(1), nth: 1, to: Pid(2), by: 3000 };
    let plan = Plan::peers("chandy-lamport", 2).set("sim.message.fifo=false");
    let plan = plan.event(0, [], late_marker).start(1, [1]).request(2, 1, "transfer 10");
    let reasons = [
        "the cut is consistent: in snapshot 1, P2 has received a transfer that P1 has not yet sent",
        "the money adds up: in snapshot 1, the bank has $210, not $200",
    ];
    assert_eq!(plan.violations(), reasons);
}

#[test]
fn a_wrong_argument_is_told_in_the_log() {
    for (name, request, told) in [
        ("chord", "lookup 32", "a key is 0 to 31, not `32`"),
        ("quorum-register", "write tea", "can write a whole number, not `tea`"),
        ("chandy-lamport", "transfer 101", "can transfer 0 to 100, not `101`"),
    ] {
        assert_eq!(Plan::peers(name, 3).request(0, 1, request).run().log, [told]);
    }
}

/// Names the faults, or those that are missing if they are fewer.
fn in_words(faults: Faults) -> String {
    let list = |faults: Faults| faults.to_string().replace(',', ", ");
    match faults {
        _ if faults.is_all() => "all faults".into(),
        _ if (!faults).iter().count() < faults.iter().count() => {
            format!("all but {}", list(!faults))
        }
        _ => list(faults),
    }
}

/// The lines that a protocol's entry must have: its variables, requests and properties.
fn declared(protocol: &Definition) -> Vec<String> {
    let variables = protocol.variables.iter().map(|var| {
        let default = format!("{} {}", var.default, var.unit.replace("PID", ""));
        format!("- **Variable** `{}` = {}. {}.", var.key, default.trim(), var.description)
    });
    let requests = protocol.requests.iter();
    let requests = requests.map(|it| format!("- **Request** `{}`. {}.", it.name, it.description));

    let activate = Action::Activate(protocol.name.clone(), protocol.starter);
    let events = vec![Event::new(When::Global(0), [], activate)];
    let mut scenario = Scenario { events: events.into(), ..Scenario::default() };
    scenario.assign("sim.rounds=true", &registry()).unwrap();
    let claims = Simulation::new(&Setup::new(scenario, &registry()).unwrap()).unwrap().claims();
    let alike = claims.chunk_by(|a, b| (a.is_final, a.faults) == (b.is_final, b.faults));
    let claims = alike.map(|claims| {
        let when = if claims[0].is_final { "Finally" } else { "Always" };
        let names: String = claims.iter().map(|claim| format!("*{}*, ", claim.property)).collect();
        format!("- **{when}** {names}under {}.", in_words(claims[0].faults))
    });
    variables.chain(requests).chain(claims).collect()
}

#[test]
fn the_catalogue_lists_what_each_protocol_declares() {
    // The introduction and the proofs come first.
    let mut entries = CATALOGUE.split("\n## ").skip(2);
    for protocol in registry().iter() {
        let entry = entries.next().unwrap_or_default();
        assert_eq!(entry.lines().next(), Some(protocol.name.as_str()));
        let kinds = ["**Variable**", "**Request**", "**Always**", "**Finally**"];
        let lines = entry.lines().filter(|line| kinds.iter().any(|kind| line.contains(kind)));
        assert_eq!(lines.collect::<Vec<_>>(), declared(protocol));
        let needs = entry.split("**").skip_while(|text| *text != "Needs:").nth(1).unwrap_or("");
        for (name, need) in Needs::all().iter_names() {
            let is_told = needs.to_uppercase().contains(name);
            assert_eq!(is_told, protocol.needs.contains(need), "{}: {name}", protocol.name);
        }
    }
    assert_eq!(entries.next(), None);
}

#[test]
fn each_command_in_the_catalogue_breaks_its_protocol() {
    let commands: Vec<_> = CATALOGUE.split("**Break it:** `lanesim ").skip(1).collect();
    assert!(commands.len() >= WORK.len());
    for (command, _) in commands.iter().map(|rest| rest.split_once('`').unwrap()) {
        let ran = lanesim(&command.split(' ').collect::<Vec<_>>());
        assert_eq!(ran.status, 1, "{command}: {ran:?}");
    }
}

#[test]
fn causal_broadcast_refuses_vectors_that_would_fill_the_memory() {
    let many = "--set=sim.process.num=10000";
    let ran = lanesim(&["run", "causal-broadcast", many, "--format=summary"]);
    assert_eq!(ran.status, 2);
    assert!(ran.err.contains("the vectors of 10000 processes need 762 MiB"), "{}", ran.err);
}
