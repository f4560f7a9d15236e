//! SWIM: each process probes one other in each period, and the news rides on the probes.
//!
//! After Das, Gupta and Motivala, "SWIM: Scalable Weakly-consistent Infection-style Process Group
//! Membership Protocol" (2002), with its suspicion and round-robin probing. Unlike there, the dead
//! are still probed and may refute their death, so that a group heals after a partition.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::from_fn;

use itertools::Itertools;
use serde::Serialize;

use crate::lanes::{
    Context, Definition, Faults, Member, Millis, Needs, Pid, Property, Protocol, notation, require,
};

pub fn definition() -> Definition {
    Definition::new("swim", "Detects crashes by probes and gossip", |vars| Swim {
        timeout: vars
            .millis("timeout", 4500)
            .min(1)
            .about("Wait for an Ack: over a round trip. A period is three times this"),
        helpers: vars.int("helpers", 2).min(0).about("Processes asked to probe indirectly"),
        suspicion: vars.int("suspicion", 2).min(1).about("Periods from suspect to dead"),
    })
    .needs(Needs::COMPLETE)
}

/// The most news on one message.
const NEWS_PER_MESSAGE: usize = 6;

struct Swim {
    timeout: Millis,
    helpers: i64,
    suspicion: i64,
}

#[derive(Debug, Default, Serialize)]
struct State {
    /// What has been heard of each process, this one included. The rest are alive.
    members: BTreeMap<Pid, News>,
    /// The news still to be spread, by subject, with how often it has been sent.
    gossip: BTreeMap<Pid, u32>,
    /// Who has had its turn in this pass over the others.
    probed: BTreeSet<Pid>,
    /// The target of this period, until it answers.
    probing: Option<Pid>,
}

/// Of two pieces of news about a process, the greater overrides the other.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct News {
    about: Pid,
    /// Only the process itself raises this, to refute a suspicion.
    incarnation: u64,
    health: Health,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize)]
enum Health {
    Alive,
    Suspect,
    Dead,
}

/// Who wants to know about whom.
#[derive(Clone, Copy)]
struct Probe {
    origin: Pid,
    target: Pid,
}

#[derive(Clone, Debug, Serialize)]
enum Message {
    Ping(Probe, Vec<News>),
    PingReq(Probe, Vec<News>),
    Ack(Probe, Vec<News>),
}

#[derive(Clone, Debug, Serialize)]
enum Timer {
    Period,
    NoAck,
    Confirm(News),
}

impl Protocol for Swim {
    type State = State;
    type Message = Message;
    type Timer = Timer;

    fn on_activate(&self, state: &mut State, ctx: &mut Context<Self>) {
        self.on_recover(state, ctx);
    }

    fn on_recover(&self, state: &mut State, ctx: &mut Context<Self>) {
        ctx.cancel_timers();
        state.probing = None;
        state.members.values().for_each(|news| self.time_suspicion(ctx, *news));
        let offset = ctx.dice().arbitrary(0..=self.period());
        ctx.set_timer(offset, Timer::Period);
    }

    fn on_timer(&self, state: &mut State, ctx: &mut Context<Self>, timer: Timer) {
        match timer {
            Timer::Period => self.next_period(state, ctx),
            Timer::NoAck => self.ask_helpers(state, ctx),
            // If it has been refuted meanwhile, this is old news.
            Timer::Confirm(news) => self.learn(state, ctx, News { health: Health::Dead, ..news }),
        }
    }

    fn on_message(&self, state: &mut State, ctx: &mut Context<Self>, from: Pid, message: Message) {
        let (Message::Ping(probe, news)
        | Message::PingReq(probe, news)
        | Message::Ack(probe, news)) = &message;
        news.iter().for_each(|news| self.learn(state, ctx, *news));
        match message {
            Message::Ping(..) => state.send(ctx, from, Message::Ack, *probe),
            Message::PingReq(..) => state.send(ctx, probe.target, Message::Ping, *probe),
            Message::Ack(..) if probe.origin != ctx.pid() => {
                state.send(ctx, probe.origin, Message::Ack, *probe);
            }
            Message::Ack(..) => state.probing = state.probing.filter(|pid| *pid != probe.target),
        }
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![completeness(), accuracy()]
    }
}

impl Swim {
    /// Time for a direct probe, and for an indirect one, which goes twice as far.
    fn period(&self) -> Millis {
        self.timeout.saturating_mul(3)
    }

    fn next_period(&self, state: &mut State, ctx: &mut Context<Self>) {
        if let Some(silent) = state.probing {
            self.learn(state, ctx, News { health: Health::Suspect, ..state.news_of(silent) });
        }
        if let Some(target) = state.next_target(ctx) {
            state.probing = Some(target);
            state.send(ctx, target, Message::Ping, Probe { origin: ctx.pid(), target });
            ctx.tally("probe");
            ctx.set_timer(self.timeout, Timer::NoAck);
            ctx.set_timer(self.period(), Timer::Period);
        }
    }

    /// Perhaps only the link to the target is bad, so others try too.
    fn ask_helpers(&self, state: &mut State, ctx: &mut Context<Self>) {
        let Some(target) = state.probing.filter(|pid| !state.thinks_dead(*pid)) else { return };
        let (own, count) = (ctx.pid(), ctx.pids().len());
        let first = ctx.index() + ctx.dice().below(count);
        let helpers = (first..first + count)
            .map(|index| ctx.pids()[index % count])
            .filter(|pid| ![own, target].contains(pid) && !state.thinks_dead(*pid))
            .take(self.helpers as usize);
        for helper in helpers.collect_vec() {
            state.send(ctx, helper, Message::PingReq, Probe { origin: own, target });
        }
    }

    fn learn(&self, state: &mut State, ctx: &mut Context<Self>, mut news: News) {
        if news <= state.news_of(news.about) {
            return;
        }
        if news.about == ctx.pid() && news.health != Health::Alive {
            news = News { incarnation: news.incarnation + 1, health: Health::Alive, ..news };
            ctx.tally("refute");
        } else if news.health == Health::Dead {
            ctx.tally("detect");
        }
        state.members.insert(news.about, news);
        state.gossip.insert(news.about, 0);
        self.time_suspicion(ctx, news);
        ctx.status(format_args!("{} {:?}", news.about, news.health));
    }

    fn time_suspicion(&self, ctx: &mut Context<Self>, news: News) {
        if news.health == Health::Suspect {
            ctx.set_timer(self.period().saturating_mul(self.suspicion), Timer::Confirm(news));
        }
    }
}

impl State {
    /// Each pass takes the others in a new random order, which is drawn as it is needed.
    fn next_target(&mut self, ctx: &mut Context<Swim>) -> Option<Pid> {
        if self.probed.len() == ctx.pids().len() - 1 {
            self.probed.clear();
        }
        from_fn(|| ctx.random_other()).find(|pid| self.probed.insert(*pid))
    }

    fn news_of(&self, pid: Pid) -> News {
        let alive = News { about: pid, incarnation: 0, health: Health::Alive };
        self.members.get(&pid).copied().unwrap_or(alive)
    }

    fn thinks_dead(&self, pid: Pid) -> bool {
        self.news_of(pid).health == Health::Dead
    }

    /// Sends a message with the least-told news. Each piece is told about 3 log n times.
    fn send(
        &mut self,
        ctx: &mut Context<Swim>,
        to: Pid,
        kind: fn(Probe, Vec<News>) -> Message,
        probe: Probe,
    ) {
        let freshest = self.gossip.iter_mut().sorted_by_key(|(_, told)| **told);
        let mut subjects = Vec::new();
        for (subject, told) in freshest.take(NEWS_PER_MESSAGE) {
            subjects.push(*subject);
            *told += 1;
        }
        self.gossip.retain(|_, told| *told < 3 * ctx.pids().len().ilog2());
        // The accused must always hear the charge, and the accuser the defence.
        for pid in [to, ctx.pid()] {
            if !subjects.contains(&pid) {
                subjects.push(pid);
            }
        }
        let news = subjects.iter().filter_map(|pid| self.members.get(pid));
        ctx.send(to, kind(probe, news.copied().collect()));
    }
}

// `P1>P3` is P1's probe of P3.
notation!(Probe, |it, f| write!(f, "{}>{}", it.origin, it.target));

// `P3.1 Suspect` is about P3 in its incarnation 1.
notation!(News, |it, f| write!(f, "{}.{} {:?}", it.about, it.incarnation, it.health));

fn completeness() -> Property<Swim> {
    Property::<Swim>::finally("every crash is detected", Faults::all(), |view| {
        for crashed in view.members().filter(|one| !one.is_up).map(|one| one.pid) {
            for Member { pid, state, .. } in view.live() {
                require!(
                    state.thinks_dead(crashed),
                    "{pid} has not noticed that {crashed} is down"
                );
            }
        }
        Ok(())
    })
}

fn accuracy() -> Property<Swim> {
    Property::<Swim>::finally("no live process is given up", Faults::all(), |view| {
        for Member { pid, state, .. } in view.live() {
            for other in state.members.keys().filter(|other| state.thinks_dead(**other)) {
                let is_up = view.member(*other).is_some_and(|other| other.is_up);
                require!(!is_up, "{pid} takes {other} for dead");
            }
        }
        Ok(())
    })
}
