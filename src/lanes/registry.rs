//! The protocols that scenarios can name.

use std::sync::Arc;

use super::host::{Host, Hosted, Listing};
use super::stepper::{Native, Stepper, Typed};
use crate::files::Trust;
use crate::graph::GraphFile;
use crate::prefs::{Level, Prefs, Var, Vars};
use crate::protocol::{Powers, Protocol, Role, System};
use crate::text::suggestion;

type HostMaker = dyn Fn(&Prefs, &System, Listing) -> Result<Box<dyn Host>, String> + Send + Sync;

/// It is given the protocol's index in the run.
type StepperMaker =
    dyn Fn(&Prefs, &System, usize) -> Result<Box<dyn Stepper>, String> + Send + Sync;

type GraphReader = dyn Fn(&str) -> Result<Arc<GraphFile>, String> + Send + Sync;

/// A protocol as users see it, and the way to make one.
#[derive(Clone)]
pub struct Definition {
    /// The name in scenarios, and the prefix of its variables.
    pub name: String,
    /// What it does, in a line.
    pub description: String,
    /// The roles that a process can take.
    pub roles: Vec<Role>,
    /// The role that is told of a Start or a Request.
    pub starter: Role,
    /// The requests that it answers.
    pub requests: Vec<RequestKind>,
    /// Its variables.
    pub variables: Vec<Var>,
    /// The fields of its state that a table shows first.
    pub main_fields: Vec<String>,
    /// What a scenario must have for it.
    pub needs: Needs,
    pub(crate) watches_links: bool,
    pub(crate) properties_share: bool,
    /// The protocol that it judges, and what it allows that one.
    pub(crate) judges: Option<(String, Powers)>,
    pub(super) keeps_history: bool,
    pub(crate) reads_vector_time: bool,
    pub(crate) starts_itself: bool,
    pub(crate) needed_work: Option<String>,
    pub(super) make_host: Arc<HostMaker>,
    /// Without it, the protocol cannot be explored.
    pub(crate) make_stepper: Option<Arc<StepperMaker>>,
}

bitflags::bitflags! {
    /// What a protocol cannot do without. A scenario that lacks it is refused.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Needs: u8 {
        /// A ring. On a complete graph, that of the PIDs in their order will do.
        const RING = 1;
        /// A path between every two processes.
        const CONNECTED = 1 << 1;
        /// A link between every two processes.
        const COMPLETE = 1 << 2;
        /// `sim.message.fifo`, or rounds, which keep the order too.
        const FIFO = 1 << 3;
        /// `sim.rounds`, and calls of [`Protocol::on_round`].
        const ROUNDS = 1 << 4;
    }
}

/// A kind of request that a protocol declares.
#[derive(Clone, Debug)]
pub struct RequestKind {
    /// The first word of the request's text.
    pub name: String,
    /// What it does, and what may follow the name.
    pub description: String,
}

impl Definition {
    /// A protocol among peers. `configure` declares its variables and makes it from their values.
    pub fn new<P: Protocol>(name: &str, description: &str, configure: fn(&mut Vars) -> P) -> Self {
        let variables = Vars::declared(name, Level::Process, &Prefs::new(), configure);
        let own = name.to_owned();
        Self::per_run(name, description, variables, move |_| Ok(configure)).stepped_by(
            move |_, system, index| {
                let typed = Typed::new(&configure, system, &own, index);
                Ok(Box::new(Native(Box::new(typed))))
            },
        )
    }

    /// A protocol that needs something anew for each run, such as an interpreter. `prepare` sets
    /// that up from the scenario's values, and returns the function that makes the protocol from
    /// those of `variables`.
    pub fn per_run<P: Protocol, C: Fn(&mut Vars) -> P + 'static>(
        name: &str,
        description: &str,
        variables: Vec<Var>,
        prepare: impl Fn(&Prefs) -> Result<C, String> + Send + Sync + 'static,
    ) -> Self {
        let make_host: Arc<HostMaker> = Arc::new(move |prefs, system, listing| {
            Ok(Box::new(Hosted::new(prepare(prefs)?, system, listing)))
        });
        Self::hosted_by(name, description, variables, make_host, P::PROPERTIES_SHARE)
    }

    #[inline(never)]
    fn hosted_by(
        name: &str,
        description: &str,
        variables: Vec<Var>,
        make_host: Arc<HostMaker>,
        properties_share: bool,
    ) -> Self {
        Self {
            name: name.to_owned(),
            description: description.to_owned(),
            roles: vec![Role::Peer],
            starter: Role::Peer,
            requests: Vec::new(),
            variables,
            main_fields: Vec::new(),
            needs: Needs::empty(),
            watches_links: false,
            properties_share,
            judges: None,
            keeps_history: false,
            reads_vector_time: true,
            starts_itself: false,
            needed_work: None,
            make_stepper: None,
            make_host,
        }
    }

    pub(crate) fn stepped_by(
        self,
        make: impl Fn(&Prefs, &System, usize) -> Result<Box<dyn Stepper>, String>
        + Send
        + Sync
        + 'static,
    ) -> Self {
        Self { make_stepper: Some(Arc::new(make)), ..self }
    }

    /// Makes it a protocol between clients and servers, which `starter` starts.
    #[inline(never)]
    pub fn started_by(self, starter: Role) -> Self {
        let roles = if starter == Role::Peer { &Role::ALL[2..] } else { &Role::ALL[..2] };
        Self { roles: roles.to_vec(), starter, ..self }
    }

    /// Declares a request, which [`Protocol::on_request`] handles.
    #[inline(never)]
    pub fn request(mut self, name: &str, description: &str) -> Self {
        self.requests.push(RequestKind { name: name.into(), description: description.into() });
        self
    }

    pub(crate) fn check_request(&self, name: &str) -> Result<(), String> {
        let known = self.requests.iter().map(|kind| &kind.name);
        crate::require!(
            known.clone().any(|known| known == name),
            "`{}` declares no request `{name}`{}",
            self.name,
            suggestion(name, known)
        );
        Ok(())
    }

    /// Says what a scenario must have for it.
    pub fn needs(self, needs: Needs) -> Self {
        Self { needs: self.needs | needs, ..self }
    }

    /// Makes it the judge of `protocol`, in every scenario that is set up with it. It runs wherever
    /// that one does, [makes its requests](super::Context::request), is
    /// [handed its outputs](Protocol::on_output), and has its own properties tested in its place.
    pub fn judge_of(self, protocol: &str, allows: Powers) -> Self {
        Self { judges: Some((protocol.to_owned(), allows)), ..self }
    }

    /// Asks for calls of [`Protocol::on_link`].
    pub fn watches_links(self) -> Self {
        Self { watches_links: true, ..self }
    }

    /// Names the fields of the state that matter most, which the states view puts first. A dot
    /// leads into a field, as in `arbiter.queue`.
    #[inline(never)]
    pub fn main_fields(self, names: &[impl AsRef<str>]) -> Self {
        Self { main_fields: names.iter().map(|name| name.as_ref().to_owned()).collect(), ..self }
    }

    /// Says that it does all its work without a Start too, so that `check` does not ask for one.
    pub fn starts_itself(self) -> Self {
        Self { starts_itself: true, ..self }
    }

    /// Says that its properties mean nothing until it has [counted](super::Context::tally) `work`,
    /// so that `check` does not pass without.
    pub fn needs_work(self, work: &str) -> Self {
        Self { needed_work: Some(work.to_owned()), ..self }
    }

    /// Promises that no handler reads a vector time, so that `check` need not keep one.
    pub fn ignores_vector_time(self) -> Self {
        Self { reads_vector_time: false, ..self }
    }

    /// Asks for [`Context::clock_history`](super::Context::clock_history) to be kept.
    pub fn keeps_history(self) -> Self {
        Self { keeps_history: true, ..self }
    }
}

/// What a scenario can name: protocols, and the files of graphs.
#[derive(Clone, Default)]
pub struct Registry {
    protocols: Vec<Arc<Definition>>,
    /// Which of the programs that a scenario names may run.
    pub trust: Trust,
    pub(crate) read_graph: Option<Arc<GraphReader>>,
}

impl Registry {
    /// Adds a protocol, in place of any of the same name.
    pub fn add(&mut self, definition: Definition) {
        self.protocols.retain(|known| known.name != definition.name);
        self.protocols.push(Arc::new(definition));
    }

    /// The protocols, in the order they were added.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<Definition>> {
        self.protocols.iter()
    }

    /// The protocol called `name`, or an error with the nearest name.
    pub fn find(&self, name: &str) -> Result<&Arc<Definition>, String> {
        self.iter().find(|known| known.name == name).ok_or_else(|| {
            let names = self.iter().map(|known| &known.name);
            format!("unknown protocol `{name}`{}", suggestion(name, names))
        })
    }
}

impl FromIterator<Definition> for Registry {
    fn from_iter<I: IntoIterator<Item = Definition>>(definitions: I) -> Self {
        let mut registry = Self::default();
        definitions.into_iter().for_each(|definition| registry.add(definition));
        registry
    }
}
