//! Which statistics the runs have recorded. A script declares none, so only its runs can tell.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::pick::{Figure, Pick, label, short};
use crate::cli::experiment::NOTHING_RECORDED;
use crate::text::suggestion;

/// Enough names for a message.
const MAX_NAMES: usize = 40;

#[derive(Default)]
pub struct Recorded {
    /// The places of the picks that have had a record.
    found: BTreeSet<usize>,
    /// Some observers, each with a statistic.
    names: BTreeSet<(String, String)>,
}

impl Recorded {
    pub fn note(&mut self, figure: &Figure, picks: &[Pick]) {
        if self.found.len() == picks.len() && !self.names.is_empty() {
            return;
        }
        self.found.extend(picks.iter().positions(|pick| pick.needs(figure)));
        if self.names.len() < MAX_NAMES {
            let Figure { record, reduction } = figure;
            self.names.insert((record.observer.clone(), label(&record.statistic, *reduction)));
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.found.extend(other.found);
        self.names.extend(other.names.into_iter().take(MAX_NAMES.saturating_sub(self.names.len())));
    }

    /// The complaint, if one of `picks` has had no record, or there was none at all.
    pub fn lacks(&self, picks: &[Pick]) -> Option<String> {
        if self.names.is_empty() {
            return Some(NOTHING_RECORDED.into());
        }
        let (_, pick) = picks.iter().enumerate().find(|(place, _)| !self.found.contains(place))?;
        let bare = self.names.iter().map(|(_, statistic)| statistic.clone()).unique();
        let full = self.names.iter().map(|(observer, it)| format!("{}.{it}", short(observer)));
        let hint = match suggestion(&pick.name, bare.clone().chain(full)) {
            _ if self.names.iter().any(|(observer, it)| pick.names(observer, it)) => {
                "; it has no value in that cycle, counting from 0".into()
            }
            near if near.is_empty() => format!("; there are {}", bare.format(", ")),
            near => near,
        };
        Some(format!("no run has recorded `{pick}`{hint}"))
    }
}
