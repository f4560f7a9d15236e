//! What scenario events and timers do.

use itertools::Itertools;

use super::drawing::Drawn;
use super::engine::{Freeze, Held, World};
use super::event::{Action, split_request};
use super::host::Call;
use super::run::Run;
use super::tester::Activity;
use super::trace::What;
use crate::prefs::Value;
use crate::protocol::{
    Cuts, Dice, Life, LocalTime, MessageId, ProcessSettings, Reader, Role, Time, TimerId,
};
use crate::sort::sorted;

impl Run {
    pub fn act_on_simulation(&mut self, action: &Action) {
        let World { system, engine, .. } = &mut self.world;
        if !matches!(action, Action::Deliver { .. }) {
            engine.recorder.action(&engine.queue, None, action);
        }
        match action {
            Action::Set(key, value) => system.set(key, value),
            Action::Partition(groups) => {
                let mut group_of = vec![groups.len(); system.settings.processes];
                for (group, pids) in groups.iter().enumerate() {
                    pids.iter().for_each(|pid| group_of[system.roster.known(*pid)] = group);
                }
                system.cuts.partition(group_of);
                self.review_links(0..self.world.processes.len());
            }
            Action::Cut(from, to) => {
                let ends @ [from, to] = [from, to].map(|pid| system.roster.known(*pid));
                system.cuts.cut(from, to);
                self.review_links(ends);
            }
            Action::Heal => self.heal(),
            Action::Caption(_) | Action::Deliver { .. } => {}
            _ => self.world.act_on_message(&mut self.hosts, action),
        }
    }

    pub fn deal_fault(&mut self, index: usize) {
        let World { system, engine, .. } = &mut self.world;
        let (on, action) = std::mem::replace(&mut engine.queue.faults[index], (None, Action::Heal));
        engine.recorder.last_event = engine.queue.now;
        match on.map(|pid| system.roster.known(pid)) {
            Some(process) => self.act_on_process(process, &action),
            None => self.act_on_simulation(&action),
        }
    }

    pub fn heal(&mut self) {
        self.world.system.cuts = Cuts::default();
        self.review_links(0..self.world.processes.len());
    }

    pub fn act_on_process(&mut self, index: usize, action: &Action) {
        let World { system, processes, engine } = &mut self.world;
        let process = &mut processes[index];
        let is_work =
            action.protocol().is_some() || matches!(action, Action::Mark(_) | Action::Send { .. });
        if is_work && engine.hold(index, || Held::Action(action.clone())).is_some() {
            return;
        }
        match (process.life, action) {
            (_, Action::Set(key, value)) => {
                engine.recorder.action(&engine.queue, Some(process), action);
                engine.test_soon(process);
                self.set(index, key, value);
            }
            (Life::Absent, Action::Join) => {
                engine.change_life(process, Life::Up, action);
                for action in self.waiting.remove(&index).into_iter().flatten() {
                    self.act_on_process(index, &action);
                }
            }
            (Life::Absent, Action::Activate(..) | Action::Deactivate(..)) => {
                self.waiting.entry(index).or_default().push(action.clone());
            }
            (Life::Absent | Life::Up | Life::Crashed, Action::Leave) => {
                engine.change_life(process, Life::Left, action);
                engine.test_soon(process);
            }
            (Life::Crashed, Action::Recover) => {
                engine.tick_on_event(system, process);
                engine.change_life(process, Life::Up, action);
                self.come_back(index, || Call::Recover);
            }
            (Life::Up | Life::Crashed, Action::Reboot) => {
                engine.queue.cancel_timers(index, None);
                engine.recorder.statuses.remove(&index);
                process.crashes += 1;
                self.hosts.iter_mut().for_each(|host| host.forget(system, index));
                engine.tick_on_event(system, process);
                engine.change_life(process, Life::Up, action);
                for neighbour in process.marks().collect_vec() {
                    process.set_mark(neighbour, false);
                    engine.note_mark(process, neighbour, false);
                }
                self.told_down
                    .extract_if((index, 0, 0)..(index + 1, 0, 0), |_| true)
                    .for_each(drop);
                self.come_back(index, || Call::Activate);
            }
            (Life::Up, Action::Crash) => engine.crash(system, process),
            (Life::Up, Action::Freeze(duration)) => {
                engine.recorder.action(&engine.queue, Some(process), action);
                let until = engine.queue.now + *duration;
                if engine.frozen.get(&index).is_none_or(|freeze| freeze.until < until) {
                    engine.freeze(index, until);
                    self.announce_held(index);
                }
            }
            (Life::Up, Action::CrashSending { nth, to }) => {
                let message = MessageId { from: process.pid, nth: *nth };
                engine.network.crashes.insert(message, to.clone());
            }
            (Life::Up, Action::Activate(_, role)) => self.switch_role(index, action, *role, true),
            (Life::Up, Action::Deactivate(_, role)) => {
                self.switch_role(index, action, *role, false)
            }
            (Life::Up, Action::Start(_)) => self.request(index, action, Call::Start),
            (Life::Up, Action::Request(_, text)) => {
                let (name, argument) = split_request(text);
                self.request(index, action, Call::Request(name, argument));
            }
            (_, Action::Fire(text)) => self.fire_by_name(index, text),
            (_, Action::Seed(seed)) => process.dice = Dice::new(*seed),
            // A cut passes between events, and is none itself.
            (Life::Up, _) if action.cut_line().is_some() => {
                engine.recorder.action(&engine.queue, Some(process), action)
            }
            (Life::Up, Action::Mark(_)) => {
                process.tick(engine.queue.now, true, true);
                engine.triggers.review(process, &mut engine.queue.agenda);
                engine.recorder.action(&engine.queue, Some(process), action);
            }
            (Life::Up, Action::Send { to, label, arrives, sent, received })
                if *to != process.pid =>
            {
                let (label, sent, received) = (label.clone(), sent.clone(), received.clone());
                self.draw(index, Drawn { to: *to, label, sent, received }, arrives.map(Time));
            }
            _ => {}
        }
    }

    fn draw(&mut self, index: usize, drawn: Drawn, arrives: Option<Time>) {
        let World { processes, engine, .. } = &mut self.world;
        if let Some(arrives) = arrives.filter(|arrives| *arrives < engine.queue.now) {
            let reason = format!("`{drawn:?}` would arrive at {arrives}, before it leaves");
            return engine.queue.halt(Some(processes[index].pid), reason);
        }
        engine.network.appointment = arrives;
        self.call(self.hosts.len() - 1, index, Role::Peer, Call::Timer(&drawn));
        self.world.engine.network.appointment = None;
    }

    fn fire_by_name(&mut self, index: usize, text: &str) {
        let World { system, processes, engine } = &mut self.world;
        let process = &processes[index];
        let timers = engine.queue.agenda.timers(index);
        let pending = timers
            .filter(|(_, timer)| system.roles(index, timer.protocol).has(timer.role))
            .map(|(id, timer)| (*id, format!("{:?}", timer.payload), timer.payload.kind()));
        let pending = sorted(pending, |(id, ..)| *id);
        let whole = pending.iter().find(|(_, whole, _)| whole == text);
        let Some(&(id, ..)) = whole.or(pending.iter().find(|(.., kind)| *kind == Some(text)))
        else {
            let others = pending.iter().map(|(_, whole, _)| whole).unique().take(8).join(", ");
            let others = if pending.is_empty() { "none is" } else { &format!("only {others}") };
            let reason = format!("cannot fire `{text}`: no such timer is set ({others})");
            return engine.queue.miss_step(Some(process.pid), reason);
        };
        if process.life != Life::Up {
            let warning = format_args!("the timer `{text}` is gone, as its process is down");
            engine.recorder.warn(&engine.queue, Some(process), warning);
        }
        self.fire_timer(index, id);
    }

    pub fn fire_timer(&mut self, index: usize, id: TimerId) {
        let World { system, processes, engine } = &mut self.world;
        if engine.hold(index, || Held::Timer(id)).is_none()
            && let Some(timer) = engine.queue.take_timer(index, id)
            && processes[index].life == Life::Up
            && system.roles(index, timer.protocol).has(timer.role)
        {
            if !system.is_judge(timer.protocol) {
                engine.tick_on_event(system, &mut processes[index]);
                let fired =
                    |_: &_| What::Timer(self.hosts[timer.protocol].copy_timer(&*timer.payload));
                engine.recorder.record(&engine.queue, Some(&processes[index]), fired);
            }
            self.call(timer.protocol, index, timer.role, Call::Timer(&*timer.payload));
        }
    }

    /// Tells the trace that the packets which wait for a frozen process are due when it thaws.
    fn announce_held(&mut self, index: usize) {
        let World { system, engine, .. } = &mut self.world;
        let Freeze { until, held } = &engine.frozen[&index];
        for held in held {
            let Held::Packet(arrival) = *held else { continue };
            let id = self.hosts[usize::from(arrival.protocol)].header(arrival.slot).id();
            engine.recorder.announce(system, engine.queue.now, id, arrival, *until, false);
        }
    }

    pub fn thaw(&mut self, index: usize) {
        let World { processes, engine, .. } = &mut self.world;
        if engine.frozen.get(&index).is_some_and(|freeze| freeze.until <= engine.queue.now) {
            if processes[index].life == Life::Up {
                engine.recorder.record(&engine.queue, Some(&processes[index]), |_| What::Thaw);
            }
            engine.catch_up_soon(index);
        }
    }

    pub fn catch_up(&mut self, index: usize) {
        let engine = &mut self.world.engine;
        let held = engine.frozen.get_mut(&index).and_then(|freeze| freeze.held.pop_front());
        engine.catch_up_soon(index);
        match held {
            Some(Held::Packet(arrival)) => {
                self.hosts[usize::from(arrival.protocol)].deliver_now(&mut self.world, arrival)
            }
            Some(Held::Timer(id)) => self.fire_timer(index, id),
            Some(Held::Action(action)) => self.act_on_process(index, &action),
            Some(Held::Round(round)) => self.tell_round(index, round),
            Some(Held::Links) => self.review_links([index]),
            None => {}
        }
    }

    fn come_back(&mut self, index: usize, call: impl Fn() -> Call<'static>) {
        for protocol in 0..self.setup.protocols().len() {
            self.tell_roles(index, protocol, &call);
        }
        self.review_links([index]);
    }

    fn switch_role(&mut self, index: usize, action: &Action, role: Role, active: bool) {
        let protocol = self.protocol_of(action);
        let World { system, processes, engine } = &mut self.world;
        let was_active = system.roles(index, protocol).has(role);
        system.roles_mut(index, protocol).set(role, active);
        if !system.is_judge(protocol) {
            engine.tick_on_event(system, &mut processes[index]);
            engine.recorder.action(&engine.queue, Some(&processes[index]), action);
        }
        if active && !was_active {
            self.call(protocol, index, role, Call::Activate);
            if !self.world.system.cuts.is_empty() || !self.told_down.is_empty() {
                self.review_links([index]);
            }
        } else if was_active && !active {
            engine.test_soon(&processes[index]);
        }
    }

    fn request(&mut self, index: usize, action: &Action, call: Call) {
        let protocol = self.protocol_of(action);
        let World { system, processes, engine } = &mut self.world;
        let (role, process) = (self.setup.protocols()[protocol].starter, Some(&processes[index]));
        if !system.roles(index, protocol).has(role) {
            let warning = format_args!("cannot {action}: its {role} role is not active");
            return engine.recorder.warn(&engine.queue, process, warning);
        }
        engine.recorder.action(&engine.queue, process, action);
        // A request that changes nothing has asked nothing. A search leaves states to its survey.
        let look = |Self { world, hosts, .. }: &Self| {
            let is_read = world.system.reader != Reader::Nobody;
            let state = is_read.then(|| hosts[protocol].state(index).value());
            (world.processes[index].sent, world.processes[index].timers_set, state)
        };
        let verdicts = self.hosts[protocol].verdicts();
        let before = (verdicts.is_open && verdicts.activity < Activity::Asked).then(|| look(self));
        self.call(protocol, index, role, call);
        if before.is_some_and(|before| before != look(self)) {
            self.hosts[protocol].verdicts_mut().activity = Activity::Asked;
        }
    }

    fn protocol_of(&self, action: &Action) -> usize {
        let mut used = self.setup.protocols().iter();
        let position = used.position(|protocol| Some(protocol.name.as_str()) == action.protocol());
        position.expect("every protocol that an event names has a host")
    }

    fn set(&mut self, index: usize, key: &str, value: &Value) {
        let World { system, processes, engine } = &mut self.world;
        system.set_own(index, [(key.to_owned(), value.clone())].into());
        self.hosts.iter_mut().for_each(|host| host.read_profiles(system));
        let (now, clock) = (engine.queue.now, &mut processes[index].clock);
        let was = clock.read(now);
        match (key, value) {
            (ProcessSettings::LOCAL_TIME, &Value::Int(time)) => clock.set(now, LocalTime(time)),
            (ProcessSettings::VARIANCE, &Value::Float(variance)) => {
                clock.set_variance(now, variance)
            }
            _ => return,
        }
        engine.clock_was_set(&processes[index], was);
    }
}
