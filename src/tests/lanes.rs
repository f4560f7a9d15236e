use itertools::Itertools;
use ratatui::backend::{Backend, CrosstermBackend};
use ratatui::style::Color;
use strum::VariantArray;

use super::*;
use crate::diagram::{ENGLISH, Grid, Ink, Palette, Scene, Sign, Spacing, Stamps, Window};
use crate::lanes::MessageId;
use crate::prefs::{Colour, Prefs, Value, Vars};

fn story() -> History {
    let events = [
        tell(0, 2, "shout Ask"),
        tell(1500, 1, "send 2 Yes"),
        tell(2700, 2, "status leader"),
        at(3000, &[1], Action::Crash),
        tell(3500, 2, "shout Go"),
        at(6000, &[1], Action::Recover),
        tell(5000, 3, "send 1 Late"),
        at(5500, &[], Action::Drop { from: Pid(3), nth: 1, to: Pid(1) }),
        tell(7400, 3, "send 2 Done"),
    ];
    record(&puppets(&["1:process.clock.variance=0.1"], events))
}

#[test]
fn a_story_reads_without_colour() {
    let history = story();
    let view = view_at(&history, 8000);
    insta::assert_snapshot!(
        screen(&history, &view)
            + &screen_with(Diagram { history: &history, view: &view, look: &plain(true) })
    );
}

#[test]
fn faults_and_violations_read_without_colour() {
    let history = record(&eventful(1));
    let (view, look) = (view_at(&history, 11_000), plain(false));
    insta::assert_snapshot!(text_of(&render(&history, &view, &look, (140, 22))));
}

#[test]
fn order_and_causality_read_without_colour() {
    let history = story();
    let mut view = View { stamps: Stamps::Vector, causality: true, ..view_at(&history, 9000) };
    view.record = history.send_of(MessageId { from: Pid(1), nth: 1 });
    view.set_spacing(&history, Spacing::Order);
    view.fit(&history);
    insta::assert_snapshot!(screen(&history, &view));
}

#[test]
fn arrows_take_their_colours_from_the_variables() {
    let history = story();
    let prefs = Prefs::from([("col.message.lost".into(), Value::Colour(Colour::Rgb(1, 2, 3)))]);
    let look = Look { palette: Palette::read(&mut Vars::reading("", &prefs)), ..Look::default() };
    let view = view_at(&history, 8000);
    let draw = |look| render(&history, &view, look, (80, 14));
    let buffer = draw(&look);
    let colour_of = |symbol| buffer.content.iter().find(|cell| cell.symbol() == symbol).unwrap().fg;
    let expected = [Look::CYAN, Look::GREEN, Color::Rgb(1, 2, 3)];
    assert_eq!(["►", "▼", "✕"].map(colour_of), expected);
    let look = Look { colour: false, ..look.clone() };
    assert!(
        draw(&look).content.iter().all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset))
    );
}

#[test]
fn any_size_and_any_view_can_be_drawn() {
    let history = record(&eventful(5));
    let windows = [(0, 11_000), (3000, 3001), (7, 7), (9, -9), (-5000, 1 << 60), (40, 90)];
    let sizes = itertools::iproduct!([0, 1, 4, 5, 6, 20, 48, 81], [0, 1, 2, 3, 4, 5, 9, 30]);
    for (case, (size, (start, end))) in itertools::iproduct!(sizes, windows).enumerate() {
        let view = View {
            window: Window { start, end },
            spacing: [Spacing::Time, Spacing::Order][case / 6 % 2],
            stamps: [Stamps::Off, Stamps::Lamport, Stamps::Vector][case / 5 % 3],
            first_lane: case % 7,
            lane: Some(case % 5),
            record: Some(case as u64 / 2),
            causality: case % 11 < 5,
            ..view_at(&history, [0, 3001, 11_000, 99_000, 5500][case % 5])
        };
        let look = Look { ascii: case / 7 % 2 == 0, ..Look::default() };
        let buffer = render(&history, &view, &look, size);
        let is_ascii = buffer.content.iter().all(|cell| cell.symbol().is_ascii());
        assert!(is_ascii || !look.ascii, "{buffer:?}");
    }
}

#[test]
fn a_hidden_kind_leaves_no_mark() {
    let beats = Event { every: Some(500), ..tell(2000, 2, "send 3 Beat") };
    let history = record(&puppets(&[], [tell(0, 2, "shout Ask"), beats]));
    let heads = |hidden: &[&str]| {
        let hidden = hidden.iter().map(|kind| kind.to_string()).collect();
        let view = View { hidden, ..view_at(&history, 8900) };
        let screen = screen(&history, &view);
        ['▲', '▼', '►'].map(|head| screen.matches(head).count())
    };
    assert_eq!(heads(&[]), [1, 13, 2]);
    assert_eq!(heads(&["Beat"]), [1, 1, 0]);
    assert_eq!(heads(&["Ask", "Beat"]), [0, 0, 0]);
}

#[test]
fn a_flood_is_thinned_out_but_a_rare_message_is_not() {
    let flood = Event { every: Some(5), ..tell(0, 1, "send 2 Beat") };
    let history = record(&puppets(&[], [flood, tell(4003, 2, "send 3 Rare")]));
    let screen = screen(&history, &view_at(&history, 9000));
    assert!(screen.contains("% of messages drawn") && screen.contains("Rare"), "{screen}");
    assert_eq!(screen.lines().find(|row| row.starts_with(" P3")).unwrap().matches('▼').count(), 1);
}

#[test]
fn arrows_reach_lanes_far_from_their_sender() {
    let history = record(&puppets(&["sim.process.num=30000"], [tell(0, 1, "shout Hello")]));
    let mut view = view_at(&history, 2000);
    view.reveal_lane(&history, 20_000, 14);
    assert_eq!(view.lanes_in_sight(&history, 14), 19_994..20_001);
    let screen = screen(&history, &view);
    assert!(screen.contains("P19995-P20001 / 30000"), "{screen}");
    assert_eq!(screen.matches('▼').count(), 7, "{screen}");
}

#[test]
fn the_window_turns_pages_and_zooms_about_the_cursor() {
    let history = record(&puppets(&["sim.seconds=100"], []));
    let mut view = View::new(&history);
    view.fit_arrows(&history, 68);
    assert_eq!(view.window, Window { start: 0, end: 6944 });
    view.window.end = 10_000;
    let mut starts = Vec::new();
    for time in (0..=100_000).step_by(100) {
        view.cursor.time = Time(time);
        view.follow(&history);
        assert!((view.window.start..=view.window.end).contains(&time));
        starts.push(view.window.start);
    }
    starts.dedup();
    assert_eq!((starts.len(), view.window.end), (19, 100_000));
    let mut jumped = view.clone();
    (jumped.window, jumped.cursor.time) = (Window { start: 0, end: 8000 }, Time(50_000));
    jumped.follow(&history);
    assert_eq!(jumped.window, Window { start: 44_667, end: 52_667 });
    view.cursor.time = Time(95_000);
    view.zoom(&history, 2.0);
    assert_eq!(view.window, Window { start: 92_500, end: 97_500 });
    view.zoom(&history, 0.001);
    assert_eq!(view.window, Window { start: 0, end: 100_000 });
}

#[test]
fn playing_sends_little_to_the_terminal() {
    let flood = puppets(&[], [Event { every: Some(20), ..tell(0, 2, "shout Beat") }]);
    for setup in [eventful(1), flood] {
        let (history, look) = (record(&setup), Look::default());
        let mut view = View::new(&history);
        let (mut bytes, mut last) = (Vec::new(), Buffer::empty(Rect::new(0, 0, 120, 26)));
        // Twenty seconds of twenty-five frames, at half speed.
        for time in (0..10_000).step_by(20) {
            view.cursor = history.cursor_at(Time(time));
            let next = render(&history, &view, &look, (120, 26));
            CrosstermBackend::new(&mut bytes).draw(last.diff(&next).into_iter()).unwrap();
            last = next;
        }
        assert!(bytes.len() / 20 < 10_000, "{} bytes a second", bytes.len() / 20);
    }
}

#[test]
fn the_manual_explains_every_mark() {
    let manual = include_str!("../../docs/views.md");
    for sign in Sign::VARIANTS {
        let [braille, ascii] = [false, true].map(|ascii| plain(ascii).sign(*sign));
        let row = format!("| `{braille}` | `{ascii}` | {}", sign.meaning());
        assert!(manual.contains(&row), "{row}");
    }
}

#[test]
fn an_event_whose_handler_ticks_the_clocks_is_stamped() {
    let history = record(&puppets(&[], [tell(1000, 2, "tick"), tell(3000, 2, "tick")]));
    let ticks =
        history.records(history.indices()).filter(|(_, record)| record.what.kind() == "tick");
    assert_eq!(ticks.count(), 2);
    let view = View { stamps: Stamps::Vector, ..view_at(&history, 8000) };
    let screen = screen(&history, &view);
    assert!(screen.contains("(0,1,0)") && screen.matches("(0,2,0)").count() == 2, "{screen}");
}

#[test]
fn no_label_of_any_example_is_cut_short_or_overwritten_and_no_flag_is_empty() {
    let scenarios = crate::scenario::examples()
        .filter(|example| example.source.kind() != crate::scenario::Kind::Experiment);
    for example in scenarios {
        let setup = Document::open(example.source, &registry()).unwrap().setup().unwrap();
        let history = record(&setup);
        for (size, fifths) in itertools::iproduct!([(78, 15), (158, 31)], 1..=5) {
            let mut view =
                View { is_live: true, ..view_at(&history, setup.settings().end().0 * fifths / 5) };
            view.fit_arrows(&history, size.0);
            let mut buffer = Buffer::empty(Rect::new(0, 0, size.0, size.1));
            let diagram = Diagram { history: &history, view: &view, look: &Look::default() };
            let scene = diagram.draw(buffer.area, &mut buffer).unwrap();

            let heading = "clock".to_owned();
            let mut texts = scene.ticks.iter().map(|(_, text)| text).collect_vec();
            texts.push(&heading);
            texts.extend(scene.labels.iter().flat_map(|label| &label.texts));
            texts.extend(scene.banners.iter().flat_map(|banner| &banner.texts));
            for lane in &scene.lanes {
                texts.extend(lane.statuses.iter().flat_map(|status| [&status.text, &status.dated]));
                texts.extend(lane.statuses.iter().flat_map(|status| &status.ended));
                texts.extend(
                    lane.marks.iter().flat_map(|mark| mark.caption.iter().chain(&mark.name)),
                );
                texts.extend(lane.margin.status.iter().map(|(text, _)| text));
                texts.extend(lane.margin.local.iter().chain([&lane.margin.name]));
            }
            // Nothing may be left once each whole text is taken out.
            let screen = text_of(&buffer);
            let longest_first =
                texts.into_iter().sorted_by_key(|text| std::cmp::Reverse(text.len()));
            let rest = longest_first.fold(screen.clone(), |rest, text| rest.replace(text, "§"));
            let rest = rest.replace("╭§", "").replace("╰§", "").replace("§╮", "");
            assert!(
                !rest.contains(|sign: char| sign.is_alphanumeric() || "╭╰╮…".contains(sign))
                    && !rest.contains("§§"),
                "{}\n{screen}\n{rest}",
                example.name
            );
        }
    }
}

fn inks(history: &History, view: &View) -> Vec<(u32, Ink, bool)> {
    let grid = Grid { columns: 70, lanes: 0..3, pitch: 5 };
    let arrows = Scene::new(history, view, &grid, ENGLISH).arrows.into_iter();
    let arrows = arrows.sorted_by_key(|arrow| arrow.record);
    arrows.map(|arrow| (arrow.id.to.0, arrow.ink, arrow.is_current)).collect()
}

#[test]
fn the_current_step_stands_out_and_all_but_a_selection_recedes() {
    let events = [tell(0, 1, "send 2 A"), tell(2000, 2, "send 3 B"), tell(4000, 3, "send 1 A")];
    let history = record(&puppets(&[], events));
    let view = View { is_live: true, ..view_at(&history, 6000) };
    let (a, b) = (Ink::Kind(0), Ink::Kind(1));
    assert_eq!(inks(&history, &view), [(2, a, false), (3, b, false), (1, a, true)]);
    let process = View { lane: Some(1), is_lane_chosen: true, ..view.clone() };
    assert_eq!(inks(&history, &process), [(2, a, false), (3, b, false), (1, Ink::Faint, false)]);
    let message = Some(history.packets_of(MessageId { from: Pid(2), nth: 1 }, view.cursor)[0].id);
    let message = View { message, ..view.clone() };
    assert_eq!(
        inks(&history, &message),
        [(2, Ink::Faint, false), (3, b, true), (1, Ink::Faint, false)]
    );

    let busy = record(&puppets(&[], [Event { every: Some(200), ..tell(0, 1, "send 2 A") }]));
    let inks = inks(&busy, &View { is_live: true, ..view_at(&busy, 9000) });
    assert!(inks.iter().map(|(_, ink, _)| *ink).dedup().eq([Ink::Faint, a]));
}

#[test]
fn a_freeze_shows_on_its_lane_until_it_ends() {
    let events = [at(1000, &[1, 2], Action::Freeze(5000)), at(2000, &[2], Action::Reboot)];
    let history = record(&puppets(&[], events));
    let rows = |time| screen(&history, &view_at(&history, time));
    let frozen =
        |time, name| rows(time).lines().find(|row| row.starts_with(name)).unwrap().to_owned();
    assert!(frozen(4000, " P1").ends_with("frozen") && !frozen(4000, " P2").ends_with("frozen"));
    assert!(
        frozen(9000, " P1").contains("▒━") && frozen(9000, " P2").contains("▒┣━"),
        "{}",
        rows(9000)
    );
}

#[test]
fn a_status_is_dated_where_it_begins_and_ends() {
    let history = record(&example("maekawa", &[]));
    let mut view = view_at(&history, 4400);
    view.window = Window { start: 2000, end: 4500 };
    assert!(screen(&history, &view).contains("not in CS"));

    let events = [tell(1000, 1, "status leader"), tell(300, 2, "send 1 A")];
    let history = record(&puppets(&[], events));
    let screen = screen(&history, &view_at(&history, 9000));
    assert!(screen.contains("▲ leader since 1.000s ━"), "{screen}");
}

#[test]
fn a_status_whose_successor_has_no_room_says_when_it_ended() {
    let events =
        [tell(500, 1, "status first"), tell(7000, 1, "status second and far too long to fit")];
    let history = record(&puppets(&[], events));
    let view = View { window: Window { start: 0, end: 8000 }, ..view_at(&history, 8000) };
    let screen = text_of(&render(&history, &view, &Look::default(), (47, 4)));
    assert!(screen.contains("first until 7.000s") && !screen.contains("second"), "{screen}");
}

#[test]
fn an_old_status_is_dated_wherever_its_lane_has_room() {
    let events = [tell(100, 1, "status leader"), tell(1500, 2, "send 1 A")];
    let history = record(&puppets(&[], events));
    let view = View { window: Window { start: 2000, end: 9000 }, ..view_at(&history, 9000) };
    let screen = screen(&history, &view);
    assert!(screen.contains("▲ leader since 0.100s ━"), "{screen}");
}

#[test]
fn the_label_of_a_message_that_has_arrived_stays_behind_now() {
    let history = record(&puppets(&[], [tell(4000, 1, "send 2 Hello and many words")]));
    let screen = screen(&history, &View { is_live: true, ..view_at(&history, 5001) });
    let row = screen.lines().rfind(|row| row.contains("Hello and many words")).unwrap();
    assert!(row.ends_with('│'), "{screen}");
}

/// As WCAG defines it and with its offset, for the colours that no theme changes.
fn luminance(colour: Option<Color>) -> Option<f64> {
    let Some(Color::Indexed(index @ 16..232)) = colour else { return None };
    let channel = |place: u8| match (index - 16) / place % 6 {
        0 => 0.0,
        level => ((f64::from(55 + 40 * level) / 255.0 + 0.055) / 1.055).powf(2.4),
    };
    Some(0.2126 * channel(36) + 0.7152 * channel(6) + 0.0722 * channel(1) + 0.05)
}

#[test]
fn text_on_any_colour_has_a_contrast_of_four_and_a_half() {
    let numbered = (0..10).flat_map(|number| [Ink::Kind(number), Ink::Status(number)]);
    for ink in numbered.chain([Ink::Lost, Ink::Crashed, Ink::Stopped, Ink::Mended, Ink::Warning]) {
        let style = Look::default().filled(ink);
        if style.bg.is_some() {
            let ratio = luminance(style.fg).unwrap() / luminance(style.bg).unwrap();
            assert!(ratio.max(1.0 / ratio) >= 4.5, "{ink:?}");
        }
    }
}

#[test]
fn colours_that_no_theme_sets_can_be_read_on_black_and_on_white() {
    let inks = (0..10).map(Ink::Kind).chain([Ink::Lost, Ink::Crashed, Ink::Mended, Ink::Past]);
    let lights = inks.filter_map(|ink| luminance(Look::default().style(ink).fg));
    let contrasts = lights.map(|light| (light / 0.05).min(1.05 / light));
    assert_eq!(contrasts.filter(|contrast| *contrast > 3.2).count(), 11);
}
