//! Replacing the primary: sections 4.4 and 4.5.2 of the paper.

use itertools::Itertools;

use super::state::*;
use crate::lanes::{Context, Pid};

impl Pbft {
    pub(super) fn change_view(&self, state: &mut State, ctx: &mut Context<Self>, view: View) {
        (state.view, state.is_changing) = (view, true);
        state.changes += 1;
        state.proof.clear();
        state.collect_garbage();
        self.show(state, ctx);
        let stable = state.executed[..state.stable].to_vec();
        let prepared = state.prepared.values().copied().collect();
        self.say(state, ctx, Message::ViewChange(Report { view, stable, prepared }));
        self.count_view_changes(state, ctx);
    }

    pub(super) fn count_view_changes(&self, state: &mut State, ctx: &mut Context<Self>) {
        // Of f + 1 replicas that are ahead, one is correct.
        let view = reached_by(state, tolerated(ctx.pids().len()) + 1);
        if view > state.view {
            return self.change_view(state, ctx, view);
        }
        let view = state.view;
        if state.is_changing && primary(ctx, view) == ctx.pid() {
            let for_view = reports(state).filter(|(_, report)| report.view == view);
            let mut proof = Reports::new();
            proof.extend(for_view.map(|(pid, report)| (pid, report.clone())));
            if proof.len() >= quorum(ctx) {
                state.proof = proof;
                self.announce_view(state, ctx);
                ctx.tally("new view");
                self.enter_view(state, ctx, view);
            }
        }
    }

    pub(super) fn announce_view(&self, state: &State, ctx: &mut Context<Self>) {
        if !state.proof.is_empty() {
            let (view, reports) = (state.view, state.proof.clone());
            let proposals = carried_over(view, &reports);
            self.multicast(state, ctx, Message::NewView { view, proposals, reports });
        }
    }

    /// A backup does not trust the new primary, but works out for itself what must be carried over.
    pub(super) fn check_new_view(
        &self,
        state: &mut State,
        ctx: &mut Context<Self>,
        view: View,
        proposals: &[Proposal],
        reports: Reports,
    ) {
        if view < state.view || view == state.view && !state.is_changing {
            return;
        }
        if reports.len() < quorum(ctx) || proposals != carried_over(view, &reports) {
            return ctx.log("refuses a NewView that does not follow from its reports");
        }
        state.proof = reports;
        self.enter_view(state, ctx, view);
    }

    fn enter_view(&self, state: &mut State, ctx: &mut Context<Self>, view: View) {
        (state.view, state.is_changing) = (view, false);
        self.show(state, ctx);
        state.accepted.extend(carried_over(view, &state.proof).iter().map(|it| (it.seq, *it)));
        let checkpoint = latest_checkpoint(&state.proof).to_vec();
        self.stabilise(state, ctx, &checkpoint);
        self.advance_all(state, ctx);
    }

    /// Sets the replica's timer, if it now waits for something else than before.
    pub(super) fn watch_primary(&self, state: &mut State, ctx: &mut Context<Self>) {
        let view = state.view;
        let timer = if state.is_changing {
            // One that ran ahead alone would never be caught up with.
            (reached_by(state, quorum(ctx)) >= view).then_some(Timer::NoNewView { view })
        } else {
            state.waiting.first().map(|&request| Timer::NotExecuted { view, request })
        };
        if let Some(timer) = timer.filter(|_| timer != state.timer) {
            let factor = 2i64.saturating_pow(state.changes.saturating_sub(1));
            ctx.set_timer(self.timeout.saturating_mul(factor), timer);
        }
        state.timer = timer;
    }

    pub(super) fn show(&self, state: &State, ctx: &mut Context<Self>) {
        let office = match state.is_changing {
            true => "changing to",
            false if primary(ctx, state.view) == ctx.pid() => "primary",
            false => "backup",
        };
        let fault = if self.is_faulty(ctx.pid()) { ", lies" } else { "" };
        ctx.status(format_args!("{office} v{}{fault}", state.view));
    }
}

/// The logged view changes with their senders, latest view first.
fn reports(state: &State) -> impl Iterator<Item = (Pid, &Report)> {
    let reports = state.log.iter().rev().filter_map(|(message, signers)| match message {
        Message::ViewChange(report) => Some((report, signers)),
        _ => None,
    });
    reports.flat_map(|(report, signers)| signers.iter().map(move |pid| (*pid, report)))
}

/// The latest view that so many replicas have asked for, or gone beyond.
fn reached_by(state: &State, replicas: usize) -> View {
    let mut latest = reports(state).unique_by(|(pid, _)| *pid);
    latest.nth(replicas - 1).map_or(0, |(_, report)| report.view)
}

fn latest_checkpoint(reports: &Reports) -> &[Digest] {
    reports.values().map(|it| &it.stable[..]).max_by_key(|it| it.len()).unwrap_or_default()
}

/// Each number from the latest checkpoint to the last that prepared anywhere keeps the request that
/// prepared in the latest view. A gap gets the null request.
fn carried_over(view: View, reports: &Reports) -> Vec<Proposal> {
    let prepared = || reports.values().flat_map(|report| &report.prepared);
    let (min, max) = (latest_checkpoint(reports).len(), prepared().map(|it| it.seq).max());
    let carry = |seq| {
        let latest = prepared().filter(|it| it.seq == seq).max_by_key(|it| it.view);
        Proposal { view, seq, request: latest.and_then(|it| it.request) }
    };
    (min + 1..=max.unwrap_or(0)).map(carry).collect()
}
