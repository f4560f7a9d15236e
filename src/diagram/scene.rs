//! All that a picture of the lanes holds: what is drawn, in which colour, and with which words.

use std::cmp::Reverse;
use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use strum::VariantArray;

use super::arrow::{Arrow, Point};
use super::arrow_label::ArrowLabel;
use super::frame::{Frame, Grid, RECORDS_PER_COLUMN};
use super::lane::{Lane, Mark, Stroke};
use super::sign::{Ink, Sign, Word, Words};
use super::view::View;
use crate::history::{History, Track, shorten, whole};
use crate::lanes::{Action, What};
use crate::sort::sorted;

const MAX_BANNER: usize = 60;

pub struct Scene {
    pub lanes: Vec<Lane>,
    /// From back to front.
    pub arrows: Vec<Arrow>,
    /// By importance, as are the banners, since the first text in a place keeps it.
    pub labels: Vec<ArrowLabel>,
    pub banners: Vec<Banner>,
    pub barriers: Vec<Barrier>,
    /// The pieces of the lines through cuts, each from one lane down to the next.
    pub cuts: Vec<[Point; 2]>,
    pub ticks: Vec<(f64, String)>,
    /// Whether each tick is the start of a round.
    pub has_rounds: bool,
    pub now: f64,
    /// The kinds of message in the picture, with their colours.
    pub kinds: Vec<(String, Ink)>,
    /// What the picture leaves out.
    pub notes: Vec<String>,
    most_ahead: usize,
}

/// Something that concerns every lane.
pub struct Banner {
    pub x: f64,
    /// As for a label.
    pub texts: Vec<String>,
    pub ink: Ink,
    pub weight: Weight,
}

/// The line across the lanes under a banner.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    None,
    Dashed,
    Heavy,
}

/// A partition or a one-way cut between the lane `above` and the next.
pub struct Barrier {
    pub x: Range<f64>,
    pub above: usize,
    pub sign: Sign,
}

impl Scene {
    pub fn new(history: &History, view: &View, grid: &Grid, words: Words) -> Self {
        let frame = Frame::new(history, view, grid, words);
        let traffic = frame.traffic();
        let mut ends = frame.ends(&traffic.arrows, traffic.marks);
        let lane = |lane| frame.lane(lane, ends.remove(&lane).into_iter().flatten());
        let has_kinds = frame.cone.is_none() && !history.plan.is_figure;
        let coloured = traffic.arrows.iter().filter(|arrow| has_kinds && arrow.ink != Ink::Faint);
        let drawn = coloured.filter_map(|arrow| history.kind_number(arrow.record)).collect_vec();
        let is_drawn = |(name, kind): &(&str, u8)| drawn.contains(kind) && !name.is_empty();
        let kinds = history.kinds().zip(0..).filter(is_drawn);
        let kinds = kinds.map(|(name, kind)| (name.to_owned(), view.kind_ink(history, kind)));
        let [first, last] = [grid.lanes.start, grid.lanes.end - 1].map(|it| history.pid_at(it));
        let notes = [
            traffic.sample.map(|share| match (share * 100.0) as u32 {
                0 => format!("<1% {}", words(Word::Drawn)),
                percent => format!("{percent}% {}", words(Word::Drawn)),
            }),
            (grid.lanes.len() < history.lanes())
                .then(|| format!("{first}-{last} / {}", history.lanes())),
            (frame.kept > 0.0)
                .then(|| format!("{} < {}", words(Word::Forgotten), history.kept_since())),
            frame.earlier_cuts(),
        ];
        let mut lanes = frame.lanes().map(lane).collect_vec();
        Self {
            cuts: join_cuts(&mut lanes),
            lanes,
            labels: frame.labels(&traffic.arrows),
            arrows: traffic.arrows,
            banners: frame.banners(),
            barriers: frame.barriers(),
            ticks: frame.ticks(),
            has_rounds: frame.has_rounds(),
            now: frame.now,
            kinds: kinds.collect(),
            notes: notes.into_iter().flatten().collect(),
            most_ahead: if view.is_live { grid.lanes.len() * grid.pitch * 2 / 3 } else { 0 },
        }
    }

    /// The arrows in flight whose way ahead is drawn, on a screen. Too many would be a mesh.
    pub fn ahead(&self) -> impl Iterator<Item = &Arrow> {
        let is_ahead = |arrow: &&Arrow| {
            arrow.end.is_none() && arrow.ink != Ink::Faint && arrow.aim.x > self.now
        };
        let is_clear = self.arrows.iter().filter(is_ahead).count() <= self.most_ahead;
        self.arrows.iter().filter(move |arrow| is_clear && is_ahead(arrow))
    }

    /// The shapes in a picture of these `scenes`, for its legend.
    pub fn signs(scenes: &[Self]) -> impl Iterator<Item = Sign> {
        Sign::VARIANTS.iter().copied().filter(|sign| scenes.iter().any(|scene| scene.has(*sign)))
    }

    pub fn has(&self, sign: Sign) -> bool {
        let is_on = |lane: &Lane| {
            lane.marks.iter().any(|mark| mark.sign == sign)
                || lane.lines.iter().any(|line| line.stroke == Stroke::Sign(sign))
        };
        self.lanes.iter().any(is_on)
            || self.arrows.iter().any(|arrow| arrow.tip == Some(sign))
            || self.barriers.iter().any(|barrier| barrier.sign == sign)
    }
}

impl Frame<'_> {
    /// The marks at the ends of the arrows, by lane. They recede with their arrows.
    fn ends(&self, arrows: &[Arrow], marks: Vec<(u64, Sign)>) -> FxHashMap<usize, Vec<Mark>> {
        let records = |arrow: &Arrow| [Some(arrow.record), arrow.end].into_iter().flatten();
        let is_faint: FxHashMap<_, _> = arrows
            .iter()
            .flat_map(|arrow| records(arrow).map(|record| (record, arrow.ink == Ink::Faint)))
            .collect();
        let mut ends = FxHashMap::<_, Vec<_>>::default();
        for (record, sign) in marks.into_iter().filter(|(record, _)| self.indices.contains(record))
        {
            let mut mark = self.mark(record, sign);
            if is_faint.get(&record) == Some(&true) && sign != Sign::Lost && self.cone.is_none() {
                mark.ink = Ink::Faint;
            }
            if let Some(lane) = self.history.lane_of(record) {
                ends.entry(lane).or_default().push(mark);
            }
        }
        ends
    }

    fn banners(&self) -> Vec<Banner> {
        // What is judged at the very end of a run lies on the right edge.
        let shared =
            self.history.list(Track::Shared).within(self.view.records_in_sight(self.history));
        let banner = |record| {
            let is_selected = self.view.record == Some(record);
            let (ink, weight, text) = headline(&self.history.records[record].what, is_selected)?;
            let ink = if is_selected && ink == Ink::Text { Ink::Selected } else { ink };
            let word = text.split(' ').next().map(str::to_owned);
            let text = whole(&text.split_whitespace().join(" "), MAX_BANNER);
            let texts = text.into_iter().chain(word).collect();
            Some(Banner { x: self.x_of(record), texts, ink, weight })
        };
        let banners = shared.firsts(&self.edges, RECORDS_PER_COLUMN).filter_map(banner);
        sorted(banners.coalesce(Banner::join), |banner| {
            (banner.ink != Ink::Selected, Reverse(banner.weight))
        })
    }

    fn barriers(&self) -> Vec<Barrier> {
        let pids = self.grid.lanes.clone().map(|place| self.history.pid_at(place)).collect_vec();
        let mut barriers = Vec::new();
        for split in self.history.stages.splits(self.indices.clone(), self.grid.columns) {
            let until = split.until.filter(|until| until.records <= self.cursor.records);
            let end = until.map_or(self.now, |until| self.x_at(until));
            let x = self.x_at(split.since).max(0.0)..end.min(self.grid.columns as f64);
            let sign = if split.link.is_some() { Sign::Cut } else { Sign::Partition };
            let pairs = pids.iter().copied().tuple_windows();
            let parted = pairs.positions(|(a, b)| split.blocks(a, b) || split.blocks(b, a));
            barriers.extend(parted.map(|above| Barrier { x: x.clone(), above, sign }));
        }
        barriers.retain(|barrier| !barrier.x.is_empty());
        barriers
    }

    /// Names the one-way cuts that still stand, and whose flags are out of sight.
    fn earlier_cuts(&self) -> Option<String> {
        let (history, start) = (self.history, self.indices.start);
        let standing = history.stages.splits(start..start, self.grid.columns);
        let standing =
            standing.filter(|it| it.until.is_none_or(|end| end.records > self.indices.end));
        let links = standing.filter_map(|split| split.link);
        let mut links =
            links.map(|ends| <[_; 2]>::from(ends).map(|pid| history.name_of(pid)).join(" to "));
        let links = Some(links.join(", ")).filter(|links| !links.is_empty())?;
        Some(shorten(format_args!("cut {links}"), MAX_BANNER))
    }
}

/// Joins the marks of neighbouring lanes that are on one cut, and leaves a name only to the first.
fn join_cuts(lanes: &mut [Lane]) -> Vec<[Point; 2]> {
    let mut pieces = Vec::new();
    for place in (1..lanes.len()).rev() {
        let (above, below) = lanes.split_at_mut(place);
        for lower in below[0].marks.iter_mut().filter(|mark| mark.cut.is_some()) {
            for upper in above[place - 1].marks.iter().filter(|mark| mark.cut == lower.cut) {
                let y = place as f64;
                pieces.push([Point { x: upper.x, y: y - 1.0 }, Point { x: lower.x, y }]);
                lower.name.take_if(|name| Some(&*name) == upper.name.as_ref());
            }
        }
    }
    pieces
}

impl Banner {
    /// Of two at one moment, only one would find room.
    fn join(mut self, next: Self) -> Result<Self, (Self, Self)> {
        if (self.x, self.ink, self.weight) != (next.x, next.ink, next.weight) {
            return Err((self, next));
        }
        let both = self.texts.first().into_iter().chain(next.texts.first()).join(", ");
        self.texts.splice(..0, whole(&both, MAX_BANNER));
        Ok(self)
    }
}

fn headline(what: &What, is_selected: bool) -> Option<(Ink, Weight, String)> {
    Some(match what {
        What::Calm => (Ink::Mended, Weight::Dashed, "calm".to_owned()),
        What::Violation(broken) => {
            (Ink::Lost, Weight::Heavy, format!("VIOLATED {}", broken.property))
        }
        What::Act(action) => match **action {
            Action::Partition(_) | Action::Cut(..) => {
                (Ink::Lost, Weight::Dashed, action.to_string())
            }
            Action::Heal => (Ink::Mended, Weight::Dashed, action.to_string()),
            // The arrow shows these.
            Action::Drop { .. } | Action::Delay { .. } if !is_selected => return None,
            _ => (Ink::Text, Weight::None, action.to_string()),
        },
        _ => return None,
    })
}
