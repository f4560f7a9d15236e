//! The history of a run, its diagram and its exports.

mod exports;
mod flow;
mod history;
mod in_flight;
mod lanes;
mod network;
mod states;

use std::fmt;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::diagram::{Diagram, Look, View};
use crate::export::{self, Format, Options};
use crate::history::History;
use crate::lanes::{
    Action, Context, Definition, Entry, Event, Faults, Halt, Member, Pid, Property, Protocol,
    Registry, Role, Scenario, Setup, Simulation, Time, When,
};
use crate::scenario::{Document, Source};

/// Does as it is told: `send PID TEXT`, `shout TEXT`, `status TEXT`, `drift VARIANCE`,
/// `point PID` (which moves a mark on from the PID before), `tick` or `break`.
struct Puppet;

/// A payload that shows as it is, control characters and all.
#[derive(Clone)]
struct Raw(String);

impl fmt::Debug for Raw {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl crate::value::Data for Raw {
    fn value(&self) -> crate::value::Value {
        crate::value::Value::Text(self.0.clone())
    }

    fn kind(&self) -> Option<&str> {
        self.0.split(|c: char| !c.is_alphanumeric()).next().filter(|word| !word.is_empty())
    }
}

impl Protocol for Puppet {
    /// Whether it is broken.
    type State = bool;
    type Message = Raw;
    type Timer = ();

    fn on_request(&self, broken: &mut bool, ctx: &mut Context<Self>, name: &str, argument: &str) {
        match (name, argument.split_once(' ')) {
            ("send", Some((to, text))) => ctx.send(Pid(to.parse().unwrap()), Raw(text.into())),
            ("shout", _) => ctx.broadcast(Raw(argument.into())),
            ("status", _) => ctx.status(argument),
            ("tick", _) => {
                ctx.tick_lamport();
                ctx.tick_vector();
            }
            ("point", _) => {
                let pid = argument.parse().unwrap();
                ctx.mark(Pid(pid));
                if pid > 2 {
                    ctx.unmark(Pid(pid - 1));
                }
            }
            ("drift", _) => ctx.set_variance(argument.parse().unwrap()),
            _ => *broken = true,
        }
    }

    fn on_message(&self, _: &mut bool, _: &mut Context<Self>, _: Pid, _: Raw) {}

    fn properties(&self) -> Vec<Property<Self>> {
        vec![Property::always("whole", Faults::all(), |member: &Member<Self>, _| {
            crate::require!(!*member.state, "it broke");
            Ok(())
        })]
    }
}

fn registry() -> Registry {
    let mut registry = crate::protocols::registry();
    let puppet = Definition::new("puppet", "Does as it is told", |_| Puppet);
    let requests = ["send", "shout", "status", "drift", "point", "tick", "break"];
    registry.add(requests.iter().fold(puppet, |puppet, name| puppet.request(name, "Does it")));
    registry
}

fn at(time: i64, on: &[u32], action: Action) -> Event {
    Event::new(When::Global(time), on.iter().copied().map(Pid), action)
}

fn tell(time: i64, pid: u32, request: &str) -> Event {
    at(time, &[pid], Action::Request("puppet".into(), request.into()))
}

fn finish(mut scenario: Scenario, values: &[&str]) -> Setup {
    let registry = registry();
    values.iter().for_each(|value| scenario.assign(value, &registry).unwrap());
    Setup::new(scenario, &registry).unwrap()
}

/// Three puppets for ten seconds, whose messages take one.
fn puppets(values: &[&str], events: impl IntoIterator<Item = Event>) -> Setup {
    let activate = at(0, &[], Action::Activate("puppet".into(), Role::Peer));
    let events = [activate].into_iter().chain(events).collect();
    let usual = ["sim.seconds=10", "message.sendingtime.min=1000", "message.sendingtime.max=1000"];
    finish(Scenario { events, ..Scenario::default() }, &[&usual, values].concat())
}

fn example(name: &str, values: &[&str]) -> Setup {
    finish(Document::open(Source::find(name).unwrap(), &registry()).unwrap().scenario, values)
}

/// A run in which everything that can be drawn happens.
fn eventful(seed: u64) -> Setup {
    let (from, to) = (Pid(1), Pid(2));
    let chatter = (1..=4).map(|pid| Event {
        every: Some(1700),
        ..tell(130 * i64::from(pid), pid, ["shout Hello", "send 1 Reply"][pid as usize / 3])
    });
    let story = [
        at(500, &[], Action::Delay { from, nth: 1, to, by: 2500 }),
        at(600, &[], Action::Duplicate { from, nth: 1, to: Pid(3) }),
        at(1900, &[], Action::Drop { from, nth: 2, to }),
        at(900, &[4], Action::Join),
        tell(1000, 1, "status leader"),
        tell(1201, 2, "drift 0.0137"),
        at(2000, &[3], Action::Crash),
        at(3000, &[], Action::Partition(vec![vec![from, to]])),
        at(3300, &[2], Action::Set("process.localtime".into(), 77.into())),
        at(4000, &[3], Action::Recover),
        at(4500, &[1], Action::Reboot),
        at(5000, &[], Action::Heal),
        at(5400, &[2], Action::Deactivate("puppet".into(), Role::Peer)),
        at(7100, &[2], Action::Activate("puppet".into(), Role::Peer)),
        tell(7500, 3, "break"),
        at(8000, &[4], Action::Leave),
    ];
    let values = [
        "sim.process.num=4",
        "sim.settle=1",
        "message.sendingtime.min=400",
        "message.prob.outage=15",
        "message.prob.duplicate=15",
        "2:process.clock.variance=-0.0731",
    ];
    let setup = puppets(&values, chatter.chain(story));
    finish(Scenario { seed, ..setup.scenario().clone() }, &[])
}

fn trace(setup: &Setup) -> Vec<Entry> {
    let mut entries = Vec::new();
    let keep = |entry| {
        entries.push(entry);
        Ok::<_, Halt>(())
    };
    Simulation::traced(setup).unwrap().run_traced(keep).unwrap();
    entries
}

fn time_of(entry: &Entry) -> Time {
    match entry {
        Entry::Record(record) => record.time,
        Entry::Packet(packet) => packet.time,
    }
}

fn history_of(setup: &Setup, entries: impl IntoIterator<Item = Entry>) -> History {
    let mut history = History::new(setup);
    entries.into_iter().for_each(|entry| history.push(entry));
    history
}

fn record(setup: &Setup) -> History {
    history_of(setup, trace(setup))
}

fn view_at(history: &History, time: i64) -> View {
    View { cursor: history.cursor_at(Time(time)), ..View::new(history) }
}

fn plain(ascii: bool) -> Look {
    Look { ascii, colour: false, ..Look::default() }
}

fn render(history: &History, view: &View, look: &Look, (width, height): (u16, u16)) -> Buffer {
    let mut buffer = Buffer::empty(Rect::new(0, 0, width, height));
    Diagram { history, view, look }.draw(buffer.area, &mut buffer);
    buffer
}

fn text_of(buffer: &Buffer) -> String {
    let rows = buffer.content.chunks(buffer.area.width.into());
    let rows = rows.map(|row| row.iter().map(|cell| cell.symbol()).collect::<String>());
    rows.map(|row| format!("{}\n", row.trim_end())).collect()
}

/// The lanes at 80 columns, without colour, and their legend.
fn screen(history: &History, view: &View) -> String {
    screen_with(Diagram { history, view, look: &plain(false) })
}

fn screen_with(diagram: Diagram) -> String {
    let mut buffer = Buffer::empty(Rect::new(0, 0, 80, 14));
    let scene = diagram.draw(buffer.area, &mut buffer).unwrap();
    text_of(&buffer) + &itertools::join(diagram.legend(&scene), "  ")
}

fn attempt(setup: &Setup, format: Format, options: &Options) -> Result<String, String> {
    let mut out = Vec::new();
    export::run_with(setup, format, options, &mut out).map_err(|error| error.to_string())?;
    Ok(String::from_utf8(out).unwrap())
}
