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
use super::sim::Sim;
use super::snapshot::snapshot;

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
            Builder::new(&config, &registry).build()?;
        let mut sim = Sim {
            network: Network::starting_at(first_id),
            state,
            rng: Rng::new(seed),
            experiment: number,
            end_time: general.end_time,
            has_events: general.has_events,
            max_undelayed: general.max_undelayed,
            outbox: outbox.clone(),
            dump_counts,
            watched,
            bins,
            ..Sim::default()
        };
        sim.queue.priority_bits = general.priority_bits;
        sim.emit(Event::Experiment(number));
        sim.print("\n\n");

        let place = config.place("network.size");
        sim.add_nodes(general.size, &mut []).await.map_err(|error| error.at(place))?;
        sim.starting_size = sim.network.size();
        for mut initializer in initializers {
            initializer.run(&mut sim).await?;
        }
        (sim.starting_size, sim.stopped) = (sim.network.size(), false);

        snapshot(0, &mut sim).await?;
        if sim.has_events {
            events::run(protocols.take(), &mut controls, &mut sim).await?;
        } else {
            cycles(&mut controls, &mut sim).await?;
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

/// The cycle engine. The pass in which the nodes take their turns is the last of `controls`.
async fn cycles(controls: &mut [Scheduled<dyn AnyControl>], sim: &mut Sim) -> Result {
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
        snapshot(cycle + 1, sim).await?;
    }
    Ok(())
}
