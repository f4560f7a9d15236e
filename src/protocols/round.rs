//! Rounds of asking and answering, which the commit, multicast and Berkeley protocols share.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use serde::Serialize;

use crate::lanes::{
    Context, Member, Millis, Pid, Protocol, Role, Verdict, View, notation, require,
};
use crate::prefs::Vars;

/// Names one Start of one process. Shown as `P2/1`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Round {
    pub by: Pid,
    pub nth: u64,
}

notation!(Round, |it, f| write!(f, "{}/{}", it.by, it.nth));

impl Round {
    /// Steps `latest` on to the next round of process `by`.
    pub fn advance(latest: &mut Option<Self>, by: Pid) -> Self {
        *latest.insert(Self { by, nth: latest.map_or(1, |round| round.nth + 1) })
    }
}

/// A process's latest round, and whose answers it still lacks.
#[derive(Debug, Default, Serialize)]
pub struct Poll {
    pub round: Option<Round>,
    pub waiting_for: BTreeSet<Pid>,
}

impl Poll {
    /// Begins a fresh round, abandoning an unfinished one and its timer.
    pub fn begin<P: Protocol>(&mut self, ctx: &mut Context<P>, pids: &[i64]) -> Round {
        ctx.cancel_timers();
        self.waiting_for = ctx.listed_or_others(pids);
        Round::advance(&mut self.round, ctx.pid())
    }

    /// Ticks off an answer. Returns false for a late or a repeated one, which must not count.
    pub fn count(&mut self, round: Round, from: Pid) -> bool {
        self.round == Some(round) && self.waiting_for.remove(&from)
    }

    pub fn is_complete(&self) -> bool {
        self.waiting_for.is_empty()
    }

    /// Whether the latest round, if there is one, is the one that has `finished`.
    pub fn verdict(&self, finished: Option<Round>) -> Verdict {
        let Some(round) = self.round.filter(|_| self.round != finished) else { return Ok(()) };
        require!(self.is_complete(), "{} still waits for {:?}", round.by, self.waiting_for);
        Err(format!("{} never finished {round:?}", round.by))
    }

    /// What survives a reboot: the count of rounds, so that no name is used twice.
    pub fn stable(self) -> Self {
        Self { round: self.round, waiting_for: BTreeSet::new() }
    }
}

/// Those who must answer in `round`, as far as they are up and hold `role`.
pub fn asked<'a, P: Protocol>(
    view: &View<'a, P>,
    pids: &'a [i64],
    round: Round,
    role: Role,
) -> impl Iterator<Item = Member<'a, P>> {
    let asked = view.listed_or_others(pids, round.by).filter_map(|pid| view.member(pid));
    asked.filter(move |one| one.is_up && one.roles.has(role))
}

/// `pid` ends `round` as the first did who ended it.
pub fn agree<V: Copy + Debug + PartialEq>(
    firsts: &mut BTreeMap<Round, (Pid, V)>,
    pid: Pid,
    round: Round,
    outcome: V,
) -> Verdict {
    let (other, theirs) = *firsts.entry(round).or_insert((pid, outcome));
    require!(outcome == theirs, "{round:?} is {outcome:?} for {pid}, but {theirs:?} for {other}");
    Ok(())
}

/// The timer that repeats a round's message.
#[derive(Clone, Debug, Serialize)]
pub struct Repeat(pub Round);

pub fn pids(vars: &mut Vars) -> Vec<i64> {
    vars.pids("pids").about("Who must answer; empty means all others")
}

pub fn timeout(vars: &mut Vars) -> Millis {
    vars.millis("timeout", 2500).min(1).about("Local time before sending again")
}
