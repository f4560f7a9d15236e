//! Running handlers by hand, with no engine.

use super::dice::Dice;
use super::effect::{Effect, Effects, Input, Untyped};
use super::handlers::{Context, Protocol};
use super::pid::{Pid, Role, Roster};
use super::process::{Life, Process, TimerId};
use super::system::{Reader, System};
use super::time::Time;
use crate::prefs::Prefs;

/// One process by itself: a state and an input go in, and the state and effects come out.
pub struct Harness {
    /// The global time that handlers see.
    pub now: Time,
    role: Role,
    process: Process,
    system: System,
}

impl Harness {
    /// The process `pid` in `role`, among those from 1 to `count`.
    ///
    /// # Panics
    ///
    /// If it is not among them.
    pub fn new(pid: Pid, role: Role, count: u32) -> Self {
        let roster = Roster::new((1..=count).map(Pid).collect());
        let mut system = System::new(roster, Vec::new(), Prefs::new(), Prefs::new(), 1);
        system.reader = Reader::Trace;
        let process = Process::all(&system, Dice::new(0).family(), true).find(|one| one.pid == pid);
        let process = process.expect("the PID is from 1 to the count");
        system.roles_mut(process.index, 0).set(role, true);
        Self { now: Time(0), role, process, system }
    }

    /// Runs the handler for `input`, and returns what it did, in order.
    pub fn handle<P: Protocol>(
        &mut self,
        protocol: &P,
        state: &mut P::State,
        input: Input<P::Message, P::Timer>,
    ) -> Vec<Effect<P::Message, P::Timer>> {
        let mut effects = Vec::new();
        let Self { now, role, process, system } = self;
        Context::new(process, system, *now, (0, *role), &mut effects)
            .handle(protocol, state, input);
        effects
    }
}

impl<M, T> Effects<M, T> for Vec<Effect<M, T>> {
    fn send(&mut self, _: &mut Process, to: Option<Pid>, message: M) -> bool {
        self.push(Effect::Send(to, message));
        true
    }

    fn set_timer(&mut self, _: &mut Process, id: TimerId, timer: T) -> bool {
        self.push(Effect::SetTimer(id, timer));
        true
    }

    fn apply(&mut self, process: &mut Process, effect: Untyped) -> bool {
        if matches!(effect, Effect::Crash(_)) {
            process.life = Life::Crashed;
        }
        self.push(effect.typed());
        !matches!(self.last(), Some(Effect::Fail(_)))
    }
}
