//! The search finds every bug that the built-in protocols are tested with.

use std::sync::Arc;

use super::*;
use crate::graph::{Link, Weight};
use crate::lanes::{
    Action, Actions, Call, Case, Definition, Description, Edge, Erased, Event, Finding, Input,
    Needs, Pid, Saved, Stepper, When,
};
use crate::protocols::registry;
use crate::protocols::tests::{Bug, bugs_of};
use crate::value::{Data, Value};

/// A protocol whose state is damaged after each handler.
struct Mutant(Box<dyn Stepper>, Bug);

impl Stepper for Mutant {
    fn handle(&mut self, call: Call, input: Input<&dyn Data, &dyn Data>, out: &mut Actions) {
        let (pid, index) = (call.process.pid, call.process.index);
        // This property can see only a change to what it has seen.
        let is_late = self.1.property == "leader append-only";
        is_late.then(|| (self.1.damage)(pid, self.0.typed().state(index)));
        self.0.handle(call, input, out);
        (!is_late).then(|| (self.1.damage)(pid, self.0.typed().state(index)));
    }

    fn load(&mut self, index: usize, saved: &Saved) -> bool {
        self.0.load(index, saved)
    }

    fn typed(&mut self) -> &mut dyn Erased {
        self.0.typed()
    }

    fn describe(&mut self, index: usize, out: &mut Description) -> Result<(), String> {
        self.0.describe(index, out)
    }

    fn save(&mut self, index: usize) -> Saved {
        self.0.save(index)
    }

    fn value(&mut self, index: usize, saved: &Saved) -> Value {
        self.0.value(index, saved)
    }

    fn save_memory(&mut self, out: &mut Description) -> Result<Saved, String> {
        self.0.save_memory(out)
    }

    fn test(&mut self, case: &Case) -> Result<Finding, String> {
        self.0.test(case)
    }
}

fn mutant(sound: &Definition, nth: usize) -> Definition {
    let (name, make) = (sound.name.clone(), Arc::clone(sound.make_stepper.as_ref().unwrap()));
    sound.clone().stepped_by(move |prefs, system, index| {
        Ok(Box::new(Mutant(make(prefs, system, index)?, bugs_of(&name).remove(nth))))
    })
}

/// Each with what is in the way. The first two protocols are safe only by the clock. The other two
/// bugs break a final property, and no run ends that has them.
const OUT_OF_REACH: [(&str, usize, &str); 5] = [
    ("bully", 0, "reads a physical clock"),
    ("byzantine-generals", 0, "the sound protocol fails as soon"),
    ("byzantine-generals", 1, "the sound protocol fails as soon"),
    ("distance-vector", 0, "max-timers"),
    ("pbft", 2, "is_out_of_memory: true"),
];

/// A small system in which a bug can show: variables and edges, and who starts or requests what.
fn system_for(protocol: &str, nth: usize) -> (&'static str, &'static str) {
    match (protocol, nth) {
        ("one-phase-commit" | "2pc" | "three-phase-commit", _) => ("sim.process.num=4", "1"),
        ("total-order-multicast", _) => ("sim.process.num=2", "1;1;2"),
        ("hirschberg-sinclair", 0) => ("1-3 3-2 2-4 4-1", "3;4"),
        ("chandy-lamport", _) => ("", "1;2 transfer 5"),
        ("depth-first", 0) => ("1-2 1-3", "1"),
        ("depth-first", _) => ("1-2 2-3 2-4 1-4", "1"),
        ("ghs", 0) => ("1-2 2-3 4-5 3-4 1-5", "1"),
        ("dijkstra-scholten", 1) => ("dijkstra-scholten.jobs=2", "1"),
        ("luby-mis", _) => ("luby-mis.range=3 sim.topology=line", "1"),
        ("cole-vishkin", _) => {
            ("sim.process.num=40 sim.topology=ring sim.topology.shuffle=true sim.settle=1", "1")
        }
        ("raft", 0) => ("", ""),
        ("raft", 1 | 3) => ("sim.process.num=1", "1;1;1"),
        ("quorum-register", _) => ("sim.process.num=2", "1 write 5;2"),
        ("or-set", 1) => ("sim.topology=line", "1 add a"),
        ("or-set", _) => ("sim.process.num=2", "1 add a;2 add a;2 remove a"),
        ("pbft", 1) => ("sim.process.num=4 pbft.faulty=4 pbft.lie_prob=100", "1"),
        ("pbft", 2) => ("sim.process.num=4 pbft.faulty=1", "2"),
        ("pbft", _) => ("sim.process.num=4 pbft.faulty=1", "2;3"),
        _ => ("", "1;2"),
    }
}

fn scenario_for(protocol: &Definition, nth: usize) -> Scenario {
    let (mut scenario, (values, requests)) = (Scenario::default(), system_for(&protocol.name, nth));
    let pid = |number: &str| Pid(number.parse().unwrap());
    let timing = if protocol.needs.contains(Needs::ROUNDS) {
        "sim.rounds=true"
    } else {
        "sim.message.fifo=true"
    };
    for (value, weight) in values.split_whitespace().chain([timing]).zip(1..) {
        match value.split_once('-').filter(|_| !value.contains('=')) {
            Some((a, b)) => {
                let link = Link { weight: Weight::new(weight.into()).unwrap(), ..Link::PLAIN };
                scenario.edges.push(Edge { ends: (pid(a), pid(b)), link })
            }
            None => scenario.assign(value, &registry()).unwrap(),
        }
    }
    let name = || protocol.name.clone();
    let activate = |role: &_| Event::new(When::Global(0), [], Action::Activate(name(), *role));
    scenario.events = protocol.roles.iter().map(activate).collect();
    for request in requests.split_terminator(';') {
        let (on, action) = match request.split_once(' ') {
            Some((on, text)) => (on, Action::Request(name(), text.into())),
            None => (request, Action::Start(name())),
        };
        scenario.events.push(Event::new(When::Global(0), [pid(on)], action));
    }
    scenario
}

/// How many steps it takes to break the property of the `nth` bug, or why `depth` steps do not.
fn steps_to_break(protocol: Definition, nth: usize, depth: Option<u32>) -> Result<u32, String> {
    let property = bugs_of(&protocol.name)[nth].property;
    let faults = match (&*protocol.name, nth) {
        ("raft", 0) => Faults::DELAY,
        ("pbft", 1) => Faults::DUPLICATE,
        _ => Faults::empty(),
    };
    let plan = Plan::new(&scenario_for(&protocol, nth), &Registry::from_iter([protocol])).unwrap();
    let claim = plan.claims.iter().find(|claim| claim.property == property).unwrap();
    let (claims, progress) = ([Claim { faults, ..claim.clone() }], Progress::default());
    let (bounds, _) = bounds_and_limits(&Options::default(), &plan);
    let limits = Limits { depth, chooses_depth: false, bytes: 100 << 20, keeps_trail: true };
    let search = |uses| {
        let mut model = Model::new(&plan, uses)?;
        let rules = Rules::new(&claims, bounds, &mut model)?;
        let mut search = Search::new(rules, limits, &mut model, &progress);
        let end = search.run()?;
        let steps = search.failing_path(end)?.map(|path| path.depth(&rules));
        Ok(steps.ok_or_else(|| format!("{:?}", summary::coverage(search, end, &claims))))
    };
    knowing_uses(search).map_err(|error| error.to_string())?
}

fn find(sound: &Definition, nth: usize) -> Result<u32, String> {
    let depth = steps_to_break(mutant(sound, nth), nth, None)?;
    match steps_to_break(sound.clone(), nth, Some(depth)) {
        Ok(_) => Err("the sound protocol fails as soon".into()),
        Err(_) => Ok(depth),
    }
}

#[test]
fn each_bug_is_found_sooner_than_anything_breaks_without_it() {
    let mut missed = Vec::new();
    for sound in registry().iter() {
        let is_beyond = |nth| OUT_OF_REACH.iter().any(|it| (it.0, it.1) == (&sound.name, nth));
        for nth in (0..bugs_of(&sound.name).len()).filter(|nth| !is_beyond(*nth)) {
            missed.extend(find(sound, nth).err().map(|why| (sound.name.clone(), nth, why)));
        }
    }
    assert_eq!(missed, []);
}

#[test]
#[ignore = "takes 20 s without optimisation"]
fn the_rest_are_out_of_reach_for_the_reasons_given() {
    for (name, nth, expected) in OUT_OF_REACH {
        let why = find(registry().find(name).unwrap(), nth).unwrap_err();
        assert!(why.contains(expected), "{name} {nth}: {why}");
    }
}
