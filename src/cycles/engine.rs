//! The order in which things happen in an experiment.

use super::build::Model;
use super::component::AnyControl;
use super::config::Config;
use super::error::Result;
use super::events;
use super::general::General;
use super::network::Network;
use super::params::Builder;
use super::recycle::recycle;
use super::registry::Registry;
use super::rng::Rng;
use super::run::{Event, Outbox};
use super::schedule::Scheduled;
use super::sim::{Sim, batches};
use super::snapshot::{Watched, snapshot};

/// Runs every repetition of an experiment. Snapshots get a histogram unless `bins` is 0.
pub(super) async fn run(
    config: Config,
    registry: Registry,
    general: General,
    bins: usize,
    outbox: Outbox,
) -> Result {
    let (mut seed, mut first_id, mut dump_counts) = (general.seed, 0, Default::default());
    for number in 1..=general.repeats {
        let Model { state, protocols, initializers, mut controls, watched, .. } =
            Builder::new(config.clone(), registry.clone()).build()?;
        let (network, rng) = (Network::starting_at(first_id), Rng::new(seed));
        let mut sim =
            Sim::new(general.end_time, general.events, network, state, rng, outbox.clone());
        (sim.experiment, sim.dump_counts) = (number, dump_counts);
        sim.emit(Event::Experiment(number));
        sim.print("\n\n");

        let place = config.place("network.size");
        populate(general.size, &mut sim).await.map_err(|error| error.at(place))?;
        sim.starting_size = sim.network.size();
        for mut initializer in initializers {
            initializer.run(&mut sim).await?;
        }
        (sim.starting_size, sim.stopped) = (sim.network.size(), false);

        let watched =
            watched.filter(|_| bins > 0).map(|(name, field)| Watched { name, field, bins });
        snapshot(0, watched.as_ref(), &mut sim).await?;
        if sim.has_events {
            events::run(protocols.take(), &mut controls, watched.as_ref(), &mut sim).await?;
        } else {
            cycles(&mut controls, watched.as_ref(), &mut sim).await?;
        }
        sim.final_time = Some(if sim.stopped { sim.time + 1 } else { sim.end_time.max(1) });
        for (_, control) in controls.iter_mut().filter(|(schedule, _)| schedule.finally) {
            control.run(&mut sim).await?;
        }

        // PeerSim spends an id on the prototype of the next experiment's nodes.
        (seed, first_id, dump_counts) =
            (sim.rng.long(), sim.network.next_id() + 1, sim.dump_counts);
    }
    Ok(())
}

async fn populate(size: usize, sim: &mut Sim) -> Result {
    sim.reserve(size)?;
    for batch in batches(size) {
        for _ in batch.clone() {
            sim.add_reserved_node(&mut [])?;
        }
        sim.work(batch.len()).await;
    }
    Ok(())
}

/// The cycle engine. The pass in which the nodes take their turns is the last of `controls`.
async fn cycles(
    controls: &mut [Scheduled<dyn AnyControl>],
    watched: Option<&Watched>,
    sim: &mut Sim,
) -> Result {
    for cycle in 0..sim.end_time {
        sim.time = cycle;
        for (schedule, control) in &mut *controls {
            if schedule.is_due(cycle) && !sim.stopped {
                control.run(sim).await?;
            }
        }
        if sim.stopped {
            break;
        }
        recycle(&[], sim).await;
        snapshot(cycle + 1, watched, sim).await?;
    }
    Ok(())
}
