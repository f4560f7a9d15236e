//! The event engine's errors, its differences from PeerSim, and what it shows of a run.

use lanesim::cycles::*;

use super::{events, experiment, folder_with, parse, series};
use crate::common::lanesim_in;

/// It has fifteen lines, so that an added one is line 16.
const MESSAGES: &str = "\
network.size 50
simulation.endtime 1000
protocol.all OracleIdleProtocol
protocol.wire UniformRandomTransport
protocol.wire.mindelay 5
protocol.avg AverageED
protocol.avg.linkable all
protocol.avg.transport wire
protocol.avg.step 100
init.ticks CDScheduler
init.ticks.protocol avg
init.ticks.randstart
control.out AverageObserver
control.out.protocol avg
control.out.step 250
";

#[test]
fn an_error_names_the_line_and_the_cause() {
    let lossy = "protocol.wire UnreliableTransport\nprotocol.wire.drop 0\nprotocol.wire.transport";
    let routers =
        "protocol.wire E2ETransport\ninit.r UniformRouterAssignment\ninit.r.protocol wire";
    let controls: String =
        (0..256).map(|n| format!("control.{n} Shuffle\ncontrol.{n}.at 1\n")).collect();
    let protocols: String = (0..128).map(|n| format!("protocol.{n} IdleProtocol\n")).collect();
    let cases = [
        ("simulation.endtime -1", "16: simulation.endtime: must be at least 0"),
        ("simulation.endtime 2^55", "16: simulation.endtime: must be below 2^55"),
        ("simulation.logtime 0", "16: simulation.logtime: must be at least 1"),
        ("simulation.timebits 31", "16: simulation.timebits: must be 8 to 30"),
        ("simulation.timebits 9\n.pbits 9", "16: simulation.timebits: cannot be combined"),
        ("simulation.eventqueue my.Queue", "16: simulation.eventqueue: must be one of Heap"),
        ("control.s Shuffle", "16: control.s.step: is missing (the event engine needs"),
        (
            "protocol.b AverageFunction\nprotocol.b.linkable all\ninit.ticks.protocol b",
            "16: protocol.b.step: is missing",
        ),
        ("init.ticks.protocol all", "16: init.ticks.protocol: `protocol.all` takes no turns"),
        (
            "protocol.avg.transport all",
            "16: protocol.avg.transport: the protocol `all` is not a transport",
        ),
        (&format!("{lossy} wire"), "18: protocol.wire.transport: the transports form a circle"),
        (&format!("{lossy} all\nprotocol.wire.drop 10"), "19: protocol.wire.drop: must be 0 to 1"),
        ("protocol.wire.maxdelay 4", "16: protocol.wire.maxdelay: must be at least `mindelay`"),
        (
            "protocol.wire.mindelay -1",
            "6: protocol.avg: an event cannot have the negative delay -1",
        ),
        ("control.p FullNextCycle\ncontrol.p.at 3", "16: control.p: needs `simulation.cycles`"),
        (
            "init.m MethodInvoker\ninit.m.method onKil",
            "17: init.m.method: there is no method `onKil`; did",
        ),
        (routers, "17: init.r: there are no routers"),
        (&controls, "13: control.out: there are more than 256 controls"),
        (&protocols, "10: init.ticks: only the first 128 protocols"),
    ];
    for (added, expected) in cases {
        let error = events(&format!("{MESSAGES}{added}")).unwrap_err().to_string();
        assert!(error.starts_with(&format!("a.cfg:{expected}")), "{added}\n{error}");
    }
}

#[test]
fn what_peersim_drops_silently_gets_one_warning() {
    for (added, cause) in
        [("control.out.from -1", "never runs"), ("simulation.cycles 300", "dropped")]
    {
        let mut events = events(&format!("{MESSAGES}{added}")).unwrap();
        events.retain(|event| matches!(event, Event::Warning(_)));
        assert!(matches!(&events[..], [Event::Warning(it)] if it.contains(cause)), "{events:?}");
    }
}

#[test]
fn a_protocol_without_ticks_gets_a_warning() {
    assert!(experiment(MESSAGES).unwrap().warnings().is_empty());
    let warnings = experiment(&format!("{MESSAGES}include.init")).unwrap().warnings();
    assert!(warnings[0].starts_with("a.cfg:6: protocol.avg: never takes a turn"), "{warnings:?}");
}

#[test]
fn newcomers_without_ticks_get_a_warning() {
    let warnings = |added: &str| {
        let churn = "control.c DynamicNetwork\ncontrol.c.step 9\ncontrol.c.add";
        experiment(&format!("{MESSAGES}{churn} {added}")).unwrap().warnings()
    };
    assert!(warnings("2")[0].starts_with("a.cfg:16: control.c: its newcomers never take a turn"));
    assert_eq!(warnings("-2\ncontrol.c.substitute"), warnings("2"));
    assert!(warnings("-2").is_empty());
    assert!(warnings("2\ncontrol.c.init.t CDScheduler\ncontrol.c.init.t.protocol avg").is_empty());
}

#[test]
fn only_events_of_one_time_count_against_its_limit() {
    let run =
        |most| events(&format!("{MESSAGES}protocol.wire.mindelay 0\nsim.limit.instant {most}"));
    let error = run(1).unwrap_err().to_string();
    assert!(error.contains("more than 1 events without a delay at time"), "{error}");
    run(20).unwrap();
}

#[test]
fn figures_and_snapshots_carry_the_time() {
    let (mut snapshots, mut records) = (Vec::new(), Vec::new());
    for event in experiment(&format!("{MESSAGES}control.out.FINAL")).unwrap().watch(4) {
        match event.unwrap() {
            Event::Cycle(now) => snapshots.extend(now.histogram.map(|_| now.cycle)),
            Event::Record(record) if record.statistic == "n" => records.push(record.cycle),
            _ => {}
        }
    }
    assert_eq!(records, [0, 250, 500, 750, 1000]);
    assert!(snapshots.iter().copied().eq((0..=1000).step_by(10)), "{snapshots:?}");
}

#[test]
fn run_notes_its_progress_and_sweep_takes_events() {
    let folder = folder_with(&format!("{MESSAGES}simulation.logtime 400\nrandom.seed 1"));
    let ran = lanesim_in(folder.path(), &["run", "a.cfg"]);
    assert_eq!(ran.err, "note: time 400 of 1000\nnote: time 800 of 1000\n");
    let swept = lanesim_in(folder.path(), &["sweep", "a.cfg", "--vary", "network.size=7,8"]);
    assert!(swept.out.contains(",750,control.out,n,8\n"), "{}", swept.out);
}

#[test]
fn memory_is_observed() {
    let bytes = series(&format!("{MESSAGES}control.m MemoryObserver\ncontrol.m.at 0"), "bytes");
    assert!((1e6..1e11).contains(&bytes[0]));
}

/// Sends itself a long-lived note that names a random node, and checks that the name still holds.
struct Notes<const TELLS: bool>(Inbox<(Node, u64)>);

impl<const TELLS: bool> Protocol for Notes<TELLS> {
    fn step(&mut self, node: Node, sim: &mut Sim) -> Result {
        let other = *sim.rng.pick(sim.network.nodes()).unwrap();
        sim.record("slot", node.slot() as f64);
        sim.schedule(40, node, self.0, (other, sim.network.id(other)))
    }
}

impl<const TELLS: bool> EventProtocol for Notes<TELLS> {
    type Message = (Node, u64);

    fn receive(&mut self, _: Node, (other, id): (Node, u64), sim: &mut Sim) -> Result {
        assert_eq!(sim.network.id(other), id);
        Ok(())
    }

    fn nodes_in(&(other, _): &(Node, u64)) -> Option<Vec<Node>> {
        TELLS.then(|| vec![other])
    }
}

#[test]
fn a_dead_node_is_forgotten_only_when_no_message_can_name_it() {
    let mut registry = Registry::stock();
    registry.event_protocol("Telling", "", |p| Notes::<true>(p.own_inbox()));
    registry.event_protocol("Silent", "", |p| Notes::<false>(p.own_inbox()));
    registry.protocol("Deaf", "", |p| Notes::<false>(p.own_inbox()));
    let highest_slot = |class| {
        let text = format!(
            "network.size 50\nsimulation.endtime 2000\nprotocol.n {class}\nprotocol.n.step 10\n\
            control.c DynamicNetwork\n{{\nadd 10\nsubstitute\nstep 10\n\
            init.0 CDScheduler\ninit.0.protocol n\n}}"
        );
        let slot = |event: Result<Event>| match event.unwrap() {
            Event::Record(record) => record.value as usize,
            _ => 0,
        };
        Experiment::new(parse(text)?, &registry).map(|it| it.run().map(slot).max().unwrap())
    };
    assert!(highest_slot("Telling").unwrap() < 300 && highest_slot("Silent").unwrap() > 2000);
    assert!(
        highest_slot("Deaf").unwrap_err().to_string().ends_with("does not receive these messages")
    );
}
