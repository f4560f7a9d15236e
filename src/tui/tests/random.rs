//! Random use: the run on screen stays the saved scenario's, and no keys make it panic.

use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::lanes::{Entry, Halt, Simulation, Time, When};
use crate::scenario::{Document, Source};
use crate::tui::app::Popup;
use crate::tui::command::{Command, Row, TABLE};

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

/// What to open, and the keys that lead from there to a screen.
const SITUATIONS: [(&str, &str); 16] = [
    ("commit.ron", "1"),
    ("commit.ron", "2"),
    ("commit.ron", "3"),
    ("commit.ron", "4"),
    ("commit.ron", "e"),
    ("commit.ron", "p"),
    ("commit.ron", "3 ?fields"),
    ("commit.ron", "!"),
    ("echo", "?links"),
    ("echo", "4"),
    ("manual.ron", "2"),
    ("manual.ron", "3"),
    ("vector-clocks", ")"),
    ("average.cfg", ""),
    ("average.cfg", "p"),
    ("", ""),
];

/// A command, the keys that are pressed after it, and the size of the screen meanwhile.
type Turn = (Command, Vec<&'static str>, (u16, u16));

/// Every command that there is, in a random order.
fn turns() -> impl Strategy<Value = Vec<Turn>> {
    let common = select(&["enter", "enter", "down", "right", "space", "tab"][..]);
    let others = "esc up left end pagedown backspace delete 0 1 7 y d w . - ( \\ é 領";
    let key = prop_oneof![2 => common, 1 => select(others.split(' ').collect_vec())];
    let size = prop_oneof![6 => (38..60_u16, 11..18_u16), 1 => (60..170_u16, 18..46_u16)];
    let turn =
        |row: &Row| (Just(row.command), prop::collection::vec(key.clone(), 0..6), size.clone());
    TABLE.iter().map(turn).collect_vec().prop_shuffle()
}

impl User {
    /// Opens `file`, a little way into its run.
    fn under_way(file: &str) -> Self {
        let manual = COMMIT.replace("prefs: {", r#"prefs: { "sim.manual": true,"#);
        let home =
            home(&[("commit.ron", COMMIT), ("manual.ron", &manual), ("average.cfg", AVERAGE)]);
        let mut user = Self::open(&home, &Vec::from_iter(file.split_whitespace()));
        user.keys(&"right ".repeat(5));
        user
    }

    /// Presses a key, and gives it no time or a little.
    fn hurry(&mut self, key: Key, millis: u64) {
        // A random path would be written outside the test's folder.
        if let Some(Popup::Prompt(prompt)) = self.app.popups.last_mut()
            && prompt.is_path
        {
            prompt.input = self.home.path().join("out").display().to_string().into();
        }
        self.app.press(key);
        self.app.tick(Duration::from_millis(250), Instant::now() + Duration::from_millis(millis));
    }
}

/// Gives each command that works in the situation, by its key or else from help.
fn take_turns((file, way): (&str, &str), turns: &[Turn]) {
    let mut user = User::under_way(file);
    let (own, scope) = (user.app.scope(), user.keys(way).app.scope());
    for (command, keys, (width, height)) in
        turns.iter().filter(|it| it.0.row().scope.contains(scope))
    {
        user.app.popups.clear();
        user.app.exports.clear();
        if user.app.scope() != own || user.keys(way).app.scope() != scope {
            user = User::under_way(file);
            assert_eq!(user.keys(way).app.scope(), scope);
        }
        match user.app.config.keymap.keys(*command).last().copied() {
            Some(key) => user.hurry(key, 0),
            None => _ = user.keys(&format!("?{}", command.row().label.name())),
        }
        for (nth, key) in (0..).zip(keys) {
            user.frame(*width, *height);
            user.hurry(key.parse().unwrap(), nth % 2);
        }
        user.frame(*width, *height);
    }
}

#[test]
fn each_command_works_in_one_of_the_situations() {
    let scopes = SITUATIONS.map(|(file, way)| User::under_way(file).keys(way).app.scope());
    for row in TABLE {
        assert!(scopes.iter().any(|scope| row.scope.contains(*scope)), "{}", row.label);
    }
}

/// Few enough for every day. `PROPTEST_CASES` asks for a longer search.
fn cases(usual: u32) -> ProptestConfig {
    let asked = std::env::var("PROPTEST_CASES").ok();
    ProptestConfig::with_cases(asked.map_or(usual, |cases| cases.parse().unwrap()))
}

proptest! {
    #![proptest_config(cases(24))]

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
}

proptest! {
    #![proptest_config(cases(1))]

    #[test]
    fn no_keys_make_the_views_panic(turns in turns()) {
        SITUATIONS[..4].iter().for_each(|situation| take_turns(*situation, &turns));
    }

    #[test]
    fn no_keys_make_the_editors_or_a_graph_panic(turns in turns()) {
        SITUATIONS[4..10].iter().for_each(|situation| take_turns(*situation, &turns));
    }

    #[test]
    fn no_keys_make_the_other_kinds_of_tab_panic(turns in turns()) {
        SITUATIONS[10..].iter().for_each(|situation| take_turns(*situation, &turns));
    }
}
