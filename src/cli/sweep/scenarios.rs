//! Sweeping a scenario.

use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use eyre::{Result, ensure, eyre};

use super::grid::Grid;
use super::pick::{MESSAGES, Pick, TALLY, is_count};
use super::subject::{Combination, Subject, Take};
use crate::cli::pipe::Unread;
use crate::cli::status::tell;
use crate::cycles::Record;
use crate::lanes::{Life, Setup, Simulation, Time};
use crate::scenario::{Document, Needs};
use crate::text::suggestion;

/// The steps between two looks at whether the result is still wanted.
const STEPS_PER_LOOK: u64 = 100_000;

const TOTALS: [&str; 10] = [
    "sent",
    "received",
    "in_flight",
    "crashed",
    "lamport",
    "violations",
    "messages",
    "rounds",
    "last_event_ms",
    "marked",
];

pub fn open<'a>(
    document: Document,
    grid: Grid,
    picks: impl Iterator<Item = &'a Pick>,
) -> Result<Subject> {
    for Pick { name, .. } in picks {
        ensure!(
            TOTALS.contains(&&**name) || is_count(name),
            "a scenario's statistics are {}, {MESSAGES}KIND and {TALLY}NAME, not `{name}`{}",
            TOTALS.join(", "),
            suggestion(name, TOTALS)
        );
    }
    let (title, own) = (document.scenario.title.clone(), document.clone());
    let inputs = Box::new(move || {
        // Gathered, its paths are the same from every folder.
        let (scenario, files) = own.gather().unwrap_or((own.scenario.clone(), Needs::new()));
        (Document::new(scenario, own.registry()).text(), files)
    });
    let (told, first_loss) = (document.warnings().len(), Once::new());
    let prepare = move |grid: &Grid, combination| {
        let mut document = document.clone();
        for (key, value) in grid.values(combination) {
            let assigned = document.assign(&format!("{key}={value}"));
            assigned.map_err(|why| eyre!("--vary {key}: {why}"))?;
        }
        if let Some(warning) = document.warnings().get(told) {
            first_loss.call_once(|| tell("warning", warning));
        }
        Ok(Box::new(document.setup()?) as _)
    };
    Ok(Subject { title, clock: None, grid, inputs, prepare: Box::new(prepare) })
}

impl Combination for Setup {
    fn unread(&self) -> Unread<'_> {
        Unread::Scenario(self)
    }

    fn seed(&self, nth: u64) -> u64 {
        self.scenario().seed.wrapping_add(nth)
    }

    fn run(&self, nth: u64, abandoned: &AtomicBool, take: Take) -> Result<Vec<String>> {
        let mut simulation = Simulation::with_seed(self, Combination::seed(self, nth))?;
        simulation.drive(Time::NEVER, STEPS_PER_LOOK, |_| {
            abandoned.load(Ordering::Relaxed).then_some(())
        })?;
        let (mut sent, mut received, mut crashed, mut lamport) = (0, 0, 0, 0);
        for process in simulation.processes() {
            sent += process.sent;
            received += process.received;
            crashed += u64::from(process.life == Life::Crashed);
            lamport = process.clocks.lamport.max(lamport);
        }
        let violations = simulation.violations().len() as u64;
        let in_flight = simulation.in_flight() as u64;
        let (kinds, rounds) = (simulation.messages(), simulation.rounds());
        let (messages, marked) = (kinds.values().sum(), simulation.marked().len() as u64);
        let last_event = simulation.last_event().0 as u64;
        let totals = [
            sent, received, in_flight, crashed, lamport, violations, messages, rounds, last_event,
            marked,
        ];
        let kinds = kinds.into_iter().map(|(kind, count)| (format!("{MESSAGES}{kind}"), count));
        let tallies = simulation.tallies().map(|(name, count)| (format!("{TALLY}{name}"), count));
        let totals = TOTALS.map(String::from).into_iter().zip(totals);
        for (statistic, value) in totals.chain(kinds).chain(tallies) {
            let (observer, value) = (String::new(), value as f64);
            take(Record { experiment: 1, cycle: 0, observer, statistic, value }.into())?;
        }
        Ok(Vec::new())
    }
}
