//! Components of experiments.

use std::fs;

use crate::common::{Ran, lanesim, lanesim_in};

/// Runs `config` on four nodes for three cycles, beside the `scripts` given by class.
/// In each, `this` is the component.
pub fn experiment(config: &str, scripts: &[(&str, &str)]) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    let engine = if config.contains("endtime") { "" } else { "simulation.cycles 3" };
    let general = format!("random.seed 1\nnetwork.size 4\n{engine}");
    fs::write(folder.path().join("lab.cfg"), format!("{general}\n{config}")).unwrap();
    for (class, text) in scripts {
        let text = format!("local this = component() {text}");
        fs::write(folder.path().join(format!("{class}.lua")), text).unwrap();
    }
    lanesim_in(folder.path(), &["run", "lab.cfg"])
}

#[track_caller]
pub fn lines(ran: &Ran) -> Vec<&str> {
    assert_eq!((ran.status, ran.err.as_str()), (0, ""));
    ran.out.lines().filter(|line| !line.is_empty()).collect()
}

#[test]
fn ports_of_stock_classes_print_what_the_stock_ones_do() {
    let average = "
        local links, value = params:links('linkable'), params:own_field('value', 0.0)
        function this.step(node)
          local peer = links:random_neighbour(node)
          if peer and sim:is_up(peer) then
            local mean = (value[node] + value[peer]) / 2
            value[node], value[peer] = mean, mean
          end
        end";
    let observer = "
        local value, name = params:field('protocol', 'value'), params:name()
        function this.run()
          local values = {}
          for index, node in ipairs(sim:nodes()) do values[index] = value[node] end
          print(name .. ':', sim:cycle(), sim:record_stats(values))
        end";
    let newcomer = "
        local links, k = params:links('protocol'), params:int('k')
        function this.initialize(node)
          for _ = 1, k do links:link(node, sim:node(math.random(sim:size()))) end
        end";
    let run = |package: &str| {
        let config = format!(
            "network.size 50\n simulation.cycles 20\n simulation.experiments 2
             protocol.avg {package}AverageFunction\n protocol.avg.linkable lnk
             protocol.lnk IdleProtocol
             init.a WireKOut\n init.a.protocol lnk\n init.a.k 5
             init.b LinearDistribution\n init.b.protocol avg\n init.b.max 100
             control.churn DynamicNetwork\n control.churn.add 10\n control.churn.substitute
             control.churn.init.a {package}RandNI
             control.churn.init.a.protocol lnk\n control.churn.init.a.k 3
             control.see {package}AverageObserver\n control.see.protocol avg"
        );
        experiment(
            &config,
            &[("AverageFunction", average), ("AverageObserver", observer), ("RandNI", newcomer)],
        )
    };
    let (stock, ported) = (run(""), run("my.own."));
    assert_eq!(lines(&stock).len(), 40);
    assert_eq!(lines(&ported), lines(&stock));
}

#[test]
fn one_script_reads_what_another_keeps_on_the_nodes() {
    let keeper = "
        local seen, turns = params:own_store('seen', {}), params:own_field('turns', 0)
        local links = params:own_links()
        function this.step(node)
          turns[node] = turns[node] + 1
          table.insert(seen[node], sim:cycle())
          links:link(node, sim:node(1)); links:link(node, node); links:unlink(node, sim:node(1))
        end";
    let watcher = "
        local seen, turns = params:store('protocol', 'seen'), params:field('protocol', 'turns')
        local links, last = params:links('protocol'), config:int('simulation.cycles') - 1
        function this.run()
          if sim:cycle() == 1 then
            sim:remove_node(1); sim:set_up(2, false); sim:add_node()
          elseif sim:cycle() == last then
            for _, node in ipairs(sim:nodes()) do
              print(node, turns[node], seen[node], links:neighbours(node), sim:is_up(node))
            end
            print(sim:is_dead(1), sim:index(1), sim:index(3), '\\27[2J')
          end
        end";
    let ran = experiment(
        "protocol.p Keeper\n control.c Watcher\n control.c.protocol p",
        &[("Keeper", keeper), ("Watcher", watcher)],
    );
    let expected = [
        "0 2 [0, 1] {} true",
        "3 2 [0, 1] [3] true",
        "2 1 [0] [2] false",
        "4 1 [1] [4] true",
        "true nil 2 \\u{1b}[2J",
    ];
    assert_eq!(lines(&ran), expected);
}

#[test]
fn mistakes_name_the_script_and_its_line() {
    let cases = [
        ("function this.stpe() end", "Mine.lua:2: a component has no `stpe`; did you mean `step`?"),
        (
            "function this.nextCycle() end",
            "Mine.lua:2: PeerSim's `nextCycle` is called `step` here",
        ),
        ("function step() end", "Mine.lua:2: a global `step` is never called"),
        ("function this.run() end", "a protocol must define `step`"),
        ("params:int('k')", "protocol.p.k: is missing"),
        ("params:field('other', 'xx')", "has no field `xx`; did you mean `x`?"),
        ("protocol { name = 'p' }", "Mine.lua:2: this is a scenario's protocol"),
        ("params:own_field('view', {})", "Mine.lua:2: expected a number or a boolean"),
        ("print(sim:size())", "Mine.lua:2: nodes, `sim`, `print` and `math.random` work only in"),
        ("function this.step() params:int('k') end", "Mine.lua:2: `params` and `config` work only"),
        ("function this.step() while true do end end", "Mine.lua:2: one call ran more than"),
        ("function this.step() io.open('x') end", "Mine.lua:2: `io` is not available"),
        ("function this.step() sim:add_node() end", "Mine.lua:2: only a control can"),
        ("function this.step() sim:is_up(nil) end", "Mine.lua:2: expected a node, not nil"),
        (
            "local x = params:field('other', 'x') function this.step() x[99] = 1 end",
            "node 99 is dead",
        ),
        (
            "local s = params:store('other', 'vew') function this.step(n) print(s[n]) end",
            "did you mean `view`?",
        ),
    ];
    for (code, expected) in cases {
        let other = "params:own_field('x', 0); params:own_store('view', {})";
        let config = "protocol.a Other\n protocol.p Mine\n protocol.p.other a\n sim.limit.lua.instructions 1e6";
        let ran = experiment(config, &[("Other", other), ("Mine", &format!("\n{code}"))]);
        assert!(ran.status == 2 && ran.err.contains(expected), "{code}: {ran:?}");
    }
}

/// Demers and others derive the share s that never hears the rumour: s = exp(-(k + 1)(1 - s)).
#[test]
fn the_rumour_misses_as_many_as_the_theory_says() {
    for (k, residue) in [(1, 0.203), (2, 0.0595)] {
        let ran = lanesim(&[
            "run",
            "rumour",
            "--set",
            "network.size=4000",
            "--set",
            &format!("protocol.rumour.k={k}"),
        ]);
        let last: Vec<_> = lines(&ran).pop().unwrap().split(' ').collect();
        let missed = 1.0 - last[6].parse::<f64>().unwrap() / 4000.0;
        assert!(last[10] == "0" && (missed / residue - 1.0).abs() < 0.25, "{last:?}");
    }
}

#[test]
fn the_rumours_counts_and_shares_have_different_names() {
    let run = |format| lanesim(&["run", "rumour", "--set", "network.size=50", "--format", format]);
    let (log, csv) = (run("log").out, run("csv").out);
    assert!(log.contains("known to 1 and spread by 1") && csv.contains(",knowing,0.02\n"), "{csv}");
    assert!(!log.contains("knowing") && !log.contains("spreading"), "{log}");
}

/// The lines are those of PeerSim 1.0.5 with its own `example.hot`.
#[test]
fn the_hot_topology_is_peersims() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(lanesim_in(folder.path(), &["new", "hot", "--from", "hot-topology"]).status, 0);
    let small = ["run", "hot.cfg", "--set", "network.size=200"];
    let ran = lanesim_in(folder.path(), &small);
    assert_eq!(
        lines(&ran).join(", "),
        "1 173, 2 6, 3 4, 4 3, 5 2, 6 2, 9 4, 10 3, 11 1, 12 1, 78 1, control.paths: 1.6080402010050252"
    );
    let ran = lanesim_in(folder.path(), &[&small[..], &["--set", "include.control=plot"]].concat());
    assert_eq!(
        lines(&ran)[396..],
        ["0.5041355667045739 0.9989808147679288", "0.4913374573898074 0.9698101420192741"]
    );
}

#[test]
fn a_field_of_integers_keeps_all_their_bits() {
    let script = "local id = params:own_field('id', math.maxinteger - 1)
        function this.step(node)
          if sim:cycle() == 0 and node > 0 then id[node] = (1 << 60) * (node - 2) - node end
          if sim:cycle() == 2 then print(id[node]) end
        end";
    let ran = experiment("protocol.p Mine", &[("Mine", script)]);
    assert_eq!(
        lines(&ran),
        [i64::MAX - 1, -(1 << 60) - 1, -2, (1 << 60) - 3].map(|n| n.to_string())
    );
}

/// The numbers are those of PeerSim's `ExtendedRandom` with the seed 1.
#[test]
fn draws_are_javas() {
    let script = "function this.run()
          print(sim:random_int(), sim:random_long(), sim:random_long(1000000000000))
          print(sim:java_float(sim:random_float()), sim:java_float(sim:gaussian()), sim:poisson(4))
          print(string.unpack('bbbbb', sim:random_bytes(5)))
          print(math.random(0, 999999999999))
        end";
    let ran = experiment("init.draw Mine", &[("Mine", script)]);
    assert_eq!(
        lines(&ran),
        [
            "-1155869325 1853403699951111791 879751947902",
            "0.03623533248901367 -0.0542290976338066 0",
            "-70 91 -75 -10 126 6",
            "179859117938"
        ]
    );
}

#[test]
fn limits_grow_with_the_network() {
    let pairs = "function this.run() for _ = 1, sim:size() ^ 2 // 20000 do end end";
    let spending = "function this.run() for _ = 1, sim:size() ^ 2 // 500 do end end";
    let run = |size, script| {
        let config = format!("network.size {size}\n sim.limit.lua.instructions 1000\n init.a Mine");
        experiment(&config, &[("Mine", script)])
    };
    assert!(lines(&run(100_000, pairs)).is_empty());
    assert!(run(100_000, spending).err.contains("limit of 10000000 instructions"));

    let printing = "function this.run() while true do print('x') end end";
    let ran = experiment("init.a Mine\n sim.limit.lua.memory 1", &[("Mine", printing)]);
    assert!(ran.err.contains("the output of one call is larger"), "{}", ran.err);

    let filling = "function this.run() local _ = ('x'):rep(1 << 30) end";
    let memory =
        |config: &str| experiment(&format!("init.a Mine\n{config}"), &[("Mine", filling)]).err;
    assert!(memory("network.size 12800").contains("limit of 356 MiB"));
    assert!(memory("network.size 12800\n sim.limit.lua.memory 9").contains("limit of 9 MiB"));
}

/// The last line of a bundled example, as words.
fn last_words(example: &str, settings: &[&str]) -> Vec<String> {
    let settings = settings.iter().flat_map(|setting| ["--set", setting]);
    let ran = lanesim(&["run", example].into_iter().chain(settings).collect::<Vec<_>>());
    lines(&ran).pop().unwrap().split(' ').map(str::to_owned).collect()
}

/// The lines are those of PeerSim 1.0.5, with the same two protocols in Java.
#[test]
fn cyclon_and_prober_have_peersims_digits() {
    assert_eq!(
        last_words("cyclon", &["network.size=300"]).join(" "),
        "control.degrees: 13.0 20.0 150 16.6 3.0067114093959284 6 5"
    );
    assert_eq!(
        last_words("prober", &["network.size=300"]).join(" "),
        "control.trips: 87.32880570786156 575.2754682022586 201 273.5380287669944 13330.813557581352 1 1"
    );
}

#[test]
fn t_man_finds_every_link_of_the_torus() {
    let last = last_words("t-man", &["SIDE=16"]);
    assert!(last[3] == "0" && last[1].parse::<u32>().unwrap() < 15, "{last:?}");
}

#[test]
fn kademlia_finds_the_nearest_node_with_few_questions() {
    let last = last_words("kademlia", &["network.size=150", "simulation.endtime=55000"]);
    let [right, questions] = [5, 7].map(|at| last[at].parse::<f64>().unwrap());
    assert!(right > 0.97 && (8.0..20.0).contains(&questions), "{last:?}");
}

#[test]
fn a_control_knows_its_name_and_ends_the_experiment_by_returning_true() {
    let script = "function this.run() print(params:name(), sim:cycle()) return sim:cycle() ~= 0 or params:name() == 'init.a' end";
    let ran = experiment("init.a Mine\n control.b Mine", &[("Mine", script)]);
    assert_eq!(lines(&ran), ["init.a 0", "control.b 0", "control.b 1"]);
}
