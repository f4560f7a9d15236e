//! Waves, trees and routes on random graphs, judged apart from the protocols' own properties.

use std::collections::BTreeMap;

use itertools::Itertools;
use lanesim::lanes::{Action, Dice, Edge, Pid, Simulation, Time, Weight};
use lanesim::value::Value;

use super::{Plan, messages, statuses};

/// A connected graph on the PIDs 1 to `n`: from a tree to a dense one, with weights that tie or not.
pub struct Sample {
    pub n: u32,
    pub weights: BTreeMap<(u32, u32), u32>,
    pub dice: Dice,
    seed: u64,
}

impl Sample {
    pub fn new(seed: u64, most: i64) -> Self {
        let mut dice = Dice::new(seed);
        let mut pids = (1..=dice.within(2..=most) as u32).collect_vec();
        dice.shuffle(&mut pids);
        let (n, heaviest) = (pids.len(), [1, 3, 1000][dice.below(3)]);
        let mut ends = (1..n).map(|place| (place, dice.below(place))).collect_vec();
        ends.extend((0..n * [0, 1, 4][seed as usize % 3]).map(|_| (dice.below(n), dice.below(n))));
        let ends = ends.into_iter().filter(|(a, b)| a != b).map(|(a, b)| (pids[a], pids[b]));
        let weights = ends.map(|(a, b)| ((a.min(b), a.max(b)), dice.within(1..=heaviest) as u32));
        Self { n: n as u32, weights: weights.collect(), dice, seed }
    }

    pub fn m(&self) -> u64 {
        self.weights.len() as u64
    }

    pub fn any_pid(&mut self) -> u32 {
        self.dice.within(1..=self.n.into()) as u32
    }

    pub fn plan(&self, name: &'static str) -> Plan {
        let mut plan =
            Plan::peers(name, self.n).set("message.sendingtime.min=1 sim.vectortime=false");
        let edge = |(&(a, b), &weight): (&(u32, u32), &u32)| Edge {
            ends: (Pid(a), Pid(b)),
            link: Weight::from(weight).into(),
        };
        plan.scenario.edges = self.weights.iter().map(edge).collect();
        plan.scenario.seed = self.seed;
        plan
    }

    /// Kruskal's algorithm: those of `links` that close no cycle when taken in this order.
    fn forest(&self, links: impl IntoIterator<Item = (u32, u32)>) -> Vec<(u32, u32)> {
        let mut part = (0..=self.n).collect_vec();
        let joins = |&(a, b): &(u32, u32)| {
            let (from, to) = (part[a as usize], part[b as usize]);
            part.iter_mut().filter(|it| **it == from).for_each(|it| *it = to);
            from != to
        };
        links.into_iter().filter(joins).sorted().collect()
    }

    fn assert_spanned(&self, run: &Simulation) {
        let marked = marked(run);
        assert_eq!(marked.len() as u32, self.n - 1);
        assert_eq!(self.forest(marked.clone()), marked);
    }

    /// Floyd and Warshall's distances, by PID.
    fn distances(&self) -> BTreeMap<(u32, u32), u32> {
        let both_ways = self.weights.iter().flat_map(|(&(a, b), &w)| [((a, b), w), ((b, a), w)]);
        let mut known: BTreeMap<_, _> =
            both_ways.chain((1..=self.n).map(|a| ((a, a), 0))).collect();
        for (via, a, b) in itertools::iproduct!(1..=self.n, 1..=self.n, 1..=self.n) {
            if let (Some(&first), Some(&second)) = (known.get(&(a, via)), known.get(&(via, b))) {
                let best = known.entry((a, b)).or_insert(u32::MAX);
                *best = (first + second).min(*best);
            }
        }
        known
    }
}

fn marked(run: &Simulation) -> Vec<(u32, u32)> {
    run.marked().into_iter().map(|(a, b)| (a.0, b.0)).collect()
}

#[test]
fn echo_sends_two_messages_on_each_link_and_marks_a_spanning_tree() {
    for mut graph in (0..300).map(|seed| Sample::new(seed, 40)) {
        let initiator = graph.any_pid();
        let run = graph.plan("echo").set("sim.settle=100").start(0, [initiator]).finish();
        assert_eq!(messages(&run), 2 * graph.m());
        assert_eq!(statuses(&run)[initiator as usize - 1], format!("counted {}", graph.n));
        graph.assert_spanned(&run);
    }
}

#[test]
fn of_several_waves_one_is_left() {
    for mut graph in (0..100).map(|seed| Sample::new(seed, 25)) {
        for (name, values) in [
            ("echo", "sim.settle=100"),
            ("depth-first", "sim.settle=300"),
            ("depth-first", "sim.settle=300 depth-first.notify=true"),
        ] {
            let plan = graph.plan(name);
            let start = |plan: Plan, at| plan.start(at, [graph.any_pid()]);
            let run = [0, 0, 300, 900].into_iter().fold(plan, start);
            let run = run.set(values).finish();
            assert_eq!(run.summary().tallies["decide"], 1);
            graph.assert_spanned(&run);
        }
    }
}

#[test]
fn the_token_marks_the_tree_of_a_sequential_depth_first_search() {
    fn search(graph: &Sample, at: u32, visited: &mut Vec<u32>, tree: &mut Vec<(u32, u32)>) {
        visited.push(at);
        for next in 1..=graph.n {
            let link = (at.min(next), at.max(next));
            if graph.weights.contains_key(&link) && !visited.contains(&next) {
                tree.push(link);
                search(graph, next, visited, tree);
            }
        }
    }
    for mut graph in (0..200).map(|seed| Sample::new(seed, 25)) {
        let (root, mut tree) = (graph.any_pid(), Vec::new());
        search(&graph, root, &mut Vec::new(), &mut tree);
        tree.sort();
        let plan = graph.plan("depth-first").set("sim.settle=300").start(0, [root]);
        let run = plan.finish();
        assert_eq!((messages(&run), &marked(&run)), (2 * graph.m(), &tree));
        let run = plan.set("depth-first.notify=true").finish();
        assert_eq!((messages(&run), &marked(&run)), (4 * graph.m(), &tree));
        assert!(run.last_event() <= Time(500 * (4 * i64::from(graph.n) - 2)));
    }
}

#[test]
fn ghs_marks_the_minimum_spanning_tree_within_its_bound() {
    for mut graph in (0..400).map(|seed| Sample::new(seed, 40)) {
        // One node, a few at different times, or all.
        let mut plan = graph.plan("ghs").set("sim.settle=600").start(0, [graph.any_pid()]);
        plan = match graph.dice.below(3) {
            0 => plan,
            1 => plan.start(400, [graph.any_pid()]).start(2000, [graph.any_pid()]),
            _ => plan.start(0, []),
        };
        let run = plan.finish();
        let lightest_first = graph.weights.keys().copied().sorted_by_key(|it| graph.weights[it]);
        assert_eq!(marked(&run), graph.forest(lightest_first));
        let (n, m) = (f64::from(graph.n), graph.m() as f64);
        assert!(messages(&run) as f64 <= 5.0 * n * n.log2() + 2.0 * m);
        assert_eq!(run.summary().tallies["halt"], 2);
    }
}

#[test]
fn the_statuses_of_ghs_tell_its_fragments_apart() {
    let run = Plan::example("ghs").set("sim.seconds=3").finish();
    let statuses = statuses(&run);
    let fragments = statuses.iter().filter_map(|it| it.strip_suffix(" ?")).counts();
    assert_eq!(fragments, [("L2_1-5", 4), ("L2_4-8", 3), ("L2_10-11", 2)].into(), "{statuses:?}");
    assert_eq!(statuses[6], "L1_7-8");
}

#[test]
fn dijkstra_scholten_signals_each_message_and_leaves_no_mark() {
    for graph in (0..200).map(|seed| Sample::new(seed, 20)) {
        let plan = graph.plan("dijkstra-scholten").set("dijkstra-scholten.jobs=40 sim.settle=100");
        let run = plan.start(0, [1]).start(3000, [1]).finish();
        assert_eq!(run.messages()["Work"], run.messages()["Signal"]);
        assert_eq!((statuses(&run)[0].as_str(), run.marked()), ("terminated", vec![]));
    }
}

/// The distances in all routing tables, by process and destination.
fn routes(run: &Simulation) -> BTreeMap<(u32, u32), u32> {
    let mut distances = BTreeMap::new();
    for process in run.processes() {
        let Some(state) = process.protocols().next().map(|it| it.state.value()) else { continue };
        let Some(Value::Map(routes)) = state.field("routes") else { panic!("{state}") };
        for (destination, route) in routes {
            let Value::Pid(destination) = destination else { panic!("{state}") };
            let distance = route.to_string().split([' ', '/']).next().unwrap().parse().ok();
            distances.extend(distance.map(|it| ((process.clocks.pid.0, *destination), it)));
        }
    }
    distances
}

/// With the defaults in place of the example's values.
fn routers(graph: &Sample) -> Plan {
    let mut plan = graph.plan("distance-vector");
    plan.scenario.prefs.retain(|key, _| !key.starts_with("distance-vector"));
    plan
}

#[test]
fn routes_are_the_shortest_paths() {
    for graph in (0..200).map(|seed| Sample::new(seed, 12)) {
        let run = routers(&graph).set("sim.seconds=12 sim.settle=1").finish();
        assert_eq!(routes(&run), graph.distances());
    }
}

#[test]
fn routes_go_round_a_cut_link_with_any_remedies() {
    for mut graph in (0..100).map(|seed| Sample::new(seed, 7)) {
        let mut plan = routers(&graph).set("sim.seconds=200");
        for flag in ["split_horizon", "poisoned_reverse", "triggered"] {
            plan = plan.set(&format!("distance-vector.{flag}={}", graph.dice.chance(50.0)));
        }
        plan = plan.set(&format!("distance-vector.hold_down={}", graph.dice.below(3)));
        let &(a, b) = graph.dice.pick(&graph.weights.keys().copied().collect_vec()).unwrap();
        graph.weights.remove(&(a, b));
        let cut = |plan: Plan, (a, b)| plan.event(30_000, [], Action::Cut(Pid(a), Pid(b)));
        let run = [(a, b), (b, a)].into_iter().fold(plan, cut).finish();
        assert_eq!(routes(&run), graph.distances());
    }
}

#[test]
fn routes_take_any_weight_but_a_negative_one() {
    let triangle = |weights: [f64; 3]| {
        let mut plan = Plan::peers("distance-vector", 3).set("sim.settle=10");
        let link = |weight| Weight::new(weight).unwrap().into();
        let edge = |((a, b), weight)| Edge { ends: (Pid(a), Pid(b)), link: link(weight) };
        plan.scenario.edges = [(1, 2), (2, 3), (1, 3)].into_iter().zip(weights).map(edge).collect();
        plan
    };
    assert_eq!(statuses(&triangle([0.25, 0.0, 0.5]).finish())[1..], ["0.25 via P1", "0.25 via P2"]);
    let halt = Simulation::new(&triangle([1.0, -1.0, 1.0]).setup()).unwrap().run().unwrap_err();
    assert!(halt.to_string().contains("the negative weight of its link to P3"), "{halt}");
}

/// The longest route that any process holds at any time, if the example's link never heals.
fn counts_to(mut plan: Plan) -> u32 {
    plan.scenario.events.retain(|event| event.action != Action::Heal);
    let mut run = Simulation::new(&plan.set("sim.seconds=60").setup()).unwrap();
    let mut longest = 0;
    while !run.is_over() {
        run.advance(Time::NEVER, 1).unwrap();
        longest = routes(&run).into_values().fold(longest, u32::max);
    }
    assert_eq!(statuses(&run)[1..], ["no route"; 3]);
    longest
}

#[test]
fn the_example_counts_to_infinity_and_each_remedy_has_its_limit() {
    let line = |values| Plan::example("distance-vector").set(values);
    assert_eq!(counts_to(line("distance-vector.split_horizon=false")), 15);
    assert_eq!(counts_to(line("distance-vector.infinity=6")), 5);
    assert_eq!(counts_to(line("distance-vector.split_horizon=true")), 3);
    assert_eq!(counts_to(line("distance-vector.poisoned_reverse=true")), 3);
    assert_eq!(counts_to(line("distance-vector.hold_down=3")), 3);

    // P2, P3 and P4 form a loop, and the bad news is slow to reach P4.
    let triangle = |values| {
        let mut plan = line(values).set("sim.topology=complete");
        let edge = |(a, b)| Edge { ends: (Pid(a), Pid(b)), link: Weight::ONE.into() };
        plan.scenario.edges = [(1, 2), (2, 3), (2, 4), (3, 4)].into_iter().map(edge).collect();
        plan.scenario.edges[2].link.delay = Some((1200, 1200));
        plan
    };
    assert_eq!(counts_to(triangle("distance-vector.poisoned_reverse=true")), 15);
    assert!(counts_to(triangle("distance-vector.hold_down=4")) <= 3);
}
