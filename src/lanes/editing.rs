//! Changes to a scenario that take more than one field.

use super::event::{Action, Event, When};
use super::registry::Registry;
use super::scenario::{Edge, Scenario};
use crate::prefs::{PID_UNIT, Value, Vars};
use crate::protocol::{MAX_PROCESSES, Pid, Settings, find_var};

impl Scenario {
    /// Applies `KEY=VALUE`, which wins over every process's own value, or `PID:KEY=VALUE`.
    /// With a lower `sim.process.num`, all that refers to the other processes goes too.
    pub fn assign(&mut self, assignment: &str, registry: &Registry) -> Result<(), String> {
        let (name, text) = assignment.split_once('=').ok_or("expected KEY=VALUE")?;
        let (owner, key) = name.split_once(':').map_or((None, name), |(pid, key)| (Some(pid), key));
        let variables = self.variables(registry);
        let var = find_var(&variables, key.trim())?;
        let value = var.parse(text).map_err(|why| format!("`{}` {why}", var.key))?;
        if owner.is_none() && var.key == Settings::TOPOLOGY {
            self.set_topology(text, registry);
            return Ok(());
        }
        if let (None, Settings::PROCESSES, &Value::Int(count)) = (owner, &*var.key, &value)
            && let before = Settings::read(&mut Vars::reading("", &self.prefs), 0).processes
            && (count as usize) < before
            && self.listed_processes(registry) == 0
        {
            let all: Vec<_> = (1..=MAX_PROCESSES as u32).take(before).map(Pid).collect();
            self.remove_processes(&all, &all[count as usize..], registry);
        }
        let layer = if let Some(owner) = owner {
            let number = owner.trim().trim_start_matches(['P', 'p']).parse();
            let pid = Pid(number.map_err(|_| format!("`{owner}` is not a PID"))?);
            self.processes.entry(pid).or_default()
        } else {
            self.processes.retain(|_, own| own.remove(&var.key).is_none() || !own.is_empty());
            &mut self.prefs
        };
        layer.insert(var.key.clone(), value);
        Ok(())
    }

    /// Puts a topology in place of its graph. A file brings its own processes, and any other
    /// topology gets as many as there were.
    pub fn set_topology(&mut self, topology: &str, registry: &Registry) {
        let count = self.listed_processes(registry);
        self.prefs.insert(Settings::TOPOLOGY.into(), Value::Text(topology.into()));
        self.edges.clear();
        if self.graph_path().is_some() {
            self.prefs.remove(Settings::PROCESSES);
            self.pids.clear();
            self.names.clear();
        } else if count != self.listed_processes(registry) {
            self.prefs.entry(Settings::PROCESSES.into()).or_insert(Value::Int(count as i64));
        }
    }

    /// Makes `pids` its processes.
    pub(crate) fn set_pids(&mut self, pids: Vec<Pid>) {
        self.prefs.insert(Settings::PROCESSES.into(), Value::Int(pids.len() as i64));
        let is_gapless = pids.last() == Some(&Pid(pids.len() as u32));
        self.pids = if is_gapless { Vec::new() } else { pids };
    }

    /// Of `all` its processes, removes those that are `gone`. Both are ascending.
    pub(crate) fn remove_processes(&mut self, all: &[Pid], gone: &[Pid], registry: &Registry) {
        let (variables, stays) = (self.variables(registry), |pid: &Pid| !is_in(gone, pid));
        let value_stays = |key: &String, value: &mut Value| {
            let is_gone = |number: i64| number.try_into().is_ok_and(|it| !stays(&Pid(it)));
            match value {
                _ if find_var(&variables, key).is_ok_and(|var| var.unit != PID_UNIT) => {}
                Value::List(numbers) => numbers.retain(|number| !is_gone(*number)),
                Value::Int(number) => return !is_gone(*number),
                _ => {}
            }
            true
        };
        self.set_pids(all.iter().copied().filter(stays).collect());
        self.names.retain(|pid, _| stays(pid));
        self.processes.retain(|pid, _| stays(pid));
        for layer in self.processes.values_mut().chain([&mut self.prefs]) {
            layer.retain(value_stays);
        }
        // Without any edge, all would be linked.
        let is_inside = |edge: &Edge| stays(&edge.ends.0) && stays(&edge.ends.1);
        if self.edges.iter().any(is_inside) {
            self.edges.retain(is_inside);
        }
        self.events.retain_mut(|event| match &mut event.action {
            Action::Set(key, value) => value_stays(key, value) && event.do_without(all, gone),
            _ => event.do_without(all, gone),
        });
    }
}

impl Event {
    /// Takes processes out of it, and says whether anything is left.
    pub(crate) fn do_without(&mut self, all: &[Pid], gone: &[Pid]) -> bool {
        if let When::Vector(entries) = &mut self.at {
            let mut pids = all.iter();
            entries.retain(|_| pids.next().is_none_or(|pid| !is_in(gone, pid)));
        }
        let is_for_all = self.on.is_empty();
        self.on.retain(|pid| !is_in(gone, pid));
        (is_for_all || !self.on.is_empty()) && self.action.do_without(gone)
    }
}

impl Action {
    /// Takes processes out of it, and says whether anything is left.
    pub(crate) fn do_without(&mut self, gone: &[Pid]) -> bool {
        let stays = |pid: &Pid| !is_in(gone, pid);
        match self {
            Self::Partition(groups) => groups.iter_mut().for_each(|group| group.retain(stays)),
            Self::CrashSending { to, .. } => to.retain(stays),
            Self::Cut(from, to) => return stays(from) && stays(to),
            Self::Send { to, .. } => return stays(to),
            _ => {}
        }
        self.target().is_none_or(|(from, _, to)| stays(&from) && stays(&to))
    }
}

fn is_in(pids: &[Pid], pid: &Pid) -> bool {
    pids.binary_search(pid).is_ok()
}
