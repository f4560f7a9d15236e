//! All that a protocol can see and do.

use std::fmt::Display;
use std::rc::Rc;

use super::dice::Dice;
use super::effect::{Effect, Effects, Input, Untyped};
use super::handlers::{Context, Protocol};
use super::links::Neighbours;
use super::pid::{Pid, Role, Roles};
use super::powers::Powers;
use super::process::{ClockHistory, Envelope, Life, Process, TimerId};
use super::settings::{ProcessSettings, Settings};
use super::system::{Reader, System};
use super::time::{Clock, LocalTime, Millis, Time};
use super::uses::Uses;
use crate::graph::Weight;
use crate::prefs::Value;
use crate::value::Data;

impl<'a, P: Protocol> Context<'a, P> {
    /// For a handler that runs in a role of the protocol with this index.
    #[inline(always)]
    pub(crate) fn new(
        process: &'a mut Process,
        system: &'a System,
        now: Time,
        (protocol, role): (usize, Role),
        effects: &'a mut dyn Effects<P::Message, P::Timer>,
    ) -> Self {
        Self { process, system, now, protocol, role, effects, has_halted: false }
    }

    /// Runs the handler for `input`.
    #[inline(always)]
    pub(crate) fn handle(
        &mut self,
        protocol: &P,
        state: &mut P::State,
        input: Input<P::Message, P::Timer>,
    ) {
        match input {
            Input::Activate => protocol.on_activate(state, self),
            Input::Start => protocol.on_start(state, self),
            Input::Request(name, argument) => protocol.on_request(state, self, name, argument),
            Input::Message(from, message) => protocol.on_message(state, self, from, message),
            Input::Timer(timer) => protocol.on_timer(state, self, timer),
            Input::Recover => protocol.on_recover(state, self),
            Input::Output(output) => protocol.on_output(state, self, output),
            Input::Round(round) => protocol.on_round(state, self, round),
            Input::Link(neighbour, is_up) => protocol.on_link(state, self, neighbour, is_up),
        }
    }

    #[inline(always)]
    fn emit(&mut self, effect: Untyped) {
        self.has_halted = !self.effects.apply(self.process, effect);
    }

    /// False once the process has crashed, or the run has halted, in this very handler.
    #[inline]
    fn can_act(&self) -> bool {
        self.process.life == Life::Up && !self.has_halted
    }
}

/// Who is who.
impl<P: Protocol> Context<'_, P> {
    /// This process's id.
    pub fn pid(&self) -> Pid {
        self.process.pid
    }

    /// This process's place in [`pids`](Self::pids), and so its entry in a vector time.
    pub fn index(&self) -> usize {
        self.process.index
    }

    /// Every PID of the scenario, ascending, this process's included.
    pub fn pids(&self) -> &[Pid] {
        &self.system.roster.pids
    }

    /// The place of `pid` in [`pids`](Self::pids), if it is there.
    pub fn index_of(&self, pid: Pid) -> Option<usize> {
        self.system.roster.index(pid)
    }

    /// The other PIDs, ascending. The iterator does not borrow the context, so a loop can send.
    pub fn others(&self) -> impl Iterator<Item = Pid> + Clone + use<P> {
        let (roster, own) = (self.system.roster.clone(), self.process.index);
        (0..roster.pids.len())
            .filter(move |index| *index != own)
            .map(move |index| roster.pid(index))
    }

    /// The PIDs in a [`pids`](crate::prefs::Vars::pids) variable or, if it is empty, all others.
    pub fn listed_or_others<C: FromIterator<Pid>>(&self, listed: &[i64]) -> C {
        self.system.roster.listed_or_others(listed, self.pid()).collect()
    }

    /// One of the [neighbours](Self::neighbours) at random, if there are any.
    #[inline(always)]
    pub fn random_other(&mut self) -> Option<Pid> {
        let (system, own) = (self.system, self.process.index);
        let degree = system.degree(own);
        let pick = self.dice().below(degree);
        if degree > 0 { Some(system.roster.pid(system.neighbour(own, pick))) } else { None }
    }

    /// The role that this handler runs as.
    pub fn role(&self) -> Role {
        self.role
    }

    /// This process's active roles in the protocol.
    pub fn roles(&self) -> Roles {
        self.system.roles(self.process.index, self.protocol)
    }
}

/// The graph.
impl<P: Protocol> Context<'_, P> {
    /// The PIDs that this process is linked to, cut or not: all others, unless the scenario has a
    /// graph. The iterator does not borrow the context.
    pub fn neighbours(&self) -> Neighbours {
        self.system.neighbours(self.process.index)
    }

    /// The weight of the link to `neighbour`, if that is one.
    pub fn weight(&self, neighbour: Pid) -> Option<Weight> {
        self.system.weight(self.process.index, neighbour)
    }

    /// The next process on the ring. On any other graph, that with the next PID.
    pub fn successor(&self) -> Pid {
        self.system.around(self.process.index)[1]
    }

    /// The process whose [successor](Self::successor) this is.
    pub fn predecessor(&self) -> Pid {
        self.system.around(self.process.index)[0]
    }

    /// Marks the link to `neighbour`, as part of a spanning tree or the like. A link is marked
    /// while either end has a mark on it.
    pub fn mark(&mut self, neighbour: Pid) {
        self.set_mark(neighbour, true);
    }

    /// Takes this process's mark off the link to `neighbour`.
    pub fn unmark(&mut self, neighbour: Pid) {
        self.set_mark(neighbour, false);
    }

    fn set_mark(&mut self, neighbour: Pid, is_marked: bool) {
        if self.weight(neighbour).is_none() {
            self.fail(format_args!("has no link to {neighbour} to mark"));
        } else if self.can_act() && self.process.set_mark(neighbour, is_marked) {
            self.emit(Effect::Mark(neighbour, is_marked));
        }
    }
}

/// Messages.
impl<P: Protocol> Context<'_, P> {
    /// Sends one message to every neighbour.
    pub fn broadcast(&mut self, message: P::Message) {
        self.process.broadcasts = self.process.broadcasts.saturating_add(self.can_act().into());
        self.post(None, message);
    }

    /// Sends a message to a neighbour. One to itself arrives at once and is never lost.
    #[inline(always)]
    pub fn send(&mut self, to: Pid, message: P::Message) {
        match self.index_of(to) {
            Some(index) if self.system.reaches(self.process.index, index) => {
                self.post(Some(to), message)
            }
            index => self.fail(wrong_receiver(to, index.is_some())),
        }
    }

    /// The id, sending role and stamps of the message that is being handled.
    pub fn envelope(&self) -> Option<Envelope> {
        self.effects.envelope()
    }

    #[inline(always)]
    fn post(&mut self, to: Option<Pid>, message: P::Message) {
        if self.can_act() {
            self.process.tick(self.now, true, true);
            self.process.sent += 1;
            self.has_halted = !self.effects.send(self.process, to, message);
        }
    }
}

/// The protocol's user, and its judge.
impl<P: Protocol> Context<'_, P> {
    /// Hands the protocol's user something, such as a grant or a delivery.
    pub fn output(&mut self, output: impl Data) {
        if self.can_act() {
            self.emit(Effect::Output(Rc::new(output)));
        }
    }

    /// As a judge, makes a request of the protocol on this process, once this handler is done.
    /// `text` is the request's name, then any argument after a space.
    pub fn request(&mut self, text: impl Display) {
        if !self.system.is_judge(self.protocol) {
            self.fail("only a judge makes requests");
        } else if self.can_act() {
            self.emit(Effect::Request(text.to_string()));
        }
    }

    /// Says why this protocol's judge keeps a power from it, if it does. What changes something
    /// asks by itself; a binding to another language must ask before it reads global time.
    pub fn permit(&self, power: Powers) -> Result<(), String> {
        let judged = self.system.judged.filter(|judged| judged.protocol == self.protocol);
        judged.map_or(Ok(()), |judged| judged.allows.permit(power))
    }

    fn may(&mut self, power: Powers) -> bool {
        self.permit(power).map_err(|reason| self.fail(reason)).is_ok()
    }
}

/// Physical time.
impl<P: Protocol> Context<'_, P> {
    /// Global time, which a real process could not know.
    pub fn global_time(&self) -> Time {
        self.effects.note(Uses::GLOBAL_TIME);
        self.now
    }

    /// The round that what it sends now belongs to, from 1. Without `sim.rounds`, 0.
    pub fn round(&self) -> u64 {
        if self.system.settings.rounds { self.now.round() } else { 0 }
    }

    /// The time on this process's clock.
    pub fn local_time(&self) -> LocalTime {
        self.effects.note(Uses::LOCAL_TIME);
        self.process.clock.read(self.now)
    }

    /// Sets this process's clock, never below 0. Deadlines that it jumps over fire at once.
    pub fn set_local_time(&mut self, time: LocalTime) {
        if !self.may(Powers::SET_CLOCKS) {
            return;
        }
        let was = self.process.clock.read(self.now);
        self.process.clock.set(self.now, time);
        self.emit(Effect::Clock(was));
    }

    /// How much faster than global time this process's clock runs: 0.1 is 10 %.
    pub fn variance(&self) -> f64 {
        self.effects.note(Uses::VARIANCE);
        self.process.clock.variance()
    }

    /// Changes the rate of this process's clock.
    pub fn set_variance(&mut self, variance: f64) {
        if !self.may(Powers::SET_CLOCKS) {
            return;
        }
        let max = Clock::MAX_VARIANCE;
        if variance > -1.0 && variance <= max.into() {
            self.process.clock.set_variance(self.now, variance);
            self.emit(Effect::Clock(self.process.clock.read(self.now)));
        } else {
            self.fail(format_args!("a variance must be above -1, at most {max}, not {variance}"));
        }
    }

    /// Has [`Protocol::on_timer`] called with `timer`, once, `after` this long on the local clock.
    pub fn set_timer(&mut self, after: Millis, timer: P::Timer) -> TimerId {
        self.process.timers_set += 1;
        let deadline = self.process.clock.read(self.now) + after.max(0);
        let id = TimerId { deadline, serial: self.process.timers_set };
        self.has_halted = !self.effects.set_timer(self.process, id, timer);
        id
    }

    /// Cancels a timer, unless it has fired already.
    pub fn cancel_timer(&mut self, id: TimerId) {
        self.emit(Effect::Cancel(Some(id)));
    }

    /// Cancels all the timers that this role has set.
    pub fn cancel_timers(&mut self) {
        self.emit(Effect::Cancel(None));
    }
}

/// Logical time. Sending and receiving keep it by themselves.
impl<P: Protocol> Context<'_, P> {
    /// This process's Lamport time.
    pub fn lamport(&self) -> u64 {
        self.effects.note(Uses::LAMPORT);
        self.process.lamport
    }

    /// Adds 1 to the Lamport time.
    pub fn tick_lamport(&mut self) {
        self.tick(true, false);
    }

    /// Sets the Lamport time.
    pub fn set_lamport(&mut self, time: u64) {
        self.process.lamport = time;
        self.tick(false, false);
    }

    /// Raises the Lamport time to at least `time`.
    pub fn merge_lamport(&mut self, time: u64) {
        self.set_lamport(time.max(self.process.lamport));
    }

    /// This process's vector time, unless `sim.vectortime` is off.
    pub fn vector(&self) -> Option<&[u64]> {
        self.effects.note(Uses::VECTOR);
        self.process.vector.as_deref()
    }

    /// Adds 1 to this process's own entry of the vector time.
    pub fn tick_vector(&mut self) {
        self.tick(false, true);
    }

    /// Sets the vector time. Entries that `time` lacks become 0.
    pub fn set_vector(&mut self, time: &[u64]) {
        if let Some(own) = &mut self.process.vector {
            Rc::make_mut(own).fill(0);
        }
        self.merge_vector(time);
    }

    /// Raises each entry of the vector time to at least that in `time`.
    pub fn merge_vector(&mut self, time: &[u64]) {
        self.process.merge(0, Some(time));
        self.tick(false, false);
    }

    fn tick(&mut self, lamport: bool, vector: bool) {
        self.process.tick(self.now, lamport, vector);
        self.emit(Effect::Tick);
    }

    /// The values that both clocks have had, if the protocol
    /// [asked](crate::lanes::Definition::keeps_history) for them.
    pub fn clock_history(&self) -> Option<&ClockHistory> {
        self.effects.note(Uses::CLOCK_HISTORY);
        self.process.history.as_deref()
    }
}

/// Everything else.
impl<P: Protocol> Context<'_, P> {
    /// Writes a line to the log. Pass `format_args!`, which costs nothing when no log is kept.
    pub fn log(&mut self, line: impl Display) {
        if self.system.reader == Reader::Trace && self.can_act() {
            self.emit(Effect::Log(line.to_string()));
        }
    }

    /// Gives this process's lane a short status, such as `leader`. An empty one clears it.
    #[inline]
    pub fn status(&mut self, status: impl Display) {
        if self.system.reader != Reader::Nobody && self.can_act() {
            self.emit(Effect::Status(status.to_string()));
        }
    }

    /// Counts a piece of real work, such as `commit`. Summaries and `check` report the counts.
    pub fn tally(&mut self, name: &str) {
        self.has_halted = !self.effects.tally(self.process, name);
    }

    /// This process's own stream of random numbers.
    #[inline]
    pub fn dice(&mut self) -> &mut Dice {
        &mut self.process.dice
    }

    /// The simulation's variables.
    pub fn settings(&self) -> &Settings {
        &self.system.settings
    }

    /// This process's clock and network variables.
    pub fn process_settings(&self) -> &ProcessSettings {
        self.system.settings_of(self.process.index)
    }

    /// The value that any variable has for this process, by its whole key. Slower than a field.
    pub fn variable(&self, key: &str) -> Result<&Value, String> {
        if [ProcessSettings::VARIANCE, ProcessSettings::LOCAL_TIME].contains(&key) {
            self.permit(Powers::GLOBAL_TIME)?;
            self.effects.note(Uses::VARIANCE);
        }
        self.system.variable(self.process.index, key)
    }

    /// Crashes this process. Nothing that the handler sends after this goes out.
    pub fn crash(&mut self) {
        if self.process.life == Life::Up && self.may(Powers::CRASH) {
            self.emit(Effect::Crash(None));
        }
    }

    /// Crashes this process, and has it recover after `duration` on the global clock.
    pub fn crash_for(&mut self, duration: Millis) {
        if self.can_act() && self.may(Powers::CRASH) {
            self.emit(Effect::Crash(Some(duration)));
        }
    }

    /// Whether this process has ever crashed or rebooted.
    pub fn ever_crashed(&self) -> bool {
        self.process.crashes > 0
    }

    /// Stops the whole run with an error, which names this process and the time.
    #[inline(always)]
    pub fn fail(&mut self, reason: impl Display) {
        self.emit(Effect::Fail(reason.to_string()));
    }

    /// Whether the run has been stopped, by [`fail`](Self::fail) or at a limit.
    pub fn has_halted(&self) -> bool {
        self.has_halted
    }
}

#[cold]
fn wrong_receiver(to: Pid, exists: bool) -> String {
    let what = if exists { "is not its neighbour" } else { "does not exist" };
    format!("sent a message to {to}, which {what}")
}
