//! Reading a program's line: some actions, and then a question or an ending.

use std::sync::Arc;

use itertools::Itertools;
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::record::Record;
use crate::lanes::Pid;
use crate::require;
use crate::script::declaration::{Kind, Kinds};

const MAX_ACTIONS: usize = 100_000;

pub(super) struct Reply {
    pub text: Box<str>,
    /// One that is wrong is refused only in its turn, so that the program can name its line.
    pub actions: Vec<Result<Action, String>>,
    /// Without one, the last action is a question.
    pub ending: Option<Ending>,
}

#[derive(Clone)]
pub(super) struct Action {
    pub name: String,
    pub arguments: Vec<Json>,
    /// The message, timer or output that it carries.
    pub payload: Option<Record>,
}

pub(super) enum Ending {
    Declare(Box<str>),
    /// With the numbers by which the call knew the timers that it names.
    State(Record, Vec<i64>),
    /// With the properties' memory, unless that stays as it was.
    Holds(Option<Arc<str>>),
    Violated(String),
    Survives(u64),
    Fail {
        reason: String,
        file: Option<String>,
        line: Option<u64>,
    },
}

impl Reply {
    /// The error is to follow "the program".
    pub fn read(text: &str, kinds: &Kinds) -> Result<Self, String> {
        let garbage = |why: &str| format!("wrote `{text:.80}`, which {why}");
        let line: Vec<Vec<&RawValue>> = serde_json::from_str(text).map_err(|why| {
            garbage(if why.is_data() { "is not a list of lists" } else { "is not JSON" })
        })?;
        require!(line.len() <= MAX_ACTIONS, "did more than {MAX_ACTIONS} things in one line");
        let last = line.last().ok_or_else(|| garbage("has neither a question nor an ending"))?;
        let ending = Ending::read(last, kinds)
            .unwrap_or_else(|reason| Some(Ending::Fail { reason, file: None, line: None }));
        let actions = &line[..line.len() - usize::from(ending.is_some())];
        let actions = actions.iter().map(|parts| Action::read(parts, kinds)).collect();
        Ok(Self { text: text.into(), actions, ending })
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.ending, Some(Ending::Fail { .. }))
    }

    pub fn question(&self) -> Option<&Action> {
        self.actions.last().filter(|_| self.ending.is_none())?.as_ref().ok()
    }
}

impl Ending {
    fn read(parts: &[&RawValue], kinds: &Kinds) -> Result<Option<Self>, String> {
        let raw = |nth: usize| parts.get(nth).map(|part| part.get());
        let action = || Action::plain(parts);
        Ok(Some(match raw(0).unwrap_or_default() {
            r#""declare""# => Self::Declare(raw(1).unwrap_or("null").into()),
            r#""state""# => {
                let mut state = Record::read(&kinds.state, raw(1).unwrap_or("null"), true)?;
                let timers = state.renumber_timers();
                Self::State(state, timers)
            }
            r#""holds""# => Self::Holds(raw(1).map(Arc::from)),
            r#""violated""# => Self::Violated(action()?.text(0)?.into()),
            r#""survives""# => Self::Survives(action()?.count(0)?),
            r#""fail""# => {
                let it = action()?;
                let (file, line) = (it.text(1).ok().map(Into::into), it.count(2).ok());
                Self::Fail { reason: it.text(0)?.into(), file, line }
            }
            _ => return Ok(None),
        }))
    }
}

impl Action {
    fn read(parts: &[&RawValue], kinds: &Kinds) -> Result<Self, String> {
        let (noun, known, at) = match parts.first().map_or("", |name| name.get()) {
            r#""send""# => ("message", &kinds.messages, 2),
            r#""broadcast""# => ("message", &kinds.messages, 1),
            r#""set_timer""# => ("timer", &kinds.timers, 2),
            r#""output""# => ("output", &kinds.outputs, 1),
            _ => return Self::plain(parts),
        };
        let action = Self::plain(&parts[..parts.len().min(at + 1)])?;
        let name = action.text(at - 1)?;
        let unknown = || Kind::unknown(noun, name, &mut known.iter().map(|kind| &**kind));
        let kind = known.iter().find(|kind| kind.name == name).ok_or_else(unknown)?;
        let payload = Record::read(kind, parts.get(at + 1).map_or("{}", |it| it.get()), false)?;
        require!(!payload.names_a_timer(), "`{name}` carries a timer's id; keep that in the state");
        Ok(Self { payload: Some(payload), ..action })
    }

    fn plain(parts: &[&RawValue]) -> Result<Self, String> {
        let mut parts = parts.iter().map(|part| serde_json::from_str::<Json>(part.get()));
        let Some(Ok(Json::String(name))) = parts.next() else {
            return Err("an action is a list that begins with its name".into());
        };
        let arguments = parts.try_collect().map_err(|why| format!("in `{name}`: {why}"))?;
        Ok(Self { name, arguments, payload: None })
    }

    pub fn is_like(&self, other: &Self) -> bool {
        self.name == other.name && self.arguments == other.arguments
    }

    /// The `nth` argument, from 0, if `read` takes it for what is `wanted`.
    pub fn argument<'a, T>(
        &'a self,
        nth: usize,
        wanted: &str,
        read: impl FnOnce(&'a Json) -> Option<T>,
    ) -> Result<T, String> {
        read(self.arguments.get(nth).unwrap_or(&Json::Null)).ok_or_else(|| self.unfit(nth, wanted))
    }

    #[cold]
    fn unfit(&self, nth: usize, wanted: &str) -> String {
        let given = self.arguments.get(nth).map_or("nothing".into(), Json::to_string);
        format!("`{}` expected {wanted}, not {given:.80}", self.name)
    }

    pub fn text(&self, nth: usize) -> Result<&str, String> {
        self.argument(nth, "a string", Json::as_str)
    }

    pub fn integer(&self, nth: usize) -> Result<i64, String> {
        self.argument(nth, "a whole number", Json::as_i64)
    }

    pub fn count(&self, nth: usize) -> Result<u64, String> {
        self.argument(nth, "a whole number from 0", Json::as_u64)
    }

    pub fn counts(&self, nth: usize) -> Result<Vec<u64>, String> {
        let read = |list: &Json| list.as_array()?.iter().map(Json::as_u64).collect();
        self.argument(nth, "a list of whole numbers from 0", read)
    }

    pub fn number(&self, nth: usize) -> Result<f64, String> {
        self.argument(nth, "a number", Json::as_f64)
    }

    /// Half a timeout is a fraction in most languages, so that is rounded.
    pub fn millis(&self, nth: usize) -> Result<i64, String> {
        let read = |time: &Json| time.as_i64().or(time.as_f64().map(|it| it.round() as i64));
        self.argument(nth, "milliseconds", read)
    }

    pub fn pid(&self, nth: usize) -> Result<Pid, String> {
        self.argument(nth, "a PID", |pid| pid.as_u64()?.try_into().ok().map(Pid))
    }
}
