//! Figures in SVG and TikZ. The tests that need `pdflatex` and `pdftotext` run with `--ignored`.

use std::fs;
use std::path::Path;

use itertools::Itertools;
use lanesim::scenario::{Kind, examples};
use regex::Regex;
use tempfile::TempDir;

use crate::common::{Ran, shell};

const BARE: &str = "--without title,axis,margin,legend";
const CLOCKS: &str = r#"Scenario(version: 1, title: "Six events", events: [
    (at: Global(1000), on: [1], action: Mark("a")),
    (at: Global(1500), on: [3], action: Mark("e")),
    (at: Global(2000), on: [1], action: Send(to: 2, label: "m1", arrives: 3500, sent: "b", received: "c")),
    (at: Global(5000), on: [2], action: Send(to: 3, label: "m2", arrives: 6500, sent: "d", received: "f")),
])"#;

const HOSTILE: [&str; 9] = [
    r"\input{/dev/null}",
    r"}}\end{document}",
    "^^5crelax^^M",
    "$&#%_~|<>\"`'",
    "--,,''!`?`",
    "\u{1b}[2J\n\0\u{7f}",
    "Grüße Łódź þ",
    "αβΔ→≤ Жук",
    "領導者 🦀\u{fffe}",
];

/// A folder with `lab.ron` in it.
fn lab(scenario: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("lab.ron"), scenario).unwrap();
    folder
}

/// Each label is a process's name, an event's, a message and a part of the title.
fn labelled(labels: &[&str]) -> TempDir {
    let names = labels.iter().zip(1..).map(|(label, pid)| format!("{pid}: {label:?}"));
    let names = names.filter(|name| !name.contains(r"\u{")).join(", ");
    let events = labels.iter().zip(1..).format_with(", ", |(label, pid), write| {
        write(&format_args!(
            "(at: Global(1000), on: [{pid}], action: Mark({label:?})),
            (at: Global(3000), on: [{pid}], action: Send(to: {}, label: {label:?}, arrives: 6000))",
            pid + 1
        ))
    });
    let (title, count) = (labels.join(" ") + &"long".repeat(5000), labels.len() + 1);
    lab(&format!(
        r#"Scenario(version: 1, title: {title:?}, names: {{ {names} }},
            prefs: {{ "sim.process.num": {count} }}, events: [{events}])"#
    ))
}

#[track_caller]
fn succeed(script: &str, folder: &Path) -> String {
    let ran = shell(script, folder);
    assert_eq!(ran.status, 0, "{script}: {}{}", ran.out, ran.err);
    ran.out
}

fn run(args: &str) -> Ran {
    shell(&format!("lanesim run {args}"), lab(CLOCKS).path())
}

/// Each text of a drawing, with its place.
fn placed(svg: &str) -> Vec<(String, f64, f64)> {
    let text =
        Regex::new(r#"<text x="([^"]*)" y="([^"]*)"[^>]* fill="[^"]*">(.*?)</text>"#).unwrap();
    let place =
        |it: regex::Captures| (it[3].into(), it[1].parse().unwrap(), it[2].parse().unwrap());
    text.captures_iter(svg).map(place).collect()
}

fn texts(args: &str) -> Vec<String> {
    let ran = run(&format!("{args} --format svg"));
    assert_eq!(ran.status, 0, "{}", ran.err);
    placed(&ran.out).into_iter().map(|(text, ..)| text).sorted().collect()
}

#[test]
fn the_picture_in_the_docs_is_what_its_command_makes() {
    let mut lines = include_str!("../../docs/exports.md").lines();
    let command = lines.find(|line| line.ends_with("-o picture.svg")).unwrap();
    let made = succeed(&format!("{command} && cat picture.svg"), lab(CLOCKS).path());
    assert!(made == include_str!("../../docs/picture.svg"), "in docs, run: {command}");
}

#[test]
fn each_event_has_its_name_above_and_its_stamp_below() {
    for (stamps, times) in [
        ("vector", ["(1,0,0)", "(2,0,0)", "(2,1,0)", "(2,2,0)", "(0,0,1)", "(2,2,2)"]),
        ("lamport", ["1", "2", "3", "4", "1", "5"]),
    ] {
        let texts = placed(&run(&format!("lab.ron --format svg --stamps {stamps} {BARE}")).out);
        for (name, time) in "a b c d e f".split(' ').zip(times) {
            let (_, x, y) = texts.iter().find(|(text, ..)| text == name).unwrap();
            let below = texts
                .iter()
                .filter(|it| (it.1 - x).abs() < 20.0 && (20.0..60.0).contains(&(it.2 - y)));
            assert_eq!(below.map(|(text, ..)| text).collect_vec(), [time], "{name}");
        }
    }
}

#[test]
fn each_part_can_be_left_out() {
    assert_eq!(texts(&format!("lab.ron {BARE}")).join(" "), "P1 P2 P3 a b c d e f m1 m2");
    let whole = texts("2pc");
    for (part, gone) in [("title", "seed 6"), ("axis", "4.0s"), ("legend", "start or request")] {
        let rest = texts(&format!("2pc --without {part}"));
        assert!(whole.contains(&gone.into()) && !rest.contains(&gone.into()), "{part}");
    }
    let margin =
        |args: &str| texts(&format!("lab.ron --stamps lamport {args}")).contains(&"L5".into());
    assert!(margin("") && !margin("--without margin"));
}

#[test]
fn blank_stamps_are_boxes_that_give_nothing_away() {
    let svg = run("lab.ron --format svg --stamps blank --without axis").out;
    assert_eq!(svg.matches("<rect x=").count(), 6);
    let digits = Regex::new(r"^[^Pm].*\d|^\d").unwrap();
    assert!(!placed(&svg).iter().any(|(text, ..)| digits.is_match(text)), "{svg}");
    assert!(run("lab.ron --format mermaid --stamps blank").out.contains("m1 (?)"));
    assert!(!texts("vector-clocks --stamps blank").iter().any(|text| text.contains("(2,0,0)")));
}

#[test]
fn a_lesson_is_drawn_with_its_stamps_and_its_caption() {
    let shown = texts("vector-clocks --to 1200");
    assert!(shown.contains(&"(1,0,0)".into()) && shown.iter().any(|it| it.starts_with("Rule 1")));
    assert_eq!(
        texts(&format!("vector-clocks --to 1200 --stamps off {BARE}")).join(" "),
        "P1 P2 P3 a"
    );
}

#[test]
fn events_at_one_moment_share_the_last_stamp() {
    let folder = lab(r#"Scenario(version: 1, events: [
        (at: Global(1000), on: [1], action: Mark("")), (at: Global(1000), on: [1], action: Mark("")),
    ])"#);
    for (spacing, stamps) in [("time", "2"), ("order", "1 2")] {
        let args = format!("--format svg --stamps lamport --spacing {spacing} {BARE}");
        let texts = placed(&succeed(&format!("lanesim run lab.ron {args}"), folder.path()));
        assert_eq!(texts.iter().map(|it| &it.0).join(" "), format!("P1 P2 P3 {stamps}"));
    }
}

#[test]
fn the_axis_of_a_run_in_rounds_counts_them() {
    let rounds = "ping-pong --set sim.rounds=true --set sim.seconds=4";
    let axis = texts(rounds).into_iter().filter(|text| text.starts_with("round"));
    assert_eq!(axis.collect_vec(), ["round 1", "round 2", "round 3", "round 4"]);
    assert!(run(&format!("{rounds} --format text --ascii")).out.contains("|round 3"));
}

#[test]
fn an_output_is_named_on_its_lane() {
    let folder = lab(r#"Scenario(version: 1, scripts: ["shop.lua"], events: [
        (at: Global(0), action: Activate("shop", Peer)), (at: Global(900), on: [2], action: Start("shop")),
    ])"#);
    let script = r#"local shop = protocol { name = "shop", messages = { Order = {} }, outputs = { Serve = "cups" } }
        function shop.on_start(ctx) ctx:send(1, "Order") end
        function shop.on_message.Order(ctx) ctx:output("Serve", 2) end"#;
    fs::write(folder.path().join("shop.lua"), script).unwrap();
    for format in ["svg", "tikz", "text"] {
        let picture = succeed(&format!("lanesim run lab.ron --format {format}"), folder.path());
        assert!(picture.contains("Serve cups 2") && picture.contains("output"), "{picture}");
    }
}

#[test]
fn mermaid_has_captions_in_full() {
    let script = run("lamport-clocks --format mermaid").out.replace("<br/>", " ");
    assert!(
        script.contains("Note over P1,P3: Three processes") && script.contains("Time runs right.")
    );
}

#[test]
fn faults_of_one_moment_share_a_banner_and_a_drop_needs_none() {
    assert!(texts("raft-one-way-cut --to 6000").contains(&"cut P1 to P2, cut P3 to P2".into()));
    let duel = texts("paxos-duel --to 5000");
    assert!(duel.contains(&"lost".into()) && !duel.iter().any(|text| text.starts_with("drop")));
}

#[test]
fn strips_are_cut_where_no_message_is_in_flight() {
    let folder = lab(r#"Scenario(version: 1, prefs: { "sim.seconds": 40,
            "message.sendingtime.min": 1000, "message.sendingtime.max": 1000 },
        events: [(at: Global(1500), every: 2000, until: 38000, on: [1, 3], action: Send(to: 2, label: "m"))])"#);
    let svg = succeed("lanesim run lab.ron --format svg --to 40s", folder.path());
    assert!(svg.matches(">P1<").count() > 1 && !svg.contains("in flight"));
}

#[test]
fn the_font_size_is_in_points() {
    let number = |text: &str, pattern: &str| -> f64 {
        Regex::new(pattern).unwrap().captures(text).unwrap()[1].parse().unwrap()
    };
    for points in [6.0, 11.0, 40.0] {
        let svg = run(&format!("lab.ron --format svg --font-size {points}")).out;
        let zoom = number(&svg, r#"width="(\d+)""#) / number(&svg, r#"viewBox="0 0 (\d+)"#);
        let pixels = zoom * number(&svg, r#"font-size="([\d.]+)"[^>]*>m1<"#);
        let tex = run(&format!("lab.ron --format tikz --font-size {points}pt")).out;
        let scale = number(&tex, r"scalebox\{([\d.]+)") * number(&tex, r"scale=([\d.]+).*\{m1\}");
        assert!((pixels * 0.75 - points).abs() < 0.1 && (scale * 10.0 - points).abs() < 0.1);
    }
    let dense = run("maekawa --format tikz").out;
    let scale =
        number(&dense, r"scalebox\{([\d.]+)") * number(&dense, r"scale=([\d.]+).*\{in CS\}");
    assert!((scale * 10.0 - 6.0).abs() < 0.1, "{scale}");
}

/// The two sizes of type are the same share of their pages.
#[test]
fn both_formats_have_the_same_words_in_the_same_places() {
    let node = Regex::new(r"\\node.* at \((.*?),(.*?)\) ").unwrap();
    for args in ["2pc", "raft --view states --to 15546", "paxos --view network --to 2200"] {
        let (svg, tex) = (
            run(&format!("{args} --format svg --font-size 24")),
            run(&format!("{args} --format tikz --font-size 8.535")),
        );
        let nodes = node
            .captures_iter(&tex.out)
            .map(|it| [1, 2].map(|group| it[group].parse::<f64>().unwrap()));
        let texts = placed(&svg.out);
        assert!(texts.len() > 10);
        for ([x, y], text) in nodes.zip_eq(texts) {
            assert!((x - text.1).abs() + (y - text.2).abs() < 0.25, "{text:?}");
        }
    }
}

#[test]
fn states_and_network_show_the_moment() {
    let states = texts("raft --view states --to 15546");
    assert_eq!(states.iter().filter(|text| *text == "P5.2/t2").count(), 4);
    let network = texts("paxos --view network --to 2200");
    assert!(
        ["P3", "promised 2.3", "Prepare 2.3"].iter().all(|it| network.contains(&it.to_string()))
    );
}

#[test]
fn a_choice_that_does_not_fit_is_refused() {
    for (args, cause) in [
        ("lab.ron --format text --without axis", "need --format svg or tikz"),
        ("lab.ron --format states -o x.tex", "--view states"),
        ("lab.ron -o x.tex --font-size 0", "4 to 72 points"),
        ("lab.ron -o x.tex --font-size NaN", "4 to 72 points"),
        ("lab.ron -o x.tex --without titel", "title"),
        ("lab.ron --format tikz -o x.svg", "but .tex"),
        ("relay --set sim.process.num=100 --set sim.seconds=200 -o x.tex", "--from, --to"),
    ] {
        let ran = run(args);
        assert!(ran.status == 2 && ran.err.contains(cause), "{args}: {}", ran.err);
    }
}

#[test]
fn a_picture_up_to_a_caption_has_that_caption_and_its_view() {
    let says = |args, start| texts(args).iter().any(|text| text.starts_with(start));
    assert!(
        says("paxos-duel --to 7s", "P1 tries again") && says("paxos-duel --to 6999", "P1's Accept")
    );
    assert!(
        says("lamport-clocks --to 1s", "Rule 1")
            && texts("lamport-clocks --to 1s").contains(&"a".into())
    );
    assert!(
        says("raft-one-way-cut --to 12.4s", "status")
            && !says("raft-one-way-cut --to 12s", "status")
    );
}

#[test]
fn large_type_widens_a_table_and_does_not_tear_it() {
    let ran = run("raft-figure-8 --to 9.5s --without title,legend --font-size 14 --format tikz");
    assert_eq!(ran.out.matches("bfseries P3}").count(), 1);
    assert!(ran.err.contains("times as wide as a page"), "{}", ran.err);
    assert_eq!(run("raft-figure-8 --to 9.5s --font-size 7 --format tikz").err, "");
}

#[test]
fn what_cannot_be_shown_is_told() {
    let told = |events: &str, args: &str| {
        let scenario =
            format!(r#"Scenario(version: 1, prefs: {{ "sim.seconds": 9 }}, events: [{events}])"#);
        shell(&format!("lanesim run lab.ron {args}"), lab(&scenario).path())
    };
    let crowd = r#"(at: Global(1000), every: 1, until: 1020, on: [1], action: Mark("crowded")), (at: Global(8000), action: Mark(""))"#;
    for (events, status, words) in [
        (
            r#"(at: Global(300), action: Set("sim.view.show", "netwrk"))"#,
            2,
            "unknown word `netwrk`",
        ),
        (r#"(at: Global(9000), action: Mark("a"))"#, 0, "a mark comes at 9.000s"),
        (r#"(at: Global(9500), action: Caption("a"))"#, 0, "the run ends at 9s"),
        (
            r#"(at: Global(1), on: [1], action: Send(to: 2, label: "m", arrives: 9900))"#,
            0,
            "arrives at 9.900s",
        ),
        (r#"(at: Global(1), action: Caption("„5 €“ Жук"))"#, 0, "pdfLaTeX has no Ж у к,"),
        (r#"(at: Global(1), action: Set("sim.view.hide", "m"))"#, 0, "sets `sim.view.hide`"),
        (crowd, 0, "no room for the name crowded"),
    ] {
        let ran = told(events, "--format tikz");
        assert!(ran.status == status && ran.err.contains(words), "{words}: {}", ran.err);
    }
    for format in ["states", "svg --view states"] {
        let err = run(&format!("raft --format {format} --set sim.view.fields=lgo,-gone")).err;
        assert!(err.contains("`lgo` at this time; did you mean `log`?"), "{err}");
    }
}

#[test]
fn a_caption_has_lines_and_a_long_name_its_beginning() {
    let folder =
        lab(r#"Scenario(version: 1, events: [(at: Global(1), action: Caption("one\ntwo")),
        (at: Global(1000), on: [1], action: Send(to: 2, label: "", arrives: 3000,
            received: "a name that goes on and on for ever and ever"))])"#);
    let svg = succeed("lanesim run lab.ron --format svg --without axis", folder.path());
    let texts = placed(&svg).into_iter().map(|it| it.0).join("|");
    assert_eq!(texts, "P1|P2|P3|a name that goes on and on for..|one|two");
}

#[test]
fn the_lessons_show_what_their_captions_speak_of() {
    let lines = |to| {
        run(&format!("consistent-cut --format svg --to {to}"))
            .out
            .matches(r#"dasharray="10 5""#)
            .count()
    };
    assert_eq!(["600", "3800", "6400"].map(lines), [0, 1, 2]);
    for (args, text) in [
        ("2pc-blocks --to 2s", "commit, then crash"),
        ("lease-and-freeze --from 9s --to 11s", "lease.fencing = true"),
        ("raft-one-way-cut --from 6s --to 12s", "one-way cut"),
        ("raft-one-way-cut --from 6s --to 12s", "cut P1 to P2, P3 to P2"),
    ] {
        assert!(texts(args).contains(&text.into()), "{args}: {text}");
    }
}

#[test]
fn no_label_becomes_a_command() {
    let tex = succeed("lanesim run lab.ron --format tikz", labelled(&HOSTILE).path());
    assert!(tex.matches(r"\end{document}").count() == 1 && !tex.contains(r"\input{"));
    assert!(!tex.contains("^^") && !tex.contains(|c: char| c.is_control() && c != '\n'));
}

const PDFLATEX: &str = "pdflatex -halt-on-error -interaction=nonstopmode";

/// The text of the one page that `lanesim run ARGS` makes.
#[track_caller]
fn compiled(args: &str, folder: &Path) -> String {
    let log = succeed(&format!("lanesim run {args} -o x.tex && {PDFLATEX} x.tex"), folder);
    assert!(
        log.contains("(1 page") && !log.contains("Warning") && !log.contains("full \\"),
        "{log}"
    );
    assert!(!fs::read_to_string(folder.join("x.log")).unwrap().contains("Missing character"));
    succeed("pdftotext -raw x.pdf -", folder)
}

#[test]
#[ignore = "needs pdflatex"]
fn pdflatex_prints_hostile_labels_as_they_are() {
    let folder = labelled(&HOSTILE);
    for view in ["lanes", "states", "network --to 4000"] {
        let text = compiled(&format!("lab.ron --view {view}"), folder.path()).replace(' ', "");
        for label in [HOSTILE[0], HOSTILE[1], HOSTILE[2], "$&#%_~|<>\"", "--,,", "αβ", "9818"] {
            assert!(text.replace('\n', "").contains(label), "{label} in {view}: {text}");
        }
    }
}

#[test]
#[ignore = "needs pdflatex"]
fn pdflatex_takes_every_character() {
    let all = ('\u{1}'..'\u{400}').chain('\u{2000}'..'\u{2300}').chain('\u{27e0}'..'\u{27f0}');
    for title in &all.chunks(200) {
        let scenario = format!("Scenario(version: 1, title: {:?})", String::from_iter(title));
        compiled("lab.ron", lab(&scenario).path());
    }
}

#[test]
#[ignore = "needs pdflatex"]
fn pdflatex_puts_figures_on_slides_and_in_articles() {
    let folder = lab(CLOCKS);
    succeed(
        "lanesim run lab.ron --stamps vector -o a.tex && lanesim run 2pc -o b.tex",
        folder.path(),
    );
    for (class, place) in [("beamer", "frame"), ("article", "figure")] {
        let figures = ["a", "b"]
            .map(|it| format!(r"\begin{{{place}}}\centering\input{{{it}}}\end{{{place}}}"));
        let (begin, end) = (r"\usepackage{tikz}\begin{document}", r"After all.\end{document}");
        let document = format!(r"\documentclass{{{class}}}{begin}{}{end}", figures.join("\n"));
        fs::write(folder.path().join("talk.tex"), document).unwrap();
        let out = succeed(&format!("{PDFLATEX} talk.tex && pdftotext talk.pdf -"), folder.path());
        assert!(["(2,2,2)", "blocked", "After all."].iter().all(|it| out.contains(it)), "{out}");
        assert!(!out.contains("Overfull"), "{out}");
    }
}

#[test]
#[ignore = "needs pdflatex"]
fn pdflatex_compiles_the_lessons_and_a_dense_run() {
    let folder = tempfile::tempdir().unwrap();
    for lesson in examples().filter(|example| example.source.kind() == Kind::Scenario).take(8) {
        compiled(lesson.name, folder.path());
    }
    compiled("raft --hide Submit", folder.path());
}

#[test]
fn a_slide_builds_up_and_nothing_moves() {
    for (scenario, times) in
        [("lab.ron --stamps vector", [0, 2000, 3500, 6500]), ("2pc", [0, 3500, 3550, 10_000])]
    {
        let svg = |more: &str| run(&format!("{scenario} --format svg {more}")).out;
        let steps = times.map(|time| svg(&format!("--reveal {time}")));
        for (one, next) in steps.iter().tuple_windows() {
            let (texts, more) = (placed(one), placed(next));
            assert!(
                texts.len() < more.len() && texts.iter().all(|text| more.contains(text)),
                "{scenario}"
            );
            assert_eq!(one.lines().next(), next.lines().next());
        }
        assert_eq!(svg("--reveal 99s"), svg(""));
    }
    assert_eq!(texts(&format!("lab.ron --reveal 2s {BARE}")).join(" "), "P1 P2 P3 a b e");
    let has_red =
        |time| run(&format!("2pc --format svg --reveal {time} {BARE}")).out.contains("#dc2626");
    assert!(!has_red(3549) && has_red(3550));
    assert!(run("2pc --format svg --view states --reveal 1s").err.contains("needs --view lanes"));
}

#[test]
fn a_cut_is_no_event_and_is_named_once() {
    let cut = r#"(at: Global(3000), action: Mark("cut")),])"#;
    let folder = lab(&CLOCKS.replace("\n])", cut));
    let svg =
        succeed(&format!("lanesim run lab.ron --format svg --stamps vector {BARE}"), folder.path());
    let mut expected = texts(&format!("lab.ron --stamps vector {BARE}"));
    expected.push("cut".into());
    assert!(placed(&svg).into_iter().map(|it| it.0).sorted().eq(expected.into_iter().sorted()));
}

#[test]
fn a_box_is_drawn_or_its_lack_is_told() {
    let folder = lab(r#"Scenario(version: 1, events: [
        (at: Global(1000), every: 10, until: 1200, on: [1], action: Mark("")), (at: Global(9000), on: [2], action: Mark(""))])"#);
    let ran = shell("lanesim run lab.ron --format svg --stamps blank", folder.path());
    assert!(
        ran.out.matches("<rect x=").count() < 20 && ran.err.contains("no room for a box"),
        "{}",
        ran.err
    );
}

#[test]
fn the_captions_of_one_moment_read_downwards() {
    let set = |value| {
        format!(r#"(at: Global(1000), on: [2], action: Set("message.prob.outage", {value})),"#)
    };
    let folder = lab(&format!("Scenario(version: 1, events: [{}])", [1, 2, 3].map(set).concat()));
    let texts = placed(&succeed(
        &format!("lanesim run lab.ron --format svg --to 2s {BARE}"),
        folder.path(),
    ));
    let captions =
        texts.iter().filter(|it| it.0.contains("outage")).sorted_by_key(|it| it.2 as i64);
    assert_eq!(captions.filter_map(|it| it.0.chars().last()).join(""), "123");
}

#[test]
fn a_finished_tree_points_to_its_root_and_has_no_message() {
    let svg = run(&format!("echo --format svg --view network {BARE}")).out;
    assert!(placed(&svg).iter().all(|(text, ..)| text.starts_with('P')), "{svg}");
    assert_eq!(svg.matches(r##"Z" fill="#1f2937""##).count(), 11);
}

#[test]
fn a_saved_failure_that_is_mended_says_so() {
    let folder =
        lab(r#"Scenario(version: 1, title: "It breaks", prefs: { "sim.view.violation": true })"#);
    for format in ["svg", "text", "states", "mermaid"] {
        let ran = shell(&format!("lanesim run lab.ron --format {format}"), folder.path());
        assert!(ran.err.contains("now breaks none") && !ran.out.contains("It breaks"), "{format}");
    }
    assert!(
        succeed("lanesim run lab.ron --format svg --to 1s", folder.path()).contains("It breaks")
    );
}
