//! Submissions that are programs.

use super::Lab;
use crate::common::{lanesim_in, shows};

#[test]
fn programs_are_graded_only_with_consent_and_cannot_share_a_global() {
    let right = include_str!("mutex.py");
    let lab = Lab::of("right.py", right);
    let at_once = right.replace(r#"ctx.send(ctx.pids()[0], "Ask")"#, r#"ctx.output("Granted")"#);
    lab.write("hasty.py", &at_once.replace(r#"ctx.send(ctx.pids()[0], "Done")"#, "pass"));
    lab.write("shared.py", &right.replace("state.waiting", "State.waiting"));
    let grade = |flags: &[&str]| {
        let command =
            ["grade", "homework/mutex", "right.py", "hasty.py", "shared.py", "--seeds=20"];
        lanesim_in(lab.path(), &[&command, flags].concat())
    };
    let refused = grade(&[]);
    assert_eq!((refused.status, &*refused.out), (2, ""));
    assert!(refused.err.contains("give --trust or --wrap"), "{refused:?}");
    let expected = "right.py,pass\nhasty.py,fail\nshared.py,error...two answers to one input";
    for flag in ["--trust", "--wrap=env A=1"] {
        let table = grade(&[flag]).out;
        assert!(shows(&table, expected), "{table}");
    }
}
