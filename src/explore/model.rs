//! Fills the memo: asks the handlers what can become of a process, with each outcome of its dice.

use std::collections::BTreeSet;
use std::ops::Range;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::error::{Error, Stop, refuse};
use super::handlers::{Handlers, too_random};
use super::links::{group, members};
use super::local::{
    Base, Clocks, Input, Local, LocalId, MAX_MESSAGES, Message, Packet, Question, StateId, Status,
    Timer, Trigger, message_of, packet, receiver_of,
};
use super::memo::{Cost, Memo, Miss, Move, Outline, hash_local, hash_packet};
use super::plan::{Plan, is_request};
use super::properties::{Locals, Properties, observe};
use super::turn::Turn;
use crate::lanes::{Action, Choices, Draw, MAX_OUTCOMES, Roles, Uses, Vector};

/// The bytes that a local and a message are each counted as, outside the memo.
const ENTRY_BYTES: usize = 160;

pub(super) struct Model<'a> {
    pub memo: Memo,
    pub handlers: Handlers<'a>,
    pub properties: Properties,
    pub locals: Locals,
    /// By their receivers.
    messages: Vec<IndexSet<Message, FxBuildHasher>>,
    /// For each move, the question that it answers.
    pub questions: Vec<Question>,
    /// The work that the protocols have counted in some run.
    pub work: BTreeSet<String>,
    /// Whether a handler has drawn a number whose value it says does not matter.
    pub has_arbitrary: bool,
    /// Whether a message or a timer has come, or a request or a round has changed a state.
    pub has_acted: bool,
    /// How many misses have been made good.
    pub misses: u64,
}

impl<'a> Model<'a> {
    /// The first locals are those that the processes begin with.
    pub fn new(plan: &'a Plan, uses: Uses) -> Result<Self, Error> {
        let mut handlers = Handlers::new(plan, uses)?;
        let mut model = Self {
            memo: Memo::default(),
            properties: Properties::new(&mut handlers)?,
            handlers,
            locals: Locals::default(),
            messages: vec![IndexSet::default(); plan.scripts.len()],
            questions: Vec::new(),
            work: BTreeSet::new(),
            has_arbitrary: false,
            has_acted: false,
            misses: 0,
        };

        let (settings, protocols) = (plan.setup.settings(), plan.setup.protocols());
        let is_read = uses.contains(Uses::VECTOR)
            || uses.contains(Uses::ENVELOPE) && protocols.iter().any(|it| it.reads_vector_time);
        let vector =
            (is_read && settings.vector_time).then(|| Vector::from(vec![0; settings.processes]));
        for (index, script) in plan.scripts.iter().enumerate() {
            let status =
                if script.actions.contains(&Action::Join) { Status::Absent } else { Status::Up };
            let clocks = Clocks { vector: vector.clone(), ..Clocks::default() };
            let base = Base { index: index as u8, status, clocks, ..Base::default() };
            let parts = vec![(Roles::default(), index as StateId); protocols.len()].into();
            model.intern(Local { base, parts, ..Local::default() });
        }
        Ok(model)
    }

    pub fn message(&self, packet: Packet) -> &Message {
        &self.messages[receiver_of(packet)][message_of(packet)]
    }

    pub fn bytes(&self) -> usize {
        let messages: usize = self.messages.iter().map(IndexSet::len).sum();
        let entries = (self.locals.len() + messages) * ENTRY_BYTES;
        self.memo.bytes() + self.handlers.bytes + entries + size_of_val(&*self.questions)
    }

    pub fn resolve(&mut self, miss: &Miss) -> Result<(), Stop> {
        match miss {
            Miss::Moves(question) if self.memo.answer(*question).is_none() => {
                self.answer(*question)?
            }
            Miss::Moves(_) => {}
            Miss::Verdict(test, ids) => {
                let Self { memo, properties, handlers, locals, misses, .. } = self;
                *misses += u64::from(properties.decide((*test, ids), locals, handlers, memo)?);
            }
        }
        Ok(())
    }

    /// All that can come of a question, each only once, and always in the same order.
    pub fn outcomes(&mut self, question: Question) -> Result<Vec<Turn>, Stop> {
        let local = &self.locals[question.local as usize];
        let orders = &self.handlers.plan.scripts[usize::from(local.base.index)].orders;
        let crashes = orders.iter().filter(|(_, it)| matches!(it, Action::CrashSending { .. }));
        let scripted =
            crashes.map(|(nth, _)| *nth).filter(|nth| *nth > local.base.clocks.sent).min();
        let mut turns = self.turns(question, scripted)?;
        if question.crashes {
            let posts = turns.iter().flat_map(|turn| &turn.posts).map(|post| post.nth);
            // Each turn numbers its messages from the same one on.
            let numbers =
                posts.minmax().into_option().into_iter().flat_map(|(first, last)| first..=last);
            turns.clear();
            for nth in numbers.filter(|nth| Some(*nth) != scripted) {
                turns.extend(self.crashes_while_sending(question, nth)?);
            }
        }

        let (mut outcomes, mut distinct, is_single) =
            (Vec::new(), FxHashSet::default(), turns.len() == 1);
        for mut turn in turns {
            let locals = turn.tests.iter_mut().map(|(_, local)| local).chain([&mut turn.local]);
            locals.for_each(|local| self.handlers.tidy(local));
            turn.packets = self.packets(&turn)?;
            let Turn { local, tests, packets, has_failed, .. } = &turn;
            let key = || (local.clone(), tests.clone(), packets.clone(), *has_failed);
            if is_single || distinct.insert(key()) {
                outcomes.push(turn);
            }
        }
        Ok(outcomes)
    }

    /// A turn for each timer that the question may mean, and each outcome of the dice.
    fn turns(&mut self, question: Question, crash_at: Option<u64>) -> Result<Vec<Turn>, Stop> {
        let (mut turns, local) = (Vec::new(), &self.locals[question.local as usize]);
        let pid = self.handlers.plan.pid(local.base.index.into());
        let timers = local.timers.iter().enumerate().dedup_by(|one, other| one.1 == other.1);
        let places = match question.trigger {
            Trigger::Timer | Trigger::JudgeTimer => {
                let is_meant =
                    |timer| self.is_judges(timer) == (question.trigger == Trigger::JudgeTimer);
                timers.filter(|(_, timer)| is_meant(timer)).map(|(place, _)| place).collect()
            }
            _ => vec![0],
        };
        for place in places {
            let mut choices = Choices::default();
            for tried in 1.. {
                let local = self.locals[question.local as usize].clone();
                let mut turn = Turn::new(local, question.round, choices, crash_at);
                self.take_turn(&mut turn, question.trigger, place)?;
                choices = turn.choices.clone();
                turns.push(turn);
                if !choices.advance() {
                    break;
                } else if tried == MAX_OUTCOMES {
                    return refuse(format!("{pid} {}", too_random("several numbers in one step")));
                }
            }
        }
        Ok(turns)
    }

    /// `place` is that of the timer, if one falls due.
    fn take_turn(&mut self, turn: &mut Turn, trigger: Trigger, place: usize) -> Result<(), Stop> {
        let done = turn.local.done;
        match trigger {
            Trigger::Message(packet) => self.receive(turn, Input::Message(packet))?,
            Trigger::Round => self.receive(turn, Input::Round(turn.round))?,
            Trigger::Script => {
                let actions = &self.handlers.plan.scripts[turn.index()].actions;
                let Some(action) = actions.get(done as usize) else { return Ok(()) };
                turn.local.done += 1;
                match action.protocol() {
                    Some(_) => self.receive(turn, Input::Action(done))?,
                    None => self.handlers.act(turn, action)?,
                }
            }
            Trigger::Timer | Trigger::JudgeTimer => self.handlers.fire(turn, place)?,
            Trigger::Link(neighbour) => self.handlers.tell_link(turn, neighbour)?,
            Trigger::Crash => self.handlers.crash(turn, Status::Gone),
            Trigger::Pause => self.handlers.crash(turn, Status::Paused),
            Trigger::Recover => self.handlers.act(turn, &Action::Recover)?,
            Trigger::Reboot => self.handlers.act(turn, &Action::Reboot)?,
            Trigger::Freeze => turn.local.is_frozen = true,
            Trigger::Thaw => turn.local.is_frozen = false,
        }
        self.handlers.hand_over(turn)?;
        while !turn.local.is_frozen && !turn.local.held.is_empty() {
            let input = turn.local.held.remove(0);
            self.receive(turn, input)?;
            self.handlers.hand_over(turn)?;
        }
        Ok(())
    }

    /// Hands a process an input, or holds that until it thaws.
    fn receive(&mut self, turn: &mut Turn, input: Input) -> Result<(), Stop> {
        let Self { handlers, messages, .. } = self;
        match input {
            _ if turn.local.is_frozen && handlers.plan.has_rounds => turn.local.held.push(input),
            Input::Message(packet) => {
                handlers.deliver(turn, &messages[receiver_of(packet)][message_of(packet)])?
            }
            Input::Round(round) => handlers.begin_round(turn, round)?,
            Input::Action(place) => {
                handlers.act(turn, &handlers.plan.scripts[turn.index()].actions[place as usize])?
            }
        }
        Ok(())
    }

    /// Each way to crash for good when some of the copies of the `nth` message have gone out.
    fn crashes_while_sending(&mut self, question: Question, nth: u64) -> Result<Vec<Turn>, Stop> {
        let mut all = Vec::new();
        for mut turn in self.turns(question, Some(nth))? {
            let own = turn.index();
            let Some(post) = turn.broken_post() else { continue };
            let others = members(post.receivers).filter(|to| *to != own).collect_vec();
            if others.len() > MAX_OUTCOMES.ilog2() as usize {
                let count = others.len();
                return refuse(format!(
                    "a crash can cut a broadcast to {count} short in too many ways"
                ));
            }
            turn.local.base.status = Status::Gone;
            for reached in others.into_iter().powerset() {
                turn.broken_post().expect("it is still there").receivers = group(reached);
                all.push(turn.clone());
            }
        }
        Ok(all)
    }

    /// The copies that set out, but for those that nothing will ever notice.
    fn packets(&mut self, turn: &Turn) -> Result<Vec<(usize, Packet)>, Error> {
        let Handlers { plan, system, uses, .. } = &self.handlers;
        let moves_clocks = !system.settings.only_relevant
            && uses.intersects(Uses::LAMPORT | Uses::VECTOR | Uses::ENVELOPE);
        let mut packets = Vec::new();
        for (place, post) in turn.posts.iter().enumerate() {
            let (protocol, role) = (post.message.protocol.into(), post.message.role.counterpart());
            for to in members(post.receivers)
                .filter(|to| moves_clocks || plan.ever_holds(*to, protocol, role))
            {
                let (message, _) = self.messages[to].insert_full(post.message.clone());
                if message == MAX_MESSAGES {
                    return refuse(format!(
                        "{} gets over {message} different messages",
                        plan.pid(to)
                    ));
                }
                let copy = (place, packet(message, turn.index(), to));
                packets.extend(std::iter::repeat_n(copy, plan.copies(turn.index(), post.nth, to)));
            }
        }
        Ok(packets)
    }

    fn answer(&mut self, question: Question) -> Result<(), Stop> {
        self.misses += 1;
        let first = self.memo.moves.len();
        for outcome in self.outcomes(question)? {
            let it = self.summarise(question, outcome);
            self.memo.moves.push(it);
            self.questions.push(question);
        }
        let (memo, usual) = (&mut self.memo, (self.handlers.plan.usual_scope(), question.local));
        if let (Trigger::Message(packet), [only]) = (question.trigger, &memo.moves[first..])
            && only.is_idle
            && memo.tests_of(only).iter().all(|test| *test == usual)
            && only.tests.len() <= 1
            && !question.crashes
        {
            memo.learn_ignored(question.local, packet);
        }
        memo.learn(question, first as u32..memo.moves.len() as u32);
        Ok(())
    }

    fn summarise(&mut self, question: Question, turn: Turn) -> Move {
        let (index, status, trigger) = (turn.index(), turn.status(), question.trigger);
        self.has_arbitrary |= turn.choices.made.iter().any(|(draw, _)| *draw == Draw::Arbitrary);
        let (before, script) =
            (&self.locals[question.local as usize], &self.handlers.plan.scripts[index]);
        let is_asked = script.actions.get(before.done as usize).is_some_and(is_request);
        self.has_acted |= match trigger {
            Trigger::Message(_) | Trigger::Timer | Trigger::JudgeTimer => true,
            Trigger::Script => is_asked && before.parts != turn.local.parts,
            Trigger::Round => before.parts != turn.local.parts,
            _ => false,
        };
        self.work.extend(turn.work);
        let next = self.intern(turn.local);
        let intern = |(scope, local)| {
            (scope, if self.locals[next as usize] == local { next } else { self.intern(local) })
        };
        let tests = turn.tests.into_iter().map(intern).collect_vec();

        let packets = turn.packets.iter().map(|(_, packet)| *packet);
        let mut change = hash_local(next).wrapping_sub(hash_local(question.local));
        if let Trigger::Message(packet) = trigger {
            change = change.wrapping_sub(hash_packet(packet, 0));
        }
        let has_fired =
            turn.timer.is_some() && self.memo.local(question.local).status == Status::Up;
        let crashes = question.crashes || trigger == Trigger::Crash;
        let is_fault = matches!(trigger, Trigger::Pause | Trigger::Reboot | Trigger::Freeze);
        Move {
            change: packets.clone().fold(change, |sum, it| sum.wrapping_add(hash_packet(it, 0))),
            next,
            is_idle: next == question.local && turn.packets.is_empty() && !turn.has_failed,
            sends: append(&mut self.memo.sends, packets),
            tests: append(&mut self.memo.tests, tests),
            process: index as u8,
            is_last: status == Status::Gone,
            stops_run: turn.has_failed,
            cost: Cost {
                timers: (has_fired && trigger == Trigger::Timer).into(),
                faults: u8::from(crashes) + u8::from(is_fault),
                crashes: (crashes && !self.handlers.plan.scripts[index].is_doomed).into(),
            },
        }
    }

    fn intern(&mut self, local: Local) -> LocalId {
        let (id, is_new) = self.locals.insert_full(local);
        if is_new {
            let (local, plan) = (&self.locals[id], self.handlers.plan);
            let script = &plan.scripts[usize::from(local.base.index)];
            let mut parts = local.parts.iter().zip(plan.setup.protocols());
            let outline = Outline {
                observed: observe(local, &mut self.handlers),
                told_down: local.told_down,
                status: local.base.status,
                is_frozen: local.is_frozen,
                has_timers: !local.timers.iter().all(|timer| self.is_judges(timer)),
                has_judge_timers: local.timers.iter().any(|timer| self.is_judges(timer)),
                has_script: (local.done as usize) < script.actions.len(),
                will_return: (local.done as usize) < script.last_return,
                watches_links: parts.any(|((roles, _), it)| it.watches_links && !roles.is_empty()),
            };
            self.memo.add_local(outline);
        }
        id as LocalId
    }

    fn is_judges(&self, timer: &Timer) -> bool {
        self.handlers.system.is_judge(timer.protocol.into())
    }
}

/// Returns the places of the `items` in the list.
fn append<T>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Range<u32> {
    let start = list.len() as u32;
    list.extend(items);
    start..list.len() as u32
}
