//! Edits are carried into the user's text, and nothing else in it changes.

use lanesim::lanes::{Action, Event, Pid, Scenario, When};
use lanesim::prefs::{Prefs, Value};
use lanesim::protocols::registry;
use lanesim::scenario::Document;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use regex::{Captures, Regex};

use super::arbitrary::{Parts, cases};
use super::open;

const LAB: &str = r#"// Lab 3
Scenario(
    version: 1,
    seed: 0x2A, // the answer
    prefs: {
        // Lossy on purpose.
        "message.prob.outage": 3e1,
        "sim.seconds": 1_0, // short
    },
    events: [ // the story
        // Roles
        (at: Local(0), on: [1,2], action: Activate("dummy", Server)),

        // Trouble
        (action: Crash, /* who */ on: [3], at: Global(3_000)), // P3 dies
        (at: Global(4000), on: [3], action: Recover), // and is back
    ],
)
"#;

/// Editing `text` makes just these replacements in it, whichever line ends it has.
#[track_caller]
fn check(text: &str, edit: impl Fn(&mut Scenario), replacements: &[(&str, &str)]) {
    let replace = |text: String, (old, new): &(&str, &str)| text.replace(old, new);
    let expected = replacements.iter().fold(text.to_owned(), replace);
    for newline in ["\n", "\r\n"] {
        let mut document = open(&text.replace('\n', newline));
        edit(&mut document.scenario);
        assert_eq!(document.text(), expected.replace('\n', newline));
    }
}

fn set(assignment: &str) -> impl Fn(&mut Scenario) {
    move |scenario| scenario.assign(assignment, &registry()).unwrap()
}

fn heal(time: i64) -> Event {
    Event::new(When::Global(time), [], Action::Heal)
}

#[test]
fn a_changed_value_leaves_its_neighbours_alone() {
    check(LAB, set("sim.seconds=20"), &[("1_0", "20")]);
    check(LAB, set("message.prob.outage=30"), &[]);
    check(LAB, |it| it.events[1].on.push(Pid(1)), &[("[3], at", "[3, 1], at")]);
    check(LAB, |it| it.events[1].action = Action::Leave, &[("Crash", "Leave")]);
    check(LAB, |it| it.events[0].on = vec![Pid(2)], &[("[1,2]", "[2]")]);
    check(LAB, |it| it.events[2].every = Some(9), &[("4000), ", "4000), every: 9, ")]);
    check(LAB, |it| it.events[2].steered = true, &[("Recover", "Recover, steered: true")]);
}

#[test]
fn new_text_goes_where_it_belongs() {
    let added = "back\n        (at: Global(5), action: Heal),\n";
    check(LAB, |it| it.events.push(heal(5)), &[("back\n", added)]);
    let added = "processes: { 2: { \"process.localtime\": 5 } },\n    events";
    check(LAB, set("2:process.localtime=5"), &[("events", added)]);
    check(LAB, |it| it.title = "घड़ी".into(), &[("    seed", "    title: \"घड़ी\",\n    seed")]);
}

#[test]
fn the_comments_of_what_is_removed_stay() {
    let crash = "(action: Crash, /* who */ on: [3], at: Global(3_000)), ";
    check(LAB, |it| drop(it.events.remove(1)), &[(crash, "/* who */\n        ")]);
    check(LAB, |it| drop(it.prefs.remove("sim.seconds")), &[("\"sim.seconds\": 1_0, ", "")]);
}

#[test]
fn comments_follow_their_event() {
    let recover = "        (at: Global(4000), on: [3], action: Recover), // and is back\n";
    let moved = format!("story\n{recover}");
    check(LAB, |it| it.events.rotate_right(1), &[(recover, ""), ("story\n", &moved)]);

    let insert_and_edit = |it: &mut Scenario| {
        it.events[2].at = When::Global(4500);
        it.events.insert(2, heal(5));
    };
    let added = "dies\n        (at: Global(5), action: Heal),\n";
    check(LAB, insert_and_edit, &[("4000", "4500"), ("dies\n", added)]);
}

#[test]
fn new_lines_are_indented_like_the_file() {
    let event = "[\n\t\t(at: Global(5), action: Heal),\n\t]";
    let push = |it: &mut Scenario| it.events.push(heal(5));
    check("(\n\tversion: 1\n)", push, &[("1\n", &format!("1,\n\tevents: {event}\n"))]);
    check("(\n\tversion: 1,\n\tevents: [],\n)", push, &[("[]", event)]);
    let spread = "(\n    version: 1,\n    seed: 2,\n)";
    check("Scenario(version: 1)\n", |it| it.seed = 2, &[("(version: 1)", spread)]);
}

#[test]
fn a_hundred_thousand_events_can_all_change() {
    let events = (0..100_000).map(heal).collect();
    let text = Document::new(Scenario { events, ..Scenario::default() }, &registry()).text();
    let mut document = open(&text);
    document.scenario.events.iter_mut().for_each(|event| event.action = Action::Leave);
    assert!(document.text() == text.replace("Heal", "Leave"));
}

#[test]
fn what_can_be_large_is_in_memory_once() {
    let large =
        r#"edges: [(1, 2), (2, 3)], processes: { 1: { "message.prob.outage": 1 } }, events"#;
    let text = LAB.replace("Recover", r#"Set("message.prob.outage", 5)"#).replace("events", large);
    let mut document = open(&text);
    let copy = document.clone();
    document.scenario.seed = 9;
    let setup = document.setup().unwrap();
    assert_eq!(setup.scenario().events.as_ptr(), copy.scenario.events.as_ptr());
    assert_eq!(setup.scenario().edges.as_ptr(), copy.scenario.edges.as_ptr());
    assert!(std::ptr::eq(&*setup.scenario().processes, &*copy.scenario.processes));
    assert_eq!(document.text(), text.replace("0x2A", "9"));
    document.scenario.events.pop();
    assert_eq!((document.scenario.events.len(), setup.scenario().events.len()), (2, 3));
}

#[derive(Clone, Debug)]
enum Edit {
    Insert(Index, Event),
    Replace(Index, Event),
    Act(Index, Action),
    Remove(Index),
    Copy(Index),
    Swap(Index, Index),
    Set(Option<u32>, (String, Value)),
    Unset(Index),
    Process(u32, Option<Prefs>),
    Everything(Box<Scenario>),
}

impl Edit {
    fn any() -> impl Strategy<Value = Self> {
        let (parts, index) = (Parts::wild(), any::<Index>);
        prop_oneof![
            (index(), parts.event()).prop_map(|(at, event)| Self::Insert(at, event)),
            (index(), parts.event()).prop_map(|(at, event)| Self::Replace(at, event)),
            (index(), parts.action()).prop_map(|(at, action)| Self::Act(at, action)),
            index().prop_map(Self::Remove),
            index().prop_map(Self::Copy),
            (index(), index()).prop_map(|(one, other)| Self::Swap(one, other)),
            (proptest::option::of(0..4_u32), parts.pref.clone()).prop_map(|(p, v)| Self::Set(p, v)),
            index().prop_map(Self::Unset),
            (0..4_u32, proptest::option::of(parts.prefs())).prop_map(|(p, v)| Self::Process(p, v)),
            parts.scenario().prop_map(|scenario| Self::Everything(scenario.into())),
        ]
    }

    fn apply(self, scenario: &mut Scenario) {
        let Scenario { events, prefs, processes, .. } = scenario;
        let len = events.len();
        match self {
            Self::Everything(other) => *scenario = *other,
            Self::Insert(at, event) => events.insert(at.index(len + 1), event),
            Self::Set(None, pref) => prefs.extend([pref]),
            Self::Set(Some(pid), pref) => processes.entry(Pid(pid)).or_default().extend([pref]),
            Self::Unset(at) => {
                let key = prefs.keys().nth(at.index(prefs.len() + 1)).cloned();
                prefs.retain(|other, _| Some(other) != key.as_ref());
            }
            Self::Process(pid, Some(own)) => processes.extend([(Pid(pid), own)]),
            Self::Process(pid, None) => drop(processes.remove(&Pid(pid))),
            _ if len == 0 => {}
            Self::Replace(at, event) => events[at.index(len)] = event,
            Self::Act(at, action) => events[at.index(len)].action = action,
            Self::Remove(at) => drop(events.remove(at.index(len))),
            Self::Copy(at) => events.extend_from_within(at.index(len)..=at.index(len)),
            Self::Swap(one, other) => events.swap(one.index(len), other.index(len)),
        }
    }
}

const GAPS: &[&str] =
    &["", "", "", " ", "\n", "\n\t", "//@\n", " // \"@ /*\n  ", "/*@*/", " /* /*@*/ //\n, */ "];

/// `text` with `gaps` around its tokens, a number in each comment, and maybe no last commas.
fn scribble(text: &str, gaps: &[&str], keeps_commas: bool) -> String {
    let tokens = Regex::new(r#"(,\s*)?([)\]}])|"(?:[^"\\]|\\.)*"|[\w.+-]+|\S"#).unwrap();
    let mut gaps = gaps.iter().cycle().zip(0..).map(|(gap, n)| gap.replace('@', &format!("<{n}>")));
    let scribbled = tokens.replace_all(text, |token: &Captures| {
        let kept = token.get(2).filter(|_| !keeps_commas).map_or(&token[0], |close| close.as_str());
        gaps.next().unwrap() + kept
    });
    scribbled.into_owned() + "// the end"
}

fn comment_numbers(text: &str) -> Vec<&str> {
    let mut found: Vec<_> =
        text.split('<').filter_map(|rest| Some(rest.split_once('>')?.0)).collect();
    found.retain(|number| number.parse::<u32>().is_ok());
    found.sort();
    found
}

proptest! {
    #![proptest_config(cases(100))]

    #[test]
    fn save_then_load_is_the_identity(scenario in Parts::wild().scenario()) {
        let text = Document::new(scenario.clone(), &registry()).text();
        prop_assert!(ron::from_str::<ron::Value>(&text).is_ok(), "not RON: {text}");
        prop_assert_eq!(open(&text).scenario, scenario);
    }

    #[test]
    fn edits_keep_every_comment(
        scenario in Parts::wild().scenario(),
        gaps in vec(select(GAPS), 1..40),
        keeps_commas: bool,
        newline in select(&["\n", "\r\n"]),
        saves in vec(vec(Edit::any(), 0..4), 1..4),
    ) {
        let fresh = Document::new(scenario.clone(), &registry()).text();
        let original = scribble(&fresh, &gaps, keeps_commas).replace('\n', newline);
        let mut document = open(&original);
        prop_assert_eq!(&document.scenario, &scenario);
        prop_assert_eq!(&document.text(), &original);
        for edits in saves {
            edits.into_iter().for_each(|edit| edit.apply(&mut document.scenario));
            let (text, edited) = (document.text(), document.scenario);
            document = open(&text);
            prop_assert_eq!(&document.scenario, &edited, "{}", text);
            prop_assert_eq!(comment_numbers(&text), comment_numbers(&original), "{}", text);
            prop_assert_eq!(text.matches('\n').count(), text.matches(newline).count());
        }
    }
}
