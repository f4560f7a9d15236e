//! Which part of a history is shown, and how.

use std::collections::BTreeSet;
use std::ops::Range;

use strum::{EnumMessage, IntoStaticStr, VariantArray};

use super::sign::Ink;
use crate::history::{Cursor, DuePacket, History, Moment, PacketState, view_chosen_by};
use crate::lanes::{Action, Millis, PacketId, Setup, Time, What, When};
use crate::prefs::ViewSettings;

const MIN_SPAN: i64 = 5;

/// The least rows from one lane to the next.
pub const MIN_PITCH: usize = 2;

/// The columns that an ordinary message needs to be read as an arrow, for each lane up to five.
const COLUMNS_PER_LANE: f64 = 2.4;

/// A now line that is any faster tires the eye, and a slow connection.
const MAX_COLUMNS_PER_SECOND: f64 = 12.0;

/// About how many columns the lanes' names and clocks take.
const MARGINS: u16 = 18;

/// How many events are in sight on switching to [`Spacing::Order`].
const ORDER_SPAN: i64 = 24;

/// A figure of more events would be a blur on one screen.
const MAX_FIGURE: usize = 30;

/// What the horizontal axis counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumMessage, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Spacing {
    /// Milliseconds of global time.
    #[default]
    Time,
    /// Events, each with the same room, so that bursts can be read. A cause is left of its effect.
    Order,
}

/// Which logical time is written at each event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumMessage, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Stamps {
    /// None.
    #[default]
    Off,
    /// Lamport time.
    Lamport,
    /// Vector time, or Lamport time in a run that keeps none.
    Vector,
    /// A box to fill in.
    Blank,
}

/// The stretch of the axis that fills the width, in the units of its [`Spacing`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Window {
    pub start: i64,
    pub end: i64,
}

impl Window {
    /// The same as [`between`](Self::between), without a long quiet at the end.
    pub fn fitting(history: &History, spacing: Spacing, times: Range<Time>) -> Self {
        let cursor = history.cursor_at(times.end + 1);
        let mut records = history.records(0..cursor.records).map(|(_, record)| record);
        let last = records.rfind(|record| !matches!(record.what, What::Round(_)));
        let last = last.map_or(times.start, |last| last.time);
        let busy = last - times.start;
        let is_quiet = (1..(times.end - times.start) * 3 / 4).contains(&busy);
        let is_over = is_quiet && history.in_flight(cursor, &|_| true).next().is_none();
        let end = if is_over { last + (busy / 6).max(1) } else { times.end };
        Self::between(history, spacing, times.start..end)
    }

    /// The window that holds all that happens during `times`.
    pub fn between(history: &History, spacing: Spacing, times: Range<Time>) -> Self {
        let slot_before = |time| {
            let last = history.records(0..history.index_at(time)).next_back();
            let first = history.notes.get(history.indices().start);
            let first = first.map_or(0, |note| note.slot.saturating_sub(1));
            last.map_or(first, |(index, _)| history.notes[index].slot) as i64
        };
        match spacing {
            Spacing::Time => Self { start: times.start.0, end: times.end.0 },
            Spacing::Order => {
                Self { start: slot_before(times.start), end: slot_before(times.end + 1) + 1 }
            }
        }
    }

    /// Where a place on the axis lies, if the window is so many `columns` wide.
    pub fn column(self, position: f64, columns: usize) -> f64 {
        (position - self.start as f64) * columns as f64 / self.span() as f64
    }

    /// Its length, at least 1.
    pub fn span(self) -> i64 {
        self.end.saturating_sub(self.start).max(1)
    }
}

/// Everything that decides what a diagram shows, apart from its size and its look.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct View {
    pub window: Window,
    /// What the window counts. Change it with [`set_spacing`](Self::set_spacing).
    pub spacing: Spacing,
    /// Now. Nothing after it is drawn.
    pub cursor: Cursor,
    /// The place of the topmost lane in their [order](History::order), if not all fit.
    pub first_lane: usize,
    pub stamps: Stamps,
    /// Whether payloads are written beside their arrows, where there is room.
    pub labels: bool,
    /// The [kinds](History::kinds) of message that are left out.
    pub hidden: BTreeSet<String>,
    pub lane: Option<usize>,
    /// Whether the user chose that lane, and not only an event on it.
    pub is_lane_chosen: bool,
    /// The selected record. If it is about a message, that lights up too.
    pub record: Option<u64>,
    /// The selected packet.
    pub message: Option<PacketId>,
    /// Whether the lanes show the causal past and future of the selected record.
    pub causality: bool,
    /// Whether it is watched, so that the current step stands out and older traffic recedes.
    pub is_live: bool,
}

impl View {
    /// The whole run, at time zero.
    pub fn new(history: &History) -> Self {
        let window = Window { start: 0, end: history.settings().end().0 };
        Self { window, labels: true, ..Self::default() }
    }

    /// The lane that all else recedes behind.
    pub fn chosen_lane(&self) -> Option<usize> {
        self.lane.filter(|_| self.is_lane_chosen && self.record.is_none())
    }

    /// Brings the whole run into sight.
    pub fn fit(&mut self, history: &History) {
        self.window = Window { start: 0, end: self.extent(history) };
    }

    /// Zooms as far out as a diagram `width` columns wide can go, while arrows still slant.
    ///
    /// That is the whole run if its messages are slow enough, and is the best view to open with.
    pub fn fit_arrows(&mut self, history: &History, width: u16) {
        let per_column = 1000.0 * history.setup().view().speed / MAX_COLUMNS_PER_SECOND;
        // Playing slows down for steps that were chosen by hand.
        let per_column = if history.settings().manual { 0.0 } else { per_column };
        let span = Self::span_for_arrows(history, width)
            .max(per_column * f64::from(width.saturating_sub(MARGINS)));
        self.spacing = Spacing::Time;
        self.fit(history);
        if let Some(last) = end_of_figure(history.setup()) {
            self.window.end = (last + last / 5).clamp(MIN_SPAN, self.window.end);
            return self.follow(history);
        }
        // A window that is nearly the whole run would only add a turn of the page.
        if span >= MIN_SPAN as f64 && span * 1.25 < self.window.span() as f64 {
            self.window.end = span as i64;
            self.follow(history);
        }
    }

    /// The milliseconds across `width` columns at which an ordinary message slants well.
    pub fn span_for_arrows(history: &History, width: u16) -> f64 {
        let setup = history.setup();
        let some = (0..setup.pids().len().min(64)).map(|lane| setup.process_settings(lane));
        let delays = some.clone().map(|process| process.min_delay.midpoint(process.max_delay));
        let delay = delays.sum::<i64>() as f64 / some.len() as f64;
        let delay = if setup.settings().manual { 2.0 * history.plan.gap as f64 } else { delay };
        let columns = COLUMNS_PER_LANE * some.len().clamp(2, 5) as f64;
        delay / columns * f64::from(width.saturating_sub(MARGINS).max(1))
    }

    /// The colour of a record's message.
    pub fn ink_of(&self, history: &History, record: u64) -> Option<Ink> {
        history.kind_number(record).map(|kind| self.kind_ink(history, kind))
    }

    /// Hidden kinds leave their colours to the others.
    pub fn kind_ink(&self, history: &History, kind: u8) -> Ink {
        let is_shown = |name: &&str| !self.hidden.contains(*name);
        let earlier = history.kinds().take(if history.plan.is_figure { 0 } else { kind.into() });
        let nth = earlier.filter(is_shown).count() as u8;
        if is_shown(&history.kinds.get(kind)) { Ink::Kind(nth) } else { Ink::Text }
    }

    /// Hides the kinds of message that the scenario names, and no others.
    pub fn hide(&mut self, settings: &ViewSettings) {
        let kinds = settings.hidden_kinds.split(',').map(str::trim).filter(|kind| !kind.is_empty());
        self.hidden.clear();
        self.hidden.extend(kinds.map(str::to_owned));
    }

    /// Whether a record is about a message of a hidden kind, or tells nothing of the run.
    pub fn hides(&self, history: &History, record: u64) -> bool {
        if let Some(kind) = history.kind_of(record) {
            return self.hidden.contains(kind);
        }
        let Some(action) = history.get(record).and_then(|it| it.what.action()) else {
            return false;
        };
        // A message that waits is lost at once, and that record says it all.
        let is_told_next = matches!(action, Action::Drop { .. })
            && history.settings().manual
            && history.step_of(record) == (record..record + 1);
        is_told_next || view_chosen_by(action).is_some()
    }

    /// Tells whether a packet is of a kind that is not hidden.
    pub fn shows(&self, history: &History) -> impl Fn(DuePacket) -> bool + use<> {
        let kinds = Vec::from_iter(history.kinds().map(|kind| !self.hidden.contains(kind)));
        move |packet| kinds[usize::from(packet.kind)]
    }

    /// The `most` packets that arrive next, of those that the user can choose from.
    pub fn next_due(&self, history: &History, most: usize) -> Vec<PacketState> {
        // What waits for a choice must be offered, even if it is hidden.
        let (is_manual, shows) = (history.settings().manual, self.shows(history));
        let is_listed = |packet| is_manual || shows(packet);
        history.in_flight(self.cursor_in(history), &is_listed).take(most).collect()
    }

    /// Magnifies by `factor`, about the cursor if that is in sight. Below 1 it zooms out.
    pub fn zoom(&mut self, history: &History, factor: f64) {
        let Window { start, end } = self.window;
        let now = self.now(history);
        let pivot =
            if (start..=end).contains(&(now as i64)) { now } else { start.midpoint(end) as f64 };
        let old = self.window.span() as f64;
        let span = ((old / factor).round() as i64).max(MIN_SPAN).min(self.extent(history));
        let start = pivot - (pivot - start as f64) * span as f64 / old;
        self.place(history, start.round() as i64, span);
    }

    /// Moves the window to the right by a `fraction` of its width; to the left if negative.
    pub fn pan(&mut self, history: &History, fraction: f64) {
        let span = self.window.span();
        let shift = (fraction.abs() * span as f64).ceil().copysign(fraction) as i64;
        self.place(history, self.window.start.saturating_add(shift), span);
    }

    /// Keeps the cursor in sight. It turns pages, since a creeping window would redraw every frame.
    pub fn follow(&mut self, history: &History) {
        self.bring_into_sight(history, self.now(history) as i64);
    }

    /// Brings a record into sight, if it is kept.
    pub fn reveal(&mut self, history: &History, record: u64) {
        if history.indices().contains(&record) {
            self.bring_into_sight(history, self.spacing.of(history.moment(record)) as i64);
        }
    }

    /// Scrolls as little as it takes to show `lane` in a diagram that is `height` rows high.
    pub fn reveal_lane(&mut self, history: &History, lane: usize, height: u16) {
        let (lanes, shown) = (history.lanes(), self.lanes_that_fit(height));
        let place = history.order().place(lane);
        let first = self.first_lane.clamp((place + 1).saturating_sub(shown), place);
        self.first_lane = first.min(lanes.saturating_sub(shown));
    }

    /// The rows that no lane can have: the axis, and the last lane's stamps.
    pub fn reserved_rows(&self) -> usize {
        1 + usize::from(self.stamps != Stamps::Off)
    }

    fn lanes_that_fit(&self, height: u16) -> usize {
        usize::from(height).saturating_sub(self.reserved_rows() + 1) / MIN_PITCH + 1
    }

    /// The places of the lanes that a diagram `height` rows high shows.
    pub fn lanes_in_sight(&self, history: &History, height: u16) -> Range<usize> {
        let lanes = history.lanes();
        let shown = lanes.min(self.lanes_that_fit(height));
        let first = self.first_lane.min(lanes - shown);
        first..first + shown
    }

    /// The records in the window, its right edge included, that have happened by the cursor.
    pub fn records_in_sight(&self, history: &History) -> Range<u64> {
        let records = self.cursor_in(history).records;
        let index_at = |position| self.spacing.index_at(history, position).min(records);
        index_at(self.window.start as f64)..index_at(self.window.end as f64 + 0.5)
    }

    /// Whether the window begins where earlier records are no longer kept.
    pub fn reaches_forgotten(&self, history: &History) -> bool {
        let first = history.indices().start;
        first > 0 && self.records_in_sight(history).start <= history.index_at(history.kept_since())
    }

    /// Changes what the axis counts, keeping the cursor in sight.
    pub fn set_spacing(&mut self, history: &History, spacing: Spacing) {
        if std::mem::replace(&mut self.spacing, spacing) == spacing {
            return;
        }
        match spacing {
            Spacing::Time => self.fit(history),
            Spacing::Order => {
                self.place(history, self.now(history) as i64 - ORDER_SPAN * 3 / 4, ORDER_SPAN);
            }
        }
    }

    /// The cursor, with no more records than the history has by its time.
    pub fn cursor_in(&self, history: &History) -> Cursor {
        let records = self.cursor.records.min(history.index_at(self.cursor.time + 1));
        Cursor { records: records.max(history.indices().start), ..self.cursor }
    }

    /// The cursor's place on the axis.
    pub fn now(&self, history: &History) -> f64 {
        let Cursor { time, records } = self.cursor_in(history);
        match (self.spacing, history.records(0..records).next_back()) {
            (Spacing::Time, _) => time.0 as f64,
            (Spacing::Order, None) => 0.0,
            (Spacing::Order, Some((index, last))) => {
                history.notes[index].slot as f64 + if last.time < time { 0.5 } else { 0.0 }
            }
        }
    }

    fn extent(&self, history: &History) -> i64 {
        match self.spacing {
            Spacing::Time => history.settings().end().0,
            Spacing::Order => (history.slots as i64 + 2).max(ORDER_SPAN),
        }
    }

    fn bring_into_sight(&mut self, history: &History, position: i64) {
        let span = self.window.span();
        if position < self.window.start {
            self.place(history, position - span * 3 / 4, span);
        } else if position >= self.window.end + span / 8 {
            // After a jump, what led there matters more than room for what comes.
            self.place(history, position - span * 2 / 3, span);
        } else if position >= self.window.end {
            self.place(history, position - span / 2, span);
        }
    }

    fn place(&mut self, history: &History, start: i64, span: i64) {
        // More events may come, but never more time.
        let room = if self.spacing == Spacing::Order { span * 3 / 4 } else { 0 };
        let start = start.min(self.extent(history) + room - span).max(0);
        self.window = Window { start, end: start + span };
    }
}

/// When the last thing happens in a small scenario without a protocol, if its events tell.
fn end_of_figure(setup: &Setup) -> Option<Millis> {
    let events = &setup.scenario().events;
    let ends = events.iter().map(|event| match (&event.at, &event.action) {
        _ if event.every.is_some() || event.action.protocol().is_some() => None,
        (_, Action::Send { arrives, .. }) => *arrives,
        (When::Global(time), _) => Some(*time),
        _ => None,
    });
    ends.collect::<Option<Vec<_>>>()?.into_iter().max().filter(|_| events.len() <= MAX_FIGURE)
}

impl Spacing {
    /// The place of a moment on the axis.
    pub fn of(self, moment: Moment) -> f64 {
        match self {
            Self::Time => moment.time.0 as f64,
            Self::Order => moment.slot as f64,
        }
    }

    /// The first record at or after a place on the axis.
    pub fn index_at(self, history: &History, position: f64) -> u64 {
        match self {
            Self::Time => history.index_at(Time(position.ceil() as i64)),
            Self::Order => history.notes.find(|note| (note.slot as f64) < position),
        }
    }
}
