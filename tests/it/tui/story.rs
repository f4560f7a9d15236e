//! A student builds a two-phase commit, drops a vote and exports the diagram. Then the line dies.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::pty::{Pty, command};
use crate::common::BINARY;

/// The keys, and what shows that they have done their work.
const STORY: &[(&str, &str)] = &[
    ("", "An empty scenario"),
    ("new\r", "Nothing happens here yet"),
    // Both kinds of Backspace mend a typo, and every message will take half a second.
    ("p/time.max\r5009\x08x\x7f\r", "*message.sendingtime.max"),
    ("ea\rtwo-phase server\rP2\r\r", "activate two-phase-commit Server"),
    ("a\rtwo-phase client\r jj \r\r", "P1 P3  activate two-phase-commit Client"),
    ("astart\r\r", "P2     start two-phase-commit"),
    ("\x1b", "Press space to play"),
    ("+++++++ ", "15.000s / 15s"),
    ("/P2 send.*Decision\r", "1.000s P2 send  #2.2"),
    // Back to the first vote's arrival, and one step further.
    ("/\x15P2 recv.*Vote\rrn", "1.000s / 15s"),
    ("/\x15\r\x1b[D", "0.500s / 15s"),
    ("mi", "P2 due at 1.000s"),
    ("d", "P2 lost  #1.1 from P1"),
    // Why does the coordinator wait?
    ("g2s\r", "waiting_for: [P1]"),
    ("iG/P2 send.*Decision\r", "3.500s P2 send  #2.3"),
    ("x\r\r", "Exported untitled.svg"),
];

fn tell_story(pty: &mut Pty, home: &Path) {
    for (keys, sight) in STORY {
        pty.send(keys).sees(sight);
    }
    let picture = fs::read_to_string(home.join("untitled.svg")).unwrap();
    assert!(picture.contains("<svg") && picture.contains("Vote"));
}

fn find_nothing_lost(home: &Path) {
    let mut pty = Pty::spawn(command(BINARY, &[], home), 80, 24);
    pty.sees("unsaved changes in untitled").send("ye").sees("drop  #1.1 to P2  (steered)");
    assert!(pty.send("qs\r").status().success());
    let log = crate::common::lanesim_in(home, &["run", "untitled.ron"]).out;
    assert!(log.contains("3.500s P2 send  #2.3"), "{log}");
}

/// Returns all that the program wrote.
fn story_with(name: &str, value: &str) -> String {
    let home = tempfile::tempdir().unwrap();
    let mut command = command(BINARY, &[], home.path());
    command.env(name, value);
    let mut pty = Pty::spawn(command, 80, 24);
    tell_story(&mut pty, home.path());
    pty.line = None;
    assert!(!pty.status().success());
    find_nothing_lost(home.path());
    String::from_utf8_lossy(&pty.output).into_owned()
}

const COLOUR: &str = "38;5;";

#[test]
fn in_a_modern_terminal() {
    let output = story_with("TERM", "xterm-256color");
    assert!(output.contains('━') && output.contains(COLOUR));
}

#[test]
fn on_a_vt100() {
    let output = story_with("TERM", "vt100");
    assert!(output.is_ascii() && !output.contains(COLOUR));
}

#[test]
fn on_the_linux_console() {
    let output = story_with("TERM", "linux");
    assert!(output.is_ascii() && output.contains(COLOUR));
}

#[test]
fn in_the_c_locale() {
    assert!(story_with("LANG", "C").is_ascii());
}

#[test]
fn without_colour() {
    assert!(!story_with("NO_COLOR", "1").contains(COLOUR));
}

#[test]
fn inside_tmux() {
    if Command::new("tmux").arg("-V").output().is_err() && std::env::var_os("CI").is_none() {
        return eprintln!("skipped: tmux is not installed");
    }
    let home = tempfile::tempdir().unwrap();
    // The server ends with its only client, so that not even a failure leaves it behind.
    let settings = "set -g status off\nset -s escape-time 10\nset -s exit-unattached on\n";
    fs::write(home.path().join("tmux.conf"), settings).unwrap();
    let args = ["-S", "socket", "-f", "tmux.conf", "-u", "new-session", BINARY, "--"];
    let mut pty = Pty::spawn(command("tmux", &args, home.path()), 80, 24);
    tell_story(&mut pty, home.path());
    pty.send("w\r").sees("Saved untitled.ron");
    assert!(pty.send("q").status().success());
}
