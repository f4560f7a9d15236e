//! The config file, and the pages that describe it and the keys.

use ratatui::style::Color;

use super::*;
use crate::tui::command::TABLE;
use crate::tui::config::variables;
use crate::tui::keymap::Keymap;

fn with_config(text: &str) -> User {
    User::open(&home(&[("commit.ron", COMMIT), ("config.ron", text)]), &["commit.ron"])
}

#[test]
fn the_config_sets_language_labels_keys_and_colours() {
    let mut user = with_config(
        "\u{feff}// mine\r\n{ \"lang\": \"de\", \"lang.hint-play\": \"los\", \"keyevent.steer\": \"y\",\r\n\
         \"col.message.lost\": \"#010203\", \"div.log\": 50 }",
    );
    user.sees("space los").sees("y eingreifen").keys("G").sees("P1 recover");
    assert!(user.frame(80, 24).content.iter().any(|cell| cell.fg == Color::Rgb(1, 2, 3)));
    user.keys("r y").sees("Eingriff bei");
}

#[test]
fn a_broken_config_gives_a_warning_and_the_defaults() {
    let broken = [
        (
            "{ \"lang\": \"de\",\n \"col.mesage.lost\": \"red\" }",
            "line 2: unknown key `col.mesage.lost`; did you mean `col.message.lost`?",
        ),
        ("{ \"keyevent.undo\": \"spcae\" }", "did you mean `space`?"),
        ("{ \"div.log\": 99 }", "must be 0 to 80"),
        ("{ \"sim.seconds\": 9 }", "unknown key"),
        ("{ \"lang\": \"de\"", "the file ends"),
        ("\0", "binary"),
    ];
    for (text, cause) in broken {
        let mut user = with_config(text);
        let warning = user.app.notice.take().unwrap().text;
        assert!(warning.contains("config.ron") && warning.contains(cause), "{warning}");
        user.sees("space play");
    }
}

#[test]
fn expert_mode_edits_colours_in_the_config_and_not_in_the_scenario() {
    let mut user = with_config("{ // mine\n    \"div.log\": 30, /* third */\n}");
    user.keys("p / 'col.message.lost").sees("Nothing found");
    user.keys("esc x / 'col.message.lost enter 'yellow enter / 'div.log enter '40 enter")
        .misses("commit*");
    let mut again = User::open(&user.home, &[]);
    let lost = again.app.config.look.palette.colour(crate::diagram::Ink::Lost);
    assert_eq!((lost, again.app.config.sizes.log), (Color::Indexed(3), 40));
    assert!(
        again
            .misses("config.ron")
            .read("config.ron")
            .contains("// mine\n    \"div.log\": 40, /* third */")
    );
}

#[test]
fn the_manual_lists_every_command_with_its_keys() {
    let (page, keymap) = (include_str!("../../../docs/config.md"), Keymap::default());
    let rows = TABLE.iter().map(|row| {
        let keys = keymap.keys(row.command).iter().map(|key| format!("`{key}` ")).join("");
        format!("| `{}` | {keys}| {} |", row.label.name(), row.label)
    });
    let table = page.split_once("| Name | Keys | Does |\n|---|---|---|\n").unwrap().1;
    assert_eq!(table.trim_end(), rows.collect_vec().join("\n"));
}

#[test]
fn the_manual_lists_every_colour_and_size_and_its_sample_loads() {
    let page = include_str!("../../../docs/config.md");
    for var in variables() {
        let line = format!("| `{}` | `{}` | {} |", var.key, var.default, var.description);
        assert!(page.contains(&line), "docs/config.md lacks {line}");
    }
    let sample = page.split("```ron").nth(1).and_then(|rest| rest.split("```").next());
    assert_eq!(with_config(sample.unwrap()).app.notice.map(|notice| notice.text), None);
}
