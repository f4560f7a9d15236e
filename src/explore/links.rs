//! Which links are cut, as sets of processes.

use crate::lanes::{Action, Cuts, System};

/// Beyond so many processes there are too many ways to part them.
pub(super) const MAX_PARTED: usize = 12;

/// A set of processes, by index.
pub(super) type Group = u64;

/// The indices in `group`, ascending.
pub(super) fn members(mut group: Group) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (group != 0).then(|| group.trailing_zeros() as usize)?;
        group &= group - 1;
        Some(lowest)
    })
}

pub(super) fn group(indices: impl IntoIterator<Item = usize>) -> Group {
    indices.into_iter().fold(0, |group, index| group | 1 << index)
}

/// How the links stand after some action.
#[derive(Clone)]
pub(super) struct Links {
    pub action: Action,
    pub cuts: Cuts,
    /// For each process, the neighbours that its messages do not reach.
    pub blocked: Vec<Group>,
    /// The same, for a cut in either direction.
    pub down: Vec<Group>,
}

impl Links {
    pub fn whole(system: &System) -> Self {
        let none = vec![0; system.settings.processes];
        Self { action: Action::Heal, cuts: Cuts::default(), blocked: none.clone(), down: none }
    }

    /// After a Partition, Cut or Heal.
    pub fn after(&self, action: Action, system: &System) -> Self {
        let (count, mut cuts) = (system.settings.processes, self.cuts.clone());
        match &action {
            Action::Partition(groups) => {
                let side = |pid| groups.iter().position(|it| it.contains(pid)).unwrap_or(count);
                cuts.partition(system.roster.pids.iter().map(side).collect());
            }
            Action::Cut(from, to) => cuts.cut(system.roster.known(*from), system.roster.known(*to)),
            _ => cuts = Cuts::default(),
        }
        let each = |test: fn(&Cuts, usize, usize) -> bool| {
            let of =
                |own| group(members(neighbours(system, own)).filter(|it| test(&cuts, own, *it)));
            (0..count).map(of).collect()
        };
        Self { blocked: each(Cuts::blocks), down: each(Cuts::is_down), action, cuts }
    }

    /// Each way to part the processes in two, and to cut one link one way.
    pub fn partitions(system: &System) -> impl Iterator<Item = Self> {
        let (count, pid) = (system.settings.processes, |index| system.roster.pid(index));
        let all = group(0..count);
        let parted = (1..1 << (count - 1)).map(move |side: Group| {
            Action::Partition([side, all - side].map(|it| members(it).map(pid).collect()).into())
        });
        let one_way = (0..count).flat_map(move |from| {
            members(neighbours(system, from)).map(move |to| Action::Cut(pid(from), pid(to)))
        });
        parted.chain(one_way).map(|action| Self::whole(system).after(action, system))
    }

    #[inline]
    pub fn blocks(&self, from: usize, to: usize) -> bool {
        self.blocked[from] >> to & 1 == 1
    }
}

pub(super) fn neighbours(system: &System, index: usize) -> Group {
    group((0..system.degree(index)).map(|nth| system.neighbour(index, nth)))
}
