//! The search of every order of events.

mod catalogue;
mod command;
mod model;
mod naive;
mod proofs;
mod random;
mod scripts;

use lanesim::check::Progress;
use lanesim::explore::{self, Bound, Counterexample, Error, Options, Report};
use lanesim::lanes::{Action, Event, Pid, Registry, Role, Scenario, Setup, Simulation, When};

/// A scenario in the making, and how it is to be searched.
struct Trial {
    registry: Registry,
    scenario: Scenario,
    options: Options,
}

impl Trial {
    /// So many peers run the protocol `test`, and P1 starts.
    fn lua(processes: u32, script: &str) -> Self {
        let registry =
            Registry::from_iter([lanesim::script::protocol("test.lua", script).unwrap()]);
        Self::of(registry, processes).at(0, [1], Action::Start("test".into()))
    }

    fn of(registry: Registry, processes: u32) -> Self {
        let trial = Self { registry, scenario: Scenario::default(), options: Options::default() };
        let activate = Action::Activate("test".into(), Role::Peer);
        trial.set(&format!("sim.process.num={processes}")).at(0, [], activate)
    }

    fn set(mut self, assignment: &str) -> Self {
        self.scenario.assign(assignment, &self.registry).unwrap();
        self
    }

    fn at(mut self, time: i64, on: impl IntoIterator<Item = u32>, action: Action) -> Self {
        self.scenario.events.push(Event::new(When::Global(time), on.into_iter().map(Pid), action));
        self
    }

    fn under(mut self, faults: &str, most: u32) -> Self {
        (self.options.faults, self.options.max_faults) =
            (Some(faults.parse().unwrap()), Bound::Most(most));
        self
    }

    fn search(&self) -> Result<Report, Error> {
        explore::search(&self.scenario, &self.registry, &self.options, &Progress::default())
    }

    #[track_caller]
    fn passes(&self) -> Report {
        let report = self.search().unwrap();
        assert!(report.is_finished(), "{report}");
        report
    }

    /// The run that is found must fail in the same way by itself.
    #[track_caller]
    fn fails(&self) -> Counterexample {
        let report = self.search().unwrap();
        let text = report.to_string();
        let found = report.counterexample.expect(&text);
        let mut simulation =
            Simulation::new(&Setup::new(found.scenario.clone(), &self.registry).unwrap()).unwrap();
        let halt = simulation.run().err().map(|halt| halt.to_string());
        let mut failures = simulation.violations().iter().map(ToString::to_string).chain(halt);
        assert!(failures.any(|failure| found.failure.to_string().ends_with(&failure)), "{found}");
        found
    }

    #[track_caller]
    fn is_refused(&self, why: &str) {
        let error = self.search().unwrap_err().to_string();
        assert!(error.contains(why), "{error}");
    }
}
