//! What algorithms of several kinds promise, and what their tests share.

use std::fmt::Debug;
use std::mem::replace;
use std::ops::Range;

use serde::Serialize;

use super::faults::AT_LEAST_ONCE;
use crate::lanes::{Faults, Member, Memory, Property, Protocol, View, require};

/// No two processes choose differently, even if one of them has crashed since.
pub fn agreement<P: Protocol, V: Copy + Debug + PartialEq + Serialize + 'static>(
    name: &'static str,
    faults: Faults,
    choice: fn(&P::State) -> Option<V>,
) -> Property<P> {
    Memory(None).always(name, faults, move |first, one, _| {
        let Some(own) = choice(one.state) else { return Ok(()) };
        let (pid, theirs) = *first.get_or_insert((one.pid, own));
        require!(own == theirs, "{pid} chose {theirs:?}, but {} chose {own:?}", one.pid);
        Ok(())
    })
}

/// The condition `holds` for no two processes at once. `both` is what a violation says of them.
pub fn at_most_one<P: Protocol>(
    name: &'static str,
    faults: Faults,
    both: &'static str,
    holds: impl Fn(&Member<P>) -> bool + Clone + 'static,
) -> Property<P> {
    Memory(None).always(name, faults, move |latest, one, view| {
        if holds(one)
            && let Some(earlier) = latest.replace(one.pid).filter(|pid| *pid != one.pid)
        {
            let still_holds = view.member(earlier).is_some_and(|other| holds(&other));
            require!(!still_holds, "{earlier} and {} {both}", one.pid);
        }
        Ok(())
    })
}

/// Every live process has `delivered` as many posts as all have `posted`.
pub fn all_delivered<P: Protocol>(
    posted: fn(Member<P>) -> usize,
    delivered: fn(&P::State) -> usize,
) -> Property<P> {
    Property::finally("all delivered", AT_LEAST_ONCE, move |view| {
        let posts: usize = view.members().map(posted).sum();
        for Member { pid, state, .. } in view.live() {
            let count = delivered(state);
            require!(count == posts, "{pid} has delivered {count} of {posts} posts");
        }
        Ok(())
    })
}

/// How much a property has seen of a list that grows in each process, so that it tests nothing twice.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Seen(Vec<usize>);

impl Seen {
    /// The places in the list of `one` that are new, now that it has this `length`.
    pub fn advance<P: Protocol>(
        &mut self,
        one: &Member<P>,
        view: &View<P>,
        length: usize,
    ) -> Range<usize> {
        self.0.resize(view.pids().len(), 0);
        replace(&mut self.0[one.index], length).min(length)..length
    }
}
