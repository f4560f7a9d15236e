//! Random use: the run on screen stays the saved scenario's, and no keys make it panic.

use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::lanes::{Entry, Halt, Simulation, Time, When};
use crate::scenario::{Document, Source};
use crate::tui::app::Popup;
use crate::tui::command::TABLE;
use crate::tui::keymap::Keymap;

/// What a student might do, each from the lanes and back to them.
const MOVES: [&str; 26] = [
    "left",
    "left left left",
    "right",
    "right right right right",
    "L L L L L",
    "H",
    "G",
    "g '1700 enter",
    "up up enter",
    "space",
    "tab c",
    "m d",
    "up d",
    "m s 'delay enter enter",
    "m s 'duplicate enter",
    "s 'partition enter enter",
    "s 'heal enter",
    "s 'start enter",
    "s 'set_change enter 'outage enter '50 enter enter",
    "p / 'time.max enter '1900 enter",
    "e down down down enter '1200 enter",
    "e +",
    "S",
    "u",
    "U",
    "?clear-steering",
];

/// The log of a headless run of the saved file.
pub(super) fn headless(user: &User, file: &str) -> Vec<(Time, String)> {
    let source = Source::read(&user.path(file)).unwrap();
    let setup = Document::open(source, &user.app.library.protocols).unwrap().setup().unwrap();
    let mut log = Vec::new();
    let collect = |entry| {
        if let Entry::Record(record) = entry {
            log.push((record.time, record.to_string()));
        }
        Ok::<_, Halt>(())
    };
    Simulation::traced(&setup).unwrap().run_traced(collect).unwrap();
    log
}

fn before(time: Time, log: &[(Time, String)]) -> &[(Time, String)] {
    &log[..log.partition_point(|(at, _)| *at < time)]
}

fn any_key() -> impl Strategy<Value = Key> {
    let bound = TABLE.iter().flat_map(|row| Keymap::default().keys(row.command).to_vec());
    let typed =
        "0127y.(\\é領".chars().map(KeyCode::Char).chain([KeyCode::Backspace]).map(Key::from);
    let common = ["enter", "down", "right", "esc", "s", "a"].map(|name| name.parse().unwrap());
    prop_oneof![select(bound.chain(typed).collect_vec()), select(common.to_vec())]
}

/// Few enough for every day. `PROPTEST_CASES` asks for a longer search.
fn cases() -> u32 {
    std::env::var("PROPTEST_CASES").map_or(24, |cases| cases.parse().unwrap())
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(cases()))]

    #[test]
    fn the_screen_shows_the_saved_scenario_and_steering_spares_the_past(
        moves in prop::collection::vec((select(&MOVES[..]), 0..1500_u64), 1..25),
    ) {
        let mut user = User::with_commit();
        let mut old_log = headless(&user, "commit.ron");
        for (keys, millis) in moves {
            let old_events = user.scenario_tab().scenario().events.len();
            user.keys(keys).app.popups.clear();
            let log = headless(user.wait(millis).keys("w"), "commit.ron");

            let tab = user.scenario_tab();
            let cursor = tab.run.cursor();
            let shown = tab.run.history.records(0..cursor.records);
            let shown = shown.map(|(_, record)| (record.time, record.to_string())).collect_vec();
            prop_assert!(log.starts_with(&shown), "{shown:#?}\n{log:#?}");
            prop_assert!(shown.len() >= before(cursor.time, &log).len());

            let added = tab.scenario().events.get(old_events).filter(|event| event.steered);
            if let Some(&When::Global(time)) = added.map(|event| &event.at).filter(|_| !"uU".contains(keys)) {
                prop_assert_eq!(before(Time(time), &log), before(Time(time), &old_log));
            }
            old_log = log;
        }
    }

    #[test]
    fn no_keys_make_it_panic(
        keys in prop::collection::vec(any_key(), 100),
        (width, height) in (38..130_u16, 10..30_u16),
    ) {
        let home = home(&[("commit.ron", COMMIT), ("average.cfg", AVERAGE)]);
        let mut user = User::start(&home, &["commit.ron", "average.cfg"], Options::default());
        for (count, key) in keys.into_iter().enumerate() {
            // A random path would be written outside the test's folder.
            let is_path = matches!(user.app.popups.last(), Some(Popup::Prompt(prompt)) if prompt.is_path);
            user.app.press(if is_path && key.code == KeyCode::Enter { KeyCode::Esc.into() } else { key });
            user.app.tick(Duration::from_millis(250), Instant::now() + Duration::from_millis(count as u64 % 2));
            user.frame(width, height);
        }
    }
}
