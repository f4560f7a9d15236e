//! The network in the cells of a terminal.

mod map;

use std::f64::consts::TAU;

use itertools::{Itertools, iproduct};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use unicode_width::UnicodeWidthStr;

use self::map::{Map, Way, along};
use super::canvas::{Canvas, Layer, cell};
use super::look::Look;
use crate::diagram::arrow::Point;
use crate::diagram::network::{DrawnPacket, Extent, Link, Network, Node};
use crate::diagram::sign::{Ink, Sign};
use crate::history::Fate;
use crate::lanes::Life;
use crate::sort::sorted;

/// Clockwise from the right: in flight, arrived, and in ASCII.
const HEADS: [[char; 3]; 4] = [['▷', '▶', '>'], ['▽', '▼', 'v'], ['◁', '◀', '<'], ['△', '▲', '^']];
/// Clockwise from the right, with ASCII: which way a mark points.
const POINTERS: [(char, char); 8] = [
    ('→', '}'),
    ('↘', '}'),
    ('↓', 'V'),
    ('↙', '{'),
    ('←', '{'),
    ('↖', '{'),
    ('↑', 'A'),
    ('↗', '}'),
];
/// How far the two directions of a link lie from its middle, in rows.
const SIDESTEP: f64 = 0.45;
/// What has only just set out must be seen to have a direction, and what is about to arrive must
/// not seem to be there.
const REACH: [f64; 2] = [0.15, 0.9];
/// Among more processes, where their names have no room, most other words are left out too.
const MAX_LABELLED: usize = 24;

pub fn draw_network(network: &Network, look: &Look, area: Rect, buffer: &mut Buffer) {
    if area.is_empty() {
        return;
    }
    let map = Map::new(network, area);
    let mut painter = Painter {
        canvas: Canvas::new(buffer, area, look.ascii),
        look,
        is_crowded: map.is_tight && network.nodes.len() > MAX_LABELLED,
        map,
        is_graph: network.extent != Extent::Circle,
        ways: network.packets.iter().map(|packet| packet.link.ends).collect(),
    };
    if network.extent == Extent::Sample {
        return network.nodes.iter().for_each(|node| painter.dot(node));
    }
    network.links.iter().for_each(|link| painter.link(link));
    // A reply keeps its colour where it runs beside the message that has just arrived.
    let trails = sorted(network.packets.iter().rev(), |packet| packet.fate == Fate::InFlight);
    trails.into_iter().for_each(|packet| painter.trail(packet));
    let nodes =
        sorted(&network.nodes, |node| (!node.is_chosen, !node.is_current, node.pid)).into_iter();
    let named = nodes.filter_map(|node| Some((node, painter.name(node)?))).collect_vec();
    network.nodes.iter().for_each(|node| painter.dot(node));
    network.links.iter().for_each(|link| painter.weight(link));
    let odd = Ink::odd_one_out(network.nodes.iter().map(|node| node.ink));
    for &(node, width) in &named {
        let style =
            if Some(node.ink) == odd { look.filled(node.ink) } else { look.style(node.ink) };
        node.status.iter().for_each(|status| painter.note(node, width, status, style));
    }
    for &(node, width) in &named {
        let text = node.output.as_ref().map(|it| format!("{} {it}", look.sign(Sign::Output)));
        text.inspect(|text| painter.note(node, width, text, look.style(Ink::Text)));
    }
    let heads = network.packets.iter().map(|packet| painter.head(packet)).collect_vec();
    network.links.iter().for_each(|link| painter.cut(link));
    network.links.iter().for_each(|link| painter.pointer(link));
    for (packet, head) in network.packets.iter().zip(heads) {
        head.inspect(|head| painter.label(packet, *head));
    }
}

struct Painter<'a> {
    canvas: Canvas<'a>,
    look: &'a Look,
    map: Map,
    is_crowded: bool,
    /// Then every link is a line, and only a marked one is heavy.
    is_graph: bool,
    /// The ends of all messages.
    ways: Vec<[Point; 2]>,
}

impl Painter<'_> {
    fn line(&mut self, way @ (from, to): Way, reach: f64, ink: Ink, layer: Layer) {
        let (style, look) = (self.look.style(ink), self.look);
        // The way between two rows that have one row between them has no length.
        let sign = match (from.x != to.x, layer == Layer::Heavy) {
            _ if !self.is_graph || from.x != to.x && from.y != to.y => {
                return self.canvas.line(way, reach, (style, layer), &(0..i32::MAX));
            }
            (true, false) => look.pick('─', '-'),
            (true, true) => look.pick('━', '='),
            (false, false) => look.pick('│', '|'),
            (false, true) => look.pick('┃', '#'),
        };
        let tip = along(way, reach);
        let span = |one: f64, other: f64| cell(one.min(other))..=cell(one.max(other));
        let cells = iproduct!(span(from.x, tip.x), span(from.y, tip.y));
        cells.for_each(|(x, y)| self.canvas.cover(x, y, (sign, style), layer));
    }

    /// The way of a link, or its two pieces.
    fn pieces(&self, link: &Link) -> Vec<Way> {
        if link.wraps {
            self.map.stubs(link.ends).into()
        } else if self.is_graph && link.is_cut == [false; 2] {
            // It runs on under the names, so that it is seen to touch them, however wide they are.
            vec![link.ends.map(|end| self.map.spot(end)).into()]
        } else {
            vec![self.map.way(link.ends, 0.0)]
        }
    }

    /// A cut leaves a stump at the end that cannot send.
    fn link(&mut self, link: &Link) {
        let pieces = self.pieces(link);
        let (ink, layer) =
            if link.is_marked { (Ink::Text, Layer::Heavy) } else { (Ink::Faint, Layer::Faint) };
        if link.is_cut == [false; 2] && (self.is_graph || link.is_marked) {
            return pieces.into_iter().for_each(|way| self.line(way, 1.0, ink, layer));
        } else if link.is_cut == [false; 2] {
            return self.idle_link(link, pieces[0]);
        }
        let (start, end) = pieces[pieces.len() - 1];
        for (way, is_cut) in [pieces[0], (end, start)].into_iter().zip(link.is_cut) {
            let (reach, ink, layer) =
                if is_cut { (0.3, Ink::Lost, layer.max(Layer::Lane)) } else { (0.5, ink, layer) };
            self.line(way, reach, ink, layer);
        }
    }

    /// A few dots, so that it is not taken for a message. ASCII has no fainter sign.
    fn idle_link(&mut self, link: &Link, way @ (one, other): Way) {
        let [first, second] = link.ends;
        let is_used = self.ways.contains(&[first, second]) || self.ways.contains(&[second, first]);
        let dots = ((other.x - one.x).abs() / 3.0).max((other.y - one.y).abs()).ceil().max(1.0);
        for dot in (0..=dots as u32).filter(|_| !is_used && !self.look.ascii) {
            let at = along(way, f64::from(dot) / dots);
            let glyph = ('·', self.look.style(Ink::Faint));
            self.canvas.put(cell(at.x), cell(at.y), glyph, Layer::Backdrop);
        }
    }

    /// On its link, near the middle. Of a very short link, it would leave nothing to be seen.
    fn weight(&mut self, link: &Link) {
        let Some(text) = link.weight.as_ref().filter(|_| !self.is_crowded) else { return };
        let style = self.look.style(Ink::Text);
        let style = if link.is_marked { style.bold() } else { style };
        let (way @ (from, to), width) = (self.pieces(link)[0], text.len() as i32);
        let is_short = from.x == to.x && (to.y - from.y).abs() < 2.0;
        [0.5, 0.4, 0.6, 0.3, 0.7].into_iter().map(|share| along(way, share)).any(|at| {
            let x = if is_short { cell(at.x) - 1 - width } else { cell(at.x) - width / 2 };
            self.canvas.write(x, cell(at.y), text, style, Layer::Heavy)
        });
    }

    /// Its way, and how much of that it has come. Without a graph, messages that meet pass each
    /// other on the right.
    fn course(&self, packet: &DrawnPacket) -> (Way, f64) {
        let has_arrived = matches!(packet.fate, Fate::Arrived(_));
        let reach = if has_arrived { 1.0 } else { packet.reach.clamp(REACH[0], REACH[1]) };
        if packet.link.wraps {
            let half = usize::from(reach > 0.5);
            return (self.map.stubs(packet.link.ends)[half], 2.0 * reach - half as f64);
        }
        let [from, to] = packet.link.ends;
        let meets = !self.is_graph && self.ways.contains(&[to, from]);
        (self.map.way(packet.link.ends, if meets { SIDESTEP } else { 0.0 }), reach)
    }

    fn cut(&mut self, link: &Link) {
        let share = match link.is_cut {
            [false, false] => return,
            [true, true] => 0.5,
            [true, false] => 0.4,
            [false, true] => 0.6,
        };
        let glyph = (self.look.sign(Sign::Lost), self.look.filled(Ink::Lost));
        let way = self.pieces(link)[0];
        [0.0, -0.15, 0.15].iter().any(|shift| self.put_if_free(along(way, share + shift), glyph));
    }

    /// Which of so many directions, clockwise from the right, leads from one end to the other.
    fn direction(&self, ends: [Point; 2], wraps: bool, count: usize) -> usize {
        let [from, to] = ends.map(|end| self.map.spot(end));
        let turn = (to.y - from.y).atan2((to.x - from.x) / 2.0) / TAU;
        let parts = (turn * count as f64).round() as i32 + if wraps { count as i32 / 2 } else { 0 };
        parts.rem_euclid(count as i32) as usize
    }

    fn pointer(&mut self, link: &Link) {
        let Some(ends) = link.pointing else { return };
        let (sign, ascii) = POINTERS[self.direction(ends, link.wraps, POINTERS.len())];
        let glyph = (self.look.pick(sign, ascii), self.look.style(Ink::Text).bold());
        let way = if link.wraps { self.map.stubs(ends)[0] } else { self.map.way(ends, 0.0) };
        [0.5, 0.75, 0.25, 1.0, 0.0].iter().any(|share| self.put_if_free(along(way, *share), glyph));
    }

    fn trail(&mut self, packet: &DrawnPacket) {
        let (way, reach) = self.course(packet);
        let layer = match packet.ink {
            Ink::Faint => Layer::Faint,
            _ if packet.link.is_marked => Layer::Heavy,
            _ if packet.is_current && !self.is_graph => Layer::Heavy,
            _ => Layer::Line,
        };
        // The rest of the way tells where it is heading, or that it will not get there.
        let (ink, rest) =
            if packet.link.is_cut[0] { (Ink::Lost, Ink::Lost) } else { (packet.ink, Ink::Faint) };
        if packet.link.ends[0] != packet.link.ends[1] {
            self.line(way, 1.0, rest, Layer::Faint);
            self.line(way, reach, ink, layer);
        }
    }

    /// Returns where it is, unless something else is there.
    fn head(&mut self, packet: &DrawnPacket) -> Option<Point> {
        let (way, reach) = self.course(packet);
        let Link { ends, wraps, .. } = packet.link;
        let [hollow, solid, ascii] = HEADS[self.direction(ends, wraps, HEADS.len())];
        let (from, is_own) = (self.map.spot(ends[0]), ends[0] == ends[1]);
        let style = self.look.style(packet.ink);
        let (sign, style) = match packet.fate {
            Fate::Lost(..) => (self.look.sign(Sign::Lost), self.look.style(Ink::Lost)),
            _ if is_own => (self.look.pick('↺', '@'), style),
            Fate::Arrived(_) => (self.look.pick(solid, ascii), style),
            _ => (self.look.pick(hollow, ascii), style),
        };
        let beside = |side: f64| Point { x: from.x + side * (self.map.radius + 1.0), ..from };
        let behind = |back| along(way, reach * (1.0 - f64::from(back) / 16.0));
        let spots =
            if is_own { vec![beside(1.0), beside(-1.0)] } else { (0..10).map(behind).collect() };
        spots.into_iter().find(|spot| self.put_if_free(*spot, (sign, style.bold())))
    }

    /// Whole or not at all, and touching its head. That of a message that has arrived is ticked off.
    fn label(&mut self, packet: &DrawnPacket, head: Point) {
        let (kind, look) = (&packet.label.kind, self.look);
        let (text, style) = match packet.fate {
            Fate::Arrived(_) => (format!("{}{kind}", tick(look)), look.filled(packet.ink)),
            _ => (kind.clone(), look.style(packet.ink)),
        };
        // A graph's links are what the picture is about, so other labels only go beside them.
        let lowest = if self.is_graph { Layer::Backdrop } else { Layer::Lane };
        let (style, highest) =
            if packet.is_current { (style.bold(), Layer::Line) } else { (style, lowest) };
        let (x, y, width) = (cell(head.x), cell(head.y), text.width() as i32);
        let rows = iproduct!([0, 1 - width, -width / 2], [-1, 1]);
        let spots = [(2, 0), (-1 - width, 0)].into_iter().chain(rows);
        if packet.ink != Ink::Faint && (packet.is_current || !self.is_crowded) {
            iproduct!([lowest, highest], spots).any(|(layer, (right, down))| {
                self.canvas.write(x + right, y + down, &text, style, layer)
            });
        }
    }

    /// Returns its width, if there was room for it.
    fn name(&mut self, node: &Node) -> Option<i32> {
        let (style, filled) = (self.look.style(node.ink).bold(), self.look.filled(node.ink));
        let name = if self.map.is_tight { node.pid.0.to_string() } else { node.name.clone() };
        let (text, style) = match node.life {
            Life::Up if node.is_current => (format!("[{name}]"), filled),
            Life::Up if self.map.is_tight => (name, filled),
            Life::Up => (format!(" {name} "), filled),
            Life::Crashed => (format!("{0}{name}{0}", self.look.sign(Sign::Lost)), style),
            Life::Absent | Life::Left => (format!("({name})"), style),
        };
        let style = if node.is_chosen { style.underlined() } else { style };
        let (at, width) = (self.map.spot(node.at), text.width() as i32);
        self.canvas
            .write(cell(at.x) - width / 2, cell(at.y), &text, style, Layer::Heavy)
            .then_some(width)
    }

    /// For a process whose name had no room.
    fn dot(&mut self, node: &Node) {
        let sign = match node.life {
            Life::Crashed => self.look.sign(Sign::Lost),
            _ if node.status.is_none() && self.is_graph => self.look.pick('○', '.'),
            _ => self.look.sign(Sign::Send),
        };
        self.put_if_free(self.map.spot(node.at), (sign, self.look.style(node.ink)));
    }

    /// On the outer side of its name, which is `name` wide, or else where it hides least.
    fn note(&mut self, node: &Node, name: i32, text: &str, style: Style) {
        let (at, width) = (self.map.spot(node.at), text.width() as i32);
        let (x, y) = (cell(at.x), cell(at.y));
        let (is_right, outwards) = (node.at.x >= 0.5, if node.at.y < 0.5 { -1 } else { 1 });
        let edge = x - name / 2;
        let outer_first = |right, left| if is_right { [right, left] } else { [left, right] };
        let beside = outer_first(edge + name + 1, edge - 1 - width);
        let flush = outer_first(edge, edge + name - width);
        let aslant = outer_first(x + 2, x - 1 - width);
        let within = |x: i32| x.min(self.canvas.width() - width).max(0);
        let mut spots = vec![
            (beside[0], y),
            (within(flush[0]), y + outwards),
            (within(x - width / 2), y + outwards),
            (within(flush[0]), y - outwards),
        ];
        if (node.at.y - 0.5).abs() > 0.39 {
            spots.swap(0, 2);
        }
        let mut layers = &[Layer::Heavy][..];
        if self.is_graph {
            // In a grid, all go on the same side of their names.
            spots.insert(0, (x + 2, y + 1));
            spots.insert(0, (x - width / 2, y + outwards));
            let starts = [x - width / 2, flush[1], aslant[0], aslant[1]].map(within);
            spots.extend(iproduct!(starts, [y + outwards, y - outwards]).chain([(beside[1], y)]));
            layers = &[Layer::Backdrop, Layer::Line, Layer::Heavy];
        }
        let (layers, spots) = match self.is_crowded && !node.is_current && !node.is_chosen {
            true => (&layers[..1], &spots[1..2]),
            false => (layers, &spots[..]),
        };
        // Failing those, an output can go in the row beyond the status.
        let beyond = (within(x - width / 2), y + 2 * outwards);
        let last = (!self.is_crowded).then_some((&Layer::Backdrop, &beyond));
        iproduct!(layers, spots)
            .chain(last)
            .any(|(layer, &(x, y))| self.canvas.write(x, y, text, style, *layer));
    }

    fn put_if_free(&mut self, at: Point, glyph: (char, Style)) -> bool {
        let (x, y) = (cell(at.x), cell(at.y));
        let is_free = self.canvas.is_free(x..x + 1, y, Layer::Heavy);
        if is_free {
            self.canvas.put(x, y, glyph, Layer::Solid);
        }
        is_free
    }
}

/// What says that a message has arrived.
pub fn tick(look: &Look) -> char {
    look.pick('✓', '*')
}
