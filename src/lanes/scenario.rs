//! What a user sets up: processes, values and timed events.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::event::{Action, Event};
use super::registry::Registry;
use super::shared::Shared;
use crate::graph::{GraphFile, Link, Topology, Weight};
use crate::prefs::{Level, LuaLimits, Prefs, ProgramLimits, Value, Var, Vars, ViewSettings};
use crate::protocol::{Pid, ProcessSettings, Settings};

/// Everything that a run depends on. [`Setup`](super::Setup) checks it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default)]
pub struct Scenario {
    /// One line that names the story.
    pub title: String,
    /// What to watch.
    pub notes: String,
    /// Decides everything that is random.
    pub seed: u64,
    /// The PIDs. If empty, they are 1 to `sim.process.num`.
    pub pids: Vec<Pid>,
    /// What the diagrams call some processes, beside their PIDs.
    pub names: BTreeMap<Pid, String>,
    /// The links. If empty, `sim.topology` decides.
    pub edges: Shared<Vec<Edge>>,
    /// Lua protocols to load, relative to the scenario's file.
    pub scripts: Vec<String>,
    /// The Lua file of a judge, likewise. Empty if there is none.
    pub judge: String,
    /// Values for the simulation, and for every process that has none of its own.
    pub prefs: Prefs,
    /// The processes' own values.
    pub processes: Shared<BTreeMap<Pid, Prefs>>,
    /// What is made to happen, in file order.
    pub events: Shared<Vec<Event>>,
}

/// A link between two processes, which goes both ways.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(from = "EdgeFields")]
pub struct Edge {
    /// The processes.
    pub ends: (Pid, Pid),
    /// Its weight, and any delay or loss of its own.
    pub link: Link,
}

#[derive(Deserialize)]
#[serde(rename = "Edge")]
struct EdgeFields {
    from: Pid,
    to: Pid,
    weight: Option<Weight>,
    delay: Option<(i64, i64)>,
    loss: Option<f64>,
}

impl From<EdgeFields> for Edge {
    fn from(EdgeFields { from, to, weight, delay, loss }: EdgeFields) -> Self {
        Self { ends: (from, to), link: Link { weight: weight.unwrap_or(Weight::ONE), delay, loss } }
    }
}

impl Default for Scenario {
    fn default() -> Self {
        Self {
            title: String::new(),
            notes: String::new(),
            seed: 1,
            pids: Vec::new(),
            names: BTreeMap::new(),
            edges: Shared::default(),
            scripts: Vec::new(),
            judge: String::new(),
            prefs: Prefs::new(),
            processes: Shared::default(),
            events: Shared::default(),
        }
    }
}

impl Scenario {
    /// The paths of its scripts and its judge.
    pub fn script_files(&self) -> impl Iterator<Item = &String> {
        self.scripts.iter().chain(Some(&self.judge).filter(|judge| !judge.is_empty()))
    }

    /// The path of its graph's file, if `sim.topology` names one.
    pub fn graph_path(&self) -> Option<String> {
        let Some(Value::Text(text)) = self.prefs.get(Settings::TOPOLOGY) else { return None };
        let Ok(Topology::File(path)) = text.parse() else { return None };
        Some(path)
    }

    /// What that file holds.
    pub(super) fn graph_file(&self, registry: &Registry) -> Result<Option<Arc<GraphFile>>, String> {
        self.graph_path().zip(registry.read_graph.as_ref()).map(|(it, read)| read(&it)).transpose()
    }

    /// How many processes its graph's file has or its `pids` list, or else how many its edges name
    /// from 1 on without a gap.
    pub(crate) fn listed_processes(&self, registry: &Registry) -> usize {
        if let Ok(Some(file)) = self.graph_file(registry) {
            return file.pids.len();
        } else if !self.pids.is_empty() {
            return self.pids.len();
        }
        let ends = self.edges.iter().flat_map(|edge| [edge.ends.0, edge.ends.1]);
        let named = ends.sorted_unstable().dedup();
        named.zip(1..).take_while(|(pid, number)| pid.0 == *number).count()
    }

    /// Every variable that this scenario can set: the simulation's, the processes' and then the
    /// protocols', those that it uses first.
    pub fn variables(&self, registry: &Registry) -> Vec<Var> {
        let read = |vars: &mut Vars| {
            (
                Settings::read(vars, self.listed_processes(registry)),
                LuaLimits::read(vars),
                ProgramLimits::read(vars),
                ViewSettings::read(vars),
            )
        };
        let mut all = Vars::declared("", Level::Simulation, &self.prefs, read);
        all.extend(Vars::declared("", Level::Process, &self.prefs, ProcessSettings::read));
        let named = self.named_protocols();
        for is_named in [true, false] {
            for protocol in registry.iter().filter(|it| named.contains(&*it.name) == is_named) {
                all.extend_from_slice(&protocol.variables);
            }
        }
        all
    }

    /// The protocols that its events name.
    pub(super) fn named_protocols(&self) -> FxHashSet<&str> {
        self.events.iter().filter_map(|event| event.action.protocol()).collect()
    }

    /// Gives each valid value its variable's type, so that `1` and `1.0` are the same.
    pub(crate) fn give_types(&mut self, variables: &[Var]) {
        let retyped = |key: &str, value: &Value| {
            let var = variables.iter().find(|var| var.key == key)?;
            var.accept(value.clone()).ok().filter(|typed| typed != value)
        };
        let retype = |prefs: &mut Prefs| {
            for (key, value) in prefs {
                if let Some(typed) = retyped(key, value) {
                    *value = typed;
                }
            }
        };
        retype(&mut self.prefs);
        // What needs no change is not borrowed for one, so that it stays shared.
        if self.processes.values().flatten().any(|(key, value)| retyped(key, value).is_some()) {
            self.processes.values_mut().for_each(retype);
        }
        for index in 0..self.events.len() {
            if let Action::Set(key, value) = &self.events[index].action
                && let Some(typed) = retyped(key, value)
            {
                self.events[index].action = Action::Set(key.clone(), typed);
            }
        }
    }
}
