//! The picture of the network that the interface shows between two steps.

use super::error::Result;
use super::run::{Event, Snapshot};
use super::sim::Sim;
use super::stats::{Histogram, Stats};

/// Reports the network as it is before anything of `time` has happened, and pauses.
pub(super) async fn snapshot(time: i64, sim: &mut Sim) -> Result {
    let histogram = histogram(sim).await?;
    let (experiment, size, up) = (sim.experiment, sim.network.size(), sim.network.up_count());
    sim.emit(Event::Cycle(Snapshot { experiment, cycle: time, size, up, histogram }));
    sim.pause().await;
    Ok(())
}

/// Measures the watched field, unless no node has a finite value.
async fn histogram(sim: &mut Sim) -> Result<Option<Histogram>> {
    fn finite(values: &[f64]) -> impl Iterator<Item = f64> {
        values.iter().copied().filter(|value| value.is_finite())
    }
    let (Some((name, field)), bins @ 1..) = (sim.watched.clone(), sim.bins) else {
        return Ok(None);
    };
    let mut range = Stats::default();
    sim.scan(field, |values| range.extend(finite(values))).await?;
    let Stats { min, max, .. } = range;
    let mut counts = vec![0; bins];
    let bin = |value: f64| (((value - min) / (max - min) * bins as f64) as usize).min(bins - 1);
    sim.scan(field, |values| finite(values).for_each(|value| counts[bin(value)] += 1)).await?;
    Ok((range.count > 0).then_some(Histogram { name, min, max, counts }))
}
