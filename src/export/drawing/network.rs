//! The network at one moment, as a drawing.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};

use itertools::{Itertools, chain, iproduct};

use super::shape::{Colour, Outline, Spot, Text, polar, turned};
use super::sheet::{BORDER, Sheet};
use super::signs::{Sample, colour};
use crate::diagram::{DrawnPacket, ENGLISH, Extent, Link, Network, Node, Point, Sign, View};
use crate::export::figure::{Figure, Part};
use crate::history::{Fate, History};
use crate::lanes::Life;

/// That of a process, if there is room.
const RADIUS: f64 = 24.0;
/// Smaller circles have no names.
const MIN_NAMED: f64 = 11.0;
/// How far a message travels to the right of its link.
const SIDESTEP: f64 = 9.0;
/// How far a link that wraps sticks out of the picture.
const STUB: f64 = 26.0;

struct Map<'a> {
    sheet: &'a mut Sheet,
    /// Takes a place in the network to the sheet.
    spot: &'a dyn Fn(Point) -> Spot,
    radius: f64,
}

pub fn draw(sheet: &mut Sheet, history: &History, view: &View, figure: &Figure) {
    let mut network = Network::new(history, &View { is_live: false, ..view.clone() }, ENGLISH);
    for node in network.nodes.iter_mut().filter(|_| !figure.has(Part::Margin)) {
        (node.status, node.output) = (None, None);
    }
    let words = network.nodes.iter().flat_map(|it| chain!(&it.status, &it.output, [&it.name]));
    let side = words.map(|it| Text::new(it, Colour::Black).width()).fold(30.0, f64::max);
    let (left, top) = (BORDER + RADIUS + 12.0 + side, sheet.bottom + RADIUS + 28.0);
    let tallest = 0.6 * sheet.width;
    let width =
        (sheet.width - 2.0 * left).clamp(0.3 * sheet.width, tallest * network.aspect.max(0.5));
    let height = (width / network.aspect).min(tallest);

    let extent = |of: fn(&Node) -> f64| {
        network.nodes.iter().map(of).minmax().into_option().unwrap_or_default()
    };
    let ((west, east), (north, south)) = (extent(|node| node.at.x), extent(|node| node.at.y));
    let spot = |at: Point| (left + (at.x - west) * width, top + (at.y - north) * height);
    let pairs = network.nodes.iter().map(|node| spot(node.at)).array_combinations();
    let nearest = pairs.map(|[one, other]| polar(one, other).0).fold(f64::MAX, f64::min);
    let radius = (0.33 * nearest).clamp(2.0, RADIUS);
    let corner = spot(Point { x: east, y: south });
    (sheet.right, sheet.bottom) =
        (sheet.right.max(corner.0 + left - BORDER), corner.1 + RADIUS + 28.0);
    sheet.sides = 0.0..=sheet.right + BORDER;
    sheet.is_crowded |= radius < RADIUS;

    let mut map = Map { sheet, spot: &spot, radius };
    network.links.iter().for_each(|link| map.link(link));
    let heads = network.packets.iter().map(|packet| map.message(packet)).collect_vec();
    network.nodes.iter().for_each(|node| map.process(node));
    network.links.iter().for_each(|link| map.weight(link));
    let middle = spot(Point { x: west.midpoint(east), y: north.midpoint(south) });
    let wraps = network.links.iter().any(|link| link.wraps);
    for node in &network.nodes {
        let status = node.status.clone().map(|status| (status, colour(node.ink)));
        let output = node.output.as_ref().map(|output| (format!("output {output}"), Colour::Black));
        status.into_iter().chain(output).for_each(|note| map.note(node, note, middle, wraps));
    }
    let labelled = network.packets.iter().zip(heads).filter(|(packet, at)| map.label(packet, *at));
    sheet.is_crowded |= labelled.count() < network.packets.len() * 3 / 4;

    let more = network.has_more.then(|| "more messages are in flight".to_owned());
    let is_part = matches!(network.extent, Extent::Around(_) | Extent::Sample);
    let part = is_part.then(|| format!("{} of {} processes", network.nodes.len(), history.lanes()));
    let notes = network.faults.iter().chain(&more).chain(&part).join(" · ");
    if !notes.is_empty() {
        sheet.paragraph(Text::new(&notes, Colour::Grey).sized(16.0));
    }
    if figure.has(Part::Legend) {
        let kinds = network.packets.iter().unique_by(|packet| &packet.label.kind);
        let kinds = kinds.map(|packet| (&*packet.label.kind, Sample::Kind(packet.ink)));
        let has_cut = network.links.iter().any(|link| link.is_cut.contains(&true));
        let has_marks = network.links.iter().any(|link| link.is_marked);
        let links = [
            has_marks.then_some(("marked link", Sample::Other(marked))),
            has_cut.then_some(("cut link", Sample::Other(cut))),
        ];
        sheet.legend(kinds.chain(links.into_iter().flatten()));
    }
}

fn marked(sheet: &mut Sheet, from: Spot, to: Spot) {
    sheet.line(from, to, Colour::Black.pen(4.0));
}

fn cut(sheet: &mut Sheet, from: Spot, to: Spot) {
    sheet.line(from, to, Colour::Red.pen(1.5).dashed(5.0, 5.0));
    sheet.cross((from.0.midpoint(to.0), from.1.midpoint(to.1)));
}

impl Map<'_> {
    /// From the rim of one process to that of another, so far to the right of the straight way.
    fn way(&self, ends: [Point; 2], aside: f64) -> (Spot, Spot) {
        let [from, to] = ends.map(self.spot);
        let angle = polar(from, to).1;
        (turned(from, angle, (self.radius, aside)), turned(to, angle, (-self.radius, aside)))
    }

    /// The same or, for a link that `wraps`, where it leaves the picture and where it comes back.
    fn pieces(&self, ends: [Point; 2], wraps: bool, aside: f64) -> [(Spot, Spot); 2] {
        let [from, to] = ends.map(self.spot);
        let at = |end, ahead| turned(end, polar(to, from).1, (ahead, aside));
        let (near, far) = (self.radius, self.radius + STUB);
        let stubs = [(at(from, near), at(from, far)), (at(to, -far), at(to, -near))];
        if wraps { stubs } else { [self.way(ends, aside); 2] }
    }

    fn link(&mut self, link: &Link) {
        let pieces = self.pieces(link.ends, link.wraps, 0.0);
        pieces.into_iter().dedup().for_each(|way| self.piece(link, way));
        if let Some(ends) = link.pointing.filter(|_| self.radius >= MIN_NAMED) {
            let [_, (from, to)] = self.pieces(ends, link.wraps, 0.0);
            let corners = [(0.0, -2.0), (-16.0, -8.0), (-16.0, 8.0), (0.0, 2.0)];
            let head = Outline::around(to, polar(from, to).1, &corners);
            self.sheet.draw(head.filled(Colour::Black, 1.0));
        }
    }

    fn weight(&mut self, link: &Link) {
        let Some(text) = link.weight.as_ref().filter(|_| self.radius >= MIN_NAMED) else { return };
        let [(from, to), _] = self.pieces(link.ends, link.wraps, 0.0);
        let (length, angle) = polar(from, to);
        let own = if link.is_marked { Colour::Black } else { Colour::Grey };
        let text = Text::new(text, own).sized(16.0);
        let places = iproduct!([0.5, 0.35, 0.65], [-1.0, 1.0]).map(|(share, side)| {
            text.beside(turned(from, angle, (share * length, 5.0 * side)), angle + side * FRAC_PI_2)
        });
        self.sheet.is_crowded |=
            !self.sheet.place(places.clone(), 0) && !self.sheet.place(places, 2);
    }

    fn piece(&mut self, link: &Link, way: (Spot, Spot)) {
        let [one, other] = link.ends;
        if link.is_marked {
            marked(self.sheet, way.0, way.1);
        }
        match link.is_cut {
            [false, false] if link.is_marked => {}
            [false, false] => self.sheet.line(way.0, way.1, Colour::Pale.pen(1.5)),
            [forth, back] if forth && back || link.wraps => cut(self.sheet, way.0, way.1),
            // Each direction gets a line of its own.
            [is_forth_cut, _] => {
                let ends = if is_forth_cut { [one, other] } else { [other, one] };
                let (from, to) = self.way(ends, SIDESTEP);
                cut(self.sheet, from, to);
                self.sheet.head(to, polar(from, to).1, Colour::Red);
                let (from, to) = self.way([ends[1], ends[0]], SIDESTEP);
                self.sheet.line(from, to, Colour::Pale.pen(1.5));
                self.sheet.head(to, polar(from, to).1, Colour::Pale);
            }
        }
        self.sheet.obstacles.push(way);
    }

    /// Returns the middle of its arrow, and its direction.
    fn message(&mut self, packet: &DrawnPacket) -> (Spot, f64) {
        let Link { ends, wraps, .. } = packet.link;
        let pieces = self.pieces(ends, wraps, SIDESTEP.min(self.radius / 2.0));
        let (from, to) = pieces[usize::from(packet.reach > 0.5)];
        let (length, angle) = polar(from, to);
        if ends[0] == ends[1] {
            let at = turned((self.spot)(ends[0]), -FRAC_PI_4, (self.radius + 6.0, 0.0));
            self.sheet.draw(Outline::Circle(at, 12.0).stroked(colour(packet.ink).pen(1.8)));
            return (turned(at, -FRAC_PI_4, (12.0, 0.0)), -3.0 * FRAC_PI_4);
        }
        // A short arrow, so that several on one link can be told apart.
        let shaft = if wraps { length } else { (0.3 * length).min(56.0) };
        let reach = shaft + packet.reach * (length - shaft);
        let [tail, middle, head] =
            [1.0, 0.5, 0.0].map(|back| turned(from, angle, (reach - back * shaft, 0.0)));
        let tip = match packet.fate {
            Fate::Arrived(_) => None,
            Fate::Lost(..) => Some(Sign::Lost),
            _ => Some(Sign::InFlight),
        };
        self.sheet.arrow(tail, head, tip, packet.ink);
        self.sheet.obstacles.push((tail, head));
        (middle, angle)
    }

    /// Says whether there was room.
    fn label(&mut self, packet: &DrawnPacket, (middle, angle): (Spot, f64)) -> bool {
        let (full, own) = (packet.label.to_string(), colour(packet.ink));
        let places = |content| {
            iproduct!([(FRAC_PI_2, 4.0), (-FRAC_PI_2, -4.0 - SIDESTEP)], [0.0, -20.0, 20.0]).map(
                move |((side, aside), shift)| {
                    let text = Text::new(content, own).sized(15.0);
                    text.beside(turned(middle, angle, (shift, aside)), angle + side)
                },
            )
        };
        let kind = &packet.label.kind;
        let tries = [(&full, 0), (kind, 0), (kind, 2)];
        tries.iter().any(|(text, crossings)| self.sheet.place(places(text), *crossings))
    }

    fn process(&mut self, node: &Node) {
        let (at @ (x, y), radius, own) = ((self.spot)(node.at), self.radius, colour(node.ink));
        let name = Text::new(&node.name, Colour::Black).sized(0.75 * radius).bold();
        let has_name = radius >= MIN_NAMED;
        // A long name stretches its circle.
        let half = if has_name { radius.max(name.width() / 2.0 + 0.15 * radius) } else { radius };
        let outline = || Outline::Box((x - half, y - radius), (x + half, y + radius), radius);
        let pen = own.pen(if has_name { 2.0 } else { 1.0 });
        self.sheet.draw(outline().filled(Colour::White, 1.0));
        self.sheet.draw(match node.life {
            Life::Up => outline().filled(own, 0.14).edged(pen),
            _ => outline().stroked(pen.dashed(5.0, 4.0)),
        });
        if has_name {
            self.sheet.write(name.level_with(at, 0.5));
        }
        self.sheet.reserve(at, 0.85 * radius);
    }

    /// On the side that faces away from the `middle`, if no link passes there. On a torus,
    /// one passes on each side, so it goes `aslant`.
    fn note(&mut self, node: &Node, (text, own): (String, Colour), middle: Spot, aslant: bool) {
        if self.radius < MIN_NAMED {
            return;
        }
        let (at, radius) = ((self.spot)(node.at), self.radius);
        let text = Text::new(&text, own).sized(radius.min(17.0));
        let turns = match aslant {
            true => [1.0, -1.0, 3.0, -3.0, 0.0, 2.0, -2.0, 4.0],
            false => [0.0, 1.0, -1.0, 2.0, -2.0, 3.0, -3.0, 4.0],
        };
        let angles = turns
            .map(|turn| (polar(middle, at).1 / FRAC_PI_2).round() * FRAC_PI_2 + turn * FRAC_PI_4);
        let texts = angles.map(|angle| text.beside(turned(at, angle, (radius + 4.0, 0.0)), angle));
        self.sheet.is_crowded |= !self.sheet.place(texts, 0) && !self.sheet.place(texts, 2);
    }
}
