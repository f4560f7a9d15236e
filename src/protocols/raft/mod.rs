//! Raft: a leader, elected for a term, copies its log of commands to the others.
//!
//! After Figure 2 of Ongaro and Ousterhout, "In Search of an Understandable Consensus Algorithm"
//! (2014). Each process is a server, and also a client that submits commands.

mod properties;
mod state;
#[cfg(test)]
pub(super) use properties::bugs;

use std::collections::BTreeSet;

use self::state::*;
use super::group::{majority, set_random_timer};
use crate::lanes::{Context, Definition, Needs, Pid, Property, Protocol};

pub fn definition() -> Definition {
    Definition::new("raft", "Elects a leader, which replicates a log of commands", |vars| Raft {
        timeout: vars
            .millis("timeout", 8000)
            .min(1)
            .about("Least silence before an election; the most is twice that"),
        heartbeat: vars.millis("heartbeat", 4000).min(1).about("Time between two heartbeats"),
        batch: vars.int("batch", 16).min(1).about("Most entries in one Append") as usize,
    })
    .main_fields(&["term", "commit", "log", "voted_for"])
    .needs(Needs::COMPLETE)
}

impl Protocol for Raft {
    type State = State;
    type Message = Message;
    type Timer = Timer;

    fn on_activate(&self, state: &mut State, ctx: &mut Context<Self>) {
        self.follow(state, ctx, None);
    }

    fn on_recover(&self, state: &mut State, ctx: &mut Context<Self>) {
        match state.office {
            Office::Leader { .. } => self.start_leader_timers(state, ctx),
            _ => self.restart_election_timer(ctx),
        }
    }

    /// The client has a new command.
    fn on_start(&self, state: &mut State, ctx: &mut Context<Self>) {
        state.submitted += 1;
        self.submit(state, ctx);
    }

    fn on_timer(&self, state: &mut State, ctx: &mut Context<Self>, timer: Timer) {
        match timer {
            Timer::Election => self.stand_for_election(state, ctx),
            Timer::Heartbeat => self.beat(state, ctx),
            // Entries of earlier terms commit only behind one of this term, and no command came.
            Timer::NoOp if state.commit < state.log.len() && state.last().term < state.term => {
                self.extend_log(state, ctx, [None]);
            }
            Timer::NoOp => {}
        }
    }

    fn on_message(&self, state: &mut State, ctx: &mut Context<Self>, from: Pid, message: Message) {
        if from == ctx.pid() {
            return;
        }
        if let Some(term) = message.term().filter(|term| *term > state.term) {
            self.enter_term(state, ctx, term);
        }
        let (term, is_current) = (state.term, message.term() == Some(state.term));
        match message {
            Message::Submit { upto } => self.accept_commands(state, ctx, from, upto),
            Message::RequestVote { last, .. } => {
                let is_free = state.voted_for.is_none_or(|chosen| chosen == from);
                let is_up_to_date = last >= state.last();
                let granted = is_current && is_free && is_up_to_date;
                if granted {
                    state.voted_for = Some(from);
                    self.restart_election_timer(ctx);
                }
                ctx.send(from, Message::Vote { term, granted });
            }
            Message::Append { prev, .. } | Message::Heartbeat { prev, .. } if !is_current => {
                ctx.send(from, Message::Refused { term, prev: prev.index });
            }
            _ if !is_current => {}
            Message::Vote { granted: true, .. } => self.count_vote(state, ctx, from),
            Message::Vote { granted: false, .. } => {}
            Message::Append { prev, entries, commit, .. } => {
                self.append(state, ctx, from, prev, &entries, commit);
            }
            Message::Heartbeat { prev, commit, .. } => {
                self.append(state, ctx, from, prev, &[], commit);
                self.submit(state, ctx);
            }
            Message::Appended { upto, .. } | Message::HeartbeatOk { upto, .. } => {
                if let Some(follower) = state.follower(from).filter(|it| it.matched < upto) {
                    let next = follower.next;
                    *follower = Progress { next: upto + 1, matched: upto };
                    if upto > state.commit {
                        self.advance_commit(state, ctx);
                    }
                    if (next..state.log.len()).contains(&upto) {
                        self.send_append(state, ctx, from, upto + 1);
                    }
                }
            }
            Message::Refused { prev, .. } => {
                // Only the answer to the latest try counts.
                if let Some(follower) = state.follower(from)
                    && follower.next == prev + 1
                    && follower.matched < prev
                {
                    follower.next -= 1;
                    self.send_append(state, ctx, from, prev);
                }
            }
        }
    }

    fn stable(&self, state: State) -> State {
        let State { term, voted_for, log, submitted, .. } = state;
        State { term, voted_for, log, submitted, ..State::default() }
    }

    fn survives(&self, processes: usize) -> usize {
        processes - majority(processes)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        properties::all()
    }

    fn weight(message: &Message) -> usize {
        if let Message::Append { entries, .. } = message { size_of_val(&entries[..]) } else { 0 }
    }
}

/// Leader election (section 5.2).
impl Raft {
    fn restart_election_timer(&self, ctx: &mut Context<Self>) {
        ctx.cancel_timers();
        set_random_timer(ctx, self.timeout, Timer::Election);
    }

    fn follow(&self, state: &mut State, ctx: &mut Context<Self>, leader: Option<Pid>) {
        state.take_office(ctx, Office::Follower { leader });
        self.restart_election_timer(ctx);
    }

    /// A later term does not put off the election timer, or a hopeless candidate could stall all.
    fn enter_term(&self, state: &mut State, ctx: &mut Context<Self>, term: Term) {
        if state.is_leader() {
            self.restart_election_timer(ctx);
        }
        (state.term, state.voted_for) = (term, None);
        state.take_office(ctx, Office::default());
    }

    fn stand_for_election(&self, state: &mut State, ctx: &mut Context<Self>) {
        (state.term, state.voted_for) = (state.term + 1, Some(ctx.pid()));
        state.take_office(ctx, Office::Candidate { votes: BTreeSet::new() });
        self.restart_election_timer(ctx);
        ctx.broadcast(Message::RequestVote { term: state.term, last: state.last() });
        self.count_vote(state, ctx, ctx.pid());
    }

    fn count_vote(&self, state: &mut State, ctx: &mut Context<Self>, voter: Pid) {
        let Office::Candidate { votes } = &mut state.office else { return };
        votes.insert(voter);
        if votes.len() >= majority(ctx.pids().len()) {
            let unknown = Progress { next: state.log.len() + 1, matched: 0 };
            let followers = ctx.others().map(|pid| (pid, unknown)).collect();
            state.take_office(ctx, Office::Leader { followers });
            ctx.tally("elect");
            self.start_leader_timers(state, ctx);
            self.submit(state, ctx);
        }
    }

    fn start_leader_timers(&self, state: &State, ctx: &mut Context<Self>) {
        ctx.cancel_timers();
        self.beat(state, ctx);
        ctx.set_timer(self.timeout, Timer::NoOp);
    }
}

/// Log replication (sections 5.3 and 5.4).
impl Raft {
    /// Hands the client's unanswered commands to the leader. Each heartbeat brings another try.
    fn submit(&self, state: &mut State, ctx: &mut Context<Self>) {
        let upto = state.submitted;
        match state.office {
            _ if state.answered == upto => {}
            Office::Leader { .. } => self.accept_commands(state, ctx, ctx.pid(), upto),
            Office::Follower { leader: Some(leader) } => ctx.send(leader, Message::Submit { upto }),
            _ => {}
        }
    }

    /// Logs those of a client's commands that the log lacks, so that none is carried out twice.
    fn accept_commands(&self, state: &mut State, ctx: &mut Context<Self>, client: Pid, upto: u64) {
        if state.is_leader() {
            let mut commands = state.log.iter().filter_map(|entry| entry.command);
            let logged = commands.rfind(|it| it.client == client).map_or(0, |it| it.serial);
            let new = (logged + 1..=upto).map(|serial| Some(Command { client, serial }));
            self.extend_log(state, ctx, new);
        }
    }

    fn extend_log(
        &self,
        state: &mut State,
        ctx: &mut Context<Self>,
        commands: impl IntoIterator<Item = Option<Command>>,
    ) {
        let (term, before) = (state.term, state.log.len());
        state.log.extend(commands.into_iter().map(|command| LogEntry { term, command }));
        // A follower that is behind gets the new entries when it has answered for the old.
        self.replicate(state, ctx, |next| next == before + 1 && next <= state.log.len());
        self.advance_commit(state, ctx);
    }

    /// Each follower hears from the leader, and so gets again what it has not answered for.
    fn beat(&self, state: &State, ctx: &mut Context<Self>) {
        self.replicate(state, ctx, |_| true);
        ctx.set_timer(self.heartbeat, Timer::Heartbeat);
    }

    /// Sends an Append to the followers that `is_due` picks by their next entry.
    fn replicate(&self, state: &State, ctx: &mut Context<Self>, is_due: impl Fn(usize) -> bool) {
        let Office::Leader { followers } = &state.office else { return };
        for (pid, follower) in followers.iter().filter(|(_, it)| is_due(it.next)) {
            self.send_append(state, ctx, *pid, follower.next);
        }
    }

    fn send_append(&self, state: &State, ctx: &mut Context<Self>, to: Pid, next: usize) {
        let (term, prev, commit) = (state.term, state.position(next - 1), state.commit);
        let entries: Vec<_> = state.log[prev.index..].iter().take(self.batch).copied().collect();
        if entries.is_empty() {
            ctx.send(to, Message::Heartbeat { term, prev, commit });
        } else {
            ctx.send(to, Message::Append { term, prev, entries, commit });
        }
    }

    /// A follower takes entries only if its log has the one before them: the consistency check.
    fn append(
        &self,
        state: &mut State,
        ctx: &mut Context<Self>,
        leader: Pid,
        prev: Position,
        entries: &[LogEntry],
        commit: usize,
    ) {
        self.follow(state, ctx, Some(leader));
        let term = state.term;
        if !state.holds(prev) {
            return ctx.send(leader, Message::Refused { term, prev: prev.index });
        }
        let upto = state.store(prev.index, entries);
        state.commit_upto(commit.min(upto), ctx.pid());
        match entries {
            [] => ctx.send(leader, Message::HeartbeatOk { term, upto }),
            _ => ctx.send(leader, Message::Appended { term, upto }),
        }
    }

    fn advance_commit(&self, state: &mut State, ctx: &mut Context<Self>) {
        let Office::Leader { followers } = &state.office else { return };
        let matched = followers.values().map(|follower| follower.matched);
        let mut lengths: Vec<_> = matched.chain([state.log.len()]).collect();
        lengths.sort_unstable();
        let on_majority = lengths[lengths.len() - majority(lengths.len())];
        // Counting replicas proves nothing about an entry of an earlier term (Figure 8).
        if state.position(on_majority).term == state.term {
            for index in state.commit..on_majority {
                ctx.log(format_args!("commit {}: {:?}", index + 1, state.log[index]));
                ctx.tally("commit");
            }
            state.commit_upto(on_majority, ctx.pid());
        }
    }
}
