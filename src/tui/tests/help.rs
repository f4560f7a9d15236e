//! Finding one's way: help and the start screen.

use super::*;
use crate::scenario::{Topic, examples};
use crate::tui::app::Popup;
use crate::tui::command::{Command, Scope, TABLE};
use crate::tui::hints::MOST_USED;

#[test]
fn help_opens_with_the_dozen_that_the_manual_begins_with() {
    let (mut user, page) = (User::with_commit(), include_str!("../../../docs/interface.md"));
    let screen = user.keys("?").screen(80, 24);
    for (commands, label) in MOST_USED {
        assert!(screen.contains(&label.to_string()), "{screen}");
        let row = format!("| `{}` | {label} |", user.app.config.keymap.names(commands));
        assert!(page.contains(&row), "docs/interface.md lacks {row}");
    }
    user.sees("type a word").misses("Zoom in").keys("end up enter").sees("Wind time on");
    user.keys("esc ? end enter").sees("receive from above");
}

#[test]
fn help_selects_each_command_by_its_name() {
    let screens =
        [("", Scope::LANES), ("]", Scope::CHARTS), ("e", Scope::EVENTS), ("p", Scope::PREFS)];
    for (keys, scope) in screens {
        let mut user = screens::user_at(&format!("{keys} ? /"), false);
        let rows = TABLE.iter().filter(|row| row.scope.contains(scope));
        for row in rows.filter(|row| row.command != Command::Help) {
            user.keys("ctrl-u").app.paste(&row.label.name());
            let Some(Popup::Picker(help)) = user.app.popups.last() else { panic!("no help") };
            assert_eq!(help.items[help.selected().unwrap()].detail, row.label.to_string());
        }
    }
}

#[test]
fn a_command_without_a_key_is_named_and_can_be_given_one() {
    let mut user = User::with_commit();
    user.keys("3").sees("? fields").keys("B").sees("B is no key here");
    fs::write(user.path("config.ron"), r#"{ "keyevent.fields": "B shift-tab" }"#).unwrap();
    let mut user = User::open(&user.home, &["commit.ron"]);
    user.keys("G 3").sees("B fields").keys("backtab").sees("hides or shows a field");
}

#[test]
fn the_start_screen_leads_with_lessons_and_lists_all_but_the_benchmarks() {
    let start = || User::open(&home(&[]), &[]);
    assert!(start().screen(80, 24).contains("open…"));
    start().keys("enter").sees("1 lamport-clocks");

    let (mut user, mut seen) = (start(), String::new());
    user.keys("end up");
    for _ in 0..4 {
        seen += &user.keys("up enter").screen(100, 100);
        seen += &user.keys("esc").screen(80, 24);
    }
    for example in examples() {
        let is_listed = seen.contains(&format!("   {} ", example.name));
        assert_eq!(is_listed, example.topic != Topic::Benchmarks, "{}", example.name);
    }
    for name in ["raft", "relay"] {
        start().keys(&format!("'{name} enter")).sees(&format!("1 {name} "));
    }
    start().keys("'new enter e a enter").sees("ping-pong").misses("dummy");
}
