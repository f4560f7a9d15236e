//! What can happen next: messages in flight, timers, and the scenario's events.

use itertools::Itertools;

use super::flow::{Choice, Flow, Place, Row};
use super::label::Label;
use super::sign::Sign;
use crate::history::{PacketState, Plan, Replay, Timer};
use crate::lanes::{Action, Event, Record, Time, What, When};
use crate::sort::sorted;

/// Among more processes, the timers are not looked at.
const MAX_TIMED: usize = 2000;
/// In a millisecond with more records, its events count as having happened.
const MAX_BEGUN: u64 = 1000;
/// More lanes than the flow draws.
const MAX_MARKED: usize = 128;

impl Flow<'_> {
    /// The `most` things that are due first: messages, events, and the timers that `replay` knows.
    pub fn next(&self, replay: Option<&Replay>, most: usize) -> Vec<Row> {
        let (history, cursor) = (self.history, self.view.cursor_in(self.history));
        let settings = history.settings();
        let packets = self.view.next_due(history, most);
        let messages = packets.into_iter().filter_map(|PacketState { id, due, .. }| {
            let row = self.message(due, history.send_of(id.message)?, id.to, id.copy)?;
            Some(Row { choice: Some(Choice::Deliver(id)), ..row })
        });
        let timers = replay.into_iter().flat_map(|replay| self.timers(replay, most));
        let mut rows = messages.chain(timers).chain(self.events(most)).collect_vec();
        rows.retain(|row| row.time < settings.end() || row.time == Time::NEVER);
        // What waits comes after the choices that are planned, and before any later event.
        let open = history.plan.last.unwrap_or_default().max(cursor.time);
        let when =
            |row: &Row| if row.time == Time::NEVER { (open, true) } else { (row.time, false) };
        let rows = sorted(rows, when);
        let mut turns = Vec::new();
        let due = |row: Row| {
            let is_turn = |sign| matches!(sign, Sign::Crash | Sign::Return | Sign::Leave);
            for turn in row.marks.iter().filter(|(_, sign)| is_turn(*sign)) {
                turns.retain(|(pid, _)| *pid != turn.0);
                turns.push(*turn);
            }
            Row { is_due: true, records: cursor.records, turns: turns.clone(), ..row }
        };
        rows.into_iter().take(most).map(due).collect()
    }

    fn timers(&self, replay: &Replay, most: usize) -> impl Iterator<Item = Row> {
        let (history, cursor) = (self.history, self.view.cursor_in(self.history));
        let (setup, mut all) = (history.setup(), Vec::new());
        let begun = cursor.records > history.index_at(cursor.time);
        let mut fires = Plan::choices(setup);
        fires.retain(|(time, event)| {
            matches!(event.action, Action::Fire(_)) && *time >= cursor.time + i64::from(begun)
        });
        for (lane, pid) in setup.pids().iter().take(MAX_TIMED).enumerate() {
            let mut kinds = Vec::new();
            for Timer { value, deadline, text, kind } in replay.timers(lane, cursor.records) {
                // A kind alone names the earliest of that kind.
                let kind = kind.filter(|kind| !kinds.contains(kind));
                kinds.extend(kind.clone());
                let planned = fires.iter().find(|(_, Event { on, action, .. })| {
                    matches!(action, Action::Fire(name) if *name == text || Some(name) == kind.as_ref())
                        && (on.is_empty() || on.contains(pid))
                });
                let own = (!setup.settings().manual).then(|| history.due(lane, deadline, cursor));
                let due = own.into_iter().chain(planned.map(|(time, ..)| *time)).min();
                all.push((due.unwrap_or(Time::NEVER), *pid, value, kind.unwrap_or(text)));
            }
        }
        sorted(all, |(due, ..)| *due).into_iter().take(most).map(|(due, pid, value, name)| Row {
            choice: Some(Choice::Fire(pid, name)),
            ..Row::new(due, Place::Process(pid, Sign::Timer), Label::of_timer(&value))
        })
    }

    /// The scenario's next events on the global clock.
    fn events(&self, most: usize) -> impl Iterator<Item = Row> {
        let (setup, cursor) = (self.history.setup(), self.view.cursor_in(self.history));
        let begun = self.history.index_at(cursor.time)..cursor.records;
        let has_happened = |event: &Event| {
            let is_its = |record: &Record| {
                let is_such = match (&record.what, &event.action) {
                    (What::Send(message), Action::Send { label, .. }) => message.kind() == label,
                    (What::Act(action), own) => **action == *own,
                    _ => false,
                };
                is_such
                    && record.pid().is_none_or(|pid| event.on.is_empty() || event.on.contains(&pid))
            };
            begun.end.saturating_sub(begun.start) > MAX_BEGUN
                || self.history.records(begun.clone()).any(|(_, record)| is_its(record))
        };
        let due = setup.scenario().events.iter().filter_map(|event| {
            let When::Global(first) = event.at else { return None };
            // A choice is listed as what it chooses, and these are no part of the story.
            let is_silent = matches!(event.action, Action::Seed(_)) || event.action.is_narration();
            if is_silent || Plan::time_of(event).is_some() {
                return None;
            }
            let is_now = event
                .every
                .map_or(cursor.time.0 == first, |every| (cursor.time.0 - first) % every == 0);
            let now = cursor.time.0 + i64::from(is_now && has_happened(event));
            let nth = event.every.map_or(0, |every| ((now - first).max(0) + every - 1) / every);
            let time = event
                .occurrence(nth)
                .filter(|time| (now..setup.settings().end_of_events().0).contains(time))?;
            Some((Time(time), event))
        });
        due.k_smallest_by_key(most, |(time, _)| *time).map(|(time, event)| {
            let (sign, mut marks) = (Sign::of_action(&event.action), Vec::new());
            if !event.action.is_shared() {
                let pids = if event.on.is_empty() { setup.pids() } else { &event.on };
                marks.extend(pids.iter().take(MAX_MARKED).map(|pid| (*pid, sign)));
            }
            let place = match marks[..] {
                [(pid, sign)] => Place::Process(pid, sign),
                _ => Place::Everyone,
            };
            let mut row = Row { marks, ..Row::new(time, place, Label::of_action(&event.action)) };
            if event.on.len() > 1 {
                let names = event.on.iter().take(8).map(|pid| self.history.name_of(*pid));
                row.label.fields.push(format!("on {}", names.format(" ")));
            }
            row
        })
    }
}
