//! The manual and the annotations, held against the program.

use std::collections::BTreeSet;
use std::fs;

use lanesim::script::ANNOTATIONS;

use super::Trial;
use crate::common::{blocks, follow, lanesim_in, shows};

const REFERENCE: &str = include_str!("../../../docs/lua.md");
const TUTORIAL: &str = include_str!("../../../docs/tutorial.md");

#[test]
fn the_tutorial_goes_as_it_says() {
    let folder = tempfile::tempdir().unwrap();
    let statuses = follow(TUTORIAL, &folder.path().join("mine.lua"));
    assert_eq!(statuses, [0, 0, 0, 1, 1, 2, 0, 1, 0]);
}

#[test]
fn the_first_example_of_the_reference_runs() {
    let (_, script) = blocks(REFERENCE).find(|(language, _)| *language == "lua").unwrap();
    let (simulation, _) = Trial::of(&script.replace("\"ping\"", "\"test\"")).run().unwrap();
    assert!(simulation.processes().all(|process| process.received > 3));
}

#[test]
fn the_examples_of_events_and_views_run() {
    let example = |name| blocks(REFERENCE).find(|(_, text)| text.starts_with(name)).unwrap().1;
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("Echo.lua"), example("local echo")).unwrap();
    fs::write(folder.path().join("Gossip.lua"), example("local newscast")).unwrap();
    let config = "random.seed 1\n network.size 50\n simulation.endtime 1000
        protocol.view Gossip\n protocol.view.step 100
        protocol.wire UniformRandomTransport\n protocol.wire.mindelay 7
        protocol.echo Echo\n protocol.echo.step 100
        protocol.echo.linkable view\n protocol.echo.transport wire
        init.ring WireRingLattice\n init.ring.protocol view\n init.ring.k 2
        init.ticks CDScheduler\n init.ticks.protocol view echo
        control.a SingleValueObserver\n control.a.protocol echo\n control.a.at 990
        control.b DegreeStats\n control.b.protocol view\n control.b.at 991";
    fs::write(folder.path().join("x.cfg"), config).unwrap();
    let ran = lanesim_in(folder.path(), &["run", "x.cfg"]);
    assert!(shows(&ran.out, "a: 14.0 14.0 50\nb: 20.0 20.0 50"), "{ran:?}");
}

/// The names of the fields that the annotations give `classes`.
fn annotated(classes: &[&str]) -> BTreeSet<&'static str> {
    let is_wanted = |class: &&str| classes.contains(&class.split([':', '\n']).next().unwrap());
    let bodies = ANNOTATIONS.split("---@class ").filter(is_wanted);
    let fields = bodies.flat_map(|body| body.split("---@field ").skip(1));
    fields.filter_map(|field| field.split([' ', '?']).next()).collect()
}

#[test]
fn the_annotations_and_the_reference_name_all_that_there_is() {
    let lanes = Trial::of(
        "local p = protocol { name = 'test' }
         p.always('names', 'none', function(_, view)
           local names = {}
           for name in pairs(view) do table.insert(names, name) end
           expect(false, table.concat(names, ' '))
         end)",
    );
    let view = lanes.run().unwrap().0.violations()[0].reason.clone();

    let folder = tempfile::tempdir().unwrap();
    let script = "local all = { sim, params, config, params:own_links(), params:view('linkable'), params:transport('transport') }
        local this = component()
        function this.step()
          for _, owner in ipairs(all) do
            local names = {}
            for name in pairs(owner) do table.insert(names, name) end
            print(table.concat(names, ' '))
          end
        end";
    fs::write(folder.path().join("Names.lua"), script).unwrap();
    fs::write(folder.path().join("Viewer.lua"), "params:own_view(1)").unwrap();
    let config = "network.size 1\nsimulation.cycles 1\nprotocol.p Names
        protocol.p.linkable v\nprotocol.v Viewer
        protocol.p.transport t\nprotocol.t UniformRandomTransport\nprotocol.t.mindelay 1";
    fs::write(folder.path().join("names.cfg"), config).unwrap();
    let cycles = lanesim_in(folder.path(), &["run", "names.cfg"]).out;

    // `ctx` cannot be walked, so its methods are read from where they are defined.
    let definitions = regex::Regex::new(r#"api\.(?:method|action)\("(\w+)""#).unwrap();
    let graph = include_str!("../../../src/script/lanes/graph.rs").split("fn for_properties");
    let files = graph.take(1).chain([include_str!("../../../src/script/lanes/context.rs")]);
    let methods = files.flat_map(|code| definitions.captures_iter(code));
    let ctx = methods.fold("pid index vars".to_owned(), |names, found| names + " " + &found[1]);

    let classes: [&[&str]; 8] = [
        &["Context"],
        &["View"],
        &["Sim"],
        &["Params", "Config"],
        &["Config"],
        &["Links", "OwnLinks"],
        &["NeighbourView"],
        &["Transport"],
    ];
    let actual: Vec<_> = [ctx.as_str(), &view].into_iter().chain(cycles.trim().lines()).collect();
    assert_eq!(actual.len(), classes.len(), "{cycles}");
    for (names, classes) in actual.into_iter().zip(classes) {
        assert_eq!(names.split(' ').collect::<BTreeSet<_>>(), annotated(classes));
        for name in names.split(' ') {
            let is_described = [format!(":{name}("), format!(".{name}`")]
                .iter()
                .any(|use_| REFERENCE.contains(use_));
            assert!(is_described, "{name}");
        }
    }
}
