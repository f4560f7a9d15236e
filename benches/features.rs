//! Each feature through the command line, at two sizes, to show what grows faster than its job.
//!
//! Arguments select cases: `cargo bench --bench features -- export`. This program runs itself as a
//! `lanesim` with one more protocol, as any other crate could.

mod support;

use std::fmt::Write;
use std::process::{Command, ExitCode};

use lanesim::lanes::{Context, Definition, Pid, Protocol};
use support::best_of;

const AS_LANESIM: &str = "BENCH_AS_LANESIM";

/// A name, and a command line for a job of the given size, after writing any file that it needs.
type Case = (String, Box<dyn Fn(u64) -> String>);

fn main() -> ExitCode {
    if std::env::var_os(AS_LANESIM).is_some() {
        let mut library = lanesim::Library::default();
        library.protocols.add(Definition::new("fidget", "Never leaves its clock alone", |vars| {
            Fidget { sets_clock: vars.flag("sets_clock", false).about("Sets the clock too") }
        }));
        return lanesim::cli::main(&library);
    }
    let folder = tempfile::tempdir().unwrap();
    std::env::set_current_dir(&folder).unwrap();
    let wanted: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let is_wanted = |name: &str| wanted.is_empty() || wanted.iter().any(|part| name.contains(part));

    println!("{:<44}{:>8}{:>7}{:>11}{:>7}", "", "s", "MB", "at 10x: s", "MB");
    for (name, line) in cases().into_iter().filter(|(name, _)| is_wanted(name)) {
        let [small, large] = [1, 10].map(|size| best_of(1, &mut lanesim(&line(size))));
        let (s, mb) = ((small.seconds, large.seconds), (small.megabytes, large.megabytes));
        println!("{name:<44}{:>8.2}{:>7.0}{:>11.2}{:>7.0}", s.0, mb.0, s.1, mb.1);
    }
    if is_wanted("check rate") {
        check_rates();
    }
    ExitCode::SUCCESS
}

fn lanesim(line: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.env(AS_LANESIM, "1").args(line.split_whitespace());
    command
}

fn cases() -> Vec<Case> {
    let mut cases = Vec::<Case>::new();
    let mut add = |name: &str, line: Box<dyn Fn(u64) -> String>| cases.push((name.into(), line));
    add(
        "broadcast among 500, 1 M deliveries",
        Box::new(|size| {
            let events = r#"(at: Global(0), action: Activate("broadcast", Client)),
            (at: Global(0), action: Activate("broadcast", Server)),
            (at: Global(0), every: 5000, on: [1], action: Start("broadcast"))"#;
            summary_of(events, 500, 20 * size)
        }),
    );
    add(
        "vector time at 128, 1 M deliveries",
        Box::new(|size| {
            format!(
                "run relay --format summary --set sim.vectortime=true {}",
                shape(128, 9766 * size)
            )
        }),
    );
    for (name, sets_clock) in
        [("1 M timers set and cancelled", false), ("the same, setting clocks", true)]
    {
        add(
            name,
            Box::new(move |size| {
                let run = summary_of(
                    r#"(at: Global(0), action: Activate("fidget", Peer))"#,
                    10,
                    100 * size,
                );
                format!("{run} --set fidget.sets_clock={sets_clock}")
            }),
        );
    }
    for format in ["log", "jsonl", "shiviz", "text", "svg"] {
        add(
            &format!("export {format}, 100,000 records"),
            Box::new(move |size| {
                format!("run relay --format {format} -o /dev/null {}", shape(8, 7813 * size))
            }),
        );
    }
    for observer in
        ["DegreeStats", "Clustering", "GraphStats", "ConnectivityObserver", "GraphPrinter"]
    {
        add(
            &format!("observer {observer}, 50,000 nodes"),
            Box::new(move |size| observe(observer, 50_000 * size)),
        );
    }
    add(
        "Lua components, 10,000 nodes",
        Box::new(|size| format!("run rumour --set network.size={}", 10_000 * size)),
    );
    add(
        "check raft, 10,000 seeds",
        Box::new(|size| format!("check raft --seeds {}", 10_000 * size)),
    );
    add(
        "sweep, 10,000 runs",
        Box::new(|size| {
            format!(
                "sweep reliable-multicast --vary message.prob.outage=0:90|10 --seeds {} -o /dev/null",
                1000 * size
            )
        }),
    );
    // Last, since a child's peak memory is never below its parent's, and this raises ours.
    add(
        "scenario with 50,000 events",
        Box::new(|size| summary_of(&many_events(50_000 * size), 8, 500 * size)),
    );
    cases
}

fn shape(processes: u64, seconds: u64) -> String {
    format!("--set sim.process.num={processes} --set sim.seconds={seconds}")
}

fn summary_of(events: &str, processes: u64, seconds: u64) -> String {
    std::fs::write("case.ron", format!("Scenario(version: 1, events: [{events}])")).unwrap();
    format!("run case.ron --format summary {}", shape(processes, seconds))
}

/// Requests, settings and faults on every kind of clock.
fn many_events(count: u64) -> String {
    let mut events = String::from(
        r#"(at: Global(0), action: Activate("relay", Peer)), (at: Global(0), action: Start("relay")),"#,
    );
    for nth in 1..=count {
        let (time, pid) = (nth * 10, nth % 8 + 1);
        let (at, action) = match nth % 5 {
            0 => (format!("Local({time})"), format!(r#"Set("process.localtime", {time})"#)),
            1 => (format!("Lamport({})", nth / 50), "Recover".to_owned()),
            2 => (format!("Vector([{}, 0, 0, 0, 0, 0, 0, 0])", nth / 100), "Heal".to_owned()),
            3 => (
                format!("Global({time})"),
                format!("Delay(from: 1, nth: {}, to: 2, by: 1)", nth / 125 + 1),
            ),
            _ => (format!("Local({time})"), "Reboot".to_owned()),
        };
        writeln!(events, "(at: {at}, on: [{pid}], action: {action}),").unwrap();
    }
    events
}

fn observe(observer: &str, nodes: u64) -> String {
    let sample = if observer == "GraphStats" { "control.o.nc -1\n control.o.nl 10" } else { "" };
    let config = format!(
        "random.seed 1\n simulation.cycles 1\n network.size {nodes}\n protocol.p IdleProtocol
        init.w WireScaleFreeBA\n init.w.protocol p\n init.w.k 5
        control.o {observer}\n control.o.protocol p\n control.o.undir\n {sample}"
    );
    std::fs::write("case.cfg", config).unwrap();
    "run case.cfg -o /dev/null".to_owned()
}

/// Events a second in `check` on one and two threads, beside one long run of the same protocol.
fn check_rates() {
    println!("\nM events/s                 run  check on 1  of run  check on 2  of 1");
    for (name, seeds) in [("raft", 20_000), ("swim", 10_000), ("two-phase-commit", 300_000)] {
        let [one, two] = ["1", "2"].map(|threads| {
            let mut command = lanesim(&format!("check {name} --seeds {seeds}"));
            let ran = best_of(3, command.env("RAYON_NUM_THREADS", threads));
            let report = String::from_utf8(ran.output).unwrap();
            let events = report.split(" events").next().unwrap().rsplit(' ').next().unwrap();
            events.parse::<f64>().unwrap() / ran.seconds / 1e6
        });
        // A commit falls silent, so the long run keeps starting new ones.
        let source = lanesim::scenario::Source::find(name).unwrap();
        let text = str::from_utf8(&source.bytes).unwrap();
        let text = text.replace(r#"action: Start("two"#, r#"every: 9000, action: Start("two"#);
        std::fs::write("case.ron", text).unwrap();
        let ran =
            best_of(3, &mut lanesim("run case.ron --format summary --set sim.seconds=300000"));
        let summary: serde_json::Value = serde_json::from_slice(&ran.output).unwrap();
        let run = summary["events"].as_f64().unwrap() / ran.seconds / 1e6;
        println!("{name:<22}{run:>8.1}{one:>12.1}{:>8.2}{two:>12.1}{:>6.2}", one / run, two / one);
    }
}

/// Each millisecond, sets a far timer and cancels the last one, with a thousand more pending.
struct Fidget {
    sets_clock: bool,
}

impl Protocol for Fidget {
    type State = Option<lanesim::lanes::TimerId>;
    type Message = ();
    type Timer = ();

    fn on_activate(&self, _: &mut Self::State, ctx: &mut Context<Self>) {
        (0..1000).for_each(|nth| _ = ctx.set_timer(1_000_000_000 + nth, ()));
        ctx.set_timer(1, ());
    }

    fn on_timer(&self, last: &mut Self::State, ctx: &mut Context<Self>, (): ()) {
        if let Some(timer) = last.replace(ctx.set_timer(60_000, ())) {
            ctx.cancel_timer(timer);
        }
        if self.sets_clock {
            ctx.set_local_time(ctx.local_time() + 1);
        }
        ctx.set_timer(1, ());
    }

    fn on_message(&self, _: &mut Self::State, _: &mut Context<Self>, _: Pid, (): ()) {}
}
