//! A scenario that has been checked, ready for any number of runs.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;

use super::event::{Action, Event};
use super::judged;
use super::registry::{Definition, Registry};
use super::scenario::{Edge, Scenario};
use super::topology::{self, Wiring};
use super::validate::{self, Names, Place, Problem};
use crate::graph::Graph;
use crate::prefs::{Level, Prefs, Value, Vars, ViewSettings};
use crate::protocol::{Pid, ProcessSettings, Role, Settings, System, find_var};

/// A valid scenario with the protocols that it uses. Cheap to clone, and safe to share.
#[derive(Clone)]
pub struct Setup(Arc<Checked>);

struct Checked {
    scenario: Scenario,
    system: System,
    wiring: Wiring,
    names: BTreeMap<Pid, String>,
    view: ViewSettings,
    protocols: Vec<Arc<Definition>>,
    draws: bool,
}

impl Setup {
    /// Checks `scenario`, whose protocols must be in `registry`.
    pub fn new(mut scenario: Scenario, registry: &Registry) -> Result<Self, Problem> {
        let variables = scenario.variables(registry);
        scenario.give_types(&variables);
        validate::layer(&scenario.prefs, None, &variables)?;
        let settings = Settings::read(
            &mut Vars::reading("", &scenario.prefs),
            scenario.listed_processes(registry),
        );
        let file = scenario.graph_file(registry).map_err(topology::blame)?;
        let roster = match &file {
            Some(file) => topology::roster_of(file, &scenario, &settings)?,
            None => validate::roster(&scenario.pids, settings.processes)?,
        };
        check_vector_memory(&settings)?;
        let names = Names { roster: &roster, settings: &settings, variables: &variables, registry };

        let mut shared = scenario.prefs.clone();
        shared.retain(|key, _| {
            find_var(&variables, key).is_ok_and(|var| var.level == Level::Process)
        });
        check_pids(&shared, None, &names)?;
        for (&pid, own) in scenario.processes.iter() {
            names.pid(pid.0.into()).map_err(|message| Place::Process(pid).blame(message))?;
            validate::layer(own, Some(pid), &variables)?;
            check_pids(own, Some(pid), &names)?;
        }
        for (&pid, name) in &scenario.names {
            names.name(pid, name).map_err(|message| Place::Name(pid).blame(message))?;
        }
        for (index, event) in scenario.events.iter().enumerate() {
            names.event(event).map_err(|message| Place::Event(index).blame(message))?;
        }
        let wiring = Wiring::new(&scenario, file.as_deref(), &names)?;
        judged::appoint(&mut scenario, registry)?;
        let named = scenario.named_protocols();
        let protocols: Vec<_> =
            registry.iter().filter(|protocol| named.contains(&*protocol.name)).cloned().collect();

        let draws = scenario.events.iter().any(|event| matches!(event.action, Action::Send { .. }));
        let hosts = protocols.len() + usize::from(draws);
        let mut system = System::new(roster, variables, scenario.prefs.clone(), shared, hosts);
        system.judged = judged::find(&protocols);
        system.graph = wiring.graph(scenario.seed);
        // A name in a file is that of a place, which a shuffle gives to another PID.
        let in_file = file.iter().filter(|_| !settings.shuffle).flat_map(|file| &file.names);
        let in_file = in_file.map(|(pid, name)| (Pid(*pid), validate::fitted_name(name)));
        let names = in_file.chain(scenario.names.clone()).collect();
        for protocol in &protocols {
            wiring.suit(protocol, system.graph.as_deref(), (&settings, &system.roster, &names))?;
        }
        if system.graph.is_some() && !wiring.is_random() {
            check_links(&scenario, &system)?;
        }
        for index in 0..if draws { settings.processes } else { 0 } {
            system.roles_mut(index, protocols.len()).set(Role::Peer, true);
        }
        for (pid, own) in scenario.processes.iter() {
            system.set_own(system.roster.known(*pid), own.clone());
        }
        for (index, pid) in system.roster.pids.iter().enumerate() {
            check_delays(&scenario, *pid, system.settings_of(index))?;
        }
        let view = ViewSettings::read(&mut Vars::reading("", &scenario.prefs));
        Ok(Self(Arc::new(Checked { scenario, system, wiring, names, view, protocols, draws })))
    }

    /// The scenario, with each value converted to its variable's type, and any judge activated.
    pub fn scenario(&self) -> &Scenario {
        &self.0.scenario
    }

    /// The name of its judge, and of the protocol that this judges.
    pub fn judge(&self) -> Option<(&str, &str)> {
        let name = |index: usize| &*self.0.protocols[index].name;
        self.0.system.judged.map(|judged| (name(judged.judge), name(judged.protocol)))
    }

    /// What some processes are called, by the scenario or else by its graph's file.
    pub fn names(&self) -> &BTreeMap<Pid, String> {
        &self.0.names
    }

    /// The simulation's variables at the start.
    pub fn settings(&self) -> &Settings {
        &self.0.system.settings
    }

    /// The variables that say how the run is shown.
    pub fn view(&self) -> &ViewSettings {
        &self.0.view
    }

    /// The graph of a run with `seed`, whose nodes are places in [`pids`](Self::pids). None if every
    /// process is linked to every other.
    pub fn graph(&self, seed: u64) -> Option<Arc<Graph>> {
        let Checked { scenario, system, wiring, .. } = &*self.0;
        if wiring.is_random() && seed != scenario.seed {
            return wiring.graph(seed);
        }
        system.graph.clone()
    }

    /// Puts `edges` in place of the topology of `scenario`, and keeps the processes of this one.
    pub(crate) fn list_edges(
        &self,
        scenario: &mut Scenario,
        edges: Vec<Edge>,
        registry: &Registry,
    ) {
        let pids = self.pids();
        scenario.edges = edges.into();
        scenario.names.clone_from(self.names());
        scenario.prefs.retain(|key, _| !key.starts_with(Settings::TOPOLOGY));
        if !self.0.system.roster.gapless && scenario.pids.is_empty() {
            scenario.pids = pids.to_vec();
        }
        if scenario.listed_processes(registry) != pids.len() {
            scenario.prefs.insert(Settings::PROCESSES.into(), Value::Int(pids.len() as i64));
        }
    }

    /// Takes every chance of loss, duplication and crash out of `scenario`, which comes from this one.
    pub(crate) fn remove_chances(&self, scenario: &mut Scenario, registry: &Registry) {
        let is_chance = |key: &str| {
            [ProcessSettings::LOSS, ProcessSettings::DUPLICATE, ProcessSettings::CRASH]
                .contains(&key)
        };
        // The losses in a graph's file can only be taken out of a copy.
        if let Some(graph) = self.graph(scenario.seed).filter(|_| scenario.graph_path().is_some())
            && graph.edges().any(|(.., link)| link.loss.is_some())
        {
            let edge = |(a, b, link)| Edge { ends: (self.pids()[a], self.pids()[b]), link };
            self.list_edges(scenario, graph.listing().map(edge).collect(), registry);
        }
        for prefs in scenario.processes.values_mut().chain([&mut scenario.prefs]) {
            prefs.retain(|key, _| !is_chance(key));
        }
        scenario.edges.iter_mut().for_each(|edge| edge.link.loss = None);
        scenario.processes.retain(|_, prefs| !prefs.is_empty());
        scenario
            .events
            .retain(|event| !matches!(&event.action, Action::Set(key, _) if is_chance(key)));
    }

    pub(crate) fn has_random_graph(&self) -> bool {
        self.0.wiring.is_random()
    }

    /// Whether it has an [`Action::Send`].
    pub(super) fn draws(&self) -> bool {
        self.0.draws
    }

    pub(crate) fn system(&self) -> &System {
        &self.0.system
    }

    /// The PIDs, ascending. This is also the order of the entries of a vector time.
    pub fn pids(&self) -> &[Pid] {
        &self.0.system.roster.pids
    }

    /// The place of `pid` in [`pids`](Self::pids).
    pub fn index_of(&self, pid: Pid) -> Option<usize> {
        self.0.system.roster.index(pid)
    }

    /// The variables at the start of the process with this index.
    pub fn process_settings(&self, index: usize) -> &ProcessSettings {
        self.0.system.settings_of(index)
    }

    /// The protocols that the scenario's events name.
    pub fn protocols(&self) -> &[Arc<Definition>] {
        &self.0.protocols
    }
}

fn check_pids(prefs: &Prefs, owner: Option<Pid>, names: &Names) -> Result<(), Problem> {
    prefs.iter().try_for_each(|(key, value)| {
        names.pids_in(key, value).map_err(|message| Place::Pref(owner, key.clone()).blame(message))
    })
}

/// Finds an event on a link that the graph does not have.
fn check_links(scenario: &Scenario, system: &System) -> Result<(), Problem> {
    for (index, Event { on, action, .. }) in scenario.events.iter().enumerate() {
        let links: Vec<_> = match *action {
            Action::Cut(from, to) => vec![(from, to)],
            Action::Send { to, .. } => on.iter().map(|from| (*from, to)).collect(),
            Action::CrashSending { ref to, .. } => {
                on.iter().copied().cartesian_product(to.iter().copied()).collect()
            }
            _ => action.target().map(|(from, _, to)| (from, to)).into_iter().collect(),
        };
        let known = |pid| system.roster.known(pid);
        if let Some((a, b)) = links.into_iter().find(|&(a, b)| !system.reaches(known(a), known(b)))
        {
            let action = action.to_string().split_whitespace().join(" ");
            let message = format!("the event `{action}` needs a link between {a} and {b}");
            return Err(Place::Event(index).blame(message));
        }
    }
    Ok(())
}

fn check_delays(scenario: &Scenario, pid: Pid, settings: &ProcessSettings) -> Result<(), Problem> {
    let ProcessSettings { min_delay, max_delay, .. } = settings;
    if min_delay <= max_delay {
        return Ok(());
    }
    let keys @ [min, max] = [ProcessSettings::MIN_DELAY, ProcessSettings::MAX_DELAY];
    let set_in = |layer: &Prefs| keys.into_iter().find(|key| layer.contains_key(*key));
    let place = match scenario.processes.get(&pid).and_then(set_in) {
        Some(key) => Place::Pref(Some(pid), key.into()),
        None => Place::Pref(None, set_in(&scenario.prefs).unwrap_or(min).into()),
    };
    Err(place.blame(format!("`{min}` ({min_delay}) is above `{max}` ({max_delay}) for {pid}")))
}

fn check_vector_memory(settings: &Settings) -> Result<(), Problem> {
    let Settings { processes, max_pending_mib, .. } = *settings;
    let mib = ((processes as u64).pow(2) * 8) >> 20;
    if !settings.vector_time || mib <= max_pending_mib {
        return Ok(());
    }
    Err(Place::Pref(None, "sim.vectortime".into()).blame(format!(
        "vector time for {processes} processes needs {mib} MiB, over the limit of \
         {max_pending_mib} MiB (`sim.limit.pending`); turn `sim.vectortime` off"
    )))
}
