//! Where numbers go along an axis, and which get a label.

use itertools::Itertools;

/// Values that span more than this are drawn on a logarithmic y axis.
const WIDE_SPAN: f64 = 1000.0;
/// The room beside the outermost values of the x axis, as a share of their span.
const PADDING: f64 = 0.04;
/// About how many steps there are from the first label to the last.
const STEPS: f64 = 6.0;

/// How an axis spaces its values.
#[derive(Clone, Debug, PartialEq)]
pub enum Scale {
    /// Linear or logarithmic, as the values call for.
    Fitting,
    /// By their differences.
    Linear,
    /// By their ratios.
    Logarithmic,
    /// The values 0, 1, 2 and so on stand for these names.
    Categories(Vec<String>),
}

impl Scale {
    /// For the values that were chosen: logarithmic if that spreads them more evenly.
    pub(super) fn fit_x(self, values: &[f64]) -> Self {
        let widest_gap = |place: fn(f64) -> f64| {
            let gaps = values.iter().tuple_windows().map(|(low, high)| place(*high) - place(*low));
            gaps.clone().fold(0.0, f64::max) / gaps.sum::<f64>()
        };
        let is_geometric = matches!(values, [first, _, .., last] if *first > 0.0 && last / first >= 8.0)
            && widest_gap(f64::ln) < 0.8 * widest_gap(|value| value);
        self.or_logarithmic(is_geometric)
    }

    /// For the values that were measured: logarithmic if they span many powers of ten.
    pub(super) fn fit_y(self, values: &[f64]) -> Self {
        let is_wide =
            matches!(values, [first, .., last] if *first > 0.0 && last / first > WIDE_SPAN);
        self.or_logarithmic(is_wide)
    }

    fn or_logarithmic(self, is_called_for: bool) -> Self {
        match self {
            Self::Fitting if is_called_for => Self::Logarithmic,
            Self::Fitting => Self::Linear,
            chosen => chosen,
        }
    }

    /// Whether `value` has a place on it.
    pub fn holds(&self, value: f64) -> bool {
        self.place(value).is_finite()
    }

    fn place(&self, value: f64) -> f64 {
        if *self == Self::Logarithmic { value.log10() } else { value }
    }
}

pub struct Axis {
    pub name: String,
    pub scale: Scale,
    /// The places of its ends.
    ends: [f64; 2],
    /// The values that have a label, ascending.
    pub ticks: Vec<(f64, String)>,
}

impl Axis {
    /// An axis a little wider than `values`, which ascend.
    pub(super) fn around(name: String, scale: Scale, values: &[f64]) -> Self {
        let [low, high] = span(&scale, values);
        let room = if let Scale::Categories(_) = scale { 0.5 } else { (high - low) * PADDING };
        let ticks = match &scale {
            Scale::Categories(names) => (0..).map(f64::from).zip(names.iter().cloned()).collect(),
            Scale::Logarithmic if values.len() <= 10 => {
                values.iter().map(|it| (*it, short(*it))).collect()
            }
            _ => ticks(&scale, [low, high], STEPS, values.iter().all(|it| it.fract() == 0.0)),
        };
        let mut axis = Self::new(name, scale, [low - room, high + room], ticks);
        let (scale, [low, high]) = (&axis.scale, axis.ends);
        axis.ticks.retain(|(value, _)| (low..=high).contains(&scale.place(*value)));
        axis
    }

    /// An axis from the round number below `values`, which ascend, to the one above them.
    pub(super) fn rounded(name: String, scale: Scale, values: &[f64]) -> Self {
        let mut ticks = ticks(&scale, span(&scale, values), STEPS, false);
        // If one label needs an exponent, all get one.
        if scale == Scale::Logarithmic && ticks.iter().any(|(_, label)| label.contains('e')) {
            ticks.iter_mut().for_each(|(value, label)| *label = format!("{value:.0e}"));
        }
        Self::between_ticks(name, ticks, scale)
    }

    /// The same without a name, in about so many `steps`.
    pub fn stepped(scale: Scale, ends: [f64; 2], steps: u16, are_whole: bool) -> Self {
        let ticks = ticks(&scale, span(&scale, &ends), steps.into(), are_whole);
        Self::between_ticks(String::new(), ticks, scale)
    }

    fn between_ticks(name: String, ticks: Vec<(f64, String)>, scale: Scale) -> Self {
        let ends = [ticks.first(), ticks.last()].map(|end| end.map_or(0.0, |it| scale.place(it.0)));
        Self::new(name, scale, ends, ticks)
    }

    fn new(name: String, scale: Scale, ends: [f64; 2], ticks: Vec<(f64, String)>) -> Self {
        let name = if scale == Scale::Logarithmic { name + " (log scale)" } else { name };
        Self { name, scale, ends, ticks }
    }

    /// How far along it `value` is, from 0 to 1. What has no place on it is at its start.
    pub fn share(&self, value: f64) -> f64 {
        let [low, high] = self.ends;
        let share = (self.scale.place(value) - low) / (high - low);
        if share > 0.0 { share.min(1.0) } else { 0.0 }
    }
}

/// The places of the first and last of `values`, moved apart if they are as good as equal.
fn span(scale: &Scale, values: &[f64]) -> [f64; 2] {
    let [low, high] =
        [values.first(), values.last()].map(|end| end.map_or(0.0, |it| scale.place(*it)));
    let room = match scale {
        _ if high - low > low.abs() * 1e-12 => 0.0,
        Scale::Linear if low != 0.0 => low.abs() / 10.0,
        _ => 1.0,
    };
    [low - room, high + room]
}

/// Round values, from the one at or below `low` to the one at or above `high`.
fn ticks(scale: &Scale, [low, high]: [f64; 2], steps: f64, are_whole: bool) -> Vec<(f64, String)> {
    let is_logarithmic = *scale == Scale::Logarithmic;
    let least =
        (high / steps - low / steps).max(if are_whole || is_logarithmic { 1.0 } else { 1e-300 });
    let power = 10_f64.powf(least.log10().floor());
    let steps = [1.0, 2.0, 5.0, 10.0].map(|digit| digit * power);
    let step = steps.into_iter().find(|step| *step >= least * 0.999).unwrap_or(least);
    // The slack keeps an end that is round but for its last bit from adding a step.
    let (first, last) = ((low / step + 1e-9).floor() as i64, (high / step - 1e-9).ceil() as i64);
    let largest = low.abs().max(high.abs());
    let decimals =
        |unit: f64| (unit.log10().floor() - (step.log10() + 1e-9).floor()).max(0.0) as usize;
    let tick = |place: f64| match place {
        4.0.. if is_logarithmic => (10_f64.powf(place), format!("1e{place}")),
        _ if is_logarithmic => (10_f64.powf(place), short(10_f64.powf(place))),
        0.0 => (0.0, "0".into()),
        _ if (1e-3..1e7).contains(&largest) => (place, format!("{place:.*}", decimals(1.0))),
        _ => (place, format!("{place:.*e}", decimals(place.abs()))),
    };
    (first..=last).map(|nth| tick(nth as f64 * step)).collect()
}

/// Four significant digits, without the zeros at the end.
pub fn short(value: f64) -> String {
    let rounded: f64 = format!("{value:.3e}").parse().unwrap_or(value);
    match rounded.abs() {
        1e4..1e7 => format!("{value:.0}"),
        0.0 | 1e-3..1e4 => rounded.to_string(),
        _ => format!("{rounded:e}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(scale: Scale, values: &[f64]) -> String {
        let axis = Axis::rounded(String::new(), scale.fit_y(values), values);
        assert!(axis.share(values[0]) < 0.6 && axis.share(values[values.len() - 1]) > 0.4);
        axis.ticks.iter().map(|(_, label)| label).join(" ")
    }

    #[test]
    fn labels_are_round_and_differ() {
        assert_eq!(labels(Scale::Fitting, &[0.3, 0.8]), "0.3 0.4 0.5 0.6 0.7 0.8");
        assert_eq!(labels(Scale::Fitting, &[-30.0, 560.0]), "-100 0 100 200 300 400 500 600");
        assert_eq!(labels(Scale::Fitting, &[2e-9, 800.0]), "1e-10 1e-8 1e-6 1e-4 1e-2 1e0 1e2 1e4");
        assert_eq!(labels(Scale::Fitting, &[50.0, 50.0]), "44 46 48 50 52 54 56");
        assert_eq!(labels(Scale::Fitting, &[0.0]), "-1.0 -0.5 0 0.5 1.0");
        assert_eq!(
            labels(Scale::Linear, &[1e-7, 2e-7]),
            "1.0e-7 1.2e-7 1.4e-7 1.6e-7 1.8e-7 2.0e-7"
        );
        assert_eq!(labels(Scale::Linear, &[50.0001, 50.00016]).split(' ').unique().count(), 7);
    }

    #[test]
    fn doubled_values_get_a_logarithmic_axis() {
        let fit = |values: &[f64]| Scale::Fitting.fit_x(values) == Scale::Logarithmic;
        assert!(fit(&[4.0, 8.0, 16.0, 32.0]) && fit(&[0.001, 0.01, 0.1, 1.0]));
        assert!(!fit(&[10.0, 20.0, 30.0, 60.0, 90.0, 120.0]) && !fit(&[0.0, 0.01, 0.1, 1.0]));
        assert!(!fit(&(1..100).map(f64::from).collect_vec()) && !fit(&[1.0, 100.0]));
    }
}
