//! What a search has found, and how it is told.

use std::fmt;

use itertools::Itertools;
use serde_json::json;

use super::assumption::Assumption;
use crate::check::Failure;
use crate::lanes::{Claim, Faults, Scenario};

/// Of a longer run, only the last so many steps are printed.
const SHOWN_STEPS: usize = 40;

/// The result. It displays as a few lines for the user.
#[derive(Debug)]
pub struct Report {
    /// One search for each set of faults, or two if it has both kinds of property.
    pub searches: Vec<Coverage>,
    /// The shortest run that fails, if one does.
    pub counterexample: Option<Counterexample>,
    /// What the searches have taken for granted.
    pub assumptions: Vec<Assumption>,
    /// How many processes there are.
    pub processes: usize,
    /// The bounds on faults and timers.
    pub bounds: Bounds,
    /// The work that the protocols have counted in some run.
    pub work: Vec<String>,
    /// What else there is to know about what was searched, in sentences.
    pub remarks: Vec<String>,
}

/// How many faults are dealt in one run, and how many timers fire. `None` is any number.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// `--max-faults`
    pub faults: Option<u8>,
    /// `--max-timers`
    pub timers: Option<u16>,
}

/// What one search has covered.
#[derive(Debug)]
pub struct Coverage {
    /// The properties as they were tried, each with whether it was ever tested.
    pub claims: Vec<(Claim, bool)>,
    /// The kinds of fault that it was open to.
    pub faults: Faults,
    /// How many states there are at each depth.
    pub levels: Vec<u64>,
    /// The steps between those.
    pub transitions: u64,
    /// In how many states no step is left.
    pub ends: u64,
    /// The flags of the bounds that have cut something off, such as `max-depth`.
    pub cut_by: Vec<&'static str>,
    /// Whether it has stopped because its memory was full.
    pub is_out_of_memory: bool,
    /// What keeps growing, if the states seem endless.
    pub growing: Vec<String>,
    /// Whether a timer had to wait for a message.
    pub has_held_timers: bool,
    /// Whether it has final properties, and may have a run that never ends.
    pub may_loop: bool,
}

/// A shortest run that fails.
#[derive(Debug)]
pub struct Counterexample {
    /// The scenario that takes its steps.
    pub scenario: Scenario,
    /// How that has failed when it was played.
    pub failure: Failure,
    /// How many steps it takes.
    pub depth: u32,
    /// Those in words. Under `sim.rounds`, only the faults and the scenario's own events.
    pub steps: Vec<String>,
    /// What else there is to know about it, in sentences.
    pub remarks: Vec<String>,
}

impl Coverage {
    /// How many different states it has found.
    pub fn states(&self) -> u64 {
        self.levels.iter().sum()
    }

    /// The most steps that it takes to reach one of them.
    pub fn depth(&self) -> usize {
        self.levels.len().saturating_sub(1)
    }
}

impl Report {
    /// The states of all searches.
    pub fn states(&self) -> u64 {
        self.searches.iter().map(Coverage::states).sum()
    }

    /// Whether every run within the bounds has been tried, and none fails.
    pub fn is_finished(&self) -> bool {
        self.counterexample.is_none() && !self.searches.iter().any(|it| it.is_out_of_memory)
    }

    /// Whether no run at all fails: nothing was cut off, left unjudged or assumed.
    pub fn is_proved(&self) -> bool {
        let mut claims = self.searches.iter().flat_map(|it| &it.claims);
        self.is_finished()
            && self.cut_by().is_empty()
            && self.assumptions.is_empty()
            && claims.all(|(_, was_tested)| *was_tested)
    }

    /// The bounds that have cut something off.
    pub fn cut_by(&self) -> Vec<&'static str> {
        self.searches.iter().flat_map(|it| it.cut_by.iter().copied()).unique().collect()
    }

    /// At most this is the chance that two states had one fingerprint, so that one was missed.
    pub fn collision_chance(&self) -> f64 {
        self.searches.iter().map(|it| (it.states() as f64).powi(2) / 2f64.powi(65)).sum()
    }

    /// What `--format json` prints.
    pub fn json(&self) -> serde_json::Value {
        let claim = |(claim, was_tested): &(Claim, bool)| {
            let Claim { protocol, property, is_final, .. } = claim;
            json!({ "protocol": protocol, "property": property, "finally": is_final, "tested": was_tested })
        };
        let search = |it: &Coverage| {
            json!({
                "properties": it.claims.iter().map(claim).collect_vec(),
                "faults": it.faults.to_string(),
                "states": it.states(),
                "transitions": it.transitions,
                "depth": it.depth(),
                "levels": it.levels,
                "cut_by": it.cut_by,
                "out_of_memory": it.is_out_of_memory,
                "growing": it.growing,
            })
        };
        let failure = |it: &Counterexample| match &it.failure {
            Failure::Violated(broken) => json!({
                "protocol": broken.protocol, "property": broken.property, "reason": broken.reason,
                "depth": it.depth, "steps": it.steps,
            }),
            Failure::Halted(halt) => {
                json!({ "reason": halt.reason, "depth": it.depth, "steps": it.steps })
            }
        };
        let deepest = self.searches.iter().map(Coverage::depth).max();
        json!({
            "states": self.states(),
            "transitions": self.searches.iter().map(|it| it.transitions).sum::<u64>(),
            "depth": self.counterexample.as_ref().map(|it| it.depth as usize).or(deepest),
            "finished": self.is_finished(),
            "proved": self.is_proved(),
            "assumptions": self.assumptions,
            "failure": self.counterexample.as_ref().map(failure),
            "processes": self.processes,
            "max_faults": self.bounds.faults,
            "max_timers": self.bounds.timers,
            "cut_by": self.cut_by(),
            "collision_chance": self.collision_chance(),
            "searches": self.searches.iter().map(search).collect_vec(),
            "work": self.work,
            "remarks": self.remarks,
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(found) = &self.counterexample {
            return found.fmt(f);
        }
        let (states, cut_by) = (self.states(), self.cut_by());
        let size =
            format!("{} process{}", self.processes, if self.processes == 1 { "" } else { "es" });
        if !self.is_finished() {
            writeln!(
                f,
                "Not finished: the memory is full after {states} states. Raise --memory, or lower a bound."
            )?;
        } else if self.is_proved() {
            writeln!(f, "Proved for {size}: no run breaks a property, in {states} states.")?;
        } else {
            let is_plain = self.assumptions.is_empty();
            let runs = if cut_by.is_empty() { "that was tried" } else { "within the bounds" };
            let end = if is_plain { "." } else { ", assuming:" };
            writeln!(f, "No run {runs} breaks a property, in {states} states{end}")?;
            self.assumptions.iter().try_for_each(|it| writeln!(f, "  {it}"))?;
        }
        for (search, number) in self.searches.iter().zip(1..) {
            if self.searches.len() > 1 {
                write!(f, "Search {number}. ")?;
            }
            search.fmt(f)?;
        }

        let shown = |bound: Option<u16>| bound.map_or("unlimited".into(), |it| it.to_string());
        let (faults, timers) =
            (shown(self.bounds.faults.map(u16::from)), shown(self.bounds.timers));
        write!(f, "Bounds: {size}, --max-faults {faults} --max-timers {timers}")?;
        let too_deep = self.searches.iter().filter(|it| it.cut_by.contains(&"max-depth"));
        if let Some(depth) = too_deep.map(Coverage::depth).min() {
            write!(f, " --max-depth {depth}")?;
        }
        match cut_by[..] {
            [] => writeln!(f, ". None has cut anything off.")?,
            _ => writeln!(
                f,
                ".\nRuns were cut off by --{}. For a proof, try `unlimited`.",
                cut_by.join(" and --")
            )?,
        }
        if !self.work.is_empty() {
            writeln!(f, "Work done in some run: {}.", self.work.join(", "))?;
        }
        self.remarks.iter().try_for_each(|remark| writeln!(f, "{remark}"))?;
        let chance = self.collision_chance();
        writeln!(
            f,
            "The chance that a state was missed, because it has the hash of another, is {chance:.0e}."
        )
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { faults, transitions, ends, .. } = self;
        let faults = if faults.is_all() { "all".to_owned() } else { faults.to_string() };
        let (states, depth) = (self.states(), self.depth());
        writeln!(f, "Faults: {faults}; {states} states, {transitions} transitions, depth {depth}")?;
        let where_runs_end = format!(", where runs end ({ends} of the states)");
        for (Claim { protocol, property, is_final, .. }, was_tested) in &self.claims {
            let (when, how) = match (is_final, was_tested) {
                (false, true) => ("always", ""),
                (false, false) => ("always", ", NOT judged: no handler has run"),
                (true, true) => ("finally", &*where_runs_end),
                (true, false) if self.cut_by.is_empty() => ("finally", ", NOT judged: no run ends"),
                (true, false) => ("finally", ", NOT judged: no run ends within the bounds"),
            };
            writeln!(f, "  {protocol}: {when} {property}{how}")?;
        }
        if !self.growing.is_empty() {
            let growing = self.growing.join("; ");
            writeln!(f, "  The states may be endless. What keeps growing: {growing}.")?;
        }
        Ok(())
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}", self.failure)?;
        Steps(&self.steps).fmt(f)?;
        self.remarks.iter().try_for_each(|remark| writeln!(f, "{remark}"))
    }
}

/// Those of a shortest run, as a numbered list.
pub(super) struct Steps<'a>(pub &'a [String]);

impl fmt::Display for Steps<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let hidden = self.0.len().saturating_sub(SHOWN_STEPS);
        match self.0.len() {
            0 => writeln!(f, "It needs no fault and no request.")?,
            _ if hidden > 0 => writeln!(f, "The end of a shortest run:")?,
            _ => writeln!(f, "A shortest run:")?,
        }
        let mut steps = self.0.iter().zip(1..).skip(hidden);
        steps.try_for_each(|(step, number)| writeln!(f, "{number:>4}. {step}"))
    }
}
