//! Which messages are drawn, and as what arrows.
//!
//! All are, as long as they can be told apart. Beyond that the commonest kinds are thinned out, so
//! that heartbeats do not bury an election: the window is cut into buckets of a power of two of
//! columns, and each lane shows its first message in each. That choice does not depend on what
//! happens later, so the picture stays still while a run plays.

use std::cell::LazyCell;
use std::ops::Range;

use super::arrow::Arrow;
use super::frame::Frame;
use super::sign::{Ink, Sign};
use super::view::Spacing;
use crate::history::{Cursor, DuePacket, Fate, Listing, PacketState, Track};
use crate::lanes::Time;
use crate::sort::sorted;

/// How many cells arrows may pass through, for each cell between the lanes.
const INK_PER_CELL: f64 = 0.9;

/// How much of that the latest may take in their colours. Older ones recede.
const FRESH_PER_CELL: f64 = 0.3;

/// Of the messages from before the window, so many are tried for each lane and kind: the latest,
/// and as many again from all over.
const LOOK_BACK: usize = 48;
/// How many of the oldest packets into the window are added to those. More cannot be told apart.
const MAX_OLDEST: usize = 256;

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
        let first = self.history.indices().start;
        let forgotten = self.oldest(0..first);
        let kept = LazyCell::new(|| self.oldest(first..self.indices.start));
        let kinds = shown.map(|(_, kind)| self.streams(kind, &forgotten, &|| &kept));
        let kinds = kinds.filter(|streams| !streams.is_empty());
        let kinds = sorted(kinds, |streams| count(streams));

        let rows = self.grid.lanes.len().saturating_sub(1).max(1) * self.grid.pitch;
        let ink = INK_PER_CELL * (rows * self.grid.columns) as f64;
        let mut all = Traffic::default();
        let total = kinds.iter().map(|streams| count(streams)).sum::<usize>();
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

    /// Those of the records `sends` whose messages have been in flight the longest at the left edge,
    /// each with the track that it is drawn for.
    fn oldest(&self, sends: Range<u64>) -> Vec<(Track, u64)> {
        let (history, shows) = (self.history, self.view.shows(self.history));
        let (order, places) = (history.order(), &self.grid.lanes);
        let is_in_sight = |lane: &usize| places.contains(&order.place(*lane));
        // To look up the sender of each forgotten message would take too long.
        let is_wanted = |packet: DuePacket| {
            let mut lanes = history.lane_of(packet.send).into_iter().chain([packet.to as usize]);
            shows(packet) && lanes.any(|lane| is_in_sight(&lane))
        };
        let edge = Cursor { time: self.left_time(), records: self.indices.start };
        let packets = history.oldest_in_flight(sends, edge, &is_wanted, MAX_OLDEST).into_iter();
        let track =
            |DuePacket { send, to, kind, .. }| match history.sender_of(send).filter(is_in_sight) {
                Some(sender) => (Track::Outbound(sender as u32, kind), send),
                None => (Track::Inbound(to, kind), send),
            };
        packets.map(track).collect()
    }

    /// `forgotten` and `kept` are the [oldest](Self::oldest) sends.
    fn streams<'a>(
        &self,
        kind: u8,
        forgotten: &[(Track, u64)],
        kept: &dyn Fn() -> &'a [(Track, u64)],
    ) -> Vec<Stream<'_>> {
        let history = self.history;
        let before = history.index_at(self.left_time() + -history.packets.longest(kind));
        let stream = |track, receiver: Option<usize>| {
            let list = history.list(track);
            let before = list.within(before..self.indices.start);
            let mut earlier: Vec<_> = before.spread(LOOK_BACK).collect();
            earlier.extend(before.iter().rev().take(LOOK_BACK));
            let kept = if before.len() > LOOK_BACK { kept() } else { &[] };
            let oldest = forgotten.iter().chain(kept).filter(|(own, _)| *own == track);
            earlier.extend(oldest.map(|(_, send)| send));
            earlier.sort_unstable();
            earlier.dedup();
            earlier.retain(|send| {
                self.packets_to_draw(*send, receiver).any(|packet| packet.due >= self.left_time())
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

    /// The packets to draw. Of those for lanes out of sight, one on each side stands for all.
    fn packets_to_draw(
        &self,
        send: u64,
        receiver: Option<usize>,
    ) -> impl Iterator<Item = PacketState> {
        let Range { start, end } = self.grid.lanes;
        let place = |lane| self.history.order().place(lane);
        let is_sender_shown =
            self.history.sender_of(send).is_some_and(|lane| (start..end).contains(&place(lane)));
        let parts = match receiver.map(place) {
            None => [(start..end, usize::MAX), (0..start, 1), (end..self.history.lanes(), 1)],
            Some(_) if is_sender_shown => Default::default(),
            Some(place) => [(place..place + 1, usize::MAX), (0..0, 0), (0..0, 0)],
        };
        let parts = parts.into_iter().filter(|(places, _)| !places.is_empty());
        parts.flat_map(move |(places, most)| {
            self.history.packets_at(send, places, self.cursor).take(most)
        })
    }

    fn add_message(&self, traffic: &mut Traffic, send: u64, receiver: Option<usize>) {
        traffic.messages += 1;
        traffic.ink += 1.0;
        traffic.marks.push((send, Sign::Send));
        self.packets_to_draw(send, receiver)
            .for_each(|packet| self.add_arrow(traffic, send, packet));
    }

    /// What is selected is drawn, even if it is hidden or thinned out.
    fn add_selected(&self, traffic: &mut Traffic) {
        let history = self.history;
        let send_of = |id| history.send_of(id).filter(|send| *send < self.cursor.records);
        if let Some(record) = self.view.record.filter(|record| *record < self.cursor.records)
            && let Some(send) = history.message_of(record).and_then(|it| send_of(it.envelope.id))
        {
            match history.packet_ended_by(record) {
                Some(packet) => self.add_arrow(traffic, send, packet),
                None => self.add_message(traffic, record, None),
            }
            traffic.marks.push((send, Sign::Send));
        }
        if let Some(id) = self.view.message
            && let (Some(send), Some(to)) = (send_of(id.message), history.setup().index_of(id.to))
        {
            let packets = history.packets_to(send, to..to + 1, self.cursor);
            packets.for_each(|packet| self.add_arrow(traffic, send, packet));
            traffic.marks.push((send, Sign::Send));
        }
    }

    fn add_arrow(&self, traffic: &mut Traffic, send: u64, packet: PacketState) {
        let Some(arrow) = self.arrow(send, packet) else { return };
        let down = arrow.aim.y - arrow.from.y;
        match packet.fate {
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
