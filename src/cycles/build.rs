//! From a config to the components that it declares.

use std::collections::HashSet;
use std::rc::Rc;

use itertools::Itertools;

use super::component::{AnyControl, Boxed, Named, Role};
use super::config::Config;
use super::error::{Error, Result, fail};
use super::general::General;
use super::params::{Builder, Need};
use super::pass::{self, Protocols};
use super::registry::Registry;
use super::schedule::{Schedule, Scheduled};
use super::state::{Field, Label, State};
use super::transport::SharedTransport;
use crate::text::suggestion;

const MAX_TRANSPORT_DEPTH: usize = 100;

/// Everything that one experiment is made of, before it has any nodes.
pub(super) struct Model {
    pub general: General,
    pub state: State,
    pub protocols: Rc<Protocols>,
    pub initializers: Vec<Named<dyn AnyControl>>,
    pub controls: Vec<Scheduled<dyn AnyControl>>,
    /// The field that the histogram shows, and its name.
    pub watched: Option<(String, Field)>,
}

impl Builder {
    pub fn new(config: &Config, registry: &Registry) -> Self {
        let (mut builder, registry) = (Self::default(), registry.clone());
        builder.reader.config = config.clone();
        builder.classes = Some(Rc::new(move |class, role, p| registry.make(class, role, p)));
        builder
    }

    pub fn build(&mut self) -> Result<Model> {
        let general = General::read(&mut self.params(""));
        (self.end_time, self.has_events) = (general.end_time, general.has_events);
        let protocols = self.build_protocols();
        std::mem::take(&mut self.after_protocols).into_iter().for_each(|build| build(self));
        let initializers = self.controls("init");
        let mut controls = Vec::new();
        for key in self.members("control") {
            let Some(control) = self.control(&key) else { continue };
            controls.push((Schedule::of_control(&mut self.params(&key)), control));
        }
        let most = if general.has_events { 1 << general.priority_bits } else { usize::MAX };
        if let Some((_, extra)) = controls.get(most) {
            let cause = format!("there are more than {most} controls; raise `simulation.timebits`");
            self.reader.reject(&extra.key, Error::new(cause));
        }
        if general.default_pass {
            let pass = Box::new(pass::by_index(&mut self.params("")));
            controls.push((Schedule::ALWAYS, self.named("simulation.cycles", pass)));
        }
        self.check_needs();
        self.check_transports();
        if let Some(error) = self.reader.error.take() {
            let missing = self.missing.iter().skip(1);
            let others = missing.map(|(class, key)| format!("`{class}` ({key})")).join(", ");
            let also = if others.is_empty() { "" } else { "; also missing: " };
            fail!("{error}{also}{others}");
        }
        let watched = self.watched_field();
        let state = std::mem::take(&mut self.state);
        Ok(Model { general, state, protocols, initializers, controls, watched })
    }

    fn build_protocols(&mut self) -> Rc<Protocols> {
        let keys = self.members("protocol");
        self.protocols = keys.iter().map(|key| key["protocol.".len()..].into()).collect();
        let build = |key: &String| {
            let Boxed::Protocol(mut it) = self.make(key, Role::Protocol)? else { return None };
            it.open_inbox(self.params(key).this_protocol(), &mut self.state);
            let mut p = self.params(key);
            for name in ["linkable", "transport"] {
                if p.has(name) {
                    p.protocols(name, "Protocol that this one builds on");
                }
            }
            let schedule =
                if it.is_cyclic() { Schedule::of_protocol(&mut p) } else { Schedule::ALWAYS };
            Some((schedule, self.named(key, it)))
        };
        let protocols = keys.iter().filter_map(build).collect();
        let shared = self.params("").common::<Protocols>();
        shared.replace(protocols);
        shared
    }

    fn check_needs(&mut self) {
        let is_met = |need: &Need| (need.is_met)(&self.state, need.protocol, need.label.clone());
        let unmet = self.needs.iter().find(|need| !is_met(need));
        let (Some(need), None) = (unmet, &self.reader.error) else { return };
        let Some(name) = self.protocols.get_index(need.protocol.0) else {
            return self.reader.reject(&need.key, Error::new("only a protocol has an inbox"));
        };
        let cause = match &need.label {
            Label::Field(field) => {
                let own = self.state.fields().filter(|(owner, _)| *owner == need.protocol);
                let nearest = suggestion(field, own.map(|(_, field)| field));
                format!("the protocol `{name}` has no field `{field}`{nearest}")
            }
            Label::Links if self.state.links(need.protocol).is_none() => {
                format!("the protocol `{name}` has no links")
            }
            Label::Inbox => format!("the protocol `{name}` does not receive these messages"),
            Label::Transport => format!("the protocol `{name}` is not a transport"),
            _ => format!("the protocol `{name}` is not of the class that is needed here"),
        };
        self.reader.reject(&need.key, Error::new(cause));
    }

    /// Refuses transports that would pass a message round for ever.
    fn check_transports(&mut self) {
        let mut chained: Vec<_> =
            self.needs.iter().filter(|need| need.label == Label::Transport).collect();
        for _ in 0..MAX_TRANSPORT_DEPTH {
            let passing_on: HashSet<_> = chained.iter().map(|need| need.by).collect();
            let is_transport =
                |id| self.state.find::<SharedTransport>(id, Label::Transport).is_some();
            chained.retain(|need| is_transport(need.by) && passing_on.contains(&need.protocol));
        }
        if let Some(need) = chained.first() {
            let cause =
                format!("the transports form a circle, or a chain of over {MAX_TRANSPORT_DEPTH}");
            self.reader.reject(&need.key, Error::new(cause));
        }
    }

    /// The field that is most likely what the experiment is about: an observed `value`.
    fn watched_field(&self) -> Option<(String, Field)> {
        let observed: HashSet<_> = (self.needs.iter())
            .filter(|need| need.key.starts_with("control."))
            .map(|need| (need.protocol, need.label.clone()))
            .collect();
        let (owner, name) = self.state.fields().min_by_key(|&(owner, name)| {
            (!observed.contains(&(owner, Label::Field(name.into()))), name != "value")
        })?;
        let protocol = self.protocols.get_index(owner.0)?;
        Some((format!("{protocol}.{name}"), self.state.field(owner, name)?))
    }
}
