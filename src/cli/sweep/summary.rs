//! The mean of each figure over the seeds, and how sure it is.

use std::collections::HashMap;

use indexmap::IndexMap;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::grid::Grid;
use super::pick::{Figure, Pick, Reduction, is_count};
use crate::cycles::Stats;

/// The 97.5 % quantile of the normal distribution.
const Z: f64 = 1.959_963_984_540_054;

/// What the figures that are averaged have in common.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Key {
    /// None for a reduced figure.
    pub cycle: Option<i64>,
    pub observer: String,
    pub statistic: String,
    pub reduction: Option<Reduction>,
}

/// One figure of one combination, over its runs.
pub struct Estimate {
    pub combination: u64,
    pub key: Key,
    pub count: usize,
    pub mean: f64,
    /// None for a single run.
    pub spread: Option<Spread>,
}

#[derive(Clone, Copy)]
pub struct Spread {
    /// The standard deviation of the sample.
    pub deviation: f64,
    /// Half the width of the 95 % confidence interval of the mean.
    pub margin: f64,
}

pub struct Summary<'a> {
    grid: &'a Grid,
    picks: &'a [Pick],
    /// The combinations that have runs yet to come.
    open: HashMap<u64, IndexMap<Key, Stats>>,
    /// Student's t for each number of runs so far, since it is found by iteration.
    quantiles: HashMap<usize, f64>,
}

impl<'a> Summary<'a> {
    pub fn new(grid: &'a Grid, picks: &'a [Pick]) -> Self {
        Self { grid, picks, open: HashMap::new(), quantiles: HashMap::new() }
    }

    /// Adds the figures of the next run. After a combination's last, returns its estimates.
    pub fn add(&mut self, run: u64, figures: Vec<Figure>) -> Vec<Estimate> {
        let Grid { seeds, rounds, .. } = *self.grid;
        let combination = run / seeds % self.grid.per_round();
        let all = self.open.entry(combination).or_default();
        for Figure { record, reduction } in figures {
            let cycle = reduction.is_none().then_some(record.cycle);
            let key =
                Key { cycle, observer: record.observer, statistic: record.statistic, reduction };
            all.entry(key).or_default().add(record.value);
        }
        if run % seeds + 1 < seeds || self.grid.round(run / seeds) + 1 < rounds {
            return Vec::new();
        }
        let mut all = self.open.remove(&combination).unwrap_or_default();
        // A scenario's run has no record of what it has counted 0 times.
        if all.keys().all(|key| key.observer.is_empty()) {
            for pick in self.picks.iter().filter(|pick| is_count(&pick.name)) {
                let (observer, statistic) = (String::new(), pick.name.clone());
                all.entry(Key { cycle: Some(0), observer, statistic, reduction: None })
                    .or_default();
            }
            all.values_mut().for_each(|it| it.extend((it.count as u64..seeds).map(|_| 0.0)));
        }
        all.into_iter().map(|(key, stats)| self.estimate(combination, key, stats)).collect()
    }

    fn estimate(&mut self, combination: u64, key: Key, stats: Stats) -> Estimate {
        let count = stats.count;
        // The sum of equal values may be rounded.
        let mean = if stats.min_count == count { stats.min } else { stats.mean() };
        let spread = (count > 1 && mean.is_finite()).then(|| {
            let t = *self.quantiles.entry(count).or_insert_with(|| quantile(count - 1));
            let deviation = stats.variance().sqrt();
            Spread { deviation, margin: t * deviation / (count as f64).sqrt() }
        });
        Estimate { combination, key, count, mean, spread }
    }
}

/// The t that 95 % of Student's distribution lies within.
fn quantile(degrees_of_freedom: usize) -> f64 {
    let freedom = degrees_of_freedom as f64;
    // Here the library's iteration loses digits, and the first term of Fisher's series has six digits.
    if degrees_of_freedom > 1000 {
        return Z + (Z.powi(3) + Z) / (4.0 * freedom);
    }
    StudentsT::new(0.0, 1.0, freedom).map_or(f64::NAN, |t| t.inverse_cdf(0.975))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_quantiles_are_those_of_the_tables() {
        let table =
            [(1, 12.7062), (2, 4.3027), (4, 2.7764), (9, 2.2622), (30, 2.0423), (100, 1.9840)];
        let large = [(1000, 1.9623), (30_000, 1.96), (999_999, 1.96), (usize::MAX, 1.96)];
        for (freedom, t) in table.into_iter().chain(large) {
            assert!((super::quantile(freedom) - t).abs() < 6e-5, "{freedom}");
        }
        assert!((1..1100).map(super::quantile).is_sorted_by(|one, next| one > next));
    }
}
