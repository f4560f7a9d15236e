//! Calls handlers on states that are known by their number.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::error::{Error, Stop, refuse};
use super::links::{group, members};
use super::local::{Base, Clocks, PayloadId, StateId};
use super::plan::Plan;
use crate::lanes::{
    Actions, Call, Choices, Description, Dice, Draw, Effect, Envelope, Input, MessageId, Payload,
    Process, Reader, Role, Roles, Saved, Settings, Stepper, System, Time, TimerId, Uses,
    split_request,
};
use crate::value::Data;

/// So many states that are made a second time are compared with the first.
const COMPARED: usize = 1000;

/// Things by their description, in the order in which they were first seen.
pub(super) type Interned<T> = IndexMap<Box<[u8]>, T, FxBuildHasher>;

/// The bytes that one of the things in an [`Interned`] is counted as.
fn weight(description: &[u8]) -> usize {
    300 + 8 * description.len()
}

/// The place of the thing that is described. If it is new, it is kept and counted in `bytes`.
pub(super) fn intern<T>(all: &mut Interned<T>, key: &[u8], thing: T, bytes: &mut usize) -> u32 {
    all.get_index_of(key).unwrap_or_else(|| {
        *bytes += weight(key);
        all.insert_full(key.into(), thing).0
    }) as u32
}

/// A reason to call a handler.
#[derive(Clone)]
pub(super) enum Cause {
    Activate,
    Start,
    Request(Rc<str>),
    /// With the sender's index.
    Message(u8, PayloadId, Clocks),
    Timer(PayloadId),
    Output(PayloadId),
    Recover,
    Round(u16),
    Link(u8, bool),
    /// No handler, but a reboot's loss of memory.
    Forget,
}

/// All that one call depends on, but for the dice.
#[derive(Clone)]
pub(super) struct Arguments {
    pub base: Base,
    pub roles: Roles,
    pub role: Role,
    pub round: u16,
    pub state: StateId,
    pub cause: Cause,
    /// The number of a message during which the process crashes.
    pub crash_at: Option<u64>,
}

/// What a call has led to.
pub(super) struct Called {
    pub base: Base,
    pub state: StateId,
    pub actions: Actions,
    /// The ids of the timers that the state now holds.
    pub names: Vec<TimerId>,
}

/// A call, with the outcomes of its dice.
type Origin = (Arguments, Vec<(Draw, u64)>);

pub(super) struct Known {
    pub saved: Saved,
    pub names: Box<[TimerId]>,
    /// The call that first led to it.
    origin: Option<Origin>,
}

/// One protocol, with all its states so far. The first are those that the processes begin with.
pub(super) struct Hosted {
    pub stepper: Box<dyn Stepper>,
    pub states: Interned<Known>,
    /// For each process, the state that its working state is equal to, if that is known.
    working: Vec<Option<StateId>>,
}

pub(super) struct Handlers<'a> {
    pub plan: &'a Plan,
    pub system: System,
    pub processes: Vec<Process>,
    pub protocols: Vec<Hosted>,
    pub payloads: Interned<Payload>,
    /// What the protocols are known to use. Only these clocks are part of a state.
    pub uses: Uses,
    pub description: Description,
    pub bytes: usize,
    /// How many handlers have run.
    pub calls: u64,
    compared: usize,
}

impl<'a> Handlers<'a> {
    pub fn new(plan: &'a Plan, uses: Uses) -> Result<Self, Error> {
        let mut system = plan.system().clone();
        system.reader = Reader::Nobody;
        let mut handlers = Self {
            plan,
            processes: Process::all(&system, Dice::new(0).family(), false).collect(),
            system,
            protocols: Vec::new(),
            payloads: Interned::default(),
            uses,
            description: Description::default(),
            bytes: 0,
            calls: 0,
            compared: 0,
        };
        for (protocol, definition) in plan.setup.protocols().iter().enumerate() {
            let blame = |what: String| Error::Refused(format!("{} {what}", definition.name));
            let make = definition.make_stepper.as_ref();
            let make =
                make.ok_or_else(|| blame("keeps its states where no search can save them".into()))?;
            let stepper =
                make(&plan.setup.scenario().prefs, &handlers.system, protocol).map_err(blame)?;
            let (states, working) = (Interned::default(), vec![None; plan.scripts.len()]);
            handlers.protocols.push(Hosted { stepper, states, working });
            for index in 0..plan.scripts.len() {
                handlers.intern(protocol, index, || None).map_err(blame)?;
            }
        }
        Ok(handlers)
    }

    pub fn call(
        &mut self,
        protocol: usize,
        call: Arguments,
        choices: &mut Choices,
    ) -> Result<Called, Stop> {
        let (index, first) = (usize::from(call.base.index), choices.used);
        self.prepare(protocol, index, call.state)?;
        let actions = self.perform(protocol, &call, choices);
        if let Some(what) = self.unaccountable(&actions, choices) {
            return Err(self.blame(protocol, &call, &what).into());
        }
        let mut used = actions.uses.get();
        let sets_timer = actions.effects.iter().any(|it| matches!(it, Effect::SetTimer(..)));
        used.set(Uses::TIMERS, sets_timer && !self.system.is_judge(protocol));
        if !self.uses.contains(used) {
            return Err(Stop::Uses(used));
        }

        let process @ Process { lamport, vector, sent, .. } = &self.processes[index];
        let clocks = Clocks { lamport: *lamport, vector: vector.clone(), sent: *sent };
        let marks = group(process.marks().map(|pid| self.system.roster.known(pid)));
        let base = Base { marks, clocks, ..call.base };
        if actions.has_failed() {
            return Ok(Called { base, state: call.state, actions, names: Vec::new() });
        }
        let origin = || Some((call.clone(), choices.made[first..choices.used].into()));
        let state =
            self.intern(protocol, index, origin).map_err(|it| self.blame(protocol, &call, &it))?;
        Ok(Called { base, state, actions, names: self.description.timers.clone() })
    }

    /// Sets up a process as handlers and properties see it.
    pub fn show(&mut self, base: &Base, protocol: usize, roles: Roles) {
        let Base { index, status, ever_crashed, marks, clocks } = base;
        let process = &mut self.processes[usize::from(*index)];
        (process.life, process.crashes) = (status.life(), (*ever_crashed).into());
        (process.lamport, process.sent) = (clocks.lamport, clocks.sent);
        process.vector.clone_from(&clocks.vector);
        let shown = group(process.marks().map(|pid| self.system.roster.known(pid)));
        for other in members(shown ^ marks) {
            process.set_mark(self.system.roster.pid(other), marks >> other & 1 == 1);
        }
        *self.system.roles_mut(process.index, protocol) = roles;
    }

    pub fn intern_payload(
        &mut self,
        protocol: usize,
        payload: Payload,
    ) -> Result<PayloadId, Error> {
        let description = &mut self.description;
        description.clear();
        // A message and a timer may read alike.
        description.data_type(protocol, &*payload);
        self.protocols[protocol].stepper.describe_payload(&*payload, description);
        if !description.timers.is_empty() {
            let kind = payload.kind().unwrap_or("a message");
            return refuse(format!("`{kind}` carries the id of a timer; keep that in the state"));
        }
        Ok(intern(&mut self.payloads, &description.bytes, payload, &mut self.bytes))
    }

    pub fn payload(&self, id: PayloadId) -> &dyn Data {
        &*self.payloads[id as usize]
    }

    /// Describes the working state, and keeps it if it is new.
    fn intern(
        &mut self,
        protocol: usize,
        index: usize,
        origin: impl FnOnce() -> Option<Origin>,
    ) -> Result<StateId, String> {
        self.describe(protocol, index)?;
        let Hosted { stepper, states, working } = &mut self.protocols[protocol];
        let Description { bytes, timers } = &self.description;
        if let Some((id, _, known)) = states.get_full(&bytes[..]) {
            working[index] = (*known.names == **timers).then_some(id as StateId);
            return Ok(id as StateId);
        }
        self.bytes += weight(bytes);
        let known =
            Known { saved: stepper.save(index), names: timers[..].into(), origin: origin() };
        Ok(states.insert_full(bytes[..].into(), known).0 as StateId)
    }

    fn describe(&mut self, protocol: usize, index: usize) -> Result<(), String> {
        self.description.clear();
        self.protocols[protocol].stepper.describe(index, &mut self.description)?;
        self.description.bytes.push(index as u8);
        Ok(())
    }

    /// Makes a process's working state equal to `state`: by a copy, or by the calls that led there.
    fn prepare(&mut self, protocol: usize, index: usize, state: StateId) -> Result<(), Error> {
        let Hosted { stepper, states, working } = &mut self.protocols[protocol];
        let (working, mut calls, mut at) = (working[index].take(), Vec::new(), state);
        if stepper.load(index, &states[state as usize].saved) {
            return Ok(());
        }
        while Some(at) != working {
            let Some((call, made)) = states[at as usize].origin.clone() else {
                // That leaves the first state in its place.
                stepper.save(index);
                break;
            };
            at = call.state;
            calls.push((call, Choices { made, ..Choices::default() }));
        }
        for (call, choices) in calls.iter_mut().rev() {
            self.perform(protocol, call, choices);
        }
        if !calls.is_empty() && self.compared < COMPARED {
            self.compared += 1;
            let is_described = self.describe(protocol, index).is_ok();
            let found = self.protocols[protocol].states.get_index_of(&self.description.bytes[..]);
            if !is_described || found != Some(state as usize) {
                let what = "comes to another state each time. Does it hold a `HashMap` or a \
                    `HashSet`, or remember something outside its state?";
                return Err(self.blame(protocol, &calls[0].0, what));
            }
        }
        Ok(())
    }

    fn perform(&mut self, protocol: usize, call: &Arguments, choices: &mut Choices) -> Actions {
        let Arguments { base, roles, role, round, state, cause, crash_at } = call;
        self.show(base, protocol, *roles);
        self.calls += 1;
        let Self { system, processes, protocols, payloads, .. } = self;
        let (index, hosted) = (usize::from(base.index), &mut protocols[protocol]);
        let (process, mut actions) = (&mut processes[index], Actions::new(*role, *crash_at));
        let names = hosted.states[*state as usize].names.iter();
        process.timers_set = names.map(|id| id.serial).max().unwrap_or(0);
        process.dice = Dice::choosing();
        let payload = |id: &PayloadId| &*payloads[*id as usize];
        let pid = |index: &u8| system.roster.pid((*index).into());
        let input = match cause {
            Cause::Activate => Input::Activate,
            Cause::Start => Input::Start,
            Cause::Request(text) => {
                let (name, argument) = split_request(text);
                Input::Request(name, argument)
            }
            Cause::Message(from, message, Clocks { lamport, vector, sent }) => {
                let (id, role) = (MessageId { from: pid(from), nth: *sent }, role.counterpart());
                actions.envelope =
                    Some(Envelope { id, role, lamport: *lamport, vector: vector.clone() });
                Input::Message(id.from, payload(message))
            }
            Cause::Timer(timer) => Input::Timer(payload(timer)),
            Cause::Output(output) => Input::Output(payload(output)),
            Cause::Recover => Input::Recover,
            Cause::Round(number) => Input::Round((*number).into()),
            Cause::Link(neighbour, is_up) => Input::Link(pid(neighbour), *is_up),
            Cause::Forget => {
                let failure = hosted.stepper.forget(system, index).err();
                actions.effects.extend(failure.map(Effect::Fail));
                return actions;
            }
        };
        let call = Call { system, process, now: start_of(*round) };
        choices.follow(|| hosted.stepper.handle(call, input, &mut actions));
        actions
    }

    /// What a call has done that no state can account for.
    fn unaccountable(&self, actions: &Actions, choices: &Choices) -> Option<String> {
        let has = |test: fn(&Effect<_, _>) -> bool| actions.effects.iter().any(test);
        let waits = || has(|it| matches!(it, Effect::SetTimer(..) | Effect::Crash(Some(_))));
        if let Some(clock) = actions.uses.get().physical_clock() {
            Some(reads_clock(&clock))
        } else if has(|it| matches!(it, Effect::Clock(_))) {
            Some("sets its physical clock, and time is ignored".into())
        } else if self.plan.has_rounds && waits() {
            Some(
                "sets a timer under `sim.rounds`, and time is ignored; count rounds instead".into(),
            )
        } else {
            choices.refusal.as_deref().map(too_random)
        }
    }

    /// Says in which handler `what` happens.
    fn blame(&self, protocol: usize, call: &Arguments, what: &str) -> Error {
        let kind = |id: &PayloadId| self.payload(*id).kind();
        let (handler, kind) = match &call.cause {
            Cause::Activate => ("on_activate", None),
            Cause::Start => ("on_start", None),
            Cause::Request(text) => ("on_request", Some(split_request(text).0)),
            Cause::Message(_, id, _) => ("on_message", kind(id)),
            Cause::Timer(id) => ("on_timer", kind(id)),
            Cause::Output(id) => ("on_output", kind(id)),
            Cause::Recover => ("on_recover", None),
            Cause::Round(_) => ("on_round", None),
            Cause::Link(..) => ("on_link", None),
            Cause::Forget => ("stable", None),
        };
        let kind = kind.map(|kind| format!(".{kind}")).unwrap_or_default();
        let (name, pid) = (self.plan.name_of(protocol), self.plan.pid(call.base.index.into()));
        Error::Refused(format!("in `{handler}{kind}` of {name}, {pid} {what}"))
    }
}

pub(super) fn reads_clock(clock: &str) -> String {
    format!("reads a physical clock (`{clock}`), and time is ignored")
}

pub(super) fn too_random(what: &str) -> String {
    format!(
        "draws {what}: too many outcomes to try. Draw from a small range and scale that, or use `chance`"
    )
}

/// The time that handlers are given, which tells them nothing but the round.
pub(super) fn start_of(round: u16) -> Time {
    Time(i64::from(round.saturating_sub(1)) * Settings::ROUND)
}
