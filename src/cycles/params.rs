//! How a component declares its parameters and its state, by reading them.

use std::any::{Any, TypeId};
use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

use super::component::{AnyControl, Boxed, Component, Named, NodeInitializer, Role};
use super::error::{Error, Result};
use super::reader::{Declaration, Reader};
use super::state::{Label, ProtocolId, State};

/// The part of a config that belongs to one component.
///
/// Reading never fails. A missing or wrong value gives a placeholder, and the experiment is
/// refused before anything runs. That is how a class can list its parameters without a config.
pub struct Params<'a> {
    pub(super) builder: &'a mut Builder,
    pub(super) name: String,
}

impl Params<'_> {
    /// The component's key, such as `control.observer`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The folder of the config, unless it is a bundled one.
    pub fn folder(&self) -> Option<&Path> {
        self.builder.reader.config.folder()
    }

    /// The same config, read from its root: for keys such as `network.size` and for constants.
    pub fn global(&mut self) -> Params<'_> {
        self.builder.params("")
    }

    pub(super) fn key(&self, name: &str) -> String {
        let dot = if self.name.is_empty() || name.is_empty() { "" } else { "." };
        [&self.name, dot, name].concat()
    }

    /// Whether the parameter is in the config.
    pub fn has(&self, name: &str) -> bool {
        self.builder.reader.config.get(&self.key(name)).is_some()
    }

    /// Accepts a parameter that has no effect here, so that it causes no warning.
    pub fn ignore(&mut self, name: &str) {
        self.builder.accepted.insert(self.key(name));
    }

    /// Refuses the experiment because of this parameter.
    pub fn reject(&mut self, name: &str, cause: impl Display) {
        self.builder.reader.reject(&self.key(name), Error::new(cause));
    }

    /// Declares a whole number. A fraction is cut off.
    pub fn int(&mut self, name: &str) -> Declaration<'_, i64> {
        self.builder.reader.declare(self.key(name))
    }

    /// Declares a size or a count: a whole number from 0 to 2^31 - 1.
    pub fn count(&mut self, name: &str) -> Declaration<'_, usize> {
        self.builder.reader.declare(self.key(name)).min(0)
    }

    /// Declares a number.
    pub fn float(&mut self, name: &str) -> Declaration<'_, f64> {
        self.builder.reader.declare(self.key(name))
    }

    /// Declares a text, which is not evaluated.
    pub fn text(&mut self, name: &str) -> Declaration<'_, String> {
        self.builder.reader.declare(self.key(name))
    }

    /// Declares a flag, which is on whenever its key is in the config.
    pub fn flag(&mut self, name: &str, about: &str) -> bool {
        self.builder.reader.declare(self.key(name)).or(false).about(about)
    }

    /// Declares a choice among words. The first is the default.
    pub fn choice<T: Copy>(&mut self, name: &str, options: &[(&str, T)], about: &str) -> T {
        self.class(name, "", options, about)
    }

    /// Declares a choice among the classes of `package`, which may be named with it or without.
    pub(super) fn class<T: Copy>(
        &mut self,
        name: &str,
        package: &str,
        options: &[(&str, T)],
        about: &str,
    ) -> T {
        let words = options.iter().map(|(word, _)| *word).collect::<Vec<_>>().join(", ");
        let given = self.text(name).or(options[0].0.into()).about(&format!("{about}: {words}"));
        let bare = given.strip_prefix(&format!("{package}.")).filter(|_| !package.is_empty());
        let chosen = options.iter().find(|(word, _)| *word == bare.unwrap_or(&given));
        if chosen.is_none() {
            self.reject(name, format!("must be one of {words}, not `{given}`"));
        }
        chosen.unwrap_or(&options[0]).1
    }

    /// Declares a file to read. It is in the working directory, as in PeerSim, or beside the config.
    pub fn input_file(&mut self, name: &str, about: &str) -> PathBuf {
        let given = PathBuf::from(self.text(name).about(about));
        let beside = self.folder().map(|folder| folder.join(&given));
        let found =
            [Some(&given), beside.as_ref()].into_iter().flatten().find(|path| path.is_file());
        match self.allow(found.or(beside.as_ref()).unwrap_or(&given)) {
            Err(outside) => self.reject(name, outside),
            Ok(_) if found.is_none() => {
                self.reject(name, format!("there is no file `{}`", given.display()));
            }
            Ok(_) => {}
        }
        found.unwrap_or(&given).clone()
    }

    /// Where `path` leads, if the config [may reach it](super::Config::allow).
    pub fn allow(&self, path: &Path) -> Result<PathBuf> {
        self.builder.reader.config.allow(path)
    }

    /// Declares the node initializers `NAME.*`, as `init.*` of `DynamicNetwork`.
    pub fn node_initializers(&mut self, name: &str) -> Vec<Box<dyn NodeInitializer>> {
        let keys = self.builder.members(&self.key(name));
        let build = |key: &String| match self.builder.make(key, Role::NodeInitializer)? {
            Boxed::NodeInitializer(it) => Some(Box::new(self.builder.named(key, it)) as _),
            _ => None,
        };
        keys.iter().filter_map(build).collect()
    }

    /// The one `T` that the components of this experiment share. The first to ask makes it.
    pub fn shared<T: Any, E>(&mut self, make: impl FnOnce() -> Result<T, E>) -> Result<Rc<T>, E> {
        let known = self.builder.shared.get(&TypeId::of::<T>());
        if let Some(shared) = known.and_then(|shared| shared.clone().downcast().ok()) {
            return Ok(shared);
        }
        let shared = Rc::new(make()?);
        self.builder.shared.insert(TypeId::of::<T>(), shared.clone());
        Ok(shared)
    }

    /// As [`shared`](Self::shared), for a `T` that starts as its default.
    pub(super) fn common<T: Any + Default>(&mut self) -> Rc<T> {
        let Ok(common) = self.shared(|| Ok::<_, Infallible>(T::default()));
        common
    }
}

/// What the parameter `key` expects of the protocol that it names.
pub(super) struct Need {
    pub key: String,
    /// The protocol that asks, if it is one.
    pub by: ProtocolId,
    pub protocol: ProtocolId,
    pub label: Label,
    pub is_met: fn(&State, ProtocolId, Label) -> bool,
}

/// Makes a component of the class that is named. It comes from a [`Registry`](super::Registry).
type Classes = Rc<dyn Fn(&str, Role, &mut Params) -> Result<Component>>;
type Deferred = Box<dyn FnOnce(&mut Builder)>;

/// Collects what the components declare while they read the config.
#[derive(Default)]
pub(super) struct Builder {
    pub reader: Reader,
    /// There are none while a class only lists its parameters.
    pub classes: Option<Classes>,
    /// Keys that are right although nothing declares them.
    pub accepted: HashSet<String>,
    /// Components that an `include` leaves out.
    pub excluded: HashSet<String>,
    /// The classes that were not found, each with the first key that names it.
    pub missing: IndexMap<String, String>,
    pub protocols: IndexSet<String>,
    pub after_protocols: Vec<Deferred>,
    pub end_time: i64,
    pub has_events: bool,
    /// The key of each CDScheduler, with each protocol that it gives ticks.
    pub ticks: Vec<(String, ProtocolId)>,
    /// The keys of the stock controls that add nodes.
    pub adding_nodes: Vec<String>,
    pub state: State,
    pub needs: Vec<Need>,
    shared: HashMap<TypeId, Rc<dyn Any>>,
}

impl Builder {
    pub fn params(&mut self, name: &str) -> Params<'_> {
        Params { builder: self, name: name.into() }
    }

    /// The keys of the components under `prefix`, in the order in which they run.
    pub fn members(&mut self, prefix: &str) -> Vec<String> {
        let hints =
            [("include", "The only ones to use, in order"), ("order", "Those to run first")];
        for (list, about) in hints {
            let key = format!("{list}.{prefix}");
            if self.reader.config.get(&key).is_some() {
                self.params("").text(&key).optional(about);
            }
        }
        let members = self.reader.config.members(prefix).unwrap_or_else(|error| {
            self.reader.reject(prefix, error);
            Vec::new()
        });
        let included: HashSet<_> = members.iter().collect();
        let declared = self.reader.config.declared_under(prefix);
        self.excluded.extend(declared.into_iter().filter(|key| !included.contains(key)));
        members
    }

    pub fn make(&mut self, key: &str, role: Role) -> Option<Boxed> {
        let class = self.params("").text(key).about(&format!("Class of the {role}"));
        // After a missing class the others are still tried, so that all are named at once.
        let goes_on = self.reader.error.is_none() || !self.missing.is_empty();
        let classes = self.classes.clone().filter(|_| goes_on)?;
        let made = match class.strip_suffix('{') {
            Some(_) => Err(Error::new("the `{` of a block must be on a line of its own")),
            None if class.is_empty() => Err(Error::new("needs the name of a class")),
            None => classes(&class, role, &mut self.params(key)),
        };
        made.map(|component| component.0).map_err(|error| self.reader.reject(key, error)).ok()
    }

    pub fn named<C: ?Sized>(&self, key: &str, it: Box<C>) -> Named<C> {
        Named { key: key.into(), place: self.reader.config.place(key), it }
    }

    /// The controls under `prefix`, without their schedules.
    pub fn controls(&mut self, prefix: &str) -> Vec<Named<dyn AnyControl>> {
        self.members(prefix).iter().filter_map(|key| self.control(key)).collect()
    }

    pub fn control(&mut self, key: &str) -> Option<Named<dyn AnyControl>> {
        let Boxed::Control(it) = self.make(key, Role::Control)? else { return None };
        Some(self.named(key, it))
    }
}
