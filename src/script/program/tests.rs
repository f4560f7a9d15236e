use proptest::prelude::*;

use super::child::one_line;
use super::context::{Timers, perform};
use super::declared::Declared;
use super::memo::{Key, Memo, Node};
use super::record::{Record, State};
use super::reply::{Action, Ending, Reply};
use crate::lanes::{Context, Harness, Input, Pid, Protocol, Role};
use crate::script::declaration::Kinds;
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
    let kinds = Declared::read(DECLARATION).unwrap().declaration.kinds;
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

/// Replies as a program gives them.
const VALID: [&str; 5] = [
    r#"[["log","é"],["send",2,"M",{"a":[1,{"$items":[2.5]}]}],["random",1,6]]"#,
    r#"[["set_timer",500,"M",{"a":7}],["state",{"a":{"$timer":-1},"b":{"$pairs":[[1,2]]}}]]"#,
    r#"[["set_vector",[1,2,3]],["output","M"],["crash_for",9],["fail","why","f.py",3]]"#,
    r#"[["declare",{"name":"t","state":{"a":[0]},"variables":{"v":{"default":1,"min":0}}}]]"#,
    r#"[["declare",{"name":"t","properties":[{"name":"p","when":"always","faults":"all"}]}]]"#,
];

/// A valid reply, with other bytes in some places, or another value in place of a number.
fn mutated() -> impl Strategy<Value = Vec<u8>> {
    let nested = |open: &str, close: &str, depth| open.repeat(depth) + "0" + &close.repeat(depth);
    let value = prop_oneof![
        json(),
        prop::sample::select(vec![100, 126, 50_000]).prop_map(move |it| nested("[", "]", it)),
        prop::sample::select(vec![60, 20_000]).prop_map(move |it| nested(r#"{"$value":"#, "}", it)),
        "-?[1-9][0-9]{17,400}(e-?[0-9]{1,30})?",
    ];
    let bytes = prop::collection::vec(any::<u8>(), 0..3);
    let edit = prop_oneof![3 => value.prop_map(Ok), 1 => bytes.prop_map(Err)];
    let edits = prop::collection::vec((any::<prop::sample::Index>(), edit), 1..3);
    (prop::sample::select(&VALID[..]), edits).prop_map(|(reply, edits)| {
        let mut line = reply.as_bytes().to_vec();
        for (place, edit) in edits {
            let fits = |at: &usize| edit.is_err() || line[*at].is_ascii_digit();
            let places = Vec::from_iter((0..line.len()).filter(fits));
            if !places.is_empty() {
                let at = *place.get(&places);
                line.splice(at..=at, edit.map_or_else(|bytes| bytes, String::into_bytes));
            }
        }
        line
    })
}

/// Does with a reply all that a run or a view would. An error must be short.
fn use_reply(text: &str) {
    let reply = match Reply::read(text, &Declared::read(DECLARATION).unwrap().declaration.kinds) {
        Ok(reply) => reply,
        Err(why) => return assert!(why.starts_with("wrote `") && why.len() < 500, "{why}"),
    };
    assert!(reply.ending.is_some() || !reply.actions.is_empty());
    let actions = Performer(reply.actions.into_iter().flatten().collect());
    Harness::new(Pid(1), Role::Peer, 3).handle(&actions, &mut (), Input::Start);
    let state = match reply.ending {
        Some(Ending::State(record, _)) => Some(record),
        Some(Ending::Declare(object)) => Declared::read(&object).ok().map(|it| it.first_state),
        _ => None,
    };
    for record in actions.0.into_iter().filter_map(|action| action.payload).chain(state) {
        assert!(format!("{record:?}").starts_with(&record.kind.name));
        assert!(serde_json::from_str::<serde::de::IgnoredAny>(&written(&record)).is_ok());
    }
}

proptest! {
    #[test]
    fn a_damaged_reply_is_used_or_refused(mut line in mutated()) {
        let is_clean = !line.contains(&b'\n') && str::from_utf8(&line).is_ok();
        line.push(b'\n');
        let end = line.iter().position(|byte| *byte == b'\n').unwrap();
        let text = one_line(line, end, true);
        prop_assert_eq!(text.is_ok(), is_clean);
        text.iter().for_each(|text| use_reply(text));
    }

    #[test]
    fn any_line_is_performed_or_refused(line in line(), cut in any::<prop::sample::Index>(), junk in ".{0,3}") {
        let (head, tail) = line.split_at(cut.index(line.len()));
        [&line, head, &format!("{head}{junk}{tail}")].into_iter().for_each(use_reply);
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
fn a_declaration_cannot_have_endless_names() {
    let fields = Vec::from_iter((0..1001).map(|nth| format!(r#""f{nth}":0"#))).join(",");
    for part in ["state", "variables"] {
        let refusal = Declared::read(&format!(r#"{{"name":"t","{part}":{{{fields}}}}}"#)).err();
        assert_eq!(refusal, Some(format!("`{part}` has more than 1000 entries")));
    }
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
