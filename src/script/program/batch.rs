//! Calls that are likely to come, sent in one line so that they share a round trip.
//!
//! Their replies only go into the memo. A call that comes otherwise than foreseen misses them
//! there, so no run depends on what was in a batch.

use std::fmt::Write;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use serde_json::value::RawValue;

use super::child::Trouble;
use super::conversation::Perform;
use super::memo::{Key, Node};
use super::pool::Program;
use super::reply::{Action, Reply};
use crate::prefs::ProgramLimits as Limits;

/// Beyond this, sharing a round trip saves next to nothing.
const MAX_BYTES: usize = 64 << 10;

#[derive(Default)]
pub(super) struct Batch {
    line: String,
    calls: Vec<Foreseen>,
}

/// A call, and the answers to the questions that it will probably ask.
struct Foreseen {
    lines: Vec<String>,
    questions: Arc<[Action]>,
}

impl Batch {
    /// Adds a call, unless the memo has it. Returns whether it was new.
    pub fn add(
        &mut self,
        (program, limits): (&Program, Limits),
        handler: &str,
        call: String,
        answer: Perform,
    ) -> bool {
        let questions = program.usage(handler, |usage| usage.questions.clone());
        let answers = questions.iter().map_while(|question| answer(question).ok().flatten());
        let call = Foreseen { lines: [call].into_iter().chain(answers).collect(), questions };
        if !call.is_new(program, limits) {
            return false;
        }
        if self.line.len() < MAX_BYTES && program.usage(handler, |usage| usage.count_in_batch()) {
            self.line.extend([if self.calls.is_empty() { "[[" } else { ",[" }, &call.lines[0]]);
            for (question, answer) in call.questions.iter().zip(&call.lines[1..]) {
                self.line.extend([",[[\"", &question.name, "\""]);
                for argument in &question.arguments {
                    let _ = write!(self.line, ",{argument}");
                }
                self.line.extend(["],", answer, "]"]);
            }
            self.line.push(']');
            self.calls.push(call);
        }
        true
    }

    /// Sends what there is. A program that fails at that gets its calls one by one from then on,
    /// which also tells whether the call at fault ever comes.
    pub fn send(&mut self, program: &Program, limits: Limits) {
        if !self.calls.is_empty()
            && let Err(Trouble::Fault(_)) = std::mem::take(self).exchange(program, limits)
        {
            program.takes_batches.store(false, Relaxed);
        }
    }

    fn exchange(self, program: &Program, limits: Limits) -> Result<(), Trouble> {
        let mut child = program.take_child(limits)?;
        let text = child.exchange(&(self.line + "]"))?;
        let all = serde_json::from_str::<Vec<Vec<&RawValue>>>(&text).ok();
        let all = all.filter(|all| all.len() == self.calls.len());
        let all = all.ok_or_else(|| Trouble::Fault("did not answer each call".into()))?;
        program.give_back(child);
        let mut memo = program.memo_mut();
        for (call, replies) in self.calls.iter().zip(all) {
            let mut node = Node::default();
            for (nth, (line, text)) in call.lines.iter().zip(replies).enumerate() {
                let (next, reply) =
                    memo.add(Key::new(node, limits, line), program.read(text.get())?);
                if !call.has_guessed(nth, &reply) {
                    break;
                }
                node = next;
            }
        }
        Ok(())
    }
}

impl Foreseen {
    fn has_guessed(&self, nth: usize, reply: &Reply) -> bool {
        reply.question().zip(self.questions.get(nth)).is_some_and(|(one, other)| one.is_like(other))
    }

    /// Whether a batch could add to what the memo knows of it.
    fn is_new(&self, program: &Program, limits: Limits) -> bool {
        let (memo, mut node) = (program.memo(), Node::default());
        for (nth, line) in self.lines.iter().enumerate() {
            match memo.get(&Key::new(node, limits, line)) {
                None => return true,
                Some((next, reply)) if self.has_guessed(nth, &reply) => node = next,
                Some(_) => break,
            }
        }
        false
    }
}
