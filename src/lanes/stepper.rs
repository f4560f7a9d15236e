//! One protocol's handlers and properties, for a caller that keeps the states itself.
//!
//! All that a search of every run asks of a protocol goes through [`Stepper`]. Only [`Typed`] is
//! compiled for each protocol, so it leaves all that it can to [`Native`].

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::convert::Infallible;
use std::rc::Rc;

use crate::prefs::Vars;
use crate::protocol::{
    Context, Description, Effect, Effects, Envelope, Input, Life, MessageId, Pid, Process,
    Protocol, Role, System, Test, Time, TimerId, Untyped, Uses, View,
};
use crate::value::{Data, Value};

/// A message, a timer or an output.
pub(crate) type Payload = Rc<dyn Data>;
/// A process's state or the properties' memory, in whatever form its stepper likes.
pub(crate) type Saved = Rc<dyn Any>;

/// Each process, given by its index, has one working state, which handlers change, and the
/// properties have one working memory. An error says what keeps the protocol from being explored,
/// as the rest of a sentence about the process.
pub(crate) trait Stepper {
    fn typed(&mut self) -> &mut dyn Erased;
    /// Makes the working state a copy of `saved`. If states cannot be copied, it returns false,
    /// and the caller repeats the calls that led there.
    fn load(&mut self, index: usize, saved: &Saved) -> bool;

    fn handle(&mut self, call: Call, input: Input<&dyn Data, &dyn Data>, out: &mut Actions) {
        self.typed().handle(call, input, out);
    }

    /// Leaves the working state only what is stable.
    fn forget(&mut self, system: &System, index: usize) -> Result<(), String> {
        self.typed().forget(system.profile(index), index);
        Ok(())
    }

    fn describe(&mut self, index: usize, out: &mut Description) -> Result<(), String>;
    /// The working state, as it was just described. One that cannot be copied is taken away, and
    /// the state that a process begins with takes its place.
    fn save(&mut self, index: usize) -> Saved;
    fn value(&mut self, index: usize, saved: &Saved) -> Value;

    fn describe_payload(&self, payload: &dyn Data, out: &mut Description) {
        out.data(payload);
    }

    /// Tests properties on saved states, and leaves them a working memory.
    fn test(&mut self, case: &Case) -> Result<Finding, String>;
    /// Describes that memory, and takes it.
    fn save_memory(&mut self, out: &mut Description) -> Result<Saved, String>;

    /// Describes the part of a state that properties have read so far, unless that is all of it.
    fn describe_watched(&mut self, _index: usize, _: &Saved, _out: &mut Description) -> bool {
        false
    }
}

/// Where and as what a handler runs.
pub(crate) struct Call<'a> {
    pub system: &'a System,
    pub process: &'a mut Process,
    pub now: Time,
}

/// Takes what a handler does.
pub(crate) struct Actions {
    pub role: Role,
    /// That of the message that is being handled.
    pub envelope: Option<Envelope>,
    /// The process crashes while it sends the message with this number.
    pub crash_at: Option<u64>,
    pub sends: Vec<Sent>,
    pub effects: Vec<Effect<Infallible, Payload>>,
    pub uses: Cell<Uses>,
}

pub(crate) struct Sent {
    pub to: Option<Pid>,
    pub payload: Payload,
    pub envelope: Envelope,
}

/// What properties are to be tested on.
pub(crate) struct Case<'a> {
    pub system: &'a System,
    pub processes: &'a [Process],
    pub now: Time,
    pub states: &'a [Saved],
    pub memory: &'a Saved,
    /// The member that has just acted.
    pub one: usize,
    /// The place of each property among the protocol's, and whether it is judged. If not, it runs
    /// because the others may read what it remembers, and cannot be broken.
    pub tested: &'a [(usize, bool)],
}

#[derive(Default)]
pub(crate) struct Finding {
    /// Whether a property does not hold, or could not be tested.
    pub is_broken: bool,
    /// What those that are not judged have used, and what the others have.
    pub uses: [Uses; 2],
    /// A bit for each process that they have looked at.
    pub seen: u64,
    /// Whether the [watched](Stepper::describe_watched) part of the states has grown.
    pub watches_more: bool,
}

/// The stepper of a protocol in Rust. Its states cannot be copied, so those that are saved are lent
/// to the properties.
pub(crate) struct Native(pub Box<dyn Erased>);

type Lent = RefCell<Box<dyn Data>>;

impl Native {
    fn swap(&mut self, saved: &[Saved]) {
        for (index, saved) in saved.iter().enumerate() {
            self.0.swap(index, &mut **cast::<Lent>(&**saved).borrow_mut());
        }
    }
}

impl Stepper for Native {
    fn typed(&mut self) -> &mut dyn Erased {
        &mut *self.0
    }

    fn load(&mut self, _: usize, _: &Saved) -> bool {
        false
    }

    fn describe(&mut self, index: usize, out: &mut Description) -> Result<(), String> {
        out.data(self.0.state(index));
        Ok(())
    }

    fn save(&mut self, index: usize) -> Saved {
        let mut state = self.0.first_state();
        self.0.swap(index, &mut *state);
        Rc::new(Lent::new(state))
    }

    fn value(&mut self, _: usize, saved: &Saved) -> Value {
        cast::<Lent>(&**saved).borrow().as_ref().value()
    }

    fn test(&mut self, case: &Case) -> Result<Finding, String> {
        self.0.load_tests(case.memory);
        self.swap(case.states);
        let finding = case.test(&mut *self.0);
        self.swap(case.states);
        Ok(finding)
    }

    fn save_memory(&mut self, out: &mut Description) -> Result<Saved, String> {
        Ok(self.0.save_tests(out))
    }
}

/// What takes the types of a protocol.
pub(crate) trait Erased {
    fn handle(&mut self, call: Call, input: Input<&dyn Data, &dyn Data>, out: &mut Actions);
    fn forget(&mut self, profile: usize, index: usize);
    fn state(&mut self, index: usize) -> &mut dyn Data;
    fn first_state(&self) -> Box<dyn Data>;
    fn swap(&mut self, index: usize, state: &mut dyn Any);
    fn load_tests(&mut self, saved: &Saved);
    fn save_tests(&mut self, out: &mut Description) -> Saved;
    /// Whether one property holds, what it has used, and the processes that it has looked at.
    fn test(&mut self, case: &Case, place: usize) -> (bool, Uses, u64);
}

impl Case<'_> {
    /// Runs the tests on the working states and memory, until a property is broken.
    pub fn test(&self, typed: &mut dyn Erased) -> Finding {
        let mut finding = Finding::default();
        finding.is_broken = self.tested.iter().any(|&(place, is_judged)| {
            let (holds, uses, seen) = typed.test(self, place);
            finding.uses[usize::from(is_judged)] |= uses;
            finding.seen |= seen;
            is_judged && !holds
        });
        finding
    }
}

/// A protocol with the working states of all processes.
pub(crate) struct Typed<P: Protocol> {
    protocol: usize,
    /// The protocol's variables, for each of the system's profiles.
    profiles: Vec<P>,
    pub states: Vec<P::State>,
    tests: Tests<P>,
}

/// Those of the properties, each with its memory.
type Tests<P> = Vec<Box<dyn Test<P>>>;

impl<P: Protocol> Typed<P> {
    /// For the protocol with this name and index.
    pub fn new(
        configure: &dyn Fn(&mut Vars) -> P,
        system: &System,
        name: &str,
        protocol: usize,
    ) -> Self {
        let (mut profiles, mut states, mut tests) = (Vec::new(), Vec::new(), Vec::new());
        for prefs in system.profiles.iter() {
            profiles.push(configure(&mut Vars::reading(name, prefs)));
        }
        states.resize_with(system.settings.processes, P::State::default);
        for property in &profiles[0].properties() {
            tests.push(property.test.copy());
        }
        Self { protocol, profiles, states, tests }
    }
}

impl<P: Protocol> Erased for Typed<P> {
    fn handle(&mut self, call: Call, input: Input<&dyn Data, &dyn Data>, out: &mut Actions) {
        let input =
            input.map(|it| cast::<P::Message>(it).clone(), |it| cast::<P::Timer>(it).clone());
        let Call { system, process, now } = call;
        let (index, handler) = (process.index, (self.protocol, out.role));
        // Hidden from the compiler, or it would make the handlers anew for this caller.
        let effects = std::hint::black_box(out as &mut dyn Effects<_, _>);
        let mut ctx = Context::new(process, system, now, handler, effects);
        ctx.handle(&self.profiles[system.profile(index)], &mut self.states[index], input);
    }

    fn forget(&mut self, profile: usize, index: usize) {
        let state = &mut self.states[index];
        *state = self.profiles[profile].stable(std::mem::take(state));
    }

    fn state(&mut self, index: usize) -> &mut dyn Data {
        &mut self.states[index]
    }

    fn first_state(&self) -> Box<dyn Data> {
        Box::new(P::State::default())
    }

    fn swap(&mut self, index: usize, state: &mut dyn Any) {
        std::mem::swap(&mut self.states[index], state.downcast_mut().expect(OWN));
    }

    fn load_tests(&mut self, saved: &Saved) {
        self.tests = cast::<Tests<P>>(&**saved).iter().map(|test| test.copy()).collect();
    }

    fn save_tests(&mut self, out: &mut Description) -> Saved {
        self.tests.iter().for_each(|test| out.data(test.memory()));
        Rc::new(std::mem::take(&mut self.tests))
    }

    fn test(&mut self, case: &Case, place: usize) -> (bool, Uses, u64) {
        let Case { system, processes, now, one, .. } = *case;
        let view = View::new(system, processes, now, self.protocol, &self.profiles, &self.states);
        let verdict = self.tests[place].run(&view.at(one), &view);
        (verdict.is_ok() && view.failure.take().is_none(), view.uses.get(), view.seen.get())
    }
}

const OWN: &str = "a stepper is given only what it has made";

/// What a stepper has made, as the type that it has.
pub(crate) fn cast<T: Any>(any: &dyn Any) -> &T {
    any.downcast_ref().expect(OWN)
}

impl<M: Data, T: Data> Effects<M, T> for Actions {
    fn send(&mut self, process: &mut Process, to: Option<Pid>, message: M) -> bool {
        self.post(process, to, Rc::new(message))
    }

    fn set_timer(&mut self, process: &mut Process, id: TimerId, timer: T) -> bool {
        self.add(process, Effect::SetTimer(id, Rc::new(timer)))
    }

    fn apply(&mut self, process: &mut Process, effect: Untyped) -> bool {
        self.add(process, effect.typed())
    }

    fn envelope(&self) -> Option<Envelope> {
        self.uses.update(|uses| uses | Uses::ENVELOPE);
        self.envelope.clone()
    }

    fn note(&self, used: Uses) {
        self.uses.update(|uses| uses | used);
    }
}

impl Actions {
    pub fn new(role: Role, crash_at: Option<u64>) -> Self {
        let (sends, effects, uses) = Default::default();
        Self { role, envelope: None, crash_at, sends, effects, uses }
    }

    /// Whether the handler has stopped the run.
    pub fn has_failed(&self) -> bool {
        matches!(self.effects.last(), Some(Effect::Fail(_)))
    }

    #[inline(never)]
    fn add(&mut self, process: &mut Process, effect: Effect<Infallible, Payload>) -> bool {
        if matches!(effect, Effect::Crash(_)) {
            (process.life, process.crashes) = (Life::Crashed, process.crashes + 1);
        }
        let is_only_shown =
            matches!(effect, Effect::Tick | Effect::Mark(..) | Effect::Log(_) | Effect::Status(_));
        if !is_only_shown && !self.has_failed() {
            self.effects.push(effect);
        }
        !self.has_failed()
    }

    #[inline(never)]
    fn post(&mut self, sender: &mut Process, to: Option<Pid>, payload: Payload) -> bool {
        let envelope = Envelope {
            id: MessageId { from: sender.pid, nth: sender.sent },
            role: self.role,
            lamport: sender.lamport,
            vector: sender.vector.clone(),
        };
        self.sends.push(Sent { to, payload, envelope });
        if self.crash_at == Some(sender.sent) {
            self.add(sender, Effect::Crash(None));
        }
        !self.has_failed()
    }
}
