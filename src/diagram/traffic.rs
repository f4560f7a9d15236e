//! Which messages are drawn, and as what arrows.
//!
//! All are, as long as they can be told apart. Beyond that the commonest kinds are thinned out, so
//! that heartbeats do not bury an election: the window is cut into buckets of a power of two of
//! columns, and each lane shows its first message in each. That choice does not depend on what
//! happens later, so the picture stays still while a run plays.

use std::ops::Range;

use super::arrow::Arrow;
use super::frame::Frame;
use super::sign::{Ink, Sign};
use super::view::Spacing;
use crate::history::{Fate, Listing, PacketState, Track};
use crate::lanes::Time;
use crate::sort::sorted;

/// How many cells arrows may pass through, for each cell between the lanes.
const INK_PER_CELL: f64 = 0.9;

/// How much of that the latest may take in their colours. Older ones recede.
const FRESH_PER_CELL: f64 = 0.3;

/// How many messages from before the window are looked at, for each lane and kind.
const LOOK_BACK: usize = 48;

/// Arrows, with the marks at their ends.
#[derive(Default)]
pub struct Traffic {
    pub arrows: Vec<Arrow>,
    pub marks: Vec<(u64, Sign)>,
    pub sample: Option<f64>,
    /// About how many cells the arrows pass through.
    ink: f64,
    messages: usize,
}

impl Traffic {
    fn add(&mut self, other: Self) {
        self.arrows.extend(other.arrows);
        self.marks.extend(other.marks);
        self.ink += other.ink;
        self.messages += other.messages;
    }
}

/// The messages of one kind that one lane sends, or gets from lanes that are out of sight.
struct Stream<'a> {
    receiver: Option<usize>,
    in_sight: Listing<'a>,
    /// Some that were sent before the window, and reach into it.
    earlier: Vec<u64>,
}

impl Frame<'_> {
    pub fn traffic(&self) -> Traffic {
        let kinds = self.history.kinds().zip(0..);
        let shown = kinds.filter(|(name, _)| !self.view.hidden.contains(*name));
        let kinds = shown.map(|(_, kind)| self.streams(kind)).filter(|it| !it.is_empty());
        let kinds = sorted(kinds, |streams| count(streams));

        let rows = self.grid.lanes.len().saturating_sub(1).max(1) * self.grid.pitch;
        let ink = INK_PER_CELL * (rows * self.grid.columns) as f64;
        let mut all = self.orphans();
        let total = all.messages + kinds.iter().map(|streams| count(streams)).sum::<usize>();
        // The rarest kinds choose first, and leave what they do not need to the others.
        for (chosen, streams) in kinds.iter().enumerate() {
            all.add(self.thin_out(streams, (ink - all.ink) / (kinds.len() - chosen) as f64));
        }
        all.sample = (all.messages < total).then(|| all.messages as f64 / total as f64);
        self.add_selected(&mut all);
        // From back to front. The order changes as arrows recede.
        let depth = |arrow: &Arrow| {
            (arrow.is_current, arrow.ink != Ink::Faint, arrow.end.unwrap_or(u64::MAX), arrow.id)
        };
        all.arrows = sorted(all.arrows, depth);
        all.arrows.dedup_by_key(|arrow| arrow.id);
        if self.view.is_live && self.cone.is_none() {
            self.recede(&mut all.arrows, FRESH_PER_CELL * (rows * self.grid.columns) as f64);
        }
        all.arrows = sorted(all.arrows, depth);
        all
    }

    /// Leaves their colour to the arrows that the user has chosen, or else to the latest, for as
    /// long as the eye can follow each through the others.
    fn recede(&self, arrows: &mut [Arrow], mut room: f64) {
        let chosen = self.view.chosen_lane().map(|lane| self.history.pid(lane));
        // The further apart the lanes are, the better crossing lines can be told apart.
        let most_crossings = self.grid.pitch.saturating_sub(2).pow(2);
        let mut fresh: Vec<&Arrow> = Vec::new();
        let mut crossings = 0;
        for arrow in arrows.iter_mut().rev() {
            let is_chosen = match (self.view.message, chosen) {
                (Some(id), _) => id == arrow.id,
                (_, Some(pid)) => [arrow.id.message.from, arrow.id.to].contains(&pid),
                _ => true,
            };
            arrow.is_current &= is_chosen;
            let may_recede = arrow.end.is_some() && !arrow.is_current;
            room -= if is_chosen { arrow.length(self) * arrow.reach } else { 0.0 };
            if is_chosen && may_recede && room >= 0.0 {
                crossings += fresh.iter().filter(|other| other.crosses(arrow)).count();
            }
            if !is_chosen || may_recede && (room < 0.0 || crossings > most_crossings) {
                arrow.ink = Ink::Faint;
            } else {
                fresh.push(arrow);
            }
        }
    }

    fn streams(&self, kind: u8) -> Vec<Stream<'_>> {
        let history = self.history;
        let before = history.index_at(self.left_time() + -history.packets.longest(kind));
        let stream = |track, receiver: Option<usize>| {
            let list = history.list(track);
            let before = list.within(before..self.indices.start);
            let mut earlier: Vec<_> = before.spread(LOOK_BACK).collect();
            earlier.extend(before.iter().rev().take(LOOK_BACK));
            earlier.sort_unstable();
            earlier.dedup();
            earlier.retain(|send| {
                self.copies_of(*send, receiver).any(|copy| copy.due >= self.left_time())
            });
            Stream { receiver, in_sight: list.within(self.indices.clone()), earlier }
        };
        let is_scrolled = self.grid.lanes.len() < history.lanes();
        let mut streams = Vec::new();
        for lane in self.lanes() {
            streams.push(stream(Track::Outbound(lane as u32, kind), None));
            streams
                .extend(is_scrolled.then(|| stream(Track::Inbound(lane as u32, kind), Some(lane))));
        }
        streams.retain(|stream| stream.in_sight.len() + stream.earlier.len() > 0);
        streams
    }

    /// No record in sight is earlier than this.
    fn left_time(&self) -> Time {
        match self.view.spacing {
            Spacing::Time => Time(self.view.window.start),
            Spacing::Order => self.history.cursor_after(self.indices.start.saturating_sub(1)).time,
        }
    }

    /// As many of the messages as `ink` allows, but never none.
    fn thin_out(&self, streams: &[Stream], ink: f64) -> Traffic {
        if count(streams) as f64 <= ink
            && let Some(all) = self.pick(streams, None, ink)
        {
            return all;
        }
        let widest = self.grid.columns.next_power_of_two();
        let finer =
            (0..widest.ilog2()).rev().map_while(|power| self.pick(streams, Some(1 << power), ink));
        finer.last().or_else(|| self.pick(streams, Some(widest), f64::INFINITY)).unwrap_or_default()
    }

    /// All messages, or the first of each `bucket` of columns. None if that takes more than `ink`.
    fn pick(&self, streams: &[Stream], bucket: Option<usize>, ink: f64) -> Option<Traffic> {
        let edges: Vec<_> = self.edges.iter().copied().step_by(bucket.unwrap_or(1)).collect();
        let per_bucket = if bucket.is_some() { 1 } else { usize::MAX };
        let mut traffic = Traffic::default();
        for Stream { receiver, in_sight, earlier } in streams {
            let stride = bucket.map_or(1, |_| earlier.len().div_ceil(edges.len()).max(1));
            let earlier = earlier.iter().copied().step_by(stride);
            for send in earlier.chain(in_sight.firsts(&edges, per_bucket)) {
                self.add_message(&mut traffic, send, *receiver);
                if traffic.ink > ink {
                    return None;
                }
            }
        }
        Some(traffic)
    }

    /// The copies to draw. Of those for lanes out of sight, one on each side stands for all.
    fn copies_of(&self, send: u64, receiver: Option<usize>) -> impl Iterator<Item = PacketState> {
        let Range { start, end } = self.grid.lanes;
        let place = |lane| self.history.order().place(lane);
        let is_sender_shown =
            self.history.lane_of(send).is_some_and(|lane| (start..end).contains(&place(lane)));
        let parts = match receiver.map(place) {
            None => [(start..end, usize::MAX), (0..start, 1), (end..self.history.lanes(), 1)],
            Some(_) if is_sender_shown => Default::default(),
            Some(place) => [(place..place + 1, usize::MAX), (0..0, 0), (0..0, 0)],
        };
        let parts = parts.into_iter().filter(|(places, _)| !places.is_empty());
        parts.flat_map(move |(places, most)| {
            self.history.copies_at(send, places, self.cursor).take(most)
        })
    }

    fn add_message(&self, traffic: &mut Traffic, send: u64, receiver: Option<usize>) {
        traffic.messages += 1;
        traffic.ink += 1.0;
        traffic.marks.push((send, Sign::Send));
        self.copies_of(send, receiver).for_each(|copy| self.add_arrow(traffic, Some(send), copy));
    }

    /// Some of the flights that end in sight, but whose sending is forgotten.
    fn orphans(&self) -> Traffic {
        let (history, mut traffic) = (self.history, Traffic::default());
        if history.indices().start == 0 {
            return traffic;
        }

        let end = history.index_at(history.kept_since() + history.packets.longest_of_all());
        let is_shown = |index: &u64| !self.view.hides(history, *index);
        for lane in self.lanes() {
            let records = history.list(Track::All(lane as u32));
            let records = records.within(self.indices.start..end.min(self.indices.end));
            let ends = records.firsts(&self.edges, 8).filter(is_shown);
            let copies = ends.filter_map(|index| history.copy_ended_by(index));
            for copy in copies.filter(|copy| history.send_of(copy.id.message).is_none()).take(4) {
                self.add_arrow(&mut traffic, None, copy);
            }
        }
        traffic
    }

    /// What is selected is drawn, even if it is hidden or thinned out.
    fn add_selected(&self, traffic: &mut Traffic) {
        let history = self.history;
        let send_of = |id| history.send_of(id).filter(|send| *send < self.cursor.records);
        if let Some(record) = self.view.record.filter(|record| *record < self.cursor.records)
            && let Some(message) = history.message_of(record)
        {
            let send = send_of(message.envelope.id);
            match history.copy_ended_by(record) {
                Some(copy) => self.add_arrow(traffic, send, copy),
                None => self.add_message(traffic, record, None),
            }
            traffic.marks.extend(send.map(|send| (send, Sign::Send)));
        }
        if let Some(id) = self.view.message
            && let (Some(send), Some(to)) = (send_of(id.message), history.setup().index_of(id.to))
        {
            let copies = history.copies_to(send, to..to + 1, self.cursor);
            copies.for_each(|copy| self.add_arrow(traffic, Some(send), copy));
            traffic.marks.push((send, Sign::Send));
        }
    }

    fn add_arrow(&self, traffic: &mut Traffic, send: Option<u64>, copy: PacketState) {
        let Some(arrow) = self.arrow(send, copy) else { return };
        let down = arrow.aim.y - arrow.from.y;
        match copy.fate {
            Fate::Arrived(end) if down < 0.0 => traffic.marks.push((end, Sign::FromBelow)),
            Fate::Arrived(end) if down > 0.0 => traffic.marks.push((end, Sign::FromAbove)),
            Fate::Lost(end, _) if arrow.reach >= 1.0 => traffic.marks.push((end, Sign::Lost)),
            _ => {}
        }
        let columns = self.grid.columns as f64;
        if down != 0.0 && arrow.from.x < columns && arrow.at(arrow.reach).x >= 0.0 {
            traffic.ink += arrow.length(self);
            traffic.arrows.push(arrow);
        }
    }
}

fn count(streams: &[Stream]) -> usize {
    streams.iter().map(|stream| stream.in_sight.len() + stream.earlier.len()).sum()
}
