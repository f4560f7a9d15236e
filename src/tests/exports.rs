use std::collections::BTreeMap;

use regex::Regex;
use serde_json::{Value, json};
use strum::VariantArray;

use super::*;
use crate::diagram::Stamps;

fn export(setup: &Setup, format: Format) -> String {
    attempt(setup, format, &Options::default()).unwrap()
}

#[test]
fn every_format_is_listed_and_in_the_manual() {
    for &format in Format::VARIANTS {
        assert!(
            include_str!("../../docs/exports.md").contains(&format!("| `{}` |", format.name()))
        );
    }
}

#[test]
fn jsonl_has_a_typed_object_for_each_line_of_the_log() {
    let setup = eventful(1);
    let text = export(&setup, Format::Jsonl);
    let objects: Vec<Value> =
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(objects.len(), export(&setup, Format::Log).lines().count());
    assert!(objects.iter().map(|object| object["time_ms"].as_i64().unwrap()).is_sorted());
    let manual = include_str!("../../docs/exports.md");
    for object in &objects {
        let names = object.as_object().unwrap().keys().map(String::as_str);
        for name in names.chain([object["kind"].as_str().unwrap()]) {
            assert!(manual.contains(&format!("`{name}`")), "{name} is not in the manual");
        }
    }
    let first = |kind: &str| objects.iter().find(|object| object["kind"] == kind).unwrap();
    assert_eq!(first("partition")["groups"], json!([[1, 2]]));
    assert_eq!(first("set")["value"], 77);
    assert_eq!(first("violation")["property"], "whole");
    let sent = json!({
        "time_ms": 130, "kind": "send", "step": first("send")["step"], "pid": 1, "local_ms": 130,
        "lamport": 1, "vector": [1, 0, 0, 0], "status": null, "from": 1, "nth": 1, "to": null,
        "protocol": "puppet", "role": "Peer", "payload": "Hello",
        "message": "Hello", "fields": { "0": "Hello" },
    });
    assert_eq!(*first("send"), sent);
}

#[test]
fn shiviz_gets_clocks_that_follow_its_rules() {
    let long = example("relay", &["sim.process.num=5", "sim.seconds=400"]);
    for setup in [eventful(1), eventful(2), long] {
        let text = export(&setup, Format::Shiviz);
        let mut lines = text.split_terminator('\n');
        let pattern = Regex::new(&format!("^{}$", lines.next().unwrap())).unwrap();
        assert!(lines.next() == Some("") && !text.contains('\r'));
        type Clock = BTreeMap<String, u64>;
        let (mut latest, mut sent) =
            (BTreeMap::<String, Clock>::new(), BTreeMap::<String, Clock>::new());
        for line in lines {
            let parts = pattern.captures(line).unwrap();
            let clock = latest.entry(parts["host"].into()).or_default();
            *clock.entry(parts["host"].into()).or_default() += 1;
            match parts["event"].split_whitespace().collect::<Vec<_>>()[..] {
                ["send", id, ..] => drop(sent.insert(id.into(), clock.clone())),
                ["recv", id, ..] => sent[id].iter().for_each(|(host, count)| {
                    let own = clock.entry(host.clone()).or_default();
                    *own = (*own).max(*count);
                }),
                _ => {}
            }
            assert_eq!(serde_json::from_str::<Clock>(&parts["clock"]).unwrap(), *clock, "{line}");
        }
        assert_eq!(latest.len(), setup.pids().len());
    }
}

#[test]
fn mermaid_tells_arrival_loss_and_flight_apart() {
    let events =
        [at(500, &[3], Action::Crash), tell(0, 1, "shout Hi"), tell(9500, 2, "send 1 Bye")];
    insta::assert_snapshot!(export(&puppets(&[], events), Format::Mermaid));
}

#[test]
fn a_drawing_has_labels_and_a_legend_of_what_is_in_it() {
    let svg = export(&puppets(&[], [tell(0, 1, "send 2 Vote yes")]), Format::Svg);
    assert!(svg.starts_with("<svg xmlns=") && svg.ends_with("</svg>\n"));
    assert!(svg.contains(">Vote yes<") && svg.contains(">Vote<") && !svg.contains(">lost<"));
    let svg = export(&eventful(1), Format::Svg);
    for word in ["lost", "crashed", "partition P1 P2", "calm", "leader", "left", "VIOLATED whole"] {
        assert!(svg.contains(&format!(">{word}<")), "{word}");
    }
    assert!(!svg.contains("NaN") && !svg.contains("inf"));
}

#[test]
fn markup_and_control_characters_stay_text() {
    let nasty = "<b>&;#%%\x1b[2J\u{9b}\r\n\u{2028}\u{ffff}";
    let events = [tell(0, 1, &format!("status {nasty}")), tell(9, 1, &format!("send 2 {nasty}"))];
    let scenario = puppets(&[], events).scenario().clone();
    let setup = finish(Scenario { title: nasty.into(), ..scenario }, &[]);
    for format in Format::VARIANTS.iter().copied().filter(|format| *format != Format::Summary) {
        let text = export(&setup, format);
        assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{format:?}");
    }
    let svg = export(&setup, Format::Svg);
    assert!(svg.contains("&lt;b&gt;&amp;") && !svg.contains("<b>") && !svg.contains('\u{ffff}'));
    let mermaid = export(&setup, Format::Mermaid).replace("<br/>", "");
    assert!(
        !Regex::new(r"#\d+;")
            .unwrap()
            .replace_all(&mermaid, "")
            .contains(['<', '&', ';', '#', '%'])
    );
    let jsonl = export(&setup, Format::Jsonl);
    assert_eq!(
        serde_json::from_str::<Value>(jsonl.lines().last().unwrap()).unwrap()["payload"],
        nasty
    );
}

#[test]
fn what_happened_before_a_halt_is_written() {
    let setup =
        puppets(&[], [tell(0, 1, "shout Hello"), tell(900, 1, "break"), tell(4000, 2, "drift -5")]);
    for &format in Format::VARIANTS {
        let mut out = Vec::new();
        let outcome = export::run(&setup, format, &mut out).unwrap();
        assert_eq!((outcome.halt.unwrap().time.0, outcome.violations.len()), (4000, 1));
        let expected = match format {
            Format::Summary => "\"time_ms\":4000",
            Format::States => " P1  true",
            Format::Dot => "P1",
            _ => "Hello",
        };
        assert!(String::from_utf8(out).unwrap().contains(expected), "{format:?}");
    }
}

#[test]
fn what_cannot_be_drawn_is_refused_by_name() {
    let refusal = |setup, format, options| attempt(setup, format, &options).unwrap_err();
    let crowd = puppets(&["sim.process.num=101"], []);
    for format in [Format::Text, Format::Svg, Format::Mermaid, Format::Shiviz] {
        assert!(refusal(&crowd, format, Options::default()).contains("limit of 100"));
    }
    let long = example("relay", &["sim.process.num=5", "sim.seconds=400"]);
    assert!(refusal(&long, Format::Mermaid, Options::default()).contains("Mermaid's limit"));
    let part = Options { from: Some(9000), to: Some(12_000), ..Options::default() };
    assert!(attempt(&long, Format::Mermaid, &part).is_ok());
    assert!(refusal(&long, Format::Log, part).contains("need --format"));
    let log =
        attempt(&long, Format::Log, &Options { to: Some(2950), ..Options::default() }).unwrap();
    assert!(
        export(&long, Format::Log).starts_with(&log)
            && log.lines().last().unwrap().trim().starts_with("2.")
    );
    let (setup, typo) = (eventful(1), Options { hide: vec!["Helo".into()], ..Options::default() });
    assert!(refusal(&setup, Format::Svg, typo).contains("did you mean `Hello`"));
    let late = Options { from: Some(11_000), ..Options::default() };
    assert!(refusal(&setup, Format::Svg, late).contains("before the end"));
}

#[test]
fn a_dense_run_is_cut_into_strips_and_a_quiet_end_left_out() {
    let beats = Event { every: Some(500), until: Some(29_000), ..tell(0, 1, "send 2 Beat") };
    let (busy, quiet) = (puppets(&["sim.seconds=600"], [beats]), puppets(&["sim.seconds=600"], []));
    let options = Options { ascii: true, ..Options::default() };
    let strips =
        |setup, format, name| attempt(setup, format, &options).unwrap().matches(name).count();
    assert_eq!([strips(&busy, Format::Text, " P3 "), strips(&quiet, Format::Text, " P3 ")], [3, 1]);
    assert_eq!([strips(&busy, Format::Svg, ">P3<"), strips(&quiet, Format::Svg, ">P3<")], [3, 1]);
    let text = attempt(&busy, Format::Text, &options).unwrap();
    assert!(text.is_ascii() && text.contains("|30s") && !text.contains("|40s"), "{text}");
}

#[test]
fn names_stand_for_their_processes_in_every_picture() {
    let mut scenario = puppets(&[], [tell(0, 1, "send 2 Hello")]).scenario().clone();
    scenario.names.insert(Pid(1), "the <client>".into());
    let setup = finish(scenario, &[]);
    for (format, name) in [
        (Format::Text, " the <client> "),
        (Format::Flow, "the <client>→P2"),
        (Format::Svg, ">the &lt;client&gt;<"),
        (Format::Mermaid, "participant P1 as the #60;client#62;"),
    ] {
        assert!(export(&setup, format).contains(name), "{}", export(&setup, format));
    }
}

fn shown(setup: &Setup, view: View, format: Format) -> String {
    shown_as(setup, view, format, export::Figure::default())
}

fn shown_as(setup: &Setup, view: View, format: Format, figure: export::Figure) -> String {
    let (setup, ascii, mut out) = (setup.clone(), true, Vec::new());
    let (is_zoomed, filter, causes_of) = Default::default();
    let shown = export::Shown { setup, view, is_zoomed, ascii, filter, causes_of, figure };
    shown.write(format, &false.into(), &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

#[test]
fn the_export_key_writes_no_further_than_the_cursor() {
    let setup = eventful(1);
    let history = record(&setup);
    let log = export(&setup, Format::Log);
    for index in [0, 5, 40] {
        let view = View { cursor: history.cursor_after(index), ..View::new(&history) };
        assert!(shown(&setup, view, Format::Log).lines().eq(log.lines().take(index as usize + 1)));
    }
    // The crash is not the last step of its millisecond.
    let crashes = puppets(&[], [at(5, &[1], Action::Crash), at(5, &[2], Action::Crash)]);
    let history = record(&crashes);
    let view =
        View { cursor: history.cursor_after(history.index_at(Time(5))), ..View::new(&history) };
    assert_eq!(shown(&crashes, view, Format::Dot).matches("dashed").count(), 1);
}

#[test]
fn mermaid_takes_no_label_for_a_style() {
    let events = [tell(0, 1, "send 2 style a:#f"), tell(0, 1, "status classDef b:c#0;")];
    let text = export(&puppets(&[], events), Format::Mermaid);
    // Mermaid cuts the last character from whatever this matches.
    assert!(!Regex::new(r"(style|classDef).*:\S*#.*;").unwrap().is_match(&text), "{text}");
    assert!(text.contains("style a#58;#35;f"), "{text}");
}

#[test]
fn without_stamps_a_picture_shows_no_logical_time() {
    let (setup, lamport) = (eventful(1), Regex::new(r"\bL\d").unwrap());
    let paths = Regex::new(r#" d="[^"]*""#).unwrap();
    for format in [Format::Text, Format::Svg, Format::Mermaid] {
        let shows = |stamps| {
            let text = attempt(&setup, format, &Options { stamps, ..Options::default() }).unwrap();
            lamport.is_match(&paths.replace_all(&text, ""))
        };
        assert!(!shows(Stamps::Off) && shows(Stamps::Lamport), "{format:?}");
    }
}

#[test]
fn no_text_of_a_drawing_lies_over_another() {
    let level =
        Regex::new(r#"x="([\d.]+)" y="([\d.]+)" font-size="(\d+)"([^>(]*) fill="[^"]*">([^<]+)<"#)
            .unwrap();
    for name in ["paxos", "maekawa", "berkeley"] {
        let svg = export(&example(name, &[]), Format::Svg);
        let room = |text: regex::Captures| {
            let [x, y, size]: [f64; 3] = [1, 2, 3].map(|group| text[group].parse().unwrap());
            let width = size * 0.55 * text[5].chars().count() as f64;
            let anchor = [("middle", 0.5), ("end", 1.0)]
                .into_iter()
                .find(|(word, _)| text[4].contains(word));
            let left = x - width * anchor.map_or(0.0, |(_, share)| share);
            (left..left + width, y - 0.7 * size..y, text[5].to_owned())
        };
        let texts: Vec<_> = level.captures_iter(&svg).map(room).collect();
        assert!(texts.len() > 20);
        for (place, one) in texts.iter().enumerate() {
            for other in &texts[..place] {
                let meet = |a: &std::ops::Range<f64>, b: &std::ops::Range<f64>| {
                    a.start < b.end && b.start < a.end
                };
                assert!(
                    !meet(&one.0, &other.0) || !meet(&one.1, &other.1),
                    "{name}: {one:?} {other:?}"
                );
            }
        }
    }
}

#[test]
fn a_picture_of_one_moment_needs_only_the_end_of_a_run() {
    let grid =
        ["sim.process.num=625", "sim.topology=grid 25", "sim.seconds=60", "sim.vectortime=false"];
    let [whole, end] = ["sim.limit.trace=32", "sim.limit.trace=1"]
        .map(|limit| example("echo", &[&grid[..], &[limit]].concat()));
    assert!(record(&end).indices().start > 0);
    let figure = export::Figure { subject: export::Subject::Network, ..Default::default() };
    let network = Options { figure, ..Options::default() };
    for (format, options) in [(Format::States, Options::default()), (Format::Svg, network)] {
        assert_eq!(
            attempt(&end, format, &options).unwrap(),
            attempt(&whole, format, &options).unwrap()
        );
    }
}

#[test]
fn the_states_are_the_same_from_the_end_of_a_run_as_from_all_of_it() {
    for name in ["raft", "chord"] {
        let setup = example(name, &["sim.seconds=900"]);
        let history = record(&setup);
        assert!(history.indices().end > 9000);
        let end = attempt(&setup, Format::States, &Options { ascii: true, ..Options::default() });
        assert_eq!(end.unwrap(), shown(&setup, View::new(&history), Format::States));
    }
}

fn network_at(to: i64) -> Options {
    let figure = export::Figure { subject: export::Subject::Network, ..Default::default() };
    Options { figure, to: Some(to), ..Options::default() }
}

#[test]
fn a_network_has_the_messages_in_flight_however_long_ago_they_were_sent() {
    // The first trace is too short for the flood, and the second holds all of it.
    for values in
        [["sim.process.num=101", "sim.limit.trace=1"], ["sim.process.num=3", "sim.limit.trace=256"]]
    {
        let (from, to) = (Pid(1), Pid(2));
        let slow = |nth| at(0, &[], Action::Delay { from, nth, to, by: 99_000 });
        let events = [
            slow(1),
            slow(2),
            tell(0, 1, "send 2 Slow"),
            tell(0, 1, "send 2 Dropped"),
            tell(0, 1, "send 2 Quick"),
            at(5000, &[], Action::Drop { from, nth: 2, to }),
            Event { every: Some(1), until: Some(40_000), ..tell(1, 3, "send 2 Flood") },
        ];
        let setup =
            puppets(&[values[0], values[1], "sim.seconds=60", "sim.vectortime=false"], events);
        let svg = attempt(&setup, Format::Svg, &network_at(50_000)).unwrap();
        let kinds = ["Slow", "Dropped", "Quick", "Flood"].map(|kind| svg.contains(kind));
        assert_eq!(kinds, [true, false, false, false], "{values:?}");
        let view = view_at(&record(&setup), 50_000);
        assert_eq!(shown_as(&setup, view, Format::Svg, network_at(0).figure), svg, "{values:?}");
    }
}

#[test]
fn a_network_is_the_same_from_the_end_of_a_run_as_from_all_of_it() {
    for setup in [eventful(1), eventful(2), example("paxos-duel", &[])] {
        let history = record(&setup);
        // The export key takes in all of the cursor's millisecond.
        let is_quiet =
            |time: &i64| history.index_at(Time(*time)) == history.index_at(Time(time + 1));
        for time in (151..setup.settings().end().0.min(9000)).step_by(370).filter(is_quiet) {
            let options = network_at(time);
            let end = attempt(&setup, Format::Svg, &options).unwrap();
            let whole = shown_as(&setup, view_at(&history, time), Format::Svg, options.figure);
            assert_eq!(end, whole, "at {time}");
        }
    }
}

#[test]
fn a_caption_and_a_view_outlast_their_records() {
    let show = Action::Set("sim.view.show".into(), "states".to_owned().into());
    let flood = Event { every: Some(2), ..tell(0, 1, "send 2 Beat") };
    let events = [at(1, &[], Action::Caption("Watch P2".into())), at(1, &[], show), flood];
    let setup = puppets(&["sim.limit.trace=1"], events);
    let history = record(&setup);
    assert!(history.kept_since() > Time(2));
    assert_eq!(history.view_at(history.cursor_at(Time(10_000))), "states");
    let figure = export::Figure { subject: export::Subject::States, ..Default::default() };
    let svg = attempt(&setup, Format::Svg, &Options { figure, ..Options::default() });
    assert!(svg.unwrap().contains(">Watch P2<"));
}

#[test]
fn a_drawing_has_quotation_marks_for_the_backticks_in_its_title() {
    let title = "Breaks `order` of a`b".into();
    let setup = finish(Scenario { title, ..Scenario::default() }, &[]);
    assert_eq!(export(&setup, Format::Svg).matches(">Breaks “order” of a`b<").count(), 2);
    assert!(export(&setup, Format::Tikz).contains("Breaks “order” of a"));
}
