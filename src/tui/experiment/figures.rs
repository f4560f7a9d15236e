//! Which charts an experiment's results call for. None of them is empty.

use itertools::Itertools;

use super::results::{Observer, Results, Series};
use super::rows::short_name;
use crate::tui::labels::{Label, say};

/// These share a chart.
const SPREAD: [&str; 3] = ["max", "min", "mean"];
/// These only count nodes, and are left to the log.
const COUNTS: [&str; 3] = ["n", "min_count", "max_count"];
const MAX_BINS: u64 = 200;

pub struct Figure<'a> {
    pub title: String,
    pub plot: Plot<'a>,
}

pub enum Plot<'a> {
    /// Each with its name, if there are several.
    Curves { curves: Vec<(&'a str, &'a Series)>, is_logarithmic: bool },
    /// Equal bins from one end of `range` to the other, of the quantity `name`.
    Bars { name: String, counts: Vec<f64>, range: [f64; 2], are_whole: bool },
}

impl Results {
    pub fn figures(&self) -> Vec<Figure<'_>> {
        let observed =
            self.observers.iter().flat_map(|(key, observer)| observer.figures(short_name(key)));
        let histogram = self.snapshot.iter().flat_map(|snapshot| &snapshot.histogram);
        let values = histogram.map(|histogram| Figure {
            title: say!(NodesBy, histogram.name),
            plot: Plot::Bars {
                name: histogram.name.to_string(),
                counts: histogram.counts.iter().map(|count| f64::from(*count)).collect(),
                range: [histogram.min, histogram.max],
                are_whole: false,
            },
        });
        let has_changed = !self.size.points.iter().map(|(_, size)| size).all_equal();
        let size = has_changed.then(|| curve(say!(NetworkSize), &self.size, false));
        observed.chain(values).chain(size).collect()
    }
}

impl Observer {
    fn figures(&self, name: &str) -> Vec<Figure<'_>> {
        // A figure that was taken only once makes no line, and is in the log.
        let lines = || self.statistics.iter().filter(|(_, series)| series.points.len() > 1);
        let spread = SPREAD.iter().filter_map(|word| lines().find(|(known, _)| known == word));
        let curves = spread.map(|(word, series)| (word.as_str(), series)).collect_vec();
        let is_shared = |word: &str| curves.len() > 1 && SPREAD.contains(&word);
        let others =
            lines().filter(|(word, _)| !COUNTS.contains(&word.as_str()) && !is_shared(word));
        let spread = (curves.len() > 1).then(|| Figure {
            title: name.to_owned(),
            plot: Plot::Curves { curves: curves.clone(), is_logarithmic: false },
        });
        let others = others.filter_map(|(word, series)| {
            let is_variance = word == "variance";
            let has_spread = series.points.iter().filter(|(_, value)| *value > 0.0).count() > 1;
            (!is_variance || has_spread)
                .then(|| curve(format!("{name} {word}"), series, is_variance))
        });
        spread.into_iter().chain(others).chain(self.degree_figure(name)).collect()
    }

    fn degree_figure(&self, name: &str) -> Option<Figure<'_>> {
        let (low, high) = self.degrees.keys().copied().minmax().into_option()?;
        let degrees = (high - low).saturating_add(1);
        let per_bin = degrees.div_ceil(MAX_BINS);
        let mut counts = vec![0.0; degrees.div_ceil(per_bin) as usize];
        for (degree, count) in &self.degrees {
            counts[((degree - low) / per_bin) as usize] += count;
        }
        let range = [0, counts.len()].map(|bins| low as f64 + bins as f64 * per_bin as f64 - 0.5);
        Some(Figure {
            title: format!("{name} {}", say!(NodesBy, Label::Degree)),
            plot: Plot::Bars { name: say!(Degree), counts, range, are_whole: true },
        })
    }
}

fn curve(title: String, series: &Series, is_logarithmic: bool) -> Figure<'_> {
    Figure { title, plot: Plot::Curves { curves: vec![("", series)], is_logarithmic } }
}
