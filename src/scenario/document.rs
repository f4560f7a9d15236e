//! A scenario together with the file that it came from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::error::Error;
use super::graph_files::with_reader;
use super::source::{Kind, Origin, Source};
use super::{locate, merge, read, scripts, vs_sim, write};
use crate::files;
use crate::lanes::{Registry, Scenario, Setup};
use crate::prefs::Level;

/// An open scenario. Edit [`scenario`](Self::scenario) freely: saving works out what changed.
#[derive(Clone)]
pub struct Document {
    /// The scenario as it is now.
    pub scenario: Scenario,
    pub(super) source: Option<Source>,
    /// The scenario that `source` holds.
    pub(super) saved: Scenario,
    /// It was rescued from a crash, so no file holds it yet.
    pub(super) is_recovered: bool,
    /// Edits are carried into this text, so that one that is undone after a save leaves no trace.
    opened: (Arc<[u8]>, Scenario),
    built_in: Registry,
    pub(super) registry: Registry,
    pub(super) warnings: Vec<String>,
}

impl Document {
    /// Reads a scenario and its scripts. [`setup`](Self::setup) checks that it can run.
    pub fn open(source: Source, registry: &Registry) -> Result<Self, Error> {
        if source.kind() != Kind::VsSim {
            return Self::parse(source.bytes.clone(), Some(source), registry);
        }
        let imported = vs_sim::import(&source.bytes, registry);
        let (mut scenario, warnings) = imported.map_err(|why| Error::new(&source, None, why))?;
        scenario.title = source.path().file_stem().unwrap_or_default().display().to_string();
        let document = Self::new(scenario, &with_reader(registry, Some(&source)));
        Ok(Self { source: Some(source), warnings, ..document })
    }

    /// A scenario that has no file yet. Any protocols of its scripts must be in `registry`.
    pub fn new(scenario: Scenario, registry: &Registry) -> Self {
        let own = if registry.read_graph.is_some() {
            registry.clone()
        } else {
            with_reader(registry, None)
        };
        Self::of(write::scenario(&scenario).into_bytes().into(), scenario, registry, own)
    }

    /// Rebuilds a document from its [`text`](Self::text) and [`original`](Self::original).
    ///
    /// It counts as modified. The file may have moved on meanwhile, so saving over it asks first.
    pub fn recover(
        text: &str,
        original: Option<&Path>,
        registry: &Registry,
    ) -> Result<Self, Error> {
        let source = original.map(|path| Source::recovered(path, text.as_bytes()));
        Ok(Self { is_recovered: true, ..Self::parse(text.as_bytes().into(), source, registry)? })
    }

    fn parse(bytes: Arc<[u8]>, source: Option<Source>, built_in: &Registry) -> Result<Self, Error> {
        let mut scenario = read::scenario(&locate::name(source.as_ref()), &bytes)?;
        let registry = scripts::load(&scenario, source.as_ref(), built_in)?;
        // Or setting a value to what it was would be a change.
        scenario.give_types(&scenario.variables(&registry));
        Ok(Self { source, ..Self::of(bytes, scenario, built_in, registry) })
    }

    fn of(bytes: Arc<[u8]>, scenario: Scenario, built_in: &Registry, registry: Registry) -> Self {
        Self {
            opened: (bytes, scenario.clone()),
            saved: scenario.clone(),
            scenario,
            source: None,
            is_recovered: false,
            built_in: built_in.clone(),
            registry,
            warnings: Vec::new(),
        }
    }

    /// The file that it was last opened from or saved to.
    pub fn source(&self) -> Option<&Source> {
        self.source.as_ref()
    }

    /// What messages call it.
    pub fn name(&self) -> String {
        locate::name(self.source())
    }

    /// A path that finds its source from any folder: absolute, unless it is within the bundle.
    pub fn original(&self) -> Option<PathBuf> {
        match &self.source()?.origin {
            Origin::File(path) => std::path::absolute(path).ok(),
            Origin::Bundled(path) => Some(path.to_path_buf()),
        }
    }

    /// The protocols that it can name: those it was opened with, and those of its scripts.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// What an import or a `--set` could not carry over as it was. Show these to the user.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Reads the scripts and the graph's file again. If one fails, the old protocols all stay.
    pub fn reload_scripts(&mut self) -> Result<(), Error> {
        self.registry = scripts::load(&self.scenario, self.source(), &self.built_in)?;
        Ok(())
    }

    /// Takes over what a copy of it has [reloaded](Self::reload_scripts).
    pub(crate) fn adopt_scripts(&mut self, copy: Self) {
        self.registry = copy.registry;
    }

    /// Checks the scenario as it is now.
    pub fn setup(&self) -> Result<Setup, Error> {
        let locate = |problem| locate::problem(problem, &self.scenario, &self.saved, self.source());
        Setup::new(self.scenario.clone(), &self.registry).map_err(locate)
    }

    /// What saving would write: the user's own text, with the edits carried into it.
    pub fn text(&self) -> String {
        let (bytes, scenario) = &self.opened;
        let text = files::as_text(bytes).expect("it was decoded or written here");
        if *scenario == self.scenario {
            return text.into_owned();
        }
        merge::merge(&text, scenario, &self.scenario).expect("it was parsed or written here")
    }

    /// Whether there are unsaved changes. Variables that only change the view do not count.
    pub fn is_modified(&self) -> bool {
        self.is_recovered || self.seen_as_now(&self.saved) != self.scenario
    }

    /// `other` with the current speed, mode and the like, which are no part of the story.
    pub(crate) fn seen_as_now(&self, other: &Scenario) -> Scenario {
        let (mut other, variables) = (other.clone(), Scenario::default().variables(&self.registry));
        for var in variables.into_iter().filter(|var| var.level == Level::View) {
            match self.scenario.prefs.get(&var.key) {
                Some(now) => other.prefs.insert(var.key, now.clone()),
                None => other.prefs.remove(&var.key),
            };
        }
        other
    }
}
