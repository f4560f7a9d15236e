//! The network at one moment: processes, their links, and the messages on them.
//!
//! Places are points of the unit square, so that any layout can be painted on anything.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::arrow::Point;
use super::label::Label;
use super::lane::{output_text, status};
use super::sign::{Ink, Words};
use super::view::View;
use crate::graph::Weight;
use crate::graph::layout::{Layout, circle};
use crate::history::{Cursor, DuePacket, Fate, History, PacketState, Split};
use crate::lanes::{Life, Pid, Time};
use crate::sort::sorted;

/// Of more processes without a graph, only every nth is drawn.
const MAX_NODES: usize = 400;
const MAX_PACKETS: usize = 200;
/// Among more processes than this, links that carry nothing would hide those that do.
const MAX_MESH: usize = 6;
/// Among more than this, a cut shows only between neighbours in the picture.
const MAX_CUT_MESH: usize = 9;
/// Without a graph, how many marks of one process are drawn.
const MAX_MARKS: usize = 32;
/// More than the bottom edge has room for.
const MAX_FAULTS: usize = 64;

const MAX_WEIGHT_DIGITS: usize = 6;
/// How far a message has come that waits to be chosen.
const WAITING_REACH: f64 = 0.35;

pub struct Network {
    pub nodes: Vec<Node>,
    pub links: Vec<Link>,
    /// Those of the current step first, and then the next to arrive.
    pub packets: Vec<DrawnPacket>,
    /// Whether still more are in flight.
    pub has_more: bool,
    /// The partitions and cuts that stand.
    pub faults: Vec<String>,
    /// The width that the unit square should have, for a height of 1.
    pub aspect: f64,
    pub extent: Extent,
}

/// What the picture shows.
#[derive(Clone, PartialEq)]
pub enum Extent {
    /// Processes that are all linked, on a circle.
    Circle,
    Graph,
    /// The part of a large graph that lies around the process with this name.
    Around(String),
    /// Every nth row and column of a large grid, without links or messages.
    Sample,
}

pub struct Node {
    pub at: Point,
    pub pid: Pid,
    pub name: String,
    pub status: Option<String>,
    /// The last thing that it has handed its user.
    pub output: Option<String>,
    pub ink: Ink,
    pub life: Life,
    /// Whether the current step is its own.
    pub is_current: bool,
    pub is_chosen: bool,
}

pub struct Link {
    pub ends: [Point; 2],
    /// Whether it runs round the back of a torus: out of the picture at one end, in at the other.
    pub wraps: bool,
    /// Whether it is cut for what sets out from each end.
    pub is_cut: [bool; 2],
    pub is_marked: bool,
    /// The end that has marked it and the other, unless both have.
    pub pointing: Option<[Point; 2]>,
    /// None unless the graph has weights.
    pub weight: Option<String>,
}

/// A packet that is on its way, or whose way the current step has ended.
pub struct DrawnPacket {
    /// From the sender to the receiver.
    pub link: Link,
    pub names: [String; 2],
    /// How much of the way it has come.
    pub reach: f64,
    pub fate: Fate,
    pub label: Label,
    pub ink: Ink,
    pub is_current: bool,
}

/// What all parts of the picture are worked out from.
struct Sources<'a> {
    history: &'a History,
    view: &'a View,
    cursor: Cursor,
    layout: Option<&'a Layout>,
    partitions: Vec<&'a Split>,
    /// Senders, each with a receiver that it no longer reaches.
    cuts: FxHashSet<(Pid, Pid)>,
}

impl Network {
    pub fn new(history: &History, view: &View, words: Words) -> Self {
        let (cursor, count) = (view.cursor_in(history), history.lanes());
        let layout = history.links.layout(view.chosen_lane());
        let splits = || history.stages.splits(cursor.records..cursor.records, usize::MAX);
        let cuts = splits().filter_map(|split| split.link).collect();
        let partitions = splits().filter(|split| split.link.is_none()).take(MAX_FAULTS).collect();
        let layout = layout.as_deref();
        let sources = Sources { history, view, cursor, layout, partitions, cuts };
        let lanes = match layout {
            Some(layout) => layout.spots.keys().copied().collect_vec(),
            None => (0..count).step_by(count.div_ceil(MAX_NODES)).collect(),
        };
        let extent = match layout {
            None => Extent::Circle,
            Some(Layout { centre: Some(lane), .. }) => Extent::Around(history.name(*lane)),
            Some(_) if lanes.len() < count => Extent::Sample,
            Some(_) => Extent::Graph,
        };
        let (packets, has_more) =
            if extent == Extent::Sample { (Vec::new(), false) } else { sources.packets() };
        Self {
            nodes: lanes.iter().filter_map(|&lane| sources.node(lane, words)).collect(),
            links: layout.map_or_else(|| sources.mesh(&lanes), |layout| sources.links(layout)),
            packets,
            has_more,
            faults: splits().take(MAX_FAULTS).filter_map(|split| split.text.clone()).collect(),
            aspect: layout.map_or(1.0, |layout| layout.aspect),
            extent,
        }
    }
}

impl Sources<'_> {
    /// None if it lies outside the picture.
    fn place(&self, lane: usize) -> Option<Point> {
        let [x, y] = match self.layout {
            Some(layout) => *layout.spots.get(&lane)?,
            None => circle(self.history.lanes(), lane),
        };
        Some(Point { x, y })
    }

    fn node(&self, lane: usize, words: Words) -> Option<Node> {
        let Self { history, view, cursor, .. } = *self;
        let (stage, step) = (history.stage(lane, cursor.records), history.last_step(cursor));
        let (status, ink) = status(&stage, words).unzip();
        let output = history.last_output(lane, cursor.records);
        Some(Node {
            at: self.place(lane)?,
            pid: history.pid(lane),
            name: history.name(lane),
            status,
            output: output.and_then(|(_, output)| output_text(output)),
            ink: ink.unwrap_or(Ink::Text),
            life: stage.life,
            is_current: !step.is_empty() && history.lane_of(step.start) == Some(lane),
            is_chosen: view.chosen_lane() == Some(lane),
        })
    }

    fn link(&self, lanes @ [one, other]: [usize; 2]) -> Option<Link> {
        let [from, to] = lanes.map(|lane| self.history.pid(lane));
        let is_cut = |(from, to)| {
            self.cuts.contains(&(from, to)) || self.partitions.iter().any(|it| it.parts(from, to))
        };
        let ends @ [near, far] = [self.place(one)?, self.place(other)?];
        let marks = [(one, other), (other, one)]
            .map(|(from, to)| self.history.links.has_mark(from, to, self.cursor.records));
        Some(Link {
            ends,
            wraps: self.layout.is_some_and(|layout| layout.wraps(one, other)),
            is_cut: [(from, to), (to, from)].map(is_cut),
            is_marked: marks.contains(&true),
            pointing: (marks[0] != marks[1]).then_some(if marks[0] { ends } else { [far, near] }),
            weight: None,
        })
    }

    fn links(&self, layout: &Layout) -> Vec<Link> {
        let has_weights = layout.links.iter().any(|(_, _, link)| link.weight != Weight::ONE);
        let links = layout.links.iter().filter_map(|&(one, other, link)| {
            let weight = has_weights.then(|| brief(link.weight));
            Some(Link { weight, ..self.link([one, other])? })
        });
        links.collect()
    }

    /// Those links of a complete graph that are worth drawing.
    fn mesh(&self, lanes: &[usize]) -> Vec<Link> {
        let near: Vec<[usize; 2]> = match lanes.len() {
            ..=MAX_CUT_MESH => lanes.iter().copied().array_combinations().collect(),
            _ => lanes.iter().copied().circular_array_windows().collect(),
        };
        let marked = lanes.iter().flat_map(|&lane| {
            let marks = self.history.links.marks_of(lane, self.cursor.records).take(MAX_MARKS);
            marks.map(move |other| [lane, other])
        });
        let pairs = near.into_iter().chain(marked).unique_by(|&[a, b]| (a.min(b), a.max(b)));
        let is_drawn =
            |link: &Link| lanes.len() <= MAX_MESH || link.is_marked || link.is_cut.contains(&true);
        pairs.filter_map(|lanes| self.link(lanes)).filter(is_drawn).collect()
    }

    /// And whether there are more.
    fn packets(&self) -> (Vec<DrawnPacket>, bool) {
        let Self { history, view, cursor, .. } = *self;
        let (shows, mut inside) = (view.shows(history), vec![false; history.lanes()]);
        self.layout.iter().flat_map(|it| it.spots.keys()).for_each(|lane| inside[*lane] = true);
        let is_inside = |lane: usize| self.layout.is_none() || inside[lane];
        let is_shown = |packet: DuePacket| {
            shows(packet)
                && is_inside(packet.to as usize)
                && history.sender_of(packet.send).is_some_and(is_inside)
        };
        let flying = history.in_flight(cursor, &is_shown).take(MAX_PACKETS + 1).collect_vec();
        let has_more = flying.len() > MAX_PACKETS;
        // On paper, a message that arrived long ago would seem to be arriving now.
        let is_now = |index: &u64| {
            view.is_live || history.get(*index).is_some_and(|it| it.time + 1 >= cursor.time)
        };
        let step = history.last_step(cursor).take(MAX_PACKETS).filter(is_now);
        let ended = step.filter_map(|index| history.packet_ended_by(index));
        let packets = ended.chain(flying).filter_map(|packet| self.packet(packet));
        (sorted(packets, |packet| !packet.is_current), has_more)
    }

    /// None if its kind is hidden.
    fn packet(&self, PacketState { id, due, fate }: PacketState) -> Option<DrawnPacket> {
        let Self { history, view, cursor, .. } = *self;
        let record = match fate {
            Fate::Arrived(index) | Fate::Lost(index, _) => index,
            _ => history.send_of(id.message)?,
        };
        let message = history.message_of(record).filter(|_| !view.hides(history, record))?;
        let [from, to] = [id.message.from, id.to].map(|pid| history.setup().index_of(pid));
        let lanes = [from?, to?];
        let is_current = match view.message {
            Some(selected) => selected == id,
            None => history.last_step(cursor).contains(&record),
        };
        let has_receded = match view.chosen_lane() {
            _ if view.message.is_some() => !is_current,
            chosen => chosen.is_some_and(|lane| !lanes.contains(&lane)),
        };
        let until = if fate == Fate::InFlight { cursor.time } else { history.get(record)?.time };
        let reach = match due - message.sent {
            _ if matches!(fate, Fate::Arrived(_)) => 1.0,
            _ if due == Time::NEVER => WAITING_REACH,
            0 => 0.5,
            duration => ((until - message.sent) as f64 / duration as f64).clamp(0.0, 1.0),
        };
        let ink = if has_receded { Ink::Faint } else { view.ink_of(history, record)? };
        let (names, label) = (lanes.map(|lane| history.name(lane)), Label::of_message(message));
        Some(DrawnPacket { link: self.link(lanes)?, names, reach, fate, label, ink, is_current })
    }
}

/// To three digits, if all would take too much room.
fn brief(weight: Weight) -> String {
    let rounded = format!("{:.2e}", weight.get());
    let plain = rounded.parse::<f64>().map(|number| number.to_string()).unwrap_or_default();
    let mut texts = [weight.to_string(), plain].into_iter();
    texts.find(|text| text.len() <= MAX_WEIGHT_DIGITS).unwrap_or(rounded)
}
