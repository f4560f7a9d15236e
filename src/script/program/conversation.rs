//! One call of a handler or a property: lanesim's lines, and the program's replies to them.
//!
//! A reply comes from the memo if it can. Otherwise a child is led through the call so far, and
//! asked. Some calls are made twice, to find a program that is no function of its input.

use std::sync::Arc;

use serde_json::json;

use super::child::{Child, Trouble};
use super::memo::{Key, Node};
use super::pool::{Program, explain, two_answers};
use super::prefetch;
use super::reply::{Action, Ending, Reply};
use crate::prefs::ProgramLimits as Limits;

const MAX_QUESTIONS: usize = 100_000;
/// These calls of a handler are repeated in a new child, which has none of the others' globals.
const IN_A_NEW_CHILD: [u64; 6] = [8, 1, 2, 4, 16, 32];

/// Carries out an action. If that is a question, it returns the answer.
pub(super) type Perform<'a> = &'a mut dyn FnMut(&Action) -> Result<Option<String>, String>;

pub(super) struct Conversation<'a> {
    program: &'a Program,
    limits: Limits,
    handler: &'a str,
    said: Vec<String>,
    heard: Vec<Arc<Reply>>,
    node: Node,
    /// The one that has been told all so far. If it is dropped in mid-call, it ends.
    child: Option<Child>,
    /// Whether the memo has lacked a reply.
    pub was_new: bool,
}

impl<'a> Conversation<'a> {
    pub fn new(program: &'a Program, limits: Limits, handler: &'a str) -> Self {
        let (said, heard, node, child, was_new) = Default::default();
        Self { program, limits, handler, said, heard, node, child, was_new }
    }

    /// Makes the call, and has each action performed. Returns what `read` makes of its ending,
    /// which is nothing unless that is the one `wanted`.
    pub fn hold<T>(
        &mut self,
        call: String,
        perform: Perform,
        wanted: &str,
        read: impl FnOnce(&Ending) -> Option<T>,
    ) -> Result<T, String> {
        let reply = self.lead_to_end(call, perform)?;
        reply.ending.as_ref().and_then(read).ok_or_else(|| self.unwanted(&reply, wanted))
    }

    fn lead_to_end(&mut self, mut line: String, perform: Perform) -> Result<Arc<Reply>, String> {
        let mut done = 0;
        while self.said.len() < MAX_QUESTIONS {
            let (reply, mut answer) = (self.say(line)?, None);
            for (nth, action) in reply.actions.iter().enumerate() {
                let is_question = reply.ending.is_none() && nth + 1 == reply.actions.len();
                let outcome = action.as_ref().map_err(String::clone).and_then(|action| {
                    let (name, answer) = (&action.name, perform(action)?);
                    match (is_question, answer.is_some()) {
                        (true, false) => Err(format!("a line cannot end with `{name}`")),
                        (false, true) => Err(format!("the question `{name}` must end its line")),
                        _ => Ok(answer),
                    }
                });
                done += 1;
                answer = outcome.map_err(|reason| self.refuse(done, &reason))?;
            }
            match answer {
                Some(answer) => line = answer,
                None => return Ok(reply),
            }
        }
        Err(self.locate(&format!("more than {MAX_QUESTIONS} questions; is this an endless loop?")))
    }

    fn unwanted(&self, reply: &Reply, wanted: &str) -> String {
        match &reply.ending {
            Some(Ending::Fail { reason, file: None, line: None }) => self.locate(reason),
            Some(Ending::Fail { reason, file, line }) => {
                self.program.launch.locate_at(file.as_deref(), *line, reason)
            }
            _ => self.locate(&format!("the last line must end with {wanted}")),
        }
    }

    pub fn locate(&self, reason: &str) -> String {
        self.program.launch.locate(&format!("in `{}`: {reason}", self.handler))
    }

    /// The error for the `nth` action. To learn its line, the program is asked to fail there.
    fn refuse(&mut self, nth: usize, reason: &str) -> String {
        self.child = None;
        if self.program.declared.offers("refuse") {
            let mut again = Self::new(self.program, self.limits, self.handler);
            let call = self.call_with("refuse", &json!([nth, reason]).to_string());
            for line in [call].into_iter().chain(self.said[1..].iter().cloned()) {
                let Ok(reply) = again.say(line) else { break };
                match &reply.ending {
                    Some(Ending::Fail { reason: its, .. }) if reason.starts_with(its) => {
                        return self.unwanted(&reply, "");
                    }
                    Some(_) => break,
                    None => {}
                }
            }
        }
        self.locate(reason)
    }

    fn call_with(&self, key: &str, value: &str) -> String {
        format!(r#"{{"{key}":{value},{}"#, &self.said[0][1..])
    }

    fn say(&mut self, line: String) -> Result<Arc<Reply>, String> {
        let key = Key::new(self.node, self.limits, &line);
        self.said.push(line);
        let known = self.child.is_none().then(|| self.program.memo().get(&key)).flatten();
        let (node, reply) = match known {
            Some(known) => known,
            None => self.learn(key)?,
        };
        prefetch::note(&reply);
        self.node = node;
        self.heard.push(reply.clone());
        Ok(reply)
    }

    fn learn(&mut self, key: Key) -> Result<(Node, Arc<Reply>), String> {
        self.was_new = true;
        if let Some(failure) = self.program.memo().failure(self.limits, &self.said) {
            return Err(failure);
        }
        let learnt = self.ask().and_then(|reply| {
            let (text, has_failed) = (reply.text.clone(), reply.has_failed());
            let kept = self.program.memo_mut().add(key, reply);
            // Two threads that run out of time in one call stop at different lines.
            if !(has_failed && kept.1.has_failed()) {
                agree(&kept.1.text, &text)?;
            }
            Ok(kept)
        });
        learnt.map_err(|trouble| {
            // A replay must stop there too, and not wait for the program once more.
            let is_fault = !matches!(trouble, Trouble::Interrupted);
            let reason = explain(&self.program.launch, trouble, &format!("in `{}`", self.handler));
            if is_fault {
                self.program.memo_mut().add_failure(self.limits, &self.said, &reason);
            }
            reason
        })
    }

    fn ask(&mut self) -> Result<Reply, Trouble> {
        let (mut child, text);
        if let Some(told) = self.child.take() {
            child = told;
            text = child.exchange(&self.said[self.said.len() - 1])?;
        } else {
            child = self.program.take_child(self.limits)?;
            text = self.repeat(&mut child, &self.said[0])?;
        }
        let reply = self.program.read(&text)?;
        match reply.ending {
            None => self.child = Some(child),
            // A call that has run out of time would stop at another line.
            Some(Ending::Fail { .. }) => self.program.give_back(child),
            Some(_) => {
                self.ask_twice(&mut child, &text)?;
                self.program.give_back(child);
            }
        }
        Ok(reply)
    }

    /// Leads `child` through the call so far, and returns its reply to the last line.
    fn repeat(&self, child: &mut Child, call: &str) -> Result<String, Trouble> {
        child.begin_call();
        let mut text = child.exchange(call)?;
        for (earlier, answer) in self.heard.iter().zip(&self.said[1..]) {
            agree(&earlier.text, &text)?;
            text = child.exchange(answer)?;
        }
        Ok(text)
    }

    /// Makes a call that has ended with `last` again, if it is the turn of one.
    fn ask_twice(&self, child: &mut Child, last: &str) -> Result<(), Trouble> {
        let (is_due, calls) = self.program.usage(self.handler, |usage| {
            if !self.heard.is_empty() {
                usage.questions =
                    self.heard.iter().filter_map(|it| it.question().cloned()).collect();
            }
            (usage.count(), usage.calls)
        });
        let forgets = self.program.declared.offers("again");
        if is_due {
            let call = if forgets { &self.call_with("again", "true") } else { &self.said[0] };
            agree(last, &self.repeat(child, call)?)?;
        }
        // A start is slow, and a program that forgets by itself needs few.
        if IN_A_NEW_CHILD[..if forgets { 1 } else { 6 }].contains(&calls) {
            agree(last, &self.repeat(&mut self.program.new_child(self.limits)?, &self.said[0])?)?;
        }
        Ok(())
    }
}

fn agree(first: &str, second: &str) -> Result<(), Trouble> {
    if first == second { Ok(()) } else { Err(two_answers(first, second)) }
}
