//! Theory, the deliberate differences from PeerSim, and how a run is sliced.

use std::f64::consts::E;

use lanesim::cycles::{Control, Event, Experiment, Registry, Result, Sim};

use super::{AVERAGE, OBSERVER, events, experiment, parse, series};

/// The mean factor by which a cycle shrinks the variance on a complete graph.
fn convergence(added: &str) -> f64 {
    let complete = "protocol.net OracleIdleProtocol\ninclude.init values\nnetwork.size 20000";
    let variances = series(
        &format!("{AVERAGE}{OBSERVER}{complete}\nsimulation.cycles 11\n{added}"),
        "variance",
    );
    (variances[10] / variances[0]).powf(0.1)
}

// Jelasity, Montresor and Babaoglu, "Gossip-based aggregation in large dynamic networks", 2005.
#[test]
fn averaging_converges_as_theory_says() {
    let in_turn = convergence("control.shuffle Shuffle");
    assert!((in_turn - 1.0 / (2.0 * E.sqrt())).abs() < 0.005, "{in_turn}");
    let at_random =
        convergence("simulation.nodefaultcycle\ncontrol.z FullNextCycle\ncontrol.z.getpair");
    assert!((at_random - 1.0 / E).abs() < 0.01, "{at_random}");
}

#[test]
fn the_recorded_variance_keeps_falling_after_peersims_has_cancelled() {
    let text =
        format!("{AVERAGE}{OBSERVER}init.values.min 99\ninit.net.k 30\nsimulation.cycles 40");
    let variances = series(&text, "variance");
    assert!(variances.windows(2).all(|pair| (0.1..0.7).contains(&(pair[1] / pair[0]))));
    assert!(variances[39] < 1e-18);
}

#[test]
fn a_newcomer_gets_a_value_above_min() {
    let churn = "control.c DynamicNetwork\n{\nadd 100\nsubstitute\ninit.0 UniformDistribution\n\
        {\nprotocol avg\nmin 50\nmax 51\n}\n}";
    assert!(series(&format!("{AVERAGE}{OBSERVER}{churn}"), "min").iter().all(|&min| min >= 50.0));
}

#[test]
fn each_experiment_balances_to_its_own_mean() {
    let text = format!("{AVERAGE}protocol.avg AvgBalance\nsimulation.experiments 2");
    let is_mean = |event: &Event| matches!(event, Event::Line(line) if line.starts_with("AVG"));
    let means: Vec<_> = events(&text).unwrap().into_iter().filter(is_mean).collect();
    assert!(means.len() == 2 && means[0] != means[1], "{means:?}");
}

#[test]
fn each_report_sees_the_graph_as_it_is() {
    let report = |name| format!("control.{name} DegreeStats\n{{\nprotocol net\nundir\n}}\n");
    let text = format!("{AVERAGE}{}control.b Shuffle\n{}", report("a"), report("c"));
    let highest = series(&text, "max");
    assert!(highest.len() == 6 && highest.iter().all(|&degree| degree == highest[0]));
}

/// Records the highest slot in use, which is what the per-node arrays must reach.
struct HighestSlot;

impl Control for HighestSlot {
    async fn run(&mut self, sim: &mut Sim) -> Result {
        let network = &sim.network;
        for (index, &node) in network.nodes().iter().enumerate() {
            assert_eq!(
                (network.find(network.id(node)), network.index(node)),
                (Some(node), Some(index))
            );
        }
        let highest = network.nodes().iter().map(|node| node.slot()).max().unwrap();
        sim.record("slot", highest as f64);
        Ok(())
    }
}

#[test]
fn endless_churn_does_not_leak_dead_nodes() {
    let mut registry = Registry::stock();
    registry.control("test.HighestSlot", "", |_| HighestSlot);
    let churn = "simulation.cycles 1000\ncontrol.slot HighestSlot\ncontrol.c DynamicNetwork\n\
        {\nadd 0.2\nsubstitute\ninit.0 RandNI\n{\nprotocol net\nk 5\n}\n}";
    let experiment =
        Experiment::new(parse(format!("{AVERAGE}{churn}")).unwrap(), &registry).unwrap();
    let slots = experiment.run().filter_map(|event| match event.unwrap() {
        Event::Record(record) => Some(record.value as usize),
        _ => None,
    });
    assert!(slots.max().unwrap() < 500, "of the 20,100 nodes that ever lived");
}

#[test]
fn every_long_job_pauses_part_way() {
    let pauses = |added: &str| {
        let text = format!(
            "{AVERAGE}network.size 20000\nsimulation.cycles 1\nsimulation.nodefaultcycle\n{added}"
        );
        events(&text).unwrap().iter().filter(|event| **event == Event::Busy).count()
    };
    let setting_up = pauses("");
    assert!(setting_up > 50);
    for job in [
        "Shuffle",
        "FullNextCycle",
        "VectorObserver\ncontrol.x.protocol avg",
        "ConnectivityObserver\ncontrol.x.protocol net",
    ] {
        assert!(pauses(&format!("control.x {job}")) >= setting_up + 8, "{job}");
    }
}

#[test]
fn a_watched_run_has_a_snapshot_between_cycles() {
    let run = experiment(&format!("{AVERAGE}{OBSERVER}")).unwrap().watch(10);
    let mut cycles = Vec::new();
    for event in run {
        match event.unwrap() {
            Event::Cycle(snapshot) => {
                let histogram = snapshot.histogram.unwrap();
                assert_eq!(
                    (histogram.name.as_str(), histogram.counts.iter().sum()),
                    ("avg.value", 100u32)
                );
                cycles.push(snapshot.cycle);
            }
            Event::Record(record) => assert_eq!(Some(&record.cycle), cycles.last()),
            _ => {}
        }
    }
    assert_eq!(cycles, [0, 1, 2, 3]);
}
