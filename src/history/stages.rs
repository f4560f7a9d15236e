//! The changes of each lane and of the network.

use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use unicode_width::UnicodeWidthStr;

use super::note::{Moment, NO_LANE, Note};
use super::words::{Numbering, first_word, whole};
use crate::lanes::{Action, Clock, Clocks, Life, Pid, Record, Setup, Time, Vector, What};

/// In columns.
const MAX_SPLIT_TEXT: usize = 100;

/// A time in which a lane's life, status and clock rate stay the same.
#[derive(Clone)]
pub struct Stage {
    pub since: Moment,
    /// When its life or status last changed, which a change of its clock does not renew.
    pub status_since: Time,
    pub(super) clock: Clock,
    pub life: Life,
    pub is_frozen: bool,
    /// Whether its clock has ever differed from global time.
    pub has_drifted: bool,
    pub status: Option<Rc<str>>,
    /// The columns of its longest status so far.
    pub widest_status: usize,
    /// The same for all statuses that begin with the same word.
    pub tint: u8,
}

/// A partition or a cut, for as long as it lasts.
pub struct Split {
    pub since: Moment,
    pub until: Option<Moment>,
    /// The named processes, ascending, each with its group.
    groups: Vec<(Pid, u32)>,
    /// In place of groups, a sender and the one receiver that it no longer reaches.
    pub link: Option<(Pid, Pid)>,
    /// Its action in words, unless those are too many.
    pub text: Option<String>,
}

impl Split {
    pub fn blocks(&self, from: Pid, to: Pid) -> bool {
        self.link == Some((from, to)) || self.parts(from, to)
    }

    pub fn parts(&self, one: Pid, other: Pid) -> bool {
        let group = |pid| {
            let place = self.groups.binary_search_by_key(&pid, |(pid, _)| *pid);
            place.ok().map(|place| self.groups[place].1)
        };
        group(one) != group(other)
    }
}

#[derive(Default)]
pub struct Stages {
    /// Each lane's changes, from the last that is forgotten.
    stages: FxHashMap<u32, VecDeque<Stage>>,
    /// Each lane's logical clocks at its last forgotten record.
    pub forgotten: Vec<(u64, Option<Vector>)>,
    splits: VecDeque<Split>,
    all_join: bool,
    joiners: FxHashSet<Pid>,
    tints: Numbering,
}

impl Stages {
    pub fn new(setup: &Setup) -> Self {
        let mut stages = Self::default();
        stages.find_joiners(setup);
        stages
    }

    /// Notes which processes are absent at the start.
    pub fn find_joiners(&mut self, setup: &Setup) {
        let joins = setup.scenario().events.iter().filter(|event| event.action == Action::Join);
        self.all_join = joins.clone().any(|event| event.on.is_empty());
        self.joiners = joins.flat_map(|event| event.on.iter().copied()).collect();
    }

    pub fn note(&mut self, setup: &Setup, index: u64, note: Note, record: &Record) {
        let since = Moment { records: index + 1, time: record.time, slot: note.slot };
        let Some(clocks) = &record.clocks else { return self.note_network(since, &record.what) };
        let life = match &record.what {
            What::Act(action) => match **action {
                Action::Crash => Some(Life::Crashed),
                Action::Recover | Action::Reboot | Action::Join => Some(Life::Up),
                Action::Leave => Some(Life::Left),
                Action::Freeze(_) => None,
                _ => return,
            },
            What::Status | What::Clock { .. } | What::Thaw => None,
            _ => return,
        };
        let mut stage = self.stage(setup, note.lane as usize, index);
        if let What::Clock { was, variance } = record.what {
            // Setting a clock drops its fraction of a millisecond; changing its rate does not.
            if clocks.local != was || variance == stage.clock.variance() {
                stage.clock.set(record.time, clocks.local);
            }
            stage.clock.set_variance(record.time, variance);
            stage.has_drifted = true;
        }
        if matches!(record.what, What::Act(_) | What::Thaw) {
            stage.is_frozen = life.is_none() && !matches!(record.what, What::Thaw);
        }
        stage.widest_status =
            stage.widest_status.max(clocks.status.as_deref().map_or(0, str::width));
        if !matches!(record.what, What::Clock { .. }) {
            stage.status_since = record.time;
        }
        let status = clocks.status.clone();
        let tint = status.as_ref().map_or(0, |text| self.tints.number(index, first_word(text)));
        let stage = Stage { since, life: life.unwrap_or(stage.life), status, tint, ..stage };
        self.stages.entry(note.lane).or_insert_with(|| VecDeque::with_capacity(1)).push_back(stage);
    }

    fn note_network(&mut self, now: Moment, what: &What) {
        let action = match what {
            What::Act(action) => action,
            What::Calm => &Action::Heal,
            _ => return,
        };
        let (mut groups, mut link) = (Vec::new(), None);
        match action {
            Action::Partition(sides) => {
                for (pids, group) in sides.iter().zip(0..) {
                    groups.extend(pids.iter().map(|pid| (*pid, group)));
                }
                groups.sort_unstable();
            }
            Action::Cut(from, to) => link = Some((*from, *to)),
            Action::Heal => {
                let open = self.splits.iter_mut().rev().take_while(|split| split.until.is_none());
                return open.for_each(|split| split.until = Some(now));
            }
            _ => return,
        }
        let text = whole(&action.to_string().split_whitespace().join(" "), MAX_SPLIT_TEXT);
        self.splits.push_back(Split { since: now, until: None, groups, link, text });
    }

    pub fn forget(&mut self, setup: &Setup, index: u64, note: Note, clocks: Option<Clocks>) {
        let is_past = |moment: Moment| moment.records <= index + 1;
        if note.lane == NO_LANE {
            while self.splits.front().is_some_and(|split| split.until.is_some_and(is_past)) {
                self.splits.pop_front();
            }
        }
        let Some(clocks) = clocks else { return };
        self.forgotten.resize(setup.pids().len(), (0, None));
        self.forgotten[note.lane as usize] = (clocks.lamport, clocks.vector);
        if let Some(stages) = self.stages.get_mut(&note.lane)
            && stages.get(1).is_some_and(|next| is_past(next.since))
        {
            stages.pop_front();
            // Of a million lanes, most keep only their last.
            if stages.len() == 1 {
                stages.shrink_to_fit();
            }
        }
    }

    /// Takes back all but the first so many `records`.
    pub fn truncate(&mut self, records: u64) {
        for stages in self.stages.values_mut() {
            stages.retain(|stage| stage.since.records <= records);
        }
        self.splits.retain_mut(|split| {
            split.until.take_if(|until| until.records > records);
            split.since.records <= records
        });
        self.tints.truncate(records);
    }

    /// The stage that a lane is in once so many `records` have happened.
    pub fn stage(&self, setup: &Setup, lane: usize, records: u64) -> Stage {
        let latest = self.stages.get(&(lane as u32)).and_then(|stages| {
            let begun = stages.partition_point(|stage| stage.since.records <= records);
            stages.get(begun.checked_sub(1)?)
        });
        latest.cloned().unwrap_or_else(|| {
            let settings = setup.process_settings(lane);
            let joins = self.all_join || self.joiners.contains(&setup.pids()[lane]);
            Stage {
                since: Moment::default(),
                status_since: Time(0),
                clock: Clock::new(settings.first_local_time, settings.variance),
                life: if joins { Life::Absent } else { Life::Up },
                is_frozen: false,
                has_drifted: settings.variance != 0.0 || settings.first_local_time.0 != 0,
                status: None,
                widest_status: 0,
                tint: 0,
            }
        })
    }

    /// The stages that a lane enters by the records `indices`. Of more than `most`, every nth.
    pub fn changes(&self, lane: usize, indices: Range<u64>, most: usize) -> Vec<&Stage> {
        let Some(stages) = self.stages.get(&(lane as u32)) else { return Vec::new() };
        let rank = |records| stages.partition_point(|stage| stage.since.records <= records);
        let places = rank(indices.start)..rank(indices.end);
        // A power of two, so that the choice stays the same from frame to frame.
        let stride = places.len().div_ceil(most.max(1)).next_power_of_two();
        let last =
            places.clone().next_back().filter(|last| !(last - places.start).is_multiple_of(stride));
        places.step_by(stride).chain(last).map(|place| &stages[place]).collect()
    }

    /// At most about `most` of the partitions that stand during the records `indices`.
    pub fn splits(&self, indices: Range<u64>, most: usize) -> impl Iterator<Item = &Split> {
        let is_over = |split: &Split| split.until.is_some_and(|end| end.records <= indices.start);
        let first = self.splits.partition_point(is_over);
        let end = self.splits.partition_point(|split| split.since.records <= indices.end);
        let stride = (first..end).len().div_ceil(most.max(1)).next_power_of_two();
        (first..end).step_by(stride).map(|place| &self.splits[place])
    }
}
