//! What is written at the arrows.

use std::cmp::Reverse;

use itertools::Itertools;

use super::arrow::Arrow;
use super::frame::Frame;
use super::label::Label;
use super::sign::Ink;
use crate::history::whole;
use crate::lanes::Message;
use crate::sort::sorted;

/// Among more messages than this, no label would find a clear spot.
const MAX_LABELS: usize = 400;
const MAX_WIDTH: usize = 120;
/// How many arrows of one message are tried, and how many receivers are named.
const MAX_ARROWS: usize = 6;

/// What to write at one of a message's arrows.
pub struct ArrowLabel {
    /// The first of these that finds room is written: all that it says, or only its kind.
    pub texts: Vec<String>,
    /// Places in the scene's arrows.
    pub arrows: Vec<usize>,
}

impl Frame<'_> {
    /// The current step comes first, then what is in flight, then the rarest kinds.
    pub fn labels(&self, arrows: &[Arrow]) -> Vec<ArrowLabel> {
        let is_named = |place: &usize| {
            arrows[*place].is_current || (self.view.labels && arrows[*place].ink != Ink::Faint)
        };
        let kind = |arrow: &Arrow| self.history.kind_number(arrow.record);
        let counts = arrows.iter().map(kind).counts();
        // The packets of a message share a label, and so do like messages of one step in flight.
        let sharing = |place: &usize| match &arrows[*place] {
            arrow if arrow.end.is_none() => {
                let step = self.history.get(arrow.record).map(|send| send.step);
                (step.ok_or(arrow.record), kind(arrow), arrow.is_current)
            }
            arrow => (Err(arrow.record), None, arrow.is_current),
        };
        let order = |places: &Vec<usize>| {
            let first = &arrows[places[0]];
            let urgency = (!first.is_current, first.is_current == first.end.is_none());
            (urgency, counts[&kind(first)], Reverse(first.record), places[0])
        };
        let groups = (0..arrows.len()).filter(is_named).into_group_map_by(sharing).into_values();
        let groups = groups.map(|places| sorted(places, |at| arrows[*at].length(self) as u64));
        let groups = sorted(groups, order).into_iter().take(MAX_LABELS);
        groups.filter_map(|places| self.label(arrows, places)).collect()
    }

    fn label(&self, arrows: &[Arrow], mut places: Vec<usize>) -> Option<ArrowLabel> {
        let (history, first) = (self.history, &arrows[places[0]]);
        let label_of = |record| history.message_of(record).map(Label::of_message);
        let Label { kind, mut fields } = label_of(first.record)?;
        let records = places.iter().map(|place| arrows[*place].record).unique().take(MAX_ARROWS);
        if records.skip(1).filter_map(label_of).any(|other| other.fields != fields) {
            fields.clear();
        }
        let mut receivers = sorted(places.iter().map(|place| arrows[*place].id.to), |pid| *pid);
        receivers.dedup();
        let is_drawn = history.message_of(first.record).is_some_and(Message::is_drawn);
        let crosses = |other: &Arrow| other.id != first.id && other.crosses(first);
        let is_tangled = || !is_drawn && (first.from.x < 0.0 || arrows.iter().any(crosses));
        // An arrow that is still growing does not show where it will end.
        let names_ends = match first.end {
            None => receivers.len() <= MAX_ARROWS,
            Some(_) => receivers.len() == 1 && self.view.is_live && is_tangled(),
        };
        let head = if names_ends {
            let to = receivers.iter().map(|pid| history.name_of(*pid)).join(",");
            format!("{}→{to} {kind}", history.name_of(first.id.message.from))
        } else {
            kind.clone()
        };
        let full = Label { kind: head.clone(), fields }.to_string();
        let texts = [full, head, kind].into_iter().dedup();
        places.truncate(MAX_ARROWS);
        let texts = texts.filter_map(|text| whole(&text, MAX_WIDTH)).collect();
        Some(ArrowLabel { texts, arrows: places })
    }
}
