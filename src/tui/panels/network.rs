//! The network at the cursor, beside a list of the messages on it.

use ratatui::widgets::{Block, Borders};
use unicode_width::UnicodeWidthStr;

use super::parts::*;
use crate::diagram::{DrawnPacket, Extent, Ink, Look, Network, Sign, draw_network, tick};
use crate::history::Fate;
use crate::lanes::Life;
use crate::tui::config::Config;
use crate::tui::scenario::ScenarioTab;

/// What the picture needs, before the list gets any room.
const MIN_PICTURE: (u16, u16) = (47, 14);
const MIN_LIST: u16 = 25;
/// What a graph needs for each node across.
const NODE_COLUMNS: f64 = 12.0;

pub fn draw(tab: &ScenarioTab, config: &Config, frame: &mut Frame, area: Rect) {
    let (history, view, look) = (&tab.run.history, &tab.run.view, &config.look);
    let network = Network::new(history, view, look.words);
    let (shown, count) = (network.nodes.len(), history.setup().pids().len());
    let part = match &network.extent {
        Extent::Around(name) => Some(say!(PartAround, shown, count, name)),
        Extent::Sample => Some(say!(PartSampled, shown, count)),
        _ => None,
    };
    let heading = dotted(&[Some(say!(Network)), part, hidden_kinds(view)]);
    let inside = open(pane(&heading), frame, area);
    let least = match network.extent {
        Extent::Circle => MIN_PICTURE,
        Extent::Sample => (u16::MAX, u16::MAX),
        _ => {
            let rows = (shown as f64 / network.aspect).sqrt();
            let [width, height] =
                [rows * network.aspect * NODE_COLUMNS, rows * 4.0].map(|it| it as u16);
            (MIN_PICTURE.0.max(width), MIN_PICTURE.1.max(height))
        }
    };
    let [picture, list] = if inside.width < 3 * inside.height && inside.height > least.1 {
        areas::foot(inside, (inside.height / 4).min(inside.height - least.1))
    } else {
        let width = (inside.width * 2 / 5).min(inside.width.saturating_sub(least.0));
        areas::right(inside, if width < MIN_LIST { 0 } else { width })
    };
    draw_network(&network, look, picture, frame.buffer_mut());
    let rule = if list.x > inside.x { Borders::LEFT } else { Borders::TOP };
    let name = span(format!(" {} ", Label::MessagesListed), STRONG.fg(Color::Reset));
    let list = open(Block::new().borders(rule).border_style(FAINT).title(name), frame, list);
    draw_list(&network, look, frame, list);
    let faults = network.faults.iter().map(|fault| span(fault, look.style(Ink::Lost)));
    // Without a list, the bottom edge tells the current step.
    let current = network.packets.iter().filter(|it| it.is_current && list.is_empty());
    let current = current.flat_map(|it| {
        let [_, brief] = entries(it, look, area.width.saturating_sub(8));
        brief.into_iter().take(1).map(|line| span(line.to_string().trim(), line.style))
    });
    let rest = draw_key(key(&network, look), &heading, frame, area);
    draw_legend(faults.chain(current).chain(rest).collect(), frame, area);
}

/// What the marks in sight mean.
fn key(network: &Network, look: &Look) -> Legend {
    let has = |is_such: fn(&DrawnPacket) -> bool| network.packets.iter().any(is_such);
    let entry = |sign: char, word: Label, style| span(format!("{sign} {word}"), style);
    let (cross, red, plain) = (look.sign(Sign::Lost), look.style(Ink::Lost), look.style(Ink::Text));
    let acted = network.nodes.iter().find(|node| node.is_current && node.life == Life::Up);
    let has_cut = network.links.iter().any(|link| link.is_cut.contains(&true));
    let entries = [
        has(|it| it.fate == Fate::InFlight)
            .then(|| entry(look.pick('▷', '>'), Label::MarkInFlight, plain)),
        has(|it| matches!(it.fate, Fate::Arrived(_)))
            .then(|| entry(tick(look), Label::KeyArrived, plain)),
        has(|it| matches!(it.fate, Fate::Lost(..))).then(|| entry(cross, Label::MarkLost, red)),
        has_cut.then(|| span(Label::KeyLinkCut, red)),
        acted.map(|node| span(say!(KeyActed, node.name), plain)),
        has(|it| it.is_current).then(|| span(Label::KeyBold, plain.bold())),
    ];
    entries.into_iter().flatten().collect()
}

/// As many as have room are told in full, and the others in a line each.
fn draw_list(network: &Network, look: &Look, frame: &mut Frame, area: Rect) {
    let (count, height) = (network.packets.len(), usize::from(area.height));
    let (mut lines, mut listed) = (Vec::new(), 0);
    for packet in &network.packets {
        let later = count - listed - 1;
        let [whole, brief] = entries(packet, look, area.width);
        let entry = if lines.len() + whole.len() + later <= height { whole } else { brief };
        if lines.len() + entry.len() + later.min(1) > height {
            let more = format!("{}{}", count - listed, if network.has_more { "+" } else { "" });
            lines.push(Line::from(span(format!(" {}", say!(AndMore, more)), PLAIN)));
            break;
        }
        lines.extend(entry);
        listed += 1;
    }
    if count == 0 {
        lines = wrap(&say!(NothingInFlight), area.width, FAINT);
    }
    draw_lines(lines, frame, area);
}

/// Who sends what to whom: with all its fields, and with only those that fit in its line.
fn entries(packet: &DrawnPacket, look: &Look, width: u16) -> [Vec<Line<'static>>; 2] {
    let (width, [from, to]) = (usize::from(width).max(4), &packet.names);
    let (mark, arrow, ink) = match packet.fate {
        Fate::Arrived(_) => (tick(look), '→', packet.ink),
        Fate::Lost(..) => ('▶', look.sign(Sign::Lost), Ink::Lost),
        _ => (' ', '→', packet.ink),
    };
    let (kind, fields) = (&packet.label.kind, &packet.label.fields);
    let is_cut = packet.link.is_cut[0] && packet.fate == Fate::InFlight;
    let cut = if is_cut { format!(" ({})", Label::LinkIsCut) } else { String::new() };
    let text = |count: usize| {
        let rest = if count < fields.len() { " …" } else { "" };
        let text = format!("{mark}{from} {arrow} {to} {kind} {}", fields[..count].join(", "));
        text.trim_end().to_owned() + rest + &cut
    };
    let brief = (0..=fields.len()).rev().map(text).find(|text| text.width() <= width);
    let style = if packet.is_current { look.style(ink).bold() } else { look.style(ink) };
    [text(fields.len()), brief.unwrap_or_else(|| text(0))].map(|text| {
        let options = textwrap::Options::new(width)
            .subsequent_indent("   ")
            .word_separator(textwrap::WordSeparator::AsciiSpace)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        let lines = textwrap::wrap(&text, options).into_iter();
        lines.map(|line| Line::styled(line.into_owned(), style)).collect()
    })
}
