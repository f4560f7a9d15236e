//! Protocols and components in Lua.

mod api;
mod docs;
mod events;
mod examples;
mod experiments;
mod mistakes;
mod modules;
mod sandbox;
mod stock;
mod views;

use lanesim::lanes::{Action, Event, Pid, Registry, Role, Scenario, Setup, Simulation, When};
use lanesim::lanes::{Entry, Halt, What};
use lanesim::prefs::Value;

/// A script as `test.lua`, run by three peers. P1 starts.
struct Trial {
    script: String,
    scenario: Scenario,
}

impl Trial {
    fn of(script: &str) -> Self {
        let events = vec![
            Event::new(When::Global(0), [], Action::Activate("test".into(), Role::Peer)),
            Event::new(When::Global(0), [Pid(1)], Action::Start("test".into())),
        ];
        Self {
            script: script.into(),
            scenario: Scenario { events: events.into(), ..Scenario::default() },
        }
        .set("sim.limit.lua.instructions", 1_000_000)
        .set("sim.limit.lua.memory", 8)
    }

    /// A protocol with a little of everything, whose `on_start` begins on line 5 with `body`.
    fn starting(body: &str) -> Self {
        Self::of(&format!(
            r#"local test = protocol {{ name = "test", state = {{ count = 0, seen = {{}} }},
                 variables = {{ timeout = 5 }}, messages = {{ Ping = {{ "round" }} }} }}
               function test.on_message.Ping(ctx, state, from, ping) end
               function test.on_start(ctx, state)
                 {body}
               end"#
        ))
    }

    fn set(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.scenario.prefs.insert(key.into(), value.into());
        self
    }

    /// With the default limit on instructions.
    fn roomy(self) -> Self {
        self.set("sim.limit.lua.instructions", 100_000_000)
    }

    fn at(mut self, time: i64, pid: u32, action: Action) -> Self {
        self.scenario.events.push(Event::new(When::Global(time), [Pid(pid)], action));
        self
    }

    fn setup(&self) -> Result<Setup, String> {
        let registry = Registry::from_iter([lanesim::script::protocol("test.lua", &self.script)?]);
        Ok(Setup::new(self.scenario.clone(), &registry).unwrap())
    }

    /// The finished run, and the lines that the script logged.
    fn run(&self) -> Result<(Simulation, Vec<String>), String> {
        let mut simulation = Simulation::traced(&self.setup()?).map_err(|halt| halt.reason)?;
        let mut lines = Vec::new();
        let outcome = simulation.run_traced::<Halt>(|entry| {
            if let Entry::Record(record) = entry
                && let What::Log(line) = record.what
            {
                lines.push(line.to_string());
            }
            Ok(())
        });
        outcome.map(|()| (simulation, lines)).map_err(|halt| halt.reason)
    }

    #[track_caller]
    fn log(&self) -> Vec<String> {
        self.run().unwrap_or_else(|error| panic!("{error}")).1
    }

    fn error(&self) -> String {
        self.run().err().unwrap_or_else(|| "no error".into())
    }
}

/// Checks that each case's error is at `line` and says what is expected.
#[track_caller]
fn assert_errors(trial: fn(&str) -> Trial, line: u32, cases: &[(&str, &str)]) {
    let wrong = cases.iter().filter_map(|(code, expected)| {
        let error = trial(code).error();
        let is_right = error.starts_with(&format!("test.lua:{line}: ")) && error.contains(expected);
        (!is_right).then(|| format!("{code}\n    gave {error}\n    not  {expected}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}
