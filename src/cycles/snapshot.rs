//! The picture of the network that the interface shows between two steps.

use super::error::Result;
use super::run::{Event, Snapshot};
use super::sim::Sim;
use super::state::Field;
use super::stats::{Histogram, Stats};

/// The field that snapshots have a histogram of.
pub(super) struct Watched {
    pub name: String,
    pub field: Field,
    pub bins: usize,
}

/// Reports the network as it is before anything of `time` has happened, and pauses.
pub(super) async fn snapshot(time: i64, watched: Option<&Watched>, sim: &mut Sim) -> Result {
    let histogram = match watched {
        Some(watched) => histogram(watched, sim).await?,
        None => None,
    };
    let (experiment, size, up) = (sim.experiment, sim.network.size(), sim.network.up_count());
    sim.emit(Event::Cycle(Snapshot { experiment, cycle: time, size, up, histogram }));
    sim.pause().await;
    Ok(())
}

/// Measures `field`, unless no node has a finite value.
async fn histogram(watched: &Watched, sim: &mut Sim) -> Result<Option<Histogram>> {
    fn finite(values: &[f64]) -> impl Iterator<Item = f64> {
        values.iter().copied().filter(|value| value.is_finite())
    }
    let Watched { ref name, field, bins } = *watched;
    let mut range = Stats::default();
    sim.scan(field, |values| range.extend(finite(values))).await?;
    let Stats { min, max, .. } = range;
    let mut counts = vec![0; bins];
    let bin = |value: f64| (((value - min) / (max - min) * bins as f64) as usize).min(bins - 1);
    sim.scan(field, |values| finite(values).for_each(|value| counts[bin(value)] += 1)).await?;
    Ok((range.count > 0).then(|| Histogram { name: name.into(), min, max, counts }))
}
