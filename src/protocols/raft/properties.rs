//! What Raft promises: the guarantees of the paper's Figure 3, and progress.

use std::collections::BTreeMap;

use super::{LogEntry, Raft, State, Term};
use crate::lanes::{Faults, Member, Pid, Property, require};
use crate::protocols::group::majority;

pub(super) fn all() -> Vec<Property<Raft>> {
    vec![one_leader_per_term(), log_matching(), committed_entries_survive(), progress()]
}

fn one_leader_per_term() -> Property<Raft> {
    let mut leaders = BTreeMap::new();
    Property::<Raft>::always("one leader per term", Faults::all(), move |one, _| {
        if one.state.is_leader() {
            let term = one.state.term;
            let first = *leaders.entry(term).or_insert(one.pid);
            require!(first == one.pid, "{first} and {} both lead term {term}", one.pid);
        }
        Ok(())
    })
}

/// Logs that share a position share all up to it. By induction, it is enough that each position
/// always has the same entry, and the same term before it.
fn log_matching() -> Property<Raft> {
    let mut seen = BTreeMap::new();
    let mut checked = BTreeMap::<Pid, Vec<LogEntry>>::new();
    Property::<Raft>::always("log matching", Faults::all(), move |one, _| {
        let (log, checked) = (&one.state.log, checked.entry(one.pid).or_default());
        // A log changes only at its end.
        while checked.last().is_some_and(|last| log.get(checked.len() - 1) != Some(last)) {
            checked.pop();
        }
        for (slot, entry) in log.iter().enumerate().skip(checked.len()) {
            let found = (*entry, one.state.position(slot));
            let (first, known) = *seen.entry((slot, entry.term)).or_insert((one.pid, found));
            let position = one.state.position(slot + 1);
            require!(found == known, "{first} and {} differ up to {position:?}", one.pid);
            checked.push(*entry);
        }
        Ok(())
    })
}

/// The paper's State Machine Safety and Leader Completeness.
fn committed_entries_survive() -> Property<Raft> {
    // Each entry, with the term in which it was committed.
    let mut committed: Vec<(LogEntry, Term)> = Vec::new();
    let mut checked = BTreeMap::new();
    Property::<Raft>::always("committed entries survive", Faults::all(), move |one, _| {
        let State { log, term, commit, .. } = one.state;
        let holds = |slot: usize, (entry, _): (LogEntry, Term), title: &str| {
            let (pid, index) = (one.pid, slot + 1);
            require!(
                log.get(slot) == Some(&entry),
                "{pid}, {title} in term {term}, lacks committed entry {index} ({entry:?})"
            );
            Ok(())
        };
        let before = checked.insert(one.pid, *commit).unwrap_or(0);
        committed.extend(log.iter().take(*commit).skip(committed.len()).map(|it| (*it, *term)));
        for (slot, entry) in committed.iter().enumerate().take(*commit).skip(before.max(1) - 1) {
            holds(slot, *entry, "committing")?;
        }
        match committed.iter().rposition(|(_, committed_in)| committed_in <= term) {
            Some(slot) if one.state.is_leader() => holds(slot, committed[slot], "leader"),
            _ => Ok(()),
        }
    })
}

/// Judged by the commands: at any one moment, a fast clock may just have started an election.
fn progress() -> Property<Raft> {
    Property::<Raft>::finally("progress", Faults::all(), |view| {
        if view.live().count() < majority(view.pids().len()) {
            return Ok(());
        }
        let most = view.members().map(|one| one.state.commit).max().unwrap_or(0);
        for Member { pid, state: State { commit, answered, submitted, .. }, .. } in view.live() {
            require!(answered == submitted, "{pid}'s command {} is not committed", answered + 1);
            require!(*commit == most, "{pid} has committed {commit} entries of {most}");
        }
        Ok(())
    })
}
