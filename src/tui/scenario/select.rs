//! The one selection that the log, the diagram and the inspector share.

use itertools::Itertools;

use super::ScenarioTab;
use super::panes::Pane;
use crate::diagram::{Causes, Label};
use crate::history::{Fate, PacketState};
use crate::lanes::{Life, Message, PacketId, Pid};
use crate::tui::command::Command;
use crate::tui::labels::{Outcome, say};
use crate::tui::undo::Way;

/// More messages than anybody would page through.
const MAX_IN_FLIGHT: usize = 500;
const DUE_PAGE: isize = 5;

impl ScenarioTab {
    pub(super) fn change_selection(&mut self, command: Command) -> Outcome {
        match command {
            Command::LineUp if self.move_in_due(-1) => {}
            Command::LineDown if self.move_in_due(1) => {}
            Command::LinesUp if self.move_in_due(-DUE_PAGE) => {}
            Command::LinesDown if self.move_in_due(DUE_PAGE) => {}
            Command::LineUp | Command::LineDown | Command::LinesUp | Command::LinesDown => {
                self.log.obey(command, &self.run);
                self.select_record(self.log.selected);
                self.follows = true;
            }
            Command::NextProcess | Command::PreviousProcess => self.cycle_lanes(command.way()),
            Command::NextMessage | Command::PreviousMessage => {
                self.cycle_messages(command.way())?
            }
            Command::Causality | Command::Close if self.run.causes.is_some() => {
                self.show_causes(None)
            }
            Command::Causality => {
                let is_on = !self.run.view.causality;
                if is_on && self.log.selected.is_none() {
                    self.change_selection(Command::LineUp)?;
                    self.log.selected.ok_or_else(|| say!(SelectLine))?;
                }
                match self.panes.current {
                    Pane::Flow if is_on => self.show_causes(self.log.selected),
                    _ => self.run.view.causality = is_on,
                }
            }
            Command::Close if self.has_selection() && self.inspector.is_none() => {
                self.select_record(None);
                let view = &mut self.run.view;
                (view.lane, view.is_lane_chosen, view.causality) = (None, false, false);
            }
            Command::Close if self.inspector.take().is_some() => {}
            _ => self.log.obey(command, &self.run),
        }
        Ok(())
    }

    /// Hides all that cannot have caused the record `origin`, or with none shows it again.
    pub(super) fn show_causes(&mut self, origin: Option<u64>) {
        self.run.causes = origin.map(|origin| Causes::of(&self.run.history, origin));
        if origin.is_none() {
            self.run.view.hide(self.setup.view());
        }
        self.log.rescan();
    }

    pub fn has_selection(&self) -> bool {
        self.log.selected.is_some()
            || self.run.view.lane.is_some()
            || self.run.view.message.is_some()
            || self.next_row.is_some()
    }

    pub(super) fn select_record(&mut self, index: Option<u64>) {
        let (history, view) = (&self.run.history, &mut self.run.view);
        view.lane = index.and_then(|index| history.lane_of(index)).or(view.lane);
        view.is_lane_chosen &= index.is_none();
        (self.log.selected, view.message, self.next_row) = (index, None, None);
    }

    pub fn select_lane(&mut self, lane: usize) {
        self.select_record(None);
        (self.run.view.lane, self.run.view.is_lane_chosen) = (Some(lane), true);
    }

    pub fn selected_process(&self) -> Option<Pid> {
        self.setup.pids().get(self.run.view.lane?).copied()
    }

    /// Whether `pid` is up at the cursor.
    pub fn life_of(&self, pid: Pid) -> Life {
        let (history, records) = (&self.run.history, self.run.cursor().records);
        self.setup.index_of(pid).map_or(Life::Absent, |lane| history.stage(lane, records).life)
    }

    /// Hides a kind of message, or shows it again.
    pub fn switch_kind(&mut self, kind: &str) -> Outcome {
        let kinds = (&self.run.view.hidden ^ &[kind.to_owned()].into()).iter().join(", ");
        self.assign(None, "sim.view.hide", Some(&*kinds).filter(|kinds| !kinds.is_empty()))
    }

    fn cycle_lanes(&mut self, way: Way) {
        let order = self.run.history.order();
        let place = self.run.view.lane.map(|lane| order.place(lane));
        self.select_lane(order.node(way.around(place, self.setup.pids().len())));
    }

    fn cycle_messages(&mut self, way: Way) -> Outcome {
        let packets = self.packets_in_flight()?;
        let at = packets.iter().position(|packet| Some(packet.id) == self.run.view.message);
        let id = packets[way.around(at, packets.len())].id;
        (self.log.selected, self.run.view.message, self.next_row) = (None, Some(id), None);
        (self.run.view.lane, self.run.view.is_lane_chosen) = (self.setup.index_of(id.to), false);
        Ok(())
    }

    /// The messages on their way at the cursor, the next to arrive first.
    fn packets_in_flight(&self) -> Outcome<Vec<PacketState>> {
        let packets = self.run.view.next_due(&self.run.history, MAX_IN_FLIGHT);
        if packets.is_empty() { Err(say!(NothingInFlight)) } else { Ok(packets) }
    }

    /// The message that is selected, with those of its packets that are.
    pub fn selected_message(&self) -> Option<(&Message, Vec<PacketState>)> {
        let history = &self.run.history;
        let packet = self.run.view.message;
        let index = packet.map_or(self.log.selected, |packet| history.send_of(packet.message))?;
        let message = history.message_of(index)?;
        let only = history.packet_ended_by(index).map(|ended| ended.id).or(packet);
        let mut packets = history.packets_of(message.envelope.id, self.run.cursor());
        packets.retain(|packet| only.is_none_or(|only| only == packet.id));
        Some((message, packets))
    }

    /// What a drop could be meant for: the selected message, or else any in flight.
    pub fn packets_to_steer(&self) -> Outcome<Vec<PacketState>> {
        let mut packets = self.selected_message().map(|(_, packets)| packets).unwrap_or_default();
        packets.retain(|packet| !matches!(packet.fate, Fate::Irrelevant));
        if packets.is_empty() { self.packets_in_flight() } else { Ok(packets) }
    }

    /// One line on a packet.
    pub fn describe(&self, id: PacketId) -> String {
        let history = &self.run.history;
        let send = history.send_of(id.message).and_then(|index| history.message_of(index));
        let payload = send.map(Label::of_message).into_iter().join("");
        let [from, to] = [id.message.from, id.to].map(|pid| history.name_of(pid));
        format!("{} {from} → {to}  {payload}", id.message)
    }
}
