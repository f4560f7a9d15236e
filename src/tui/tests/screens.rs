//! What each screen looks like. `INSTA_UPDATE=always cargo test` takes new snapshots.

use super::*;

/// Each screen, with the keys that lead to it.
const SCREENS: [(&str, &str); 21] = [
    ("opened", ""),
    ("under way", "g '5s enter"),
    ("flow", "g '4.4s enter 2"),
    ("flow and inspector", "g '1.5s enter 2 m i"),
    ("states", "g '1.5s enter 3"),
    ("fields", "g '1.5s enter 3 ?fields down enter"),
    ("network", "g '2.7s enter 4"),
    ("filtered", "G / 'P[12].*(recv|crash)"),
    ("inspector", "g '1.5s enter m i"),
    ("causality, stamps and logical order", "G up up up up up up up up up C v ?logical-order"),
    ("clock errors", "p / 'variance enter '0.1 enter esc esc G ?clock-errors"),
    ("prefs", "p down down down enter '120 enter"),
    ("events", "e space down right"),
    ("new event", "e a 'crash enter space"),
    ("steering", "g '1.5s enter tab s"),
    ("help", "?"),
    ("help, searched", "? 'zoom"),
    ("quitting", "S q"),
    ("start", "t / 'two-phase_commit"),
    ("experiment opened", "]"),
    ("experiment", "] G"),
];

pub fn user_at(keys: &str, ascii: bool) -> User {
    let home = home(&[("commit.ron", COMMIT), ("average.cfg", AVERAGE)]);
    let mut user =
        User::start(&home, &["commit.ron", "average.cfg"], Options { ascii, ..Options::default() });
    user.keys(keys);
    user
}

#[test]
fn each_screen_looks_as_it_should() {
    for (glyphs, ascii) in [("braille", false), ("ascii", true)] {
        let mut users = SCREENS.map(|(name, keys)| (name, user_at(keys, ascii)));
        for (width, height) in [(80, 24), (132, 36)] {
            let mut pages = users
                .iter_mut()
                .map(|(name, user)| format!("== {name}\n{}\n", user.screen(width, height)));
            let pages = pages.join("\n").replace(env!("CARGO_PKG_VERSION"), "0.0.0");
            assert_eq!(pages.is_ascii(), ascii);
            insta::assert_snapshot!(format!("{glyphs}-{width}x{height}"), pages);
        }
    }
}

#[test]
fn no_size_is_too_small_or_too_odd() {
    for (_, keys) in SCREENS {
        let mut user = user_at(keys, false);
        for (width, height) in
            itertools::iproduct!([0, 1, 39, 40, 41, 57, 120], [0, 1, 11, 12, 13, 17])
        {
            let screen = user.screen(width, height);
            let is_too_small = width < 40 || height < 12;
            assert_eq!(screen.contains("Too small"), is_too_small && width > 1 && height > 0);
        }
        user.screen(400, 12);
        user.screen(40, 150);
    }
}

#[test]
fn every_example_opens_with_its_title() {
    for example in crate::scenario::examples() {
        let mut user = User::open(&home(&[]), &[example.name]);
        let (title, _) = user.app.work().unwrap().notes();
        assert!(user.screen(80, 24).contains(&title), "{}", example.name);
    }
}

#[test]
fn control_characters_never_reach_the_screen() {
    let text = COMMIT.replace("A commit", "\\u{1b}]0;x\\u{7}").replace("P2 asks", "\\u{9b}2J\\r");
    let mut user = User::with_file("a\x1b[31m.ron", &text);
    for keys in ["", "a", "esc p end", "enter", "esc esc t"] {
        assert!(
            !user
                .keys(keys)
                .screen(80, 24)
                .contains(|sign: char| sign.is_control() && sign != '\n')
        );
    }
    user.sees("a\\u{1b}[31m.ron");
}

#[test]
fn without_colour_the_selection_and_matches_still_show() {
    use ratatui::style::{Color, Modifier};

    let mut user = User::with_commit();
    user.app.environment.monochrome = true;
    let frame = user.keys("G / 'crash enter up").frame(80, 24);
    assert!(frame.content.iter().all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset)));
    let marked = frame
        .content
        .iter()
        .filter(|cell| cell.modifier.contains(Modifier::UNDERLINED | Modifier::REVERSED));
    assert_eq!(marked.map(|cell| cell.symbol()).join(""), "crash");
}
