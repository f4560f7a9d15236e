//! A scenario together with the file that it came from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;

use super::syntax::{Flaw, Node, Tree, line_of};
use super::{Error, Kind, Origin, Source, graph_files, merge, paths, read, scripts, vs_sim, write};
use crate::lanes::{Action, Place, Problem, Registry, Scenario, Setup};
use crate::prefs::{Level, Prefs, Value};
use crate::protocol::Settings;
use crate::{files, script};

/// An open scenario. Edit [`scenario`](Self::scenario) freely: saving works out what changed.
#[derive(Clone)]
pub struct Document {
    /// The scenario as it is now.
    pub scenario: Scenario,
    pub(super) source: Option<Source>,
    pub(super) saved: Arc<Saved>,
    /// Edits are carried into this text, so that one that is undone after a save leaves no trace.
    opened: Arc<Saved>,
    built_in: Registry,
    pub(super) registry: Registry,
    warnings: Vec<String>,
}

/// The scenario as it was last opened or saved.
pub(super) struct Saved {
    pub text: String,
    pub scenario: Scenario,
    /// The text was rescued from a crash, so no file holds it yet.
    pub is_recovered: bool,
}

impl Document {
    /// Reads a scenario and its scripts. [`setup`](Self::setup) checks that it can run.
    pub fn open(source: Source, registry: &Registry) -> Result<Self, Error> {
        if source.kind() == Kind::VsSim {
            let imported = vs_sim::import(&source.bytes, registry);
            let (mut scenario, warnings) =
                imported.map_err(|why| Error::new(&source, None, why))?;
            scenario.title = source.path().file_stem().unwrap_or_default().display().to_string();
            let mut document = Self::new(scenario, registry);
            document.registry.read_graph = Some(Arc::new(graph_files::reader(Some(&source))));
            return Ok(Self { source: Some(source), warnings, ..document });
        }
        let text = decode(&source)?;
        Self::parse(text, Some(source), false, registry)
    }

    /// A scenario that has no file yet. Any protocols of its scripts must be in `registry`.
    pub fn new(scenario: Scenario, registry: &Registry) -> Self {
        let text = write::scenario(&scenario);
        let saved = Arc::new(Saved { text, scenario: scenario.clone(), is_recovered: false });
        let (built_in, mut registry) = (registry.clone(), registry.clone());
        registry.read_graph.get_or_insert_with(|| Arc::new(graph_files::reader(None)));
        let opened = saved.clone();
        Self { scenario, source: None, saved, opened, built_in, registry, warnings: Vec::new() }
    }

    /// Rebuilds a document from its [`text`](Self::text) and [`original`](Self::original).
    ///
    /// It counts as modified. The file may have moved on meanwhile, so saving over it asks first.
    pub fn recover(
        text: &str,
        original: Option<&Path>,
        registry: &Registry,
    ) -> Result<Self, Error> {
        let source = original.map(|path| {
            let origin =
                Source::bundled(path).map_or(Origin::File(path.into()), |file| file.origin);
            Source { origin, bytes: text.as_bytes().into() }
        });
        Self::parse(text.to_owned(), source, true, registry)
    }

    fn parse(
        text: String,
        source: Option<Source>,
        is_recovered: bool,
        registry: &Registry,
    ) -> Result<Self, Error> {
        let mut document = Self { source, ..Self::new(Scenario::default(), registry) };
        let name = document.name();
        document.scenario = read::scenario(&text).map_err(|flaw| located(&name, &text, flaw))?;
        document.registry = document.load_scripts(&text)?;
        give_types(&mut document.scenario, &document.registry);
        document.saved =
            Arc::new(Saved { text, scenario: document.scenario.clone(), is_recovered });
        document.opened = document.saved.clone();
        Ok(document)
    }

    /// The file that it was last opened from or saved to.
    pub fn source(&self) -> Option<&Source> {
        self.source.as_ref()
    }

    /// What messages call it.
    pub fn name(&self) -> String {
        self.source().map_or_else(|| "untitled".to_owned(), Source::to_string)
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

    /// What an import could not carry over as it was. Show these to the user.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Reads the scripts and the graph's file again. If one fails, the old protocols all stay.
    pub fn reload_scripts(&mut self) -> Result<(), Error> {
        self.registry = self.load_scripts(&self.saved.text)?;
        Ok(())
    }

    /// Takes over what a copy of it has [reloaded](Self::reload_scripts).
    pub(crate) fn adopt_scripts(&mut self, copy: Self) {
        self.registry = copy.registry;
    }

    /// `text` is the file's, for the line of a script that cannot be read.
    fn load_scripts(&self, text: &str) -> Result<Registry, Error> {
        let mut registry = self.built_in.clone();
        registry.read_graph = Some(Arc::new(graph_files::reader(self.source())));
        let mut declared = BTreeMap::new();
        for (place, path) in self.scenario.script_files().enumerate() {
            let is_judge = place == self.scenario.scripts.len();
            let refuse = |why| {
                let line = self.line(text, |root| {
                    if is_judge {
                        return root.entry("judge");
                    }
                    let mut listed = root.get("scripts")?.items();
                    listed.find(|item| item.string().is_ok_and(|found| found == *path))
                });
                Error::new(self.name(), line, why)
            };
            let file = scripts::read(self.source(), path);
            let file = file.map_err(|why| refuse(format!("cannot read the script {why}")))?;
            if is_judge && script::is_program(file.path()) {
                return Err(refuse(format!("a judge is written in Lua, and {path} is not")));
            }
            let protocol = file.protocol(&registry.trust)?;
            match (is_judge, &protocol.judges) {
                (true, None) => {
                    return Err(refuse(format!("{path} does not call `judge {{ ... }}`")));
                }
                (false, Some(_)) => {
                    return Err(refuse(format!("{path} is a judge, not a protocol")));
                }
                // Or a built-in protocol of that name would be judged in its place.
                (true, Some((name, _))) if place > 0 && !declared.contains_key(name) => {
                    let found = declared.keys().format("`, `");
                    return Err(refuse(format!(
                        "the protocol must be called `{name}`, not `{found}`"
                    )));
                }
                _ => {}
            }
            if let Some(other) = declared.insert(protocol.name.clone(), path) {
                return Err(refuse(format!("{other} and {path} both declare `{}`", protocol.name)));
            }
            registry.add(protocol);
        }
        Ok(registry)
    }

    /// Applies a `--set`, as [`Scenario::assign`] does. A graph's file that is found from the
    /// current folder is that one, and not one beside the scenario.
    pub fn assign(&mut self, assignment: &str) -> Result<(), String> {
        self.scenario.assign(assignment, &self.registry)?;
        let is_typed = |path: &String| assignment.trim_end().ends_with(&**path);
        if let Some(path) = self.scenario.graph_path().filter(is_typed)
            && Path::new(&path).is_file()
        {
            let home = Path::new(".").join(graph_files::home(self.source()));
            let path =
                paths::rename(&path, Path::new("."), &home).map_err(|why| why.to_string())?;
            paths::set_graph_path(&mut self.scenario, path);
        }
        Ok(())
    }

    /// The graph's file that it names, if that is on disk.
    pub fn graph_path(&self) -> Option<PathBuf> {
        let name = self.scenario.graph_path()?;
        let is_bundled = graph_files::bundled(self.source(), &name).is_some();
        (!is_bundled).then(|| graph_files::home(self.source()).join(name))
    }

    /// Checks the scenario as it is now.
    pub fn setup(&self) -> Result<Setup, Error> {
        Setup::new(self.scenario.clone(), &self.registry).map_err(|problem| self.locate(problem))
    }

    fn locate(&self, Problem { place, mut message }: Problem) -> Error {
        let is_in_graph_file = self.scenario.graph_path().is_some()
            && place == Place::Pref(None, Settings::TOPOLOGY.into());
        let Some(place) = saved_place(place, &self.scenario, &self.saved.scenario) else {
            if self.source.is_some() && !is_in_graph_file {
                message += " (from --set or an edit, not from the file)";
            }
            return Error::new(self.name(), None, message);
        };
        Error::new(self.name(), self.line(&self.saved.text, |root| node_at(root, &place)), message)
    }

    /// The line of what `find` picks, if `text` is that of a file.
    fn line(&self, text: &str, find: impl FnOnce(Node) -> Option<Node>) -> Option<usize> {
        self.source().filter(|source| source.kind() != Kind::VsSim)?;
        Some(line_of(text, find(Tree::parse(text).ok()?.root())?.range().start))
    }

    /// What saving would write: the user's own text, with the edits carried into it.
    pub fn text(&self) -> String {
        let Saved { text, scenario, .. } = &*self.opened;
        if *scenario == self.scenario {
            return text.clone();
        }
        merge::merge(text, scenario, &self.scenario).expect("the texts were parsed or written here")
    }

    /// Whether there are unsaved changes. Variables that only change the view do not count.
    pub fn is_modified(&self) -> bool {
        let Scenario {
            title,
            notes,
            seed,
            pids,
            names,
            scripts,
            judge,
            prefs,
            processes,
            events,
            edges,
        } = &self.scenario;
        let old = &self.saved.scenario;
        self.saved.is_recovered
            || (title, notes, seed, pids, judge)
                != (&old.title, &old.notes, &old.seed, &old.pids, &old.judge)
            || (names, edges, scripts, processes, events)
                != (&old.names, &old.edges, &old.scripts, &old.processes, &old.events)
            || *prefs != old.prefs && self.without_view(prefs) != self.without_view(&old.prefs)
    }

    fn without_view(&self, prefs: &Prefs) -> Prefs {
        let mut prefs = prefs.clone();
        for var in self.scenario.variables(&self.registry) {
            if var.level == Level::View {
                prefs.remove(&var.key);
            }
        }
        prefs
    }
}

impl Source {
    /// Reads it as a scenario, with a `--seed` and each `--set` applied.
    pub fn document_with(
        &self,
        seed: Option<u64>,
        set: &[String],
        registry: &Registry,
    ) -> Result<Document, Error> {
        let mut document = Document::open(self.clone(), registry)?;
        for assignment in set {
            let applied = document.assign(assignment);
            applied.map_err(|why| Error::new(format_args!("--set {assignment}"), None, why))?;
        }
        document.scenario.seed = seed.unwrap_or(document.scenario.seed);
        Ok(document)
    }
}

/// What a list of scenarios shows of each.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Heading {
    /// The scenario's title.
    pub title: String,
    /// Its notes.
    pub notes: String,
}

impl Heading {
    /// Reads no more than these, and runs no script. `None` unless `source` is RON.
    pub fn of(source: &Source) -> Option<Self> {
        let text = decode(source).ok().filter(|_| source.kind() == Kind::Scenario)?;
        let tree = Tree::parse(&text).ok()?;
        let field = |name| Some(tree.root().get(name)?.string().ok()?.into_owned());
        let [title, notes] = ["title", "notes"].map(|name| field(name).unwrap_or_default());
        Some(Self { title, notes })
    }
}

fn decode(source: &Source) -> Result<String, Error> {
    files::decode(&source.bytes).map_err(|why| Error::new(source, None, why))
}

fn located(file: &str, text: &str, flaw: Flaw) -> Error {
    Error::new(file, Some(line_of(text, flaw.at)), flaw.message)
}

/// Gives each valid value its variable's type, so that setting a value to what it was is no change.
fn give_types(scenario: &mut Scenario, registry: &Registry) {
    let variables = scenario.variables(registry);
    let give_type = |key: &str, value: &mut Value| {
        let var = variables.iter().find(|var| var.key == key);
        if let Some(Ok(typed)) = var.map(|var| var.accept(value.clone())) {
            *value = typed;
        }
    };
    for (key, value) in scenario.processes.values_mut().chain([&mut scenario.prefs]).flatten() {
        give_type(key, value);
    }
    for event in &mut scenario.events {
        if let Action::Set(key, value) = &mut event.action {
            give_type(key, value);
        }
    }
}

/// Where `saved` has what `now` has at `place`, if it does.
fn saved_place(place: Place, now: &Scenario, saved: &Scenario) -> Option<Place> {
    let is_saved = match &place {
        Place::Event(index) => {
            let found = saved.events.iter().position(|event| *event == now.events[*index]);
            return found.map(Place::Event);
        }
        Place::Edge(index) => now.edges.get(*index) == saved.edges.get(*index),
        Place::Judge => now.judge == saved.judge,
        Place::Pids => now.pids == saved.pids,
        Place::Process(pid) => saved.processes.contains_key(pid),
        Place::Name(pid) => now.names.get(pid) == saved.names.get(pid),
        Place::Pref(None, key) => now.prefs.get(key) == saved.prefs.get(key),
        Place::Pref(Some(pid), key) => {
            let [now, saved] = [now, saved].map(|scenario| scenario.processes.get(pid)?.get(key));
            now == saved
        }
    };
    is_saved.then_some(place)
}

fn node_at<'a>(root: Node<'a>, place: &Place) -> Option<Node<'a>> {
    match place {
        Place::Judge => root.entry("judge"),
        Place::Pids => root.entry("pids"),
        Place::Pref(None, key) => {
            let entry = root.get("prefs").and_then(|prefs| prefs.entry(key));
            entry.or(root.entry("edges").filter(|_| key == Settings::TOPOLOGY))
        }
        Place::Pref(Some(pid), key) => root.get("processes")?.get(&pid.0.to_string())?.entry(key),
        Place::Process(pid) => root.get("processes")?.entry(&pid.0.to_string()),
        Place::Name(pid) => root.get("names")?.entry(&pid.0.to_string()),
        Place::Edge(index) => root.get("edges")?.items().nth(*index),
        Place::Event(index) => root.get("events")?.items().nth(*index),
    }
}
