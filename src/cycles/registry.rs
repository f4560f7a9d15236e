//! The classes that a config can name.

use std::sync::Arc;

use super::component::{
    Component, Control, EventProtocol, EveryNode, NodeInitializer, Protocol, Role,
};
use super::error::{Result, fail};
use super::general::General;
use super::params::{Builder, Params};
use super::schedule::Schedule;
use super::setting::Setting;
use crate::text::suggestion;

type Make = dyn Fn(&mut Params) -> Component + Send + Sync;
type Resolve = dyn Fn(&str, Role, &mut Params) -> Result<Option<Component>> + Send + Sync;

/// Classes that PeerSim renamed for version 1.0.
const RENAMED: [(&str, &str); 2] =
    [("WireRegularRandom", "WireKOut"), ("GrowingNetwork", "DynamicNetwork")];

/// A kind of component.
#[derive(Clone)]
pub struct Class {
    /// The name with its package, such as `peersim.dynamics.WireKOut`.
    pub name: String,
    /// What it can be used as. A class with two roles is registered twice.
    pub role: Role,
    /// What it does, in a line.
    pub about: String,
    make: Arc<Make>,
}

impl Class {
    /// The name without its package.
    pub fn short_name(&self) -> &str {
        short(&self.name)
    }

    /// Its parameters, with keys such as `k`.
    pub fn settings(&self) -> Vec<Setting> {
        declared(|p| (self.make)(p))
    }
}

fn short(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

/// What `read` declares when nothing is set.
fn declared<T>(read: impl FnOnce(&mut Params) -> T) -> Vec<Setting> {
    let mut builder = Builder::default();
    read(&mut builder.params(""));
    builder.reader.settings.into_values().collect()
}

/// The classes that configs can name. The default has none: start from [`stock`](Self::stock).
#[derive(Clone, Default)]
pub struct Registry {
    classes: Arc<Vec<Class>>,
    resolvers: Vec<Arc<Resolve>>,
}

impl Registry {
    /// Adds a protocol. `make` declares its parameters and its state by reading them.
    ///
    /// It is called for every experiment, and also just to list the parameters, so it should be
    /// cheap and must put up with placeholder values.
    pub fn protocol<P: Protocol>(&mut self, name: &str, about: &str, make: fn(&mut Params) -> P) {
        self.add(name, Role::Protocol, about, Arc::new(move |p| Component::protocol(make(p))));
    }

    /// Adds a protocol that receives messages. See [`protocol`](Self::protocol).
    pub fn event_protocol<P: EventProtocol>(
        &mut self,
        name: &str,
        about: &str,
        make: fn(&mut Params) -> P,
    ) {
        let make: Arc<Make> = Arc::new(move |p| Component::event_protocol(make(p)));
        self.add(name, Role::Protocol, about, make);
    }

    /// Adds a control, which can also serve as an initializer. See [`protocol`](Self::protocol).
    pub fn control<C: Control>(&mut self, name: &str, about: &str, make: fn(&mut Params) -> C) {
        self.add(name, Role::Control, about, Arc::new(move |p| Component::control(make(p))));
    }

    /// Adds an initializer for newcomers. See [`protocol`](Self::protocol).
    pub fn node_initializer<I: NodeInitializer>(
        &mut self,
        name: &str,
        about: &str,
        make: fn(&mut Params) -> I,
    ) {
        let make: Arc<Make> = Arc::new(move |p| Component::node_initializer(make(p)));
        self.add(name, Role::NodeInitializer, about, make);
    }

    /// Adds an initializer that also serves as a control, for all nodes.
    pub(super) fn control_and_initializer<I: NodeInitializer>(
        &mut self,
        name: &str,
        about: &str,
        make: fn(&mut Params) -> I,
    ) {
        let for_all: Arc<Make> = Arc::new(move |p| Component::control(EveryNode(make(p))));
        self.add(name, Role::Control, about, for_all);
        self.node_initializer(name, about, make);
    }

    pub(super) fn add(&mut self, name: &str, role: Role, about: &str, make: Arc<Make>) {
        let classes = Arc::make_mut(&mut self.classes);
        classes.retain(|class| class.name != name || class.role != role);
        classes.push(Class { name: name.into(), role, about: about.into(), make });
    }

    /// Adds a source of classes that are not registered, such as scripts.
    ///
    /// `resolve` gets the name as the config has it, and returns `None` if it does not know it.
    pub fn resolver(
        &mut self,
        resolve: impl Fn(&str, Role, &mut Params) -> Result<Option<Component>> + Send + Sync + 'static,
    ) {
        self.resolvers.push(Arc::new(resolve));
    }

    /// The registered classes.
    pub fn classes(&self) -> &[Class] {
        &self.classes
    }

    /// The keys that belong to no component, such as `network.size`.
    pub fn general_settings() -> Vec<Setting> {
        declared(|p| General::read(p).read_event_keys(p))
    }

    /// The parameters that say when a control runs. A protocol has all but `FINAL`.
    pub fn schedule_settings() -> Vec<Setting> {
        declared(Schedule::of_control)
    }

    pub(super) fn make(&self, name: &str, role: Role, p: &mut Params) -> Result<Component> {
        let mut named: Vec<_> = self.classes.iter().filter(|class| class.name == name).collect();
        if named.is_empty() {
            named.extend(self.classes.iter().filter(|class| class.short_name() == name));
        }
        match named.iter().filter(|class| class.role == role).collect::<Vec<_>>()[..] {
            [class] => return Ok((class.make)(p)),
            [one, other, ..] => fail!("`{name}` could be `{}` or `{}`", one.name, other.name),
            [] => {}
        }
        let wrong_role = |actual| fail!("`{name}` is a {actual}, but a {role} is needed here");
        for resolve in &self.resolvers {
            if let Some(component) = resolve(name, role, p)? {
                let actual = Role::from(&component.0);
                return if actual == role { Ok(component) } else { wrong_role(actual) };
            }
        }
        if let Some(class) = named.first() {
            return wrong_role(class.role);
        }
        p.builder.missing.entry(name.into()).or_insert_with(|| p.name.clone());
        fail!("{}", self.unknown(name, role))
    }

    /// Why there is no class `name`.
    fn unknown(&self, name: &str, role: Role) -> String {
        let last = short(name);
        if let Some((_, new)) = RENAMED.iter().find(|(old, _)| *old == last) {
            return format!("`{last}` is from before PeerSim 1.0; it is now `{new}`");
        }
        let nearest = match self.classes.iter().find(|class| class.short_name() == last) {
            Some(class) => format!("; did you mean `{}`?", class.name),
            None => {
                let fitting = self.classes.iter().filter(|class| class.role == role);
                suggestion(last, fitting.map(Class::short_name))
            }
        };
        let model = "; `lanesim new x --from rumour` writes classes in Lua to start from";
        let hint = if nearest.is_empty() { model } else { &nearest };
        format!("no {role} is called `{name}`, and there is no {last}.lua beside the config{hint}")
    }
}
