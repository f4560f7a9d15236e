//! Picking statistics, and making one figure of all the cycles of a run.

use std::fmt;
use std::str::FromStr;

use eyre::{Result, bail};
use indexmap::IndexMap;
use strum::{Display, EnumString, VariantNames};

use crate::cycles::Record;
use crate::sort::sorted;

/// What a protocol's own counts begin with.
pub const TALLY: &str = "tally.";
/// What the counts of each kind of message begin with.
pub const MESSAGES: &str = "messages.";

/// Whether `statistic` is one of those, which a run leaves out if they are 0.
pub fn is_count(statistic: &str) -> bool {
    statistic.starts_with(TALLY) || statistic.starts_with(MESSAGES)
}

/// What the cycle of a record counts.
#[derive(Clone, Copy, PartialEq)]
pub enum Clock {
    Cycles,
    Time,
    /// A saved table does not say.
    Unknown,
}

/// `STATISTIC` or `OBSERVER.STATISTIC`, perhaps followed by `:` and a reduction.
#[derive(Clone, Debug, PartialEq)]
pub struct Pick {
    pub name: String,
    pub reduction: Option<Reduction>,
}

/// How the values that a statistic has in a run become one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Reduction {
    First,
    Last,
    Min,
    Max,
    /// The geometric mean of its change from one cycle to the next, or under the event engine
    /// from one observation to the next.
    Factor,
    /// The last cycle in which it was recorded.
    Cycle,
    /// Its value in this cycle.
    #[strum(to_string = "{0}")]
    At(i64),
}

impl FromStr for Pick {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let Some((name, word)) = text.rsplit_once(':').filter(|_| !is_count(text)) else {
            return Ok(Self { name: text.into(), reduction: None });
        };
        let named = &Reduction::VARIANTS[..Reduction::VARIANTS.len() - 1];
        let reduction = word.parse().map(Reduction::At).or_else(|_| word.parse());
        let wrong = |_| format!("after `:` comes a cycle's number, or one of {}", named.join(", "));
        Ok(Self { name: name.into(), reduction: Some(reduction.map_err(wrong)?) })
    }
}

impl fmt::Display for Pick {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&label(&self.name, self.reduction))
    }
}

/// What the column `statistic` says.
pub fn label(statistic: &str, reduction: Option<Reduction>) -> String {
    reduction.map_or_else(|| statistic.into(), |reduction| format!("{statistic}:{reduction}"))
}

/// An observer's key without the `control.` that nearly all have.
pub fn short(observer: &str) -> &str {
    observer.strip_prefix("control.").unwrap_or(observer)
}

impl Pick {
    /// Whether `figure` is what it picks, or goes into that.
    pub fn needs(&self, Figure { record, reduction }: &Figure) -> bool {
        let fits = match (self.reduction, reduction) {
            (Some(Reduction::At(cycle)), None) => cycle == record.cycle,
            _ => reduction.is_none() || *reduction == self.reduction,
        };
        fits && self.names(&record.observer, &record.statistic)
    }

    pub fn names(&self, observer: &str, statistic: &str) -> bool {
        self.name.strip_suffix(statistic).is_some_and(|owner| {
            let is_observer = |owner| owner == observer || owner == short(observer);
            owner.is_empty() || owner.strip_suffix('.').is_some_and(is_observer)
        })
    }
}

/// A record, or one that stands for all the cycles of its statistic.
pub struct Figure {
    pub record: Record,
    pub reduction: Option<Reduction>,
}

impl From<Record> for Figure {
    fn from(record: Record) -> Self {
        Self { record, reduction: None }
    }
}

/// Sifts the records of one run.
pub struct Picker<'a> {
    picks: &'a [Pick],
    reduced: IndexMap<(Reduction, u32, String, String), Reduced>,
}

struct Reduced {
    first: Record,
    kept: Record,
    /// How often `kept` has moved on to a later cycle.
    steps: i64,
    /// Whether it was reduced before it came here, in a saved table.
    is_done: bool,
}

impl<'a> Picker<'a> {
    /// With no `picks`, all records pass.
    pub fn new(picks: &'a [Pick]) -> Self {
        Self { picks, reduced: IndexMap::new() }
    }

    /// Notes `figure`, and returns it if it is wanted as it is.
    pub fn take(&mut self, figure: Figure) -> Option<Figure> {
        let mut is_wanted = self.picks.is_empty();
        for pick in self.picks.iter().filter(|pick| pick.needs(&figure)) {
            match pick.reduction {
                None => is_wanted = true,
                Some(reduction) => self.reduce(reduction, &figure),
            }
        }
        is_wanted.then_some(figure)
    }

    fn reduce(&mut self, reduction: Reduction, figure: &Figure) {
        let new = &figure.record;
        let key = (reduction, new.experiment, new.observer.clone(), new.statistic.clone());
        let begin = || Reduced { first: new.clone(), kept: new.clone(), steps: 0, is_done: false };
        let Reduced { kept, steps, is_done, .. } = self.reduced.entry(key).or_insert_with(begin);
        *is_done = figure.reduction.is_some();
        let replaces = match reduction {
            _ if *is_done => true,
            Reduction::First => false,
            Reduction::Min => new.value < kept.value || kept.value.is_nan(),
            Reduction::Max => new.value > kept.value || kept.value.is_nan(),
            _ => true,
        };
        if replaces {
            *steps += i64::from(new.cycle > kept.cycle);
            *kept = new.clone();
        }
    }

    /// The reduced figures, once the run is over.
    pub fn finish(self, clock: Option<Clock>) -> impl Iterator<Item = Result<Figure>> {
        let by_experiment = sorted(self.reduced, |(key, _)| key.1).into_iter();
        by_experiment.map(move |((reduction, ..), reduced)| {
            let value = match reduction {
                _ if reduced.is_done => reduced.kept.value,
                Reduction::Factor => reduced.factor(clock)?,
                Reduction::Cycle => reduced.kept.cycle as f64,
                _ => reduced.kept.value,
            };
            Ok(Figure { record: Record { value, ..reduced.kept }, reduction: Some(reduction) })
        })
    }
}

impl Reduced {
    fn factor(&self, clock: Option<Clock>) -> Result<f64> {
        let Self { first, kept, .. } = self;
        let steps = match (clock, kept.cycle.saturating_sub(first.cycle)) {
            (Some(Clock::Cycles), cycles) => cycles,
            (Some(Clock::Unknown), cycles) if cycles != self.steps => bail!(
                "a factor depends on whether `cycle` holds cycles or times, which the table does \
                 not say; give the sweep that writes it --statistic {}:factor",
                kept.statistic
            ),
            _ => self.steps,
        };
        let has_factor = steps > 0 && first.value != 0.0;
        Ok(if has_factor {
            libm::pow(kept.value / first.value, 1.0 / steps as f64)
        } else {
            f64::NAN
        })
    }
}
