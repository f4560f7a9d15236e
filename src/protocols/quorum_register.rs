//! A register that is copied to every process, and that all of them read and write.
//!
//! After Attiya, Bar-Noy and Dolev, "Sharing Memory Robustly in Message-Passing Systems" (1995), with
//! the many writers of Lynch and Shvartsman (1997). An operation asks a read quorum for the newest
//! version, then stores a version at a write quorum: a newer one if it writes, that one if it reads.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::Serialize;

use super::group::{majority, send_to_all};
use super::linearizable::History;
use crate::lanes::{
    Context, Definition, Faults, Member, Memory, Millis, Needs, Pid, Property, Protocol, notation,
    require,
};

pub fn definition() -> Definition {
    Definition::new("quorum-register", "A replicated register (ABD)", |vars| Register {
        read_quorum: vars.int("read_quorum", 0).min(0).about("Copies asked; 0 is a majority"),
        write_quorum: vars.int("write_quorum", 0).min(0).about("Copies stored; 0 is a majority"),
        timeout: vars.millis("timeout", 4500).min(1).about("Wait before asking again"),
    })
    .request("read", "Reads the register, as Start does")
    .request("write", "Writes the whole number that follows, or a random one")
    .needs_work("read")
    .needs(Needs::COMPLETE)
}

struct Register {
    read_quorum: i64,
    write_quorum: i64,
    timeout: Millis,
}

/// Versions are ordered by counter, then writer. The first has the value 0 and no writer.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Version {
    counter: u64,
    writer: Option<Pid>,
    value: i64,
}

#[derive(Debug, Default, Serialize)]
struct State {
    // On stable storage.
    copy: Version,
    /// The number of this process's latest operation.
    op: u64,

    running: Option<Operation>,
    waiting: VecDeque<Kind>,
    /// The latest operation to have finished, and the version that it read or wrote.
    finished: Option<(u64, Version)>,
}

#[derive(Clone, Copy, Debug, Serialize)]
enum Kind {
    Read,
    Write(i64),
}

#[derive(Debug, Serialize)]
struct Operation {
    kind: Kind,
    is_storing: bool,
    /// The newest version heard of, and then the one to store.
    version: Version,
    answered: BTreeSet<Pid>,
}

#[derive(Clone, Debug, Serialize)]
enum Message {
    Query { op: u64 },
    Reply { op: u64, version: Version },
    Store { op: u64, version: Version },
    Stored { op: u64 },
}

#[derive(Clone, Debug, Serialize)]
struct Repeat;

impl Protocol for Register {
    type State = State;
    type Message = Message;
    type Timer = Repeat;

    fn on_activate(&self, state: &mut State, ctx: &mut Context<Self>) {
        let (quorum, all) = (self.read_quorum.max(self.write_quorum), ctx.pids().len());
        if quorum > all as i64 {
            ctx.fail(format_args!("a quorum of {quorum} is more than the {all} processes"));
        }
        self.ask(state, ctx);
    }

    fn on_start(&self, state: &mut State, ctx: &mut Context<Self>) {
        self.on_request(state, ctx, "read", "");
    }

    fn on_request(&self, state: &mut State, ctx: &mut Context<Self>, name: &str, value: &str) {
        state.waiting.push_back(match (name, value.parse()) {
            ("read", _) => Kind::Read,
            (_, Ok(value)) => Kind::Write(value),
            _ if value.is_empty() => Kind::Write(ctx.dice().within(1..=99)),
            _ => return ctx.log(format_args!("can write a whole number, not `{value}`")),
        });
        self.begin_next(state, ctx);
    }

    fn on_timer(&self, state: &mut State, ctx: &mut Context<Self>, _: Repeat) {
        self.ask(state, ctx);
    }

    fn on_recover(&self, state: &mut State, ctx: &mut Context<Self>) {
        self.ask(state, ctx);
    }

    fn on_message(&self, state: &mut State, ctx: &mut Context<Self>, from: Pid, message: Message) {
        match (message, &mut state.running) {
            (Message::Query { op }, _) => {
                ctx.send(from, Message::Reply { op, version: state.copy })
            }
            (Message::Store { op, version }, _) => {
                state.copy = state.copy.max(version);
                ctx.send(from, Message::Stored { op });
            }
            (Message::Reply { op, version }, Some(own)) if op == state.op && !own.is_storing => {
                own.version = own.version.max(version);
                own.answered.insert(from);
                if own.answered.len() >= size(self.read_quorum, ctx.pids().len()) {
                    own.turn_to_storing(&mut state.copy, ctx.pid());
                    self.ask(state, ctx);
                }
            }
            (Message::Stored { op }, Some(own)) if op == state.op => {
                own.answered.insert(from);
                if own.answered.len() >= size(self.write_quorum, ctx.pids().len()) {
                    self.finish(state, ctx);
                }
            }
            (Message::Reply { .. } | Message::Stored { .. }, _) => {}
        }
    }

    fn stable(&self, state: State) -> State {
        State { copy: state.copy, op: state.op, ..State::default() }
    }

    fn survives(&self, processes: usize) -> usize {
        let needed = size(self.read_quorum, processes).max(size(self.write_quorum, processes));
        processes.saturating_sub(needed)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![linearizable(), every_operation_ends()]
    }
}

fn size(quorum: i64, processes: usize) -> usize {
    if quorum == 0 { majority(processes) } else { quorum as usize }
}

impl Register {
    /// A process runs one operation at a time.
    fn begin_next(&self, state: &mut State, ctx: &mut Context<Self>) {
        if state.running.is_none()
            && let Some(kind) = state.waiting.pop_front()
        {
            let (version, answered) = Default::default();
            state.running = Some(Operation { kind, is_storing: false, version, answered });
            state.op += 1;
            match kind {
                Kind::Read => ctx.status("reading"),
                Kind::Write(value) => ctx.status(format_args!("writing {value}")),
            }
            self.ask(state, ctx);
        }
    }

    fn ask(&self, state: &State, ctx: &mut Context<Self>) {
        let Some(Operation { is_storing, version, .. }) = state.running else { return };
        let op = state.op;
        let question =
            if is_storing { Message::Store { op, version } } else { Message::Query { op } };
        send_to_all(ctx, question);
        ctx.cancel_timers();
        ctx.set_timer(self.timeout, Repeat);
    }

    fn finish(&self, state: &mut State, ctx: &mut Context<Self>) {
        let Some(Operation { kind, version, .. }) = state.running.take() else { return };
        state.finished = Some((state.op, version));
        let (name, past) = match kind {
            Kind::Read => ("read", "read"),
            Kind::Write(_) => ("write", "wrote"),
        };
        ctx.status(format_args!("{past} {}", version.value));
        ctx.tally(name);
        ctx.cancel_timers();
        self.begin_next(state, ctx);
    }
}

impl Operation {
    fn turn_to_storing(&mut self, own_copy: &mut Version, own: Pid) {
        if let Kind::Write(value) = self.kind {
            // The own copy is stable, so not even a reboot makes a writer use a counter twice.
            let counter = self.version.counter.max(own_copy.counter) + 1;
            self.version = Version { counter, writer: Some(own), value };
            *own_copy = self.version;
        }
        self.is_storing = true;
        self.answered.clear();
    }
}

// `42@3.1` is the value 42, written by P1 with the counter 3.
notation!(Version, |it, f| {
    write!(f, "{}@{}.{}", it.value, it.counter, it.writer.map_or(0, |pid| pid.0))
});

/// Versions serve only to tell the writes apart: their order is not trusted.
fn linearizable() -> Property<Register> {
    let memory = Memory((History::new(Version::default()), BTreeMap::new()));
    memory.always::<Register>("linearizable", Faults::all(), |(history, open), one, _| {
        let State { op, running, finished, .. } = one.state;
        if let Some((op, version)) = finished
            && let Some(start) = open.remove(&(one.pid, *op))
        {
            history.finish(start, *version).map_err(|why| format!("at {}, {why}", one.pid))?;
        }
        if let Some(Operation { kind, is_storing, version, .. }) = running {
            let start = *open.entry((one.pid, *op)).or_insert_with(|| history.start());
            if *is_storing && matches!(kind, Kind::Write(_)) {
                history.write(start, *version);
            }
        }
        Ok(())
    })
}

fn every_operation_ends() -> Property<Register> {
    Property::<Register>::finally("every operation ends", Faults::all(), |view| {
        for Member { pid, state, .. } in view.live() {
            require!(state.running.is_none(), "{pid} still waits for a quorum");
        }
        Ok(())
    })
}

#[cfg(test)]
pub(super) fn bugs() -> Vec<super::bug::Bug> {
    use super::bug::Bug;
    vec![
        // A copy forgets what it has stored.
        Bug::new("linearizable", |_, state: &mut State| state.copy = Version::default()),
    ]
}
