//! The table of states, as lines of text.

use std::borrow::Cow;

use itertools::Itertools;
use ratatui::style::Modifier;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::look::Look;
use crate::diagram::sign::Ink;
use crate::diagram::states::{Band, Block, Cell, CellKind, Row};

pub struct Table<'a> {
    pub rows: &'a [Row],
    pub look: &'a Look,
    pub selected: Option<usize>,
}

impl Table<'_> {
    /// The columns that `names` take, before the first field.
    pub fn margin(names: impl Iterator<Item = impl AsRef<str>>) -> usize {
        names.map(|name| name.as_ref().width()).max().unwrap_or(0) + 2
    }

    /// One or two lines of headings, and a line for each row.
    pub fn lines<'a>(&self, band: &'a Band) -> Vec<Line<'a>> {
        let margin = Self::margin(self.rows.iter().map(|row| &row.name));
        let blank = || Line::from(" ".repeat(margin));
        let (mut groups, mut headings) = (blank(), blank());
        let mut rows = self.rows.iter().map(|row| self.name(row, margin)).collect_vec();
        let mut end = margin;
        for (place, block) in band.iter().enumerate() {
            let before = place.checked_sub(1).map(|before| &band[before]);
            // An export can have a million rows, so those are not measured.
            let mut spare = block.width(before);
            end += spare;
            if block.has_rule(before) {
                spare -= 1;
                let rule = self.look.pick('│', '|').to_string();
                for line in rows.iter_mut().chain([&mut headings]) {
                    line.push_span(Span::styled(rule.clone(), self.look.style(Ink::Faint)));
                }
                groups.extend((!block.continues(before)).then(|| Span::raw(" ")));
            }
            self.add_group(&mut groups, block, before, end);
            if !block.heading.is_empty() {
                headings.push_span(Span::styled(format!(" {}", block.heading), Modifier::BOLD));
            }
            for column in &block.columns {
                let width = column.width;
                spare -= width + 2;
                if block.heading.is_empty() {
                    headings.push_span(padded(&format!(" {}", column.heading), width + 2));
                }
                for (line, cell) in rows.iter_mut().zip(&column.cells) {
                    line.extend(self.cell(cell, width));
                }
            }
            rows.iter_mut().for_each(|line| line.push_span(spaces(spare)));
            for line in [&mut groups, &mut headings] {
                line.push_span(" ".repeat(end.saturating_sub(line.width())));
            }
        }
        let has_groups = band.iter().any(|block| !block.group.is_empty());
        has_groups.then_some(groups).into_iter().chain([headings]).chain(rows).collect()
    }

    /// Whether any of `bands` has a cell that `is_such`.
    pub fn has(bands: &[Band], is_such: impl Fn(&Cell) -> bool) -> bool {
        let columns = bands.iter().flatten().flat_map(|block| &block.columns);
        columns.flat_map(|column| &column.cells).any(is_such)
    }

    fn name(&self, row: &Row, margin: usize) -> Line<'static> {
        let mark = if row.has_acted { self.look.pick('▶', '>') } else { ' ' };
        let is_selected = self.selected == Some(row.lane);
        let style = self.look.style(row.ink).bold();
        let name =
            Span::styled(row.name.clone(), if is_selected { style.reversed() } else { style });
        let padding = spaces(margin - 1 - name.width());
        Line::from(vec![mark.to_string().into(), name, padding.into()])
    }

    /// The name of a group, with a rule that goes on to the column `end`.
    fn add_group(&self, line: &mut Line, block: &Block, before: Option<&Block>, end: usize) {
        if block.group.is_empty() {
            return;
        }
        if block.continues(before) {
            line.spans.pop_if(|span| span.content == " ");
        } else {
            line.push_span(Span::styled(format!(" {} ", block.group), Modifier::BOLD));
        }
        let rule =
            self.look.pick('─', '-').to_string().repeat(end.saturating_sub(line.width() + 1));
        line.push_span(Span::styled(rule, self.look.style(Ink::Faint)));
    }

    /// Brackets mark a change, and a dot shows that an item is missing.
    fn cell<'a>(&self, cell: &'a Cell, width: usize) -> [Span<'a>; 3] {
        let style = self.look.style(cell.ink);
        let text = match cell.kind {
            _ if cell.is_changed => {
                Span::styled(format!("[{}]", cell.text), self.look.filled(cell.ink))
            }
            CellKind::Filled if cell.ink == Ink::Warning && !self.look.colour => {
                Span::styled(&cell.text, style.underlined())
            }
            CellKind::Filled => Span::styled(padded(&cell.text, width), self.look.filled(cell.ink)),
            CellKind::Bold => Span::styled(&cell.text, style.bold()),
            CellKind::Gap => {
                Span::styled(self.look.pick('·', '.').to_string(), self.look.style(Ink::Faint))
            }
            _ => Span::styled(&cell.text, style),
        };
        let before = usize::from(!cell.is_changed);
        let after = (width + 2).saturating_sub(before + text.width());
        [spaces(before).into(), text, spaces(after).into()]
    }
}

/// Without allocating, unless they are many.
fn spaces(count: usize) -> Cow<'static, str> {
    const SOME: &str = "                                ";
    SOME.get(..count).map_or_else(|| " ".repeat(count).into(), Cow::Borrowed)
}

fn padded(text: &str, width: usize) -> String {
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}
