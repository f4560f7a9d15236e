//! A packet, as a line from its sending to its end.

use super::frame::Frame;
use super::sign::{Ink, Sign};
use super::view::Spacing;
use crate::history::{Fate, PacketState, Relation};
use crate::lanes::{PacketId, Pid, Time};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

impl Point {
    /// The point at a `share` of the way to `aim`.
    pub fn towards(self, aim: Self, share: f64) -> Self {
        Self { x: self.x + (aim.x - self.x) * share, y: self.y + (aim.y - self.y) * share }
    }
}

type Segment = ((f64, f64), (f64, f64));

/// Whether the straight line through one segment has the ends of the other on different sides.
pub fn parts((from, to): Segment, (a, b): Segment) -> bool {
    let side = |(x, y): (f64, f64)| (to.0 - from.0) * (y - from.1) - (to.1 - from.1) * (x - from.0);
    side(a) * side(b) < 0.0
}

/// A lane that is out of sight counts as the next beyond the edge.
pub struct Arrow {
    pub from: Point,
    /// Where it would end if it came all the way.
    pub aim: Point,
    /// How much of that way it has come.
    pub reach: f64,
    /// What it ends in, unless it has arrived.
    pub tip: Option<Sign>,
    pub ink: Ink,
    /// Whether it is the selected message, or one of the step that stands out.
    pub is_current: bool,
    pub id: PacketId,
    /// The record that sent it, which may be forgotten.
    pub record: u64,
    /// The record that ended it.
    pub end: Option<u64>,
}

impl Arrow {
    /// The point at a `share` of the way to its aim.
    pub fn at(&self, share: f64) -> Point {
        self.from.towards(self.aim, share)
    }

    /// Whether the parts of the two that are drawn cross between their ends.
    pub fn crosses(&self, other: &Self) -> bool {
        let piece = |arrow: &Self, shares: [f64; 2]| {
            shares.map(|share| arrow.at(share * arrow.reach)).map(|at| (at.x, at.y)).into()
        };
        let cuts = |one, other| parts(piece(one, [0.0, 1.0]), piece(other, [0.02, 0.98]));
        cuts(self, other) && cuts(other, self)
    }

    /// About how many cells it passes through.
    pub fn length(&self, frame: &Frame) -> f64 {
        let (across, down) = (self.aim.x - self.from.x, self.aim.y - self.from.y);
        across.min(frame.grid.columns as f64).max(down.abs() * frame.grid.pitch as f64)
    }

    /// Only the part beside the lane that is in sight, so that it does not cross all the others.
    fn stub(self, is_inbound: bool) -> Option<Self> {
        let share = 0.75 / (self.aim.y - self.from.y).abs();
        if is_inbound {
            let reach = 1.0 - (1.0 - self.reach) / share;
            (reach > 0.0).then(|| Self { from: self.at(1.0 - share), reach, ..self })
        } else {
            Some(Self { aim: self.at(share), reach: (self.reach / share).min(0.99), ..self })
        }
    }
}

impl Frame<'_> {
    pub fn arrow(&self, send: u64, packet: PacketState) -> Option<Arrow> {
        let (history, id) = (self.history, packet.id);
        let (tip, last) = match packet.fate {
            Fate::Irrelevant => return None,
            Fate::InFlight => (Some(Sign::InFlight), None),
            Fate::Arrived(index) => (None, Some(index)),
            Fate::Lost(index, _) => (Some(Sign::Lost), Some(index)),
        };
        let sent = history.message_of(send)?.sent;
        let until = last.map_or(self.cursor.time, |index| history.records[index].time);
        // One that waits to be chosen is a stub, and keeps its place however long it waits.
        let (due, until) = match (packet.due, last) {
            (Time::NEVER, None) => (sent + 2 * history.plan.gap, sent + history.plan.gap * 3 / 4),
            (Time::NEVER, Some(_)) => (until + (until - sent).max(1), until),
            (due, _) => (due, until),
        };
        let reach = match due - sent {
            0 if last.is_none() => 0.5,
            0 => 1.0,
            duration => ((until - sent) as f64 / duration as f64).clamp(0.0, 1.0),
        };
        let y = |pid| {
            let lane = history.place_of(pid)? as f64 - self.grid.lanes.start as f64;
            Some(lane.clamp(-1.0, self.grid.lanes.len() as f64))
        };
        let (start, aim) = match self.view.spacing {
            Spacing::Time => (self.x(sent.0 as f64), self.x(due.0 as f64)),
            Spacing::Order => {
                // Nobody knows yet how many events will come between, so it aims through its tip.
                let start = self.x_of(send.max(history.indices().start));
                let head = last.map_or(self.now, |index| self.x_of(index));
                (start, start + (head - start) / reach.max(0.05))
            }
        };
        let reach = if self.view.spacing == Spacing::Order { reach.max(0.05) } else { reach };
        let is_current = match self.view.message {
            Some(selected) => selected == id,
            None => [send].iter().chain(&last).any(|record| self.step.contains(record)),
        };
        let ink = self.arrow_ink(send, last.filter(|_| tip.is_none()))?;
        let (from, aim) =
            (Point { x: start, y: y(id.message.from)? }, Point { x: aim, y: y(id.to)? });
        let arrow = Arrow { from, aim, reach, tip, end: last, id, record: send, is_current, ink };
        match [id.message.from, id.to].map(|pid| self.is_far(pid)) {
            [false, false] => Some(arrow),
            [true, true] => None,
            [is_inbound, _] => arrow.stub(is_inbound),
        }
    }

    /// Whether a lane is more than a screenful out of sight.
    fn is_far(&self, pid: Pid) -> bool {
        let lanes = &self.grid.lanes;
        let near = lanes.start.saturating_sub(lanes.len())..lanes.end + lanes.len();
        self.history.place_of(pid).is_none_or(|place| !near.contains(&place))
    }

    /// An arrow is in the past if its arrival is, and in the future if its sending is.
    fn arrow_ink(&self, send: u64, arrival: Option<u64>) -> Option<Ink> {
        match (self.relation(send), arrival.and_then(|index| self.relation(index))) {
            (_, Some(Relation::Past | Relation::Itself)) => Some(Ink::Past),
            (Some(Relation::Future | Relation::Itself), _) => Some(Ink::Future),
            (Some(_), _) => Some(Ink::Faint),
            (None, _) => self.view.ink_of(self.history, send),
        }
    }
}
