//! No input may cause a panic. Set `PROPTEST_CASES` for a longer search.

use lanesim::lanes::{Action, Entry, Event, Needs, Pid, Scenario, Setup, Simulation, Time, When};
use lanesim::protocols::registry;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::arbitrary::{Parts, cases, text, variables};
use super::{VERSION_1, open, open_as, vs_sim};

fn run_briefly(setup: &Setup) {
    if setup.pids().len() > 100 {
        return;
    }
    let Ok(mut simulation) = Simulation::traced(setup) else { return };
    // Reaching a limit is a fine way to end.
    let _ = simulation.advance(Time::NEVER, 400);
    let time = |entry| if let Entry::Record(record) = entry { Some(record.time) } else { None };
    let times: Vec<_> = simulation.take_trace().filter_map(time).collect();
    assert!(times.is_sorted(), "{times:?}");
}

/// Whatever opens can be edited and saved, and the rest gets one printable line.
fn survives(name: &str, bytes: &[u8]) {
    let checked = open_as(name, bytes).and_then(|mut document| {
        document.scenario.seed ^= 1;
        document.scenario.events.reverse();
        document.scenario.events.pop();
        assert_eq!(open(&document.text()).scenario, document.scenario);
        document.setup()
    });
    match checked {
        Ok(setup) => run_briefly(&setup),
        Err(error) => {
            let message = error.to_string();
            let turns = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
            let is_printable = !message.contains(|c: char| c.is_control() || turns(c));
            assert!(message.starts_with(name) && is_printable, "{message}");
        }
    }
}

/// `original` with a few stretches replaced by `patch`es.
fn damaged(
    original: Vec<u8>,
    patch: impl Strategy<Value = Vec<u8>>,
) -> impl Strategy<Value = Vec<u8>> {
    vec((any::<Index>(), 0..5_usize, patch), 1..4).prop_map(move |patches| {
        let mut bytes = original.clone();
        for (place, len, patch) in patches {
            let start = place.index(bytes.len());
            bytes.splice(start..bytes.len().min(start + len), patch);
        }
        bytes
    })
}

fn token() -> impl Strategy<Value = Vec<u8>> + Clone {
    let tokens = "|(|)|[|]|{|}|,|:|\"|\\|r#\"|\"#|//|/*|*/|/**/|#!|\n|\r| |é|\u{1b}|-|0|0x|_|.|\
                  1e999|99999999999999999999|Some(|None|Scenario(|version:1|events:|on:[]";
    select(Vec::from_iter(tokens.split('|'))).prop_map(Vec::from)
}

fn without_script() -> Vec<u8> {
    Vec::from_iter(VERSION_1.lines().filter(|line| !line.contains("mine"))).join("\n").into()
}

/// Keeps the parts of `wanted` that pass the checks, so that the engine gets to see them.
fn valid_part(wanted: Scenario, protocol: Index) -> Setup {
    let registry = registry();
    let protocol = registry.iter().nth(protocol.index(registry.iter().count())).unwrap();
    let name = &protocol.name;
    let roles = protocol.roles.iter().map(|role| Action::Activate(name.clone(), *role));
    let opening = roles.chain([Action::Start(name.clone())]);
    let events = opening.map(|action| Event::new(When::Global(0), [], action)).collect();
    let mut plain = Scenario { events, ..Scenario::default() };
    for (need, key) in [(Needs::ROUNDS, "sim.rounds"), (Needs::FIFO, "sim.message.fifo")] {
        plain.assign(&format!("{key}={}", protocol.needs.contains(need)), &registry).unwrap();
    }
    let mut setup = Setup::new(plain, &registry).unwrap();
    let mut attempt = |change: &dyn Fn(&mut Scenario)| {
        let mut changed = setup.scenario().clone();
        change(&mut changed);
        setup = Setup::new(changed, &registry).unwrap_or_else(|_| setup.clone());
    };
    attempt(&|scenario| scenario.seed = wanted.seed);
    let own = wanted.processes.values().flatten();
    for (key, value) in own.clone().chain(&wanted.prefs) {
        attempt(&|scenario| drop(scenario.prefs.insert(key.clone(), value.clone())));
    }
    for (key, value) in own {
        attempt(&|scenario| {
            scenario.processes.entry(Pid(2)).or_default().insert(key.clone(), value.clone());
            scenario.prefs.remove(key);
        });
    }
    wanted.events.iter().for_each(|event| attempt(&|scenario| scenario.events.push(event.clone())));
    setup
}

proptest! {
    #![proptest_config(cases(150))]

    #[test]
    fn a_damaged_scenario(bytes in damaged(without_script(), token())) {
        survives("lab.ron", &bytes);
    }

    #[test]
    fn a_soup_of_tokens(tokens in vec(token(), 0..12)) {
        survives("lab.ron", &[b"(".to_vec(), tokens.concat()].concat());
    }

    #[test]
    fn a_damaged_vs_sim_file(bytes in damaged(vs_sim::sample().bytes(), vec(any::<u8>(), 0..5))) {
        survives("lab.dat", &bytes);
    }

    #[test]
    fn validation(scenario in Parts::wild().scenario()) {
        if let Ok(setup) = Setup::new(scenario, &registry()) {
            run_briefly(&setup);
        }
    }

    #[test]
    fn a_short_run(scenario in Parts::plausible().scenario(), protocol: Index) {
        run_briefly(&valid_part(scenario, protocol));
    }

    #[test]
    fn assignments(
        owner in prop_oneof!["", "[Pp ]?-?[0-9]{0,11}:", text()],
        key in prop_oneof![4 => select(variables()).prop_map(|var| var.key), 1 => text()],
        value in prop_oneof![r"\[?-?[0-9]{1,20}([.e,] ?[0-9]{1,3})?(ms|%|\])?", "true|NaN", text()],
    ) {
        let mut document = open("(version: 1)");
        match document.scenario.assign(&format!("{owner}{key}={value}"), &registry()) {
            Ok(()) => prop_assert_eq!(&open(&document.text()).scenario, &document.scenario),
            Err(_) => prop_assert_eq!(&document.scenario, &Scenario::default()),
        }
        if let Ok(setup) = document.setup() {
            run_briefly(&setup);
        }
    }
}
