//! The scenario as rows of the prefs table.

use super::ScenarioTab;
use crate::lanes::Pid;
use crate::prefs::{Level, Prefs, Value, Var, Vars};
use crate::protocol::Settings;
use crate::tui::labels::{Outcome, say};
use crate::tui::work::Pref;

/// What people change most comes first. The protocols' variables come before all of these.
const ORDER: [&str; 4] = ["message.", "process.", "sim.", "sim.limit."];

impl ScenarioTab {
    /// The engine's variables, and those of the protocols that are in use.
    pub fn variables(&self) -> Vec<Var> {
        let scenario = self.scenario();
        let group = |var: &Var| ORDER.iter().rposition(|prefix| var.key.starts_with(prefix));
        let is_used = |var: &Var| {
            let mut layers = scenario.processes.values().chain([&scenario.prefs]);
            self.setup.protocols().iter().any(|protocol| protocol.variables.contains(var))
                || layers.any(|layer| layer.contains_key(&var.key))
        };
        let mut variables = scenario.variables(self.document.registry());
        variables.retain(|var| group(var).is_some() || is_used(var));
        crate::sort::sorted(variables, group)
    }

    pub(super) fn pref_rows(&self, owner: Option<Pid>) -> Vec<Pref> {
        let scenario = self.scenario();
        let shared = |var: Var| {
            let owners = scenario.processes.iter().filter(|(_, own)| own.contains_key(&var.key));
            let overridden_by = owners.map(|(pid, _)| *pid).collect();
            Pref { overridden_by, ..Pref::new(var.clone(), scenario.prefs.get(&var.key)) }
        };
        let variables = self.variables().into_iter();
        let Some(owner) = owner else {
            return variables.map(shared).chain(self.fields()).collect();
        };
        let own = |mut var: Var| {
            var.default = scenario.prefs.get(&var.key).cloned().unwrap_or(var.default);
            let value = scenario.processes.get(&owner).and_then(|own| own.get(&var.key));
            Pref::new(var, value)
        };
        variables.filter(|var| var.level == Level::Process).map(own).collect()
    }

    /// The rows that are fields of the scenario, and no variables.
    fn fields(&self) -> impl Iterator<Item = Pref> {
        let declared = Vars::declared("", Level::Simulation, &Prefs::new(), |vars| {
            vars.text("seed", "1").about(&say!(AboutSeed));
            vars.text("title", "").about(&say!(AboutTitle));
            vars.text("notes", "").about(&say!(AboutNotes));
        });
        let scenario = self.scenario();
        let values = [scenario.seed.to_string(), scenario.title.clone(), scenario.notes.clone()];
        declared.into_iter().zip(values.map(Value::Text)).map(|(var, value)| {
            let is_set = value != var.default;
            Pref::new(var, is_set.then_some(&value))
        })
    }

    pub(super) fn assign(&mut self, owner: Option<Pid>, key: &str, text: Option<&str>) -> Outcome {
        let (mut scenario, words) = (self.scenario().clone(), text.unwrap_or_default().to_owned());
        match key {
            "title" => scenario.title = words,
            "notes" => scenario.notes = words,
            "seed" => {
                let seed = text.map_or(Ok(1), |text| text.trim().parse());
                scenario.seed = seed.map_err(|_| say!(NotWholeNumber, words))?;
            }
            Settings::TOPOLOGY if text.is_some() || scenario.graph_path().is_some() => {
                scenario.set_topology(text.unwrap_or("complete"), self.document.registry());
            }
            _ => {
                let var = self.variables().into_iter().find(|var| var.key == key);
                let value = var.zip(text).map(|(var, text)| var.parse(text)).transpose()?;
                let layer = match owner {
                    Some(pid) => scenario.processes.entry(pid).or_default(),
                    None => &mut scenario.prefs,
                };
                layer.remove(key);
                layer.extend(value.map(|value| (key.to_owned(), value)));
                scenario.processes.retain(|pid, own| Some(*pid) != owner || !own.is_empty());
            }
        }
        self.replace(scenario)
    }
}
