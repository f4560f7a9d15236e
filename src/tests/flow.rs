use itertools::Itertools;

use super::*;
use crate::diagram::{Causes, Flow, FlowColumns};
use crate::lanes::What;

fn flow_of(setup: &Setup, options: &Options) -> String {
    attempt(setup, Format::Flow, options).unwrap()
}

#[test]
fn the_flow_tells_each_fate_and_what_is_due() {
    let (from, to) = (Pid(1), Pid(2));
    let events = [
        tell(0, 1, "send 2 First 1"),
        tell(100, 1, "send 2 Second 2"),
        tell(200, 1, "shout Third"),
        at(300, &[], Action::Delay { from, nth: 1, to, by: 500 }),
        at(400, &[], Action::Duplicate { from, nth: 2, to }),
        at(500, &[], Action::Drop { from, nth: 3, to }),
        at(600, &[3], Action::Crash),
        tell(1600, 2, "status leader"),
        tell(1700, 2, "send 2 Note"),
        tell(1800, 2, "break"),
        tell(1900, 2, "send 1 Last"),
        at(2500, &[3], Action::Recover),
    ];
    let (setup, options) = (puppets(&[], events), Options { to: Some(2000), ..Options::default() });
    let ascii = flow_of(
        &setup,
        &Options { ascii: true, hide: vec!["Third".into()], from: Some(1000), ..options.clone() },
    );
    assert!(ascii.is_ascii());
    insta::assert_snapshot!(flow_of(&setup, &options) + &ascii);
}

#[test]
fn at_80_columns_each_message_among_eight_processes_has_its_ends_and_its_kind() {
    for name in ["raft", "paxos", "chord", "swim", "bully", "quorum-register", "ricart-agrawala"] {
        let history = record(&example(name, &["sim.process.num=8"]));
        let (view, look) = (view_at(&history, i64::MAX / 2), Look::default());
        let (flow, columns) =
            (Flow { history: &history, view: &view }, FlowColumns::new(&history, &look, 78));
        assert_eq!(columns.heading(None).to_string().split_whitespace().count(), 1 + 8);
        for (index, record) in history.records(history.indices()) {
            let What::Receive { message, .. } = &record.what else { continue };
            let line = columns.line(&flow.row(index).unwrap(), false);
            let (from, to) = (message.envelope.id.from, record.pid().unwrap());
            let words = format!("{from}→{to} {}", history.kind_of(index).unwrap());
            assert!(line.width() <= 78 && line.to_string().contains(&words), "{line}");
        }
    }
}

#[test]
fn with_room_the_kinds_sit_on_the_arrows_and_in_a_crowd_the_lanes_go() {
    let events = || [tell(0, 1, "send 2 Hello")];
    assert!(flow_of(&puppets(&[], events()), &Options::default()).contains("── Hello ──"));
    let crowd = flow_of(&puppets(&["sim.process.num=500"], events()), &Options::default());
    assert!(crowd.contains("P1→P2     Hello") && !crowd.contains('│'), "{crowd}");
}

#[test]
fn the_causes_of_a_step_are_its_past_and_the_faults() {
    let events = [
        tell(0, 1, "send 2 Cause"),
        tell(0, 3, "send 1 Aside"),
        at(100, &[3], Action::Crash),
        tell(1500, 2, "status done"),
    ];
    let history = record(&puppets(&[], events));
    let causes = Causes::of(&history, history.indices().end - 1);
    let kept =
        history.records(history.indices()).filter(|(index, _)| !causes.excludes(&history, *index));
    let kept = kept.map(|(_, record)| record.to_string()).join("\n");
    assert!(
        kept.matches("Cause").count() == 3 && kept.contains("P3 crash") && !kept.contains("Aside"),
        "{kept}"
    );
}

#[test]
fn any_step_may_have_caused_a_violation_at_the_end() {
    let start = |time, pid| at(time, &[pid], Action::Start("ricart-agrawala".into()));
    let activate = at(0, &[], Action::Activate("ricart-agrawala".into(), Role::Peer));
    let events = vec![activate, start(0, 1), start(100, 2), at(1500, &[1], Action::Reboot)];
    let delays = ["message.sendingtime.min=1000", "message.sendingtime.max=1000", "sim.settle=9"];
    let history =
        record(&finish(Scenario { events: events.into(), ..Scenario::default() }, &delays));
    let last = history.indices().end - 1;
    assert!(matches!(history.records[last].what, What::Violation(_)));
    let causes = Causes::of(&history, last);
    assert!(history.indices().all(|index| !causes.excludes(&history, index)));
}

#[test]
fn what_is_due_first_is_next_however_much_was_sent_since() {
    let events = [tell(0, 1, "send 2 Early"), tell(10, 1, "shout Late")];
    let history = record(&puppets(&["sim.process.num=900"], events));
    let next = Flow { history: &history, view: &view_at(&history, 500) }.next(None, 1);
    assert_eq!((next[0].time, &*next[0].label.kind), (Time(1000), "Early"));
}

#[test]
fn the_events_still_to_come_in_this_millisecond_are_next() {
    let history =
        record(&puppets(&[], [at(1000, &[2], Action::Crash), at(1000, &[3], Action::Crash)]));
    let view =
        View { cursor: history.cursor_after(history.index_at(Time(1000))), ..View::new(&history) };
    let next = Flow { history: &history, view: &view }.next(None, 9);
    assert!(
        matches!(next[..], [ref only] if matches!(only.place, crate::diagram::Place::Process(Pid(3), _)))
    );
}

#[test]
fn at_80_columns_a_row_tells_each_kind_that_its_step_sent() {
    for name in ["raft", "paxos", "chord", "maekawa"] {
        let history = record(&example(name, &[]));
        let (view, look) = (view_at(&history, i64::MAX / 2), Look::default());
        let (flow, columns) =
            (Flow { history: &history, view: &view }, FlowColumns::new(&history, &look, 78));
        for (index, record) in history.records(history.indices()) {
            let What::Send(message) = &record.what else { continue };
            let text = columns.lines(&flow.row(index).unwrap(), false).iter().join("\n");
            let sent = text.split_once("sends").map(|(_, sent)| sent);
            assert!(sent.is_some_and(|sent| sent.contains(message.kind())), "{text}");
        }
    }
}

#[test]
fn the_lanes_of_what_is_next_follow_the_events_that_are_due() {
    let events = [
        at(100, &[3], Action::Crash),
        at(2000, &[3], Action::Reboot),
        at(3000, &[1, 2], Action::Crash),
        tell(4000, 3, "tick"),
    ];
    let options = Options { to: Some(1000), ascii: true, ..Options::default() };
    let text = flow_of(&puppets(&[], events), &options);
    let lanes = text.lines().skip_while(|line| *line != "Next").skip(1);
    let lanes = lanes.map(|line| line.split_whitespace().skip(1).take(3).join(""));
    assert_eq!(lanes.collect_vec(), ["||[", "]]|", "::*"]);
}

#[test]
fn a_crash_is_told_after_what_was_sent() {
    let crash = at(0, &[1], Action::CrashSending { nth: 1, to: vec![Pid(2)] });
    let history = record(&puppets(&[], [crash, tell(500, 1, "shout Hello")]));
    let view = view_at(&history, 600);
    let row = Flow { history: &history, view: &view }.row(history.index_at(Time(500))).unwrap();
    let effects: Vec<_> = row.effects.iter().map(|(text, _)| text).collect();
    assert_eq!(effects, ["sends Hello", "#1.1 is not sent to P3", "crash"]);
}
