//! The table of states as a drawing, with logs as rows of boxes.

use itertools::Itertools;

use super::shape::{Colour, Outline, Spot, Text};
use super::sheet::{BORDER, Sheet};
use super::signs::{Sample, colour};
use crate::diagram::{Band, Cell, CellKind, Ink, States, Table};
use crate::export::figure::{Figure, Part};
use crate::history::shorten;

/// About the width of a character.
const COLUMN: f64 = 10.0;
const ROW: f64 = 38.0;
const HEADING: f64 = 24.0;
const PADDING: f64 = 9.0;
/// Between two fields.
const GAP: f64 = 10.0;

pub fn draw(sheet: &mut Sheet, states: &States, figure: &Figure) {
    let names = states.rows.iter().map(|row| Text::new(&row.name, colour(row.ink)).bold());
    let left = BORDER + names.clone().map(|name| name.width()).fold(0.0, f64::max) + PADDING;
    let columns = (((sheet.width - left - BORDER) / COLUMN) as usize).max(20);
    let bands = states.bands(columns, None);
    sheet.is_crowded |= bands.len() > 1;
    if sheet.is_crowded && sheet.is_trial {
        return;
    }
    for band in &bands {
        let has_groups = band.iter().any(|block| !block.group.is_empty());
        let top = sheet.bottom + if has_groups { 2.0 * HEADING } else { HEADING } + 8.0;
        for (place, name) in names.clone().enumerate() {
            sheet.write(name.level_with((BORDER, top + (place as f64 + 0.5) * ROW), 0.0));
        }
        let right = blocks(sheet, band, (left, top), columns);
        sheet.line((BORDER, top - 3.0), (right, top - 3.0), Colour::Black.pen(1.2));
        sheet.right = sheet.right.max(right);
        sheet.bottom = top + states.rows.len() as f64 * ROW + 8.0;
    }

    if figure.has(Part::Legend) {
        let differs = |cell: &Cell| cell.kind == CellKind::Filled && cell.ink == Ink::Warning;
        let odd = Sample::Other(|sheet, from, to| filled(sheet, swatch(from, to), Colour::Amber));
        let new = Sample::Other(|sheet, from, to| changed(sheet, swatch(from, to)));
        let odd = Table::has(&bands, differs).then_some(("differs from most", odd));
        let new = Table::has(&bands, |cell| cell.is_changed).then_some(("just changed", new));
        sheet.legend(odd.into_iter().chain(new));
    }
}

/// Draws the headings above `top` and the cells below. Returns where they end on the right.
fn blocks(sheet: &mut Sheet, band: &Band, (mut x, top): Spot, max_columns: usize) -> f64 {
    let short = |text: &str| shorten(text, max_columns - 2);
    for (group, blocks) in &band.iter().chunk_by(|block| short(&block.group)) {
        let start = x;
        for block in blocks {
            let heading = short(&block.heading);
            let end = x + write_heading(sheet, &heading, (x, top - 12.0));
            for column in &block.columns {
                let texts = column.cells.iter().map(|cell| short(&cell.text)).collect_vec();
                let index = short(&column.heading);
                let widths =
                    texts.iter().chain([&index]).map(|it| Text::new(it, Colour::Black).width());
                let width = widths.fold(0.0, f64::max) + 2.0 * PADDING;
                if !index.is_empty() {
                    let middle = (x + width / 2.0, top - 12.0);
                    sheet.write(Text::new(&index, Colour::Grey).at(middle, 0.5));
                }
                for (place, (cell, text)) in column.cells.iter().zip(&texts).enumerate() {
                    let y = top + place as f64 * ROW;
                    let corners = ((x, y + 4.0), (x + width, y + ROW - 4.0));
                    draw_cell(sheet, cell, text, corners, !index.is_empty());
                }
                x += width;
            }
            x = x.max(end) + GAP;
        }
        let width = write_heading(sheet, &group, (start, top - 12.0 - HEADING));
        x = x.max(start + width);
        if !group.is_empty() {
            let y = top - 17.0 - HEADING;
            sheet.line((start + width - 4.0, y), (x - GAP, y), Colour::Pale.pen(1.0));
        }
    }
    x
}

/// Returns the room that it takes.
fn write_heading(sheet: &mut Sheet, heading: &str, (x, y): Spot) -> f64 {
    let text = Text::new(heading, Colour::Black).bold();
    if !heading.is_empty() {
        sheet.write(text.at((x + PADDING, y), 0.0));
    }
    text.width() + 2.0 * PADDING
}

fn draw_cell(sheet: &mut Sheet, cell: &Cell, text: &str, corners: (Spot, Spot), is_item: bool) {
    let own = if cell.ink == Ink::Faint { Colour::Grey } else { colour(cell.ink) };
    let ((left, top), (right, bottom)) = corners;
    let is_filled = cell.kind == CellKind::Filled;
    if is_filled {
        filled(sheet, corners, own);
    }
    if cell.is_changed {
        changed(sheet, corners);
    }
    let (x, anchor) = if is_item { (left.midpoint(right), 0.5) } else { (left + PADDING, 0.0) };
    let text = Text::new(text, if is_filled { Colour::Black } else { own });
    if !text.content.is_empty() {
        sheet.write(text.level_with((x, top.midpoint(bottom)), anchor));
    }
}

fn filled(sheet: &mut Sheet, (from, to): (Spot, Spot), colour: Colour) {
    // The odd ones are darker, so that they stand out in grey print too.
    let opacity = if colour == Colour::Amber { 0.45 } else { 0.14 };
    sheet.draw(Outline::Box(from, to, 0.0).filled(colour, opacity).edged(Colour::Grey.pen(1.0)));
}

fn changed(sheet: &mut Sheet, ((left, top), (right, bottom)): (Spot, Spot)) {
    let inside = Outline::Box((left + 1.0, top), (right - 1.0, bottom), 0.0);
    sheet.draw(inside.stroked(Colour::Black.pen(3.0)));
}

fn swatch(from: Spot, to: Spot) -> (Spot, Spot) {
    ((from.0 + 6.0, from.1 - 9.0), (to.0, to.1 + 9.0))
}
