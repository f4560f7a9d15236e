//! Programs that hang, die, flood or answer garbage.

use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use super::Lab;
use crate::common::BINARY;

const HASTY: &[&str] = &["--set=sim.limit.program.time=60", "--set=sim.limit.program.memory=100"];

/// A shell script that declares itself well, and runs `body` for each Start.
fn shell(body: &str) -> Lab {
    let declaration = r#"[["declare",{"name":"test","state":{"n":0},"handlers":["on_start"]}]]"#;
    let text =
        format!("#!/bin/sh\nread call; echo '{declaration}'\nwhile read call; do {body}; done");
    Lab::of("test.sh", &text)
}

#[test]
fn output_does_not_replace_a_program() {
    shell("").fails_with(&["-o", "test.sh"], "test.sh is a script");
}

#[test]
fn a_program_that_misbehaves_gets_a_clear_error() {
    for (body, reason) in [
        ("sleep 60", "in 300 ms, which is 5 times `sim.limit.program.time`; does it hang?"),
        ("yes >&2", "gave no answer in 300 ms"),
        ("echo oh dear >&2; exit 3", "without an answer (exit status: 3), after writing: oh dear"),
        ("sleep 60 & exit 4", "ended without an answer (exit status: 4)"),
        ("exec >&-; sleep 60", "closed its standard input or output"),
        ("yes", "wrote more than one line"),
        ("echo hello", "wrote `hello`, which is not JSON"),
        ("echo {}", "wrote `{}`, which is not a list of lists"),
        (r"printf '\377\n'", "wrote a line that is not UTF-8"),
        (r#"echo '[["state",{}]]'"#, "`State` lacks its field `n`"),
        (r#"echo '[["log","x"]]'"#, "a line cannot end with `log`"),
        (r#"echo '[["pids"],["state",{"n":0}]]'"#, "the question `pids` must end its line"),
        (r#"echo '[["holds"]]'"#, "the last line must end with `state`"),
        (r#"echo '[["state",{"n":{"$timer":0}}]]'"#, "names a timer that was never set"),
        (r#"echo '[["state",{"n":'$$'}]]'"#, "gave two answers to one input"),
    ] {
        shell(body).fails_with(HASTY, reason);
    }
    shell("cat /dev/zero").fails_with(&[], "wrote a line of more than 16 MiB");
    Lab::of("test.sh", "#!/no/such/shell").fails_with(&[], "cannot be started: /no/such/shell");
    Lab::of("test.txt", "words").fails_with(&[], "must end in .lua or .py, begin with `#!`");
}

#[test]
fn python_names_the_line_at_which_it_met_a_limit() {
    // On a busy machine, a short limit would be met on the wall clock first.
    Lab::starting("while True: pass")
        .fails_with(&[], "test.py:10: one call took more than the limit of 1000 ms");
    Lab::starting("bytearray(600 << 20)")
        .fails_with(&[], "test.py:10: the program has used up its memory");
    Lab::starting("for _ in range(70): ctx.broadcast('Ping', 'x' * 10**6)")
        .fails_with(&HASTY[1..], "the program has used up its memory");
    Lab::starting("while True: ctx.tick_vector()").fails_with(&[], "is this an endless loop?");
}

#[test]
fn neither_a_program_nor_its_children_outlive_a_sigkill() {
    fn soon<T>(mut look: impl FnMut() -> Option<T>) -> Option<T> {
        (0..1000).inspect(|_| thread::sleep(Duration::from_millis(10))).find_map(|_| look())
    }
    let lab = shell("sleep 60 & echo $$,$! >pids; wait");
    let mut command = Command::new(BINARY);
    command.args(["run", "x.ron", "--trust"]).current_dir(lab.path()).stdout(Stdio::null());
    let mut lanesim = command.spawn().unwrap();
    let pids = || fs::read_to_string(lab.path().join("pids")).ok().filter(|it| it.ends_with('\n'));
    let pids = soon(pids).unwrap();
    let running = || {
        let listed = Command::new("ps").args(["-o", "stat=", "-p", pids.trim()]).output().unwrap();
        String::from_utf8(listed.stdout).unwrap().lines().filter(|it| !it.starts_with('Z')).count()
    };
    assert_eq!(running(), 2);
    lanesim.kill().and_then(|()| lanesim.wait()).unwrap();
    assert!(soon(|| (running() == 0).then_some(())).is_some());
}

#[test]
fn a_field_too_large_to_show_counts_towards_the_limit_on_states() {
    let text = "import lanesim
test = lanesim.Protocol('test', state=dict(text=''))
@test.on_activate
def activate(ctx, state): state.text = 'x' * 1_100_000 * (ctx.pid == 257)
";
    let more = ["--set", "sim.process.num=300", "--set", "sim.limit.states=1"];
    let ran = Lab::of("test.py", text).trusted("run", &more);
    assert!(ran.err.contains("1 MiB (`sim.limit.states`)"), "{}", ran.err);
}
