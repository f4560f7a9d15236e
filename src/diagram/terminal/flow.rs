//! The rows of the flow as lines of text: time, lanes, what happened, and what that changed.

use itertools::Itertools;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::look::Look;
use crate::diagram::flow::{Place, Row};
use crate::diagram::lane::{Stroke, line};
use crate::diagram::sign::{Ink, Sign, Word};
use crate::history::{History, shorten};
use crate::lanes::{Life, Pid, Time};

/// What the lanes leave for the words, at least, and before they move apart.
const MIN_TEXT: usize = 40;
const ROOMY_TEXT: usize = 52;
const MAX_PITCH: usize = 5;
/// The effects line up no further than this from where the words begin.
const MAX_EFFECTS_COLUMN: usize = 56;
/// The most lines that one row takes.
const MAX_LINES: usize = 4;

/// Where everything goes in lines of a given width.
pub struct FlowColumns<'a> {
    history: &'a History,
    look: &'a Look,
    width: usize,
    time_width: usize,
    /// Each lane's heading and column, from the left. None, if they are too many.
    lanes: Vec<(String, usize)>,
    /// Whether the lanes are far enough apart for the kinds to sit on the arrows.
    is_roomy: bool,
    /// Whether a line is cut to the width.
    pub clips: bool,
}

type Cells = Vec<(String, Style)>;
type Part<'a> = (&'a str, Ink);

impl<'a> FlowColumns<'a> {
    pub fn new(history: &'a History, look: &'a Look, width: u16) -> Self {
        let (width, pids) = (usize::from(width), history.setup().pids());
        let time_width = history.settings().end().to_string().len();
        let room = |text: usize| width.saturating_sub(time_width + 3 + text);
        let widest_kind = history.kinds().map(str::width).max().unwrap_or(0).max(8);
        let apart = room(ROOMY_TEXT).saturating_sub(3) / pids.len().saturating_sub(1).max(1);
        let is_roomy = apart >= widest_kind + 5;
        let pitch = if is_roomy { apart.min(widest_kind + 9) } else { apart.min(MAX_PITCH) };
        let placed = |name: &dyn Fn(Pid) -> String| {
            let (mut lanes, mut x) = (Vec::new(), 0);
            for name in (0..pids.len()).map(|place| name(history.pid_at(place))) {
                let at = x;
                x += pitch.max(name.width() + 1);
                (at + name.width() < room(MIN_TEXT)).then(|| lanes.push((name, at)))?;
            }
            Some(lanes)
        };
        let lanes = placed(&|pid| history.name_of(pid)).or_else(|| placed(&|pid| pid.to_string()));
        let is_roomy = is_roomy && lanes.is_some();
        let lanes = lanes.unwrap_or_default();
        Self { history, look, width, time_width, lanes, is_roomy, clips: true }
    }

    /// Each lane with its heading and column.
    fn columns(&self) -> impl Iterator<Item = (usize, &(String, usize))> {
        self.history.order().nodes().zip(&self.lanes)
    }

    /// What the times are, and the names above the lanes, of which one may be `selected`.
    pub fn heading(&self, selected: Option<usize>) -> Line<'static> {
        let (width, style) = (self.time_width + 1, self.look.style(Ink::Text));
        let word = shorten((self.look.words)(Word::Arrival), width);
        let mut line = Line::from(Span::styled(format!("{word:>width$}  "), style));
        for (lane, (name, x)) in self.columns() {
            let style = if selected == Some(lane) { style.reversed() } else { style };
            line.push_span(" ".repeat((width + 2 + x).saturating_sub(line.width())));
            line.push_span(Span::styled(name.clone(), style.bold()));
        }
        line
    }

    /// The names that did not fit above their lanes, each after its PID.
    pub fn key(&self) -> impl Iterator<Item = String> {
        let names = self.columns().map(|(lane, (heading, _))| (heading, self.history.name(lane)));
        let unfit = names.filter(|(heading, name)| *heading != name);
        unfit.map(|(heading, name)| format!("{heading} {name}"))
    }

    /// The `current` row is marked, and so is a fault.
    pub fn line(&self, row: &Row, is_current: bool) -> Line<'static> {
        let mut line = self.head(row, is_current);
        self.words(row, &outcome(row, false), &mut line);
        line
    }

    /// The same, going on in further lines in place of being cut. To keep to one line, it does
    /// without the receivers of what it sent.
    pub fn lines(&self, row: &Row, is_current: bool) -> Vec<Line<'static>> {
        let mut line = self.head(row, is_current);
        let fields = row.label.fields.iter().map(|field| (field.as_str(), Ink::Text));
        let remarks = row.remarks.iter().map(|(text, ink)| (text.as_str(), *ink));
        let mut parts = fields.chain(remarks).collect_vec();
        // On a screen, a caption has a pane of its own.
        let is_caption = row.ink == Ink::Faint && matches!(row.place, Place::Everyone);
        let [full, brief] = [false, true]
            .map(|is_brief| if is_caption { Vec::new() } else { outcome(row, is_brief) });
        let used = line.width() + width_of(&parts);
        if let Some(outcome) = [&full, &brief].iter().find(|it| used + width_of(it) <= self.width) {
            self.words(row, outcome, &mut line);
            return vec![line];
        }
        parts.extend(full);
        let mut blank = Line::from(" ".repeat(self.time_width + 3)).style(line.style);
        blank.extend(spans(self.lanes(row)));
        blank.push_span(" ".repeat(self.pair_width()));
        let room = self.width.saturating_sub(blank.width() + 2).max(1);
        let mut lines = Vec::new();
        for (text, ink) in parts {
            for piece in textwrap::wrap(text, room) {
                if line.width() + piece.width() + 2 > self.width && lines.len() + 1 < MAX_LINES {
                    lines.push(std::mem::replace(&mut line, blank.clone()));
                }
                if !append(&mut line, &piece, self.look.style(ink), self.width) {
                    return [lines, vec![line]].concat();
                }
            }
        }
        [lines, vec![line]].concat()
    }

    /// What is always there: the time, the lanes, who, and what kind.
    fn head(&self, row: &Row, is_current: bool) -> Line<'static> {
        let (look, plain) = (self.look, self.look.style(Ink::Text));
        let time = match row.time {
            Time::NEVER => shorten((look.words)(Word::Waits), self.time_width),
            time => time.to_string(),
        };
        let time = format!("{time:>width$}", width = self.time_width);
        let mut line = Line::from(vec![
            Span::styled(if is_current { look.pick('▶', '>') } else { ' ' }.to_string(), plain),
            Span::styled(time, if is_current { plain.reversed() } else { plain }),
            Span::styled(if row.is_fault { "! " } else { "  " }, look.style(Ink::Lost).bold()),
        ]);
        line.extend(spans(self.picture(row)));
        line.extend(self.who_and_kind(row));
        if is_current { line.style(Style::new().bold()) } else { line }
    }

    /// The bare lanes, as they are after `row`.
    fn lanes(&self, row: &Row) -> Cells {
        let (look, history) = (self.look, self.history);
        let Some((name, last)) = self.lanes.last() else { return Vec::new() };
        let glyph = |symbol: char, ink| (symbol.to_string(), look.style(ink));
        let mut cells = vec![glyph(' ', Ink::Faint); last + name.width() + 1];
        for (lane, (_, x)) in self.columns() {
            let mut stage = history.stage(lane, row.records);
            if let Some((_, turn)) = row.turns.iter().find(|(pid, _)| *pid == history.pid(lane)) {
                stage.is_frozen = false;
                stage.life = match turn {
                    Sign::Crash => Life::Crashed,
                    Sign::Leave => Life::Left,
                    _ => Life::Up,
                };
            }
            cells[*x] = match line(&stage) {
                (Stroke::Solid, _) => glyph(look.pick('│', '|'), Ink::Faint),
                (Stroke::Sign(Sign::Crashed), ink) => glyph(look.pick('╎', ':'), ink),
                (stroke, ink) => glyph(look.stroke(stroke), ink),
            };
        }
        cells
    }

    /// The lanes, with the row's arrow or mark.
    fn picture(&self, row: &Row) -> Cells {
        let (look, mut cells) = (self.look, self.lanes(row));
        let Some((_, last)) = self.lanes.last() else { return cells };
        let glyph = |symbol: char, ink| (symbol.to_string(), look.style(ink));
        let column = |pid| self.history.place_of(pid).map_or(0, |place| self.lanes[place].1);
        match row.place {
            Place::Everyone if !row.marks.is_empty() => {
                for &(pid, sign) in &row.marks {
                    cells[column(pid)] = glyph(look.sign(sign), sign.ink());
                }
            }
            Place::Everyone => cells[..=*last].fill(glyph(look.pick('═', '='), row.ink)),
            Place::Process(pid, sign) => cells[column(pid)] = glyph(look.sign(sign), sign.ink()),
            Place::Message { id, to, is_lost } => {
                let (from, to) = (column(id.from), column(to));
                let shaft = if row.is_due { look.pick('╌', '.') } else { look.pick('─', '-') };
                cells[from.min(to)..=from.max(to)].fill(glyph(shaft, row.ink));
                cells[from] = glyph(look.sign(Sign::Send), row.ink);
                cells[to] = match from.cmp(&to) {
                    _ if is_lost => glyph(look.sign(Sign::Lost), Ink::Lost),
                    std::cmp::Ordering::Less => glyph(look.pick('▶', '>'), row.ink),
                    std::cmp::Ordering::Equal => glyph(look.pick('↺', '@'), row.ink),
                    std::cmp::Ordering::Greater => glyph(look.pick('◀', '<'), row.ink),
                };
                if self.sits_on_arrow(row) {
                    let (text, width) =
                        (format!(" {} ", row.label.kind), row.label.kind.width() + 2);
                    let start = from.min(to) + (from.abs_diff(to) + 1 - width) / 2;
                    cells[start..start + width].fill((String::new(), look.style(row.ink)));
                    cells[start].0 = text;
                }
            }
        }
        cells
    }

    fn sits_on_arrow(&self, row: &Row) -> bool {
        let is_known = self.history.kinds().any(|kind| kind.width() >= row.label.kind.width());
        self.is_roomy
            && is_known
            && matches!(row.place, Place::Message { id, to, .. } if id.from != to)
    }

    /// The room for a sender and a receiver.
    fn pair_width(&self) -> usize {
        2 * self.history.setup().pids().last().map_or(0, |last| last.to_string().len()) + 1
    }

    fn who_and_kind(&self, row: &Row) -> Line<'static> {
        let (history, look) = (self.history, self.look);
        let who = match row.place {
            Place::Message { id, to, .. } => {
                [id.from, to].map(|pid| history.name_of(pid)).join(&look.pick('→', '>').to_string())
            }
            Place::Process(pid, _) => history.name_of(pid),
            Place::Everyone => String::new(),
        };
        let (mut line, pair) = (Line::default(), self.pair_width());
        line.push_span(Span::styled(format!("{who:pair$}"), look.style(Ink::Text)));
        if !self.sits_on_arrow(row) {
            let is_plain = row.ink == Ink::Text && !matches!(row.place, Place::Message { .. });
            let style = if is_plain { look.style(row.ink) } else { look.style(row.ink).bold() };
            line.push_span(Span::styled(format!(" {}", row.label.kind), style));
        }
        line
    }

    /// The room goes to the remarks, then to the fields, and then to the `outcome`.
    fn words(&self, row: &Row, outcome: &[Part], line: &mut Line<'static>) {
        let lanes = self.lanes.last().map_or(0, |(name, x)| x + name.width() + 1);
        let (look, start) = (self.look, self.time_width + 3 + lanes);
        let end = if self.clips { self.width } else { usize::MAX };
        let remarks: usize = row.remarks.iter().map(|(text, _)| text.width() + 2).sum();
        let (plain, room) = (look.style(Ink::Text), end.saturating_sub(remarks));
        let _ = row.label.fields.iter().all(|field| append(line, field, plain, room));
        for (remark, ink) in &row.remarks {
            append(line, remark, look.style(*ink), end);
        }

        let column = start + (self.width.saturating_sub(start) / 2).min(MAX_EFFECTS_COLUMN);
        let gap = column.min(end.saturating_sub(width_of(outcome))).saturating_sub(line.width());
        line.push_span(" ".repeat(gap));
        let _ = outcome.iter().all(|(text, ink)| append(line, text, look.style(*ink), end));
    }
}

/// What a step changed, and then what it sent.
fn outcome(row: &Row, is_brief: bool) -> Vec<Part<'_>> {
    let sent = row.sent.iter().map(|it| (if is_brief { &it.brief } else { &it.text }, &it.ink));
    let effects = row.effects.iter().map(|(text, ink)| (text, ink));
    effects.chain(sent).map(|(text, ink)| (text.as_str(), *ink)).collect()
}

fn width_of(parts: &[Part]) -> usize {
    parts.iter().map(|(text, _)| text.width() + 2).sum()
}

fn spans(cells: Cells) -> Vec<Span<'static>> {
    let runs = cells.chunk_by(|one, next| one.1 == next.1);
    runs.map(|run| Span::styled(run.iter().map(|(symbol, _)| symbol).join(""), run[0].1)).collect()
}

/// Appends `text`, or else its first words and an ellipsis, up to the column `end`. Says if it was all.
fn append(line: &mut Line<'static>, text: &str, style: Style, end: usize) -> bool {
    let room = end.saturating_sub(line.width());
    if text.width() + 2 <= room {
        line.push_span(Span::styled(format!("  {text}"), style));
        return true;
    }
    let ends = text.match_indices(' ').map(|(end, _)| &text[..end]);
    // One word of a field is only its name.
    match ends.skip(1).take_while(|start| start.width() + 4 <= room).last() {
        Some(start) => line.push_span(Span::styled(format!("  {start} …"), style)),
        None if room >= 2 => line.push_span(Span::styled(" …", style)),
        None => {}
    }
    false
}
