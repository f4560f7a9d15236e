//! One protocol in a run: it calls the handlers, and carries out their effects.
//!
//! The protocol's types are erased here, once, so that states and messages stay unboxed.

use std::hint::cold_path;
use std::rc::Rc;

use smallbox::smallbox;

use super::agenda::Timer;
use super::counts::Counts;
use super::delivery::Reception;
use super::engine::{Engine, World};
use super::preview::Preview;
use super::queue::{Arrival, Fate, Queue, Turn};
use super::stepper::cast;
use super::store::{Header, Slot, Store};
use super::tester::{Activity, Tester, Verdicts};
use super::trace::Message;
use crate::memory::prefetch_at;
use crate::prefs::Vars;
use crate::protocol::{
    Context, Effects, Envelope, Input, Pid, Process, Protocol, Reader, Role, System, TimerId,
    Untyped, View,
};
use crate::value::Data;

/// A reason, other than a message, to run a handler.
pub(super) type Call<'a> = Input<'a, std::convert::Infallible, &'a dyn Data>;

pub(super) trait Host {
    /// Delivers the packet whose turn it is, and goes on while the turns are its protocol's.
    fn deliver(&mut self, world: &mut World);
    /// Delivers a packet that is not in the queue.
    fn deliver_now(&mut self, world: &mut World, arrival: Arrival);
    fn call(&mut self, world: &mut World, index: usize, role: Role, call: Call);
    /// A copy of one of its timers, for the trace.
    fn copy_timer(&self, timer: &dyn Data) -> Rc<dyn Data>;
    /// Leaves a process only its stable state.
    fn forget(&mut self, system: &System, index: usize);
    /// Reads the protocol's variables from the profiles that are new.
    fn read_profiles(&mut self, system: &System);
    fn state(&self, index: usize) -> &dyn Data;
    #[cfg(test)]
    fn state_mut(&mut self, index: usize) -> &mut dyn std::any::Any;
    fn header(&mut self, slot: u32) -> &mut Header;
    fn counts(&self) -> &Counts;

    fn survives(&self) -> usize;
    fn verdicts(&self) -> &Verdicts;
    fn verdicts_mut(&mut self) -> &mut Verdicts;
    fn test(&mut self, world: &mut World, acted: Option<usize>);
}

/// How a run knows a protocol.
#[derive(Clone)]
pub(super) struct Listing {
    pub index: usize,
    pub name: Rc<str>,
    /// Whether the run has other protocols.
    pub among_others: bool,
}

impl Listing {
    /// Tells those who watch that a message has been sent, with a copy of it and its weight.
    #[inline(never)]
    fn record(
        &self,
        Engine { queue, recorder, triggers, .. }: &mut Engine,
        sender: &Process,
        header: &Header,
        to: Option<Pid>,
        (payload, weight): (Box<dyn Data>, usize),
    ) {
        triggers.review(sender, &mut queue.agenda);
        let (envelope, sent) = (header.envelope(), queue.now);
        let (protocol, among_others) = (self.name.clone(), self.among_others);
        let message = Message { envelope, sent, to, protocol, among_others, weight, payload };
        recorder.send(queue, sender, message);
    }
}

pub(super) struct Hosted<P: Protocol, C> {
    listing: Listing,
    configure: C,
    /// The protocol's variables, for each of the system's profiles.
    profiles: Vec<P>,
    states: Vec<P::State>,
    store: Store<P::Message>,
    counts: Counts,
    tester: Tester<P>,
    preview: Preview,
}

impl<P: Protocol, C: Fn(&mut Vars) -> P> Hosted<P, C> {
    pub fn new(configure: C, system: &System, listing: Listing) -> Self {
        let count = system.settings.processes;
        let first = configure(&mut Vars::reading(&listing.name, &system.profiles[0]));
        let mut hosted = Self {
            tester: Tester::new(listing.name.clone(), first.properties()),
            listing,
            configure,
            profiles: vec![first],
            states: (0..count).map(|_| P::State::default()).collect(),
            store: Store::with_capacity(count + 32),
            counts: Counts::default(),
            preview: Preview::default(),
        };
        hosted.read_profiles(system);
        hosted
    }

    /// As parameters of its own, these are known not to overlap, which spares many loads.
    #[inline(never)]
    fn deliver_all(&mut self, system: &System, processes: &mut [Process], engine: &mut Engine) {
        let is_plain = engine.is_plain(system);
        if is_plain && system.is_uniform() {
            // The compiler makes a short copy of the loop for this, the commonest case.
            self.deliver_each::<true>(system, processes, engine, is_plain);
        } else {
            self.deliver_each::<false>(system, processes, engine, is_plain);
        }
    }

    #[inline(always)]
    fn deliver_each<const IS_SHORT: bool>(
        &mut self,
        system: &System,
        processes: &mut [Process],
        engine: &mut Engine,
        is_plain: bool,
    ) {
        loop {
            if engine.queue.arrivals.is_large() {
                cold_path();
                self.look_ahead(system, processes, &mut engine.queue);
            }
            if P::PREVIEWS {
                let own = (&self.profiles[..], &self.states[..], &self.store);
                self.preview.show(own, system, processes, &mut engine.queue);
            }
            let arrival = engine.queue.pop();
            match arrival.fate {
                Fate::Moved => {}
                _ if IS_SHORT => self.deliver_one(system, processes, engine, arrival, true),
                _ => self.deliver_any(system, processes, engine, arrival, is_plain),
            }
            if engine.queue.turn(processes) != Turn::Arrival(self.listing.index) {
                return;
            }
        }
    }

    #[inline(never)]
    fn deliver_any(
        &mut self,
        system: &System,
        processes: &mut [Process],
        engine: &mut Engine,
        arrival: Arrival,
        is_plain: bool,
    ) {
        self.deliver_one(system, processes, engine, arrival, is_plain);
    }

    #[inline(always)]
    fn deliver_one(
        &mut self,
        system: &System,
        processes: &mut [Process],
        engine: &mut Engine,
        arrival: Arrival,
        is_plain: bool,
    ) {
        let (to, Slot { header, payload }) =
            (arrival.to as usize, &mut self.store.slots[arrival.slot as usize]);
        let reception = engine.receive(system, &mut processes[to], arrival, header, is_plain);
        if reception == Reception::Held {
            return;
        }
        let is_handled = reception == Reception::Handled;
        header.in_flight -= 1;
        let (id, is_last) = (header.id(), header.in_flight == 0);
        let payload = if is_last {
            engine.queue.release(header.bytes(payload.as_ref().map_or(0, P::weight)));
            if !is_plain {
                engine.recorder.forget(id);
            }
            payload.take().filter(|_| is_handled)
        } else {
            payload.as_ref().filter(|_| is_handled).cloned()
        };
        if let Some(payload) = payload {
            let cause = Cause { role: arrival.role, slot: Some(arrival.slot), is_plain };
            self.handle(system, processes, engine, to, cause, Input::Message(id.from, payload));
        }
        if is_last {
            self.store.free(arrival.slot);
        }
    }

    #[inline(always)]
    fn handle(
        &mut self,
        system: &System,
        processes: &mut [Process],
        engine: &mut Engine,
        index: usize,
        cause: Cause,
        input: Input<P::Message, P::Timer>,
    ) {
        let Self { listing, store, counts, profiles, states, tester, .. } = self;
        let is_input = matches!(
            input,
            Input::Message(..) | Input::Timer(_) | Input::Round(_) | Input::Output(_)
        );
        let now = engine.queue.now;
        if !matches!(input, Input::Round(_)) {
            engine.recorder.last_event = now;
        }
        let outbox = &mut Outbox::<P> { system, engine, store, counts, listing, cause };
        let mut ctx =
            Context::new(&mut processes[index], system, now, (listing.index, cause.role), outbox);
        ctx.handle(&profiles[system.profile(index)], &mut states[index], input);
        if tester.verdicts.is_open {
            cold_path();
            if is_input {
                tester.verdicts.activity = tester.verdicts.activity.max(Activity::Unasked);
            }
            self.test_after(system, processes, engine, Some(index));
        }
    }

    #[inline(never)]
    fn test_after(
        &mut self,
        system: &System,
        processes: &[Process],
        engine: &mut Engine,
        acted: Option<usize>,
    ) {
        let Self { listing, profiles, states, tester, .. } = self;
        let view = View::new(system, processes, engine.queue.now, listing.index, profiles, states);
        tester.test(&view, engine, acted);
    }

    /// Prefetches for two deliveries: for a later one from memory, and for the next from the outer
    /// caches, where that has ended up meanwhile.
    #[inline(never)]
    fn look_ahead(&self, system: &System, processes: &[Process], queue: &mut Queue) {
        // It may be another protocol's, and then this only wastes a little time.
        let prefetch = |Arrival { to, slot, .. }: &Arrival| {
            prefetch_at(processes, *to as usize);
            prefetch_at(&self.states, *to as usize);
            prefetch_at(&self.store.slots, *slot as usize);
        };
        if let Some(next) = queue.arrivals.second() {
            prefetch(next);
            prefetch_at(system.roles_in(self.listing.index), next.to as usize);
        }
        queue.arrivals.look_ahead(queue.steps as usize).inspect(|later| prefetch(later));
    }
}

impl<P: Protocol, C: Fn(&mut Vars) -> P> Host for Hosted<P, C> {
    fn deliver(&mut self, World { system, processes, engine }: &mut World) {
        self.deliver_all(system, processes, engine);
    }

    fn deliver_now(&mut self, World { system, processes, engine }: &mut World, arrival: Arrival) {
        self.deliver_any(system, processes, engine, arrival, false);
    }

    fn call(&mut self, world: &mut World, index: usize, role: Role, call: Call) {
        let input = call.map(|no_message| match no_message {}, |it| cast::<P::Timer>(it).clone());
        let World { system, processes, engine } = world;
        let cause = Cause { role, slot: None, is_plain: engine.is_plain(system) };
        self.handle(system, processes, engine, index, cause, input);
    }

    fn copy_timer(&self, timer: &dyn Data) -> Rc<dyn Data> {
        Rc::new(cast::<P::Timer>(timer).clone())
    }

    fn forget(&mut self, system: &System, index: usize) {
        let state = std::mem::take(&mut self.states[index]);
        self.states[index] = self.profiles[system.profile(index)].stable(state);
    }

    fn read_profiles(&mut self, system: &System) {
        let read = |prefs| (self.configure)(&mut Vars::reading(&self.listing.name, prefs));
        self.profiles.extend(system.profiles.as_slice()[self.profiles.len()..].iter().map(read));
    }

    fn state(&self, index: usize) -> &dyn Data {
        &self.states[index]
    }

    #[cfg(test)]
    fn state_mut(&mut self, index: usize) -> &mut dyn std::any::Any {
        &mut self.states[index]
    }

    fn header(&mut self, slot: u32) -> &mut Header {
        &mut self.store.slots[slot as usize].header
    }

    fn counts(&self) -> &Counts {
        &self.counts
    }

    fn survives(&self) -> usize {
        self.profiles[0].survives(self.states.len())
    }

    fn verdicts(&self) -> &Verdicts {
        &self.tester.verdicts
    }

    fn verdicts_mut(&mut self) -> &mut Verdicts {
        &mut self.tester.verdicts
    }

    fn test(&mut self, World { system, processes, engine }: &mut World, acted: Option<usize>) {
        if self.tester.verdicts.is_open {
            self.test_after(system, processes, engine, acted);
        }
    }
}

/// Carries out the effects of one handler.
struct Outbox<'a, P: Protocol> {
    system: &'a System,
    engine: &'a mut Engine,
    store: &'a mut Store<P::Message>,
    counts: &'a mut Counts,
    listing: &'a Listing,
    cause: Cause,
}

/// What a handler runs as, and for which message.
#[derive(Clone, Copy)]
struct Cause {
    role: Role,
    slot: Option<u32>,
    is_plain: bool,
}

impl<P: Protocol> Effects<P::Message, P::Timer> for Outbox<'_, P> {
    #[inline(always)]
    fn apply(&mut self, process: &mut Process, effect: Untyped) -> bool {
        self.engine.apply(self.system, process, (self.listing.index, self.cause.role), effect);
        self.engine.queue.halt.is_none()
    }

    fn set_timer(&mut self, process: &mut Process, id: TimerId, timer: P::Timer) -> bool {
        let (protocol, role, weight) =
            (self.listing.index, self.cause.role, P::timer_weight(&timer));
        let timer = Timer { protocol, role, payload: smallbox!(timer), weight, order: None };
        self.engine.queue.set_timer(process, id, timer);
        self.engine.queue.halt.is_none()
    }

    #[inline(always)]
    fn send(&mut self, sender: &mut Process, to: Option<Pid>, payload: P::Message) -> bool {
        self.post(sender, to, payload);
        self.engine.queue.halt.is_none()
    }

    fn tally(&mut self, process: &mut Process, name: &str) -> bool {
        self.engine.tally(process, name);
        self.engine.queue.halt.is_none()
    }

    fn envelope(&self) -> Option<Envelope> {
        self.cause.slot.map(|slot| self.store.slots[slot as usize].header.envelope())
    }
}

impl<P: Protocol> Outbox<'_, P> {
    #[inline(always)]
    fn post(&mut self, sender: &mut Process, to: Option<Pid>, payload: P::Message) {
        let Self { system, listing, cause: Cause { role, is_plain, .. }, .. } = *self;
        let (engine, (slot, stored)) = (&mut *self.engine, self.store.stamp(sender, role));
        let (id, weight) = (stored.header.id(), P::weight(&payload));
        engine.notify(sender, || payload.kind().unwrap_or_default());
        if !is_plain {
            cold_path();
            if engine.is_watched() {
                let copy = (Box::new(payload.clone()) as _, size_of::<P::Message>() + weight);
                listing.record(engine, sender, &stored.header, to, copy);
            }
        }

        let (protocol, role) = (listing.index as u16, role.counterpart());
        let arrival = |to: usize| Arrival {
            order: 0,
            slot,
            to: to as u32,
            copy: 0,
            protocol,
            role,
            fate: Fate::Arrives,
        };
        let (receivers, packets) = match to {
            Some(to) if is_plain || engine.network.crashes.is_empty() => {
                let packet = arrival(system.roster.known(to));
                (1, engine.send(system, (id, sender.index), packet, is_plain))
            }
            _ => engine.send_to_several(system, sender, id, to, arrival(0)),
        };
        if packets == 0 {
            cold_path();
            engine.recorder.forget(id);
            return self.store.free(slot);
        }
        if system.reader != Reader::Nobody {
            self.counts.add(payload.kind().unwrap_or(&listing.name), receivers);
        }
        (stored.header.in_flight, stored.header.packets, stored.payload) =
            (packets, packets, Some(payload));
        engine.queue.reserve(stored.header.bytes(weight));
    }
}
