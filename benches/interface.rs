//! The interface's speed and appetite, measured on the real program through a pseudo-terminal.

#[path = "../tests/it/tui/pty.rs"]
mod pty;

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use pty::Pty;

const BINARY: &str = env!("CARGO_BIN_EXE_lanesim");
/// Each frame ends by hiding the terminal's cursor, or by placing it in a line being typed.
const HIDE_CURSOR: &[u8] = b"\x1b[?25l";
/// A little over a million records.
const MILLION: [&str; 5] = ["relay", "--set", "sim.process.num=8", "--set", "sim.seconds=80000"];

fn main() {
    println!("{:<62}{:>12}{:>12}", "at 120x40", "measured", "target");
    for measure in [
        start_and_idle,
        playing,
        playing_widely,
        long_history,
        states,
        storm,
        experiment,
        dead_terminal,
    ] {
        measure(tempfile::tempdir().unwrap().path());
    }
}

fn report(what: &str, measured: f64, target: f64, unit: &str) {
    let verdict = if measured > target { "  MISSED" } else { "" };
    println!(
        "{what:<62}{:>12}{:>12}{verdict}",
        format!("{measured:.1} {unit}"),
        format!("{target} {unit}")
    );
}

fn open(args: &[&str], home: &Path) -> Pty {
    let (folder, keys) =
        (home.join(".config/lanesim"), r#"{ "keyevent.follow": "f", "keyevent.hold-log": "F" }"#);
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("config.ron"), keys).unwrap();
    let mut pty = Pty::spawn(pty::command(BINARY, args, home), 120, 40);
    pty.sees("q quit");
    pty
}

fn millis(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1000.0
}

/// The bytes that the program writes in the next `seconds`.
fn listen(pty: &mut Pty, seconds: f64) -> f64 {
    let (before, end) = (pty.output.len(), Instant::now() + Duration::from_secs_f64(seconds));
    while let Some(left) = end.checked_duration_since(Instant::now()) {
        pty.read(left);
    }
    (pty.output.len() - before) as f64
}

fn report_keys(what: &str, mut times: Vec<f64>) {
    times.sort_by(f64::total_cmp);
    report(&format!("key to frame, {what}: median"), times[times.len() / 2], 16.0, "ms");
    report(&format!("  slowest of {}", times.len()), times[times.len() - 1], 16.0, "ms");
}

/// The time from each of `keys` to the end of the frame that follows, in a paused program.
fn paused_keys(pty: &mut Pty, keys: &str) -> Vec<f64> {
    let time = |key: char| {
        while pty.read(Duration::from_millis(10)) {}
        pty.output.clear();
        millis(|| {
            _ = pty.send(&key.to_string()).until("a frame", |pty| pty.output.ends_with(HIDE_CURSOR))
        })
    };
    keys.chars().map(time).collect()
}

/// The same while frames come anyway: `key` makes `sight` come and go.
fn playing_keys(pty: &mut Pty, key: &str, sight: &str) -> Vec<f64> {
    let time = |count: usize| {
        listen(pty, 0.013);
        millis(|| {
            _ = pty
                .send(key)
                .until(sight, |pty| pty.screen().contains(sight) == count.is_multiple_of(2))
        })
    };
    (0..40).map(time).collect()
}

fn start_and_idle(home: &Path) {
    for (what, args) in [("an example", &["two-phase-commit"][..]), ("the start screen", &[])] {
        let mut times = [(); 9].map(|()| {
            let start = Instant::now();
            let _running = open(args, home);
            start.elapsed().as_secs_f64() * 1000.0
        });
        times.sort_by(f64::total_cmp);
        report(&format!("start to first frame, {what}"), times[4], 15.0, "ms");
    }

    let mut pty = open(&["two-phase-commit"], home);
    let pid = pty.send("G").sees("recv").child.process_id().unwrap();
    let kib =
        Command::new("ps").args(["-o", "rss=", "-p", &pid.to_string()]).output().unwrap().stdout;
    let kib: f64 = String::from_utf8(kib).unwrap().trim().parse().unwrap();
    report("resident memory, after playing an example", kib * 1024.0 / 1e6, 15.0, "MB");

    listen(&mut pty, 0.1);
    let before = cpu_micros(pid);
    report("paused for a second: output", listen(&mut pty, 1.0), 0.0, "B");
    match before.zip(cpu_micros(pid)) {
        Some((before, after)) => report("  CPU", after - before, 0.0, "us"),
        None => println!("  CPU: only Linux tells"),
    }
}

fn cpu_micros(pid: u32) -> Option<f64> {
    let of_thread = |thread: std::io::Result<std::fs::DirEntry>| {
        let statistics = std::fs::read_to_string(thread.ok()?.path().join("schedstat")).ok()?;
        Some(statistics.split(' ').next()?.parse::<f64>().ok()? / 1000.0)
    };
    std::fs::read_dir(format!("/proc/{pid}/task")).ok()?.map(of_thread).sum()
}

fn playing(home: &Path) {
    let views = [("1", "lanes"), ("2", "flow"), ("3", "states"), ("4", "network")];
    for (example, (key, view)) in itertools::iproduct!(["two-phase-commit", "raft", "chord"], views)
    {
        let mut pty = open(&[example], home);
        pty.send(key).send("g6s\r ").sees("space pause");
        report(
            &format!("output while {example} plays, in the {view}"),
            listen(&mut pty, 3.0) / 3000.0,
            10.0,
            "kB/s",
        );
    }
}

fn playing_widely(home: &Path) {
    let args = ["paxos", "--set", "sim.process.num=5"];
    let mut pty = Pty::spawn(pty::command(BINARY, &args, home), 160, 45);
    pty.sees("q quit").send("4 ").sees("space pause");
    let what = "output while five-process paxos plays, in two views at 160x45";
    report(what, listen(&mut pty, 8.0) / 8000.0, 10.0, "kB/s");
}

fn long_history(home: &Path) {
    let mut pty = open(&MILLION, home);
    pty.send("0G").sees("80000.000s / ");
    let steps = "hhhlllkkkjjjHL".repeat(3);
    report_keys("a million records, zoomed out", paused_keys(&mut pty, &steps));
    report_keys("zooming in", paused_keys(&mut pty, &"z".repeat(13)));
    report_keys("zoomed in", paused_keys(&mut pty, &steps));

    pty.send("2G").sees("Flow");
    report_keys("the flow", paused_keys(&mut pty, &steps));

    pty.send("1G/").sees("regex");
    for (what, pattern) in [("common", "P[12] recv"), ("rare", r"#3\.7777 ")] {
        let is_done =
            |screen: &str| screen.contains(&format!("/{pattern}  ")) && !screen.contains('…');
        pty.send("\x15").until("no filter", |pty| !pty.screen().contains(" of "));
        listen(&mut pty, 0.05);
        // In a group, the pattern takes effect only with its last key.
        pty.send(&format!("({pattern}")).sees(&format!("/({pattern}"));
        let first = millis(|| _ = pty.send(")").sees(&format!("/({pattern})  ")));
        let rest =
            millis(|| _ = pty.until("all", |pty| is_done(&pty.screen().replace(['(', ')'], ""))));
        let count = pty.screen().lines().find_map(|line| {
            Some(line.split_once("Log  /")?.1.split_once(")  ")?.1.split(" ─").next()?.to_owned())
        });
        report(&format!("a {what} filter: first frame"), first, 16.0, "ms");
        report(&format!("  all lines ({})", count.unwrap_or_default()), first + rest, 500.0, "ms");
    }
    pty.send("\x15.*x.*y\r").sees("/.*x.*y  ").sees("q quit");
    report_keys(
        "while a filter is at work",
        playing_keys(&mut pty, "f", "not following")[..6].to_vec(),
    );
    for (what, key, sight) in
        [("steering", "c", "undoes it"), ("undo", "u", "Undone"), ("a new seed", "S", "seed 2")]
    {
        pty.send("/\x15\rG").sees("80000.000s / ").send("h\t").sees("i inspect");
        listen(&mut pty, 0.1);
        report(
            &format!("key to frame, {what}, which replays"),
            millis(|| _ = pty.send(key).sees(sight)),
            16.0,
            "ms",
        );
    }
}

/// More steps than the interface remembers, so that it must replay on the way.
fn states(home: &Path) {
    let raft = ["raft", "--set", "sim.seconds=48000", "--set", "sim.limit.trace=1024"];
    for (what, args, steps) in [("relay", MILLION, 1500), ("raft", raft, 400)] {
        let mut pty = open(&args, home);
        let is_there = |pty: &mut Pty| !pty.screen().contains("catching up");
        let end = format!(
            "{}.000s / ",
            args.iter().find_map(|arg| arg.strip_prefix("sim.seconds=")).unwrap()
        );
        let jump = millis(|| _ = pty.send("3G").sees(&end).until("the states", is_there));
        println!("the states of {what} at a million records: the jump there takes {jump:.0} ms");
        let step = |_| {
            listen(&mut pty, 0.03);
            let before = pty.screen();
            millis(|| {
                pty.send("h").until("the states", |pty| {
                    pty.output.ends_with(HIDE_CURSOR) && pty.screen() != before && is_there(pty)
                });
            })
        };
        report_keys("stepping back in them", (0..steps).map(step).collect());
    }
}

fn storm(home: &Path) {
    let mut pty =
        open(&["ping-pong-storm", "--set", "sim.seconds=600", "--set", "sim.clock.speed=1"], home);
    pty.send("0g46s\r").sees("‖ 46.00").send(" ").sees("space pause");
    report_keys("while a storm plays", playing_keys(&mut pty, "f", "not following"));
    pty.send("zzzzzz");
    report_keys("the same, zoomed in", playing_keys(&mut pty, "f", "not following"));
}

fn experiment(home: &Path) {
    let mut pty = open(&["gossip-average", "--set", "network.size=1000000"], home);
    pty.send(" ").sees("cycle 1 / ");
    report_keys("an experiment of a million nodes", playing_keys(&mut pty, "F", "paused"));
}

fn dead_terminal(home: &Path) {
    let mut command = pty::command(BINARY, &["two-phase-commit"], home);
    command.set_controlling_tty(false);
    let mut pty = Pty::spawn(command, 120, 40);
    pty.sees("q quit").line = None;
    report(
        "from a dead terminal, without SIGHUP, to the end",
        millis(|| _ = pty.status()),
        2000.0,
        "ms",
    );
}
