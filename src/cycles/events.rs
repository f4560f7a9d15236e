//! The event engine: controls, ticks and messages, in the order of one queue.

use super::component::{AnyControl, AnyProtocol};
use super::error::{Error, Result};
use super::lookahead::Lookahead;
use super::network::Node;
use super::queue::{Kind, QueuedEvent};
use super::recycle::recycle;
use super::schedule::Scheduled;
use super::sim::Sim;
use super::snapshot::snapshot;
use super::state::ProtocolId;
use super::ticks;

/// A run that lasts to its end has at least so many snapshots, if it has events enough.
const SNAPSHOTS: i64 = 100;

/// Handles events until there are none left, or a component stops the experiment.
pub(super) async fn run(
    mut protocols: Vec<Scheduled<dyn AnyProtocol>>,
    controls: &mut [Scheduled<dyn AnyControl>],
    sim: &mut Sim,
) -> Result {
    for (position, (schedule, control)) in controls.iter().enumerate() {
        if schedule.from < 0 {
            sim.warn(format!("{}: never runs, since its first time is negative", control.place));
        } else {
            queue_control(position, schedule.from, schedule.until, sim)?;
        }
    }
    let periods = controls.iter().filter_map(|(schedule, _)| schedule.period());
    let interval = periods.fold((sim.end_time / SNAPSHOTS).max(1), i64::min);
    let mut lookaheads =
        Vec::from_iter((0..protocols.len()).map(|id| Lookahead::new(ProtocolId(id), sim)));
    let mut next_snapshot = interval;
    while !sim.stopped {
        let Some((time, event)) = sim.queue.first() else {
            return snapshot(sim.end_time, sim).await;
        };
        if time >= next_snapshot {
            let due = time - time % interval;
            snapshot(due, sim).await?;
            next_snapshot = due + interval;
        }
        if event.kind == Kind::Control {
            sim.queue.remove_first();
            sim.time = time;
            let (schedule, control) = &mut controls[event.slot];
            control.run(sim).await?;
            let next = time.saturating_add(schedule.step);
            queue_control(event.slot, next, schedule.until, sim)?;
            recycle(&protocols, sim).await;
        } else {
            handle_until(next_snapshot, &mut protocols, &mut lookaheads, sim)?;
            sim.work(0).await;
        }
    }
    Ok(())
}

fn queue_control(position: usize, time: i64, until: i64, sim: &mut Sim) -> Result {
    if time >= until.min(sim.end_time) {
        return Ok(());
    }
    sim.queue.push(
        time,
        position,
        QueuedEvent { kind: Kind::Control, protocol: 0, node: Node::default(), slot: position },
    )
}

/// Handles ticks and messages before `limit`, up to the next control or pause.
#[inline(never)]
fn handle_until(
    limit: i64,
    protocols: &mut [Scheduled<dyn AnyProtocol>],
    lookaheads: &mut [Lookahead],
    sim: &mut Sim,
) -> Result {
    while let Some((time, event)) = sim.queue.first()
        && time < limit
        && event.kind != Kind::Control
        && !sim.stopped
        && !sim.is_due_to_pause()
    {
        let (schedule, protocol) = &mut protocols[event.protocol];
        let lookahead = &mut lookaheads[event.protocol];
        // What the handler needs arrives from memory while the heap is put in order.
        lookahead.prepare_event(event, sim);
        if event.kind == Kind::Message {
            protocol.it.prefetch_message(event.slot, sim);
        }
        sim.queue.remove_first();
        sim.time = time;
        sim.charge(1);
        let placed = |error: Error| error.at(&protocol.place);
        match event.kind {
            Kind::Tick if sim.network.is_up(event.node) => {
                protocol.it.step(event.node, sim).map_err(placed)?;
                lookahead.learn_links(sim);
                ticks::queue_next(event, schedule, sim).map_err(placed)?;
            }
            Kind::Tick => _ = ticks::take(event, sim),
            _ => protocol.it.deliver(event.node, event.slot, sim).map_err(placed)?,
        }
    }
    Ok(())
}
