//! The test of a property, and the answers to its questions.

use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::context::{pids, weight};
use super::record::State;
use super::reply::{Action, Ending};
use super::run::{Programmed, Run};
use crate::lanes::{self, Verdict};
use crate::script::checks;
use crate::script::sandbox::excerpt;

type Member<'a> = lanes::Member<'a, Programmed>;
type View<'a> = lanes::View<'a, Programmed>;

impl Run {
    /// Tests the `nth` property, from 0. Those that always hold are given the `one` that has acted.
    pub fn test(&self, nth: usize, one: Option<&Member>, view: &View) -> Verdict {
        let name = &self.program.declared.declaration.properties[nth].name;
        let memory = self.memory.borrow().clone();
        let (when, process) = match one {
            Some(one) => ("always", format!(r#","process":{}"#, member(one))),
            None => ("finally", String::new()),
        };
        let call =
            format!(r#"{{"call":"{when}","name":{},"memory":{memory}{process}}}"#, json!(name));
        let verdict = |ending: &Ending| match ending {
            Ending::Holds(new) => {
                self.memory.replace(new.clone().unwrap_or(memory));
                Some(Ok(()))
            }
            Ending::Violated(reason) => Some(Err(excerpt(reason))),
            _ => None,
        };
        let answer = &mut |question: &Action| self.answer(question, one, view).map(Some);
        let verdict = self.converse(name).hold(call, answer, "`holds` or `violated`", verdict);
        verdict.map_err(|reason| view.fail(reason)).unwrap_or(Ok(()))
    }

    fn answer(
        &self,
        question: &Action,
        one: Option<&Member>,
        view: &View,
    ) -> Result<String, String> {
        let known = |nth| checks::known(view, question.pid(nth)?);
        let answer: Json = match &*question.name {
            "members" => {
                return Ok(format!("[{}]", view.members().map(|it| member(&it)).join(",")));
            }
            "member" => {
                return Ok(view.member(question.pid(0)?).map_or("null".into(), |it| member(&it)));
            }
            "field" => {
                let (place, pid) = (self.place(question)?, question.pid(1)?);
                let own = one.filter(|one| one.pid == pid).map(|one| one.state);
                let state = own.or_else(|| view.member(pid).map(|other| other.state));
                return Ok(self.field(state.ok_or(format!("{pid} is no member"))?, place).into());
            }
            "fields" => {
                let place = self.place(question)?;
                return Ok(format!(
                    "[{}]",
                    view.members().map(|it| self.field(it.state, place)).join(",")
                ));
            }
            "pids" => pids(&mut view.pids().iter().copied()),
            "now" => view.now().0.into(),
            "round" => view.round().into(),
            "neighbours" => pids(&mut view.neighbours(known(0)?)),
            "successor" => view.successor(known(0)?).0.into(),
            "predecessor" => view.predecessor(known(0)?).0.into(),
            "weight" => weight(view.weight(known(0)?, known(1)?)),
            "is_cut" => view.is_cut(known(0)?, known(1)?).into(),
            "marked" => view.marked().iter().map(|(a, b)| json!([a.0, b.0])).collect(),
            "messages" => view.messages(known(0)?).into(),
            other => return Err(format!("a property has no question `{other}`")),
        };
        Ok(answer.to_string())
    }

    /// That of the field which `question` names. It is watched from now on.
    fn place(&self, question: &Action) -> Result<usize, String> {
        let (name, kind) = (question.text(0)?, &self.program.declared.first_state.kind);
        let place = kind.names().position(|known| known == name);
        self.watched.borrow_mut().extend(place);
        place.ok_or_else(|| kind.stray(name))
    }

    fn field<'s>(&'s self, state: &'s State, place: usize) -> &'s str {
        &self.program.declared.record_of(state).values[place]
    }
}

fn member(one: &Member) -> String {
    let Member { pid, is_up, ever_crashed, .. } = one;
    let roles = one.roles.iter().format_with(",", |role, f| f(&format_args!("\"{role}\"")));
    format!(
        r#"{{"pid":{},"is_up":{is_up},"ever_crashed":{ever_crashed},"roles":[{roles}],"vars":{}}}"#,
        pid.0, one.variables.vars
    )
}
