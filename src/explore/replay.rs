//! Turns a path into a scenario that takes the same steps by hand, and sees to it that that fails.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::error::{Error, Stop};
use super::links::members;
use super::local::{Packet, Trigger, receiver_of, sender_of};
use super::model::Model;
use super::path::Path;
use super::plan::{Plan, Task, in_words};
use super::report::Counterexample;
use super::rules::Rules;
use super::state::{Kind, State, Step};
use crate::check::{Failure, Progress, run_to_failure, skip_erring_properties};
use crate::lanes::{
    Action, Claim, Dice, Draw, Event, Faults, Millis, Pid, Registry, Scenario, Settings, Setup,
    Simulation, Time, When,
};
use crate::prefs::Value;
use crate::sort::sorted;

/// The time between two steps, outside rounds.
const STEP: Millis = 500;
/// Longer than all the rounds that a search can have.
const UNTIL_THE_END: Millis = 100_000_000;

struct Replay<'a, 'b> {
    plan: &'a Plan,
    model: &'b mut Model<'a>,
    now: Millis,
    events: Vec<Event>,
    /// Each step that is worth telling, in words.
    steps: Vec<String>,
    /// How many messages each process has sent.
    sent: Vec<u64>,
    /// The numbers of the messages that a packet stands for, oldest first.
    in_flight: FxHashMap<Packet, Vec<u64>>,
    /// For each Seed among the events, by its place there, what must be drawn after it.
    seeds: FxHashMap<usize, Vec<(Draw, u64)>>,
    /// The place of each process's latest Seed.
    latest_seeds: Vec<usize>,
    has_fired: bool,
}

/// `path` breaks one of the `claims`: in its last step, or else at its end.
pub(super) fn replay<'a>(
    path: &Path,
    claims: &[Claim],
    rules: &Rules<'a>,
    model: &mut Model<'a>,
    registry: &Registry,
    progress: &Progress,
) -> Result<Counterexample, Stop> {
    let (plan, depth) = (rules.plan, path.depth(rules));
    let mut replay = Replay::new(plan, model);
    for (words, step) in &path.steps {
        replay.take(rules, rules.read(words), *step)?;
    }
    let stops_run = path.stops_run(&replay.model.memo);
    let Some(mut scenario) = replay.scenario(!path.goes_wrong, registry) else {
        let suspects = claims.iter().filter(|claim| claim.is_final != path.goes_wrong);
        let names = suspects.map(|it| format!("`{}` of {}", it.property, it.protocol)).join(" or ");
        let what = if stops_run { "stops with an error".into() } else { format!("breaks {names}") };
        return Err(Error::Unlikely { what, is_violation: !stops_run, steps: replay.steps }.into());
    };
    let failure = match play(&scenario, claims, registry, progress)? {
        Some(Failure::Halted(halt)) if halt.is_missed_step => Err(halt.to_string()),
        failure => failure.ok_or("does the protocol depend on something outside its state?".into()),
    };
    let failure = failure.map_err(|why| Error::NotRepeatable(depth, why))?;
    let relies_on_time = replay.has_fired && !rules.faults.contains(Faults::DELAY);
    let remark = "Time is ignored: timers fire in any order, however long they were set for.";
    let mut remarks = Vec::from_iter(relies_on_time.then(|| remark.to_owned()));
    remarks.extend(skip_erring_properties(&mut scenario, &failure, registry, progress));
    failure.annotate(&mut scenario, &remarks);
    Ok(Counterexample { scenario, failure, depth, steps: replay.steps, remarks })
}

/// Plays a scenario until it breaks one of the `claims`.
fn play(
    scenario: &Scenario,
    claims: &[Claim],
    registry: &Registry,
    progress: &Progress,
) -> Result<Option<Failure>, Error> {
    let mut simulation = Simulation::new(&Setup::new(scenario.clone(), registry)?)?;
    simulation.search_for(|protocol, property| {
        claims.iter().any(|it| it.protocol == protocol && it.property == property)
    });
    run_to_failure(&mut simulation, progress).map_err(|_| Error::Cancelled)
}

impl<'a, 'b> Replay<'a, 'b> {
    /// It begins with a Seed for each process, and with the scenario's orders for messages.
    fn new(plan: &'a Plan, model: &'b mut Model<'a>) -> Self {
        let count = plan.scripts.len();
        let mut replay = Self {
            plan,
            model,
            now: 0,
            events: Vec::new(),
            steps: Vec::new(),
            sent: vec![0; count],
            in_flight: FxHashMap::default(),
            seeds: FxHashMap::default(),
            latest_seeds: vec![0; count],
            has_fired: false,
        };
        (0..count).for_each(|index| replay.add_seed(index));
        for (index, script) in plan.scripts.iter().enumerate() {
            for (_, order) in &script.orders {
                replay.add((!order.is_shared()).then_some(index), order.clone());
            }
        }
        replay
    }

    fn take(&mut self, rules: &Rules, state: State, step: Step) -> Result<(), Stop> {
        let (entry, place) = (rules.entry(state.head), usize::from(step.place));
        let question =
            step.of(&self.model.memo).map(|_| self.model.questions[step.choice as usize]);
        let is_notice = question.is_some_and(|it| matches!(it.trigger, Trigger::Link(_)));
        let is_opening = usize::from(state.head.done) < self.plan.opening;
        self.now = match entry.task {
            _ if is_notice || is_opening => self.now,
            _ if !self.plan.has_rounds => self.now + STEP,
            Task::Gap | Task::RoundEnd if step.kind != Kind::Advance => self.now + 1,
            _ => self.now.max(entry.time),
        };

        match step.kind {
            _ if question.is_some() => self.act(state, step, is_opening)?,
            Kind::Lose | Kind::Block | Kind::Postpone | Kind::Wait => {
                self.hold_up(state.packets[place], step.kind)
            }
            Kind::Cut => self.change_links(place),
            Kind::Heal => self.change_links(0),
            _ if entry.task == Task::Network => self.change_links(entry.after.into()),
            _ => {}
        }
        Ok(())
    }

    fn change_links(&mut self, links: usize) {
        let action = &self.plan.links[links].action;
        self.tell(in_words(action));
        self.add(None, action.clone());
    }

    /// A packet does not arrive.
    fn hold_up(&mut self, packet: Packet, kind: Kind) {
        let (from, nth, to) = self.oldest(packet);
        let (action, what) = match kind {
            Kind::Lose => (Action::Drop { from, nth, to }, "is lost"),
            Kind::Block => (Action::Deliver { from, nth, to }, "is lost on the cut link"),
            Kind::Postpone => {
                (Action::Delay { from, nth, to, by: Settings::ROUND }, "misses its round")
            }
            _ => return,
        };
        if kind != Kind::Postpone {
            self.land(packet);
        }
        self.tell(format!("{} from {from} to {to} {what}", self.text(packet)));
        self.add(None, action);
    }

    /// A step of one process.
    fn act(&mut self, state: State, step: Step, is_opening: bool) -> Result<(), Stop> {
        let question = self.model.questions[step.choice as usize];
        let first = self.model.memo.answer(question).expect("it has a move").start;
        let mut turn = self.model.outcomes(question)?.swap_remove((step.choice - first) as usize);
        let (index, trigger, plan) = (turn.index(), question.trigger, self.plan);

        // No Seed can stand right before a notice or a thaw, so their numbers follow an earlier one.
        let draws = turn.choices.made.iter().filter_map(draw_in_words).join(", ");
        let (matters, told) = (!draws.is_empty(), self.steps.len());
        let has_event = !matches!(trigger, Trigger::Link(_) | Trigger::Thaw);
        if matters && has_event || trigger == Trigger::Freeze {
            self.add_seed(index);
        }
        self.seeds.entry(self.latest_seeds[index]).or_default().extend(&turn.choices.made);

        let done = self.model.locals[state.locals[index] as usize].done as usize;
        let action = match trigger {
            Trigger::Message(packet) => {
                self.deliver(packet, step.kind == Kind::Duplicate);
                None
            }
            Trigger::Timer | Trigger::JudgeTimer => {
                self.has_fired |= trigger == Trigger::Timer;
                turn.timer
                    .map(|timer| Action::Fire(format!("{:?}", self.model.handlers.payload(timer))))
            }
            Trigger::Script => plan.scripts[index].actions.get(done).cloned(),
            Trigger::Crash | Trigger::Pause => Some(Action::Crash),
            Trigger::Recover => Some(Action::Recover),
            Trigger::Reboot => Some(Action::Reboot),
            Trigger::Freeze if plan.has_rounds => Some(Action::Freeze(UNTIL_THE_END)),
            Trigger::Thaw => {
                self.thaw(plan.pid(index));
                None
            }
            Trigger::Freeze => {
                self.tell(format!("{}: freeze", plan.pid(index)));
                None
            }
            Trigger::Round | Trigger::Link(_) => None,
        };
        if let Some(action) = action {
            if !is_opening && !matches!(action, Action::Activate(..)) {
                let words =
                    if trigger == Trigger::Freeze { "freeze".into() } else { in_words(&action) };
                self.tell(format!("{}: {words}", plan.pid(index)));
            }
            self.add(Some(index), action);
        }
        match self.steps.get_mut(told) {
            _ if !matters => {}
            Some(step) => *step += &format!(", and draw {draws}"),
            None => self.tell(format!("{}: draw {draws}", plan.pid(index))),
        }

        for &(post, packet) in &turn.packets {
            self.in_flight.entry(packet).or_default().push(self.sent[index] + 1 + post as u64);
        }
        self.sent[index] += turn.posts.len() as u64;
        if let Some(post) = turn.broken_post().filter(|_| question.crashes) {
            let to = members(post.receivers).map(|to| plan.pid(to)).collect();
            self.crash_sending(index, Action::CrashSending { nth: self.sent[index], to });
        }
        Ok(())
    }

    /// Gives the latest freeze of `pid` its length.
    fn thaw(&mut self, pid: Pid) {
        let is_its =
            |event: &&mut Event| matches!(event.action, Action::Freeze(_)) && event.on == [pid];
        let freeze = self.events.iter_mut().rfind(is_its).expect("it is frozen");
        freeze.action = Action::Freeze(self.now - freeze.occurrence(0).unwrap_or(0));
        self.tell(format!("{pid}: thaw"));
    }

    fn deliver(&mut self, packet: Packet, leaves_copy: bool) {
        let (from, nth, to) = self.oldest(packet);
        if leaves_copy {
            self.add(None, Action::Duplicate { from, nth, to });
        } else {
            self.land(packet);
        }
        if leaves_copy || !self.plan.has_rounds {
            let copy = if leaves_copy { ", and a duplicate is on its way" } else { "" };
            self.tell(format!("{to}: receive {} from {from}{copy}", self.text(packet)));
        }
        self.add(None, Action::Deliver { from, nth, to });
    }

    /// It is ordered as soon as the process is there, since it may be down just before the step.
    fn crash_sending(&mut self, index: usize, action: Action) {
        let pid = self.plan.pid(index);
        let join = self.events.iter().find(|it| it.action == Action::Join && it.on == [pid]);
        let at = join.map_or(When::Global(0), |join| join.at.clone());
        self.tell(format!("{pid}: {action}"));
        self.events.push(Event::new(at, [pid], action));
    }

    fn oldest(&self, packet: Packet) -> (Pid, u64, Pid) {
        let from = self.plan.pid(sender_of(packet));
        (from, self.in_flight[&packet][0], self.plan.pid(receiver_of(packet)))
    }

    fn land(&mut self, packet: Packet) {
        self.in_flight.entry(packet).or_default().remove(0);
    }

    fn text(&self, packet: Packet) -> String {
        format!("{:?}", self.model.handlers.payload(self.model.message(packet).payload))
    }

    fn tell(&mut self, step: String) {
        let round = Time(self.now).round();
        self.steps.push(if self.plan.has_rounds { format!("round {round}, {step}") } else { step });
    }

    fn add_seed(&mut self, index: usize) {
        self.latest_seeds[index] = self.events.len();
        self.add(Some(index), Action::Seed(0));
    }

    fn add(&mut self, on: Option<usize>, action: Action) {
        let on = on.map(|index| self.plan.pid(index));
        self.events.push(Event::new(When::Global(self.now), on, action));
    }

    /// The events with their seeds, by time. The same action on several processes is one event.
    fn seeded_events(&self) -> Option<Vec<Event>> {
        let mut events = Vec::<Event>::new();
        for (place, mut event) in self.events.iter().cloned().enumerate() {
            if let Action::Seed(seed) = &mut event.action {
                let draws = self.seeds.get(&place).map_or(&[][..], Vec::as_slice);
                if draws.iter().all(|(draw, _)| *draw == Draw::Arbitrary) {
                    continue;
                }
                *seed = Dice::seed_for(draws)?;
            }
            let joins = |last: &&mut Event| {
                let is_next = last.on.last().is_some_and(|pid| Some(pid) < event.on.first());
                is_next && (&last.at, &last.action) == (&event.at, &event.action)
            };
            match events.last_mut().filter(joins) {
                Some(last) => last.on.extend(event.on),
                None => events.push(event),
            }
        }
        Some(sorted(events, |event| event.occurrence(0)))
    }

    /// If the run `ends`, a calm follows, after which the final properties are tested. There is
    /// none if no seed is found for its draws.
    fn scenario(&self, ends: bool, registry: &Registry) -> Option<Scenario> {
        let (setup, has_rounds) = (&self.plan.setup, self.plan.has_rounds);
        let mut scenario =
            Scenario { events: self.seeded_events()?.into(), ..setup.scenario().clone() };
        setup.remove_chances(&mut scenario, registry);
        // No event comes in the calm, so under rounds the last one's messages arrive by themselves.
        let is_automatic = has_rounds && ends;
        let seconds = self.now / 1000 + i64::from(!is_automatic);
        scenario.events.retain(|event| event.occurrence(0) < Some(seconds * 1000));
        scenario.prefs.retain(|key, _| {
            ![Settings::SETTLE, Settings::MANUAL, "sim.view.seconds"].contains(&&**key)
        });
        scenario.prefs.insert(Settings::SECONDS.into(), Value::Int(seconds));
        scenario.prefs.extend(ends.then(|| (Settings::SETTLE.into(), Value::Int(1))));
        scenario.prefs.extend((!is_automatic).then(|| (Settings::MANUAL.into(), true.into())));
        Some(scenario)
    }
}

/// An outcome of the dice, unless it decides nothing. The numbers of a range count from 1.
fn draw_in_words(&(draw, outcome): &(Draw, u64)) -> Option<String> {
    match draw {
        Draw::Below(count) => Some(format!("{} of {count}", outcome + 1)),
        Draw::Chance(percent) => Some(format!("{} at {percent}%", outcome == 1)),
        Draw::Arbitrary | Draw::Unbounded => None,
    }
}
