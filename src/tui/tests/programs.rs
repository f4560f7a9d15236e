//! A program that takes its time holds up no key, and changes no run.

use super::random::headless;
use super::*;

const SCENARIO: &str = r#"Scenario(version: 1, scripts: ["p.py"],
    prefs: { "sim.seconds": 9, "sim.limit.program.time": 600000 },
    events: [(at: Global(0), action: Activate("p", Peer)), (at: Global(5), action: Start("p"))])"#;
/// It stands still at each gate for as long as there is a file of that name.
const PROGRAM: &str = "import lanesim, os, select
def gate(name):
    while os.path.exists(name): select.select([], [], [], 0.005)
gate('start')
p = lanesim.Protocol('p', state=dict(heard=0))
@p.on_start
def start(ctx, state): ctx.broadcast('Ping')
@p.on_message('Ping')
def ping(ctx, state, sender):
    ctx.log('before', ctx.random.randint(1, 99))
    gate('ping')
    state.heard += 1
    ctx.status(f'heard {state.heard}')
";

impl User {
    /// Presses keys without waiting for what they set off, until the screen tells of a program.
    fn is_held_up_after(&mut self, keys: &str) -> &mut Self {
        keys.split_whitespace().for_each(|key| self.app.press(key.parse().unwrap()));
        while {
            self.app.tick(Duration::ZERO, Instant::now() + Duration::from_millis(3));
            !self.app.waits_for_program()
        } {}
        self.sees("waiting for the program")
    }

    fn shuts(&mut self, gate: &str) -> &mut Self {
        fs::write(self.path(gate), "").unwrap();
        self
    }

    fn opens(&mut self, gate: &str) -> &mut Self {
        fs::remove_file(self.path(gate)).unwrap();
        self.wait(0).misses("waiting for the program")
    }
}

fn user(files: &[&str]) -> User {
    let home = home(&[("x.ron", SCENARIO), ("p.py", PROGRAM)]);
    User::start(&home, files, Options { trust: true, ..Options::default() })
}

#[test]
fn keys_work_during_a_call_and_the_run_is_the_same() {
    let mut user = user(&["x.ron"]);
    user.shuts("ping").is_held_up_after("G").misses("before");
    user.app.press("esc".parse().unwrap());
    user.sees("has not answered")
        .is_held_up_after("G ?")
        .sees("Help")
        .is_held_up_after("esc 3")
        .sees("States");
    user.is_held_up_after("S G").sees("seed 2");
    user.opens("ping").sees("heard 2").keys("w");

    let history = &user.scenario_tab().run.history;
    let shown = history.records(history.indices()).map(|(_, it)| (it.time, it.to_string()));
    assert_eq!(shown.collect_vec(), headless(&user, "x.ron"));
}

#[test]
fn an_export_waits_for_a_program_that_has_changed() {
    let mut user = user(&["x.ron"]);
    fs::write(user.keys("G").path("p.py"), PROGRAM.replace("f'heard", "f'got")).unwrap();
    user.shuts("start").is_held_up_after("x").opens("start").sees("up to 9.000s");
    assert!(user.keys("'the_log enter enter").read("x.log").contains("got 2"));
}

#[test]
fn keys_work_while_a_program_starts() {
    let mut user = user(&[]);
    let path = user.path("x.ron").display().to_string();
    user.shuts("start").keys("o").app.paste(&path);
    user.is_held_up_after("enter").misses("1 x").opens("start").sees("1 x");

    user.shuts("start").is_held_up_after("ctrl-e").app.press("esc".parse().unwrap());
    user.sees("were not loaded").misses("waiting for the program");

    // A reload belongs to its tab, and keeps what was edited meanwhile.
    fs::write(user.path("p.py"), PROGRAM.replace("f'heard", "f'got")).unwrap();
    user.is_held_up_after("ctrl-e S t").opens("start").sees("Reloaded");
    user.app.current = 0;
    user.keys("G").sees("got 2").sees("seed 2");
}
