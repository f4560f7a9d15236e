//! Mutual exclusion by asking a quorum: one's row and column in a grid, which meet everyone else's.
//!
//! After Maekawa, "A √N Algorithm for Mutual Exclusion in Decentralized Systems" (1985). Each
//! process has one lock to give. To avoid deadlock it asks for it back when an earlier request
//! turns up. As Sanders (1987) showed it must, it also tells a request that is overtaken in its
//! queue that it has failed.

use std::collections::BTreeSet;

use serde::Serialize;

use super::faults::{AT_MOST_ONCE, RELIABLE};
use super::group::Stamp;
use super::mutex::{self, Leave, Visits};
use crate::lanes::{Context, Definition, Millis, Needs, Pid, Property, Protocol};

pub fn definition() -> Definition {
    Definition::new("maekawa", "Mutual exclusion by leave of a quorum", |vars| Maekawa {
        hold: mutex::hold(vars),
    })
    .main_fields(&["arbiter", "request.stamp", "request.locks", "request"])
    .needs(Needs::COMPLETE)
}

struct Maekawa {
    hold: Millis,
}

#[derive(Debug, Default, Serialize)]
struct State {
    visits: Visits,
    request: Option<Request>,
    arbiter: Arbiter,
}

/// This process's request, until it leaves.
#[derive(Debug, Serialize)]
struct Request {
    stamp: Stamp,
    quorum: Vec<Pid>,
    locks: BTreeSet<Pid>,
    /// The arbiters that want their lock back.
    inquiries: BTreeSet<Pid>,
    /// Whether an earlier request is ahead of it somewhere.
    has_failed: bool,
}

/// The keeper of this process's lock.
#[derive(Debug, Default, Serialize)]
struct Arbiter {
    locked_for: Option<Stamp>,
    queue: BTreeSet<Stamp>,
}

#[derive(Clone, Debug, Serialize)]
enum Message {
    // To an arbiter.
    Request(Stamp),
    Relinquish(Stamp),
    Release(Stamp),
    // From an arbiter.
    Locked(Stamp),
    Failed(Stamp),
    Inquire(Stamp),
}

impl Protocol for Maekawa {
    type State = State;
    type Message = Message;
    type Timer = Leave;

    fn on_start(&self, state: &mut State, ctx: &mut Context<Self>) {
        if state.visits.want(ctx) {
            state.request = Some(Request::send(ctx));
        }
    }

    fn on_message(&self, state: &mut State, ctx: &mut Context<Self>, from: Pid, message: Message) {
        let waiting = state.request.as_mut().filter(|_| !state.visits.is_inside);
        match (message, waiting) {
            (Message::Request(stamp), _) => state.arbiter.enqueue(ctx, stamp),
            (Message::Release(stamp), _) => state.arbiter.unlock(ctx, stamp),
            (Message::Relinquish(stamp), _) => {
                state.arbiter.queue.insert(stamp);
                state.arbiter.unlock(ctx, stamp);
            }
            (Message::Locked(stamp), Some(request)) if stamp == request.stamp => {
                request.locks.insert(from);
                if request.locks.len() == request.quorum.len() {
                    state.visits.enter(ctx);
                    ctx.set_timer(self.hold, Leave);
                } else {
                    request.give_way(ctx);
                }
            }
            (Message::Failed(stamp), Some(request)) if stamp == request.stamp => {
                request.has_failed = true;
                request.give_way(ctx);
            }
            (Message::Inquire(stamp), Some(request)) if stamp == request.stamp => {
                request.inquiries.insert(from);
                request.give_way(ctx);
            }
            // The Release answers these.
            (Message::Locked(_) | Message::Failed(_) | Message::Inquire(_), _) => {}
        }
    }

    fn on_timer(&self, state: &mut State, ctx: &mut Context<Self>, _: Leave) {
        let wants_more = state.visits.leave(ctx);
        if let Some(Request { stamp, quorum, .. }) = state.request.take() {
            quorum.into_iter().for_each(|pid| ctx.send(pid, Message::Release(stamp)));
        }
        state.request = wants_more.then(|| Request::send(ctx));
    }

    fn on_recover(&self, state: &mut State, ctx: &mut Context<Self>) {
        if state.visits.is_inside {
            self.on_timer(state, ctx, Leave);
        }
    }

    fn properties(&self) -> Vec<Property<Self>> {
        mutex::properties(AT_MOST_ONCE, RELIABLE, |state: &State| &state.visits)
    }
}

impl Request {
    fn send(ctx: &mut Context<Maekawa>) -> Self {
        let (stamp, quorum) = (Stamp::of_next_message(ctx), quorum(ctx.pids(), ctx.index()));
        quorum.iter().for_each(|pid| ctx.send(*pid, Message::Request(stamp)));
        let (locks, inquiries) = Default::default();
        Self { stamp, quorum, locks, inquiries, has_failed: false }
    }

    /// A request that cannot win yet returns the locks that others are asking for.
    fn give_way(&mut self, ctx: &mut Context<Maekawa>) {
        if self.has_failed {
            for arbiter in self.inquiries.extract_if(.., |arbiter| self.locks.remove(arbiter)) {
                ctx.tally("relinquish");
                ctx.send(arbiter, Message::Relinquish(self.stamp));
            }
        }
    }
}

impl Arbiter {
    fn enqueue(&mut self, ctx: &mut Context<Maekawa>, new: Stamp) {
        let Some(holder) = self.locked_for else { return self.lock(ctx, new) };
        let earliest = self.queue.first().map_or(holder, |first| holder.min(*first));
        self.queue.insert(new);
        if earliest < new {
            ctx.send(new.pid, Message::Failed(new));
        } else if earliest == holder {
            ctx.send(holder.pid, Message::Inquire(holder));
        } else {
            // The holder has been asked already, for the request that is now overtaken.
            ctx.send(earliest.pid, Message::Failed(earliest));
        }
    }

    fn lock(&mut self, ctx: &mut Context<Maekawa>, stamp: Stamp) {
        self.locked_for = Some(stamp);
        ctx.send(stamp.pid, Message::Locked(stamp));
    }

    fn unlock(&mut self, ctx: &mut Context<Maekawa>, stamp: Stamp) {
        if self.locked_for.take_if(|holder| *holder == stamp).is_some()
            && let Some(next) = self.queue.pop_first()
        {
            self.lock(ctx, next);
        }
    }
}

/// The row and column of the process at `index`, when `pids` fill a square row by row.
fn quorum(pids: &[Pid], index: usize) -> Vec<Pid> {
    let width = (pids.len() - 1).isqrt() + 1;
    let row = pids.iter().skip(index - index % width).take(width);
    let column = pids.iter().skip(index % width).step_by(width);
    row.chain(column.filter(|pid| **pid != pids[index])).copied().collect()
}

#[cfg(test)]
pub(super) fn bugs() -> Vec<super::bug::Bug> {
    use super::bug::Bug;
    vec![
        // An arbiter forgets who has its lock.
        Bug::new("at most one inside", |_, state: &mut State| state.arbiter.locked_for = None),
    ]
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn any_two_quorums_meet_even_in_a_ragged_grid() {
        for count in 1..=40 {
            let pids = (1..=count).map(Pid).collect_vec();
            let quorums = (0..pids.len()).map(|index| quorum(&pids, index)).collect_vec();
            for one in &quorums {
                assert!(one.iter().all_unique());
                assert!(quorums.iter().all(|other| one.iter().any(|pid| other.contains(pid))));
            }
        }
    }
}
