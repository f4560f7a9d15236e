use std::collections::BTreeSet;

use super::*;
use crate::diagram::Spacing;
use crate::history::{Cone, Cursor, Fate, Relation};
use crate::lanes::{Loss, MessageId, What};

fn assert_lanes_match(history: &History, times: impl Iterator<Item = i64>) {
    let mut simulation = Simulation::new(history.setup()).unwrap();
    for time in times.map(Time) {
        simulation.advance(time, u64::MAX).unwrap();
        for (lane, process) in simulation.processes().enumerate() {
            let cursor = history.cursor_at(time);
            let own = (history.clocks_at(lane, cursor), history.stage(lane, cursor.records).life);
            assert_eq!(
                format!("{own:?}"),
                format!("{:?}", (process.clocks, process.life)),
                "at {time}"
            );
        }
    }
}

#[test]
fn a_lane_stands_at_any_time_as_its_process_did() {
    for setup in [eventful(1), example("berkeley", &[]), example("two-phase-commit", &[])] {
        assert_lanes_match(&record(&setup), (0..setup.settings().end().0).step_by(37));
    }
}

#[test]
fn a_cursor_steps_within_one_millisecond() {
    let history = record(&puppets(&[], [tell(5, 1, "send 2 A"), tell(5, 1, "send 3 B")]));
    let sends = [1, 2].map(|nth| history.send_of(MessageId { from: Pid(1), nth }).unwrap());
    for (send, count) in sends.into_iter().zip(1..) {
        let cursor = history.cursor_after(send);
        assert_eq!(cursor.time, Time(5));
        assert_eq!(history.clocks_at(0, cursor).lamport, count as u64);
        assert_eq!(history.in_flight(cursor, &|_| true).count(), count);
    }
    assert_eq!(history.previous_on_lane(0, sends[1] - 1), Some(sends[0]));
    let arrival = history.previous_on_lane(2, u64::MAX).unwrap();
    assert_eq!((history.kind_of(arrival), history.index_at(Time(1005))), (Some("B"), arrival - 1));
    assert!(history.kinds().eq(["A", "B"]));
}

#[test]
fn a_flight_is_as_it_was_known_at_the_cursor() {
    let from = Pid(1);
    let events = [
        tell(0, 1, "shout Hello"),
        at(400, &[], Action::Delay { from, nth: 1, to: Pid(2), by: 2000 }),
        at(500, &[], Action::Drop { from, nth: 1, to: Pid(3) }),
        at(600, &[], Action::Duplicate { from, nth: 1, to: Pid(2) }),
    ];
    let history = record(&puppets(&[], events));
    let packets = |time| {
        let mut all = history.packets_of(MessageId { from, nth: 1 }, history.cursor_at(Time(time)));
        all.sort_by_key(|packet| packet.id);
        all.iter().map(|packet| (packet.id.to.0, packet.due.0, packet.fate)).collect::<Vec<_>>()
    };
    let lost = Fate::Lost(history.index_at(Time(501)) - 1, Loss::Dropped);
    let arrived = |time| Fate::Arrived(history.index_at(Time(time)));
    assert_eq!(packets(0), []);
    assert_eq!(packets(400), [(2, 1000, Fate::InFlight), (3, 1000, Fate::InFlight)]);
    assert_eq!(packets(600), [(2, 3000, Fate::InFlight), (3, 1000, lost)]);
    assert_eq!(
        packets(9000),
        [(2, 3000, arrived(3000)), (2, 1600, arrived(1600)), (3, 1000, lost)]
    );
}

#[test]
fn nothing_after_the_cursor_is_drawn() {
    let (setup, look) = (eventful(2), Look::default());
    let entries = trace(&setup);
    let whole = history_of(&setup, entries.clone());
    for time in (0..11_000).step_by(333) {
        let known = entries.iter().take_while(|entry| time_of(entry).0 < time);
        let so_far = history_of(&setup, known.cloned());
        for spacing in [Spacing::Time, Spacing::Order] {
            let mut view = view_at(&so_far, time);
            view.set_spacing(&so_far, spacing);
            (view.record, view.causality) = (Some(12), time % 2 == 0);
            let draw = |history| render(history, &view, &look, (90, 20));
            assert_eq!(draw(&whole), draw(&so_far), "at {time}");
        }
    }
}

#[test]
fn a_truncated_history_goes_on_like_a_new_one() {
    let (setup, look) = (eventful(3), Look::default());
    let whole = record(&setup);
    for time in (0..10_000).step_by(450) {
        let mut scenario = setup.scenario().clone();
        scenario.events.push(at(time, &[1], Action::Crash));
        let steered = finish(scenario, &[]);
        let mut history = record(&setup);
        history.set_setup(&steered);
        assert_eq!(history.truncate(Time(time)), Time(time));
        assert_eq!(history.indices().end, whole.index_at(Time(time)));
        let rest = trace(&steered).into_iter().filter(|entry| time_of(entry).0 >= time);
        rest.for_each(|entry| history.push(entry));

        let fresh = record(&steered);
        assert_eq!(history.bytes(), fresh.bytes());
        assert!(history.kinds().eq(fresh.kinds()));
        for view in [view_at(&fresh, time + 300), view_at(&fresh, 11_000)] {
            let draw = |history| render(history, &view, &look, (90, 20));
            assert_eq!(draw(&history), draw(&fresh), "from {time}");
        }
    }
}

#[test]
fn only_the_latest_records_are_kept_under_the_same_indices() {
    let values = ["sim.process.num=4", "sim.seconds=1500", "2:process.clock.variance=0.3"];
    let whole = record(&example("relay", &values));
    let mut history = record(&example("relay", &[&values[..], &["sim.limit.trace=1"]].concat()));
    let kept = history.indices();
    assert!(kept.start > 0 && kept.end == whole.indices().end && history.bytes() <= 1 << 20);
    assert!(history.get(kept.start - 1).is_none());
    for (index, record) in history.records(0..u64::MAX) {
        assert_eq!(record.to_string(), whole.get(index).unwrap().to_string());
    }
    let since = history.kept_since().0;
    assert_lanes_match(&history, (since..1_500_000).step_by(9973));

    let mut view = view_at(&history, since + 12_000);
    (view.window.start, view.window.end) = (since + 4000, since + 14_000);
    assert_eq!(screen(&history, &view), screen(&whole, &view));
    view.pan(&history, -0.8);
    assert!(screen(&history, &view).contains("not kept < "));

    assert_eq!(history.truncate(Time(since - 5000)), Time(0));
    assert_eq!(history.indices(), 0..0);
}

#[test]
fn the_usual_limit_holds_over_a_million_ordinary_records() {
    for name in ["relay", "ping-pong"] {
        let history = record(&example(name, &["sim.seconds=3000"]));
        let per_record = history.bytes() as f64 / history.indices().end as f64;
        assert!(per_record * 1e6 < f64::from(256 << 20), "{per_record} bytes in {name}");
    }
}

#[test]
fn a_cone_is_happened_before() {
    let history = record(&eventful(4));
    // Each event's whole past, by the definition.
    let mut pasts: Vec<BTreeSet<u64>> = Vec::new();
    for (index, record) in history.records(history.indices()) {
        let before = history.lane_of(index).and_then(|lane| history.previous_on_lane(lane, index));
        let send = match &record.what {
            What::Receive { message, .. } => history.send_of(message.envelope.id),
            _ => None,
        };
        let causes = before.into_iter().chain(send);
        pasts.push(
            causes.flat_map(|cause| pasts[cause as usize].iter().copied().chain([cause])).collect(),
        );
    }
    let events = history
        .records(history.indices())
        .filter(|(_, record)| record.pid().is_some() && !matches!(record.what, What::Lose { .. }));
    let events: Vec<_> = events.map(|(index, _)| index).collect();
    for &origin in &events {
        let cone = Cone::within(&history, origin, history.indices());
        for &other in &events {
            let expected = match () {
                () if other == origin => Relation::Itself,
                () if pasts[origin as usize].contains(&other) => Relation::Past,
                () if pasts[other as usize].contains(&origin) => Relation::Future,
                () => Relation::Concurrent,
            };
            assert_eq!(cone.relation(&history, other), expected, "{other} to {origin}");
            let narrow = Cone::within(&history, origin, other..other + 1);
            assert_eq!(narrow.relation(&history, other), expected, "{other} alone to {origin}");
        }
    }
}

#[test]
fn a_clocks_error_grows_and_jumps() {
    let set = at(4000, &[1], Action::Set("process.localtime".into(), 3900.into()));
    let history = record(&puppets(&["1:process.clock.variance=0.1"], [set]));
    let errors = |cursor: Cursor| history.clock_errors(0, Time(1000)..Time(9000), cursor, 99);
    let corners = [(1000, 100), (4000, 400), (4000, -100), (6000, 100)]
        .map(|(time, error)| (Time(time), error));
    assert_eq!(errors(history.cursor_at(Time(6000))), corners);
    assert_eq!(errors(history.cursor_at(Time(4000))), corners[..2]);
}
