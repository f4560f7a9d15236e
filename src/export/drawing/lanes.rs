//! The lanes as a drawing, in as many strips as it takes.

use itertools::Itertools;

use super::sheet::Sheet;
use super::signs::Sample;
use super::strip::{Size, Strip};
use crate::diagram::{ENGLISH, Grid, Scene, Sign, Stamps, View};
use crate::export::figure::{Figure, Part};
use crate::export::strips::strips;
use crate::history::{Cursor, History};

/// The size of a scene's cells, which decide how many arrows can be told apart.
const COLUMN: f64 = 10.6;
const ROW: f64 = 8.0;
/// About how many columns the names and margins take.
const MARGINS: usize = 24;

pub fn draw(sheet: &mut Sheet, history: &History, view: &View, figure: &Figure) {
    let (count, columns) = (history.lanes(), (sheet.width / COLUMN) as usize);
    let pitch = 0.34 * sheet.width / count.saturating_sub(1).max(1) as f64;
    let pitch = pitch.clamp(if view.stamps == Stamps::Off { 56.0 } else { 76.0 }, 180.0).round();
    let grid = Grid { columns, lanes: 0..count, pitch: (pitch / ROW) as usize };
    let views = strips(history, view, (columns - MARGINS) as u16);
    sheet.is_crowded |= views.len() > 1;
    if sheet.is_crowded && sheet.is_trial {
        return;
    }
    let scene = |view| Scene::new(history, view, &grid, ENGLISH);
    let mut scenes = views.iter().map(scene).collect_vec();
    let lanes = scenes.iter_mut().flat_map(|scene| &mut scene.lanes);
    lanes.filter_map(|lane| lane.margin.local.as_mut()).for_each(|it| it.insert_str(0, "clock "));

    let size = Size::new(sheet, &scenes, columns as f64, pitch, figure);
    for (scene, view) in scenes.iter().zip(&views) {
        let column = |position| view.window.column(position, columns);
        let revealed = figure.reveal.map_or(f64::INFINITY, |time| {
            let cursor = Cursor { time, records: history.index_at(time + 1) };
            column(View { cursor, ..view.clone() }.now(history))
        });
        // Spaced by order, a picture ends a little after its last event.
        let last = scene.now.clamp(column(view.window.end as f64 - 1.0), size.columns);
        let (stamps, first_lane) = (view.stamps, 0.0);
        let mut strip = Strip { sheet, scene, figure, stamps, size, revealed, last, first_lane };
        strip.shapes();
        strip.words();
    }
    sheet.is_hidden = false;
    if figure.has(Part::Legend) {
        let kinds = scenes.iter().flat_map(|scene| &scene.kinds).unique_by(|(kind, _)| kind);
        // An arrow explains its own ends.
        let is_end = |sign: &Sign| matches!(sign, Sign::Send | Sign::FromAbove | Sign::FromBelow);
        let signs = Scene::signs(&scenes).filter(|sign| !is_end(sign));
        let signs = signs.map(|sign| (sign.meaning(), Sample::Sign(sign)));
        sheet.legend(kinds.map(|(kind, ink)| (&**kind, Sample::Kind(*ink))).chain(signs));
    }
}
