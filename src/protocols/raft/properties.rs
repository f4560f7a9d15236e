//! What Raft promises: the guarantees of the paper's Figure 3, and progress.

use std::collections::BTreeMap;
use std::mem::replace;

use serde::Serialize;

use super::state::{LogEntry, Raft, State, Term};
use crate::lanes::{Faults, Member, Memory, Property, require};

pub(super) fn all() -> Vec<Property<Raft>> {
    vec![
        one_leader_per_term(),
        leader_append_only(),
        log_matching(),
        committed_entries_survive(),
        progress(),
    ]
}

fn one_leader_per_term() -> Property<Raft> {
    let leaders = Memory(BTreeMap::new());
    leaders.always::<Raft>("one leader per term", Faults::all(), |leaders, one, _| {
        if one.state.is_leader() {
            let term = one.state.term;
            let first = *leaders.entry(term).or_insert(one.pid);
            require!(first == one.pid, "{first} and {} both lead term {term}", one.pid);
        }
        Ok(())
    })
}

/// What is remembered of one process.
#[inline(always)]
fn own<'a, T: Default>(all: &'a mut Vec<T>, one: &Member<Raft>) -> &'a mut T {
    if all.len() <= one.index {
        all.resize_with(one.index + 1, T::default);
    }
    &mut all[one.index]
}

/// A process's log, as it was at the last look.
#[derive(Clone, Debug, Default, Serialize)]
struct Seen {
    log: Vec<LogEntry>,
    commit: usize,
    /// Counts down through the committed entries.
    turn: usize,
}

impl Seen {
    /// Looks again, and returns how many entries at the start are unchanged. Of those that were
    /// committed, the last and one in turn are compared, so that a long log costs no more than a short one.
    #[inline(always)]
    fn update(&mut self, State { log, commit, .. }: &State) -> usize {
        let shared = self.log.len().min(log.len());
        let (old, new) = (&self.log[..shared], &log[..shared]);
        let last = replace(&mut self.commit, *commit).min(shared).saturating_sub(1);
        self.turn = self.turn.wrapping_sub(1).min(last);
        let older = Some(self.turn).filter(|slot| old.get(*slot) != new.get(*slot));
        let newer = || (last..shared).find(|slot| old[*slot] != new[*slot]);
        let unchanged = older.or_else(newer).unwrap_or(shared);
        self.log.truncate(unchanged);
        log[unchanged..].iter().for_each(|entry| self.log.push(*entry));
        unchanged
    }
}

fn leader_append_only() -> Property<Raft> {
    Memory(Vec::new()).always::<Raft>("leader append-only", Faults::all(), |leaders, one, _| {
        if one.state.is_leader() {
            let (pid, term, (led_in, seen)) =
                (one.pid, one.state.term, own::<(_, Seen)>(leaders, one));
            let (before, unchanged) = (seen.log.len(), seen.update(one.state));
            require!(
                replace(led_in, term) != term || unchanged == before,
                "{pid}, leader in term {term}, changed or removed its entry {}",
                unchanged + 1
            );
        }
        Ok(())
    })
}

/// Logs that share a position share all up to it. By induction, it is enough that each position
/// always has the same entry, and the same term before it.
fn log_matching() -> Property<Raft> {
    let memory = Memory((BTreeMap::new(), Vec::new()));
    memory.always::<Raft>("log matching", Faults::all(), |(entries, logs), one, _| {
        for slot in own::<Seen>(logs, one).update(one.state)..one.state.log.len() {
            let found = (one.state.log[slot], one.state.position(slot));
            let (first, known) = *entries.entry((slot, found.0.term)).or_insert((one.pid, found));
            let position = one.state.position(slot + 1);
            require!(found == known, "{first} and {} differ up to {position:?}", one.pid);
        }
        Ok(())
    })
}

/// The paper's State Machine Safety and Leader Completeness.
fn committed_entries_survive() -> Property<Raft> {
    // Each committed entry, with the term in which that happened.
    let memory = Memory((Vec::<(LogEntry, Term)>::new(), Vec::new()));
    memory.always::<Raft>("committed entries survive", Faults::all(), |(done, commits), one, _| {
        let State { log, term, commit, .. } = one.state;
        let holds = |slot: usize, (entry, _): (LogEntry, Term), title: &str| {
            let (pid, index) = (one.pid, slot + 1);
            require!(
                log.get(slot) == Some(&entry),
                "{pid}, {title} in term {term}, lacks committed entry {index} ({entry:?})"
            );
            Ok(())
        };
        while done.len() < log.len().min(*commit) {
            done.push((log[done.len()], *term));
        }
        let before = replace(own(commits, one), *commit);
        (before.saturating_sub(1)..done.len().min(*commit))
            .try_for_each(|slot| holds(slot, done[slot], "committing"))?;
        if one.state.is_leader()
            && let Some(slot) = done.iter().rposition(|(_, committed_in)| committed_in <= term)
        {
            holds(slot, done[slot], "leader")?;
        }
        Ok(())
    })
}

/// Judged by the commands: at any one moment, a fast clock may just have started an election.
fn progress() -> Property<Raft> {
    Property::<Raft>::finally("progress", Faults::all(), |view| {
        let most = view.members().map(|one| one.state.commit).max().unwrap_or(0);
        for Member { pid, state: State { commit, answered, submitted, .. }, .. } in view.live() {
            require!(answered == submitted, "{pid}'s command {} is not committed", answered + 1);
            require!(*commit == most, "{pid} has committed {commit} entries of {most}");
        }
        Ok(())
    })
}

#[cfg(test)]
pub fn bugs() -> Vec<crate::protocols::bug::Bug> {
    use crate::lanes::Pid;
    use crate::protocols::bug::Bug;
    vec![
        // A vote is forgotten.
        Bug::new("one leader per term", |_, state: &mut State| state.voted_for = None),
        // A leader overwrites its last entry.
        Bug::new("leader append-only", |_, state: &mut State| {
            if state.is_leader()
                && let Some(last) = state.log.last_mut()
            {
                last.command = None;
            }
        }),
        // A follower stores another entry than it was sent.
        Bug::new("log matching", |_, state: &mut State| {
            if !state.is_leader()
                && let Some(last) = state.log.last_mut()
            {
                last.command = None;
            }
        }),
        // An entry changes long after it was committed.
        Bug::new("log matching", |pid, state: &mut State| {
            if pid == Pid(1) && state.commit > 2 {
                state.log[0].command = None;
            }
        }),
        // A follower loses its log.
        Bug::new("committed entries survive", |_, state: &mut State| {
            if !state.is_leader() && state.commit > 0 {
                state.log.clear();
            }
        }),
    ]
}
