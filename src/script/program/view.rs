//! The answers to a property's questions.

use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::context::{pids, weight};
use super::record::{Record, State};
use super::reply::Action;
use crate::lanes::{Member, Protocol, View};
use crate::script::checks;

/// A program as a protocol, with one profile of values for its variables.
pub(super) trait Profiled: Protocol<State = State> {
    /// Those values, as an object.
    fn vars(&self) -> &str;
}

/// What a property is shown.
pub(super) struct Asked<'a, P: Profiled> {
    pub view: &'a View<'a, P>,
    /// The process that has just acted.
    pub one: Option<&'a Member<'a, P>>,
    pub first_state: &'a Record,
    /// Is told the place of each field that is read.
    pub watch: &'a dyn Fn(usize),
}

impl<P: Profiled> Asked<'_, P> {
    pub fn answer(&self, question: &Action) -> Result<String, String> {
        let view = self.view;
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
                let own = self.one.filter(|one| one.pid == pid).map(|one| one.state);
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

    /// That of the field which `question` names.
    fn place(&self, question: &Action) -> Result<usize, String> {
        let (name, kind) = (question.text(0)?, &self.first_state.kind);
        let place = kind.names().position(|known| known == name).inspect(|it| (self.watch)(*it));
        place.ok_or_else(|| kind.stray(name))
    }

    fn field<'s>(&'s self, state: &'s State, place: usize) -> &'s str {
        &state.record.as_ref().unwrap_or(self.first_state).values[place]
    }
}

pub(super) fn member(one: &Member<impl Profiled>) -> String {
    let Member { pid, is_up, ever_crashed, .. } = one;
    let roles = one.roles.iter().format_with(",", |role, f| f(&format_args!("\"{role}\"")));
    format!(
        r#"{{"pid":{},"is_up":{is_up},"ever_crashed":{ever_crashed},"roles":[{roles}],"vars":{}}}"#,
        pid.0,
        one.variables.vars()
    )
}
