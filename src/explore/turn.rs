//! What one trigger does to one process. These are the timed engine's rules, without its times.

use std::collections::VecDeque;
use std::rc::Rc;

use super::error::{Stop, refuse};
use super::handlers::{Arguments, Called, Cause, Handlers};
use super::links::{Group, group, neighbours};
use super::local::{Clocks, Local, Message, Packet, PayloadId, Scope, Status, Timer};
use crate::lanes::{Action, Choices, Effect, Needs, Role, Sent, TimerId, Uses, split_request};

/// More outputs and requests than this in one step are taken for a loop.
const MAX_HANDOVERS: usize = 1000;

/// A step of one process, while it is being taken and afterwards.
#[derive(Clone, Default)]
pub(super) struct Turn {
    pub local: Local,
    pub round: u16,
    pub choices: Choices,
    /// The number of a message during which the process crashes.
    pub crash_at: Option<u64>,
    pub posts: Vec<Post>,
    /// When it is over, the copies that set out, each with the place of its post.
    pub packets: Vec<(usize, Packet)>,
    /// The process at each moment at which properties are tested.
    pub tests: Vec<(Scope, Local)>,
    /// The timer that has fallen due, unless its role is not active.
    pub timer: Option<PayloadId>,
    pub work: Vec<String>,
    /// Whether the run stops here with an error.
    pub has_failed: bool,
    /// Outputs for the judge, and its requests.
    handovers: VecDeque<Cause>,
    /// Whether the process has changed in a way that the properties of all protocols can see.
    tests_all: bool,
}

/// One message, and who gets a copy.
#[derive(Clone)]
pub(super) struct Post {
    pub message: Message,
    pub receivers: Group,
    /// Its number, as far as the sender still counts.
    pub nth: u64,
}

impl Turn {
    pub fn new(local: Local, round: u16, choices: Choices, crash_at: Option<u64>) -> Self {
        Self { local, round, choices, crash_at, ..Self::default() }
    }

    pub fn index(&self) -> usize {
        self.local.base.index.into()
    }

    pub fn status(&self) -> Status {
        self.local.base.status
    }

    /// The message during which it has crashed.
    pub fn broken_post(&mut self) -> Option<&mut Post> {
        self.posts.last_mut().filter(|post| Some(post.nth) == self.crash_at)
    }

    fn is_acting(&self) -> bool {
        self.status() == Status::Up && !self.has_failed
    }

    fn tick(&mut self, lamport: bool, vector: bool) {
        let (index, clocks) = (self.index(), &mut self.local.base.clocks);
        clocks.lamport += u64::from(lamport);
        if let Some(own) = clocks.vector.as_mut().filter(|_| vector) {
            Rc::make_mut(own)[index] += 1;
        }
    }
}

impl Handlers<'_> {
    pub fn deliver(&mut self, turn: &mut Turn, message: &Message) -> Result<(), Stop> {
        let Message { protocol, role, from, payload, stamps, .. } = message.clone();
        let (protocol, role) = (usize::from(protocol), role.counterpart());
        let is_handled = turn.local.parts[protocol].0.has(role);
        if !turn.is_acting() || !is_handled && self.system.settings.only_relevant {
            return Ok(());
        }
        let own = &mut turn.local.base.clocks;
        own.lamport = own.lamport.max(stamps.lamport);
        if let (Some(own), Some(other)) = (&mut own.vector, &stamps.vector) {
            *own = own.iter().zip(&**other).map(|(own, other)| *own.max(other)).collect();
        }
        turn.tick(true, true);
        if is_handled {
            self.run(turn, protocol, role, Cause::Message(from, payload, stamps))
        } else {
            Ok(())
        }
    }

    /// The timer at this place falls due. It is lost if its process is down or its role given up.
    pub fn fire(&mut self, turn: &mut Turn, place: usize) -> Result<(), Stop> {
        let Timer { protocol, role, payload, .. } = turn.local.timers.remove(place);
        let protocol = usize::from(protocol);
        turn.timer = turn.local.parts[protocol].0.has(role).then_some(payload);
        if !turn.is_acting() || turn.timer.is_none() {
            return Ok(());
        } else if !self.system.is_judge(protocol) {
            self.tick_on_event(turn);
        }
        self.run(turn, protocol, role, Cause::Timer(payload))
    }

    pub fn act(&mut self, turn: &mut Turn, action: &Action) -> Result<(), Stop> {
        match (turn.status(), action) {
            (Status::Absent, Action::Join) => turn.local.base.status = Status::Up,
            (_, Action::Leave) => (turn.local.base.status, turn.tests_all) = (Status::Gone, true),
            (Status::Up, Action::Crash) => self.crash(turn, Status::Down),
            (Status::Paused | Status::Down, Action::Recover) => {
                self.come_back(turn, Cause::Recover)?
            }
            (Status::Up | Status::Paused | Status::Down, Action::Reboot) => self.reboot(turn)?,
            (Status::Up, Action::Activate(name, role)) => {
                self.switch_role(turn, name, *role, true)?
            }
            (Status::Up, Action::Deactivate(name, role)) => {
                self.switch_role(turn, name, *role, false)?
            }
            (Status::Up, Action::Start(name)) => {
                self.request(turn, self.plan.place_of(name), Cause::Start)?
            }
            (Status::Up, Action::Request(name, text)) => {
                self.request(turn, self.plan.place_of(name), Cause::Request(text[..].into()))?
            }
            _ => {}
        }
        Ok(())
    }

    pub fn begin_round(&mut self, turn: &mut Turn, round: u16) -> Result<(), Stop> {
        let protocols = self.plan.setup.protocols();
        self.tell(turn, &Cause::Round(round), |it| protocols[it].needs.contains(Needs::ROUNDS))
    }

    pub fn tell_link(&mut self, turn: &mut Turn, neighbour: u8) -> Result<(), Stop> {
        turn.local.told_down ^= 1 << neighbour;
        let (is_up, protocols) =
            (turn.local.told_down >> neighbour & 1 == 0, self.plan.setup.protocols());
        self.tell(turn, &Cause::Link(neighbour, is_up), |it| protocols[it].watches_links)
    }

    pub fn crash(&self, turn: &mut Turn, status: Status) {
        self.tick_on_event(turn);
        turn.local.is_frozen &= !self.plan.has_rounds;
        let base = &mut turn.local.base;
        (base.status, base.ever_crashed, turn.tests_all) = (status, true, true);
    }

    /// Does what follows at once on the handlers so far: outputs go to the judge, and its requests
    /// to the protocol.
    pub fn hand_over(&mut self, turn: &mut Turn) -> Result<(), Stop> {
        for count in 0.. {
            let next = turn.handovers.pop_front().filter(|_| !turn.has_failed);
            let Some((cause, judged)) = next.zip(self.system.judged) else { break };
            let protocol = &self.plan.setup.protocols()[judged.protocol];
            match &cause {
                _ if count == MAX_HANDOVERS => {
                    return refuse(format!(
                        "{} and its judge answer each other without end",
                        protocol.name
                    ));
                }
                Cause::Request(text) if protocol.check_request(split_request(text).0).is_err() => {
                    turn.has_failed = true
                }
                Cause::Request(_) => self.request(turn, judged.protocol, cause)?,
                _ => self.run(turn, judged.judge, Role::Peer, cause)?,
            }
        }
        turn.tests
            .extend(std::mem::take(&mut turn.tests_all).then(|| (Scope::All, turn.local.clone())));
        Ok(())
    }

    /// Forgets what can no longer matter, so that processes that behave alike are equal.
    pub fn tidy(&self, local: &mut Local) {
        let Local { base, done, told_down, is_frozen, held, timers, .. } = local;
        let script = &self.plan.scripts[usize::from(base.index)];
        if base.status == Status::Down && script.has_ended_process(*done as usize) {
            base.status = Status::Gone;
        }
        if base.status == Status::Gone {
            (*done, *told_down, *is_frozen) = (script.actions.len() as u32, 0, false);
            (base.clocks, *timers, *held) = Default::default();
        }
        timers.sort_unstable();
        let awaited = script.orders.iter().map(|(nth, _)| *nth).max().unwrap_or(0);
        base.clocks = self.kept(std::mem::take(&mut base.clocks), awaited);
    }

    /// The clocks that something reads. Messages are counted at least up to the number `awaited`.
    fn kept(&self, Clocks { lamport, vector, sent }: Clocks, awaited: u64) -> Clocks {
        Clocks {
            lamport: if self.uses.intersects(Uses::LAMPORT | Uses::ENVELOPE) { lamport } else { 0 },
            sent: if self.uses.contains(Uses::ENVELOPE) { sent } else { sent.min(awaited) },
            vector,
        }
    }

    fn tick_on_event(&self, turn: &mut Turn) {
        let settings = &self.system.settings;
        turn.tick(settings.lamport_ticks_on_all, settings.vector_ticks_on_all);
    }

    fn reboot(&mut self, turn: &mut Turn) -> Result<(), Stop> {
        for protocol in 0..self.protocols.len() {
            self.run(turn, protocol, Role::Peer, Cause::Forget)?;
        }
        let Local { base, told_down, timers, .. } = &mut turn.local;
        (base.ever_crashed, base.marks, *told_down) = (true, 0, 0);
        timers.clear();
        self.come_back(turn, Cause::Activate)
    }

    fn come_back(&mut self, turn: &mut Turn, cause: Cause) -> Result<(), Stop> {
        self.tick_on_event(turn);
        turn.local.base.status = Status::Up;
        turn.local.is_frozen &= !self.plan.has_rounds;
        self.tell(turn, &cause, |_| true)
    }

    /// Runs a handler in each of the process's roles in the chosen protocols.
    fn tell(
        &mut self,
        turn: &mut Turn,
        cause: &Cause,
        is_chosen: impl Fn(usize) -> bool,
    ) -> Result<(), Stop> {
        for protocol in (0..self.protocols.len()).filter(|protocol| is_chosen(*protocol)) {
            for role in turn.local.parts[protocol].0.iter() {
                if turn.is_acting() {
                    self.run(turn, protocol, role, cause.clone())?;
                }
            }
        }
        Ok(())
    }

    fn switch_role(
        &mut self,
        turn: &mut Turn,
        name: &str,
        role: Role,
        is_active: bool,
    ) -> Result<(), Stop> {
        let protocol = self.plan.place_of(name);
        let was_active = turn.local.parts[protocol].0.has(role);
        turn.local.parts[protocol].0.set(role, is_active);
        if !self.system.is_judge(protocol) {
            self.tick_on_event(turn);
        }
        turn.tests_all |= was_active && !is_active;
        if is_active && !was_active {
            self.run(turn, protocol, role, Cause::Activate)
        } else {
            Ok(())
        }
    }

    fn request(&mut self, turn: &mut Turn, protocol: usize, cause: Cause) -> Result<(), Stop> {
        let role = self.plan.setup.protocols()[protocol].starter;
        let is_heard = turn.is_acting() && turn.local.parts[protocol].0.has(role);
        if is_heard { self.run(turn, protocol, role, cause) } else { Ok(()) }
    }

    /// Calls one handler, and carries out its effects.
    fn run(
        &mut self,
        turn: &mut Turn,
        protocol: usize,
        role: Role,
        cause: Cause,
    ) -> Result<(), Stop> {
        let ((roles, before), own) = (turn.local.parts[protocol], protocol as u8);
        let is_tested = self.plan.has_claims[protocol] && !matches!(cause, Cause::Forget);
        let (base, round, crash_at) = (turn.local.base.clone(), turn.round, turn.crash_at);
        let call = Arguments { base, roles, role, round, state: before, cause, crash_at };
        let Called { base, state, actions, names } =
            self.call(protocol, call, &mut turn.choices)?;
        (turn.local.base, turn.local.parts[protocol].1) = (base, state);

        // During the call, timers go by the ids that the handler knows.
        let ids = &self.protocols[protocol].states[before as usize].names;
        let with_id = |timer: Timer| (timer.name.map(|name| ids[usize::from(name)]), timer);
        let timers = turn.local.timers.extract_if(.., |timer| timer.protocol == own);
        let mut timers: Vec<(Option<TimerId>, Timer)> = timers.map(with_id).collect();
        let is_judged = self.system.judged.is_some_and(|judged| judged.protocol == protocol);
        for effect in actions.effects {
            match effect {
                Effect::SetTimer(id, timer) => {
                    let payload = self.intern_payload(protocol, timer)?;
                    timers.push((Some(id), Timer { protocol: own, role, payload, name: None }));
                }
                Effect::Cancel(None) => timers.retain(|(_, timer)| timer.role != role),
                Effect::Cancel(id) => timers.retain(|(known, _)| *known != id),
                Effect::Output(output) if is_judged => {
                    turn.handovers.push_back(Cause::Output(self.intern_payload(protocol, output)?))
                }
                Effect::Request(text) => turn.handovers.push_back(Cause::Request(text.into())),
                Effect::Crash(None) => self.crash(turn, Status::Down),
                Effect::Crash(Some(_)) => self.crash(turn, Status::Paused),
                Effect::Tally(work) => turn.work.push(work),
                Effect::Fail(_) => turn.has_failed = true,
                _ => {}
            }
        }
        let name = |id| names.iter().position(|it| Some(*it) == id).map(|place| place as u16);
        turn.local.timers.extend(timers.into_iter().map(|(id, it)| Timer { name: name(id), ..it }));
        turn.tests.extend(is_tested.then(|| (Scope::Protocol(own), turn.local.clone())));
        actions.sends.into_iter().try_for_each(|sent| self.post(turn, protocol, sent))
    }

    fn post(&mut self, turn: &mut Turn, protocol: usize, sent: Sent) -> Result<(), Stop> {
        let (Sent { to, payload, envelope }, from) = (sent, turn.index());
        let (system, nth) = (&self.system, envelope.id.nth);
        let receivers = match to {
            Some(to) => 1 << system.roster.known(to),
            None => neighbours(system, from) | group(system.settings.receive_own.then_some(from)),
        };
        let stamps = Clocks { lamport: envelope.lamport, vector: envelope.vector, sent: nth };
        let message = Message {
            protocol: protocol as u8,
            role: envelope.role,
            from: from as u8,
            payload: self.intern_payload(protocol, payload)?,
            stamps: self.kept(stamps, 0),
        };
        turn.posts.push(Post { message, receivers, nth });
        Ok(())
    }
}
