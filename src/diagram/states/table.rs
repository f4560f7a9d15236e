//! The rows and fields of the table at one cursor.

use std::ops::Range;
use std::rc::Rc;

use itertools::Itertools;

use super::field::{Cell, CellKind, Field};
use super::order::Order;
use super::spread::Spreader;
use crate::diagram::label::Label;
use crate::diagram::lane::status;
use crate::diagram::sign::{Ink, Words};
use crate::history::{Cursor, History, Path, Replay, Shapes, Snapshot, full_name_of, shorten};
use crate::lanes::{Definition, Role, Setup};
use crate::sort::sorted;
use crate::value::{Data, Value};

const STATUS: &str = "status";
/// Of a field with more changed items, a step names only the field.
const MAX_CHANGED: usize = 2;
/// More links than a cell has room for.
const MAX_MARKS: usize = 200;

/// A process now, and before the last step.
type Pair = [Rc<Snapshot>; 2];

pub struct Row {
    pub lane: usize,
    /// With the PID, by which the cells speak of it.
    pub name: String,
    /// That of its status.
    pub ink: Ink,
    /// Whether the last step was its own.
    pub has_acted: bool,
}

pub struct States {
    pub rows: Vec<Row>,
    /// Those that are shown, in their order.
    pub(super) fields: Vec<Field>,
    /// All fields, also the hidden ones.
    pub order: Order,
}

impl States {
    /// Those whose states are shown. A judge's is no part of the algorithm.
    pub fn protocols(setup: &Setup) -> impl Iterator<Item = &Definition> {
        let all = setup.protocols().iter().map(|protocol| &**protocol);
        all.filter(|protocol| setup.judge().is_none_or(|(judge, _)| protocol.name != judge))
    }

    /// The lanes in `places` at `cursor`, which `replay` has reached. A list shows at most `limit` items, and
    /// a cell is at most as wide.
    pub fn new(
        (history, replay): (&History, &mut Replay),
        (cursor, places): (Cursor, Range<usize>),
        chosen: &Order,
        words: Words,
        limit: usize,
    ) -> Self {
        let lanes = places.map(|place| history.order().node(place));
        let step = history.last_step(cursor);
        let moments = [step.end, step.start];
        let stages = |lane| moments.map(|records| history.stage(lane, records));
        let statuses =
            lanes.clone().map(|lane| stages(lane).map(|stage| status(&stage, words))).collect_vec();
        let row = |(lane, [now, _]): (usize, &[Option<(String, Ink)>; 2])| Row {
            lane,
            name: full_name_of(history.setup(), history.pid(lane)),
            ink: now.as_ref().map_or(Ink::Text, |(_, ink)| *ink),
            has_acted: !step.is_empty() && history.lane_of(step.start) == Some(lane),
        };
        let rows = lanes.clone().zip(&statuses).map(row).collect_vec();
        let snapshots = |row: &Row| match replay.snapshot(row.lane, step.end) {
            now if row.has_acted => [now, replay.snapshot(row.lane, step.start)],
            now => [now.clone(), now],
        };
        let snapshots = rows.iter().map(snapshots).collect_vec();

        let mut fields = Vec::new();
        if statuses.iter().flatten().any(Option::is_some) {
            let odd = Ink::odd_one_out(rows.iter().map(|row| row.ink));
            let cells = statuses.into_iter().zip(&rows).map(|([now, was], row)| {
                let is_changed = now != was;
                let kind = if Some(row.ink) == odd { CellKind::Bold } else { CellKind::Plain };
                Cell { ink: row.ink, kind, ..Cell::new(now.map(|(text, _)| text), is_changed) }
            });
            fields.push(Field::plain(STATUS, cells));
        }
        let output = |row: &Row| {
            let last = history.last_output(row.lane, step.end);
            let text =
                |(_, output): (_, &dyn Data)| shorten(Label::of_value(&output.value()), limit);
            Cell::new(last.map(text), last.is_some_and(|(index, _)| step.contains(&index)))
        };
        fields.extend(unless_empty("last output", rows.iter().map(output)));
        fields.extend(own_fields(history, &snapshots, replay.shapes(), limit));
        let marks = |row: &Row| {
            let [now, was] = moments.map(|records| {
                let lanes = history.links.marks_of(row.lane, records).take(MAX_MARKS);
                let pids = lanes.map(|lane| history.pid(lane));
                shorten(pids.format(" "), limit)
            });
            Cell::of_texts(now, &was)
        };
        fields.extend(unless_empty("marked links", rows.iter().map(marks)));
        for column in fields.iter_mut().flat_map(|field| &mut field.columns) {
            for (cell, row) in column.cells.iter_mut().zip(&rows) {
                let is_down = matches!(row.ink, Ink::Crashed | Ink::Stopped);
                if is_down && cell.ink == Ink::Text && !cell.is_changed {
                    cell.ink = Ink::Faint;
                }
            }
        }
        // The status leads unless the user has given it a place.
        let mut fields = sorted(fields, |field| match chosen.find(&field.name) {
            (usize::MAX, _) if field.name == STATUS => None,
            (place, _) => Some(place),
        });
        let names = fields.iter().map(|field| &field.name).unique();
        let order = Order(names.map(|name| (name.clone(), chosen.find(name).1)).collect());
        fields.retain(|field| chosen.find(&field.name).1);
        Self { rows, fields, order }
    }

    /// What the last step changed in the state of the first row.
    pub fn changes(&self) -> impl Iterator<Item = String> {
        self.fields.iter().filter(|field| field.is_state).flat_map(|it| it.changes(MAX_CHANGED))
    }
}

fn unless_empty(name: &str, cells: impl Iterator<Item = Cell>) -> Option<Field> {
    let cells = cells.collect_vec();
    cells.iter().any(|cell| !cell.text.is_empty()).then(|| Field::plain(name, cells.into_iter()))
}

/// The roles, each protocol's fields with its main ones first, and the timers.
fn own_fields(history: &History, rows: &[Pair], shapes: &Shapes, limit: usize) -> Vec<Field> {
    let protocols = States::protocols(history.setup()).collect_vec();
    let mut fields = Vec::new();
    let words = |name: &str, text: &dyn Fn(&Snapshot) -> String| {
        let cell = |pair: &Pair| {
            let [now, was] = pair.each_ref().map(|snapshot| text(snapshot));
            Cell::of_texts(now, &was)
        };
        Field::plain(name, rows.iter().map(cell))
    };
    for protocol in &protocols {
        let name = if protocols.len() > 1 { protocol.name.as_str() } else { "" };
        let within = |field: &str| [name, field].join(".").trim_start_matches('.').to_owned();
        if protocol.starter != Role::Peer {
            let roles = |snapshot: &Snapshot| {
                let own = snapshot.parts().filter(|(name, ..)| *name == protocol.name);
                own.flat_map(|(_, roles, _)| roles.iter()).join("+")
            };
            fields.push(words(&within("roles"), &roles));
        }
        let states = rows.iter().map(|pair| pair.each_ref().map(|it| state(it, protocol)));
        let states = states.collect_vec();
        let mut spreader = Spreader { shapes, limit, fields: Vec::new() };
        if states.iter().flatten().any(Option::is_some) {
            spreader.add(name, Path::of(&protocol.name), &states);
        }
        let main = Order(protocol.main_fields.iter().map(|field| (within(field), true)).collect());
        for mut field in sorted(spreader.fields, |field| main.find(&field.name).0) {
            let has_roles = protocol.starter != Role::Peer;
            if field.name == STATUS || has_roles && field.name == within("roles") {
                field.name.insert_str(0, "state.");
            }
            fields.push(Field { is_state: true, ..field });
        }
    }
    if fields.is_empty() {
        fields.push(words("sent", &|snapshot| snapshot.sent.to_string()));
        fields.push(words("received", &|snapshot| snapshot.received.to_string()));
    }
    if rows.iter().flatten().any(|snapshot| !snapshot.timers.is_empty()) {
        // Where they wait to be chosen, none is next.
        let is_manual = history.settings().manual;
        let timers = |Snapshot { timers, .. }: &Snapshot| match timers.first() {
            Some(it) if !is_manual => {
                shorten(format_args!("{} at {}", it.value, it.deadline), limit)
            }
            _ => shorten(timers.iter().map(|timer| &timer.value).format(", "), limit),
        };
        fields.push(words(if is_manual { "timers" } else { "next timer" }, &timers));
    }
    fields
}

/// None if the protocol remembers nothing.
fn state<'a>(snapshot: &'a Snapshot, protocol: &Definition) -> Option<&'a Value> {
    match snapshot.parts().find(|(name, ..)| *name == protocol.name)?.2 {
        Value::Record(record) if record.fields.is_empty() && !record.is_variant => None,
        Value::Nothing => None,
        state => Some(state),
    }
}
