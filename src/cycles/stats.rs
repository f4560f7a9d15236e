//! Summaries of many numbers.

use std::fmt;

use super::java::JavaFloat;

/// Running statistics. They display as PeerSim's `min max n mean variance countOfMin countOfMax`.
#[derive(Clone, Copy, Debug)]
pub struct Stats {
    /// The lowest value.
    pub min: f64,
    /// The highest value.
    pub max: f64,
    /// The number of values.
    pub count: usize,
    /// How often the lowest value occurs.
    pub min_count: usize,
    /// How often the highest value occurs.
    pub max_count: usize,
    plain: Sums,
    /// The sums of the distances from the first value, which stay exact as values converge.
    shifted: Sums,
    first: f64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Sums {
    values: f64,
    squares: f64,
}

impl Sums {
    #[inline]
    fn add(&mut self, value: f64) {
        self.values += value;
        self.squares += value * value;
    }

    fn variance(self, count: usize) -> f64 {
        let n = count as f64;
        let mean = self.values / n;
        let variance = n / (n - 1.0) * (self.squares / n - mean * mean);
        if variance >= 0.0 { variance } else { 0.0 }
    }
}

impl Default for Stats {
    fn default() -> Self {
        Self {
            min: f64::INFINITY,
            max: f64::NEG_INFINITY,
            count: 0,
            min_count: 0,
            max_count: 0,
            plain: Sums::default(),
            shifted: Sums::default(),
            first: 0.0,
        }
    }
}

impl Stats {
    /// Takes in one value.
    #[inline]
    pub fn add(&mut self, value: f64) {
        if self.count == 0 {
            self.first = value;
        }
        if value <= self.min || value >= self.max {
            if value < self.min {
                (self.min, self.min_count) = (value, 0);
            }
            if value > self.max {
                (self.max, self.max_count) = (value, 0);
            }
            self.min_count += usize::from(value == self.min);
            self.max_count += usize::from(value == self.max);
        }
        self.count += 1;
        self.plain.add(value);
        self.shifted.add(value - self.first);
    }

    /// The sum.
    pub fn sum(&self) -> f64 {
        self.plain.values
    }

    /// The mean.
    pub fn mean(&self) -> f64 {
        self.sum() / self.count as f64
    }

    /// The sample variance, accurate however close the values are.
    pub fn variance(&self) -> f64 {
        self.shifted.variance(self.count)
    }

    /// The variance that PeerSim prints, which cancels to zero or noise once values converge.
    pub fn peersim_variance(&self) -> f64 {
        self.plain.variance(self.count)
    }
}

impl Extend<f64> for Stats {
    fn extend<I: IntoIterator<Item = f64>>(&mut self, values: I) {
        // A local copy stays in registers.
        let mut stats = *self;
        values.into_iter().for_each(|value| stats.add(value));
        *self = stats;
    }
}

impl FromIterator<f64> for Stats {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut stats = Self::default();
        stats.extend(values);
        stats
    }
}

impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { count, min_count, max_count, .. } = self;
        let [min, max, mean, variance] =
            [self.min, self.max, self.mean(), self.peersim_variance()].map(JavaFloat);
        write!(f, "{min} {max} {count} {mean} {variance} {min_count} {max_count}")
    }
}

/// How the finite values of one field are spread over the nodes.
#[derive(Clone, Debug, PartialEq)]
pub struct Histogram {
    /// The protocol and its field, such as `avg.value`.
    pub name: String,
    /// The lowest value, where the first bin starts.
    pub min: f64,
    /// The highest value, where the last bin ends.
    pub max: f64,
    /// The nodes in each bin. The bins are equally wide; if all values are equal, the first has all.
    pub counts: Vec<u32>,
}
