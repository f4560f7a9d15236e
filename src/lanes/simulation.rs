//! The loop that jumps from event to event.

use std::cell::RefCell;
use std::rc::Rc;

use super::agenda::{Job, Phase, Task};
use super::drawing::Drawing;
use super::engine::{Engine, World};
use super::event::Action;
use super::host::{Host, Hosted, Listing};
use super::network::{Adversary, Network};
use super::queue::{JOB_BYTES, Queue, Turn};
use super::run::Run;
use super::setup::Setup;
use super::tester::{Activity, Claim};
use super::trace::{Entry, Halt, Violation, What};
use super::weighing::FIRST_WEIGHING;
use crate::memory;
use crate::prefs::Vars;
use crate::protocol::{Dice, Judged, Pid, Powers, Process, Reader, Settings, Time};
use crate::text::suggestion;

/// One run. However its advance is sliced, the same things happen.
pub struct Simulation {
    pub(super) run: Run,
    pub(super) seed: u64,
    reached: Time,
    is_over: bool,
    /// The step at which the states are next weighed.
    weighing: u64,
}

impl Simulation {
    /// A run at time zero, which keeps no trace.
    pub fn new(setup: &Setup) -> Result<Self, Halt> {
        Self::with_seed(setup, setup.scenario().seed)
    }

    /// The same, with `seed` in place of the scenario's.
    pub fn with_seed(setup: &Setup, seed: u64) -> Result<Self, Halt> {
        let (mut system, protocols) = (setup.system().clone(), setup.protocols());
        system.graph = setup.graph(seed);
        let hosts = protocols.iter().enumerate().map(|(index, protocol)| {
            let listing = Listing {
                index,
                name: protocol.name.as_str().into(),
                among_others: protocols.len() > 1 + usize::from(system.judged.is_some()),
            };
            let host = (protocol.make_host)(&setup.scenario().prefs, &system, listing);
            host.map_err(Halt::at_start)
        });
        let mut hosts = hosts.collect::<Result<Vec<_>, _>>()?;
        if setup.draws() {
            let listing = Listing { index: hosts.len(), name: "".into(), among_others: false };
            hosts.push(Box::new(Hosted::new(|_: &mut Vars| Drawing, &system, listing)));
        }
        skip_properties(&mut hosts, &system.settings.skipped_properties)?;
        if let Some(Judged { protocol, allows, .. }) = system.judged {
            hosts[protocol].verdicts_mut().retain(&|_, _| false);
            if hosts[protocol].survives() != system.settings.processes - 1 {
                allows.permit(Powers::SURVIVES).map_err(Halt::at_start)?;
            }
        }
        let streams = Dice::new(seed).family();
        let mut processes = memory::with_capacity(system.settings.processes);
        processes.extend(Process::all(
            &system,
            streams,
            protocols.iter().any(|one| one.keeps_history),
        ));
        let (recorder, triggers, frozen, handovers, waiting, told_down, happened) =
            Default::default();
        let judged = processes.iter().take_while(|_| system.judged.is_some());
        let engine = Engine {
            queue: Queue::new(&system.settings),
            network: Network::new(streams),
            recorder,
            triggers,
            frozen,
            handovers,
            judge_dice: judged.map(|process| process.dice.fork(0, 0)).collect(),
        };
        let mut world = World { system, processes, engine };

        world.schedule_events(&setup.scenario().events);
        for (process, time) in random_crashes(&world).collect::<Vec<_>>() {
            let job =
                Job { phase: Phase::Crash, order: u64::MAX, process, task: Task::RandomCrash };
            world.engine.queue.schedule(time, job);
        }
        world.system.settings.calm().inspect(|calm| world.engine.queue.schedule(*calm, Job::CALM));
        if world.system.settings.rounds {
            world.engine.queue.schedule(Time(0), Job::ROUND);
        }
        let run = Run { setup: setup.clone(), world, hosts, waiting, told_down, happened };
        let (reached, weighing) = (Time(0), FIRST_WEIGHING);
        let simulation = Self { run, seed, reached, is_over: false, weighing };
        simulation.outcome().map(|()| simulation)
    }

    /// A run at time zero that keeps a trace, for [`take_trace`](Self::take_trace).
    pub fn traced(setup: &Setup) -> Result<Self, Halt> {
        Self::new(setup).map(Self::keep_trace)
    }

    pub(crate) fn keep_trace(mut self) -> Self {
        self.run.world.engine.recorder.trace = Some(Vec::new());
        self.run.world.system.reader = Reader::Trace;
        self
    }

    /// Runs to the end.
    pub fn run(&mut self) -> Result<(), Halt> {
        self.advance(Time::NEVER, u64::MAX)
    }

    /// Runs what is due before `until`, in slices of at most `steps` steps.
    ///
    /// `between` is called after each slice, also one in which the run has halted. It can take the
    /// trace, look at the wall clock, and break off by returning a value.
    pub fn drive<B>(
        &mut self,
        until: Time,
        steps: u64,
        mut between: impl FnMut(&mut Self) -> Option<B>,
    ) -> Result<Option<B>, Halt> {
        while !self.is_over && self.reached < until {
            let outcome = self.advance(until, steps);
            if let Some(value) = between(self) {
                return Ok(Some(value));
            }
            outcome?;
        }
        Ok(None)
    }

    /// Runs a [traced](Self::traced) run to its end, handing `sink` the trace as it grows.
    pub fn run_traced<E: From<Halt>>(
        &mut self,
        mut sink: impl FnMut(Entry) -> Result<(), E>,
    ) -> Result<(), E> {
        let pass_on = |run: &mut Self| run.take_trace().find_map(|entry| sink(entry).err());
        self.drive(Time::NEVER, 64, pass_on)?.map_or(Ok(()), Err)
    }

    /// Runs one slice: what is due before `until`, but at most `max_steps` steps.
    ///
    /// It is done when [`now`](Self::now) has reached `until` or the end. A run that has halted
    /// stays as it is, and gives the same error again.
    pub fn advance(&mut self, until: Time, max_steps: u64) -> Result<(), Halt> {
        let end = self.settings().end();
        let (until, queue) = (until.min(end), &mut self.run.world.engine.queue);
        let last_step = queue.steps.saturating_add(max_steps);
        (queue.until, queue.last_step) = (until, last_step.min(self.weighing));
        if self.reached < until && queue.halt.is_none() {
            loop {
                let Run { world, hosts, .. } = &mut self.run;
                match world.engine.queue.turn(&world.processes) {
                    Turn::Job => self.run_job(),
                    Turn::Arrival(protocol) => hosts[protocol].deliver(world),
                    Turn::Idle => break self.reached = until,
                    Turn::Pause if world.engine.queue.last_step == self.weighing => {
                        self.weigh_some_process(last_step)
                    }
                    Turn::Pause => break self.reached = self.reached.max(world.engine.queue.now),
                }
            }
            if self.reached == end {
                self.finish();
            }
        }
        self.outcome()
    }

    /// Takes out the trace that has grown since the last call.
    pub fn take_trace(&mut self) -> impl Iterator<Item = Entry> {
        self.run.world.engine.recorder.trace.iter_mut().flat_map(|trace| trace.drain(..))
    }

    /// The time reached. All before it has happened, and perhaps some of this millisecond.
    pub fn now(&self) -> Time {
        self.reached
    }

    /// How many steps have run. Each is one event, timer or arrival at one process.
    #[inline]
    pub fn steps(&self) -> u64 {
        self.run.world.engine.queue.steps
    }

    /// Whether the run has reached its end.
    pub fn is_over(&self) -> bool {
        self.is_over
    }

    /// What the run was made from.
    pub fn setup(&self) -> &Setup {
        &self.run.setup
    }

    /// The simulation's variables as they are now.
    pub fn settings(&self) -> &Settings {
        &self.run.world.system.settings
    }

    /// The properties that have been broken so far.
    pub fn violations(&self) -> &[Violation] {
        &self.run.world.engine.recorder.violations
    }

    /// The properties that are being tested.
    pub fn claims(&self) -> Vec<Claim> {
        let Run { hosts, world, .. } = &self.run;
        let trusting = world.system.judged.filter(|it| it.allows.contains(Powers::SURVIVES));
        let claims = hosts.iter().enumerate().flat_map(|(index, host)| {
            let declaring = trusting.filter(|it| it.judge == index).map_or(index, |it| it.protocol);
            host.verdicts().claims(hosts[declaring].survives())
        });
        claims.collect()
    }

    /// How far each of the [`claims`](Self::claims) has been put to the test.
    pub fn activity(&self) -> Vec<Activity> {
        self.run.hosts.iter().flat_map(|host| host.verdicts().activities()).collect()
    }

    fn outcome(&self) -> Result<(), Halt> {
        self.run.world.engine.queue.halt.clone().map_or(Ok(()), Err)
    }

    /// The advance has paused for this, so that no other step has to ask. It goes on to `last_step`.
    fn weigh_some_process(&mut self, last_step: u64) {
        let index = Dice::new(self.weighing).below(self.run.world.processes.len());
        self.run.world.engine.queue.last_step = last_step;
        self.weighing = self.steps() + self.run.weigh(index);
        let queue = &mut self.run.world.engine.queue;
        queue.last_step = queue.last_step.min(self.weighing);
    }

    fn run_job(&mut self) {
        let Run { world, hosts, .. } = &mut self.run;
        let World { system, processes, engine } = world;
        let Some(job @ Job { process, .. }) = engine.queue.agenda.pop() else { return };
        // Testing belongs to the step before.
        if job.task != Task::Test {
            engine.queue.steps += 1;
            engine.queue.release(if let Task::Timer(_) = job.task { 0 } else { JOB_BYTES });
        }
        match job.task {
            Task::Timer(id) => self.run.fire_timer(process, id),
            Task::Event(nth) => self.run.run_event(job, nth),
            Task::Fault(_) if system.settings.is_calm(engine.queue.now) => {}
            Task::Fault(index) => self.run.deal_fault(index),
            Task::Wake(crash) if crash == processes[process].crashes => {
                self.run.act_on_process(process, &Action::Recover)
            }
            Task::Wake(_) => {}
            Task::Thaw => self.run.thaw(process),
            Task::CatchUp => self.run.catch_up(process),
            Task::RandomCrash => engine.crash(system, &mut processes[process]),
            Task::Test => hosts.iter_mut().for_each(|host| host.test(world, Some(process))),
            Task::Calm => {
                world.end_message_faults();
                world.engine.recorder.record(&world.engine.queue, None, |_| What::Calm);
                self.run.heal();
            }
            Task::Round => self.run.begin_round(),
            Task::HandOver => self.run.hand_over(),
            Task::OnRound => self.run.pass_round(job),
            Task::OnLink(nth) => self.run.tell_link(process, nth as usize),
        }
    }

    fn finish(&mut self) {
        let Run { world, hosts, .. } = &mut self.run;
        world.engine.queue.now = self.reached;
        world.engine.queue.steps += 1;
        world.end_message_faults();
        if world.system.settings.calm().is_some() {
            hosts.iter_mut().for_each(|host| host.test(world, None));
        }
        self.is_over = true;
    }
}

/// For a search for bugs.
impl Simulation {
    /// Tests only the properties that `keep` accepts, by protocol and name. No status is kept, and
    /// a violation ends the slice.
    pub(crate) fn search_for(&mut self, keep: impl Fn(&str, &str) -> bool) {
        self.run.world.system.reader = Reader::Nobody;
        self.run.world.engine.recorder.pauses_at_violation = true;
        self.run.hosts.iter_mut().for_each(|host| host.verdicts_mut().retain(&keep));
    }

    pub(crate) fn set_adversary(&mut self, adversary: Rc<RefCell<dyn Adversary>>) {
        let network = &mut self.run.world.engine.network;
        network.intercepts = adversary.borrow().intercepts();
        network.adversary = Some(adversary);
    }

    /// Runs up to `time`, and then drops, duplicates or delays a message, even in the calm.
    pub(crate) fn act_on_message(&mut self, time: Time, action: &Action) {
        if self.advance(time, u64::MAX).is_ok() {
            self.run.world.act_on_message(&mut self.run.hosts, action);
        }
    }

    /// Goes on as if this fault had been the scenario's last event all along. Its millisecond must
    /// not have begun.
    pub(crate) fn add_fault(&mut self, time: Time, on: Option<Pid>, action: &Action) {
        self.run.world.engine.queue.add_fault(time, on, action);
    }

    /// The crashes that `process.prob.crash` has in store.
    pub(crate) fn random_crashes(&self) -> impl Iterator<Item = (Pid, Time)> {
        random_crashes(&self.run.world)
            .map(|(index, time)| (self.run.world.processes[index].pid, time))
    }
}

fn random_crashes(World { system, engine, .. }: &World) -> impl Iterator<Item = (usize, Time)> {
    system.roster.pids.iter().enumerate().filter_map(|(index, pid)| {
        let mut dice = engine.network.streams.member(pid.0.into(), 0).fork(0, 1);
        let strikes = dice.chance(system.settings_of(index).crash_percent);
        strikes.then(|| (index, Time(dice.within(0..=system.settings.end_of_events().0 - 1))))
    })
}

/// Leaves out the properties that `sim.properties.skip` lists.
fn skip_properties(hosts: &mut [Box<dyn Host>], list: &str) -> Result<(), Halt> {
    if list.is_empty() {
        return Ok(());
    }
    let claims = hosts.iter().flat_map(|host| host.verdicts().claims(0));
    let known = Vec::from_iter(claims.map(|it| Settings::skip_name(&it.protocol, &it.property)));
    for name in list.split(',').map(str::trim).filter(|name| !name.is_empty()) {
        if !known.iter().any(|it| it == name) {
            let (key, nearest) = (Settings::SKIP, suggestion(name, &known));
            return Err(Halt::at_start(format!("`{key}`: there is no property `{name}`{nearest}")));
        }
        let keep = |protocol: &str, own: &str| Settings::skip_name(protocol, own) != name;
        hosts.iter_mut().for_each(|host| host.verdicts_mut().retain(&keep));
    }
    Ok(())
}
