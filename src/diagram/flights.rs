//! What became of each copy of a message, as it was known at any cursor.

use std::collections::BTreeMap;
use std::ops::Range;

use super::history::Link;
use super::index::{Ring, Track};
use super::{Cursor, History};
use crate::lanes::{
    Course, Flight, FlightId, Loss, Message, MessageId, Millis, Record, Time, What,
};

/// How many messages [`History::in_flight`] looks at.
const MAX_SEARCHED: usize = 100_000;

/// One copy of a message on its way to one receiver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FlightState {
    /// Which copy.
    pub id: FlightId,
    /// When it is, or was, to arrive.
    pub due: Time,
    /// How it stands.
    pub fate: Fate,
}

/// How a flight stands. One that has ended names the record of its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It is on its way.
    InFlight,
    /// No role is there to handle it, so it leaves no mark.
    Irrelevant,
    /// The receiver took it in.
    Arrived(u64),
    /// It never got there.
    Lost(u64, Loss),
}

/// A copy as it was announced.
#[derive(Clone, Copy)]
struct Leg {
    due: Time,
    to: u32,
    copy: u32,
    /// How many records after its sending it ended. 0 until it has.
    end: u32,
    course: Course,
}

impl Leg {
    fn has_ended(&self, send: u64, cursor: Cursor) -> bool {
        let end = send + u64::from(self.end);
        match self.course {
            // It left no record, and `end` is the next one to come.
            Course::Vanished => (end, self.due) < (cursor.records, cursor.time),
            _ => self.end > 0 && end < cursor.records,
        }
    }
}

/// A send record, a receiving lane and a copy.
type Key = (u64, u32, u32);

pub(super) struct Flights {
    /// The copies that set out with each message, by receiver.
    legs: Ring<Leg>,
    /// Later announcements, each with the number of records before it. Only tampering makes them.
    news: BTreeMap<Key, Vec<(u64, Leg)>>,
    /// For each kind of message, its longest flight.
    longest: Vec<Millis>,
}

impl Flights {
    pub fn new() -> Self {
        Self { legs: Ring::new(), news: BTreeMap::new(), longest: Vec::new() }
    }

    pub fn bytes(&self) -> usize {
        let Range { start, end } = self.legs.indices();
        (end - start) as usize * size_of::<Leg>() + self.news.len() * 192
    }

    pub fn longest(&self, kind: u8) -> Millis {
        self.longest.get(usize::from(kind)).copied().unwrap_or(0)
    }

    fn note_duration(&mut self, kind: u8, duration: Millis) {
        let kind = usize::from(kind);
        self.longest.resize(self.longest.len().max(kind + 1), 0);
        self.longest[kind] = self.longest[kind].max(duration);
    }

    /// The places of a message's legs that lead to `lanes`.
    fn legs_to(&self, link: Link, lanes: &Range<usize>) -> Range<u64> {
        let Link::Send { first_leg, legs, .. } = link else { return 0..0 };
        let first = self.legs.widen(first_leg);
        let rank = |lane: usize| {
            let (mut low, mut high) = (first, first + u64::from(legs));
            while low < high {
                let middle = low.midpoint(high);
                if (self.legs[middle].to as usize) < lane {
                    low = middle + 1;
                } else {
                    high = middle;
                }
            }
            low
        };
        rank(lanes.start)..rank(lanes.end)
    }

    fn latest_mut(&mut self, link: Link, key @ (_, to, copy): Key) -> Option<&mut Leg> {
        let mut places = self.legs_to(link, &(to as usize..to as usize + 1));
        let place = places.find(|place| self.legs[*place].copy == copy);
        match self.news.get_mut(&key) {
            Some(news) => news.last_mut().map(|(_, leg)| leg),
            None => Some(&mut self.legs[place?]),
        }
    }
}

impl History {
    /// The copies of a message that had set out by `cursor`. None if its sending is forgotten.
    pub fn flights(&self, id: MessageId, cursor: Cursor) -> Vec<FlightState> {
        let sent = self.send_of(id).filter(|send| *send < cursor.records);
        let everyone = 0..self.setup().pids().len();
        sent.into_iter().flat_map(|send| self.flights_to(send, everyone.clone(), cursor)).collect()
    }

    /// At most `most` of the copies that are on their way at `cursor`, the latest sent first.
    pub fn in_flight(&self, cursor: Cursor, most: usize) -> Vec<FlightState> {
        let longest = self.flights.longest.iter().copied().max().unwrap_or(0);
        let recent = self.index_at(cursor.time + -longest)..cursor.records.min(self.indices().end);
        let sends =
            recent.rev().filter(|index| matches!(self.notes[*index].link, Link::Send { .. }));
        let everyone = 0..self.setup().pids().len();
        sends
            .take(MAX_SEARCHED)
            .flat_map(|send| self.flights_to(send, everyone.clone(), cursor))
            .filter(|flight| flight.fate == Fate::InFlight)
            .take(most)
            .collect()
    }

    /// The copies for `lanes` of the message that the record `send` sent.
    pub(super) fn flights_to(
        &self,
        send: u64,
        lanes: Range<usize>,
        cursor: Cursor,
    ) -> impl Iterator<Item = FlightState> {
        let Flights { legs, news, .. } = &self.flights;
        let known = move |news: &[(u64, Leg)]| {
            news.iter().rfind(|(since, _)| *since <= cursor.records).map(|(_, leg)| *leg)
        };
        let places = self.flights.legs_to(self.notes[send].link, &lanes);
        let amended = news.range((send, lanes.start as u32, 0)..(send, lanes.end as u32, 0));
        let unchanged = places.map(|place| legs[place]).filter(move |leg| {
            news.get(&(send, leg.to, leg.copy)).is_none_or(|news| known(news).is_none())
        });
        let all = unchanged.chain(amended.filter_map(move |(_, news)| known(news)));
        all.filter_map(move |leg| {
            let message = self.message_of(send)?.envelope.id;
            let id = FlightId { message, to: self.setup().pids()[leg.to as usize], copy: leg.copy };
            Some(FlightState { id, due: leg.due, fate: self.fate(send, leg, cursor) })
        })
    }

    /// The flight that a record ends.
    pub(super) fn flight_ended_by(&self, index: u64) -> Option<FlightState> {
        let record = self.get(index)?;
        let (message, copy, due, fate) = match &record.what {
            What::Receive { message, copy, .. } => {
                (message, copy, record.time, Fate::Arrived(index))
            }
            What::Lose { message, copy, due, cause } => {
                (message, copy, *due, Fate::Lost(index, *cause))
            }
            _ => return None,
        };
        let id = FlightId { message: message.envelope.id, to: record.pid()?, copy: *copy };
        Some(FlightState { id, due, fate })
    }

    fn fate(&self, send: u64, leg: Leg, cursor: Cursor) -> Fate {
        match (leg.course, leg.has_ended(send, cursor)) {
            (Course::Vanished, true) | (Course::Hidden, false) => Fate::Irrelevant,
            (_, false) => Fate::InFlight,
            (_, true) => {
                let ended = self.flight_ended_by(send + u64::from(leg.end));
                ended.map_or(Fate::InFlight, |flight| flight.fate)
            }
        }
    }

    pub(super) fn push_flight(&mut self, flight: &Flight) {
        let (Some(send), Some(to)) =
            (self.send_of(flight.id.message), self.setup().index_of(flight.id.to))
        else {
            return;
        };
        let Flight { due, course, .. } = *flight;
        let leg = Leg { due, to: to as u32, copy: flight.id.copy, end: 0, course };
        let (key, records) = ((send, leg.to, leg.copy), self.indices().end);
        let link = self.notes[send].link;
        let Link::Send { kind, first_leg, legs } = link else { return };
        self.flights.note_duration(kind, due - flight.message.sent);
        if course == Course::Vanished {
            if let Some(leg) = self.flights.latest_mut(link, key)
                && leg.course == Course::Shown
            {
                *leg = Leg { end: (records - send) as u32, course, ..*leg };
            }
        } else if send + 1 == records {
            self.flights.legs.push(leg);
            self.notes[send].link = Link::Send { kind, first_leg, legs: legs + 1 };
            self.tracks.push(Track::Inbound(leg.to, kind), send);
        } else {
            self.flights.news.entry(key).or_default().push((records, leg));
        }
    }

    /// Ties a new record to its message, and ends the flight that it ends.
    pub(super) fn link(&mut self, index: u64, lane: u32, record: &Record) -> Link {
        let (message, copy) = match &record.what {
            What::Send(message) => {
                let first_leg = self.flights.legs.indices().end as u32;
                return Link::Send { kind: self.kind_number(message), first_leg, legs: 0 };
            }
            What::Receive { message, copy, .. } | What::Lose { message, copy, .. } => {
                (message, copy)
            }
            _ => return Link::None,
        };
        let sent = self.send_of(message.envelope.id).map(|send| (send, self.notes[send].link));
        let Some((send, link @ Link::Send { kind, .. })) = sent else {
            let kind = self.kind_number(message);
            self.flights.note_duration(kind, record.time - message.sent);
            return Link::Orphan { kind };
        };
        let back = (index - send) as u32;
        if let Some(leg) = self.flights.latest_mut(link, (send, lane, *copy)) {
            leg.end = back;
        }
        match record.what {
            What::Receive { .. } => Link::Receive { kind, back },
            _ => Link::Lose { kind, back },
        }
    }

    pub(super) fn forget_flights(&mut self, send: u64, link: Link) {
        let Link::Send { kind, legs, .. } = link else { return };
        for leg in (0..legs).filter_map(|_| self.flights.legs.pop()) {
            self.tracks.remove(Track::Inbound(leg.to, kind), send);
        }
        while let Some(news) = self.flights.news.first_entry().filter(|news| news.key().0 == send) {
            news.remove();
        }
    }

    pub(super) fn take_back_legs(&mut self, send: u64, link: Link) {
        let Link::Send { kind, legs, .. } = link else { return };
        for leg in (0..legs).filter_map(|_| self.flights.legs.pop_back()) {
            self.tracks.remove(Track::Inbound(leg.to, kind), send);
        }
    }

    /// Takes back all that became known about flights after `cursor`.
    pub(super) fn reopen_flights(&mut self, cursor: Cursor) {
        let Flights { legs, news, .. } = &mut self.flights;
        let reopen = |send, leg: &mut Leg| {
            if leg.end > 0 && !leg.has_ended(send, cursor) {
                let course =
                    if leg.course == Course::Vanished { Course::Shown } else { leg.course };
                *leg = Leg { end: 0, course, ..*leg };
            }
        };
        for send in self.notes.indices() {
            if let Link::Send { first_leg, legs: count, .. } = self.notes[send].link {
                let first = legs.widen(first_leg);
                (first..first + u64::from(count)).for_each(|place| reopen(send, &mut legs[place]));
            }
        }
        news.retain(|(send, ..), news| {
            news.retain(|(since, _)| *since <= cursor.records);
            news.iter_mut().for_each(|(_, leg)| reopen(*send, leg));
            !news.is_empty()
        });
    }

    fn kind_number(&mut self, message: &Message) -> u8 {
        self.kinds.number(
            self.indices().end,
            format_args!("{:?}", message.payload),
            &message.protocol,
        )
    }
}
