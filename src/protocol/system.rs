//! What handlers can read but not change: who takes part, in which roles, with which variables.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::cuts::Cuts;
use super::pid::{Roles, Roster};
use super::powers::Judged;
use super::settings::{ProcessSettings, Settings};
use crate::graph::Graph;
use crate::prefs::{Prefs, Value, Var, Vars};
use crate::text::suggestion;

/// Who will read what a handler writes. A text that nobody reads is never formatted.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Reader {
    Nobody,
    /// It shows the last statuses.
    Summary,
    Trace,
}

#[derive(Clone)]
pub(crate) struct System {
    pub roster: Roster,
    pub settings: Settings,
    /// Without one, every process is linked to every other.
    pub graph: Option<Arc<Graph>>,
    pub cuts: Cuts,
    pub judged: Option<Judged>,
    pub reader: Reader,
    /// Whether any process has had a chance of loss or duplication.
    pub has_faults: bool,
    pub variables: Arc<[Var]>,
    prefs: Arc<Prefs>,
    /// Each distinct set of process values. The first is that of a process with none of its own.
    pub profiles: Arc<IndexSet<Prefs, FxBuildHasher>>,
    profile_settings: Vec<ProcessSettings>,
    /// For each process, its place in `profiles`.
    profile_of: Arc<Vec<u32>>,
    /// For each protocol, each process's active roles.
    roles: Vec<Roles>,
}

impl System {
    /// Processes with the values in `shared`, and no roles in any of so many `protocols`.
    pub fn new(
        roster: Roster,
        variables: Vec<Var>,
        prefs: Prefs,
        shared: Prefs,
        protocols: usize,
    ) -> Self {
        let (count, first) =
            (roster.pids.len(), ProcessSettings::read(&mut Vars::reading("", &shared)));
        Self {
            roster,
            settings: Settings::read(&mut Vars::reading("", &prefs), count),
            graph: None,
            cuts: Cuts::default(),
            judged: None,
            reader: Reader::Summary,
            has_faults: first.has_faults(),
            variables: variables.into(),
            prefs: prefs.into(),
            profile_settings: vec![first],
            profiles: IndexSet::from_iter([shared]).into(),
            profile_of: vec![0; count].into(),
            roles: vec![Roles::default(); count * protocols],
        }
    }

    /// A judge's timers and activations are no events of the run that it judges.
    pub fn is_judge(&self, protocol: usize) -> bool {
        self.judged.is_some_and(|judged| judged.judge == protocol)
    }

    #[inline]
    pub fn roles(&self, index: usize, protocol: usize) -> Roles {
        self.roles[protocol * self.settings.processes + index]
    }

    /// Each process's roles in one protocol.
    #[inline]
    pub fn roles_in(&self, protocol: usize) -> &[Roles] {
        &self.roles[protocol * self.settings.processes..]
    }

    pub fn roles_mut(&mut self, index: usize, protocol: usize) -> &mut Roles {
        &mut self.roles[protocol * self.settings.processes + index]
    }

    /// Whether the PIDs are 1 to n, all are linked and have the same values, and there are no rounds.
    #[inline(always)]
    pub fn is_uniform(&self) -> bool {
        let are_alike = self.graph.is_none() && self.profile_settings.len() == 1;
        self.roster.gapless && are_alike && !self.settings.rounds
    }

    /// Whether a packet arrives after the delay that its two ends draw, or with the next round.
    #[inline]
    pub fn has_free_delays(&self) -> bool {
        let Settings { fifo, manual, .. } = self.settings;
        !(fifo || manual || self.graph.as_ref().is_some_and(|it| it.has_own_links()))
    }

    #[inline(always)]
    pub fn profile(&self, index: usize) -> usize {
        // With only one, a sender is spared the cache miss of looking up its receiver.
        if self.profile_settings.len() == 1 {
            return 0;
        }
        std::hint::cold_path();
        self.profile_of[index] as usize
    }

    #[inline(always)]
    pub fn settings_of(&self, index: usize) -> &ProcessSettings {
        &self.profile_settings[self.profile(index)]
    }

    /// The value that a variable has for a process.
    pub fn variable(&self, index: usize, key: &str) -> Result<&Value, String> {
        match self.profiles[self.profile(index)].get(key).or(self.prefs.get(key)) {
            Some(value) => Ok(value),
            None => Ok(&find_var(&self.variables, key)?.default),
        }
    }

    /// Changes a variable of the whole simulation.
    pub fn set(&mut self, key: &str, value: &Value) {
        Arc::make_mut(&mut self.prefs).insert(key.to_owned(), value.clone());
        self.settings =
            Settings::read(&mut Vars::reading("", &self.prefs), self.settings.processes);
    }

    /// Gives a process values of its own.
    pub fn set_own(&mut self, index: usize, own: Prefs) {
        let mut prefs = self.profiles[self.profile(index)].clone();
        prefs.extend(own);
        let profile = self.profiles.get_index_of(&prefs).unwrap_or_else(|| {
            self.profile_settings.push(ProcessSettings::read(&mut Vars::reading("", &prefs)));
            Arc::make_mut(&mut self.profiles).insert_full(prefs).0
        });
        Arc::make_mut(&mut self.profile_of)[index] = profile as u32;
        self.has_faults |= self.settings_of(index).has_faults();
    }
}

pub(crate) fn find_var<'a>(variables: &'a [Var], key: &str) -> Result<&'a Var, String> {
    variables.iter().find(|var| var.key == key).ok_or_else(|| match key.split('.').next() {
        Some("col" | "div" | "keyevent" | "lang") => {
            format!("`{key}` belongs in your config file, not in a scenario")
        }
        Some("seed") => "the seed is not a variable: use --seed, or the field `seed`".to_owned(),
        _ => format!(
            "unknown variable `{key}`{}",
            suggestion(key, variables.iter().map(|var| &var.key))
        ),
    })
}
