//! The config and the recovery files of 0.1.0.

use super::*;
use crate::tui::command::TABLE;
use crate::tui::config::labels;

const CONFIG: &str = include_str!("../../../tests/it/saved/0.1.0/interface/config.ron");
const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/saved/0.1.0/interface");

#[test]
fn every_key_of_the_config_takes_effect() {
    let app = User::open(&home(&[("config.ron", CONFIG)]), &["dummy"]).app;
    assert_eq!(app.notice.as_ref().map(|notice| &notice.text), None);
    let entries = CONFIG.lines().filter_map(|line| line.trim().strip_suffix(',')?.split_once(": "));
    let entries = entries.map(|(key, value)| (key.trim_matches('"'), value.trim_matches('"')));
    assert_eq!(entries.clone().count(), 463);
    for (key, value) in entries.filter(|(key, _)| *key != "lang") {
        let found = if let Some(name) = key.strip_prefix("lang.") {
            labels().find(|label| label.name() == name).unwrap().to_string()
        } else if let Some(name) = key.strip_prefix("keyevent.") {
            let row = TABLE.iter().find(|row| row.label.name() == name).unwrap();
            let keys = app.config.keymap.keys(row.command);
            value.split(' ').filter(|name| keys.contains(&name.parse().unwrap())).join(" ")
        } else {
            app.config.prefs().find(|pref| pref.var.key == key).unwrap().value
        };
        assert_eq!(found, value, "{key}");
    }
}

#[test]
fn each_recovery_file_comes_back_whole() {
    for name in ["relay-lua", "untitled", "gossip-average"] {
        let (home, file) = (home(&[]), format!("unsaved-{name}"));
        let text = fs::read_to_string(format!("{FOLDER}/{file}")).unwrap();
        fs::create_dir(home.path().join("state")).unwrap();
        fs::write(home.path().join("state").join(file), &text).unwrap();
        let mut user = User::open(&home, &[]);
        user.keys("y").sees(&format!("{name}*")).sees("seed 2").keys("w ctrl-u '~/kept enter");
        let kept = user.read(if name == "gossip-average" { "kept.cfg" } else { "kept.ron" });
        assert_eq!(kept, text.split_once('\n').unwrap().1);
    }
}
