//! What is in flight, in runs that are too long to search or to keep.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::*;
use crate::diagram::{ENGLISH, Flow, Network, Spacing};
use crate::history::Cursor;
use crate::lanes::{Course, PacketId, What};
use crate::sort::sorted;

/// Compares `history` at every `nth` of its records with what the whole trace says, read in order.
fn assert_packets_match(history: &History, nth: u64) {
    let (mut flying, mut sends) = (BTreeMap::<PacketId, Time>::new(), BTreeMap::new());
    let (mut index, mut most, mut last) = (0, 0, Time(0));
    for entry in trace(history.setup()) {
        let record = match entry {
            Entry::Record(record) => record,
            Entry::Packet(news) => {
                match news.course {
                    Course::Shown => flying.insert(news.id, news.due),
                    _ => flying.remove(&news.id),
                };
                last = news.time;
                continue;
            }
        };
        if index % nth == 0 && index >= history.indices().start {
            let cursor = Cursor { time: last + 1, records: index };
            let due = |id, due: Time| history.plan.arrival(id).map_or(due, |it| it.min(due));
            let all = flying.iter().map(|(id, time)| (due(*id, *time), *id));
            let expected = sorted(all, |(due, id)| (*due, sends[&id.message]));
            let found = history.in_flight(cursor, &|_| true).map(|copy| (copy.due, copy.id));
            assert_eq!(found.collect_vec(), expected, "before record {index}");
            most = most.max(expected.len());
        }
        match (&record.what, record.pid()) {
            (What::Send(message), _) => _ = sends.insert(message.envelope.id, index),
            (What::Receive { message, copy, .. } | What::Lose { message, copy, .. }, Some(to)) => {
                flying.remove(&PacketId { message: message.envelope.id, to, copy: *copy });
            }
            _ => {}
        }
        (index, last) = (index + 1, record.time);
    }
    assert!(most > 1);
}

/// Thousands of messages in flight, with every fault, and a history that holds a second of them.
fn crowded(more: Option<Event>) -> Setup {
    let talk = (1..=20).map(|pid| {
        let request = if pid % 2 == 0 { "shout Hello" } else { "send 2 Reply" };
        Event { every: Some(40), ..tell(pid.into(), pid, request) }
    });
    let delays = (1..=9).map(|nth| {
        let delay = Action::Delay { from: Pid(4), nth: 20 * nth, to: Pid(1), by: 1500 };
        at(800 * nth as i64, &[], delay)
    });
    let story = [
        at(9100, &[3], Action::Freeze(400)),
        at(9200, &[], Action::Duplicate { from: Pid(2), nth: 230, to: Pid(7) }),
        at(9300, &[5], Action::Deactivate("puppet".into(), Role::Peer)),
        at(9400, &[6], Action::Crash),
    ];
    let values = [
        "sim.process.num=20",
        "sim.vectortime=false",
        "sim.limit.trace=1",
        "message.sendingtime.min=10",
        "message.sendingtime.max=3000",
        "message.prob.outage=10",
        "message.prob.duplicate=10",
    ];
    puppets(&values, talk.chain(delays).chain(story).chain(more))
}

#[test]
fn what_is_in_flight_is_what_the_trace_says() {
    for setup in [eventful(1), eventful(2), example("paxos-duel", &[])] {
        assert_packets_match(&record(&setup), 1);
    }
    let shouts = [tell(0, 1, "shout A"), tell(0, 2, "shout B"), tell(1000, 3, "shout C")];
    let rounds =
        puppets(&["sim.process.num=1500", "sim.rounds=true", "sim.vectortime=false"], shouts);
    assert_packets_match(&record(&rounds), 97);
    let history = record(&crowded(None));
    assert!(history.kept_since() > Time(8000));
    assert_packets_match(&history, 251);
}

/// Has `history` go on as `steered`, which differs from `time` on.
fn steer(history: &mut History, steered: &Setup, time: i64) {
    assert_eq!(history.truncate(Time(time)), Time(time));
    history.set_setup(steered);
    let rest = trace(steered).into_iter().filter(|entry| time_of(entry).0 >= time);
    rest.for_each(|entry| history.push(entry));
}

#[test]
fn packets_from_forgotten_records_go_on_when_the_run_is_steered() {
    let mut history = record(&crowded(None));
    steer(&mut history, &crowded(Some(at(9600, &[1], Action::Crash))), 9600);
    assert_packets_match(&history, 251);
}

/// P1's first message to P2 takes 100 seconds. It sends 40,000 more in the first 40, and every
/// message is a Word.
fn slow_among_many(values: &[&str]) -> History {
    let events = [
        at(0, &[], Action::Delay { from: Pid(1), nth: 21, to: Pid(2), by: 99_000 }),
        tell(20, 1, "send 2 Word slow"),
        Event { every: Some(1), until: Some(40_000), ..tell(0, 1, "send 2 Word quick") },
    ];
    record(&puppets(&[&["sim.seconds=120", "sim.vectortime=false"], values].concat(), events))
}

#[test]
fn every_view_has_a_slow_message_however_long_ago_it_was_sent() {
    for limit in ["sim.limit.trace=256", "sim.limit.trace=1"] {
        let history = slow_among_many(&[limit]);
        assert!(history.indices().end > 120_000);
        let mut view = view_at(&history, 50_000);
        let network = Network::new(&history, &view, ENGLISH);
        let [packet] = &network.packets[..] else { panic!("{limit}") };
        assert!(packet.label.to_string().contains("slow") && (packet.reach - 0.5).abs() < 0.01);

        let flow = Flow { history: &history, view: &view };
        assert_eq!(flow.next(None, 9).iter().map(|row| row.time).collect_vec(), [Time(100_020)]);
        let last = flow.row(view.cursor.records - 1).unwrap();
        assert_eq!(last.remarks[0].0, "overtook Word", "{limit}");

        (view.window.start, view.window.end) = (45_000, 55_000);
        assert!(screen(&history, &view).contains("P1→P2 Word"), "{}", screen(&history, &view));
        view.set_spacing(&history, Spacing::Order);
        view.message = Some(view.next_due(&history, 9)[0].id);
        assert!(screen(&history, &view).contains('►'), "{}", screen(&history, &view));
    }
}

#[test]
fn a_forgotten_message_is_let_go_after_its_end() {
    let history = slow_among_many(&["sim.limit.trace=1"]);
    // A second's worth was in flight where the history begins.
    assert!((1000..3000).contains(&history.packets.old_messages.len()));
    assert_eq!(history.packets.old_messages.len(), history.packets.old_sends.len());
}

#[test]
fn the_next_to_arrive_is_found_among_very_many() {
    let shouts = (1..=200).map(|pid| tell(0, pid, "shout Slow"));
    let values =
        ["sim.process.num=201", "sim.vectortime=false", "sim.message.sendingtime.mean=false"];
    let quick = ["201:message.sendingtime.min=5", "201:message.sendingtime.max=5"];
    let events = shouts.chain([tell(1, 201, "send 1 Quick")]);
    let history = record(&puppets(&[&values[..], &quick].concat(), events));
    let mut view = view_at(&history, 2);
    assert_eq!(view.next_due(&history, usize::MAX).len(), 40_001);
    assert_eq!(view.next_due(&history, 1)[0].id.message.from, Pid(201));
    view.hidden.insert("Slow".into());
    assert_eq!(view.next_due(&history, usize::MAX).len(), 1);
}

/// When each packet is due that is in flight at `time`.
fn due_at(history: &History, time: i64) -> Vec<Time> {
    history.in_flight(history.cursor_at(Time(time)), &|_| true).map(|it| it.due).collect()
}

#[test]
fn a_packet_is_held_only_once_it_reaches_its_frozen_receiver() {
    let story = || [tell(100, 1, "send 2 A"), at(500, &[2], Action::Freeze(6000))].into_iter();
    let mut history = record(&puppets(&[], story()));
    assert_eq!([1100, 1101].map(|time| due_at(&history, time)), [[Time(1100)], [Time(6500)]]);
    steer(&mut history, &puppets(&[], story().chain([at(700, &[2], Action::Reboot)])), 700);
    assert_eq!(due_at(&history, 800), [Time(1100)]);
}

#[test]
fn a_packet_waits_again_when_its_delivery_to_a_frozen_receiver_is_taken_back() {
    let story = || [tell(100, 1, "send 2 A"), at(500, &[2], Action::Freeze(1000))].into_iter();
    let manual = |last| puppets(&["sim.manual=true"], story().chain([last]));
    let deliver = Action::Deliver { from: Pid(1), nth: 1, to: Pid(2) };
    let mut history = record(&manual(at(900, &[], deliver)));
    steer(&mut history, &manual(tell(700, 3, "tick")), 700);
    assert_eq!(due_at(&history, 2000), [Time::NEVER]);
}

#[test]
fn a_packet_that_has_ended_without_a_record_stays_ended() {
    let deactivate = at(300, &[2], Action::Deactivate("puppet".into(), Role::Peer));
    let deliver = at(500, &[], Action::Deliver { from: Pid(1), nth: 1, to: Pid(2) });
    let story = [tell(100, 1, "send 2 A"), deactivate, deliver, tell(700, 3, "tick")];
    let mut history = record(&puppets(&["sim.manual=true"], story[..3].to_vec()));
    assert_eq!([500, 501].map(|time| due_at(&history, time).len()), [1, 0]);
    steer(&mut history, &puppets(&["sim.manual=true"], story), 700);
    assert_eq!(due_at(&history, 800), []);
}

#[test]
fn a_held_packet_is_due_when_the_longest_freeze_ends() {
    let freezes = [(500, 2000), (2000, 4000), (3000, 100)];
    let freezes = freezes.map(|(time, duration)| at(time, &[2], Action::Freeze(duration)));
    let history = record(&puppets(&[], freezes.into_iter().chain([tell(100, 1, "send 2 A")])));
    let due = [1500, 2001, 5000].map(|time| due_at(&history, time));
    assert_eq!(due, [[Time(2500)], [Time(6000)], [Time(6000)]]);
    assert_eq!(due_at(&history, 6001), []);
}

#[test]
fn a_packet_delivered_to_a_frozen_receiver_is_due_at_the_thaw() {
    let deliver = at(900, &[], Action::Deliver { from: Pid(1), nth: 1, to: Pid(2) });
    let story = [tell(100, 1, "send 2 A"), at(500, &[2], Action::Freeze(1000)), deliver];
    let history = record(&puppets(&["sim.manual=true"], story));
    assert_eq!([800, 1000].map(|time| due_at(&history, time)), [[Time(900)], [Time(1500)]]);
}
