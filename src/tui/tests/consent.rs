//! The interface runs no program unasked.

use super::*;

const SCENARIO: &str = r#"Scenario(version: 1, scripts: ["p.py"], events: [])"#;
const PROGRAM: &str = "open('ran', 'w')\nimport lanesim\nlanesim.Protocol('p')";

#[test]
fn opening_recovering_and_reloading_ask_first() {
    let home = home(&[("x.ron", SCENARIO), ("p.py", PROGRAM)]);
    let has_run = || fs::remove_file(home.path().join("ran")).is_ok();
    let mut user = User::open(&home, &[]);
    user.keys("o '~/x.ron enter").sees("p.py is a program").keys("enter").misses("1 x");
    assert!(!has_run());
    user.keys("o '~/x.ron enter y").sees("1 x").keys("S ctrl-e").sees("Reloaded");
    assert!(has_run());
    drop(user);

    let mut user = User::open(&home, &[]);
    user.keys("y").sees("p.py is a program");
    assert!(!has_run());
    user.keys("y").sees("1 x*");
    assert!(has_run());

    let elsewhere = tempfile::tempdir().unwrap();
    fs::rename(user.path("p.py"), elsewhere.path().join("p.py")).unwrap();
    std::os::unix::fs::symlink(elsewhere.path().join("p.py"), user.path("p.py")).unwrap();
    user.keys("ctrl-e").sees("p.py is a program").keys("n");
    assert!(!elsewhere.path().join("ran").exists());
}
