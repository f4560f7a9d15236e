use proptest::prelude::*;

use super::context::{Timers, perform};
use super::declared::Declared;
use super::memo::{Key, Memo, Node};
use super::record::{Record, State};
use super::reply::{Action, Ending, Kinds, Reply};
use crate::lanes::{Context, Harness, Input, Pid, Protocol, Role};
use crate::value::Data;

const DECLARATION: &str = r#"{"name":"t","state":{"a":0,"b":null},"messages":{"M":["a"]},
    "timers":{"M":"a"},"outputs":{"M":[]}}"#;
const NAMES: &str = "send broadcast output set_timer cancel_timer cancel_timers mark unmark log \
    set_local_time set_variance set_lamport merge_lamport set_vector merge_vector tick_vector \
    status tally crash crash_for weight random chance has_role variable clock_history envelope \
    state holds violated survives fail declare";
const KEYS: &str = "a b M $ $timer $items $pairs $value name state messages variables default \
    min stable properties handlers when faults";

fn one_of(words: &'static str) -> impl Strategy<Value = String> {
    prop::sample::select(Vec::from_iter(words.split(' '))).prop_map(|word| format!("{word:?}"))
}

/// Texts that are JSON, and often close to what the wire wants.
fn json() -> impl Strategy<Value = String> {
    let odd = ["null", "true", "1e999", "-1e300", "0.5", "18446744073709551615", r#""\ud800""#];
    let leaf = prop_oneof![
        3 => (-3..4i64).prop_map(|number| number.to_string()),
        1 => prop_oneof![Just(i64::MIN), Just(i64::MAX), any::<i64>()].prop_map(|it| it.to_string()),
        2 => prop::sample::select(odd.to_vec()).prop_map(String::from),
        2 => one_of(KEYS),
        3 => Just(r#""M""#.to_owned()),
    ];
    leaf.prop_recursive(3, 12, 3, |part| {
        let member = (one_of(KEYS), part.clone()).prop_map(|(key, it)| format!("{key}:{it}"));
        prop_oneof![
            prop::collection::vec(part, 0..3).prop_map(|all| format!("[{}]", all.join(","))),
            prop::collection::vec(member, 0..3).prop_map(|all| format!("{{{}}}", all.join(","))),
        ]
    })
}

fn line() -> impl Strategy<Value = String> {
    let action = (one_of(NAMES), prop::collection::vec(json(), 0..4))
        .prop_map(|(name, arguments)| format!("[{}]", [vec![name], arguments].concat().join(",")));
    prop::collection::vec(action, 0..5).prop_map(|all| format!("[{}]", all.join(",")))
}

/// Performs each action on its Start.
struct Performer(Vec<Action>);

impl Protocol for Performer {
    type State = ();
    type Message = Record;
    type Timer = Record;

    fn on_start(&self, (): &mut (), ctx: &mut Context<Self>) {
        let timers = &mut Timers { kept: &[], set: Vec::new() };
        for action in &self.0 {
            if let Ok(Some(answer)) = perform(ctx, timers, action) {
                assert!(serde_json::from_str::<serde_json::Value>(&answer).is_ok(), "{answer}");
            }
        }
    }

    fn on_message(&self, (): &mut (), _: &mut Context<Self>, _: Pid, _: Record) {}
}

fn read_state(object: &str) -> (Record, Vec<i64>) {
    let kinds = Declared::read(DECLARATION).unwrap().kinds;
    match Reply::read(&format!(r#"[["state",{object}]]"#), &kinds).unwrap().ending {
        Some(Ending::State(record, timers)) => (record, timers),
        _ => panic!("{object} was refused"),
    }
}

fn written(record: &Record) -> String {
    let mut line = String::new();
    record.write(&mut line);
    line
}

proptest! {
    #[test]
    fn any_line_is_performed_or_refused(line in line(), cut in any::<prop::sample::Index>(), junk in ".{0,3}") {
        let kinds = Declared::read(DECLARATION).unwrap().kinds;
        let (head, tail) = line.split_at(cut.index(line.len()));
        for text in [&line, head, &format!("{head}{junk}{tail}")] {
            match Reply::read(text, &kinds) {
                Ok(reply) => {
                    prop_assert!(reply.ending.is_some() || !reply.actions.is_empty());
                    let actions = Performer(reply.actions.into_iter().flatten().collect());
                    Harness::new(Pid(1), Role::Peer, 3).handle(&actions, &mut (), Input::Start);
                }
                Err(why) => prop_assert!(why.starts_with("wrote `") && why.len() < 500, "{why}"),
            }
        }
    }

    #[test]
    fn any_state_is_shown_and_comes_back_as_it_was(a in json(), b in json()) {
        let (record, timers) = read_state(&format!(r#"{{"b":{b}, "a": {a}}}"#));
        let given = format!(r#"{{"a":{a},"b":{b}}}"#);
        prop_assert!(!timers.is_empty() || written(&record) == given);
        let (again, numbers) = read_state(&written(&record));
        prop_assert_eq!(written(&again), written(&record));
        prop_assert!(numbers.into_iter().eq(0..timers.len() as i64));
        let state = State { record: Some(record), timers: Vec::new() };
        prop_assert_eq!(state.value().fields().len(), 2);
    }

    #[test]
    fn any_declaration_is_read_or_refused(key in one_of(KEYS), part in json()) {
        match Declared::read(&format!(r#"{{"name":"t",{key}:{part}}}"#)) {
            Ok(declared) => prop_assert!(written(&declared.first_state).starts_with('{'), "no object"),
            Err(why) => prop_assert!(!why.is_empty()),
        }
    }
}

#[test]
fn timers_are_numbered_by_their_place_in_the_state() {
    let (record, timers) =
        read_state(r#"{"a":[{"$timer":-1},{ "$timer" : 4 },{"$timer":-1}],"b":"{\"$timer\":7}"}"#);
    let expected = r#"{"a":[{"$timer":0},{"$timer":1},{"$timer":0}],"b":"{\"$timer\":7}"}"#;
    assert_eq!((written(&record), timers), (expected.to_owned(), vec![-1, 4]));
}

#[test]
fn a_full_memo_keeps_the_replies_that_are_held() {
    let (mut memo, kinds) = (Memo::default(), Kinds::default());
    let key = |line: &str| Key::new(Node::default(), Default::default(), line);
    let mut add = |line: &str| memo.add(key(line), Reply::read(r#"[["holds"]]"#, &kinds).unwrap());
    let _held = add("held");
    for line in ["dropped", &"large".repeat(1 << 20), "last"] {
        add(line);
    }
    assert!(memo.get(&key("held")).is_some() && memo.get(&key("dropped")).is_none());
}
