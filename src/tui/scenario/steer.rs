//! Adding events at the cursor, and taking them away.

use itertools::Itertools;

use super::ScenarioTab;
use super::edit::{global_time, steered_time};
use crate::history::{Fate, PacketState, Plan, Track};
use crate::lanes::{Action, ActionKind, Event, Pid, Scenario, Settings, Time, When};
use crate::tui::labels::{Outcome, say};

/// How much longer a run is made when its time is used up.
const MORE_SECONDS: i64 = 10;

impl ScenarioTab {
    /// The first millisecond not yet begun. In a manual run, each step gets some room.
    pub fn time_to_steer(&self) -> Time {
        let (history, aim) = (&self.run.history, self.run.aim());
        let before =
            history.records(0..history.index_at(aim)).next_back().map(|(_, last)| last.time);
        // While the run is on its way there, the steps in between are not in the history yet.
        let before = before.max(self.steered_times().filter(|time| *time < aim).max());
        before
            .filter(|_| self.setup.settings().manual)
            .map_or(aim, |last| aim.max(last + Plan::STEP))
    }

    /// The last millisecond that is on screen, which is what a caption tells of.
    pub fn time_to_narrate(&self) -> Time {
        (self.run.aim() + -1).max(Time(0))
    }

    /// The number that the next message of `pid` will have.
    pub fn next_message(&self, pid: Pid) -> u64 {
        let (history, lane) = (&self.run.history, self.setup.index_of(pid).unwrap_or(0));
        let sends = history.list(Track::Sends(lane as u32));
        let last = sends.within(0..history.index_at(self.run.aim())).iter().next_back();
        last.and_then(|index| history.message_of(index)).map_or(1, |it| it.envelope.id.nth + 1)
    }

    /// Adds an event now.
    pub fn steer(&mut self, on: Vec<Pid>, action: Action) -> Outcome<String> {
        if let Action::CrashSending { nth, .. } = action
            && let Some(pid) = on.iter().find(|pid| nth < self.next_message(**pid))
        {
            return Err(say!(AlreadySent, self.name_of(*pid), self.next_message(*pid)));
        }
        let time =
            if action.is_narration() { self.time_to_narrate() } else { self.time_to_steer() };
        self.steer_at(time, on, action)
    }

    /// Drops, duplicates or delays a message. If it has arrived, the run goes back to before.
    pub fn steer_message(&mut self, packet: &PacketState, action: Action) -> Outcome<String> {
        let history = &self.run.history;
        let time_of = |index| history.get(index).map(|record| record.time);
        let end = match packet.fate {
            Fate::Arrived(index) | Fate::Lost(index, _) => time_of(index).unwrap_or(packet.due),
            Fate::InFlight | Fate::Irrelevant => packet.due,
        };
        let message = history.send_of(packet.id.message).and_then(|send| history.message_of(send));
        let sent = message.map_or(end, |message| message.sent);
        let (now, midway) = (self.time_to_steer(), sent + (end - sent) / 2 + (end - sent) % 2);
        let is_in_time = packet.fate == Fate::InFlight || now <= end;
        let time = if is_in_time { now.min(end).max(self.run.aim()) } else { midway };
        self.steer_at(time, Vec::new(), action)
    }

    fn steer_at(&mut self, time: Time, on: Vec<Pid>, action: Action) -> Outcome<String> {
        let who = if let [pid] = on[..] { self.name_of(pid) + " " } else { String::new() };
        let news = say!(Steered, time, who + &action.to_string().replace("  ", " "));
        // Narration is no part of what happens, so clearing the steering leaves it.
        let steered = !action.is_narration();
        let event = Event { steered, ..Event::new(When::Global(time.0), on, action) };
        Ok(news + &self.add_steering(vec![event])?)
    }

    /// Adds `events`, which are in order of time, and goes to just after them. The run takes another
    /// course, in which later choices would find nothing, so they go. Returns a remark on that.
    pub(super) fn add_steering(&mut self, events: Vec<Event>) -> Outcome<String> {
        let times = events.iter().filter_map(global_time);
        let Some((first, last)) = times.minmax().into_option() else { return Ok(String::new()) };
        let (from, settings) = (first.min(self.run.aim()), self.setup.settings());
        let (is_manual, is_too_late) = (settings.manual, last >= settings.end_of_events());
        if is_too_late && !is_manual {
            return Err(say!(TooLateToSteer));
        }
        let is_news = events.iter().any(|event| event.steered);
        let is_outdated = |event: &Event| {
            let time = Plan::time_of(event).or(steered_time(event).filter(|_| is_manual));
            is_news && time.is_some_and(|time| time >= from)
        };
        let outdated = self.scenario().events.iter().filter(|event| is_outdated(event)).count();
        let mut scenario = self.scenario().clone();
        scenario.events.retain(|old| !is_outdated(old) && !is_retold(old, &events[0]));
        scenario.events.extend(events);
        if is_too_late {
            lengthen(&mut scenario, last);
        }
        self.commit(scenario)?;
        if is_too_late {
            self.replay();
        } else {
            self.run.fork(&self.setup, from);
            self.forget_run();
        }
        self.go_to(last + 1);
        // The process stays selected, but the next step is any process's again.
        self.run.view.is_lane_chosen &= !is_manual;
        let remark = (outdated > 0).then(|| format!(", {}", say!(ChoicesRemoved, outdated)));
        Ok(remark.unwrap_or_default())
    }

    pub fn clear_steering(&mut self) -> Outcome<String> {
        let count = self.scenario().events.iter().filter(|event| event.steered).count();
        self.edit(|scenario| scenario.events.retain(|event| !event.steered))?;
        Ok(say!(SteeringCleared, count))
    }

    /// Removes what the scenario would do of itself from now on. An example loses its title and
    /// notes too, which tell of what has gone.
    pub fn clear_script(&mut self) -> Outcome<String> {
        let (count, now) = (self.count_scripted(), self.run.aim());
        let is_example = self.document.path().is_none();
        self.edit(|scenario| {
            let has_begun = |event: &Event| global_time(event).is_some_and(|time| time < now);
            scenario.events.retain(|event| !is_scripted(event, now) || has_begun(event));
            for repeated in scenario.events.iter_mut().filter(|event| is_scripted(event, now)) {
                repeated.until = Some(now.0 - 1);
            }
            if is_example {
                (scenario.title, scenario.notes) = Default::default();
            }
        })?;
        Ok(say!(ScriptCleared, count))
    }

    pub fn count_scripted(&self) -> usize {
        self.scenario().events.iter().filter(|event| is_scripted(event, self.run.aim())).count()
    }

    /// Adds events from the editor. The run grows to hold one that ends at `until`.
    pub fn add_events(&mut self, events: Vec<Event>, until: Option<Time>) -> Outcome {
        let late = until.filter(|until| *until >= self.setup.settings().end_of_events());
        self.edit(|scenario| {
            scenario.events.extend(events);
            late.into_iter().for_each(|time| lengthen(scenario, time));
        })
    }
}

fn lengthen(scenario: &mut Scenario, beyond: Time) {
    scenario.prefs.insert(Settings::SECONDS.into(), (beyond.0 / 1000 + MORE_SECONDS).into());
}

/// Whether the scenario has it happen of itself, from `now` on and once the run has begun.
fn is_scripted(event: &Event, now: Time) -> bool {
    let last = if event.every.is_some() { event.until.map(Time) } else { global_time(event) };
    let is_setup = matches!(event.action, Action::Activate(..) | Action::Join);
    let is_ahead = last.is_none_or(|last| last >= now.max(Time(1)));
    is_ahead && !is_setup && !event.steered && !event.action.is_narration()
}

/// Of two captions or views for one moment, only the `new` one would ever be seen.
fn is_retold(old: &Event, new: &Event) -> bool {
    [old, new].iter().all(|event| event.action.is_narration() && event.every.is_none())
        && (&old.at, ActionKind::from(&old.action)) == (&new.at, ActionKind::from(&new.action))
}
